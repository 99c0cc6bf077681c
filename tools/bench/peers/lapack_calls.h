// The routines that every LAPACK has, on the batch `data`.
#ifndef BENCH_LAPACK_CALLS_H
#define BENCH_LAPACK_CALLS_H

#include "variants.h"

extern const variant lapack_variants[];  // up to one that has no name

void allocate_workspace(void);  // for `current`
void free_workspace(void);

// Replaces a matrix by the factor that the work takes, if any.
void make_factor(int64_t index);

#endif
