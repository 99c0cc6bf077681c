// Reverse-mode gradients. Each adds into its outputs, skips one that has no data, and adds nothing after a failure.
//
// For a solve X = A \ B, let W = A' \ dX. Then dB += W and dA -= WX'.
// For a factor L of A, let M be the symmetric matrix whose lower triangle is that of L' tril(dL). Then
// dA += L^-T M L^-1 / 2. For the logarithm of |det A|, dA += dlog A^-T.
//
// A solve's matrix and its gradient may both be stored as their transposes. Their form, from tla_mirrored, then has
// TLA_TRANSPOSED.
//
// The steps take a range of rows or columns, so that several teams can share one.

TLA_INLINE tla_range TLA(all_rows)(tla_matrix m) {
    const tla_range rows = {0, m.rows};
    return rows;
}

// C -= wx' for two columns, within the triangle `form`. It is bound by memory, and the engine would only add its
// packing. No sync.
TLA_FUNCTION void TLA(subtract_rank_one)(tla_team team, tla_matrix w, tla_matrix x, int form, tla_matrix c) {
    const tla_spread s = tla_spread_over(team, c.cols, TLA_WIDTH);
    for (int row = s.row; row < c.rows; row += s.row_step) {
        const tla_range own = tla_range_of(form, row, c.cols);
        const tla_vector factor = tla_splat(-*tla_at(w, row, 0));
        TLA_SPACE tla_real *entries = tla_at(c, row, 0);
        int col = own.from + s.col;
        for (; col + TLA_WIDTH <= own.to; col += s.col_step)
            tla_store(entries + col, tla_vfma(factor, tla_load(x.data + col), tla_load(entries + col)));
        for (; col < own.to; col++) entries[col] = tla_fma(-*tla_at(w, row, 0), x.data[col], entries[col]);
    }
}

// C -= WX' within the triangle `form`, if any: in the columns `own`, or for an upper triangle in those rows.
TLA_FUNCTION void TLA(subtract_outer)(tla_team team, tla_matrix w, tla_matrix x, int form, tla_matrix c,
                                      tla_range own) {
    if (!c.data || own.from >= own.to) return;
    if (form & TLA_TRANSPOSED) {  // C' -= XW'
        const tla_matrix kept = w;
        w = x;
        x = kept;
        form ^= TLA_TRANSPOSED;
    }
    const tla_range onwards = {own.from, c.rows};
    const tla_range rows = form == TLA_UPPER ? own : form == TLA_LOWER ? onwards : TLA(all_rows)(c);
    const tla_range cols = form == TLA_UPPER ? onwards : own;
    const bool is_rank_one = x.cols == 1 && x.stride == 1;
    c = TLA(columns_of)(TLA(rows_of)(c, rows.from, rows.to), cols.from, cols.to);
    w = TLA(rows_of)(w, rows.from, rows.to);
    x = TLA(rows_of)(x, cols.from, cols.to);
    if (is_rank_one) TLA(subtract_rank_one)(team, w, x, form, c);
    TLA(deep_product)(team, TLA(only_if)(!is_rank_one, c), tla_plain(w), tla_formed(x, TLA_TRANSPOSED),
                      TLA_SUBTRACT | form);
}

// Work on a triangle goes in stairs of this many rows or columns, each of which leaves out the zeros beside it.
TLA_INLINE int TLA(stair_for)(tla_team team, int n) { return tla_max(tla_size(team), tla_round_up(n / 8 + 1, 24)); }

TLA_INLINE bool TLA(is_all_finite)(tla_team team, tla_operand x) {
    const tla_spread s = tla_spread_over(team, x.cols, TLA_WIDTH);
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int row = s.row; row < x.rows; row += s.row_step)
        for (int col = s.col; col < tla_range_of(x.form, row, x.cols).to; col += s.col_step)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(TLA(fetch)(&x, row, col)));
    return TLA_P(is_finite)(TLA_P(as_vector)(TLA_P(team_largest)(team, largest)));
}

// Y = L'X, or at least Y's lower triangle if X is one. If X is finite, the terms with the zeros of L' change no bit. So
// each stair of terms starts its own rows of Y, and continues those above.
TLA_FUNCTION void TLA(times_factor)(tla_team team, tla_operand l_t, tla_operand x, tla_matrix y) {
    const int n = y.rows, stair = TLA(is_all_finite)(team, x) ? TLA(stair_for)(team, n) : n;
    for (int turn = 0; turn / 2 * stair < n; turn++) {
        const bool starts = turn % 2 != 0;
        const int first = turn / 2 * stair, terms = tla_min(stair, n - first), top = starts ? first : 0;
        const int rows = starts ? terms : first, cols = rows ? tla_range_of(x.form, top + rows - 1, y.cols).to : 0;
        TLA(product)(team, tla_block(y, top, 0, rows, cols), tla_part(l_t, top, first, rows, terms),
                     tla_part(x, first, 0, terms, cols), starts ? TLA_SET : TLA_ADD | x.form);
    }
}

// W = T' \ W in place, and dB += W. T is `t` in this form.
TLA_FUNCTION void TLA(pull_back)(tla_team team, tla_matrix t, int form, tla_matrix w, tla_matrix db) {
    TLA(substitute)(team, t, form ^ TLA_TRANSPOSED, w);
    if (db.data) TLA(accumulate)(team, w, db);
}

TLA_FUNCTION void TLA(triangle_backward)(tla_team team, tla_matrix t, int form, tla_matrix z, tla_matrix dz,
                                         tla_matrix dt, tla_matrix dy, TLA_SPACE tla_real *work) {
    if (TLA(first_bad_diagonal)(team, t, false)) return;
    const tla_matrix w = TLA(view)(work, z.rows, z.cols);
    TLA(copy)(team, dz, w);
    TLA(pull_back)(team, t, form, w, dy);
    TLA(subtract_outer)(team, w, z, form, dt, TLA(all_rows)(t));
}

// W = A' \ dX, and dB += W.
TLA_FUNCTION void TLA(lu_pull_back)(tla_team team, TLA(lu) f, bool mirrored, tla_matrix dx, tla_matrix w,
                                    tla_matrix db) {
    TLA(lu_solve_stored)(team, f, mirrored, true, dx, w);
    if (db.data) TLA(accumulate)(team, w, db);
}

TLA_FUNCTION void TLA(lu_solve_backward)(tla_team team, TLA(lu) f, bool mirrored, tla_matrix x, tla_matrix dx,
                                         tla_matrix da, tla_matrix db, TLA_SPACE tla_real *work) {
    if (TLA(lu_failed)(team, f)) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols);
    TLA(lu_pull_back)(team, f, mirrored, dx, w, db);
    TLA(subtract_outer)(team, w, x, mirrored ? TLA_TRANSPOSED : 0, da, TLA(all_rows)(f.a));
}

// These rows of dA += dlog A^-T. `work` is n x n.
TLA_FUNCTION void TLA(lu_logdet_backward)(tla_team team, TLA(lu) f, tla_real dlog, tla_matrix da,
                                          TLA_SPACE tla_real *work, tla_range own) {
    if (TLA(lu_failed)(team, f) || !da.data || own.from >= own.to) return;
    const tla_matrix inverse = TLA(columns_of)(TLA(view)(work, da.rows, da.rows), own.from, own.to);
    TLA(lu_inverse)(team, f, inverse, own.from);
    TLA(deposit)(team, tla_formed(inverse, TLA_TRANSPOSED), dlog, TLA(rows_of)(da, own.from, own.to), TLA_ADD);
    tla_sync();
}

// Cholesky's solve was Y = L \ B and then X = L' \ Y. This recovers Y, if it is wanted, and puts dX in W.
TLA_FUNCTION void TLA(start_two_solves)(tla_team team, tla_matrix l, int form, tla_matrix x, tla_matrix dx,
                                        bool wants_y, tla_matrix y, tla_matrix w) {
    TLA(times_factor)(team, tla_formed(l, form ^ TLA_TRANSPOSED), tla_plain(TLA(only_if)(wants_y, x)),
                      TLA(only_if)(wants_y, y));
    TLA(copy)(team, dx, w);
}

TLA_FUNCTION void TLA(cho_solve_backward)(tla_team team, TLA(cholesky) f, int form, tla_matrix x, tla_matrix dx,
                                          tla_matrix dl, tla_matrix db, TLA_SPACE tla_real *work) {
    if (*f.info) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols), y = tla_block(w, x.rows, 0, x.rows, x.cols);
    TLA(start_two_solves)(team, f.l, form, x, dx, dl.data != 0, y, w);
    // The later solve is undone first, and its WX' is the gradient of L'. Written out, this takes PoCL many times as
    // long to compile. The forms stand apart, since NVIDIA's compiler misaligns its stores around a struct's padding.
    const int forms[] = {form ^ TLA_TRANSPOSED, form};
    const struct { tla_matrix db, left, right; } solves[] = {{TLA(none)(), x, w}, {db, w, y}};
    for (int i = 0; i < 2; i++) {
        TLA(pull_back)(team, f.l, forms[i], w, solves[i].db);
        TLA(subtract_outer)(team, solves[i].left, solves[i].right, form, dl, TLA(all_rows)(f.l));
    }
}

// The gradient of Cholesky's log-determinant, for one work-item: every so many entries of the diagonal, from `first`
// on.
TLA_INLINE void TLA(add_to_diagonal)(tla_matrix l, int info, tla_real dlogdet, tla_matrix dl, int first, int step) {
    for (int i = first; i < l.rows && dl.data && !info; i += step)
        *tla_at(dl, i, i) = tla_fma(2, dlogdet / *tla_at(l, i, i), *tla_at(dl, i, i));
}

TLA_FUNCTION void TLA(cho_logdet_backward)(tla_team team, TLA(cholesky) f, tla_real dlogdet, tla_matrix dl) {
    TLA(add_to_diagonal)(f.l, *f.info, dlogdet, dl, tla_rank(team), tla_size(team));
    tla_sync();
}

TLA_INLINE tla_matrix TLA(corner_from)(tla_matrix m, int first) {
    return tla_block(m, first, first, m.rows - first, m.cols - first);
}

// The three steps of the factor's gradient. First, these columns of M's lower triangle, and their mirror image.
TLA_FUNCTION void TLA(start_factor_gradient)(tla_team team, tla_matrix l, tla_matrix dl, tla_matrix m, tla_range cols) {
    const tla_matrix own = TLA(trapezoid)(m, cols);
    TLA(times_factor)(team, tla_formed(TLA(corner_from)(l, cols.from), TLA_LOWER | TLA_TRANSPOSED),
                      tla_formed(TLA(trapezoid)(dl, cols), TLA_LOWER), own);
    TLA(deposit)(team, tla_formed(own, TLA_TRANSPOSED), 1, TLA(mirrored_trapezoid)(m, cols),
                 TLA_SET | TLA_UPPER | TLA_UNIT);
    tla_sync();
}

// Then M becomes L^-T M, and last S = L^-T (L^-T M)'. Only its lower triangle is wanted, and the rows above
// it have no part in its back substitution.
TLA_FUNCTION void TLA(solve_factor_gradient)(tla_team team, tla_matrix l, tla_matrix m, bool last, tla_range cols) {
    const tla_operand image = tla_formed(TLA(mirrored_trapezoid)(m, cols), TLA_TRANSPOSED);
    if (last) TLA(deposit)(team, image, 1, TLA(trapezoid)(m, cols), TLA_SET | TLA_LOWER | TLA_UNIT);
    tla_sync();
    const int stair = last ? TLA(stair_for)(team, m.rows) : m.cols;
    for (int first = cols.from; first < cols.to; first += stair) {
        const int top = last ? first : 0;
        TLA(substitute)(team, TLA(corner_from)(l, top), TLA_LOWER | TLA_TRANSPOSED,
                        tla_block(m, top, first, m.rows - top, tla_min(stair, cols.to - first)));
    }
}

// dA += S / 2, from these columns of S's lower triangle. If only A's lower triangle was read, it gets the upper one's
// share.
TLA_FUNCTION void TLA(add_half)(tla_team team, tla_matrix s, bool symmetrized, tla_matrix da, tla_range cols) {
    const tla_matrix from = TLA(trapezoid)(s, cols), to = TLA(trapezoid)(da, cols);
    if (symmetrized)
        TLA(add_symmetric)(team, from, TLA_LITERAL(0.5), da, cols);
    else
        TLA(deposit)(team, tla_plain(from), 1, to, TLA_ADD | TLA_LOWER | TLA_UNIT);
    TLA(diag_add)(team, TLA(only_if)(!symmetrized, to), TLA_LITERAL(0.5),
                  TLA(strided_view)(from.data, from.cols, 1, from.stride + 1));
}

TLA_FUNCTION void TLA(cholesky_backward)(tla_team team, TLA(cholesky) f, bool symmetrized, tla_matrix dl, tla_matrix da,
                                         TLA_SPACE tla_real *work) {
    if (*f.info || !da.data) return;
    const tla_matrix m = TLA(view)(work, f.l.rows, f.l.rows);
    const tla_range all = TLA(all_rows)(m);
    TLA(start_factor_gradient)(team, f.l, dl, m, all);
    TLA_ROLLED
    for (int last = 0; last < 2; last++) TLA(solve_factor_gradient)(team, f.l, m, last != 0, all);
    TLA(add_half)(team, m, symmetrized, da, all);
}
