// Products that are too small for the engine's tiles. A team takes job->block of them at once, and a work-item sums
// four entries of one: in rows i and i + 1, and columns j and j + apart. It reads the operands through the cache.

TLA_INLINE TLA_GLOBAL tla_real *entry_in(const tla_task *task, int arg, tla_long item, int row, int col) {
    const tla_layout *layout = &task->job->layouts[arg];
    return (TLA_GLOBAL tla_real *)task->buffers[arg] +
           (tla_offset_of(task, arg, item) + row * layout->row_stride + col * layout->col_stride);
}

// Where C has no second row or column, the first stands for it.
TLA_INLINE void sum_four(const tla_task *task, tla_long item, const int *rows, const int *cols) {
    const tla_long a_step = task->job->layouts[MATMUL_A].col_stride, b_step = task->job->layouts[MATMUL_B].row_stride;
    const int mode = task->job->mode, depth = tla_cols_in(task, MATMUL_A);
    const tla_real sign = mode == TLA_SUBTRACT ? -1 : 1;
    const TLA_GLOBAL tla_real *upper = entry_in(task, MATMUL_A, item, rows[0], 0),
                              *lower = entry_in(task, MATMUL_A, item, rows[1], 0);
    const TLA_GLOBAL tla_real *left = entry_in(task, MATMUL_B, item, 0, cols[0]),
                              *right = entry_in(task, MATMUL_B, item, 0, cols[1]);
    TLA_GLOBAL tla_real *entries[4];
    tla_real sums[4];
    TLA_UNROLL
    for (int i = 0; i < 4; i++) {
        entries[i] = entry_in(task, MATMUL_C, item, rows[i / 2], cols[i % 2]);
        sums[i] = mode == TLA_SET ? 0 : *entries[i];
    }
    for (int k = 0; k < depth; k++, upper += a_step, lower += a_step, left += b_step, right += b_step) {
        const tla_real a[2] = {*upper, *lower}, b[2] = {tla_mul(sign, *left), tla_mul(sign, *right)};
        TLA_UNROLL
        for (int i = 0; i < 4; i++) sums[i] = tla_fma(a[i / 2], b[i % 2], sums[i]);
    }
    TLA_UNROLL
    for (int i = 0; i < 4; i++) *entries[i] = sums[i];
}

TLA_INLINE void entry_small_matmul(tla_team team, const tla_task *task) {
    const int m = tla_rows_in(task, MATMUL_C), k = tla_cols_in(task, MATMUL_C);
    const int apart = (k + 1) / 2, fours = (m + 1) / 2 * apart;
    for (int four = tla_rank(team); four < task->lanes * fours; four += tla_size(team)) {
        const int matrix = four / fours, pair = (four - matrix * fours) / apart,
                  col = four - matrix * fours - pair * apart;
        const int rows[2] = {2 * pair, tla_min(2 * pair + 1, m - 1)},
                  cols[2] = {col, col + apart < k ? col + apart : col};
        sum_four(task, task->item + matrix, rows, cols);
    }
}
TLA_KERNEL(small_matmul, given.job->block)
