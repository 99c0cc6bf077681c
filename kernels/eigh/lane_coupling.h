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

// Whether a term of coupling.h with a close divisor is determined. The divisor may still be exact, as a graded matrix's
// are; or its numerator may shrink with it, as in any function of a matrix. So each term is judged by its own rounding,
// and not by the largest value's. One that is undetermined is NaN, which the products spread over all of dA. For an
// invariant loss it is zero.

#define TLA_BLUR 4    // a value's error, in roundings of the entries of A that hold it
#define TLA_NOISE 16  // a numerator has no sure digit below this many roundings of what it is summed from

TLA_INLINE tla_vector TLA_V(lesser)(tla_vector a, tla_vector b) { return tla_select(a < b, a, b); }

// What rounding does to one value, and to the numerators that its vectors enter.
typedef struct {
    tla_vector blur, noise;
} TLA_V(errors);

// Of a vector x with the gradient dx: its largest component, the row of that, and the sum of |x_k dx_k|. A value shows
// most in that row of A, whose size is the `reach`.
typedef struct {
    tla_vector peak, load, reach;
    tla_mask row;
} TLA_V(outline);

TLA_INLINE void TLA_V(add_component)(TLA_V(outline) *outline, int row, tla_vector x, tla_vector dx) {
    outline->row = tla_select_int(tla_vabs(x) > outline->peak, tla_splat_int(row), outline->row);
    outline->peak = TLA_V(outweigh)(outline->peak, x);
    outline->load = tla_vfma(tla_vabs(x), tla_vabs(dx), outline->load);
}

// For any value s, and its vector's component x in that row. A symmetric matrix is graded from both sides.
TLA_INLINE void TLA_V(add_reach)(TLA_V(outline) *outline, TLA_V(resolution) r, tla_vector s, tla_vector x) {
    const tla_vector share = tla_vabs(x) / outline->peak;
    outline->reach =
        tla_vfma(tla_vabs(tla_vmul(s, r.unit)), r.of == TLA_OF_SVD ? share : tla_vmul(share, share), outline->reach);
}

// Most of a sum's roundings cancel, and a vector along an axis only picks entries.
TLA_INLINE tla_vector TLA_V(rounded_load)(TLA_V(outline) x) {
    return tla_vmul(tla_vmul(tla_splat(TLA_LITERAL(0.125)), tla_vabs(tla_vfnma(x.peak, x.peak, tla_splat(1)))), x.load);
}

// Graded rows keep a singular value sharp as graded columns do. Polar's values are H's, so U has no part in them. One
// row may be small by chance, and counts four times.
TLA_INLINE TLA_V(errors)
    TLA_V(errors_of)(TLA_V(resolution) r, tla_vector s, tla_vector ds, TLA_V(outline) u, TLA_V(outline) v) {
    const tla_vector size = tla_vabs(tla_vmul(s, r.unit));
    const tla_vector reach = tla_vmul(tla_splat(4), r.of == TLA_OF_SVD ? TLA_V(lesser)(u.reach, v.reach) : v.reach);
    const tla_vector load = tla_vfma(TLA_V(rounded_load)(u), r.unit, tla_vmul(size, tla_vabs(ds)));
    const TLA_V(errors) errors = {
        TLA_V(roundings)(TLA_BLUR, TLA_V(lesser)(reach, r.largest)),
        TLA_V(roundings)(TLA_NOISE, tla_vfma(TLA_V(rounded_load)(v), r.of == TLA_OF_POLAR ? size : r.unit, load))};
    return errors;
}

// Raises r.trusted to this pair's terms.
TLA_INLINE tla_vector TLA_V(trust)(TLA_V(resolution) r, TLA_V(value_pair) x, tla_vector blur_i, tla_vector blur_j) {
    const TLA_V(terms) t = TLA_V(terms_of)(r, x);
    const tla_vector blur = TLA_V(plus)(blur_i, blur_j), zero = tla_splat(0);
    tla_vector trusted = r.trusted;
    if (r.of != TLA_OF_POLAR)
        trusted = TLA_V(outweigh)(trusted, tla_select(tla_vabs(t.gap) > blur, t.over_gap / t.gap, zero));
    if (r.of != TLA_OF_EIGH)
        trusted = TLA_V(outweigh)(trusted, tla_select(tla_vabs(t.sum) > blur, t.over_sum / t.sum, zero));
    return TLA_V(outweigh)(trusted, tla_vmul(tla_splat(2), t.plain));
}

// Whether a divisor is lost in the last bits of values of this size, or those are all rounding and the loss uses them.
TLA_INLINE tla_mask TLA_V(is_lost)(TLA_V(resolution) r, tla_vector divisor, tla_vector size, TLA_V(errors) e) {
    const tla_vector zero = tla_splat(0), last_bits = TLA_V(roundings)(2, TLA_V(outweigh)(size, r.finest));
    return (divisor <= last_bits) | ((size <= e.blur) & (e.noise > zero));
}

// The divisor, or in the lanes where its term is undetermined, one that makes that NaN or zero.
TLA_INLINE tla_vector TLA_V(overruled)(TLA_V(resolution) r, tla_vector divisor, tla_mask undetermined) {
    const tla_vector instead = r.invariant ? TLA_V(infinity)() : TLA_V(nan)();
    return tla_select(undetermined & (tla_vabs(divisor) <= r.close), instead, divisor);
}

// Beside a lost divisor, two things leave a term undetermined: its numerator's noise would show beside the trusted
// terms; or it outgrows them by a blurred divisor, with which its numerator has not shrunk. In an invariant loss, a
// numerator that is all noise stands for zero. `size` and `e` are the sums for both values.
TLA_INLINE tla_vector TLA_V(judged)(TLA_V(resolution) r, tla_vector numerator, tla_vector divisor, tla_vector size,
                                    TLA_V(errors) e) {
    const tla_vector over = tla_vabs(numerator), by = tla_vabs(divisor), bearable = tla_vmul(r.trusted, by);
    const tla_mask unshrunk = tla_vmul(over, TLA_V(roundings)(2, size / by)) > e.noise;
    const tla_mask undetermined =
        TLA_V(is_lost)(r, by, size, e) | (e.noise > bearable) | ((by <= e.blur) & (over > bearable) & unshrunk);
    return TLA_V(overruled)(r, divisor, r.invariant ? undetermined | (over <= e.noise) : undetermined);
}

// For any pair off the diagonal. Where no divisor is close, it has the bits of `coupling`.
TLA_INLINE TLA_V(entry_pair)
    TLA_V(judged_coupling)(TLA_V(resolution) r, TLA_V(value_pair) x, TLA_V(errors) of_i, TLA_V(errors) of_j) {
    const tla_vector size = tla_vabs(tla_vmul(x.s_i, r.unit)) + tla_vabs(tla_vmul(x.s_j, r.unit));
    const tla_vector of_p = tla_vmul(tla_vabs(x.p_ij) + tla_vabs(x.p_ji), r.unit);
    const tla_vector summed = tla_vfma(tla_vabs(x.q_ij) + tla_vabs(x.q_ji), r.of == TLA_OF_POLAR ? size : r.unit, of_p);
    const TLA_V(errors) e = {TLA_V(plus)(of_i.blur, of_j.blur),
                             TLA_V(plus)(TLA_V(plus)(of_i.noise, of_j.noise), TLA_V(roundings)(TLA_NOISE, summed))};
    TLA_V(terms) t = TLA_V(terms_of)(r, x);
    t.gap = TLA_V(judged)(r, t.over_gap, t.gap, size, e);
    t.sum = TLA_V(judged)(r, t.over_sum, t.sum, size, e);
    return TLA_V(sum_of_terms)(r, t);
}

// A singular value, as the divisor of what overhangs.
TLA_INLINE tla_vector TLA_V(judged_value)(TLA_V(resolution) r, tla_vector s, TLA_V(errors) e) {
    const tla_vector divisor = tla_vmul(s, r.unit), size = tla_vabs(divisor);
    return TLA_V(overruled)(r, divisor, TLA_V(is_lost)(r, size, size, e));
}
