// The CPU's fill: row by row, in whole vectors as far as it can.

TLA_FUNCTION void TLA(fill)(tla_team team, tla_matrix m, int form, tla_real value) {
    (void)team;
    for (int row = 0; row < m.rows; row++) {
        const tla_range range = tla_range_of(form, row, m.cols);
        for (int col = range.from - range.from % TLA_WIDTH; col < range.to; col += TLA_WIDTH)
            tla_store_lanes(tla_at(m, row, col), range.from - col, range.to - col, tla_splat(value));
    }
}
