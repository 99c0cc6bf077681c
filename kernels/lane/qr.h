// One-thread least squares, for a matrix of one tile and one panel: m <= TLA_SUM_TILE and n <= TLA_QR_PANEL.

// The products of one column with `count` neighbouring columns of a, over `rows` rows, each summed from +0.
TLA_INLINE void TLA_V(column_sums)(TLA_V(run) column, TLA_V(run) a, int rows, int count, tla_vector *sums) {
    for (int i = 0; i < count; i++) sums[i] = tla_splat(0);
    TLA_V(subtract_dots)(sums, 1, count, a, 1, column, rows, 0);
    for (int i = 0; i < count; i++) sums[i] = tla_splat(0) - sums[i];
}

// Reflects the rows x cols block at a, whose rows are n apart, to clear its first column. Returns tau.
TLA_INLINE tla_vector TLA_V(reflect_lanes)(int rows, int cols, int n, tla_vector *a) {
    const TLA_V(run) below = {a + n, n};
    tla_vector sums[TLA_QR_PANEL];
    TLA_V(column_sums)(below, below, rows - 1, cols, sums);
    tla_mask unsafe = tla_splat_int(0);
    for (int col = 0; col < cols; col++) unsafe |= TLA_V(is_unsafe)(a[0], sums[col]);
    TLA_V(scaling) scaling = {tla_splat(1), tla_splat(1)};
    tla_bits largest = TLA_V(splat_bits)(-1);
    if (TLA_V(any)(unsafe)) {
        largest = TLA_V(splat_bits)(0);
        for (int i = 1; i < rows; i++) largest = TLA_V(larger)(largest, TLA_V(magnitude)(a[i * n]));
        const TLA_V(scaling) needed = TLA_V(column_scaling)(a[0], largest, rows);
        scaling.down = tla_select(unsafe, needed.down, scaling.down);
        scaling.up = tla_select(unsafe, needed.up, scaling.up);
        for (int i = 1; i < rows; i++) a[i * n] = tla_vmul(a[i * n], scaling.down);
        TLA_V(column_sums)(below, below, rows - 1, cols, sums);
    }
    const TLA_V(reflector) h = TLA_V(reflector_for)(a[0], largest, scaling, sums[0]);
    a[0] = h.beta;
    for (int i = 1; i < rows; i++) a[i * n] = tla_vmul(a[i * n], h.ratio);
    for (int col = 1; col < cols; col++) {
        const tla_vector weight = tla_vmul(h.tau, tla_vfma(h.ratio, sums[col], a[col]));
        a[col] -= weight;
        for (int i = 1; i < rows; i++) a[i * n + col] = tla_vfma(-a[i * n], weight, a[i * n + col]);
    }
    return h.tau;
}

// Overwrites the m x n matrix a and the m x k matrix b, and leaves X at the top of b. Returns the info.
TLA_INLINE tla_mask TLA_V(least_squares_lanes)(int m, int n, int k, tla_vector *a, tla_vector *b) {
    tla_vector r[TLA_QR_PANEL * TLA_QR_PANEL], gram[TLA_QR_PANEL * TLA_QR_PANEL], tau[TLA_QR_PANEL], y[TLA_QR_PANEL];
    const TLA_V(run) v = {a, n}, weights = {y, 1};
    for (int j = 0; j < n; j++) {
        tau[j] = TLA_V(reflect_lanes)(m - j, n - j, n, a + (j * n + j));
        for (int col = j; col < n; col++) {
            r[j * n + col] = a[j * n + col];
            a[j * n + col] = tla_splat(col == j ? 1 : 0);
        }
        TLA_V(column_sums)((TLA_V(run)){a + j, n}, v, m, j, gram + j * n);
    }
    for (int col = 0; col < k; col++) {
        TLA_V(column_sums)((TLA_V(run)){b + col, k}, v, m, n, y);
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < i; j++) y[i] = tla_vfma(-gram[i * n + j], y[j], y[i]);
            y[i] = tla_vmul(tau[i], y[i]);
        }
        TLA_V(subtract_dots)(b + col, k, n, (TLA_V(run)){a, 1}, n, weights, n, 0);
    }
    const tla_mask info = TLA_V(first_bad_divisor)(n, r);
    TLA_V(solve_lanes)(n, k, r, TLA_UPPER, 0, info != 0, b, b);
    return info;
}
