// The example's KKT systems. Both sides work in place, and only teamla finds the inertia too.
#include <string.h>

#include "../system.h"
#include "kkt_systems.h"
#include "race.h"
#include "rivals.h"

typedef struct {
    kkt_systems *systems, *fresh;
    tla_context *ctx;
} kkt_job;

static void with_teamla(void *job) {
    const kkt_job *j = job;
    solve_kkt_systems(j->ctx, j->systems);
}

static void with_eigen(void *job) { in_parallel(SYSTEMS, solve_kkt_with_eigen, ((kkt_job *)job)->systems); }

static size_t bytes_up_to(tla_extent last) { return (size_t)(last.offset + last.rows * last.cols) * sizeof(double); }

static void reset(void *job) {
    const kkt_job *j = job;
    memcpy(j->systems->matrices, j->fresh->matrices, bytes_up_to(j->fresh->squares[SYSTEMS - 1]));
    memcpy(j->systems->vectors, j->fresh->vectors, bytes_up_to(j->fresh->columns[SYSTEMS - 1]));
}

static void verify(void *job) { check_kkt_solutions(((kkt_job *)job)->systems); }

void race_kkt(tla_context *ctx, int repeats) {
    kkt_job job = {new_kkt_systems(), new_kkt_systems(), ctx};
    assemble_kkt_systems(job.fresh);
    const race r = {"4000 KKT systems of 5 to 60 unknowns",
                    "system",
                    SYSTEMS,
                    &job,
                    reset,
                    verify,
                    {{"teamla, with the inertia", with_teamla, 0}, {"Eigen's LU", with_eigen, 1.5}}};
    run_race(&r, repeats);
    free_kkt_systems(job.systems);
    free_kkt_systems(job.fresh);
}
