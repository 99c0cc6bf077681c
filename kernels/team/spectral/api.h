// The public gradients of eigh, the SVD and polar. Pass tla_none_f64() for the gradient of a result that the loss does
// not use. Each has a size function of its name for `work`, which serves its invariant form too.

TLA_INLINE void TLA(team_eigh_backward)(tla_team team, tla_matrix w, tla_matrix v, tla_matrix dw, tla_matrix dv,
                                        tla_matrix da, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(v, n, n) && TLA_IS(w, n, 1) && TLA_MAY_BE(dw, n, 1) && TLA_MAY_BE(dv, n, n) &&
               TLA_MAY_BE(da, n, n));
    TLA(triplets) g = TLA(eigh_triplets)(w, v, dw, dv, da, work, false);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}})) TLA(whole_backward)(team, &g);
    tla_barrier();
}

TLA_INLINE void TLA(team_eigh_backward_invariant)(tla_team team, tla_matrix w, tla_matrix v, tla_matrix dw,
                                                  tla_matrix dv, tla_matrix da, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(v, n, n) && TLA_IS(w, n, 1) && TLA_MAY_BE(dw, n, 1) && TLA_MAY_BE(dv, n, n) &&
               TLA_MAY_BE(da, n, n));
    TLA(triplets) g = TLA(eigh_triplets)(w, v, dw, dv, da, work, true);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}})) TLA(whole_backward)(team, &g);
    tla_barrier();
}

TLA_INLINE void TLA(team_svd_backward)(tla_team team, tla_matrix s, tla_matrix u, tla_matrix v, tla_matrix ds,
                                       tla_matrix du, tla_matrix dv, tla_matrix da, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_MAY_BE(da, m, n) && TLA_IS(s, r, 1) && TLA_IS(u, m, r) && TLA_IS(v, n, r) && TLA_MAY_BE(ds, r, 1) &&
               TLA_MAY_BE(du, m, r) && TLA_MAY_BE(dv, n, r));
    TLA(triplets) g = TLA(svd_triplets)(s, u, v, ds, du, dv, da, work, false);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}})) TLA(whole_backward)(team, &g);
    tla_barrier();
}

TLA_INLINE void TLA(team_svd_backward_invariant)(tla_team team, tla_matrix s, tla_matrix u, tla_matrix v, tla_matrix ds,
                                                 tla_matrix du, tla_matrix dv, tla_matrix da,
                                                 TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_MAY_BE(da, m, n) && TLA_IS(s, r, 1) && TLA_IS(u, m, r) && TLA_IS(v, n, r) && TLA_MAY_BE(ds, r, 1) &&
               TLA_MAY_BE(du, m, r) && TLA_MAY_BE(dv, n, r));
    TLA(triplets) g = TLA(svd_triplets)(s, u, v, ds, du, dv, da, work, true);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}})) TLA(whole_backward)(team, &g);
    tla_barrier();
}

TLA_INLINE void TLA(team_polar_backward)(tla_team team, tla_matrix r, tla_matrix h, tla_matrix dr, tla_matrix dh,
                                         tla_matrix da, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(r, n, n) && TLA_IS(h, n, n) && TLA_MAY_BE(dr, n, n) && TLA_MAY_BE(dh, n, n) &&
               TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&r, &h, &dr, &dh, &da, &work}}))
        TLA(polar_backward)(team, r, h, dr, dh, da, work, false);
    tla_barrier();
}

TLA_INLINE void TLA(team_polar_backward_invariant)(tla_team team, tla_matrix r, tla_matrix h, tla_matrix dr,
                                                   tla_matrix dh, tla_matrix da, TLA_SPACE tla_real *work) {
    TLA_SHAPES(TLA_IS(r, n, n) && TLA_IS(h, n, n) && TLA_MAY_BE(dr, n, n) && TLA_MAY_BE(dh, n, n) &&
               TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&r, &h, &dr, &dh, &da, &work}}))
        TLA(polar_backward)(team, r, h, dr, dh, da, work, true);
    tla_barrier();
}
