// One-thread PA = LU, in Crout's order: step j finishes column j of L and then row j of U, each entry as one dot
// product. The factor is the triple (lu, piv, info), and lu may be a. In every form of LU, the entry of L is the first
// factor of its term.

// Up to this n, a lane's swaps go by constant indices, which keep its matrix in registers.
#define TLA_SMALL_LANE_N 8

// What a pivot's column is divided by. A zero pivot stands over zeros, and divides nothing.
TLA_INLINE tla_vector TLA_V(unless_zero)(tla_vector pivot) {
    return tla_select(TLA_V(is_nonzero)(pivot), pivot, TLA_V(one)());
}

#if !TLA_IS_REAL && TLA_WIDTH > 1
// x with one lane of y, a constant. GCC makes a blend only of a shuffle.
TLA_INLINE tla_reals TLA_V(with_lane_of)(tla_reals x, tla_reals y, const int lane) {
#if TLA_GCC_X86
    return TLA_RV(shuffle)(x, y, tla_lanes() + ((tla_lanes() == lane) & TLA_WIDTH));
#else
    return tla_rselect(tla_lanes() == lane, y, x);
#endif
}

// A swap in whole vectors, which the next loads need not wait for. Row j collects a lane from each of the others.
TLA_INLINE void TLA_V(swap_by_blending)(int k, tla_vector *x, int j, tla_mask other) {
    tla_reals *own = (tla_reals *)(x + j * k), *others[TLA_WIDTH];
    TLA_UNROLL
    for (int lane = 0; lane < TLA_WIDTH; lane++) others[lane] = (tla_reals *)(x + TLA_V(int_lane_at)(&other, lane) * k);
    for (int col = 0; col < k * TLA_PARTS; col++) {
        const tla_reals old = own[col];
        tla_reals raised = old;
        TLA_UNROLL
        for (int lane = 0; lane < TLA_WIDTH; lane++) {
            const tla_reals theirs = others[lane][col];
            others[lane][col] = TLA_V(with_lane_of)(theirs, old, lane);
            raised = TLA_V(with_lane_of)(raised, theirs, lane);
        }
        own[col] = raised;
    }
}
#endif

// Swaps row j of the n x k matrix x with each lane's row `other`, which is in [least, n).
TLA_INLINE void TLA_V(swap_lanes)(int n, int k, tla_vector *x, int j, tla_mask other, int least) {
#if !TLA_IS_REAL && TLA_WIDTH > 1
    if (n - least > TLA_WIDTH) {
        if (TLA_V(any)(other != j)) TLA_V(swap_by_blending)(k, x, j, other);
        return;
    }
#endif
    if (n <= TLA_SMALL_LANE_N) {
        TLA_UNROLL_SMALL
        for (int i = least; i < n; i++) {
            if (i == j) continue;
            TLA_UNROLL_SMALL
            for (int col = 0; col < k; col++) TLA_V(swap_where)(other == i, x + (j * k + col), x + (i * k + col));
        }
        return;
    }
    if (TLA_WIDTH > 1 && !TLA_V(any)(other != j)) return;  // a vector is slow to read after a store to one lane
    for (int lane = 0; lane < TLA_WIDTH; lane++) {
        tla_real *p = (tla_real *)(x + j * k) + lane,
                 *q = (tla_real *)(x + TLA_V(int_lane_at)(&other, lane) * k) + lane;
        TLA_SCALAR_LOOP
        for (int col = 0; col < k * TLA_PARTS * TLA_WIDTH; col += TLA_WIDTH) {
            const tla_real kept = p[col];
            p[col] = q[col];
            q[col] = kept;
        }
    }
}

TLA_INLINE tla_mask TLA_V(pivot_lanes)(int n, const tla_vector *a, int j) {
    tla_bits largest = TLA_V(pivot_key)(a[j * n + j]);
    tla_mask pivot = tla_splat_int(j);
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++) {
        const tla_bits key = TLA_V(pivot_key)(a[i * n + j]);
        pivot = tla_select_int(key > largest, tla_splat_int(i), pivot);
        largest = TLA_V(larger)(key, largest);
    }
    return pivot;
}

// Factors in place, and returns the info. The next matrices of `stream`, if there is one, arrive between the steps.
TLA_LANE_FUNCTION tla_mask TLA_V(lu_lanes)(int n, tla_vector *lu, tla_mask *piv, void *stream) {
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        tla_vector *diagonal = lu + j * n + j;
        const TLA_V(run) left = {lu + j * n, 1}, above = {lu + j, n}, above_next = {lu + j + 1, n};

        // Column j takes the terms of all columns before it.
        TLA_V(subtract_dots)(diagonal, n, n - j, left, n, above, j, 0);
        tla_read_ahead(stream);

        // Its pivot is raised, and divides it.
        const tla_mask pivot = TLA_V(pivot_lanes)(n, lu, j);
        TLA_V(swap_lanes)(n, n, lu, j, pivot, j);
        const TLA_V(divisor) divisor = TLA_V(divisor_of)(TLA_V(unless_zero)(*diagonal));
        TLA_UNROLL_SMALL
        for (int i = 1; i < n - j; i++) diagonal[i * n] = TLA_V(divide_by)(diagonal[i * n], divisor);
        piv[j] = pivot;
        if (n > 16) tla_read_ahead(stream);

        // Row j of U takes the terms of all rows above it.
        TLA_V(subtract_formed_dots)(diagonal + 1, 1, n - j - 1, above_next, 1, left, j, 0, TLA_COMMUTED);
    }
    return TLA_V(first_bad_divisor)(n, lu);
}

TLA_INLINE void TLA_V(lane_lu)(int n, const tla_vector *a, tla_vector *lu, tla_mask *piv, tla_mask *info) {
    TLA_V(copy_entries)(n * n, a, lu);
    *info = TLA_V(lu_lanes)(n, lu, piv, 0);
}

// A factor with a pivot outside the matrix counts as failed.
TLA_INLINE tla_mask TLA_V(failed_lanes)(int n, const tla_mask *piv, tla_mask info) {
    tla_mask failed = info != 0;
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) failed |= (piv[j] < 0) | (piv[j] >= n);
    return failed;
}

// Applies the factor's swaps to x, or undoes them.
TLA_LANE_FUNCTION void TLA_V(permute_lanes)(int n, int k, const tla_mask *piv, tla_mask failed, bool undo,
                                            tla_vector *x) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const int j = undo ? n - 1 - i : i;
        TLA_V(swap_lanes)(n, k, x, j, tla_select_int(failed, tla_splat_int(j), piv[j]), 0);
    }
}

TLA_INLINE void TLA_V(lane_lu_solve)(int n, int k, const tla_vector *lu, const tla_mask *piv, tla_mask info,
                                     const tla_vector *b, tla_vector *x) {
    const tla_mask failed = TLA_V(failed_lanes)(n, piv, info);
    TLA_V(copy_entries)(n * k, b, x);
    TLA_V(permute_lanes)(n, k, piv, failed, false, x);
    TLA_V(solve_lanes)(n, k, lu, TLA_LOWER | TLA_UNIT, TLA_UPPER, failed, x, x);
}

// Solves with A in this form: TLA_TRANSPOSED or TLA_ADJOINT.
TLA_INLINE void TLA_V(solve_transposed_lanes)(int n, int k, const tla_vector *lu, const tla_mask *piv, tla_mask info,
                                              int form, const tla_vector *b, tla_vector *x) {
    const tla_mask failed = TLA_V(failed_lanes)(n, piv, info);
    TLA_V(solve_lanes)(n, k, lu, TLA_UPPER | form, TLA_LOWER | TLA_UNIT | form, failed, b, x);
    TLA_V(permute_lanes)(n, k, piv, failed, true, x);
}

TLA_INLINE void TLA_V(lane_lu_solve_t)(int n, int k, const tla_vector *lu, const tla_mask *piv, tla_mask info,
                                       const tla_vector *b, tla_vector *x) {
    TLA_V(solve_transposed_lanes)(n, k, lu, piv, info, TLA_TRANSPOSED, b, x);
}

TLA_INLINE void TLA_V(lane_lu_solve_h)(int n, int k, const tla_vector *lu, const tla_mask *piv, tla_mask info,
                                       const tla_vector *b, tla_vector *x) {
    TLA_V(solve_transposed_lanes)(n, k, lu, piv, info, TLA_ADJOINT, b, x);
}

// x becomes the permuted identity. Only the rows' numbers are swapped, at the top of x, and then spread from the
// bottom.
TLA_INLINE void TLA_V(permutation_lanes)(int n, const tla_mask *piv, tla_mask failed, tla_vector *x) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) x[i] = TLA_V(from_real)(tla_rsplat((tla_real)i));
    TLA_V(permute_lanes)(n, 1, piv, failed, false, x);
    TLA_UNROLL_SMALL
    for (int done = 0; done < n; done++) {
        const int i = n - 1 - done;
        const tla_reals number = TLA_V(real_part)(x[i]);
        TLA_UNROLL_SMALL
        for (int j = 0; j < n; j++)
            x[i * n + j] = tla_select(number == tla_rsplat((tla_real)j), TLA_V(one)(), tla_splat(0));
    }
}

// `inverse` must not overlap the factor.
TLA_LANE_FUNCTION void TLA_V(lane_lu_inverse)(int n, const tla_vector *lu, const tla_mask *piv, tla_mask info,
                                              tla_vector *inverse) {
    const tla_mask failed = TLA_V(failed_lanes)(n, piv, info);
    TLA_V(permutation_lanes)(n, piv, failed, inverse);
    TLA_V(solve_lanes)(n, n, lu, TLA_LOWER | TLA_UNIT, TLA_UPPER, failed, inverse, inverse);
}

TLA_INLINE TLA_V(determinant)
    TLA_V(determinant_lanes)(int n, const tla_vector *lu, const tla_mask *piv, tla_mask info) {
    TLA_V(long_product) product = TLA_V(product_of_diagonal)(n, lu);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++)
        product.fraction = tla_select(piv[j] == j, product.fraction, tla_vneg(product.fraction));
    return TLA_V(determinant_of)(product, TLA_V(failed_lanes)(n, piv, info));
}

TLA_INLINE void TLA_V(lane_lu_det)(int n, const tla_vector *lu, const tla_mask *piv, tla_mask info, tla_vector *det) {
    *det = TLA_V(determinant_lanes)(n, lu, piv, info).value;
}

TLA_INLINE void TLA_V(lane_lu_logdet)(int n, const tla_vector *lu, const tla_mask *piv, tla_mask info, tla_vector *sign,
                                      tla_reals *logdet) {
    const TLA_V(determinant) d = TLA_V(determinant_lanes)(n, lu, piv, info);
    *sign = d.sign;
    *logdet = d.log;
}
