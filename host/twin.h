// The host twin: the batch kernels compiled as C, with a team of one.
#ifndef TEAMLA_HOST_TWIN_H
#define TEAMLA_HOST_TWIN_H

#include <teamla/kernels/batch/job.h>

#define TWIN_LOCAL_BYTES 524288

#define ENTRY_ENUMERATOR(name) ENTRY_##name,
typedef enum { NO_ENTRY, TLA_ENTRIES(ENTRY_ENUMERATOR, ENTRY_ENUMERATOR) ENTRY_COUNT } teamla_entry;

// Runs the work-groups one after another. `local` is TWIN_LOCAL_BYTES, aligned to 64.
typedef void teamla_twin(teamla_entry entry, const tla_job *job, void *const *buffers, int64_t groups, void *local);

// twin.c is compiled once for each of these.
teamla_twin teamla_twin_32, teamla_twin_64, teamla_twin_fma_32, teamla_twin_fma_64;

#endif
