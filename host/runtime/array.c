#include "array.h"

tla_array tla_host_array(void *data, tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    const int64_t matrix = (int64_t)((uint64_t)rows * (uint64_t)cols);  // may wrap: a call refuses such sizes
    return (tla_array){data, NULL, 0, batch, rows, cols, matrix, cols, 1, (int32_t)type, {0}};
}

tla_array tla_device_array(cl_mem buffer, int64_t offset, tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    tla_array array = tla_host_array(NULL, type, batch, rows, cols);
    array.buffer = buffer;
    array.offset = offset;
    return array;
}

tla_array tla_transposed(tla_array array) {
    tla_array transposed = array;
    transposed.rows = array.cols;
    transposed.cols = array.rows;
    transposed.row_stride = array.col_stride;
    transposed.col_stride = array.row_stride;
    return transposed;
}

tla_array teamla_tidy(tla_array a) {
    const bool empty = is_empty(&a);
    if (empty || a.cols == 1) a.col_stride = 1;
    if (empty || a.rows == 1) a.row_stride = a.cols;
    if (empty || a.batch == 1) a.batch_stride = 0;
    return a;
}

tla_array teamla_piece(tla_array a, int64_t first, int64_t count) {
    a.offset += first * a.batch_stride;
    a.batch = least(a.batch, count);
    return teamla_tidy(a);
}
