// The example's Kalman filters. teamla's time includes copying all data to the device and back.
#include "kalman/kalman.h"

#include <string.h>

#include "../system.h"
#include "race.h"
#include "rivals.h"

typedef struct {
    filters f;
    tla_context *ctx;
    cl_kernel kernel;
} kalman_job;

static filters *filters_of(void *job) { return &((kalman_job *)job)->f; }

static void with_teamla(void *job) {
    const kalman_job *j = job;
    run_filters(j->ctx, j->kernel, j->f);
}

static void with_eigen(void *job) { in_parallel(filters_of(job)->count, filter_roots_with_eigen, filters_of(job)); }

static void without_roots(void *job) {
    in_parallel(filters_of(job)->count, filter_covariances_with_eigen, filters_of(job));
}

static void spoil(void *job) {
    const filters *f = filters_of(job);
    memset(f->states, 0, (size_t)f->count * sizeof *f->states);
    memset(f->roots, 0, (size_t)f->count * sizeof *f->roots);
}

static void verify(void *job) { check_filters(*filters_of(job)); }

void race_kalman(tla_context *ctx, int repeats) {
    kalman_job job = {new_filters(2001, 100), ctx, load_filter(ctx)};
    const race r = {"2001 square-root Kalman filters of 6 states and 3 sensors, for 100 steps",
                    "step",
                    job.f.count * job.f.steps,
                    &job,
                    spoil,
                    verify,
                    {{"teamla", with_teamla, 0},
                     {"fixed-size Eigen", with_eigen, 2},
                     {"the same without square roots", without_roots, 0}}};
    run_race(&r, repeats);
    free_filters(job.f);
    clReleaseKernel(job.kernel);
}
