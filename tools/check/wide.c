#include "wide.h"

#include <math.h>
#include <stdlib.h>

struct wide_block {
    struct wide_block *older;
    long double entries[];
};

wide zeros(wide_pool *pool, int rows, int cols) {
    struct wide_block *block = allocate(1, sizeof *block + (size_t)rows * (size_t)cols * sizeof(long double));
    block->older = pool->newest;
    pool->newest = block;
    return (wide){pool, rows, cols, block->entries};
}

wide widen(wide_pool *pool, const tla_array *a, int matrix) {
    const wide w = zeros(pool, (int)a->rows, (int)a->cols);
    for (int i = 0; i < w.rows; i++)
        for (int j = 0; j < w.cols; j++) *at(w, i, j) = dense_get(a, matrix, i, j);
    return w;
}

void drain(wide_pool *pool) {
    while (pool->newest) {
        struct wide_block *block = pool->newest;
        pool->newest = block->older;
        free(block);
    }
}

wide identity_like(wide a) {
    const wide identity = zeros(a.pool, a.cols, a.cols);
    for (int i = 0; i < a.cols; i++) *at(identity, i, i) = 1;
    return identity;
}

wide diagonal_of(wide column) {
    const wide d = zeros(column.pool, column.rows, column.rows);
    for (int i = 0; i < d.rows; i++) *at(d, i, i) = *at(column, i, 0);
    return d;
}

wide transpose(wide a) {
    const wide t = zeros(a.pool, a.cols, a.rows);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < a.cols; j++) *at(t, j, i) = *at(a, i, j);
    return t;
}

wide lower(wide a) {
    const wide l = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j <= i && j < a.cols; j++) *at(l, i, j) = *at(a, i, j);
    return l;
}

wide upper(wide a) { return transpose(lower(transpose(a))); }

wide scaled(long double factor, wide a) {
    const wide result = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows * a.cols; i++) result.entries[i] = factor * a.entries[i];
    return result;
}

wide magnitudes(wide a) {
    const wide result = scaled(1, a);
    for (int i = 0; i < a.rows * a.cols; i++) result.entries[i] = fabsl(a.entries[i]);
    return result;
}

static wide plus_multiple(wide a, long double factor, wide b) {
    const wide result = scaled(factor, b);
    for (int i = 0; i < a.rows * a.cols; i++) result.entries[i] += a.entries[i];
    return result;
}

wide plus(wide a, wide b) { return plus_multiple(a, 1, b); }
wide minus(wide a, wide b) { return plus_multiple(a, -1, b); }

wide times(wide a, wide b) {
    const wide product = zeros(a.pool, a.rows, b.cols), columns = transpose(b);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < b.cols; j++) {
            long double sum = 0;
            for (int k = 0; k < a.cols; k++) sum += *at(a, i, k) * *at(columns, j, k);
            *at(product, i, j) = sum;
        }
    return product;
}

wide symmetric_part(wide a) { return scaled(0.5, plus(a, transpose(a))); }

wide mirrored_lower(wide a) {
    const wide s = lower(a);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < i; j++) *at(s, j, i) = *at(a, i, j);
    return s;
}

long double column_norm(wide a, int col) {
    long double sum = 0;
    for (int i = 0; i < a.rows; i++) sum += fabsl(*at(a, i, col));
    return sum;
}

long double norm(wide a) {
    long double worst = 0;
    for (int j = 0; j < a.cols; j++) worst = worse(worst, column_norm(a, j));
    return worst;
}

long double largest(wide a) {
    long double worst = 0;
    for (int i = 0; i < a.rows * a.cols; i++) worst = worse(worst, fabsl(a.entries[i]));
    return worst;
}
