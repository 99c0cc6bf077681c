// Brings arrays within a device's reach: by lending it host memory, or by copies in memory that the context keeps.
#ifndef TEAMLA_HOST_MEMORY_H
#define TEAMLA_HOST_MEMORY_H

#include "routine.h"

// A dense array of this shape in one of the context's spares, which grows as needed.
tla_status teamla_spare_array(tla_context *ctx, int arg, tla_array shape, tla_array *array);
// Ends a call. If the spares hold more than `budget` bytes, it releases those that the call had little use for.
void teamla_trim_spares(tla_context *ctx, int64_t budget);
void teamla_release_spares(tla_context *ctx);

// Copies between an array and a spare one. Host memory is free to change on return, unless it is lent.
tla_status teamla_copy(tla_context *ctx, const tla_array *from, const tla_array *to);

// Host memory that a device works on in place.
typedef struct {
    char *start, *end;
    bool written;
    cl_mem buffer;
} teamla_loan;

typedef struct {
    teamla_loan loans[TLA_ARG_COUNT];
    int count;
} teamla_loans;

// Whether the device uses lent memory itself. One that copies it would also write back the gaps between our entries.
tla_status teamla_can_borrow(tla_context *ctx, bool *can);

// Turns host arrays into device arrays on the same memory, as far as the device's largest buffer allows.
tla_status teamla_lend(tla_context *ctx, const teamla_routine *routine, tla_array *arrays, teamla_loans *loans);

// Waits until the device is done with the memory. It passes on the status of the work so far, or its own failure.
tla_status teamla_take_back(tla_context *ctx, const teamla_loans *loans, tla_status status);

#endif
