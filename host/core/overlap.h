// Whether strided arrays share an element. Interleaved arrays, and blocks of one array, do not.
#ifndef TEAMLA_CORE_OVERLAP_H
#define TEAMLA_CORE_OVERLAP_H

#include "array.h"

// Where an array's first element is: a byte of a buffer that is no sub-buffer, or of host memory.
typedef struct {
    void *root;
    int64_t byte;
} teamla_location;

// For two that start at the same element. An output may have fewer rows than the input that it replaces, or more.
bool teamla_lies_in_place(const tla_array *output, const tla_array *input);

// The next two answer yes where strides are so irregular that a short search cannot tell.

// b's first element lies `distance` bytes after a's. Neither is empty.
bool teamla_arrays_overlap(const tla_array *a, const tla_array *b, int64_t distance);

bool teamla_overlaps_itself(const tla_array *a);

#endif
