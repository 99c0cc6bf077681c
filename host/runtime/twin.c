// The host twin: one family's kernels compiled as C, with a team of one. The build defines TWIN_PROGRAM, the family's
// program.h; TWIN, the start of its functions' names; and TLA_NO_F32 or TLA_NO_F64.
#include <string.h>

#include "entry.h"

#ifndef TLA_TEAM_LOCAL_BYTES  // a test may give it less
#define TLA_TEAM_LOCAL_BYTES TWIN_LOCAL_BYTES
#endif
#define TLA_EXPORT(name)                                                                                 \
    teamla_twin TLA_JOIN(TWIN, _##name);                                                                 \
    void TLA_JOIN(TWIN, _##name)(const tla_job *job, void *const *buffers, int64_t group, void *local) { \
        tla_task task = {.job = job, .group = group};                                                    \
        memcpy(task.buffers, buffers, sizeof task.buffers);                                              \
        tla_walk walk;                                                                                   \
        for (walk.steps = 0; tla_walk_on(tla_team_over(local), &task, &walk);)                           \
            TLA(group_##name)(tla_team_over(local), walk.task);                                          \
    }

#include TWIN_PROGRAM
