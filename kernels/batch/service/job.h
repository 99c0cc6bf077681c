// The operands of the runtime's own kernels. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_SERVICE_JOB_H
#define TEAMLA_BATCH_SERVICE_JOB_H

#include "../job.h"

enum { REPACK_FROM, REPACK_TO };

// The inputs are three rows, and each result is one.
enum { SELF_TEST_INPUTS, SELF_TEST_RESULTS };
enum { SELF_TEST_RESULT_ROWS = 5 };

#endif
