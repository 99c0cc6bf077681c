// Cholesky with a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(cholesky) cholesky_at(const tla_task *task, tla_long index) {
    const TLA(cholesky) f = {tla_as_stored_at(task, CHOLESKY_FACTOR, index), tla_integers(task, CHOLESKY_INFO)};
    return f;
}

// The forms of L in a solve's two substitutions; 0 is none.
TLA_INLINE int first_form(int mode) { return mode == CHOLESKY_SOLVE_LT ? TLA_LOWER | TLA_TRANSPOSED : TLA_LOWER; }
TLA_INLINE int second_form(int mode) { return mode == CHOLESKY_SOLVE_LLT ? TLA_LOWER | TLA_TRANSPOSED : 0; }

// Writes only l's lower triangle, and returns the info.
TLA_INLINE int factor_triangle(tla_team team, const tla_task *task, tla_matrix l, bool symmetrize) {
    tla_preload(team, task, CHOLESKY_A);
    const bool loaded = load_by_columns(task, symmetrize, l, TLA_MAKE(tla_range){0, l.rows});
    return TLA(cholesky_triangle)(team, l, loaded ? l : tla_argument(task, CHOLESKY_A), symmetrize && !loaded);
}

TLA_INLINE void finish_rows(tla_team team, const tla_task *task, tla_matrix l, int info, tla_range rows) {
    if (!deliver_by_columns(team, task, l, info, rows)) TLA(cholesky_clear)(team, l, info, rows.from, rows.to);
}

TLA_INLINE void entry_cholesky_from(tla_team team, const tla_task *task) {
    tla_preload(team, task, CHOLESKY_A);
    TLA(cholesky_adopt)(team, cholesky_at(task, task->item), tla_argument(task, CHOLESKY_A));
}
TLA_KERNEL(cholesky_from, 1)

TLA_INLINE void entry_cholesky(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    const int info = factor_triangle(team, task, f.l, task->job->mode == CHOLESKY_SYMMETRIC);
    finish_rows(team, task, f.l, info, TLA_MAKE(tla_range){0, f.l.rows});
    TLA(report)(team, f.info, info);
}
TLA_KERNEL(cholesky, 1)

// A launch takes `block` of V's columns, from `step` on; or all, without a block.
TLA_INLINE void entry_cholesky_update(tla_team team, const tla_task *task) {
    const tla_job *job = task->job;
    const tla_matrix v = tla_argument(task, CHOLESKY_V);
    const tla_range cols = {job->step, job->block ? job->step + job->block : v.cols};
    tla_preload(team, task, CHOLESKY_FACTOR);
    TLA(cholesky_rotate)(team, cholesky_at(task, task->item), v, cols, job->mode == TLA_SUBTRACT,
                         tla_argument_at(task, CHOLESKY_WORK, task->slot).data);
}
TLA_KERNEL(cholesky_update, 1)

TLA_INLINE void entry_cho_solve(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    const int mode = task->job->mode;
    tla_preload_factor(team, task, CHOLESKY_FACTOR, tla_cols_in(task, CHOLESKY_X));
    TLA(solve_triangles)(team, f.l, tla_stored_form(task, CHOLESKY_FACTOR, first_form(mode)),
                         tla_stored_form(task, CHOLESKY_FACTOR, second_form(mode)), *f.info != 0,
                         tla_sliced(task, CHOLESKY_B), tla_sliced(task, CHOLESKY_X));
}
TLA_KERNEL(cho_solve, 1)

TLA_INLINE void entry_solve_spd(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->slot);
    TLA(report)(team, f.info, factor_triangle(team, task, f.l, true));
    TLA(solve_triangles)(team, f.l, TLA_LOWER, TLA_LOWER | TLA_TRANSPOSED, *f.info != 0, tla_argument(task, CHOLESKY_B),
                         tla_argument(task, CHOLESKY_X));
}
TLA_KERNEL(solve_spd, 1)

TLA_INLINE void entry_cho_logdet(tla_team team, const tla_task *task) {
    TLA(cho_logdet)(team, cholesky_at(task, task->item), tla_argument(task, CHOLESKY_LOGDET).data);
}
TLA_KERNEL(cho_logdet, 1)
