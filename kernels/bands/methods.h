// The cost of the banded routines, and how each of their methods fits a problem. Only routines.c includes this.
#ifndef TEAMLA_BANDS_METHODS_H
#define TEAMLA_BANDS_METHODS_H

#include <math.h>
#include <stdlib.h>

#include "../../host/core/run.h"

#include "routines.h"

// A's widths, as far as the matrix reaches.
typedef struct {
    int64_t below, above;
} widths;

static widths widths_of(int how, const teamla_sizes *s) {
    const int storage = how & TLA_STORAGE_BITS;
    const widths stated = storage == TLA_AS_DIAGONALS ? (widths){1, 1}
                          : storage == TLA_AS_BLOCKS  ? (widths){2 * s->r - 1, 0}
                          : how & TLA_DEFINITE        ? (widths){s->m - 1, 0}
                                                      : (widths){s->r, s->m - 1 - s->r};
    return (widths){most(least(stated.below, s->n - 1), 0), most(least(stated.above, s->n - 1), 0)};
}

// The entries in a row of the factor, or of both triangles that a solve goes through.
static int64_t factor_width(widths w) { return 2 * w.below + w.above + 1; }

static double flops_of(int how, const teamla_sizes *s) {
    const widths w = widths_of(how, s);
    const int64_t reached = w.below + w.above + 1;
    const double factoring = (how & TLA_STORAGE_BITS) == TLA_AS_FACTOR ? 0 : volume(s->n, w.below, reached);
    const double solving = 2 * volume(s->n, factor_width(w), s->k);
    return (how & TLA_DEFINITE ? 1 : 2) * factoring + (how & TLA_GRADIENT ? 2 : 1) * solving;
}

enum { ALL_OPERANDS = (1U << TLA_STAGING) - 1, WIDEST_VECTOR_BYTES = 64, GPU_LANES = 64 };

static void take_any_strides(teamla_launch *launch) { launch->either_order = launch->interleaved = ALL_OPERANDS; }

static int64_t team_scratch(const teamla_operands *operands, const teamla_launch *launch) {
    const teamla_sizes *s = &operands->sizes;
    const int how = launch->mode, storage = how & TLA_STORAGE_BITS;
    const widths w = widths_of(how, s);
    const int64_t factor = storage == TLA_AS_FACTOR      ? 0
                           : storage == TLA_AS_DIAGONALS ? tla_tridiagonal_work_size(s->n)
                           : how & TLA_DEFINITE          ? tla_band_cholesky_work_size(s->n, w.below)
                                                         : tla_band_lu_work_size(s->n, w.below, w.above);
    return BAND_INFO_ENTRIES + factor + (how & TLA_GRADIENT ? s->n * s->k : 0);
}

static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    const int how = launch->mode;
    const widths w = widths_of(how, &problem->sizes);
    take_any_strides(launch);
    launch->kernel.method = !tla_band_block(how, w.below) ? TLA_BAND_BY_COLUMNS
                            : how & TLA_DEFINITE          ? TLA_BAND_BY_CHOLESKY_BLOCKS
                                                          : TLA_BAND_BY_LU_BLOCKS;
    // The planner's team suits n columns. Here one work-item for each of the band's, or of B's, is enough.
    while (!problem->set_team_size && launch->team_size / 2 >= most(32, most(factor_width(w), problem->sizes.k)))
        launch->team_size /= 2;
    return PREFERRED;
}

// The block is the steps for each launch, as many as the limits allow a team.
static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    const int steps = tla_band_steps(launch->mode, (int)problem->sizes.n);
    const double allowed = problem->limits.team / problem->operations * tla_stretches((int)problem->sizes.n);
    const bool too_long = problem->operations > problem->limits.team;
    fit_team(problem, launch);
    launch->block = (int)most(too_long ? (int64_t)allowed : steps / 4, 1);
    return too_long ? PREFERRED : POSSIBLE;
}

static tla_status enqueue_steps(const teamla_work *work, teamla_launch launch) {
    const int steps = tla_band_steps(launch.mode, (int)work->operands->sizes.n);
    do {
        TRY(teamla_enqueue(work, &launch));
        launch.step += launch.block;
    } while (launch.step < steps);
    return TLA_OK;
}

// Each lane has the info, the factor without padding, the pivots and the unknowns.
static int64_t lane_scratch(const teamla_operands *operands, const teamla_launch *launch) {
    const teamla_sizes *s = &operands->sizes;
    const widths w = widths_of(launch->mode, s);
    const int64_t row = launch->mode & TLA_DEFINITE ? w.below + 1 : factor_width(w) + 1;
    return launch->at_once * (1 + s->n * (row + s->k));
}

static int64_t vector_width(const teamla_problem *problem) {
    const int64_t known = problem->device->vector_bytes;
    return (known ? known : WIDEST_VECTOR_BYTES) / element_bytes(real_type(problem->operands->type));
}

// Whether one core would take the whole batch.
static bool is_brief(const teamla_problem *problem) { return problem->operations * (double)problem->sizes.batch < 2e6; }

// A CPU's lanes are this many vectors. They repay their scratch only if there are enough systems for all cores.
static teamla_fitness fit_any_lanes(const teamla_problem *problem, int64_t vectors, teamla_launch *launch) {
    const teamla_device *device = problem->device;
    const int64_t width = vector_width(problem);
    take_any_strides(launch);
    if (problem->cooperative && !problem->set_team_size)
        launch->team_size = least(GPU_LANES, device->info.max_team_size);
    launch->at_once = problem->cooperative ? launch->team_size : vectors * width;
    const int64_t batch = problem->sizes.batch, units = device->info.compute_units;
    const bool are_many =
        problem->cooperative ? batch >= 8 * units : batch >= (is_brief(problem) ? 3 : most(width / 2, 2) * units);
    const bool too_long = problem->operations * (double)(problem->cooperative ? 4 : vectors) > problem->limits.team;
    return are_many && !too_long ? PREFERRED : POSSIBLE;
}

// Each core or compute unit holds the factors of all its lanes.
static teamla_fitness judge_scratch(const teamla_problem *problem, int64_t entries, teamla_fitness fitness) {
    const tla_device_info *device = &problem->device->info;
    const int64_t slots = least(ceil_div(problem->sizes.batch, 4), device->compute_units);
    const double room = fmin((double)device->max_buffer_bytes, (double)device->global_bytes / 8);
    return (double)entries * (double)(entry_bytes(problem) * most(slots, 1)) > room ? UNFIT : fitness;
}

// Beyond a *window* of so many cells, which each column updates, a team's blocks are quicker.
static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const widths w = widths_of(launch->mode, &problem->sizes);
    const int64_t window = (w.below + 1) * (launch->mode & TLA_DEFINITE ? w.below / 2 + 1 : w.below + w.above + 1);
    const teamla_fitness fitness = fit_any_lanes(problem, 1, launch);
    launch->kernel.method = TLA_BAND_BY_COLUMNS;
    const int64_t k = problem->sizes.k;
    const bool is_narrow = problem->cooperative ? window <= 128 && k <= TLA_LANE_MAX_K : window <= 1024 && k <= 48;
    return judge_scratch(problem, lane_scratch(problem->operands, launch), is_narrow ? fitness : POSSIBLE);
}

static int64_t tridiagonal_scratch(const teamla_operands *operands, const teamla_launch *launch) {
    return launch->at_once * TLA_EQUATION_CELLS * (operands->sizes.n + TRIDIAGONAL_MARGIN);
}

// These eliminate again for each right-hand side.
static bool suits_tridiagonal_lanes(const teamla_problem *problem) {
    const teamla_sizes *s = &problem->sizes;
    return s->n > 0 && s->k > 0 && s->k <= (problem->cooperative ? TLA_LANE_MAX_K : 2);
}

// Whether neighbouring systems lie closer than neighbouring rows: in A or, if they share that, in B.
static bool are_interleaved(const teamla_operands *operands) {
    const tla_array *a = &operands->arrays[operands->arrays[BAND_MAIN].batch_stride ? BAND_MAIN : BAND_B];
    return !operands->company && a->batch_stride && llabs(a->batch_stride) < llabs(a->row_stride);
}

// Four vectors hide each other's divisions. More take whole lines of interleaved systems, and share a task's overhead
// among short ones. Fewer leave work for all cores.
static int64_t tridiagonal_vectors(const teamla_problem *problem) {
    const bool wants_most =
        are_interleaved(problem->operands) || problem->sizes.n * TRIDIAGONAL_VECTORS <= TRIDIAGONAL_TILE;
    const int64_t cores = is_brief(problem) ? 1 : problem->device->info.compute_units;
    const int64_t share = ceil_div(problem->sizes.batch, vector_width(problem) * cores);
    return least(share, wants_most ? TRIDIAGONAL_VECTORS : 4);
}

static teamla_fitness fit_tridiagonal_lanes(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->cooperative || !suits_tridiagonal_lanes(problem)) return UNFIT;
    launch->block = (int)tridiagonal_vectors(problem);
    const teamla_fitness fitness = fit_any_lanes(problem, launch->block, launch);
    return judge_scratch(problem, tridiagonal_scratch(problem->operands, launch), fitness);
}

// A GPU's keep one equation for each tile.
static int64_t sweep_scratch(const teamla_operands *operands, const teamla_launch *launch) {
    return launch->at_once * 3 * ceil_div(operands->sizes.n, TLA_SWEPT_ROWS_OF(element_bytes(operands->type)));
}

static teamla_fitness fit_tridiagonal_sweeps(const teamla_problem *problem, teamla_launch *launch) {
    const bool interleaved = are_interleaved(problem->operands);
    const int64_t bytes = entry_bytes(problem), pitch = TLA_RINGS_PITCH_OF(bytes, interleaved);
    const int64_t systems = TLA_SWEPT_SYSTEMS_IN(problem->device->info.local_bytes / bytes, pitch);
    if (!problem->cooperative || !suits_tridiagonal_lanes(problem) || systems == 0) return UNFIT;
    const teamla_fitness fitness = fit_any_lanes(problem, 1, launch);
    launch->at_once = least(launch->at_once, systems);
    launch->kernel.method = interleaved ? TRIDIAGONAL_INTERLEAVED : 0;
    launch->kernel.local_bytes = ceil_div(systems * pitch * bytes, 64) * 64;
    return judge_scratch(problem, sweep_scratch(problem->operands, launch), fitness);
}

#endif
