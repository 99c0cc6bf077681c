// Solves with any triangle.
#include "../../host/core/run.h"

#include "methods.h"
#include "routines.h"

TEAMLA_ENTRY(triangular, triangular);
TEAMLA_LANE_ENTRY(triangular, lane_triangular, 8);
TEAMLA_GPU_ENTRY(triangular, subgroup_triangular);
TEAMLA_ENTRY(triangular, triangle_backward);
TEAMLA_ENTRY(triangular, triangle_backward_step);
TEAMLA_LANE_ENTRY(triangular, lane_triangle_backward, 8);

#define SOLVE_WITH(triangle)                                                             \
    {                                                                                    \
        .parameters = {[TRIANGULAR_T] = {triangle, "nn", READS},                         \
                       [TRIANGULAR_INFO] = {"info", "11", WRITES | INTEGERS},            \
                       [TRIANGULAR_Y] = {"y", "nk", READS},                              \
                       [TRIANGULAR_Z] = {"z", "nk", WRITES, IN_PLACE_OF(TRIANGULAR_Y)}}, \
        .methods = {BY_LANES(&lane_triangular_entry, teamla_fit_lane_solves),            \
                    BY_LANES(&subgroup_triangular_entry, teamla_fit_subgroup_solves),    \
                    BY_SLICES_OR_TEAM(&triangular_entry, 1U << TRIANGULAR_T)},           \
    }

static const teamla_routine solves[] = {[TRIANGULAR_LOWER] = SOLVE_WITH("l"), [TRIANGULAR_UPPER] = SOLVE_WITH("u")};

static tla_status solve(const char *name, tla_context *ctx, int mode, const tla_array *t, const tla_array *y,
                        const tla_array *z, const tla_array *info) {
    return teamla_run(
        ctx, (teamla_call){name,
                           &solves[mode],
                           {[TRIANGULAR_T] = t, [TRIANGULAR_INFO] = info, [TRIANGULAR_Y] = y, [TRIANGULAR_Z] = z},
                           mode});
}

tla_status tla_lower_solve(tla_context *ctx, const tla_array *l, const tla_array *y, const tla_array *z,
                           const tla_array *info) {
    return solve(__func__, ctx, TRIANGULAR_LOWER, l, y, z, info);
}

tla_status tla_upper_solve(tla_context *ctx, const tla_array *u, const tla_array *y, const tla_array *z,
                           const tla_array *info) {
    return solve(__func__, ctx, TRIANGULAR_UPPER, u, y, z, info);
}

int64_t teamla_solve_backward_work(const teamla_sizes *s) { return tla_solve_backward_work_size(s->n, s->k); }

// A CPU runs a large cooperative team of lanes out of stack.
teamla_fitness teamla_fit_gradient_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return problem->set_team_size > 256 ? UNFIT : teamla_fit_lane_sides(problem, launch);
}

// A team takes a column-major matrix as it is, if its gradient has that order too.
teamla_fitness teamla_fit_gradient_team(const teamla_problem *problem, teamla_launch *launch) {
    const tla_array *matrix = &problem->operands->arrays[GRADIENT_FACTOR];
    const tla_array *gradient = &problem->operands->arrays[GRADIENT_OF_MATRIX];
    if (is_column_major(matrix) && (!gradient->type || is_column_major(gradient)))
        launch->either_order = MATRIX_AND_GRADIENT;
    return PREFERRED;
}

teamla_fitness teamla_fit_gradient_steps(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, most(problem->sizes.n, problem->sizes.k), launch);
}

tla_status teamla_undo_solve(const teamla_work *work, teamla_launch launch) {
    return teamla_enqueue_each_step(work, launch, SOLVE_STEPS);
}

static const teamla_routine lower_solve_backward = {
    .parameters = {[GRADIENT_FACTOR] = {"l", "nn", READS}, OF_SOLVE("z", "dz", "dl", "dy")},
    .methods = {BY_LANES(&lane_triangle_backward_entry, teamla_fit_gradient_lanes),
                BY_STEPS(&triangle_backward_step_entry, teamla_fit_gradient_steps, teamla_undo_solve),
                {TLA_LAUNCH_TEAM, &triangle_backward_entry, teamla_fit_gradient_team}},
};

tla_status tla_lower_solve_backward(tla_context *ctx, const tla_array *l, const tla_array *z, const tla_array *dz,
                                    const tla_array *dl, const tla_array *dy) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &lower_solve_backward,
                                         {[GRADIENT_FACTOR] = l, SOLVE_ARRAYS(z, dz, dl, dy)},
                                         GRADIENT_LOWER});
}

static const teamla_routine upper_solve_backward = {
    .parameters = {[GRADIENT_FACTOR] = {"u", "nn", READS}, OF_SOLVE("z", "dz", "du", "dy")},
    .methods = {BY_LANES(&lane_triangle_backward_entry, teamla_fit_gradient_lanes),
                BY_STEPS(&triangle_backward_step_entry, teamla_fit_gradient_steps, teamla_undo_solve),
                {TLA_LAUNCH_TEAM, &triangle_backward_entry, teamla_fit_gradient_team}},
};

tla_status tla_upper_solve_backward(tla_context *ctx, const tla_array *u, const tla_array *z, const tla_array *dz,
                                    const tla_array *du, const tla_array *dy) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &upper_solve_backward,
                                         {[GRADIENT_FACTOR] = u, SOLVE_ARRAYS(z, dz, du, dy)},
                                         GRADIENT_UPPER});
}
