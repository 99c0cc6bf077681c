// The start of divide and conquer: the tridiagonal matrix is scaled, and cut into leaves that are solved directly.

// Scales the tridiagonal matrix to a largest entry near 1, and notes the factor that undoes that.
TLA_INLINE void TLA(normalize_tridiagonal)(tla_team team, TLA(division) d) {
    const tla_matrix t = TLA(work_rows)(d, TLA_ROW_DIAGONAL, 2, tla_round_up(d.n, TLA_DOT_LANES));
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int col = tla_rank(team) * TLA_WIDTH; col < t.cols; col += tla_size(team) * TLA_WIDTH)
        for (int row = 0; row < t.rows; row++)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(tla_load(tla_at(t, row, col))));
    const TLA_P(scaling) scaling = TLA_P(scaling_for)(TLA_P(team_largest)(team, largest));
    if (tla_rank(team) == 0) TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_TRIDIAGONAL_UP] = scaling.up;
    TLA(rescale)(team, t, scaling.down);
}

// Solves the leaves from `first` on by Jacobi's method, one in each lane. A cut takes its coupling's magnitude off the
// diagonal on both sides. A short leaf is padded with zeros, which no rotation touches.
TLA_FUNCTION void TLA(solve_leaves)(TLA(division) d, int first, int leaves) {
    const int size = TLA_DIVIDE_LEAF;
    TLA_SPACE tla_real *diagonal = TLA(reals_in)(d, TLA_ROW_DIAGONAL);
    const TLA_SPACE tla_real *off_diagonal = TLA(reals_in)(d, TLA_ROW_OFF_DIAGONAL);
    const int lanes = tla_min(TLA_WIDTH, leaves - first);
    tla_vector a[TLA_DIVIDE_LEAF * TLA_DIVIDE_LEAF] = {0}, w[TLA_DIVIDE_LEAF], v[TLA_DIVIDE_LEAF * TLA_DIVIDE_LEAF];
    for (int lane = 0; lane < lanes; lane++) {
        const int from = TLA(cut)(d, first + lane, leaves), last = TLA(cut)(d, first + lane + 1, leaves) - from - 1;
        const tla_mask here = tla_lanes() == lane;
        for (int i = 0; i <= last; i++) {
            const tla_real above = i == 0 && from > 0 ? off_diagonal[from - 1] : 0, below = off_diagonal[from + i];
            const tla_real torn = diagonal[from + i] - tla_abs(above) - (i == last ? tla_abs(below) : 0);
            a[i * size + i] = tla_select(here, tla_splat(torn), a[i * size + i]);
            if (i < last) a[i * size + i + 1] = tla_select(here, tla_splat(below), a[i * size + i + 1]);
        }
    }
    const tla_mask rotating = TLA_V(jacobi_lanes)(size, a, w, v);
    for (int lane = 0; lane < lanes; lane++) {
        const int from = TLA(cut)(d, first + lane, leaves), to = TLA(cut)(d, first + lane + 1, leaves);
        const tla_matrix q = TLA(vectors_of)(d, 0, from, to);
        for (int i = 0; i < q.rows; i++) {
            diagonal[from + i] = TLA_V(lane)(w[i], lane);
            TLA(integers_in)(d, TLA_ROW_UNCONVERGED)[from + i] = TLA_V(int_lane)(rotating, lane);
            for (int j = 0; j < q.cols; j++)
                *tla_at(q, i, j) = TLA_V(lane)(v[i * size + (d.v.data ? j : j * (q.rows - 1))], lane);
        }
    }
}

TLA_INLINE void TLA(solve_all_leaves)(tla_team team, TLA(division) d) {
    const int leaves = TLA(blocks_after)(d, 0);
    TLA(normalize_tridiagonal)(team, d);
    for (int first = tla_rank(team) * TLA_WIDTH; first < leaves; first += tla_size(team) * TLA_WIDTH)
        TLA(solve_leaves)(d, first, leaves);
    tla_sync();
}
