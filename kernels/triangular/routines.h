// What the host and the kernels both know of the triangular solves.
#ifndef TEAMLA_TRIANGULAR_ROUTINES_H
#define TEAMLA_TRIANGULAR_ROUTINES_H

// The scratch that callers supply.
#define TLA_SOLVE_BACKWARD_WORK_SIZE(n, k) (2 * (n) * (k))

TLA_ANYWHERE tla_count tla_solve_backward_work_size(tla_count n, tla_count k) {
    return TLA_SOLVE_BACKWARD_WORK_SIZE(n, k);
}

#ifdef TLA_ONLY

enum { TRIANGULAR_T, TRIANGULAR_INFO, TRIANGULAR_Y, TRIANGULAR_Z };

enum { TRIANGULAR_LOWER, TRIANGULAR_UPPER };

// The gradients of all solves with a triangle or a factor have these operands.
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

// The launches of a solve's gradient that several work-groups share.
enum { PULL_BACK, SUBTRACT_OUTER, SOLVE_STEPS };

#endif

#endif
