// LU and what is built on it, under check.
#include "../../tools/check/registration.h"

static tla_status lu(tla_context *ctx, const tla_array *const *x) { return tla_lu(ctx, LU_OF(x), x[3]); }

static long double lu_residual(const answer *r) {
    return factor_residual(pivoted(r->out[1], input(r, "a")), times(unit_lower(r->out[0]), probed(upper(r->out[0]))));
}

static tla_status lu_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_solve(ctx, LU_OF(x), x[3], x[4]);
}

static long double lu_solve_residual(const answer *r) { return solve_residual(r->original, r->out[0], input(r, "b")); }

static tla_status solve(tla_context *ctx, const tla_array *const *x) { return tla_solve(ctx, x[0], x[1], x[2], x[3]); }

static long double system_residual(const answer *r) { return solve_residual(input(r, "a"), r->out[0], input(r, "b")); }

static tla_status lu_solve_t(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_solve_t(ctx, LU_OF(x), x[3], x[4]);
}

static long double lu_solve_t_residual(const answer *r) {
    return solve_residual(transpose(r->original), r->out[0], input(r, "b"));
}

static tla_status lu_solve_h(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_solve_h(ctx, LU_OF(x), x[3], x[4]);
}

static long double lu_solve_h_residual(const answer *r) {
    return solve_residual(adjoint(r->original), r->out[0], input(r, "b"));
}

static tla_status lu_inverse(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_inverse(ctx, LU_OF(x), x[3]);
}

static long double lu_inverse_residual(const answer *r) {
    return solve_residual(r->original, r->out[0], identity_like(r->out[0]));
}

static long double complex determinant(const answer *r) {
    const wide pivots = input(r, "f->piv");
    long double complex product = diagonal_product(input(r, "f->a"));
    for (int i = 0; i < pivots.rows; i++)
        if (*at(pivots, i, 0) != i) product = -product;
    return product;
}

static tla_status lu_det(tla_context *ctx, const tla_array *const *x) { return tla_lu_det(ctx, LU_OF(x), x[3]); }

static long double lu_det_residual(const answer *r) {
    // An ill-conditioned matrix's determinant may underflow, on some devices straight to zero.
    const long double complex exact = determinant(r);
    const long double error = cabsl(entry_at(r->out[0], 0, 0) - exact);
    return error < least_normal(r->type) ? 0 : error / (r->original.rows * cabsl(exact));
}

static tla_status lu_logdet(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_logdet(ctx, LU_OF(x), x[3], x[4]);
}

static long double lu_logdet_residual(const answer *r) {
    const long double complex exact = determinant(r);
    return cabsl(entry_at(r->out[0], 0, 0) - exact / cabsl(exact)) / r->original.rows +
           logarithm_residual(*r->out[1].entries, exact, r->original.rows);
}

static tla_status lu_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_solve_backward(ctx, LU_OF(x), x[3], x[4], x[5], x[6]);
}

static wide whole(wide a) { return a; }
static long double lu_backward_residual(const answer *r) {
    return solve_gradient_residual(r, r->original, input(r, "x"), input(r, "dx"), whole);
}

static tla_status lu_logdet_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lu_logdet_backward(ctx, LU_OF(x), x[3], x[4]);
}

static long double lu_logdet_backward_residual(const answer *r) {
    const wide a = r->original;
    return solve_residual(a, adjoint(r->out[0]), scaled(*input(r, "dlog").entries, identity_like(a)));
}

// clang-format off
static check_routine routines[] = {
    {"lu", "tla_lu", lu, lu_residual, {{"f->a"}, {"f->piv", .role = PIVOTS}, {"f->info"}, {"a", "general", FACTORISED}},
     "TEAM(lu)(team, " LU_FORM ", a)",
     "LANE(lu)(n, a, f_a, f_piv, f_info)"},
    {"lu_solve", "tla_lu_solve", lu_solve, lu_solve_residual, {LU_IN, SOLVES("b", "x")},
     "TEAM(lu_solve)(team, " LU_FORM ", b, x)",
     "LANE(lu_solve)(n, k, f_a, f_piv, *f_info, b, x)"},
    {"lu_solve_t", "tla_lu_solve_t", lu_solve_t, lu_solve_t_residual, {LU_IN, SOLVES("b", "x")},
     "TEAM(lu_solve_t)(team, " LU_FORM ", b, x)",
     "LANE(lu_solve_t)(n, k, f_a, f_piv, *f_info, b, x)"},
    {"lu_solve_h", "tla_lu_solve_h", lu_solve_h, lu_solve_h_residual, {LU_IN, SOLVES("b", "x")},
     "TEAM(lu_solve_h)(team, " LU_FORM ", b, x)",
     "LANE(lu_solve_h)(n, k, f_a, f_piv, *f_info, b, x)"},
    {"lu_inverse", "tla_lu_inverse", lu_inverse, lu_inverse_residual, {LU_IN, {"inverse", .role = FORM_APART}},
     "TEAM(lu_inverse)(team, " LU_FORM ", inverse)",
     "LANE(lu_inverse)(n, f_a, f_piv, *f_info, inverse)"},
    {"lu_det", "tla_lu_det", lu_det, lu_det_residual, {LU_IN, {"det"}},
     "TEAM(lu_det)(team, " LU_FORM ", det)",
     "LANE(lu_det)(n, f_a, f_piv, *f_info, det)"},
    {"lu_logdet", "tla_lu_logdet", lu_logdet, lu_logdet_residual, {LU_IN, {"sign"}, {"log", .role = LOGARITHM}},
     "TEAM(lu_logdet)(team, " LU_FORM ", sign, log)",
     "LANE(lu_logdet)(n, f_a, f_piv, *f_info, sign, log)"},
    {"solve", "tla_solve", solve, system_residual, {{"a", "general", FACTORISED}, SOLVES("b", "x"), {"info"}}},
    {0}};

static check_routine gradients[] = {
    {"lu_solve_backward", "tla_lu_solve_backward", lu_backward, lu_backward_residual,
     {LU_IN, OF_SOLVE("x", "dx", "da", "db")},
     "TEAM(lu_solve_backward)(team, " LU_FORM ", x, dx, da, db, work)", .work = SOLVE_WORK},
    {"lu_logdet_backward", "tla_lu_logdet_backward", lu_logdet_backward, lu_logdet_backward_residual,
     {LU_IN, {"dlog", "scalar"}, {"da"}},
     "TEAM(lu_logdet_backward)(team, " LU_FORM ", *dlog, da, work)", .work = "tla_lu_logdet_backward_work_size(n)"},
    {0}};

// More than one block, and the inverse's shortcut from n = 256 on.
static const pinned_size sizes[] = {{{139, 139, 19, 1}}, {{267, 267, 70, 1}, "sound"}, {{0}}};
static const pinned_size gradient_sizes[] = {{{139, 139, 19, 1}, "sound"}, {{0}}};
// clang-format on

const check_suite lu_checks[] = {{routines, sizes}, {gradients, gradient_sizes}, {0}};
