#include "sides.h"

#include <stdlib.h>

// One wide matrix, seen as a batch of the shape of `like`.
static tla_array as_batch(tla_array wide, const tla_array *like) {
    wide.batch = like->batch;
    wide.batch_stride = wide.cols = like->cols;
    return wide;
}

sides join_sides(const tla_array *a, const tla_array *b, const tla_array *x) {
    if (a->batch == x->batch) return (sides){*b, *x};
    const int64_t cols = b->batch * b->cols;
    const sides joined = {dense_zeros(type_of(*b), 1, b->rows, cols), dense_zeros(type_of(*x), 1, x->rows, cols)};
    const tla_array places = as_batch(joined.b, b);
    for (int64_t m = 0; m < b->batch; m++) copy_matrix(b, &places, m);
    return joined;
}

void split_sides(const sides *joined, const tla_array *x) {
    if (joined->x.data == x->data) return;
    const tla_array solutions = as_batch(joined->x, x);
    for (int64_t m = 0; m < x->batch; m++) copy_matrix(&solutions, x, m);
    free(joined->b.data);
    free(joined->x.data);
}

void copy_matrix(const tla_array *from, const tla_array *to, int64_t m) {
    for (int64_t row = 0; row < to->rows; row++)
        for (int64_t col = 0; col < to->cols; col++)
            dense_set_complex(to, m, row, col, dense_get_complex(from, m, row, col));
}

void clear_matrix(const tla_array *a, int64_t m) {
    for (int64_t row = 0; row < a->rows; row++)
        for (int64_t col = 0; col < a->cols; col++) dense_set(a, m, row, col, 0);
}
