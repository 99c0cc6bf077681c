// LU and what is built on it.
#include "../../host/core/run.h"

#include "../triangular/methods.h"
#include "routines.h"

TEAMLA_ENTRY(lu, lu);
TEAMLA_ENTRY(lu, lu_solve);
TEAMLA_ENTRY(lu, solve);
TEAMLA_ENTRY(lu, determinant);
TEAMLA_LANE_ENTRY(lu, lane_lu, 8);
TEAMLA_LANE_ENTRY(lu, lane_lu_solve, 8);
TEAMLA_LANE_ENTRY(lu, lane_lu_inverse, 5);
TEAMLA_LANE_ENTRY(lu, lane_solve, 8);
TEAMLA_LANE_ENTRY(lu, lane_determinant, 4);
TEAMLA_ENTRY(lu, lu_step);
TEAMLA_GPU_ENTRY(lu, subgroup_lu);
TEAMLA_GPU_ENTRY(lu, subgroup_lu_solve);
TEAMLA_GPU_ENTRY(lu, subgroup_solve);
TEAMLA_ENTRY(lu, lu_solve_backward);
TEAMLA_ENTRY(lu, lu_logdet_backward);
TEAMLA_ENTRY(lu, lu_solve_backward_step);
TEAMLA_LANE_ENTRY(lu, lane_lu_solve_backward, 8);
TEAMLA_LANE_ENTRY(lu, lane_lu_logdet_backward, 6);

#define FACTOR(role)                                                                                         \
    [LU_FACTOR] = {"f->a", "nn", role, IN_PLACE_OF(LU_A)}, [LU_PIVOTS] = {"f->piv", "n1", (role) | INDICES}, \
    [LU_INFO] = {"f->info", "11", (role) | INTEGERS}
#define ARRAYS_OF(f) [LU_FACTOR] = MEMBER(f, a), [LU_PIVOTS] = MEMBER(f, piv), [LU_INFO] = MEMBER(f, info)
#define B_TO_X [LU_B] = {"b", "nk", READS}, [LU_X] = {"x", "nk", WRITES, IN_PLACE_OF(LU_B)}

static const teamla_routine lu = {
    .parameters = {FACTOR(WRITES), [LU_A] = {"a", "nn", READS}},
    .methods = {BY_LANES(&lane_lu_entry, teamla_fit_lanes), BY_LANES(&subgroup_lu_entry, teamla_fit_subgroups),
                BY_STEPS(&lu_step_entry, teamla_fit_steps, teamla_enqueue_steps), BY_TEAM(&lu_entry)},
    .cubic_cost = 1,
};

tla_status tla_lu(tla_context *ctx, const tla_lu_factor *f, const tla_array *a) {
    return teamla_run(ctx, (teamla_call){__func__, &lu, {ARRAYS_OF(f), [LU_A] = a}});
}

static teamla_fitness fit_subgroup_solves(const teamla_problem *problem, teamla_launch *launch) {
    launch->kernel.defines[1] = (teamla_define){"LU_TRANSPOSED", launch->mode == LU_SOLVE_TRANSPOSED};
    return teamla_fit_subgroup_solves(problem, launch);
}

static const teamla_routine lu_solve = {
    .parameters = {FACTOR(READS), B_TO_X},
    .methods = {BY_LANES(&lane_lu_solve_entry, teamla_fit_lane_solves),
                BY_LANES(&subgroup_lu_solve_entry, fit_subgroup_solves),
                BY_SLICES_OR_TEAM(&lu_solve_entry, 1U << LU_FACTOR)},
};

tla_status tla_lu_solve(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x) {
    return teamla_run(ctx, (teamla_call){__func__, &lu_solve, {ARRAYS_OF(f), [LU_B] = b, [LU_X] = x}, LU_SOLVE_PLAIN});
}

tla_status tla_lu_solve_t(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x) {
    return teamla_run(ctx,
                      (teamla_call){__func__, &lu_solve, {ARRAYS_OF(f), [LU_B] = b, [LU_X] = x}, LU_SOLVE_TRANSPOSED});
}

static const teamla_routine lu_inverse = {
    .parameters = {FACTOR(READS), [LU_X] = {"inverse", "nn", WRITES | APART, IN_PLACE_OF(LU_FACTOR)}},
    .methods = {BY_LANES(&lane_lu_inverse_entry, teamla_fit_lane_solves), BY_SLICES_OR_TEAM(&lu_solve_entry, 0)},
    .k_is_n = true,
};

tla_status tla_lu_inverse(tla_context *ctx, const tla_lu_factor *f, const tla_array *inverse) {
    return teamla_run(ctx, (teamla_call){__func__, &lu_inverse, {ARRAYS_OF(f), [LU_X] = inverse}, LU_SOLVE_INVERSE});
}

static const teamla_routine lu_det = {
    .parameters = {FACTOR(READS), [LU_DET] = {"det", "11", WRITES}},
    .methods = {BY_LANES(&lane_determinant_entry, teamla_fit_lanes),
                BY_TEAM_IN_EITHER_ORDER(&determinant_entry, 1U << LU_FACTOR)},
};

tla_status tla_lu_det(tla_context *ctx, const tla_lu_factor *f, const tla_array *det) {
    return teamla_run(ctx, (teamla_call){__func__, &lu_det, {ARRAYS_OF(f), [LU_DET] = det}});
}

static const teamla_routine lu_logdet = {
    .parameters = {FACTOR(READS), [LU_SIGN] = {"sign", "11", WRITES}, [LU_LOG] = {"log", "11", WRITES}},
    .methods = {BY_LANES(&lane_determinant_entry, teamla_fit_lanes),
                BY_TEAM_IN_EITHER_ORDER(&determinant_entry, 1U << LU_FACTOR)},
};

tla_status tla_lu_logdet(tla_context *ctx, const tla_lu_factor *f, const tla_array *sign, const tla_array *log) {
    return teamla_run(ctx, (teamla_call){__func__, &lu_logdet, {ARRAYS_OF(f), [LU_SIGN] = sign, [LU_LOG] = log}});
}

static tla_status factor_and_solve(const teamla_work *work, teamla_launch launch) {
    TRY(teamla_enqueue_steps(work, launch));
    launch.kernel = (teamla_variant){&lu_solve_entry};
    return teamla_enqueue(work, &launch);
}

// Without a loop over right-hand sides, a subgroup needs fewer registers.
static teamla_fitness fit_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    launch->kernel.defines[1] = (teamla_define){"TLA_K", problem->sizes.k == 1};
    return teamla_fit_subgroups(problem, launch);
}

static const teamla_routine solve = {
    .parameters = {[LU_FACTOR] = {"the factor", "nn", TEMPORARY},
                   [LU_PIVOTS] = {"the pivots", "n1", TEMPORARY | INTEGERS},
                   [LU_INFO] = {"info", "11", WRITES | INTEGERS},
                   [LU_A] = {"a", "nn", READS},
                   B_TO_X},
    .methods = {BY_LANES(&lane_solve_entry, teamla_fit_lane_solves), BY_LANES(&subgroup_solve_entry, fit_subgroups),
                BY_STEPS(&lu_step_entry, teamla_fit_steps, factor_and_solve), BY_TEAM(&solve_entry)},
    .stages = {&lu, 0, &lu_solve, LU_SOLVE_PLAIN},
    .cubic_cost = 1,
};

tla_status tla_solve(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                     const tla_array *info) {
    return teamla_run(
        ctx, (teamla_call){__func__, &solve, {[LU_INFO] = info, [LU_A] = a, [LU_B] = b, [LU_X] = x}, LU_SOLVE_PLAIN});
}

#define LU_ARRAYS(f) \
    [GRADIENT_FACTOR] = MEMBER(f, a), [GRADIENT_PIVOTS] = MEMBER(f, piv), [GRADIENT_INFO] = MEMBER(f, info)

static int64_t inverse_work(const teamla_sizes *s) { return tla_lu_logdet_backward_work_size(s->n); }

static const teamla_routine lu_solve_backward = {
    .parameters = {OF_FACTOR("f->a"), [GRADIENT_PIVOTS] = {"f->piv", "n1", READS | INDICES},
                   OF_SOLVE("x", "dx", "da", "db")},
    .methods = {BY_LANES(&lane_lu_solve_backward_entry, teamla_fit_gradient_lanes),
                BY_STEPS(&lu_solve_backward_step_entry, teamla_fit_gradient_steps, teamla_undo_solve),
                {TLA_LAUNCH_TEAM, &lu_solve_backward_entry, teamla_fit_gradient_team}},
};

tla_status tla_lu_solve_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *x, const tla_array *dx,
                                 const tla_array *da, const tla_array *db) {
    return teamla_run(ctx, (teamla_call){__func__, &lu_solve_backward, {LU_ARRAYS(f), SOLVE_ARRAYS(x, dx, da, db)}});
}

static const teamla_routine lu_logdet_backward = {
    .parameters = {OF_FACTOR("f->a"), [GRADIENT_PIVOTS] = {"f->piv", "n1", READS | INDICES},
                   [GRADIENT_OF_RESULT] = {"dlog", "11", READS},
                   [GRADIENT_OF_MATRIX] = {"da", "nn", UPDATES | OPTIONAL}, [GRADIENT_WORK] = WORK(inverse_work)},
    .methods = {BY_LANES(&lane_lu_logdet_backward_entry, teamla_fit_gradient_lanes),
                BY_SLICES(&lu_logdet_backward_entry, teamla_fit_gradient_steps), BY_TEAM(&lu_logdet_backward_entry)},
    .cubic_cost = 2,
};

tla_status tla_lu_logdet_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *dlog,
                                  const tla_array *da) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &lu_logdet_backward,
                                         {LU_ARRAYS(f), [GRADIENT_OF_RESULT] = dlog, [GRADIENT_OF_MATRIX] = da}});
}
