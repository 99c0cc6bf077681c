// Twins of a runner and of its CPU back end, for the library's own tests. They share those runners' kernels, and leave
// the rest alone, so they may work in the middle of a call: they never wait for the caller's queue, and are unguarded.
#ifndef TEAMLA_CORE_TWINS_H
#define TEAMLA_CORE_TWINS_H

#include "progress.h"

typedef struct {
    teamla_runner device, host;
    teamla_progress silence;
} teamla_twins;

tla_status teamla_step_aside(const teamla_runner *runner, teamla_twins *twins);
void teamla_step_back(teamla_twins *twins);

#endif
