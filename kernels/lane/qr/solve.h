// One-thread least squares with a factor, in the steps of team/qr/solve.h.

// B is m x k and becomes Q'B; x may be b. qr changes during the call, and ends as it was.
TLA_INLINE void TLA_V(lane_qr_solve)(int m, int n, int k, tla_vector *qr, const tla_vector *tau, tla_mask info,
                                     tla_vector *b, tla_vector *x) {
    const tla_mask undetermined = (info == 0) & (TLA_V(first_dependent_lanes)(m, n, qr) != 0);
    for (int first = 0; first < k; first += TLA_QR_BLOCK) {
        const int count = tla_min(TLA_QR_BLOCK, k - first);
        tla_vector up[TLA_QR_BLOCK], unknowns[TLA_LANE_MAX_N];
        TLA_V(balanced_times_q)(m, n, qr, tau, true, b + first, k, count, up);
        for (int col = first; col < first + count; col++) {
            TLA_UNROLL_SMALL
            for (int i = 0; i < n; i++) unknowns[i] = b[i * k + col];
            TLA_V(solve_lanes)(n, 1, qr, TLA_UPPER, 0, info != 0, unknowns, unknowns);
            TLA_V(scale_entries)(b + col, k, m, up[col - first]);
            const tla_vector factor = tla_select(undetermined, TLA_V(nan)(), up[col - first]);
            TLA_UNROLL_SMALL
            for (int i = 0; i < n; i++) x[i * k + col] = tla_vmul(unknowns[i], factor);
        }
    }
}
