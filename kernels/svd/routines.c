// The singular value decomposition, and what rests on it.
#include <math.h>

#include "../../host/core/run.h"

#include "../eigh/methods.h"
#include "../qr/methods.h"
#include "routines.h"

TEAMLA_ENTRY(svd, svd);
TEAMLA_ENTRY(svd, polar);
TEAMLA_ENTRY(svd, min_norm);
TEAMLA_ENTRY(svd, svd_step);
TEAMLA_CPU_ENTRY(svd, tall_svd);
TEAMLA_CPU_ENTRY(svd, tall_min_norm);
TEAMLA_LANE_ENTRY(svd, lane_svd, 0);
TEAMLA_LANE_ENTRY(svd, lane_polar, 0);
TEAMLA_LANE_ENTRY(svd, lane_min_norm, 0);
TEAMLA_GPU_ENTRY(svd, lane_svd_held);
TEAMLA_GPU_ENTRY(svd, subgroup_svd);
TEAMLA_GPU_ENTRY(svd, subgroup_polar);
TEAMLA_ENTRY(svd, polar_backward);

#define INFO_AND_A(shape) [SVD_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS}, [SVD_A] = {"a", shape, READS}
#define TRIPLETS                                                                                                   \
    [SVD_VALUES] = {"s", SHAPE(shorter, 1), WRITES, REALS}, [SVD_U] = {"u", SHAPE(m, shorter), WRITES | OPTIONAL}, \
    [SVD_V] = {"v", SHAPE(n, shorter), WRITES | OPTIONAL}

static int64_t jacobi_work(const teamla_sizes *s) { return tla_svd_work_size(s->m, s->n, TLA_SVD_JACOBI); }
static int64_t bidiagonal_work(const teamla_sizes *s) { return tla_svd_work_size(s->m, s->n, TLA_SVD_BIDIAGONAL); }
static int64_t polar_work(const teamla_sizes *s) { return tla_polar_work_size(s->n); }
static int64_t min_norm_work(const teamla_sizes *s) { return tla_lstsq_min_norm_work_size(s->m, s->n, s->k); }

// The same three steps as eigh's, on both sides.
static double svd_flops(const teamla_sizes *s) {
    const int64_t r = least(s->m, s->n);
    return 8 * volume(s->m, s->n, r) + 4 * cube(r) / 3;
}

// A work-item for each column of the tall copy, which has one tile of rows. Tall factors may leave local memory for
// only half a team.
static teamla_fitness fit_subgroups(const teamla_problem *problem, teamla_launch *launch) {
    enum { COLUMN_BYTES = 256 };  // of which registers hold three, or one of twice the height
    const int64_t r = least(problem->sizes.m, problem->sizes.n), rows = most(problem->sizes.m, problem->sizes.n);
    if (r == 0 || r > TLA_LANE_MAX_N || rows > TLA_SUM_TILE || teamla_fit_subgroups_of(problem, r, launch) == UNFIT)
        return UNFIT;
    const int64_t size = launch->kernel.subgroup;
    int64_t height = size;
    while (height < rows) height *= 2;
    if (size * entry_bytes(problem) > COLUMN_BYTES || height * entry_bytes(problem) > 2 * COLUMN_BYTES) return UNFIT;
    launch->kernel.subgroup_rows = rows > r ? height : 0;
    const int64_t entries = SVD_SUBGROUP_SCRATCH(launch->kernel.subgroup_rows, size) + size;  // and the votes
    if (teamla_fit_subgroup_scratch(problem, entries, launch) != UNFIT) return PREFERRED;
    launch->kernel.fixed_team = launch->team_size /= 2;
    launch->at_once /= 2;
    return teamla_fit_subgroup_scratch(problem, entries, launch);
}

// On a CPU, lanes are quicker than a team to build and to run, even for one matrix.
static teamla_fitness fit_scratch(const teamla_problem *problem, int64_t entries, teamla_launch *launch) {
    const teamla_fitness fitness =
        teamla_fit_lane_scratch(problem, least(problem->sizes.m, problem->sizes.n), entries, launch);
    return fitness == POSSIBLE && !problem->cooperative ? PREFERRED : fitness;
}

// Whether a work-item holds the matrices, or spills so little that it is still quicker than a subgroup.
static bool fits_registers(const teamla_problem *problem) {
    enum { COMPLEX_BYTES = 400 };
    const teamla_sizes *s = &problem->sizes;
    return most(s->m, s->n) <= TLA_LANE_UNROLLED_N &&
           (!is_complex(problem->operands->type) || s->m * s->n * entry_bytes(problem) <= COMPLEX_BYTES);
}

// A GPU builds the smallest shapes one by one, to keep them in registers. Other lanes keep their scratch in memory, and
// once that outgrows the cache, subgroups are quicker.
static teamla_fitness fit_shaped_scratch(const teamla_problem *problem, int64_t entries, teamla_launch *launch) {
    enum { CACHED_BYTES = 2048 };
    const teamla_sizes *s = &problem->sizes;
    teamla_launch by_subgroups = *launch;
    if (problem->cooperative && !is_cpu(problem->device) && fits_registers(problem)) {
        teamla_problem smaller = *problem;  // to pass the usual limit of complex lanes
        smaller.sizes.n = least(s->n, TLA_COMPLEX_UNROLLED_N);
        const teamla_fitness fitness = fit_scratch(&smaller, entries, launch);
        launch->kernel.n = s->n;
        launch->kernel.m = s->m;
        return fitness;
    }
    const teamla_fitness fitness = fit_scratch(problem, entries, launch);
    const bool outdone =
        entries * entry_bytes(problem) > CACHED_BYTES && fit_subgroups(problem, &by_subgroups) != UNFIT;
    return fitness == PREFERRED && outdone ? POSSIBLE : fitness;
}

static teamla_fitness fit_svd_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return fit_shaped_scratch(problem, SVD_SCRATCH(problem->sizes.m, problem->sizes.n), launch);
}

// For a real square whose X and V would fill a work-item's registers.
static teamla_fitness fit_held_lanes(const teamla_problem *problem, teamla_launch *launch) {
    enum { REGISTER_BYTES = 1024 };
    const teamla_fitness fitness = fit_svd_lanes(problem, launch);
    const int64_t n = launch->kernel.n, square_bytes = n * n * entry_bytes(problem);
    if (is_complex(problem->operands->type)) return UNFIT;
    if (n != launch->kernel.m || 2 * square_bytes < REGISTER_BYTES || problem->set_team_size) return UNFIT;
    launch->kernel.fixed_team = launch->at_once = launch->team_size;
    launch->kernel.local_bytes = (launch->team_size + 1) * square_bytes;
    return fitness;
}

static teamla_fitness fit_polar_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return fit_shaped_scratch(problem, POLAR_SCRATCH(problem->sizes.n), launch);
}

static teamla_fitness fit_min_norm_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return fit_scratch(problem, MIN_NORM_SCRATCH(problem->sizes.m, problem->sizes.n, problem->sizes.k), launch);
}

static teamla_fitness fit_method(bool is_jacobi, teamla_launch *launch) {
    launch->kernel.method = is_jacobi ? TLA_SVD_JACOBI : TLA_SVD_BIDIAGONAL;
    return PREFERRED;
}

static teamla_fitness fit_svd_team(const teamla_problem *problem, teamla_launch *launch) {
    return fit_method(TLA_IS_JACOBI(least(problem->sizes.m, problem->sizes.n), launch->mode), launch);
}

static teamla_fitness fit_inner_team(const teamla_problem *problem, teamla_launch *launch) {
    return fit_method(TLA_INNER_SVD(least(problem->sizes.m, problem->sizes.n)) == TLA_SVD_JACOBI, launch);
}

static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    teamla_problem square = *problem;
    square.sizes.n = least(problem->sizes.m, problem->sizes.n);
    const teamla_fitness fitness = square.sizes.n > 0 ? teamla_fit_steps(&square, launch) : UNFIT;
    const bool is_small =
        problem->operations < 1e9 && problem->operations <= problem->limits.team;  // for so many launches
    return fitness == PREFERRED && is_small ? POSSIBLE : fitness;
}

static tla_status enqueue_reduction(const teamla_work *work, teamla_launch launch, int r) {
    const teamla_sizes *s = &work->operands->sizes;
    TRY(teamla_enqueue_stage(work, launch, SVD_LOAD, 1, 0, 0));
    for (int step = 1; s->m != s->n && step < tla_step_count(r, TLA_QR_BLOCK); step++)
        TRY(teamla_enqueue_stage(work, launch, SVD_QR, launch.parts, step, TLA_QR_BLOCK));
    TRY(teamla_enqueue_stage(work, launch, SVD_BEGIN, 1, 0, 0));
    for (int first = 0; first < r; first += TLA_BIDIAGONAL_PANEL) {
        if (first > 0) TRY(teamla_enqueue_stage(work, launch, SVD_UPDATE, launch.parts, first, 0));
        TRY(teamla_enqueue_stage(work, launch, SVD_PANEL, 1, first, 0));
    }
    return TLA_OK;
}

// The host does not wait to learn whether the matrix is graded, so it enqueues both ways.
static tla_status enqueue_values(const teamla_work *work, teamla_launch launch, int r, bool with_left) {
    const int levels = tla_merge_levels(r + 1);
    TRY(teamla_enqueue_stage(work, launch, SVD_LEAVES, 1, 0, 0));
    for (int level = TLA_LEAF_LEVEL; level < levels; level++) {
        const int64_t merges = 1 << (levels - 1 - level);
        for (int stage = SVD_SOLVE; stage <= (with_left ? SVD_COMBINE_LEFT : SVD_COMBINE_RIGHT); stage++) {
            const int64_t each = stage == SVD_SOLVE || stage == SVD_TURN_LEFT ? 1 : ceil_div(launch.parts, merges);
            TRY(teamla_enqueue_stage(work, launch, stage, merges * each, level, (int)each));
        }
    }
    const teamla_rounds rounds = teamla_rounds_for(work, r);
    int done = 0;
    for (; done + rounds.each < rounds.usual; done += rounds.each)
        TRY(teamla_enqueue_stage(work, launch, SVD_ITERATE, 1, done, rounds.each));
    TRY(teamla_enqueue_stage(work, launch, SVD_ITERATE, 1, done, 0));
    return teamla_enqueue_stage(work, launch, SVD_SORT, 1, 0, 0);
}

static tla_status enqueue_svd_steps(const teamla_work *work, teamla_launch launch) {
    const teamla_sizes *s = &work->operands->sizes;
    const tla_array *arrays = work->operands->arrays;
    const int r = (int)least(s->m, s->n);
    const bool with_u = arrays[SVD_U].type || arrays[SVD_R].type, with_v = with_u || arrays[SVD_V].type;
    const bool with_left = s->m < s->n ? with_v : with_u, with_right = s->m < s->n ? with_u : with_v;
    TRY(enqueue_reduction(work, launch, r));
    TRY(enqueue_values(work, launch, r, with_left));
    for (int left = !with_right; left <= with_left; left++)
        for (int step = 0; step < tla_vector_steps(r); step++)
            TRY(teamla_enqueue_stage(work, launch, SVD_VECTORS, launch.parts, step, left));
    for (int first = r - 1 - (r - 1) % TLA_QR_BLOCK; with_left && s->m != s->n && first >= 0; first -= TLA_QR_BLOCK)
        TRY(teamla_enqueue_stage(work, launch, SVD_EXPAND, launch.parts, first, 0));
    return teamla_enqueue_stage(work, launch, SVD_DELIVER, 1, 0, 0);
}

#define STATE [SVD_STATE] = {"the state", SHAPE(3, 1), TEMPORARY, REALS}

// U takes as many columns as A.
static int64_t svd_bundles_size(const teamla_sizes *s) { return 2 * teamla_bundles_size(s); }

static teamla_fitness fit_svd_bundles(const teamla_problem *problem, teamla_launch *launch) {
    fit_svd_team(problem, launch);
    return teamla_fit_bundles(problem, launch);
}

#define BY_SVD_BUNDLES BY_TEAM(tall_svd, fit_svd_bundles, .either_order = 1U << SVD_A | 1U << SVD_U)

static const teamla_routine jacobi = {
    .parameters = {INFO_AND_A(SHAPE(m, n)),
                   TRIPLETS, [SVD_WORK] = WORK(jacobi_work), [SVD_BUNDLES] = BUNDLES(svd_bundles_size)},
    .methods = {BY_LANES(lane_svd_held, fit_held_lanes), BY_LANES(lane_svd, fit_svd_lanes),
                BY_LANES(subgroup_svd, fit_subgroups), BY_SVD_BUNDLES, BY_TEAM(svd, fit_svd_team)},
    .flops = jacobi_flops,
    .slowness = 4,
};

static const teamla_routine bidiagonal = {
    .parameters = {INFO_AND_A(SHAPE(m, n)),
                   TRIPLETS, [SVD_WORK] = WORK(bidiagonal_work), [SVD_BUNDLES] = BUNDLES(svd_bundles_size), STATE},
    .methods = {BY_SVD_BUNDLES, BY_STEPS(svd_step, fit_steps, enqueue_svd_steps), BY_TEAM(svd, fit_svd_team)},
    .flops = svd_flops,
    .slowness = 5,
};

static const teamla_routine *choose_method(const teamla_routine *routine, teamla_operands *operands) {
    (void)routine;
    return TLA_IS_JACOBI(least(operands->sizes.m, operands->sizes.n), operands->mode) ? &jacobi : &bidiagonal;
}

static const teamla_routine svd = {
    .parameters = {INFO_AND_A(SHAPE(m, n)), TRIPLETS},
    .arguments = {SVD_A, SVD_VALUES, SVD_U, SVD_V, SVD_INFO},
    .restate = choose_method,
    .flops = svd_flops,
};

tla_status tla_svd(tla_context *ctx, const tla_array *a, const tla_array *s, const tla_array *u, const tla_array *v,
                   const tla_array *info, tla_svd_method method) {
    if ((unsigned)method > TLA_SVD_BIDIAGONAL)
        return REFUSE("%s: method is %d, which is no tla_svd_method", __func__, (int)method);
    return RUN(ctx, &svd, {a, s, u, v, info}, (int)method);
}

static double polar_flops(const teamla_sizes *s) { return svd_flops(s) + 4 * cube(s->n); }

static teamla_fitness fit_polar_steps(const teamla_problem *problem, teamla_launch *launch) {
    return TLA_INNER_SVD(problem->sizes.n) == TLA_SVD_JACOBI ? UNFIT : fit_steps(problem, launch);
}

static tla_status enqueue_polar_steps(const teamla_work *work, teamla_launch launch) {
    TRY(enqueue_svd_steps(work, launch));
    TRY(teamla_enqueue_stage(work, launch, POLAR_R, launch.parts, 0, 0));
    TRY(teamla_enqueue_stage(work, launch, POLAR_SCALE, 1, launch.mode, 0));
    if (!work->operands->arrays[SVD_H].type) return TLA_OK;
    TRY(teamla_enqueue_stage(work, launch, POLAR_H, launch.parts, 0, 0));
    return teamla_enqueue_stage(work, launch, POLAR_MIRROR, 1, 0, 0);
}

static const teamla_routine polar = {
    .parameters = {INFO_AND_A(SHAPE(n, n)), [SVD_R] = {"r", SHAPE(n, n), WRITES, IN_PLACE_OF(SVD_A)},
                   [SVD_H] = {"h", SHAPE(n, n), WRITES | OPTIONAL}, [SVD_WORK] = WORK(polar_work), STATE},
    .arguments = {SVD_A, SVD_R, SVD_H, SVD_INFO},
    .methods = {BY_LANES(lane_polar, fit_polar_lanes), BY_LANES(subgroup_polar, fit_subgroups),
                BY_STEPS(svd_step, fit_polar_steps, enqueue_polar_steps), BY_TEAM(polar, fit_inner_team)},
    .flops = polar_flops,
    .slowness = 15,  // as by Jacobi's method
};

tla_status tla_polar(tla_context *ctx, const tla_array *a, const tla_array *r, const tla_array *h,
                     const tla_array *info, int proper) {
    if (proper && a && is_complex(a->type))
        return REFUSE("%s: proper must be 0 for a complex a, since a unitary matrix is no rotation or reflection",
                      __func__);
    return RUN(ctx, &polar, {a, r, h, info}, proper != 0);
}

// Those of least squares by QR.
static double min_norm_flops(const teamla_sizes *s) {
    const int64_t longer = most(s->m, s->n), r = least(s->m, s->n);
    return 2 * volume(longer, r, r) - 2 * cube(r) / 3 + volume(4 * longer - r, r, s->k);
}

static teamla_fitness fit_min_norm_bundles(const teamla_problem *problem, teamla_launch *launch) {
    fit_inner_team(problem, launch);
    return teamla_fit_bundles(problem, launch);
}

static const teamla_routine min_norm = {
    .parameters =
        {INFO_AND_A(SHAPE(m, n)), [SVD_B] = {"b", SHAPE(m, k), READS},
         [SVD_X] = {"x", SHAPE(n, k), WRITES, IN_PLACE_OF(SVD_B)}, [SVD_RANK] = {"rank", SHAPE(1, 1), WRITES, INTEGERS},
         [SVD_WORK] = WORK(min_norm_work), [SVD_BUNDLES] = BUNDLES(teamla_bundles_size)},
    .arguments = {SVD_A, SVD_B, SVD_X, SVD_RANK, SVD_INFO},
    .methods = {BY_LANES(lane_min_norm, fit_min_norm_lanes),
                BY_TEAM(tall_min_norm, fit_min_norm_bundles, .either_order = 1U << SVD_A | 1U << SVD_B),
                BY_TEAM(min_norm, fit_inner_team)},
    .flops = min_norm_flops,
    .slowness = 30,  // since it may take an SVD
};

tla_status tla_lstsq_min_norm(tla_context *ctx, const tla_array *a, const tla_array *b, double cutoff,
                              const tla_array *x, const tla_array *rank, const tla_array *info) {
    if (isnan(cutoff)) return REFUSE("%s: cutoff is NaN", __func__);
    return RUN(ctx, &min_norm, {a, b, x, rank, info}, .scale = cutoff < 0 ? -1 : cutoff);
}

static int64_t svd_backward_work(const teamla_sizes *s) { return tla_svd_backward_work_size(s->m, s->n); }
static int64_t polar_backward_work(const teamla_sizes *s) { return tla_polar_backward_work_size(s->n); }

// About five products.
static double svd_backward_flops(const teamla_sizes *s) { return 10 * volume(s->m, s->n, least(s->m, s->n)); }

static const teamla_routine svd_backward = {
    .parameters = {DA(SHAPE(m, n)), RESULT(U, "u", SHAPE(m, shorter), ENTRIES),
                   RESULT(V, "v", SHAPE(n, shorter), ENTRIES),
                   RESULT(S, "s", SHAPE(shorter, 1), REALS), [SPECTRAL_WORK] = WORK(svd_backward_work)},
    .arguments = {SPECTRAL_S, SPECTRAL_U, SPECTRAL_V, SPECTRAL_DS, SPECTRAL_DU, SPECTRAL_DV, SPECTRAL_DA},
    .methods = {TRIPLET_METHODS},
    .flops = svd_backward_flops,
    .slowness = 2,
};

tla_status tla_svd_backward(tla_context *ctx, const tla_array *s, const tla_array *u, const tla_array *v,
                            const tla_array *ds, const tla_array *du, const tla_array *dv, const tla_array *da) {
    return RUN(ctx, &svd_backward, {s, u, v, ds, du, dv, da}, TLA_OF_SVD);
}

tla_status tla_svd_backward_invariant(tla_context *ctx, const tla_array *s, const tla_array *u, const tla_array *v,
                                      const tla_array *ds, const tla_array *du, const tla_array *dv,
                                      const tla_array *da) {
    return RUN(ctx, &svd_backward, {s, u, v, ds, du, dv, da}, TLA_OF_SVD | SPECTRAL_INVARIANT);
}

static double polar_backward_flops(const teamla_sizes *s) { return eigh_flops(s) + svd_backward_flops(s); }

static const teamla_routine polar_backward = {
    .parameters = {DA(SHAPE(n, n)), RESULT(U, "r", SHAPE(n, n), ENTRIES),
                   RESULT(V, "h", SHAPE(n, n), ENTRIES), [SPECTRAL_WORK] = WORK(polar_backward_work)},
    .arguments = {SPECTRAL_U, SPECTRAL_V, SPECTRAL_DU, SPECTRAL_DV, SPECTRAL_DA},
    .methods = {BY_LANES(lane_triplets_backward, teamla_fit_triplet_lanes), BY_TEAM(polar_backward, fit_inner_team)},
    .flops = polar_backward_flops,
    .slowness = 14,  // as by Jacobi's method
};

tla_status tla_polar_backward(tla_context *ctx, const tla_array *r, const tla_array *h, const tla_array *dr,
                              const tla_array *dh, const tla_array *da) {
    return RUN(ctx, &polar_backward, {r, h, dr, dh, da}, TLA_OF_POLAR);
}

tla_status tla_polar_backward_invariant(tla_context *ctx, const tla_array *r, const tla_array *h, const tla_array *dr,
                                        const tla_array *dh, const tla_array *da) {
    return RUN(ctx, &polar_backward, {r, h, dr, dh, da}, TLA_OF_POLAR | SPECTRAL_INVARIANT);
}

const teamla_public_routine teamla_svd_routines[] = {
    {"tla_svd", &svd},
    {"tla_polar", &polar},
    {"tla_lstsq_min_norm", &min_norm},
    {"tla_svd_backward", &svd_backward},
    {"tla_svd_backward_invariant", &svd_backward},
    {"tla_polar_backward", &polar_backward},
    {"tla_polar_backward_invariant", &polar_backward},
    {NULL},
};
