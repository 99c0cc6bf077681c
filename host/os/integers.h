// Arithmetic on counts and sizes.
#ifndef TEAMLA_OS_INTEGERS_H
#define TEAMLA_OS_INTEGERS_H

#include <stdbool.h>
#include <stdint.h>

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

// In a mask with a bit for each operand.
static inline bool has_bit(unsigned mask, int index) { return (mask >> index & 1) != 0; }

#endif
