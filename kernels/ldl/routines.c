// The symmetric indefinite factorisation and what is built on it.
#include "../../host/core/run.h"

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
TEAMLA_ENTRY(ldl, ldl_step);
TEAMLA_ENTRY(ldl, ldl_solve_backward_step);

#define FACTOR(role)                                                                                            \
    [LDL_FACTOR] = {"f->a", "nn", role, IN_PLACE_OF(LDL_A)}, [LDL_PIVOTS] = {"f->piv", "n1", (role) | INDICES}, \
    [LDL_INFO] = {"f->info", "11", (role) | INTEGERS}
#define ARRAYS_OF(f) [LDL_FACTOR] = MEMBER(f, a), [LDL_PIVOTS] = MEMBER(f, piv), [LDL_INFO] = MEMBER(f, info)
#define B_TO_X [LDL_B] = {"b", "nk", READS}, [LDL_X] = {"x", "nk", WRITES, IN_PLACE_OF(LDL_B)}

static int64_t factor_work(const teamla_sizes *s) { return tla_ldl_work_size(s->n); }
static int64_t gradient_work(const teamla_sizes *s) { return tla_solve_backward_work_size(s->n, s->k); }

static tla_status enqueue(const teamla_work *work, teamla_launch launch, int stage, int64_t parts, int panel) {
    launch.mode = stage;
    launch.parts = parts;
    launch.step = panel;
    return teamla_enqueue(work, &launch);
}

static tla_status factor_in_steps(const teamla_work *work, teamla_launch launch) {
    TRY(enqueue(work, launch, LDL_LOAD, launch.parts, 0));
    for (int panel = 0; panel < ceil_div(work->operands->sizes.n, TLA_LDL_PANEL); panel++) {
        TRY(enqueue(work, launch, LDL_PANEL, 1, panel));
        TRY(enqueue(work, launch, LDL_UPDATE, launch.parts, panel));
    }
    return enqueue(work, launch, LDL_REPORT, 1, 0);
}

static const teamla_routine ldl = {
    .parameters = {FACTOR(WRITES), [LDL_A] = {"a", "nn", READS}, [LDL_WORK] = WORK(factor_work)},
    .methods = {BY_LANES(&lane_ldl_entry, teamla_fit_lanes),
                BY_STEPS(&ldl_step_entry, teamla_fit_steps, factor_in_steps), BY_TEAM(&ldl_entry)},
    .cubic_cost = 1,
};

tla_status tla_ldl(tla_context *ctx, const tla_ldl_factor *f, const tla_array *a) {
    return teamla_run(ctx, (teamla_call){__func__, &ldl, {ARRAYS_OF(f), [LDL_A] = a}});
}

static const teamla_routine ldl_solve = {
    .parameters = {FACTOR(READS), B_TO_X},
    .methods = {BY_LANES(&lane_ldl_solve_entry, teamla_fit_lane_solves),
                BY_SLICES_OR_TEAM(&ldl_solve_entry, 1U << LDL_FACTOR)},
};

tla_status tla_ldl_solve(tla_context *ctx, const tla_ldl_factor *f, const tla_array *b, const tla_array *x) {
    return teamla_run(ctx, (teamla_call){__func__, &ldl_solve, {ARRAYS_OF(f), [LDL_B] = b, [LDL_X] = x}});
}

static const teamla_routine ldl_inertia = {
    .parameters = {FACTOR(READS), [LDL_COUNTS] = {"counts", "31", WRITES | INDICES}},
    .methods = {BY_TEAM(&ldl_inertia_entry)},
};

tla_status tla_ldl_inertia(tla_context *ctx, const tla_ldl_factor *f, const tla_array *counts) {
    return teamla_run(ctx, (teamla_call){__func__, &ldl_inertia, {ARRAYS_OF(f), [LDL_COUNTS] = counts}});
}

static tla_status factor_and_solve(const teamla_work *work, teamla_launch launch) {
    TRY(factor_in_steps(work, launch));
    launch.kernel = (teamla_variant){&ldl_solve_entry};
    return teamla_enqueue(work, &launch);
}

static const teamla_routine solve_symmetric = {
    .parameters = {[LDL_FACTOR] = {"the factor", "nn", TEMPORARY},
                   [LDL_PIVOTS] = {"the pivots", "n1", TEMPORARY | INTEGERS},
                   [LDL_INFO] = {"info", "11", WRITES | INTEGERS},
                   [LDL_A] = {"a", "nn", READS},
                   B_TO_X,
                   [LDL_WORK] = WORK(factor_work)},
    .methods = {BY_LANES(&lane_solve_symmetric_entry, teamla_fit_lane_solves),
                BY_STEPS(&ldl_step_entry, teamla_fit_steps, factor_and_solve), BY_TEAM(&solve_symmetric_entry)},
    .stages = {&ldl, 0, &ldl_solve, 0},
    .cubic_cost = 1,
};

tla_status tla_solve_symmetric(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                               const tla_array *info) {
    return teamla_run(
        ctx, (teamla_call){__func__, &solve_symmetric, {[LDL_INFO] = info, [LDL_A] = a, [LDL_B] = b, [LDL_X] = x}});
}

static teamla_fitness fit_gradient_steps(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, most(problem->sizes.n, problem->sizes.k), launch);
}

static tla_status undo_in_steps(const teamla_work *work, teamla_launch launch) {
    for (launch.step = 0; launch.step < LDL_GRADIENT_STEPS; launch.step++) TRY(teamla_enqueue(work, &launch));
    return TLA_OK;
}

static const teamla_routine ldl_solve_backward = {
    .parameters = {FACTOR(READS), [LDL_X] = {"x", "nk", READS}, [LDL_DX] = {"dx", "nk", READS},
                   [LDL_DA] = {"da", "nn", UPDATES | OPTIONAL},
                   [LDL_DB] = {"db", "nk", UPDATES | OPTIONAL, IN_PLACE_OF(LDL_DX)}, [LDL_WORK] = WORK(gradient_work)},
    .methods = {BY_LANES(&lane_ldl_solve_backward_entry, teamla_fit_lane_sides),
                BY_STEPS(&ldl_solve_backward_step_entry, fit_gradient_steps, undo_in_steps),
                BY_TEAM(&ldl_solve_backward_entry)},
};

tla_status tla_ldl_solve_backward(tla_context *ctx, const tla_ldl_factor *f, const tla_array *x, const tla_array *dx,
                                  const tla_array *da, const tla_array *db) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &ldl_solve_backward,
                                         {ARRAYS_OF(f), [LDL_X] = x, [LDL_DX] = dx, [LDL_DA] = da, [LDL_DB] = db}});
}
