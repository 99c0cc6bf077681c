// The ways to solve with a batch of square matrices.
#ifndef TEAMLA_COMMAND_SOLVER_H
#define TEAMLA_COMMAND_SOLVER_H

#include "dense.h"

typedef enum {
    BY_LU,
    BY_TRANSPOSED_LU,  // the factor is that of the transpose
    BY_CHOLESKY,
    BY_LDL,
    BY_REFINEMENT  // the library factors anew for each solve
} solver_method;

typedef struct {
    tla_context *ctx;
    solver_method method;
    tla_array a;       // the matrices that it solves with
    tla_lu_factor lu;  // LDL' uses all three, Cholesky `a` and `info`, and refinement `info` alone
} solver;

// Without B, X is the inverse, which takes BY_LU. X may be B.
void solve_with(const solver *s, const tla_array *b, const tla_array *x);
// The library's estimate, from a factor of BY_LU or BY_CHOLESKY.
void estimate_rcond(const solver *s, const tla_array *rcond);
// Whether matrix `m` has an LU factor with an entry of over n times its largest, which is rare.
bool has_grown(const solver *s, int64_t m);
// The column of matrix `m` that its factor has at this place. Both count from 0.
int64_t column_at(const solver *s, int64_t m, int64_t place);

// singularity.c: finds matrices whose factorisation succeeded only thanks to rounding.

typedef enum {
    SOUND,       // or it failed to factor, which says enough
    SINGULAR,    // to working precision, however its rows and columns are scaled
    MISPIVOTED,  // its rows' scales led partial pivoting to a useless factor
    GROWN        // elimination made its entries so large that the factor is useless
} diagnosis;

// One for each of the solver's matrices. The caller frees them. The library's `rcond` of a scaled matrix, with the
// backward `error` of each column that it refined, settles most at once; either may be NULL.
diagnosis *diagnose(const solver *s, const tla_array *rcond, const tla_array *error);

#endif
