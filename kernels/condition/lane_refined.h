// A refined solve: the arithmetic that both forms share, and the one for one thread. refined.h has the steps.

#if TLA_IS_REAL
// A sum in twice the working precision, by Ogita, Rump and Oishi's compensated dot product, and its terms' magnitudes.
typedef struct {
    tla_reals high, low, terms;
} TLA_V(long_part);

TLA_INLINE TLA_V(long_part) TLA_V(long_part_from)(tla_reals first) {
    const TLA_V(long_part) sum = {first, tla_splat(0), tla_vabs(first)};
    return sum;
}

TLA_INLINE TLA_V(long_part) TLA_V(deduct_from_part)(TLA_V(long_part) sum, tla_reals a, tla_reals x) {
    const tla_reals term = tla_vfnma(a, x, tla_splat(0));  // no plain product, which a compiler could contract
    const tla_reals high = sum.high + term, share = high - sum.high;
    const tla_reals lost = (sum.high - (high - share)) + (term - share);
    const TLA_V(long_part) result = {high, sum.low + (lost + tla_vfnma(a, x, -term)), sum.terms + tla_vabs(term)};
    return result;
}
#endif

// Such a sum of entries. For reals, `im` stays zero.
typedef struct {
    TLA_RV(long_part) re, im;
} TLA_V(long_sum);

TLA_INLINE TLA_V(long_sum) TLA_V(long_sum_from)(tla_vector first) {
    const TLA_V(long_sum) sum = {TLA_RV(long_part_from)(TLA_V(real_part)(first)),
                                 TLA_RV(long_part_from)(TLA_V(imaginary_part)(first))};
    return sum;
}

TLA_INLINE TLA_V(long_sum) TLA_V(deduct_exactly)(TLA_V(long_sum) sum, tla_vector a, tla_vector x) {
    sum.re = TLA_RV(deduct_from_part)(sum.re, TLA_V(real_part)(a), TLA_V(real_part)(x));
    if (TLA_IS_REAL) return sum;
    sum.re = TLA_RV(deduct_from_part)(sum.re, -TLA_V(imaginary_part)(a), TLA_V(imaginary_part)(x));
    sum.im = TLA_RV(deduct_from_part)(sum.im, TLA_V(real_part)(a), TLA_V(imaginary_part)(x));
    sum.im = TLA_RV(deduct_from_part)(sum.im, TLA_V(imaginary_part)(a), TLA_V(real_part)(x));
    return sum;
}

TLA_INLINE tla_vector TLA_V(rounded_sum)(TLA_V(long_sum) sum) {
    return TLA_V(from_parts)(sum.re.high + sum.re.low, sum.im.high + sum.im.low);
}

// The sum of size(a) size(x).
TLA_INLINE tla_reals TLA_V(terms_of_sum)(TLA_V(long_sum) sum) {
    return TLA_IS_REAL ? sum.re.terms : sum.re.terms + sum.im.terms;
}

// The exponent of a row or column that held only zeros, which needs no scaling, becomes 0.
TLA_INLINE tla_bits TLA_V(usable_exponent)(tla_bits exponent) {
    return TLA_V(select_bits)(exponent < -4 * TLA_BIAS, TLA_V(splat_bits)(0), exponent);
}

// The exponent to which B's columns are scaled. Their small entries have most of the range, and X can still grow.
#define TLA_SIDES_LIFT (TLA_BIAS / 2)

TLA_INLINE tla_mask TLA_V(has_underflowed)(tla_vector scaled, tla_vector given) {
    const tla_reals size = TLA_V(size)(scaled), before = TLA_V(size)(given);
    return (size < TLA_V(least_normal)()) & (size < before);
}

// Whether to add a correction of this size to a column. The first is the plain solution, and says nothing of the
// second.
TLA_INLINE tla_mask TLA_V(improves)(int step, tla_reals size, tla_reals last) {
    if (step == 0) return tla_splat_int(0) == 0;
    return step == 1 ? TLA_RV(is_finite)(size) : size <= last;
}

TLA_INLINE tla_mask TLA_V(may_improve)(tla_reals size, tla_reals solution) {
    return size > tla_rvmul(tla_rsplat(TLA_EPSILON), solution);
}

// What refinement has left of one column. All but the masks are infinity norms.
typedef struct {
    tla_reals a, x, b, residual, correction;
    tla_mask failed;       // A's factorisation
    tla_mask underflowed;  // an entry of A, when it was scaled
    tla_mask magnified;    // an unknown, when it is scaled back
} TLA_V(refined_column);

TLA_INLINE tla_reals TLA_V(backward_error)(const TLA_V(refined_column) *c) {
    const tla_reals error = c->residual / tla_rvfma(c->a, c->x, c->b);
    return tla_rselect(c->failed, tla_rsplat(1), tla_rselect(c->residual == tla_rsplat(0), c->residual, error));
}

// An equation's residual over its terms, which no scaling changes; or 1 if underflow may hide that.
TLA_INLINE tla_reals TLA_V(misfit_of)(const TLA_V(refined_column) *c, tla_vector residual, tla_reals terms) {
    const tla_reals zero = tla_rsplat(0), one = tla_rsplat(1);
    const tla_reals least =
        tla_rvmul(TLA_V(least_normal)(), TLA_RV(outweigh)(one, tla_rselect(c->underflowed, c->x, one)));
    const tla_mask is_blank = (terms == zero) & ((c->underflowed | c->magnified) == 0);
    return tla_rselect(terms >= least, TLA_V(size)(residual) / terms, tla_rselect(is_blank, zero, one));
}

// The *doubt* about a column ranks its two attempts, by their equations' worst misfit:
//
//   up to TLA_NO_DOUBT   Refinement has converged, and every equation holds.
//   up to 1              It has converged. Noise in place of a zero is enough to spoil an equation.
//   above 1              It has failed. The worst is an X that is not finite, and then a factor that has failed.
//
// Pivot growth can make corrections vanish that should not, so convergence takes a small backward error too. Without
// scaling, only the equations one by one show that. A column of B that is not finite leaves no doubt.
#define TLA_NO_DOUBT (4 * TLA_EPSILON)

TLA_INLINE tla_mask TLA_V(has_stopped)(const TLA_V(refined_column) *c) {
    return (c->failed == 0) & (c->correction <= tla_rvmul(tla_rsplat(TLA_NO_DOUBT), c->x)) & TLA_RV(is_finite)(c->x);
}

TLA_INLINE tla_reals TLA_V(doubt_about)(const TLA_V(refined_column) *c, bool scaled, tla_reals misfit) {
    const tla_reals one = tla_rsplat(1), rounding = tla_rsplat(TLA_NO_DOUBT);
    const tla_mask converged = TLA_V(has_stopped)(c) & ((scaled ? TLA_V(backward_error)(c) : misfit) <= rounding);
    misfit = tla_rselect(misfit < one, misfit, one);
    tla_reals doubt = tla_rselect(converged, misfit, tla_rvfma(misfit, tla_rsplat(1 / TLA_EPSILON), tla_rsplat(2)));
    doubt = tla_rselect(TLA_RV(is_finite)(c->x), doubt, tla_rsplat(2 / TLA_EPSILON));
    doubt = tla_rselect(TLA_RV(is_finite)(c->b), doubt, tla_rsplat(0));
    return tla_rselect(c->failed, TLA_V(infinity)(), doubt);
}

// Whether the attempt without scaling replaces the one with it, from which it differs by `gap`. Where both seem to have
// converged, with a spoilt equation each, they must agree.
TLA_INLINE tla_mask TLA_V(replaces)(const TLA_V(refined_column) *c, tla_reals doubt, tla_reals scaled_doubt,
                                    tla_reals gap) {
    const tla_mask contradicts = TLA_V(has_stopped)(c) & (gap > tla_rvmul(tla_rsplat(8 * TLA_NO_DOUBT), c->x));
    return (scaled_doubt > tla_rsplat(TLA_NO_DOUBT)) & ((doubt <= scaled_doubt) | contradicts);
}

// From the infos of both factorisations, and the largest doubt that is left.
TLA_INLINE tla_mask TLA_V(refined_info)(int n, tla_mask scaled, tla_mask plain, tla_reals doubt) {
    const tla_mask of_refinement = tla_select_int(doubt > tla_rsplat(1), tla_splat_int(n + 1), tla_splat_int(0));
    return tla_select_int((scaled != 0) & (plain != 0), plain, of_refinement);
}

// One attempt's matrix.
typedef struct {
    tla_vector *a, *lu;
    tla_bits of_rows[TLA_LANE_MAX_N], of_columns[TLA_LANE_MAX_N];  // exponents
    tla_mask piv[TLA_LANE_MAX_N], info, underflowed;
} TLA_V(system);

// Scales a column by the exponents of its rows, and then by the one that it returns, to about 2^lift.
TLA_LANE_FUNCTION tla_bits TLA_V(equilibrate_lanes)(int n, const tla_bits *of_rows, bool scaled, int lift,
                                                    TLA_V(run) from, tla_vector *to, int step) {
    tla_bits largest = TLA_V(true_exponent)(tla_rsplat(0));
    for (int i = 0; i < n; i++)
        largest = TLA_V(larger)(largest, TLA_V(true_exponent)(TLA_V(size)(from.first[i * from.step])) - of_rows[i]);
    largest = scaled ? TLA_V(usable_exponent)(largest) - lift : TLA_V(splat_bits)(0);
    for (int i = 0; i < n; i++) to[i * step] = TLA_V(shifted)(from.first[i * from.step], -of_rows[i] - largest);
    return largest;
}

TLA_INLINE void TLA_V(factor_system)(int n, const tla_vector *a, bool scaled, TLA_V(system) *s) {
    for (int i = 0; i < n; i++) {
        const tla_reals largest = TLA_V(largest_of_run)(TLA_MAKE(TLA_V(run)){a + i * n, 1}, n);
        s->of_rows[i] = scaled ? TLA_V(usable_exponent)(TLA_V(true_exponent)(largest)) : TLA_V(splat_bits)(0);
    }
    for (int j = 0; j < n; j++)
        s->of_columns[j] =
            TLA_V(equilibrate_lanes)(n, s->of_rows, scaled, 0, TLA_MAKE(TLA_V(run)){a + j, n}, s->a + j, n);
    s->underflowed = tla_splat_int(0);
    for (int i = 0; i < n * n; i++) s->underflowed |= TLA_V(has_underflowed)(s->a[i], a[i]);
    TLA_V(lane_lu)(n, s->a, s->lu, s->piv, &s->info);
}

// Solves for one scaled column, b, into x. Returns the size of the last correction.
TLA_INLINE tla_reals TLA_V(refine_lanes)(int n, const TLA_V(system) *s, const tla_vector *b, tla_vector *x,
                                         tla_vector *r, tla_reals *terms) {
    const TLA_V(run) solution = {x, 1}, residual = {r, 1};
    tla_mask open = tla_splat_int(0) == 0;
    tla_reals last = tla_rsplat(0);
    for (int i = 0; i < n; i++) {
        x[i] = tla_splat(0);
        r[i] = b[i];
    }
    for (int step = 0; step < TLA_REFINEMENT_STEPS && TLA_V(any)(open); step++) {
        TLA_V(lane_lu_solve)(n, 1, s->lu, s->piv, s->info, r, r);
        const tla_reals size = TLA_V(largest_of_run)(residual, n), before = last;
        last = tla_rselect(open, size, last);
        open &= TLA_V(improves)(step, size, before);
        for (int i = 0; i < n; i++) x[i] = tla_select(open, tla_vadd(x[i], r[i]), x[i]);
        open &= TLA_V(may_improve)(size, TLA_V(largest_of_run)(solution, n));
        for (int i = 0; i < n; i++) {
            TLA_V(long_sum) sum = TLA_V(long_sum_from)(b[i]);
            for (int j = 0; j < n; j++) sum = TLA_V(deduct_exactly)(sum, s->a[i * n + j], x[j]);
            r[i] = TLA_V(rounded_sum)(sum);
            terms[i] = TLA_V(terms_of_sum)(sum);
        }
    }
    return last;
}

// The better attempt at each column.
typedef struct {
    tla_vector *x;
    tla_reals *error, *doubt;
} TLA_V(refined);

// One attempt at every column of b. work holds 4 n entries.
TLA_INLINE void TLA_V(attempt_lanes)(int n, int k, const TLA_V(system) *s, bool scaled, const tla_vector *b,
                                     TLA_V(refined) best, tla_vector *work) {
    tla_vector *side = work, *x = side + n, *r = x + n;
    tla_reals *terms = (tla_reals *)(r + n);
    TLA_V(refined_column) c;
    c.a = TLA_V(norm_lanes)(n, n, s->a, TLA_NORM_INF);
    c.failed = s->info != 0;
    c.underflowed = s->underflowed;
    for (int col = 0; col < k; col++) {
        const tla_bits of_side =
            TLA_V(equilibrate_lanes)(n, s->of_rows, scaled, TLA_SIDES_LIFT, TLA_MAKE(TLA_V(run)){b + col, k}, side, 1);
        c.correction = TLA_V(refine_lanes)(n, s, side, x, r, terms);
        c.x = c.b = c.residual = tla_rsplat(0);
        c.magnified = tla_splat_int(0);
        for (int i = 0; i < n; i++) {
            c.x = TLA_V(larger_modulus)(c.x, x[i]);
            c.b = TLA_V(larger_modulus)(c.b, side[i]);
            c.residual = TLA_V(larger_modulus)(c.residual, r[i]);
            c.magnified |= of_side > s->of_columns[i];
        }
        tla_reals misfit = tla_rsplat(0), gap = misfit;
        for (int i = 0; i < n; i++) {
            misfit = TLA_RV(outweigh)(misfit, TLA_V(misfit_of)(&c, r[i], terms[i]));
            gap = TLA_V(outweigh)(gap, tla_vsub(x[i], best.x[i * k + col]));
        }
        const tla_reals doubt = TLA_V(doubt_about)(&c, scaled, misfit);
        const tla_mask wins = TLA_V(replaces)(&c, doubt, best.doubt[col], gap);
        best.doubt[col] = tla_rselect(wins, doubt, best.doubt[col]);
        best.error[col] = tla_rselect(wins, TLA_V(backward_error)(&c), best.error[col]);
        for (int i = 0; i < n; i++)
            best.x[i * k + col] =
                tla_select(wins, TLA_V(shifted)(x[i], of_side - s->of_columns[i]), best.x[i * k + col]);
    }
}

// work holds 2 n (n + 2) + k entries. Returns the info.
TLA_INLINE tla_mask TLA_V(solve_refined_lanes)(int n, int k, const tla_vector *a, const tla_vector *b, tla_vector *x,
                                               tla_reals *rcond, tla_reals *error, tla_vector *work) {
    const TLA_V(refined) best = {x, error, TLA_V(carve_real_lanes)(&work, k)};
    TLA_V(system) s;
    s.a = TLA_V(carve_lanes)(&work, n * n);
    s.lu = TLA_V(carve_lanes)(&work, n * n);
    for (int col = 0; col < k; col++) best.doubt[col] = error[col] = TLA_V(infinity)();
    for (int i = 0; i < n * k; i++) x[i] = tla_splat(0);
    tla_mask scaled_info = tla_splat_int(0);
    tla_reals doubt = tla_rsplat(0);
    TLA_ROLLED
    for (int attempt = 0; attempt < 2; attempt++) {
        const bool scaled = attempt == 0;
        TLA_V(factor_system)(n, a, scaled, &s);
        if (scaled) scaled_info = s.info;
        if (scaled && rcond)
            *rcond = TLA_V(rcond_lanes)(n, s.lu, TLA_V(lu_triangles)(), s.info != 0,
                                        TLA_V(given_norm)(TLA_V(norm_lanes)(n, n, s.a, TLA_NORM_ONE)), work);
        TLA_V(attempt_lanes)(n, k, &s, scaled, b, best, work);
        doubt = TLA_RV(largest_of_run)(TLA_MAKE(TLA_RV(run)){best.doubt, 1}, k);
        if (!TLA_V(any)((s.info != 0) | (doubt > tla_rsplat(TLA_NO_DOUBT)))) break;
    }
    return TLA_V(refined_info)(n, scaled_info, s.info, doubt);
}
