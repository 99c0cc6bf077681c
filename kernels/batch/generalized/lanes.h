// The generalised eigenproblem with a lane for each small pair of matrices.

TLA_INLINE void entry_lane_generalized(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, PENCIL_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    TLA_ENTRIES(b, TLA_SQUARE);
    TLA_ENTRIES(work, TLA_EIGH_WORK_SIZE(TLA_MOST_N));
    tla_vector w[TLA_MOST_N];
    tla_read_reals(team, task, PENCIL_A, n, n, a);
    tla_read_reals(team, task, PENCIL_B, n, n, b);
    const tla_mask info = TLA_V(eigh_generalized_lanes)(n, a, b, w, work);
    tla_write_reals(team, task, EIGH_VALUES, n, 1, w);
    tla_write_reals(team, task, EIGH_VECTORS, n, n, a);
    tla_write_integers(team, task, EIGH_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_generalized)
