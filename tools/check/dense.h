// Host arrays that the tools own, read and written as doubles whatever their type.
#ifndef TEAMLA_TOOLS_DENSE_H
#define TEAMLA_TOOLS_DENSE_H

#include <float.h>
#include <stdbool.h>
#include <teamla/teamla.h>

// Zeroed memory. Without it the program ends with a message.
void *allocate(int64_t count, size_t size);

tla_array dense_zeros(tla_type type, int64_t batch, int64_t rows, int64_t cols);
tla_array dense_copy(const tla_array *from, tla_type type);
// A view of `count` matrices from `first` on. An array of one matrix serves the whole batch, and stays as it is.
tla_array dense_slice(tla_array array, int64_t first, int64_t count);

static inline int64_t dense_index(const tla_array *a, int64_t matrix, int64_t row, int64_t col) {
    return a->offset + (a->batch == 1 ? 0 : matrix * a->batch_stride) + row * a->row_stride + col * a->col_stride;
}

static inline double dense_get(const tla_array *a, int64_t matrix, int64_t row, int64_t col) {
    const int64_t i = dense_index(a, matrix, row, col);
    if (a->type == TLA_F64) return ((const double *)a->data)[i];
    return a->type == TLA_F32 ? (double)((const float *)a->data)[i] : (double)((const int32_t *)a->data)[i];
}

static inline void dense_set(const tla_array *a, int64_t matrix, int64_t row, int64_t col, double value) {
    const int64_t i = dense_index(a, matrix, row, col);
    if (a->type == TLA_F64) ((double *)a->data)[i] = value;
    if (a->type == TLA_F32) ((float *)a->data)[i] = (float)value;
    if (a->type == TLA_I32) ((int32_t *)a->data)[i] = (int32_t)value;
}

static inline tla_type type_of(const tla_array *a) { return (tla_type)a->type; }
static inline size_t element_bytes(tla_type type) { return type == TLA_F64 ? 8 : 4; }
static inline double epsilon_of(tla_type type) { return type == TLA_F32 ? FLT_EPSILON : DBL_EPSILON; }
static inline const char *precision_name(tla_type type) { return type == TLA_F32 ? "float" : "double"; }

// The larger of two, where NaN is the largest, so that none is lost on the way to a verdict.
static inline long double worse(long double a, long double b) { return a != a || a > b ? a : b; }
// error / scale, but no error is 0 on any scale.
static inline long double relative(long double error, long double scale) { return error == 0 ? 0 : error / scale; }

// A uniform integer in [-2^bits, 2^bits), for bits < 63. The sequence is the same on every machine.
int64_t random_integer(uint64_t *state, int bits);

#endif
