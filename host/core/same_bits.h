// Whether a device keeps the same-bits promise: it must claim IEEE arithmetic, and then show it against the CPU back
// end.
#ifndef TEAMLA_CORE_SAME_BITS_H
#define TEAMLA_CORE_SAME_BITS_H

#include <math.h>

#include "runner.h"

// The promise leaves out the bits of a NaN.
static inline bool are_the_same(double a, double b) {
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static inline uint64_t next_random(uint64_t *state) {
    return *state = *state * 6364136223846793005U + 1442695040888963407U;
}

// The first answer for a type takes a self-test.
tla_status teamla_has_same_bits(teamla_runner *runner, tla_type type, bool *has);

#endif
