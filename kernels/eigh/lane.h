// Symmetric eigenproblems by Jacobi's method, for one thread. It keeps the upper triangle of A.

// The conventions that every form of the eigensolvers keeps: scale, order, signs and info.

#define TLA_JACOBI_HEADROOM 16  // powers of two from the largest entry to overflow; the norm is at most n times it

// Jacobi's method squares no entry, so it scales a matrix as high as it safely can. Small entries then stay normal.
TLA_INLINE TLA_V(scaling) TLA_V(jacobi_scaling)(tla_bits largest) {
    return TLA_V(scaling_for)(largest - ((TLA_RP(bits))(TLA_BIAS - TLA_JACOBI_HEADROOM) << TLA_FRACTION_BITS));
}

// The power of two that brings the matrix from there to near 1.
TLA_INLINE tla_vector TLA_V(jacobi_unit)(tla_bits largest) {
    const tla_vector scaled = tla_vmul(TLA_V(from_bits)(largest), TLA_V(jacobi_scaling)(largest).down);
    return TLA_V(scaling_for)(TLA_V(magnitude)(scaled)).down;
}

// x as an integer that orders as x does.
TLA_INLINE tla_bits TLA_V(signed_magnitude)(tla_vector x) {
    const tla_bits magnitude = TLA_V(as_bits)(tla_vabs(x));
    return TLA_V(select_bits)(TLA_V(as_bits)(x) < 0, -magnitude, magnitude);
}

// The component that sets an eigenvector's sign: the largest, and the first of equals.
TLA_INLINE tla_vector TLA_V(leading)(tla_vector so_far, tla_vector next) {
    return tla_select(tla_vabs(next) > tla_vabs(so_far), next, so_far);
}

TLA_INLINE tla_vector TLA_V(add_square)(tla_vector sum, tla_vector x, tla_vector unit) {
    const tla_vector scaled = tla_vmul(x, unit);
    return tla_vfma(scaled, scaled, sum);
}

// What the info needs to know of the eigenvalues, which come in ascending order and are multiplied by `unit`.
typedef struct {
    tla_vector unit, last, squares, smallest_gap;
} TLA_V(survey);

TLA_INLINE TLA_V(survey) TLA_V(new_survey)(tla_vector unit) {
    const TLA_V(survey) survey = {unit, -TLA_V(infinity)(), tla_splat(0), TLA_V(infinity)()};
    return survey;
}

TLA_INLINE void TLA_V(survey_next)(TLA_V(survey) *survey, tla_vector value) {
    const tla_vector gap = tla_vmul(value - survey->last, survey->unit);
    survey->last = value;
    survey->squares = TLA_V(add_square)(survey->squares, value, survey->unit);
    survey->smallest_gap = tla_select(gap < survey->smallest_gap, gap, survey->smallest_gap);
}

// Both bits compare with n eps |A|_F. `left_over` is the sum of the squares of unit * A off the diagonal.
TLA_INLINE tla_mask TLA_V(eigh_info)(TLA_V(survey) survey, int n, tla_vector left_over) {
    const tla_vector tolerance = tla_vmul(tla_splat(tla_mul((tla_real)n, TLA_EPSILON)), tla_vsqrt(survey.squares));
    const tla_mask none = tla_splat_int(0);
    return tla_select_int(tla_vsqrt(left_over) <= tolerance, none, tla_splat_int(TLA_EIGH_NOT_CONVERGED)) |
           tla_select_int(survey.smallest_gap <= tolerance, tla_splat_int(TLA_EIGH_CLOSE), none);
}

// Jacobi's rotation, which makes a symmetric 2 x 2 block diagonal.

// A rotation by its sine and the tangent of half its angle, which keeps small angles accurate.
typedef struct {
    tla_vector sine, half_tangent;
} TLA_V(rotation);

TLA_INLINE void TLA_V(turn)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
    const tla_vector p = *x, q = *y;
    *x = tla_vfnma(r.sine, tla_vfma(r.half_tangent, p, q), p);
    *y = tla_vfma(r.sine, tla_vfnma(r.half_tangent, q, p), q);
}

// The same, but a sine of zero changes nothing, not even the sign of a zero.
TLA_INLINE void TLA_V(rotate)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
    const tla_mask skip = r.sine == tla_splat(0);
    tla_vector p = *x, q = *y;
    TLA_V(turn)(r, &p, &q);
    *x = tla_select(skip, *x, p);
    *y = tla_select(skip, *y, q);
}

// A symmetric 2 x 2 block after Jacobi's rotation, or as it was where its off-diagonal entry is negligible.
typedef struct {
    tla_vector pp, pq, qq;
    TLA_V(rotation) rotation;
    tla_mask rotated;
} TLA_V(jacobi_block);

TLA_INLINE tla_mask TLA_V(needs_rotation)(tla_vector pp, tla_vector pq, tla_vector qq) {
    const tla_vector mean = tla_vmul(tla_vsqrt(tla_vabs(pp)), tla_vsqrt(tla_vabs(qq)));
    return tla_vabs(pq) > tla_vmul(tla_splat(TLA_EPSILON), mean);
}

TLA_INLINE TLA_V(jacobi_block) TLA_V(diagonalize)(tla_vector pp, tla_vector pq, tla_vector qq) {
    const tla_vector zero = tla_splat(0), one = tla_splat(1);
    const tla_mask rotated = TLA_V(needs_rotation)(pp, pq, qq);
    const tla_vector theta = (qq - pp) / (pq + pq), size = tla_vabs(theta);
    const tla_vector root = tla_select(size > tla_splat(1 / TLA_EPSILON), size, tla_vsqrt(tla_vfma(size, size, one)));
    const tla_vector tangent = tla_select(theta < zero, -one, one) / (size + root);
    const tla_vector secant = tla_vsqrt(tla_vfma(tangent, tangent, one));
    const TLA_V(jacobi_block) block = {tla_select(rotated, tla_vfnma(tangent, pq, pp), pp),
                                       tla_select(rotated, zero, pq),
                                       tla_select(rotated, tla_vfma(tangent, pq, qq), qq),
                                       {tla_select(rotated, tangent / secant, zero), tangent / (one + secant)},
                                       rotated};
    return block;
}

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
    const tla_mask finite = TLA_V(is_finite)(TLA_V(from_bits)(largest));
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

#include "lane_coupling.h"

#include "lane_gradients.h"
