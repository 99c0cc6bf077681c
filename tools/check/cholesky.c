// The Cholesky family and the triangular solves under check.
#include "routine.h"

static tla_status cholesky(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky(ctx, CHOLESKY_OF(x), x[2]);
}

static long double cholesky_residual(const answer *r) {
    return factor_residual(symmetric_part(input(r, "definite")), times(r->out[0], transpose(lower(r->out[0]))));
}

static tla_status cholesky_lower(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_lower(ctx, CHOLESKY_OF(x), x[2]);
}

static long double cholesky_lower_residual(const answer *r) {
    return factor_residual(mirrored_lower(input(r, "definite")), times(r->out[0], transpose(lower(r->out[0]))));
}

static tla_status cholesky_from(tla_context *ctx, const tla_array *const *x) {
    return tla_cholesky_from(ctx, CHOLESKY_OF(x), x[2]);
}

static long double cholesky_from_residual(const answer *r) {
    return factor_residual(lower(input(r, "definite")), r->out[0]);
}

static tla_status cho_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_solve(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static tla_status solve_spd(tla_context *ctx, const tla_array *const *x) {
    return tla_solve_spd(ctx, x[0], x[1], x[2], x[3]);
}

static long double cho_solve_residual(const answer *r) {
    return solve_residual(symmetric_part(input(r, "definite")), r->out[0], input(r, "b"));
}

static tla_status tri_lower(tla_context *ctx, const tla_array *const *x) {
    return tla_tri_lower(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static long double tri_lower_residual(const answer *r) {
    return solve_residual(input(r, "cholesky:f->l"), r->out[0], input(r, "b"));
}

static tla_status tri_upper_t(tla_context *ctx, const tla_array *const *x) {
    return tla_tri_upper_t(ctx, CHOLESKY_OF(x), x[2], x[3]);
}

static long double tri_upper_t_residual(const answer *r) {
    return solve_residual(transpose(input(r, "cholesky:f->l")), r->out[0], input(r, "b"));
}

static tla_status cho_logdet(tla_context *ctx, const tla_array *const *x) {
    return tla_cho_logdet(ctx, CHOLESKY_OF(x), x[2]);
}

static long double cho_logdet_residual(const answer *r) {
    return logarithm_residual(*r->out[0].entries / 2, diagonal_product(input(r, "cholesky:f->l")), r->p->size.n);
}

static tla_status lower_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_lower_solve(ctx, x[0], x[1], x[2], x[3]);
}

static long double lower_solve_residual(const answer *r) {
    return solve_residual(lower(input(r, ANY_LOWER)), r->out[0], input(r, "b"));
}

static tla_status upper_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_upper_solve(ctx, x[0], x[1], x[2], x[3]);
}

static long double upper_solve_residual(const answer *r) {
    return solve_residual(upper(input(r, ANY_UPPER)), r->out[0], input(r, "b"));
}

// clang-format off
#define CHOLESKY_OUT(input) {"f->l", "nn", OUT, .replaces = (input)}, {"f->info", "11", OUT | INFO}

const check_routine cholesky_routines[] = {
    {"cholesky", "tla_cholesky", cholesky, cholesky_residual,
     {CHOLESKY_OUT("a"), {"a", "nn", IN | DOMINANT | FACTORISED, "definite"}},
     "TEAM(cholesky)(team, " CHOLESKY_FORM ", a)",
     "LANE(cholesky)(n, a, f_l, f_info)"},
    {"cholesky_lower", "tla_cholesky_lower", cholesky_lower, cholesky_lower_residual,
     {CHOLESKY_OUT("a"), {"a", "nn", IN | DOMINANT, "definite"}},
     "TEAM(cholesky_lower)(team, " CHOLESKY_FORM ", a)",
     "LANE(cholesky_lower)(n, a, f_l, f_info)"},
    {"cholesky_from", "tla_cholesky_from", cholesky_from, cholesky_from_residual,
     {CHOLESKY_OUT("l"), {"l", "nn", IN | DOMINANT, "definite"}},
     "TEAM(cholesky_from)(team, " CHOLESKY_FORM ", l)",
     "LANE(cholesky_from)(n, l, f_l, f_info)"},
    {"cho_solve", "tla_cho_solve", cho_solve, cho_solve_residual,
     {CHOLESKY_IN, SOLVES("b", "x")},
     "TEAM(cho_solve)(team, " CHOLESKY_FORM ", b, x)",
     "LANE(cho_solve)(n, k, f_l, *f_info, b, x)"},
    {"tri_lower", "tla_tri_lower", tri_lower, tri_lower_residual,
     {CHOLESKY_IN, SOLVES("b", "x")},
     "TEAM(copy)(team, b, x); TEAM(tri_lower)(team, " CHOLESKY_FORM ", x, x)",  // copy has no host form of its own
     "LANE(tri_lower)(n, k, f_l, *f_info, b, x)"},
    {"tri_upper_t", "tla_tri_upper_t", tri_upper_t, tri_upper_t_residual,
     {CHOLESKY_IN, SOLVES("b", "x")},
     "TEAM(tri_upper_t)(team, " CHOLESKY_FORM ", b, x)",
     "LANE(tri_upper_t)(n, k, f_l, *f_info, b, x)"},
    {"cho_logdet", "tla_cho_logdet", cho_logdet, cho_logdet_residual,
     {CHOLESKY_IN, {"logdet", "11", OUT | LOGARITHM}},
     "TEAM(cho_logdet)(team, " CHOLESKY_FORM ", logdet)",
     "LANE(cho_logdet)(n, f_l, *f_info, logdet)"},
    {"solve_spd", "tla_solve_spd", solve_spd, cho_solve_residual,
     {{"a", "nn", IN | DOMINANT | FACTORISED, "definite"}, SOLVES("b", "x"), INFO_OUT}},
    {"lower_solve", "tla_lower_solve", lower_solve, lower_solve_residual,
     {{"l", "nn", IN | DOMINANT, ANY_LOWER}, SOLVES("y", "z"), INFO_OUT},
     "TEAM(lower_solve)(team, l, y, z, info)",
     "LANE(lower_solve)(n, k, l, y, z, info)"},
    {"upper_solve", "tla_upper_solve", upper_solve, upper_solve_residual,
     {{"u", "nn", IN | DOMINANT, ANY_UPPER}, SOLVES("y", "z"), INFO_OUT},
     "TEAM(upper_solve)(team, u, y, z, info)",
     "LANE(upper_solve)(n, k, u, y, z, info)"},
    {0}};
// clang-format on
