// Solves with a triangle, under check.
#include "../../tools/check/registration.h"

static tla_status lower_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_lower_solve(ctx, x[0], x[1], x[2], x[3]);
}

static long double lower_solve_residual(const answer *r) {
    return solve_residual(lower(input(r, "l")), r->out[0], input(r, "y"));
}

static tla_status upper_solve(tla_context *ctx, const tla_array *const *x) {
    return tla_upper_solve(ctx, x[0], x[1], x[2], x[3]);
}

static long double upper_solve_residual(const answer *r) {
    return solve_residual(upper(input(r, "u")), r->out[0], input(r, "y"));
}

static tla_status lower_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_lower_solve_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static long double lower_backward_residual(const answer *r) {
    return solve_gradient_residual(r, input(r, "l"), input(r, "z"), input(r, "dz"), lower);
}

static tla_status upper_backward(tla_context *ctx, const tla_array *const *x) {
    return tla_upper_solve_backward(ctx, x[0], x[1], x[2], x[3], x[4]);
}

static long double upper_backward_residual(const answer *r) {
    return solve_gradient_residual(r, input(r, "u"), input(r, "z"), input(r, "dz"), upper);
}

// Triangles with a diagonal of either sign, and junk in the other half.
#define ANY_UPPER "lu:f->a"
#define ANY_LOWER "lu:f->a'"

// clang-format off
static check_routine routines[] = {
    {"lower_solve", "tla_lower_solve", lower_solve, lower_solve_residual,
     {{"l", ANY_LOWER, DOMINANT}, SOLVES("y", "z"), {"info"}},
     "TEAM(lower_solve)(team, l, y, z, info)",
     "LANE(lower_solve)(n, k, l, y, z, info)"},
    {"upper_solve", "tla_upper_solve", upper_solve, upper_solve_residual,
     {{"u", ANY_UPPER, DOMINANT}, SOLVES("y", "z"), {"info"}},
     "TEAM(upper_solve)(team, u, y, z, info)",
     "LANE(upper_solve)(n, k, u, y, z, info)"},
    {0}};

static check_routine gradients[] = {
    {"lower_solve_backward", "tla_lower_solve_backward", lower_backward, lower_backward_residual,
     {{"l", ANY_LOWER, DOMINANT}, OF_SOLVE("z", "dz", "dl", "dy")},
     "TEAM(lower_solve_backward)(team, l, z, dz, dl, dy, work)", .work = SOLVE_WORK},
    {"upper_solve_backward", "tla_upper_solve_backward", upper_backward, upper_backward_residual,
     {{"u", ANY_UPPER, DOMINANT}, OF_SOLVE("z", "dz", "du", "dy")},
     "TEAM(upper_solve_backward)(team, u, z, dz, du, dy, work)", .work = SOLVE_WORK},
    {0}};

// More than one block.
static const pinned_size sizes[] = {{{139, 139, 19, 1}}, {{267, 267, 70, 1}, "sound"}, {{0}}};
static const pinned_size gradient_sizes[] = {{{139, 139, 19, 1}, "sound"}, {{0}}};
// clang-format on

const check_suite triangular_checks[] = {{routines, sizes}, {gradients, gradient_sizes}, {0}};
