// What the gradients of eigh, the SVD and polar make of each pair of values. All three are dA += U C V', where the
// *coupling* C depends on the values s and on P = U'dU and Q = V'dV. With a = p_ij - p_ji and b = q_ij - q_ji, off its
// diagonal:
//
//   eigh   c_ij = a / 2(s_j - s_i)                                       with U = V
//   SVD    c_ij = (a + b) / 2(s_j - s_i) + (a - b) / 2(s_j + s_i)
//   polar  c_ij = q + (a - q (s_j - s_i)) / (s_j + s_i)                  with H = V diag(s) V', U = RV, dU = dR V,
//                                                                        dV = dH V and q = (q_ij + q_ji) / 2

// Values and numerators are measured in a `unit`, a power of two that brings the largest value near 1.
typedef struct {
    int of, invariant;
    tla_vector unit, largest;
    tla_vector finest;   // smaller values are subnormal, and no finer than this one
    tla_vector close;    // a divisor up to this is in doubt, and judging.h decides on its term
    tla_vector trusted;  // for that: the largest term of C whose divisor is more than rounding
} TLA_V(resolution);

TLA_INLINE tla_vector TLA_V(roundings)(int count, tla_vector x) {
    return tla_vmul(tla_splat(tla_mul((tla_real)count, TLA_EPSILON)), x);
}

// A sum of products, which GCC would contract if it were written with a sign.
TLA_INLINE tla_vector TLA_V(plus)(tla_vector a, tla_vector b) { return tla_vfma(tla_splat(1), a, b); }

TLA_INLINE TLA_V(resolution) TLA_V(resolution_of)(int of, int invariant, tla_vector largest) {
    const tla_vector unit = TLA_V(scaling_for)(TLA_V(magnitude)(largest)).down, top = tla_vmul(largest, unit);
    const tla_vector least_normal = TLA_V(power_of_two)(TLA_V(splat_bits)(1 - TLA_BIAS));
    const tla_vector finest = tla_vmul(least_normal, TLA_V(outweigh)(unit, tla_splat(1)));
    const tla_vector close = TLA_V(roundings)(256, TLA_V(outweigh)(top, finest));
    const TLA_V(resolution) r = {of, invariant, unit, top, finest, close, tla_splat(0)};
    return r;
}

// Whether two neighbours among the values have a close divisor, or are out of order. If none have, no pair has. A zero
// follows the last singular value.
TLA_INLINE tla_mask TLA_V(is_crowded)(TLA_V(resolution) r, tla_vector s, tla_vector next) {
    const tla_vector first = tla_vmul(s, r.unit), second = tla_vmul(next, r.unit);
    return TLA_V(plus)(r.of == TLA_OF_EIGH ? -first : first, r.of == TLA_OF_SVD ? -second : second) <= r.close;
}

// What c_ij and c_ji depend on. `ds` is the gradient of s_i on the diagonal, and else zero.
typedef struct {
    tla_vector s_i, s_j, ds, p_ij, p_ji, q_ij, q_ji;
} TLA_V(value_pair);

// c_ij = plain + (over_gap / gap + over_sum / sum) / 2, and in c_ji the last term has the other sign.
typedef struct {
    tla_vector plain, over_gap, gap, over_sum, sum;
} TLA_V(terms);

TLA_INLINE TLA_V(terms) TLA_V(terms_of)(TLA_V(resolution) r, TLA_V(value_pair) x) {
    const tla_vector s_i = tla_vmul(x.s_i, r.unit), s_j = tla_vmul(x.s_j, r.unit);
    const tla_vector a = x.p_ij - x.p_ji, b = x.q_ij - x.q_ji;
    TLA_V(terms) t = {x.ds, tla_vmul(a + b, r.unit), TLA_V(plus)(s_j, -s_i), tla_vmul(a - b, r.unit),
                      TLA_V(plus)(s_j, s_i)};
    if (r.of == TLA_OF_POLAR) {
        t.plain = tla_vmul(tla_splat(TLA_LITERAL(0.5)), x.q_ij + x.q_ji);
        t.over_sum = tla_vfnma(x.q_ij + x.q_ji, t.gap, tla_vmul(a + a, r.unit));
    }
    return t;
}

typedef struct {
    tla_vector ij, ji;
} TLA_V(entry_pair);

TLA_INLINE TLA_V(entry_pair) TLA_V(sum_of_terms)(TLA_V(resolution) r, TLA_V(terms) t) {
    const tla_vector one_half = tla_splat(TLA_LITERAL(0.5));
    const tla_vector even = r.of == TLA_OF_POLAR ? t.plain : tla_vfma(one_half, t.over_gap / t.gap, t.plain);
    if (r.of == TLA_OF_EIGH) return TLA_MAKE(TLA_V(entry_pair)){even, even};
    const tla_vector odd = t.over_sum / t.sum;
    return TLA_MAKE(TLA_V(entry_pair)){tla_vfma(one_half, odd, even), tla_vfnma(one_half, odd, even)};
}

// For a pair whose close divisors have numerators of zero: on the diagonal, or where no vector has a gradient.
TLA_INLINE TLA_V(entry_pair) TLA_V(coupling)(TLA_V(resolution) r, TLA_V(value_pair) x) {
    TLA_V(terms) t = TLA_V(terms_of)(r, x);
    t.gap = tla_select(tla_vabs(t.gap) > r.close, t.gap, TLA_V(infinity)());
    t.sum = tla_select(tla_vabs(t.sum) > r.close, t.sum, TLA_V(infinity)());
    return TLA_V(sum_of_terms)(r, t);
}

// The part of dU that lies beyond U's columns is divided by singular values.
TLA_INLINE tla_vector TLA_V(overhang)(TLA_V(resolution) r, tla_vector x, tla_vector divisor) {
    return tla_vmul(x, r.unit) / divisor;
}
