// Runs a routine on checked operands of which some are ragged. It brings them within the device's reach, whole or piece
// by piece, and leaves the rest to convoys.h.
#ifndef TEAMLA_CORE_RAGGED_H
#define TEAMLA_CORE_RAGGED_H

#include "groups.h"

// The context is locked. The work may still be in the queue on return.
tla_status teamla_run_ragged(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands);

#endif
