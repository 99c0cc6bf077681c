// The public gradients. Pass tla_none_f64() for one that is not wanted. `work` holds tla_solve_backward_work_size(n,
// k), tla_lu_logdet_backward_work_size(n) or tla_cholesky_backward_work_size(n) elements.

TLA_INLINE void TLA(team_lower_solve_backward)(tla_team team, tla_matrix l, tla_matrix z, tla_matrix dz, tla_matrix dl,
                                               tla_matrix dy, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(l, n, n) && TLA_IS(z, n, k) && TLA_IS(dz, n, k) && TLA_MAY_BE(dl, n, n) && TLA_MAY_BE(dy, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&l, &z, &dz, &dl, &dy, &work}}))
        TLA(triangle_backward)(team, l, TLA_LOWER, z, dz, dl, dy, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_upper_solve_backward)(tla_team team, tla_matrix u, tla_matrix z, tla_matrix dz, tla_matrix du,
                                               tla_matrix dy, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(u, n, n) && TLA_IS(z, n, k) && TLA_IS(dz, n, k) && TLA_MAY_BE(du, n, n) && TLA_MAY_BE(dy, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&u, &z, &dz, &du, &dy, &work}}))
        TLA(triangle_backward)(team, u, TLA_UPPER, z, dz, du, dy, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve_backward)(tla_team team, TLA(lu) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                            tla_matrix db, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(x, n, k) && TLA_IS(dx, n, k) && TLA_MAY_BE(da, n, n) &&
               TLA_MAY_BE(db, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &x, &dx, &da, &db, &work}}))
        TLA(lu_solve_backward)(team, f, false, x, dx, da, db, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_logdet_backward)(tla_team team, TLA(lu) f, tla_real dlog, tla_matrix da,
                                             TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &da, &work}}))
        TLA(lu_logdet_backward)(team, f, dlog, da, work, TLA(all_rows)(f.a));
    tla_barrier();
}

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
