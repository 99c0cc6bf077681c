// Checks a call's arguments against its routine, before anything is written.
#ifndef TEAMLA_RUNTIME_ARGUMENTS_H
#define TEAMLA_RUNTIME_ARGUMENTS_H

#include "routine.h"

tla_status teamla_check_arguments(const tla_context *ctx, const teamla_call *call, teamla_operands *operands);

#endif
