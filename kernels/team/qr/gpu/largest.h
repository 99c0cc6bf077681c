// The largest magnitude in each column. Several work-items share the rows of a column if there are few columns.

TLA_FUNCTION void TLA(find_largest)(tla_team team, tla_matrix a, TLA_LOCAL tla_real *largest) {
    const tla_spread s = tla_spread_over(team, a.cols, 1);
    const int shares = tla_min(s.row_step, TLA_FAN_IN);
    TLA_LOCAL tla_real *found = TLA_P(take)(&team, shares * a.cols);
    for (int col = s.col; col < a.cols && s.row < shares; col += s.col_step) {
        tla_real most = 0;
        for (int row = s.row; row < a.rows; row += TLA_IN_FLIGHT * shares) {
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++)  // rows past the end repeat the last one
                most = TLA_P(outweigh)(most, *tla_at(a, tla_min(row + i * shares, a.rows - 1), col));
        }
        found[s.row * a.cols + col] = most;
    }
    tla_sync();
    for (int col = team.rank; col < a.cols; col += team.size) {
        tla_real most = 0;
        for (int share = 0; share < shares; share++) most = TLA_P(outweigh)(most, found[share * a.cols + col]);
        largest[col] = most;
    }
    tla_sync();
}
