// The public forms of Cholesky's factorisation.

TLA_INLINE void TLA(team_cholesky)(tla_team team, TLA(cholesky) f, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(cholesky_factor)(team, f, a, true);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_lower)(tla_team team, TLA(cholesky) f, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(cholesky_factor)(team, f, a, false);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_from)(tla_team team, TLA(cholesky) f, tla_matrix l) {
    TLA_SHAPES(TLA_IS(l, n, n) && TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &l}})) TLA(cholesky_adopt)(team, f, l);
    tla_barrier();
}

// `mode` is TLA_ADD or TLA_SUBTRACT, and `work` holds tla_cholesky_update_work_size(n) elements.
TLA_INLINE void TLA(team_cholesky_update)(tla_team team, TLA(cholesky) f, tla_matrix v, int mode,
                                          TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(v, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &v, &work}}))
        TLA(cholesky_rotate)(team, f, v, TLA_MAKE(tla_range){0, v.cols}, mode == TLA_SUBTRACT, work);
    tla_barrier();
}

TLA_INLINE void TLA(solve_on_factor)(tla_team team, TLA(cholesky) f, int first, int second, tla_matrix b,
                                     tla_matrix x) {
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}}))
        TLA(solve_triangles)(team, f.l, first, second, *f.info != 0, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_cho_solve)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(solve_on_factor)(team, f, TLA_LOWER, TLA_LOWER | TLA_TRANSPOSED, b, x);
}

TLA_INLINE void TLA(team_tri_lower)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(solve_on_factor)(team, f, TLA_LOWER, 0, b, x);
}

TLA_INLINE void TLA(team_tri_upper_t)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(solve_on_factor)(team, f, TLA_LOWER | TLA_TRANSPOSED, 0, b, x);
}

TLA_INLINE void TLA(team_cho_logdet)(tla_team team, TLA(cholesky) f, TLA_SPACE tla_real *logdet) {
    TLA_SHAPES(TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &logdet}})) TLA(cho_logdet)(team, f, logdet);
    tla_barrier();
}
