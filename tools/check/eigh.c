// The eigensolvers under check.
#include "routine.h"

static tla_status eigh_jacobi(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh(ctx, x[0], x[1], x[3], x[2], TLA_EIGH_JACOBI);
}

static tla_status eigh_tridiagonal(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh(ctx, x[0], x[1], x[3], x[2], TLA_EIGH_TRIDIAGONAL);
}

static tla_status eigh_values(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh(ctx, x[0], x[1], NULL, x[2], TLA_EIGH_TRIDIAGONAL);
}

static tla_status eigh_auto(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh(ctx, x[0], x[1], x[3], x[2], TLA_EIGH_AUTO);
}

// LAPACK's tests allow an eigensolver four times the error of a factorisation.
static long double eigenpair_residual(const answer *r, wide v) {
    const wide w = r->out[0], s = symmetric_part(input(r, "definite"));
    for (int i = 1; i < w.rows; i++)
        if (*at(w, i, 0) < *at(w, i - 1, 0)) return INFINITY;
    return worse(factor_residual(s, times(times(v, diagonal_of(w)), transpose(v))),
                 factor_residual(identity_like(v), times(transpose(v), v))) /
           4;
}

static long double eigh_residual(const answer *r) { return eigenpair_residual(r, r->out[2]); }
static long double eigh_values_residual(const answer *r) { return eigenpair_residual(r, input(r, "eigh_auto:v")); }

// clang-format off
#define VALUES {"a", "nn", IN | FACTORISED, "definite"}, {"w", "n1", OUT}, INFO_OUT
#define TRAITS .notes = TLA_EIGH_CLOSE, .rescales = true

const check_routine jacobi_routines[] = {
    {"eigh_jacobi", "tla_eigh", eigh_jacobi, eigh_residual,
     {VALUES, {"v", "nn", OUT | OPTIONAL | FORM_REQUIRED, .replaces = "a"}},
     "TEAM(eigh)(team, a, w, v, work, info)",
     "LANE(eigh)(n, a, w, v, work, info)", "tla_eigh_work_size(n)", TRAITS},
    {0}};

const check_routine eigh_routines[] = {
    {"eigh_tridiagonal", "tla_eigh", eigh_tridiagonal, eigh_residual,
     {VALUES, {"v", "nn", OUT | OPTIONAL, .replaces = "a"}},
     "TEAM(eigh_tridiagonal)(team, a, w, v, work, info)", .work = "tla_eigh_tridiagonal_work_size(n)", TRAITS},
    {"eigh_values", "tla_eigh", eigh_values, eigh_values_residual,
     {VALUES}, TRAITS},
    {"eigh_auto", "tla_eigh", eigh_auto, eigh_residual,
     {VALUES, {"v", "nn", OUT | OPTIONAL, .replaces = "a"}}, TRAITS},
    {0}};
// clang-format on
