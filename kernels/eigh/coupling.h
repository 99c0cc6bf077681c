// What the gradients of eigh, the SVD and polar make of each pair of values. All three are dA += U C V', where the
// *coupling* C depends on the values s and on P = U'dU and Q = V'dV. With * for the conjugate, a = p_ij - p_ji* and
// b = q_ij - q_ji*:
//
//   eigh   c_ij = a / 2(s_j - s_i)                                       with U = V
//   SVD    c_ij = (a + b) / 2(s_j - s_i) + (a - b) / 2(s_j + s_i)
//   polar  c_ij = q + (a - q (s_j - s_i)) / (s_j + s_i)                  with H = V diag(s) V', U = RV, dU = dR V,
//                                                                        dV = dH V and q = (q_ij + q_ji*) / 2
//
// On the diagonal, ds_i stands for the term over s_j - s_i. There a and b are imaginary, and the term over the sum is
// that of the phase between u_i and v_i. A phase that both share is taken to have no part in the loss.

// Values and numerators are measured in a `unit`, a power of two that brings the largest value near 1.
typedef struct {
    int of, invariant;
    tla_reals unit, largest;
    tla_reals finest;   // smaller values are subnormal, and no finer than this one
    tla_reals close;    // a divisor up to this is in doubt, and its term must be judged
    tla_reals trusted;  // for that: the largest term of C whose divisor is more than rounding
} TLA_V(resolution);

TLA_INLINE tla_reals TLA_V(roundings)(int count, tla_reals x) {
    return tla_rvmul(tla_rsplat(tla_rmul((tla_real)count, TLA_EPSILON)), x);
}

// A sum of products, which GCC would contract if it were written with a sign.
TLA_INLINE tla_reals TLA_V(plus)(tla_reals a, tla_reals b) { return tla_rvfma(tla_rsplat(1), a, b); }

TLA_INLINE TLA_V(resolution) TLA_V(resolution_of)(int of, int invariant, tla_reals largest) {
    const tla_reals measure =
        tla_rselect(largest == tla_rsplat(0), tla_rsplat(1), largest);  // lest numerators overflow
    const tla_reals unit = TLA_V(scaling_for)(TLA_RV(magnitude)(measure)).down, top = tla_rvmul(largest, unit);
    const tla_reals finest = tla_rvmul(TLA_V(least_normal)(), TLA_RV(outweigh)(unit, tla_rsplat(1)));
    const tla_reals close = TLA_V(roundings)(256, TLA_RV(outweigh)(top, finest));
    const TLA_V(resolution) r = {of, invariant, unit, top, finest, close, tla_rsplat(0)};
    return r;
}

// Whether two neighbours among the values have a close divisor, or are out of order. If none have, no pair has.
TLA_INLINE tla_mask TLA_V(is_crowded)(TLA_V(resolution) r, tla_reals s, tla_reals next) {
    const tla_reals first = tla_rvmul(s, r.unit), second = tla_rvmul(next, r.unit);
    return TLA_V(plus)(r.of == TLA_OF_EIGH ? -first : first, r.of == TLA_OF_SVD ? -second : second) <= r.close;
}

// Whether the least singular value is a close divisor by itself. Of polar's terms, only a phase's has it.
TLA_INLINE tla_mask TLA_V(is_nearly_singular)(TLA_V(resolution) r, tla_reals first, tla_reals last) {
    if (r.of == TLA_OF_EIGH || (r.of == TLA_OF_POLAR && TLA_IS_REAL)) return tla_splat_int(0);
    return TLA_V(is_crowded)(r, r.of == TLA_OF_SVD ? last : first, tla_rsplat(0));
}

// What c_ij and c_ji depend on. `ds` is the gradient of s_i on the diagonal, and else zero.
typedef struct {
    tla_reals s_i, s_j, ds;
    tla_vector p_ij, p_ji, q_ij, q_ji;
} TLA_V(value_pair);

// c_ij = plain + (over_gap / gap + over_sum / sum) / 2, and in c_ji the last term has the other sign.
typedef struct {
    tla_vector plain, over_gap, over_sum;
    tla_reals gap, sum;
} TLA_V(terms);

TLA_INLINE TLA_V(terms) TLA_V(terms_of)(TLA_V(resolution) r, TLA_V(value_pair) x) {
    const tla_reals s_i = tla_rvmul(x.s_i, r.unit), s_j = tla_rvmul(x.s_j, r.unit);
    const tla_vector a = tla_vsub(x.p_ij, tla_vconj(x.p_ji)), b = tla_vsub(x.q_ij, tla_vconj(x.q_ji));
    TLA_V(terms) t = {TLA_V(from_real)(x.ds), tla_vscaled(r.unit, tla_vadd(a, b)), tla_vscaled(r.unit, tla_vsub(a, b)),
                      TLA_V(plus)(s_j, -s_i), TLA_V(plus)(s_j, s_i)};
    if (r.of == TLA_OF_POLAR) {
        const tla_vector twice_q = tla_vadd(x.q_ij, tla_vconj(x.q_ji));
        t.plain = tla_vscaled(tla_rsplat(TLA_LITERAL(0.5)), twice_q);
        t.over_sum = TLA_V(add_scaled)(-t.gap, twice_q, tla_vscaled(r.unit, tla_vadd(a, a)));
    }
    return t;
}

TLA_INLINE tla_vector TLA_V(gap_term)(TLA_V(terms) t) { return TLA_V(divide_by_real)(t.over_gap, t.gap); }
TLA_INLINE tla_vector TLA_V(sum_term)(TLA_V(terms) t) { return TLA_V(divide_by_real)(t.over_sum, t.sum); }

typedef struct {
    tla_vector ij, ji;
} TLA_V(entry_pair);

TLA_INLINE TLA_V(entry_pair) TLA_V(mirrored_pair)(tla_vector ij, tla_vector conjugate_of_ji) {
    const TLA_V(entry_pair) pair = {TLA_V(canonical)(ij), TLA_V(canonical)(tla_vconj(conjugate_of_ji))};
    return pair;
}

TLA_INLINE TLA_V(entry_pair) TLA_V(sum_of_terms)(TLA_V(resolution) r, TLA_V(terms) t) {
    const tla_reals one_half = tla_rsplat(TLA_LITERAL(0.5));
    const tla_vector even = r.of == TLA_OF_POLAR ? t.plain : TLA_V(add_scaled)(one_half, TLA_V(gap_term)(t), t.plain);
    if (r.of == TLA_OF_EIGH) return TLA_V(mirrored_pair)(even, even);
    const tla_vector odd = TLA_V(sum_term)(t);
    return TLA_V(mirrored_pair)(TLA_V(add_scaled)(one_half, odd, even), TLA_V(add_scaled)(-one_half, odd, even));
}

// For a pair whose close divisors have numerators of zero, as where no vector has a gradient.
TLA_INLINE TLA_V(entry_pair) TLA_V(coupling)(TLA_V(resolution) r, TLA_V(value_pair) x) {
    TLA_V(terms) t = TLA_V(terms_of)(r, x);
    t.gap = tla_rselect(tla_rvabs(t.gap) > r.close, t.gap, TLA_V(infinity)());
    t.sum = tla_rselect(tla_rvabs(t.sum) > r.close, t.sum, TLA_V(infinity)());
    return TLA_V(sum_of_terms)(r, t);
}

// The part of dU that lies beyond U's columns is divided by singular values.
TLA_INLINE tla_vector TLA_V(overhang)(TLA_V(resolution) r, tla_vector x, tla_reals divisor) {
    return TLA_V(divide_by_real)(tla_vscaled(r.unit, x), divisor);
}

// The rest judges whether a term with a close divisor is determined. The divisor may still be exact, as a graded
// matrix's are; or its numerator may shrink with it, as in any function of a matrix. So each term is judged by its own
// rounding, and not by the largest value's. One that is undetermined is NaN, which the products spread over all of dA.
// For an invariant loss it is zero.

#define TLA_BLUR 4    // a value's error, in roundings of the entries of A that hold it
#define TLA_NOISE 16  // a numerator has no sure digit below this many roundings of what it is summed from

TLA_INLINE tla_reals TLA_V(lesser)(tla_reals a, tla_reals b) { return tla_rselect(a < b, a, b); }

// What rounding does to one value, and to the numerators that its vectors enter.
typedef struct {
    tla_reals blur, noise;
} TLA_V(errors);

// Of a vector x with the gradient dx: its largest component, the row of that, and the sum of |x_k dx_k|. A value shows
// most in that row of A, whose size is the `reach`.
typedef struct {
    tla_reals peak, load, reach;
    tla_mask row;
} TLA_V(outline);

TLA_INLINE void TLA_V(add_component)(TLA_V(outline) *outline, int row, tla_vector x, tla_vector dx) {
    const tla_reals modulus = tla_vabs(x);
    outline->row = tla_select_int(modulus > outline->peak, tla_splat_int(row), outline->row);
    outline->peak = TLA_RV(outweigh)(outline->peak, modulus);
    outline->load = tla_rvfma(modulus, TLA_V(size)(dx), outline->load);
}

// For any value s, and its vector's component x in that row. A symmetric matrix is graded from both sides.
TLA_INLINE void TLA_V(add_reach)(TLA_V(outline) *outline, TLA_V(resolution) r, tla_reals s, tla_vector x) {
    const tla_reals share = tla_vabs(x) / outline->peak;
    outline->reach = tla_rvfma(tla_rvabs(tla_rvmul(s, r.unit)), r.of == TLA_OF_SVD ? share : tla_rvmul(share, share),
                               outline->reach);
}

// Most of a sum's roundings cancel, and a vector along an axis only picks entries.
TLA_INLINE tla_reals TLA_V(rounded_load)(TLA_V(outline) x) {
    return tla_rvmul(tla_rvmul(tla_rsplat(TLA_LITERAL(0.125)), tla_rvabs(tla_rvfnma(x.peak, x.peak, tla_rsplat(1)))),
                     x.load);
}

// Graded rows keep a singular value sharp as graded columns do. Polar's values are H's, so U has no part in them. One
// row may be small by chance, and counts four times.
TLA_INLINE TLA_V(errors)
    TLA_V(errors_of)(TLA_V(resolution) r, tla_reals s, tla_reals ds, TLA_V(outline) u, TLA_V(outline) v) {
    const tla_reals size = tla_rvabs(tla_rvmul(s, r.unit));
    const tla_reals reach = tla_rvmul(tla_rsplat(4), r.of == TLA_OF_SVD ? TLA_V(lesser)(u.reach, v.reach) : v.reach);
    const tla_reals load = tla_rvfma(TLA_V(rounded_load)(u), r.unit, tla_rvmul(size, tla_rvabs(ds)));
    const TLA_V(errors) errors = {
        TLA_V(roundings)(TLA_BLUR, TLA_V(lesser)(reach, r.largest)),
        TLA_V(roundings)(TLA_NOISE, tla_rvfma(TLA_V(rounded_load)(v), r.of == TLA_OF_POLAR ? size : r.unit, load))};
    return errors;
}

// Raises r.trusted to this pair's terms.
TLA_INLINE tla_reals TLA_V(trust)(TLA_V(resolution) r, TLA_V(value_pair) x, tla_reals blur_i, tla_reals blur_j) {
    const TLA_V(terms) t = TLA_V(terms_of)(r, x);
    const tla_reals blur = TLA_V(plus)(blur_i, blur_j);
    tla_reals trusted = r.trusted;
    if (r.of != TLA_OF_POLAR)
        trusted = TLA_V(outweigh)(trusted, tla_select(tla_rvabs(t.gap) > blur, TLA_V(gap_term)(t), tla_splat(0)));
    if (r.of != TLA_OF_EIGH)
        trusted = TLA_V(outweigh)(trusted, tla_select(tla_rvabs(t.sum) > blur, TLA_V(sum_term)(t), tla_splat(0)));
    return TLA_V(outweigh)(trusted, tla_vscaled(tla_rsplat(2), t.plain));
}

// Whether a divisor is lost in the last bits of values of this size, or those are all rounding and the loss uses them.
TLA_INLINE tla_mask TLA_V(is_lost)(TLA_V(resolution) r, tla_reals divisor, tla_reals size, TLA_V(errors) e) {
    const tla_reals zero = tla_rsplat(0), last_bits = TLA_V(roundings)(2, TLA_RV(outweigh)(size, r.finest));
    return (divisor <= last_bits) | ((size <= e.blur) & (e.noise > zero));
}

// The divisor, or in the lanes where its term is undetermined, one that makes that NaN or zero.
TLA_INLINE tla_reals TLA_V(overruled)(TLA_V(resolution) r, tla_reals divisor, tla_mask undetermined) {
    const tla_reals instead = r.invariant ? TLA_V(infinity)() : TLA_RV(nan)();
    return tla_rselect(undetermined & (tla_rvabs(divisor) <= r.close), instead, divisor);
}

// Beside a lost divisor, two things leave a term undetermined: its numerator's noise would show beside the trusted
// terms; or it outgrows them by a blurred divisor, with which its numerator has not shrunk. In an invariant loss, a
// numerator that is all noise stands for zero. `size` and `e` are the sums for both values.
TLA_INLINE tla_reals TLA_V(judged)(TLA_V(resolution) r, tla_vector numerator, tla_reals divisor, tla_reals size,
                                   TLA_V(errors) e) {
    const tla_reals over = TLA_V(size)(numerator), by = tla_rvabs(divisor), bearable = tla_rvmul(r.trusted, by);
    const tla_mask unshrunk = tla_rvmul(over, TLA_V(roundings)(2, size / by)) > e.noise;
    const tla_mask undetermined =
        TLA_V(is_lost)(r, by, size, e) | (e.noise > bearable) | ((by <= e.blur) & (over > bearable) & unshrunk);
    return TLA_V(overruled)(r, divisor, r.invariant ? undetermined | (over <= e.noise) : undetermined);
}

// For a pair on the diagonal, whether the phase of either vector is nothing to the loss. Then nor is that between them.
TLA_INLINE tla_mask TLA_V(ignores_phase)(TLA_V(resolution) r, TLA_V(value_pair) x) {
    const tla_mask of_u = TLA_V(imaginary_part)(x.p_ij) == tla_rsplat(0);
    return r.of == TLA_OF_SVD ? of_u | (TLA_V(imaginary_part)(x.q_ij) == tla_rsplat(0)) : of_u;
}

// For any pair. Where no divisor is close, it has the bits of `coupling`.
TLA_INLINE TLA_V(entry_pair) TLA_V(judged_coupling)(TLA_V(resolution) r, TLA_V(value_pair) x, bool on_diagonal,
                                                    TLA_V(errors) of_i, TLA_V(errors) of_j) {
    if (on_diagonal && TLA_IS_REAL) return TLA_V(coupling)(r, x);
    const tla_reals size = tla_rvabs(tla_rvmul(x.s_i, r.unit)) + tla_rvabs(tla_rvmul(x.s_j, r.unit));
    const tla_reals of_p = tla_rvmul(TLA_V(size)(x.p_ij) + TLA_V(size)(x.p_ji), r.unit);
    const tla_reals summed =
        tla_rvfma(TLA_V(size)(x.q_ij) + TLA_V(size)(x.q_ji), r.of == TLA_OF_POLAR ? size : r.unit, of_p);
    const TLA_V(errors) e = {TLA_V(plus)(of_i.blur, of_j.blur),
                             TLA_V(plus)(TLA_V(plus)(of_i.noise, of_j.noise), TLA_V(roundings)(TLA_NOISE, summed))};
    TLA_V(terms) t = TLA_V(terms_of)(r, x);
    const tla_mask idle = TLA_V(ignores_phase)(r, x) & (tla_rvabs(t.sum) <= r.close);
    t.gap = on_diagonal ? TLA_V(infinity)() : TLA_V(judged)(r, t.over_gap, t.gap, size, e);
    t.sum = TLA_V(judged)(r, t.over_sum, t.sum, size, e);
    if (on_diagonal) t.sum = tla_rselect(idle, TLA_V(infinity)(), t.sum);
    return TLA_V(sum_of_terms)(r, t);
}

// A singular value, as the divisor of what overhangs.
TLA_INLINE tla_reals TLA_V(judged_value)(TLA_V(resolution) r, tla_reals s, TLA_V(errors) e) {
    const tla_reals divisor = tla_rvmul(s, r.unit), size = tla_rvabs(divisor);
    return TLA_V(overruled)(r, divisor, TLA_V(is_lost)(r, size, size, e));
}
