// Matrix-vector products for operands that are padded to multiples of TLA_DOT_LANES columns, as `first` is one.
//
// A dot product is TLA_DOT_LANES interleaved chains, folded, which gives the same bits at any vector width. A sum of
// rows is one chain in each column. Each profile builds these on that, where x and y are rows and x* is x conjugated:
//
//   dot                the sum of x*[j] y[j] over [first, end), for all of the team. It also syncs
//   row_dots           dots[i] = the sum of m[i][j] x*[j], over the columns from `first` on. With `triangle`, that is
//                      where the first row meets the diagonal, and each block of TLA_DOT_LANES rows starts that much
//                      further right
//   subtract_rows      y[j] -= m[i][j] x*[i], in the columns from `first` on. x's entries are `step` apart. No sync
//   add_triangle_rows  y[j] += m[i][j] x[i], in some columns of an upper triangle, from row `first` on. It need not
//   sync symmetric_product  row_dots and add_triangle_rows, for an upper triangle from row and column `top` on. So y +
//   dots*
//                      gains x times the Hermitian matrix
//
// The factors of each fma are in that order, and m is never conjugated.
// A triangle's diagonal blocks are read whole: they must be zero below the diagonal, and x before `top`.

#define TLA_DOT_VECTORS (TLA_DOT_LANES / TLA_WIDTH)

// Adds neighbours, then neighbouring sums, and so on: each TLA_DOT_LANES entries of x become one, from x[0] on.
TLA_INLINE void TLA(fold)(tla_vector *x, const int vectors) {
    enum { tla_passes = 4 };  // log2(TLA_DOT_LANES). GCC keeps x in registers only if it sees the count
    TLA_UNROLL
    for (int pass = 0; pass < tla_passes; pass++) {
        const int live = tla_ceil_div(vectors, 1 << pass);
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_LANES; i += 2) {
            if (i >= live) continue;
            const tla_vector a = x[i], b = x[tla_min(i + 1, live - 1)];
            x[i / 2] = tla_vadd(TLA_V(evens)(a, b), TLA_V(odds)(a, b));
        }
    }
}
