// Minimum-norm least squares for one thread, in the order of min_norm.h.

TLA_INLINE tla_real TLA_V(cutoff_for)(int m, int n, tla_real given) {
    return given < 0 ? tla_rmul((tla_real)TLA_DEFAULT_CUTOFF(m, n), TLA_EPSILON) : given;
}

// The share of the largest singular value up to which a remainder is both rounding error and below the cutoff.
TLA_INLINE tla_real TLA_V(noise_for)(int m, int n, tla_real cutoff) {
    const tla_real rounding = TLA_V(cutoff_for)(m, n, -1);
    return tla_rmul(cutoff < rounding ? cutoff : rounding, TLA_LITERAL(0.5));
}

// Frobenius's norms of a matrix and of its inverse bound its largest and smallest singular values. The margin is for
// the inverse's rounding errors.
TLA_INLINE tla_mask TLA_V(has_full_rank)(tla_reals norm, tla_reals of_inverse, tla_real cutoff) {
    return tla_rvmul(tla_rvmul(norm, of_inverse), tla_rsplat(cutoff)) < tla_rsplat(TLA_LITERAL(0.5));
}

// In the lanes that are `wanted`, y = T^+ c, where T is t or its adjoint. Returns the rank.
TLA_INLINE tla_mask TLA_V(truncated_solve_lanes)(int r, int k, const tla_vector *t, bool transposed, tla_real cutoff,
                                                 tla_mask wanted, tla_vector *y, tla_vector *work, tla_mask *info) {
    tla_vector *u = TLA_V(carve_lanes)(&work, r * r), *v = TLA_V(carve_lanes)(&work, r * r);
    tla_reals *s = TLA_V(carve_real_lanes)(&work, r);
    tla_vector *z = work;
    const tla_vector zero = tla_splat(0), *left = transposed ? v : u, *right = transposed ? u : v;
    TLA_V(lane_svd)(r, r, t, s, u, v, work, info);
    const tla_reals limit = tla_rvmul(s[0], tla_rsplat(cutoff));
    for (int col = 0; col < k; col++) {
        for (int j = 0; j < r; j++) {
            const tla_vector share =
                TLA_V(add_inner)(zero, TLA_MAKE(TLA_V(run)){left + j, r}, TLA_MAKE(TLA_V(run)){y + col, k}, r);
            z[j] = tla_select(s[j] > limit, TLA_V(divide_by_real)(share, s[j]), zero);
        }
        for (int i = 0; i < r; i++) {
            const tla_vector x =
                TLA_V(add_dot)(zero, TLA_MAKE(TLA_V(run)){right + i * r, 1}, TLA_MAKE(TLA_V(run)){z, 1}, r);
            y[i * k + col] = tla_select(wanted, x, y[i * k + col]);
        }
    }
    tla_mask rank = tla_splat_int(0);
    for (int j = 0; j < r; j++) rank = tla_select_int(s[j] > limit, rank + 1, rank);
    return rank;
}

// `inverse` is scratch.
TLA_LANE_FUNCTION tla_mask TLA_V(is_clear_lanes)(int r, const tla_vector *t, tla_real cutoff, tla_vector *inverse) {
    TLA_V(identity_lanes)(r, r, inverse);
    TLA_V(substitute_lanes)(r, r, t, TLA_UPPER, inverse);
    return TLA_V(has_full_rank)(TLA_V(norm_lanes)(r, r, t, TLA_NORM_FROBENIUS),
                                TLA_V(norm_lanes)(r, r, inverse, TLA_NORM_FROBENIUS), cutoff);
}

// As complete_solve, in the lanes whose rank is still -1. Returns the ranks.
TLA_INLINE tla_mask TLA_V(complete_solve_lanes)(int r, int k, const tla_vector *t, bool transposed, tla_real cutoff,
                                                tla_real noise, tla_mask known, tla_vector *y, tla_vector *work) {
    tla_vector *pivoted = TLA_V(carve_lanes)(&work, r * r), *w = TLA_V(carve_lanes)(&work, r * r);
    tla_vector *l = TLA_V(carve_lanes)(&work, r * r), *taus = TLA_V(carve_lanes)(&work, 2 * r), *z = work;
    const tla_vector zero = tla_splat(0);
    tla_mask order[TLA_LANE_MAX_N], rank = tla_splat_int(0);
    for (int i = 0; i < r * r; i++)
        pivoted[i] = transposed ? tla_vconj(i % r > i / r ? zero : t[i % r * r + i / r]) : t[i];
    TLA_V(qr_pivoted_lanes)(r, r, pivoted, taus, order);
    const tla_reals limit = tla_rvmul(TLA_V(norm_lanes)(r, 1, pivoted, TLA_NORM_FROBENIUS), tla_rsplat(noise));
    for (int j = 0; j < r; j++) {
        rank = tla_select_int((rank == j) & (TLA_V(size)(pivoted[j * r + j]) > limit), rank + 1, rank);
        for (int i = 0; i < r; i++) {
            const tla_vector x = tla_vconj(i < j ? zero : pivoted[j * r + i]);
            w[i * r + j] = tla_select(rank > j, x, zero);
            l[i * r + j] = tla_select(rank > j, zero, x);  // the remainder, for now
        }
    }
    tla_mask is_clear =
        (known < 0) & (TLA_V(norm_lanes)(r, r, l, TLA_NORM_FROBENIUS) <= limit) & (rank > 0) & (rank < r);
    TLA_V(factor_lanes)(r, r, 0, w, taus + r, 0);
    for (int i = 0; i < r; i++)
        for (int j = 0; j < r; j++)
            l[i * r + j] = i > j ? zero : i == j ? tla_select(rank > j, w[i * r + j], w[0]) : w[i * r + j];
    is_clear &= TLA_V(is_clear_lanes)(r, l, cutoff, work);

    TLA_V(copy_entries)(r * k, y, z);
    TLA_V(times_q_lanes)(r, r, pivoted, taus, true, false, z, k, k);
    for (int i = 0; i < r; i++) TLA_V(zero_where)(rank <= i, k, z + i * k);
    TLA_V(substitute_lanes)(r, k, l, TLA_UPPER | TLA_ADJOINT, z);
    TLA_V(times_q_lanes)(r, r, w, taus + r, false, false, z, k, k);
    for (int i = 0; i < r; i++)
        for (int j = 0; j < r; j++)
            for (int col = 0; col < k; col++)
                y[i * k + col] = tla_select(is_clear & (order[j] == i), z[j * k + col], y[i * k + col]);
    return tla_select_int(is_clear, rank, known);
}

// As shortest_solve.
TLA_INLINE tla_mask TLA_V(shortest_solve_lanes)(int m, int n, int k, const tla_vector *t, tla_real given_cutoff,
                                                tla_vector *y, tla_vector *work, tla_mask *info) {
    const int r = tla_min(m, n);
    const tla_real cutoff = TLA_V(cutoff_for)(m, n, given_cutoff);
    const tla_mask full = TLA_V(is_clear_lanes)(r, t, cutoff, work), none = tla_splat_int(0);
    TLA_V(copy_entries)(r * k, y, work);
    TLA_V(substitute_lanes)(r, k, t, m < n ? TLA_UPPER | TLA_ADJOINT : TLA_UPPER, work);
    for (int i = 0; i < r * k; i++) y[i] = tla_select(full, work[i], y[i]);
    tla_mask rank = tla_select_int(full, tla_splat_int(r), tla_splat_int(-1));
    if (r >= TLA_COMPLETE_FROM && TLA_V(any)(rank < 0))
        rank = TLA_V(complete_solve_lanes)(r, k, t, m < n, cutoff, TLA_V(noise_for)(m, n, cutoff), rank, y, work);
    const tla_mask in_doubt = rank < 0;
    *info = none;
    if (TLA_V(any)(in_doubt))
        rank = tla_select_int(in_doubt, TLA_V(truncated_solve_lanes)(r, k, t, m < n, cutoff, in_doubt, y, work, info),
                              rank);
    *info = tla_select_int(in_doubt, *info, none);
    return rank;
}

// y has max(m, n) rows, and holds B at first and X at last. Returns the rank.
TLA_INLINE tla_mask TLA_V(min_norm_lanes)(int m, int n, int k, const tla_vector *a, tla_real cutoff, tla_vector *y,
                                          tla_vector *work, tla_mask *info) {
    const int rows = tla_max(m, n), r = tla_min(m, n);
    tla_vector *tall = TLA_V(carve_lanes)(&work, rows * r), *t = TLA_V(carve_lanes)(&work, r * r);
    tla_vector *tau = TLA_V(carve_lanes)(&work, r);
    tla_reals *scales = TLA_V(carve_real_lanes)(&work, r);
    tla_reals *of_sides = TLA_V(carve_real_lanes)(&work, k);
    const tla_reals largest = TLA_V(load_tall_lanes)(m, n, a, tall, scales), unit = TLA_V(normalizing)(largest).up;
    TLA_V(factor_lanes)(rows, r, 0, tall, tau, 0);
    for (int j = 0; j < r; j++) {
        const tla_reals scale = TLA_V(ratio_of_scales)(scales[j], unit);
        for (int i = 0; i < r; i++) t[i * r + j] = i > j ? tla_splat(0) : tla_vscaled(scale, tall[i * r + j]);
    }

    TLA_V(normalize_lanes)(m, k, y, of_sides);
    for (int i = m * k; i < n * k; i++) y[i] = tla_splat(0);
    if (m >= n) TLA_V(times_q_lanes)(rows, r, tall, tau, true, false, y, k, k);
    const tla_mask rank = TLA_V(shortest_solve_lanes)(m, n, k, t, cutoff, y, work, info);
    if (m < n) TLA_V(times_q_lanes)(rows, r, tall, tau, false, false, y, k, k);

    *info = tla_select_int(TLA_RV(is_finite)(largest), *info, tla_splat_int(1));
    for (int col = 0; col < k; col++) {
        const tla_bits exponent = TLA_V(exponent)(of_sides[col]) - TLA_V(exponent)(unit);
        for (int i = 0; i < n; i++)
            y[i * k + col] = tla_select(*info != 0, tla_splat(0), TLA_V(shifted)(y[i * k + col], exponent));
    }
    return rank;
}
