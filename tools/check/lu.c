// The LU family under check.
#include <math.h>

#include "routine.h"

long double diagonal_product(wide a) {
    long double product = 1;
    for (int i = 0; i < a.rows; i++) product *= *at(a, i, i);
    return product;
}

long double logarithm_residual(long double logarithm, long double product, int n) {
    const long double exact = logl(fabsl(product));
    return fabsl(logarithm - exact) / (n + fabsl(exact));
}

static tla_status lu(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lu(ctx, &(tla_lu_factor){out[0], out[1], out[2]}, &p->a);
}

static long double lu_residual(const answer *r) {
    const wide a = input(r, &r->p->a), u = upper(r->out[0]), l = plus(minus(r->out[0], u), identity_like(a));
    for (int i = 0; i < a.rows; i++) {
        const int pivot = (int)*at(r->out[1], i, 0);
        if (pivot < i || pivot >= a.rows) return INFINITY;
        for (int j = 0; j < a.cols; j++) {
            const long double entry = *at(a, i, j);
            *at(a, i, j) = *at(a, pivot, j);
            *at(a, pivot, j) = entry;
        }
    }
    return factor_residual(a, times(l, u));
}

static tla_status lu_solve(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lu_solve(ctx, &p->lu, &p->b, out);
}

static tla_status solve(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_solve(ctx, &p->a, &p->b, out, out + 1);
}

static long double lu_solve_residual(const answer *r) {
    return solve_residual(input(r, &r->p->a), r->out[0], input(r, &r->p->b));
}

static tla_status lu_solve_t(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lu_solve_t(ctx, &p->lu, &p->b, out);
}

static long double lu_solve_t_residual(const answer *r) {
    return solve_residual(transpose(input(r, &r->p->a)), r->out[0], input(r, &r->p->b));
}

static tla_status lu_inverse(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lu_inverse(ctx, &p->lu, out);
}

static long double lu_inverse_residual(const answer *r) {
    return solve_residual(input(r, &r->p->a), r->out[0], identity_like(r->out[0]));
}

static long double determinant(const answer *r) {
    const wide pivots = input(r, &r->p->lu.piv);
    long double product = diagonal_product(input(r, &r->p->lu.a));
    for (int i = 0; i < pivots.rows; i++)
        if (*at(pivots, i, 0) != i) product = -product;
    return product;
}

static tla_status lu_det(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lu_det(ctx, &p->lu, out);
}

static long double lu_det_residual(const answer *r) {
    // An ill-conditioned matrix's determinant may underflow, on some devices straight to zero.
    const long double exact = determinant(r), error = fabsl(*r->out[0].entries - exact);
    return error < (r->p->type == TLA_F32 ? FLT_MIN : DBL_MIN) ? 0 : error / (r->p->size.n * fabsl(exact));
}

static tla_status lu_logdet(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lu_logdet(ctx, &p->lu, out, out + 1);
}

static long double lu_logdet_residual(const answer *r) {
    const long double exact = determinant(r);
    return fabsl(*r->out[0].entries - copysignl(1, exact)) +
           logarithm_residual(*r->out[1].entries, exact, r->p->size.n);
}

const routine lu_routines[] = {
    {"lu", lu, lu_residual, .outputs = {N_BY_N, PIVOTS, INFO}},
    {"lu_solve", lu_solve, lu_solve_residual, .outputs = {N_BY_K}},
    {"lu_solve_t", lu_solve_t, lu_solve_t_residual, .outputs = {N_BY_K}},
    {"lu_inverse", lu_inverse, lu_inverse_residual, .outputs = {N_BY_N}},
    {"lu_det", lu_det, lu_det_residual, .outputs = {SCALAR}},
    {"lu_logdet", lu_logdet, lu_logdet_residual, .outputs = {SCALAR, SCALAR}},
    {"solve", solve, lu_solve_residual, .outputs = {N_BY_K, INFO}},
    {0},
};
