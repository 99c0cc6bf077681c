// Checks a call's arguments against its routine, before anything is written.
#ifndef TEAMLA_CORE_ARGUMENTS_H
#define TEAMLA_CORE_ARGUMENTS_H

#include "groups.h"

// With any ragged array it fills `groups`, which the caller frees even after a failure.
tla_status teamla_check_arguments(const teamla_runner *runner, const teamla_call *call, teamla_operands *operands,
                                  teamla_groups *groups);

#endif
