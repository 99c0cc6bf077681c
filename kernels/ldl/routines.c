// The symmetric indefinite factorisation and what is built on it.
#include "../../host/core/run.h"

#include "../triangular/methods.h"
#include "routines.h"

TEAMLA_ENTRY(ldl, ldl);
TEAMLA_ENTRY(ldl, ldl_solve);
TEAMLA_ENTRY(ldl, solve_symmetric);
TEAMLA_ENTRY(ldl, ldl_inertia);
TEAMLA_ENTRY(ldl, ldl_solve_backward);
TEAMLA_LANE_ENTRY(ldl, lane_ldl, 8);
TEAMLA_LANE_ENTRY(ldl, lane_ldl_solve, 8);
TEAMLA_LANE_ENTRY(ldl, lane_solve_symmetric, 8);
TEAMLA_LANE_ENTRY(ldl, lane_ldl_solve_backward, 8);
TEAMLA_GPU_ENTRY(ldl, subgroup_ldl);
TEAMLA_ENTRY(ldl, ldl_step);
TEAMLA_ENTRY(ldl, ldl_solve_backward_step);

#define FACTOR(role)                                                   \
    [LDL_FACTOR] = {"f->a", SHAPE(n, n), role, IN_PLACE_OF(LDL_A)},    \
    [LDL_PIVOTS] = {"f->piv", SHAPE(n, 1), (role) | PACKED, INTEGERS}, \
    [LDL_INFO] = {"f->info", SHAPE(1, 1), role, INTEGERS}
#define FACTOR_ARGUMENTS LDL_FACTOR, LDL_PIVOTS, LDL_INFO
#define MEMBERS(f) MEMBER(f, a), MEMBER(f, piv), MEMBER(f, info)
#define B_TO_X [LDL_B] = {"b", SHAPE(n, k), READS}, [LDL_X] = {"x", SHAPE(n, k), WRITES, IN_PLACE_OF(LDL_B)}

static int64_t factor_work(const teamla_sizes *s) { return tla_ldl_work_size(s->n); }
static double ldl_flops(const teamla_sizes *s) { return cube(s->n) / 3; }

static tla_status factor_in_steps(const teamla_work *work, teamla_launch launch) {
    TRY(teamla_enqueue_stage(work, launch, LDL_LOAD, launch.parts, 0, launch.block));
    for (int panel = 0; panel < ceil_div(work->operands->sizes.n, TLA_LDL_PANEL); panel++) {
        TRY(teamla_enqueue_stage(work, launch, LDL_PANEL, 1, panel, launch.block));
        TRY(teamla_enqueue_stage(work, launch, LDL_UPDATE, launch.parts, panel, launch.block));
    }
    return teamla_enqueue_stage(work, launch, LDL_REPORT, 1, 0, launch.block);
}

static teamla_fitness fit_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    if (teamla_fit_subgroups(problem, launch) == UNFIT) return UNFIT;
    return teamla_fit_subgroup_scratch(problem, LDL_SUBGROUP_SCRATCH(launch->kernel.subgroup), launch);
}

static const teamla_routine ldl = {
    .parameters = {FACTOR(WRITES), [LDL_A] = {"a", SHAPE(n, n), READS}, [LDL_WORK] = WORK(factor_work)},
    .arguments = {FACTOR_ARGUMENTS, LDL_A},
    .methods = {BY_LANES(lane_ldl, teamla_fit_lanes), BY_LANES(subgroup_ldl, fit_subgroups),
                BY_STEPS(ldl_step, teamla_fit_steps, factor_in_steps), BY_TEAM(ldl)},
    .flops = ldl_flops,
    .slowness = 6,
};

tla_status tla_ldl(tla_context *ctx, const tla_ldl_factor *f, const tla_array *a) {
    return RUN(ctx, &ldl, {MEMBERS(f), a});
}

static const teamla_routine ldl_solve = {
    .parameters = {FACTOR(READS), B_TO_X},
    .arguments = {FACTOR_ARGUMENTS, LDL_B, LDL_X},
    .methods = {BY_LANES(lane_ldl_solve, teamla_fit_lane_solves), BY_SLICES_OR_TEAM(ldl_solve, 1U << LDL_FACTOR)},
    .flops = two_triangles_flops,
};

tla_status tla_ldl_solve(tla_context *ctx, const tla_ldl_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &ldl_solve, {MEMBERS(f), b, x});
}

static int64_t inertia_work(const teamla_sizes *s) { return s->n + 1; }

static const teamla_routine ldl_inertia = {
    .parameters = {FACTOR(READS), [LDL_COUNTS] = {"counts", SHAPE(3, 1), WRITES | PACKED, INTEGERS},
                   [LDL_WORK] = WORK(inertia_work)},
    .arguments = {FACTOR_ARGUMENTS, LDL_COUNTS},
    .methods = {BY_TEAM(ldl_inertia)},
    .flops = diagonal_flops,
};

tla_status tla_ldl_inertia(tla_context *ctx, const tla_ldl_factor *f, const tla_array *counts) {
    return RUN(ctx, &ldl_inertia, {MEMBERS(f), counts});
}

static double solve_flops(const teamla_sizes *s) { return ldl_flops(s) + two_triangles_flops(s); }

static const teamla_routine solve_symmetric = {
    .parameters = {[LDL_FACTOR] = {"the factor", SHAPE(n, n), TEMPORARY},
                   [LDL_PIVOTS] = {"the pivots", SHAPE(n, 1), TEMPORARY, INTEGERS},
                   [LDL_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS},
                   [LDL_A] = {"a", SHAPE(n, n), READS},
                   B_TO_X,
                   [LDL_WORK] = WORK(factor_work)},
    .arguments = {LDL_A, LDL_B, LDL_X, LDL_INFO},
    .methods = {BY_LANES(lane_solve_symmetric, teamla_fit_lane_solves),
                BY_STEPS(ldl_step, teamla_fit_steps, factor_in_steps, .then = {ENTRY(ldl_solve)}),
                BY_TEAM(solve_symmetric)},
    .stages = {&ldl, 0, &ldl_solve, 0},
    .flops = solve_flops,
};

tla_status tla_solve_symmetric(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                               const tla_array *info) {
    return RUN(ctx, &solve_symmetric, {a, b, x, info});
}

static const teamla_routine ldl_solve_backward = {
    .parameters = {FACTOR(READS), [LDL_X] = {"x", SHAPE(n, k), READS}, [LDL_DX] = {"dx", SHAPE(n, k), READS},
                   [LDL_DA] = {"da", SHAPE(n, n), UPDATES | OPTIONAL},
                   [LDL_DB] = {"db", SHAPE(n, k), UPDATES | OPTIONAL, IN_PLACE_OF(LDL_DX)},
                   [LDL_WORK] = WORK(teamla_solve_backward_work)},
    .arguments = {FACTOR_ARGUMENTS, LDL_X, LDL_DX, LDL_DA, LDL_DB},
    .methods = {BY_LANES(lane_ldl_solve_backward, teamla_fit_lane_sides),
                BY_STEPS(ldl_solve_backward_step, teamla_fit_gradient_steps, .steps = LDL_GRADIENT_STEPS),
                BY_TEAM(ldl_solve_backward)},
    .flops = solve_gradient_flops,
};

tla_status tla_ldl_solve_backward(tla_context *ctx, const tla_ldl_factor *f, const tla_array *x, const tla_array *dx,
                                  const tla_array *da, const tla_array *db) {
    return RUN(ctx, &ldl_solve_backward, {MEMBERS(f), x, dx, da, db});
}

const teamla_public_routine teamla_ldl_routines[] = {
    {"tla_ldl", &ldl},
    {"tla_ldl_solve", &ldl_solve},
    {"tla_ldl_inertia", &ldl_inertia},
    {"tla_solve_symmetric", &solve_symmetric},
    {"tla_ldl_solve_backward", &ldl_solve_backward},
    {NULL},
};
