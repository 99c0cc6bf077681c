// The GPU's fill: each work-item walks down its columns, so that a store costs little more than itself.

TLA_FUNCTION void TLA(fill)(tla_team team, tla_matrix m, int form, tla_real value) {
    const tla_spread s = tla_spread_over(team, tla_min(m.cols, TLA_WARP), 1);
    const int unit = (form & TLA_UNIT) != 0;
    for (int col = s.row < s.row_step ? s.col : m.cols; col < m.cols; col += s.col_step) {
        const int from = form & TLA_LOWER ? col + unit : 0;
        const int to = form & TLA_UPPER ? tla_min(m.rows, col + 1 - unit) : m.rows;
        TLA_SPACE tla_real *entry = tla_at(m, s.row, col);
        for (int row = s.row; row < to; row += s.row_step, entry += s.row_step * m.stride)
            if (row >= from) *entry = value;
    }
    tla_sync();
}
