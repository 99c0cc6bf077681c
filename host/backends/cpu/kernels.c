// One list of kernels as C, with a team of one. All families are compiled together, so what they share is compiled
// once.
//
// The build defines two names, LIST and RUN_GROUP; the type, as batch/begin.h says; WITH_TEAMS and WITH_LANES, as 0
// or 1; and for the lanes of one size, TLA_N.
#include <string.h>

#ifdef TLA_N
#define TLA_M TLA_N  // the shapes that a CPU builds are square
#endif

#include "builds.h"

// A test may give teams less. As on a device, lanes keep the scratch that their methods count on.
#if !WITH_TEAMS || !defined(TLA_TEAM_LOCAL_BYTES)
#undef TLA_TEAM_LOCAL_BYTES
#if !WITH_TEAMS && (defined(TLA_WITH_C64) || defined(TLA_WITH_C128))
#define TLA_TEAM_LOCAL_BYTES 1048576
#else
#define TLA_TEAM_LOCAL_BYTES 524288
#endif
#endif
_Static_assert(TLA_TEAM_LOCAL_BYTES <= THREAD_SCRATCH_BYTES, "a team's local memory is its thread's scratch");

#include "programs.h"

typedef void group_function(tla_team team, tla_task task);

// The lists of a build share this one. A ragged batch comes in steps, each of which is a small uniform one.
void RUN_GROUP(const tla_job *job, void *const *buffers, int64_t group, tla_team team, group_function *kernel);
#if WITH_TEAMS
void RUN_GROUP(const tla_job *job, void *const *buffers, int64_t group, tla_team team, group_function *kernel) {
    tla_task task = {.job = job, .group = group};
    memcpy(task.buffers, buffers, sizeof task.buffers);
    if (!tla_is_given(&task, TLA_SCHEDULE)) {
        kernel(team, task);
        return;
    }
    for (tla_cursor cursor = tla_first_cursor(&task); tla_next_step(team, &task, &cursor);) {
        tla_job step;
        kernel(team, tla_task_at(&task, &cursor, &step));
    }
}
#endif

// With a constant condition, the compiler drops the kernels that are not wanted.
#define TEAMLA_ENTRY(family, name) KERNEL(name, WITH_TEAMS)
#if TLA_COOPERATIVE  // as the linter reads this file
#define TEAMLA_CPU_ENTRY(family, name)
#else
#define TEAMLA_CPU_ENTRY TEAMLA_ENTRY
#endif
#ifdef TLA_N
#define TEAMLA_LANE_ENTRY(family, name, sized_up_to) KERNEL(name, TLA_N <= (sized_up_to))
#else
#define TEAMLA_LANE_ENTRY(family, name, sized_up_to) KERNEL(name, WITH_LANES)
#endif

#define KERNEL(name, wanted)                                                                              \
    static inline void run_##name(const tla_job *job, void *const *buffers, int64_t group, void *local) { \
        RUN_GROUP(job, buffers, group, tla_team_over(local), TLA(group_##name));                          \
    }
#include "entries.h"
#undef KERNEL

#define KERNEL(name, wanted) {#name, (wanted) ? run_##name : NULL, TLA_VECTOR_BYTES},
const teamla_cpu_kernel LIST[] = {
#include "entries.h"
    {NULL}};
