// The memory that a context keeps from call to call, for copies and scratch.
#ifndef TEAMLA_RUNTIME_MEMORY_H
#define TEAMLA_RUNTIME_MEMORY_H

#include "context.h"

// What one call should take.
int64_t teamla_memory_budget(const tla_context *ctx);

// A dense array of this shape in one of the context's spares, which grows as needed.
tla_status teamla_spare_array(tla_context *ctx, int arg, tla_array shape, tla_array *array);
// Ends a call. If the spares hold more than the budget, it releases those that the call had little use for.
void teamla_trim_spares(tla_context *ctx);
void teamla_release_spares(tla_context *ctx);

tla_status teamla_create_buffer(const tla_context *ctx, cl_mem_flags flags, int64_t bytes, void *data, cl_mem *buffer);

#endif
