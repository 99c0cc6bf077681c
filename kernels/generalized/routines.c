// The generalised symmetric eigenproblem.
#include "../../host/core/run.h"

#include "../eigh/methods.h"
#include "routines.h"

TEAMLA_LANE_ENTRY(generalized, lane_generalized, 0);
TEAMLA_ENTRY(generalized, generalized_jacobi);
TEAMLA_ENTRY(generalized, generalized_divide);
TEAMLA_ENTRY(generalized, generalized_step);

extern const teamla_entry teamla_entry_cholesky_step;

enum { PENCIL_CHOLESKY_BLOCK = 64 };  // columns of B for each launch

// Cholesky's own steps factor B, under the numbers that they know their operands by.
static tla_status factor_b(const teamla_work *work, teamla_launch launch) {
    const tla_array *own = work->operands->arrays;
    const teamla_operands renumbered = {work->operands->type,
                                        work->operands->sizes,
                                        {[CHOLESKY_FACTOR] = own[PENCIL_FACTOR],
                                         [CHOLESKY_INFO] = own[PENCIL_FACTOR_INFO],
                                         [CHOLESKY_A] = own[PENCIL_B]}};
    launch.kernel.entry = ENTRY(cholesky_step);
    launch.mode = CHOLESKY_SYMMETRIC;
    launch.block = PENCIL_CHOLESKY_BLOCK;
    const teamla_work on_b = teamla_work_on(work, &renumbered);
    return teamla_enqueue_steps(&on_b, launch);
}

// The launch was fitted for the eigensolver's steps, which `solve` enqueues.
static tla_status enqueue_pencil(const teamla_work *work, teamla_launch launch,
                                 tla_status (*solve)(const teamla_work *, teamla_launch)) {
    teamla_launch own = launch;
    own.kernel.entry = ENTRY(generalized_step);
    TRY(factor_b(work, launch));
    for (int stage = PENCIL_LOAD; stage < PENCIL_RESTORE; stage++)
        TRY(teamla_enqueue_stage(work, own, stage, launch.parts, 0, 0));
    TRY(solve(work, launch));
    return teamla_enqueue_stage(work, own, PENCIL_RESTORE, launch.parts, 0, 0);
}

// Only a watchdog asks for these too, but the stages around Jacobi's have columns to share.
static teamla_fitness fit_pencil_jacobi_steps(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_fitness fitness = teamla_fit_jacobi_steps(problem, launch);
    teamla_fit_slices_of(problem, problem->sizes.n, launch);
    return fitness;
}

static tla_status enqueue_pencil_by_jacobi(const teamla_work *work, teamla_launch launch) {
    return enqueue_pencil(work, launch, teamla_enqueue_jacobi_steps);
}

static tla_status enqueue_pencil_by_division(const teamla_work *work, teamla_launch launch) {
    return enqueue_pencil(work, launch, teamla_enqueue_divide_steps);
}

#define PENCIL_TO_PAIRS                                                                                       \
    [EIGH_VALUES] = {"w", SHAPE(n, 1), WRITES, REALS}, [EIGH_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS}, \
    [EIGH_VECTORS] = {"v", SHAPE(n, n), WRITES | OPTIONAL, IN_PLACE_OF(PENCIL_A)},                            \
    [PENCIL_A] = {"a", SHAPE(n, n), READS}, [PENCIL_B] = {"b", SHAPE(n, n), READS},                           \
    [EIGH_A] = {"the reduced matrix", SHAPE(n, n), TEMPORARY},                                                \
    [PENCIL_FACTOR] = {"the factor", SHAPE(n, n), TEMPORARY},                                                 \
    [PENCIL_FACTOR_INFO] = {"the factor's info", SHAPE(1, 1), TEMPORARY, INTEGERS}

// Cholesky's factor, the reduction and a solve come with the eigensolver's.
static double pencil_flops(const teamla_sizes *s) { return 7 * cube(s->n) / 3 + eigh_flops(s); }

static const teamla_routine pencil_by_jacobi = {
    .parameters = {PENCIL_TO_PAIRS, [EIGH_UNWANTED_VECTORS] = {"the unwanted vectors", SHAPE(n, n), TEMPORARY},
                   [EIGH_WORK] = WORK(teamla_jacobi_work)},
    .methods = {BY_LANES(lane_generalized, teamla_fit_jacobi_lanes),
                BY_STEPS(jacobi_step, fit_pencil_jacobi_steps, enqueue_pencil_by_jacobi), BY_TEAM(generalized_jacobi)},
    .flops = jacobi_flops,
    .slowness = 4,
};

static const teamla_routine pencil_by_division = {
    .parameters = {PENCIL_TO_PAIRS, [EIGH_WORK] = WORK(teamla_tridiagonal_work)},
    .methods = {BY_STEPS(divide_step, teamla_fit_divide_steps, enqueue_pencil_by_division),
                BY_TEAM(generalized_divide)},
    .flops = pencil_flops,
    .slowness = 4,
};

static const teamla_routine *choose_pencils_method(const teamla_routine *routine, teamla_operands *operands) {
    (void)routine;
    return teamla_goes_by_jacobi(operands) ? &pencil_by_jacobi : &pencil_by_division;
}

static const teamla_routine pencil = {
    .parameters = {PENCIL_TO_PAIRS},
    .arguments = {PENCIL_A, PENCIL_B, EIGH_VALUES, EIGH_VECTORS, EIGH_INFO},
    .restate = choose_pencils_method,
    .flops = pencil_flops,
};

tla_status tla_eigh_generalized(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *w,
                                const tla_array *v, const tla_array *info, tla_eigh_method method) {
    TRY(teamla_check_eigh_method(__func__, method));
    return RUN(ctx, &pencil, {a, b, w, v, info}, (int)method);
}

const teamla_public_routine teamla_generalized_routines[] = {
    {"tla_eigh_generalized", &pencil},
    {NULL},
};
