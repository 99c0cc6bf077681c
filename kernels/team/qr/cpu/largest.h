// The largest magnitude in each column. A few rows go at a time, so that memory is read nearly in order.

TLA_FUNCTION void TLA(find_largest)(tla_team team, tla_matrix a, TLA_LOCAL tla_real *largest) {
    for (int col = 0; col < a.cols; col++) largest[col] = 0;
    for (int top = 0; top < a.rows; top += TLA_STREAMS) {
        const int end = tla_min(top + TLA_STREAMS, a.rows);
        for (int col = 0; col < a.cols; col += TLA_WIDTH) {
            const int cols = a.cols - col;
            tla_vector most = TLA_L(load_lanes)(largest + col, 0, cols);
            for (int row = top; row < end; row++)
                most = TLA_V(outweigh)(most, tla_load_lanes(tla_at(a, row, col), 0, cols));
            TLA_L(store_lanes)(largest + col, 0, cols, most);
        }
    }
    (void)team;
}
