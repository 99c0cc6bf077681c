// Stands between the library and both OpenCL and the allocator, through the linker's --wrap. It can disguise the
// device, make one call fail, and count what the library holds. It also fails a test for uses of OpenCL that the
// specification leaves undefined and that drivers tolerate. For one thread only.
#ifndef TEAMLA_TEST_MOCK_H
#define TEAMLA_TEST_MOCK_H

#include <teamla/kernels/batch/job.h>

#include "problems.h"

typedef struct {
    bool gpu, integrated, no_double;
    bool nvidia, watchdog;  // it can say whether it has a watchdog, and does so
    bool unavailable, no_compiler, listing_fails, queries_fail;
    bool full_disk;          // under its cache
    cl_uint units;           // or 0 for the truth
    bool copies;             // it keeps its own copy of the host memory that it is given to map
    int64_t largest_buffer;  // in bytes, or 0 for the truth
    int64_t memory;          // likewise
    size_t kernel_team;      // the largest work-group of every kernel, or 0
    const char *options;     // for its compiler
    const char *name;
    bool nv_options;  // it has cl_nv_compiler_options
    bool idle;        // launches are counted, but nothing is compiled or run
    bool guarded;     // even so, or with a small largest buffer: these otherwise turn the trials of kernels off
    // Miscompiles, of the kernels whose names start so.
    const char *gutted;   // they do nothing
    const char *unfused;  // they round the product in an fma
} disguise;

// A context on the same device as `ctx`, which stays in disguise until the next call of this.
tla_context *open_disguised(tla_context *ctx, disguise how);

// Until the next call, the machine seems to have a platform for each of these, all disguises of `ctx`'s device.
void pretend_machine(tla_context *ctx, const disguise *devices, size_t count);

typedef struct {
    int64_t calls;    // that can fail
    int64_t failing;  // the one of those, from 1, that does; 0 for none
    cl_int code;      // with which it fails
    const char *failed;

    int64_t objects;                 // references to OpenCL objects, and blocks of memory
    int64_t bytes, peak_bytes;       // of the library's own memory and buffers
    int64_t builds, limited_builds;  // all, and those with NVIDIA's limit on registers
    int64_t trial_launches;          // on the queue of the trials, which the rest leave out
    int64_t waits;                   // blocking calls
    int64_t launches, groups, flushes;
    int64_t most_matrices, fewest_matrices;  // in one launch
    int64_t longest_chunk;                   // matrices for one work-group
} mock_record;

// Everything counts from watch to unwatch, so nothing but the library should run in between.
extern mock_record mock;
void watch(void);  // starts a new record
void unwatch(void);
void resume_watch(void);

extern int64_t platform_listings;  // watched or not; the first would start the drivers

// Fresh contexts on one queue then share their programs, which saves a test that opens hundreds of them.
void keep_programs(bool keep);

#endif
