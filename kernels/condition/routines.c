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

static const teamla_routine norm_of_matrix = {
    .parameters = {[CONDITION_A] = {"a", "mn", READS}, [CONDITION_NORM] = {"norm", "11", WRITES}},
    .methods = {BY_LANES(&lane_norm_entry, fit_norm_lanes), BY_TEAM_IN_EITHER_ORDER(&norm_entry, 1U << CONDITION_A)},
    .any_size = true,
};

tla_status tla_norm(tla_context *ctx, const tla_array *a, const tla_array *norm, tla_norm_kind kind) {
    if ((unsigned)kind > TLA_NORM_MAX) return REFUSE("%s: kind is %d, which is no tla_norm_kind", __func__, (int)kind);
    return teamla_run(
        ctx, (teamla_call){__func__, &norm_of_matrix, {[CONDITION_A] = a, [CONDITION_NORM] = norm}, (int)kind});
}

static int64_t rcond_work(const teamla_sizes *s) { return tla_rcond_work_size(s->n); }

static teamla_fitness fit_rcond_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_lane_scratch(problem, problem->sizes.n, (problem->sizes.m + 2) * problem->sizes.n, launch);
}

#define ESTIMATE                                                                                         \
    [CONDITION_INFO] = {"f->info", "11", READS | INTEGERS}, [CONDITION_RCOND] = {"rcond", "11", WRITES}, \
    [CONDITION_WORK] = WORK(rcond_work)
#define GIVEN_NORM [CONDITION_NORM] = {"norm", "11", READS}
#define ESTIMATING .methods = {BY_LANES(&lane_rcond_entry, fit_rcond_lanes), BY_TEAM(&rcond_entry)}

static const teamla_routine lu_rcond = {
    .parameters = {[CONDITION_A] = {"f->a", "nn", READS},
                   [CONDITION_PIVOTS] = {"f->piv", "n1", READS | INDICES},
                   GIVEN_NORM,
                   ESTIMATE},
    ESTIMATING,
};

tla_status tla_lu_rcond(tla_context *ctx, const tla_lu_factor *f, const tla_array *norm, const tla_array *rcond) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &lu_rcond,
                                         {[CONDITION_A] = MEMBER(f, a),
                                          [CONDITION_PIVOTS] = MEMBER(f, piv),
                                          [CONDITION_INFO] = MEMBER(f, info),
                                          [CONDITION_NORM] = norm,
                                          [CONDITION_RCOND] = rcond},
                                         RCOND_OF_LU});
}

static const teamla_routine cho_rcond = {
    .parameters = {[CONDITION_A] = {"f->l", "nn", READS}, GIVEN_NORM, ESTIMATE},
    ESTIMATING,
};

tla_status tla_cho_rcond(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *norm,
                         const tla_array *rcond) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &cho_rcond,
                                         {[CONDITION_A] = MEMBER(f, l),
                                          [CONDITION_INFO] = MEMBER(f, info),
                                          [CONDITION_NORM] = norm,
                                          [CONDITION_RCOND] = rcond},
                                         RCOND_OF_CHOLESKY});
}

static const teamla_routine qr_rcond = {
    .parameters =
        {[CONDITION_A] = {"f->a", "mn", READS | TALL}, [CONDITION_TAU] = {"f->tau", "n1", READS | PACKED}, ESTIMATE},
    ESTIMATING,
};

tla_status tla_qr_rcond(tla_context *ctx, const tla_qr_factor *f, const tla_array *rcond) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &qr_rcond,
                                         {[CONDITION_A] = MEMBER(f, a),
                                          [CONDITION_TAU] = MEMBER(f, tau),
                                          [CONDITION_INFO] = MEMBER(f, info),
                                          [CONDITION_RCOND] = rcond},
                                         RCOND_OF_QR});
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

static const teamla_routine refined = {
    .parameters = {[CONDITION_A] = {"a", "nn", READS},
                   [CONDITION_INFO] = {"info", "11", WRITES | INTEGERS},
                   [CONDITION_RCOND] = {"rcond", "11", WRITES | OPTIONAL},
                   [CONDITION_B] = {"b", "nk", READS},
                   [CONDITION_X] = {"x", "nk", WRITES, IN_PLACE_OF(CONDITION_B)},
                   [CONDITION_ERROR] = {"error", "k1", WRITES | OPTIONAL},
                   [CONDITION_WORK] = WORK(refinement_work)},
    .methods = {BY_LANES(&lane_refined_entry, fit_refined_lanes),
                BY_STEPS(&refined_entry, teamla_fit_slices, share_the_solves), BY_TEAM(&refined_entry)},
    .cubic_cost = 2,
    .cols_if_loops_are_cut = 16,
};

tla_status tla_solve_refined(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                             const tla_array *rcond, const tla_array *error, const tla_array *info) {
    return teamla_run(ctx, (teamla_call){__func__,
                                         &refined,
                                         {[CONDITION_A] = a,
                                          [CONDITION_INFO] = info,
                                          [CONDITION_RCOND] = rcond,
                                          [CONDITION_B] = b,
                                          [CONDITION_X] = x,
                                          [CONDITION_ERROR] = error},
                                         REFINED_WHOLE});
}
