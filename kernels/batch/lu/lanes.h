// LU with a lane for each small matrix.

// The steps of lu_lanes, while the next matrices arrive.
TLA_LANE_FACTOR tla_mask factor_lanes(tla_team team, int n, tla_vector *lu, tla_mask *piv) {
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        TLA_V(lu_update_column)(n, lu, j);
        tla_read_ahead(team);
        piv[j] = TLA_V(lu_finish_column)(n, lu, j);
        if (n > 16) tla_read_ahead(team);
        TLA_V(lu_update_row)(n, lu, j);
    }
    return TLA_V(first_bad_divisor)(n, lu);
}

TLA_INLINE void entry_lane_lu(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    tla_mask piv[TLA_MOST_N], info;
    tla_preload_lanes(team, task, LU_A);
    tla_read_reals(team, task, LU_A, n, n, a);
    info = factor_lanes(team, n, a, piv);
    tla_write_reals(team, task, LU_FACTOR, n, n, a);
    tla_write_integers(team, task, LU_PIVOTS, n, piv);
    tla_write_integers(team, task, LU_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_lu)

TLA_INLINE void entry_lane_lu_solve(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_FACTOR), mode = task->job->mode;
    TLA_ENTRIES(lu, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_SOLVED_SIDES);
    tla_mask piv[TLA_MOST_N], info;
    tla_read_reals(team, task, LU_FACTOR, n, n, lu);
    tla_read_integers(team, task, LU_PIVOTS, n, piv);
    tla_read_integers(team, task, LU_INFO, 1, &info);
    const tla_sides sides = tla_read_sides(team, task, LU_B, n, x);
    for (int run = 0; run < sides.runs; run++) {
        tla_vector *const side = x + run * n;
        if (mode == LU_SOLVE_TRANSPOSED)
            TLA_V(lane_lu_solve_t)(n, sides.together, lu, piv, info, side, side);
        else
            TLA_V(lane_lu_solve)(n, sides.together, lu, piv, info, side, side);
    }
    tla_write_sides(team, task, LU_X, sides, x);
}
TLA_LANE_KERNEL(lane_lu_solve)

TLA_INLINE void entry_lane_lu_inverse(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_FACTOR);
    TLA_ENTRIES(lu, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_BY_SIDE ? TLA_SQUARE : TLA_SIDES);
    tla_mask piv[TLA_MOST_N], info;
    tla_read_reals(team, task, LU_FACTOR, n, n, lu);
    tla_read_integers(team, task, LU_PIVOTS, n, piv);
    tla_read_integers(team, task, LU_INFO, 1, &info);
    TLA_V(lane_lu_inverse)(n, lu, piv, info, x);
    tla_write_reals(team, task, LU_X, n, n, x);
}
TLA_LANE_KERNEL(lane_lu_inverse)

TLA_INLINE void entry_lane_solve(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_SOLVED_SIDES);
    tla_mask piv[TLA_MOST_N], info;
    tla_preload_lanes(team, task, LU_A);
    tla_read_reals(team, task, LU_A, n, n, a);
    const tla_sides sides = tla_read_sides(team, task, LU_B, n, x);
    info = factor_lanes(team, n, a, piv);
    for (int run = 0; run < sides.runs; run++)
        TLA_V(lane_lu_solve)(n, sides.together, a, piv, info, x + run * n, x + run * n);
    tla_write_sides(team, task, LU_X, sides, x);
    tla_write_integers(team, task, LU_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_solve)

TLA_INLINE void entry_lane_determinant(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_FACTOR);
    TLA_ENTRIES(factor, TLA_SQUARE);
    tla_mask piv[TLA_MOST_N], info;
    tla_read_reals(team, task, LU_FACTOR, n, n, factor);
    tla_read_integers(team, task, LU_PIVOTS, n, piv);
    tla_read_integers(team, task, LU_INFO, 1, &info);
    const TLA_V(determinant) d = TLA_V(determinant_lanes)(n, factor, piv, info);
    tla_write_reals(team, task, LU_DET, 1, 1, &d.value);
    tla_write_reals(team, task, LU_SIGN, 1, 1, &d.sign);
    tla_write_reals(team, task, LU_LOG, 1, 1, &d.log);
}
TLA_LANE_KERNEL(lane_determinant)
