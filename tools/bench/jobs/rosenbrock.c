// The example's stiff integrator. teamla's time includes copying all data to the device and back.
#include "rosenbrock/rosenbrock.h"

#include <string.h>

#include "../system.h"
#include "race.h"
#include "rivals.h"

typedef struct {
    cells c;
    tla_context *ctx;
    cl_kernel kernel;
} rosenbrock_job;

static cells *cells_of(void *job) { return &((rosenbrock_job *)job)->c; }

static void with_teamla(void *job) {
    const rosenbrock_job *j = job;
    integrate_cells(j->ctx, j->kernel, j->c);
}

static void with_plain_lu(void *job) { in_parallel(cells_of(job)->count, integrate_with_plain_lu, cells_of(job)); }
static void with_eigen(void *job) { in_parallel(cells_of(job)->count, integrate_with_eigen, cells_of(job)); }

static void spoil(void *job) {
    const cells *c = cells_of(job);
    memset(c->ends, 0, (size_t)c->count * sizeof *c->ends);
    memset(c->steps, 0, (size_t)c->count * sizeof *c->steps);
}

static void verify(void *job) { check_cells(*cells_of(job)); }

void race_rosenbrock(tla_context *ctx, int repeats) {
    rosenbrock_job job = {new_cells(1001), ctx, load_integrator(ctx)};
    const race r = {
        "A Rosenbrock integrator for 1001 cells of 10 species, each with its own steps",
        "cell",
        job.c.count,
        &job,
        spoil,
        verify,
        {{"teamla", with_teamla, 0}, {"a plain scalar LU", with_plain_lu, 3}, {"fixed-size Eigen", with_eigen, 0}}};
    run_race(&r, repeats);
    free_cells(job.c);
    clReleaseKernel(job.kernel);
}
