// Symmetric eigenproblems by Jacobi's method for one thread, and the small parts that a team's forms share with it.

// The conventions that every eigensolver keeps: scale, signs and info.

#define TLA_JACOBI_HEADROOM 16  // powers of two from the largest entry to overflow; the norm is at most n times it

// Jacobi's method squares no entry, so it scales a matrix as high as it safely can. Small entries then stay normal.
TLA_INLINE TLA_V(scaling) TLA_V(jacobi_scaling)(tla_bits largest) {
    return TLA_V(scaling_for)(largest - ((TLA_RP(bits))(TLA_BIAS - TLA_JACOBI_HEADROOM) << TLA_FRACTION_BITS));
}

// The power of two that brings the matrix from there to near 1.
TLA_INLINE tla_reals TLA_V(jacobi_unit)(tla_bits largest) {
    const tla_reals scaled = tla_rvmul(TLA_V(from_bits)(largest), TLA_V(jacobi_scaling)(largest).down);
    return TLA_V(scaling_for)(TLA_RV(magnitude)(scaled)).down;
}

// The component that sets an eigenvector's sign: the largest, and the first of equals.
TLA_INLINE tla_vector TLA_V(leading)(tla_vector so_far, tla_vector next) {
    return tla_select(tla_vabs(next) > tla_vabs(so_far), next, so_far);
}

// A component x, in the vector whose leading one is positive.
TLA_INLINE tla_vector TLA_V(oriented)(tla_vector leading, tla_vector x) {
    return tla_select(TLA_V(real_part)(leading) < tla_rsplat(0), tla_splat(0) - x, x);
}

// What the info needs to know of the eigenvalues, which come in ascending order and are multiplied by `unit`.
typedef struct {
    tla_reals unit, last, squares, smallest_gap;
} TLA_V(survey);

TLA_INLINE TLA_V(survey) TLA_V(new_survey)(tla_reals unit) {
    const TLA_V(survey) survey = {unit, -TLA_V(infinity)(), tla_rsplat(0), TLA_V(infinity)()};
    return survey;
}

TLA_INLINE void TLA_V(survey_next)(TLA_V(survey) *survey, tla_reals value) {
    const tla_reals gap = tla_rvmul(value - survey->last, survey->unit);
    survey->last = value;
    survey->squares = TLA_RV(add_squared)(tla_rvmul(value, survey->unit), survey->squares);
    survey->smallest_gap = tla_rselect(gap < survey->smallest_gap, gap, survey->smallest_gap);
}

// Both bits compare with n eps |A|_F. `left_over` is the sum of the squares of unit * A off the diagonal.
TLA_INLINE tla_mask TLA_V(eigh_info)(TLA_V(survey) survey, int n, tla_reals left_over) {
    const tla_reals tolerance = tla_rvmul(tla_rsplat(tla_rmul((tla_real)n, TLA_EPSILON)), tla_vsqrt(survey.squares));
    const tla_mask none = tla_splat_int(0);
    return tla_select_int(tla_vsqrt(left_over) <= tolerance, none, tla_splat_int(TLA_EIGH_NOT_CONVERGED)) |
           tla_select_int(survey.smallest_gap <= tolerance, tla_splat_int(TLA_EIGH_CLOSE), none);
}

// Jacobi's rotation, which makes a symmetric 2 x 2 block diagonal.

// A rotation by its sine and the tangent of half its angle, which keeps small angles accurate.
typedef struct {
    tla_vector sine, half_tangent;
} TLA_V(rotation);

TLA_INLINE void TLA_V(rotate)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
    const tla_vector p = *x, q = *y;
    *x = tla_vfnma(r.sine, tla_vfma(tla_vconj(r.half_tangent), p, q), p);
    *y = tla_vfma(tla_vconj(r.sine), tla_vfnma(r.half_tangent, q, p), q);
}

// The same, but a sine of zero changes nothing, not even the sign of a zero.
TLA_INLINE void TLA_V(rotate_or_skip)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
    const tla_mask skip = TLA_V(is_zero)(r.sine);
    tla_vector p = *x, q = *y;
    TLA_V(rotate)(r, &p, &q);
    *x = tla_select(skip, *x, p);
    *y = tla_select(skip, *y, q);
}

// A block after the rotation, or as it was where pq is negligible. Its pp and qq are real, but stay entries of A.
typedef struct {
    tla_vector pp, pq, qq;
    TLA_V(rotation) rotation;
    tla_mask rotated;
} TLA_V(jacobi_block);

TLA_INLINE tla_mask TLA_V(needs_rotation)(tla_vector pp, tla_vector pq, tla_vector qq) {
    const tla_reals mean = tla_rvmul(tla_vsqrt(tla_vabs(pp)), tla_vsqrt(tla_vabs(qq)));
    return tla_vabs(pq) > tla_rvmul(tla_rsplat(TLA_EPSILON), mean);
}

TLA_INLINE TLA_V(jacobi_block) TLA_V(diagonalize)(tla_vector pp, tla_vector pq, tla_vector qq) {
    const tla_mask rotated = TLA_V(needs_rotation)(pp, pq, qq);
    const tla_vector zero = tla_splat(0), theta = tla_vdivide(qq - pp, pq + pq);
    const tla_reals one = tla_rsplat(1), size = tla_vabs(theta);
    const tla_reals root = tla_rselect(size > tla_rsplat(1 / TLA_EPSILON), size, tla_vsqrt(tla_rvfma(size, size, one)));
    const tla_vector tangent = TLA_V(divide_by_real)(TLA_V(sign)(theta), size + root);
    const tla_reals secant = tla_vsqrt(TLA_V(add_squared)(tangent, one));
    const TLA_V(jacobi_block) block = {tla_select(rotated, tla_vfnma(tangent, pq, pp), pp),
                                       tla_select(rotated, zero, pq),
                                       tla_select(rotated, tla_vfma(tangent, pq, qq), qq),
                                       {tla_select(rotated, TLA_V(divide_by_real)(tangent, secant), zero),
                                        TLA_V(divide_by_real)(tangent, one + secant)},
                                       rotated};
    return block;
}

// The method itself. It keeps the upper triangle of A, and takes the pairs in the order of jacobi.h.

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
TLA_INLINE tla_mask TLA_V(sweep_lanes)(int n, tla_vector *a, tla_vector *v, bool with_vectors) {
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
                TLA_V(rotate_or_skip)(block.rotation, TLA_V(upper_entry)(n, a, k, p), TLA_V(upper_entry)(n, a, k, q));
            *pp = block.pp;
            *pq = block.pq;
            *qq = block.qq;
            rotated |= block.rotated;
            if (!with_vectors) continue;
            TLA_UNROLL_JACOBI
            for (int k = 0; k < n; k++) TLA_V(rotate_or_skip)(block.rotation, v + (p * n + k), v + (q * n + k));
        }
    }
    return rotated;
}

// Diagonalizes a's upper triangle: w gets the diagonal, in no order, and v any eigenvectors in rows. Returns the lanes
// that were still rotating at the end.
TLA_INLINE tla_mask TLA_V(jacobi_lanes)(int n, tla_vector *a, tla_reals *w, tla_vector *v, bool with_vectors) {
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = 0; j < n; j++) v[i * n + j] = TLA_V(from_real)(tla_rsplat(i == j ? 1 : 0));
    }
    tla_mask rotating;
    int sweeps = 0;
    do rotating = TLA_V(sweep_lanes)(n, a, v, with_vectors);
    while (TLA_V(any)(rotating) && ++sweeps < TLA_JACOBI_SWEEPS);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) w[i] = TLA_V(real_part)(a[i * n + i]);
    return rotating;
}

// The sum of the squares of unit * A off the diagonal.
TLA_INLINE tla_reals TLA_V(off_diagonal_lanes)(int n, const tla_vector *a, tla_reals unit) {
    tla_reals squares = tla_rsplat(0);
    TLA_UNROLL_JACOBI
    for (int j = 1; j < n; j++) {
        tla_reals column = tla_rsplat(0);
        TLA_UNROLL_JACOBI
        for (int i = 0; i < j; i++) column = TLA_V(add_squared)(tla_vscaled(unit, a[i * n + j]), column);
        squares = tla_rvfma(tla_rsplat(2), column, squares);
    }
    return squares;
}

// A stable sort of w, which takes the rows of v along.
TLA_INLINE void TLA_V(sort_lanes)(int n, tla_reals *w, tla_vector *v) {
    TLA_UNROLL_JACOBI
    for (int last = 1; last < n; last++) {
        TLA_UNROLL_JACOBI
        for (int i = last; i > 0; i--) {
            const tla_mask descending = w[i - 1] > w[i];
            TLA_RV(swap_where)(descending, w + i - 1, w + i);
            TLA_UNROLL_JACOBI
            for (int k = 0; k < n; k++) TLA_V(swap_where)(descending, v + ((i - 1) * n + k), v + (i * n + k));
        }
    }
}

// Copies an eigenvector, with its conventional sign, to a column of an n x n matrix. That may be where it is.
TLA_INLINE void TLA_V(orient_lanes)(int n, TLA_V(run) x, tla_vector *column) {
    tla_vector leading = tla_splat(0);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) leading = TLA_V(leading)(leading, x.first[i * x.step]);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) column[i * n] = TLA_V(oriented)(leading, x.first[i * x.step]);
}

// Unless `with_vectors`, it spares their rotations, and v is only scratch.
TLA_LANE_FUNCTION void TLA_V(eigenpairs_lanes)(int n, const tla_vector *a, tla_reals *w, tla_vector *v,
                                               tla_vector *work, tla_mask *info, bool with_vectors) {
    const tla_vector zero = tla_splat(0);
    tla_bits largest = TLA_V(splat_bits)(0);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = i; j < n; j++) {
            work[i * n + j] = tla_vconj(TLA_V(symmetric_part)(a[j * n + i], a[i * n + j]));
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(work[i * n + j]));
        }
    }
    const tla_mask finite = TLA_RV(is_finite)(TLA_V(from_bits)(largest));
    const TLA_V(scaling) scaling = TLA_V(jacobi_scaling)(largest);
    const tla_reals unit = TLA_V(jacobi_unit)(largest);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = i; j < n; j++)
            work[i * n + j] = tla_select(finite, tla_vscaled(scaling.down, work[i * n + j]), zero);
    }

    const bool rotating = TLA_V(any)(TLA_V(jacobi_lanes)(n, work, w, v, with_vectors));
    const tla_reals left_over = rotating ? TLA_V(off_diagonal_lanes)(n, work, unit) : tla_rsplat(0);
    TLA_V(sort_lanes)(n, w, v);

    TLA_V(survey) survey = TLA_V(new_survey)(unit);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_V(survey_next)(&survey, w[i]);
        w[i] = tla_rselect(finite, tla_rvmul(w[i], scaling.up), TLA_RV(nan)());
        TLA_V(orient_lanes)(n, TLA_MAKE(TLA_V(run)){v + i * n, 1}, work + i);
    }
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n * n; i++) v[i] = tla_select(finite, work[i], TLA_V(nan)());
    *info = tla_select_int(finite, TLA_V(eigh_info)(survey, n, left_over), tla_splat_int(TLA_EIGH_NOT_CONVERGED));
}

// Eigenvalues w, ascending, and eigenvectors in the columns of v, of a's symmetric part. v may be a; work holds
// tla_eigh_work_size(n) elements.
TLA_INLINE void TLA_V(lane_eigh)(int n, const tla_vector *a, tla_reals *w, tla_vector *v, tla_vector *work,
                                 tla_mask *info) {
    TLA_V(eigenpairs_lanes)(n, a, w, v, work, info, true);
}

#include "coupling.h"

#include "lane_gradients.h"
