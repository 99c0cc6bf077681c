// Functions of a symmetric matrix for one thread, in the order of team.h and gradients.h. They have the team's bits up
// to n = TLA_EIGH_JACOBI_MAX_N.

#if TLA_IS_REAL
#include "scalars.h"
#endif

// Leaves the eigenpairs in w and v, and the function's values in `values`. Returns the lanes that have failed.
TLA_INLINE tla_mask TLA_V(evaluate_lanes)(int n, const tla_vector *a, TLA_RV(function) function, bool for_gradient,
                                          tla_reals *w, tla_reals *values, tla_vector *v, tla_vector *work) {
    tla_mask info;
    TLA_V(lane_eigh)(n, a, w, v, work, &info);
    const tla_mask converged = (info & tla_splat_int(TLA_EIGH_NOT_CONVERGED)) == 0;
    const tla_reals ends = n > 0 ? TLA_RV(outweigh)(tla_rvabs(w[0]), w[n - 1]) : tla_rsplat(0);
    tla_mask failed = tla_splat_int(0);
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        w[i] = tla_rselect(converged, TLA_RV(into_domain)(function, w[i], n, ends), TLA_RV(nan)());
        values[i] = TLA_RV(value_at)(function, w[i], for_gradient);
        failed |= TLA_RV(is_finite)(values[i]) == 0;
    }
    return failed;
}

// f may be a. `work` holds tla_symmetric_function_work_size(n) elements.
TLA_INLINE void TLA_V(lane_symmetric_function)(int n, const tla_vector *a, int function, tla_real power, tla_vector *f,
                                               tla_vector *work, tla_mask *info) {
    tla_vector *v = TLA_V(carve_lanes)(&work, n * n);
    tla_reals *w = TLA_V(carve_real_lanes)(&work, n), *values = TLA_V(carve_real_lanes)(&work, n);
    const TLA_RV(function) chosen = {function, power};
    const tla_mask failed = TLA_V(evaluate_lanes)(n, a, chosen, false, w, values, v, work);
    TLA_UNROLL_JACOBI
    for (int j = 0; j < n; j++) {
        TLA_UNROLL_JACOBI
        for (int k = 0; k < n; k++) work[k] = tla_vconj(tla_vscaled(values[k], v[j * n + k]));
        TLA_UNROLL_JACOBI
        for (int i = j; i < n; i++) {
            const TLA_V(run) row = {v + i * n, 1}, scaled = {work, 1};
            const tla_vector entry = TLA_V(add_dot)(tla_splat(0), row, scaled, n);
            f[j * n + i] = tla_vconj(entry);
            f[i * n + j] = TLA_V(real_if)(i == j, entry);
        }
    }
    *info = tla_select_int(failed, tla_splat_int(1), tla_splat_int(0));
}

// This overwrites df.
TLA_INLINE void TLA_V(function_backward_lanes)(int n, const tla_vector *a, TLA_RV(function) function, tla_vector *df,
                                               tla_vector *da, tla_vector *work) {
    tla_vector *v = TLA_V(carve_lanes)(&work, n * n);
    tla_reals *w = TLA_V(carve_real_lanes)(&work, n), *values = TLA_V(carve_real_lanes)(&work, n);
    TLA_V(evaluate_lanes)(n, a, function, true, w, values, v, work);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            const tla_vector below = TLA_V(entry_of_part)(n, df, i, j);
            work[j * n + i] = tla_vconj(below);
            work[i * n + j] = below;
        }
    TLA_V(lane_matmul)(n, n, n, work, v, df, TLA_SET);
    TLA_V(lane_matmul)(n, n, n, v, df, work, TLA_SET | TLA_ADJOINT_A);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            const tla_reals weight = TLA_RV(divided_difference)(function, w[i], values[i], w[j], values[j]);
            work[i * n + j] = tla_vscaled(weight, work[i * n + j]);
            if (j < i) work[j * n + i] = tla_vscaled(weight, work[j * n + i]);
        }
    TLA_V(lane_matmul)(n, n, n, work, v, df, TLA_SET | TLA_ADJOINT_B);
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            const TLA_V(run) row = {v + i * n, 1}, column = {df + j, n};
            const tla_vector term = TLA_V(add_dot)(tla_splat(0), row, column, n);
            da[i * n + j] = tla_vadd(da[i * n + j], TLA_V(real_if)(i == j, term));
            if (j < i) da[j * n + i] = tla_vadd(da[j * n + i], tla_vconj(term));
        }
}
