// The sweeps of one-sided Jacobi. Step i has the pairs of columns with p + q = i, modulo n, one in each lane.

TLA_INLINE void TLA(mix_rows)(tla_matrix m, int p, int q, int count, TLA_V(mixing) mixing) {
    for (int row = 0; row < m.rows; row++) {
        tla_vector x = tla_load_lanes(tla_at(m, row, p), 0, count),
                   y = TLA(load_backwards)(tla_at(m, row, q), 0, count);
        TLA_V(mix)(mixing, &x, &y);
        TLA(scatter)(tla_at(m, row, p), 1, count, x);
        TLA(scatter)(tla_at(m, row, q), -1, count, y);
    }
}

// Rotates the pairs (p + i, q - i), one in each of `count` lanes. x has V below its square, if that is wanted. Returns
// whether any needed it.
TLA_INLINE bool TLA(rotate_pairs_of_columns)(tla_matrix x, TLA_SPACE tla_real *scales, int p, int q, int count,
                                             tla_real strictness) {
    TLA_V(gram) g = {tla_splat(0), tla_splat(0), tla_splat(0)};
    for (int row = 0; row < x.cols; row++)
        TLA_V(add_to_gram)(&g, tla_load_lanes(tla_at(x, row, p), 0, count),
                           TLA(load_backwards)(tla_at(x, row, q), 0, count));
    const tla_mask oblique = TLA_V(are_oblique)(g, strictness);
    if (!TLA_V(any)(oblique)) return false;
    tla_vector p_scale = tla_load_lanes(scales + p, 0, count), q_scale = TLA(load_backwards)(scales + q, 0, count);
    const TLA_V(column_rotation) r = TLA_V(orthogonalize)(g, oblique, &p_scale, &q_scale);
    TLA(scatter)(scales + p, 1, count, p_scale);
    TLA(scatter)(scales + q, -1, count, q_scale);
    TLA(mix_rows)(TLA(rows_of)(x, 0, x.cols), p, q, count, r.of_x);
    TLA(mix_rows)(TLA(rows_of)(x, x.cols, x.rows), p, q, count, r.of_v);
    return true;
}

// Returns whether anything was rotated. A step's pairs make two runs: those that sum to i, and to i + n.
TLA_FUNCTION bool TLA(sweep_columns)(tla_team team, tla_matrix x, TLA_SPACE tla_real *scales) {
    const int n = x.cols;
    const tla_real strictness = TLA_P(strictness)(n);
    bool rotated = false;
    for (int step = 0; step < n; step++) {
        const int low_sum = (step + 1) % n, low_pairs = (low_sum + 1) / 2, high_pairs = (n - 1 - low_sum) / 2;
        const int low_lanes = tla_round_up(low_pairs, TLA_WIDTH);
        for (int i = tla_rank(team) * TLA_WIDTH; i < low_lanes + high_pairs; i += tla_size(team) * TLA_WIDTH) {
            const bool low = i < low_lanes;
            const int done = low ? i : i - low_lanes, count = tla_min((low ? low_pairs : high_pairs) - done, TLA_WIDTH);
            rotated |= TLA(rotate_pairs_of_columns)(x, scales, (low ? 0 : low_sum + 1) + done,
                                                    (low ? low_sum : n - 1) - done, count, strictness);
        }
        tla_sync();
    }
    return TLA_P(team_any)(team, rotated);
}

// Returns whether it converged.
TLA_INLINE bool TLA(sweep_until_orthogonal)(tla_team team, tla_matrix x, TLA_SPACE tla_real *scales) {
    bool rotating;
    int sweeps = 0;
    do rotating = TLA(sweep_columns)(team, x, scales);
    while (rotating && ++sweeps < TLA_JACOBI_SWEEPS);
    return !rotating;
}
