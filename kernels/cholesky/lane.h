// One-thread Cholesky, A = LL'. The factor is the pair (l, info), and l may be a. Column by column, summing over k < j:
//
//   1. The root:  l_jj = sqrt(a_jj - sum of l_jk conj(l_jk)).
//   2. Below it:  l_ij = (a_ij - sum of l_ik conj(l_jk)) / l_jj.
//
// Step 2 is a substitution in the form TLA_FACTORING.

// A diagonal entry of the adjoint, or with TLA_REAL_DIAGONAL of the Hermitian part.
TLA_INLINE tla_vector TLA_V(mirrored_diagonal)(int form, tla_vector x) {
    return form & TLA_REAL_DIAGONAL ? TLA_V(from_real)(TLA_V(real_part)(x)) : tla_vconj(x);
}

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
    for (int j = 0; j < n; j++)
        info = TLA_V(first_failure)(info, TLA_V(is_positive)(TLA_V(real_part)(l[j * n + j])), j);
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
        not_finite = TLA_V(first_failure)(not_finite, TLA_RV(is_finite)(TLA_V(real_part)(l[j * n + j])), j);
        not_positive = TLA_V(first_failure)(not_positive, TLA_V(real_part)(l[j * n + j]) > tla_rsplat(0), j);
    }
    return tla_select_int((not_finite != 0) | (not_positive == 0), not_finite, not_positive + n);
}

// Makes a factor of a caller's triangle, and returns the info.
TLA_INLINE tla_mask TLA_V(adopt_lanes)(int n, tla_vector *l) {
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) l[j * n + j] = TLA_V(mirrored_diagonal)(TLA_REAL_DIAGONAL, l[j * n + j]);
    return TLA_V(triangle_info_lanes)(n, l);
}

// A pivot that is not positive and finite leaves a root that is not either.
TLA_INLINE tla_vector TLA_V(root_of_pivot)(tla_vector pivot) {
    return TLA_V(from_real)(tla_vsqrt(TLA_V(real_part)(pivot)));
}

// The block of columns from j on takes the terms of all before it.
TLA_INLINE void TLA_V(update_block_lanes)(int n, tla_vector *l, int j) {
    const int cols = tla_min(TLA_BLOCK_COLS, n - j);
    const TLA_V(grid) left = {l + j * n, n, 1}, mirrored = {l + j * n, 1, n};
    TLA_V(subtract_products)(l + (j * n + j), n, n - j, cols, &left, &mirrored, j);
    for (int col = j + 1; col < j + cols; col++)
        for (int row = j; row < col; row++) l[row * n + col] = tla_splat(0);
}

// Factors a lower triangle in place, and returns the info. The next matrices of `stream`, if there is one, arrive
// between the steps.
TLA_LANE_FUNCTION tla_mask TLA_V(cholesky_lanes)(int n, tla_vector *l, void *stream) {
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        const int first = TLA_V(solves_by_blocks)(n) ? j - j % TLA_BLOCK_COLS : 0;
        if (first > 0 && first == j) TLA_V(update_block_lanes)(n, l, j);
        tla_vector *diagonal = l + j * n + j;
        const TLA_V(run) row = {l + j * n + first, 1}, below = {l + (j + 1) * n + first, 1};
        TLA_V(subtract_formed_dots)(diagonal, n, 1, row, n, row, j - first, 0, TLA_CONJUGATED);
        const tla_vector root = TLA_V(root_of_pivot)(*diagonal);
        *diagonal = root;
        tla_read_ahead(stream);
        TLA_V(subtract_formed_dots)(diagonal + n, n, n - j - 1, below, n, row, j - first, &root,
                                    TLA_CONJUGATED | TLA_REAL_DIAGONAL);
        if (n > 16) tla_read_ahead(stream);
    }
    return TLA_V(check_lanes)(n, l);
}

TLA_INLINE void TLA_V(lane_cholesky)(int n, const tla_vector *a, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, a, true, l);
    *info = TLA_V(cholesky_lanes)(n, l, 0);
}

TLA_INLINE void TLA_V(lane_cholesky_lower)(int n, const tla_vector *a, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, a, false, l);
    *info = TLA_V(cholesky_lanes)(n, l, 0);
}

TLA_INLINE void TLA_V(lane_cholesky_from)(int n, const tla_vector *given, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, given, false, l);
    *info = TLA_V(adopt_lanes)(n, l);
}

TLA_INLINE void TLA_V(lane_cho_solve)(int n, int k, const tla_vector *l, tla_mask info, const tla_vector *b,
                                      tla_vector *x) {
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER, TLA_LOWER | TLA_ADJOINT, info != 0, b, x);
}

TLA_INLINE void TLA_V(lane_tri_lower)(int n, int k, const tla_vector *l, tla_mask info, const tla_vector *b,
                                      tla_vector *x) {
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER, 0, info != 0, b, x);
}

TLA_INLINE void TLA_V(lane_tri_upper_t)(int n, int k, const tla_vector *l, tla_mask info, const tla_vector *b,
                                        tla_vector *x) {
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER | TLA_ADJOINT, 0, info != 0, b, x);
}

TLA_INLINE void TLA_V(lane_cho_logdet)(int n, const tla_vector *l, tla_mask info, tla_reals *logdet) {
    *logdet = TLA_V(log_of_square)(TLA_V(product_of_diagonal)(n, l), info != 0);
}

#include "lane_update.h"

// The gradients, in the order of gradients.h.

// Y = L'X, for X and Y of n x k. With TLA_LOWER for `form`, both are triangles.
TLA_INLINE void TLA_V(times_factor_lanes)(int n, int k, const tla_vector *l, const tla_vector *x, int form,
                                          tla_vector *y) {
    // The terms with the zeros of L' leave +0, or a NaN. Those of each row continue those of the row above.
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const int above = i > 0 ? tla_range_of(form, i - 1, k).to : 0;
        TLA_UNROLL_SMALL
        for (int j = 0; j < tla_range_of(form, i, k).to; j++)
            y[i * k + j] = j < above ? tla_vfma(tla_splat(0), x[(i - 1) * k + j], y[(i - 1) * k + j]) : tla_splat(0);
    }
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        tla_vector negated[TLA_LANE_MAX_N];
        TLA_UNROLL_SMALL
        for (int below = 0; below < n - i; below++) negated[below] = tla_vneg(tla_vconj(l[(i + below) * n + i]));
        const TLA_V(run) columns_of_x = {x + i * k, k}, column = {negated, 1};
        TLA_V(subtract_formed_dots)(y + i * k, 1, tla_range_of(form, i, k).to, columns_of_x, 1, column, n - i, 0,
                                    TLA_COMMUTED);
    }
}

// The triangle `form` of m becomes the adjoint of the other.
TLA_INLINE void TLA_V(mirror_lanes)(int n, int form, tla_vector *m) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const tla_range own = tla_range_of(form | TLA_UNIT, i, n);
        TLA_UNROLL_SMALL
        for (int j = own.from; j < own.to; j++) m[i * n + j] = tla_vconj(m[j * n + i]);
        m[i * n + i] = TLA_V(mirrored_diagonal)(form, m[i * n + i]);
    }
}

// The lower triangle of s becomes that of L^-T M L^-1.
TLA_INLINE void TLA_V(factor_gradient_lanes)(int n, const tla_vector *l, const tla_vector *dl, tla_vector *s) {
    TLA_V(times_factor_lanes)(n, n, l, dl, TLA_LOWER, s);
    TLA_V(mirror_lanes)(n, TLA_UPPER | TLA_REAL_DIAGONAL, s);
    TLA_V(substitute_lanes)(n, n, l, TLA_LOWER | TLA_ADJOINT, s);
    TLA_V(mirror_lanes)(n, TLA_LOWER, s);
    TLA_UNROLL_SMALL
    for (int done = 0; done < n; done++) {
        const int i = n - 1 - done;
        const TLA_V(run) solved = {s + (n - 1) * n, -n}, column = {l + ((n - 1) * n + i), -n};
        TLA_V(subtract_formed_dots)(s + i * n, 1, i + 1, solved, 1, column, done, l + (i * n + i),
                                    TLA_COMMUTED | TLA_CONJUGATED);
    }
}

// dA += S / 2, from S's lower triangle. If only A's lower triangle was read, it gets the upper one's share.
TLA_INLINE void TLA_V(add_half_lanes)(int n, const tla_vector *s, bool symmetrized, tla_mask failed, tla_vector *da) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j <= i; j++) {
            const tla_reals share = tla_rsplat(symmetrized || j == i ? TLA_LITERAL(0.5) : 1);
            const tla_vector entry = j == i ? TLA_V(mirrored_diagonal)(TLA_REAL_DIAGONAL, s[i * n + j]) : s[i * n + j];
            TLA_V(add_unless)(failed, share, entry, da + (i * n + j));
            if (symmetrized && j < i) TLA_V(add_unless)(failed, share, tla_vconj(entry), da + (j * n + i));
        }
    }
}
