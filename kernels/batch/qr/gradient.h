// The gradient of least squares: with a team for each matrix, from A or from its factor, and with a lane for each.

TLA_INLINE void fit_backward(tla_team team, const tla_task *task, TLA(qr) f) {
    const TLA(fit) g = {tla_argument(task, QR_A),  tla_argument(task, QR_B),  tla_argument(task, QR_X),
                        tla_argument(task, QR_DX), tla_argument(task, QR_DA), tla_argument(task, QR_DB)};
    TLA(fit_backward)(team, f, &g, tla_argument_at(task, QR_GRADIENT_WORK, task->slot).data);
}

TLA_INLINE void entry_fit_backward(tla_team team, const tla_task *task) {
    fit_backward(team, task, qr_at(task, task->item));
}
TLA_KERNEL(fit_backward, 1)

TLA_INLINE void entry_lstsq_backward(tla_team team, const tla_task *task) {
    tla_preload(team, task, QR_A);
    TLA(qr) f = qr_at(task, task->slot);
    f.info = tla_integers_at(task, QR_INFO, task->slot);
    TLA(qr_factor)(team, f, tla_argument(task, QR_A), true);
    fit_backward(team, task, f);
}
TLA_KERNEL(lstsq_backward, 1)

TLA_INLINE void entry_lane_lstsq_backward(tla_team team, const tla_task *task) {
    const int m = tla_lane_m(task, QR_A), n = tla_lane_n(task, QR_A), k = tla_lane_k(task, QR_X);
    TLA_TALL(a, n, TLA_MOST_N < TLA_QR_PANEL ? TLA_MOST_N : TLA_QR_PANEL);
    TLA_TALL(residual, k, TLA_MOST_K);
    TLA_TALL(w, k, TLA_MOST_K);
    TLA_TALL(db, k, TLA_MOST_K);
    TLA_ENTRIES(x, TLA_MOST_N * TLA_MOST_K);
    TLA_ENTRIES(z, TLA_MOST_N * TLA_MOST_K);
    tla_vector *da = a;
    tla_read_reals(team, task, QR_A, m, n, a);
    tla_read_reals(team, task, QR_B, m, k, residual);
    tla_read_reals(team, task, QR_X, n, k, x);
    tla_read_reals(team, task, QR_DX, n, k, z);
    TLA_V(residual_of_fit_lanes)(m, n, k, a, x, residual);
    const tla_mask failed = TLA_V(pull_back_fit_lanes)(m, n, k, a, residual, z, w);
    tla_add_reals(team, task, QR_DB, m, k, failed, w, db);
    if (!tla_is_given(task, QR_DA)) return;
    tla_read_reals(team, task, QR_DA, m, n, da);
    TLA_V(add_fit_lanes)(m, n, k, residual, z, w, x, failed, da);
    tla_write_reals(team, task, QR_DA, m, n, da);
}
TLA_LANE_KERNEL(lane_lstsq_backward)
