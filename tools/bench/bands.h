// The banded systems. An entry follows from its place alone, so each side can store a system in its own way, and
// checking a solution needs no copy of it.
#ifndef BENCH_BANDS_H
#define BENCH_BANDS_H

#include "batch.h"

// As gtsv, gbsv and pbsv take an operand.
shape lapack_band_shape(const problem *p, operand which);

// Writes all inputs of the batch's system `index`.
void fill_banded_system(const batch *b, int64_t index);

// Whether `info` is 0 and each row's residual is within `tolerance`, on the scale of that row's rounding errors.
bool solves_banded_system(const batch *b, int64_t index, double tolerance);

#endif
