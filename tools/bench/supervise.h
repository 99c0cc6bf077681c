// A kernel's fault can leave its driver unusable for the rest of the process, or end that. Under supervision the rows
// are measured in a child, and after such a row a new child goes on.
#ifndef BENCH_SUPERVISE_H
#define BENCH_SUPERVISE_H

#include "report.h"

// What one child leaves to the next.
typedef struct {
    size_t row;      // the first that is not yet reported
    bool measuring;  // that row. A child that starts with this set knows that the row ended the last one
    tally tally;
} progress;

// Returns only in a child. The caller must not have used a driver yet, and ends with the last child's status.
progress *supervise(void);

#endif
