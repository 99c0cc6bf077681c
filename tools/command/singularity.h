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

typedef enum {
    SOUND,       // or it failed to factor, which says enough
    SINGULAR,    // to working precision, however its rows and columns are scaled
    MISPIVOTED,  // its rows' scales led partial pivoting to a useless factor
    GROWN        // elimination made its entries so large that the factor is useless
} diagnosis;

// Whether the LU factor of matrix `m` has an entry of over n times its largest, which is rare.
bool has_grown(const solver *s, const tla_array *a, int64_t m);

// One for each matrix of `a`, the matrix that `s` solves with. The caller frees them.
diagnosis *diagnose(const solver *s, const tla_array *a);

// The first column, from 1, of the matrix with this QR factor that depends on earlier ones to working precision,
// however the columns are scaled; 0 if none does.
int first_dependent_column(const tla_array *factor, int64_t m);

#endif
