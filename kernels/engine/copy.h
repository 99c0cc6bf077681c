// Copies a matrix, perhaps into another address space. The two are the same view or do not overlap.

TLA_FUNCTION void TLA_ROUTE(copy)(tla_team team, TLA_B(matrix) from, TLA_C(matrix) to) {
    if (from.stride == to.cols && to.stride == to.cols && (tla_long)to.rows * to.cols < 1 << 30) {
        to.cols *= to.rows;  // dense matrices go as one long row
        to.rows = 1;
    }
    const tla_spread s = tla_spread_over(team, to.cols, TLA_WIDTH);
    for (int row = s.row; row < to.rows; row += s.row_step) {
        int col = s.col;
        for (; TLA_IN_FLIGHT > 1 && col + (TLA_IN_FLIGHT - 1) * s.col_step < to.cols;
             col += TLA_IN_FLIGHT * s.col_step) {
            tla_entry x[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++) x[i] = *TLA_B(at)(from, row, col + i * s.col_step);
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++) *TLA_C(at)(to, row, col + i * s.col_step) = x[i];
        }
        for (; col + TLA_WIDTH <= to.cols; col += s.col_step)
            TLA_C(store_raw)(TLA_C(at)(to, row, col), TLA_B(load_raw)(TLA_B(at)(from, row, col)));
        if (col < to.cols) {
            const tla_vector rest = TLA_B(load_raw_lanes)(TLA_B(at)(from, row, col), 0, to.cols - col);
            TLA_C(store_raw_lanes)(TLA_C(at)(to, row, col), 0, to.cols - col, rest);
        }
    }
    tla_sync();
}
