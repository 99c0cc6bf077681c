// Norms and condition estimates: the arithmetic that both forms share, and the forms for one thread.

// A norm makes a total of each column's entries, by QR's tiles of rows, and then takes in those totals in order.
// TLA_NORM_INF is TLA_NORM_ONE of the transpose. Frobenius's norm takes two passes: the first, for the largest size,
// gives the power of two that is its `unit`.

// Two more kinds of total, which only complex entries tell from a norm's. A size is cheaper than a modulus.
#define TLA_LARGEST_SIZE (TLA_IS_REAL ? TLA_NORM_MAX : TLA_NORM_MAX + 1)
#define TLA_IMAGINARY_DOT (TLA_IS_REAL ? TLA_NORM_FROBENIUS : TLA_NORM_MAX + 2)

TLA_INLINE tla_reals TLA_V(larger_modulus)(tla_reals largest, tla_vector x) {
    return TLA_RV(outweigh)(largest, TLA_V(signed_abs)(x));
}

TLA_INLINE tla_reals TLA_V(add_entry)(int kind, tla_reals total, tla_vector x, tla_reals unit) {
    if (kind == TLA_LARGEST_SIZE) return TLA_V(outweigh)(total, x);
    if (kind == TLA_NORM_MAX) return TLA_V(larger_modulus)(total, x);
    if (kind == TLA_NORM_FROBENIUS) return TLA_V(add_squared)(tla_vscaled(unit, x), total);
    return total + tla_vabs(x);
}

TLA_INLINE tla_reals TLA_V(add_tile_total)(int kind, tla_reals total, tla_reals tile) {
    return kind == TLA_NORM_MAX || kind == TLA_LARGEST_SIZE ? TLA_RV(outweigh)(total, tile) : total + tile;
}

TLA_INLINE tla_reals TLA_V(add_total)(int kind, tla_reals norm, tla_reals total) {
    return kind == TLA_NORM_FROBENIUS || kind == TLA_IMAGINARY_DOT ? norm + total : TLA_RV(outweigh)(norm, total);
}

// Of a dense m x n matrix.
TLA_LANE_FUNCTION tla_reals TLA_V(norm_lanes)(int m, int n, const tla_vector *a, int kind) {
    const bool transposed = kind == TLA_NORM_INF;
    const int rows = transposed ? n : m, cols = transposed ? m : n;
    const int down = transposed ? 1 : n, across = transposed ? n : 1;
    const bool needs_largest = kind == TLA_LARGEST_SIZE || kind == TLA_NORM_FROBENIUS;
    const tla_reals largest = needs_largest ? TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){a, 1}, m * n) : tla_rsplat(0);
    if (kind == TLA_LARGEST_SIZE) return largest;
    const TLA_V(scaling) scaling = TLA_V(scaling_for)(TLA_V(as_bits)(largest));
    tla_reals norm = tla_rsplat(0);
    for (int col = 0; col < cols; col++) {
        tla_reals total = tla_rsplat(0);
        for (int top = 0; top < rows; top += TLA_SUM_TILE) {
            tla_reals tile = tla_rsplat(0);
            for (int row = top; row < tla_min(top + TLA_SUM_TILE, rows); row++)
                tile = TLA_V(add_entry)(kind, tile, a[row * down + col * across], scaling.down);
            total = TLA_V(add_tile_total)(kind, total, tile);
        }
        norm = TLA_V(add_total)(kind, norm, total);
    }
    return kind == TLA_NORM_FROBENIUS ? tla_rvmul(tla_vsqrt(norm), scaling.up) : norm;
}

// Hager's estimate of |A^-1| in the 1-norm.
//
// For any x of norm 1, |A^-1 x| is a lower bound. With y = A^-1 x, the largest entry of A'^-1 sign(y) names the unit
// vector that promises the most as the next x. Two searches run side by side, from a constant x and from Higham's
// alternating one, for TLA_ESTIMATE_SOLVES solves. A is one triangle, or the product of two; a permutation changes
// nothing. As in LAPACK's zlacn2, a complex entry counts by its modulus, and its sign is y / |y|.

// A norm that may be beyond the range: `value` times 2^exponent.
typedef struct {
    tla_reals value;
    tla_bits exponent;
} TLA_V(long_norm);

// A norm that has overflowed counts as the least that does. The true one is at most n times that.
TLA_INLINE TLA_V(long_norm) TLA_V(given_norm)(tla_reals norm) {
    const tla_mask overflowed = norm == TLA_V(infinity)();
    const TLA_V(long_norm) given = {
        tla_rselect(overflowed, tla_rsplat(1), norm),
        TLA_V(select_bits)(overflowed, TLA_V(splat_bits)(TLA_BIAS + 1), TLA_V(splat_bits)(0))};
    return given;
}

// A triangle's norm is summed in units of its first entry. Then it overflows only if the condition number does.
TLA_INLINE tla_bits TLA_V(unit_of_triangle)(tla_vector first) {
    return TLA_V(clamp)(TLA_V(exponent)(TLA_V(size)(first)), TLA_BIAS - 1);
}

TLA_INLINE TLA_V(long_norm) TLA_V(triangle_norm_lanes)(int n, const tla_vector *upper) {
    TLA_V(long_norm) norm = {tla_rsplat(0), TLA_V(unit_of_triangle)(n > 0 ? upper[0] : TLA_V(one)())};
    const tla_reals down = TLA_V(power_of_two)(-norm.exponent);
    for (int col = 0; col < n; col++) {
        tla_reals sum = tla_rsplat(0);
        for (int row = 0; row <= col; row++) sum = tla_rvfma(tla_vabs(upper[row * n + col]), down, sum);
        norm.value = TLA_RV(outweigh)(norm.value, sum);
    }
    return norm;
}

// The exponent of each x's norm. That is far enough below both 1 and A's norm that neither y nor a product on the way
// overflows before the condition number does; but near the ends of the range, not so far that x or y underflows.
TLA_INLINE tla_bits TLA_V(probe_exponent)(TLA_V(long_norm) norm) {
    const int margin = 14;  // bits, for sums and means of TLA_MAX_N entries
    const tla_bits zero = TLA_V(splat_bits)(0), exponent = TLA_V(true_exponent)(norm.value) + norm.exponent;
    const tla_bits wanted = TLA_V(smaller)(exponent, zero) - margin;
    const tla_bits least = TLA_V(larger)(exponent, zero) - (TLA_BIAS - margin);
    return TLA_V(clamp)(TLA_V(larger)(wanted, least), TLA_BIAS - 1);
}

// Entry i of the first x of search 0 or 1, for a norm of 1.
TLA_INLINE tla_reals TLA_V(first_probe)(int n, int i, int search) {
    if (search == 0) return tla_rsplat(1 / (tla_real)n);
    return tla_rsplat((tla_real)((i % 2 ? -2 : 2) * (n + i)) / (tla_real)(n * (3 * n - 1)));
}

// `growth` is the largest norm of a y. Whatever is not finite makes the result 0.
TLA_INLINE tla_reals TLA_V(rcond_of)(int n, tla_mask failed, TLA_V(long_norm) norm, tla_reals growth) {
    const tla_reals zero = tla_rsplat(0), one = tla_rsplat(1);
    const tla_reals condition =
        tla_rvmul(growth, TLA_RV(shifted)(norm.value, norm.exponent - TLA_V(probe_exponent)(norm)));
    const tla_reals rcond = tla_rselect(condition > one, one / condition, tla_rselect(condition > zero, one, zero));
    return tla_rselect(failed, zero, n == 0 ? one : rcond);
}

// The forms of the triangles that a solve takes, in order. The second is 0 if there is only one.
typedef struct {
    int first, second;
} TLA_V(triangles);

TLA_INLINE TLA_V(triangles) TLA_V(lu_triangles)(void) {
    return TLA_MAKE(TLA_V(triangles)){TLA_LOWER | TLA_UNIT, TLA_UPPER};
}
TLA_INLINE TLA_V(triangles) TLA_V(cholesky_triangles)(void) {
    return TLA_MAKE(TLA_V(triangles)){TLA_LOWER, TLA_LOWER | TLA_ADJOINT};
}
TLA_INLINE TLA_V(triangles) TLA_V(qr_triangles)(void) { return TLA_MAKE(TLA_V(triangles)){TLA_UPPER, 0}; }

// Those of a solve with A', from those of one with A.
TLA_INLINE TLA_V(triangles) TLA_V(adjoint_triangles)(TLA_V(triangles) forms) {
    if (!forms.second) return TLA_MAKE(TLA_V(triangles)){forms.first ^ TLA_ADJOINT, 0};
    return TLA_MAKE(TLA_V(triangles)){forms.second ^ TLA_ADJOINT, forms.first ^ TLA_ADJOINT};
}

// Overwrites a solution, whose entries are 2 apart, with the next right-hand side. Returns its norm.
TLA_INLINE tla_reals TLA_V(next_probe_lanes)(int n, tla_vector *x, bool was_adjoint, tla_reals size) {
    tla_reals sum = tla_rsplat(0);
    tla_bits largest = TLA_V(splat_bits)(-1);
    tla_mask best = tla_splat_int(0);
    for (int i = 0; i < n; i++) {
        const tla_reals modulus = tla_vabs(x[2 * i]);
        sum += modulus;
        best = tla_select_int(TLA_RV(magnitude)(modulus) > largest, tla_splat_int(i), best);
        largest = TLA_V(larger)(largest, TLA_RV(magnitude)(modulus));
        if (!was_adjoint) x[2 * i] = tla_vscaled(size, TLA_V(sign)(x[2 * i]));
    }
    if (was_adjoint)
        for (int i = 0; i < n; i++) x[2 * i] = TLA_V(from_real)(tla_rselect(best == i, size, tla_rsplat(0)));
    return sum;
}

// x is n x 2, with a column for each search.
TLA_LANE_FUNCTION tla_reals TLA_V(rcond_lanes)(int n, const tla_vector *t, TLA_V(triangles) of_a, tla_mask failed,
                                               TLA_V(long_norm) norm, tla_vector *x) {
    const tla_reals size = TLA_V(power_of_two)(TLA_V(probe_exponent)(norm));
    tla_reals growth = tla_rsplat(0);
    for (int i = 0; i < 2 * n; i++) x[i] = TLA_V(from_real)(tla_rvmul(TLA_V(first_probe)(n, i / 2, i % 2), size));
    for (int solve = 0; solve < TLA_ESTIMATE_SOLVES; solve++) {
        const bool adjoint = solve % 2;
        const TLA_V(triangles) forms = adjoint ? TLA_V(adjoint_triangles)(of_a) : of_a;
        for (int pass = 0; pass < (forms.second ? 2 : 1); pass++)
            TLA_V(substitute_lanes)(n, 2, t, pass == 0 ? forms.first : forms.second, x);
        for (int search = 0; search < 2; search++) {
            const tla_reals sum = TLA_V(next_probe_lanes)(n, x + search, adjoint, size);
            if (!adjoint) growth = TLA_RV(outweigh)(growth, sum);
        }
    }
    return TLA_V(rcond_of)(n, failed, norm, growth);
}

#include "lane_refined.h"
