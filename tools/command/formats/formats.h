// Matrices in files. A reader says in `from->error` why it fails, and a writer leaves that to the stream's error flag.
#ifndef TEAMLA_COMMAND_FORMATS_H
#define TEAMLA_COMMAND_FORMATS_H

#include "source.h"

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
static inline int exact_digits(tla_type type) { return real_type(type) == TLA_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG; }

typedef struct {
    char text[64];
} numeral;

// number.c: 1.5, or for a complex type 1.5-2j, which Python, NumPy, MATLAB, Julia and Excel all read.
numeral numeral_of(double complex value, tla_type type, int digits);
static inline numeral exact_numeral(const tla_array *a, int64_t m, int64_t row, int64_t col) {
    return numeral_of(dense_get_complex(a, m, row, col), type_of(*a), exact_digits(type_of(*a)));
}

// Fills `out` with TLA_F64 or TLA_C128, in the format that the file's first bytes announce. The caller frees the data
// either way.
bool read_matrix(source *from, const char *path, matrix *out);

// NumPy's .npy format.
bool read_npy(source *from, matrix *out);
void write_npy(FILE *to, const matrix *m);

// The Matrix Market exchange format. A batch becomes one document after another.
bool is_matrix_market(const source *from);
bool read_matrix_market(source *from, matrix *out);
void write_matrix_market(FILE *to, const matrix *m);

// Plain tables: CSV, TSV and text with spaces between its numbers.
bool read_table(source *from, matrix *out);
void write_csv(FILE *to, const matrix *m);  // one matrix, with commas and no header

#endif
