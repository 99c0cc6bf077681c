// Products with a team for each result, or for a slice of one.

// This part's share of C = left * right, which is cut across its longer side.
TLA_INLINE void sliced_product(tla_team team, const tla_task *task, tla_matrix c, tla_operand left, tla_operand right,
                               int span) {
    const tla_range all_rows = {0, c.rows}, all_cols = {0, c.cols};
    const tla_range rows = c.rows > c.cols ? tla_slice(task, c.rows) : all_rows;
    const tla_range cols = c.rows > c.cols ? all_cols : tla_slice(task, c.cols);
    const int height = rows.to - rows.from, breadth = cols.to - cols.from, depth = TLA(breadth)(&left);
    if (height > 0 && breadth > 0)
        TLA(product_in_spans)(team, tla_block(c, rows.from, cols.from, height, breadth),
                              tla_part(left, rows.from, 0, height, depth),
                              tla_part(right, 0, cols.from, depth, breadth), task->job->mode & TLA_MODE_BITS, span);
}

TLA_INLINE tla_operand either_order(const tla_task *task, int arg) {
    return tla_formed(tla_as_stored(task, arg), tla_is_column_major(task, arg) ? TLA_TRANSPOSED : 0);
}

// A launch that has only some of the terms gets the number of all in job->step.
TLA_INLINE void entry_matmul(tla_team team, const tla_task *task) {
    const int depth = tla_max(task->job->step, tla_cols_in(task, MATMUL_A));
    sliced_product(team, task, tla_argument(task, MATMUL_C), either_order(task, MATMUL_A), either_order(task, MATMUL_B),
                   task->job->mode & MATMUL_ONE_CHAIN ? 0 : tla_span_terms(depth));
}
TLA_KERNEL(matmul, 1)

TLA_INLINE void entry_block_sum(tla_team team, const tla_task *task) {
    const TLA(block_sum_options) options = {tla_argument(task, BLOCK_SUM_WEIGHTS).data,
                                            tla_integers(task, BLOCK_SUM_ROWS), tla_rows_in(task, BLOCK_SUM_ROWS), 0};
    sliced_product(team, task, tla_argument(task, BLOCK_SUM_G), TLA(sum_left)(tla_argument(task, BLOCK_SUM_U), options),
                   TLA(sum_right)(tla_argument(task, BLOCK_SUM_V), options), 0);
}
TLA_KERNEL(block_sum, 1)

TLA_INLINE void entry_diag_add(tla_team team, const tla_task *task) {
    TLA(diag_add)(team, tla_as_stored(task, DIAG_ADD_A), tla_scale_of(task), tla_argument(task, DIAG_ADD_D));
}
TLA_KERNEL(diag_add, 1)

// One row of each of the task's matrices.
TLA_INLINE tla_matrix same_rows(const tla_task *task, int arg, int row) {
    const tla_matrix first = tla_argument(task, arg);
    return first.data
               ? TLA(strided_view)(tla_at(first, row, 0), task->lanes, first.cols, task->job->layouts[arg].batch_stride)
               : first;
}

TLA_INLINE tla_matrix own_rows(const tla_task *task, int arg) {
    const tla_matrix whole = tla_argument(task, arg);
    const tla_range rows = tla_slice(task, whole.rows);
    return whole.data ? TLA(rows_of)(whole, rows.from, rows.to) : whole;
}

// A team takes job->block small matrices row by row, or else a slice of a large one.
TLA_INLINE void entry_combine(tla_team team, const tla_task *task) {
    const bool many = task->job->block > 0;
    const tla_long step = tla_is_given(task, COMBINE_A) ? task->job->layouts[COMBINE_A].col_stride : 1;
    for (int row = 0; row < (many ? tla_rows_in(task, COMBINE_B) : 1); row++) {
        tla_matrix a = many ? same_rows(task, COMBINE_A, row) : own_rows(task, COMBINE_A);
        tla_matrix b = many ? same_rows(task, COMBINE_B, row) : own_rows(task, COMBINE_B);
        if (many && b.stride == b.cols && step == 1 && a.stride == a.cols) {  // dense ones go as one long row
            b.cols *= b.rows;
            b.rows = 1;
        }
        TLA(combine_entries)(team, tla_scale_of(task), a, step, tla_second_scale_of(task), b);
    }
}
TLA_KERNEL(combine, tla_max(given.job->block, 1))
