// The singular value decomposition, and what rests on it.
#include <math.h>

#include "../../host/core/run.h"

#include "../eigh/methods.h"
#include "routines.h"

TEAMLA_ENTRY(svd, svd);
TEAMLA_ENTRY(svd, polar);
TEAMLA_ENTRY(svd, min_norm);
TEAMLA_LANE_ENTRY(svd, lane_svd, 0);
TEAMLA_LANE_ENTRY(svd, lane_polar, 0);
TEAMLA_LANE_ENTRY(svd, lane_min_norm, 0);
TEAMLA_ENTRY(svd, polar_backward);
TEAMLA_ENTRY(eigh, triplets_backward);
TEAMLA_LANE_ENTRY(eigh, lane_triplets_backward, 0);

#define INFO_AND_A(shape) [SVD_INFO] = {"info", "11", WRITES | INTEGERS}, [SVD_A] = {"a", shape, READS}
#define TRIPLETS                                                                  \
    [SVD_VALUES] = {"s", "d1", WRITES}, [SVD_U] = {"u", "md", WRITES | OPTIONAL}, \
    [SVD_V] = {"v", "nd", WRITES | OPTIONAL}

enum { COLS_IF_LOOPS_ARE_CUT = 8 };

static int64_t jacobi_work(const teamla_sizes *s) { return tla_svd_work_size(s->m, s->n, TLA_SVD_JACOBI); }
static int64_t bidiagonal_work(const teamla_sizes *s) { return tla_svd_work_size(s->m, s->n, TLA_SVD_BIDIAGONAL); }
static int64_t polar_work(const teamla_sizes *s) { return tla_polar_work_size(s->n); }
static int64_t min_norm_work(const teamla_sizes *s) { return tla_lstsq_min_norm_work_size(s->m, s->n, s->k); }

// On a CPU, lanes are quicker than a team to build and to run, even for one matrix.
static teamla_fitness fit_scratch(const teamla_problem *problem, int64_t entries, teamla_launch *launch) {
    const teamla_fitness fitness =
        teamla_fit_lane_scratch(problem, least(problem->sizes.m, problem->sizes.n), entries, launch);
    return fitness == POSSIBLE && !problem->cooperative ? PREFERRED : fitness;
}

// A GPU builds the smallest shapes one by one, to keep them in registers.
static teamla_fitness fit_shaped_scratch(const teamla_problem *problem, int64_t entries, teamla_launch *launch) {
    const teamla_sizes *s = &problem->sizes;
    const teamla_fitness fitness = fit_scratch(problem, entries, launch);
    if (problem->cooperative && !is_cpu(problem->device) && most(s->m, s->n) <= TLA_LANE_UNROLLED_N) {
        launch->kernel.defines[0] = (teamla_define){"TLA_N", s->n};
        launch->kernel.defines[1] = (teamla_define){"TLA_M", s->m};
    }
    return fitness;
}

static teamla_fitness fit_svd_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return fit_shaped_scratch(problem, SVD_SCRATCH(problem->sizes.m, problem->sizes.n), launch);
}

static teamla_fitness fit_polar_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return fit_shaped_scratch(problem, POLAR_SCRATCH(problem->sizes.n), launch);
}

static teamla_fitness fit_min_norm_lanes(const teamla_problem *problem, teamla_launch *launch) {
    return fit_scratch(problem, MIN_NORM_SCRATCH(problem->sizes.m, problem->sizes.n, problem->sizes.k), launch);
}

static teamla_fitness fit_method(bool is_jacobi, teamla_launch *launch) {
    launch->kernel.defines[0] = (teamla_define){"TLA_ONLY_METHOD", is_jacobi ? TLA_SVD_JACOBI : TLA_SVD_BIDIAGONAL};
    return PREFERRED;
}

static teamla_fitness fit_svd_team(const teamla_problem *problem, teamla_launch *launch) {
    return fit_method(TLA_IS_JACOBI(least(problem->sizes.m, problem->sizes.n), launch->mode), launch);
}

static teamla_fitness fit_inner_team(const teamla_problem *problem, teamla_launch *launch) {
    return fit_method(TLA_INNER_SVD(least(problem->sizes.m, problem->sizes.n)) == TLA_SVD_JACOBI, launch);
}

static const teamla_routine jacobi = {
    .parameters = {INFO_AND_A("mn"), TRIPLETS, [SVD_WORK] = WORK(jacobi_work)},
    .methods = {BY_LANES(&lane_svd_entry, fit_svd_lanes), {TLA_LAUNCH_TEAM, &svd_entry, fit_svd_team}},
    .cubic_cost = 100,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

static const teamla_routine bidiagonal = {
    .parameters = {INFO_AND_A("mn"), TRIPLETS, [SVD_WORK] = WORK(bidiagonal_work)},
    .methods = {{TLA_LAUNCH_TEAM, &svd_entry, fit_svd_team}},
    .cubic_cost = 20,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

static const teamla_routine *choose_method(const teamla_routine *routine, teamla_operands *operands) {
    (void)routine;
    return TLA_IS_JACOBI(least(operands->sizes.m, operands->sizes.n), operands->mode) ? &jacobi : &bidiagonal;
}

static const teamla_routine either = {.parameters = {INFO_AND_A("mn"), TRIPLETS}, .restate = choose_method};

tla_status tla_svd(tla_context *ctx, const tla_array *a, const tla_array *s, const tla_array *u, const tla_array *v,
                   const tla_array *info, tla_svd_method method) {
    if ((unsigned)method > TLA_SVD_BIDIAGONAL)
        return REFUSE("%s: method is %d, which is no tla_svd_method", __func__, (int)method);
    return teamla_run(ctx, (teamla_call){__func__,
                                         &either,
                                         {[SVD_INFO] = info, [SVD_A] = a, [SVD_VALUES] = s, [SVD_U] = u, [SVD_V] = v},
                                         (int)method});
}

static const teamla_routine polar = {
    .parameters = {INFO_AND_A("nn"), [SVD_R] = {"r", "nn", WRITES, IN_PLACE_OF(SVD_A)},
                   [SVD_H] = {"h", "nn", WRITES | OPTIONAL}, [SVD_WORK] = WORK(polar_work)},
    .methods = {BY_LANES(&lane_polar_entry, fit_polar_lanes), {TLA_LAUNCH_TEAM, &polar_entry, fit_inner_team}},
    .cubic_cost = 100,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

tla_status tla_polar(tla_context *ctx, const tla_array *a, const tla_array *r, const tla_array *h,
                     const tla_array *info, int proper) {
    return teamla_run(
        ctx, (teamla_call){__func__, &polar, {[SVD_INFO] = info, [SVD_A] = a, [SVD_R] = r, [SVD_H] = h}, proper != 0});
}

static const teamla_routine min_norm = {
    .parameters = {INFO_AND_A("mn"), [SVD_B] = {"b", "mk", READS}, [SVD_X] = {"x", "nk", WRITES, IN_PLACE_OF(SVD_B)},
                   [SVD_RANK] = {"rank", "11", WRITES | INTEGERS}, [SVD_WORK] = WORK(min_norm_work)},
    .methods = {BY_LANES(&lane_min_norm_entry, fit_min_norm_lanes), {TLA_LAUNCH_TEAM, &min_norm_entry, fit_inner_team}},
    .cubic_cost = 20,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

tla_status tla_lstsq_min_norm(tla_context *ctx, const tla_array *a, const tla_array *b, double cutoff,
                              const tla_array *x, const tla_array *rank, const tla_array *info) {
    if (isnan(cutoff)) return REFUSE("%s: cutoff is NaN", __func__);
    return teamla_run(ctx, (teamla_call){__func__,
                                         &min_norm,
                                         {[SVD_INFO] = info, [SVD_A] = a, [SVD_B] = b, [SVD_X] = x, [SVD_RANK] = rank},
                                         .scale = cutoff < 0 ? -1 : cutoff});
}

static int64_t svd_backward_work(const teamla_sizes *s) { return tla_svd_backward_work_size(s->m, s->n); }
static int64_t polar_backward_work(const teamla_sizes *s) { return tla_polar_backward_work_size(s->n); }

static const teamla_routine svd_backward = {
    .parameters = {DA("mn"), RESULT(U, "u", "md"), RESULT(V, "v", "nd"),
                   RESULT(S, "s", "d1"), [SPECTRAL_WORK] = WORK(svd_backward_work)},
    .methods = {BY_LANES(&lane_triplets_backward_entry, teamla_fit_triplet_lanes), BY_STEPS_OR_TEAM},
    .cubic_cost = 8,
};

static tla_status run_svd(tla_context *ctx, const char *function, int options, const tla_array *s, const tla_array *u,
                          const tla_array *v, const tla_array *ds, const tla_array *du, const tla_array *dv,
                          const tla_array *da) {
    return teamla_run(ctx, (teamla_call){function,
                                         &svd_backward,
                                         {[SPECTRAL_DA] = da,
                                          [SPECTRAL_U] = u,
                                          [SPECTRAL_V] = v,
                                          [SPECTRAL_S] = s,
                                          [SPECTRAL_DU] = du,
                                          [SPECTRAL_DV] = dv,
                                          [SPECTRAL_DS] = ds},
                                         TLA_OF_SVD | options});
}

tla_status tla_svd_backward(tla_context *ctx, const tla_array *s, const tla_array *u, const tla_array *v,
                            const tla_array *ds, const tla_array *du, const tla_array *dv, const tla_array *da) {
    return run_svd(ctx, __func__, 0, s, u, v, ds, du, dv, da);
}

tla_status tla_svd_backward_invariant(tla_context *ctx, const tla_array *s, const tla_array *u, const tla_array *v,
                                      const tla_array *ds, const tla_array *du, const tla_array *dv,
                                      const tla_array *da) {
    return run_svd(ctx, __func__, SPECTRAL_INVARIANT, s, u, v, ds, du, dv, da);
}

static teamla_fitness fit_polar_team(const teamla_problem *problem, teamla_launch *launch) {
    const bool by_jacobi = problem->sizes.n <= TLA_LANE_MAX_N;
    launch->kernel.defines[0] =
        (teamla_define){"TLA_ONLY_EIGENSOLVER", by_jacobi ? TLA_ONLY_JACOBI : TLA_ONLY_TRIDIAGONAL};
    return PREFERRED;
}

static const teamla_routine polar_backward = {
    .parameters = {DA("nn"), RESULT(U, "r", "nn"), RESULT(V, "h", "nn"), [SPECTRAL_WORK] = WORK(polar_backward_work)},
    .methods = {BY_LANES(&lane_triplets_backward_entry, teamla_fit_triplet_lanes),
                {TLA_LAUNCH_TEAM, &polar_backward_entry, fit_polar_team}},
    .cubic_cost = 100,
    .cols_if_loops_are_cut = COLS_IF_LOOPS_ARE_CUT,
};

static tla_status run_polar(tla_context *ctx, const char *function, int options, const tla_array *r, const tla_array *h,
                            const tla_array *dr, const tla_array *dh, const tla_array *da) {
    return teamla_run(
        ctx,
        (teamla_call){function,
                      &polar_backward,
                      {[SPECTRAL_DA] = da, [SPECTRAL_U] = r, [SPECTRAL_V] = h, [SPECTRAL_DU] = dr, [SPECTRAL_DV] = dh},
                      TLA_OF_POLAR | options});
}

tla_status tla_polar_backward(tla_context *ctx, const tla_array *r, const tla_array *h, const tla_array *dr,
                              const tla_array *dh, const tla_array *da) {
    return run_polar(ctx, __func__, 0, r, h, dr, dh, da);
}

tla_status tla_polar_backward_invariant(tla_context *ctx, const tla_array *r, const tla_array *h, const tla_array *dr,
                                        const tla_array *dh, const tla_array *da) {
    return run_polar(ctx, __func__, SPECTRAL_INVARIANT, r, h, dr, dh, da);
}
