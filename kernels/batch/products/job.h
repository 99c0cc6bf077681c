// The products' operands; their mode is a tla_mode. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_PRODUCTS_JOB_H
#define TEAMLA_BATCH_PRODUCTS_JOB_H

#include "../job.h"

#include "../../engine/spans.h"

enum { MATMUL_A, MATMUL_B, MATMUL_C };
enum { MATMUL_ONE_CHAIN = 4 };  // with the mode of a deep product that stands for a block_sum
enum { BLOCK_SUM_ROWS, BLOCK_SUM_U, BLOCK_SUM_V, BLOCK_SUM_G, BLOCK_SUM_WEIGHTS };
enum { DIAG_ADD_D, DIAG_ADD_A };
enum { COMBINE_A, COMBINE_B };

#endif
