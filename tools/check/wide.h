// Plain matrix algebra in long double, which shares nothing with the code that it judges. Results are values: they
// live in their operands' pool until it is drained.
#ifndef TEAMLA_TOOLS_WIDE_H
#define TEAMLA_TOOLS_WIDE_H

#include <math.h>
#include <stdlib.h>

#include "dense.h"

typedef struct {
    struct wide_block *newest;
} wide_pool;

typedef struct {
    wide_pool *pool;
    int rows, cols;
    long double *entries;
} wide;

static inline long double *at(wide a, int row, int col) { return a.entries + row * a.cols + col; }

struct wide_block {
    struct wide_block *older;
    long double entries[];
};

static inline wide zeros(wide_pool *pool, int rows, int cols) {
    struct wide_block *block = allocate(1, sizeof *block + (size_t)rows * (size_t)cols * sizeof(long double));
    block->older = pool->newest;
    pool->newest = block;
    return (wide){pool, rows, cols, block->entries};
}

static inline wide widen(wide_pool *pool, const tla_array *a, int matrix) {
    const wide w = zeros(pool, (int)a->rows, (int)a->cols);
    for (int i = 0; i < w.rows; i++)
        for (int j = 0; j < w.cols; j++) *at(w, i, j) = dense_get(a, matrix, i, j);
    return w;
}

static inline void drain(wide_pool *pool) {
    while (pool->newest) {
        struct wide_block *block = pool->newest;
        pool->newest = block->older;
        free(block);
    }
}

static inline wide identity_like(wide a) {
    const wide identity = zeros(a.pool, a.cols, a.cols);
    for (int i = 0; i < a.cols; i++) *at(identity, i, i) = 1;
    return identity;
}

static inline wide diagonal_of(wide column) {
    const wide d = zeros(column.pool, column.rows, column.rows);
    for (int i = 0; i < d.rows; i++) *at(d, i, i) = *at(column, i, 0);
    return d;
}

static inline wide transpose(wide a) {
    const wide t = zeros(a.pool, a.cols, a.rows);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < a.cols; j++) *at(t, j, i) = *at(a, i, j);
    return t;
}

static inline wide lower(wide a) {
    const wide l = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j <= i && j < a.cols; j++) *at(l, i, j) = *at(a, i, j);
    return l;
}

static inline wide upper(wide a) { return transpose(lower(transpose(a))); }

static inline wide scaled(long double factor, wide a) {
    const wide result = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows * a.cols; i++) result.entries[i] = factor * a.entries[i];
    return result;
}

static inline wide magnitudes(wide a) {
    const wide result = scaled(1, a);
    for (int i = 0; i < a.rows * a.cols; i++) result.entries[i] = fabsl(a.entries[i]);
    return result;
}

static wide plus_multiple(wide a, long double factor, wide b) {
    const wide result = scaled(factor, b);
    for (int i = 0; i < a.rows * a.cols; i++) result.entries[i] += a.entries[i];
    return result;
}

static inline wide plus(wide a, wide b) { return plus_multiple(a, 1, b); }
static inline wide minus(wide a, wide b) { return plus_multiple(a, -1, b); }

static inline wide times(wide a, wide b) {
    const wide product = zeros(a.pool, a.rows, b.cols), columns = transpose(b);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < b.cols; j++) {
            long double sum = 0;
            for (int k = 0; k < a.cols; k++) sum += *at(a, i, k) * *at(columns, j, k);
            *at(product, i, j) = sum;
        }
    return product;
}

static inline wide symmetric_part(wide a) { return scaled(0.5, plus(a, transpose(a))); }

static inline wide mirrored_lower(wide a) {
    const wide s = lower(a);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < i; j++) *at(s, j, i) = *at(a, i, j);
    return s;
}

// These three are NaN if any entry is.
static inline long double column_norm(wide a, int col) {
    long double sum = 0;
    for (int i = 0; i < a.rows; i++) sum += fabsl(*at(a, i, col));
    return sum;
}

static inline long double norm(wide a) {
    long double worst = 0;
    for (int j = 0; j < a.cols; j++) worst = worse(worst, column_norm(a, j));
    return worst;
}

static inline long double largest(wide a) {
    long double worst = 0;
    for (int i = 0; i < a.rows * a.cols; i++) worst = worse(worst, fabsl(a.entries[i]));
    return worst;
}

#endif
