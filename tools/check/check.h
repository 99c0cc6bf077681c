// The logic of `teamla check`: runs every routine on a device, and judges each result by its residual and against
// the CPU back end's.
#ifndef TEAMLA_TOOLS_CHECK_H
#define TEAMLA_TOOLS_CHECK_H

#include <stdbool.h>
#include <teamla/teamla.h>

typedef struct {
    int n, rows, k, batch;  // `rows` is that of the tall matrices; k counts right-hand sides
} check_size;

// One routine on one batch in one launch shape. The figures are those of its worst matrix.
typedef struct {
    const char *routine, *launch;
    int64_t team;  // 0 for the tuned size
    check_size size;
    bool ill_conditioned;

    double ratio;    // the residual, scaled as in LAPACK's tests
    double share;    // the difference from the host's result, over the bound
    bool identical;  // to the host's result, bit for bit
    uint64_t hash;   // of the result's bits
    // Why it failed, or why the device cannot run it, which is no failure. NULL, or valid while the listener runs.
    const char *failure, *refusal;
} check_case;

typedef struct {
    tla_type type;
    bool quick;
    bool forced_teams;      // beside the launch shapes, try several team sizes
    int64_t team;           // not 0: this team size alone, in place of all those
    char *const *routines;  // names, and then NULL; without any, all

    void *listener;
    void (*on_case)(void *listener, const check_case *c);
    void (*on_routine_end)(void *listener, const char *routine, int done, int total);
} check_plan;

bool is_routine(const char *name);
const char *routine_name(int index);  // from 0; NULL after the last

// The status is about setting the check up. A routine that returns an error only fails its case.
tla_status check_device(tla_context *device, const check_plan *plan);

#endif
