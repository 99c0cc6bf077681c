#include "methods.h"

#include "array.h"
#include "error.h"

enum {
    BUILT_LANES_FROM_BATCH = 3,
    LANE_TEAM = 64,       // work-items, and so matrices, in a cooperative team of lanes
    SUBGROUPS_TEAM = 64,  // work-items in a team of subgroups, and so in the largest subgroup
    SMALLEST_SUBGROUP = 8,
    SOLVE_ROWS = 8,  // TLA_SOLVE_ROWS, a block of the subgroups' triangular solves
    WIDEST_STRIP = 16,
    WIDEST_VECTOR = 16,  // lanes
    VECTOR_BYTES = 64,
    FORCED_PARTS = 3,
    NARROWEST_SLICE = 32
};

// The operations that repay a launch for each step, or one launch.
static const double steps_from = 4e7, slices_from = 8e6;

static bool is_too_long_for_a_team(const teamla_problem *problem, double operations) {
    return operations > problem->limits.team;
}

// A CPU's lanes take these as they lie, unless they belong to a ragged batch.
static unsigned interleaved_for_lanes(const teamla_problem *problem) {
    unsigned found = 0;
    for (int arg = 0; arg < TLA_MAX_OPERANDS && !problem->cooperative && !problem->operands->company; arg++)
        if (is_interleaved(&problem->operands->arrays[arg])) found |= 1U << arg;
    return found;
}

// Lanes move any other matrix as one run of entries. An operand whose columns are apart is one already, or will be
// repacked.
static bool will_be_dense(const teamla_operands *operands, unsigned interleaved) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const tla_array *a = &operands->arrays[arg];
        if (!a->type || has_bit(interleaved, arg)) continue;
        if (is_empty(a) || (a->col_stride == 1 && !has_dense_matrices(a))) return false;
    }
    return true;
}

static unsigned dense_by_columns(const teamla_operands *operands) {
    unsigned found = 0;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const tla_array *a = &operands->arrays[arg];
        if (is_column_major(a) && a->col_stride == a->rows) found |= 1U << arg;
    }
    return found;
}

bool teamla_has_sized_lanes(const teamla_problem *problem, const teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    if (is_complex(problem->operands->type) && s->n > TLA_COMPLEX_UNROLLED_N) return false;
    return s->n >= 2 && s->n <= launch->kernel.entry->sized_up_to && s->k <= 1;
}

teamla_fitness teamla_fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    // A work-item's registers hold only the smallest matrices.
    const int64_t in_registers = is_complex(problem->operands->type) ? TLA_COMPLEX_UNROLLED_N : TLA_LANE_UNROLLED_N;
    if (s->n > (problem->cooperative ? in_registers : TLA_LANE_MAX_N) || s->k > TLA_LANE_MAX_K) return UNFIT;
    launch->interleaved = interleaved_for_lanes(problem);
    if (!will_be_dense(problem->operands, launch->interleaved)) return UNFIT;

    launch->either_order = dense_by_columns(problem->operands);
    if (problem->cooperative) {
        launch->kernel.n = s->n;
        launch->kernel.k = s->k;
        launch->kernel.column_major = launch->either_order;
    } else if (teamla_has_sized_lanes(problem, launch)) {
        launch->kernel.n = s->n;
    }
    if (problem->cooperative && !problem->set_team_size)
        launch->team_size = least(LANE_TEAM, problem->device->info.max_team_size);
    launch->at_once = most(launch->team_size, WIDEST_VECTOR);
    const bool too_long = is_too_long_for_a_team(problem, problem->operations * (double)launch->at_once);
    const bool repaid = !problem->device->compiles || most(s->batch, problem->operands->company) >= LANES_FROM_BATCH;
    return s->batch >= BUILT_LANES_FROM_BATCH && repaid && !too_long ? PREFERRED : POSSIBLE;
}

// A CPU's lanes take more right-hand sides than a GPU's. They are judged as those of a problem with `k`.
static teamla_fitness fit_as_if(const teamla_problem *problem, int64_t k, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    if (problem->cooperative) return teamla_fit_lanes(problem, launch);
    if (s->k > TLA_LANE_MAX_K && (s->n * s->k > TLA_LANE_SIDES || s->n == 0)) return UNFIT;
    teamla_problem fewer = *problem;
    fewer.sizes.k = k;
    return teamla_fit_lanes(&fewer, launch);
}

teamla_fitness teamla_fit_lane_sides(const teamla_problem *problem, teamla_launch *launch) {
    return fit_as_if(problem, least(problem->sizes.k, TLA_LANE_MAX_K), launch);
}

teamla_fitness teamla_fit_lane_solves(const teamla_problem *problem, teamla_launch *launch) {
    return fit_as_if(problem, 1, launch);
}

teamla_fitness teamla_fit_roomy_lanes(const teamla_problem *problem, teamla_launch *launch, teamla_reach reach) {
    const teamla_sizes *s = &problem->sizes;
    const teamla_fitness usual = teamla_fit_lane_solves(problem, launch);
    if (usual != UNFIT || problem->device->compiles) return usual;
    const int64_t rows = most(s->m, s->n);
    if (s->n > TLA_ROOMY_N || s->k > TLA_LANE_SCRATCH || rows * (s->n + s->k) > TLA_LANE_SCRATCH) return UNFIT;
    teamla_problem any_shape = *problem;
    any_shape.sizes = (teamla_sizes){s->batch};
    const teamla_fitness fitness = teamla_fit_lanes(&any_shape, launch);
    const bool gains =
        s->n <= reach.n[is_double(problem->operands->type)] && s->k <= reach.k && s->batch >= WIDEST_VECTOR;
    return fitness == PREFERRED && !gains && !launch->interleaved ? POSSIBLE : fitness;
}

teamla_fitness teamla_fit_lane_scratch(const teamla_problem *problem, int64_t side, int64_t entries,
                                       teamla_launch *launch) {
    // A CPU runs a large cooperative team out of stack.
    if (problem->cooperative && (entries > TLA_PRIVATE_LANE_SCRATCH || problem->set_team_size > 256)) return UNFIT;
    const int64_t known = problem->device->vector_bytes;
    const int64_t vector_bytes = (known ? known : VECTOR_BYTES) * parts_of(problem->operands->type);
    if (entries > TLA_LANE_SCRATCH ||
        (!problem->cooperative && entries * vector_bytes > problem->device->info.local_bytes))
        return UNFIT;
    if (!problem->cooperative)
        launch->kernel.local_bytes =
            least(TLA_LANE_SCRATCH * vector_bytes, problem->device->info.local_bytes / 64 * 64);
    teamla_problem any_shape = *problem;
    any_shape.sizes = (teamla_sizes){problem->sizes.batch, .n = side};
    const teamla_fitness fitness = teamla_fit_lanes(&any_shape, launch);
    launch->kernel.n = 0;
    return fitness;
}

teamla_fitness teamla_fit_subgroups_of(const teamla_problem *problem, int64_t side, teamla_launch *launch) {
    if (!problem->cooperative || problem->set_team_size || problem->device->lacks_subgroups || side > SUBGROUPS_TEAM)
        return UNFIT;
    int64_t size = SMALLEST_SUBGROUP;
    while (size < side) size *= 2;
    const int64_t strip = least(size, WIDEST_STRIP);
    launch->kernel.subgroup = size;
    launch->kernel.fixed_team = launch->team_size = SUBGROUPS_TEAM;
    launch->kernel.local_bytes = SUBGROUPS_TEAM * (strip + 1) * entry_bytes(problem);
    launch->at_once = SUBGROUPS_TEAM / size;
    return PREFERRED;
}

teamla_fitness teamla_fit_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    return problem->sizes.k > TLA_LANE_MAX_K ? UNFIT : teamla_fit_subgroups_of(problem, problem->sizes.n, launch);
}

teamla_fitness teamla_fit_subgroup_scratch(const teamla_problem *problem, int64_t entries, teamla_launch *launch) {
    launch->kernel.local_bytes = ceil_div(launch->at_once * entries * entry_bytes(problem), 64) * 64;
    return launch->kernel.local_bytes > problem->device->info.local_bytes ? UNFIT : PREFERRED;
}

// A row of 64 doubles and its work just fit the registers of 12 warps. One more would leave a compute unit only 8.
// A longer row fits no work-item's.
teamla_fitness teamla_fit_subgroup_rows(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->sizes.n * entry_bytes(problem) > 64 * 8) return UNFIT;
    const teamla_fitness fitness = teamla_fit_subgroups(problem, launch);
    if (launch->kernel.subgroup == 64 && entry_bytes(problem) == 8) launch->kernel.most_registers = 168;
    return fitness;
}

teamla_fitness teamla_fit_subgroup_solves(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    if (s->k > SOLVE_ROWS || teamla_fit_subgroups_of(problem, SOLVE_ROWS, launch) == UNFIT) return UNFIT;
    launch->kernel.local_bytes = SUBGROUPS_TEAM * (SOLVE_ROWS + 4) * entry_bytes(problem);
    // A subgroup waits for memory once for each block, so the larger its matrix, the more of them must hide that.
    return s->batch * SOLVE_ROWS >= (s->n - 2 * SOLVE_ROWS) * 2 * problem->device->info.compute_units ? PREFERRED
                                                                                                      : POSSIBLE;
}

void teamla_halve_team_if_full(const teamla_problem *problem, teamla_launch *launch) {
    enum { SMALLEST_TEAM = 64, UNIT_WORK_ITEMS = 512 };
    const int64_t halved = launch->team_size / 2;
    const bool fills = problem->sizes.batch * halved >= UNIT_WORK_ITEMS * problem->device->info.compute_units;
    if (!problem->set_team_size && halved >= SMALLEST_TEAM && fills) launch->team_size = halved;
}

// `operations` are those of the heaviest launch for one matrix.
static void choose_parts(const teamla_problem *problem, int64_t columns, double operations, teamla_launch *launch) {
    const int64_t units = problem->device->info.compute_units;
    int64_t wanted = (is_cpu(problem->device) ? units : 2 * units) / least(problem->sizes.batch, problem->most_items);
    if (is_too_long_for_a_team(problem, operations))
        wanted = most(wanted, (int64_t)(operations / problem->limits.team) + 1);
    launch->parts = most(least(wanted, ceil_div(columns, NARROWEST_SLICE)), 1);
    if (problem->shape_is_set && wanted < 2) launch->parts = FORCED_PARTS;
}

static void choose_wave(const teamla_problem *problem, double operations, teamla_launch *launch) {
    if (operations > problem->limits.launch)
        launch->wave = most((int64_t)(problem->limits.launch / operations * (double)launch->parts),
                            problem->device->info.compute_units);
}

static teamla_fitness judge_sharing(const teamla_problem *problem, int64_t columns, double repaid_from) {
    const bool idle_units = 2 * problem->sizes.batch <= problem->device->info.compute_units;
    const bool pays = idle_units && columns >= 2 * NARROWEST_SLICE && problem->operations >= repaid_from;
    return pays || is_too_long_for_a_team(problem, problem->operations) ? PREFERRED : POSSIBLE;
}

teamla_fitness teamla_fit_slices_of(const teamla_problem *problem, int64_t columns, teamla_launch *launch) {
    choose_parts(problem, columns, problem->operations, launch);
    choose_wave(problem, problem->operations, launch);
    return judge_sharing(problem, columns, slices_from);
}

teamla_fitness teamla_fit_product(const teamla_problem *problem, int64_t columns, int64_t terms,
                                  teamla_launch *launch) {
    choose_parts(problem, columns, problem->operations, launch);
    const double of_a_part = problem->operations / (double)launch->parts;
    const int64_t runs =
        is_too_long_for_a_team(problem, of_a_part) ? (int64_t)(of_a_part / problem->limits.team) + 1 : 1;
    launch->block = (int)most(ceil_div(terms, runs), 1);
    choose_wave(problem, problem->operations / (double)runs, launch);
    return judge_sharing(problem, columns, slices_from);
}

teamla_fitness teamla_fit_slices(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, problem->sizes.k, launch);
}

teamla_fitness teamla_fit_slices_of_rows(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, problem->sizes.m, launch);
}

teamla_fitness teamla_fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    const int64_t n = problem->sizes.n, k = problem->sizes.k;
    launch->block = is_cpu(problem->device) ? 64 : 32;
    if (n >= 1536) launch->block *= 2;
    if (n >= 3072) launch->block *= 2;
    // The first update, or the work on k right-hand sides that follows the last.
    const double heaviest = problem->operations * (double)(least(launch->block, n) + k) / (double)most(n + k, 1);
    choose_parts(problem, most(n, k), heaviest, launch);
    choose_wave(problem, heaviest, launch);
    return judge_sharing(problem, most(n, k), steps_from);
}

tla_status teamla_enqueue_steps(const teamla_work *work, teamla_launch launch) {
    return teamla_enqueue_each_step(work, launch, tla_step_count((int)work->operands->sizes.n, launch.block));
}

tla_status teamla_enqueue_stage(const teamla_work *work, teamla_launch launch, int stage, int64_t parts, int step,
                                int block) {
    launch.mode = stage;
    launch.parts = parts;
    launch.step = step;
    launch.block = block;
    return teamla_enqueue(work, &launch);
}
