#include "estimate.h"

static tla_lu_factor lu_of(const operands *p) { return (tla_lu_factor){p->at[FACTOR], p->at[PIVOTS], p->at[INFO]}; }
static tla_cholesky_factor cholesky_of(const operands *p) { return (tla_cholesky_factor){p->at[FACTOR], p->at[INFO]}; }
static tla_qr_factor qr_of(const operands *p) { return (tla_qr_factor){p->at[FACTOR], p->at[TAU], p->at[INFO]}; }

static tla_status lu(tla_context *ctx, const operands *p) {
    const tla_lu_factor f = lu_of(p);
    return tla_lu(ctx, &f, &p->at[A]);
}

static tla_status lu_solve(tla_context *ctx, const operands *p) {
    const tla_lu_factor f = lu_of(p);
    return tla_lu_solve(ctx, &f, &p->at[B], &p->at[X]);
}

static tla_status lu_solve_t(tla_context *ctx, const operands *p) {
    const tla_lu_factor f = lu_of(p);
    return tla_lu_solve_t(ctx, &f, &p->at[B], &p->at[X]);
}

static tla_status lu_inverse(tla_context *ctx, const operands *p) {
    const tla_lu_factor f = lu_of(p);
    return tla_lu_inverse(ctx, &f, &p->at[A]);
}

static tla_status cholesky(tla_context *ctx, const operands *p) {
    const tla_cholesky_factor f = cholesky_of(p);
    return tla_cholesky(ctx, &f, &p->at[A]);
}

static tla_status cholesky_lower(tla_context *ctx, const operands *p) {
    const tla_cholesky_factor f = cholesky_of(p);
    return tla_cholesky_lower(ctx, &f, &p->at[A]);
}

static tla_status cho_solve(tla_context *ctx, const operands *p) {
    const tla_cholesky_factor f = cholesky_of(p);
    return tla_cho_solve(ctx, &f, &p->at[B], &p->at[X]);
}

static tla_status qr(tla_context *ctx, const operands *p) {
    const tla_qr_factor f = qr_of(p);
    return tla_qr(ctx, &f, &p->at[A]);
}

static tla_status qr_solve(tla_context *ctx, const operands *p) {
    const tla_qr_factor f = qr_of(p);
    return tla_qr_solve(ctx, &f, &p->at[B], &p->at[X]);
}

static tla_status solve(tla_context *ctx, const operands *p) {
    return tla_solve(ctx, &p->at[A], &p->at[B], &p->at[X], &p->at[INFO]);
}

static tla_status solve_spd(tla_context *ctx, const operands *p) {
    return tla_solve_spd(ctx, &p->at[A], &p->at[B], &p->at[X], &p->at[INFO]);
}

static tla_status lstsq(tla_context *ctx, const operands *p) {
    return tla_lstsq(ctx, &p->at[A], &p->at[B], &p->at[X], &p->at[INFO]);
}

static tla_status lower_solve(tla_context *ctx, const operands *p) {
    return tla_lower_solve(ctx, &p->at[A], &p->at[B], &p->at[X], &p->at[INFO]);
}

static tla_status matmul(tla_context *ctx, const operands *p) {
    return tla_matmul(ctx, &p->at[A], &p->at[X], &p->at[B], TLA_SET);
}

static tla_status block_sum(tla_context *ctx, const operands *p) {
    return tla_block_sum(ctx, &p->at[A], &p->at[B], &p->at[X], NULL);
}

static tla_status eigh_by(tla_context *ctx, const operands *p, tla_eigh_method method) {
    return tla_eigh(ctx, &p->at[A], &p->at[W], p->at[FACTOR].type ? &p->at[FACTOR] : NULL, &p->at[INFO], method);
}

static tla_status eigh(tla_context *ctx, const operands *p) { return eigh_by(ctx, p, TLA_EIGH_AUTO); }
static tla_status jacobi(tla_context *ctx, const operands *p) { return eigh_by(ctx, p, TLA_EIGH_JACOBI); }
static tla_status tridiagonal(tla_context *ctx, const operands *p) { return eigh_by(ctx, p, TLA_EIGH_TRIDIAGONAL); }

static tla_status svd_by(tla_context *ctx, const operands *p, tla_svd_method method) {
    return tla_svd(ctx, &p->at[A], &p->at[W], &p->at[FACTOR], &p->at[V], &p->at[INFO], method);
}

static tla_status svd(tla_context *ctx, const operands *p) { return svd_by(ctx, p, TLA_SVD_AUTO); }
static tla_status svd_jacobi(tla_context *ctx, const operands *p) { return svd_by(ctx, p, TLA_SVD_JACOBI); }
static tla_status svd_bidiagonal(tla_context *ctx, const operands *p) { return svd_by(ctx, p, TLA_SVD_BIDIAGONAL); }

enum {
    PRODUCT = 1 << A | 1 << B | 1 << X,
    SOLUTION = PRODUCT | 1 << INFO,
    FACTORED = 1 << A | 1 << FACTOR | 1 << INFO,
    LU = FACTORED | 1 << PIVOTS,
    QR = FACTORED | 1 << TAU,
    VALUES = 1 << A | 1 << W | 1 << INFO,
    VECTORS = FACTORED | VALUES,
    SVD = VECTORS | 1 << V
};

const routine routines[] = {
    {"lu", lu, NULL, LU, 2. / 3, 0, NULL},
    {"lu_solve", lu_solve, lu, LU | PRODUCT, 0, 2, NULL},
    {"lu_solve_t", lu_solve_t, lu, LU | PRODUCT, 0, 2, NULL},
    {"lu_inverse", lu_inverse, lu, LU, 4. / 3, 0, NULL},
    {"solve", solve, NULL, SOLUTION, 2. / 3, 2, NULL},
    {"cholesky", cholesky, NULL, FACTORED | DEFINITE, 1. / 3, 0, NULL},
    {"cholesky_lower", cholesky_lower, NULL, FACTORED | DEFINITE, 1. / 3, 0, NULL},
    {"cho_solve", cho_solve, cholesky, FACTORED | PRODUCT | DEFINITE, 0, 2, NULL},
    {"solve_spd", solve_spd, NULL, SOLUTION | DEFINITE, 1. / 3, 2, NULL},
    {"lower_solve", lower_solve, NULL, SOLUTION | DEFINITE, 0, 1, NULL},
    {"qr", qr, NULL, QR, 4. / 3, 0, NULL},
    {"qr_solve", qr_solve, qr, QR | PRODUCT, 0, 3, NULL},
    {"lstsq", lstsq, NULL, SOLUTION, 4. / 3, 3, NULL},
    {"matmul", matmul, NULL, PRODUCT, 0, 2, NULL},
    {"block_sum", block_sum, NULL, PRODUCT, 0, 2, NULL},
    {"eigh", eigh, NULL, VECTORS, 0, 0, NULL},
    {"eigh_values", eigh, NULL, VALUES, 0, 0, NULL},
    {"eigh_jacobi", jacobi, NULL, VECTORS, 0, 0, NULL},
    {"eigh_tridiagonal", tridiagonal, NULL, VECTORS, 0, 0, NULL},
    {"svd", svd, NULL, SVD, 0, 0, NULL},
    {"svd_jacobi", svd_jacobi, NULL, SVD, 0, 0, NULL},
    {"svd_bidiagonal", svd_bidiagonal, NULL, SVD, 0, 0, NULL},
    {"team_lu", lu, NULL, LU, 2. / 3, 0, "OF(tla_team_lu)(team, (OF(tla_lu)){f, pivots, info}, a)"},
    {"team_cholesky_lower", cholesky_lower, NULL, FACTORED | DEFINITE, 1. / 3, 0,
     "OF(tla_team_cholesky_lower)(team, (OF(tla_cholesky)){f, info}, a)"},
    {"team_qr", qr, NULL, QR, 4. / 3, 0,
     "OF(tla_team_qr)(team, (OF(tla_qr)){f, tau, work + i * tla_qr_work_size(m, n), info}, a)"},
    {"team_eigh", jacobi, NULL, VECTORS, 0, 0,
     "OF(tla_team_eigh)(team, a, w, f, work + i * tla_eigh_work_size(n), info)"},
    {"team_eigh_tridiagonal", tridiagonal, NULL, VECTORS, 0, 0,
     "OF(tla_team_eigh_tridiagonal)(team, a, w, f, work + i * tla_eigh_tridiagonal_work_size(n), info)"},
    {NULL, NULL, NULL, 0, 0, 0, NULL}};
