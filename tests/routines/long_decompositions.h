// Least squares and the decompositions in long double, whose differences the gradients' tests compare with.
#ifndef TEAMLA_TEST_LONG_DECOMPOSITIONS_H
#define TEAMLA_TEST_LONG_DECOMPOSITIONS_H

#include <stdint.h>

enum { LONGEST = 70, MOST_RESULTS = 3 };

typedef struct {
    int64_t rows, cols;
    long double at[LONGEST][LONGEST];
} long_matrix;

#define FOR_PLACES(x, i, j)                     \
    for (int64_t(i) = 0; (i) < (x).rows; (i)++) \
        for (int64_t(j) = 0; (j) < (x).cols; (j)++)

void start(long_matrix *x, int64_t rows, int64_t cols);

// Each takes an array of its operands, and fills one with its results.
void svd(const long_matrix *in, long_matrix *out);
void eigh(const long_matrix *in, long_matrix *out);
void polar(const long_matrix *in, long_matrix *out);
void proper_polar(const long_matrix *in, long_matrix *out);
void lstsq(const long_matrix *in, long_matrix *out);

#endif
