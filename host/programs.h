// Builds OpenCL programs from the embedded source, and keeps the library's own for later calls.
#ifndef TEAMLA_HOST_PROGRAMS_H
#define TEAMLA_HOST_PROGRAMS_H

#include "context.h"

typedef struct {
    teamla_entry entry;
    tla_type type;
    int n, k;  // the sizes that the program is specialised for, or 0
} teamla_variant;

typedef struct {
    cl_kernel handle;
    int64_t max_team_size;
} teamla_kernel;

tla_status teamla_choose_options(tla_context *ctx);

// For the profile that the context is now set to.
tla_status teamla_kernel_for(tla_context *ctx, teamla_variant variant, teamla_kernel *kernel);

// Frees the options too.
void teamla_release_programs(tla_context *ctx);

#endif
