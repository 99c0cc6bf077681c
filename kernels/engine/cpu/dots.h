// The CPU's dot products: a few rows at a time, and a symmetric matrix is read only once.

// Rows whose chains fit in the registers, and whose sums in one vector. Complex chains spill anyway, and four rows then
// share the work on x and y.
#if TLA_REGISTERS > 16
#define TLA_DOT_ROWS (TLA_WIDTH < 8 ? TLA_WIDTH : 8)
#else
#define TLA_DOT_ROWS (TLA_IS_REAL || TLA_WIDTH > 4 ? (TLA_WIDTH + 1) / 2 : TLA_WIDTH)
#endif

// One pass over a constant number of rows. If `symmetric`, it also adds the rows, times their entries of x, to y.
TLA_INLINE void TLA(dot_group)(TLA_SPACE tla_entry *dots, tla_matrix m, int row, const int rows, int first,
                               const TLA_SPACE tla_entry *x, const bool symmetric, TLA_SPACE tla_entry *y) {
    tla_vector sums[TLA_DOT_LANES], factors[TLA_DOT_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_DOT_LANES; i++) sums[i] = tla_splat(0);
    TLA_UNROLL
    for (int i = 0; i < TLA_DOT_ROWS; i++) factors[i] = symmetric ? tla_splat(x[row + i]) : tla_splat(0);
    for (tla_long start = first; start < m.cols; start += TLA_DOT_LANES) {
        TLA_UNROLL
        for (int g = 0; g < TLA_DOT_VECTORS; g++) {
            const tla_long col = start + (tla_long)g * TLA_WIDTH;
            const tla_vector across = tla_vconj(TLA(load_shuffled)(x + col));
            tla_vector down = symmetric ? TLA(load_shuffled)(y + col) : across;
            TLA_UNROLL
            for (int i = 0; i < TLA_DOT_ROWS; i++) {
                if (i >= rows) continue;
                const tla_vector entry = TLA(load_shuffled)(tla_at(m, row + i, 0) + col);
                sums[i * TLA_DOT_VECTORS + g] = tla_vfma(entry, across, sums[i * TLA_DOT_VECTORS + g]);
                down = tla_vfma(entry, factors[i], down);
            }
            if (symmetric) TLA(store_shuffled)(y + col, down);
        }
    }
    TLA(fold)(sums, rows * TLA_DOT_VECTORS);
    tla_store_lanes(dots + row, 0, rows, sums[0]);
}

TLA_INLINE tla_entry TLA(dot)(tla_team team, const TLA_SPACE tla_entry *x, const TLA_SPACE tla_entry *y, int first,
                              int end) {
    tla_vector sums[TLA_DOT_LANES];
    TLA_UNROLL
    for (int i = 0; i < TLA_DOT_LANES; i++) sums[i] = tla_splat(0);
    for (int start = first; start < end; start += TLA_DOT_LANES) {
        TLA_UNROLL
        for (int g = 0; g < TLA_DOT_VECTORS; g++) {
            const int col = start + g * TLA_WIDTH;
            sums[g] = tla_vfma(tla_vconj(TLA(load_shuffled)(x + col)), TLA(load_shuffled)(y + col), sums[g]);
        }
    }
    TLA(fold)(sums, TLA_DOT_VECTORS);
    (void)team;
    return TLA_V(lane)(sums[0], 0);
}

TLA_FUNCTION void TLA(row_dots)(tla_team team, TLA_SPACE tla_entry *dots, tla_matrix m, int first, bool triangle,
                                const TLA_SPACE tla_entry *x) {
    const int grouped = m.rows - m.rows % TLA_DOT_ROWS;  // which is all of a triangle's
    for (int row = 0; row < grouped; row += TLA_DOT_ROWS)
        TLA(dot_group)(dots, m, row, TLA_DOT_ROWS, triangle ? first + row - row % TLA_DOT_LANES : first, x, false, 0);
    for (int row = grouped; row < m.rows; row++) TLA(dot_group)(dots, m, row, 1, first, x, false, 0);
    (void)team;
}

// y += xm, or y -= x*m, in the TLA_DOT_LANES columns from `col` on.
TLA_INLINE void TLA(add_rows_at)(TLA_SPACE tla_entry *y, tla_matrix m, int col, const TLA_SPACE tla_entry *x,
                                 tla_long step, const bool subtracts) {
    tla_vector sums[TLA_DOT_VECTORS];
    TLA_UNROLL
    for (int g = 0; g < TLA_DOT_VECTORS; g++) sums[g] = TLA(load_shuffled)(y + (col + g * TLA_WIDTH));
    for (int row = 0; row < m.rows; row++) {
        const tla_vector factor = tla_splat(subtracts ? -tla_conj(x[row * step]) : x[row * step]);
        TLA_UNROLL
        for (int g = 0; g < TLA_DOT_VECTORS; g++)
            sums[g] = tla_vfma(TLA(load_shuffled)(tla_at(m, row, col + g * TLA_WIDTH)), factor, sums[g]);
    }
    TLA_UNROLL
    for (int g = 0; g < TLA_DOT_VECTORS; g++) TLA(store_shuffled)(y + (col + g * TLA_WIDTH), sums[g]);
}

TLA_INLINE void TLA(subtract_rows)(tla_team team, TLA_SPACE tla_entry *y, tla_matrix m, int first,
                                   const TLA_SPACE tla_entry *x, tla_long step) {
    for (int col = first; col < m.cols; col += TLA_DOT_LANES) TLA(add_rows_at)(y, m, col, x, step, true);
    (void)team;
}

TLA_INLINE void TLA(add_triangle_rows)(tla_team team, TLA_SPACE tla_entry *y, tla_matrix m, int first, tla_range cols,
                                       const TLA_SPACE tla_entry *x) {
    for (int col = cols.from; col < cols.to; col += TLA_DOT_LANES)
        TLA(add_rows_at)(y, TLA(rows_of)(m, first, col + TLA_DOT_LANES), col, x + first, 1, false);
    (void)team;
}

TLA_FUNCTION void TLA(symmetric_product)(tla_team team, TLA_SPACE tla_entry *dots, TLA_SPACE tla_entry *y, tla_matrix m,
                                         int top, const TLA_SPACE tla_entry *x) {
    for (int row = top - top % TLA_DOT_ROWS; row < m.rows; row += TLA_DOT_ROWS)
        TLA(dot_group)(dots, m, row, TLA_DOT_ROWS, row - row % TLA_DOT_LANES, x, true, y);
    (void)team;
}
