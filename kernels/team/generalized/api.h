// The public forms of the generalised eigenproblem. w is n x 1, and v may be a.

// `work` holds tla_eigh_generalized_work_size(n) elements.
TLA_INLINE void TLA(team_eigh_generalized)(tla_team team, tla_matrix a, tla_matrix b, tla_matrix w, tla_matrix v,
                                           TLA_SPACE tla_real *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(b, n, n) && TLA_IS(w, n, 1) && TLA_IS(v, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &w, &v, &work, &info}}))
        TLA(generalized_jacobi)(team, TLA(pencil_in)(a.rows, work), a, b, w, v, info);
    tla_barrier();
}

// `work` holds tla_eigh_generalized_tridiagonal_work_size(n) elements, and v may be tla_none_f64().
TLA_INLINE void TLA(team_eigh_generalized_tridiagonal)(tla_team team, tla_matrix a, tla_matrix b, tla_matrix w,
                                                       tla_matrix v, TLA_SPACE tla_real *work, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(b, n, n) && TLA_IS(w, n, 1) && TLA_MAY_BE(v, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &w, &v, &work, &info}}))
        TLA(generalized_divide)(team, TLA(pencil_in)(a.rows, work), a, b, w, v, info);
    tla_barrier();
}
