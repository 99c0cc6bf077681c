// The gradients under check, each against the equation that defines it. Those hold for any forward result, so the
// problem's b stands in for one.
#include "routine.h"

static wide whole(wide a) { return a; }

// For a solve with A: A'db = dx, and dA is the part of -db x' that the solve reads.
static long double solve_gradient_residual(const answer *r, const tla_array *matrix, wide (*part)(wide)) {
    const wide da = r->out[0], db = r->out[1], x_t = transpose(input(r, &r->p->b));
    return worse(solve_residual(transpose(part(input(r, matrix))), db, input(r, &r->p->dx)),
                 norm(plus(da, part(times(db, x_t)))) / (db.cols * norm(db) * norm(x_t)));
}

static tla_status lower_backward(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lower_solve_backward(ctx, &p->transposed_lu, &p->b, &p->dx, out, out + 1);
}

static long double lower_residual(const answer *r) { return solve_gradient_residual(r, &r->p->transposed_lu, lower); }

static tla_status upper_backward(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_upper_solve_backward(ctx, &p->lu.a, &p->b, &p->dx, out, out + 1);
}

static long double upper_residual(const answer *r) { return solve_gradient_residual(r, &r->p->lu.a, upper); }

static tla_status lu_backward(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lu_solve_backward(ctx, &p->lu, &p->b, &p->dx, out, out + 1);
}

static long double lu_residual(const answer *r) { return solve_gradient_residual(r, &r->p->a, whole); }

static tla_status cho_solve_backward(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cho_solve_backward(ctx, &p->cholesky, &p->b, &p->dx, out, out + 1);
}

// LL'db = dx, and dL = -tril((db x' + x db')L).
static long double cho_solve_residual(const answer *r) {
    const wide l = input(r, &r->p->cholesky.l), db = r->out[1], outer = times(db, transpose(input(r, &r->p->b)));
    const wide error = plus(r->out[0], lower(times(plus(outer, transpose(outer)), l)));
    return worse(solve_residual(times(l, transpose(l)), db, input(r, &r->p->dx)),
                 norm(error) / (l.rows * norm(outer) * norm(l)));
}

static tla_status cho_logdet_backward(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cho_logdet_backward(ctx, &p->cholesky, &p->scalar, out);
}

static long double cho_logdet_residual(const answer *r) {
    const wide l = input(r, &r->p->cholesky.l), exact = identity_like(l), dlogdet = input(r, &r->p->scalar);
    for (int i = 0; i < l.rows; i++) *at(exact, i, i) = 2 * *dlogdet.entries / *at(l, i, i);
    return largest(minus(r->out[0], exact)) / largest(exact);
}

static tla_status cholesky_backward(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cholesky_backward(ctx, &p->cholesky, &p->a, out);
}

static tla_status cholesky_lower_backward(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_cholesky_lower_backward(ctx, &p->cholesky, &p->a, out);
}

// The gradient G of a symmetric input makes 2 L'GL the symmetric matrix whose lower triangle is that of L'dL.
static long double symmetric_gradient_residual(const answer *r, wide g) {
    const wide l = input(r, &r->p->cholesky.l), l_t = transpose(l), dl = lower(input(r, &r->p->a));
    const wide error = minus(scaled(2, times(l_t, times(g, l))), mirrored_lower(times(l_t, dl)));
    return norm(error) / (l.rows * norm(l_t) * (norm(g) * norm(l) + norm(dl)));
}

static long double cholesky_residual(const answer *r) { return symmetric_gradient_residual(r, r->out[0]); }

static long double cholesky_lower_residual(const answer *r) {
    const wide da = r->out[0];
    return norm(minus(da, lower(da))) / norm(da) + symmetric_gradient_residual(r, symmetric_part(da));
}

const routine gradient_routines[] = {
    {"lower_solve_backward", lower_backward, lower_residual, {N_BY_N, N_BY_K}, .adds = true},
    {"upper_solve_backward", upper_backward, upper_residual, {N_BY_N, N_BY_K}, .adds = true},
    {"lu_solve_backward", lu_backward, lu_residual, {N_BY_N, N_BY_K}, .adds = true},
    {"cho_solve_backward", cho_solve_backward, cho_solve_residual, {N_BY_N, N_BY_K}, .adds = true},
    {"cho_logdet_backward", cho_logdet_backward, cho_logdet_residual, {N_BY_N}, .adds = true},
    {"cholesky_backward", cholesky_backward, cholesky_residual, {N_BY_N}, .adds = true},
    {"cholesky_lower_backward", cholesky_lower_backward, cholesky_lower_residual, {N_BY_N}, .adds = true},
    {0},
};
