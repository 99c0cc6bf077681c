// LDL' with a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(ldl) ldl_at(const tla_task *task, tla_long index) {
    const TLA(ldl) f = {tla_as_stored_at(task, LDL_FACTOR, index), tla_integers_at(task, LDL_PIVOTS, index),
                        tla_integers(task, LDL_INFO)};
    return f;
}

TLA_INLINE TLA_GLOBAL tla_real *ldl_work(const tla_task *task) {
    return tla_argument_at(task, LDL_WORK, task->slot).data;
}

TLA_INLINE void entry_ldl(tla_team team, const tla_task *task) {
    tla_preload(team, task, LDL_A);
    TLA(ldl_factor)(team, ldl_at(task, task->item), tla_argument(task, LDL_A), ldl_work(task));
}
TLA_KERNEL(ldl, 1)

TLA_INLINE void entry_ldl_solve(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, LDL_FACTOR, tla_cols_in(task, LDL_X));
    const tla_matrix x = tla_sliced(task, LDL_X);
    TLA(ldl_solve)(team, ldl_at(task, task->item), tla_is_column_major(task, LDL_FACTOR), tla_sliced(task, LDL_B),
                   TLA(only_if)(x.cols > 0, x));
}
TLA_KERNEL(ldl_solve, 1)

TLA_INLINE void entry_solve_symmetric(tla_team team, const tla_task *task) {
    const TLA(ldl) f = ldl_at(task, task->slot);
    tla_preload(team, task, LDL_A);
    TLA(ldl_factor)(team, f, tla_argument(task, LDL_A), ldl_work(task));
    TLA(ldl_solve)(team, f, false, tla_argument(task, LDL_B), tla_argument(task, LDL_X));
}
TLA_KERNEL(solve_symmetric, 1)

TLA_INLINE void entry_ldl_inertia(tla_team team, const tla_task *task) {
    tla_preload(team, task, LDL_FACTOR);
    TLA(ldl_inertia)(team, tla_argument(task, LDL_FACTOR), tla_integers(task, LDL_COUNTS));
}
TLA_KERNEL(ldl_inertia, 1)

TLA_INLINE void entry_ldl_solve_backward(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, LDL_FACTOR, tla_cols_in(task, LDL_X));
    TLA(ldl_solve_backward)(team, ldl_at(task, task->item), tla_argument(task, LDL_X), tla_argument(task, LDL_DX),
                            tla_argument(task, LDL_DA), tla_argument(task, LDL_DB), ldl_work(task));
}
TLA_KERNEL(ldl_solve_backward, 1)
