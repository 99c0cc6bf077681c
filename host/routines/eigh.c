// The symmetric eigensolvers, and the generalised problem on top of them.
#include <teamla/kernels/batch/cholesky/job.h>
#include <teamla/kernels/batch/generalized/job.h>

#include "../core/run.h"

TEAMLA_ENTRY(eigh, jacobi);
TEAMLA_ENTRY(eigh, jacobi_step);
TEAMLA_GPU_ENTRY(eigh, jacobi_squads);
TEAMLA_LANE_ENTRY(eigh, lane_eigh, 2);
TEAMLA_ENTRY(eigh, divide);
TEAMLA_ENTRY(eigh, divide_step);
TEAMLA_LANE_ENTRY(generalized, lane_generalized, 0);
TEAMLA_ENTRY(generalized, generalized_jacobi);
TEAMLA_ENTRY(generalized, generalized_divide);
TEAMLA_ENTRY(generalized, generalized_step);
TEAMLA_ENTRY(cholesky, cholesky_step);

#define A_TO_PAIRS                                                                        \
    [EIGH_VALUES] = {"w", "n1", WRITES}, [EIGH_INFO] = {"info", "11", WRITES | INTEGERS}, \
    [EIGH_A] = {"a", "nn", READS}, [EIGH_VECTORS] = {"v", "nn", WRITES | OPTIONAL, IN_PLACE_OF(EIGH_A)}

enum {
    COLS_IF_LOOPS_ARE_CUT = 16,      // a team of 32 gets through Jacobi's method at n = 24
    REDUCTION_ROOM = 512,            // reals of local memory
    JACOBI_LAUNCH_PAIRS = 50000000,  // of entries that one launch rotates; a sum's step has at most n^2
    ITERATION_LAUNCH_ROTATIONS = 200000,
    USUAL_SWEEPS_A_ROW = 3,
    PENCIL_CHOLESKY_BLOCK = 64,  // columns of B for each launch
    GPU_SHARES_ROWS_FROM = 256,
    CPU_SHARES_ROWS_FROM = 2048,
    FORCED_SHARES_ROWS_FROM = 24  // so that tests reach both ways
};

static int64_t jacobi_work(const teamla_sizes *s) { return tla_eigh_work_size(s->n); }
static int64_t tridiagonal_work(const teamla_sizes *s) { return tla_eigh_tridiagonal_work_size(s->n); }

// Enqueues one stage, as job.h describes them.
static tla_status enqueue(const teamla_work *work, teamla_launch launch, int stage, int64_t parts, int step,
                          int block) {
    launch.mode = stage;
    launch.parts = parts;
    launch.step = step;
    launch.block = block;
    return teamla_enqueue(work, &launch);
}

static teamla_fitness fit_squads(const teamla_problem *problem, teamla_launch *launch) {
    const int64_t n = problem->sizes.n;
    if (!problem->cooperative || n == 0 || n > JACOBI_SQUAD_N) return UNFIT;
    launch->at_once = JACOBI_SQUADS;
    if (!problem->set_team_size) launch->team_size = (int64_t)JACOBI_SQUADS * JACOBI_SQUAD_N;
    launch->kernel.local_bytes = (JACOBI_SQUADS * JACOBI_SQUAD_ROOM + REDUCTION_ROOM) * real_bytes(problem);
    return PREFERRED;
}

// There is nothing to share, so only a watchdog asks for these.
static teamla_fitness fit_jacobi_steps(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, 0, launch);
}

// The host does not wait to learn how many sweeps are needed. The launches of the others return at once.
static tla_status enqueue_jacobi_steps(const teamla_work *work, teamla_launch launch) {
    const int64_t n = work->operands->sizes.n, end = 2 * n - 2;
    const int64_t sums = most(least(JACOBI_LAUNCH_PAIRS / most(n * n, 1), n), 1);
    TRY(enqueue(work, launch, JACOBI_BEGIN, 1, 0, 0));
    for (int sweep = 0; sweep < TLA_JACOBI_SWEEPS; sweep++) {
        TRY(enqueue(work, launch, JACOBI_CHECK, 1, 0, 0));
        for (int64_t sum = 1; sum < end; sum += sums)
            TRY(enqueue(work, launch, JACOBI_SWEEP, 1, (int)sum, (int)least(sums, end - sum)));
    }
    return enqueue(work, launch, JACOBI_FINISH, 1, 0, 0);
}

// The block is the number of rows left from which the parts share each row's product. Each reads its share of the
// triangle twice, where one part reads all of it once, and it takes two launches a row.
static teamla_fitness fit_divide_steps(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_fitness fitness = teamla_fit_steps(problem, launch);
    if (!is_cpu(problem->device)) {
        const int64_t units = problem->device->info.compute_units / problem->sizes.batch;
        launch->parts = most(launch->parts, least(units, problem->sizes.n / DIVIDE_PIECE));
    }
    launch->block = is_cpu(problem->device) ? CPU_SHARES_ROWS_FROM : GPU_SHARES_ROWS_FROM;
    if (launch->parts <= 2 && !problem->device->has_watchdog) launch->block = TLA_MAX_N + 1;
    if (problem->shape_is_set) launch->block = FORCED_SHARES_ROWS_FROM;
    return problem->sizes.n > 0 ? fitness : UNFIT;
}

static tla_status enqueue_reduction(const teamla_work *work, teamla_launch launch, int n) {
    TRY(enqueue(work, launch, DIVIDE_LOAD, launch.parts, 0, 0));
    TRY(enqueue(work, launch, DIVIDE_ACCEPT, 1, (int)launch.parts, 0));
    TRY(enqueue(work, launch, DIVIDE_SCALE, launch.parts, 0, 0));
    for (int panel = 0; panel < tla_tridiagonal_panels(n); panel++) {
        const int first = panel * TLA_TRIDIAGONAL_PANEL, end = tla_min(first + TLA_TRIDIAGONAL_PANEL, n - 1);
        if (n - first >= launch.block) {
            for (int row = first; row < end; row++) {
                TRY(enqueue(work, launch, DIVIDE_ROW, 1, row, panel));
                TRY(enqueue(work, launch, DIVIDE_MULTIPLY, launch.parts, row, 0));
            }
            TRY(enqueue(work, launch, DIVIDE_ROW, 1, end, panel));
        } else {
            TRY(enqueue(work, launch, DIVIDE_PANEL, 1, panel, 0));
        }
        TRY(enqueue(work, launch, DIVIDE_UPDATE, launch.parts, panel, 0));
    }
    return TLA_OK;
}

// The host does not wait to learn whether the matrix is graded, or how many rounds that takes. Under a watchdog, the
// launches are short for as many as it usually does, and the last has all that it may.
static tla_status enqueue_iteration(const teamla_work *work, teamla_launch launch, int n) {
    const int rounds = ITERATION_LAUNCH_ROTATIONS / (TLA_LOGGED_SWEEPS * n);
    const int usual = work->runner->device.has_watchdog ? USUAL_SWEEPS_A_ROW * n / TLA_LOGGED_SWEEPS : 0;
    for (int done = rounds; done < usual; done += rounds) TRY(enqueue(work, launch, DIVIDE_ITERATE, 1, rounds, 0));
    return enqueue(work, launch, DIVIDE_ITERATE, 1, tla_iteration_rounds(n), 0);
}

static tla_status enqueue_divide_steps(const teamla_work *work, teamla_launch launch) {
    const int n = (int)work->operands->sizes.n, levels = tla_merge_levels(n);
    TRY(enqueue_reduction(work, launch, n));
    TRY(enqueue(work, launch, DIVIDE_LEAVES, 1, 0, 0));
    for (int level = 0; level < levels; level++) {
        const int64_t merges = 1 << (levels - 1 - level), each = ceil_div(launch.parts, merges);
        TRY(enqueue(work, launch, DIVIDE_DEFLATE, merges, level, 1));
        for (int stage = DIVIDE_SOLVE; stage <= DIVIDE_COMBINE; stage++)
            TRY(enqueue(work, launch, stage, merges * each, level, (int)each));
    }
    TRY(enqueue_iteration(work, launch, n));
    TRY(enqueue(work, launch, DIVIDE_SORT, 1, 0, 0));
    if (!work->operands->arrays[EIGH_VECTORS].type) return TLA_OK;

    TRY(enqueue(work, launch, DIVIDE_GATHER, launch.parts, 0, 0));
    for (int done = 0; done < tla_reflector_blocks(n); done++)
        TRY(enqueue(work, launch, DIVIDE_REFLECT, launch.parts, done, 0));
    return enqueue(work, launch, DIVIDE_DELIVER, launch.parts, 0, 0);
}

static const teamla_routine jacobi = {
    .parameters = {A_TO_PAIRS, [EIGH_UNWANTED_VECTORS] = {"the unwanted vectors", "nn", TEMPORARY},
                   [EIGH_WORK] = {"the scratch", .role = TEMPORARY, .size = jacobi_work}},
    .methods = {BY_LANES(&lane_eigh_entry, teamla_fit_lanes),
                BY_STEPS(&jacobi_step_entry, fit_jacobi_steps, enqueue_jacobi_steps),
                {TLA_LAUNCH_TEAM, &jacobi_squads_entry, fit_squads, .needs_no_temporaries = true},
                BY_TEAM(&jacobi_entry)},
    .cubic_cost = 100,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

static const teamla_routine tridiagonal = {
    .parameters = {A_TO_PAIRS, [EIGH_WORK] = {"the scratch", .role = TEMPORARY, .size = tridiagonal_work}},
    .methods = {BY_STEPS(&divide_step_entry, fit_divide_steps, enqueue_divide_steps), BY_TEAM(&divide_entry)},
    .cubic_cost = 10,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

static tla_status check_method(const char *name, tla_eigh_method method) {
    if ((unsigned)method <= TLA_EIGH_TRIDIAGONAL) return TLA_OK;
    return REFUSE("%s: method is %d, which is no tla_eigh_method", name, (int)method);
}

// The call's mode is its method.
static bool goes_by_jacobi(const teamla_operands *operands) {
    return operands->mode == TLA_EIGH_JACOBI ||
           (operands->mode == TLA_EIGH_AUTO && operands->sizes.n <= TLA_EIGH_JACOBI_MAX_N);
}

static const teamla_routine *choose_method(const teamla_routine *routine, teamla_operands *operands) {
    (void)routine;
    return goes_by_jacobi(operands) ? &jacobi : &tridiagonal;
}

static const teamla_routine eigh = {.parameters = {A_TO_PAIRS}, .restate = choose_method};

tla_status tla_eigh(tla_context *ctx, const tla_array *a, const tla_array *w, const tla_array *v, const tla_array *info,
                    tla_eigh_method method) {
    TRY(check_method(__func__, method));
    return teamla_run(ctx, (teamla_call){__func__,
                                         &eigh,
                                         {[EIGH_VALUES] = w, [EIGH_INFO] = info, [EIGH_A] = a, [EIGH_VECTORS] = v},
                                         (int)method});
}

// Cholesky's own steps factor B, under the numbers that they know their operands by.
static tla_status factor_b(const teamla_work *work, teamla_launch launch) {
    const tla_array *own = work->operands->arrays;
    const teamla_operands renumbered = {work->operands->type,
                                        work->operands->sizes,
                                        {[CHOLESKY_FACTOR] = own[PENCIL_FACTOR],
                                         [CHOLESKY_INFO] = own[PENCIL_FACTOR_INFO],
                                         [CHOLESKY_A] = own[PENCIL_B]}};
    launch.kernel.entry = &cholesky_step_entry;
    launch.mode = CHOLESKY_SYMMETRIC;
    launch.block = PENCIL_CHOLESKY_BLOCK;
    const teamla_work on_b = teamla_work_on(work, &renumbered);
    return teamla_enqueue_steps(&on_b, launch);
}

// The launch was fitted for the eigensolver's steps, which `solve` enqueues.
static tla_status enqueue_pencil(const teamla_work *work, teamla_launch launch,
                                 tla_status (*solve)(const teamla_work *, teamla_launch)) {
    teamla_launch own = launch;
    own.kernel.entry = &generalized_step_entry;
    TRY(factor_b(work, launch));
    for (int stage = PENCIL_LOAD; stage < PENCIL_RESTORE; stage++) TRY(enqueue(work, own, stage, launch.parts, 0, 0));
    TRY(solve(work, launch));
    return enqueue(work, own, PENCIL_RESTORE, launch.parts, 0, 0);
}

// Only a watchdog asks for these too, but the stages around Jacobi's have columns to share.
static teamla_fitness fit_pencil_jacobi_steps(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_fitness fitness = fit_jacobi_steps(problem, launch);
    teamla_fit_slices_of(problem, problem->sizes.n, launch);
    return fitness;
}

static tla_status enqueue_pencil_by_jacobi(const teamla_work *work, teamla_launch launch) {
    return enqueue_pencil(work, launch, enqueue_jacobi_steps);
}

static tla_status enqueue_pencil_by_division(const teamla_work *work, teamla_launch launch) {
    return enqueue_pencil(work, launch, enqueue_divide_steps);
}

#define PENCIL_TO_PAIRS                                                                                      \
    [EIGH_VALUES] = {"w", "n1", WRITES}, [EIGH_INFO] = {"info", "11", WRITES | INTEGERS},                    \
    [EIGH_VECTORS] = {"v", "nn", WRITES | OPTIONAL, IN_PLACE_OF(PENCIL_A)}, [PENCIL_A] = {"a", "nn", READS}, \
    [PENCIL_B] = {"b", "nn", READS}, [EIGH_A] = {"the reduced matrix", "nn", TEMPORARY},                     \
    [PENCIL_FACTOR] = {"the factor", "nn", TEMPORARY},                                                       \
    [PENCIL_FACTOR_INFO] = {"the factor's info", "11", TEMPORARY | INTEGERS}

static const teamla_routine pencil_by_jacobi = {
    .parameters = {PENCIL_TO_PAIRS, [EIGH_UNWANTED_VECTORS] = {"the unwanted vectors", "nn", TEMPORARY},
                   [EIGH_WORK] = WORK(jacobi_work)},
    .methods = {BY_LANES(&lane_generalized_entry, teamla_fit_lanes),
                BY_STEPS(&jacobi_step_entry, fit_pencil_jacobi_steps, enqueue_pencil_by_jacobi),
                BY_TEAM(&generalized_jacobi_entry)},
    .cubic_cost = 100,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

static const teamla_routine pencil_by_division = {
    .parameters = {PENCIL_TO_PAIRS, [EIGH_WORK] = WORK(tridiagonal_work)},
    .methods = {BY_STEPS(&divide_step_entry, fit_divide_steps, enqueue_pencil_by_division),
                BY_TEAM(&generalized_divide_entry)},
    .cubic_cost = 13,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

static const teamla_routine *choose_pencils_method(const teamla_routine *routine, teamla_operands *operands) {
    (void)routine;
    return goes_by_jacobi(operands) ? &pencil_by_jacobi : &pencil_by_division;
}

static const teamla_routine pencil = {.parameters = {PENCIL_TO_PAIRS}, .restate = choose_pencils_method};

tla_status tla_eigh_generalized(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *w,
                                const tla_array *v, const tla_array *info, tla_eigh_method method) {
    TRY(check_method(__func__, method));
    return teamla_run(
        ctx, (teamla_call){__func__,
                           &pencil,
                           {[EIGH_VALUES] = w, [EIGH_INFO] = info, [EIGH_VECTORS] = v, [PENCIL_A] = a, [PENCIL_B] = b},
                           (int)method});
}
