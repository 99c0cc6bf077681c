// The gradients of eigh, the SVD and polar.
#include <teamla/constants.h>
#include <teamla/kernels/batch/spectral/job.h>
#include <teamla/kernels/team/spectral/sizes.h>

#include "../core/run.h"

TEAMLA_ENTRY(spectral, triplets_backward);
TEAMLA_ENTRY(spectral, polar_backward);
TEAMLA_LANE_ENTRY(spectral, lane_triplets_backward, 0);

#define DA(shape) [SPECTRAL_DA] = {"da", shape, UPDATES | OPTIONAL}
// A result of the forward call, and its gradient.
#define RESULT(which, name, shape) \
    [SPECTRAL_##which] = {name, shape, READS}, [SPECTRAL_D##which] = {"d" name, shape, READS | OPTIONAL}

enum { LANES_UP_TO = 16, COLS_IF_LOOPS_ARE_CUT = 8 };  // beyond the first, a team's products are quicker

static int64_t eigh_work(const teamla_sizes *s) { return tla_eigh_backward_work_size(s->n); }
static int64_t svd_work(const teamla_sizes *s) { return tla_svd_backward_work_size(s->m, s->n); }
static int64_t polar_work(const teamla_sizes *s) { return tla_polar_backward_work_size(s->n); }

// On a CPU, lanes are quicker than a team to build and to run, even for one matrix.
static teamla_fitness fit_lanes(const teamla_problem *problem, teamla_launch *launch) {
    const int64_t m = most(problem->sizes.m, problem->sizes.n), r = least(problem->sizes.m, problem->sizes.n);
    const teamla_fitness fitness = teamla_fit_lane_room(problem, r, SPECTRAL_ROOM(m, r), launch);
    if (fitness == UNFIT || problem->cooperative) return fitness;
    return r <= LANES_UP_TO || (launch->mode & SPECTRAL_OF) == TLA_OF_POLAR ? PREFERRED : POSSIBLE;
}

static teamla_fitness fit_steps(const teamla_problem *problem, teamla_launch *launch) {
    return teamla_fit_slices_of(problem, least(problem->sizes.m, problem->sizes.n), launch);
}

// Neither projection needs the other, so they share a launch.
static tla_status enqueue_steps(const teamla_work *work, teamla_launch launch) {
    for (launch.step = 0; launch.step < TLA_TRIPLET_STEPS; launch.step += launch.block) {
        launch.block = launch.step == TLA_PROJECT_U ? 2 : 1;
        TRY(teamla_enqueue(work, &launch));
    }
    return TLA_OK;
}

static teamla_fitness fit_team(const teamla_problem *problem, teamla_launch *launch) {
    (void)problem;
    launch->block = TLA_TRIPLET_STEPS;
    return PREFERRED;
}

#define BY_LANES_OF_TRIPLETS BY_LANES(&lane_triplets_backward_entry, fit_lanes)
#define BY_STEPS_OR_TEAM                                            \
    BY_STEPS(&triplets_backward_entry, fit_steps, enqueue_steps), { \
        TLA_LAUNCH_TEAM, &triplets_backward_entry, fit_team         \
    }

static const teamla_routine eigh_backward = {
    .parameters = {DA("nn"), RESULT(U, "v", "nn"), RESULT(S, "w", "n1"), [SPECTRAL_WORK] = WORK(eigh_work)},
    .methods = {BY_LANES_OF_TRIPLETS, BY_STEPS_OR_TEAM},
    .cubic_cost = 5,
};

static tla_status run_eigh(tla_context *ctx, const char *function, int options, const tla_array *w, const tla_array *v,
                           const tla_array *dw, const tla_array *dv, const tla_array *da) {
    return teamla_run(
        ctx,
        (teamla_call){function,
                      &eigh_backward,
                      {[SPECTRAL_DA] = da, [SPECTRAL_U] = v, [SPECTRAL_S] = w, [SPECTRAL_DU] = dv, [SPECTRAL_DS] = dw},
                      TLA_OF_EIGH | options});
}

tla_status tla_eigh_backward(tla_context *ctx, const tla_array *w, const tla_array *v, const tla_array *dw,
                             const tla_array *dv, const tla_array *da) {
    return run_eigh(ctx, __func__, 0, w, v, dw, dv, da);
}

tla_status tla_eigh_backward_invariant(tla_context *ctx, const tla_array *w, const tla_array *v, const tla_array *dw,
                                       const tla_array *dv, const tla_array *da) {
    return run_eigh(ctx, __func__, SPECTRAL_INVARIANT, w, v, dw, dv, da);
}

static const teamla_routine svd_backward = {
    .parameters = {DA("mn"), RESULT(U, "u", "md"), RESULT(V, "v", "nd"),
                   RESULT(S, "s", "d1"), [SPECTRAL_WORK] = WORK(svd_work)},
    .methods = {BY_LANES_OF_TRIPLETS, BY_STEPS_OR_TEAM},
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
    .parameters = {DA("nn"), RESULT(U, "r", "nn"), RESULT(V, "h", "nn"), [SPECTRAL_WORK] = WORK(polar_work)},
    .methods = {BY_LANES_OF_TRIPLETS, {TLA_LAUNCH_TEAM, &polar_backward_entry, fit_polar_team}},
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
