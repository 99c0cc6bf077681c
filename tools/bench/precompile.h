// A driver compiles one kernel at a time, but keeps each in a cache on disk, which other processes can fill.
#ifndef BENCH_PRECOMPILE_H
#define BENCH_PRECOMPILE_H

#include "options.h"

// Makes a small call for each row that the options select, in `o->jobs` processes. The calling process must not have
// used OpenCL yet.
void precompile(const options *o);

#endif
