// The secular equation f(x) = 1 + sum_j weight_j / (pole_j - x) = 0, whose roots are the eigenvalues of a diagonal
// matrix plus one of rank one. Weights are positive and poles ascend, so root i lies between poles i and i + 1, or
// beyond the last. Each lane finds one root, as an offset from the nearer pole: its distance to every pole is then
// accurate, which is what keeps the eigenvectors orthogonal.

typedef struct {
    int count;
    tla_real reach;  // no root lies further than this beyond the last pole
    TLA_SPACE tla_real *poles, *weights, *origins, *offsets;
    TLA_SPACE int *unconverged;  // set at the index of a root that was not found
} TLA(secular);

// The search for a root in each lane. Places other than the origin, which is the near pole, are offsets from it.
typedef struct {
    tla_vector origin, offset, low, high;
    tla_vector far;       // the pole across the root; for the last root, the one before the origin
    tla_mask split;       // the index of the left one of those two poles
    tla_mask from_right;  // the origin is the right one
    tla_mask outside;     // this is the last root
} TLA(root_search);

// The terms of the poles on one side of the split, and their derivative.
typedef struct {
    tla_vector sum, slope;
} TLA(secular_side);

// Starts the roots from `first` on in the middle of their intervals. Lanes beyond the last root repeat it.
TLA_INLINE TLA(root_search) TLA(begin_roots)(const TLA(secular) *s, int first) {
    const int last = s->count - 1;
    const tla_vector own = tla_load_lanes(s->poles + first, 0, last - first);
    const tla_vector next = tla_load_lanes(s->poles + first + 1, 0, last - first);
    TLA(root_search) r;
    r.from_right = r.outside = tla_lanes() + first >= last;
    r.split = tla_select_int(r.outside, tla_splat_int(last - 1), tla_lanes() + first);
    r.origin = tla_select(r.outside, tla_splat(s->poles[last]), own);
    r.far = tla_select(r.outside, tla_splat(s->poles[tla_max(last - 1, 0)]), next) - r.origin;
    r.low = tla_splat(0);
    r.high = tla_select(r.outside, tla_splat(s->reach), r.low);
    r.offset = tla_vmul(tla_select(r.outside, r.high, r.far), tla_splat(TLA_LITERAL(0.5)));
    return r;
}

// Where f is negative in the middle, the pole on the right is the nearer.
TLA_INLINE void TLA(choose_origin)(const TLA(secular) *s, int first, TLA(root_search) *r, tla_vector f) {
    const tla_mask flip = tla_select_int(r->outside, tla_splat_int(0), f < tla_splat(0));
    r->origin = tla_select(flip, tla_load_lanes(s->poles + first + 1, 0, s->count - first - 1), r->origin);
    r->offset = tla_select(flip, -r->offset, r->offset);
    r->far = tla_select(flip, -r->far, r->far);
    r->from_right |= flip;
}

// Sums from the outermost pole inwards, so that small terms come first.
TLA_INLINE TLA(secular_side)
    TLA(side_of)(const TLA(secular) *s, int first, const TLA(root_search) *r, const bool left) {
    const int last = s->count - 1, terms = left ? tla_min(first + TLA_WIDTH, last) : last - tla_min(first, last - 1);
    TLA(secular_side) side = {tla_splat(0), tla_splat(0)};
    TLA_OVERLAPPED
    for (int done = 0; done < terms; done++) {
        const int j = left ? done : last - done;
        const tla_mask on_side = left ? r->split >= j : r->split < j;
        const tla_vector weight = tla_select(on_side, tla_splat(s->weights[j]), tla_splat(0));
        const tla_vector inverse = tla_splat(1) / (tla_splat(s->poles[j]) - r->origin - r->offset);
        side.sum = tla_vfma(weight, inverse, side.sum);
        side.slope = tla_vfma(tla_vmul(weight, inverse), inverse, side.slope);
    }
    return side;
}

// Li's middle way: each side becomes a constant and one pole, with the side's value and slope. Returns the root of
// that model.
TLA_INLINE tla_vector TLA(model_root)(const TLA(root_search) *r, tla_vector f, tla_vector left_slope,
                                      tla_vector right_slope) {
    const tla_vector near_slope = tla_select(r->from_right, right_slope, left_slope);
    const tla_vector far_slope = tla_select(r->from_right, left_slope, right_slope);
    const tla_vector x = r->offset, distance = r->far - x;
    const tla_vector level = tla_vfnma(distance, far_slope, tla_vfma(x, near_slope, f));
    const tla_vector moment = tla_vmul(near_slope, x), twice_near_weight = tla_vmul(moment, x + x);
    const tla_vector far_weight = tla_vmul(tla_vmul(far_slope, distance), distance);

    // level x^2 - b x + near_weight far = 0, by whichever form of the formula does not cancel.
    const tla_vector rest = tla_vfma(level, r->far, far_weight);
    const tla_vector b = tla_vfma(moment, x, rest), skew = tla_vfnma(moment, x, rest);
    const tla_vector cross = tla_vmul(twice_near_weight, tla_vmul(tla_splat(2), far_weight));
    const tla_vector size = tla_vsqrt(tla_vfma(skew, skew, cross)), root = tla_select(r->outside, -size, size);
    const tla_mask adds = (b > tla_splat(0)) ^ r->outside;
    return tla_select(adds, tla_vmul(twice_near_weight, r->far), b - root) / tla_select(adds, b + root, level + level);
}

// Bisection guards the model, and takes over if that has not converged in time.
TLA_INLINE void TLA(find_roots)(const TLA(secular) *s, int first) {
    const tla_vector zero = tla_splat(0), one = tla_splat(1), epsilon = tla_splat(TLA_EPSILON);
    const tla_vector one_half = tla_splat(TLA_LITERAL(0.5));
    TLA(root_search) r = TLA(begin_roots)(s, first);
    tla_mask open = tla_lanes() >= 0;
    for (int step = 0; step < TLA_SECULAR_STEPS && TLA_V(any)(open); step++) {
        const TLA(secular_side) left = TLA(side_of)(s, first, &r, true), right = TLA(side_of)(s, first, &r, false);
        const tla_vector f = one + (left.sum + right.sum);
        if (step == 0) TLA(choose_origin)(s, first, &r, f);
        r.low = tla_select(f < zero, r.offset, r.low);
        r.high = tla_select(f < zero, r.high, r.offset);
        open &= tla_vabs(f) > tla_vmul(epsilon, one + (tla_vabs(left.sum) + tla_vabs(right.sum)));
        open &= r.high - r.low > tla_vmul(epsilon, tla_vabs(r.offset));

        // The model errs by the square of the relative step, so after a short one f is down to its rounding errors.
        const tla_vector next = TLA(model_root)(&r, f, left.slope, right.slope), change = (next - r.offset) / r.offset;
        const tla_mask arrived = tla_vmul(change, change) <= tla_vmul(epsilon, one_half);
        const tla_mask trusted = (next > r.low) & (next < r.high) & (step < TLA_SECULAR_MODEL_STEPS ? -1 : 0);
        const tla_vector middle = tla_vmul(r.low + r.high, one_half);
        r.offset = tla_select(open, tla_select(arrived | trusted, next, middle), r.offset);
        open = tla_select_int(arrived, tla_splat_int(0), open);
    }
    tla_store_lanes(s->origins + first, 0, s->count - first, r.origin);
    tla_store_lanes(s->offsets + first, 0, s->count - first, r.offset);
    if (TLA_V(any)(open)) s->unconverged[first] = 1;
}

// The next three each do `some` of the equation's indices, which start at a whole vector, and need all that the one
// before has done.

TLA_INLINE void TLA(solve_secular)(tla_team team, const TLA(secular) *s, tla_range some) {
    for (int first = some.from + tla_rank(team) * TLA_WIDTH; first < some.to; first += tla_size(team) * TLA_WIDTH)
        TLA(find_roots)(s, first);
    tla_sync();
}

// Gu and Eisenstat: gives z the magnitudes for which the computed roots are exact. z[j] belongs to poles[j], which
// holds the equation's poles in any order.
TLA_INLINE void TLA(refit_weights)(tla_team team, const TLA(secular) *s, tla_range some,
                                   const TLA_SPACE tla_real *poles, TLA_SPACE tla_real *z) {
    for (int j = some.from + tla_rank(team) * TLA_WIDTH; j < some.to; j += tla_size(team) * TLA_WIDTH) {
        const tla_vector zero = tla_splat(0), one = tla_splat(1), pole = tla_load_lanes(poles + j, 0, some.to - j);
        tla_vector weight = one;
        TLA_OVERLAPPED
        for (int i = 0; i < s->count; i++) {
            const tla_vector to_pole = tla_splat(s->poles[i]) - pole;
            const tla_vector to_root = tla_splat(s->origins[i]) - pole + tla_splat(s->offsets[i]);
            // An fma, because Intel's compiler reorders a loop's plain product.
            weight = tla_vfma(weight, to_root / tla_select(to_pole == zero, one, to_pole), zero);
        }
        const tla_vector size = tla_vsqrt(tla_vabs(weight)), old = tla_load_lanes(z + j, 0, some.to - j);
        tla_store_lanes(z + j, 0, some.to - j, tla_select(old < zero, -size, size));
    }
    tla_sync();
}

// Row i of u becomes the eigenvector of root i, z / (poles - root) at unit length. It overwrites the weights.
TLA_INLINE void TLA(secular_vectors)(tla_team team, const TLA(secular) *s, tla_range some,
                                     const TLA_SPACE tla_real *poles, const TLA_SPACE tla_real *z, tla_matrix u) {
    const int count = s->count;
    TLA_SPACE tla_real *scales = s->weights;
    for (int i = some.from + tla_rank(team) * TLA_WIDTH; i < some.to; i += tla_size(team) * TLA_WIDTH) {
        const tla_vector origin = tla_load_lanes(s->origins + i, 0, some.to - i);
        const tla_vector offset = tla_load_lanes(s->offsets + i, 0, some.to - i);
        tla_vector squares = tla_splat(0);
        TLA_OVERLAPPED
        for (int j = 0; j < count; j++) {
            const tla_vector x = tla_splat(z[j]) / (tla_splat(poles[j]) - origin - offset);
            squares = tla_vfma(x, x, squares);
        }
        tla_store_lanes(scales + i, 0, some.to - i, tla_splat(1) / tla_vsqrt(squares));
    }
    tla_sync();
    const tla_spread spread = tla_spread_over(team, count, TLA_WIDTH);
    for (int i = some.from + spread.row; i < some.to; i += spread.row_step) {
        const tla_vector origin = tla_splat(s->origins[i]), offset = tla_splat(s->offsets[i]);
        const tla_vector scale = tla_splat(scales[i]);
        for (int j = spread.col; j < count; j += spread.col_step) {
            const tla_vector distance = tla_load_lanes(poles + j, 0, count - j) - origin - offset;
            tla_store(tla_at(u, i, j), tla_vmul(tla_load_lanes(z + j, 0, count - j) / distance, scale));
        }
    }
    tla_sync();
}
