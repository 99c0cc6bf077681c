// A GPU makes the sweeps in local memory if the matrix fits there. The way not taken gets an empty matrix.

TLA_INLINE bool TLA(make_orthogonal)(tla_team team, tla_matrix x, TLA_SPACE tla_real *scales) {
    const bool fits = (x.rows + 1) * x.cols + TLA_REDUCE_ROOM + TLA_LINE <= TLA_P(room)(team);
    const bool converged_far = TLA(sweep_until_orthogonal)(team, TLA(only_if)(!fits, x), scales);
    x = TLA(only_if)(fits, x);
    const TLA_L(matrix) near = TLA_L(view)(TLA_P(take)(&team, (x.rows + 1) * x.cols), x.rows, x.cols);
    TLA_LOCAL tla_real *near_scales = TLA_L(at)(near, x.rows, 0);
    for (int col = tla_rank(team); col < x.cols; col += tla_size(team)) near_scales[col] = scales[col];
    TLA_TO_LOCAL(copy)(team, x, near);
    const bool converged_near = TLA_L(sweep_until_orthogonal)(team, near, near_scales);
    for (int col = tla_rank(team); col < x.cols; col += tla_size(team)) scales[col] = near_scales[col];
    TLA_FROM_LOCAL(copy)(team, near, x);
    return converged_far && converged_near;
}
