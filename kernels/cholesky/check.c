// Cholesky and what is built on it, under check.
#include "../../tools/check/registration.h"

static tla_status cholesky(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky(ctx, CHOLESKY_OF(x), x[2]);
}

static long double cholesky_residual(const answer *r) {
    return factor_residual(symmetric_part(input(r, "a")), times(r->out[0], probed(adjoint(lower(r->out[0])))));
}

static tla_status cholesky_lower(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_lower(ctx, CHOLESKY_OF(x), x[2]);
}

static long double cholesky_lower_residual(const answer *r) {
    return factor_residual(mirrored_lower(input(r, "a")), times(r->out[0], probed(adjoint(lower(r->out[0])))));
}

static tla_status cholesky_from(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_from(ctx, CHOLESKY_OF(x), x[2]);
}

static long double cholesky_from_residual(const answer *r) {
    return factor_residual(lower_with_real_diagonal(input(r, "l")), r->out[0]);
}

static tla_status cho_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_solve(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static long double cho_solve_residual(const answer *r) {
    return solve_residual(symmetric_part(r->original), r->out[0], input(r, "b"));
}

static tla_status solve_spd(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_spd(ctx, x[0], x[1], x[2], x[3]);
}

static long double solve_spd_residual(const answer *r) {
    return solve_residual(symmetric_part(input(r, "a")), r->out[0], input(r, "b"));
}

static tla_status tri_lower(tla_context *ctx, const tla_array *const *x) {
    return tla_tri_lower(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static long double tri_lower_residual(const answer *r) {
    return solve_residual(input(r, "f->l"), r->out[0], input(r, "b"));
}

static tla_status tri_upper_t(tla_context *ctx, const tla_array *const *x) {
    return tla_tri_upper_t(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static long double tri_upper_t_residual(const answer *r) {
    return solve_residual(adjoint(input(r, "f->l")), r->out[0], input(r, "b"));
}

static tla_status cho_logdet(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_logdet(ctx, CHOLESKY_OF(x), x[2]);
}

static long double cho_logdet_residual(const answer *r) {
    return logarithm_residual(*r->out[0].entries / 2, diagonal_product(input(r, "f->l")), r->original.rows);
}

static long double update_residual(wide smaller, wide v, wide larger) {
    return factor_residual(times(larger, adjoint(larger)),
                           plus(times(smaller, adjoint(smaller)), times(v, adjoint(v)))) /
           sqrtl(v.cols);
}

static tla_status cholesky_update(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_update(ctx, CHOLESKY_OF(x), x[2], TLA_ADD);
}

static long double cholesky_update_residual(const answer *r) {
    return update_residual(input(r, "f->l"), input(r, "v"), r->out[0]);
}

static tla_status cholesky_downdate(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_update(ctx, CHOLESKY_OF(x), x[2], TLA_SUBTRACT);
}

static long double cholesky_downdate_residual(const answer *r) {
    return update_residual(r->out[0], input(r, "v"), input(r, "f->l"));
}

static tla_status cho_solve_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_solve_backward(ctx, CHOLESKY_OF(x), x[2], x[3], x[4], x[5]);
}

// LL'db = dx, and dL = -tril((db x' + x db')L).
static long double cho_solve_backward_residual(const answer *r) {
    const wide l = input(r, "f->l"), db = r->out[1], outer = times(db, adjoint(input(r, "x")));
    const wide error = plus(r->out[0], lower(times(plus(outer, adjoint(outer)), l)));
    return worse(solve_residual(times(l, adjoint(l)), db, input(r, "dx")),
                 norm(error) / (l.rows * norm(outer) * norm(l)));
}

static tla_status cho_logdet_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_logdet_backward(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static long double cho_logdet_backward_residual(const answer *r) {
    const wide l = input(r, "f->l"), exact = identity_like(l), dlogdet = input(r, "dlogdet");
    for (int i = 0; i < l.rows; i++) *at(exact, i, i) = 2 * *dlogdet.entries / *at(l, i, i);
    return largest(minus(r->out[0], exact)) / largest(exact);
}

static tla_status cholesky_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_backward(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static tla_status cholesky_lower_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_lower_backward(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

// The gradient G of a symmetric input makes 2 L'GL the symmetric matrix whose lower triangle is that of L'dL.
static long double symmetric_gradient_residual(const answer *r, wide g) {
    const wide l = input(r, "f->l"), l_t = adjoint(l), dl = lower(input(r, "dl"));
    const wide error = minus(scaled(2, times(l_t, times(g, l))), mirrored_lower(times(l_t, dl)));
    return norm(error) / (l.rows * norm(l_t) * (norm(g) * norm(l) + norm(dl)));
}

static long double cholesky_backward_residual(const answer *r) { return symmetric_gradient_residual(r, r->out[0]); }

static long double cholesky_lower_backward_residual(const answer *r) {
    const wide da = r->out[0];
    return norm(minus(da, lower_with_real_diagonal(da))) / norm(da) +
           symmetric_gradient_residual(r, symmetric_part(da));
}

// clang-format off
#define CHOLESKY_OUT {"f->l"}, {"f->info"}

static check_routine routines[] = {
    {"cholesky", "tla_cholesky", cholesky, cholesky_residual, {CHOLESKY_OUT, {"a", "definite", DOMINANT | FACTORISED}},
     "TEAM(cholesky)(team, " CHOLESKY_FORM ", a)",
     "LANE(cholesky)(n, a, f_l, f_info)"},
    {"cholesky_lower", "tla_cholesky_lower", cholesky_lower, cholesky_lower_residual,
     {CHOLESKY_OUT, {"a", "definite", DOMINANT}},
     "TEAM(cholesky_lower)(team, " CHOLESKY_FORM ", a)",
     "LANE(cholesky_lower)(n, a, f_l, f_info)"},
    {"cholesky_from", "tla_cholesky_from", cholesky_from, cholesky_from_residual,
     {CHOLESKY_OUT, {"l", "definite", DOMINANT}},
     "TEAM(cholesky_from)(team, " CHOLESKY_FORM ", l)",
     "LANE(cholesky_from)(n, l, f_l, f_info)"},
    {"cho_solve", "tla_cho_solve", cho_solve, cho_solve_residual, {CHOLESKY_IN, SOLVES("b", "x")},
     "TEAM(cho_solve)(team, " CHOLESKY_FORM ", b, x)",
     "LANE(cho_solve)(n, k, f_l, *f_info, b, x)"},
    {"tri_lower", "tla_tri_lower", tri_lower, tri_lower_residual, {CHOLESKY_IN, SOLVES("b", "x")},
     "TEAM(copy)(team, b, x); TEAM(tri_lower)(team, " CHOLESKY_FORM ", x, x)",  // copy has no host form of its own
     "LANE(tri_lower)(n, k, f_l, *f_info, b, x)"},
    {"tri_upper_t", "tla_tri_upper_t", tri_upper_t, tri_upper_t_residual, {CHOLESKY_IN, SOLVES("b", "x")},
     "TEAM(tri_upper_t)(team, " CHOLESKY_FORM ", b, x)",
     "LANE(tri_upper_t)(n, k, f_l, *f_info, b, x)"},
    {"cho_logdet", "tla_cho_logdet", cho_logdet, cho_logdet_residual, {CHOLESKY_IN, {"logdet", .role = LOGARITHM}},
     "TEAM(cho_logdet)(team, " CHOLESKY_FORM ", logdet)",
     "LANE(cho_logdet)(n, f_l, *f_info, logdet)"},
    {"solve_spd", "tla_solve_spd", solve_spd, solve_spd_residual,
     {{"a", "definite", DOMINANT | FACTORISED}, SOLVES("b", "x"), {"info"}}},
    {0}};

// V is columns of L, so that it scales as L does, and can be taken out again however ill-conditioned that is.
#define SOME_OF_L "cholesky:f->l*"
#define UPDATE_OF(l, info) {"f->l", l, DOMINANT}, {"f->info", info}, {"v", SOME_OF_L, FORM_OVERWRITES}
#define UPDATE_FORMS(mode) "TEAM(cholesky_update)(team, " CHOLESKY_FORM ", v, " mode ", work)", \
                           "LANE(cholesky_update)(n, k, f_l, f_info, v, " mode ")", "tla_cholesky_update_work_size(n)"

static check_routine updates[] = {
    {"cholesky_update", "tla_cholesky_update", cholesky_update, cholesky_update_residual,
     {UPDATE_OF("cholesky:f->l", "cholesky:f->info")}, UPDATE_FORMS("TLA_ADD")},
    {"cholesky_downdate", "tla_cholesky_update", cholesky_downdate, cholesky_downdate_residual,
     {UPDATE_OF("cholesky_update:f->l", "cholesky_update:f->info")}, UPDATE_FORMS("TLA_SUBTRACT")},
    {0}};

#define OF_FACTOR CHOLESKY_IN, {"dl", "general"}, {"da", .role = FORM_APART}
#define FACTOR_WORK "tla_cholesky_backward_work_size(n)"

static check_routine gradients[] = {
    {"cho_solve_backward", "tla_cho_solve_backward", cho_solve_backward, cho_solve_backward_residual,
     {CHOLESKY_IN, OF_SOLVE("x", "dx", "dl", "db")},
     "TEAM(cho_solve_backward)(team, " CHOLESKY_FORM ", x, dx, dl, db, work)", .work = SOLVE_WORK},
    {"cho_logdet_backward", "tla_cho_logdet_backward", cho_logdet_backward, cho_logdet_backward_residual,
     {CHOLESKY_IN, {"dlogdet", "scalar"}, {"dl"}},
     "TEAM(cho_logdet_backward)(team, " CHOLESKY_FORM ", *dlogdet, dl)"},
    {"cholesky_backward", "tla_cholesky_backward", cholesky_backward, cholesky_backward_residual, {OF_FACTOR},
     "TEAM(cholesky_backward)(team, " CHOLESKY_FORM ", dl, da, work)", .work = FACTOR_WORK},
    {"cholesky_lower_backward", "tla_cholesky_lower_backward", cholesky_lower_backward,
     cholesky_lower_backward_residual, {OF_FACTOR},
     "TEAM(cholesky_lower_backward)(team, " CHOLESKY_FORM ", dl, da, work)", .work = FACTOR_WORK},
    {0}};

// More than one block.
static const pinned_size sizes[] = {{{139, 139, 19, 1}}, {{267, 267, 70, 1}, "sound"}, {{0}}};
static const pinned_size gradient_sizes[] = {{{139, 139, 19, 1}, "sound"}, {{0}}};
// clang-format on

const check_suite cholesky_checks[] = {{routines, sizes}, {updates}, {gradients, gradient_sizes}, {0}};
