// One-thread least squares, for a matrix of one tile and one panel: m <= TLA_SUM_TILE, and n, k <= TLA_QR_PANEL.
//
//   1. Balance the columns of A and of B.
//   2. A = QR, one reflector at a time.
//   3. B = Q'B, with all reflectors as one block.
//   4. Solve RX = B, and scale X back.

// A GPU's kernels for the smallest problems are built for one shape, with TLA_M rows, and keep them in registers.
#ifdef TLA_M
#define TLA_UNROLL_SHAPED TLA_UNROLL
#else
#define TLA_UNROLL_SHAPED
#endif

// Balances the columns of a dense matrix, and keeps their scalings. Returns whether any has changed.
TLA_INLINE bool TLA_V(balance_lanes)(int rows, int cols, tla_vector *a, TLA_V(scaling) *scalings) {
    tla_mask changed = tla_splat_int(0);
    TLA_UNROLL_SHAPED
    for (int col = 0; col < cols; col++) {
        tla_vector largest = tla_splat(0);
        TLA_UNROLL_SHAPED
        for (int i = 0; i < rows; i++) largest = TLA_V(outweigh)(largest, a[i * cols + col]);
        scalings[col] = TLA_V(balancing)(largest);
        changed |= scalings[col].down != tla_splat(1);
    }
    if (!TLA_V(any)(changed)) return false;
    TLA_UNROLL_SHAPED
    for (int i = 0; i < rows * cols; i++) a[i] = tla_vmul(a[i], scalings[i % cols].down);
    return true;
}

// The products of one column with `count` neighbouring columns of a, over `rows` rows, each summed from +0.
TLA_INLINE void TLA_V(column_sums)(TLA_V(run) column, TLA_V(run) a, int rows, int count, tla_vector *sums) {
    TLA_UNROLL_SHAPED
    for (int i = 0; i < count; i++) sums[i] = tla_splat(0);
    TLA_V(subtract_dots)(sums, 1, count, a, 1, column, rows, 0);
    TLA_UNROLL_SHAPED
    for (int i = 0; i < count; i++) sums[i] = tla_splat(0) - sums[i];
}

// Reflects the rows x cols block at a, whose rows are n apart, to clear its first column. Returns tau.
TLA_INLINE tla_vector TLA_V(reflect_lanes)(int rows, int cols, int n, tla_vector *a) {
    const TLA_V(run) below = {a + n, n};
    tla_vector sums[TLA_QR_PANEL];
    TLA_V(column_sums)(below, below, rows - 1, cols, sums);
    const tla_mask unsafe = TLA_V(needs_scaling)(a[0], sums[0]);
    TLA_V(scaling) scaling = {tla_splat(1), tla_splat(1)};
    tla_bits largest = TLA_V(splat_bits)(-1);
    if (TLA_V(any)(unsafe)) {
        largest = TLA_V(splat_bits)(0);
        TLA_UNROLL_SHAPED
        for (int i = 1; i < rows; i++) largest = TLA_V(larger)(largest, TLA_V(magnitude)(a[i * n]));
        const TLA_V(scaling) needed = TLA_V(column_scaling)(a[0], largest, rows);
        scaling.down = tla_select(unsafe, needed.down, scaling.down);
        scaling.up = tla_select(unsafe, needed.up, scaling.up);
        TLA_UNROLL_SHAPED
        for (int i = 1; i < rows; i++) a[i * n] = tla_vmul(a[i * n], scaling.down);
        TLA_V(column_sums)(below, below, rows - 1, cols, sums);
    }
    const TLA_V(reflector) h = TLA_V(reflector_for)(a[0], largest, scaling, sums[0]);
    a[0] = h.beta;
    TLA_UNROLL_SHAPED
    for (int i = 1; i < rows; i++) a[i * n] = tla_vmul(a[i * n], h.ratio);
    TLA_UNROLL_SHAPED
    for (int col = 1; col < cols; col++) {
        const tla_vector weight = tla_vmul(h.tau, tla_vfma(h.ratio, sums[col], a[col]));
        a[col] -= weight;
        TLA_UNROLL_SHAPED
        for (int i = 1; i < rows; i++) a[i * n + col] = tla_vfma(-a[i * n], weight, a[i * n + col]);
    }
    return h.tau;
}

// Overwrites the m x n matrix a and the m x k matrix b, and leaves X at the top of b. Returns the info.
TLA_INLINE tla_mask TLA_V(least_squares_lanes)(int m, int n, int k, tla_vector *a, tla_vector *b) {
    tla_vector r[TLA_QR_PANEL * TLA_QR_PANEL], gram[TLA_QR_PANEL * TLA_QR_PANEL], tau[TLA_QR_PANEL], y[TLA_QR_PANEL];
    const TLA_V(run) v = {a, n}, weights = {y, 1};
    TLA_V(scaling) of_a[TLA_QR_PANEL], of_b[TLA_QR_PANEL];
    const bool a_changed = TLA_V(balance_lanes)(m, n, a, of_a), b_changed = TLA_V(balance_lanes)(m, k, b, of_b);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < n; j++) {
        tau[j] = TLA_V(reflect_lanes)(m - j, n - j, n, a + (j * n + j));
        TLA_UNROLL_SHAPED
        for (int col = j; col < n; col++) {
            r[j * n + col] = a[j * n + col];
            a[j * n + col] = tla_splat(col == j ? 1 : 0);
        }
    }
    TLA_UNROLL_SHAPED
    for (int col = 0; col < k; col++) {
        TLA_V(column_sums)(TLA_MAKE(TLA_V(run)){b + col, k}, v, m, n, y);
        TLA_UNROLL_SHAPED
        for (int i = 0; i < n; i++) {
            // Found this late, V'V takes no registers beyond one row if there is one column.
            if (col == 0) TLA_V(column_sums)(TLA_MAKE(TLA_V(run)){a + i, n}, v, m, i, gram + i * n);
            TLA_UNROLL_SHAPED
            for (int j = 0; j < i; j++) y[i] = tla_vfma(-gram[i * n + j], y[j], y[i]);
            y[i] = tla_vmul(tau[i], y[i]);
        }
        TLA_V(subtract_dots)(b + col, k, n, TLA_MAKE(TLA_V(run)){a, 1}, n, weights, n, 0);
    }
    const tla_mask info = TLA_V(first_bad_divisor)(n, r);
    TLA_V(solve_lanes)(n, k, r, TLA_UPPER, 0, info != 0, b, b);
    if (!a_changed && !b_changed) return info;
    TLA_UNROLL_SHAPED
    for (int i = 0; i < n * k; i++)
        b[i] = tla_select(info != 0, b[i], tla_vmul(tla_vmul(b[i], of_a[i / k].down), of_b[i % k].up));
    return info;
}
