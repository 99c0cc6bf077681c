// The host's name for one of the library's kernels, as a device builds it and as the host twin runs it.
#ifndef TEAMLA_RUNTIME_ENTRY_H
#define TEAMLA_RUNTIME_ENTRY_H

#include <teamla/kernels/batch/job.h>

#define TWIN_LOCAL_BYTES 524288

// Runs one work-group of a kernel that was compiled as C. `local` is TWIN_LOCAL_BYTES, aligned to 64.
typedef void teamla_twin(const tla_job *job, void *const *buffers, int64_t group, void *local);

typedef struct {
    const char *name;
    const char *program;       // the text of its family's program.h
    teamla_twin *twins[2][2];  // [uses fma instructions][is double]
} teamla_entry;

#ifdef TEAMLA_FMA_TWIN
#define FMA_TWIN(name, bits) teamla_twin_fma_##bits##_##name
#else
#define FMA_TWIN(name, bits) teamla_twin_##bits##_##name
#endif

// Defines <name>_entry, for the TLA_KERNEL of that name in kernels/batch/<family>.
#define TEAMLA_ENTRY(family, name)                            \
    extern const char teamla_##family##_program[];            \
    teamla_twin teamla_twin_32_##name, teamla_twin_64_##name; \
    teamla_twin FMA_TWIN(name, 32), FMA_TWIN(name, 64);       \
    static const teamla_entry name##_entry = {                \
        #name,                                                \
        teamla_##family##_program,                            \
        {{teamla_twin_32_##name, teamla_twin_64_##name}, {FMA_TWIN(name, 32), FMA_TWIN(name, 64)}}}

// The same for a kernel that only a device can run.
#define TEAMLA_DEVICE_ENTRY(family, name)          \
    extern const char teamla_##family##_program[]; \
    static const teamla_entry name##_entry = {#name, teamla_##family##_program, {{0}}}

#endif
