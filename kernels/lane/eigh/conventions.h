// The conventions that every form of the eigensolvers keeps: scale, order, signs and info.

#define TLA_JACOBI_HEADROOM 16  // powers of two from the largest entry to overflow; the norm is at most n times it

// Jacobi's method squares no entry, so it scales a matrix as high as it safely can. Small entries then stay normal.
TLA_INLINE TLA_V(scaling) TLA_V(jacobi_scaling)(tla_bits largest) {
    return TLA_V(scaling_for)(largest - ((TLA_P(bits))(TLA_BIAS - TLA_JACOBI_HEADROOM) << TLA_FRACTION_BITS));
}

// The power of two that brings the matrix from there to near 1.
TLA_INLINE tla_vector TLA_V(jacobi_unit)(tla_bits largest) {
    const tla_vector scaled = tla_vmul(TLA_V(as_vector)(largest), TLA_V(jacobi_scaling)(largest).down);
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
