// Two kernels that serve the host layer itself.

// Copies A to X, both with any strides. It moves bits, so the float kernel serves integers too.
TLA_INLINE void TLA(entry_repack)(tla_team team, const tla_task *task) {
    enum { tla_band = 16 };  // rows that move together, so a column-major side uses whole cache lines
    const tla_layout *from = &task->job->layouts[TLA_ARG_A], *to = &task->job->layouts[TLA_ARG_X];
    const TLA_GLOBAL TLA_P(bits) *source = (const TLA_GLOBAL TLA_P(bits) *)TLA(argument)(task, TLA_ARG_A).data;
    TLA_GLOBAL TLA_P(bits) *target = (TLA_GLOBAL TLA_P(bits) *)TLA(argument)(task, TLA_ARG_X).data;
    const tla_range rows = tla_slice(task, to->rows);
    const tla_spread s = tla_spread_over(team, to->cols, 1);
    for (int band = rows.from + s.row * tla_band; band < rows.to; band += s.row_step * tla_band)
        for (int col = s.col; col < to->cols; col += s.col_step)
            for (int row = band; row < tla_min(band + tla_band, rows.to); row++)
                target[row * to->row_stride + col * to->col_stride] =
                    source[row * from->row_stride + col * from->col_stride];
}

// The operations that the same bits rest on. A has three rows of inputs, and X a row for each result.
TLA_INLINE void TLA(entry_self_test)(tla_team team, const tla_task *task) {
    const tla_matrix in = TLA(argument)(task, TLA_ARG_A), out = TLA(argument)(task, TLA_ARG_X);
    for (int col = tla_rank(team) * TLA_WIDTH; col < in.cols; col += tla_size(team) * TLA_WIDTH) {
        const tla_vector a = tla_load(tla_at(in, 0, col)), b = tla_load(tla_at(in, 1, col));
        const tla_vector c = tla_load(tla_at(in, 2, col));
        const tla_vector results[TLA_SELF_TEST_RESULTS] = {tla_vfma(a, b, c), tla_vmul(a, b) + c, a - c, a / b,
                                                           tla_vsqrt(tla_vabs(a))};
        for (int i = 0; i < TLA_SELF_TEST_RESULTS; i++) tla_store(tla_at(out, i, col), results[i]);
    }
}
