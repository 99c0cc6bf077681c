// Sums with a lane for each small result.

// The rows pass through in runs, each of which continues the sum. The host keeps a list of rows away from here.
TLA_INLINE void entry_lane_block_sum(tla_team team, const tla_task *task) {
    enum { run = 8 };
    const int p = tla_lane_n(task, BLOCK_SUM_U), q = tla_lane_k(task, BLOCK_SUM_G),
              rows = tla_rows_in(task, BLOCK_SUM_U);
    tla_vector u[run * TLA_MOST_N], v[run * TLA_MOST_K], weights[run], g[TLA_SIDES];
    TLA_V(lane_block_sum_options)
    options = {tla_is_given(task, BLOCK_SUM_WEIGHTS) ? weights : 0, 0, 0, task->job->mode == TLA_ADD};
    if (options.accumulate) tla_read_reals(team, task, BLOCK_SUM_G, p * q, g);
    for (int first = 0; first < rows; first += run, options.accumulate = 1) {
        const int count = tla_min(run, rows - first);
        tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_U, (tla_long)first * p, count * p), u);
        tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_V, (tla_long)first * q, count * q), v);
        if (options.weights) tla_read_lanes(team, tla_lane_entries(task, BLOCK_SUM_WEIGHTS, first, count), weights);
        TLA_V(lane_block_sum)(count, p, q, u, v, g, options);
    }
    tla_write_reals(team, task, BLOCK_SUM_G, p * q, g);
}
TLA_KERNEL(lane_block_sum, tla_lane_count(team))
