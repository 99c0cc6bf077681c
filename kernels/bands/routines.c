// Tridiagonal, banded and block-tridiagonal systems. A call's m is the rows of its bands, and its r is the bands below
// the diagonal, or the side of a block.
#include <inttypes.h>

#include "methods.h"

TEAMLA_ENTRY(bands, bands);
TEAMLA_ENTRY(bands, band_cho_logdet);
TEAMLA_LANE_ENTRY(bands, lane_bands, 0);
TEAMLA_LANE_ENTRY(bands, lane_tridiagonal, 0);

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
