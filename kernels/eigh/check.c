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

static long double eigenpair_residual(const answer *r, wide v) {
    const wide w = r->out[0], rebuilt = times(v, scaled_rows(w, probed(adjoint(v))));
    if (!is_ascending(w)) return INFINITY;
    return worse(factor_residual(symmetric_part(input(r, "a")), rebuilt), orthogonality(v));
}

static long double eigh_residual(const answer *r) { return eigenpair_residual(r, r->out[2]); }
static long double eigh_values_residual(const answer *r) {
    return eigenpair_residual(r, from_source(r, "eigh_auto:v"));
}

static tla_status eigh_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

// The results' gradients have entries below 2, so the size of the terms is that of the divisors' inverses.
static long double eigh_backward_residual(const answer *r) {
    const wide w = input(r, "w"), v = input(r, "v"), v_t = adjoint(v);
    if (isnan(largest(r->out[0])) && is_crowded(r, w, false)) return 0;
    long double size = 1;
    const wide c = plus(diagonal_of(input(r, "dw")), divided_skew(w, -1, times(v_t, input(r, "dv")), &size));
    return largest(minus(r->out[0], times(v, times(c, v_t)))) / (w.rows * size);
}

static tla_status eigh_invariant(tla_context *ctx, const tla_array *const *x) {
    return tla_eigh_backward_invariant(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static long double eigh_invariant_residual(const answer *r) {
    return is_crowded(r, input(r, "w"), false) ? unless_finite(r->out[0]) : eigh_backward_residual(r);
}

// clang-format off
#define VALUES {"a", "definite", FACTORISED}, {"w"}, {"info"}
#define TRAITS .slack = 4, .notes = TLA_EIGH_CLOSE, .rescales = true

static check_routine jacobi[] = {
    {"eigh_jacobi", "tla_eigh", eigh_jacobi, eigh_residual, {VALUES, {"v", .role = FORM_REQUIRED}},
     "TEAM(eigh)(team, a, w, v, work, info)",
     "LANE(eigh)(n, a, w, v, work, info)", "tla_eigh_work_size(n)", TRAITS},
    {0}};

static check_routine routines[] = {
    {"eigh_tridiagonal", "tla_eigh", eigh_tridiagonal, eigh_residual, {VALUES, {"v"}},
     "TEAM(eigh_tridiagonal)(team, a, w, v, work, info)", .work = "tla_eigh_tridiagonal_work_size(n)", TRAITS},
    {"eigh_values", "tla_eigh", eigh_values, eigh_values_residual, {VALUES}, TRAITS},
    {"eigh_auto", "tla_eigh", eigh_auto, eigh_residual, {VALUES, {"v"}}, TRAITS},
    {0}};

#define OF_EIGH {{"w", "eigh_auto:w"}, {"v", "eigh_auto:v"}, {"dw", "diagonal"}, {"dv", "general"}, {"da"}}

static check_routine gradients[] = {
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
