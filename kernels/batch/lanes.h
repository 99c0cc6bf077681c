// The kernels that give each lane one small matrix. They take their operands where those in teams.h do.

#define TLA_SQUARE (TLA_MOST_N * TLA_MOST_N)
#define TLA_SIDES (TLA_MOST_N * TLA_MOST_K)

TLA_INLINE void TLA(entry_lane_lu)(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TLA_ARG_A);
    tla_vector a[TLA_SQUARE];
    tla_mask piv[TLA_MOST_N], info;
    TLA(aim_ahead)(team, task, TLA_ARG_A);
    TLA(read_reals)(team, task, TLA_ARG_A, n * n, a);
    info = TLA_V(lu_lanes)(n, a, piv, team.ahead);
    TLA(write_reals)(team, task, TLA_ARG_FACTOR, n * n, a);
    TLA(write_integers)(team, task, TLA_ARG_LIST, n, piv);
    TLA(write_integers)(team, task, TLA_ARG_INFO, 1, &info);
}

TLA_INLINE void TLA(entry_lane_lu_solve)(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TLA_ARG_FACTOR), k = tla_lane_k(task), mode = task->job->mode;
    tla_vector lu[TLA_SQUARE], x[TLA_SIDES];
    tla_mask piv[TLA_MOST_N], info;
    TLA(read_reals)(team, task, TLA_ARG_FACTOR, n * n, lu);
    TLA(read_integers)(team, task, TLA_ARG_LIST, n, piv);
    TLA(read_integers)(team, task, TLA_ARG_INFO, 1, &info);
    if (mode == TLA_SOLVE_INVERSE)
        TLA_V(identity_lanes)(k, x);
    else
        TLA(read_reals)(team, task, TLA_ARG_B, n * k, x);
    if (mode == TLA_SOLVE_TRANSPOSED)
        TLA_V(lane_lu_solve_t)(n, k, lu, piv, info, x, x);
    else
        TLA_V(lane_lu_solve)(n, k, lu, piv, info, x, x);
    TLA(write_reals)(team, task, TLA_ARG_X, n * k, x);
}

TLA_INLINE void TLA(entry_lane_solve)(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TLA_ARG_A), k = tla_lane_k(task);
    tla_vector a[TLA_SQUARE], x[TLA_SIDES];
    tla_mask piv[TLA_MOST_N], info;
    TLA(aim_ahead)(team, task, TLA_ARG_A);
    TLA(read_reals)(team, task, TLA_ARG_A, n * n, a);
    TLA(read_reals)(team, task, TLA_ARG_B, n * k, x);
    info = TLA_V(lu_lanes)(n, a, piv, team.ahead);
    TLA_V(lane_lu_solve)(n, k, a, piv, info, x, x);
    TLA(write_reals)(team, task, TLA_ARG_X, n * k, x);
    TLA(write_integers)(team, task, TLA_ARG_INFO, 1, &info);
}

TLA_INLINE void TLA(entry_lane_determinant)(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TLA_ARG_FACTOR);
    tla_vector factor[TLA_SQUARE];
    tla_mask piv[TLA_MOST_N], info;
    TLA(read_reals)(team, task, TLA_ARG_FACTOR, n * n, factor);
    TLA(read_integers)(team, task, TLA_ARG_INFO, 1, &info);
    TLA_V(determinant) d = {tla_splat(0), tla_splat(0), tla_splat(0)};
    if (task->buffers[TLA_ARG_LIST]) {
        TLA(read_integers)(team, task, TLA_ARG_LIST, n, piv);
        d = TLA_V(determinant_lanes)(n, factor, piv, info);
    } else {
        TLA_V(lane_cho_logdet)(n, factor, info, &d.log);
    }
    TLA(write_reals)(team, task, TLA_ARG_A, 1, &d.value);
    TLA(write_reals)(team, task, TLA_ARG_B, 1, &d.sign);
    TLA(write_reals)(team, task, TLA_ARG_X, 1, &d.log);
}

TLA_INLINE void TLA(entry_lane_cholesky)(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TLA_ARG_A), mode = task->job->mode;
    const bool by_rows = n > 16 && mode != TLA_CHOLESKY_SYMMETRIC;  // it pays to leave the upper triangle behind
    tla_vector a[TLA_SQUARE];
    TLA(aim_ahead)(team, task, TLA_ARG_A);
    if (by_rows) {
        TLA(read_lower)(team, task, TLA_ARG_A, n, a);
    } else {
        TLA(read_reals)(team, task, TLA_ARG_A, n * n, a);
        TLA_V(lower_triangle)(n, a, mode == TLA_CHOLESKY_SYMMETRIC, a);
    }
    if (mode != TLA_CHOLESKY_FROM) TLA_V(cholesky_lanes)(n, a, team.ahead);
    const tla_mask info = TLA_V(check_lanes)(n, a);
    if (by_rows)
        TLA(write_lower)(team, task, TLA_ARG_FACTOR, n, a);
    else
        TLA(write_reals)(team, task, TLA_ARG_FACTOR, n * n, a);
    TLA(write_integers)(team, task, TLA_ARG_INFO, 1, &info);
}

TLA_INLINE void TLA(entry_lane_triangles)(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TLA_ARG_FACTOR), k = tla_lane_k(task);
    const bool unchecked = tla_triangles_of(task->job->mode).unchecked;
    tla_vector t[TLA_SQUARE], x[TLA_SIDES];
    TLA(read_reals)(team, task, TLA_ARG_FACTOR, n * n, t);
    TLA(read_reals)(team, task, TLA_ARG_B, n * k, x);
    tla_mask info = TLA_V(first_bad_divisor)(n, t);
    if (!unchecked) TLA(read_integers)(team, task, TLA_ARG_INFO, 1, &info);
    TLA_UNROLL
    for (int mode = 0; mode <= TLA_TRIANGLE_LLT; mode++) {  // constant forms keep the indices constant
        const tla_triangles forms = tla_triangles_of(mode);
        if (mode == task->job->mode) TLA_V(solve_lanes)(n, k, t, forms.first, forms.second, info != 0, x, x);
    }
    TLA(write_reals)(team, task, TLA_ARG_X, n * k, x);
    if (unchecked) TLA(write_integers)(team, task, TLA_ARG_INFO, 1, &info);
}

TLA_INLINE void TLA(entry_lane_solve_spd)(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TLA_ARG_A), k = tla_lane_k(task);
    tla_vector a[TLA_SQUARE], x[TLA_SIDES];
    tla_mask info;
    TLA(aim_ahead)(team, task, TLA_ARG_A);
    TLA(read_reals)(team, task, TLA_ARG_A, n * n, a);
    TLA(read_reals)(team, task, TLA_ARG_B, n * k, x);
    TLA_V(lower_triangle)(n, a, true, a);
    TLA_V(cholesky_lanes)(n, a, team.ahead);
    info = TLA_V(check_lanes)(n, a);
    TLA_V(lane_cho_solve)(n, k, a, info, x, x);
    TLA(write_reals)(team, task, TLA_ARG_X, n * k, x);
    TLA(write_integers)(team, task, TLA_ARG_INFO, 1, &info);
}

TLA_INLINE void TLA(entry_lane_lstsq)(tla_team team, const tla_task *task) {
    const int m = task->job->layouts[TLA_ARG_A].rows, n = tla_lane_n(task, TLA_ARG_A), k = tla_lane_k(task);
    tla_vector a[TLA_SUM_TILE * (TLA_MOST_N < TLA_QR_PANEL ? TLA_MOST_N : TLA_QR_PANEL)], x[TLA_SUM_TILE * TLA_MOST_K];
    TLA(read_reals)(team, task, TLA_ARG_A, m * n, a);
    TLA(read_reals)(team, task, TLA_ARG_B, m * k, x);
    const tla_mask info = TLA_V(least_squares_lanes)(m, n, k, a, x);
    TLA(write_reals)(team, task, TLA_ARG_X, n * k, x);
    TLA(write_integers)(team, task, TLA_ARG_INFO, 1, &info);
}

TLA_INLINE void TLA(entry_lane_eigh)(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TLA_ARG_A);
    tla_vector a[TLA_SQUARE], w[TLA_MOST_N], work[TLA_EIGH_WORK_SIZE(TLA_MOST_N)];
    tla_mask info;
    TLA(read_reals)(team, task, TLA_ARG_A, n * n, a);
    TLA_V(lane_eigh)(n, a, w, a, work, &info);
    TLA(write_reals)(team, task, TLA_ARG_LIST, n, w);
    TLA(write_reals)(team, task, TLA_ARG_X, n * n, a);
    TLA(write_integers)(team, task, TLA_ARG_INFO, 1, &info);
}

// The rows pass through in runs, each of which continues the sum. The host keeps a list of rows away from here.
TLA_INLINE void TLA(entry_lane_block_sum)(tla_team team, const tla_task *task) {
    enum { tla_run = 8 };
    const int p = tla_lane_n(task, TLA_ARG_A), q = tla_lane_k(task), rows = task->job->layouts[TLA_ARG_A].rows;
    tla_vector u[tla_run * TLA_MOST_N], v[tla_run * TLA_MOST_K], weights[tla_run], g[TLA_SIDES];
    TLA_V(lane_block_sum_options)
    options = {task->buffers[TLA_ARG_EXTRA] ? weights : 0, 0, 0, task->job->mode == TLA_ADD};
    if (options.accumulate) TLA(read_reals)(team, task, TLA_ARG_X, p * q, g);
    for (int first = 0; first < rows; first += tla_run, options.accumulate = 1) {
        const int count = tla_min(tla_run, rows - first);
        TLA(read_lanes)(team, TLA(lane_entries)(task, TLA_ARG_A, (tla_long)first * p, count * p), u);
        TLA(read_lanes)(team, TLA(lane_entries)(task, TLA_ARG_B, (tla_long)first * q, count * q), v);
        if (options.weights) TLA(read_lanes)(team, TLA(lane_entries)(task, TLA_ARG_EXTRA, first, count), weights);
        TLA_V(lane_block_sum)(count, p, q, u, v, g, options);
    }
    TLA(write_reals)(team, task, TLA_ARG_X, p * q, g);
}
