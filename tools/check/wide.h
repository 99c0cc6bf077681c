// Plain matrix algebra in long double, which shares nothing with the code that it judges. Results are values: they
// live in their operands' pool until it is drained.
#ifndef TEAMLA_TOOLS_WIDE_H
#define TEAMLA_TOOLS_WIDE_H

#include "dense.h"

typedef struct {
    struct wide_block *newest;
} wide_pool;

typedef struct {
    wide_pool *pool;
    int rows, cols;
    long double *entries;
} wide;

static inline long double *at(wide a, int row, int col) { return a.entries + row * a.cols + col; }

wide zeros(wide_pool *pool, int rows, int cols);
wide widen(wide_pool *pool, const tla_array *a, int matrix);
void drain(wide_pool *pool);

wide identity_like(wide a);
wide diagonal_of(wide column);
wide transpose(wide a);
wide lower(wide a);
wide upper(wide a);
wide magnitudes(wide a);
wide scaled(long double factor, wide a);
wide plus(wide a, wide b);
wide minus(wide a, wide b);
wide times(wide a, wide b);
wide symmetric_part(wide a);
wide mirrored_lower(wide a);

// These are NaN if any entry is.
long double column_norm(wide a, int col);
long double norm(wide a);  // the 1-norm
long double largest(wide a);

#endif
