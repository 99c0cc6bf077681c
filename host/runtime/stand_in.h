// A context whose device nobody chose lets the host twin stand in for it where a call is too small to repay a launch.
#ifndef TEAMLA_RUNTIME_STAND_IN_H
#define TEAMLA_RUNTIME_STAND_IN_H

#include "routine.h"

// Whether a context on this device may have a stand-in at all.
bool teamla_admits_stand_in(const teamla_device *device);

// The context that should run the call: ctx, or its stand-in. The caller holds ctx's lock, which guards both.
tla_context *teamla_runner_for(tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands);

#endif
