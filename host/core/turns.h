// Plans how a CPU's team turns column-major operands, as kernels/batch/cpu/turn.h describes.
#ifndef TEAMLA_CORE_TURNS_H
#define TEAMLA_CORE_TURNS_H

#include "routine.h"

// For the column-major operands, but for those with a bit in `either_order`.
teamla_turns teamla_plan_turns(const teamla_routine *routine, const teamla_operands *operands, unsigned either_order);

#endif
