// copy_triangle(context, a, target, part), for host arrays. NumPy's masks take longer than factoring small matrices.
#include "native.h"

typedef enum { UPPER, UNIT_LOWER, MIRRORED_LOWER } part;  // as in teamla/_places.py

#define INLINE static inline __attribute__((always_inline))

INLINE void negate(void *real, size_t bytes) {
    if (bytes == sizeof(float))
        *(float *)real = -*(float *)real;
    else
        *(double *)real = -*(double *)real;
}

INLINE void copy_entry(const tla_array *from, const tla_array *to, int64_t matrix, int64_t i, int64_t j, part which,
                       tla_type type) {
    static const double zero[2] = {0}, one_double[2] = {1};
    static const float one_float[2] = {1};
    const size_t real_bytes = real_type(type) == TLA_F32 ? sizeof(float) : sizeof(double);
    const int64_t bytes = (int64_t)real_bytes * (is_complex(type) ? 2 : 1);
    const bool is_mirrored = which == MIRRORED_LOWER && j > i;
    const int64_t row = is_mirrored ? j : i, col = is_mirrored ? i : j;
    const void *entry = (const char *)from->data + bytes * (from->offset + matrix * from->batch_stride +
                                                            row * from->row_stride + col * from->col_stride);
    char *copy =
        (char *)to->data + bytes * (to->offset + matrix * to->batch_stride + i * to->row_stride + j * to->col_stride);
    if (which == UPPER ? col < row : col > row) entry = zero;
    if (which == UNIT_LOWER && i == j) entry = real_bytes == sizeof(float) ? (const void *)one_float : one_double;
    memcpy(copy, entry, (size_t)bytes);
    if (is_complex(type) && is_mirrored) negate(copy + real_bytes, real_bytes);
    if (is_complex(type) && which == MIRRORED_LOWER && i == j) memset(copy + real_bytes, 0, real_bytes);
}

// The inner loop is along a long row, or else across a block of matrices.
INLINE void copy_entries(tla_array from, tla_array to, part which, tla_type type) {
    const int64_t block = to.cols < 16 ? 32 : 1;
    int64_t first = 0;
    for (; block > 1 && first + block <= to.batch; first += block)
        for (int64_t i = 0; i < to.rows; i++)
            for (int64_t j = 0; j < to.cols; j++)
                for (int64_t matrix = first; matrix < first + block; matrix++)
                    copy_entry(&from, &to, matrix, i, j, which, type);
    for (; first < to.batch; first++)
        for (int64_t i = 0; i < to.rows; i++) {
            int64_t j = 0;
            for (; j < to.cols && j < i; j++) copy_entry(&from, &to, first, i, j, which, type);
            for (; j < to.cols; j++) copy_entry(&from, &to, first, i, j, which, type);
        }
}

static tla_status copy_triangle(tla_context *ctx, const tla_array *const *arrays, const double *options) {
    (void)ctx;
    const tla_array from = *arrays[0], to = *arrays[1];
    const part which = (part)options[0];
    if (from.type == TLA_F32) copy_entries(from, to, which, TLA_F32);
    if (from.type == TLA_F64) copy_entries(from, to, which, TLA_F64);
    if (from.type == TLA_C64) copy_entries(from, to, which, TLA_C64);
    if (from.type == TLA_C128) copy_entries(from, to, which, TLA_C128);
    return TLA_OK;
}

static const teamla_dimension m = {"m"}, n = {"n"};

python_routine triangle_routine = {
    "tla_copy_triangle", copy_triangle, {2, {{"a", &m, &n, READS}, {"t", &m, &n, WRITES}}}};
