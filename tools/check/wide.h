// Plain matrix algebra, which shares nothing with the code that it judges. Results are values: they live in their
// operands' pool until it is drained. A pool's matrices are all real or all complex, so real ones pay for no zeros.
//
// The check works in long double on whole matrices. The benchmark compiles the same residuals with PROBED, to cost
// little more than reading their operands: they work in double, on both sides of an equation times a random vector,
// which estimates Frobenius's norm of the difference.
#ifndef TEAMLA_TOOLS_WIDE_H
#define TEAMLA_TOOLS_WIDE_H

#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "generators.h"

#ifndef PROBED
#define PROBED 0
#endif

#if PROBED
typedef double wide_real;
typedef double complex wide_complex;
#else
typedef long double wide_real;
typedef long double complex wide_complex;
#endif

typedef struct {
    struct wide_block *newest;
    uint64_t seed;  // of the random vector
    bool is_complex;
} wide_pool;

typedef struct {
    wide_pool *pool;
    int rows, cols;
    wide_real *entries;  // an imaginary part follows its real part
} wide;

static inline int parts_in(wide a) { return 1 + a.pool->is_complex; }
static inline int64_t entries_of(wide a) { return (int64_t)a.rows * a.cols; }
static inline int64_t reals_in(wide a) { return entries_of(a) * parts_in(a); }

// The real part.
static inline wide_real *at(wide a, int row, int col) {
    return a.entries + ((int64_t)row * a.cols + col) * parts_in(a);
}

static inline wide_complex entry_at(wide a, int row, int col) {
    const wide_real *x = at(a, row, col);
    return __builtin_complex(x[0], a.pool->is_complex ? x[1] : 0);
}

static inline void set_entry(wide a, int row, int col, wide_complex value) {
    wide_real *x = at(a, row, col);
    x[0] = (wide_real)creall(value);
    if (a.pool->is_complex) x[1] = (wide_real)cimagl(value);
}

// Long double has the range for any double's square.
static inline long double squared_modulus(long double complex x) {
    return creall(x) * creall(x) + cimagl(x) * cimagl(x);
}
static inline long double modulus(long double complex x) {
    return cimagl(x) == 0 ? fabsl(creall(x)) : sqrtl(squared_modulus(x));
}

struct wide_block {
    struct wide_block *older;
    wide_real entries[];
};

static inline wide zeros(wide_pool *pool, int rows, int cols) {
    const int64_t reals = reals_in((wide){pool, rows, cols, NULL});
    struct wide_block *block = allocate(1, sizeof *block + (size_t)reals * sizeof(wide_real));
    block->older = pool->newest;
    pool->newest = block;
    return (wide){pool, rows, cols, block->entries};
}

static inline wide widen(wide_pool *pool, const tla_array *a, int64_t matrix) {
    assert(pool->is_complex || !is_complex(a->type));
    const wide w = zeros(pool, (int)a->rows, (int)a->cols);
    for (int i = 0; i < w.rows; i++)
        for (int j = 0; j < w.cols; j++) set_entry(w, i, j, dense_get_complex(a, matrix, i, j));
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

static inline void exchange_entries(wide a, int row, int col, int other_row, int other_col) {
    for (int part = 0; part < parts_in(a); part++) exchange(at(a, row, col) + part, at(a, other_row, other_col) + part);
}

static inline wide identity_like(wide a) {
    const wide identity = zeros(a.pool, a.cols, a.cols);
    for (int i = 0; i < a.cols; i++) *at(identity, i, i) = 1;
    return identity;
}

static inline wide diagonal_of(wide column) {
    const wide d = zeros(column.pool, column.rows, column.rows);
    for (int i = 0; i < d.rows; i++) set_entry(d, i, i, entry_at(column, i, 0));
    return d;
}

static inline wide transpose(wide a) {
    const wide t = zeros(a.pool, a.cols, a.rows);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < a.cols; j++) set_entry(t, j, i, entry_at(a, i, j));
    return t;
}

static inline wide conjugated(wide a) {
    if (!a.pool->is_complex) return a;
    const wide c = zeros(a.pool, a.rows, a.cols);
    for (int64_t i = 0; i < reals_in(a); i++) c.entries[i] = i % 2 ? -a.entries[i] : a.entries[i];
    return c;
}

static inline wide adjoint(wide a) { return transpose(conjugated(a)); }

static inline wide lower(wide a) {
    const wide l = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j <= i && j < a.cols; j++) set_entry(l, i, j, entry_at(a, i, j));
    return l;
}

static inline wide upper(wide a) {
    const wide u = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = i; j < a.cols; j++) set_entry(u, i, j, entry_at(a, i, j));
    return u;
}

static inline wide unit_lower(wide a) {
    const wide l = lower(a);
    for (int i = 0; i < a.rows && i < a.cols; i++) set_entry(l, i, i, 1);
    return l;
}

// What a routine reads of a Hermitian matrix's lower triangle, or of a Cholesky factor.
static inline wide lower_with_real_diagonal(wide a) {
    const wide l = lower(a);
    for (int i = 0; i < a.cols; i++) set_entry(l, i, i, *at(a, i, i));
    return l;
}

static inline wide scaled(long double factor, wide a) {
    const wide result = zeros(a.pool, a.rows, a.cols);
    for (int64_t i = 0; i < reals_in(a); i++) result.entries[i] = (wide_real)factor * a.entries[i];
    return result;
}

// diag(column) A, for a real column.
static inline wide scaled_rows(wide column, wide a) {
    const wide result = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < a.cols; j++) set_entry(result, i, j, *at(column, i, 0) * entry_at(a, i, j));
    return result;
}

// Exchanges each row of A with its pivot's, from the first on. A pivot out of range makes it all NaN.
static inline wide pivoted(wide pivots, wide a) {
    const wide result = scaled(1, a);
    for (int i = 0; i < a.rows; i++) {
        const int pivot = (int)*at(pivots, i, 0);
        if (pivot < i || pivot >= a.rows) return scaled(NAN, a);
        for (int j = 0; j < a.cols; j++) exchange_entries(result, i, j, pivot, j);
    }
    return result;
}

static inline wide magnitudes(wide a) {
    const wide result = zeros(a.pool, a.rows, a.cols);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < a.cols; j++) *at(result, i, j) = (wide_real)modulus(entry_at(a, i, j));
    return result;
}

static inline wide plus_multiple(wide a, long double factor, wide b) {
    const wide result = scaled(factor, b);
    for (int64_t i = 0; i < reals_in(a); i++) result.entries[i] += a.entries[i];
    return result;
}

static inline wide plus(wide a, wide b) { return plus_multiple(a, 1, b); }
static inline wide minus(wide a, wide b) { return plus_multiple(a, -1, b); }

static inline wide_real dot(const wide_real *x, const wide_real *y, int64_t count) {
    wide_real sum = 0;
    for (int64_t i = 0; i < count; i++) sum += x[i] * y[i];
    return sum;
}

// The sum of x_i y_i, over `count` of the pool's entries.
static inline wide_complex sum_of_products(const wide_pool *pool, const wide_real *x, const wide_real *y, int count) {
    if (!pool->is_complex) return dot(x, y, count);
    wide_real re = 0, im = 0;
    for (int i = 0; i < 2 * count; i += 2) {
        re += x[i] * y[i] - x[i + 1] * y[i + 1];
        im += x[i] * y[i + 1] + x[i + 1] * y[i];
    }
    return __builtin_complex(re, im);
}

// y += factor x, likewise.
static inline void add_multiple(const wide_pool *pool, wide_complex factor, const wide_real *x, wide_real *y,
                                int count) {
    const wide_real re = (wide_real)creall(factor), im = (wide_real)cimagl(factor);
    for (int i = 0; i < count && !pool->is_complex; i++) y[i] += re * x[i];
    for (int i = 0; i < 2 * count && pool->is_complex; i += 2) {
        y[i] += re * x[i] - im * x[i + 1];
        y[i + 1] += re * x[i + 1] + im * x[i];
    }
}

static inline wide times(wide a, wide b) {
    const wide product = zeros(a.pool, a.rows, b.cols), columns = b.cols == 1 ? b : transpose(b);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < b.cols; j++)
            set_entry(product, i, j, sum_of_products(a.pool, at(a, i, 0), at(columns, j, 0), a.cols));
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

// For complex matrices, these two are Hermitian.
static inline wide symmetric_part(wide a) {
    const wide s = adjoint(a);
    for (int64_t i = 0; i < reals_in(a); i++) s.entries[i] = (s.entries[i] + a.entries[i]) / 2;
    return s;
}

static inline wide mirrored_lower(wide a) {
    const wide s = lower_with_real_diagonal(a);
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < i; j++) set_entry(s, j, i, (wide_complex)conjl(entry_at(a, i, j)));
    return s;
}

// These are all NaN if any entry is.
static inline long double column_norm(wide a, int col) {
    long double sum = 0;
    for (int i = 0; i < a.rows; i++) sum += modulus(entry_at(a, i, col));
    return sum;
}

static inline long double one_norm(wide a) {
    long double worst = 0;
    for (int j = 0; j < a.cols; j++) worst = worse(worst, column_norm(a, j));
    return worst;
}

static inline long double frobenius_norm(wide a) { return sqrtl(dot(a.entries, a.entries, reals_in(a))); }
static inline long double norm(wide a) { return PROBED ? frobenius_norm(a) : one_norm(a); }

static inline long double largest(wide a) {
    long double worst = 0;
    for (int i = 0; i < a.rows; i++)
        for (int j = 0; j < a.cols; j++) worst = worse(worst, modulus(entry_at(a, i, j)));
    return worst;
}

#endif
