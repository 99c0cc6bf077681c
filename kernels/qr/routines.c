// QR and least squares.
#include "../../host/core/run.h"

#include "routines.h"

TEAMLA_ENTRY(qr, qr);
TEAMLA_ENTRY(qr, qr_solve);
TEAMLA_ENTRY(qr, qr_gram_solve);
TEAMLA_ENTRY(qr, lstsq);
TEAMLA_LANE_ENTRY(qr, lane_qr, 8);
TEAMLA_LANE_ENTRY(qr, lane_lstsq, 8);
TEAMLA_ENTRY(qr, qr_step);
TEAMLA_ENTRY(qr, qr_pivoted);
TEAMLA_ENTRY(qr, qr_apply);
TEAMLA_ENTRY(qr, qr_q);
TEAMLA_LANE_ENTRY(qr, lane_qr_pivoted, 0);
TEAMLA_LANE_ENTRY(qr, lane_q, 0);
TEAMLA_ENTRY(qr, lstsq_backward);
TEAMLA_ENTRY(qr, fit_backward);
TEAMLA_LANE_ENTRY(qr, lane_lstsq_backward, 6);
TEAMLA_GPU_ENTRY(qr, subgroup_qr);
TEAMLA_GPU_ENTRY(qr, subgroup_qr_solve);
TEAMLA_GPU_ENTRY(qr, subgroup_qr_gram_solve);
TEAMLA_GPU_ENTRY(qr, subgroup_lstsq);

#define FACTOR(role, limit)                                                                                          \
    [QR_FACTOR] = {"f->a", "mn", (role) | (limit), IN_PLACE_OF(QR_A)}, [QR_TAU] = {"f->tau", "d1", (role) | PACKED}, \
    [QR_INFO] = {"f->info", "11", (role) | INTEGERS}
#define ARRAYS_OF(f) [QR_FACTOR] = MEMBER(f, a), [QR_TAU] = MEMBER(f, tau), [QR_INFO] = MEMBER(f, info)
#define B_TO_X                                                                    \
    [QR_B] = {"b", "mk", READS}, [QR_X] = {"x", "nk", WRITES, IN_PLACE_OF(QR_B)}, \
    [QR_B_COPY] = {"the copy of b", "mk", TEMPORARY}
#define LARGEST(role) [QR_LARGEST] = {"the scales of the columns", "n3", role}
#define PROBES [QR_LARGEST] = WORK(probes_work)

static int64_t probes_work(const teamla_sizes *s) { return QR_PROBES_WORK(s->n) * s->k + 1; }

static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->sizes.m < problem->sizes.n) return UNFIT;
    const teamla_fitness fitness = teamla_fit_steps(problem, launch);
    launch->block = problem->sizes.n >= 1536 ? 2 * TLA_QR_BLOCK : TLA_QR_BLOCK;
    return fitness;
}

// While blocks are only a panel wide, a team spends much of its time waiting for a panel's sums. So where the batch
// fills a GPU, teams of half the size, and twice as many, finish sooner.
static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    enum { SMALLEST_TEAM = 64, UNIT_WORK_ITEMS = 512 };
    const teamla_sizes *s = &problem->sizes;
    const int64_t halved = launch->team_size / 2;
    const bool fills = s->batch >= UNIT_WORK_ITEMS * problem->device->info.compute_units / most(halved, 1);
    if (!problem->set_team_size && halved >= SMALLEST_TEAM && s->m * s->n <= TLA_QR_SMALL && fills)
        launch->team_size = halved;
    return PREFERRED;
}

// A cooperative lane has one tile and one panel, and a CPU runs a large team of them out of stack.
static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    if (problem->cooperative)
        return s->m > TLA_SUM_TILE || problem->set_team_size > 256 ? UNFIT : teamla_fit_lanes(problem, launch);
    if (s->m * (s->n + s->k) > QR_LANE_ENTRIES) return UNFIT;
    launch->kernel.local_bytes = QR_LANE_BYTES;
    const teamla_fitness fitness = teamla_fit_lanes(problem, launch);
    if (!launch->kernel.defines[3].value) launch->kernel.defines[0].value = 0;  // n alone repays no build
    return fitness;
}

// Lanes that are built for a problem so small that registers hold it. On a GPU, only these are quicker than subgroups.
static teamla_fitness fit_registers(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    if (problem->set_team_size || s->m > TLA_LANE_UNROLLED_N || s->k > 1) return UNFIT;
    if (!problem->cooperative && (s->m != s->n || !teamla_has_sized_lanes(problem, launch))) return UNFIT;
    launch->kernel.defines[3] = (teamla_define){"TLA_M", s->m};
    return fit_lanes(problem, launch);
}

// For the factor alone, a GPU's subgroups are quicker at every size.
static teamla_fitness fit_lanes_of_qr(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->cooperative) return UNFIT;
    const teamla_fitness in_registers = fit_registers(problem, launch);
    return in_registers == UNFIT ? fit_lanes(problem, launch) : in_registers;
}

// A work-item for each column, whose registers hold one tile of rows.
static teamla_fitness fit_subgroups_with(const teamla_problem *problem, int64_t rows, teamla_launch *launch) {
    if (rows > TLA_SUM_TILE || rows < problem->sizes.n || teamla_fit_subgroups(problem, launch) == UNFIT) return UNFIT;
    const int64_t size = launch->team_size / launch->at_once;
    int64_t height = size;
    while (height < rows) height *= 2;
    const int64_t bytes = launch->at_once * QR_SUBGROUP_SCRATCH(height, size) * real_bytes(problem);
    launch->kernel.defines[1] = (teamla_define){"QR_HEIGHT", height};
    launch->kernel.local_bytes = ceil_div(bytes, 64) * 64;
    return PREFERRED;
}

static teamla_fitness fit_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    return fit_subgroups_with(problem, problem->sizes.m, launch);
}

static teamla_fitness fit_subgroups_of_r(const teamla_problem *problem, teamla_launch *launch) {
    return fit_subgroups_with(problem, problem->sizes.n, launch);
}

static const teamla_routine qr = {
    .parameters = {FACTOR(WRITES, 0), [QR_A] = {"a", "mn", READS}, LARGEST(TEMPORARY)},
    .methods = {BY_LANES(&lane_qr_entry, fit_lanes_of_qr),
                BY_LANES(&subgroup_qr_entry, fit_subgroups),
                BY_STEPS(&qr_step_entry, fit_steps, teamla_enqueue_steps),
                {TLA_LAUNCH_TEAM, &qr_entry, fit_team}},
    .cubic_cost = 2,
};

tla_status tla_qr(tla_context *ctx, const tla_qr_factor *f, const tla_array *a) {
    return teamla_run(ctx, (teamla_call){__func__, &qr, {ARRAYS_OF(f), [QR_A] = a}});
}

static int64_t pivoted_work(const teamla_sizes *s) { return tla_qr_pivoted_work_size(s->n); }

static teamla_fitness fit_scratch(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    return teamla_fit_lane_scratch(problem, s->n, s->m * (s->n + s->k) + s->n, launch);
}

static const teamla_routine qr_pivoted = {
    .parameters = {FACTOR(WRITES, 0), [QR_A] = {"a", "mn", READS}, [QR_ORDER] = {"order", "n1", WRITES | INDICES},
                   [QR_LARGEST] = WORK(pivoted_work)},
    .methods = {BY_LANES(&lane_qr_pivoted_entry, fit_scratch), BY_TEAM(&qr_pivoted_entry)},
    .cubic_cost = 4,
};

tla_status tla_qr_pivoted(tla_context *ctx, const tla_qr_factor *f, const tla_array *order, const tla_array *a) {
    return teamla_run(ctx, (teamla_call){__func__, &qr_pivoted, {ARRAYS_OF(f), [QR_A] = a, [QR_ORDER] = order}});
}

static const teamla_routine qr_apply = {
    .parameters = {FACTOR(READS, 0), [QR_B] = {"b", "mk", READS}, [QR_X] = {"x", "mk", WRITES, IN_PLACE_OF(QR_B)}},
    .methods = {BY_LANES(&lane_q_entry, fit_scratch), BY_SLICES(&qr_apply_entry, teamla_fit_slices),
                BY_TEAM(&qr_apply_entry)},
};

tla_status tla_qr_apply(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x,
                        int transposed) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &qr_apply,
                                         {ARRAYS_OF(f), [QR_B] = b, [QR_X] = x},
                                         transposed ? QR_TIMES_TRANSPOSE : QR_TIMES_Q});
}

static const teamla_routine qr_q = {
    .parameters = {FACTOR(READS, 0), [QR_X] = {"q", "mk", WRITES | TALL}},
    .methods = {BY_LANES(&lane_q_entry, fit_scratch), BY_TEAM(&qr_q_entry)},
};

tla_status tla_qr_q(tla_context *ctx, const tla_qr_factor *f, const tla_array *q) {
    return teamla_run(ctx, (teamla_call){__func__, &qr_q, {ARRAYS_OF(f), [QR_X] = q}, QR_FORM_Q});
}

static const teamla_routine qr_solve = {
    .parameters = {FACTOR(READS, TALL), B_TO_X, PROBES},
    .methods = {BY_LANES(&subgroup_qr_solve_entry, fit_subgroups), BY_SLICES(&qr_solve_entry, teamla_fit_slices),
                BY_TEAM(&qr_solve_entry)},
};

tla_status tla_qr_solve(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x) {
    return teamla_run(ctx, (teamla_call){__func__, &qr_solve, {ARRAYS_OF(f), [QR_B] = b, [QR_X] = x}});
}

static const teamla_routine qr_gram_solve = {
    .parameters = {FACTOR(READS, TALL), [QR_B] = {"b", "nk", READS}, [QR_X] = {"x", "nk", WRITES, IN_PLACE_OF(QR_B)},
                   PROBES},
    .methods = {BY_LANES(&subgroup_qr_gram_solve_entry, fit_subgroups_of_r),
                BY_SLICES(&qr_gram_solve_entry, teamla_fit_slices), BY_TEAM(&qr_gram_solve_entry)},
};

tla_status tla_qr_gram_solve(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x) {
    return teamla_run(ctx, (teamla_call){__func__, &qr_gram_solve, {ARRAYS_OF(f), [QR_B] = b, [QR_X] = x}});
}

static tla_status factor_and_solve(const teamla_work *work, teamla_launch launch) {
    TRY(teamla_enqueue_steps(work, launch));
    launch.kernel = (teamla_variant){&qr_solve_entry};
    return teamla_enqueue(work, &launch);
}

// The stages of least squares. They pass on the factor of A with its columns balanced, and the scales of those.
static const teamla_routine balanced_qr = {
    .parameters = {FACTOR(WRITES, TALL), [QR_A] = {"a", "mn", READS}, LARGEST(WRITES)},
    .methods = {BY_STEPS(&qr_step_entry, fit_steps, teamla_enqueue_steps), BY_TEAM(&qr_entry)},
    .cubic_cost = 2,
};

static const teamla_routine balanced_solve = {
    .parameters = {FACTOR(READS, TALL), B_TO_X, LARGEST(READS)},
    .methods = {BY_LANES(&subgroup_qr_solve_entry, fit_subgroups), BY_SLICES(&qr_solve_entry, teamla_fit_slices),
                BY_TEAM(&qr_solve_entry)},
};

static const teamla_routine lstsq = {
    .parameters = {[QR_FACTOR] = {"the factor", "mn", TEMPORARY},
                   [QR_TAU] = {"tau", "n1", TEMPORARY},
                   [QR_INFO] = {"info", "11", WRITES | INTEGERS},
                   [QR_A] = {"a", "mn", READS | TALL},
                   B_TO_X,
                   LARGEST(TEMPORARY)},
    .methods = {BY_LANES(&lane_lstsq_entry, fit_registers),
                BY_LANES(&subgroup_lstsq_entry, fit_subgroups),
                BY_LANES(&lane_lstsq_entry, fit_lanes),
                BY_STEPS(&qr_step_entry, fit_steps, factor_and_solve),
                {TLA_LAUNCH_TEAM, &lstsq_entry, fit_team}},
    .stages = {&balanced_qr, QR_BALANCED, &balanced_solve, QR_BALANCED},
    .cubic_cost = 2,
};

tla_status tla_lstsq(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                     const tla_array *info) {
    return teamla_run(
        ctx, (teamla_call){__func__, &lstsq, {[QR_INFO] = info, [QR_A] = a, [QR_B] = b, [QR_X] = x}, QR_BALANCED});
}

#define GRADIENTS_OF_FIT                                                                          \
    [QR_A] = {"a", "mn", READS | TALL}, [QR_B] = {"b", "mk", READS}, [QR_X] = {"x", "nk", READS}, \
    [QR_DX] = {"dx", "nk", READS}, [QR_DA] = {"da", "mn", UPDATES | OPTIONAL},                    \
    [QR_DB] = {"db", "mk", UPDATES | OPTIONAL}, [QR_GRADIENT_WORK] = WORK(gradient_work)

static int64_t gradient_work(const teamla_sizes *s) { return 2 * (s->m + s->n) * s->k + 1; }

// Where the forward call's lanes hold B, these hold three such matrices, which a GPU can afford only in registers.
static teamla_fitness fit_gradient_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_launch tuned = *launch;
    const teamla_fitness in_registers = fit_registers(problem, launch);
    if (in_registers != UNFIT) return in_registers;
    *launch = tuned;
    const teamla_sizes *s = &problem->sizes;
    return problem->cooperative || s->m * (s->n + 3 * s->k) > QR_LANE_ENTRIES ? UNFIT : fit_lanes(problem, launch);
}

static tla_status factor_and_pull_back(const teamla_work *work, teamla_launch launch) {
    TRY(teamla_enqueue_steps(work, launch));
    launch.kernel = (teamla_variant){&fit_backward_entry};
    launch.parts = 1;
    return teamla_enqueue(work, &launch);
}

static const teamla_routine fit_backward = {
    .parameters = {FACTOR(READS, TALL), GRADIENTS_OF_FIT, LARGEST(READS)},
    .methods = {BY_TEAM(&fit_backward_entry)},
};

static const teamla_routine lstsq_backward = {
    .parameters = {[QR_FACTOR] = {"the factor", "mn", TEMPORARY},
                   [QR_TAU] = {"tau", "n1", TEMPORARY},
                   [QR_INFO] = {"the info", "11", TEMPORARY | INTEGERS},
                   GRADIENTS_OF_FIT,
                   LARGEST(TEMPORARY)},
    .methods = {BY_LANES(&lane_lstsq_backward_entry, fit_gradient_lanes),
                BY_STEPS(&qr_step_entry, fit_steps, factor_and_pull_back),
                {TLA_LAUNCH_TEAM, &lstsq_backward_entry, fit_team}},
    .stages = {&balanced_qr, QR_BALANCED, &fit_backward, QR_BALANCED},
    .cubic_cost = 2,
};

tla_status tla_lstsq_backward(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                              const tla_array *dx, const tla_array *da, const tla_array *db) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &lstsq_backward,
                                         {[QR_A] = a, [QR_B] = b, [QR_X] = x, [QR_DX] = dx, [QR_DA] = da, [QR_DB] = db},
                                         QR_BALANCED});
}
