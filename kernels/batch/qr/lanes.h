// QR and least squares with a lane for each small matrix.

#ifdef TLA_M
#define TLA_MOST_M TLA_M
#define tla_lane_m(task, arg) TLA_M
#else
#define TLA_MOST_M TLA_SUM_TILE
#define tla_lane_m tla_rows_in
#endif

// Declares a matrix of m rows. A CPU's vectors go in local memory, unless they can be in registers. A GPU's work-item
// has room for one tile.
#if defined(TLA_M) || TLA_COOPERATIVE
#define TLA_TALL(name, cols, most_cols) tla_vector name[TLA_MOST_M * (most_cols)]
#else
#define TLA_TALL(name, cols, most_cols) \
    tla_vector *name = (tla_vector *)(size_t)TLA_P(take)(&team, m * (cols)*TLA_WIDTH)
#endif

TLA_INLINE void entry_lane_qr(tla_team team, const tla_task *task) {
    const int m = tla_lane_m(task, QR_A), n = tla_lane_n(task, QR_A);
    TLA_TALL(a, n, TLA_MOST_N);
    tla_vector tau[TLA_MOST_N];
    tla_read_reals(team, task, QR_A, m, n, a);
    const tla_mask info = TLA_V(qr_lanes)(m, n, a, tau);
    tla_write_reals(team, task, QR_FACTOR, m, n, a);
    tla_write_reals(team, task, QR_TAU, tla_min(m, n), 1, tau);
    tla_write_integers(team, task, QR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_qr)

TLA_INLINE void entry_lane_lstsq(tla_team team, const tla_task *task) {
    const int m = tla_lane_m(task, QR_A), n = tla_lane_n(task, QR_A), k = tla_lane_k(task, QR_X);
    TLA_TALL(a, n, TLA_MOST_N < TLA_QR_PANEL ? TLA_MOST_N : TLA_QR_PANEL);
    TLA_TALL(x, k, TLA_MOST_K);
    tla_read_reals(team, task, QR_A, m, n, a);
    tla_read_reals(team, task, QR_B, m, k, x);
    const tla_mask info = TLA_V(least_squares_lanes)(m, n, k, a, x);
    tla_write_reals(team, task, QR_X, n, k, x);
    tla_write_integers(team, task, QR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_lstsq)

TLA_INLINE void entry_lane_qr_pivoted(tla_team team, const tla_task *task) {
    const int m = tla_rows_in(task, QR_A), n = tla_cols_in(task, QR_A);
    TLA_ROOM(room);
    tla_vector *a = tla_read_into(team, task, QR_A, &room), *tau = room;
    tla_mask order[TLA_LANE_MAX_N];
    const tla_mask info = TLA_V(qr_pivoted_lanes)(m, n, a, tau, order);
    tla_write_reals(team, task, QR_FACTOR, m, n, a);
    tla_write_reals(team, task, QR_TAU, tla_min(m, n), 1, tau);
    tla_write_integers(team, task, QR_ORDER, n, order);
    tla_write_integers(team, task, QR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_qr_pivoted)

TLA_INLINE void entry_lane_q(tla_team team, const tla_task *task) {
    const int m = tla_rows_in(task, QR_FACTOR), n = tla_cols_in(task, QR_FACTOR), k = tla_cols_in(task, QR_X);
    TLA_ROOM(room);
    tla_vector *a = tla_read_into(team, task, QR_FACTOR, &room), *tau = tla_read_into(team, task, QR_TAU, &room),
               *x = room;
    tla_mask info;
    tla_read_integers(team, task, QR_INFO, 1, &info);
    if (task->job->mode == QR_FORM_Q) {
        TLA_V(form_q_lanes)(m, n, k, a, tau, x);
        TLA_V(zero_where)(TLA_V(lacks_q_lanes)(m, n, a, tau, info), m * k, x);
    } else {
        tla_read_reals(team, task, QR_B, m, k, x);
        TLA_V(lane_qr_apply)(m, n, k, a, tau, info, x, x, task->job->mode == QR_TIMES_TRANSPOSE);
    }
    tla_write_reals(team, task, QR_X, m, k, x);
}
TLA_LANE_KERNEL(lane_q)
