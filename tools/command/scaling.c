#include "scaling.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "entry.h"

static int exponent_at(const tla_array *exponents, int64_t m, int64_t i) { return (int)dense_get(exponents, m, i, 0); }

// The exponent that brings a column's largest entry into [1, 2), once its rows are scaled. A scaled entry is never
// formed on the way, as it might leave the range.
static int normalising_exponent(const tla_array *a, int64_t m, int64_t col, const tla_array *rows) {
    int largest = INT_MIN;
    for (int64_t row = 0; row < a->rows; row++) {
        const double entry = size_at(a, m, row, col);
        if (entry == 0 || !isfinite(entry)) continue;
        const int exponent = ilogb(entry) + exponent_at(rows, m, row);
        if (exponent > largest) largest = exponent;
    }
    return largest == INT_MIN ? 0 : -largest;
}

static void normalise_columns(tla_array a, const tla_array *rows, const tla_array *cols) {
    for (int64_t m = 0; m < cols->batch; m++)
        for (int64_t col = 0; col < a.cols; col++) dense_set(cols, m, col, 0, normalising_exponent(&a, m, col, rows));
}

static void normalise_diagonal(const tla_array *a, const tla_array *exponents) {
    for (int64_t m = 0; m < a->batch; m++)
        for (int64_t i = 0; i < a->rows; i++) {
            const double entry = dense_get(a, m, i, i);
            const int exponent = entry > 0 && isfinite(entry) ? -ilogb(entry) / 2 : 0;
            dense_set(exponents, m, i, 0, exponent);
        }
}

// `to` is `from` times 2^(rows[i] + sign * cols[j]), and may be the same array.
static void scale(const tla_array *from, const tla_array *rows, int sign, const tla_array *cols, const tla_array *to) {
    for (int64_t m = 0; m < to->batch; m++)
        for (int64_t row = 0; row < to->rows; row++)
            for (int64_t col = 0; col < to->cols; col++) {
                const int exponent = exponent_at(rows, m, row) + sign * exponent_at(cols, m, col);
                dense_set_complex(to, m, row, col, times_power_of_two(dense_get_complex(from, m, row, col), exponent));
            }
}

static scaling new_scaling(const tla_array *a) {
    return (scaling){dense_zeros(type_of(*a), a->batch, a->rows, a->cols), dense_zeros(TLA_I32, a->batch, a->rows, 1),
                     dense_zeros(TLA_I32, a->batch, a->cols, 1)};
}

scaling equilibrate(const tla_array *a, bool dominant) {
    const scaling s = new_scaling(a);
    normalise_columns(tla_transposed(*a), &s.cols, &s.rows);
    normalise_columns(*a, &s.rows, &s.cols);
    for (int64_t m = 0; m < a->batch; m++) match_exponents(a, m, dominant, &s.rows, &s.cols);
    scale(a, &s.rows, 1, &s.cols, &s.a);
    return s;
}

scaling equilibrate_definite(const tla_array *a) {
    const scaling s = new_scaling(a);
    normalise_diagonal(a, &s.rows);
    normalise_diagonal(a, &s.cols);
    scale(a, &s.rows, 1, &s.cols, &s.a);
    return s;
}

// Ruiz's method: each row and its column go half of the way, until none moves.
scaling equilibrate_indefinite(const tla_array *a) {
    enum { MOST_ROUNDS = 40 };  // twelve halvings cross the whole range
    const scaling s = new_scaling(a);
    for (int64_t m = 0; m < a->batch; m++)
        for (int round = 0, moved = 1; moved && round < MOST_ROUNDS; round++) {
            moved = 0;
            for (int64_t i = 0; i < a->rows; i++) {
                const int own = exponent_at(&s.rows, m, i), step = (normalising_exponent(a, m, i, &s.rows) - own) / 2;
                dense_set(&s.rows, m, i, 0, own + step);
                dense_set(&s.cols, m, i, 0, own + step);
                moved |= step;
            }
        }
    scale(a, &s.rows, 1, &s.cols, &s.a);
    return s;
}

void free_scaling(const scaling *s) {
    free(s->a.data);
    free(s->rows.data);
    free(s->cols.data);
}

tla_array scale_sides(const scaling *s, const tla_array *b, const tla_array *to) {
    const tla_array exponents = dense_zeros(TLA_I32, to->batch, to->cols, 1);
    normalise_columns(*b, &s->rows, &exponents);
    scale(b, &s->rows, 1, &exponents, to);
    return exponents;
}

void unscale_solutions(const scaling *s, const tla_array *exponents, const tla_array *x) {
    scale(x, &s->cols, -1, exponents, x);
    free(exponents->data);
}

double column_spread(const scaling *s, int64_t m) {
    double least = INFINITY, most = -INFINITY;
    for (int64_t col = 0; col < s->a.cols; col++) {
        least = fmin(least, exponent_at(&s->cols, m, col));
        most = fmax(most, exponent_at(&s->cols, m, col));
    }
    return exp2(most - least);
}

int determinant_exponent(const scaling *s, int64_t m) {
    int sum = 0;
    for (int64_t i = 0; i < s->a.rows; i++) sum += exponent_at(&s->rows, m, i) + exponent_at(&s->cols, m, i);
    return sum;
}
