// Tridiagonal, banded and block-tridiagonal systems. A call's m is the rows of its bands, and its r is the bands below
// the diagonal, or the side of a block.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "../../host/core/run.h"

#include "routines.h"

TEAMLA_ENTRY(bands, bands);
TEAMLA_ENTRY(bands, band_cho_logdet);
TEAMLA_LANE_ENTRY(bands, lane_bands, 0);
TEAMLA_LANE_ENTRY(bands, lane_tridiagonal, 0);

// The problem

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

// The methods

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
    launch->kernel.method = !tla_band_block(how, w.below) ? BAND_BY_COLUMNS
                            : how & TLA_DEFINITE          ? BAND_BY_CHOLESKY_BLOCKS
                                                          : BAND_BY_LU_BLOCKS;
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

static teamla_fitness judge_scratch(const teamla_problem *problem, int64_t entries, teamla_fitness fitness) {
    const tla_device_info *device = &problem->device->info;
    const int64_t slots = least(ceil_div(problem->sizes.batch, 4), device->compute_units);
    const double room = fmin((double)device->max_buffer_bytes, (double)device->global_bytes / 8);
    return (double)entries * (double)(entry_bytes(problem) * most(slots, 1)) > room ? UNFIT : fitness;
}

static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const widths w = widths_of(launch->mode, &problem->sizes);
    const int64_t window = (w.below + 1) * (launch->mode & TLA_DEFINITE ? w.below / 2 + 1 : w.below + w.above + 1);
    const teamla_fitness fitness = fit_any_lanes(problem, 1, launch);
    const bool is_narrow = window <= (problem->cooperative ? 128 : 1024) && problem->sizes.k <= TLA_LANE_MAX_K;
    return judge_scratch(problem, lane_scratch(problem->operands, launch), is_narrow ? fitness : POSSIBLE);
}

static int64_t tridiagonal_scratch(const teamla_operands *operands, const teamla_launch *launch) {
    return launch->at_once * TLA_EQUATION_CELLS * (operands->sizes.n + TRIDIAGONAL_MARGIN);
}

// These eliminate again for each right-hand side.
static bool suits_tridiagonal_lanes(const teamla_problem *problem) {
    const teamla_sizes *s = &problem->sizes;
    return s->n > 0 && s->k > 0 && s->k <= (problem->cooperative ? TLA_LANE_MAX_K : 4);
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

// clang-format off
#define METHODS                                                          \
    {TLA_LAUNCH_LANE, ENTRY(lane_bands), fit_lanes, .scratch = lane_scratch}, \
    BY_STEPS(bands, fit_steps, enqueue_steps, .scratch = team_scratch),  \
    BY_TEAM(bands, fit_team, .scratch = team_scratch)

// What all of these routines say alike. Each row waits for a few divisions.
#define BANDED(name, how)                                                        \
    static double name##_flops(const teamla_sizes *s) { return flops_of(how, s); } \
    enum { name##_mode = (how) }
#define COST(name) .flops = name##_flops, .slowness = 6, .row_operations = 400, .any_size = true
// clang-format on

// The shapes

static int64_t off_diagonal(const teamla_sizes *s) { return most(s->n - 1, 0); }
static int64_t off_diagonal_blocks(const teamla_sizes *s) { return most(s->n - s->r, 0); }
static int64_t factor_bands(const teamla_sizes *s) { return s->m + s->r; }
static const teamla_dimension teamla_dimension_off = {"n - 1", off_diagonal, DERIVED_SIZE};
static const teamla_dimension teamla_dimension_off_blocks = {"n - p", off_diagonal_blocks, DERIVED_SIZE};
static const teamla_dimension teamla_dimension_filled = {"2 below + above + 1", factor_bands, DERIVED_SIZE};

static teamla_sizes with_a_diagonal(teamla_sizes s) { return s.m = most(s.m, 1), s.r = least(s.r, s.m - 1), s; }
static teamla_sizes in_whole_blocks(teamla_sizes s) { return s.m = s.n = s.r ? s.n - s.n % s.r : 0, s; }

#define STATED_WIDTHS .stated_m = "below + above + 1", .conformed = with_a_diagonal
#define LOWER_BANDS .conformed = with_a_diagonal, .rule = "the bands must have a row for the diagonal"
#define WHOLE_BLOCKS .conformed = in_whole_blocks, .rule = "the rows of diagonal must be a multiple of its columns"

static bool never(const teamla_sizes *s, int64_t row, int64_t col) { return (void)s, (void)row, (void)col, false; }
static bool in_first_row(const teamla_sizes *s, int64_t row, int64_t col) { return (void)s, (void)col, row == 0; }
static bool in_bands(const teamla_sizes *s, int64_t row, int64_t col) { return (void)col, row == s->m - 1 - s->r; }
static bool in_factor(const teamla_sizes *s, int64_t row, int64_t col) { return (void)col, row == s->m - 1; }
static bool in_blocks(const teamla_sizes *s, int64_t row, int64_t col) { return row % s->r == col; }

// clang-format off
#define DIAGONALS(at, prefix, role)                                                                 \
    [(at) + BAND_MAIN] = {prefix "diagonal", SHAPE(n, 1), role},                                    \
    [(at) + BAND_BELOW] = {prefix "below", SHAPE(off, 1), role, .is_on_diagonal = never},           \
    [(at) + BAND_ABOVE] = {prefix "above", SHAPE(off, 1), role, .is_on_diagonal = never}
#define BLOCKS(at, prefix, role)                                                                    \
    [(at) + BAND_MAIN] = {prefix "diagonal", SHAPE(n, r), role, .is_on_diagonal = in_blocks},       \
    [(at) + BAND_BELOW] = {prefix "below", SHAPE(off_blocks, r), role, .is_on_diagonal = never}
#define BANDS(diagonal) [BAND_MAIN] = {"bands", SHAPE(m, n), READS, .is_on_diagonal = (diagonal)}
#define LU_FACTOR(role)                                                                             \
    [BAND_FACTOR] = {"f->a", SHAPE(filled, n), role, .is_on_diagonal = in_factor},                  \
    [BAND_PIVOTS] = {"f->piv", SHAPE(n, 1), role, INTEGERS},                                        \
    [BAND_INFO] = {"f->info", SHAPE(1, 1), role, INTEGERS}
#define CHOLESKY_FACTOR(role)                                                                       \
    [BAND_FACTOR] = {"f->l", SHAPE(m, n), role, IN_PLACE_OF(BAND_MAIN), .is_on_diagonal = in_first_row}, \
    [BAND_INFO] = {"f->info", SHAPE(1, 1), role, INTEGERS}

#define SCRATCH [BAND_WORK] = WORK(NULL)
#define B_TO_X                                                                                      \
    [BAND_B] = {"b", SHAPE(n, k), READS}, [BAND_X] = {"x", SHAPE(n, k), WRITES, IN_PLACE_OF(BAND_B)}, SCRATCH
#define SOLVE B_TO_X, [BAND_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS}
#define ADDED_TO (UPDATES | OPTIONAL)
#define GRADIENT                                                                                    \
    [BAND_X] = {"x", SHAPE(n, k), READS}, [BAND_B] = {"dx", SHAPE(n, k), READS},                    \
    [BAND_D_B] = {"db", SHAPE(n, k), ADDED_TO, IN_PLACE_OF(BAND_B)}, SCRATCH
#define GRADIENT_OF_BANDS GRADIENT, [BAND_D_MAIN] = {"dbands", SHAPE(m, n), ADDED_TO}
// clang-format on

#define LU_MEMBERS(f) MEMBER(f, a), MEMBER(f, piv), MEMBER(f, info)
#define CHOLESKY_MEMBERS(f) MEMBER(f, l), MEMBER(f, info)

// The body of a public function that states the widths.
#define RUN_WITH_WIDTHS(ctx, below, above, ...) run_with_widths(ctx, below, above, (teamla_call){__func__, __VA_ARGS__})
#define RUN_ON_LU(ctx, f, ...) RUN_WITH_WIDTHS(ctx, (f) ? (f)->below : 0, (f) ? (f)->above : 0, __VA_ARGS__)

static tla_status run_with_widths(tla_context *ctx, int64_t below, int64_t above, teamla_call call) {
    enum { WIDEST = 1 << 28 };
    if (below < 0 || above < 0 || below > WIDEST || above > WIDEST)
        return REFUSE("%s: below is %" PRId64 " and above is %" PRId64 ", but both must be from 0 to 2^28", call.name,
                      below, above);
    call.stated = (teamla_sizes){.m = below + above + 1, .r = below};
    return teamla_run(ctx, &call);
}

// The factors

BANDED(band_lu, TLA_KEEPS_FACTOR);
static const teamla_routine band_lu = {
    .parameters = {BANDS(in_bands), LU_FACTOR(WRITES), SCRATCH},
    .arguments = {BAND_FACTOR, BAND_PIVOTS, BAND_INFO, BAND_MAIN},
    .methods = {METHODS},
    COST(band_lu),
    STATED_WIDTHS,
};

tla_status tla_band_lu(tla_context *ctx, const tla_band_lu_factor *f, const tla_array *bands) {
    return RUN_ON_LU(ctx, f, &band_lu, {LU_MEMBERS(f), bands}, band_lu_mode);
}

BANDED(band_lu_solve, TLA_AS_FACTOR);
static const teamla_routine band_lu_solve = {
    .parameters = {LU_FACTOR(READS), B_TO_X},
    .arguments = {BAND_FACTOR, BAND_PIVOTS, BAND_INFO, BAND_B, BAND_X},
    .methods = {METHODS},
    COST(band_lu_solve),
    STATED_WIDTHS,
};

tla_status tla_band_lu_solve(tla_context *ctx, const tla_band_lu_factor *f, const tla_array *b, const tla_array *x) {
    return RUN_ON_LU(ctx, f, &band_lu_solve, {LU_MEMBERS(f), b, x}, band_lu_solve_mode);
}

BANDED(band_cholesky, TLA_DEFINITE | TLA_KEEPS_FACTOR);
static const teamla_routine band_cholesky = {
    .parameters = {BANDS(in_first_row), CHOLESKY_FACTOR(WRITES), SCRATCH},
    .arguments = {BAND_FACTOR, BAND_INFO, BAND_MAIN},
    .methods = {METHODS},
    COST(band_cholesky),
    LOWER_BANDS,
};

tla_status tla_band_cholesky(tla_context *ctx, const tla_band_cholesky_factor *f, const tla_array *bands) {
    return RUN(ctx, &band_cholesky, {CHOLESKY_MEMBERS(f), bands}, band_cholesky_mode);
}

BANDED(band_cho_solve, TLA_AS_FACTOR | TLA_DEFINITE);
static const teamla_routine band_cho_solve = {
    .parameters = {CHOLESKY_FACTOR(READS), B_TO_X},
    .arguments = {BAND_FACTOR, BAND_INFO, BAND_B, BAND_X},
    .methods = {METHODS},
    COST(band_cho_solve),
    LOWER_BANDS,
};

tla_status tla_band_cho_solve(tla_context *ctx, const tla_band_cholesky_factor *f, const tla_array *b,
                              const tla_array *x) {
    return RUN(ctx, &band_cho_solve, {CHOLESKY_MEMBERS(f), b, x}, band_cho_solve_mode);
}

static teamla_fitness fit_logdet(const teamla_problem *problem, teamla_launch *launch) {
    if (!problem->set_team_size) launch->team_size = least(launch->team_size, 64);
    take_any_strides(launch);
    return PREFERRED;
}

static double logdet_flops(const teamla_sizes *s) { return (double)s->n; }

static const teamla_routine band_cho_logdet = {
    .parameters = {CHOLESKY_FACTOR(READS), [BAND_LOGDET] = {"logdet", SHAPE(1, 1), WRITES, REALS}},
    .arguments = {BAND_FACTOR, BAND_INFO, BAND_LOGDET},
    .methods = {BY_TEAM(band_cho_logdet, fit_logdet)},
    .flops = logdet_flops,
    .row_operations = 200,
    .any_size = true,
    LOWER_BANDS,
};

tla_status tla_band_cho_logdet(tla_context *ctx, const tla_band_cholesky_factor *f, const tla_array *logdet) {
    return RUN(ctx, &band_cho_logdet, {CHOLESKY_MEMBERS(f), logdet});
}

// The solves in one call

BANDED(tridiagonal, TLA_AS_DIAGONALS);
static const teamla_routine tridiagonal = {
    .parameters = {DIAGONALS(BAND_MAIN, "", READS), SOLVE},
    .arguments = {BAND_BELOW, BAND_MAIN, BAND_ABOVE, BAND_B, BAND_X, BAND_INFO},
    .methods = {{TLA_LAUNCH_LANE, ENTRY(lane_tridiagonal), fit_tridiagonal_lanes, .scratch = tridiagonal_scratch},
                {TLA_LAUNCH_LANE, ENTRY(lane_tridiagonal), fit_tridiagonal_sweeps, .scratch = sweep_scratch},
                METHODS},
    COST(tridiagonal),
};

tla_status tla_solve_tridiagonal(tla_context *ctx, const tla_array *below, const tla_array *diagonal,
                                 const tla_array *above, const tla_array *b, const tla_array *x,
                                 const tla_array *info) {
    return RUN(ctx, &tridiagonal, {below, diagonal, above, b, x, info}, tridiagonal_mode);
}

BANDED(banded, TLA_AS_BANDS);
static const teamla_routine banded = {
    .parameters = {BANDS(in_bands), SOLVE},
    .arguments = {BAND_MAIN, BAND_B, BAND_X, BAND_INFO},
    .methods = {METHODS},
    COST(banded),
    STATED_WIDTHS,
};

tla_status tla_solve_banded(tla_context *ctx, int64_t below, int64_t above, const tla_array *bands, const tla_array *b,
                            const tla_array *x, const tla_array *info) {
    return RUN_WITH_WIDTHS(ctx, below, above, &banded, {bands, b, x, info}, banded_mode);
}

BANDED(banded_spd, TLA_DEFINITE);
static const teamla_routine banded_spd = {
    .parameters = {BANDS(in_first_row), SOLVE},
    .arguments = {BAND_MAIN, BAND_B, BAND_X, BAND_INFO},
    .methods = {METHODS},
    COST(banded_spd),
    LOWER_BANDS,
};

tla_status tla_solve_banded_spd(tla_context *ctx, const tla_array *bands, const tla_array *b, const tla_array *x,
                                const tla_array *info) {
    return RUN(ctx, &banded_spd, {bands, b, x, info}, banded_spd_mode);
}

BANDED(blocks, TLA_AS_BLOCKS | TLA_DEFINITE);
static const teamla_routine blocks = {
    .parameters = {BLOCKS(BAND_MAIN, "", READS), SOLVE},
    .arguments = {BAND_BELOW, BAND_MAIN, BAND_B, BAND_X, BAND_INFO},
    .methods = {METHODS},
    COST(blocks),
    WHOLE_BLOCKS,
};

tla_status tla_solve_block_tridiagonal_spd(tla_context *ctx, const tla_array *below, const tla_array *diagonal,
                                           const tla_array *b, const tla_array *x, const tla_array *info) {
    return RUN(ctx, &blocks, {below, diagonal, b, x, info}, blocks_mode);
}

// The gradients

BANDED(tridiagonal_backward, TLA_AS_DIAGONALS | TLA_GRADIENT);
static const teamla_routine tridiagonal_backward = {
    .parameters = {DIAGONALS(BAND_MAIN, "", READS), DIAGONALS(BAND_D_MAIN, "d", ADDED_TO), GRADIENT},
    .arguments = {BAND_BELOW, BAND_MAIN, BAND_ABOVE, BAND_X, BAND_B, BAND_D_BELOW, BAND_D_MAIN, BAND_D_ABOVE, BAND_D_B},
    .methods = {METHODS},
    COST(tridiagonal_backward),
};

tla_status tla_solve_tridiagonal_backward(tla_context *ctx, const tla_array *below, const tla_array *diagonal,
                                          const tla_array *above, const tla_array *x, const tla_array *dx,
                                          const tla_array *dbelow, const tla_array *ddiagonal, const tla_array *dabove,
                                          const tla_array *db) {
    return RUN(ctx, &tridiagonal_backward, {below, diagonal, above, x, dx, dbelow, ddiagonal, dabove, db},
               tridiagonal_backward_mode);
}

BANDED(banded_backward, TLA_GRADIENT);
static const teamla_routine banded_backward = {
    .parameters = {BANDS(in_bands), GRADIENT_OF_BANDS},
    .arguments = {BAND_MAIN, BAND_X, BAND_B, BAND_D_MAIN, BAND_D_B},
    .methods = {METHODS},
    COST(banded_backward),
    STATED_WIDTHS,
};

tla_status tla_solve_banded_backward(tla_context *ctx, int64_t below, int64_t above, const tla_array *bands,
                                     const tla_array *x, const tla_array *dx, const tla_array *dbands,
                                     const tla_array *db) {
    return RUN_WITH_WIDTHS(ctx, below, above, &banded_backward, {bands, x, dx, dbands, db}, banded_backward_mode);
}

BANDED(banded_spd_backward, TLA_DEFINITE | TLA_GRADIENT);
static const teamla_routine banded_spd_backward = {
    .parameters = {BANDS(in_first_row), GRADIENT_OF_BANDS},
    .arguments = {BAND_MAIN, BAND_X, BAND_B, BAND_D_MAIN, BAND_D_B},
    .methods = {METHODS},
    COST(banded_spd_backward),
    LOWER_BANDS,
};

tla_status tla_solve_banded_spd_backward(tla_context *ctx, const tla_array *bands, const tla_array *x,
                                         const tla_array *dx, const tla_array *dbands, const tla_array *db) {
    return RUN(ctx, &banded_spd_backward, {bands, x, dx, dbands, db}, banded_spd_backward_mode);
}

BANDED(blocks_backward, TLA_AS_BLOCKS | TLA_DEFINITE | TLA_GRADIENT);
static const teamla_routine blocks_backward = {
    .parameters = {BLOCKS(BAND_MAIN, "", READS), BLOCKS(BAND_D_MAIN, "d", ADDED_TO), GRADIENT},
    .arguments = {BAND_BELOW, BAND_MAIN, BAND_X, BAND_B, BAND_D_BELOW, BAND_D_MAIN, BAND_D_B},
    .methods = {METHODS},
    COST(blocks_backward),
    WHOLE_BLOCKS,
};

tla_status tla_solve_block_tridiagonal_spd_backward(tla_context *ctx, const tla_array *below, const tla_array *diagonal,
                                                    const tla_array *x, const tla_array *dx, const tla_array *dbelow,
                                                    const tla_array *ddiagonal, const tla_array *db) {
    return RUN(ctx, &blocks_backward, {below, diagonal, x, dx, dbelow, ddiagonal, db}, blocks_backward_mode);
}

BANDED(band_lu_backward, TLA_AS_FACTOR | TLA_GRADIENT);
static const teamla_routine band_lu_backward = {
    .parameters = {LU_FACTOR(READS), GRADIENT_OF_BANDS},
    .arguments = {BAND_FACTOR, BAND_PIVOTS, BAND_INFO, BAND_X, BAND_B, BAND_D_MAIN, BAND_D_B},
    .methods = {METHODS},
    COST(band_lu_backward),
    STATED_WIDTHS,
};

tla_status tla_band_lu_solve_backward(tla_context *ctx, const tla_band_lu_factor *f, const tla_array *x,
                                      const tla_array *dx, const tla_array *dbands, const tla_array *db) {
    return RUN_ON_LU(ctx, f, &band_lu_backward, {LU_MEMBERS(f), x, dx, dbands, db}, band_lu_backward_mode);
}

BANDED(band_cho_backward, TLA_AS_FACTOR | TLA_DEFINITE | TLA_GRADIENT);
static const teamla_routine band_cho_backward = {
    .parameters = {CHOLESKY_FACTOR(READS), GRADIENT_OF_BANDS},
    .arguments = {BAND_FACTOR, BAND_INFO, BAND_X, BAND_B, BAND_D_MAIN, BAND_D_B},
    .methods = {METHODS},
    COST(band_cho_backward),
    LOWER_BANDS,
};

tla_status tla_band_cho_solve_backward(tla_context *ctx, const tla_band_cholesky_factor *f, const tla_array *x,
                                       const tla_array *dx, const tla_array *dbands, const tla_array *db) {
    return RUN(ctx, &band_cho_backward, {CHOLESKY_MEMBERS(f), x, dx, dbands, db}, band_cho_backward_mode);
}

const teamla_public_routine teamla_bands_routines[] = {
    {"tla_solve_tridiagonal", &tridiagonal},
    {"tla_solve_banded", &banded},
    {"tla_solve_banded_spd", &banded_spd},
    {"tla_solve_block_tridiagonal_spd", &blocks},
    {"tla_band_lu", &band_lu},
    {"tla_band_lu_solve", &band_lu_solve},
    {"tla_band_cholesky", &band_cholesky},
    {"tla_band_cho_solve", &band_cho_solve},
    {"tla_band_cho_logdet", &band_cho_logdet},
    {"tla_solve_tridiagonal_backward", &tridiagonal_backward},
    {"tla_solve_banded_backward", &banded_backward},
    {"tla_solve_banded_spd_backward", &banded_spd_backward},
    {"tla_solve_block_tridiagonal_spd_backward", &blocks_backward},
    {"tla_band_lu_solve_backward", &band_lu_backward},
    {"tla_band_cho_solve_backward", &band_cho_backward},
    {NULL},
};
