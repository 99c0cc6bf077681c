// The host's name for one of the library's kernels, as a device builds it and as the host twin runs it.
#ifndef TEAMLA_RUNTIME_ENTRY_H
#define TEAMLA_RUNTIME_ENTRY_H

#include <teamla/kernels/batch/job.h>

#define TWIN_LOCAL_BYTES 524288

// Runs one work-group of a kernel that was compiled as C. `local` is TWIN_LOCAL_BYTES, aligned to 64.
typedef void teamla_twin(const tla_job *job, void *const *buffers, int64_t group, void *local);

// The twin's builds, by the instructions that they need.
enum { PLAIN_TWIN, AVX2_TWIN, AVX512_TWIN, TWINS };

typedef struct {
    const char *name;
    const char *program;           // the text of its family's program.h
    teamla_twin *twins[TWINS][2];  // in float and in double
} teamla_entry;

// One build of a kernel in both precisions. Elsewhere than on x86-64, the plain build stands for the others.
#define PLAIN_TWINS(name) teamla_twin_32_##name, teamla_twin_64_##name
#ifdef TEAMLA_X86_TWINS
#define AVX2_TWINS(name) teamla_twin_avx2_32_##name, teamla_twin_avx2_64_##name
#define AVX512_TWINS(name) teamla_twin_avx512_32_##name, teamla_twin_avx512_64_##name
#else
#define AVX2_TWINS PLAIN_TWINS
#define AVX512_TWINS PLAIN_TWINS
#endif

#define TEAMLA_ENTRY_WITH(family, name, WIDEST_TWINS)                    \
    extern const char teamla_##family##_program[];                       \
    teamla_twin PLAIN_TWINS(name), AVX2_TWINS(name), WIDEST_TWINS(name); \
    static const teamla_entry name##_entry = {                           \
        #name, teamla_##family##_program, {{PLAIN_TWINS(name)}, {AVX2_TWINS(name)}, {WIDEST_TWINS(name)}}}

// These define <name>_entry, for the TLA_KERNEL or the TLA_LANE_KERNEL of that name in kernels/batch/<family>.
#define TEAMLA_ENTRY(family, name) TEAMLA_ENTRY_WITH(family, name, AVX512_TWINS)
#define TEAMLA_LANE_ENTRY(family, name) TEAMLA_ENTRY_WITH(family, name, AVX2_TWINS)

// The same for a kernel that only a device can run.
#define TEAMLA_DEVICE_ENTRY(family, name)          \
    extern const char teamla_##family##_program[]; \
    static const teamla_entry name##_entry = {#name, teamla_##family##_program, {{0}}}

#endif
