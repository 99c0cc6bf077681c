// Hager's estimate of |A^-1| in the 1-norm: the arithmetic that both forms share, and the one for one thread.
//
// For any x of norm 1, |A^-1 x| is a lower bound. With y = A^-1 x, the largest entry of A'^-1 sign(y) names the unit
// vector that promises the most as the next x. Two searches run side by side, from a constant x and from Higham's
// alternating one, for TLA_ESTIMATE_SOLVES solves. A is one triangle, or the product of two; a permutation changes
// nothing.

// A norm that may be beyond the range: `value` times 2^shift.
typedef struct {
    tla_vector value;
    tla_bits shift;
} TLA_V(long_norm);

// A norm that has overflowed counts as the least that does. The true one is at most n times that.
TLA_INLINE TLA_V(long_norm) TLA_V(given_norm)(tla_vector norm) {
    const tla_mask overflowed = norm == TLA_V(infinity)();
    const TLA_V(long_norm) given = {
        tla_select(overflowed, tla_splat(1), norm),
        TLA_V(select_bits)(overflowed, TLA_V(splat_bits)(TLA_BIAS + 1), TLA_V(splat_bits)(0))};
    return given;
}

// A triangle's norm is summed in units of its first entry. Then it overflows only if the condition number does.
TLA_INLINE tla_bits TLA_V(unit_of_triangle)(tla_vector first) {
    return TLA_V(clamp)(TLA_V(exponent)(first), TLA_BIAS - 1);
}

TLA_INLINE TLA_V(long_norm) TLA_V(triangle_norm_lanes)(int n, const tla_vector *upper) {
    TLA_V(long_norm) norm = {tla_splat(0), TLA_V(unit_of_triangle)(n > 0 ? upper[0] : tla_splat(1))};
    const tla_vector down = TLA_V(power_of_two)(-norm.shift);
    for (int col = 0; col < n; col++) {
        tla_vector sum = tla_splat(0);
        for (int row = 0; row <= col; row++) sum = tla_vfma(tla_vabs(upper[row * n + col]), down, sum);
        norm.value = TLA_V(outweigh)(norm.value, sum);
    }
    return norm;
}

// The exponent of each x's norm. That is far enough below both 1 and A's norm that neither y nor a product on the way
// overflows before the condition number does; but near the ends of the range, not so far that x or y underflows.
TLA_INLINE tla_bits TLA_V(probe_exponent)(TLA_V(long_norm) norm) {
    enum { tla_margin = 14 };  // bits, for sums and means of TLA_MAX_N entries
    const tla_bits zero = TLA_V(splat_bits)(0), exponent = TLA_V(true_exponent)(norm.value) + norm.shift;
    const tla_bits wanted = TLA_V(smaller)(exponent, zero) - tla_margin;
    const tla_bits least = TLA_V(larger)(exponent, zero) - (TLA_BIAS - tla_margin);
    return TLA_V(clamp)(TLA_V(larger)(wanted, least), TLA_BIAS - 1);
}

// Entry i of the first x of search 0 or 1, over the probe's size.
TLA_INLINE tla_vector TLA_V(first_probe)(int n, int i, int search) {
    if (search == 0) return tla_splat(1 / (tla_real)n);
    return tla_splat((tla_real)((i % 2 ? -2 : 2) * (n + i)) / (tla_real)(n * (3 * n - 1)));
}

// `growth` is the largest norm of a y. Whatever is not finite makes the result 0.
TLA_INLINE tla_vector TLA_V(rcond_of)(int n, tla_mask failed, TLA_V(long_norm) norm, tla_vector growth) {
    const tla_vector zero = tla_splat(0), one = tla_splat(1);
    const tla_vector condition = tla_vmul(growth, TLA_V(shifted)(norm.value, norm.shift - TLA_V(probe_exponent)(norm)));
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
                                                TLA_V(long_norm) norm, tla_vector *x) {
    const tla_vector zero = tla_splat(0), size = TLA_V(power_of_two)(TLA_V(probe_exponent)(norm));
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

// Norms: the arithmetic that both forms share, and the one for one thread. Each column's entries make a total, by QR's
// tiles of rows, and the totals in order make the norm. TLA_NORM_INF is TLA_NORM_ONE of the transpose.

// Frobenius's norm is found in two passes. The first, for TLA_NORM_MAX, gives the power of two that is its `unit`.
TLA_INLINE tla_vector TLA_V(add_entry)(int kind, tla_vector total, tla_vector x, tla_vector unit) {
    if (kind == TLA_NORM_MAX) return TLA_V(outweigh)(total, x);
    if (kind == TLA_NORM_FROBENIUS) return tla_vfma(tla_vmul(x, unit), tla_vmul(x, unit), total);
    return total + tla_vabs(x);
}

TLA_INLINE tla_vector TLA_V(add_tile_total)(int kind, tla_vector total, tla_vector tile) {
    return kind == TLA_NORM_MAX ? TLA_V(outweigh)(total, tile) : total + tile;
}

TLA_INLINE tla_vector TLA_V(add_total)(int kind, tla_vector norm, tla_vector total) {
    return kind == TLA_NORM_FROBENIUS ? norm + total : TLA_V(outweigh)(norm, total);
}

// Of a dense m x n matrix.
TLA_LANE_FUNCTION tla_vector TLA_V(norm_lanes)(int m, int n, const tla_vector *a, int kind) {
    const bool transposed = kind == TLA_NORM_INF;
    const int rows = transposed ? n : m, cols = transposed ? m : n, down = transposed ? 1 : n,
              across = transposed ? n : 1;
    const tla_vector largest =
        TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){a, 1}, kind >= TLA_NORM_FROBENIUS ? m * n : 0);
    if (kind == TLA_NORM_MAX) return largest;
    const TLA_V(scaling) scaling = TLA_V(scaling_for)(TLA_V(as_bits)(largest));
    tla_vector norm = tla_splat(0);
    for (int col = 0; col < cols; col++) {
        tla_vector total = tla_splat(0);
        for (int top = 0; top < rows; top += TLA_SUM_TILE) {
            tla_vector tile = tla_splat(0);
            for (int row = top; row < tla_min(top + TLA_SUM_TILE, rows); row++)
                tile = TLA_V(add_entry)(kind, tile, a[row * down + col * across], scaling.down);
            total = TLA_V(add_tile_total)(kind, total, tile);
        }
        norm = TLA_V(add_total)(kind, norm, total);
    }
    return kind == TLA_NORM_FROBENIUS ? tla_vmul(tla_vsqrt(norm), scaling.up) : norm;
}

#include "lane_refined.h"
