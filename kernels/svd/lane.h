// The SVD of any shape for one thread, in the order of team.h.

#include "lane_jacobi.h"

// As scaling_for, but `down` makes NaNs of a column that is not finite. So no infinity ever meets a reflector.
TLA_INLINE TLA_V(scaling) TLA_V(normalizing)(tla_reals largest) {
    TLA_V(scaling) scaling = TLA_V(scaling_for)(TLA_V(as_bits)(largest));
    scaling.down = tla_rselect(TLA_RV(is_finite)(largest), scaling.down, TLA_RV(nan)());
    return scaling;
}

// Brings each column's largest entry near 1, and keeps the scales that undo that. Returns the largest entry of all.
TLA_LANE_FUNCTION tla_reals TLA_V(normalize_lanes)(int rows, int cols, tla_vector *a, tla_reals *scales) {
    tla_reals of_all = tla_rsplat(0);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < cols; j++) {
        const tla_reals largest = TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){a + j, cols}, rows);
        const TLA_V(scaling) scaling = TLA_V(normalizing)(largest);
        TLA_V(scale_entries)(a + j, cols, rows, scaling.down);
        scales[j] = scaling.up;
        of_all = TLA_RV(outweigh)(of_all, largest);
    }
    return of_all;
}

// Copies A, or a wide one's adjoint, and normalizes that. If A is not finite, the copy is zero.
TLA_INLINE tla_reals TLA_V(load_tall_lanes)(int m, int n, const tla_vector *a, tla_vector *tall, tla_reals *scales) {
    TLA_UNROLL_SHAPED
    for (int i = 0; i < m; i++) {
        TLA_UNROLL_SHAPED
        for (int j = 0; j < n; j++)
            tall[m < n ? j * m + i : i * n + j] = m < n ? tla_vconj(a[i * n + j]) : a[i * n + j];
    }
    const tla_reals largest = TLA_V(normalize_lanes)(tla_max(m, n), tla_min(m, n), tall, scales);
    TLA_V(zero_where)(TLA_RV(is_finite)(largest) == 0, m * n, tall);
    return largest;
}

// A column of V is oriented as an eigenvector is, and its partner in U turns with it. Their *bearing* is that column's
// leading component, or for reals its sign. It is NaN if A is not finite.
TLA_INLINE tla_vector TLA_V(bearing)(tla_vector leading, tla_mask finite) {
    return tla_select(finite, TLA_IS_REAL ? TLA_V(sign)(leading) : leading, TLA_V(nan)());
}

TLA_INLINE tla_vector TLA_V(turned)(TLA_V(orientation) of_bearing, tla_vector x) {
    return TLA_IS_REAL ? tla_vmul(of_bearing.leading, x) : TLA_V(oriented)(of_bearing, x);
}

TLA_INLINE void TLA_V(turn_entries)(tla_vector *entries, int step, int count, TLA_V(orientation) of_bearing) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < count; i++) entries[i * step] = TLA_V(turned)(of_bearing, entries[i * step]);
}

// `for_polar`, s is in units of the scale that this returns, so it cannot overflow, and the vectors have any phases.
TLA_LANE_FUNCTION tla_reals TLA_V(svd_lanes)(int m, int n, const tla_vector *a, bool for_polar, tla_reals *s,
                                             tla_vector *u, tla_vector *v, tla_vector *work, tla_mask *info) {
    const int rows = tla_max(m, n), r = tla_min(m, n);
    tla_vector *tall = TLA_V(carve_lanes)(&work, rows * r), *unwanted = TLA_V(carve_lanes)(&work, n * r);
    tla_vector *tau = TLA_V(carve_lanes)(&work, r);
    tla_reals *scales = TLA_V(carve_real_lanes)(&work, r);
    if (u && !v) v = unwanted;  // for its signs
    tla_vector *left = m < n ? v : u, *right = m < n ? u : v;

    const tla_reals largest = TLA_V(load_tall_lanes)(m, n, a, tall, scales);
    const tla_reals unit = TLA_V(normalizing)(largest).up;
    TLA_UNROLL_SHAPED
    for (int j = 0; j < r; j++) scales[j] = for_polar ? TLA_V(relative_scale)(scales[j], unit) : scales[j];
    if (rows > r) TLA_V(factor_lanes)(rows, r, 0, tall, tau, 0);
    const tla_mask rotating = TLA_V(jacobi_svd_lanes)(r, rows, tall, scales, s, left, right, work);
    if (left && rows > r) {
        TLA_UNROLL_SHAPED
        for (int i = r * r; i < rows * r; i++) left[i] = tla_splat(0);
        TLA_V(times_q_lanes)(rows, r, tall, tau, false, false, left, r, r);
    }

    const tla_mask finite = TLA_RV(is_finite)(largest);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < r; j++) {
        s[j] = tla_rselect(finite, s[j], TLA_RV(nan)());
        if (!v) continue;
        if (!TLA_IS_REAL && for_polar) {  // unlike a sign, a phase would change R's bits
            const tla_reals factor = tla_rselect(finite, tla_rsplat(1), TLA_RV(nan)());
            TLA_V(scale_entries)(v + j, r, n, factor);
            continue;
        }
        tla_vector leading = tla_splat(0);
        TLA_UNROLL_SHAPED
        for (int i = 0; i < n; i++) leading = TLA_V(leading)(leading, v[i * r + j]);
        const TLA_V(orientation) o = TLA_V(orientation_of)(TLA_V(bearing)(leading, finite));
        TLA_V(turn_entries)(v + j, r, n, o);
        if (u) TLA_V(turn_entries)(u + j, r, m, o);
    }
    *info = tla_select_int(finite, rotating & 1, tla_splat_int(1));
    return unit;
}

// A = U diag(s) V' by Jacobi's method. u and v may be null, and work holds tla_svd_work_size(m, n, TLA_SVD_JACOBI)
// elements.
TLA_INLINE void TLA_V(lane_svd)(int m, int n, const tla_vector *a, tla_reals *s, tla_vector *u, tla_vector *v,
                                tla_vector *work, tla_mask *info) {
    TLA_V(svd_lanes)(m, n, a, false, s, u, v, work, info);
}

#include "lane_min_norm.h"

// The polar decomposition for one thread, in the order of team.h.

// An entry of XY', from a row of each.
TLA_INLINE tla_vector TLA_V(dot_of_rows)(int n, const tla_vector *x, const tla_vector *y) {
    tla_vector sum = tla_splat(0);
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) sum = tla_vfma(x[i], tla_vconj(y[i]), sum);
    return sum;
}

#if TLA_IS_REAL  // as only a real R can be a reflection

// Whether the determinant of r is negative. lu holds n * n entries.
TLA_INLINE tla_mask TLA_V(is_reflection_lanes)(int n, const tla_vector *r, tla_vector *lu) {
    tla_mask piv[TLA_LANE_MAX_N], info, negative = tla_splat_int(0);
    TLA_V(lane_lu)(n, r, lu, piv, &info);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < n; j++) negative ^= (piv[j] != j) ^ (lu[j * n + j] < tla_splat(0));
    return negative;
}

// As negate_last, where R is a reflection.
TLA_INLINE void TLA_V(make_proper_lanes)(int n, const tla_vector *u, const tla_vector *v, tla_reals *s, tla_vector *r,
                                         tla_vector *work) {
    const int last = n - 1;
    const tla_mask reflects = TLA_V(is_reflection_lanes)(n, r, work);
    s[last] = tla_select(reflects, -s[last], s[last]);
    TLA_UNROLL_SHAPED
    for (int i = 0; i < n; i++) {
        const tla_vector change = -u[i * n + last] - u[i * n + last];
        TLA_UNROLL_SHAPED
        for (int j = 0; j < n; j++)
            r[i * n + j] = tla_select(reflects, tla_vfma(change, v[j * n + last], r[i * n + j]), r[i * n + j]);
    }
}

#endif

// A = RH. r may be a, h may be null, and work holds tla_polar_work_size(n) elements. Only reals read `proper`.
TLA_INLINE void TLA_V(lane_polar)(int n, const tla_vector *a, tla_vector *r, tla_vector *h, tla_vector *work,
                                  tla_mask *info, int proper) {
    tla_vector *u = TLA_V(carve_lanes)(&work, n * n), *v = TLA_V(carve_lanes)(&work, n * n);
    tla_reals *s = TLA_V(carve_real_lanes)(&work, n);
    const tla_reals unit = TLA_V(svd_lanes)(n, n, a, true, s, u, v, work, info);
    TLA_UNROLL_SHAPED
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SHAPED
        for (int j = 0; j < n; j++) r[i * n + j] = TLA_V(dot_of_rows)(n, u + i * n, v + j * n);
    }
#if TLA_IS_REAL
    if (proper && n > 0) TLA_V(make_proper_lanes)(n, u, v, s, r, work);
#else
    (void)proper;
#endif
    if (!h) return;
    TLA_UNROLL_SHAPED
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SHAPED
        for (int j = 0; j < n; j++) u[j] = tla_vscaled(s[j], v[i * n + j]);
        TLA_UNROLL_SHAPED
        for (int j = 0; j <= i; j++) {
            const tla_vector x = tla_vscaled(unit, TLA_V(dot_of_rows)(n, u, v + j * n));
            h[j * n + i] = tla_vconj(x);
            h[i * n + j] = TLA_V(real_if)(i == j, x);
        }
    }
}
