// Host arrays that the tools own, read and written as doubles whatever their type.
#ifndef TEAMLA_TOOLS_DENSE_H
#define TEAMLA_TOOLS_DENSE_H

#include <complex.h>
#include <float.h>
#include <stdbool.h>
#include <teamla/teamla.h>

#include "../../host/core/description.h"

#ifndef CMPLX  // glibc defines them for GCC alone
#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
#define CMPLXL(re, im) __builtin_complex((long double)(re), (long double)(im))
#endif

// Zeroed memory. Without it the program ends with a message.
void *allocate(int64_t count, size_t size);

tla_array dense_zeros(tla_type type, int64_t batch, int64_t rows, int64_t cols);
tla_array dense_copy(const tla_array *from, tla_type type);  // a real type takes the real parts
// A view of `count` matrices from `first` on. An array of one matrix serves the whole batch, and stays as it is.
tla_array dense_slice(tla_array array, int64_t first, int64_t count);

static inline tla_array dense_view(void *data, tla_type type, int64_t batch, int64_t rows, int64_t cols,
                                   bool column_major) {
    if (column_major) return tla_transposed(tla_host_array(data, type, batch, cols, rows));
    return tla_host_array(data, type, batch, rows, cols);
}

// A failure in these ends the program. The buffer of no bytes is NULL.
cl_mem new_buffer(tla_context *ctx, size_t bytes, void *contents);  // which may be NULL
void read_buffer(tla_context *ctx, cl_mem buffer, size_t bytes, void *to);
void must_opencl(cl_int status, const char *action);

#define FOR_ENTRIES(a, m, i, j)                     \
    for (int64_t(m) = 0; (m) < (a).batch; (m)++)    \
        for (int64_t(i) = 0; (i) < (a).rows; (i)++) \
            for (int64_t(j) = 0; (j) < (a).cols; (j)++)

static inline int64_t dense_index(const tla_array *a, int64_t matrix, int64_t row, int64_t col) {
    return a->offset + (a->batch == 1 ? 0 : matrix * a->batch_stride) + row * a->row_stride + col * a->col_stride;
}

static inline tla_type type_of(tla_array a) { return (tla_type)a.type; }
static inline int parts_of(tla_type type) { return is_complex(type) ? 2 : 1; }
static inline tla_type complex_type(tla_type type) { return real_type(type) == TLA_F32 ? TLA_C64 : TLA_C128; }

// A real view of the real parts (0) or the imaginary ones (1). A real array is its own part 0.
static inline tla_array dense_part(tla_array a, int part) {
    if (!is_complex(a.type)) return a;
    a.type = (int32_t)real_type(a.type);
    a.offset = 2 * a.offset + part;
    a.batch_stride *= 2;
    a.row_stride *= 2;
    a.col_stride *= 2;
    return a;
}

#define FOR_PARTS(a, part) for (int(part) = 0; (part) < parts_of(type_of(a)); (part)++)

// Of a complex entry, the real part.
static inline double dense_get(const tla_array *a, int64_t matrix, int64_t row, int64_t col) {
    const int64_t i = dense_index(a, matrix, row, col);
    if (a->type == TLA_F64) return ((const double *)a->data)[i];
    if (a->type == TLA_F32) return ((const float *)a->data)[i];
    if (a->type == TLA_I32) return ((const int32_t *)a->data)[i];
    return a->type == TLA_C128 ? ((const double *)a->data)[2 * i] : ((const float *)a->data)[2 * i];
}

static inline double complex dense_get_complex(const tla_array *a, int64_t matrix, int64_t row, int64_t col) {
    if (!is_complex(a->type)) return dense_get(a, matrix, row, col);
    const int64_t i = dense_index(a, matrix, row, col);
    return a->type == TLA_C128 ? ((const double complex *)a->data)[i] : ((const float complex *)a->data)[i];
}

// A real array takes the real part.
static inline void dense_set_complex(const tla_array *a, int64_t matrix, int64_t row, int64_t col,
                                     double complex value) {
    const int64_t i = dense_index(a, matrix, row, col);
    switch (a->type) {
    case TLA_F64: ((double *)a->data)[i] = creal(value); break;
    case TLA_F32: ((float *)a->data)[i] = (float)creal(value); break;
    case TLA_I32: ((int32_t *)a->data)[i] = (int32_t)creal(value); break;
    case TLA_C64: ((float complex *)a->data)[i] = (float complex)value; break;
    case TLA_C128: ((double complex *)a->data)[i] = value; break;
    default: break;
    }
}

static inline void dense_set(const tla_array *a, int64_t matrix, int64_t row, int64_t col, double value) {
    dense_set_complex(a, matrix, row, col, value);
}

static inline size_t element_bytes(tla_type type) {
    return type == TLA_C128 ? 16 : type == TLA_F64 || type == TLA_C64 ? 8 : 4;
}
static inline size_t dense_bytes(const tla_array *a) {
    return (size_t)(a->batch * a->rows * a->cols) * element_bytes(type_of(*a));
}
static inline double epsilon_of(tla_type type) { return real_type(type) == TLA_F32 ? FLT_EPSILON : DBL_EPSILON; }
static inline double least_normal(tla_type type) { return real_type(type) == TLA_F32 ? FLT_MIN : DBL_MIN; }
static inline const char *precision_name(tla_type type) {
    if (is_complex(type)) return type == TLA_C64 ? "complex float" : "complex double";
    return type == TLA_F32 ? "float" : "double";
}

// The larger of two, where NaN is the largest, so that none is lost on the way to a verdict.
static inline long double worse(long double a, long double b) { return a != a || a > b ? a : b; }
// error / scale, but no error is 0 on any scale.
static inline long double relative(long double error, long double scale) { return error == 0 ? 0 : error / scale; }

#endif
