// Cholesky with a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(cholesky) cholesky_at(const tla_task *task, tla_long index) {
    const TLA(cholesky) f = {tla_as_stored_at(task, CHOLESKY_FACTOR, index), tla_integers(task, CHOLESKY_INFO)};
    return f;
}

// The forms of L in a solve's two substitutions; 0 is none.
TLA_INLINE int first_form(int mode) { return mode == CHOLESKY_SOLVE_LT ? TLA_LOWER | TLA_TRANSPOSED : TLA_LOWER; }
TLA_INLINE int second_form(int mode) { return mode == CHOLESKY_SOLVE_LLT ? TLA_LOWER | TLA_TRANSPOSED : 0; }

TLA_INLINE void entry_cholesky(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    tla_preload(team, task, CHOLESKY_A);
    if (task->job->mode == CHOLESKY_FROM)
        TLA(cholesky_adopt)(team, f, tla_argument(task, CHOLESKY_A));
    else
        TLA(cholesky_factor)(team, f, tla_argument(task, CHOLESKY_A), task->job->mode == CHOLESKY_SYMMETRIC);
}
TLA_KERNEL(cholesky, 1)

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
    tla_preload(team, task, CHOLESKY_A);
    const TLA(cholesky) f = cholesky_at(task, task->slot);
    TLA(report)(team, f.info, TLA(cholesky_triangle)(team, f.l, tla_argument(task, CHOLESKY_A), true));
    TLA(solve_triangles)(team, f.l, TLA_LOWER, TLA_LOWER | TLA_TRANSPOSED, *f.info != 0, tla_argument(task, CHOLESKY_B),
                         tla_argument(task, CHOLESKY_X));
}
TLA_KERNEL(solve_spd, 1)

TLA_INLINE void entry_cho_logdet(tla_team team, const tla_task *task) {
    TLA(cho_logdet)(team, cholesky_at(task, task->item), tla_argument(task, CHOLESKY_LOGDET).data);
}
TLA_KERNEL(cho_logdet, 1)
