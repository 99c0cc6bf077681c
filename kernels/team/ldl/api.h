// The public forms of the symmetric indefinite factorisation.

// `work` holds tla_ldl_work_size(n) elements.
TLA_INLINE void TLA(team_ldl)(tla_team team, TLA(ldl) f, tla_matrix a, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a, &work}})) TLA(ldl_factor)(team, f, a, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_ldl_solve)(tla_team team, TLA(ldl) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(ldl_solve)(team, f, false, b, x);
    tla_barrier();
}

// `counts` holds three.
TLA_INLINE void TLA(team_ldl_inertia)(tla_team team, TLA(ldl) f, TLA_SPACE int *counts) {
    TLA_SHAPES(TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &counts}})) TLA(ldl_inertia)(team, f.a, counts);
    tla_barrier();
}

// `work` holds tla_solve_backward_work_size(n, k) elements.
TLA_INLINE void TLA(team_ldl_solve_backward)(tla_team team, TLA(ldl) f, tla_matrix x, tla_matrix dx, tla_matrix da,
                                             tla_matrix db, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(x, n, k) && TLA_IS(dx, n, k) && TLA_MAY_BE(da, n, n) &&
               TLA_MAY_BE(db, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &x, &dx, &da, &db, &work}}))
        TLA(ldl_solve_backward)(team, f, x, dx, da, db, work);
    tla_barrier();
}
