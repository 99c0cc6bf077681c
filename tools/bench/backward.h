// Each backward pass beside its forward one.
#ifndef BENCH_BACKWARD_H
#define BENCH_BACKWARD_H

#include "report.h"

// Times both in turn, for each gradient and each size of the options or of its own list, and reports their ratio.
void compare_passes(const bench *b, report *r);

#endif
