// One-thread AV = BV diag(w), as team.h describes.

TLA_INLINE void TLA_V(make_adjoint_lanes)(int n, tla_vector *a) {
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = 0; j <= i; j++) {
            const tla_vector below = a[i * n + j];
            a[i * n + j] = tla_vconj(a[j * n + i]);
            a[j * n + i] = tla_vconj(below);
        }
    }
}

// Overwrites a with V, and b with its factor. `work` holds tla_eigh_work_size(n) elements. Returns the info.
TLA_INLINE tla_mask TLA_V(eigh_generalized_lanes)(int n, tla_vector *a, tla_vector *b, tla_reals *w, tla_vector *work) {
    tla_mask failed, info;
    TLA_V(lane_cholesky)(n, b, b, &failed);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = 0; j <= i; j++) {
            const tla_vector below = TLA_V(entry_of_part)(n, a, i, j);
            a[j * n + i] = tla_vconj(below);
            a[i * n + j] = below;
        }
    }
    TLA_ROLLED
    for (int side = 0; side < 2; side++) {
        if (side == 1) TLA_V(make_adjoint_lanes)(n, a);
        TLA_V(substitute_lanes)(n, n, b, TLA_LOWER, a);
    }
    TLA_V(lane_eigh)(n, a, w, a, work, &info);
    TLA_V(substitute_lanes)(n, n, b, TLA_LOWER | TLA_ADJOINT, a);
    TLA_UNROLL_JACOBI
    for (int j = 0; j < n; j++) TLA_V(orient_lanes)(n, TLA_MAKE(TLA_V(run)){a + j, n}, a + j);
    return tla_select_int(failed != 0, tla_splat_int(TLA_EIGH_NOT_DEFINITE), info);
}
