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

#define FACTOR(role)                                                                                                \
    [CHOLESKY_FACTOR] = {"f->l", SHAPE(n, n), role, IN_PLACE_OF(CHOLESKY_A)}, [CHOLESKY_INFO] = {"f->info",         \
                                                                                                 SHAPE(1, 1), role, \
                                                                                                 INTEGERS}
#define MEMBERS(f) MEMBER(f, l), MEMBER(f, info)
#define B_TO_X \
    [CHOLESKY_B] = {"b", SHAPE(n, k), READS}, [CHOLESKY_X] = {"x", SHAPE(n, k), WRITES, IN_PLACE_OF(CHOLESKY_B)}

// A CPU's kernels take both in either order, as upper.h describes.
static void allow_either_order(const teamla_problem *problem, teamla_launch *launch) {
    if (!problem->cooperative) launch->either_order = 1U << CHOLESKY_A | 1U << CHOLESKY_FACTOR;
}

static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    allow_either_order(problem, launch);
    const teamla_fitness fitness = teamla_fit_steps(problem, launch);
    if (!problem->cooperative && problem->sizes.n >= 200 * launch->parts) launch->block = (int)most(launch->block, 128);
    return fitness;
}

// Most of a team waits while it factors a leaf, so a batch that can fill a GPU with smaller teams gets those.
// Eight of the smallest would take all of a compute unit's local memory, which is also its first-level cache.
static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    enum { SMALLEST_TEAM = 64, ITS_LOCAL_BYTES = 15 << 10 };  // its leaf needs 13 KiB, and its product less
    const int64_t whole = launch->team_size;
    if (most(problem->sizes.n, problem->sizes.k) <= 2 * whole) teamla_halve_team_if_full(problem, launch);
    if (whole > SMALLEST_TEAM && launch->team_size == SMALLEST_TEAM) launch->kernel.local_bytes = ITS_LOCAL_BYTES;
    allow_either_order(problem, launch);
    return PREFERRED;
}

static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_roomy_lanes(problem, launch, (teamla_reach){{64, 64}, 32});
}

static double cholesky_flops(const teamla_sizes *s) { return cube(s->n) / 3; }

static const teamla_routine cholesky = {
    .parameters = {FACTOR(WRITES), [CHOLESKY_A] = {"a", SHAPE(n, n), READS}},
    .arguments = {CHOLESKY_FACTOR, CHOLESKY_INFO, CHOLESKY_A},
    .methods = {BY_LANES(lane_cholesky, fit_lanes), BY_LANES(subgroup_cholesky, teamla_fit_subgroup_rows),
                BY_STEPS(cholesky_step, fit_steps, teamla_enqueue_steps), BY_TEAM(cholesky, fit_team)},
    .flops = cholesky_flops,
    .slowness = 6,
};

tla_status tla_cholesky(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *a) {
    return RUN(ctx, &cholesky, {MEMBERS(f), a}, CHOLESKY_SYMMETRIC);
}

tla_status tla_cholesky_lower(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *a) {
    return RUN(ctx, &cholesky, {MEMBERS(f), a}, CHOLESKY_LOWER);
}

static const teamla_routine cholesky_from = {
    .parameters = {FACTOR(WRITES), [CHOLESKY_A] = {"l", SHAPE(n, n), READS}},
    .arguments = {CHOLESKY_FACTOR, CHOLESKY_INFO, CHOLESKY_A},
    .methods = {BY_LANES(lane_cholesky, fit_lanes), BY_TEAM(cholesky_from)},
};

tla_status tla_cholesky_from(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *l) {
    return RUN(ctx, &cholesky_from, {MEMBERS(f), l}, CHOLESKY_FROM);
}

static int64_t update_work(const teamla_sizes *s) { return tla_cholesky_update_work_size(s->n); }

static teamla_fitness fit_update_lanes(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->cooperative) launch->kernel.mode = launch->mode;
    return teamla_fit_lane_sides(problem, launch);
}

// The block is the columns of V for each launch, as many as the limits allow a team. A matrix keeps its scratch from
// one launch to the next only in the shared shape.
static teamla_fitness fit_update_steps(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    const double allowed = problem->limits.team / (double)most(4 * s->n * s->n, 1);
    const bool too_long = allowed < (double)s->k;
    launch->block = (int)most(too_long ? (int64_t)allowed : ceil_div(s->k, 2), 1);
    return too_long ? PREFERRED : POSSIBLE;
}

static tla_status update_in_steps(const teamla_work *work, teamla_launch launch) {
    const int64_t k = work->operands->sizes.k;
    do {
        launch.block = (int)least(launch.block, k - launch.step);
        TRY(teamla_enqueue(work, &launch));
        launch.step += launch.block;
    } while (launch.step < k);
    return TLA_OK;
}

static double update_flops(const teamla_sizes *s) { return 2 * volume(s->n, s->n, s->k); }

static const teamla_routine cholesky_update = {
    .parameters = {FACTOR(UPDATES), [CHOLESKY_V] = {"v", SHAPE(n, k), READS}, [CHOLESKY_WORK] = WORK(update_work)},
    .arguments = {CHOLESKY_FACTOR, CHOLESKY_INFO, CHOLESKY_V},
    .methods = {BY_LANES(lane_cholesky_update, fit_update_lanes),
                BY_STEPS(cholesky_update, fit_update_steps, update_in_steps), BY_TEAM(cholesky_update)},
    .flops = update_flops,
};

tla_status tla_cholesky_update(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *v, tla_mode mode) {
    if (mode != TLA_ADD && mode != TLA_SUBTRACT)
        return REFUSE("%s: mode is %d, but must be TLA_ADD or TLA_SUBTRACT", __func__, (int)mode);
    return RUN(ctx, &cholesky_update, {MEMBERS(f), v}, (int)mode);
}

#define SOLVE_ON_FACTOR                                                                                           \
    .parameters = {FACTOR(READS), B_TO_X}, .arguments = {CHOLESKY_FACTOR, CHOLESKY_INFO, CHOLESKY_B, CHOLESKY_X}, \
    .methods = {BY_LANES(lane_cho_solve, teamla_fit_substituting_lanes),                                          \
                BY_LANES(subgroup_cho_solve, teamla_fit_subgroup_solves),                                         \
                BY_SLICES_OR_TEAM(cho_solve, 1U << CHOLESKY_FACTOR)}

static const teamla_routine cho_solve = {SOLVE_ON_FACTOR, .flops = two_triangles_flops};
static const teamla_routine half_solve = {SOLVE_ON_FACTOR, .flops = one_triangle_flops, .slowness = 2};

tla_status tla_cho_solve(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &cho_solve, {MEMBERS(f), b, x}, CHOLESKY_SOLVE_LLT);
}

tla_status tla_tri_lower(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &half_solve, {MEMBERS(f), b, x}, CHOLESKY_SOLVE_L);
}

tla_status tla_tri_upper_t(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &half_solve, {MEMBERS(f), b, x}, CHOLESKY_SOLVE_LT);
}

static const teamla_routine cho_logdet = {
    .parameters = {FACTOR(READS), [CHOLESKY_LOGDET] = {"logdet", SHAPE(1, 1), WRITES, REALS}},
    .arguments = {CHOLESKY_FACTOR, CHOLESKY_INFO, CHOLESKY_LOGDET},
    .methods = {BY_LANES(lane_cho_logdet, teamla_fit_lanes),
                BY_TEAM(cho_logdet, .either_order = 1U << CHOLESKY_FACTOR)},
    .flops = diagonal_flops,
};

tla_status tla_cho_logdet(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *logdet) {
    return RUN(ctx, &cho_logdet, {MEMBERS(f), logdet});
}

static double solve_flops(const teamla_sizes *s) { return cholesky_flops(s) + two_triangles_flops(s); }

static const teamla_routine solve_spd = {
    .parameters = {[CHOLESKY_FACTOR] = {"the factor", SHAPE(n, n), TEMPORARY},
                   [CHOLESKY_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS},
                   [CHOLESKY_A] = {"a", SHAPE(n, n), READS},
                   B_TO_X},
    .arguments = {CHOLESKY_A, CHOLESKY_B, CHOLESKY_X, CHOLESKY_INFO},
    .methods = {BY_LANES(lane_solve_spd, fit_lanes), BY_LANES(subgroup_solve_spd, teamla_fit_subgroup_rows),
                BY_STEPS(cholesky_step, fit_steps, teamla_enqueue_steps,
                         .then = {ENTRY(cho_solve), CHOLESKY_SOLVE_LLT}),
                BY_TEAM(solve_spd, fit_team)},
    .stages = {&cholesky, CHOLESKY_SYMMETRIC, &cho_solve, CHOLESKY_SOLVE_LLT},
    .flops = solve_flops,
};

tla_status tla_solve_spd(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                         const tla_array *info) {
    return RUN(ctx, &solve_spd, {a, b, x, info}, CHOLESKY_SYMMETRIC);
}

static const teamla_routine cho_solve_backward = {
    .parameters = {OF_FACTOR("f->l"), OF_SOLVE("x", "dx", "dl", "db")},
    .arguments = {GRADIENT_FACTOR, GRADIENT_INFO, SOLVE_ARGUMENTS},
    .methods = {BY_LANES(lane_cho_solve_backward, teamla_fit_gradient_lanes),
                BY_STEPS(cho_solve_backward_step, teamla_fit_gradient_steps, .steps = TWO_SOLVES_STEPS),
                BY_TEAM(cho_solve_backward, teamla_fit_gradient_team)},
    .flops = solve_gradient_flops,
};

tla_status tla_cho_solve_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *x,
                                  const tla_array *dx, const tla_array *dl, const tla_array *db) {
    return RUN(ctx, &cho_solve_backward, {MEMBERS(f), x, dx, dl, db});
}

static teamla_fitness fit_diagonals(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->sizes.n > TLA_LANE_MAX_N) return UNFIT;
    launch->either_order = MATRIX_AND_GRADIENT;
    launch->at_once = most(GRADIENT_DIAGONALS, launch->team_size);
    return PREFERRED;
}

static const teamla_routine cho_logdet_backward = {
    .parameters = {OF_FACTOR("f->l"), [GRADIENT_OF_RESULT] = {"dlogdet", SHAPE(1, 1), READS, REALS},
                   [GRADIENT_OF_MATRIX] = {"dl", SHAPE(n, n), UPDATES | OPTIONAL}},
    .arguments = {GRADIENT_FACTOR, GRADIENT_INFO, GRADIENT_OF_RESULT, GRADIENT_OF_MATRIX},
    .methods = {BY_LANES(lane_cho_logdet_backward, fit_diagonals),
                BY_TEAM(cho_logdet_backward, teamla_fit_gradient_team)},
    .flops = diagonal_flops,
};

tla_status tla_cho_logdet_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dlogdet,
                                   const tla_array *dl) {
    return RUN(ctx, &cho_logdet_backward, {MEMBERS(f), dlogdet, dl});
}

static int64_t gradient_work(const teamla_sizes *s) { return tla_cholesky_backward_work_size(s->n); }

// A product with a triangle, and two solves.
static double gradient_flops(const teamla_sizes *s) { return 3 * cube(s->n); }

static const teamla_routine cholesky_backward = {
    .parameters = {OF_FACTOR("f->l"), [GRADIENT_OF_RESULT] = {"dl", SHAPE(n, n), READS},
                   [GRADIENT_OF_MATRIX] = {"da", SHAPE(n, n), UPDATES | OPTIONAL, IN_PLACE_OF(GRADIENT_OF_RESULT)},
                   [GRADIENT_WORK] = WORK(gradient_work)},
    .arguments = {GRADIENT_FACTOR, GRADIENT_INFO, GRADIENT_OF_RESULT, GRADIENT_OF_MATRIX},
    .methods = {BY_LANES(lane_cholesky_backward, teamla_fit_gradient_lanes),
                BY_STEPS(cholesky_backward_step, teamla_fit_gradient_steps, .steps = FACTOR_STEPS),
                BY_TEAM(cholesky_backward)},
    .flops = gradient_flops,
    .slowness = 4,
};

tla_status tla_cholesky_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dl,
                                 const tla_array *da) {
    return RUN(ctx, &cholesky_backward, {MEMBERS(f), dl, da}, GRADIENT_SYMMETRIC);
}

tla_status tla_cholesky_lower_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dl,
                                       const tla_array *da) {
    return RUN(ctx, &cholesky_backward, {MEMBERS(f), dl, da}, GRADIENT_LOWER);
}

const teamla_public_routine teamla_cholesky_routines[] = {
    {"tla_cholesky", &cholesky},
    {"tla_cholesky_lower", &cholesky},
    {"tla_cholesky_from", &cholesky_from},
    {"tla_cholesky_update", &cholesky_update},
    {"tla_cho_solve", &cho_solve},
    {"tla_tri_lower", &half_solve},
    {"tla_tri_upper_t", &half_solve},
    {"tla_cho_logdet", &cho_logdet},
    {"tla_solve_spd", &solve_spd},
    {"tla_cho_solve_backward", &cho_solve_backward},
    {"tla_cho_logdet_backward", &cho_logdet_backward},
    {"tla_cholesky_backward", &cholesky_backward},
    {"tla_cholesky_lower_backward", &cholesky_backward},
    {NULL},
};
