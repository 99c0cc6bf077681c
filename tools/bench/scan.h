// Draws problems at random, so that tuning sees the sizes that no table lists.
#ifndef BENCH_SCAN_H
#define BENCH_SCAN_H

#include "options.h"

// The options' work, precision, layout, --rhs and --batch confine the draw.
problem draw_problem(const options *o, int cores, uint64_t *state);

#endif
