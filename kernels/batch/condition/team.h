// Norms and conditioning with a team for each matrix, or for some columns of a solution.

TLA_INLINE TLA_GLOBAL tla_real *condition_work(const tla_task *task) {
    return tla_argument_at(task, CONDITION_WORK, task->slot).data;
}

TLA_INLINE void entry_norm(tla_team team, const tla_task *task) {
    const tla_operand a =
        tla_formed(tla_as_stored(task, CONDITION_A), tla_is_column_major(task, CONDITION_A) ? TLA_TRANSPOSED : 0);
    TLA(report_real)(team, tla_argument(task, CONDITION_NORM).data, TLA(norm)(team, a, task->job->mode));
}
TLA_KERNEL(norm, 1)

TLA_INLINE void entry_rcond(tla_team team, const tla_task *task) {
    const tla_matrix a = tla_argument(task, CONDITION_A);
    const TLA_GLOBAL tla_real *norm = tla_argument(task, CONDITION_NORM).data;
    TLA_GLOBAL tla_real *work = condition_work(task);
    TLA_GLOBAL int *info = tla_integers(task, CONDITION_INFO);
    tla_real rcond;
    if (task->job->mode == RCOND_OF_LU)
        rcond = TLA(lu_rcond)(team, TLA_MAKE(TLA(lu)){a, tla_integers(task, CONDITION_PIVOTS), info}, *norm, work);
    else if (task->job->mode == RCOND_OF_CHOLESKY)
        rcond = TLA(cho_rcond)(team, TLA_MAKE(TLA(cholesky)){a, info}, *norm, work);
    else
        rcond = TLA(qr_rcond)(team, TLA_MAKE(TLA(qr)){a, 0, 0, info}, work);
    TLA(report_real)(team, tla_argument(task, CONDITION_RCOND).data, rcond);
}
TLA_KERNEL(rcond, 1)

TLA_INLINE void entry_refined(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, CONDITION_A), k = tla_cols_in(task, CONDITION_X), mode = task->job->mode;
    const tla_range cols = tla_slice(task, k);
    const TLA(refinement) r = TLA(refinement_of)(n, k, cols, condition_work(task));
    const tla_matrix error = tla_argument(task, CONDITION_ERROR);
    bool scaled = !(mode & REFINED_SECOND), again;
    const int parts = scaled || TLA(needs_second_attempt)(&r) ? mode : 0;
    do {
        if (parts & REFINED_FACTOR)
            TLA(begin_refinement)(team, &r, scaled, tla_argument(task, CONDITION_A),
                                  scaled ? tla_argument(task, CONDITION_RCOND).data : 0);
        if (parts & REFINED_SOLVE)
            TLA(refine)(team, &r, scaled, tla_sliced(task, CONDITION_B),
                        error.data ? TLA(rows_of)(error, cols.from, cols.to) : error);
        tla_sync();
        again = scaled && mode == REFINED_WHOLE && TLA(needs_second_attempt)(&r);
        scaled = false;
    } while (again);
    TLA(end_refinement)(team, &r, (mode & REFINED_END) != 0, tla_argument(task, CONDITION_X),
                        tla_integers(task, CONDITION_INFO));
}
TLA_KERNEL(refined, 1)
