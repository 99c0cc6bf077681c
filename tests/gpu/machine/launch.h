// The machine, as the driver sees it.
#ifndef TEAMLA_SIM_LAUNCH_H
#define TEAMLA_SIM_LAUNCH_H

#include "../ptx/ptx.h"
#include "counts.h"

enum { LARGEST_GROUP = 1024, MOST_LOCAL_BYTES = 49152 };

// One of a value, a place in a buffer, and an amount of local memory.
typedef struct {
    const void *value;
    char *buffer;
    int64_t buffer_bytes, offset;
    bool read_only;
    int64_t local_bytes;
} argument;

// Where a launch's instructions and cycles went, summed over its warps.
typedef struct {
    int64_t instructions, cycles;
} expense;

typedef struct {
    const module *module;
    const function *kernel;
    const char *ptx_path;
    resources resources;   // with the launch's local memory
    const spills *spills;  // one for each of the module's functions
    const argument *arguments;
    int64_t extern_local_bytes;  // for CUDA's `extern __shared__`
    int dimensions;
    int64_t group_size[3], group_count[3], global_offset[3];

    int units;
    bool finds_races, is_timed;
    expense *expenses;  // one for each instruction, to add to; or NULL
} launch;

// How many such work-groups fit on one multiprocessor at once.
int resident_groups(const resources *kernel, int64_t group_size);

// Runs the launch, or stops the process at its first fault. Only a timed launch is counted.
counts run_launch(const launch *l);

#endif
