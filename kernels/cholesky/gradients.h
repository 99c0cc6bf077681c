// Cholesky's gradients. A solve's is two of those in ../triangular/gradients.h. For the factor L of A, let M be the
// symmetric matrix whose lower triangle is that of L' tril(dL). Then dA += L^-T M L^-1 / 2.

// Work on a triangle goes in stairs of this many rows or columns, each of which leaves out the zeros beside it.
TLA_INLINE int TLA(stair_for)(tla_team team, int n) { return tla_max(tla_size(team), tla_round_up(n / 8 + 1, 24)); }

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

// The public forms. `work` holds tla_solve_backward_work_size(n, k) or tla_cholesky_backward_work_size(n) elements.

TLA_INLINE void TLA(team_cho_solve_backward)(tla_team team, TLA(cholesky) f, tla_matrix x, tla_matrix dx, tla_matrix dl,
                                             tla_matrix db, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(x, n, k) && TLA_IS(dx, n, k) && TLA_MAY_BE(dl, n, n) &&
               TLA_MAY_BE(db, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &x, &dx, &dl, &db, &work}}))
        TLA(cho_solve_backward)(team, f, TLA_LOWER, x, dx, dl, db, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_cho_logdet_backward)(tla_team team, TLA(cholesky) f, tla_real dlogdet, tla_matrix dl) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_MAY_BE(dl, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &dl}})) TLA(cho_logdet_backward)(team, f, dlogdet, dl);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_backward)(tla_team team, TLA(cholesky) f, tla_matrix dl, tla_matrix da,
                                            TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(dl, n, n) && TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &dl, &da, &work}}))
        TLA(cholesky_backward)(team, f, true, dl, da, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_lower_backward)(tla_team team, TLA(cholesky) f, tla_matrix dl, tla_matrix da,
                                                  TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(dl, n, n) && TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &dl, &da, &work}}))
        TLA(cholesky_backward)(team, f, false, dl, da, work);
    tla_barrier();
}
