// A refined solve: the arithmetic that both forms share, and the one for one thread. team/condition/refined.h has the
// steps.

// A sum in twice the working precision, by Ogita, Rump and Oishi's compensated dot product.
typedef struct {
    tla_vector high, low;
} TLA_V(long_sum);

TLA_INLINE TLA_V(long_sum) TLA_V(deduct_exactly)(TLA_V(long_sum) sum, tla_vector a, tla_vector x) {
    const tla_vector term = tla_vfnma(a, x, tla_splat(0));  // no plain product, which a compiler could contract
    const tla_vector high = sum.high + term, share = high - sum.high;
    const tla_vector lost = (sum.high - (high - share)) + (term - share);
    const TLA_V(long_sum) result = {high, sum.low + (lost + tla_vfnma(a, x, -term))};
    return result;
}

// The exponent of a row or column that held only zeros, which needs no scaling, becomes 0.
TLA_INLINE tla_bits TLA_V(usable_exponent)(tla_bits exponent) {
    return TLA_V(select_bits)(exponent < -4 * TLA_BIAS, TLA_V(splat_bits)(0), exponent);
}

// The exponent to which B's columns are scaled. Their small entries have most of the range, and X has room to grow.
#define TLA_SIDES_LIFT (TLA_BIAS / 2)

// Whether to add a correction of this size to a column. The first is the plain solution, and says nothing of the
// second.
TLA_INLINE tla_mask TLA_V(improves)(int step, tla_vector size, tla_vector last) {
    return step == 0 ? tla_splat_int(0) == 0 : step == 1 ? TLA_V(is_finite)(size) : size <= last;
}

TLA_INLINE tla_mask TLA_V(may_improve)(tla_vector size, tla_vector solution) {
    return size > tla_vmul(tla_splat(TLA_EPSILON), solution);
}

// |r| / (|A| |x| + |b|), of their infinity norms.
TLA_INLINE tla_vector TLA_V(backward_error)(tla_mask failed, tla_vector r, tla_vector a, tla_vector x, tla_vector b) {
    return tla_select(failed, tla_splat(1), tla_select(r == tla_splat(0), r, r / tla_vfma(a, x, b)));
}

// Scales a column by the exponents of its rows, and then by the one that it returns, to about 2^lift.
TLA_LANE_FUNCTION tla_bits TLA_V(equilibrate_lanes)(int n, const tla_bits *of_rows, int lift, tla_vector *column,
                                                    int step) {
    tla_bits largest = TLA_V(true_exponent)(tla_splat(0));
    for (int i = 0; i < n; i++) largest = TLA_V(larger)(largest, TLA_V(true_exponent)(column[i * step]) - of_rows[i]);
    largest = TLA_V(usable_exponent)(largest) - lift;
    for (int i = 0; i < n; i++) column[i * step] = TLA_V(shifted)(column[i * step], -of_rows[i] - largest);
    return largest;
}

// Solves for one scaled column, b, into x; r holds n entries. Returns the residual's norm.
TLA_INLINE tla_vector TLA_V(refine_lanes)(int n, const tla_vector *a, const tla_vector *lu, const tla_mask *piv,
                                          tla_mask info, TLA_V(run) b, tla_vector *x, tla_vector *r) {
    const TLA_V(run) solution = {x, 1}, residual = {r, 1};
    tla_mask open = tla_splat_int(0) == 0;
    tla_vector last = tla_splat(0);
    for (int i = 0; i < n; i++) {
        x[i] = tla_splat(0);
        r[i] = b.first[i * b.step];
    }
    for (int step = 0; step < TLA_REFINEMENT_STEPS && TLA_V(any)(open); step++) {
        TLA_V(lane_lu_solve)(n, 1, lu, piv, info, r, r);
        const tla_vector size = TLA_V(largest_of_run)(residual, n);
        open &= TLA_V(improves)(step, size, last);
        for (int i = 0; i < n; i++) x[i] = tla_select(open, x[i] + r[i], x[i]);
        open &= TLA_V(may_improve)(size, TLA_V(largest_of_run)(solution, n));
        last = size;
        for (int i = 0; i < n; i++) {
            TLA_V(long_sum) sum = {b.first[i * b.step], tla_splat(0)};
            for (int j = 0; j < n; j++) sum = TLA_V(deduct_exactly)(sum, a[i * n + j], x[j]);
            r[i] = sum.high + sum.low;
        }
    }
    return TLA_V(largest_of_run)(residual, n);
}

// Overwrites a, and turns b into X. work holds n (n + 2) entries. Returns the info.
TLA_INLINE tla_mask TLA_V(solve_refined_lanes)(int n, int k, tla_vector *a, tla_vector *b, tla_vector *rcond,
                                               tla_vector *error, tla_vector *work) {
    tla_vector *lu = TLA_V(carve_lanes)(&work, n * n), *x = work, *r = x + n;
    tla_bits of_rows[TLA_LANE_MAX_N], of_columns[TLA_LANE_MAX_N];
    tla_mask piv[TLA_LANE_MAX_N], info;
    for (int i = 0; i < n; i++)
        of_rows[i] =
            TLA_V(usable_exponent)(TLA_V(true_exponent)(TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){a + i * n, 1}, n)));
    for (int j = 0; j < n; j++) of_columns[j] = TLA_V(equilibrate_lanes)(n, of_rows, 0, a + j, n);
    TLA_V(lane_lu)(n, a, lu, piv, &info);
    if (rcond)
        *rcond = TLA_V(rcond_lanes)(n, lu, TLA_LOWER | TLA_UNIT, TLA_UPPER, info != 0,
                                    TLA_V(norm_lanes)(n, n, a, TLA_NORM_ONE), work);

    const tla_vector norm = TLA_V(norm_lanes)(n, n, a, TLA_NORM_INF);
    for (int col = 0; col < k; col++) {
        const TLA_V(run) side = {b + col, k}, solution = {x, 1};
        const tla_bits of_side = TLA_V(equilibrate_lanes)(n, of_rows, TLA_SIDES_LIFT, b + col, k);
        const tla_vector left = TLA_V(refine_lanes)(n, a, lu, piv, info, side, x, r);
        error[col] = TLA_V(backward_error)(info != 0, left, norm, TLA_V(largest_of_run)(solution, n),
                                           TLA_V(largest_of_run)(side, n));
        for (int i = 0; i < n; i++) b[i * k + col] = TLA_V(shifted)(x[i], of_side - of_columns[i]);
    }
    return info;
}
