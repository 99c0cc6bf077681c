// The gradients with a team for each matrix.

TLA_INLINE TLA(lu) lu_of(const tla_task *task) {
    const TLA(lu) f = {tla_as_stored(task, GRADIENT_FACTOR), tla_integers(task, GRADIENT_PIVOTS),
                       tla_integers(task, GRADIENT_INFO)};
    return f;
}

TLA_INLINE TLA(cholesky) cholesky_of(const tla_task *task) {
    const TLA(cholesky) f = {tla_as_stored(task, GRADIENT_FACTOR), tla_integers(task, GRADIENT_INFO)};
    return f;
}

TLA_INLINE int form_of(const tla_task *task) { return task->job->mode == GRADIENT_UPPER ? TLA_UPPER : TLA_LOWER; }

TLA_INLINE TLA_GLOBAL tla_real *work_of(const tla_task *task) {
    return tla_argument_at(task, GRADIENT_WORK, task->slot).data;
}

TLA_INLINE void entry_triangle_backward(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, GRADIENT_FACTOR, tla_cols_in(task, GRADIENT_SOLUTION));
    TLA(triangle_backward)(team, tla_as_stored(task, GRADIENT_FACTOR),
                           tla_stored_form(task, GRADIENT_FACTOR, form_of(task)), tla_argument(task, GRADIENT_SOLUTION),
                           tla_argument(task, GRADIENT_OF_RESULT), tla_as_stored(task, GRADIENT_OF_MATRIX),
                           tla_argument(task, GRADIENT_OF_SIDES), work_of(task));
}
TLA_KERNEL(triangle_backward, 1)

TLA_INLINE void entry_lu_solve_backward(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, GRADIENT_FACTOR, tla_cols_in(task, GRADIENT_SOLUTION));
    TLA(lu_solve_backward)(team, lu_of(task), tla_is_column_major(task, GRADIENT_FACTOR),
                           tla_argument(task, GRADIENT_SOLUTION), tla_argument(task, GRADIENT_OF_RESULT),
                           tla_as_stored(task, GRADIENT_OF_MATRIX), tla_argument(task, GRADIENT_OF_SIDES),
                           work_of(task));
}
TLA_KERNEL(lu_solve_backward, 1)

// Several work-groups may share the rows.
TLA_INLINE void entry_lu_logdet_backward(tla_team team, const tla_task *task) {
    const tla_matrix da = tla_argument(task, GRADIENT_OF_MATRIX);
    tla_preload(team, task, GRADIENT_FACTOR);
    TLA(lu_logdet_backward)(team, lu_of(task), *tla_argument(task, GRADIENT_OF_RESULT).data, da, work_of(task),
                            tla_slice(task, da.rows));
}
TLA_KERNEL(lu_logdet_backward, 1)

TLA_INLINE void entry_cho_solve_backward(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, GRADIENT_FACTOR, tla_cols_in(task, GRADIENT_SOLUTION));
    TLA(cho_solve_backward)(team, cholesky_of(task), tla_stored_form(task, GRADIENT_FACTOR, TLA_LOWER),
                            tla_argument(task, GRADIENT_SOLUTION), tla_argument(task, GRADIENT_OF_RESULT),
                            tla_as_stored(task, GRADIENT_OF_MATRIX), tla_argument(task, GRADIENT_OF_SIDES),
                            work_of(task));
}
TLA_KERNEL(cho_solve_backward, 1)

TLA_INLINE void entry_cho_logdet_backward(tla_team team, const tla_task *task) {
    TLA(cho_logdet_backward)(team, cholesky_of(task), *tla_argument(task, GRADIENT_OF_RESULT).data,
                             tla_as_stored(task, GRADIENT_OF_MATRIX));
}
TLA_KERNEL(cho_logdet_backward, 1)

TLA_INLINE void entry_cholesky_backward(tla_team team, const tla_task *task) {
    tla_preload(team, task, GRADIENT_FACTOR);
    TLA(cholesky_backward)(team, cholesky_of(task), task->job->mode == GRADIENT_SYMMETRIC,
                           tla_argument(task, GRADIENT_OF_RESULT), tla_argument(task, GRADIENT_OF_MATRIX),
                           work_of(task));
}
TLA_KERNEL(cholesky_backward, 1)
