// A ragged batch against the same matrices in a uniform batch for each size.
#ifndef BENCH_RAGGED_H
#define BENCH_RAGGED_H

#include "report.h"

void measure_ragged(const bench *b, report *r);

#endif
