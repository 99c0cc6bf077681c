// The reverse-mode gradients.
#include <teamla/kernels/batch/gradients/job.h>

#include "../core/run.h"

TEAMLA_ENTRY(gradients, triangle_backward);
TEAMLA_ENTRY(gradients, lu_solve_backward);
TEAMLA_ENTRY(gradients, lu_logdet_backward);
TEAMLA_ENTRY(gradients, cho_solve_backward);
TEAMLA_ENTRY(gradients, cho_logdet_backward);
TEAMLA_ENTRY(gradients, cholesky_backward);
TEAMLA_ENTRY(gradients, triangle_backward_step);
TEAMLA_ENTRY(gradients, lu_solve_backward_step);
TEAMLA_ENTRY(gradients, cho_solve_backward_step);
TEAMLA_ENTRY(gradients, cholesky_backward_step);
TEAMLA_LANE_ENTRY(gradients, lane_triangle_backward, 8);
TEAMLA_LANE_ENTRY(gradients, lane_lu_solve_backward, 8);
TEAMLA_LANE_ENTRY(gradients, lane_lu_logdet_backward, 6);
TEAMLA_LANE_ENTRY(gradients, lane_cho_solve_backward, 8);
TEAMLA_ENTRY(gradients, lane_cho_logdet_backward);
TEAMLA_LANE_ENTRY(gradients, lane_cholesky_backward, 6);

#define FACTOR(matrix) [GRADIENT_FACTOR] = {matrix, "nn", READS}, [GRADIENT_INFO] = {"f->info", "11", READS | INTEGERS}
#define LU_ARRAYS(f) \
    [GRADIENT_FACTOR] = MEMBER(f, a), [GRADIENT_PIVOTS] = MEMBER(f, piv), [GRADIENT_INFO] = MEMBER(f, info)
#define CHOLESKY_ARRAYS(f) [GRADIENT_FACTOR] = MEMBER(f, l), [GRADIENT_INFO] = MEMBER(f, info)

// A solve's solution and its gradient, then the gradients of its matrix and right-hand sides.
#define SOLVE(x, dx, da, db)                                                               \
    [GRADIENT_SOLUTION] = {x, "nk", READS}, [GRADIENT_OF_RESULT] = {dx, "nk", READS},      \
    [GRADIENT_OF_MATRIX] = {da, "nn", UPDATES | OPTIONAL},                                 \
    [GRADIENT_OF_SIDES] = {db, "nk", UPDATES | OPTIONAL, IN_PLACE_OF(GRADIENT_OF_RESULT)}, \
    [GRADIENT_WORK] = WORK(solve_work)
#define SOLVE_ARRAYS(x, dx, da, db) \
    [GRADIENT_SOLUTION] = (x), [GRADIENT_OF_RESULT] = (dx), [GRADIENT_OF_MATRIX] = (da), [GRADIENT_OF_SIDES] = (db)

enum { MATRIX_AND_GRADIENT = 1U << GRADIENT_FACTOR | 1U << GRADIENT_OF_MATRIX };

static int64_t solve_work(const teamla_sizes *s) { return tla_solve_backward_work_size(s->n, s->k); }
static int64_t inverse_work(const teamla_sizes *s) { return tla_lu_logdet_backward_work_size(s->n); }
static int64_t cholesky_work(const teamla_sizes *s) { return tla_cholesky_backward_work_size(s->n); }

// A CPU runs a large cooperative team of lanes out of stack.
static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return problem->set_team_size > 256 ? UNFIT : teamla_fit_lane_sides(problem, launch);
}

// A team takes a column-major matrix as it is, if its gradient has that order too.
static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    const tla_array *matrix = &problem->operands->arrays[GRADIENT_FACTOR];
    const tla_array *gradient = &problem->operands->arrays[GRADIENT_OF_MATRIX];
    if (is_column_major(matrix) && (!gradient->type || is_column_major(gradient)))
        launch->either_order = MATRIX_AND_GRADIENT;
    return PREFERRED;
}

static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, most(problem->sizes.n, problem->sizes.k), launch);
}

static tla_status enqueue_steps(const teamla_work *work, teamla_launch launch, int steps) {
    for (launch.step = 0; launch.step < steps; launch.step++) TRY(teamla_enqueue(work, &launch));
    return TLA_OK;
}

static tla_status undo_solve(const teamla_work *work, teamla_launch launch) {
    return enqueue_steps(work, launch, SOLVE_STEPS);
}

static tla_status undo_two_solves(const teamla_work *work, teamla_launch launch) {
    return enqueue_steps(work, launch, TWO_SOLVES_STEPS);
}

static tla_status undo_factor(const teamla_work *work, teamla_launch launch) {
    return enqueue_steps(work, launch, FACTOR_STEPS);
}

static const teamla_routine lower_solve_backward = {
    .parameters = {[GRADIENT_FACTOR] = {"l", "nn", READS}, SOLVE("z", "dz", "dl", "dy")},
    .methods = {BY_LANES(&lane_triangle_backward_entry, fit_lanes),
                BY_STEPS(&triangle_backward_step_entry, fit_steps, undo_solve),
                {TLA_LAUNCH_TEAM, &triangle_backward_entry, fit_team}},
};

tla_status tla_lower_solve_backward(tla_context *ctx, const tla_array *l, const tla_array *z, const tla_array *dz,
                                    const tla_array *dl, const tla_array *dy) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &lower_solve_backward,
                                         {[GRADIENT_FACTOR] = l, SOLVE_ARRAYS(z, dz, dl, dy)},
                                         GRADIENT_LOWER});
}

static const teamla_routine upper_solve_backward = {
    .parameters = {[GRADIENT_FACTOR] = {"u", "nn", READS}, SOLVE("z", "dz", "du", "dy")},
    .methods = {BY_LANES(&lane_triangle_backward_entry, fit_lanes),
                BY_STEPS(&triangle_backward_step_entry, fit_steps, undo_solve),
                {TLA_LAUNCH_TEAM, &triangle_backward_entry, fit_team}},
};

tla_status tla_upper_solve_backward(tla_context *ctx, const tla_array *u, const tla_array *z, const tla_array *dz,
                                    const tla_array *du, const tla_array *dy) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &upper_solve_backward,
                                         {[GRADIENT_FACTOR] = u, SOLVE_ARRAYS(z, dz, du, dy)},
                                         GRADIENT_UPPER});
}

static const teamla_routine lu_solve_backward = {
    .parameters = {FACTOR("f->a"), [GRADIENT_PIVOTS] = {"f->piv", "n1", READS | INDICES}, SOLVE("x", "dx", "da", "db")},
    .methods = {BY_LANES(&lane_lu_solve_backward_entry, fit_lanes),
                BY_STEPS(&lu_solve_backward_step_entry, fit_steps, undo_solve),
                {TLA_LAUNCH_TEAM, &lu_solve_backward_entry, fit_team}},
};

tla_status tla_lu_solve_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *x, const tla_array *dx,
                                 const tla_array *da, const tla_array *db) {
    return teamla_run(ctx, (teamla_call){__func__, &lu_solve_backward, {LU_ARRAYS(f), SOLVE_ARRAYS(x, dx, da, db)}});
}

static const teamla_routine lu_logdet_backward = {
    .parameters = {FACTOR("f->a"), [GRADIENT_PIVOTS] = {"f->piv", "n1", READS | INDICES},
                   [GRADIENT_OF_RESULT] = {"dlog", "11", READS},
                   [GRADIENT_OF_MATRIX] = {"da", "nn", UPDATES | OPTIONAL}, [GRADIENT_WORK] = WORK(inverse_work)},
    .methods = {BY_LANES(&lane_lu_logdet_backward_entry, fit_lanes), BY_SLICES(&lu_logdet_backward_entry, fit_steps),
                BY_TEAM(&lu_logdet_backward_entry)},
    .cubic_cost = 2,
};

tla_status tla_lu_logdet_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *dlog,
                                  const tla_array *da) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &lu_logdet_backward,
                                         {LU_ARRAYS(f), [GRADIENT_OF_RESULT] = dlog, [GRADIENT_OF_MATRIX] = da}});
}

static const teamla_routine cho_solve_backward = {
    .parameters = {FACTOR("f->l"), SOLVE("x", "dx", "dl", "db")},
    .methods = {BY_LANES(&lane_cho_solve_backward_entry, fit_lanes),
                BY_STEPS(&cho_solve_backward_step_entry, fit_steps, undo_two_solves),
                {TLA_LAUNCH_TEAM, &cho_solve_backward_entry, fit_team}},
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
    .parameters = {FACTOR("f->l"), [GRADIENT_OF_RESULT] = {"dlogdet", "11", READS},
                   [GRADIENT_OF_MATRIX] = {"dl", "nn", UPDATES | OPTIONAL}},
    .methods = {BY_LANES(&lane_cho_logdet_backward_entry, fit_diagonals),
                {TLA_LAUNCH_TEAM, &cho_logdet_backward_entry, fit_team}},
};

tla_status tla_cho_logdet_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dlogdet,
                                   const tla_array *dl) {
    return teamla_run(ctx,
                      (teamla_call){__func__,
                                    &cho_logdet_backward,
                                    {CHOLESKY_ARRAYS(f), [GRADIENT_OF_RESULT] = dlogdet, [GRADIENT_OF_MATRIX] = dl}});
}

static const teamla_routine cholesky_backward = {
    .parameters = {FACTOR("f->l"), [GRADIENT_OF_RESULT] = {"dl", "nn", READS},
                   [GRADIENT_OF_MATRIX] = {"da", "nn", UPDATES | OPTIONAL, IN_PLACE_OF(GRADIENT_OF_RESULT)},
                   [GRADIENT_WORK] = WORK(cholesky_work)},
    .methods = {BY_LANES(&lane_cholesky_backward_entry, fit_lanes),
                BY_STEPS(&cholesky_backward_step_entry, fit_steps, undo_factor), BY_TEAM(&cholesky_backward_entry)},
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
