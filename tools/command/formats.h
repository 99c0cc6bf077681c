// Matrix Market and NumPy files, on streams.
#ifndef TEAMLA_COMMAND_FORMATS_H
#define TEAMLA_COMMAND_FORMATS_H

#include <stdio.h>

#include "dense.h"

// An array, and which of its three dimensions a NumPy file shows.
typedef struct {
    tla_array array;
    bool batched, vector;
} matrix;

typedef struct {
    FILE *stream;
    int64_t bytes;                  // the file's length, or INT64_MAX for a pipe
    int64_t max_cols, max_entries;  // a header that claims more is refused
    int64_t line;                   // the last one read; 0 in a binary file
    char error[256];
} source;

// Each fills `out` with doubles, or says in `from->error` why not. The caller frees the data either way.
bool read_matrix(source *from, matrix *out);  // in the format that the first bytes announce
bool read_matrix_market(source *from, matrix *out);
bool read_npy(source *from, matrix *out);

// For the readers: sets the error and returns false.
__attribute__((format(printf, 2, 3))) bool refuse(source *from, const char *format, ...);
// For the readers: allocates zeros, if the size is within limits and the file can hold `least_bytes` of values.
bool claim_size(source *from, int64_t batch, int64_t rows, int64_t cols, double least_bytes, matrix *out);

// A batch becomes one Matrix Market document after another. The stream's error flag tells of failure.
void write_matrix_market(FILE *to, const matrix *m);
void write_npy(FILE *to, const matrix *m);

// The digits with which a number of this type reads back unchanged.
static inline int exact_digits(tla_type type) { return type == TLA_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG; }

#endif
