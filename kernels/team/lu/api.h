// The public forms of LU.

TLA_INLINE void TLA(team_lu)(tla_team team, TLA(lu) f, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(lu_factor)(team, f, a);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve)(tla_team team, TLA(lu) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(lu_solve)(team, f, false, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve_t)(tla_team team, TLA(lu) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(lu_solve)(team, f, true, b, x);
    tla_barrier();
}

// `inverse` must not overlap the factor.
TLA_INLINE void TLA(team_lu_inverse)(tla_team team, TLA(lu) f, tla_matrix inverse) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(inverse, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &inverse}})) TLA(lu_inverse)(team, f, inverse, 0);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_det)(tla_team team, TLA(lu) f, TLA_SPACE tla_real *det) {
    TLA_SHAPES(TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &det}})) TLA(lu_determinant)(team, f, det, 0, 0);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_logdet)(tla_team team, TLA(lu) f, TLA_SPACE tla_real *sign, TLA_SPACE tla_real *logdet) {
    TLA_SHAPES(TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &sign, &logdet}})) TLA(lu_determinant)(team, f, 0, sign, logdet);
    tla_barrier();
}
