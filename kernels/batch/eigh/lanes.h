// Jacobi's method with a lane for each small matrix.

TLA_INLINE void entry_lane_eigh(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, EIGH_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    TLA_ENTRIES(work, TLA_EIGH_WORK_SIZE(TLA_MOST_N));
    tla_vector w[TLA_MOST_N];
    tla_mask info;
    tla_read_reals(team, task, EIGH_A, n, n, a);
    TLA_V(lane_eigh)(n, a, w, a, work, &info);
    tla_write_reals(team, task, EIGH_VALUES, n, 1, w);
    tla_write_reals(team, task, EIGH_VECTORS, n, n, a);
    tla_write_integers(team, task, EIGH_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_eigh)
