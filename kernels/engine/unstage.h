// Moves a staged matrix back from local memory.

// The reverse of staging a transposed matrix, or its lower triangle (`form` is 0 or TLA_LOWER). It syncs.
TLA_FUNCTION void TLA(unstage)(tla_team team, const TLA_LOCAL tla_real *from, tla_long pitch, tla_matrix to, int form) {
    const tla_spread s = tla_spread_over(team, to.cols, TLA_WIDTH);
    for (int row = s.row * TLA_WIDTH; row < to.rows; row += s.row_step * TLA_WIDTH) {
        const int end = tla_range_of(form, row, to.cols).to;
        for (int col = s.col; col < end; col += s.col_step) {
            tla_vector square[TLA_WIDTH];
            TLA_UNROLL
            for (int j = 0; j < TLA_WIDTH; j++)
                square[j] = TLA_L(load)(from + (tla_min(col + j, to.cols - 1) * pitch + row));
            TLA_V(transpose)(square);
            if (row + TLA_WIDTH <= to.rows && col + TLA_WIDTH <= end) {
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++) tla_store(tla_at(to, row + i, col), square[i]);
            } else {
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++)
                    if (row + i < to.rows)
                        tla_store_lanes(tla_at(to, row + i, col), 0, tla_range_of(form, row + i, to.cols).to - col,
                                        square[i]);
            }
        }
    }
    tla_sync();
}
