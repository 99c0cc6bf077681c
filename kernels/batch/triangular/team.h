// TZ = Y with a team for each matrix, or for some columns of Z.

TLA_INLINE void entry_triangular(tla_team team, const tla_task *task) {
    const tla_matrix t = tla_as_stored(task, TRIANGULAR_T);
    const int form = tla_stored_form(task, TRIANGULAR_T, task->job->mode == TRIANGULAR_UPPER ? TLA_UPPER : TLA_LOWER);
    tla_preload_factor(team, task, TRIANGULAR_T, tla_cols_in(task, TRIANGULAR_Z));
    const int bad = TLA(checked_solve)(team, t, form, tla_sliced(task, TRIANGULAR_Y), tla_sliced(task, TRIANGULAR_Z));
    if (task->part == 0) TLA(report)(team, tla_integers(task, TRIANGULAR_INFO), bad);
}
TLA_KERNEL(triangular, 1)
