// The steps of a call, in the order that run.c takes them. The context is locked throughout, and the work may still be
// in the queue on return.
#ifndef TEAMLA_CORE_CALL_H
#define TEAMLA_CORE_CALL_H

#include "groups.h"

// arguments.c: before anything is written. With any ragged array it fills `groups`, which the caller frees even after a
// failure.
tla_status teamla_check_arguments(const teamla_runner *runner, const teamla_call *call, teamla_operands *operands,
                                  teamla_groups *groups);

// pieces.c: for a uniform batch.
tla_status teamla_run_in_pieces(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands);
bool teamla_has_foreign_arrays(const teamla_runner *runner, const teamla_operands *operands);

// ragged.c: for a ragged one.
tla_status teamla_run_ragged(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands);

// launch_groups.c: for a ragged one that the device can reach.
tla_status teamla_run_launch_groups(teamla_runner *runner, const teamla_routine *routine,
                                    const teamla_operands *operands);

#endif
