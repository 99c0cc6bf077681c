// Moves an operand to local memory. A work-item's loads go in batches, so that they wait for memory together.

// Writes sign * a, which is dense, to local memory, with its rows `pitch` apart. No sync.
TLA_FUNCTION void TLA(stage)(tla_team team, TLA_LOCAL tla_real *to, int pitch, const tla_operand *a, tla_real sign) {
    const tla_spread s = tla_spread_over(team, a->cols, 1);
    const int down = a->form & TLA_TRANSPOSED ? 1 : pitch, across = a->form & TLA_TRANSPOSED ? pitch : 1;
    const tla_long step = s.row_step * a->stride;
    for (int col = s.col; col < a->cols; col += s.col_step) {
        const TLA_SPACE tla_real *source = a->data + (s.row * a->stride + (tla_long)col * a->direction);
        for (int row = s.row; row < a->rows; row += TLA_IN_FLIGHT * s.row_step) {
            tla_real x[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++, source += step) x[i] = row + i * s.row_step < a->rows ? *source : 0;
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++)
                if (row + i * s.row_step < a->rows)
                    to[(row + i * s.row_step) * down + col * across] = tla_mul(sign, x[i]);
        }
    }
}
