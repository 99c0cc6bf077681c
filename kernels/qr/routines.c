// QR and least squares.
#include "../../host/core/run.h"

#include "../triangular/methods.h"
#include "methods.h"
#include "routines.h"

TEAMLA_ENTRY(qr, qr);
TEAMLA_ENTRY(qr, qr_solve);
TEAMLA_ENTRY(qr, qr_gram_solve);
TEAMLA_ENTRY(qr, lstsq);
TEAMLA_LANE_ENTRY(qr, lane_qr, 8);
TEAMLA_LANE_ENTRY(qr, lane_lstsq, 8);
TEAMLA_ENTRY(qr, qr_step);
TEAMLA_CPU_ENTRY(qr, tall_qr);
TEAMLA_CPU_ENTRY(qr, tall_qr_pivoted);
TEAMLA_CPU_ENTRY(qr, tall_lstsq);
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
TEAMLA_GPU_ENTRY(qr, subgroup_qr_pivoted);

#define FACTOR(role, limit)                                                   \
    [QR_FACTOR] = {"f->a", SHAPE(m, n), (role) | (limit), IN_PLACE_OF(QR_A)}, \
    [QR_TAU] = {"f->tau", SHAPE(shorter, 1), (role) | PACKED}, [QR_INFO] = {"f->info", SHAPE(1, 1), role, INTEGERS}
#define FACTOR_ARGUMENTS QR_FACTOR, QR_TAU, QR_INFO
#define MEMBERS(f) MEMBER(f, a), MEMBER(f, tau), MEMBER(f, info)
#define B_TO_X                                                                                  \
    [QR_B] = {"b", SHAPE(m, k), READS}, [QR_X] = {"x", SHAPE(n, k), WRITES, IN_PLACE_OF(QR_B)}, \
    [QR_B_COPY] = {"the copy of b", SHAPE(m, k), TEMPORARY}
#define LARGEST(role) [QR_LARGEST] = {"the scales of the columns", SHAPE(n, 3), role}
#define PROBES [QR_LARGEST] = WORK(probes_work)

enum { A_AND_FACTOR = 1U << QR_A | 1U << QR_FACTOR };

static int64_t probes_work(const teamla_sizes *s) { return QR_PROBES_WORK(s->n) * s->k + 1; }

static double qr_flops(const teamla_sizes *s) {
    const int64_t r = least(s->m, s->n);
    return 2 * volume(s->m, s->n, r) - 2 * cube(r) / 3;
}

static double apply_flops(const teamla_sizes *s) {
    const int64_t r = least(s->m, s->n);
    return volume(4 * s->m - 2 * r, r, s->k);
}

// Only the first r reflectors reach the k columns.
static double q_flops(const teamla_sizes *s) {
    const int64_t r = least(s->n, s->k);
    return 4 * volume(s->m, s->k, r) - 2 * volume(s->m + s->k, r, r) + 4 * cube(r) / 3;
}

static double solve_flops(const teamla_sizes *s) { return apply_flops(s) + one_triangle_flops(s); }
static double lstsq_flops(const teamla_sizes *s) { return qr_flops(s) + solve_flops(s); }

static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->sizes.m < problem->sizes.n) return UNFIT;
    const teamla_fitness fitness = teamla_fit_steps(problem, launch);
    launch->block = problem->sizes.n >= 1536 ? 2 * TLA_QR_BLOCK : TLA_QR_BLOCK;
    return fitness;
}

static bool suits_bundles(const teamla_sizes *s) {
    enum { FEWEST_ROWS = 2 * TLA_SUM_TILE, MOST_COLS = 128, MOST_ENTRIES = 1 << 27 };
    const int64_t cols = s->n + s->k;
    return s->n > 0 && cols <= MOST_COLS && s->m > most(FEWEST_ROWS, 4 * cols) && s->m * cols <= MOST_ENTRIES;
}

// For the widest vectors: the columns, their top, their largest magnitudes and tau.
int64_t teamla_bundles_size(const teamla_sizes *s) {
    enum { BUNDLE_ROWS = 16 * TLA_SUM_TILE, LINE = 16 };
    return suits_bundles(s) ? (s->n + s->k) * (ceil_div(s->m, BUNDLE_ROWS) * BUNDLE_ROWS + LINE + s->n + 2) : 1;
}

// Bundles gain the most on the fewest columns, and on a matrix that outgrows the cache. Their zeros count against that.
teamla_fitness teamla_fit_bundles(const teamla_problem *problem, teamla_launch *launch) {
    enum { CACHED_BYTES = 1 << 20, WIDEST_BYTES = 64 };
    const teamla_sizes *s = &problem->sizes;
    (void)launch;
    if (problem->cooperative || !suits_bundles(s) || problem->operations > problem->limits.team) return UNFIT;
    const int64_t vector_bytes = problem->device->vector_bytes ? problem->device->vector_bytes : WIDEST_BYTES;
    const int64_t rows = TLA_SUM_TILE * vector_bytes * parts_of(problem->operands->type) / entry_bytes(problem),
                  cols = s->n + s->k;
    const double gain = s->m * cols * entry_bytes(problem) > CACHED_BYTES ? 1.5 : 0.8 + 20 / (double)cols;
    return gain * (double)s->m >= (double)(ceil_div(s->m, rows) * rows) ? PREFERRED : UNFIT;
}

// While blocks are only a panel wide, a team spends much of its time waiting for a panel's sums. So where the batch
// fills a GPU, teams of half the size, and twice as many, finish sooner.
static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->sizes.m * problem->sizes.n <= TLA_QR_SMALL) teamla_halve_team_if_full(problem, launch);
    return PREFERRED;
}

// A cooperative lane has one tile and one panel, and a CPU runs a large team of them out of stack.
static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    if (problem->cooperative)
        return s->m > TLA_SUM_TILE || problem->set_team_size > 256 ? UNFIT : teamla_fit_lanes(problem, launch);
    if (s->n > TLA_LANE_MAX_N && s->k <= TLA_LANE_MAX_K)
        return teamla_fit_roomy_lanes(problem, launch, (teamla_reach){{64, 64}, TLA_LANE_MAX_K});
    if (s->m * (s->n + s->k) * parts_of(problem->operands->type) > QR_LANE_ENTRIES) return UNFIT;
    launch->kernel.local_bytes = QR_LANE_BYTES;
    const teamla_fitness fitness = teamla_fit_lanes(problem, launch);
    if (!launch->kernel.m) launch->kernel.n = 0;  // n alone repays no build
    return fitness;
}

// Lanes that are built for a problem so small that registers hold it. On a GPU, only these are quicker than subgroups.
static teamla_fitness fit_registers(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    if (problem->set_team_size || s->m > TLA_LANE_UNROLLED_N || s->k > 1) return UNFIT;
    if (!problem->cooperative && (s->m != s->n || !teamla_has_sized_lanes(problem, launch))) return UNFIT;
    launch->kernel.m = s->m;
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
    enum { COLUMN_BYTES = 512 };  // half of a work-item's registers
    if (rows > TLA_SUM_TILE || rows < problem->sizes.n || teamla_fit_subgroups(problem, launch) == UNFIT) return UNFIT;
    const int64_t size = launch->kernel.subgroup;
    int64_t height = size;
    while (height < rows) height *= 2;
    if (height * entry_bytes(problem) > COLUMN_BYTES) return UNFIT;
    const int64_t bytes = launch->at_once * QR_SUBGROUP_SCRATCH(height, size) * entry_bytes(problem);
    launch->kernel.subgroup_rows = height;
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
    .parameters = {FACTOR(WRITES, 0), [QR_A] = {"a", SHAPE(m, n), READS},
                   LARGEST(TEMPORARY), [QR_BUNDLES] = BUNDLES(teamla_bundles_size)},
    .arguments = {FACTOR_ARGUMENTS, QR_A},
    .methods = {BY_LANES(lane_qr, fit_lanes_of_qr), BY_LANES(subgroup_qr, fit_subgroups),
                BY_BUNDLES(tall_qr, A_AND_FACTOR), BY_STEPS(qr_step, fit_steps, teamla_enqueue_steps),
                BY_TEAM(qr, fit_team)},
    .flops = qr_flops,
    .slowness = 3,
};

tla_status tla_qr(tla_context *ctx, const tla_qr_factor *f, const tla_array *a) {
    return RUN(ctx, &qr, {MEMBERS(f), a});
}

static int64_t pivoted_work(const teamla_sizes *s) { return tla_qr_pivoted_work_size(s->n); }

static teamla_fitness fit_scratch(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    return teamla_fit_lane_scratch(problem, s->n, s->m * (s->n + s->k) + s->n, launch);
}

// Only with the fewest entries is a work-item for each matrix quicker.
static teamla_fitness fit_pivoting_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    enum { FEWEST_ENTRIES = 16 };
    const teamla_sizes *s = &problem->sizes;
    if (s->m * s->n < FEWEST_ENTRIES || fit_subgroups_with(problem, most(s->m, s->n), launch) == UNFIT) return UNFIT;
    const int64_t entries = QR_PIVOTED_SCRATCH(launch->kernel.subgroup_rows, launch->kernel.subgroup);
    return teamla_fit_subgroup_scratch(problem, entries, launch);
}

static const teamla_routine qr_pivoted = {
    .parameters = {FACTOR(WRITES, 0), [QR_A] = {"a", SHAPE(m, n), READS},
                   [QR_ORDER] = {"order", SHAPE(n, 1), WRITES | PACKED, INTEGERS}, [QR_LARGEST] = WORK(pivoted_work),
                   [QR_BUNDLES] = BUNDLES(teamla_bundles_size)},
    .arguments = {FACTOR_ARGUMENTS, QR_ORDER, QR_A},
    .methods = {BY_LANES(subgroup_qr_pivoted, fit_pivoting_subgroups), BY_LANES(lane_qr_pivoted, fit_scratch),
                BY_BUNDLES(tall_qr_pivoted, A_AND_FACTOR), BY_TEAM(qr_pivoted)},
    .flops = qr_flops,
    .slowness = 6,
};

tla_status tla_qr_pivoted(tla_context *ctx, const tla_qr_factor *f, const tla_array *order, const tla_array *a) {
    return RUN(ctx, &qr_pivoted, {MEMBERS(f), order, a});
}

static const teamla_routine qr_apply = {
    .parameters =
        {FACTOR(READS, 0), [QR_B] = {"b", SHAPE(m, k), READS}, [QR_X] = {"x", SHAPE(m, k), WRITES, IN_PLACE_OF(QR_B)}},
    .arguments = {FACTOR_ARGUMENTS, QR_B, QR_X},
    .methods = {BY_LANES(lane_q, fit_scratch), BY_SLICES_OR_TEAM(qr_apply, 0)},
    .flops = apply_flops,
};

tla_status tla_qr_apply(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x,
                        int transposed) {
    return RUN(ctx, &qr_apply, {MEMBERS(f), b, x}, transposed ? QR_TIMES_TRANSPOSE : QR_TIMES_Q);
}

static const teamla_routine qr_q = {
    .parameters = {FACTOR(READS, 0), [QR_X] = {"q", SHAPE(m, k), WRITES | TALL}},
    .arguments = {FACTOR_ARGUMENTS, QR_X},
    .methods = {BY_LANES(lane_q, fit_scratch), BY_TEAM(qr_q)},
    .flops = q_flops,
    .slowness = 2,
};

tla_status tla_qr_q(tla_context *ctx, const tla_qr_factor *f, const tla_array *q) {
    return RUN(ctx, &qr_q, {MEMBERS(f), q}, QR_FORM_Q);
}

static const teamla_routine qr_solve = {
    .parameters = {FACTOR(READS, TALL), B_TO_X, PROBES},
    .arguments = {FACTOR_ARGUMENTS, QR_B, QR_X},
    .methods = {BY_LANES(subgroup_qr_solve, fit_subgroups), BY_SLICES_OR_TEAM(qr_solve, 0)},
    .flops = solve_flops,
};

tla_status tla_qr_solve(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &qr_solve, {MEMBERS(f), b, x});
}

static const teamla_routine qr_gram_solve = {
    .parameters = {FACTOR(READS, TALL), [QR_B] = {"b", SHAPE(n, k), READS},
                   [QR_X] = {"x", SHAPE(n, k), WRITES, IN_PLACE_OF(QR_B)}, PROBES},
    .arguments = {FACTOR_ARGUMENTS, QR_B, QR_X},
    .methods = {BY_LANES(subgroup_qr_gram_solve, fit_subgroups_of_r), BY_SLICES_OR_TEAM(qr_gram_solve, 0)},
    .flops = two_triangles_flops,
};

tla_status tla_qr_gram_solve(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x) {
    return RUN(ctx, &qr_gram_solve, {MEMBERS(f), b, x});
}

// The stages of least squares. They pass on the factor of A with its columns balanced, and the scales of those.
static const teamla_routine balanced_qr = {
    .parameters = {FACTOR(WRITES, TALL), [QR_A] = {"a", SHAPE(m, n), READS}, LARGEST(WRITES | SCRATCHED)},
    .methods = {BY_STEPS(qr_step, fit_steps, teamla_enqueue_steps), BY_TEAM(qr)},
    .flops = qr_flops,
    .slowness = 3,
};

static const teamla_routine balanced_solve = {
    .parameters = {FACTOR(READS, TALL), B_TO_X, LARGEST(READS)},
    .methods = {BY_LANES(subgroup_qr_solve, fit_subgroups), BY_SLICES_OR_TEAM(qr_solve, 0)},
    .flops = solve_flops,
};

static const teamla_routine lstsq = {
    .parameters = {[QR_FACTOR] = {"the factor", SHAPE(m, n), TEMPORARY},
                   [QR_TAU] = {"tau", SHAPE(n, 1), TEMPORARY},
                   [QR_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS},
                   [QR_A] = {"a", SHAPE(m, n), READS | TALL},
                   B_TO_X,
                   LARGEST(TEMPORARY),
                   [QR_BUNDLES] = BUNDLES(teamla_bundles_size)},
    .arguments = {QR_A, QR_B, QR_X, QR_INFO},
    .methods = {BY_LANES(lane_lstsq, fit_registers), BY_LANES(subgroup_lstsq, fit_subgroups),
                BY_LANES(lane_lstsq, fit_lanes), BY_BUNDLES(tall_lstsq, 1U << QR_A | 1U << QR_B),
                BY_STEPS(qr_step, fit_steps, teamla_enqueue_steps, .then = {ENTRY(qr_solve), QR_BALANCED}),
                BY_TEAM(lstsq, fit_team)},
    .stages = {&balanced_qr, QR_BALANCED, &balanced_solve, QR_BALANCED},
    .flops = lstsq_flops,
};

tla_status tla_lstsq(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                     const tla_array *info) {
    return RUN(ctx, &lstsq, {a, b, x, info}, QR_BALANCED);
}

#define GRADIENTS_OF_FIT                                                                                               \
    [QR_A] = {"a", SHAPE(m, n), READS | TALL}, [QR_B] = {"b", SHAPE(m, k), READS}, [QR_X] = {"x", SHAPE(n, k), READS}, \
    [QR_DX] = {"dx", SHAPE(n, k), READS}, [QR_DA] = {"da", SHAPE(m, n), UPDATES | OPTIONAL},                           \
    [QR_DB] = {"db", SHAPE(m, k), UPDATES | OPTIONAL}, [QR_GRADIENT_WORK] = WORK(gradient_work)

static int64_t gradient_work(const teamla_sizes *s) { return 2 * (s->m + s->n) * s->k + 1; }

// Where the forward call's lanes hold B, these hold three such matrices, which a GPU can afford only in registers.
static teamla_fitness fit_gradient_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_launch tuned = *launch;
    const teamla_fitness in_registers = fit_registers(problem, launch);
    if (in_registers != UNFIT) return in_registers;
    *launch = tuned;
    const teamla_sizes *s = &problem->sizes;
    const bool fits =
        s->n <= TLA_LANE_MAX_N && s->m * (s->n + 3 * s->k) * parts_of(problem->operands->type) <= QR_LANE_ENTRIES;
    return problem->cooperative || !fits ? UNFIT : fit_lanes(problem, launch);
}

static tla_status factor_and_pull_back(const teamla_work *work, teamla_launch launch) {
    TRY(teamla_enqueue_steps(work, launch));
    launch.kernel = (teamla_variant){ENTRY(fit_backward)};
    launch.parts = 1;
    return teamla_enqueue(work, &launch);
}

// The residual, a solve, and two outer products.
static double fit_gradient_flops(const teamla_sizes *s) { return 6 * volume(s->m, s->n, s->k) + solve_flops(s); }
static double gradient_flops(const teamla_sizes *s) { return qr_flops(s) + fit_gradient_flops(s); }

static const teamla_routine fit_backward = {
    .parameters = {FACTOR(READS, TALL), GRADIENTS_OF_FIT, LARGEST(READS)},
    .methods = {BY_TEAM(fit_backward)},
    .flops = fit_gradient_flops,
};

static const teamla_routine lstsq_backward = {
    .parameters = {[QR_FACTOR] = {"the factor", SHAPE(m, n), TEMPORARY},
                   [QR_TAU] = {"tau", SHAPE(n, 1), TEMPORARY},
                   [QR_INFO] = {"the info", SHAPE(1, 1), TEMPORARY, INTEGERS},
                   GRADIENTS_OF_FIT,
                   LARGEST(TEMPORARY)},
    .arguments = {QR_A, QR_B, QR_X, QR_DX, QR_DA, QR_DB},
    .methods = {BY_LANES(lane_lstsq_backward, fit_gradient_lanes), BY_STEPS(qr_step, fit_steps, factor_and_pull_back),
                BY_TEAM(lstsq_backward, fit_team)},
    .stages = {&balanced_qr, QR_BALANCED, &fit_backward, QR_BALANCED},
    .flops = gradient_flops,
};

tla_status tla_lstsq_backward(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                              const tla_array *dx, const tla_array *da, const tla_array *db) {
    return RUN(ctx, &lstsq_backward, {a, b, x, dx, da, db}, QR_BALANCED);
}

const teamla_public_routine teamla_qr_routines[] = {
    {"tla_qr", &qr},
    {"tla_qr_pivoted", &qr_pivoted},
    {"tla_qr_apply", &qr_apply},
    {"tla_qr_q", &qr_q},
    {"tla_qr_solve", &qr_solve},
    {"tla_qr_gram_solve", &qr_gram_solve},
    {"tla_lstsq", &lstsq},
    {"tla_lstsq_backward", &lstsq_backward},
    {NULL},
};
