// Whether the outputs of a call with ragged arrays share an element with anything. The answer is exact.
#ifndef TEAMLA_CORE_RAGGED_OVERLAP_H
#define TEAMLA_CORE_RAGGED_OVERLAP_H

#include "overlap.h"
#include "routine.h"

// For operands whose plain arrays are known not to overlap each other. It notes the outputs that are in place.
// Matrices that lie one after another cost constant time each, others a logarithm, and interleaved ones that for a row.
tla_status teamla_check_ragged_overlaps(const teamla_routine *routine, const teamla_location *where,
                                        teamla_operands *operands);

#endif
