// Norms, condition estimates and refined solves.
#include "../../host/core/run.h"

#include "routines.h"

TEAMLA_ENTRY(condition, norm);
TEAMLA_ENTRY(condition, rcond);
TEAMLA_ENTRY(condition, refined);
TEAMLA_LANE_ENTRY(condition, lane_norm, 0);
TEAMLA_LANE_ENTRY(condition, lane_rcond, 0);
TEAMLA_LANE_ENTRY(condition, lane_refined, 0);

// A team reads larger matrices as fast, where they lie.
static teamla_fitness fit_norm_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const int64_t entries = problem->sizes.m * problem->sizes.n;
    return entries > TLA_LANE_SIDES ? UNFIT : teamla_fit_lane_scratch(problem, 1, entries, launch);
}

static double norm_flops(const teamla_sizes *s) { return volume(s->m, s->n, 1); }

static const teamla_routine norm_of_matrix = {
    .parameters = {[CONDITION_A] = {"a", SHAPE(m, n), READS}, [CONDITION_NORM] = {"norm", SHAPE(1, 1), WRITES, REALS}},
    .arguments = {CONDITION_A, CONDITION_NORM},
    .methods = {BY_LANES(lane_norm, fit_norm_lanes), BY_TEAM(norm, .either_order = 1U << CONDITION_A)},
    .any_size = true,
    .flops = norm_flops,
};

tla_status tla_norm(tla_context *ctx, const tla_array *a, const tla_array *norm, tla_norm_kind kind) {
    if ((unsigned)kind > TLA_NORM_MAX) return REFUSE("%s: kind is %d, which is no tla_norm_kind", __func__, (int)kind);
    return RUN(ctx, &norm_of_matrix, {a, norm}, (int)kind);
}

static int64_t rcond_work(const teamla_sizes *s) { return tla_rcond_work_size(s->n); }

// An estimate takes about five solves, with two triangles or with one.
static double rcond_flops(const teamla_sizes *s) { return 10 * volume(s->n, s->n, 1); }
static double qr_rcond_flops(const teamla_sizes *s) { return rcond_flops(s) / 2; }

static teamla_fitness fit_rcond_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_lane_scratch(problem, problem->sizes.n, (problem->sizes.m + 2) * problem->sizes.n, launch);
}

#define ESTIMATE                                                  \
    [CONDITION_INFO] = {"f->info", SHAPE(1, 1), READS, INTEGERS}, \
    [CONDITION_RCOND] = {"rcond", SHAPE(1, 1), WRITES, REALS}, [CONDITION_WORK] = WORK(rcond_work)
#define GIVEN_NORM [CONDITION_NORM] = {"norm", SHAPE(1, 1), READS, REALS}
#define ESTIMATING .methods = {BY_LANES(lane_rcond, fit_rcond_lanes), BY_TEAM(rcond)}

static const teamla_routine lu_rcond = {
    .parameters = {[CONDITION_A] = {"f->a", SHAPE(n, n), READS},
                   [CONDITION_PIVOTS] = {"f->piv", SHAPE(n, 1), READS | PACKED, INTEGERS},
                   GIVEN_NORM,
                   ESTIMATE},
    .arguments = {CONDITION_A, CONDITION_PIVOTS, CONDITION_INFO, CONDITION_NORM, CONDITION_RCOND},
    ESTIMATING,
    .flops = rcond_flops,
};

tla_status tla_lu_rcond(tla_context *ctx, const tla_lu_factor *f, const tla_array *norm, const tla_array *rcond) {
    return RUN(ctx, &lu_rcond, {MEMBER(f, a), MEMBER(f, piv), MEMBER(f, info), norm, rcond}, RCOND_OF_LU);
}

static const teamla_routine cho_rcond = {
    .parameters = {[CONDITION_A] = {"f->l", SHAPE(n, n), READS}, GIVEN_NORM, ESTIMATE},
    .arguments = {CONDITION_A, CONDITION_INFO, CONDITION_NORM, CONDITION_RCOND},
    ESTIMATING,
    .flops = rcond_flops,
};

tla_status tla_cho_rcond(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *norm,
                         const tla_array *rcond) {
    return RUN(ctx, &cho_rcond, {MEMBER(f, l), MEMBER(f, info), norm, rcond}, RCOND_OF_CHOLESKY);
}

static const teamla_routine qr_rcond = {
    .parameters = {[CONDITION_A] = {"f->a", SHAPE(m, n), READS | TALL},
                   [CONDITION_TAU] = {"f->tau", SHAPE(n, 1), READS | PACKED},
                   ESTIMATE},
    .arguments = {CONDITION_A, CONDITION_TAU, CONDITION_INFO, CONDITION_RCOND},
    ESTIMATING,
    .flops = qr_rcond_flops,
};

tla_status tla_qr_rcond(tla_context *ctx, const tla_qr_factor *f, const tla_array *rcond) {
    return RUN(ctx, &qr_rcond, {MEMBER(f, a), MEMBER(f, tau), MEMBER(f, info), rcond}, RCOND_OF_QR);
}

static int64_t refinement_work(const teamla_sizes *s) { return tla_refinement_work_size(s->n, s->k); }

static teamla_fitness fit_refined_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    return teamla_fit_lane_scratch(problem, s->n, s->n * (3 * s->n + 4) + 2 * (s->n + 1) * s->k, launch);
}

// With many columns, the residuals cost far more than the factorisation.
static tla_status share_the_solves(const teamla_work *work, teamla_launch launch) {
    const int modes[] = {REFINED_FACTOR, REFINED_SOLVE, REFINED_FACTOR | REFINED_SECOND, REFINED_SOLVE | REFINED_SECOND,
                         REFINED_END};
    const int64_t parts = launch.parts;
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        launch.mode = modes[i];
        launch.parts = launch.mode & REFINED_SOLVE ? parts : 1;
        TRY(teamla_enqueue(work, &launch));
    }
    return TLA_OK;
}

// Those of the plain solve.
static double refined_flops(const teamla_sizes *s) { return 2 * cube(s->n) / 3 + 2 * volume(s->n, s->n, s->k); }

static const teamla_routine refined = {
    .parameters = {[CONDITION_A] = {"a", SHAPE(n, n), READS},
                   [CONDITION_INFO] = {"info", SHAPE(1, 1), WRITES, INTEGERS},
                   [CONDITION_RCOND] = {"rcond", SHAPE(1, 1), WRITES | OPTIONAL, REALS},
                   [CONDITION_B] = {"b", SHAPE(n, k), READS},
                   [CONDITION_X] = {"x", SHAPE(n, k), WRITES, IN_PLACE_OF(CONDITION_B)},
                   [CONDITION_ERROR] = {"error", SHAPE(k, 1), WRITES | OPTIONAL, REALS},
                   [CONDITION_WORK] = WORK(refinement_work)},
    .arguments = {CONDITION_A, CONDITION_B, CONDITION_X, CONDITION_RCOND, CONDITION_ERROR, CONDITION_INFO},
    .methods = {BY_LANES(lane_refined, fit_refined_lanes), BY_STEPS(refined, teamla_fit_slices, share_the_solves),
                BY_TEAM(refined)},
    .flops = refined_flops,
    .slowness = 6,
};

tla_status tla_solve_refined(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                             const tla_array *rcond, const tla_array *error, const tla_array *info) {
    return RUN(ctx, &refined, {a, b, x, rcond, error, info}, REFINED_WHOLE);
}

const teamla_public_routine teamla_condition_routines[] = {
    {"tla_norm", &norm_of_matrix}, {"tla_lu_rcond", &lu_rcond},     {"tla_cho_rcond", &cho_rcond},
    {"tla_qr_rcond", &qr_rcond},   {"tla_solve_refined", &refined}, {NULL},
};
