// The CPU's dot products: a few rows at a time, and a symmetric matrix is read only once.

#define TLA_DOT_ROWS \
    (TLA_TILE_VECTORS > 2 ? tla_min(8, TLA_WIDTH) : (TLA_WIDTH + 1) / 2)  // whose chains fit in registers

// One pass over `rows` rows, a constant. With `factors`, it also adds the rows times those to y.
TLA_INLINE void TLA(dot_group)(TLA_SPACE tla_real *dots, tla_matrix m, int row, const int rows, int first,
                               const TLA_SPACE tla_real *x, const bool transposed_too, TLA_SPACE tla_real *y) {
    tla_vector sums[TLA_DOT_LANES] = {0}, factors[TLA_WIDTH] = {0};
    TLA_UNROLL
    for (int i = 0; i < rows; i++)
        if (transposed_too) factors[i] = tla_splat(x[row + i]);
    for (int start = first; start < m.cols; start += TLA_DOT_LANES) {
        TLA_UNROLL
        for (int g = 0; g < TLA_DOT_VECTORS; g++) {
            const int col = start + g * TLA_WIDTH;
            const tla_vector across = tla_load(x + col);
            tla_vector down = transposed_too ? tla_load(y + col) : across;
            TLA_UNROLL
            for (int i = 0; i < rows; i++) {
                const tla_vector entry = tla_load(tla_at(m, row + i, col));
                sums[i * TLA_DOT_VECTORS + g] = tla_vfma(entry, across, sums[i * TLA_DOT_VECTORS + g]);
                down = tla_vfma(entry, factors[i], down);
            }
            if (transposed_too) tla_store(y + col, down);
        }
    }
    TLA(fold)(sums, rows * TLA_DOT_VECTORS);
    tla_store_lanes(dots + row, 0, rows, sums[0]);
}

TLA_FUNCTION void TLA(row_dots)(tla_team team, TLA_SPACE tla_real *dots, tla_matrix m, int first,
                                const TLA_SPACE tla_real *x) {
    int row = tla_rank(team);
    for (; row + TLA_DOT_ROWS <= m.rows; row += TLA_DOT_ROWS)
        TLA(dot_group)(dots, m, row, TLA_DOT_ROWS, first, x, false, 0);
    for (; row < m.rows; row++) TLA(dot_group)(dots, m, row, 1, first, x, false, 0);
}

TLA_FUNCTION void TLA(symmetric_product)(tla_team team, TLA_SPACE tla_real *dots, TLA_SPACE tla_real *y, tla_matrix m,
                                         int first, const TLA_SPACE tla_real *x) {
    for (int row = first + tla_rank(team); row < m.rows; row += TLA_DOT_ROWS)
        TLA(dot_group)(dots, m, row, TLA_DOT_ROWS, row / TLA_DOT_LANES * TLA_DOT_LANES, x, true, y);
}
