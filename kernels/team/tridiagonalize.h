// Householder reduction of a symmetric matrix to tridiagonal form, a panel of reflectors at a time.
//
// The matrix is a strict upper triangle, with zeros below it and around it up to a multiple of TLA_DOT_LANES rows and
// columns; its diagonal is kept apart. Vectors are padded alike, so the loops here have no edges. Row j ends as
// reflector j.

// A panel's reflector k changes the matrix by -(vw' + wv'). Its v is row TLA_TRIDIAGONAL_PANEL - 1 - k of `pairs` and
// its w the mirror image of that row, so the rows in use are adjacent, and in reverse order they are their partners.
typedef struct {
    tla_matrix a, pairs;
    TLA_SPACE tla_real *diagonal, *off_diagonal, *tau;
    TLA_SPACE tla_real *old_diagonal;     // as the panel found it, like the triangle
    TLA_SPACE tla_real *dots, *overlaps;  // scratch: a row, and one real for each row of `pairs`
} TLA(reduction);

TLA_INLINE tla_real TLA(dot)(tla_team team, const TLA(reduction) *r, int first, const TLA_SPACE tla_real *x,
                             const TLA_SPACE tla_real *y) {
    TLA(row_dots)(team, r->overlaps, TLA(view)(x, 1, r->a.cols), first, y);
    return r->overlaps[0];
}

// Brings row j up to date and turns it into a reflector, with a copy in v. Returns its tau. Ends without a sync.
TLA_INLINE tla_real TLA(next_reflector)(tla_team team, const TLA(reduction) *r, int j, int first, tla_matrix earlier,
                                        TLA_SPACE tla_real *v) {
    const int start = first + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    const tla_vector zero = tla_splat(0);
    TLA_SPACE tla_real *row = tla_at(r->a, j, 0);
    TLA(add_rows)(team, row, earlier, first, false, tla_at(earlier, earlier.rows - 1, j), -earlier.stride, -1);
    for (int col = start; col < r->a.cols; col += step)
        tla_store(v + col, tla_select(tla_lanes() + col > j + 1, tla_load(row + col), zero));
    tla_sync();

    // The matrix is scaled near 1, so squares that could underflow are negligible, and so is their row.
    const tla_real tiny = tla_mul(TLA_EPSILON, TLA_EPSILON), head = row[j + 1];
    const tla_real squares = TLA(dot)(team, r, first, v, v);
    const TLA_P(scaling) none = {1, 1};
    const TLA_P(reflector) h = TLA_P(reflector_for)(head, squares > tla_mul(tiny, tiny), none, squares);
    for (int col = start; col < r->a.cols; col += step) {
        const tla_vector x = tla_vmul(tla_load(v + col), tla_splat(h.ratio));
        tla_store(row + col, x);
        tla_store(v + col, tla_select(tla_lanes() + col == j + 1, tla_splat(1), x));
    }
    if (tla_rank(team) == 0) {
        r->off_diagonal[j] = h.beta;
        r->tau[j] = h.tau;
    }
    return h.tau;
}

// With p = tau Av, for A as the earlier pairs have changed it, w = p - (tau/2) (p'v) v.
TLA_FUNCTION void TLA(reduce_row)(tla_team team, const TLA(reduction) *r, int j) {
    const int k = j % TLA_TRIDIAGONAL_PANEL, first = (j + 1) / TLA_DOT_LANES * TLA_DOT_LANES, end = r->a.cols;
    const int start = first + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    const tla_matrix earlier = TLA(rows_of)(r->pairs, TLA_TRIDIAGONAL_PANEL - k, TLA_TRIDIAGONAL_PANEL + k);
    TLA_SPACE tla_real *v = tla_at(earlier, -1, 0), *w = tla_at(earlier, earlier.rows, 0);
    const tla_real tau = TLA(next_reflector)(team, r, j, first, earlier, v);
    for (int col = start; col < end; col += step) {
        tla_store(w + col, tla_splat(0));
        if (k == 0) tla_store(r->old_diagonal + col, tla_load(r->diagonal + col));
    }
    tla_sync();

    TLA(symmetric_product)(team, r->dots, w, r->a, j + 1, v);
    TLA(row_dots)(team, r->overlaps, earlier, first, v);
    TLA(add_rows)(team, w, earlier, first, false, r->overlaps + earlier.rows - 1, -1, -1);
    for (int col = start; col < end; col += step) {
        const tla_vector upper = tla_vfma(tla_load(r->old_diagonal + col), tla_load(v + col), tla_load(r->dots + col));
        const tla_vector p = tla_vmul(tla_splat(tau), tla_load(w + col) + upper);
        tla_store(w + col, tla_select(tla_lanes() + col > j, p, tla_splat(0)));
    }
    tla_sync();

    const tla_real shift = tla_mul(tla_mul(tau, -TLA_LITERAL(0.5)), TLA(dot)(team, r, first, w, v));
    for (int col = start; col < end; col += step) {
        const tla_vector x = tla_load(v + col), y = tla_vfma(tla_splat(shift), x, tla_load(w + col));
        tla_store(w + col, y);
        tla_store(r->diagonal + col, tla_vfma(-x - x, y, tla_load(r->diagonal + col)));
    }
    tla_sync();
}

// Reduces the first n rows and columns. Only a full panel has anything left to update.
TLA_FUNCTION void TLA(tridiagonalize)(tla_team team, const TLA(reduction) *r, int n) {
    for (int j = 0; j < n - 1; j += TLA_TRIDIAGONAL_PANEL) {
        const int done = tla_min(j + TLA_TRIDIAGONAL_PANEL, n);
        for (int row = j; row < tla_min(done, n - 1); row++) TLA(reduce_row)(team, r, row);
        const tla_matrix rest = tla_block(r->a, done, done, n - done, n - done);
        const tla_matrix pairs = TLA(columns_of)(r->pairs, done, n);
        const tla_matrix partners = {tla_at(pairs, pairs.rows - 1, 0), pairs.rows, pairs.cols, -pairs.stride};
        const int how = TLA_SUBTRACT | TLA_UPPER | TLA_UNIT;
        TLA(product)(team, rest, tla_formed(pairs, TLA_TRANSPOSED), tla_plain(partners), how);
    }
}
