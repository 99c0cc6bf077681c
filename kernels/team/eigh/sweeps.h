// Jacobi's sweeps. A sweep takes the pairs p < q by their sum, from 1 to 2n - 3.

TLA_INLINE tla_range TLA(all_sums)(int n) {
    const tla_range sums = {1, 2 * n - 2};
    return sums;
}

// Makes the steps of some sums.
TLA_FUNCTION void TLA(sweep)(tla_team team, tla_matrix a, tla_matrix vectors, tla_range sums) {
    const int n = a.rows;
    TLA(jacobi_step) step;
    step.sines = TLA_P(take)(&team, TLA(rotation_room)(n));
    step.half_tangents = TLA_P(take)(&team, TLA(rotation_room)(n));
    step.spread = tla_spread_over(team, (n + 1) / 2, TLA_WIDTH);
    for (int sum = sums.from; sum < sums.to; sum++)
        for (int p = TLA(first_p)(n, sum); 2 * p < sum; p += TLA_JACOBI_PAIRS) {
            TLA(aim_step)(&step, sum, p, TLA_JACOBI_PAIRS);
            TLA(make_step)(team, a, vectors, &step);
        }
}

// Whether a sweep would rotate anything in the matrix of any squad.
TLA_FUNCTION bool TLA(needs_sweep)(tla_squad squad, tla_matrix a) {
    const tla_spread s = tla_spread_over(squad.own, a.cols, TLA_WIDTH);
    bool found = false;
    for (int col = s.col; col < a.cols; col += s.col_step) {
        const tla_vector qq = TLA(gather)(tla_at(a, col, col), a.stride + 1, a.cols - col);
        for (int row = s.row; row < tla_min(col + TLA_WIDTH, a.cols) - 1 && !found; row += s.row_step) {
            const tla_vector pq = tla_load_lanes(tla_at(a, row, col), row + 1 - col, a.cols - col);
            found = TLA_V(any)(TLA_V(needs_rotation)(tla_splat(*tla_at(a, row, row)), pq, qq));
        }
    }
    return TLA_P(team_any)(squad.all, found);
}
