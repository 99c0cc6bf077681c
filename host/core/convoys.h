// Plans each group of a ragged batch as a uniform one. Groups whose plans have the same launch form a convoy, which
// goes in one launch, and those with the largest matrices go first.
#ifndef TEAMLA_CORE_CONVOYS_H
#define TEAMLA_CORE_CONVOYS_H

#include "groups.h"

// For operands that the device can reach.
tla_status teamla_run_convoys(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands);

#endif
