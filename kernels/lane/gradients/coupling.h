// What the gradients of eigh, the SVD and polar make of each pair of values. All three are dA += U C V', where the
// *coupling* C depends on the values s and on P = U'dU and Q = V'dV. Off its diagonal:
//
//   eigh   c_ij = (p_ij - p_ji) / 2(s_j - s_i)                           with U = V
//   SVD    c_ij = (a + b) / 2(s_j - s_i) + (a - b) / 2(s_j + s_i)        with a = p_ij - p_ji and b = q_ij - q_ji
//   polar  c_ij = (p_ij - p_ji + s_i (q_ij + q_ji)) / (s_i + s_j)        with H = V diag(s) V', U = RV, dU = dR V and
//                                                                        dV = dH V
//
// A divisor that is no more than the values' own errors takes its term away.

// Divisors are measured in a `unit`, a power of two that brings the largest value near 1.
typedef struct {
    tla_vector unit, tolerance;
} TLA_V(resolution);

TLA_INLINE TLA_V(resolution) TLA_V(resolution_of)(tla_vector largest, int count) {
    const tla_vector unit = TLA_V(scaling_for)(TLA_V(magnitude)(largest)).down;
    const tla_real roundings = tla_mul(8 * TLA_EPSILON, tla_sqrt((tla_real)count));
    const TLA_V(resolution) resolution = {unit, tla_vmul(tla_splat(roundings), tla_vmul(largest, unit))};
    return resolution;
}

// x over a divisor that is in the unit already; or zero.
TLA_INLINE tla_vector TLA_V(resolved_quotient)(TLA_V(resolution) r, tla_vector x, tla_vector divisor) {
    return tla_select(tla_vabs(divisor) > r.tolerance, tla_vmul(x, r.unit) / divisor, tla_splat(0));
}

// x / s, for a singular value.
TLA_INLINE tla_vector TLA_V(over_value)(TLA_V(resolution) r, tla_vector x, tla_vector s) {
    return TLA_V(resolved_quotient)(r, x, tla_vmul(s, r.unit));
}

// What one entry of C depends on. `ds` is the gradient of s_i on the diagonal, and else zero.
typedef struct {
    tla_vector s_i, s_j, ds, p_ij, p_ji, q_ij, q_ji;
} TLA_V(value_pair);

TLA_INLINE tla_vector TLA_V(coupling)(int of, TLA_V(resolution) r, TLA_V(value_pair) x) {
    const tla_vector one_half = tla_splat(TLA_LITERAL(0.5)), s_i = tla_vmul(x.s_i, r.unit);
    const tla_vector gap = tla_vfma(x.s_j, r.unit, -s_i), sum = tla_vfma(x.s_j, r.unit, s_i);
    const tla_vector a = x.p_ij - x.p_ji, b = x.q_ij - x.q_ji;
    if (of == TLA_OF_POLAR) {
        const tla_vector q = x.q_ij + x.q_ji, turn = tla_vfma(s_i, q, tla_vmul(a, r.unit)) / sum;
        return tla_select(tla_vabs(sum) > r.tolerance, turn, tla_vmul(one_half, q));
    }
    const tla_vector together = tla_vfma(one_half, TLA_V(resolved_quotient)(r, a + b, gap), x.ds);
    return of == TLA_OF_EIGH ? together : tla_vfma(one_half, TLA_V(resolved_quotient)(r, a - b, sum), together);
}
