// The polar decomposition for one thread, in the order of team/svd/polar.h.

// Whether the determinant of r is negative. lu holds n * n entries.
TLA_INLINE tla_mask TLA_V(is_mirrored_lanes)(int n, const tla_vector *r, tla_vector *lu) {
    tla_mask piv[TLA_LANE_MAX_N], info, negative = tla_splat_int(0);
    TLA_V(lane_lu)(n, r, lu, piv, &info);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < n; j++) negative ^= (piv[j] != j) ^ (lu[j * n + j] < tla_splat(0));
    return negative;
}

// A = RH. r may be a, h may be null, and work holds tla_polar_work_size(n) elements.
TLA_INLINE void TLA_V(lane_polar)(int n, const tla_vector *a, tla_vector *r, tla_vector *h, tla_vector *work,
                                  tla_mask *info, int proper) {
    tla_vector *u = TLA_V(carve_lanes)(&work, n * n), *v = TLA_V(carve_lanes)(&work, n * n);
    tla_vector *s = TLA_V(carve_lanes)(&work, n);
    const tla_vector zero = tla_splat(0), unit = TLA_V(svd_lanes)(n, n, a, true, s, u, v, work, info);
    TLA_UNROLL_SHAPED
    for (int i = 0; i < n * n; i++)
        r[i] = TLA_V(add_dot)(zero, TLA_MAKE(TLA_V(run)){u + i / n * n, 1}, TLA_MAKE(TLA_V(run)){v + i % n * n, 1}, n);
    if (proper && n > 0) {
        const tla_mask mirrored = TLA_V(is_mirrored_lanes)(n, r, work);
        s[n - 1] = tla_select(mirrored, -s[n - 1], s[n - 1]);
        TLA_UNROLL_SHAPED
        for (int i = 0; i < n * n; i++) {
            const tla_vector last = u[i / n * n + n - 1];
            r[i] = tla_select(mirrored, tla_vfma(-last - last, v[i % n * n + n - 1], r[i]), r[i]);
        }
    }
    if (!h) return;
    TLA_UNROLL_SHAPED
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SHAPED
        for (int j = 0; j < n; j++) u[j] = tla_vmul(v[i * n + j], s[j]);
        TLA_UNROLL_SHAPED
        for (int j = 0; j <= i; j++) {
            const tla_vector x =
                TLA_V(add_dot)(zero, TLA_MAKE(TLA_V(run)){u, 1}, TLA_MAKE(TLA_V(run)){v + j * n, 1}, n);
            h[i * n + j] = h[j * n + i] = tla_vmul(x, unit);
        }
    }
}
