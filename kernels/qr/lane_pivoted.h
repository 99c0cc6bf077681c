// QR with column pivoting: the arithmetic that both forms share, and the one for one thread. pivoted.h has the steps.

#define TLA_HEADROOM 18  // bits above a lifted entry for the number of rows

// The exponent by which each balanced column is lifted: as high as sums of squares allow, so that little of the column
// is lost when they underflow. One power of two takes the least subnormals only part of the way.
TLA_INLINE tla_bits TLA_V(lift_of)(tla_reals largest) {
    const tla_reals balanced = tla_rvmul(largest, TLA_V(balancing)(largest).down);
    const tla_bits exponent = TLA_V(exponent)(tla_rselect(largest == tla_rsplat(0), tla_rsplat(1), balanced));
    return TLA_V(clamp)(TLA_BIAS / 2 - TLA_HEADROOM - exponent, TLA_BIAS - 1);
}

// What is left of a column is *faint* if its squares come near underflow even so. They are then summed with a further
// boost, and kept negated, which also counts as spoilt. The column itself is boosted only when it is the pivot.
#define TLA_BOOST (TLA_BIAS - 1 - TLA_HEADROOM - TLA_FRACTION_BITS)

TLA_INLINE tla_mask TLA_V(is_faint)(tla_reals squares) {
    return squares < tla_rsplat(TLA_P(power_of_two)(2 * TLA_FRACTION_BITS - TLA_BIAS));
}

// The boost that goes with a kept sum of squares.
TLA_INLINE TLA_V(scaling) TLA_V(boosting)(tla_reals squares) {
    const tla_bits boost =
        TLA_V(select_bits)(squares < tla_rsplat(0), TLA_V(splat_bits)(TLA_BOOST), TLA_V(splat_bits)(0));
    const TLA_V(scaling) scaling = {TLA_V(power_of_two)(boost), TLA_V(power_of_two)(-boost)};
    return scaling;
}

// An integer that orders as a column's norm does, given the kept sum of its squares.
TLA_INLINE tla_bits TLA_V(column_key)(tla_reals squares, tla_reals largest) {
    const tla_bits least_fully_lifted = TLA_V(splat_bits)(-TLA_BIAS - TLA_HEADROOM);
    const tla_bits scale = TLA_V(larger)(TLA_V(true_exponent)(largest), least_fully_lifted) +
                           TLA_V(exponent)(TLA_V(boosting)(squares).up) + (TLA_BIAS + TLA_FRACTION_BITS + TLA_BOOST);
    const tla_bits key = (TLA_RV(magnitude)(squares) >> 2) + (scale << (TLA_FRACTION_BITS - 1));
    return TLA_V(select_bits)(squares == tla_rsplat(0), TLA_V(splat_bits)(0), key);
}

// squares - |x|^2.
TLA_INLINE tla_reals TLA_V(less_squared)(tla_vector x, tla_reals squares) {
    return TLA_V(real_part)(tla_vfnma(tla_vconj(x), x, TLA_V(from_real)(squares)));
}

// Whether cancellation has taken half the digits of a sum of squares since it was `summed`.
TLA_INLINE tla_mask TLA_V(is_spoilt)(tla_reals squares, tla_reals summed) {
    return TLA_V(plain_mask)(squares < tla_rvmul(tla_rsplat(tla_sqrt(TLA_EPSILON)), summed));
}

// For a pivot whose head and x have had their boost.
TLA_INLINE TLA_V(reflector) TLA_V(lifted_reflector)(tla_vector head, tla_reals squares, TLA_V(scaling) boost) {
    TLA_V(reflector) h = TLA_V(unscaled_reflector)(head, squares, 0);
    h.beta = tla_rvmul(h.beta, boost.up);
    return h;
}

// The sum of squares to keep for a column, from row j on.
TLA_INLINE tla_reals TLA_V(remaining_squares_lanes)(int m, int n, tla_vector *column, int j) {
    const TLA_V(run) entries = {column, n};
    tla_vector sum;
    TLA_V(column_sums)(entries, entries, TLA_MAKE(tla_range){j, m}, 1, &sum);
    const tla_reals squares = TLA_V(real_part)(sum);
    const tla_mask faint = TLA_V(is_faint)(squares);
    if (!TLA_V(any)(faint)) return squares;
    const TLA_V(scaling) boost = TLA_V(boosting)(tla_rselect(faint, tla_rsplat(-1), squares));
    TLA_V(scale_entries)(column + j * n, n, m - j, boost.down);
    TLA_V(column_sums)(entries, entries, TLA_MAKE(tla_range){j, m}, 1, &sum);
    TLA_V(scale_entries)(column + j * n, n, m - j, boost.up);
    return tla_rselect(faint, -TLA_V(real_part)(sum), squares);
}

// Swaps column j of a dense matrix with each lane's column `other`.
TLA_INLINE void TLA_V(swap_columns_lanes)(int rows, int cols, tla_vector *a, int j, tla_mask other) {
    for (int lane = 0; lane < TLA_WIDTH; lane++) {
        tla_vector *p = a + j, *q = a + TLA_V(int_lane_at)(&other, lane);
        for (int i = 0; i < rows * cols; i += cols) {
            const tla_entry kept = TLA_V(entry_in_lane)(p + i, lane);
            TLA_V(put_in_lane)(p + i, lane, TLA_V(entry_in_lane)(q + i, lane));
            TLA_V(put_in_lane)(q + i, lane, kept);
        }
    }
}

// `state` has three rows of n: the columns' largest magnitudes, their remaining squares, and those as last summed.
TLA_INLINE tla_mask TLA_V(choose_column_lanes)(int m, int n, tla_vector *a, int j, tla_reals *state) {
    tla_reals *squares = state + n, *summed = squares + n;
    tla_bits best = TLA_V(splat_bits)(-1);
    tla_mask pivot = tla_splat_int(j);
    for (int col = j; col < n; col++) {
        const tla_mask spoilt = TLA_V(is_spoilt)(squares[col], summed[col]);
        if (TLA_V(any)(spoilt)) {
            const tla_reals fresh = TLA_V(remaining_squares_lanes)(m, n, a + col, j);
            squares[col] = tla_rselect(spoilt, fresh, squares[col]);
            summed[col] = tla_rselect(spoilt, fresh, summed[col]);
        }
        const tla_bits key = TLA_V(column_key)(squares[col], state[col]);
        pivot = tla_select_int(key > best, tla_splat_int(col), pivot);
        best = TLA_V(larger)(key, best);
    }
    return pivot;
}

// Clears column j below its diagonal, and takes row j out of the later columns' squares. Returns tau.
TLA_INLINE tla_vector TLA_V(reflect_all_lanes)(int m, int n, tla_vector *a, int j, tla_reals *squares) {
    tla_vector *head = a + (j * n + j), sums[TLA_LANE_MAX_N];
    const TLA_V(scaling) boost = TLA_V(boosting)(squares[j]);
    if (TLA_V(any)(boost.down != tla_rsplat(1))) TLA_V(scale_entries)(head, n, m - j, boost.down);
    for (int col = j; col < n; col += TLA_QR_PANEL)
        TLA_V(column_sums)(TLA_MAKE(TLA_V(run)){a + j, n}, TLA_MAKE(TLA_V(run)){a + col, n},
                           TLA_MAKE(tla_range){j + 1, m}, tla_min(TLA_QR_PANEL, n - col), sums + (col - j));
    const TLA_V(reflector) h = TLA_V(lifted_reflector)(*head, TLA_V(real_part)(sums[0]), boost);
    *head = TLA_V(from_real)(h.beta);
    tla_vector *weights = sums;
    for (int col = 1; col < n - j; col++) {
        weights[col] = TLA_V(column_weight)(h.tau, h.ratio, head[col], sums[col]);
        head[col] = TLA_V(add_scaled)(tla_rsplat(-1), weights[col], head[col]);
        squares[j + col] = TLA_V(less_squared)(head[col], squares[j + col]);
    }
    for (int i = 1; i < m - j; i++) {
        tla_vector *row = head + i * n;
        const tla_vector v = row[0] = tla_vmul(row[0], h.ratio);
        for (int col = 1; col < n - j; col++) row[col] = tla_vfnma(v, weights[col], row[col]);
    }
    return h.tau;
}

// Overwrites the m x n matrix a with its factor, and returns the info.
TLA_INLINE tla_mask TLA_V(qr_pivoted_lanes)(int m, int n, tla_vector *a, tla_vector *tau, tla_mask *order) {
    tla_reals state[3 * TLA_LANE_MAX_N];
    TLA_V(balance_lanes)(m, n, a, state);
    for (int col = 0; col < n; col++) {
        TLA_V(scale_entries)(a + col, n, m, TLA_V(power_of_two)(TLA_V(lift_of)(state[col])));
        state[n + col] = tla_rsplat(0);  // which counts as spoilt
        state[2 * n + col] = tla_rsplat(1);
        order[col] = tla_splat_int(col);
    }
    for (int j = 0; j < tla_min(m, n); j++) {
        const tla_mask pivot = TLA_V(choose_column_lanes)(m, n, a, j, state), displaced = order[j];
        TLA_V(swap_columns_lanes)(m, n, a, j, pivot);
        TLA_RV(swap_columns_lanes)(3, n, state, j, pivot);
        for (int col = j + 1; col < n; col++) {
            order[j] = tla_select_int(pivot == col, order[col], order[j]);
            order[col] = tla_select_int(pivot == col, displaced, order[col]);
        }
        tau[j] = TLA_V(reflect_all_lanes)(m, n, a, j, state + n);
    }
    for (int col = 0; col < n; col++)
        TLA_V(scale_entries)(a + col, n, tla_min(col + 1, m), TLA_V(power_of_two)(-TLA_V(lift_of)(state[col])));
    return TLA_V(restore_lanes)(m, n, a, state);
}
