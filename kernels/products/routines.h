// What the host and the kernels both know of the products and sums.
#ifndef TEAMLA_PRODUCTS_ROUTINES_H
#define TEAMLA_PRODUCTS_ROUTINES_H

#ifdef TLA_ONLY

#include "../engine/spans.h"

// Their mode is a tla_mode. For complex factors, the first and the second, it may have TLA_CONJUGATE_A and _B.
enum { MATMUL_A, MATMUL_B, MATMUL_C };
enum {
    MATMUL_ONE_CHAIN = 4,  // with the mode of a deep product that stands for a block_sum
    MATMUL_COMMUTED = 8    // with that of a complex one that stands for its transpose: B's entries come first
};
enum { BLOCK_SUM_ROWS, BLOCK_SUM_U, BLOCK_SUM_V, BLOCK_SUM_G, BLOCK_SUM_WEIGHTS };
enum { DIAG_ADD_D, DIAG_ADD_A };
enum { COMBINE_A, COMBINE_B };

#endif

#endif
