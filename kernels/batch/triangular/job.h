// The triangular solves' operands and modes. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_TRIANGULAR_JOB_H
#define TEAMLA_BATCH_TRIANGULAR_JOB_H

#include "../job.h"

enum { TRIANGULAR_T, TRIANGULAR_INFO, TRIANGULAR_Y, TRIANGULAR_Z };

enum { TRIANGULAR_LOWER, TRIANGULAR_UPPER };

#endif
