// Symmetric eigenproblems by Jacobi's method, for one thread. It keeps the upper triangle of A.

// A GPU's registers hold both of the smallest matrices, if every index is a constant. A CPU's do not.
#if TLA_COOPERATIVE
#define TLA_UNROLL_JACOBI TLA_UNROLL_SMALL
#else
#define TLA_UNROLL_JACOBI
#endif

TLA_INLINE tla_vector *TLA_V(upper_entry)(int n, tla_vector *a, int i, int j) {
    return a + (tla_min(i, j) * n + tla_max(i, j));
}

// Returns the lanes where anything was rotated.
TLA_INLINE tla_mask TLA_V(sweep_lanes)(int n, tla_vector *a, tla_vector *v) {
    tla_mask rotated = tla_splat_int(0);
    TLA_UNROLL_JACOBI
    for (int sum = 1; sum <= 2 * n - 3; sum++) {
        TLA_UNROLL_JACOBI
        for (int p = tla_max(0, sum - n + 1), q = sum - p; p < q; p++, q--) {
            tla_vector *pp = a + (p * n + p), *pq = a + (p * n + q), *qq = a + (q * n + q);
            if (!TLA_V(any)(TLA_V(needs_rotation)(*pp, *pq, *qq))) continue;
            const TLA_V(jacobi_block) block = TLA_V(diagonalize)(*pp, *pq, *qq);
            TLA_UNROLL_JACOBI
            for (int k = 0; k < n; k++)
                TLA_V(rotate)(block.rotation, TLA_V(upper_entry)(n, a, k, p), TLA_V(upper_entry)(n, a, k, q));
            *pp = block.pp;
            *pq = block.pq;
            *qq = block.qq;
            TLA_UNROLL_JACOBI
            for (int k = 0; k < n; k++) TLA_V(rotate)(block.rotation, v + (p * n + k), v + (q * n + k));
            rotated |= block.rotated;
        }
    }
    return rotated;
}

// Diagonalizes a's upper triangle: w gets the diagonal, in no order, and v the eigenvectors in rows. Returns the lanes
// that were still rotating at the end.
TLA_INLINE tla_mask TLA_V(jacobi_lanes)(int n, tla_vector *a, tla_vector *w, tla_vector *v) {
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = 0; j < n; j++) v[i * n + j] = tla_splat(i == j ? 1 : 0);
    }
    tla_mask rotating;
    int sweeps = 0;
    do rotating = TLA_V(sweep_lanes)(n, a, v);
    while (TLA_V(any)(rotating) && ++sweeps < TLA_JACOBI_SWEEPS);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) w[i] = a[i * n + i];
    return rotating;
}

// The sum of the squares of unit * A off the diagonal.
TLA_INLINE tla_vector TLA_V(off_diagonal_lanes)(int n, const tla_vector *a, tla_vector unit) {
    tla_vector squares = tla_splat(0);
    TLA_UNROLL_JACOBI
    for (int j = 1; j < n; j++) {
        tla_vector column = tla_splat(0);
        TLA_UNROLL_JACOBI
        for (int i = 0; i < j; i++) column = TLA_V(add_square)(column, a[i * n + j], unit);
        squares = tla_vfma(tla_splat(2), column, squares);
    }
    return squares;
}

// A stable sort of w, which takes the rows of v along.
TLA_INLINE void TLA_V(sort_lanes)(int n, tla_vector *w, tla_vector *v) {
    TLA_UNROLL_JACOBI
    for (int last = 1; last < n; last++) {
        TLA_UNROLL_JACOBI
        for (int i = last; i > 0; i--) {
            const tla_mask descending = w[i - 1] > w[i];
            TLA_V(swap_where)(descending, w + i - 1, w + i);
            TLA_UNROLL_JACOBI
            for (int k = 0; k < n; k++) TLA_V(swap_where)(descending, v + ((i - 1) * n + k), v + (i * n + k));
        }
    }
}

// Eigenvalues w, ascending, and eigenvectors in the columns of v, of a's symmetric part. v may be a; work holds
// tla_eigh_work_size(n) elements.
TLA_LANE_FUNCTION void TLA_V(lane_eigh)(int n, const tla_vector *a, tla_vector *w, tla_vector *v, tla_vector *work,
                                        tla_mask *info) {
    const tla_vector zero = tla_splat(0);
    tla_bits largest = TLA_V(splat_bits)(0);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = i; j < n; j++) {
            work[i * n + j] = TLA_V(symmetric_part)(a[j * n + i], a[i * n + j]);
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(work[i * n + j]));
        }
    }
    const tla_mask finite = TLA_V(is_finite)(TLA_V(as_vector)(largest));
    const TLA_V(scaling) scaling = TLA_V(jacobi_scaling)(largest);
    const tla_vector unit = TLA_V(jacobi_unit)(largest);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = i; j < n; j++) work[i * n + j] = tla_select(finite, tla_vmul(work[i * n + j], scaling.down), zero);
    }

    const bool rotating = TLA_V(any)(TLA_V(jacobi_lanes)(n, work, w, v));
    const tla_vector left_over = rotating ? TLA_V(off_diagonal_lanes)(n, work, unit) : zero;
    TLA_V(sort_lanes)(n, w, v);

    TLA_V(survey) survey = TLA_V(new_survey)(unit);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_V(survey_next)(&survey, w[i]);
        w[i] = tla_select(finite, tla_vmul(w[i], scaling.up), TLA_V(nan)());
        tla_vector leading = zero;
        TLA_UNROLL_JACOBI
        for (int k = 0; k < n; k++) leading = TLA_V(leading)(leading, v[i * n + k]);
        TLA_UNROLL_JACOBI
        for (int k = 0; k < n; k++) work[k * n + i] = tla_select(leading < zero, zero - v[i * n + k], v[i * n + k]);
    }
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n * n; i++) v[i] = tla_select(finite, work[i], TLA_V(nan)());
    *info = tla_select_int(finite, TLA_V(eigh_info)(survey, n, left_over), tla_splat_int(TLA_EIGH_NOT_CONVERGED));
}
