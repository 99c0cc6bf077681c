// The simulator's estimates for an H100, read from where they are kept: tests/gpu/ceilings.txt and docs/gpu.md.
#ifndef BENCH_ESTIMATES_H
#define BENCH_ESTIMATES_H

#include "problem.h"

typedef struct {
    problem problem;  // of one row-major matrix
    double seconds;   // in a batch that fills the device
} estimate;

typedef struct {
    estimate *all;  // the caller frees them
    size_t count;
} estimates;

// Ends the process if the file has none.
estimates read_estimates(const char *path);
// For the whole batch; 0 if there is none. Of two for one problem, the first counts.
double estimated_seconds(const estimates *known, const problem *p);

#endif
