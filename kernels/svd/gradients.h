// The gradients of the SVD and polar, on top of ../eigh/gradients.h.

// Polar's gradient, in the basis of H's eigenvectors. There it divides by sums of singular values and by no difference.
// A proper R needs nothing else, since its H has the sign of the last one.

// Y = XV, unless X is left out.
TLA_INLINE void TLA(change_basis)(tla_team team, tla_matrix x, tla_matrix v, tla_matrix y) {
    TLA_WHEN (x.data != 0) TLA(product)(team, y, tla_plain(x), tla_plain(v), TLA_SET);
}

TLA_FUNCTION void TLA(polar_backward)(tla_team team, tla_matrix r, tla_matrix h, tla_matrix dr, tla_matrix dh,
                                      tla_matrix da, TLA_SPACE tla_entry *work, bool invariant) {
    const int n = r.rows;
    const tla_matrix v = TLA(carve)(&work, n, n);
    const tla_real_matrix s = TLA(carve_reals)(&work, n, 1);
    TLA_SPACE tla_entry *rest = work;  // which the eigensolver has first
    const tla_matrix u = TLA(carve)(&rest, n, n), du = dr.data ? TLA(carve)(&rest, n, n) : dr;
    const tla_matrix dv = dh.data ? TLA(carve)(&rest, n, n) : dh;
    const TLA(triplets) g = {TLA_OF_POLAR, invariant, false, s, TLA_R(none)(), u, du, v, dv, da, rest};
    TLA_WHEN (da.data && n > 0) {
        TLA(eigh_by)(team, n <= TLA_LANE_MAX_N, h, s, v, work + 1, (TLA_SPACE int *)work);
        TLA(change_basis)(team, r, v, u);
        TLA(change_basis)(team, dr, v, du);
        TLA(change_basis)(team, dh, v, dv);
        TLA(whole_backward)(team, &g);
    }
}

// The public forms. Each has a size function of its name for `work`, which serves its invariant form too.

TLA_INLINE void TLA(team_svd_backward)(tla_team team, tla_real_matrix s, tla_matrix u, tla_matrix v, tla_real_matrix ds,
                                       tla_matrix du, tla_matrix dv, tla_matrix da, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_MAY_BE(da, m, n) && TLA_IS(s, r, 1) && TLA_IS(u, m, r) && TLA_IS(v, n, r) && TLA_MAY_BE(ds, r, 1) &&
               TLA_MAY_BE(du, m, r) && TLA_MAY_BE(dv, n, r));
    TLA(triplets) g = TLA(svd_triplets)(s, u, v, ds, du, dv, da, work, false);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}})) TLA(whole_backward)(team, &g);
    tla_barrier();
}

TLA_INLINE void TLA(team_svd_backward_invariant)(tla_team team, tla_real_matrix s, tla_matrix u, tla_matrix v,
                                                 tla_real_matrix ds, tla_matrix du, tla_matrix dv, tla_matrix da,
                                                 TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_MAY_BE(da, m, n) && TLA_IS(s, r, 1) && TLA_IS(u, m, r) && TLA_IS(v, n, r) && TLA_MAY_BE(ds, r, 1) &&
               TLA_MAY_BE(du, m, r) && TLA_MAY_BE(dv, n, r));
    TLA(triplets) g = TLA(svd_triplets)(s, u, v, ds, du, dv, da, work, true);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}})) TLA(whole_backward)(team, &g);
    tla_barrier();
}

TLA_INLINE void TLA(team_polar_backward)(tla_team team, tla_matrix r, tla_matrix h, tla_matrix dr, tla_matrix dh,
                                         tla_matrix da, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(r, n, n) && TLA_IS(h, n, n) && TLA_MAY_BE(dr, n, n) && TLA_MAY_BE(dh, n, n) &&
               TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&r, &h, &dr, &dh, &da, &work}}))
        TLA(polar_backward)(team, r, h, dr, dh, da, work, false);
    tla_barrier();
}

TLA_INLINE void TLA(team_polar_backward_invariant)(tla_team team, tla_matrix r, tla_matrix h, tla_matrix dr,
                                                   tla_matrix dh, tla_matrix da, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(r, n, n) && TLA_IS(h, n, n) && TLA_MAY_BE(dr, n, n) && TLA_MAY_BE(dh, n, n) &&
               TLA_MAY_BE(da, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&r, &h, &dr, &dh, &da, &work}}))
        TLA(polar_backward)(team, r, h, dr, dh, da, work, true);
    tla_barrier();
}
