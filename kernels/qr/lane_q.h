// Products with the Q of a factor. They use the factor's upper triangle as scratch, and restore it.

TLA_INLINE tla_mask TLA_V(lacks_q_lanes)(int m, int n, const tla_vector *a, const tla_vector *tau, tla_mask info) {
    tla_vector blamed = TLA_V(nan)();
    for (int j = 0; j < n && m > 0; j++) blamed = tla_select(info == j + 1, a[tla_min(j, m - 1) * n + j], blamed);
    return TLA_V(has_q)(info, blamed, TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){tau, 1}, tla_min(m, n))) == 0;
}

// X = QX or Q'X, for k columns whose rows are `step` apart. Where X starts as the identity, a block of reflectors skips
// the columns on its left.
// NOLINTNEXTLINE(readability-non-const-parameter): a changes during the call
TLA_LANE_FUNCTION void TLA_V(times_q_lanes)(int m, int n, tla_vector *a, const tla_vector *tau, bool adjoint,
                                            bool of_identity, tla_vector *x, int step, int k) {
    const int r = tla_min(m, n), panels = tla_ceil_div(r, TLA_QR_PANEL);
    tla_vector kept[TLA_QR_PANEL * TLA_QR_PANEL], gram[TLA_QR_PANEL * TLA_QR_PANEL];
    TLA_UNROLL_SHAPED
    for (int done = 0; done < panels; done++) {
        const int first = (adjoint ? done : panels - 1 - done) * TLA_QR_PANEL, left = of_identity ? first : 0;
        const TLA_V(lane_block) h = {m, n, first, tla_min(TLA_QR_PANEL, r - first), a, tau + first, gram};
        TLA_V(expose_lanes)(h, false, kept);
        TLA_UNROLL_SHAPED
        for (int col = left; col < k; col++) TLA_V(apply_lanes)(h, adjoint, col == left, x + col, step, m);
        TLA_V(expose_lanes)(h, true, kept);
    }
}

// Q's first k columns.
TLA_LANE_FUNCTION void TLA_V(form_q_lanes)(int m, int n, int k, tla_vector *a, const tla_vector *tau, tla_vector *q) {
    TLA_V(identity_lanes)(m, k, q);
    TLA_V(times_q_lanes)(m, n, a, tau, false, true, q, k, k);
}

// As times_q_lanes, after balancing the columns. `up` gets the factors that scale them back.
TLA_INLINE void TLA_V(balanced_times_q)(int m, int n, tla_vector *a, const tla_vector *tau, bool adjoint, tla_vector *x,
                                        int step, int k, tla_reals *up) {
    for (int col = 0; col < k; col++) {
        const TLA_V(run) column = {x + col, step};
        const TLA_V(scaling) scaling = TLA_V(balancing)(TLA_V(largest_of_run)(column, m));
        TLA_V(scale_entries)(x + col, step, m, scaling.down);
        up[col] = scaling.up;
    }
    TLA_V(times_q_lanes)(m, n, a, tau, adjoint, false, x, step, k);
}

// X = QB or Q'B, with B and X m x k; x may be b. qr changes during the call, and ends as it was.
TLA_INLINE void TLA_V(lane_qr_apply)(int m, int n, int k, tla_vector *qr, const tla_vector *tau, tla_mask info,
                                     const tla_vector *b, tla_vector *x, int transposed) {
    TLA_V(copy_entries)(m * k, b, x);
    for (int first = 0; first < k; first += TLA_QR_BLOCK) {
        const int count = tla_min(TLA_QR_BLOCK, k - first);
        tla_vector *strip = x + first;
        tla_reals up[TLA_QR_BLOCK];
        TLA_V(balanced_times_q)(m, n, qr, tau, transposed != 0, strip, k, count, up);
        for (int col = 0; col < count; col++) TLA_V(scale_entries)(strip + col, k, m, up[col]);
    }
    TLA_V(zero_where)(TLA_V(lacks_q_lanes)(m, n, qr, tau, info), m * k, x);
}

// Least squares with a factor, in the steps of team.h's qr_solve. B is m x k and becomes Q'B; x may be b. qr changes
// during the call, and ends as it was.
TLA_INLINE void TLA_V(lane_qr_solve)(int m, int n, int k, tla_vector *qr, const tla_vector *tau, tla_mask info,
                                     tla_vector *b, tla_vector *x) {
    const tla_mask undetermined = (info == 0) & (TLA_V(first_dependent_lanes)(m, n, qr) != 0);
    for (int first = 0; first < k; first += TLA_QR_BLOCK) {
        const int count = tla_min(TLA_QR_BLOCK, k - first);
        tla_reals up[TLA_QR_BLOCK];
        tla_vector unknowns[TLA_LANE_MAX_N];
        TLA_V(balanced_times_q)(m, n, qr, tau, true, b + first, k, count, up);
        for (int col = first; col < first + count; col++) {
            TLA_UNROLL_SMALL
            for (int i = 0; i < n; i++) unknowns[i] = b[i * k + col];
            TLA_V(solve_lanes)(n, 1, qr, TLA_UPPER, 0, info != 0, unknowns, unknowns);
            TLA_V(scale_entries)(b + col, k, m, up[col - first]);
            const tla_reals factor = tla_rselect(undetermined, TLA_RV(nan)(), up[col - first]);
            TLA_UNROLL_SMALL
            for (int i = 0; i < n; i++) x[i * k + col] = tla_vscaled(factor, unknowns[i]);
        }
    }
}
