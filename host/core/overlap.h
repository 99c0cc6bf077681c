// Whether strided arrays share an element. Interleaved arrays, and blocks of one array, do not.
#ifndef TEAMLA_CORE_OVERLAP_H
#define TEAMLA_CORE_OVERLAP_H

#include "routine.h"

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

// ragged_overlap.c: whether the outputs of a call with ragged arrays share an element with anything, exactly.
// For operands whose plain arrays are known not to overlap each other. It notes the outputs that are in place.
// Matrices that lie one after another cost constant time each, others a logarithm, and interleaved ones that for a row.
tla_status teamla_check_ragged_overlaps(const teamla_routine *routine, const teamla_location *where,
                                        teamla_operands *operands);

#endif
