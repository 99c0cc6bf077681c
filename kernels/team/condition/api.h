// The public norms, sums and condition estimates. `work` holds tla_rcond_work_size(n) elements.

TLA_INLINE void TLA(report_real)(tla_team team, TLA_SPACE tla_real *result, tla_real value) {
    if (tla_rank(team) == 0 && result) *result = value;
    tla_sync();
}

TLA_INLINE void TLA(team_norm)(tla_team team, tla_matrix a, TLA_SPACE tla_real *norm, int kind) {
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &norm}}))
        TLA(report_real)(team, norm, TLA(norm)(team, tla_plain(a), kind));
    tla_barrier();
}

TLA_INLINE void TLA(team_dot)(tla_team team, tla_matrix a, tla_matrix b, TLA_SPACE tla_real *result) {
    TLA_SHAPES(TLA_IS(a, m, n) && TLA_MAY_BE(b, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&a, &b, &result}}))
        TLA(report_real)(team, result, TLA(inner_product)(team, a, b));
    tla_barrier();
}

TLA_INLINE void TLA(team_sum)(tla_team team, tla_matrix a, TLA_SPACE tla_real *sum) {
    TLA(team_dot)(team, a, TLA(none)(), sum);
}

TLA_INLINE void TLA(team_lu_rcond)(tla_team team, TLA(lu) f, const TLA_SPACE tla_real *norm, TLA_SPACE tla_real *rcond,
                                   TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, (void *)&norm, &rcond, &work}}))
        TLA(report_real)(team, rcond, TLA(lu_rcond)(team, f, *norm, work));
    tla_barrier();
}

TLA_INLINE void TLA(team_cho_rcond)(tla_team team, TLA(cholesky) f, const TLA_SPACE tla_real *norm,
                                    TLA_SPACE tla_real *rcond, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, (void *)&norm, &rcond, &work}}))
        TLA(report_real)(team, rcond, TLA(cho_rcond)(team, f, *norm, work));
    tla_barrier();
}

TLA_INLINE void TLA(team_qr_rcond)(tla_team team, TLA(qr) f, TLA_SPACE tla_real *rcond, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS_TALL(f.a, m, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &rcond, &work}}))
        TLA(report_real)(team, rcond, TLA(qr_rcond)(team, f, work));
    tla_barrier();
}
