// The symmetric eigensolvers.
#include <teamla/kernels/batch/eigh/job.h>

#include "../runtime/run.h"

TEAMLA_ENTRY(eigh, jacobi);
TEAMLA_ENTRY(eigh, jacobi_step);
TEAMLA_DEVICE_ENTRY(eigh, jacobi_squads);
TEAMLA_LANE_ENTRY(eigh, lane_eigh);
TEAMLA_ENTRY(eigh, divide);
TEAMLA_ENTRY(eigh, divide_step);

#define A_TO_PAIRS                                                                        \
    [EIGH_VALUES] = {"w", "n1", WRITES}, [EIGH_INFO] = {"info", "11", WRITES | INTEGERS}, \
    [EIGH_A] = {"a", "nn", READS}, [EIGH_VECTORS] = {"v", "nn", WRITES | OPTIONAL, IN_PLACE_OF(EIGH_A)}

enum {
    COLS_IF_LOOPS_ARE_CUT = 16,      // a team of 32 gets through Jacobi's method at n = 24
    REDUCTION_ROOM = 512,            // reals of local memory
    JACOBI_LAUNCH_PAIRS = 50000000,  // of entries that one launch rotates; a sum's step has at most n^2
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

static const teamla_routine *choose_method(const teamla_routine *routine, teamla_operands *operands) {
    (void)routine;
    return operands->sizes.n <= TLA_EIGH_JACOBI_MAX_N ? &jacobi : &tridiagonal;
}

static const teamla_routine either = {.parameters = {A_TO_PAIRS}, .restate = choose_method};

tla_status tla_eigh(tla_context *ctx, const tla_array *a, const tla_array *w, const tla_array *v, const tla_array *info,
                    tla_eigh_method method) {
    if ((unsigned)method > TLA_EIGH_TRIDIAGONAL)
        return REFUSE("%s: method is %d, which is no tla_eigh_method", __func__, (int)method);
    const teamla_routine *routine = method == TLA_EIGH_AUTO     ? &either
                                    : method == TLA_EIGH_JACOBI ? &jacobi
                                                                : &tridiagonal;
    return teamla_run(
        ctx,
        (teamla_call){__func__, routine, {[EIGH_VALUES] = w, [EIGH_INFO] = info, [EIGH_A] = a, [EIGH_VECTORS] = v}});
}
