// The symmetric eigensolvers and their gradient.
#include "../../host/core/run.h"

#include "../../host/core/progress.h"
#include "methods.h"
#include "routines.h"

TEAMLA_ENTRY(eigh, jacobi);
TEAMLA_ENTRY(eigh, jacobi_step);
TEAMLA_GPU_ENTRY(eigh, jacobi_subteams);
TEAMLA_LANE_ENTRY(eigh, lane_eigh, 2);
TEAMLA_ENTRY(eigh, divide);
TEAMLA_ENTRY(eigh, divide_step);
TEAMLA_ENTRY(eigh, triplets_backward);
TEAMLA_LANE_ENTRY(eigh, lane_triplets_backward, 0);

#define A_TO_PAIRS                                                                                            \
    [EIGH_VALUES] = {"w", SHAPE(n, 1), WRITES, REALS}, [EIGH_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS}, \
    [EIGH_A] = {"a", SHAPE(n, n), READS}, [EIGH_VECTORS] = {"v", SHAPE(n, n), WRITES | OPTIONAL, IN_PLACE_OF(EIGH_A)}

enum {
    REDUCTION_SCRATCH = 512,         // reals of local memory
    JACOBI_LAUNCH_PAIRS = 50000000,  // of entries that one launch rotates; a sum's step has at most n^2
    ITERATION_LAUNCH_ROTATIONS = 200000,
    USUAL_SWEEPS_A_ROW = 3,
    GPU_SHARES_ROWS_FROM = 256,
    CPU_SHARES_ROWS_FROM = 2048,
    FORCED_SHARES_ROWS_FROM = 24  // so that tests reach both ways
};

int64_t teamla_jacobi_work(const teamla_sizes *s) { return tla_eigh_work_size(s->n); }
int64_t teamla_tridiagonal_work(const teamla_sizes *s) { return tla_eigh_tridiagonal_work_size(s->n); }

// A GPU's complex lanes spill above TLA_COMPLEX_UNROLLED_N, but are still quicker than teams.
teamla_fitness teamla_fit_jacobi_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const int64_t n = problem->sizes.n;
    if (!problem->cooperative || n > TLA_LANE_UNROLLED_N) return teamla_fit_lanes(problem, launch);
    teamla_problem smaller = *problem;
    smaller.sizes.n = least(n, TLA_COMPLEX_UNROLLED_N);
    const teamla_fitness fitness = teamla_fit_lanes(&smaller, launch);
    launch->kernel.n = n;
    return fitness;
}

teamla_fitness teamla_fit_subteams(const teamla_problem *problem, teamla_launch *launch) {
    const int64_t n = problem->sizes.n;
    if (!problem->cooperative || n == 0 || n > JACOBI_SUBTEAM_N) return UNFIT;
    launch->at_once = JACOBI_SUBTEAMS;
    if (!problem->set_team_size) launch->team_size = (int64_t)JACOBI_SUBTEAMS * JACOBI_SUBTEAM_N;
    const int64_t reduction = REDUCTION_SCRATCH / parts_of(problem->operands->type);
    launch->kernel.local_bytes = (JACOBI_SUBTEAMS * JACOBI_SUBTEAM_SCRATCH + reduction) * entry_bytes(problem);
    return PREFERRED;
}

// There is nothing to share, so only a watchdog asks for these.
teamla_fitness teamla_fit_jacobi_steps(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, 0, launch);
}

// The host does not wait to learn how many sweeps are needed. The launches of the others return at once.
tla_status teamla_enqueue_jacobi_steps(const teamla_work *work, teamla_launch launch) {
    const int64_t n = work->operands->sizes.n, end = 2 * n - 2;
    const int64_t sums = most(least(JACOBI_LAUNCH_PAIRS / most(n * n, 1), n), 1);
    TRY(teamla_enqueue_stage(work, launch, JACOBI_BEGIN, 1, 0, 0));
    for (int sweep = 0; sweep < TLA_JACOBI_SWEEPS; sweep++) {
        TRY(teamla_enqueue_stage(work, launch, JACOBI_CHECK, 1, 0, 0));
        for (int64_t sum = 1; sum < end; sum += sums)
            TRY(teamla_enqueue_stage(work, launch, JACOBI_SWEEP, 1, (int)sum, (int)least(sums, end - sum)));
    }
    return teamla_enqueue_stage(work, launch, JACOBI_FINISH, 1, 0, 0);
}

// The block is the number of rows left from which the parts share each row's product. Each reads its share of the
// triangle twice, where one part reads all of it once, and it takes two launches a row.
teamla_fitness teamla_fit_divide_steps(const teamla_problem *problem, teamla_launch *launch) {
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
    TRY(teamla_enqueue_stage(work, launch, DIVIDE_LOAD, launch.parts, 0, 0));
    TRY(teamla_enqueue_stage(work, launch, DIVIDE_ACCEPT, 1, (int)launch.parts, 0));
    TRY(teamla_enqueue_stage(work, launch, DIVIDE_SCALE, launch.parts, 0, 0));
    for (int panel = 0; panel < tla_tridiagonal_panels(n); panel++) {
        const int first = panel * TLA_TRIDIAGONAL_PANEL, end = tla_min(first + TLA_TRIDIAGONAL_PANEL, n - 1);
        if (n - first >= launch.block) {
            for (int row = first; row < end; row++) {
                TRY(teamla_enqueue_stage(work, launch, DIVIDE_ROW, 1, row, panel));
                TRY(teamla_enqueue_stage(work, launch, DIVIDE_MULTIPLY, launch.parts, row, 0));
            }
            TRY(teamla_enqueue_stage(work, launch, DIVIDE_ROW, 1, end, panel));
        } else {
            TRY(teamla_enqueue_stage(work, launch, DIVIDE_PANEL, 1, panel, 0));
        }
        TRY(teamla_enqueue_stage(work, launch, DIVIDE_UPDATE, launch.parts, panel, 0));
    }
    return TLA_OK;
}

// The host does not wait to learn whether the matrix is graded, or how many rounds that takes. Where it matters, the
// launches are short for as many as it usually does, and the last has all that it may.
teamla_rounds teamla_rounds_for(const teamla_work *work, int n) {
    const bool must_end = work->runner->device.has_watchdog || reports_progress(work->runner);
    return (teamla_rounds){ITERATION_LAUNCH_ROTATIONS / (TLA_LOGGED_SWEEPS * n),
                           must_end ? USUAL_SWEEPS_A_ROW * n / TLA_LOGGED_SWEEPS : 0};
}

static tla_status enqueue_iteration(const teamla_work *work, teamla_launch launch, int n) {
    const teamla_rounds rounds = teamla_rounds_for(work, n);
    for (int done = rounds.each; done < rounds.usual; done += rounds.each)
        TRY(teamla_enqueue_stage(work, launch, DIVIDE_ITERATE, 1, rounds.each, 0));
    return teamla_enqueue_stage(work, launch, DIVIDE_ITERATE, 1, tla_iteration_rounds(n), 0);
}

tla_status teamla_enqueue_divide_steps(const teamla_work *work, teamla_launch launch) {
    const int n = (int)work->operands->sizes.n, levels = tla_merge_levels(n);
    TRY(enqueue_reduction(work, launch, n));
    TRY(teamla_enqueue_stage(work, launch, DIVIDE_LEAVES, 1, 0, 0));
    for (int level = 0; level < levels; level++) {
        const int64_t merges = 1 << (levels - 1 - level), each = ceil_div(launch.parts, merges);
        TRY(teamla_enqueue_stage(work, launch, DIVIDE_DEFLATE, merges, level, 1));
        for (int stage = DIVIDE_SOLVE; stage <= DIVIDE_COMBINE; stage++)
            TRY(teamla_enqueue_stage(work, launch, stage, merges * each, level, (int)each));
    }
    TRY(enqueue_iteration(work, launch, n));
    TRY(teamla_enqueue_stage(work, launch, DIVIDE_SORT, 1, 0, 0));
    if (!work->operands->arrays[EIGH_VECTORS].type) return TLA_OK;

    TRY(teamla_enqueue_stage(work, launch, DIVIDE_GATHER, launch.parts, 0, 0));
    for (int done = 0; done < tla_reflector_blocks(n, !is_complex(work->operands->type)); done++)
        TRY(teamla_enqueue_stage(work, launch, DIVIDE_REFLECT, launch.parts, done, 0));
    return teamla_enqueue_stage(work, launch, DIVIDE_DELIVER, launch.parts, 0, 0);
}

static const teamla_routine jacobi = {
    .parameters = {A_TO_PAIRS, [EIGH_UNWANTED_VECTORS] = {"the unwanted vectors", SHAPE(n, n), TEMPORARY},
                   [EIGH_WORK] = WORK(teamla_jacobi_work)},
    .methods = {BY_LANES(lane_eigh, teamla_fit_jacobi_lanes),
                BY_STEPS(jacobi_step, teamla_fit_jacobi_steps, teamla_enqueue_jacobi_steps),
                BY_TEAM(jacobi_subteams, teamla_fit_subteams, .needs_no_temporaries = true), BY_TEAM(jacobi)},
    .flops = jacobi_flops,
    .slowness = 4,
};

static const teamla_routine tridiagonal = {
    .parameters = {A_TO_PAIRS, [EIGH_WORK] = WORK(teamla_tridiagonal_work)},
    .methods = {BY_STEPS(divide_step, teamla_fit_divide_steps, teamla_enqueue_divide_steps), BY_TEAM(divide)},
    .flops = eigh_flops,
    .slowness = 5,
};

tla_status teamla_check_eigh_method(const char *name, tla_eigh_method method) {
    if ((unsigned)method <= TLA_EIGH_TRIDIAGONAL) return TLA_OK;
    return REFUSE("%s: method is %d, which is no tla_eigh_method", name, (int)method);
}

// The call's mode is its method.
bool teamla_goes_by_jacobi(const teamla_operands *operands) {
    return operands->mode == TLA_EIGH_JACOBI ||
           (operands->mode == TLA_EIGH_AUTO && operands->sizes.n <= TLA_EIGH_JACOBI_MAX_N);
}

static const teamla_routine *choose_method(const teamla_routine *routine, teamla_operands *operands) {
    (void)routine;
    return teamla_goes_by_jacobi(operands) ? &jacobi : &tridiagonal;
}

static const teamla_routine eigh = {
    .parameters = {A_TO_PAIRS},
    .arguments = {EIGH_A, EIGH_VALUES, EIGH_VECTORS, EIGH_INFO},
    .restate = choose_method,
    .flops = eigh_flops,
};

tla_status tla_eigh(tla_context *ctx, const tla_array *a, const tla_array *w, const tla_array *v, const tla_array *info,
                    tla_eigh_method method) {
    TRY(teamla_check_eigh_method(__func__, method));
    return RUN(ctx, &eigh, {a, w, v, info}, (int)method);
}

enum { LANES_UP_TO = 16 };  // beyond this, a team's products are quicker

static int64_t eigh_work(const teamla_sizes *s) { return tla_eigh_backward_work_size(s->n); }

// On a CPU, lanes are quicker than a team to build and to run, even for one matrix.
teamla_fitness teamla_fit_triplet_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const int64_t m = most(problem->sizes.m, problem->sizes.n), r = least(problem->sizes.m, problem->sizes.n);
    const teamla_fitness fitness = teamla_fit_lane_scratch(problem, r, SPECTRAL_SCRATCH(m, r), launch);
    if (fitness == UNFIT || problem->cooperative) return fitness;
    return r <= LANES_UP_TO || (launch->mode & SPECTRAL_OF) == TLA_OF_POLAR ? PREFERRED : POSSIBLE;
}

teamla_fitness teamla_fit_triplet_steps(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, least(problem->sizes.m, problem->sizes.n), launch);
}

// Neither projection needs the other, so they share a launch.
tla_status teamla_enqueue_triplet_steps(const teamla_work *work, teamla_launch launch) {
    for (launch.step = 0; launch.step < TLA_TRIPLET_STEPS; launch.step += launch.block) {
        launch.block = launch.step == TLA_PROJECT_U ? 2 : 1;
        TRY(teamla_enqueue(work, &launch));
    }
    return TLA_OK;
}

teamla_fitness teamla_fit_triplet_team(const teamla_problem *problem, teamla_launch *launch) {
    (void)problem;
    launch->block = TLA_TRIPLET_STEPS;
    return PREFERRED;
}

static double gradient_flops(const teamla_sizes *s) { return 6 * cube(s->n); }  // three products

static const teamla_routine eigh_backward = {
    .parameters = {DA(SHAPE(n, n)), RESULT(U, "v", SHAPE(n, n), ENTRIES),
                   RESULT(S, "w", SHAPE(n, 1), REALS), [SPECTRAL_WORK] = WORK(eigh_work)},
    .arguments = {SPECTRAL_S, SPECTRAL_U, SPECTRAL_DS, SPECTRAL_DU, SPECTRAL_DA},
    .methods = {TRIPLET_METHODS},
    .flops = gradient_flops,
    .slowness = 2,
};

tla_status tla_eigh_backward(tla_context *ctx, const tla_array *w, const tla_array *v, const tla_array *dw,
                             const tla_array *dv, const tla_array *da) {
    return RUN(ctx, &eigh_backward, {w, v, dw, dv, da}, TLA_OF_EIGH);
}

tla_status tla_eigh_backward_invariant(tla_context *ctx, const tla_array *w, const tla_array *v, const tla_array *dw,
                                       const tla_array *dv, const tla_array *da) {
    return RUN(ctx, &eigh_backward, {w, v, dw, dv, da}, TLA_OF_EIGH | SPECTRAL_INVARIANT);
}

const teamla_public_routine teamla_eigh_routines[] = {
    {"tla_eigh", &eigh},
    {"tla_eigh_backward", &eigh_backward},
    {"tla_eigh_backward_invariant", &eigh_backward},
    {NULL},
};
