// copy_triangle(context, a, target, part), for host arrays. NumPy's masks take longer than factoring small matrices.
#include "native.h"

typedef enum { UPPER, UNIT_LOWER, MIRRORED_LOWER } part;  // as in teamla/_places.py

#define INLINE static inline __attribute__((always_inline))

INLINE void copy_entry(const tla_array *from, const tla_array *to, int64_t matrix, int64_t i, int64_t j, part which,
                       size_t bytes) {
    static const double zero = 0, one_double = 1;
    static const float one_float = 1;
    const bool is_mirrored = which == MIRRORED_LOWER && j > i;
    const int64_t row = is_mirrored ? j : i, col = is_mirrored ? i : j;
    const void *entry = (const char *)from->data + (int64_t)bytes * (from->offset + matrix * from->batch_stride +
                                                                     row * from->row_stride + col * from->col_stride);
    if (which == UPPER ? col < row : col > row) entry = &zero;
    if (which == UNIT_LOWER && i == j) entry = bytes == sizeof(float) ? (const void *)&one_float : &one_double;
    memcpy((char *)to->data +
               (int64_t)bytes * (to->offset + matrix * to->batch_stride + i * to->row_stride + j * to->col_stride),
           entry, bytes);
}

// The inner loop is along a long row, or else across a block of matrices.
INLINE void copy_entries(tla_array from, tla_array to, part which, size_t bytes) {
    const int64_t block = to.cols < 16 ? 32 : 1;
    int64_t first = 0;
    for (; block > 1 && first + block <= to.batch; first += block)
        for (int64_t i = 0; i < to.rows; i++)
            for (int64_t j = 0; j < to.cols; j++)
                for (int64_t matrix = first; matrix < first + block; matrix++)
                    copy_entry(&from, &to, matrix, i, j, which, bytes);
    for (; first < to.batch; first++)
        for (int64_t i = 0; i < to.rows; i++) {
            int64_t j = 0;
            for (; j < to.cols && j < i; j++) copy_entry(&from, &to, first, i, j, which, bytes);
            for (; j < to.cols; j++) copy_entry(&from, &to, first, i, j, which, bytes);
        }
}

static tla_status copy_triangle(tla_context *ctx, const tla_array *const *arrays, const double *options) {
    (void)ctx;
    if (arrays[0]->type == TLA_F64)
        copy_entries(*arrays[0], *arrays[1], (part)options[0], sizeof(double));
    else
        copy_entries(*arrays[0], *arrays[1], (part)options[0], sizeof(float));
    return TLA_OK;
}

static const teamla_dimension m = {"m"}, n = {"n"};

python_routine triangle_routine = {
    "tla_copy_triangle", copy_triangle, {2, {{"a", &m, &n, READS}, {"t", &m, &n, WRITES}}}};
