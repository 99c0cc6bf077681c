// Maps host memory into buffers, for a device that can work on it in place.
#ifndef TEAMLA_CORE_ZERO_COPY_H
#define TEAMLA_CORE_ZERO_COPY_H

#include "array.h"
#include "routine.h"

typedef struct {
    char *start, *end;
    bool written;
    teamla_memory memory;
} teamla_mapping;

typedef struct {
    teamla_mapping ranges[TLA_MAX_OPERANDS];
    int count;
} teamla_mappings;

// Whether the device uses mapped memory itself. One that copies it would also write back the gaps between our entries.
tla_status teamla_has_zero_copy(teamla_runner *runner, bool *has);

// Replaces host arrays with device arrays on the same memory, as far as the device's largest buffer allows.
tla_status teamla_map(teamla_runner *runner, const teamla_routine *routine, tla_array *arrays,
                      teamla_mappings *mappings);

// Waits until the device is done with the memory. It passes on the status of the work so far, or its own failure.
tla_status teamla_unmap(teamla_runner *runner, const teamla_mappings *mappings, tla_status status);

// C aligns a complex number only as its parts, but OpenCL as a whole.
static inline bool can_be_mapped(const tla_array *a) {
    return (uintptr_t)a->data % (uintptr_t)element_bytes(a->type) == 0;
}

#endif
