// The gradients of the SVD and polar, on top of ../eigh/gradients.h.

// Polar's gradient, in the basis of H's eigenvectors. There it divides by sums of singular values and by no difference.
// A proper R needs nothing else, since its H has the sign of the last one.

// The library's own kernels are built for one eigensolver. The loops stand for an `if`, as the SVD's do.
TLA_INLINE void TLA(diagonalize_stretch)(tla_team team, tla_matrix h, tla_matrix s, tla_matrix v,
                                         TLA_SPACE tla_real *work) {
    TLA_SPACE int *info = (TLA_SPACE int *)TLA(carve)(&work, 1, 1).data;
    bool is_due = h.rows > 0;
    if (TLA_ONLY_METHOD != TLA_SVD_BIDIAGONAL)
        for (; is_due && h.rows <= TLA_LANE_MAX_N; is_due = false)
            TLA(eigh_jacobi)(tla_one_subteam(team), h, s, v, TLA(view)(work, h.rows, h.rows), info);
    if (TLA_ONLY_METHOD != TLA_SVD_JACOBI)
        for (; is_due; is_due = false) TLA(eigh_divide)(team, h, s, v, work, info);
}

TLA_INLINE void TLA(change_basis)(tla_team team, tla_matrix given, tla_matrix v, tla_matrix turned) {
    TLA(product)(team, turned, tla_plain(given), tla_plain(TLA(only_if)(given.data != 0, v)), TLA_SET);
}

TLA_FUNCTION void TLA(polar_backward)(tla_team team, tla_matrix r, tla_matrix h, tla_matrix dr, tla_matrix dh,
                                      tla_matrix da, TLA_SPACE tla_real *work, bool invariant) {
    const int n = da.data ? r.rows : 0;
    const tla_matrix v = TLA(carve)(&work, n, n), s = TLA(carve)(&work, n, 1);
    TLA_SPACE tla_real *rest = work;  // which the eigensolver has first
    const tla_matrix u = TLA(carve)(&rest, n, n), du = dr.data ? TLA(carve)(&rest, n, n) : dr;
    const tla_matrix dv = dh.data ? TLA(carve)(&rest, n, n) : dh;
    const TLA(triplets) g = {TLA_OF_POLAR, invariant, false, s, u, v, TLA(none)(), du, dv, da, rest};
    TLA(diagonalize_stretch)(team, TLA(only_if)(n > 0, h), s, v, work);
    TLA(change_basis)(team, TLA(only_if)(n > 0, r), v, u);
    TLA(change_basis)(team, TLA(only_if)(n > 0, dr), v, du);
    TLA(change_basis)(team, TLA(only_if)(n > 0, dh), v, dv);
    TLA(whole_backward)(team, &g);
}

// The public forms. Each has a size function of its name for `work`, which serves its invariant form too.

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
