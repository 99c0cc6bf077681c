// QR with a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(qr) qr_at(const tla_task *task, tla_long index) {
    const TLA(qr) f = {tla_argument_at(task, QR_FACTOR, index), tla_argument_at(task, QR_TAU, index).data,
                       tla_argument_at(task, QR_LARGEST, task->slot).data, tla_integers(task, QR_INFO)};
    return f;
}

TLA_INLINE bool stays_balanced(const tla_task *task) { return task->job->mode == QR_BALANCED; }

TLA_INLINE void least_squares(tla_team team, const tla_task *task, TLA(qr) f) {
    const tla_matrix b = tla_sliced(task, QR_B);
    if (b.cols == 0) return;
    const tla_range slice = tla_slice(task, tla_cols_in(task, QR_B));
    const tla_matrix copy = TLA(columns_of)(tla_argument_at(task, QR_B_COPY, task->slot), slice.from, slice.to);
    TLA(copy)(team, b, copy);
    TLA(qr_solve)(team, f, stays_balanced(task), true, copy, tla_sliced(task, QR_X));
}

TLA_INLINE void entry_qr(tla_team team, const tla_task *task) {
    tla_preload(team, task, QR_A);
    TLA(qr_factor)(team, qr_at(task, task->item), tla_argument(task, QR_A), stays_balanced(task));
}
TLA_KERNEL(qr, 1)

// Each part has work of its own, if the factor is large enough to need any.
TLA_INLINE void spoil_if_dependent(tla_team team, const tla_task *task) {
    const TLA(qr) f = qr_at(task, task->item);
    const tla_matrix x = TLA(only_if)(!stays_balanced(task), tla_sliced(task, QR_X));
    const tla_long before = x.cols ? tla_slice(task, tla_cols_in(task, QR_X)).from : 0;
    TLA(spoil_if_dependent)(team, f, f.work + before * QR_PROBES_WORK(f.a.cols), x);
}

TLA_INLINE void entry_qr_solve(tla_team team, const tla_task *task) {
    least_squares(team, task, qr_at(task, task->item));
    spoil_if_dependent(team, task);
}
TLA_KERNEL(qr_solve, 1)

TLA_INLINE void entry_qr_gram_solve(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, QR_FACTOR, tla_cols_in(task, QR_X));
    TLA(qr_gram_solve)(team, qr_at(task, task->item), tla_sliced(task, QR_B), tla_sliced(task, QR_X));
    spoil_if_dependent(team, task);
}
TLA_KERNEL(qr_gram_solve, 1)

TLA_INLINE void entry_lstsq(tla_team team, const tla_task *task) {
    tla_preload(team, task, QR_A);
    const TLA(qr) f = qr_at(task, task->slot);
    TLA(qr_factor)(team, f, tla_argument(task, QR_A), true);
    least_squares(team, task, f);
}
TLA_KERNEL(lstsq, 1)

TLA_INLINE void entry_qr_pivoted(tla_team team, const tla_task *task) {
    TLA(qr_pivoted)(team, qr_at(task, task->item), tla_integers(task, QR_ORDER), tla_argument(task, QR_A));
}
TLA_KERNEL(qr_pivoted, 1)

TLA_INLINE void entry_qr_apply(tla_team team, const tla_task *task) {
    TLA(qr_multiply)(team, qr_at(task, task->item), task->job->mode == QR_TIMES_TRANSPOSE, tla_sliced(task, QR_B),
                     tla_sliced(task, QR_X));
}
TLA_KERNEL(qr_apply, 1)

TLA_INLINE void entry_qr_q(tla_team team, const tla_task *task) {
    TLA(qr_q)(team, qr_at(task, task->item), tla_argument(task, QR_X));
}
TLA_KERNEL(qr_q, 1)
