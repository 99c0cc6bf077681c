// Scaling by powers of two, which rounds nothing, and moves a problem away from the ends of the exponent range.
// The size of a complex entry is that of its larger part.
#ifndef TEAMLA_COMMAND_SCALING_H
#define TEAMLA_COMMAND_SCALING_H

#include "dense.h"

// Entry (i, j) of `a` is that of the original times 2^(rows[i] + cols[j]).
typedef struct {
    tla_array a, rows, cols;
} scaling;

// Brings the largest entry of each row and column near 1. For `dominant`, see match_exponents.
scaling equilibrate(const tla_array *a, bool dominant);
// Keeps symmetry: the diagonal comes near 1.
scaling equilibrate_definite(const tla_array *a);
// Keeps symmetry where the diagonal may be zero: the largest entry of each row comes near 1.
scaling equilibrate_indefinite(const tla_array *a);
void free_scaling(const scaling *s);

// AX = B becomes (RAC)Y = RBD, where D normalises each right-hand side. The first forms RBD and returns D's exponents.
// The second replaces Y by X = CY/D, and frees them.
tla_array scale_sides(const scaling *s, const tla_array *b, const tla_array *to);
void unscale_solutions(const scaling *s, const tla_array *exponents, const tla_array *x);
// The largest factor of a column over the smallest.
double column_spread(const scaling *s, int64_t m);
// The power of two by which the scaled matrix's determinant exceeds the original's.
int determinant_exponent(const scaling *s, int64_t m);

// matching.c: scaling that the units of the rows and columns cannot mislead.

// Takes exponents for matrix `m`'s rows and columns that scale all its entries to below 2. Moves them until each row
// also has an entry of at least 1 in a column of its own, as far as the pattern of zeros allows.
//
// With `dominant`, those entries reach 2 where they can, so that pivoting takes no other. In a long chain of equations
// that may drive the scales out of the range.
void match_exponents(const tla_array *a, int64_t m, bool dominant, const tla_array *rows, const tla_array *cols);

#endif
