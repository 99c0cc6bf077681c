// The inputs of one case. They come from integer arithmetic and from the twin, so every machine has the same bits.
#ifndef TEAMLA_TOOLS_PROBLEM_H
#define TEAMLA_TOOLS_PROBLEM_H

#include "check.h"
#include "dense.h"

typedef struct {
    check_size size;
    tla_type type;
    bool ill_conditioned;

    tla_array a;       // n x n, and in need of pivoting
    tla_array s;       // n x n, not quite symmetric; its symmetric part and its lower triangle are positive definite
    tla_array tall;    // rows x n
    tla_array b, dx;   // n x k
    tla_array tall_b;  // rows x k
    tla_array weights, rows, diagonal, scalar;

    // The twin's factors of a, s and tall, and its eigenvectors of s: a routine is judged apart from those before it.
    tla_lu_factor lu;
    tla_cholesky_factor cholesky;
    tla_qr_factor qr;
    tla_array eigenvectors;
    tla_array transposed_lu;  // a lower triangle with a diagonal of either sign, and junk above it
} problem;

// Free the problem whatever the status.
tla_status pose_problem(problem *p, tla_context *twin, tla_type type, check_size size, bool ill_conditioned);
void free_problem(const problem *p);

#endif
