// Norms and conditioning with a lane for each small matrix.

TLA_INLINE void entry_lane_norm(tla_team team, const tla_task *task) {
    TLA_ROOM(room);
    const tla_vector *a = tla_read_into(team, task, CONDITION_A, &room);
    const tla_vector norm =
        TLA_V(norm_lanes)(tla_rows_in(task, CONDITION_A), tla_cols_in(task, CONDITION_A), a, task->job->mode);
    tla_write_reals(team, task, CONDITION_NORM, 1, 1, &norm);
}
TLA_LANE_KERNEL(lane_norm)

TLA_INLINE void entry_lane_rcond(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, CONDITION_A), mode = task->job->mode;
    TLA_ROOM(room);
    const tla_vector *a = tla_read_into(team, task, CONDITION_A, &room);
    tla_vector given = tla_splat(0);
    tla_mask piv[TLA_LANE_MAX_N], info;
    tla_read_integers(team, task, CONDITION_INFO, 1, &info);
    tla_read_integers(team, task, CONDITION_PIVOTS, mode == RCOND_OF_LU ? n : 0, piv);
    if (mode != RCOND_OF_QR) tla_read_reals(team, task, CONDITION_NORM, 1, 1, &given);
    const TLA_V(long_norm) norm = mode == RCOND_OF_QR ? TLA_V(triangle_norm_lanes)(n, a) : TLA_V(given_norm)(given);
    const int first = mode == RCOND_OF_LU ? TLA_LOWER | TLA_UNIT : mode == RCOND_OF_QR ? TLA_UPPER : TLA_LOWER;
    const int second = mode == RCOND_OF_LU ? TLA_UPPER : mode == RCOND_OF_QR ? 0 : TLA_LOWER | TLA_TRANSPOSED;
    const tla_mask failed = TLA_V(failed_lanes)(mode == RCOND_OF_LU ? n : 0, piv, info);
    const tla_vector rcond = TLA_V(rcond_lanes)(n, a, first, second, failed, norm, room);
    tla_write_reals(team, task, CONDITION_RCOND, 1, 1, &rcond);
}
TLA_LANE_KERNEL(lane_rcond)

TLA_INLINE void entry_lane_refined(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, CONDITION_A), k = tla_cols_in(task, CONDITION_X);
    TLA_ROOM(room);
    const tla_vector *a = tla_read_into(team, task, CONDITION_A, &room);
    const tla_vector *b = tla_read_into(team, task, CONDITION_B, &room);
    tla_vector *x = TLA_V(carve_lanes)(&room, n * k), *error = TLA_V(carve_lanes)(&room, k), rcond = tla_splat(0);
    const tla_mask info =
        TLA_V(solve_refined_lanes)(n, k, a, b, x, tla_is_given(task, CONDITION_RCOND) ? &rcond : 0, error, room);
    tla_write_reals(team, task, CONDITION_X, n, k, x);
    tla_write_reals(team, task, CONDITION_RCOND, 1, 1, &rcond);
    tla_write_reals(team, task, CONDITION_ERROR, k, 1, error);
    tla_write_integers(team, task, CONDITION_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_refined)
