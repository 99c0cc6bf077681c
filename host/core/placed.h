// Runs a uniform batch whose operands are placed: the device reaches them, in an order that the plan takes.
#ifndef TEAMLA_CORE_PLACED_H
#define TEAMLA_CORE_PLACED_H

#include "plan.h"

// The most memory that a work-group needs of its own, for temporaries and for transposing.
int64_t teamla_slot_bytes(const teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands);

// Adds that memory to the operands, and follows the plan.
tla_status teamla_run_placed(teamla_runner *runner, const teamla_routine *routine, teamla_operands *placed,
                             const teamla_plan *plan);

#endif
