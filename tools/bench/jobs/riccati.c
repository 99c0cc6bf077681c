// A user's kernel of team forms on small matrices. Each side's results are checked against Eigen's first.
#include "riccati.h"

#include <math.h>
#include <string.h>

#include "../system.h"
#include "launch.h"
#include "race.h"
#include "rivals.h"

typedef struct {
    regulator all[REGULATORS], expected[REGULATORS];
    double work[REGULATORS * 2 * STATES * STATES];
    int infos[REGULATORS];
    tla_context *ctx;
    cl_kernel kernel;
} riccati_job;

static void with_teamla(void *job) {
    riccati_job *j = job;
    argument arguments[] = {BY_BUFFER(j->all, REGULATORS), BY_BUFFER(j->work, REGULATORS * 2 * STATES * STATES),
                            BY_BUFFER(j->infos, REGULATORS)};
    launch(j->ctx, j->kernel, REGULATORS, STATES, arguments, 3);
}

static void recurse(regulator *all) { in_parallel(REGULATORS, recurse_with_eigen, (const void *)&all); }
static void with_eigen(void *job) { recurse(((riccati_job *)job)->all); }

static void spoil(void *job) {
    riccati_job *j = job;
    for (int i = 0; i < REGULATORS; i++) memset(j->all[i].p, 0, sizeof j->all[i].p);
}

static void verify(void *job) {
    const riccati_job *j = job;
    for (int i = 0; i < REGULATORS; i++)
        for (int e = 0; e < STATES * STATES; e++)
            require(fabs(j->all[i].p[e] - j->expected[i].p[e]) <= 1e-10, "a cost-to-go is wrong");
}

void race_riccati(tla_context *ctx, int repeats) {
    riccati_job *j = zeros(1, sizeof *j);
    for (regulator *own = j->all; own < j->all + REGULATORS; own++) {
        for (int e = 0; e < STATES * STATES; e++) own->a[e] = 0.7 * (drand48() - 0.5);
        for (int e = 0; e < STATES * CONTROLS; e++) own->b[e] = drand48() - 0.5;
    }
    memcpy(j->expected, j->all, sizeof j->all);
    recurse(j->expected);
    j->ctx = ctx;
    j->kernel =
        load_kernel(ctx, "riccati", (const char *[]){JOBS_FOLDER "/riccati.h", JOBS_FOLDER "/riccati.cl", NULL});
    const race r = {"1024 Riccati recursions with 12 states and 4 controls",
                    "step",
                    REGULATORS * HORIZON,
                    j,
                    spoil,
                    verify,
                    {{"team forms in a user's kernel", with_teamla, 0}, {"Eigen's fixed sizes", with_eigen, 1}}};
    run_race(&r, repeats);
    clReleaseKernel(j->kernel);
    free(j);
}
