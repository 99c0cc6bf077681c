// TZ = Y with a lane for each small matrix.

TLA_INLINE void entry_lane_triangular(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TRIANGULAR_T), k = tla_lane_k(task, TRIANGULAR_Z);
    tla_vector t[TLA_SQUARE], z[TLA_SIDES];
    const bool upper = task->job->mode == TRIANGULAR_UPPER, mirrored = tla_lane_is_column_major(task, TRIANGULAR_T);
    tla_read_triangle(team, task, TRIANGULAR_T, n, upper ? TLA_UPPER : TLA_LOWER, t);
    tla_read_reals(team, task, TRIANGULAR_Y, n, k, z);
    const tla_mask info = TLA_V(first_bad_divisor)(n, t);
    if (upper)  // constant forms keep the indices constant
        TLA_V(solve_lanes)(n, k, t, tla_mirrored(TLA_UPPER, mirrored), 0, info != 0, z, z);
    else
        TLA_V(solve_lanes)(n, k, t, tla_mirrored(TLA_LOWER, mirrored), 0, info != 0, z, z);
    tla_write_reals(team, task, TRIANGULAR_Z, n, k, z);
    tla_write_integers(team, task, TRIANGULAR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_triangular)
