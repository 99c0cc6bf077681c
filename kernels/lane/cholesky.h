// One-thread Cholesky. The factor is the pair (l, info), and l may be a.

// l becomes the lower triangle of a, or of its symmetric part.
TLA_INLINE void TLA_V(lower_triangle)(int n, const tla_vector *a, bool symmetrize, tla_vector *l) {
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

// Factors a lower triangle in place or, without `factor`, only checks it. Returns the info.
TLA_INLINE tla_mask TLA_V(cholesky_lanes)(int n, tla_vector *l, const bool factor, tla_stream *ahead) {
    tla_mask info = tla_splat_int(0);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        tla_vector *column = l + j * n + j;
        const TLA_V(run) row = {l + j * n, 1};
        tla_read_ahead(ahead);
        if (factor) TLA_V(subtract_dots)(column, n, n - j, row, n, row, j);
        info = TLA_V(first_failure)(info, TLA_V(is_positive)(column[0]), j);
        const tla_vector root = factor ? tla_vsqrt(column[0]) : column[0];
        if (n > 16) tla_read_ahead(ahead);
        column[0] = tla_select(info != 0, tla_splat(0), root);
        TLA_UNROLL_SMALL
        for (int i = 1; i < n - j; i++)
            column[i * n] = tla_select(info != 0, tla_splat(0), factor ? column[i * n] / root : column[i * n]);
    }
    return info;
}

TLA_INLINE void TLA_V(lane_cholesky)(int n, const tla_vector *a, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, a, true, l);
    *info = TLA_V(cholesky_lanes)(n, l, true, 0);
}

TLA_INLINE void TLA_V(lane_cholesky_lower)(int n, const tla_vector *a, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, a, false, l);
    *info = TLA_V(cholesky_lanes)(n, l, true, 0);
}

TLA_INLINE void TLA_V(lane_cholesky_from)(int n, const tla_vector *given, tla_vector *l, tla_mask *info) {
    TLA_V(lower_triangle)(n, given, false, l);
    *info = TLA_V(cholesky_lanes)(n, l, false, 0);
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
