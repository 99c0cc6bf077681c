// Products and sums with a lane for each small result.

// A CPU's build for one size takes only squares.
TLA_INLINE void entry_lane_matmul(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, MATMUL_A);
    const int m = TLA_BY_SIDE ? n : tla_rows_in(task, MATMUL_A), k = TLA_BY_SIDE ? n : tla_lane_k(task, MATMUL_C);
    const int mode = task->job->mode;
    TLA_ENTRIES(a, TLA_BY_SIDE ? TLA_SQUARE : TLA_LANE_MAX_N * TLA_MOST_N);
    TLA_ENTRIES(b, TLA_BY_SIDE ? TLA_SQUARE : TLA_SIDES);
    TLA_ENTRIES(c, TLA_BY_SIDE ? TLA_SQUARE : TLA_LANE_MAX_N * TLA_MOST_K);
    tla_read_reals(team, task, MATMUL_A, m, n, a);
    tla_read_reals(team, task, MATMUL_B, n, k, b);
    if (mode != TLA_SET) tla_read_reals(team, task, MATMUL_C, m, k, c);
    TLA_UNROLL_SMALL
    for (int i = 0; i < n * k; i++) b[i] = mode == TLA_SUBTRACT ? b[i] : -b[i];  // the dots are subtracted
    for (int i = 0; i < m; i++) {
        for (int j = 0; j < k && mode == TLA_SET; j++) c[i * k + j] = tla_splat(0);
        TLA_V(subtract_dots)(c + i * k, 1, k, TLA_MAKE(TLA_V(run)){b, k}, 1, TLA_MAKE(TLA_V(run)){a + i * n, 1}, n, 0);
    }
    tla_write_reals(team, task, MATMUL_C, m, k, c);
}
TLA_LANE_KERNEL(lane_matmul)

// The rows pass through in runs, each of which continues the sum. The host keeps a list of rows away from here.
TLA_INLINE void entry_lane_block_sum(tla_team team, const tla_task *task) {
    enum { run = 8 };
    const int p = tla_lane_n(task, BLOCK_SUM_U), q = tla_lane_k(task, BLOCK_SUM_G),
              rows = tla_rows_in(task, BLOCK_SUM_U);
    TLA_ENTRIES(u, run * TLA_MOST_N);
    TLA_ENTRIES(v, run * TLA_MOST_K);
    TLA_ENTRIES(g, TLA_SIDES);
    tla_vector weights[run];
    TLA_V(lane_block_sum_options)
    options = {tla_is_given(task, BLOCK_SUM_WEIGHTS) ? weights : 0, 0, 0, task->job->mode == TLA_ADD};
    if (options.accumulate) tla_read_reals(team, task, BLOCK_SUM_G, p, q, g);
    for (int first = 0; first < rows; first += run, options.accumulate = 1) {
        const int count = tla_min(run, rows - first);
        tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_U, (tla_long)first * p, count * p), 1, u);
        tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_V, (tla_long)first * q, count * q), 1, v);
        if (options.weights) tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_WEIGHTS, first, count), 1, weights);
        TLA_V(lane_block_sum)(count, p, q, u, v, g, options);
    }
    tla_write_reals(team, task, BLOCK_SUM_G, p, q, g);
}
TLA_LANE_KERNEL(lane_block_sum)
