// Input files, and whether they fit the precision and each other. A misfit quits with a message that names the file.
#ifndef TEAMLA_COMMAND_INPUT_H
#define TEAMLA_COMMAND_INPUT_H

#include "formats/formats.h"

matrix load_matrix(const char *path, int64_t max_cols, int64_t expected_rows);

// The largest magnitude of a real or imaginary part in each row of matrix `m`. The caller frees them.
double *row_scales(tla_array a, int64_t m);

void promote_to_complex(matrix *m);

// Entries below float's range that were let through, as they are negligible in their rows and columns.
typedef struct {
    int64_t count, first_matrix;
} underflows;

underflows round_to_float(const char *path, matrix *m);

// The leading dimensions of a result, as NumPy broadcasts them. Each side must have one matrix, or all of them.
dimensions common_batch(const char *a_path, const matrix *a, const char *b_path, const matrix *b);

#endif
