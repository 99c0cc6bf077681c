// Scaling by powers of two, which rounds nothing, and moves a problem away from the ends of the exponent range.
#ifndef TEAMLA_COMMAND_SCALING_H
#define TEAMLA_COMMAND_SCALING_H

#include "solver.h"

// Entry (i, j) of `a` is that of the original times 2^(rows[i] + cols[j]).
typedef struct {
    tla_array a, rows, cols;
} scaling;

// Brings the largest entry of each row, and then of each column, near 1. Or, to keep symmetry, the diagonal.
scaling equilibrate(const tla_array *a, bool symmetric);
// Keeps symmetry where the diagonal may be zero: the largest entry of each row comes near 1.
scaling equilibrate_indefinite(const tla_array *a);
// Scales the columns alone, which keeps a least squares problem what it is.
scaling equilibrate_columns(const tla_array *a);
void free_scaling(const scaling *s);

// Solves the original AX = B with the factor of the scaled A.
void solve_scaled(const scaling *s, const solver *factor, const tla_array *b, const tla_array *x);
// The power of two by which the scaled matrix's determinant exceeds the original's.
int determinant_exponent(const scaling *s, int64_t m);

#endif
