// One-thread Cholesky, A = LL'. The factor is the pair (l, info), and l may be a. Column by column, summing over k < j:
//
//   1. The root:  l_jj = sqrt(a_jj - sum of l_jk l_jk).
//   2. Below it:  l_ij = (a_ij - sum of l_ik l_jk) / l_jj.

// l becomes the lower triangle of a, or of its symmetric part.
TLA_LANE_FUNCTION void TLA_V(lower_triangle)(int n, const tla_vector *a, bool symmetrize, tla_vector *l) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j < i; j++) {
            l[i * n + j] = symmetrize ? TLA_V(symmetric_part)(a[i * n + j], a[j * n + i]) : a[i * n + j];
            l[j * n + i] = tla_splat(0);
        }
        l[i * n + i] = a[i * n + i];
    }
}

// Checks a lower triangle's diagonal, zeroes the columns from a failed one on, and returns the info.
TLA_LANE_FUNCTION tla_mask TLA_V(check_lanes)(int n, tla_vector *l) {
    tla_mask info = tla_splat_int(0);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) info = TLA_V(first_failure)(info, TLA_V(is_positive)(l[j * n + j]), j);
    if (!TLA_V(any)(info != 0)) return info;
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j <= i; j++)
            l[i * n + j] = tla_select((info != 0) & (info <= j + 1), tla_splat(0), l[i * n + j]);
    }
    return info;
}

// A triangle that no factorisation has made is *whole* if its diagonal is finite. If entry j, from 1, is the first
// there that is not positive, its info is n + j: no solve takes it, but an update does.
TLA_INLINE tla_mask TLA_V(is_whole_triangle)(int n, tla_mask info) {
    return (info == 0) | ((info > n) & (info <= 2 * n));
}

TLA_INLINE tla_mask TLA_V(triangle_info_lanes)(int n, const tla_vector *l) {
    tla_mask not_finite = tla_splat_int(0), not_positive = not_finite;
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        not_finite = TLA_V(first_failure)(not_finite, TLA_V(is_finite)(l[j * n + j]), j);
        not_positive = TLA_V(first_failure)(not_positive, l[j * n + j] > tla_splat(0), j);
    }
    return tla_select_int((not_finite != 0) | (not_positive == 0), not_finite, not_positive + n);
}

// A pivot that is not positive and finite leaves a root that is not either.
TLA_INLINE void TLA_V(cholesky_root)(int n, tla_vector *l, int j) {
    tla_vector *diagonal = l + j * n + j;
    const TLA_V(run) row = {l + j * n, 1};
    TLA_V(subtract_dots)(diagonal, n, 1, row, n, row, j, 0);
    *diagonal = tla_vsqrt(*diagonal);
}

TLA_INLINE void TLA_V(cholesky_below)(int n, tla_vector *l, int j) {
    const TLA_V(run) row = {l + j * n, 1}, below = {l + (j + 1) * n, 1};
    const tla_vector root = l[j * n + j];
    TLA_V(subtract_dots)(l + (j + 1) * n + j, n, n - j - 1, below, n, row, j, &root);
}

// Factors a lower triangle in place, and returns the info.
TLA_INLINE tla_mask TLA_V(cholesky_lanes)(int n, tla_vector *l) {
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        TLA_V(cholesky_root)(n, l, j);
        TLA_V(cholesky_below)(n, l, j);
    }
    return TLA_V(check_lanes)(n, l);
}

TLA_INLINE void TLA_V(lane_cholesky)(int n, const tla_vector *a, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, a, true, l);
    *info = TLA_V(cholesky_lanes)(n, l);
}

TLA_INLINE void TLA_V(lane_cholesky_lower)(int n, const tla_vector *a, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, a, false, l);
    *info = TLA_V(cholesky_lanes)(n, l);
}

TLA_INLINE void TLA_V(lane_cholesky_from)(int n, const tla_vector *given, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, given, false, l);
    *info = TLA_V(triangle_info_lanes)(n, l);
}

TLA_INLINE void TLA_V(lane_cho_solve)(int n, int k, const tla_vector *l, tla_mask info, const tla_vector *b,
                                      tla_vector *x) {
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER, TLA_LOWER | TLA_TRANSPOSED, info != 0, b, x);
}

TLA_INLINE void TLA_V(lane_tri_lower)(int n, int k, const tla_vector *l, tla_mask info, const tla_vector *b,
                                      tla_vector *x) {
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER, 0, info != 0, b, x);
}

TLA_INLINE void TLA_V(lane_tri_upper_t)(int n, int k, const tla_vector *l, tla_mask info, const tla_vector *b,
                                        tla_vector *x) {
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER | TLA_TRANSPOSED, 0, info != 0, b, x);
}

TLA_INLINE void TLA_V(lane_cho_logdet)(int n, const tla_vector *l, tla_mask info, tla_vector *logdet) {
    *logdet = TLA_V(log_of_square)(TLA_V(product_of_diagonal)(n, l), info != 0);
}
