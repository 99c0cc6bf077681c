// teamla det
#include <math.h>
#include <stdlib.h>

#include "factor.h"
#include "residual.h"

enum { DET, SIGN, LOG, RESULTS };

static void find_determinants(job *j, const factors *f, const tla_array *results) {
    start_clock(j);
    require(tla_lu_det(j->ctx, &f->solver.lu, &results[DET]));
    require(tla_lu_logdet(j->ctx, &f->solver.lu, &results[SIGN], &results[LOG]));
    stop_clock(j);
}

// It failed, or a pivot lost digits to underflow.
static bool is_spoilt(const piece *p, const factors *f, int64_t m) {
    const tla_array *lu = &f->solver.lu.a;
    bool spoilt = info_of(p, m);
    for (int64_t i = 0; i < lu->rows; i++) spoilt |= fabs(dense_get(lu, m, i, i)) < least_normal(type_of(lu));
    return spoilt;
}

static void retry_scaled(job *j, const piece *p, const factors *first) {
    const scaled_attempt second = factor_scaled(j, p);
    tla_array scaled[RESULTS];
    for (int i = 0; i < RESULTS; i++) scaled[i] = dense_zeros(j->options->type, p->count, 1, 1);
    find_determinants(j, &second.factors, scaled);
    for (int64_t m = 0; m < p->count; m++) {
        if (!is_spoilt(p, first, m) || !prefer_scaled(first, &second, m)) continue;
        const int exponent = determinant_exponent(&second.scaling, m);
        const double det = dense_get(&scaled[DET], m, 0, 0), sign = dense_get(&scaled[SIGN], m, 0, 0);
        const long double logarithm = dense_get(&scaled[LOG], m, 0, 0) - exponent * M_LN2l;
        const bool in_range = isfinite(det) && fabs(det) >= least_normal(j->options->type);
        dense_set(&p->results[DET], m, 0, 0, in_range ? ldexp(det, -exponent) : sign * (double)expl(logarithm));
        dense_set(&p->results[SIGN], m, 0, 0, sign);
        dense_set(&p->results[LOG], m, 0, 0, (double)logarithm);
    }
    for (int i = 0; i < RESULTS; i++) free(scaled[i].data);
    free_scaled_attempt(&second);
}

static void judge_determinant(job *j, const piece *p, const factors *f, int64_t m) {
    const tla_type type = j->options->type;
    const double magnitude = fabs(dense_get(&p->results[DET], m, 0, 0));
    if (info_of(p, m)) {
        // The library's 0 is the determinant only of a singular matrix.
        if (explain_failure(j, p, f, m)) return;
        for (int i = 0; i < RESULTS; i++) dense_set(&p->results[i], m, 0, 0, NAN);
    } else if (isinf(magnitude) || magnitude < least_normal(type)) {
        add_finding(isinf(magnitude) ? &j->failures : &j->warnings, p, m, "the determinant %s: it is %sexp(%.*g)",
                    isinf(magnitude) ? "overflowed" : "underflowed",
                    dense_get(&p->results[SIGN], m, 0, 0) < 0 ? "-" : "", exact_digits(type),
                    dense_get(&p->results[LOG], m, 0, 0));
    }
}

static void determinant_piece(job *j, const piece *p) {
    const factors f = factor_piece(j, p);
    find_determinants(j, &f, p->results);
    bool any_spoilt = false;
    for (int64_t m = 0; m < p->count; m++) any_spoilt |= is_spoilt(p, &f, m);
    if (any_spoilt) retry_scaled(j, p, &f);
    warn_of_diagnoses(j, p, &f);
    for (int64_t m = 0; m < p->count; m++) judge_determinant(j, p, &f, m);
    free_factors(&f);
}

int run_det(const options *o) {
    job j;
    start_job(&j, o, SQUARE);
    add_scalar(&j, "det", o->type);
    add_scalar(&j, "sign", o->type);
    add_scalar(&j, "log", o->type);
    return finish_job(&j, "factoring", determinant_piece);
}
