// Cholesky and what is built on it.
#include "../../host/core/run.h"

#include "../triangular/methods.h"
#include "routines.h"

TEAMLA_ENTRY(cholesky, cholesky);
TEAMLA_ENTRY(cholesky, cholesky_from);
TEAMLA_ENTRY(cholesky, cholesky_update);
TEAMLA_ENTRY(cholesky, cho_solve);
TEAMLA_ENTRY(cholesky, solve_spd);
TEAMLA_ENTRY(cholesky, cho_logdet);
TEAMLA_LANE_ENTRY(cholesky, lane_cholesky, 8);
TEAMLA_LANE_ENTRY(cholesky, lane_cholesky_update, 4);
TEAMLA_LANE_ENTRY(cholesky, lane_cho_solve, 8);
TEAMLA_LANE_ENTRY(cholesky, lane_solve_spd, 8);
TEAMLA_LANE_ENTRY(cholesky, lane_cho_logdet, 4);
TEAMLA_ENTRY(cholesky, cholesky_step);
TEAMLA_GPU_ENTRY(cholesky, subgroup_cholesky);
TEAMLA_GPU_ENTRY(cholesky, subgroup_cho_solve);
TEAMLA_GPU_ENTRY(cholesky, subgroup_solve_spd);
TEAMLA_ENTRY(cholesky, cho_solve_backward);
TEAMLA_ENTRY(cholesky, cho_logdet_backward);
TEAMLA_ENTRY(cholesky, cholesky_backward);
TEAMLA_ENTRY(cholesky, cho_solve_backward_step);
TEAMLA_ENTRY(cholesky, cholesky_backward_step);
TEAMLA_LANE_ENTRY(cholesky, lane_cho_solve_backward, 8);
TEAMLA_ENTRY(cholesky, lane_cho_logdet_backward);
TEAMLA_LANE_ENTRY(cholesky, lane_cholesky_backward, 6);

#define FACTOR(role)                                                                                       \
    [CHOLESKY_FACTOR] = {"f->l", "nn", role, IN_PLACE_OF(CHOLESKY_A)}, [CHOLESKY_INFO] = {"f->info", "11", \
                                                                                          (role) | INTEGERS}
#define ARRAYS_OF(f) [CHOLESKY_FACTOR] = MEMBER(f, l), [CHOLESKY_INFO] = MEMBER(f, info)
#define B_TO_X [CHOLESKY_B] = {"b", "nk", READS}, [CHOLESKY_X] = {"x", "nk", WRITES, IN_PLACE_OF(CHOLESKY_B)}

// A CPU's kernels take both in either order, as column_major.h describes.
static void allow_either_order(const teamla_problem *problem, teamla_launch *launch) {
    if (!problem->cooperative) launch->either_order = 1U << CHOLESKY_A | 1U << CHOLESKY_FACTOR;
}

static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    allow_either_order(problem, launch);
    return teamla_fit_steps(problem, launch);
}

// Most of a team waits while it factors a leaf, so a batch that can fill a GPU with smaller teams gets those.
static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    enum { RESIDENT = 512, SMALLEST_TEAM = 64 };  // work-items
    const teamla_sizes *s = &problem->sizes;
    const int64_t halved = launch->team_size / 2;
    const bool fills = s->batch * halved >= RESIDENT * problem->device->info.compute_units;
    if (!problem->set_team_size && halved >= SMALLEST_TEAM && fills && most(s->n, s->k) <= 4 * halved)
        launch->team_size = halved;
    allow_either_order(problem, launch);
    return PREFERRED;
}

static const teamla_routine cholesky = {
    .parameters = {FACTOR(WRITES), [CHOLESKY_A] = {"a", "nn", READS}},
    .methods = {BY_LANES(&lane_cholesky_entry, teamla_fit_lanes),
                BY_LANES(&subgroup_cholesky_entry, teamla_fit_subgroups),
                BY_STEPS(&cholesky_step_entry, fit_steps, teamla_enqueue_steps),
                {TLA_LAUNCH_TEAM, &cholesky_entry, fit_team}},
    .cubic_cost = 1,
};

tla_status tla_cholesky(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *a) {
    return teamla_run(ctx, (teamla_call){__func__, &cholesky, {ARRAYS_OF(f), [CHOLESKY_A] = a}, CHOLESKY_SYMMETRIC});
}

tla_status tla_cholesky_lower(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *a) {
    return teamla_run(ctx, (teamla_call){__func__, &cholesky, {ARRAYS_OF(f), [CHOLESKY_A] = a}, CHOLESKY_LOWER});
}

static const teamla_routine cholesky_from = {
    .parameters = {FACTOR(WRITES), [CHOLESKY_A] = {"l", "nn", READS}},
    .methods = {BY_LANES(&lane_cholesky_entry, teamla_fit_lanes), BY_TEAM(&cholesky_from_entry)},
};

tla_status tla_cholesky_from(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *l) {
    return teamla_run(ctx, (teamla_call){__func__, &cholesky_from, {ARRAYS_OF(f), [CHOLESKY_A] = l}, CHOLESKY_FROM});
}

static int64_t update_work(const teamla_sizes *s) { return tla_cholesky_update_work_size(s->n); }

static teamla_fitness fit_update_lanes(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->cooperative) launch->kernel.defines[3] = (teamla_define){"CHOLESKY_UPDATE_MODE", launch->mode};
    return teamla_fit_lane_sides(problem, launch);
}

// The block is the columns of V for each launch, as many as the limits allow a team. A matrix keeps its scratch from
// one launch to the next only in the shared shape.
static teamla_fitness fit_update_turns(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    const double allowed = problem->limits.team / (double)most(2 * s->n * s->n, 1);
    const bool too_long = allowed < (double)s->k;
    launch->block = (int)most(too_long ? (int64_t)allowed : ceil_div(s->k, 2), 1);
    return too_long ? PREFERRED : POSSIBLE;
}

static tla_status update_in_turns(const teamla_work *work, teamla_launch launch) {
    const int64_t k = work->operands->sizes.k;
    do {
        launch.block = (int)least(launch.block, k - launch.step);
        TRY(teamla_enqueue(work, &launch));
        launch.step += launch.block;
    } while (launch.step < k);
    return TLA_OK;
}

static const teamla_routine cholesky_update = {
    .parameters = {FACTOR(UPDATES), [CHOLESKY_V] = {"v", "nk", READS}, [CHOLESKY_WORK] = WORK(update_work)},
    .methods = {BY_LANES(&lane_cholesky_update_entry, fit_update_lanes),
                BY_STEPS(&cholesky_update_entry, fit_update_turns, update_in_turns), BY_TEAM(&cholesky_update_entry)},
};

tla_status tla_cholesky_update(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *v, tla_mode mode) {
    if (mode != TLA_ADD && mode != TLA_SUBTRACT)
        return REFUSE("%s: mode is %d, but must be TLA_ADD or TLA_SUBTRACT", __func__, (int)mode);
    return teamla_run(ctx, (teamla_call){__func__, &cholesky_update, {ARRAYS_OF(f), [CHOLESKY_V] = v}, (int)mode});
}

static const teamla_routine cho_solve = {
    .parameters = {FACTOR(READS), B_TO_X},
    .methods = {BY_LANES(&lane_cho_solve_entry, teamla_fit_lane_solves),
                BY_LANES(&subgroup_cho_solve_entry, teamla_fit_subgroup_solves),
                BY_SLICES_OR_TEAM(&cho_solve_entry, 1U << CHOLESKY_FACTOR)},
};

static tla_status solve_on_factor(const char *name, tla_context *ctx, int mode, const tla_cholesky_factor *f,
                                  const tla_array *b, const tla_array *x) {
    return teamla_run(ctx, (teamla_call){name, &cho_solve, {ARRAYS_OF(f), [CHOLESKY_B] = b, [CHOLESKY_X] = x}, mode});
}

tla_status tla_cho_solve(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return solve_on_factor(__func__, ctx, CHOLESKY_SOLVE_LLT, f, b, x);
}

tla_status tla_tri_lower(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return solve_on_factor(__func__, ctx, CHOLESKY_SOLVE_L, f, b, x);
}

tla_status tla_tri_upper_t(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return solve_on_factor(__func__, ctx, CHOLESKY_SOLVE_LT, f, b, x);
}

static const teamla_routine cho_logdet = {
    .parameters = {FACTOR(READS), [CHOLESKY_LOGDET] = {"logdet", "11", WRITES}},
    .methods = {BY_LANES(&lane_cho_logdet_entry, teamla_fit_lanes),
                BY_TEAM_IN_EITHER_ORDER(&cho_logdet_entry, 1U << CHOLESKY_FACTOR)},
};

tla_status tla_cho_logdet(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *logdet) {
    return teamla_run(ctx, (teamla_call){__func__, &cho_logdet, {ARRAYS_OF(f), [CHOLESKY_LOGDET] = logdet}});
}

static tla_status factor_and_solve(const teamla_work *work, teamla_launch launch) {
    TRY(teamla_enqueue_steps(work, launch));
    launch.kernel = (teamla_variant){&cho_solve_entry};
    launch.mode = CHOLESKY_SOLVE_LLT;
    return teamla_enqueue(work, &launch);
}

static const teamla_routine solve_spd = {
    .parameters = {[CHOLESKY_FACTOR] = {"the factor", "nn", TEMPORARY},
                   [CHOLESKY_INFO] = {"info", "11", WRITES | INTEGERS},
                   [CHOLESKY_A] = {"a", "nn", READS},
                   B_TO_X},
    .methods = {BY_LANES(&lane_solve_spd_entry, teamla_fit_lane_solves),
                BY_LANES(&subgroup_solve_spd_entry, teamla_fit_subgroups),
                BY_STEPS(&cholesky_step_entry, fit_steps, factor_and_solve),
                {TLA_LAUNCH_TEAM, &solve_spd_entry, fit_team}},
    .stages = {&cholesky, CHOLESKY_SYMMETRIC, &cho_solve, CHOLESKY_SOLVE_LLT},
    .cubic_cost = 1,
};

tla_status tla_solve_spd(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                         const tla_array *info) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &solve_spd,
                                         {[CHOLESKY_INFO] = info, [CHOLESKY_A] = a, [CHOLESKY_B] = b, [CHOLESKY_X] = x},
                                         CHOLESKY_SYMMETRIC});
}

#define CHOLESKY_ARRAYS(f) [GRADIENT_FACTOR] = MEMBER(f, l), [GRADIENT_INFO] = MEMBER(f, info)

static int64_t cholesky_work(const teamla_sizes *s) { return tla_cholesky_backward_work_size(s->n); }

static tla_status undo_two_solves(const teamla_work *work, teamla_launch launch) {
    return teamla_enqueue_each_step(work, launch, TWO_SOLVES_STEPS);
}

static tla_status undo_factor(const teamla_work *work, teamla_launch launch) {
    return teamla_enqueue_each_step(work, launch, FACTOR_STEPS);
}

static const teamla_routine cho_solve_backward = {
    .parameters = {OF_FACTOR("f->l"), OF_SOLVE("x", "dx", "dl", "db")},
    .methods = {BY_LANES(&lane_cho_solve_backward_entry, teamla_fit_gradient_lanes),
                BY_STEPS(&cho_solve_backward_step_entry, teamla_fit_gradient_steps, undo_two_solves),
                {TLA_LAUNCH_TEAM, &cho_solve_backward_entry, teamla_fit_gradient_team}},
};

tla_status tla_cho_solve_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *x,
                                  const tla_array *dx, const tla_array *dl, const tla_array *db) {
    return teamla_run(ctx,
                      (teamla_call){__func__, &cho_solve_backward, {CHOLESKY_ARRAYS(f), SOLVE_ARRAYS(x, dx, dl, db)}});
}

static teamla_fitness fit_diagonals(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->sizes.n > TLA_LANE_MAX_N) return UNFIT;
    launch->either_order = MATRIX_AND_GRADIENT;
    launch->at_once = most(GRADIENT_DIAGONALS, launch->team_size);
    return PREFERRED;
}

static const teamla_routine cho_logdet_backward = {
    .parameters = {OF_FACTOR("f->l"), [GRADIENT_OF_RESULT] = {"dlogdet", "11", READS},
                   [GRADIENT_OF_MATRIX] = {"dl", "nn", UPDATES | OPTIONAL}},
    .methods = {BY_LANES(&lane_cho_logdet_backward_entry, fit_diagonals),
                {TLA_LAUNCH_TEAM, &cho_logdet_backward_entry, teamla_fit_gradient_team}},
};

tla_status tla_cho_logdet_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dlogdet,
                                   const tla_array *dl) {
    return teamla_run(ctx,
                      (teamla_call){__func__,
                                    &cho_logdet_backward,
                                    {CHOLESKY_ARRAYS(f), [GRADIENT_OF_RESULT] = dlogdet, [GRADIENT_OF_MATRIX] = dl}});
}

static const teamla_routine cholesky_backward = {
    .parameters = {OF_FACTOR("f->l"), [GRADIENT_OF_RESULT] = {"dl", "nn", READS},
                   [GRADIENT_OF_MATRIX] = {"da", "nn", UPDATES | OPTIONAL, IN_PLACE_OF(GRADIENT_OF_RESULT)},
                   [GRADIENT_WORK] = WORK(cholesky_work)},
    .methods = {BY_LANES(&lane_cholesky_backward_entry, teamla_fit_gradient_lanes),
                BY_STEPS(&cholesky_backward_step_entry, teamla_fit_gradient_steps, undo_factor),
                BY_TEAM(&cholesky_backward_entry)},
    .cubic_cost = 6,
};

static tla_status factor_backward(const char *name, tla_context *ctx, int mode, const tla_cholesky_factor *f,
                                  const tla_array *dl, const tla_array *da) {
    return teamla_run(ctx, (teamla_call){name,
                                         &cholesky_backward,
                                         {CHOLESKY_ARRAYS(f), [GRADIENT_OF_RESULT] = dl, [GRADIENT_OF_MATRIX] = da},
                                         mode});
}

tla_status tla_cholesky_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dl,
                                 const tla_array *da) {
    return factor_backward(__func__, ctx, GRADIENT_SYMMETRIC, f, dl, da);
}

tla_status tla_cholesky_lower_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dl,
                                       const tla_array *da) {
    return factor_backward(__func__, ctx, GRADIENT_LOWER, f, dl, da);
}
