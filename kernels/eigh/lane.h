// Hermitian eigenproblems by Jacobi's method for one thread, and the small parts that a team's forms share with it.

TLA_INLINE tla_vector TLA_V(conj_if)(bool asked, tla_vector x) { return asked ? tla_vconj(x) : x; }
TLA_INLINE tla_vector TLA_V(real_if)(bool asked, tla_vector x) {
    return asked ? TLA_V(from_real)(TLA_V(real_part)(x)) : x;
}

// Entry (i, j) of a's Hermitian part, for i >= j. The imaginary part of a's diagonal has no say.
TLA_INLINE tla_vector TLA_V(entry_of_part)(int n, const tla_vector *a, int i, int j) {
    if (!TLA_IS_REAL && i == j) return TLA_V(real_if)(true, a[i * n + i]);
    return TLA_V(symmetric_part)(a[i * n + j], a[j * n + i]);
}

// One form may conjugate a result where another conjugates its terms. That shows only in the signs of zeros, so a
// complex result gets positive ones.
TLA_INLINE tla_vector TLA_V(canonical)(tla_vector x) { return TLA_IS_REAL ? x : tla_vadd(x, tla_splat(0)); }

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

// Whether |x| > |y|, without a square root. In x's scale, y's square leaves the range only if the two are far apart.
TLA_INLINE tla_mask TLA_V(is_longer)(tla_vector x, tla_vector y) {
    if (TLA_IS_REAL) return TLA_V(size)(x) > TLA_V(size)(y);
    const tla_reals down = TLA_V(scaling_for)(TLA_V(as_bits)(TLA_V(size)(x))).down, zero = tla_rsplat(0);
    return TLA_V(add_squared)(tla_vscaled(down, x), zero) > TLA_V(add_squared)(tla_vscaled(down, y), zero);
}

// The component that sets an eigenvector's sign or phase: the largest, and the first of equals.
TLA_INLINE tla_vector TLA_V(leading)(tla_vector so_far, tla_vector next) {
    return tla_select(TLA_V(is_longer)(next, so_far), next, so_far);
}

// A vector's leading component, and the factor that makes that real and positive.
typedef struct {
    tla_vector leading, turn;
} TLA_V(orientation);

TLA_INLINE TLA_V(orientation) TLA_V(orientation_of)(tla_vector leading) {
    const TLA_V(orientation) orientation = {leading, tla_vconj(TLA_V(sign)(leading))};
    return orientation;
}

// Any component x, once the vector is turned so.
TLA_INLINE tla_vector TLA_V(oriented)(TLA_V(orientation) o, tla_vector x) {
    if (TLA_IS_REAL) return tla_select(TLA_V(real_part)(o.leading) < tla_rsplat(0), tla_vsub(tla_splat(0), x), x);
    const tla_vector turned = TLA_V(canonical)(tla_vmul(x, o.turn));
    return tla_select(TLA_V(equal)(x, o.leading), TLA_V(real_if)(true, turned), turned);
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

// Jacobi's rotation, which makes a Hermitian 2 x 2 block diagonal.

// A rotation of two rows. In place of a cosine it has a `lag`, which keeps small angles accurate: 1 - cosine, or for
// reals that over the sine, which is the tangent of half the angle.
typedef struct {
    tla_vector sine;
    tla_reals lag;
} TLA_V(rotation);

// The one that the columns take.
TLA_INLINE TLA_V(rotation) TLA_V(of_columns)(TLA_V(rotation) r) {
    r.sine = tla_vconj(r.sine);
    return r;
}

TLA_INLINE void TLA_V(rotate)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
    const tla_vector p = *x, q = *y;
#if TLA_IS_REAL
    *x = tla_vfnma(r.sine, tla_vfma(r.lag, p, q), p);
    *y = tla_vfma(r.sine, tla_vfnma(r.lag, q, p), q);
#else
    *x = tla_vfnma(r.sine, q, TLA_V(add_scaled)(-r.lag, p, p));
    *y = tla_vfma(tla_vconj(r.sine), p, TLA_V(add_scaled)(-r.lag, q, q));
#endif
}

// The same, but a sine of zero changes no real, not even the sign of a zero. Complex results become canonical instead.
TLA_INLINE void TLA_V(rotate_or_skip)(TLA_V(rotation) r, tla_vector *x, tla_vector *y) {
#if TLA_IS_REAL
    const tla_mask skip = TLA_V(is_zero)(r.sine);
    tla_vector p = *x, q = *y;
    TLA_V(rotate)(r, &p, &q);
    *x = tla_select(skip, *x, p);
    *y = tla_select(skip, *y, q);
#else
    TLA_V(rotate)(r, x, y);
#endif
}

// A block after the rotation, or as it was where pq is negligible. Its pp and qq are real, but stay entries of A.
typedef struct {
    tla_vector pp, pq, qq;
    TLA_V(rotation) rotation;
    tla_mask rotated;
} TLA_V(jacobi_block);

TLA_INLINE tla_mask TLA_V(needs_rotation)(tla_vector pp, tla_vector pq, tla_vector qq) {
    const tla_reals mean =
        tla_rvmul(tla_vsqrt(tla_rvabs(TLA_V(real_part)(pp))), tla_vsqrt(tla_rvabs(TLA_V(real_part)(qq))));
    return TLA_V(size)(pq) > tla_rvmul(tla_rsplat(TLA_EPSILON), mean);
}

// A complex block is the real one with |pq| off its diagonal, but for pq's phase, which goes to the sine.
TLA_INLINE TLA_V(jacobi_block) TLA_V(diagonalize)(tla_vector pp, tla_vector pq, tla_vector qq) {
    const tla_mask rotated = TLA_V(needs_rotation)(pp, pq, qq);
    const tla_reals zero = tla_rsplat(0), one = tla_rsplat(1), p = TLA_V(real_part)(pp), q = TLA_V(real_part)(qq);
#if TLA_IS_REAL
    const tla_reals link = pq;
#else
    const TLA_V(scaling) scaling = TLA_V(scaling_for)(TLA_V(as_bits)(TLA_V(size)(pq)));
    const tla_vector direction = tla_vscaled(scaling.down, pq);
    const tla_reals length = tla_vsqrt(TLA_V(add_squared)(direction, zero)), link = tla_rvmul(length, scaling.up);
#endif
    const tla_reals theta = (q - p) / tla_rvmul(tla_rsplat(2), link), size = tla_rvabs(theta);
    const tla_reals root = tla_rselect(size > tla_rsplat(1 / TLA_EPSILON), size, tla_vsqrt(tla_rvfma(size, size, one)));
    const tla_reals tangent = TLA_RV(sign)(theta) / (size + root);
    const tla_reals squared_secant = tla_rvfma(tangent, tangent, one), secant = tla_vsqrt(squared_secant);
#if TLA_IS_REAL
    const TLA_V(rotation) rotation = {tla_select(rotated, tangent / secant, zero), tangent / (one + secant)};
#else
    const TLA_V(rotation) rotation = {
        tla_select(rotated, tla_vscaled(tangent / tla_rvmul(secant, length), direction), tla_splat(0)),
        tla_rselect(rotated, tla_rvmul(tangent, tangent) / (secant + squared_secant), zero)};
#endif
    const TLA_V(jacobi_block) block = {
        TLA_V(from_real)(tla_rselect(rotated, tla_rvfnma(tangent, link, p), p)), tla_select(rotated, tla_splat(0), pq),
        TLA_V(from_real)(tla_rselect(rotated, tla_rvfma(tangent, link, q), q)), rotation, rotated};
    return block;
}

// The method itself. It keeps the upper triangle of A's transpose, and takes the pairs in the order of jacobi.h.

// A GPU's registers hold both of the smallest matrices, if every index is a constant. A CPU's do not.
#if TLA_COOPERATIVE
#define TLA_UNROLL_JACOBI TLA_UNROLL_SMALL
#else
#define TLA_UNROLL_JACOBI
#endif

// Rotates rows and columns p and q of an upper triangle, but for their own block. Between them it has one's row and the
// other's column.
TLA_INLINE void TLA_V(rotate_triangle)(int n, tla_vector *a, int p, int q, TLA_V(rotation) r) {
    TLA_UNROLL_JACOBI
    for (int k = 0; k < p; k++) TLA_V(rotate_or_skip)(TLA_V(of_columns)(r), a + (k * n + p), a + (k * n + q));
    TLA_UNROLL_JACOBI
    for (int k = p + 1; k < q; k++) {
        tla_vector mirrored = tla_vconj(a[k * n + q]);
        TLA_V(rotate_or_skip)(r, a + (p * n + k), &mirrored);
        a[k * n + q] = tla_vconj(mirrored);
    }
    TLA_UNROLL_JACOBI
    for (int k = q + 1; k < n; k++) TLA_V(rotate_or_skip)(r, a + (p * n + k), a + (q * n + k));
}

// Rotations that are planned before any is applied, so that a CPU overlaps their square roots and divisions. Up to
// n = 3 a sum has only one.
#define TLA_PLANNED (TLA_COOPERATIVE ? 1 : 8)

// Rotates up to `most` pairs of one sum, from p = first on. Returns the lanes where anything was rotated.
TLA_INLINE tla_mask TLA_V(step_lanes)(int n, tla_vector *a, tla_vector *v, bool with_vectors, int sum, int first,
                                      const int most) {
    const int count = most == 1 ? 1 : tla_min(most, (sum - 2 * first + 1) / 2);
    TLA_V(rotation) planned[TLA_PLANNED];
    bool needed[TLA_PLANNED];
    tla_mask rotated = tla_splat_int(0);
    for (int i = 0, p = first, q = sum - p; i < count; i++, p++, q--) {
        tla_vector *pp = a + (p * n + p), *pq = a + (p * n + q), *qq = a + (q * n + q);
        needed[i] = TLA_V(any)(TLA_V(needs_rotation)(*pp, *pq, *qq));
        if (!needed[i]) continue;
        const TLA_V(jacobi_block) block = TLA_V(diagonalize)(*pp, *pq, *qq);
        *pp = block.pp;
        *pq = block.pq;
        *qq = block.qq;
        planned[i] = block.rotation;
        rotated |= block.rotated;
    }
    for (int i = 0, p = first, q = sum - p; i < count; i++, p++, q--) {
        if (!needed[i]) continue;
        const TLA_V(rotation) rotation = planned[i];
        TLA_V(rotate_triangle)(n, a, p, q, rotation);
        if (!with_vectors) continue;
        TLA_UNROLL_JACOBI
        for (int k = 0; k < n; k++) TLA_V(rotate_or_skip)(rotation, v + (p * n + k), v + (q * n + k));
    }
    return rotated;
}

TLA_INLINE tla_mask TLA_V(sweep_lanes)(int n, tla_vector *a, tla_vector *v, bool with_vectors, const int planned) {
    tla_mask rotated = tla_splat_int(0);
    TLA_UNROLL_JACOBI
    for (int sum = 1; sum <= 2 * n - 3; sum++) {
        TLA_UNROLL_JACOBI
        for (int p = tla_max(0, sum - n + 1); 2 * p < sum; p += planned)
            rotated |= TLA_V(step_lanes)(n, a, v, with_vectors, sum, p, planned);
    }
    return rotated;
}

// Diagonalizes a's upper triangle: w gets the diagonal, in no order, and v's rows any eigenvectors of a's transpose.
// Returns the lanes that were still rotating at the end.
TLA_INLINE tla_mask TLA_V(jacobi_lanes)(int n, tla_vector *a, tla_reals *w, tla_vector *v, bool with_vectors) {
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_JACOBI
        for (int j = 0; j < n; j++) v[i * n + j] = TLA_V(from_real)(tla_rsplat(i == j ? 1 : 0));
    }
    tla_mask rotating;
    int sweeps = 0;
    do
        rotating = TLA_PLANNED > 1 && n > 3 ? TLA_V(sweep_lanes)(n, a, v, with_vectors, TLA_PLANNED)
                                            : TLA_V(sweep_lanes)(n, a, v, with_vectors, 1);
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
    const TLA_V(orientation) orientation = TLA_V(orientation_of)(leading);
    TLA_UNROLL_JACOBI
    for (int i = 0; i < n; i++) column[i * n] = TLA_V(oriented)(orientation, x.first[i * x.step]);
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
            work[i * n + j] = TLA_V(entry_of_part)(n, a, j, i);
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

// Eigenvalues w, ascending, and eigenvectors in the columns of v, of a's Hermitian part. v may be a; work holds
// tla_eigh_work_size(n) elements.
TLA_INLINE void TLA_V(lane_eigh)(int n, const tla_vector *a, tla_reals *w, tla_vector *v, tla_vector *work,
                                 tla_mask *info) {
    TLA_V(eigenpairs_lanes)(n, a, w, v, work, info, true);
}

#include "coupling.h"

#include "lane_gradients.h"
