// Hager's estimate of |A^-1| in the 1-norm: the arithmetic that both forms share, and the one for one thread.
//
// For any x of norm 1, |A^-1 x| is a lower bound. With y = A^-1 x, the largest entry of A'^-1 sign(y) names the unit
// vector that promises the most as the next x. Two searches run side by side, from a constant x and from Higham's
// alternating one, for TLA_ESTIMATE_SOLVES solves. A is one triangle, or the product of two; a permutation changes
// nothing.

// The norm of each x: about the root of A's, so that neither x nor y nor any product on the way leaves the range.
TLA_INLINE tla_vector TLA_V(probe_size)(tla_vector norm) { return TLA_V(power_of_two)(TLA_V(exponent)(norm) >> 1); }

// Entry i of the first x of search 0 or 1, over the probe's size.
TLA_INLINE tla_vector TLA_V(first_probe)(int n, int i, int search) {
    if (search == 0) return tla_splat(1 / (tla_real)n);
    return tla_splat((tla_real)((i % 2 ? -2 : 2) * (n + i)) / (tla_real)(n * (3 * n - 1)));
}

// `growth` is the largest norm of a y. Whatever is not finite makes the result 0.
TLA_INLINE tla_vector TLA_V(rcond_of)(int n, tla_mask failed, tla_vector norm, tla_vector growth) {
    const tla_vector zero = tla_splat(0), one = tla_splat(1),
                     condition = tla_vmul(growth, norm / TLA_V(probe_size)(norm));
    const tla_vector rcond = tla_select(condition > one, one / condition, tla_select(condition > zero, one, zero));
    return tla_select(failed, zero, n == 0 ? one : rcond);
}

// The form of the triangle that comes first, or second, in a solve with A or with A'; 0 for none.
TLA_INLINE int TLA_V(form_in_turn)(int first, int second, bool transposed, int turn) {
    const int form = (turn == 0) != (transposed && second) ? first : second;
    return form && transposed ? form ^ TLA_TRANSPOSED : form;
}

// x holds 2n entries.
TLA_LANE_FUNCTION tla_vector TLA_V(rcond_lanes)(int n, const tla_vector *t, int first, int second, tla_mask failed,
                                                tla_vector norm, tla_vector *x) {
    const tla_vector zero = tla_splat(0), size = TLA_V(probe_size)(norm);
    tla_vector growth = zero;
    for (int i = 0; i < 2 * n; i++) x[i] = tla_vmul(TLA_V(first_probe)(n, i / 2, i % 2), size);
    for (int solve = 0; solve < TLA_ESTIMATE_SOLVES; solve++) {
        for (int turn = 0; turn < (second ? 2 : 1); turn++)
            TLA_V(substitute_lanes)(n, 2, t, TLA_V(form_in_turn)(first, second, solve % 2, turn), x);
        for (int search = 0; search < 2; search++) {
            tla_vector sum = zero;
            tla_bits largest = TLA_V(splat_bits)(-1);
            tla_mask best = tla_splat_int(0);
            for (int i = 0; i < n; i++) {
                const tla_vector y = x[2 * i + search];
                sum += tla_vabs(y);
                best = tla_select_int(TLA_V(magnitude)(y) > largest, tla_splat_int(i), best);
                largest = TLA_V(larger)(largest, TLA_V(magnitude)(y));
                x[2 * i + search] = tla_select(y < zero, -size, size);
            }
            if (solve % 2 == 0) growth = TLA_V(outweigh)(growth, sum);
            for (int i = 0; i < n && solve % 2; i++) x[2 * i + search] = tla_select(best == i, size, zero);
        }
    }
    return TLA_V(rcond_of)(n, failed, norm, growth);
}
