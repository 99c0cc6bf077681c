// Whether strided arrays share an element. Interleaved arrays, and blocks of one array, do not.
#ifndef TEAMLA_RUNTIME_OVERLAP_H
#define TEAMLA_RUNTIME_OVERLAP_H

#include "array.h"

// Both answer yes where strides are so irregular that a short search cannot tell.

// b's first element lies `distance` bytes after a's. Neither is empty.
bool teamla_arrays_overlap(const tla_array *a, const tla_array *b, int64_t distance);

bool teamla_overlaps_itself(const tla_array *a);

#endif
