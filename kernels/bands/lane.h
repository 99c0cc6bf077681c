// A tridiagonal solve, row by row. On the way down, unknown i is in two equations: one that is *held* over from the
// rows above, and the next row of A. The one where it has the larger coefficient becomes row i of U, and takes the
// unknown out of the other. This is the LU of factor.h for one band a side, with the same bits.

// An equation's coefficients, from the first unknown that it still has, and its right-hand side.
typedef struct {
    tla_vector first, second, third, side;
} TLA_V(equation);

TLA_INLINE TLA_V(equation) TLA_V(either_equation)(tla_mask where, TLA_V(equation) yes, TLA_V(equation) no) {
    const TLA_V(equation) chosen = {tla_select(where, yes.first, no.first), tla_select(where, yes.second, no.second),
                                    tla_select(where, yes.third, no.third), tla_select(where, yes.side, no.side)};
    return chosen;
}

// As pivot_key, but NaNs need not tie, since either of two fails the system.
TLA_INLINE tla_bits TLA_V(quick_key)(tla_vector x) {
    return TLA_IS_REAL ? TLA_V(as_bits)(TLA_V(size)(x)) : TLA_V(pivot_key)(x);
}

// Returns the row of U, and holds what is left of the other equation. What lies beyond the matrix is given as zeros.
TLA_INLINE TLA_V(equation) TLA_V(eliminate_unknown)(TLA_V(equation) *held, TLA_V(equation) next) {
    const tla_mask swaps = TLA_V(quick_key)(next.first) > TLA_V(quick_key)(held->first);
    const TLA_V(equation) top = TLA_V(either_equation)(swaps, next, *held);
    const TLA_V(equation) low = TLA_V(either_equation)(swaps, *held, next);
    const tla_vector l = tla_vdivide(low.first, top.first);
    held->first = tla_vfnma(l, top.second, low.second);
    held->second = tla_vfnma(l, top.third, low.third);
    held->third = tla_splat(0);
    held->side = tla_vfnma(l, top.side, low.side);
    return top;
}

// The first unknown of a row of U, from the two that follow it.
TLA_INLINE tla_vector TLA_V(unknown_of)(TLA_V(equation) row, tla_vector next, tla_vector after) {
    return tla_vdivide(tla_vfnma(row.second, next, tla_vfnma(row.third, after, row.side)), row.first);
}

// A term with a zero outside the band can change only the sign of another zero, unless the factorisation fails. So
// every zero of a result is +0, and each form has those terms or not, as suits it.
TLA_INLINE tla_vector TLA_V(as_result)(tla_vector x, tla_mask failed) {
    return tla_select(failed, tla_splat(0), tla_vadd(x, tla_splat(0)));
}

// For any n. `work` holds tla_lane_tridiagonal_work_size(n) elements. Each of the k columns has a pass of its own.
TLA_INLINE void TLA_V(lane_solve_tridiagonal)(int n, int k, const tla_vector *below, const tla_vector *diagonal,
                                              const tla_vector *above, const tla_vector *b, tla_vector *x,
                                              tla_mask *info, tla_vector *work) {
    const tla_vector zero = tla_splat(0);
    tla_mask failure = tla_splat_int(0);
    for (int col = 0; col < tla_max(k, 1) && n > 0; col++) {
        TLA_V(equation) held = {diagonal[0], n > 1 ? above[0] : zero, zero, k ? b[col] : zero};
        TLA_UNROLL_SMALL
        for (int i = 0; i < n; i++) {
            const bool is_last = i + 1 == n;
            const TLA_V(equation) next = {is_last ? zero : below[i], is_last ? zero : diagonal[i + 1],
                                          i + 2 < n ? above[i + 1] : zero, is_last || !k ? zero : b[(i + 1) * k + col]};
            const TLA_V(equation) row = TLA_V(eliminate_unknown)(&held, next);
            failure = TLA_V(first_failure)(failure, TLA_V(is_divisor)(row.first), i);
            work[3 * i] = row.first, work[3 * i + 1] = row.second, work[3 * i + 2] = row.third;
            if (k) x[i * k + col] = row.side;
        }
        if (!k) break;
        tla_vector next = zero, after = zero;
        TLA_UNROLL_SMALL
        for (int done = 0; done < n; done++) {
            const int i = n - 1 - done;
            const TLA_V(equation) row = {work[3 * i], work[3 * i + 1], work[3 * i + 2], x[i * k + col]};
            const tla_vector unknown = TLA_V(unknown_of)(row, next, after);
            x[i * k + col] = TLA_V(as_result)(unknown, failure != 0);
            after = next, next = unknown;
        }
    }
    *info = failure;
}
