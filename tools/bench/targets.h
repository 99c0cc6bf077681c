// The speed that teamla aims for, and the rows that a command line selects.
#ifndef BENCH_TARGETS_H
#define BENCH_TARGETS_H

#include "options.h"

typedef struct {
    problem problem;
    double target;       // our speed over the peer's; 0 where none is set
    double over_memory;  // it is also enough to take at most so many times the time of moving the data; or 0
} row;

typedef struct {
    row *rows;  // the caller frees them
    size_t count;
} row_list;

// Takes the GPU's table, the CPU's, or a scan's draws. A batch that is left open becomes a multiple of `cores`, which
// is 0 for a GPU.
row_list select_rows(const options *o, const tla_device_info *device, int cores);

#endif
