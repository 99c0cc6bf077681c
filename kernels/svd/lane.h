// The SVD of any shape for one thread, in the order of team.h.

#include "lane_jacobi.h"

// As scaling_for, but `down` turns a column that is not finite into NaNs. So no infinity ever meets a reflector.
TLA_INLINE TLA_V(scaling) TLA_V(normalizing)(tla_vector largest) {
    TLA_V(scaling) scaling = TLA_V(scaling_for)(TLA_V(as_bits)(largest));
    scaling.down = tla_select(TLA_V(is_finite)(largest), scaling.down, TLA_V(nan)());
    return scaling;
}

// Brings each column's largest entry near 1, and keeps the scales that undo that. Returns the largest entry of all.
TLA_LANE_FUNCTION tla_vector TLA_V(normalize_lanes)(int rows, int cols, tla_vector *a, tla_vector *scales) {
    tla_vector of_all = tla_splat(0);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < cols; j++) {
        const tla_vector largest = TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){a + j, cols}, rows);
        const TLA_V(scaling) scaling = TLA_V(normalizing)(largest);
        TLA_V(scale_entries)(a + j, cols, rows, scaling.down);
        scales[j] = scaling.up;
        of_all = TLA_V(outweigh)(of_all, largest);
    }
    return of_all;
}

// Copies A, or a wide one's transpose, and normalizes that. If A is not finite, the copy is zero.
TLA_INLINE tla_vector TLA_V(load_tall_lanes)(int m, int n, const tla_vector *a, tla_vector *tall, tla_vector *scales) {
    TLA_UNROLL_SHAPED
    for (int i = 0; i < m; i++) {
        TLA_UNROLL_SHAPED
        for (int j = 0; j < n; j++) tall[m < n ? j * m + i : i * n + j] = a[i * n + j];
    }
    const tla_vector largest = TLA_V(normalize_lanes)(tla_max(m, n), tla_min(m, n), tall, scales);
    TLA_V(zero_where)(TLA_V(is_finite)(largest) == 0, m * n, tall);
    return largest;
}

// If `relative`, s is in units of the scale that this returns. It cannot overflow then.
TLA_LANE_FUNCTION tla_vector TLA_V(svd_lanes)(int m, int n, const tla_vector *a, bool relative, tla_vector *s,
                                              tla_vector *u, tla_vector *v, tla_vector *work, tla_mask *info) {
    const int rows = tla_max(m, n), r = tla_min(m, n);
    tla_vector *tall = TLA_V(carve_lanes)(&work, rows * r), *unwanted = TLA_V(carve_lanes)(&work, n * r);
    tla_vector *tau = TLA_V(carve_lanes)(&work, r), *scales = TLA_V(carve_lanes)(&work, r);
    if (u && !v) v = unwanted;  // for its signs
    tla_vector *left = m < n ? v : u, *right = m < n ? u : v;

    const tla_vector largest = TLA_V(load_tall_lanes)(m, n, a, tall, scales);
    const tla_vector unit = TLA_V(normalizing)(largest).up;
    TLA_UNROLL_SHAPED
    for (int j = 0; j < r; j++) scales[j] = relative ? TLA_V(relative_scale)(scales[j], unit) : scales[j];
    if (rows > r) TLA_V(factor_lanes)(rows, r, 0, tall, tau, 0);
    const tla_mask rotating = TLA_V(jacobi_svd_lanes)(r, rows, tall, scales, s, left, right, work);
    if (left && rows > r) {
        TLA_UNROLL_SHAPED
        for (int i = r * r; i < rows * r; i++) left[i] = tla_splat(0);
        TLA_V(times_q_lanes)(rows, r, tall, tau, false, false, left, r, r);
    }

    const tla_mask finite = TLA_V(is_finite)(largest);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < r; j++) {
        s[j] = tla_select(finite, s[j], TLA_V(nan)());
        if (!v) continue;
        tla_vector leading = tla_splat(0);
        TLA_UNROLL_SHAPED
        for (int i = 0; i < n; i++) leading = TLA_V(leading)(leading, v[i * r + j]);
        const tla_vector sign = tla_select(finite, TLA_V(sign_of)(leading), TLA_V(nan)());
        TLA_V(scale_entries)(v + j, r, n, sign);
        if (u) TLA_V(scale_entries)(u + j, r, m, sign);
    }
    *info = tla_select_int(finite, rotating & 1, tla_splat_int(1));
    return unit;
}

// A = U diag(s) V' by Jacobi's method. u and v may be null, and work holds tla_svd_work_size(m, n, TLA_SVD_JACOBI)
// elements.
TLA_INLINE void TLA_V(lane_svd)(int m, int n, const tla_vector *a, tla_vector *s, tla_vector *u, tla_vector *v,
                                tla_vector *work, tla_mask *info) {
    TLA_V(svd_lanes)(m, n, a, false, s, u, v, work, info);
}

// Minimum-norm least squares for one thread, in the order of min_norm.h.

// The default is at least twice the rounding errors of a matrix of equal entries, which are the worst. They grow with
// its longer side only up to one tile of QR.
TLA_INLINE tla_real TLA_V(cutoff_for)(int m, int n, tla_real given) {
    return given < 0 ? tla_mul((tla_real)tla_min(tla_max(m, n), TLA_SUM_TILE + tla_min(m, n)), TLA_EPSILON) : given;
}

// Frobenius's norms of a matrix and of its inverse bound its largest and smallest singular values. The margin is for
// the inverse's rounding errors.
TLA_INLINE tla_mask TLA_V(has_full_rank)(tla_vector norm, tla_vector of_inverse, tla_real cutoff) {
    return tla_vmul(tla_vmul(norm, of_inverse), tla_splat(cutoff)) < tla_splat(TLA_LITERAL(0.5));
}

// In the lanes that are `wanted`, y = T^+ c, where T is t or its transpose. Returns the rank.
TLA_INLINE tla_mask TLA_V(truncated_solve_lanes)(int r, int k, const tla_vector *t, bool transposed, tla_real cutoff,
                                                 tla_mask wanted, tla_vector *y, tla_vector *work, tla_mask *info) {
    tla_vector *u = TLA_V(carve_lanes)(&work, r * r), *v = TLA_V(carve_lanes)(&work, r * r);
    tla_vector *s = TLA_V(carve_lanes)(&work, r), *z = work;
    const tla_vector zero = tla_splat(0), *left = transposed ? v : u, *right = transposed ? u : v;
    TLA_V(lane_svd)(r, r, t, s, u, v, work, info);
    const tla_vector limit = tla_vmul(s[0], tla_splat(cutoff));
    for (int col = 0; col < k; col++) {
        for (int j = 0; j < r; j++) {
            const tla_vector share =
                TLA_V(add_dot)(zero, TLA_MAKE(TLA_V(run)){left + j, r}, TLA_MAKE(TLA_V(run)){y + col, k}, r);
            z[j] = tla_select(s[j] > limit, share / s[j], zero);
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

// y = T^+ y, by substitution where T clearly has full rank. Returns the rank.
TLA_INLINE tla_mask TLA_V(shortest_solve_lanes)(int r, int k, const tla_vector *t, bool transposed, tla_real cutoff,
                                                tla_vector *y, tla_vector *work, tla_mask *info) {
    TLA_V(identity_lanes)(r, r, work);
    TLA_V(substitute_lanes)(r, r, t, TLA_UPPER, work);
    const tla_mask full = TLA_V(has_full_rank)(TLA_V(norm_lanes)(r, r, t, TLA_NORM_FROBENIUS),
                                               TLA_V(norm_lanes)(r, r, work, TLA_NORM_FROBENIUS), cutoff);
    TLA_V(copy_entries)(r * k, y, work);
    TLA_V(substitute_lanes)(r, k, t, transposed ? TLA_UPPER | TLA_TRANSPOSED : TLA_UPPER, work);
    for (int i = 0; i < r * k; i++) y[i] = tla_select(full, work[i], y[i]);
    tla_mask rank = *info = tla_splat_int(0);
    if (TLA_V(any)(full == 0))
        rank = TLA_V(truncated_solve_lanes)(r, k, t, transposed, cutoff, full == 0, y, work, info);
    *info = tla_select_int(full, tla_splat_int(0), *info);
    return tla_select_int(full, tla_splat_int(r), rank);
}

// y has max(m, n) rows, and holds B at first and X at last. Returns the rank.
TLA_INLINE tla_mask TLA_V(min_norm_lanes)(int m, int n, int k, const tla_vector *a, tla_real cutoff, tla_vector *y,
                                          tla_vector *work, tla_mask *info) {
    const int rows = tla_max(m, n), r = tla_min(m, n);
    tla_vector *tall = TLA_V(carve_lanes)(&work, rows * r), *t = TLA_V(carve_lanes)(&work, r * r);
    tla_vector *tau = TLA_V(carve_lanes)(&work, r), *scales = TLA_V(carve_lanes)(&work, r);
    tla_vector *of_sides = TLA_V(carve_lanes)(&work, k);
    const tla_vector largest = TLA_V(load_tall_lanes)(m, n, a, tall, scales), unit = TLA_V(normalizing)(largest).up;
    TLA_V(factor_lanes)(rows, r, 0, tall, tau, 0);
    for (int j = 0; j < r; j++) {
        const tla_vector scale = TLA_V(ratio_of_scales)(scales[j], unit);
        for (int i = 0; i < r; i++) t[i * r + j] = i > j ? tla_splat(0) : tla_vmul(tall[i * r + j], scale);
    }

    TLA_V(normalize_lanes)(m, k, y, of_sides);
    for (int i = m * k; i < n * k; i++) y[i] = tla_splat(0);
    if (m >= n) TLA_V(times_q_lanes)(rows, r, tall, tau, true, false, y, k, k);
    const tla_mask rank = TLA_V(shortest_solve_lanes)(r, k, t, m < n, TLA_V(cutoff_for)(m, n, cutoff), y, work, info);
    if (m < n) TLA_V(times_q_lanes)(rows, r, tall, tau, false, false, y, k, k);

    *info = tla_select_int(TLA_V(is_finite)(largest), *info, tla_splat_int(1));
    for (int col = 0; col < k; col++) {
        const tla_bits shift = TLA_V(exponent)(of_sides[col]) - TLA_V(exponent)(unit);
        for (int i = 0; i < n; i++)
            y[i * k + col] = tla_select(*info != 0, tla_splat(0), TLA_V(shifted)(y[i * k + col], shift));
    }
    return rank;
}

// The polar decomposition for one thread, in the order of team.h.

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
