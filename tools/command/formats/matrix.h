// What a file holds.
#ifndef TEAMLA_COMMAND_MATRIX_H
#define TEAMLA_COMMAND_MATRIX_H

#include "dense.h"

enum { MAX_DIMENSIONS = 64 };  // NumPy's limit

typedef struct {
    int count;
    int64_t size[MAX_DIMENSIONS];
} dimensions;

typedef struct {
    tla_array array;
    dimensions leading;  // those before the rows, which number the batch in C order; none for a plain matrix
    bool vector;         // the one column is not a dimension
} matrix;

// The digits with which a number of this type reads back unchanged.
static inline int exact_digits(tla_type type) { return type == TLA_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG; }

#endif
