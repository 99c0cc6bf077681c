// Scaling that the units of the rows and columns cannot mislead.
#ifndef TEAMLA_COMMAND_MATCHING_H
#define TEAMLA_COMMAND_MATCHING_H

#include "dense.h"

// Takes exponents for matrix `m`'s rows and columns that scale all its entries to below 2. Moves them until each row
// also has an entry of at least 1 in a column of its own, as far as the pattern of zeros allows.
//
// With `dominant`, those entries reach 2 where they can, so that pivoting takes no other. In a long chain of equations
// that may drive the scales out of the range.
void match_exponents(const tla_array *a, int64_t m, bool dominant, const tla_array *rows, const tla_array *cols);

#endif
