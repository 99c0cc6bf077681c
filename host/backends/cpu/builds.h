// The library's kernels as C functions, once for each instruction set that it was built with.
#ifndef TEAMLA_BACKENDS_CPU_BUILDS_H
#define TEAMLA_BACKENDS_CPU_BUILDS_H

#include <stdbool.h>
#include <stdint.h>
#include <teamla/kernels/batch/job.h>

#include "../../os/pool.h"

// Runs one work-group. `local` is a thread's scratch.
typedef void teamla_group_function(const tla_job *job, void *const *buffers, int64_t group, void *local);

// A list of these ends with a null name.
typedef struct {
    const char *name;
    teamla_group_function *run;  // or null, if it is in another list
    int vector_bytes;            // as it was compiled, whatever options the build had. Lanes' scratch goes by this
} teamla_cpu_kernel;

// A build's lists: the lanes for each n from 2 on, at that index; those for any size; and the other kernels.
enum { ANY_LANES = 0, TEAMS = 1, LISTS = TLA_LANE_UNROLLED_N + 1 };

typedef struct {
    const char *name;
    bool (*runs_here)(void);
    const teamla_cpu_kernel *lists[2][2][LISTS];  // [is complex][is double]; a build may lack those for one size
} teamla_build;

// The fastest comes first, and a null name last.
extern const teamla_build teamla_builds[];

#endif
