#include "dense.h"

#include <err.h>
#include <stdlib.h>

void *allocate(int64_t count, size_t size) {
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory) errx(EXIT_FAILURE, "out of memory: %.3g bytes were needed", (double)count * (double)size);
    return memory;
}

tla_array dense_zeros(tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    int64_t count;
    if (__builtin_mul_overflow(rows, cols, &count) || __builtin_mul_overflow(count, batch, &count)) count = INT64_MAX;
    return tla_host_array(allocate(count, element_bytes(type)), type, batch, rows, cols);
}

tla_array dense_copy(const tla_array *from, tla_type type) {
    const tla_array to = dense_zeros(type, from->batch, from->rows, from->cols);
    for (int64_t m = 0; m < to.batch; m++)
        for (int64_t i = 0; i < to.rows; i++)
            for (int64_t j = 0; j < to.cols; j++) dense_set(&to, m, i, j, dense_get(from, m, i, j));
    return to;
}

tla_array dense_slice(tla_array array, int64_t first, int64_t count) {
    if (array.batch == 1) return array;
    array.offset += first * array.batch_stride;
    array.batch = count;
    return array;
}

// SplitMix64, by Steele, Lea and Flood.
int64_t random_integer(uint64_t *state, int bits) {
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return (int64_t)((z ^ z >> 31) >> (63 - bits)) - ((int64_t)1 << bits);
}
