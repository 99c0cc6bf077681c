// QR and the eigensolvers under check.
#include <math.h>

#include "routine.h"

static tla_status qr(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_qr(ctx, &(tla_qr_factor){out[0], out[1], out[2]}, &p->tall);
}

// The reflectors must turn A into R, and each must be orthogonal.
static long double qr_residual(const answer *r) {
    const wide columns = transpose(input(r, &r->p->tall)), reflectors = transpose(r->out[0]);
    const int n = columns.rows, rows = columns.cols;
    long double distortion = 0;
    for (int j = 0; j < n; j++) {
        const long double tau = *at(r->out[1], j, 0);
        long double *v = at(reflectors, j, 0), squares = 0;
        v[j] = 1;
        for (int i = j; i < rows; i++) squares += v[i] * v[i];
        distortion = worse(distortion, fabsl(tau * (tau * squares - 2)));
        for (int col = 0; col < n; col++) {
            long double *x = at(columns, col, 0), dot = 0;
            for (int i = j; i < rows; i++) dot += v[i] * x[i];
            for (int i = j; i < rows; i++) x[i] -= tau * dot * v[i];
        }
    }
    return worse(distortion / rows, factor_residual(transpose(columns), upper(r->out[0])));
}

static tla_status qr_solve(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_qr_solve(ctx, &p->qr, &p->tall_b, out);
}

static tla_status lstsq(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_lstsq(ctx, &p->tall, &p->tall_b, out, out + 1);
}

// What is left of B must be orthogonal to A's columns.
static long double least_squares_residual(const answer *r) {
    const wide a = input(r, &r->p->tall), b = input(r, &r->p->tall_b), x = r->out[0];
    return norm(times(transpose(a), minus(b, times(a, x)))) / (norm(transpose(a)) * (norm(a) * norm(x) + norm(b)));
}

static tla_status qr_gram_solve(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_qr_gram_solve(ctx, &p->qr, &p->b, out);
}

static long double qr_gram_solve_residual(const answer *r) {
    const wide a = input(r, &r->p->tall);
    return solve_residual(times(transpose(a), a), r->out[0], input(r, &r->p->b));
}

static tla_status eigh_jacobi(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_eigh(ctx, &p->s, out, out + 2, out + 1, TLA_EIGH_JACOBI);
}

static tla_status eigh_tridiagonal(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_eigh(ctx, &p->s, out, out + 2, out + 1, TLA_EIGH_TRIDIAGONAL);
}

static tla_status eigh_values(tla_context *ctx, const problem *p, const tla_array *out) {
    return tla_eigh(ctx, &p->s, out, NULL, out + 1, TLA_EIGH_TRIDIAGONAL);
}

// LAPACK's tests allow an eigensolver four times the error of a factorisation.
static long double eigenpair_residual(const answer *r, wide v) {
    const wide w = r->out[0], s = symmetric_part(input(r, &r->p->s));
    for (int i = 1; i < w.rows; i++)
        if (*at(w, i, 0) < *at(w, i - 1, 0)) return INFINITY;
    return worse(factor_residual(s, times(times(v, diagonal_of(w)), transpose(v))),
                 factor_residual(identity_like(v), times(transpose(v), v))) /
           4;
}

static long double eigh_residual(const answer *r) { return eigenpair_residual(r, r->out[2]); }
static long double eigh_values_residual(const answer *r) {
    return eigenpair_residual(r, input(r, &r->p->eigenvectors));
}

const routine orthogonal_routines[] = {
    {"qr", qr, qr_residual, .outputs = {ROWS_BY_N, N_BY_1, INFO}},
    {"qr_solve", qr_solve, least_squares_residual, .outputs = {N_BY_K}},
    {"qr_gram_solve", qr_gram_solve, qr_gram_solve_residual, .outputs = {N_BY_K}},
    {"lstsq", lstsq, least_squares_residual, .outputs = {N_BY_K, INFO}},
    {"eigh_jacobi", eigh_jacobi, eigh_residual, .outputs = {N_BY_1, EIGH_INFO, N_BY_N}},
    {"eigh_tridiagonal", eigh_tridiagonal, eigh_residual, .outputs = {N_BY_1, EIGH_INFO, N_BY_N}},
    {"eigh_values", eigh_values, eigh_values_residual, .outputs = {N_BY_1, EIGH_INFO}},
    {0},
};
