// LU with a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(lu) lu_at(const tla_task *task, tla_long index) {
    const TLA(lu) f = {tla_as_stored_at(task, LU_FACTOR, index), tla_integers_at(task, LU_PIVOTS, index),
                       tla_integers(task, LU_INFO)};
    return f;
}

TLA_INLINE void entry_lu(tla_team team, const tla_task *task) {
    tla_preload(team, task, LU_A);
    TLA(lu_factor)(team, lu_at(task, task->item), tla_argument(task, LU_A));
}
TLA_KERNEL(lu, 1)

TLA_INLINE void entry_lu_solve(tla_team team, const tla_task *task) {
    const TLA(lu) f = lu_at(task, task->item);
    const tla_matrix x = tla_sliced(task, LU_X);
    if (x.cols == 0) return;
    tla_preload_factor(team, task, LU_FACTOR, tla_cols_in(task, LU_X));
    if (task->job->mode == LU_SOLVE_INVERSE)
        TLA(lu_inverse)(team, f, x, tla_slice(task, x.rows).from);
    else
        TLA(lu_solve_stored)(team, f, tla_is_column_major(task, LU_FACTOR), task->job->mode == LU_SOLVE_TRANSPOSED,
                             tla_sliced(task, LU_B), x);
}
TLA_KERNEL(lu_solve, 1)

TLA_INLINE void entry_solve(tla_team team, const tla_task *task) {
    tla_preload(team, task, LU_A);
    const TLA(lu) f = lu_at(task, task->slot);
    TLA(lu_factor)(team, f, tla_argument(task, LU_A));
    TLA(lu_solve)(team, f, false, tla_argument(task, LU_B), tla_argument(task, LU_X));
}
TLA_KERNEL(solve, 1)

TLA_INLINE void entry_determinant(tla_team team, const tla_task *task) {
    TLA(lu_determinant)(team, lu_at(task, task->item), tla_argument(task, LU_DET).data,
                        tla_argument(task, LU_SIGN).data, tla_argument(task, LU_LOG).data);
}
TLA_KERNEL(determinant, 1)
