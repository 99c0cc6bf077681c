// The memory that a runner keeps from call to call, for copies and scratch.
#ifndef TEAMLA_CORE_MEMORY_H
#define TEAMLA_CORE_MEMORY_H

#include "runner.h"

enum { CACHE_LINE = 64, PAGE = 4096 };  // bytes
enum { LENT_SHARE = 32 };               // a device that lends its memory gives a call one part in so many

// What one call should take.
int64_t teamla_memory_budget(const teamla_runner *runner);

// A dense array of this shape in one of the runner's spares, which grows as needed.
tla_status teamla_spare_array(teamla_runner *runner, int arg, tla_array shape, tla_array *array);
// The same with a matrix for each slot, which lie teamla_slot_stride() bytes apart.
tla_status teamla_slot_array(teamla_runner *runner, int arg, tla_array shape, tla_array *array);
int64_t teamla_slot_stride(const teamla_runner *runner, int64_t bytes);
// Ends a call. If the spares hold more than the budget, it releases those that the call had little use for.
void teamla_trim_spares(teamla_runner *runner);
void teamla_release_spares(teamla_runner *runner);

#endif
