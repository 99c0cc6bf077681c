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

tla_array tla_cuda_array(const void *pointer, tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    tla_array array = tla_device_array((cl_mem)pointer, 0, type, batch, rows, cols);
    array.reserved[ADDRESS_MARK] = AN_ADDRESS;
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

tla_array tla_adjoint(tla_array array) {
    if (is_complex(array.type)) array.reserved[CONJUGATE_MARK] ^= CONJUGATES;
    return tla_transposed(array);
}

static bool is_within(int64_t first, int64_t count, int64_t size) {
    return first >= 0 && count >= 0 && first <= size && count <= size - first;
}

tla_array tla_submatrix(tla_array array, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    if (array.reserved[0] == RAGGED) array.reserved[0] = BLOCK_OF_RAGGED;
    if (array.reserved[0] != PLAIN || array.offset < 0) return array;  // a call says what is wrong with it
    int64_t down = 0, across = 0;
    if (!is_within(row, rows, array.rows) || !is_within(col, cols, array.cols) ||
        __builtin_mul_overflow(row, array.row_stride, &down) ||
        __builtin_mul_overflow(col, array.col_stride, &across) || __builtin_add_overflow(down, across, &down) ||
        __builtin_add_overflow(array.offset, down, &array.offset)) {
        array.reserved[0] = STRAY_BLOCK;
        return array;
    }
    array.rows = rows;
    array.cols = cols;
    return array;
}

tla_array tla_ragged(tla_array memory, int64_t batch, const tla_extent *extents) {
    tla_array array = {memory.data, memory.buffer, memory.offset, batch, .col_stride = 1, memory.type, {RAGGED}};
    if (memory.reserved[0] == STRAY_BLOCK) return memory;
    if (has_address(&memory)) array.reserved[ADDRESS_MARK] = AN_ADDRESS;
    if (has_conjugates(&memory)) array.reserved[CONJUGATE_MARK] = CONJUGATES;
    set_extents(&array, extents);
    return array;
}

tla_array teamla_tidy(tla_array a) {
    const bool empty = is_empty(&a);
    if (empty || a.cols == 1) a.col_stride = 1;
    if (empty || a.rows == 1) a.row_stride = a.cols;
    if (empty || a.batch == 1) a.batch_stride = 0;
    return a;
}

tla_array teamla_piece(tla_array a, int64_t first, int64_t count) {
    if (is_ragged(&a)) set_extents(&a, extents_of(&a) + first);
    a.offset += first * a.batch_stride;
    a.batch = least(a.batch, count);
    return teamla_tidy(a);
}

tla_array teamla_shaped_as(tla_array a, int64_t index) {
    if (!is_ragged(&a)) return a;
    const tla_extent *e = &extents_of(&a)[index];
    a.rows = e->rows;
    a.cols = e->cols;
    a.row_stride = e->row_stride;
    return a.reserved[0] == TRANSPOSED_HULL ? tla_transposed(a) : a;
}

tla_array teamla_matrix_at(const tla_array *a, int64_t index) {
    tla_array matrix = teamla_shaped_as(*a, index);
    matrix.offset = offset_of(a, index);
    matrix.batch = 1;
    memset(matrix.reserved, 0, sizeof matrix.reserved);
    return teamla_tidy(matrix);
}

int64_t teamla_evenly_spaced(const tla_array *a, const int64_t *indices, int64_t count) {
    if (count == 1 || a->batch == 1 || is_empty(a)) return count;
    const int64_t distance = offset_of(a, indices[1]) - offset_of(a, indices[0]);
    int64_t even = 1;
    while (distance >= 0 && even < count && offset_of(a, indices[even]) - offset_of(a, indices[even - 1]) == distance)
        even++;
    return even;
}

tla_array teamla_run_of(const tla_array *a, const int64_t *indices, int64_t count) {
    tla_array run = *a;
    run.offset = offset_of(a, indices[0]);
    run.batch_stride = count > 1 ? offset_of(a, indices[1]) - run.offset : 0;
    run.batch = run.batch_stride ? count : 1;
    memset(run.reserved, 0, sizeof run.reserved);
    return teamla_tidy(run);
}

tla_array teamla_dense_like(const tla_array *a, bool by_columns) {
    tla_array dense = *a;
    dense.row_stride = by_columns ? 1 : a->cols;
    dense.col_stride = by_columns ? a->rows : 1;
    return teamla_tidy(dense);
}
