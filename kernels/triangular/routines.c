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

teamla_fitness teamla_fit_substituting_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_roomy_lanes(problem, launch, (teamla_reach){{64, 64}, 16});
}

#define SOLVE_WITH(triangle)                                                                    \
    {                                                                                           \
        .parameters = {[TRIANGULAR_T] = {triangle, SHAPE(n, n), READS},                         \
                       [TRIANGULAR_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS},             \
                       [TRIANGULAR_Y] = {"y", SHAPE(n, k), READS},                              \
                       [TRIANGULAR_Z] = {"z", SHAPE(n, k), WRITES, IN_PLACE_OF(TRIANGULAR_Y)}}, \
        .arguments = {TRIANGULAR_T, TRIANGULAR_Y, TRIANGULAR_Z, TRIANGULAR_INFO},               \
        .methods = {BY_LANES(lane_triangular, teamla_fit_substituting_lanes),                   \
                    BY_LANES(subgroup_triangular, teamla_fit_subgroup_solves),                  \
                    BY_SLICES_OR_TEAM(triangular, 1U << TRIANGULAR_T)},                         \
        .flops = one_triangle_flops, .slowness = 2,                                             \
    }

static const teamla_routine lower_solve = SOLVE_WITH("l"), upper_solve = SOLVE_WITH("u");

tla_status tla_lower_solve(tla_context *ctx, const tla_array *l, const tla_array *y, const tla_array *z,
                           const tla_array *info) {
    return RUN(ctx, &lower_solve, {l, y, z, info}, TRIANGULAR_LOWER);
}

tla_status tla_upper_solve(tla_context *ctx, const tla_array *u, const tla_array *y, const tla_array *z,
                           const tla_array *info) {
    return RUN(ctx, &upper_solve, {u, y, z, info}, TRIANGULAR_UPPER);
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

#define GRADIENT_WITH(triangle)                                                                                      \
    {                                                                                                                \
        .parameters = {[GRADIENT_FACTOR] = {triangle, SHAPE(n, n), READS}, OF_SOLVE("z", "dz", "d" triangle, "dy")}, \
        .arguments = {GRADIENT_FACTOR, SOLVE_ARGUMENTS},                                                             \
        .methods = {BY_LANES(lane_triangle_backward, teamla_fit_gradient_lanes),                                     \
                    BY_STEPS(triangle_backward_step, teamla_fit_gradient_steps, .steps = SOLVE_STEPS),               \
                    BY_TEAM(triangle_backward, teamla_fit_gradient_team)},                                           \
        .flops = two_triangles_flops,                                                                                \
    }

static const teamla_routine lower_solve_backward = GRADIENT_WITH("l"), upper_solve_backward = GRADIENT_WITH("u");

tla_status tla_lower_solve_backward(tla_context *ctx, const tla_array *l, const tla_array *z, const tla_array *dz,
                                    const tla_array *dl, const tla_array *dy) {
    return RUN(ctx, &lower_solve_backward, {l, z, dz, dl, dy}, GRADIENT_LOWER);
}

tla_status tla_upper_solve_backward(tla_context *ctx, const tla_array *u, const tla_array *z, const tla_array *dz,
                                    const tla_array *du, const tla_array *dy) {
    return RUN(ctx, &upper_solve_backward, {u, z, dz, du, dy}, GRADIENT_UPPER);
}

const teamla_public_routine teamla_triangular_routines[] = {
    {"tla_lower_solve", &lower_solve},
    {"tla_upper_solve", &upper_solve},
    {"tla_lower_solve_backward", &lower_solve_backward},
    {"tla_upper_solve_backward", &upper_solve_backward},
    {NULL},
};
