// Least squares with a lane for each small matrix: one tile of rows, and one panel of columns.

#ifdef TLA_M
#define TLA_MOST_M TLA_M
#define tla_lane_m(task, arg) TLA_M
#else
#define TLA_MOST_M TLA_SUM_TILE
#define tla_lane_m tla_rows_in
#endif

TLA_INLINE void entry_lane_lstsq(tla_team team, const tla_task *task) {
    const int m = tla_lane_m(task, QR_A), n = tla_lane_n(task, QR_A), k = tla_lane_k(task, QR_X);
    tla_vector a[TLA_MOST_M * (TLA_MOST_N < TLA_QR_PANEL ? TLA_MOST_N : TLA_QR_PANEL)], x[TLA_MOST_M * TLA_MOST_K];
    tla_read_reals(team, task, QR_A, m * n, a);
    tla_read_reals(team, task, QR_B, m * k, x);
    const tla_mask info = TLA_V(least_squares_lanes)(m, n, k, a, x);
    tla_write_reals(team, task, QR_X, n * k, x);
    tla_write_integers(team, task, QR_INFO, 1, &info);
}
TLA_KERNEL(lane_lstsq, tla_lane_count(team))
