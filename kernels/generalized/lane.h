// One-thread AV = BV diag(w), as team.h describes.

// Overwrites a with V, and b with its factor. `work` holds tla_eigh_work_size(n) elements. Returns the info.
TLA_INLINE tla_mask TLA_V(eigh_generalized_lanes)(int n, tla_vector *a, tla_vector *b, tla_vector *w,
                                                  tla_vector *work) {
    tla_mask failed, info;
    TLA_V(lane_cholesky)(n, b, b, &failed);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = 0; j <= i; j++) a[i * n + j] = a[j * n + i] = TLA_V(symmetric_part)(a[i * n + j], a[j * n + i]);
    }
    TLA_ROLLED
    for (int side = 0; side < 2; side++) {
        TLA_UNROLL_JACOBI
        for (int i = 0; i < n; i++) {
            TLA_UNROLL_JACOBI
            for (int j = 0; j < i; j++) TLA_V(swap_where)(tla_splat_int(side) != 0, a + (i * n + j), a + (j * n + i));
        }
        TLA_V(substitute_lanes)(n, n, b, TLA_LOWER, a);
    }
    TLA_V(lane_eigh)(n, a, w, a, work, &info);
    TLA_V(substitute_lanes)(n, n, b, TLA_LOWER | TLA_TRANSPOSED, a);
    TLA_UNROLL_JACOBI
    for (int j = 0; j < n; j++) {
        tla_vector leading = tla_splat(0);
        TLA_UNROLL_JACOBI
        for (int i = 0; i < n; i++) leading = TLA_V(leading)(leading, a[i * n + j]);
        TLA_UNROLL_JACOBI
        for (int i = 0; i < n; i++)
            a[i * n + j] = tla_select(leading < tla_splat(0), tla_splat(0) - a[i * n + j], a[i * n + j]);
    }
    return tla_select_int(failed != 0, tla_splat_int(TLA_EIGH_NOT_DEFINITE), info);
}
