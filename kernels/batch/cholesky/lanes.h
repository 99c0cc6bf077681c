// Cholesky with a lane for each small matrix.

// The next matrices arrive between the steps, which are short enough for that.
TLA_LANE_FUNCTION void factor_while_preloading(tla_team team, int n, tla_vector *l) {
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        TLA_V(cholesky_root)(n, l, j);
        tla_read_ahead(team);
        TLA_V(cholesky_below)(n, l, j);
        if (n > 16) tla_read_ahead(team);
    }
}

TLA_INLINE void entry_lane_cholesky(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_A), mode = task->job->mode;
    const bool row_major =
        !tla_lane_is_column_major(task, CHOLESKY_A) && !tla_lane_is_column_major(task, CHOLESKY_FACTOR);
    const bool by_rows =
        n > 16 && mode != CHOLESKY_SYMMETRIC && row_major;  // it pays to leave the upper triangle behind
    TLA_ENTRIES(a, TLA_SQUARE);
    tla_preload_lanes(team, task, CHOLESKY_A);
    if (by_rows) {
        tla_read_triangle(team, task, CHOLESKY_A, n, TLA_LOWER, a);
        for (int i = 0; i < n; i++)
            for (int j = i + 1; j < tla_lane_row(TLA_LOWER, i, n).to; j++) a[i * n + j] = tla_splat(0);
    } else {
        tla_read_reals(team, task, CHOLESKY_A, n, n, a);
        TLA_V(lower_triangle)(n, a, mode == CHOLESKY_SYMMETRIC, a);
    }
    if (mode != CHOLESKY_FROM) factor_while_preloading(team, n, a);
    const tla_mask info = mode == CHOLESKY_FROM ? TLA_V(triangle_info_lanes)(n, a) : TLA_V(check_lanes)(n, a);
    if (by_rows)
        tla_write_lower(team, task, CHOLESKY_FACTOR, n, a);
    else
        tla_write_reals(team, task, CHOLESKY_FACTOR, n, n, a);
    tla_write_integers(team, task, CHOLESKY_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_cholesky)

// A GPU's kernel is built for its mode.
#ifndef CHOLESKY_UPDATE_MODE
#define CHOLESKY_UPDATE_MODE (task->job->mode)
#endif

TLA_INLINE void entry_lane_cholesky_update(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_FACTOR), k = tla_lane_k(task, CHOLESKY_V);
    TLA_ENTRIES(l, TLA_SQUARE);
    TLA_ENTRIES(v, TLA_SIDES);
    tla_mask info;
    tla_read_reals(team, task, CHOLESKY_FACTOR, n, n, l);
    tla_read_reals(team, task, CHOLESKY_V, n, k, v);
    tla_read_integers(team, task, CHOLESKY_INFO, 1, &info);
    TLA_V(lane_cholesky_update)(n, k, l, &info, v, CHOLESKY_UPDATE_MODE);
    tla_write_reals(team, task, CHOLESKY_FACTOR, n, n, l);
    tla_write_integers(team, task, CHOLESKY_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_cholesky_update)

TLA_INLINE void entry_lane_cho_solve(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_FACTOR);
    TLA_ENTRIES(l, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_SOLVED_SIDES);
    tla_mask info;
    const bool mirrored = tla_lane_is_mirrored(task, CHOLESKY_FACTOR);
    tla_read_triangle(team, task, CHOLESKY_FACTOR, n, TLA_LOWER, l);
    const tla_sides sides = tla_read_sides(team, task, CHOLESKY_B, n, x);
    tla_read_integers(team, task, CHOLESKY_INFO, 1, &info);
    for (int run = 0; run < sides.runs; run++) {
        tla_vector *const side = x + run * n;
        TLA_UNROLL
        for (int mode = 0; mode <= CHOLESKY_SOLVE_LT; mode++)  // constant forms keep the indices constant
            if (mode == task->job->mode)
                TLA_V(solve_lanes)(n, sides.together, l, tla_mirrored(first_form(mode), mirrored),
                                   tla_mirrored(second_form(mode), mirrored), info != 0, side, side);
    }
    tla_write_sides(team, task, CHOLESKY_X, sides, x);
}
TLA_LANE_KERNEL(lane_cho_solve)

TLA_INLINE void entry_lane_solve_spd(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_SOLVED_SIDES);
    tla_mask info;
    tla_preload_lanes(team, task, CHOLESKY_A);
    tla_read_reals(team, task, CHOLESKY_A, n, n, a);
    const tla_sides sides = tla_read_sides(team, task, CHOLESKY_B, n, x);
    TLA_V(lower_triangle)(n, a, true, a);
    factor_while_preloading(team, n, a);
    info = TLA_V(check_lanes)(n, a);
    for (int run = 0; run < sides.runs; run++)
        TLA_V(lane_cho_solve)(n, sides.together, a, info, x + run * n, x + run * n);
    tla_write_sides(team, task, CHOLESKY_X, sides, x);
    tla_write_integers(team, task, CHOLESKY_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_solve_spd)

TLA_INLINE void entry_lane_cho_logdet(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_FACTOR);
    TLA_ENTRIES(l, TLA_SQUARE);
    tla_vector logdet;
    tla_mask info;
    tla_read_reals(team, task, CHOLESKY_FACTOR, n, n, l);
    tla_read_integers(team, task, CHOLESKY_INFO, 1, &info);
    TLA_V(lane_cho_logdet)(n, l, info, &logdet);
    tla_write_reals(team, task, CHOLESKY_LOGDET, 1, 1, &logdet);
}
TLA_LANE_KERNEL(lane_cho_logdet)
