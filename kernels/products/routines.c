// Products and sums.
#include "../../host/core/run.h"

#include "routines.h"

TEAMLA_ENTRY(products, matmul);
TEAMLA_ENTRY(products, block_sum);
TEAMLA_ENTRY(products, diag_add);
TEAMLA_ENTRY(products, combine);
TEAMLA_LANE_ENTRY(products, lane_matmul, 6);
TEAMLA_LANE_ENTRY(products, lane_block_sum, 0);
TEAMLA_GPU_ENTRY(products, small_matmul);

static double product_flops(const teamla_sizes *s) { return 2 * volume(most(s->m, s->r), s->n, s->k); }
static double diag_add_flops(const teamla_sizes *s) { return 2 * (double)s->n; }
static double combine_flops(const teamla_sizes *s) { return 3 * volume(s->m, s->n, 1); }

// A work-item for each four entries of C, and as many matrices as keep a team busy.
static teamla_fitness fit_small(const teamla_problem *problem, teamla_launch *launch) {
    enum { MOST_SIDE = 48, TEAM = 256, WARP = 32 };
    const teamla_sizes *s = &problem->sizes;
    if (!problem->cooperative || problem->set_team_size || most(s->m, most(s->n, s->k)) > MOST_SIDE) return UNFIT;
    launch->kernel.local_bytes = 64;  // it uses none
    launch->kernel.most_registers = problem->operands->type == TLA_C128 ? 96 : 64;
    const int64_t fours = most(ceil_div(s->m, 2) * ceil_div(s->k, 2), 1);
    launch->at_once = launch->block = (int)most(TEAM / fours, 1);
    const int64_t workers = ceil_div(launch->at_once * fours, ceil_div(fours, TEAM));
    launch->team_size = least(ceil_div(workers, WARP) * WARP, problem->device->info.max_team_size);
    return PREFERRED;
}

// A result is cut across its longer side. Under a watchdog its terms come in runs too, each of which continues the
// sums of the one before, with the same bits. A deep product's runs are whole spans.
static teamla_fitness fit_slices_of_c(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    const teamla_fitness fitness = teamla_fit_product(problem, most(s->m, s->k), s->n, launch);
    const int span = tla_span_terms((int)s->n);
    if (span && launch->block < s->n) launch->block = (int)most(launch->block / span, 1) * span;
    launch->step = (int)s->n;
    return fitness;
}

static teamla_fitness fit_slices_of_g(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    return teamla_fit_product(problem, most(s->n, s->k), most(s->m, s->r), launch);
}

static void keep_rows(tla_array *a, int64_t first, int64_t most_rows) {
    a->offset += first * a->row_stride;
    a->rows = least(a->rows - first, most_rows);
}

// Narrows the operands to the terms from `first` on, and returns how many there were in all.
typedef int64_t narrowing(tla_array *arrays, int64_t first, int64_t most_terms);

static int64_t narrow_matmul(tla_array *arrays, int64_t first, int64_t most_terms) {
    const int64_t terms = arrays[MATMUL_B].rows;
    keep_rows(&arrays[MATMUL_B], first, most_terms);
    arrays[MATMUL_A].offset += first * arrays[MATMUL_A].col_stride;
    arrays[MATMUL_A].cols = arrays[MATMUL_B].rows;
    return terms;
}

static int64_t narrow_block_sum(tla_array *arrays, int64_t first, int64_t most_terms) {
    const bool listed = arrays[BLOCK_SUM_ROWS].type != 0;
    tla_array *const counted = &arrays[listed ? BLOCK_SUM_ROWS : BLOCK_SUM_U];
    const int64_t terms = counted->rows;
    keep_rows(counted, first, most_terms);
    if (!listed) keep_rows(&arrays[BLOCK_SUM_V], first, most_terms);
    if (!listed && arrays[BLOCK_SUM_WEIGHTS].type) keep_rows(&arrays[BLOCK_SUM_WEIGHTS], first, most_terms);
    return terms;
}

static bool sets(int mode) { return !(mode & (TLA_ADD | TLA_SUBTRACT)); }

static tla_status enqueue_runs(const teamla_work *work, teamla_launch launch, narrowing *narrow) {
    for (int64_t first = 0, terms = 1; first < terms; first += launch.block) {
        teamla_operands run = *work->operands;
        terms = narrow(run.arrays, first, launch.block);
        const teamla_work narrowed = teamla_work_on(work, &run);
        TRY(teamla_enqueue(&narrowed, &launch));
        if (sets(launch.mode)) launch.mode |= TLA_ADD;
    }
    return TLA_OK;
}

static tla_status multiply_in_runs(const teamla_work *work, teamla_launch launch) {
    return enqueue_runs(work, launch, narrow_matmul);
}

static tla_status sum_in_runs(const teamla_work *work, teamla_launch launch) {
    return enqueue_runs(work, launch, narrow_block_sum);
}

// The side of the largest squares that have lanes of their own.
static int64_t largest_sized(const teamla_operands *operands) {
    return is_complex(operands->type) ? TLA_COMPLEX_UNROLLED_N : ENTRY(lane_matmul)->sized_up_to;
}

enum { FEW_SUMS = 6 };  // on each side of a result, whose chains then leave a CPU's tile waiting

// A CPU's tiles are quicker as soon as C's rows fill a vector or two, unless they would wait for long chains or have to
// pack a B by columns.
static teamla_fitness fit_lanes_of_products(const teamla_problem *problem, teamla_launch *launch) {
    enum { MOST_TERMS = 256, MANY_TERMS = 16 };
    const teamla_sizes *s = &problem->sizes;
    const bool is_chain = s->n <= TLA_LONGEST_CHAIN || problem->operands->mode & MATMUL_ONE_CHAIN;
    if (problem->cooperative || s->m > TLA_LANE_MAX_N || !is_chain) return UNFIT;
    teamla_problem any_depth = *problem;
    any_depth.sizes.n = 0;
    const teamla_fitness fitness = teamla_fit_lanes(&any_depth, launch);
    const bool is_long = s->n > MANY_TERMS && most(s->m, s->k) <= FEW_SUMS && s->batch >= MANY_TERMS;
    if (s->m * s->n * s->k > (launch->either_order & 1U << MATMUL_B ? 2 : 1) * MOST_TERMS && !is_long &&
        !launch->interleaved)
        return UNFIT;
    const bool is_sized = s->m == s->n && s->k == s->n && s->n >= 2 && s->n <= largest_sized(problem->operands);
    launch->kernel.n = is_sized ? s->n : 0;
    return fitness;
}

// The mode with the two factors in each other's place. Complex products do not commute bit for bit.
static int commuted(int mode) {
    const int swapped = (mode & TLA_CONJUGATE_A ? TLA_CONJUGATE_B : 0) | (mode & TLA_CONJUGATE_B ? TLA_CONJUGATE_A : 0);
    return (mode & ~(TLA_CONJUGATE_A | TLA_CONJUGATE_B)) | swapped | MATMUL_COMMUTED;
}

// A column-major C is the row-major C^T = B^T A^T, whose entries have the same terms in the same order.
static const teamla_routine *restate_matmul(const teamla_routine *routine, teamla_operands *operands) {
    tla_array *arrays = operands->arrays;
    if (!is_column_major(&arrays[MATMUL_C])) return routine;
    const tla_array a = arrays[MATMUL_A];
    arrays[MATMUL_A] = teamla_tidy(tla_transposed(arrays[MATMUL_B]));
    arrays[MATMUL_B] = teamla_tidy(tla_transposed(a));
    arrays[MATMUL_C] = teamla_tidy(tla_transposed(arrays[MATMUL_C]));
    if (is_complex(operands->type)) operands->mode = commuted(operands->mode);
    operands->sizes.m = arrays[MATMUL_C].rows;
    operands->sizes.k = arrays[MATMUL_C].cols;
    return routine;
}

enum { FACTORS = 1U << MATMUL_A | 1U << MATMUL_B };

#define FIRST_FACTOR READS, .conjugating_mode = TLA_CONJUGATE_A
#define SECOND_FACTOR READS, .conjugating_mode = TLA_CONJUGATE_B

// An output that is only set need not be copied to the device first, so its role depends on the mode.
#define MATMUL(role)                                                                              \
    {                                                                                             \
        .parameters = {[MATMUL_A] = {"a", SHAPE(m, n), FIRST_FACTOR},                             \
                       [MATMUL_B] = {"b", SHAPE(n, k), SECOND_FACTOR},                            \
                       [MATMUL_C] = {"c", SHAPE(m, k), role}},                                    \
        .arguments = {MATMUL_A, MATMUL_B, MATMUL_C},                                              \
        .methods = {BY_LANES(lane_matmul, fit_lanes_of_products),                                 \
                    BY_LANES(small_matmul, fit_small, .either_order = FACTORS),                   \
                    BY_STEPS(matmul, fit_slices_of_c, multiply_in_runs, .either_order = FACTORS), \
                    BY_TEAM(matmul, .either_order = FACTORS)},                                    \
        .restate = restate_matmul, .flops = product_flops, .any_size = true,                      \
    }

static const teamla_routine setting_matmul = MATMUL(WRITES), adding_matmul = MATMUL(UPDATES);

tla_status tla_matmul(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *c, tla_mode mode) {
    if ((unsigned)mode > TLA_SUBTRACT) return REFUSE("%s: mode is %d, which is no tla_mode", __func__, (int)mode);
    return RUN(ctx, mode == TLA_SET ? &setting_matmul : &adding_matmul, {a, b, c}, (int)mode);
}

// Lanes take all rows, in order, and a few at a time.
static teamla_fitness fit_lanes_of_sums(const teamla_problem *problem, teamla_launch *launch) {
    if (problem->operands->arrays[BLOCK_SUM_ROWS].type) return UNFIT;
    const teamla_fitness fitness = teamla_fit_lanes(problem, launch);
    if (problem->cooperative) launch->either_order = 0;
    launch->kernel.column_major = 0;
    const bool is_outrun = !problem->cooperative && problem->sizes.k > FEW_SUMS && !launch->interleaved;
    return fitness == PREFERRED && is_outrun ? POSSIBLE : fitness;
}

// With no rows to pick or weigh, G = U'V is a product, which reads column-major operands as they lie, and has
// kernels for the smallest sizes.
static const teamla_routine *restate_block_sum(const teamla_routine *routine, teamla_operands *operands) {
    const tla_array *arrays = operands->arrays;
    const tla_array u = arrays[BLOCK_SUM_U], v = arrays[BLOCK_SUM_V], g = arrays[BLOCK_SUM_G];
    if (arrays[BLOCK_SUM_ROWS].type || arrays[BLOCK_SUM_WEIGHTS].type) return routine;
    const bool is_tiny = most(u.rows, most(u.cols, v.cols)) <= largest_sized(operands);
    if (!is_column_major(&u) && !is_column_major(&v) && !is_tiny) return routine;
    const teamla_routine *matmul = sets(operands->mode) ? &setting_matmul : &adding_matmul;
    const int mode = operands->mode ^ (is_complex(operands->type) ? TLA_CONJUGATE_A : 0);
    *operands = (teamla_operands){operands->type,
                                  {operands->sizes.batch, u.cols, u.rows, v.cols},
                                  {[MATMUL_A] = teamla_tidy(tla_transposed(u)), [MATMUL_B] = v, [MATMUL_C] = g},
                                  .mode = mode | (u.rows > TLA_LONGEST_CHAIN ? MATMUL_ONE_CHAIN : 0)};
    return restate_matmul(matmul, operands);
}

#define BLOCK_SUM(role)                                                                                             \
    {                                                                                                               \
        .parameters = {[BLOCK_SUM_ROWS] = {"options->rows", SHAPE(r, 1), READS | OPTIONAL | PACKED, INTEGERS},      \
                       [BLOCK_SUM_U] = {"u", SHAPE(m, n), FIRST_FACTOR},                                            \
                       [BLOCK_SUM_V] = {"v", SHAPE(m, k), SECOND_FACTOR},                                           \
                       [BLOCK_SUM_G] = {"g", SHAPE(n, k), role},                                                    \
                       [BLOCK_SUM_WEIGHTS] = {"options->weights", SHAPE(m, 1), READS | PACKED | OPTIONAL}},         \
        .arguments = {BLOCK_SUM_U, BLOCK_SUM_V, BLOCK_SUM_G, BLOCK_SUM_WEIGHTS, BLOCK_SUM_ROWS},                    \
        .methods = {BY_LANES(lane_block_sum, fit_lanes_of_sums), BY_STEPS(block_sum, fit_slices_of_g, sum_in_runs), \
                    BY_TEAM(block_sum)},                                                                            \
        .restate = restate_block_sum, .flops = product_flops, .any_size = true,                                     \
    }

static const teamla_routine setting_sum = BLOCK_SUM(WRITES), adding_sum = BLOCK_SUM(UPDATES);

tla_status tla_block_sum(tla_context *ctx, const tla_array *u, const tla_array *v, const tla_array *g,
                         const tla_block_sum_options *options) {
    static const tla_block_sum_options defaults = {.size = sizeof defaults};
    if (!options) options = &defaults;
    if (options->size != sizeof *options)
        return REFUSE("%s: options->size is %zu, but this version knows only %zu", __func__, options->size,
                      sizeof *options);
    return RUN(ctx, options->accumulate ? &adding_sum : &setting_sum, {u, v, g, options->weights, options->rows},
               options->accumulate ? TLA_ADD : TLA_SET);
}

static const teamla_routine diag_add = {
    .parameters = {[DIAG_ADD_D] = {"d", SHAPE(n, 1), READS | OPTIONAL}, [DIAG_ADD_A] = {"a", SHAPE(n, n), UPDATES}},
    .arguments = {DIAG_ADD_A, DIAG_ADD_D},
    .methods = {BY_TEAM(diag_add, .either_order = 1U << DIAG_ADD_A)},
    .any_size = true,
    .flops = diag_add_flops,
};

tla_status tla_diag_add(tla_context *ctx, const tla_array *a, double scale, const tla_array *d) {
    return RUN(ctx, &diag_add, {a, d}, .scale = scale);
}

enum { FEW_ENTRIES = 32, SMALL_ENTRIES = 256 };

static teamla_fitness fit_many(const teamla_problem *problem, teamla_launch *launch) {
    enum { TEAM = 128 };
    const int64_t entries = problem->sizes.m * problem->sizes.n;
    if (entries > SMALL_ENTRIES) return UNFIT;
    launch->at_once = launch->block = entries <= FEW_ENTRIES ? 256 : 32;
    if (!is_cpu(problem->device) && !problem->set_team_size)
        launch->team_size = least(TEAM, problem->device->info.max_team_size);
    return PREFERRED;
}

static void join_rows(tla_array *a) {
    a->row_stride = a->cols *= a->rows;
    a->rows = 1;
}

// The order of the entries makes no difference. So B becomes row-major, and small dense matrices become single rows.
static const teamla_routine *restate_combine(const teamla_routine *routine, teamla_operands *operands) {
    tla_array *a = &operands->arrays[COMBINE_A], *b = &operands->arrays[COMBINE_B];
    if (is_column_major(b)) {
        *a = teamla_tidy(tla_transposed(*a));
        *b = teamla_tidy(tla_transposed(*b));
    }
    if (b->rows * b->cols <= SMALL_ENTRIES && has_dense_matrices(b) && (!a->type || has_dense_matrices(a))) {
        join_rows(a);
        join_rows(b);
    }
    operands->sizes.m = b->rows;
    operands->sizes.n = b->cols;
    return routine;
}

#define COMBINE(role)                                                                   \
    {                                                                                   \
        .parameters = {[COMBINE_A] = {"a", SHAPE(m, n), READS | OPTIONAL},              \
                       [COMBINE_B] = {"b", SHAPE(m, n), role, IN_PLACE_OF(COMBINE_A)}}, \
        .arguments = {COMBINE_A, COMBINE_B},                                            \
        .methods = {BY_LANES(combine, fit_many, .either_order = 1U << COMBINE_A),       \
                    BY_SLICES(combine, teamla_fit_slices_of_rows), BY_TEAM(combine)},   \
        .restate = restate_combine, .flops = combine_flops, .any_size = true,           \
    }

static const teamla_routine setting_combine = COMBINE(WRITES), adding_combine = COMBINE(UPDATES);

tla_status tla_combine(tla_context *ctx, double alpha, const tla_array *a, double beta, const tla_array *b) {
    return RUN(ctx, beta == 0 ? &setting_combine : &adding_combine, {a, b}, .scale = alpha, .second_scale = beta);
}

const teamla_public_routine teamla_products_routines[] = {
    {"tla_matmul", &setting_matmul},
    {"tla_block_sum", &setting_sum},
    {"tla_diag_add", &diag_add},
    {"tla_combine", &setting_combine},
    {NULL},
};
