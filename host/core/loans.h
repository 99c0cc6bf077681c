// Lends host memory to a device that can work on it in place.
#ifndef TEAMLA_CORE_LOANS_H
#define TEAMLA_CORE_LOANS_H

#include "routine.h"

typedef struct {
    char *start, *end;
    bool written;
    teamla_memory memory;
} teamla_loan;

typedef struct {
    teamla_loan loans[TLA_MAX_OPERANDS];
    int count;
} teamla_loans;

// Whether the device uses lent memory itself. One that copies it would also write back the gaps between our entries.
tla_status teamla_can_borrow(teamla_runner *runner, bool *can);

// Turns host arrays into device arrays on the same memory, as far as the device's largest buffer allows.
tla_status teamla_lend(teamla_runner *runner, const teamla_routine *routine, tla_array *arrays, teamla_loans *loans);

// Waits until the device is done with the memory. It passes on the status of the work so far, or its own failure.
tla_status teamla_take_back(teamla_runner *runner, const teamla_loans *loans, tla_status status);

#endif
