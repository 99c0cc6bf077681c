#include "factor.h"

#include <stdlib.h>

#include "sides.h"

tla_array system_of(const job *j, const piece *p) { return j->options->transpose ? tla_transposed(p->a) : p->a; }

static solver factor(job *j, const tla_array *a, const tla_array *info, bool transposed) {
    const tla_lu_factor lu = {dense_zeros(type_of(*a), a->batch, a->rows, a->rows),
                              dense_zeros(TLA_I32, a->batch, a->rows, 1), *info};
    const solver_method method = j->options->spd ? BY_CHOLESKY : j->options->symmetric ? BY_LDL : BY_LU;
    start_clock(j);
    if (method == BY_CHOLESKY) require(tla_cholesky(j->ctx, &(tla_cholesky_factor){lu.a, lu.info}, a));
    if (method == BY_LDL) require(tla_ldl(j->ctx, &(tla_ldl_factor){lu.a, lu.piv, lu.info}, a));
    if (method == BY_LU) require(tla_lu(j->ctx, &lu, a));
    stop_clock(j);
    if (transposed) return (solver){j->ctx, BY_TRANSPOSED_LU, tla_transposed(*a), lu};
    return (solver){j->ctx, method, *a, lu};
}

// No estimate clears an unscaled matrix: underflow may have made its factor that of another.
factors factor_piece(job *j, const piece *p) {
    const solver s = factor(j, &p->a, &p->info, j->options->transpose);
    return (factors){s, diagnose(&s, NULL, NULL)};
}

void free_factors(const factors *f) {
    free(f->solver.lu.a.data);
    free(f->solver.lu.piv.data);
    free(f->diagnoses);
}

static tla_array one_for_each(const tla_array *a, tla_type type) { return dense_zeros(type, a->batch, 1, 1); }

scaled_attempt factor_scaled(job *j, scaling scaled) {
    const tla_array *a = &scaled.a, info = one_for_each(a, TLA_I32), rcond = one_for_each(a, j->options->type);
    const solver s = factor(j, a, &info, false);
    if (s.method == BY_LDL) return (scaled_attempt){scaled, {s, diagnose(&s, NULL, NULL)}, rcond};  // no estimate
    start_clock(j);
    estimate_rcond(&s, &rcond);
    stop_clock(j);
    return (scaled_attempt){scaled, {s, diagnose(&s, &rcond, NULL)}, rcond};
}

static tla_array identity(tla_type type, int64_t n) {
    const tla_array a = dense_zeros(type, 1, n, n);
    for (int64_t i = 0; i < n; i++) dense_set(&a, 0, i, i, 1);
    return a;
}

// X holds the scaled right-hand sides, and gets their solutions.
static scaled_attempt refine(job *j, scaling scaled, const tla_array *x) {
    const tla_array *a = &scaled.a, info = one_for_each(a, TLA_I32), rcond = one_for_each(a, j->options->type);
    const sides joined = join_sides(a, x, x);
    const tla_array error = dense_zeros(j->options->type, a->batch, joined.x.cols, 1);
    start_clock(j);
    require(tla_solve_refined(j->ctx, a, &joined.b, &joined.x, &rcond, &error, &info));
    stop_clock(j);
    split_sides(&joined, x);
    const solver s = {j->ctx, BY_REFINEMENT, *a, {.info = info}};
    const scaled_attempt attempt = {scaled, {s, diagnose(&s, &rcond, &error)}, rcond};
    free(error.data);
    return attempt;
}

static scaled_attempt substitute(job *j, scaling scaled, const tla_array *x) {
    const scaled_attempt attempt = factor_scaled(j, scaled);
    start_clock(j);
    solve_with(&attempt.factors.solver, x, x);
    stop_clock(j);
    return attempt;
}

scaled_attempt solve_scaled(job *j, scaling scaled, const tla_array *b, const tla_array *x) {
    const tla_array unit = identity(type_of(*x), b ? 0 : x->rows), exponents = scale_sides(&scaled, b ? b : &unit, x);
    free(unit.data);
    const scaled_attempt attempt = (is_symmetric(j) ? substitute : refine)(j, scaled, x);
    unscale_solutions(&scaled, &exponents, x);
    return attempt;
}

void free_scaled_attempt(const scaled_attempt *scaled) {
    free(scaled->rcond.data);
    free(scaled->factors.solver.lu.info.data);
    free_factors(&scaled->factors);
    free_scaling(&scaled->scaling);
}

diagnosis *diagnosis_of(const factors *f, int64_t m) { return &f->diagnoses[f->solver.a.batch == 1 ? 0 : m]; }

bool is_sound(const factors *f, int64_t m) {
    return dense_get(&f->solver.lu.info, m, 0, 0) == 0 && *diagnosis_of(f, m) == SOUND;
}

// Scaling changes the pivots, and with them rounding may hide a zero: so a singular matrix keeps its plain verdict.
bool prefer_scaled(const factors *plain, const scaled_attempt *scaled, int64_t m) {
    if (!is_sound(&scaled->factors, m)) return false;
    dense_set(&plain->solver.lu.info, m, 0, 0, 0);
    *diagnosis_of(plain, m) = SOUND;
    return true;
}

static bool explain_info(job *j, const piece *p, const factors *f, int64_t m) {
    const int column = info_of(p, m);
    const bool zero = dense_get_complex(&f->solver.lu.a, m, column - 1, column - 1) == 0;
    const char *words = zero ? "has a zero pivot: the matrix is singular to working precision" : "overflowed";
    if (f->solver.method == BY_CHOLESKY) words = "has no positive pivot: the matrix is not positive definite";
    return fail_matrix(j, p, m, words, (int)column_at(&f->solver, m, column - 1) + 1) && zero;
}

bool explain_failure(job *j, const piece *p, const factors *f, int64_t m) {
    static const char *const causes[] = {
        [SINGULAR] = "the matrix is singular to working precision",
        [MISPIVOTED] = "the rows differ too much in scale for partial pivoting",
        [GROWN] = "the entries grew too much under partial pivoting: teamla lstsq and svd avoid that"};
    if (info_of(p, m)) return explain_info(j, p, f, m);
    add_finding(&j->failures, p, m, "%s", causes[*diagnosis_of(f, m)]);
    return *diagnosis_of(f, m) == SINGULAR;
}
