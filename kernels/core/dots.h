// Matrix-vector products for operands that are padded to multiples of TLA_DOT_LANES columns, as `first` is one.
//
// A dot product is TLA_DOT_LANES interleaved chains, folded, which gives the same bits at any vector width.
// Each profile builds two routines on that:
//
//   row_dots           dots = mx, over the columns from `first` on
//   symmetric_product  dots = mx and y += m'x, for an upper triangle from row and column `top` on. Its diagonal
//                      blocks of TLA_DOT_LANES are read whole: they must be zero below the triangle, and x before `top`

#define TLA_DOT_VECTORS (TLA_DOT_LANES / TLA_WIDTH)

// Adds neighbours, then neighbouring sums, and so on: each TLA_DOT_LANES reals of x become one, from x[0] on.
TLA_INLINE void TLA(fold)(tla_vector *x, const int vectors) {
    TLA_UNROLL
    for (int pass = 1; pass < TLA_DOT_LANES; pass *= 2) {
        const int live = tla_ceil_div(vectors, pass);
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_LANES; i += 2) {
            if (i >= live) continue;
            const tla_vector a = x[i], b = x[tla_min(i + 1, live - 1)];
            x[i / 2] = TLA_V(evens)(a, b) + TLA_V(odds)(a, b);
        }
    }
}

// y += m'x or y -= m'x, in columns from `first` on; x's entries are `step` apart. Of an upper triangle that starts at
// row `first`, each column stops with its block of TLA_DOT_LANES rows. No sync.
TLA_FUNCTION void TLA(add_rows)(tla_team team, TLA_SPACE tla_real *y, tla_matrix m, int first, bool triangle,
                                const TLA_SPACE tla_real *x, tla_long step, tla_real sign) {
    const int vectors = TLA_COOPERATIVE ? 1 : TLA_DOT_VECTORS, group = vectors * TLA_WIDTH;
    for (int col = first + tla_rank(team) * group; col < m.cols; col += tla_size(team) * group) {
        const int rows = triangle ? tla_round_up(col + 1, TLA_DOT_LANES) - first : m.rows;
        tla_vector sums[TLA_DOT_VECTORS];
        TLA_UNROLL
        for (int g = 0; g < vectors; g++) sums[g] = tla_load(y + (col + g * TLA_WIDTH));
        for (int row = 0; row < rows; row++) {
            const tla_vector factor = tla_splat(tla_mul(sign, x[row * step]));
            TLA_UNROLL
            for (int g = 0; g < vectors; g++)
                sums[g] = tla_vfma(tla_load(tla_at(m, row, col + g * TLA_WIDTH)), factor, sums[g]);
        }
        TLA_UNROLL
        for (int g = 0; g < vectors; g++) tla_store(y + (col + g * TLA_WIDTH), sums[g]);
    }
}
