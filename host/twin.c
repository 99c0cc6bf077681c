// The build defines TWIN, the function's name, and TWIN_BITS, its precision.
#include "twin.h"

#if TWIN_BITS == 32
#define TLA_NO_F64
#define GROUP_FUNCTION(name) [ENTRY_##name] = tla_group_##name##_f32,
#else
#define TLA_NO_F32
#define GROUP_FUNCTION(name) [ENTRY_##name] = tla_group_##name##_f64,
#endif
#define TLA_BATCH
#define TLA_TEAM_LOCAL_BYTES TWIN_LOCAL_BYTES
#include <string.h>
#include <teamla/kernel.h>

void TWIN(teamla_entry entry, const tla_job *job, void *const *buffers, int64_t groups, void *local) {
    static void (*const run_group[ENTRY_COUNT])(tla_team, tla_task) = {TLA_ENTRIES(GROUP_FUNCTION, GROUP_FUNCTION)};
    tla_task task = {.job = job};
    memcpy(task.buffers, buffers, sizeof task.buffers);
    for (; task.group < groups; task.group++) run_group[entry](tla_team_over(local), task);
}
