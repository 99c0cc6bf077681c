// The SVD of a square matrix by one-sided Jacobi: TV = U diag(s), where V is a product of plane rotations, each of
// which makes two columns orthogonal.
//
//   1. Sweep over all pairs of columns until none needs a rotation.
//   2. Sort the columns by their lengths, which are s.
//   3. U is the Q of the sorted columns, which is orthogonal even where they vanish.

// A step of a sweep has the pairs of columns p < q with the same sum modulo n, one in each lane.

TLA_INLINE void TLA(mix_rows)(tla_matrix m, int p, int q, int count, TLA_V(mixing) mixing) {
    for (int row = 0; row < m.rows; row++) {
        tla_vector x = tla_load_lanes(tla_at(m, row, p), 0, count);
        tla_vector y = TLA(load_backwards)(tla_at(m, row, q), 0, count);
        TLA_V(mix)(mixing, &x, &y);
        TLA(scatter)(tla_at(m, row, p), 1, count, x);
        TLA(scatter)(tla_at(m, row, q), -1, count, y);
    }
}

// Rotates the pairs (p + i, q - i), one in each of `count` lanes. x has V below its square, if that is wanted. Returns
// whether any needed it.
TLA_INLINE bool TLA(rotate_pairs_of_columns)(tla_matrix x, TLA_SPACE tla_real *scales, int p, int q, int count,
                                             tla_real strictness) {
    TLA_V(gram) g = {tla_rsplat(0), tla_rsplat(0), tla_splat(0)};
    for (int row = 0; row < x.cols; row++)
        TLA_V(add_to_gram)(&g, tla_load_lanes(tla_at(x, row, p), 0, count),
                           TLA(load_backwards)(tla_at(x, row, q), 0, count));
    const tla_mask oblique = TLA_V(are_oblique)(g, strictness);
    if (!TLA_V(any)(oblique)) return false;
    tla_reals p_scale = TLA_R(load_lanes)(scales + p, 0, count), q_scale = TLA_R(load_backwards)(scales + q, 0, count);
    const TLA_V(column_rotation) r = TLA_V(orthogonalize)(g, oblique, &p_scale, &q_scale);
    TLA_R(scatter)(scales + p, 1, count, p_scale);
    TLA_R(scatter)(scales + q, -1, count, q_scale);
    TLA(mix_rows)(TLA(rows_of)(x, 0, x.cols), p, q, count, r.of_x);
    TLA(mix_rows)(TLA(rows_of)(x, x.cols, x.rows), p, q, count, r.of_v);
    return true;
}

// Returns whether anything was rotated. A step's pairs make two runs, those with the low sum and those with n more,
// and no vector holds pairs of both.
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

#if TLA_COOPERATIVE && TLA_IN_GLOBAL

// The same in local memory, where the scales take one more row.
TLA_INLINE bool TLA(sweep_held_columns)(tla_team team, tla_matrix x, TLA_SPACE tla_real *scales) {
    const TLA_L(matrix) held = TLA_L(view)(TLA_P(take)(&team, (x.rows + 1) * x.cols), x.rows, x.cols);
    TLA_LOCAL tla_real *held_scales = TLA_L(reals_over)(TLA_L(rows_of)(held, x.rows, x.rows + 1)).data;
    for (int col = tla_rank(team); col < x.cols; col += tla_size(team)) held_scales[col] = scales[col];
    TLA_TO_LOCAL(copy)(team, x, held);
    const bool converged = TLA_L(sweep_until_orthogonal)(team, held, held_scales);
    for (int col = tla_rank(team); col < x.cols; col += tla_size(team)) scales[col] = held_scales[col];
    TLA_FROM_LOCAL(copy)(team, held, x);
    return converged;
}

// A GPU makes the sweeps there if the matrix fits.
TLA_INLINE bool TLA(make_orthogonal)(tla_team team, tla_matrix x, TLA_SPACE tla_real *scales) {
    const bool fits = (x.rows + 1) * x.cols + TLA_REDUCE_SCRATCH + TLA_LINE <= TLA_P(capacity)(team);
    bool converged = true;
    TLA_WHEN (fits) converged = TLA(sweep_held_columns)(team, x, scales);
    TLA_WHEN (!fits) converged = TLA(sweep_until_orthogonal)(team, x, scales);
    return converged;
}

#else

// The sweeps work where the matrix is: in a CPU's cache, or in local memory already.
TLA_INLINE bool TLA(make_orthogonal)(tla_team team, tla_matrix x, TLA_SPACE tla_real *scales) {
    return TLA(sweep_until_orthogonal)(team, x, scales);
}

#endif

// A square problem as both methods take it: T diag(scales) = U diag(s) V'.
typedef struct {
    tla_operand t;  // its columns' largest entries were near 1 when it had `rows` rows
    int rows;
    bool graded;                 // which only the bidiagonal method needs to know
    TLA_SPACE tla_real *scales;  // powers of two, which the method may overwrite
    TLA_SPACE tla_real *s;
    tla_matrix u, v;  // or none
    TLA_SPACE tla_entry *work;
} TLA(square_svd);

// Puts the negated lengths in `keys`, and zeros in the columns that count as zero.
TLA_INLINE void TLA(measure_columns)(tla_team team, tla_matrix x, const TLA(square_svd) *p, TLA_SPACE tla_real *keys) {
    for (int col = tla_rank(team); col < x.cols; col += tla_size(team)) {
        tla_real squares = 0;
        for (int row = 0; row < x.rows; row++) squares = TLA_P(add_squared)(*tla_at(x, row, col), squares);
        keys[col] = -TLA_P(length_of)(squares, TLA_P(jacobi_lift)(p->rows), p->scales[col]);
        if (TLA_P(is_alive)(squares)) continue;
        for (int row = 0; row < x.rows; row++) *tla_at(x, row, col) = 0;
    }
    tla_sync();
}

// No sync.
TLA_INLINE void TLA(pick_columns)(tla_team team, tla_matrix from, const TLA_SPACE int *order, tla_matrix to) {
    const tla_spread s = tla_spread_over(team, to.cols, 1);
    for (int row = s.row; row < to.rows; row += s.row_step)
        for (int col = s.col; col < to.cols; col += s.col_step)
            *tla_at(to, row, col) = TLA_P(positive_zero)(*tla_at(from, row, order[col]));
}

// Step 3, which factors the sorted columns in place. `signs` is scratch.
TLA_INLINE void TLA(make_left_basis)(tla_team team, TLA(qr) f, TLA_SPACE tla_real *signs, tla_matrix u) {
    TLA(qr_columns)(team, f, 0, f.a.cols);
    for (int j = tla_rank(team); j < f.a.cols; j += tla_size(team)) signs[j] = TLA_P(sign_of)(*tla_at(f.a, j, j));
    TLA(form_q)(team, f, u);
    TLA(scale_columns)(team, u, signs);
}

// Returns whether it converged.
TLA_FUNCTION bool TLA(jacobi_svd)(tla_team team, TLA(square_svd) p) {
    const int n = p.t.cols;
    const tla_matrix both = TLA(carve)(&p.work, 2 * n, n), sorted = TLA(carve)(&p.work, n, n);
    const tla_matrix x = TLA(rows_of)(both, 0, n), v = TLA(rows_of)(both, n, n + p.v.rows);
    TLA_SPACE tla_real *keys = TLA(carve_reals)(&p.work, 1, n).data;
    const TLA(qr) f = {sorted, TLA(carve)(&p.work, 1, n).data, 0, 0};
    TLA_SPACE int *order = (TLA_SPACE int *)p.work;
    TLA(spell_out)(team, p.t, x);
    TLA(rescale)(team, x, TLA_P(jacobi_lift)(p.rows));
    TLA(make_identity)(team, v);
    const bool converged = TLA(make_orthogonal)(team, TLA(rows_of)(both, 0, n + v.rows), p.scales);

    TLA(measure_columns)(team, x, &p, keys);
    TLA_R(sort_indices)(team, keys, n, order);
    for (int j = tla_rank(team); j < n; j += tla_size(team)) p.s[j] = -keys[order[j]];
    TLA(pick_columns)(team, v, order, p.v);
    if (p.u.rows > 0) TLA(pick_columns)(team, x, order, sorted);
    tla_sync();

    TLA_WHEN (p.u.rows > 0) TLA(make_left_basis)(team, f, keys, p.u);
    return converged;
}
