// Cholesky's gradients. A solve's is two of those in ../triangular/gradients.h. For the factor L of A, let M be the
// symmetric matrix whose lower triangle is that of L' tril(dL). Then dA += L^-T M L^-1 / 2.

// Work on a triangle goes in stairs of this many rows or columns, each of which leaves out the zeros beside it.
TLA_INLINE int TLA(stair_for)(tla_team team, int n) { return tla_max(tla_size(team), tla_round_up(n / 8 + 1, 24)); }

// Y = L'X, or at least Y's lower triangle if X is one. If X is finite, the terms with the zeros of L' change no bit. So
// each stair of terms starts its own rows of Y, and continues those above.
TLA_FUNCTION void TLA(times_factor)(tla_team team, tla_operand l_t, tla_operand x, tla_matrix y) {
    const int n = y.rows, stair = TLA(is_all_finite)(team, x) ? TLA(stair_for)(team, n) : n;
    for (int first = 0; first < n; first += stair) {
        const int terms = tla_min(stair, n - first);
        // Pass 0 is for the rows above, if there are any. They share the call, which PoCL compiles much faster.
        TLA_ROLLED
        for (int pass = first > 0 ? 0 : 1; pass < 2; pass++) {
            const bool above = pass == 0;
            const int top = above ? 0 : first, rows = above ? first : terms;
            const int cols = tla_range_of(x.form, top + rows - 1, y.cols).to;
            TLA(product)(team, tla_block(y, top, 0, rows, cols), tla_part(l_t, top, first, rows, terms),
                         tla_part(x, first, 0, terms, cols), above ? TLA_ADD | x.form : TLA_SET);
        }
    }
}

// Cholesky's solve was Y = L \ B and then X = L' \ Y. This recovers Y, if it is wanted, and puts dX in W.
TLA_FUNCTION void TLA(start_two_solves)(tla_team team, tla_matrix l, int form, tla_matrix x, tla_matrix dx,
                                        bool wants_y, tla_matrix y, tla_matrix w) {
    TLA_WHEN (wants_y) TLA(times_factor)(team, tla_formed(l, form ^ TLA_ADJOINT), tla_plain(x), y);
    TLA(copy)(team, dx, w);
}

TLA_FUNCTION void TLA(cho_solve_backward)(tla_team team, TLA(cholesky) f, int form, tla_matrix x, tla_matrix dx,
                                          tla_matrix dl, tla_matrix db, TLA_SPACE tla_entry *work) {
    if (*f.info) return;
    const tla_matrix w = TLA(view)(work, x.rows, x.cols), y = tla_block(w, x.rows, 0, x.rows, x.cols);
    TLA(start_two_solves)(team, f.l, form, x, dx, dl.data != 0, y, w);
    // The solve with L' is undone first, and its WX' is the gradient of L'. Written out, the two take PoCL many times
    // as long to compile.
    TLA_ROLLED
    for (int pass = 0; pass < 2; pass++) {
        const bool with_l = pass == 1;
        TLA(pull_back)(team, f.l, with_l ? form : form ^ TLA_ADJOINT, w, with_l ? db : TLA(none)());
        TLA(subtract_outer)(team, with_l ? w : x, with_l ? y : w, form, dl, TLA(all_rows)(f.l));
    }
}

// The log-determinant's gradient, for one work-item: every `step`-th entry of the diagonal, from `first` on.
TLA_INLINE void TLA(add_to_diagonal)(tla_matrix l, int info, tla_real dlogdet, tla_matrix dl, int first, int step) {
    if (info || !dl.data) return;
    for (int i = first; i < l.rows; i += step) {
        const tla_real quotient = dlogdet / TLA_P(real_part)(*tla_at(l, i, i));
        *tla_at(dl, i, i) = TLA_P(add_scaled)(2, TLA_P(from_real)(quotient), *tla_at(dl, i, i));
    }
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
    TLA(times_factor)(team, tla_formed(TLA(corner_from)(l, cols.from), TLA_LOWER | TLA_ADJOINT),
                      tla_formed(TLA(trapezoid)(dl, cols), TLA_LOWER), own);
    TLA(deposit)(team, tla_formed(own, TLA_ADJOINT), 1, TLA(mirrored_trapezoid)(m, cols),
                 TLA_SET | TLA_UPPER | TLA_UNIT);
    TLA(mirror_diagonal)(team, own, TLA_REAL_DIAGONAL);
    tla_sync();
}

// Then M becomes L^-T M, and `last` S = L^-T (L^-T M)'. Only S's lower triangle is wanted, and the rows above it have
// no part in its back substitution.
TLA_FUNCTION void TLA(solve_factor_gradient)(tla_team team, tla_matrix l, tla_matrix m, bool last, tla_range cols) {
    const tla_operand image = tla_formed(TLA(mirrored_trapezoid)(m, cols), TLA_ADJOINT);
    if (last) TLA(deposit)(team, image, 1, TLA(trapezoid)(m, cols), TLA_SET | TLA_LOWER | TLA_UNIT);
    if (last) TLA(mirror_diagonal)(team, TLA(trapezoid)(m, cols), 0);
    tla_sync();
    const int stair = last ? TLA(stair_for)(team, m.rows) : m.cols;
    for (int first = cols.from; first < cols.to; first += stair) {
        const int top = last ? first : 0;
        TLA(substitute)(team, TLA(corner_from)(l, top), TLA_LOWER | TLA_ADJOINT,
                        tla_block(m, top, first, m.rows - top, tla_min(stair, cols.to - first)));
    }
}

// dA += S / 2, from these columns of S's lower triangle. If only A's lower triangle was read, it gets the upper one's
// share.
TLA_FUNCTION void TLA(add_half)(tla_team team, tla_matrix s, bool symmetrized, tla_matrix da, tla_range cols) {
    const tla_matrix from = TLA(trapezoid)(s, cols), to = TLA(trapezoid)(da, cols);
#if !TLA_IS_REAL
    TLA(mirror_diagonal)(team, from, TLA_REAL_DIAGONAL);
    tla_sync();
#endif
    if (symmetrized) TLA(add_symmetric)(team, from, TLA_LITERAL(0.5), da, cols);
    TLA_WHEN (!symmetrized) {
        const tla_matrix diagonal = TLA(strided_view)(from.data, from.cols, 1, from.stride + 1);
        TLA(deposit)(team, tla_plain(from), 1, to, TLA_ADD | TLA_LOWER | TLA_UNIT);
        TLA(diag_add)(team, to, TLA_LITERAL(0.5), diagonal);
    }
    tla_sync();
}

TLA_FUNCTION void TLA(cholesky_backward)(tla_team team, TLA(cholesky) f, bool symmetrized, tla_matrix dl, tla_matrix da,
                                         TLA_SPACE tla_entry *work) {
    if (*f.info || !da.data) return;
    const tla_matrix m = TLA(view)(work, f.l.rows, f.l.rows);
    const tla_range all = TLA(all_rows)(m);
    TLA(start_factor_gradient)(team, f.l, dl, m, all);
    TLA_ROLLED
    for (int pass = 0; pass < 2; pass++) TLA(solve_factor_gradient)(team, f.l, m, pass == 1, all);  // one call for PoCL
    TLA(add_half)(team, m, symmetrized, da, all);
}

// The public forms. `work` holds tla_solve_backward_work_size(n, k) or tla_cholesky_backward_work_size(n) elements.

TLA_INLINE void TLA(team_cho_solve_backward)(tla_team team, TLA(cholesky) f, tla_matrix x, tla_matrix dx, tla_matrix dl,
                                             tla_matrix db, TLA_SPACE tla_entry *work) {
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
                                            TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(dl, n, n) && TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &dl, &da, &work}}))
        TLA(cholesky_backward)(team, f, true, dl, da, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_lower_backward)(tla_team team, TLA(cholesky) f, tla_matrix dl, tla_matrix da,
                                                  TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(dl, n, n) && TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &dl, &da, &work}}))
        TLA(cholesky_backward)(team, f, false, dl, da, work);
    tla_barrier();
}
