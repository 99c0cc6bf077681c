// Runs a routine on checked operands. For each piece of the batch, it places them within the device's reach and
// launches.
#ifndef TEAMLA_CORE_PIECES_H
#define TEAMLA_CORE_PIECES_H

#include "routine.h"

// The context is locked. The work may still be in the queue on return.
tla_status teamla_run_in_pieces(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands);

bool teamla_has_foreign_arrays(const teamla_runner *runner, const teamla_operands *operands);

#endif
