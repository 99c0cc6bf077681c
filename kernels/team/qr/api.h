// The public forms of QR. The factor's work holds tla_qr_work_size(m, max(n, k)) elements.

TLA_INLINE void TLA(team_qr)(tla_team team, TLA(qr) f, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(f.a, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(qr_factor)(team, f, a, false);
    tla_barrier();
}

// Leaves Q'B in b. x may be b's first n rows.
TLA_INLINE void TLA(team_qr_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS_TALL(f.a, m, n) && TLA_IS(b, m, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) {
        TLA(qr_solve)(team, f, false, false, b, x);
        TLA(spoil_if_dependent)(team, f, f.work, x);
    }
    tla_barrier();
}

// This needs no work.
TLA_INLINE void TLA(team_qr_gram_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS_TALL(f.a, m, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) {
        TLA(qr_gram_solve)(team, f, b, x);
        TLA(spoil_if_dependent)(team, f, 0, x);
    }
    tla_barrier();
}

// Here the factor's work holds tla_qr_pivoted_work_size(n) elements.
TLA_INLINE void TLA(team_qr_pivoted)(tla_team team, TLA(qr) f, TLA_SPACE int *order, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(f.a, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &order, &a}})) TLA(qr_pivoted)(team, f, order, a);
    tla_barrier();
}

// These two need no work. x may be b.
TLA_INLINE void TLA(team_qr_apply)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x, int transposed) {
    TLA_SHAPES(TLA_IS(f.a, m, n) && TLA_IS(b, m, k) && TLA_IS(x, m, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(qr_multiply)(team, f, transposed != 0, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_qr_q)(tla_team team, TLA(qr) f, tla_matrix q) {
    TLA_SHAPES(TLA_IS(f.a, m, n) && TLA_IS_TALL(q, m, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &q}})) TLA(qr_q)(team, f, q);
    tla_barrier();
}

// The gradient of least squares, which factors A again. `work` holds tla_lstsq_backward_work_size(m, n, k) elements.
TLA_INLINE void TLA(team_lstsq_backward)(tla_team team, tla_matrix a, tla_matrix b, tla_matrix x, tla_matrix dx,
                                         tla_matrix da, tla_matrix db, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS_TALL(a, m, n) && TLA_IS(b, m, k) && TLA_IS(x, n, k) && TLA_IS(dx, n, k) && TLA_MAY_BE(da, m, n) &&
               TLA_MAY_BE(db, m, k));
    TLA(fit) g = {a, b, x, dx, da, db};
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g, &work}})) TLA(lstsq_backward)(team, &g, work);
    tla_barrier();
}
