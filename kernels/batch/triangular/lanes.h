// TZ = Y with a lane for each small matrix.

TLA_INLINE void entry_lane_triangular(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TRIANGULAR_T);
    TLA_ENTRIES(t, TLA_SQUARE);
    TLA_ENTRIES(z, TLA_SOLVED_SIDES);
    const bool upper = task->job->mode == TRIANGULAR_UPPER, mirrored = tla_lane_is_mirrored(task, TRIANGULAR_T);
    tla_read_triangle(team, task, TRIANGULAR_T, n, upper ? TLA_UPPER : TLA_LOWER, t);
    const tla_sides sides = tla_read_sides(team, task, TRIANGULAR_Y, n, z);
    const tla_mask info = TLA_V(first_bad_divisor)(n, t);
    for (int run = 0; run < sides.runs; run++) {
        tla_vector *const side = z + run * n;
        if (upper)  // constant forms keep the indices constant
            TLA_V(solve_lanes)(n, sides.together, t, tla_mirrored(TLA_UPPER, mirrored), 0, info != 0, side, side);
        else
            TLA_V(solve_lanes)(n, sides.together, t, tla_mirrored(TLA_LOWER, mirrored), 0, info != 0, side, side);
    }
    tla_write_sides(team, task, TRIANGULAR_Z, sides, z);
    tla_write_integers(team, task, TRIANGULAR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_triangular)
