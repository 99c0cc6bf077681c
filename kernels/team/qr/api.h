// The public forms of QR. The factor's work holds tla_qr_work_size(m, max(n, k)) elements.

TLA_INLINE void TLA(team_qr)(tla_team team, TLA(qr) f, tla_matrix a) {
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(qr_factor)(team, f, a, false);
    tla_barrier();
}

// Leaves Q'B in b. x may be b's first n rows.
TLA_INLINE void TLA(team_qr_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(qr_solve)(team, f, false, false, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_qr_gram_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(qr_gram_solve)(team, f, b, x);
    tla_barrier();
}
