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
TLA_INLINE TLA(secular_side) TLA(secular_terms)(const TLA(secular) * s, int from, int to, const int step,
                                                tla_mask split, tla_vector origin, tla_vector offset) {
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
    const tla_vector level = tla_vfma(-distance, far_slope, tla_vfma(offset, near_slope, f));
    const tla_vector moment = tla_vmul(near_slope, offset), twice_near = tla_vmul(moment, offset + offset);
    const tla_vector far_weight = tla_vmul(tla_vmul(far_slope, distance), distance);
    const tla_vector rest = tla_vfma(level, far, far_weight);
    const tla_vector b = tla_vfma(moment, offset, rest), skew = tla_vfma(-moment, offset, rest);
    const tla_vector size = tla_vsqrt(tla_vfma(skew, skew, tla_vmul(twice_near, tla_vmul(tla_splat(2), far_weight))));
    const tla_vector root = tla_select(outside, -size, size);
    const tla_mask adds = (b > zero) ^ outside;  // the quadratic formula in the form that does not cancel
    return tla_select(adds, tla_vmul(twice_near, far), b - root) / tla_select(adds, b + root, level + level);
}

// Finds the roots from `first` on; lanes beyond the last repeat it. Returns whether all converged.
TLA_INLINE bool TLA(find_roots)(const TLA(secular) * s, int first) {
    const int last = s->count - 1;
    const tla_vector zero = tla_splat(0), one_half = tla_splat(TLA_LITERAL(0.5)), epsilon = tla_splat(TLA_EPSILON);
    const tla_mask outside = tla_lanes() + first >= last;
    const tla_mask split = tla_select_int(outside, tla_splat_int(last - 1), tla_lanes() + first);
    const tla_vector neighbour = tla_select(outside, tla_splat(s->poles[tla_max(last - 1, 0)]),
                                            tla_load_lanes(s->poles + first + 1, 0, last - first));
    tla_vector origin =
        tla_select(outside, tla_splat(s->poles[last]), tla_load_lanes(s->poles + first, 0, last - first));
    tla_vector far = neighbour - origin, low = zero, high = tla_select(outside, tla_splat(s->reach), zero);
    tla_vector offset = tla_select(outside, high, far) / tla_splat(2);
    tla_mask from_right = outside, open = zero == tla_splat(0);
    for (int step = 0; step < TLA_SECULAR_STEPS && TLA_V(any)(open); step++) {
        const TLA(secular_side) left =
            TLA(secular_terms)(s, 0, tla_min(first + TLA_WIDTH, last), 1, split, origin, offset);
        const TLA(secular_side) right =
            TLA(secular_terms)(s, last, tla_min(first, last - 1), -1, split, origin, offset);
        const tla_vector f = tla_splat(1) + (left.sum + right.sum);
        if (step == 0) {  // the sign at the midpoint tells which pole is nearer
            const tla_mask flip = tla_select_int(outside, tla_splat_int(0), f < zero);
            origin = tla_select(flip, neighbour, origin);
            offset = tla_select(flip, -offset, offset);
            far = tla_select(flip, -far, far);
            from_right |= flip;
        }
        low = tla_select(f < zero, offset, low);
        high = tla_select(f < zero, high, offset);
        const tla_vector next = TLA(model_root)(f, tla_select(from_right, right.slope, left.slope),
                                                tla_select(from_right, left.slope, right.slope), far, offset, outside);
        // The model errs by the square of the relative step, so after a short one f is down to its rounding errors.
        const tla_vector relative = (next - offset) / offset;
        const tla_mask arrived = tla_vmul(relative, relative) <= tla_vmul(epsilon, one_half);
        const tla_vector noise = tla_vmul(epsilon, tla_splat(1) + (tla_vabs(left.sum) + tla_vabs(right.sum)));
        open &= tla_vabs(f) > noise;
        open &= high - low > tla_vmul(epsilon, tla_vabs(offset));
        offset = tla_select(
            open, tla_select(arrived | ((next > low) & (next < high)), next, (low + high) / tla_splat(2)), offset);
        open = tla_select_int(arrived, tla_splat_int(0), open);
    }
    tla_store(s->origins + first, origin);
    tla_store(s->offsets + first, offset);
    return !TLA_V(any)(open);
}

// Returns whether this work-item's roots converged.
TLA_FUNCTION bool TLA(solve_secular)(tla_team team, const TLA(secular) * s) {
    bool converged = true;
    for (int first = tla_rank(team) * TLA_WIDTH; first < s->count; first += tla_size(team) * TLA_WIDTH)
        converged &= TLA(find_roots)(s, first);
    tla_sync();
    return converged;
}

// Gu and Eisenstat: gives z the magnitudes for which the computed roots are exact. z[j] belongs to poles[j], which
// holds the equation's poles in any order.
TLA_INLINE void TLA(refit_weights)(tla_team team, const TLA(secular) * s, const TLA_SPACE tla_real *poles,
                                   TLA_SPACE tla_real *z) {
    for (int j = tla_rank(team) * TLA_WIDTH; j < s->count; j += tla_size(team) * TLA_WIDTH) {
        const tla_vector zero = tla_splat(0), one = tla_splat(1), pole = tla_load_lanes(poles + j, 0, s->count - j);
        tla_vector weight = one;
        for (int i = 0; i < s->count; i++) {
            const tla_vector to_pole = tla_splat(s->poles[i]) - pole;
            const tla_vector to_root = tla_splat(s->origins[i]) - pole + tla_splat(s->offsets[i]);
            weight = tla_vmul(weight, to_root / tla_select(to_pole == zero, one, to_pole));
        }
        const tla_vector size = tla_vsqrt(tla_vabs(weight));
        tla_store(z + j, tla_select(tla_load_lanes(z + j, 0, s->count - j) < zero, -size, size));
    }
    tla_sync();
}

// Row i of u becomes the eigenvector of root i, z / (poles - root) at unit length. It overwrites the weights and z.
TLA_FUNCTION void TLA(secular_vectors)(tla_team team, const TLA(secular) * s, const TLA_SPACE tla_real *poles,
                                       TLA_SPACE tla_real *z, tla_matrix u) {
    const int count = s->count;
    TLA_SPACE tla_real *scales = s->weights;
    TLA(refit_weights)(team, s, poles, z);
    for (int i = tla_rank(team) * TLA_WIDTH; i < count; i += tla_size(team) * TLA_WIDTH) {
        const tla_vector origin = tla_load(s->origins + i), offset = tla_load(s->offsets + i);
        tla_vector squares = tla_splat(0);
        for (int j = 0; j < count; j++) {
            const tla_vector x = tla_splat(z[j]) / (tla_splat(poles[j]) - origin - offset);
            squares = tla_vfma(x, x, squares);
        }
        tla_store(scales + i, tla_splat(1) / tla_vsqrt(squares));
    }
    tla_sync();
    const tla_spread spread = tla_spread_over(team, count, TLA_WIDTH);
    for (int i = spread.row; i < count; i += spread.row_step) {
        const tla_vector origin = tla_splat(s->origins[i]), offset = tla_splat(s->offsets[i]),
                         scale = tla_splat(scales[i]);
        for (int j = spread.col; j < count; j += spread.col_step) {
            const tla_vector x = tla_load(z + j) / (tla_load_lanes(poles + j, 0, count - j) - origin - offset);
            tla_store(tla_at(u, i, j), tla_vmul(x, scale));
        }
    }
    tla_sync();
}
