// Times the rows again for each change of one parameter of the device's profile (kernels/core/profile.h).
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "report.h"

void sweep(const bench *b, row_list list, bool cooperative, report *r);

#endif
