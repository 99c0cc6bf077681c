// Builds OpenCL programs from the embedded source, and keeps the library's own for later calls.
#ifndef TEAMLA_RUNTIME_PROGRAMS_H
#define TEAMLA_RUNTIME_PROGRAMS_H

#include "context.h"

typedef struct {
    const char *name;
    int64_t value;
} teamla_define;

enum { MOST_DEFINES = 4 };

// A kernel, and how a device builds it. Each different one is a program of its own. The host twin has only one build.
typedef struct {
    const teamla_entry *entry;
    teamla_define defines[MOST_DEFINES];  // its size class; one with a value of 0 is left out
    int64_t local_bytes;                  // of its team, a multiple of 64; 0 for the profile's
    int64_t fixed_team;                   // the only team size that it runs with, as TLA_FIXED_TEAM; or 0
    int64_t most_registers;               // for each work-item, where the compiler takes such a limit; or 0
    int64_t is_ragged;                    // it follows a schedule
} teamla_variant;

typedef struct {
    cl_kernel handle;
    int64_t max_team_size;
} teamla_kernel;

// For the profile that the context is now set to.
tla_status teamla_kernel_for(tla_context *ctx, const teamla_variant *variant, tla_type type, teamla_kernel *kernel);

void teamla_release_programs(tla_context *ctx);

#endif
