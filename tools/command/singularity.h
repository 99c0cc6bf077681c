// Finds matrices whose factorisation succeeded only thanks to rounding.
#ifndef TEAMLA_COMMAND_SINGULARITY_H
#define TEAMLA_COMMAND_SINGULARITY_H

#include "dense.h"

// The factors of a batch, and the call that solves with them.
typedef struct {
    tla_context *ctx;
    tla_lu_factor lu;  // a Cholesky factor uses `a` and `info`
    bool cholesky, transposed;
} solver;

void solve_with(const solver *s, const tla_array *b, const tla_array *x);

// For each matrix of `a`, the matrix that `s` solves with: whether it is singular to working precision, however its
// rows and columns are scaled. One that failed to factor is not marked. The caller frees the answer.
bool *find_singular(const solver *s, const tla_array *a);

// The first column, from 1, of the matrix with this QR factor that depends on earlier ones to working precision,
// however the columns are scaled; 0 if none does.
int first_dependent_column(const tla_array *factor, int64_t m);

#endif
