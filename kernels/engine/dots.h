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
//   add_triangle_rows  y[j] += m[i][j] x[i], in some columns of an upper triangle, from row `first` on. It need
//                      not sync
//   symmetric_product  both row_dots and add_triangle_rows, for an upper triangle from row and column `top` on. So
//                      y + dots* gains x times the Hermitian matrix
//
// The factors of each fma are in that order, and m is never conjugated.
//
// A triangle's diagonal blocks are read whole: they must be zero below the diagonal, and x before `top`.

#define TLA_DOT_VECTORS (TLA_DOT_LANES / TLA_WIDTH)
#define TLA_FOLD_PASSES 4  // log2(TLA_DOT_LANES). GCC keeps the chains in registers only if it sees the count

// fold(x, vectors) makes one entry of each TLA_DOT_LANES in x, from x[0] on. They come in load_shuffled's order.

#if TLA_IS_REAL

// It adds neighbours, then neighbouring sums, and so on.
TLA_INLINE void TLA(fold)(tla_vector *x, const int vectors) {
    TLA_UNROLL
    for (int pass = 0; pass < TLA_FOLD_PASSES; pass++) {
        const int live = tla_ceil_div(vectors, 1 << pass);
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_LANES; i += 2) {
            if (i >= live) continue;
            const tla_vector a = x[i], b = x[tla_min(i + 1, live - 1)];
            x[i / 2] = tla_vadd(TLA_V(evens)(a, b), TLA_V(odds)(a, b));
        }
    }
}

#else

// Adds the second half of one sum's vectors to the first, and so on, until one is left.
TLA_INLINE tla_vector TLA(fold_vectors)(tla_vector *x) {
    TLA_UNROLL
    for (int pass = 1; pass <= TLA_FOLD_PASSES; pass++) {
        TLA_UNROLL
        for (int g = 0; g < TLA_DOT_LANES / 2; g++)
            if (g < TLA_DOT_VECTORS >> pass) x[g] = tla_vadd(x[g], x[g + (TLA_DOT_VECTORS >> pass)]);
    }
    return x[0];
}

#if TLA_WIDTH == 1

TLA_INLINE void TLA(fold)(tla_vector *x, const int vectors) {
    for (int i = 0; i < vectors / TLA_DOT_VECTORS; i++) x[i] = TLA(fold_vectors)(x + i * TLA_DOT_VECTORS);
}

#else

// The sums of a's two halves in the even lanes, and those of b's in the odd ones.
TLA_INLINE tla_reals TLA(add_halves)(tla_reals a, tla_reals b) {
    const tla_vector interleaved = TLA(crossed)(TLA(zipped)(TLA_V(from_parts)(a, b)));
    return interleaved.x + interleaved.y;
}

// It goes on so within the vectors. That takes far fewer shuffles than adding neighbours would.
TLA_INLINE void TLA(fold)(tla_vector *x, const int vectors) {
    const int count = vectors / TLA_DOT_VECTORS;
    tla_vector sums[TLA_WIDTH];
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) {
        const tla_vector z = i < count ? TLA(fold_vectors)(x + i * TLA_DOT_VECTORS) : x[0];
        sums[i] = TLA(dealt)(TLA(crossed)(TLA(zipped)(z)));
    }
    TLA_UNROLL
    for (int pass = 1; pass <= TLA_FOLD_PASSES; pass++) {
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH / 2; i++) {
            if (i >= TLA_WIDTH >> pass) continue;
            const tla_vector a = sums[i], b = sums[i + (TLA_WIDTH >> pass)];
            sums[i] = TLA_V(from_parts)(TLA(add_halves)(a.x, b.x), TLA(add_halves)(a.y, b.y));
        }
    }
    x[0] = sums[0];
}

#endif
#endif
