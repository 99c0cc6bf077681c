// TZ = Y with a lane for each small matrix.

TLA_INLINE void entry_lane_triangular(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TRIANGULAR_T), k = tla_lane_k(task, TRIANGULAR_Z);
    tla_vector t[TLA_SQUARE], z[TLA_SIDES];
    tla_read_reals(team, task, TRIANGULAR_T, n * n, t);
    tla_read_reals(team, task, TRIANGULAR_Y, n * k, z);
    const tla_mask info = TLA_V(first_bad_divisor)(n, t);
    if (task->job->mode == TRIANGULAR_UPPER)  // constant forms keep the indices constant
        TLA_V(solve_lanes)(n, k, t, TLA_UPPER, 0, info != 0, z, z);
    else
        TLA_V(solve_lanes)(n, k, t, TLA_LOWER, 0, info != 0, z, z);
    tla_write_reals(team, task, TRIANGULAR_Z, n * k, z);
    tla_write_integers(team, task, TRIANGULAR_INFO, 1, &info);
}
TLA_KERNEL(lane_triangular, tla_lane_count(team))
