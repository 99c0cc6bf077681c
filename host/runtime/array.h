// The geometry of a tla_array. These expect an array that has passed the argument checks.
#ifndef TEAMLA_RUNTIME_ARRAY_H
#define TEAMLA_RUNTIME_ARRAY_H

#include <stdbool.h>
#include <teamla/teamla.h>

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

static inline int64_t element_bytes(int32_t type) { return type == TLA_F64 ? 8 : 4; }
static inline bool is_empty(const tla_array *a) { return a->batch == 0 || a->rows == 0 || a->cols == 0; }
static inline int64_t matrix_bytes(const tla_array *a) { return a->rows * a->cols * element_bytes(a->type); }

// Elements from the first to just past the last.
static inline int64_t span_of(const tla_array *a) {
    if (is_empty(a)) return 0;
    return (a->batch - 1) * a->batch_stride + (a->rows - 1) * a->row_stride + (a->cols - 1) * a->col_stride + 1;
}

static inline char *first_byte(const tla_array *a) { return (char *)a->data + a->offset * element_bytes(a->type); }

// These need a tidy array.
static inline bool is_column_major(const tla_array *a) { return a->col_stride != 1 && a->row_stride == 1; }
static inline bool has_dense_matrices(const tla_array *a) { return a->col_stride == 1 && a->row_stride == a->cols; }
static inline bool is_dense(const tla_array *a) {
    return has_dense_matrices(a) && (a->batch == 1 || a->batch_stride == a->rows * a->cols);
}

// The same elements, with the strides that make no difference set to the handiest values.
tla_array teamla_tidy(tla_array a);

// Matrices [first, first + count) of a tidy array, or the one matrix that the whole batch shares.
tla_array teamla_piece(tla_array a, int64_t first, int64_t count);

#endif
