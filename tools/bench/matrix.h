// The plain arithmetic, in double, that results are checked with.
#ifndef BENCH_MATRIX_H
#define BENCH_MATRIX_H

#include <stdint.h>

typedef struct {
    double *values;  // row by row
    int64_t rows, cols;
} matrix;

typedef enum { WHOLE, LOWER, UPPER, BELOW_DIAGONAL } region;

// y = Mx and y = M'x, with zeros outside the region.
void multiply(matrix m, region r, const double *x, double *y);
void multiply_transposed(matrix m, region r, const double *x, double *y);

double norm(matrix m);  // Frobenius's
double one_norm(matrix m, region r);
double dot(const double *x, const double *y, int64_t count);
double distance(const double *x, const double *y, int64_t count);

// The shortest x that minimises |Mx - b|, to a relative `tolerance`, for an M whose singular values are zero or of one
// size. It overwrites b. `scratch` holds rows + 2 cols.
void solve_shortest(matrix m, region r, double *b, double *x, double tolerance, double *scratch);

#endif
