// The Cholesky family and the triangular solves under check.
#include "routine.h"

static tla_status cholesky(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cholesky(ctx, &(tla_cholesky_factor){out[0], out[1]}, &p->s);
}

static long double cholesky_residual(const answer *r) {
    return factor_residual(symmetric_part(input(r, &r->p->s)), times(r->out[0], transpose(lower(r->out[0]))));
}

static tla_status cholesky_lower(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cholesky_lower(ctx, &(tla_cholesky_factor){out[0], out[1]}, &p->s);
}

static long double cholesky_lower_residual(const answer *r) {
    return factor_residual(mirrored_lower(input(r, &r->p->s)), times(r->out[0], transpose(lower(r->out[0]))));
}

static tla_status cholesky_from(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cholesky_from(ctx, &(tla_cholesky_factor){out[0], out[1]}, &p->s);
}

static long double cholesky_from_residual(const answer *r) {
    return factor_residual(lower(input(r, &r->p->s)), r->out[0]);
}

static tla_status cho_solve(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cho_solve(ctx, &p->cholesky, &p->b, out);
}

static tla_status solve_spd(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_solve_spd(ctx, &p->s, &p->b, out, out + 1);
}

static long double cho_solve_residual(const answer *r) {
    return solve_residual(symmetric_part(input(r, &r->p->s)), r->out[0], input(r, &r->p->b));
}

static tla_status tri_lower(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_tri_lower(ctx, &p->cholesky, &p->b, out);
}

static long double tri_lower_residual(const answer *r) {
    return solve_residual(input(r, &r->p->cholesky.l), r->out[0], input(r, &r->p->b));
}

static tla_status tri_upper_t(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_tri_upper_t(ctx, &p->cholesky, &p->b, out);
}

static long double tri_upper_t_residual(const answer *r) {
    return solve_residual(transpose(input(r, &r->p->cholesky.l)), r->out[0], input(r, &r->p->b));
}

static tla_status cho_logdet(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cho_logdet(ctx, &p->cholesky, out);
}

static long double cho_logdet_residual(const answer *r) {
    return logarithm_residual(*r->out[0].entries / 2, diagonal_product(input(r, &r->p->cholesky.l)), r->p->size.n);
}

static tla_status lower_solve(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lower_solve(ctx, &p->transposed_lu, &p->b, out, out + 1);
}

static long double lower_solve_residual(const answer *r) {
    return solve_residual(lower(input(r, &r->p->transposed_lu)), r->out[0], input(r, &r->p->b));
}

static tla_status upper_solve(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_upper_solve(ctx, &p->lu.a, &p->b, out, out + 1);
}

static long double upper_solve_residual(const answer *r) {
    return solve_residual(upper(input(r, &r->p->lu.a)), r->out[0], input(r, &r->p->b));
}

const routine cholesky_routines[] = {
    {"cholesky", cholesky, cholesky_residual, .outputs = {N_BY_N, INFO}},
    {"cholesky_lower", cholesky_lower, cholesky_lower_residual, .outputs = {N_BY_N, INFO}},
    {"cholesky_from", cholesky_from, cholesky_from_residual, .outputs = {N_BY_N, INFO}},
    {"cho_solve", cho_solve, cho_solve_residual, .outputs = {N_BY_K}},
    {"tri_lower", tri_lower, tri_lower_residual, .outputs = {N_BY_K}},
    {"tri_upper_t", tri_upper_t, tri_upper_t_residual, .outputs = {N_BY_K}},
    {"cho_logdet", cho_logdet, cho_logdet_residual, .outputs = {SCALAR}},
    {"solve_spd", solve_spd, cho_solve_residual, .outputs = {N_BY_K, INFO}},
    {"lower_solve", lower_solve, lower_solve_residual, .outputs = {N_BY_K, INFO}},
    {"upper_solve", upper_solve, upper_solve_residual, .outputs = {N_BY_K, INFO}},
    {0},
};
