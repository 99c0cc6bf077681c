// Moves arrays that a kernel cannot use as they are: between host and device, and between strides.
#ifndef TEAMLA_CORE_COPIES_H
#define TEAMLA_CORE_COPIES_H

#include "runner.h"

// Copies between an array and a spare one. Host memory is free to change on return, unless it is mapped.
tla_status teamla_copy(teamla_runner *runner, const tla_array *from, const tla_array *to);

// Vets the kernel of a copy or a broadcast that is to come, if it takes one.
tla_status teamla_vet_copy(teamla_runner *runner, const tla_array *from, const tla_array *to);

// Copies the matrices of a ragged host array to a spare one that has them side by side and dense, or `back`.
tla_status teamla_copy_ragged(const teamla_runner *runner, const tla_array *ragged, const tla_array *packed, bool back);

// Copies the one matrix of a spare array to each matrix of `to`.
tla_status teamla_broadcast(teamla_runner *runner, const tla_array *one, const tla_array *to);

#endif
