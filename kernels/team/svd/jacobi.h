// The SVD of a square matrix by one-sided Jacobi: TV = U diag(s), where V is a product of plane rotations, each of
// which makes two columns orthogonal.
//
//   1. Sweep over all pairs of columns until none needs a rotation.
//   2. Sort the columns by their lengths, which are s.
//   3. U is the Q of the sorted columns, which is orthogonal even where they vanish.

// A square problem as both methods take it: T diag(scales) = U diag(s) V'.
typedef struct {
    tla_operand t;  // its columns' largest entries were near 1 when it had `rows` rows
    int rows;
    bool graded;                 // which only the bidiagonal method needs to know
    TLA_SPACE tla_real *scales;  // powers of two, which the method may overwrite
    TLA_SPACE tla_real *s;
    tla_matrix u, v;  // or none
    TLA_SPACE tla_real *work;
} TLA(square_svd);

// Puts the negated lengths in `keys`, and zeros in the columns that count as zero.
TLA_INLINE void TLA(measure_columns)(tla_team team, tla_matrix x, const TLA(square_svd) *p, TLA_SPACE tla_real *keys) {
    for (int col = tla_rank(team); col < x.cols; col += tla_size(team)) {
        tla_real squares = 0;
        for (int row = 0; row < x.rows; row++) squares = tla_fma(*tla_at(x, row, col), *tla_at(x, row, col), squares);
        keys[col] = -TLA_P(length_of)(squares, TLA_P(jacobi_lift)(p->rows), p->scales[col]);
        for (int row = 0; row < x.rows && !TLA_P(is_alive)(squares); row++) *tla_at(x, row, col) = 0;
    }
    tla_sync();
}

// Whether a lane took part in a rotation shows in the signs of its zeros, so those become positive. No sync.
TLA_INLINE void TLA(pick_columns)(tla_team team, tla_matrix from, const TLA_SPACE int *order, tla_matrix to) {
    const tla_spread s = tla_spread_over(team, to.cols, 1);
    for (int row = s.row; row < to.rows; row += s.row_step)
        for (int col = s.col; col < to.cols; col += s.col_step)
            *tla_at(to, row, col) = *tla_at(from, row, order[col]) + 0;
}

// Returns whether it converged.
TLA_FUNCTION bool TLA(jacobi_svd)(tla_team team, TLA(square_svd) p) {
    const int n = p.t.cols;
    const tla_matrix both = TLA(carve)(&p.work, 2 * n, n), x = TLA(rows_of)(both, 0, n);
    const tla_matrix v = TLA(rows_of)(both, n, n + p.v.rows), w = TLA(only_if)(p.u.rows > 0, TLA(carve)(&p.work, n, n));
    TLA_SPACE tla_real *keys = p.work, *tau = keys + n;
    TLA_SPACE int *order = (TLA_SPACE int *)(tau + n);
    TLA(spell_out)(team, p.t, x);
    TLA(rescale)(team, x, TLA_P(jacobi_lift)(p.rows));
    TLA(fill)(team, v, 0, 0);
    TLA(diag_add)(team, v, 1, TLA(none)());
    const bool converged = TLA(make_orthogonal)(team, TLA(rows_of)(both, 0, n + v.rows), p.scales);

    TLA(measure_columns)(team, x, &p, keys);
    TLA(sort_indices)(team, keys, n, order);
    for (int j = tla_rank(team); j < n; j += tla_size(team)) p.s[j] = -keys[order[j]];
    TLA(pick_columns)(team, v, order, p.v);
    TLA(pick_columns)(team, x, order, w);
    tla_sync();

    const TLA(qr) f = {w, tau, 0, 0};
    TLA(qr_columns)(team, f, 0, w.cols);
    for (int j = tla_rank(team); j < w.cols; j += tla_size(team)) keys[j] = TLA_P(sign_of)(*tla_at(w, j, j));
    TLA(form_q)(team, f, p.u);
    TLA(scale_columns)(team, p.u, keys);
    return converged;
}
