// Moves an operand to local memory. A work-item's loads go in batches, so that they wait for memory together.

// Writes a, which is no triangle and has no picks or weights, to local memory, with its rows `pitch` apart. No
// sync.
TLA_FUNCTION void TLA(stage)(tla_team team, TLA_LOCAL tla_entry *to, int pitch, const tla_operand *a) {
    const tla_spread s = tla_spread_over(team, a->cols, 1);
    const int down = a->form & TLA_TRANSPOSED ? 1 : pitch, across = a->form & TLA_TRANSPOSED ? pitch : 1;
    const tla_long step = s.row_step * a->stride;
    for (int col = s.col; col < a->cols; col += s.col_step) {
        const TLA_SPACE tla_entry *source = a->data + (s.row * a->stride + (tla_long)col * a->direction);
        for (int row = s.row; row < a->rows; row += TLA_IN_FLIGHT * s.row_step) {
            tla_entry x[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++, source += step) x[i] = row + i * s.row_step < a->rows ? *source : 0;
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++)
                if (row + i * s.row_step < a->rows)
                    to[(row + i * s.row_step) * down + col * across] = TLA(as_formed)(a, x[i]);
        }
    }
}

// The GPU's fill: each work-item walks down its columns, so that a store costs little more than itself.

TLA_FUNCTION void TLA(fill)(tla_team team, tla_matrix m, int form, tla_entry value) {
    const tla_spread s = tla_spread_over(team, tla_min(m.cols, TLA_WARP), 1);
    const int unit = (form & TLA_UNIT) != 0;
    for (int col = s.row < s.row_step ? s.col : m.cols; col < m.cols; col += s.col_step) {
        const int from = form & TLA_LOWER ? col + unit : 0;
        const int to = form & TLA_UPPER ? tla_min(m.rows, col + 1 - unit) : m.rows;
        TLA_SPACE tla_entry *entry = tla_at(m, s.row, col);
        for (int row = s.row; row < to; row += s.row_step, entry += s.row_step * m.stride)
            if (row >= from) *entry = value;
    }
    tla_sync();
}
