// The secular equation f(x) = 1 + sum_j weight_j / (pole_j - x) = 0, whose roots are the eigenvalues of a diagonal
// matrix plus one of rank one. Weights are positive and poles ascend, so root i lies between poles i and i + 1, or
// beyond the last. Each lane finds one root, as an offset from the nearer pole: its distance to every pole is then
// accurate, which is what keeps the eigenvectors orthogonal.

typedef struct {
    int count;
    tla_real reach;  // no root lies further than this beyond the last pole
    TLA_SPACE tla_real *poles, *weights, *origins, *offsets;
} TLA(secular);

// The terms of the poles on one side of a root, and their derivative.
typedef struct {
    tla_vector sum, slope;
} TLA(secular_side);

// Adds the terms of poles [from, to), or (to, from] if `step` is -1, where a pole is on that side of `split`.
TLA_INLINE TLA(secular_side) TLA(secular_terms)(const TLA(secular) * s, int from, int to, const int step, tla_mask split,
                                                tla_vector origin, tla_vector offset) {
    TLA(secular_side) side = {tla_splat(0), tla_splat(0)};
    for (int j = from; j != to; j += step) {
        const tla_vector inverse = tla_splat(1) / (tla_splat(s->poles[j]) - origin - offset);
        const tla_vector weight = tla_select(step > 0 ? split >= j : split < j, tla_splat(s->weights[j]), tla_splat(0));
        side.sum = tla_vfma(weight, inverse, side.sum);
        side.slope = tla_vfma(tla_vmul(weight, inverse), inverse, side.slope);
    }
    return side;
}

// Li's middle way: each side becomes a constant and one pole, with the side's value and slope. Returns the root of
// that model, as an offset from the near pole; `far` is the other's. The last root lies outside the two.
TLA_INLINE tla_vector TLA(model_root)(tla_vector f, tla_vector near_slope, tla_vector far_slope, tla_vector far,
                                      tla_vector offset, tla_mask outside) {
    const tla_vector zero = tla_splat(0), distance = far - offset;
    const tla_vector constant = tla_vfma(-distance, far_slope, tla_vfma(offset, near_slope, f));
    const tla_vector near_weight = tla_vmul(tla_vmul(near_slope, offset), offset);
    const tla_vector far_weight = tla_vmul(tla_vmul(far_slope, distance), distance);
    const tla_vector twice = tla_vmul(tla_splat(2), near_weight), rest = tla_vfma(constant, far, far_weight);
    const tla_vector b = rest + TLA_V(opaque)(near_weight), skew = rest - TLA_V(opaque)(near_weight);
    const tla_vector size = tla_vsqrt(tla_vfma(skew, skew, tla_vmul(twice, tla_vmul(tla_splat(2), far_weight))));
    const tla_vector root = tla_select(outside, -size, size);
    const tla_mask agree = (b > zero) ^ outside;
    return tla_select(agree, tla_vmul(twice, far), b - root) / tla_select(agree, b + root, constant + constant);
}
