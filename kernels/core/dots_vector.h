// The CPU's dot products: a few rows at a time, and a symmetric matrix is read only once.

// Rows whose chains fit in the registers, and whose sums in one vector.
#if TLA_TILE_VECTORS > 2
#define TLA_DOT_ROWS (TLA_WIDTH < 8 ? TLA_WIDTH : 8)
#else
#define TLA_DOT_ROWS ((TLA_WIDTH + 1) / 2)
#endif

// One pass over a constant number of rows. If `symmetric`, it also adds the rows, times their entries of x, to y.
TLA_INLINE void TLA(dot_group)(TLA_SPACE tla_real *dots, tla_matrix m, int row, const int rows, int first,
                               const TLA_SPACE tla_real *x, const bool symmetric, TLA_SPACE tla_real *y) {
    tla_vector sums[TLA_DOT_LANES] = {0}, factors[TLA_DOT_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_DOT_ROWS; i++) factors[i] = tla_splat(symmetric ? x[row + i] : 0);
    for (tla_long start = first; start < m.cols; start += TLA_DOT_LANES) {
        TLA_UNROLL
        for (int g = 0; g < TLA_DOT_VECTORS; g++) {
            const tla_long col = start + (tla_long)g * TLA_WIDTH;
            const tla_vector across = tla_load(x + col);
            tla_vector down = symmetric ? tla_load(y + col) : across;
            TLA_UNROLL
            for (int i = 0; i < TLA_DOT_ROWS; i++) {
                if (i >= rows) continue;
                const tla_vector entry = tla_load(tla_at(m, row + i, 0) + col);
                sums[i * TLA_DOT_VECTORS + g] = tla_vfma(entry, across, sums[i * TLA_DOT_VECTORS + g]);
                down = tla_vfma(entry, factors[i], down);
            }
            if (symmetric) tla_store(y + col, down);
        }
    }
    TLA(fold)(sums, rows * TLA_DOT_VECTORS);
    tla_store_lanes(dots + row, 0, rows, sums[0]);
}

TLA_FUNCTION void TLA(row_dots)(tla_team team, TLA_SPACE tla_real *dots, tla_matrix m, int first,
                                const TLA_SPACE tla_real *x) {
    const int grouped = m.rows - m.rows % TLA_DOT_ROWS;
    for (int row = 0; row < grouped; row += TLA_DOT_ROWS)
        TLA(dot_group)(dots, m, row, TLA_DOT_ROWS, first, x, false, 0);
    for (int row = grouped; row < m.rows; row++) TLA(dot_group)(dots, m, row, 1, first, x, false, 0);
    (void)team;
}

TLA_FUNCTION void TLA(symmetric_product)(tla_team team, TLA_SPACE tla_real *dots, TLA_SPACE tla_real *y, tla_matrix m,
                                         int top, const TLA_SPACE tla_real *x) {
    for (int row = top - top % TLA_DOT_ROWS; row < m.rows; row += TLA_DOT_ROWS)
        TLA(dot_group)(dots, m, row, TLA_DOT_ROWS, row - row % TLA_DOT_LANES, x, true, y);
    (void)team;
}
