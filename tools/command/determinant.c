// teamla det
#include <math.h>

#include "entry.h"
#include "factor.h"
#include "residual.h"

enum { DET, SIGN, LOG };

static void set_results(const piece *p, int64_t m, double complex det, double complex sign, double logarithm) {
    dense_set_complex(&p->results[DET], m, 0, 0, det);
    dense_set_complex(&p->results[SIGN], m, 0, 0, sign);
    dense_set(&p->results[LOG], m, 0, 0, logarithm);
}

static bool has_result(const piece *p, int64_t m) { return dense_get_complex(&p->results[SIGN], m, 0, 0) != 0; }

// As frexp, but it adds to the exponent.
static double complex fraction_of(double complex z, int *exponent) {
    int own;
    frexp(larger_part(z), &own);
    *exponent += own;
    return times_power_of_two(z, -own);
}

// The product of the pivots times 2^exponent. tla_lu_det's might leave the range before that last factor.
static void multiply_pivots(const piece *p, const factors *f, int64_t m, int exponent) {
    const tla_lu_factor *lu = &f->solver.lu;
    double complex fraction = 1;
    for (int64_t i = 0; i < lu->a.rows; i++) {
        const double complex pivot = fraction_of(dense_get_complex(&lu->a, m, i, i), &exponent);
        fraction = fraction_of(fraction * pivot, &exponent);
        if (dense_get(&lu->piv, m, i, 0) != (double)i) fraction = -fraction;
    }
    fraction += CMPLX(0, 0);  // a part that is zero gets no minus sign
    const long double magnitude = absolute(fraction);
    set_results(p, m, times_power_of_two(fraction, exponent), (double complex)(fraction / magnitude),
                (double)(logl(2 * magnitude) + (exponent - 1) * M_LN2l));
}

// Gives results to each matrix that has none yet, and is sound when scaled. Returns whether growth spoilt any.
static bool try_scaled(job *j, const piece *p, tla_array a) {
    const scaled_attempt attempt = factor_scaled(j, equilibrate(&a, false));
    bool grown = false;
    for (int64_t m = 0; m < p->count; m++) {
        grown |= *diagnosis_of(&attempt.factors, m) == GROWN;
        if (is_sound(&attempt.factors, m) && !has_result(p, m))
            multiply_pivots(p, &attempt.factors, m, -determinant_exponent(&attempt.scaling, m));
    }
    free_scaled_attempt(&attempt);
    return grown;
}

static void check_range(job *j, const piece *p, int64_t m) {
    const double size = size_at(&p->results[DET], m, 0, 0);
    if (isfinite(size) && size >= least_normal(j->type)) return;
    char sign[sizeof(numeral) + sizeof "() "] = "";
    if (is_complex(j->type))
        snprintf(sign, sizeof sign, "(%s) ", exact_numeral(&p->results[SIGN], m, 0, 0).text);
    else if (dense_get(&p->results[SIGN], m, 0, 0) < 0)
        sign[0] = '-';
    add_finding(&j->failures, p, m, "the determinant %s: it is %sexp(%s)", isinf(size) ? "overflowed" : "underflowed",
                sign, exact_numeral(&p->results[LOG], m, 0, 0).text);
}

static void determinant_piece(job *j, const piece *p) {
    if (try_scaled(j, p, p->a)) try_scaled(j, p, tla_transposed(p->a));  // which has other pivots
    bool all_found = true;
    for (int64_t m = 0; m < p->count; m++) all_found &= has_result(p, m);
    const factors plain = all_found ? (factors){0} : factor_piece(j, p);
    for (int64_t m = 0; m < p->count; m++) {
        if (!has_result(p, m) && is_sound(&plain, m)) multiply_pivots(p, &plain, m, 0);
        if (has_result(p, m)) {
            dense_set(&p->info, m, 0, 0, 0);
            check_range(j, p, m);
        } else if (explain_failure(j, p, &plain, m)) {
            set_results(p, m, 0, 0, -INFINITY);
        } else {
            set_results(p, m, CMPLX(NAN, NAN), CMPLX(NAN, NAN), NAN);
        }
    }
    free_factors(&plain);
}

int run_det(const options *o) {
    job j;
    start_job(&j, o, SQUARE);
    add_scalar(&j, "det", j.type);
    add_scalar(&j, "sign", j.type);
    add_scalar(&j, "log", o->type);
    return finish_job(&j, "factoring", determinant_piece);
}
