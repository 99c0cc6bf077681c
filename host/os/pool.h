// The process's helper threads, which all contexts share.
//
// A caller works on its own job, and helpers join it while there are cores to spare. Each takes the job's next task, so
// no caller waits for a helper that is late, or that could not be started.
#ifndef TEAMLA_OS_POOL_H
#define TEAMLA_OS_POOL_H

#include <stdint.h>

enum { THREAD_SCRATCH_BYTES = 1 << 20 };  // aligned to 64

typedef struct {
    void (*run)(const void *argument, int64_t task, void *scratch);
    const void *argument;
    int64_t tasks;
    int64_t helpers;  // the most that may join
    int64_t cores;    // none joins or stays beyond this many busy threads, of all jobs together
} teamla_job;

// Returns when all tasks are done. `scratch` is the calling thread's.
void teamla_share_job(const teamla_job *job, void *scratch);

// Jobs come between these two. The helpers end with the last user, so the library can then be unloaded.
void teamla_retain_pool(void);
void teamla_release_pool(void);

#endif
