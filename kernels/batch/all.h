// The library's own kernels, for one precision. An OpenCL program holds the one that TLA_ENTRY names; the host twin
// holds them all.

#include "job.h"

#include "task.h"

#include "lane_io.h"

#include "lanes.h"
#include "service.h"
#include "steps.h"
#include "teams.h"

// Moves a task on to its work-group's first matrices, or to its next `width`. Returns whether there are any.
TLA_INLINE bool TLA(advance)(tla_task *task, int width) {
    const tla_job *job = task->job;
    const tla_long first = task->group / job->parts * job->chunk;
    const tla_long end = first + job->chunk < job->batch ? first + job->chunk : job->batch;
    task->part = (int)(task->group % job->parts);
    task->item = task->lanes ? task->item + task->lanes : first;
    task->lanes = end - task->item < width ? (int)(end - task->item) : width;
    tla_sync();
    return task->lanes > 0;
}

#define TLA_DEFINE_GROUP(name, width)                                      \
    TLA_INLINE void TLA(group_##name)(tla_team team, tla_task task) {      \
        tla_stream ahead = {0, 0, 0};                                      \
        team.ahead = &ahead;                                               \
        while (TLA(advance)(&task, width)) TLA(entry_##name)(team, &task); \
    }
#define TLA_DEFINE_TEAM_GROUP(name) TLA_DEFINE_GROUP(name, 1)
#define TLA_DEFINE_LANES_GROUP(name) TLA_DEFINE_GROUP(name, TLA(lane_count)(team))
TLA_ENTRIES(TLA_DEFINE_TEAM_GROUP, TLA_DEFINE_LANES_GROUP)

#ifdef TLA_ENTRY
__kernel void tla_batch(const tla_job job, __global void *factor, __global void *list, __global void *info,
                        __global void *a, __global void *b, __global void *x, __global void *extra,
                        __global void *work) {
    TLA_TEAM(team);
    const tla_task task = {&job, {factor, list, info, a, b, x, extra, work}, (tla_long)get_group_id(0), 0, 0, 0};
    TLA_ENTRY(team, task);
}
#endif
