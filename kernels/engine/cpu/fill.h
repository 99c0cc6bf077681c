// The CPU's fill: row by row, in whole vectors as far as it can.

TLA_FUNCTION void TLA(fill)(tla_team team, tla_matrix m, int form, tla_real value) {
    (void)team;
    for (int row = 0; row < m.rows; row++) {
        const tla_range range = tla_range_of(form, row, m.cols);
        const int from = tla_max(range.from, 0);
        TLA_SPACE tla_real *entries = tla_at(m, row, 0);
        if (range.to - from < TLA_WIDTH) {
            if (from < range.to) tla_store_lanes(entries + from, 0, range.to - from, tla_splat(value));
            continue;
        }
        // The first vector overlaps the second, so that none is stored in part.
        tla_store(entries + from, tla_splat(value));
        for (int col = from + (range.to - from - 1) % TLA_WIDTH + 1; col < range.to; col += TLA_WIDTH)
            tla_store(entries + col, tla_splat(value));
    }
}
