// Functions of symmetric matrices, and their gradient.
#include <math.h>

#include "../../host/core/run.h"

#include "../eigh/methods.h"
#include "routines.h"

TEAMLA_ENTRY(functions, function);
TEAMLA_ENTRY(functions, function_backward);
TEAMLA_ENTRY(functions, function_step);
TEAMLA_GPU_ENTRY(functions, function_subteams);
TEAMLA_LANE_ENTRY(functions, lane_function, 2);
TEAMLA_LANE_ENTRY(functions, lane_function_backward, 0);

static bool is_small(const teamla_sizes *s) { return s->n <= TLA_EIGH_JACOBI_MAX_N; }
static int64_t inner_work(const teamla_sizes *s) { return TLA_FUNCTION_INNER_SIZE(s->n); }
static double function_flops(const teamla_sizes *s) { return eigh_flops(s) + cube(s->n); }
static double gradient_flops(const teamla_sizes *s) { return eigh_flops(s) + 7 * cube(s->n); }

static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return is_small(&problem->sizes) ? teamla_fit_jacobi_lanes(problem, launch) : UNFIT;
}

// A matrix for Jacobi's method is too small to share.
static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    return is_small(&problem->sizes) ? UNFIT : teamla_fit_divide_steps(problem, launch);
}

static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    launch->kernel.method = is_small(&problem->sizes) ? TLA_SVD_JACOBI : TLA_SVD_BIDIAGONAL;
    return PREFERRED;
}

static tla_status enqueue_steps(const teamla_work *work, teamla_launch launch, int first, int last) {
    TRY(teamla_enqueue_divide_steps(work, launch));
    launch.kernel.entry = ENTRY(function_step);
    TRY(teamla_enqueue_stage(work, launch, launch.mode, 1, FUNCTION_EVALUATE, 0));
    for (int step = first; step <= last; step++)
        TRY(teamla_enqueue_stage(work, launch, launch.mode, launch.parts, step, 0));
    return TLA_OK;
}

static tla_status enqueue_function(const teamla_work *work, teamla_launch launch) {
    return enqueue_steps(work, launch, FUNCTION_ASSEMBLE, FUNCTION_ASSEMBLE);
}

static tla_status enqueue_gradient(const teamla_work *work, teamla_launch launch) {
    return enqueue_steps(work, launch, FUNCTION_PROJECT, FUNCTION_ADD);
}

#define A_TO_EIGENPAIRS                                                                                       \
    [EIGH_A] = {"a", SHAPE(n, n), READS}, [EIGH_VALUES] = {"the eigenvalues", SHAPE(n, 1), TEMPORARY, REALS}, \
    [EIGH_VECTORS] = {"the eigenvectors", SHAPE(n, n), TEMPORARY},                                            \
    [FUNCTION_VALUES] = {"the function's values", SHAPE(n, 1), TEMPORARY, REALS}, [EIGH_WORK] = WORK(inner_work)

static const teamla_routine symmetric_function = {
    .parameters = {A_TO_EIGENPAIRS, [FUNCTION_F] = {"f", SHAPE(n, n), WRITES, IN_PLACE_OF(EIGH_A)},
                   [EIGH_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS}},
    .arguments = {EIGH_A, FUNCTION_F, EIGH_INFO},
    .methods = {BY_LANES(lane_function, fit_lanes), BY_STEPS(divide_step, fit_steps, enqueue_function),
                BY_TEAM(function_subteams, teamla_fit_subteams, .needs_no_temporaries = true),
                BY_TEAM(function, fit_team)},
    .flops = function_flops,
    .slowness = 5,
};

static const teamla_routine symmetric_function_backward = {
    .parameters = {A_TO_EIGENPAIRS, [FUNCTION_DF] = {"df", SHAPE(n, n), READS},
                   [FUNCTION_DA] = {"da", SHAPE(n, n), UPDATES | OPTIONAL, IN_PLACE_OF(FUNCTION_DF)},
                   [EIGH_INFO] = {"the info", SHAPE(1, 1), TEMPORARY, INTEGERS}},
    .arguments = {EIGH_A, FUNCTION_DF, FUNCTION_DA},
    .methods = {BY_LANES(lane_function_backward, fit_lanes), BY_STEPS(divide_step, fit_steps, enqueue_gradient),
                BY_TEAM(function_backward, fit_team)},
    .flops = gradient_flops,
    .slowness = 3,
};

static tla_status check_function(const char *name, tla_matrix_function function, double power) {
    if ((unsigned)function > TLA_POWER)
        return REFUSE("%s: function is %d, which is no tla_matrix_function", name, (int)function);
    return function == TLA_POWER && !isfinite(power) ? REFUSE("%s: power is %g, but must be finite", name, power)
                                                     : TLA_OK;
}

tla_status tla_symmetric_function(tla_context *ctx, const tla_array *a, tla_matrix_function function, double power,
                                  const tla_array *f, const tla_array *info) {
    TRY(check_function(__func__, function, power));
    return RUN(ctx, &symmetric_function, {a, f, info}, (int)function, power);
}

tla_status tla_symmetric_function_backward(tla_context *ctx, const tla_array *a, tla_matrix_function function,
                                           double power, const tla_array *df, const tla_array *da) {
    TRY(check_function(__func__, function, power));
    return RUN(ctx, &symmetric_function_backward, {a, df, da}, (int)function, power);
}

const teamla_public_routine teamla_functions_routines[] = {
    {"tla_symmetric_function", &symmetric_function},
    {"tla_symmetric_function_backward", &symmetric_function_backward},
    {NULL},
};
