// Plain matrix algebra, which shares nothing with the code that it judges. Results are values: they live in their
// operands' pool until it is drained.
//
// The check works in long double on whole matrices. The benchmark compiles the same residuals with PROBED, to cost
// little more than reading their operands: they work in double, on both sides of an equation times a random vector,
// which estimates Frobenius's norm of the difference.
#ifndef TEAMLA_TOOLS_WIDE_H
#define TEAMLA_TOOLS_WIDE_H

#include <math.h>
#include <stdlib.h>

#include "generators.h"

#ifndef PROBED
#define PROBED 0
#endif

#if PROBED
typedef double wide_real;
#else
typedef long double wide_real;
#endif

typedef struct {
    struct wide_block *newest;
    uint64_t seed;  // of the random vector
} wide_pool;

typedef struct {
    wide_pool *pool;
    int rows, cols;
    wide_real *entries;
} wide;

static inline wide_real *at(wide a, int row, int col) { return a.entries + (int64_t)row * a.cols + col; }
static inline int64_t entries_of(wide a) { return (int64_t)a.rows * a.cols; }

struct wide_block {
    struct wide_block *older;
    wide_real entries[];
};

static inline wide zeros(wide_pool *pool, int rows, int cols) {
    struct wide_block *block = allocate(1, sizeof *block + (size_t)rows * (size_t)cols * sizeof(wide_real));
    block->older = pool->newest;
    pool->newest = block;
    return (wide){pool, rows, cols, block->entries};
}

static inline wide widen(wide_pool *pool, const tla_array *a, int64_t matrix) {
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

static inline void exchange(wide_real *x, wide_real *y) {
    const wide_real kept = *x;
    *x = *y;
    *y = kept;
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

static inline wide upper(wide a) {
    const wide u = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = i; j < a.cols; j++) *at(u, i, j) = *at(a, i, j);
    return u;
}

static inline wide unit_lower(wide a) {
    const wide l = lower(a);
    for (int i = 0; i < a.cols; i++) *at(l, i, i) = 1;
    return l;
}

static inline wide scaled(long double factor, wide a) {
    const wide result = zeros(a.pool, a.rows, a.cols);
    for (int64_t i = 0; i < entries_of(a); i++) result.entries[i] = (wide_real)factor * a.entries[i];
    return result;
}

// diag(column) A.
static inline wide scaled_rows(wide column, wide a) {
    const wide result = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < a.cols; j++) *at(result, i, j) = *at(column, i, 0) * *at(a, i, j);
    return result;
}

// Exchanges each row of A with its pivot's, from the first on. A pivot out of range makes it all NaN.
static inline wide pivoted(wide pivots, wide a) {
    const wide result = scaled(1, a);
    for (int i = 0; i < a.rows; i++) {
        const int pivot = (int)*at(pivots, i, 0);
        if (pivot < i || pivot >= a.rows) return scaled(NAN, a);
        for (int j = 0; j < a.cols; j++) exchange(at(result, i, j), at(result, pivot, j));
    }
    return result;
}

static inline wide magnitudes(wide a) {
    const wide result = scaled(1, a);
    for (int64_t i = 0; i < entries_of(a); i++) result.entries[i] = (wide_real)fabsl(a.entries[i]);
    return result;
}

static inline wide plus_multiple(wide a, long double factor, wide b) {
    const wide result = scaled(factor, b);
    for (int64_t i = 0; i < entries_of(a); i++) result.entries[i] += a.entries[i];
    return result;
}

static inline wide plus(wide a, wide b) { return plus_multiple(a, 1, b); }
static inline wide minus(wide a, wide b) { return plus_multiple(a, -1, b); }

static inline wide_real dot(const wide_real *x, const wide_real *y, int64_t count) {
    wide_real sum = 0;
    for (int64_t i = 0; i < count; i++) sum += x[i] * y[i];
    return sum;
}

static inline wide times(wide a, wide b) {
    const wide product = zeros(a.pool, a.rows, b.cols), columns = b.cols == 1 ? b : transpose(b);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < b.cols; j++) *at(product, i, j) = dot(at(a, i, 0), at(columns, j, 0), a.cols);
    return product;
}

// Signs and magnitudes from 1/2 to 3/2: the same column until the pool's seed changes.
static inline wide random_vector(wide_pool *pool, int rows) {
    const wide vector = zeros(pool, rows, 1);
    uint64_t state = pool->seed;
    for (int i = 0; i < rows; i++) {
        const double u = next_uniform(&state);
        *at(vector, i, 0) = u + copysign(0.5, u);
    }
    return vector;
}

// A times the random vector if PROBED, and else A. On a product's last factor, it makes the whole product cheap.
static inline wide probed(wide a) { return PROBED && a.cols > 1 ? times(a, random_vector(a.pool, a.cols)) : a; }

static inline wide symmetric_part(wide a) {
    const wide s = transpose(a);
    for (int64_t i = 0; i < entries_of(a); i++) s.entries[i] = (s.entries[i] + a.entries[i]) / 2;
    return s;
}

static inline wide mirrored_lower(wide a) {
    const wide s = lower(a);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < i; j++) *at(s, j, i) = *at(a, i, j);
    return s;
}

// These are all NaN if any entry is.
static inline long double column_norm(wide a, int col) {
    long double sum = 0;
    for (int i = 0; i < a.rows; i++) sum += fabsl(*at(a, i, col));
    return sum;
}

static inline long double one_norm(wide a) {
    long double worst = 0;
    for (int j = 0; j < a.cols; j++) worst = worse(worst, column_norm(a, j));
    return worst;
}

static inline long double frobenius_norm(wide a) { return sqrtl(dot(a.entries, a.entries, entries_of(a))); }
static inline long double norm(wide a) { return PROBED ? frobenius_norm(a) : one_norm(a); }

static inline long double largest(wide a) {
    long double worst = 0;
    for (int64_t i = 0; i < entries_of(a); i++) worst = worse(worst, fabsl(a.entries[i]));
    return worst;
}

#endif
