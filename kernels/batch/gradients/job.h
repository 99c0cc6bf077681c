// The gradients' operands and modes. Both the host and the kernels compile this file.
#ifndef TEAMLA_BATCH_GRADIENTS_JOB_H
#define TEAMLA_BATCH_GRADIENTS_JOB_H

#include "../job.h"

#define TLA_WITH_GRADIENTS

enum {
    GRADIENT_FACTOR,  // or a solve's triangle
    GRADIENT_PIVOTS,
    GRADIENT_INFO,
    GRADIENT_OF_MATRIX,  // the outputs: for the forward call's matrix,
    GRADIENT_OF_SIDES,   // and for a solve's right-hand sides
    GRADIENT_SOLUTION,
    GRADIENT_OF_RESULT,  // the input: that of the solution, log-determinant or factor
    GRADIENT_WORK
};

// The triangle that a solve took, or the part of A that Cholesky's factor was made of.
enum { GRADIENT_LOWER, GRADIENT_UPPER, GRADIENT_SYMMETRIC };

// The launches of a gradient that several work-groups share: that of a solve, of Cholesky's two, and of its factor.
enum { PULL_BACK, SUBTRACT_OUTER, SOLVE_STEPS };
enum { PULL_BACK_SECOND, SUBTRACT_SECOND, PULL_BACK_FIRST, SUBTRACT_FIRST, TWO_SOLVES_STEPS };
enum { FORM_M, SOLVE_ONCE, SOLVE_AND_ADD, FACTOR_STEPS };

enum { GRADIENT_DIAGONALS = 16 };  // the fewest matrices that a team takes at once, where only diagonals matter

#endif
