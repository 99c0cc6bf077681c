#include "residual.h"

#include <math.h>

enum { SAMPLES = 8 };

static int64_t column_step(const tla_array *x) { return (x->cols + SAMPLES - 1) / SAMPLES; }

static long double column_norm(const tla_array *a, int64_t m, int64_t col) {
    long double sum = 0;
    for (int64_t row = 0; row < a->rows; row++) sum += fabs(dense_get(a, m, row, col));
    return sum;
}

static long double one_norm(const tla_array *a, int64_t m) {
    long double norm = 0;
    for (int64_t col = 0; col < a->cols; col++) norm = worse(norm, column_norm(a, m, col));
    return norm;
}

static long double product_entry(const tla_array *a, const tla_array *x, int64_t m, int64_t row, int64_t col) {
    long double sum = 0;
    for (int64_t k = 0; k < a->cols; k++) sum += (long double)dense_get(a, m, row, k) * dense_get(x, m, k, col);
    return sum;
}

long double solve_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    long double worst = 0;
    for (int64_t col = 0; col < x->cols; col += column_step(x)) {
        long double residual = 0;
        for (int64_t row = 0; row < a->rows; row++)
            residual += fabsl((b ? dense_get(b, m, row, col) : row == col) - product_entry(a, x, m, row, col));
        worst = worse(worst, relative(residual, column_norm(x, m, col)));
    }
    return relative(worst, one_norm(a, m) * epsilon_of(type_of(a)) / 2);
}

long double residual_norm(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    long double worst = 0;
    for (int64_t col = 0; col < x->cols; col += column_step(x)) {
        long double squares = 0;
        for (int64_t row = 0; row < a->rows; row++) {
            const long double residual = dense_get(b, m, row, col) - product_entry(a, x, m, row, col);
            squares += residual * residual;
        }
        worst = worse(worst, squares);
    }
    return sqrtl(worst);
}

long double eigenvector_ratio(const tla_array *a, const tla_array *w, const tla_array *v, int64_t m) {
    long double worst = 0;
    for (int64_t col = 0; col < v->cols; col += column_step(v)) {
        const long double value = dense_get(w, m, col, 0);
        long double residual = 0;
        for (int64_t row = 0; row < a->rows; row++)
            residual += fabsl(product_entry(a, v, m, row, col) - value * dense_get(v, m, row, col));
        worst = worse(worst, residual);
    }
    return relative(worst, a->rows * one_norm(a, m) * epsilon_of(type_of(a)));
}
