// Runs a plan's kernels on arrays that the device can reach as they are.
#ifndef TEAMLA_HOST_LAUNCH_H
#define TEAMLA_HOST_LAUNCH_H

#include "plan.h"

tla_status teamla_launch(tla_context *ctx, const teamla_call *call, const teamla_operands *operands,
                         const teamla_plan *plan);

// Copies between two arrays of one shape and any strides, on the context's device.
tla_status teamla_repack(tla_context *ctx, const tla_array *from, const tla_array *to);

// The same for host arrays, on the calling thread.
void teamla_repack_here(const tla_array *from, const tla_array *to);

#endif
