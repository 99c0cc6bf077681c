// The functions of symmetric matrices under check, on the eigenpairs that the check of eigh vouches for.
#include "../../tools/check/registration.h"

static tla_status root(tla_context *ctx, const tla_array *const *x) {
    return tla_symmetric_function(ctx, x[0], TLA_SQRT, 0, x[1], x[2]);
}
static tla_status exponential(tla_context *ctx, const tla_array *const *x) {
    return tla_symmetric_function(ctx, x[0], TLA_EXP, 0, x[1], x[2]);
}
static tla_status power(tla_context *ctx, const tla_array *const *x) {
    return tla_symmetric_function(ctx, x[0], TLA_POWER, 1.5, x[1], x[2]);
}

static tla_status exponential_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_symmetric_function_backward(ctx, x[0], TLA_EXP, 0, x[1], x[2]);
}
static tla_status power_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_symmetric_function_backward(ctx, x[0], TLA_POWER, 1.5, x[1], x[2]);
}

static long double root_residual(const answer *r) {
    return factor_residual(symmetric_part(input(r, "a")), times(r->out[0], probed(r->out[0])));
}

static long double power_of(long double w) { return w > 0 ? w * sqrtl(w) : 0; }

static long double residual_for(const answer *r, long double (*f)(long double)) {
    const wide values = from_source(r, "eigh_auto:w"), v = from_source(r, "eigh_auto:v");
    for (int i = 0; i < values.rows; i++) *at(values, i, 0) = (wide_real)f(*at(values, i, 0));
    return factor_residual(times(v, scaled_rows(values, adjoint(v))), r->out[0]);
}

static long double exponential_residual(const answer *r) { return residual_for(r, expl); }
static long double power_residual(const answer *r) { return residual_for(r, power_of); }

static long double exponential_slope(long double a, long double b) {
    return expl(b) * (a == b ? 1 : expm1l(a - b) / (a - b));
}

static long double power_slope(long double a, long double b) {
    const long double x = sqrtl(fmaxl(a, 0)), y = sqrtl(fmaxl(b, 0));
    return x + y > 0 ? (x * x + x * y + y * y) / (x + y) : 0;
}

static long double gradient_residual(const answer *r, long double (*slope)(long double, long double)) {
    const wide w = from_source(r, "eigh_auto:w"), v = from_source(r, "eigh_auto:v"), v_t = adjoint(v);
    const wide s = symmetric_part(input(r, "df")), c = times(v_t, times(s, v));
    long double steepest = 0;
    for (int i = 0; i < w.rows; i++)
        for (int j = 0; j < w.rows; j++) {
            steepest = fmaxl(steepest, slope(*at(w, i, 0), *at(w, j, 0)));
            set_entry(c, i, j, (wide_real)slope(*at(w, i, 0), *at(w, j, 0)) * entry_at(c, i, j));
        }
    return norm(minus(r->out[0], times(v, times(c, v_t)))) / (w.rows * (steepest * norm(s) + 1));
}

static long double exponential_gradient_residual(const answer *r) { return gradient_residual(r, exponential_slope); }
static long double power_gradient_residual(const answer *r) { return gradient_residual(r, power_slope); }

// clang-format off
#define OF_FUNCTION {{"a", "definite", DOMINANT | FACTORISED}, {"f"}, {"info"}}
#define OF_GRADIENT {{"a", "definite", DOMINANT}, {"df", "general"}, {"da"}}
#define WORK "tla_symmetric_function_work_size(n)"
#define NO_SCALING .most_n = 40, .slack = 4, .mixes_degrees = true

static check_routine routines[] = {
    {"symmetric_sqrt", "tla_symmetric_function", root, root_residual, OF_FUNCTION, .most_n = 141, .slack = 8},
    {"symmetric_exp", "tla_symmetric_function", exponential, exponential_residual, OF_FUNCTION, NO_SCALING},
    {"symmetric_power", "tla_symmetric_function", power, power_residual, OF_FUNCTION,
     "TEAM(symmetric_function)(team, a, TLA_POWER, 1.5F, f, work, info)",
     "LANE(symmetric_function)(n, a, TLA_POWER, 1.5F, f, work, info)", WORK, TLA_EIGH_JACOBI_MAX_N, NO_SCALING},
    {"symmetric_exp_backward", "tla_symmetric_function_backward", exponential_backward, exponential_gradient_residual,
     OF_GRADIENT, NO_SCALING},
    {"symmetric_power_backward", "tla_symmetric_function_backward", power_backward, power_gradient_residual, OF_GRADIENT,
     "TEAM(symmetric_function_backward)(team, a, TLA_POWER, 1.5F, df, da, work)", .work = WORK, NO_SCALING},
    {0}};
// clang-format on

const check_suite functions_checks[] = {{routines}, {0}};
