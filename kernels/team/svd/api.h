// The public forms of the SVD, and of what rests on it. Each has a size function of its name for `work`.

// s is r x 1, and u and v may be tla_none_f64(). `method` is a tla_svd_method.
TLA_INLINE void TLA(team_svd)(tla_team team, tla_matrix a, tla_matrix s, tla_matrix u, tla_matrix v,
                              TLA_SPACE tla_real *work, TLA_SPACE int *info, int method) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(s, r, 1) && TLA_MAY_BE(u, m, r) && TLA_MAY_BE(v, n, r));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &s, &u, &v, &work, &info}}))
        TLA(svd)(team, a, TLA_SMALL_VALUES, s, u, v, work, info, method);
    tla_barrier();
}

// r may be a, and h may be tla_none_f64().
TLA_INLINE void TLA(team_polar)(tla_team team, tla_matrix a, tla_matrix r, tla_matrix h, TLA_SPACE tla_real *work,
                                TLA_SPACE int *info, int proper) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(r, n, n) && TLA_MAY_BE(h, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &r, &h, &work, &info}}))
        TLA(polar)(team, a, r, h, work, info, proper != 0);
    tla_barrier();
}

// x may overlap b.
TLA_INLINE void TLA(team_lstsq_min_norm)(tla_team team, tla_matrix a, tla_matrix b, tla_real cutoff, tla_matrix x,
                                         TLA_SPACE int *rank, TLA_SPACE tla_real *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_IS(b, m, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &x, &rank, &work, &info}}))
        TLA(lstsq_min_norm)(team, a, b, cutoff, x, rank, work, info);
    tla_barrier();
}
