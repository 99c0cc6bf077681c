// The eigensolvers and their gradient under check.
#include "../../tools/check/registration.h"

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

static tla_status eigh_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

// The results' gradients have entries below 2, so the size of the terms is that of the divisors' inverses.
static long double eigh_backward_residual(const answer *r) {
    const wide w = input(r, "eigh_auto:w"), v = input(r, "eigh_auto:v"), v_t = transpose(v);
    if (isnan(largest(r->out[0])) && is_crowded(r, w, false)) return 0;
    long double size = 1;
    const wide c = plus(diagonal_of(input(r, "diagonal")), divided_skew(w, -1, times(v_t, input(r, "general")), &size));
    return largest(minus(r->out[0], times(v, times(c, v_t)))) / (w.rows * size);
}

static tla_status eigh_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static long double eigh_invariant_residual(const answer *r) {
    return is_crowded(r, input(r, "eigh_auto:w"), false) ? unless_finite(r->out[0]) : eigh_backward_residual(r);
}

// clang-format off
#define VALUES {"a", "nn", IN | FACTORISED, "definite"}, {"w", "n1", OUT}, INFO_OUT
#define TRAITS .notes = TLA_EIGH_CLOSE, .rescales = true

static const check_routine jacobi[] = {
    {"eigh_jacobi", "tla_eigh", eigh_jacobi, eigh_residual,
     {VALUES, {"v", "nn", OUT | OPTIONAL | FORM_REQUIRED, .replaces = "a"}},
     "TEAM(eigh)(team, a, w, v, work, info)",
     "LANE(eigh)(n, a, w, v, work, info)", "tla_eigh_work_size(n)", TRAITS},
    {0}};

static const check_routine routines[] = {
    {"eigh_tridiagonal", "tla_eigh", eigh_tridiagonal, eigh_residual,
     {VALUES, {"v", "nn", OUT | OPTIONAL, .replaces = "a"}},
     "TEAM(eigh_tridiagonal)(team, a, w, v, work, info)", .work = "tla_eigh_tridiagonal_work_size(n)", TRAITS},
    {"eigh_values", "tla_eigh", eigh_values, eigh_values_residual,
     {VALUES}, TRAITS},
    {"eigh_auto", "tla_eigh", eigh_auto, eigh_residual,
     {VALUES, {"v", "nn", OUT | OPTIONAL, .replaces = "a"}}, TRAITS},
    {0}};

#define OF_EIGH {{"w", "n1", IN, "eigh_auto:w"}, {"v", "nn", IN, "eigh_auto:v"}, {"dw", "n1", SEED, "diagonal"}, \
                 {"dv", "nn", SEED, "general"}, {"da", "nn", GRADIENT}}

static const check_routine gradients[] = {
    {"eigh_backward", "tla_eigh_backward", eigh_backward, eigh_backward_residual, OF_EIGH,
     "TEAM(eigh_backward)(team, w, v, dw, dv, da, work)",
     .work = "tla_eigh_backward_work_size(n)", .most_n = 141, .mixes_degrees = true},
    {"eigh_backward_invariant", "tla_eigh_backward_invariant", eigh_invariant, eigh_invariant_residual, OF_EIGH,
     "TEAM(eigh_backward_invariant)(team, w, v, dw, dv, da, work)",
     .work = "tla_eigh_backward_work_size(n)", .most_n = 40, .mixes_degrees = true},
    {0}};

// A step of more pairs than local memory holds.
static const pinned_size jacobi_sizes[] = {{{517, 517, 1, 1}, "sparse"}, {{0}}};
// Up to seven levels of merges, and several blocks of reflectors on the way back.
static const pinned_size sizes[] = {{{139, 139, 1, 1}}, {{267, 267, 1, 1}, "sound"}, {{0}}};
// clang-format on

const check_suite eigh_checks[] = {{jacobi, jacobi_sizes}, {routines, sizes}, {gradients}, {0}};
