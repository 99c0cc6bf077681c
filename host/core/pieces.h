// Runs a routine on checked operands. For each piece of the batch, it places them within the device's reach and
// launches.
#ifndef TEAMLA_CORE_PIECES_H
#define TEAMLA_CORE_PIECES_H

#include "routine.h"

// The context is locked. The work may still be in the queue on return.
tla_status teamla_run_in_pieces(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands);

// One matrix for this parameter, with no memory yet.
tla_array teamla_matrix_for(const teamla_parameter *parameter, const teamla_operands *operands);

// Fails if the device would cut this problem's loops short.
tla_status teamla_check_loop_limit(const teamla_runner *runner, const teamla_routine *routine, const teamla_sizes *s);

bool teamla_has_foreign_arrays(const teamla_runner *runner, const teamla_operands *operands);

#endif
