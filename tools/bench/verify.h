// Checks every result of a batch against its inputs, with no help from either side.
#ifndef BENCH_VERIFY_H
#define BENCH_VERIFY_H

#include "batch.h"

int64_t count_wrong(const batch *b);
// Whether any are wrong. If so, it says on standard error whose they are.
bool report_wrong(const problem *p, const char *side, int64_t wrong);

#endif
