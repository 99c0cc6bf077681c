#include "residual.h"

#include <math.h>
#include <stdlib.h>

#include "entry.h"
#include "generators.h"

enum { BLENDS = 8 };

typedef enum { SYSTEM, ROW_BY_ROW, SIGNIFICANT_ROWS, LEAST_SQUARES, VECTORS } equation_kind;

// AX = B for one matrix. For eigenvectors and singular vectors, B is `b` times the diagonal of `values`.
typedef struct {
    equation_kind kind;
    const tla_array *a, *b, *x, *values;
    int64_t m;
    long double a_norm;
} equation;

double random_weight(uint64_t *state) {
    const double uniform = (double)next_integer(state, 20) * 0x1p-21;
    return uniform + copysign(0.5, uniform);
}

static int64_t column_step(const tla_array *x) { return (x->cols + BLENDS - 1) / BLENDS; }

static long double column_norm(const tla_array *a, int64_t m, int64_t col) {
    long double sum = 0;
    for (int64_t row = 0; row < a->rows; row++) sum += absolute(dense_get_complex(a, m, row, col));
    return sum;
}

static long double one_norm(tla_array a, int64_t m) {
    long double norm = 0;
    for (int64_t col = 0; col < a.cols; col++) norm = worse(norm, column_norm(&a, m, col));
    return norm;
}

static long double complex row_times(const tla_array *a, int64_t m, int64_t row, const long double complex *vector) {
    long double complex sum = 0;
    for (int64_t k = 0; k < a->cols; k++) sum += product(dense_get_complex(a, m, row, k), vector[k]);
    return sum;
}

static long double complex right_side(const equation *e, int64_t row, int64_t col) {
    if (e->kind == VECTORS) return product(dense_get(e->values, e->m, col, 0), dense_get_complex(e->b, e->m, row, col));
    return e->b ? dense_get_complex(e->b, e->m, row, col) : (double)(row == col);
}

// What a column's residual is measured against. Values below the normal numbers cannot have all their digits.
static long double column_scale(const equation *e, int64_t col) {
    if (e->kind == VECTORS) return fmaxl(e->a_norm, least_normal(type_of(*e->a)));
    const long double terms = e->a_norm * column_norm(e->x, e->m, col);
    return fmaxl(e->kind == LEAST_SQUARES ? terms + column_norm(e->b, e->m, col) : terms, LDBL_MIN);
}

// Some columns of X and B, scaled and added up with random weights; and the same sums of their magnitudes.
typedef struct {
    long double complex *x, *b;    // one allocation
    long double *x_size, *b_size;  // and another
    long double weight;            // the 2-norm of the weights
} blend;

static blend blend_columns(const equation *e, int64_t first, int64_t end) {
    const int64_t rows = e->a->rows, cols = e->a->cols;
    long double complex *x = allocate(cols + rows, sizeof *x), *b = x + cols;
    long double *x_size = allocate(cols + rows, sizeof *x_size), *b_size = x_size + cols, squares = 0;
    uint64_t state = 0;
    for (int64_t col = first; col < end; col++) {
        const long double weight = random_weight(&state), factor = weight / column_scale(e, col);
        squares += weight * weight;
        for (int64_t row = 0; row < cols; row++) {
            const long double complex term = factor * dense_get_complex(e->x, e->m, row, col);
            x[row] += term;
            x_size[row] += sum_of_parts(term);
        }
        for (int64_t row = 0; row < rows; row++) {
            const long double complex term = factor * right_side(e, row, col);
            b[row] += term;
            b_size[row] += sum_of_parts(term);
        }
    }
    return (blend){x, b, x_size, b_size, sqrtl(squares)};
}

// The blend's B becomes the conjugate of its residual r, for which the plain transpose gives the size of A'r.
static long double residual_size(const equation *e, const blend *c) {
    const tla_array *a = e->a, transposed = tla_transposed(*a);
    long double norm = 0;
    for (int64_t row = 0; row < a->rows; row++) c->b[row] = conjl(c->b[row] - row_times(a, e->m, row, c->x));
    for (int64_t i = 0; i < (e->kind == LEAST_SQUARES ? a->cols : a->rows); i++)
        norm += absolute(e->kind == LEAST_SQUARES ? row_times(&transposed, e->m, i, c->b) : c->b[i]);
    return norm / c->weight;
}

static long double worst_row(const equation *e, const blend *c) {
    const long double negligible = epsilon_of(type_of(*e->a)) / e->a_norm;  // a blended column's norm is about 1/|A|
    long double worst = 0;
    for (int64_t row = 0; row < e->a->rows; row++) {
        long double complex residual = c->b[row];
        long double terms = c->b_size[row];
        bool counts = e->kind == ROW_BY_ROW || terms > 0;
        for (int64_t k = 0; k < e->a->cols; k++) {
            const double complex entry = dense_get_complex(e->a, e->m, row, k);
            residual -= product(entry, c->x[k]);
            terms += sum_of_parts(entry) * c->x_size[k];
            counts |= entry != 0 && c->x_size[k] > negligible;
        }
        if (counts) worst = worse(worst, relative(sum_of_parts(residual), terms));
    }
    return worst;
}

// In units of eps.
static long double worst_residual(equation_kind kind, const tla_array *a, const tla_array *b, const tla_array *x,
                                  const tla_array *values, int64_t m) {
    const equation e = {kind, a, b, x, values, m, one_norm(*a, m)};
    long double worst = 0;
    for (int64_t first = 0, step = column_step(x); first < x->cols; first += step) {
        const blend c = blend_columns(&e, first, first + step < x->cols ? first + step : x->cols);
        worst =
            worse(worst, kind == ROW_BY_ROW || kind == SIGNIFICANT_ROWS ? worst_row(&e, &c) : residual_size(&e, &c));
        free(c.x);
        free(c.x_size);
    }
    return worst / epsilon_of(type_of(*a));
}

long double rowwise_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    return worst_residual(ROW_BY_ROW, a, b, x, NULL, m);
}

long double significant_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    return worst_residual(SIGNIFICANT_ROWS, a, b, x, NULL, m);
}

long double solve_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    return 2 * worst_residual(SYSTEM, a, b, x, NULL, m);
}

long double least_squares_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    return relative(worst_residual(LEAST_SQUARES, a, b, x, NULL, m), longer_side(a) * one_norm(tla_transposed(*a), m));
}

long double eigenvector_ratio(const tla_array *a, const tla_array *w, const tla_array *v, int64_t m) {
    return singular_vector_ratio(a, w, v, v, m);
}

long double singular_vector_ratio(const tla_array *a, const tla_array *s, const tla_array *u, const tla_array *v,
                                  int64_t m) {
    return relative(worst_residual(VECTORS, a, u, v, s, m), longer_side(a));
}

long double residual_norm(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    long double worst = 0;
    long double complex *column = allocate(x->rows, sizeof *column);
    for (int64_t col = 0; col < x->cols; col += column_step(x)) {
        long double squares = 0;
        for (int64_t row = 0; row < x->rows; row++) column[row] = dense_get_complex(x, m, row, col);
        for (int64_t row = 0; row < a->rows; row++) {
            const long double residual = absolute(dense_get_complex(b, m, row, col) - row_times(a, m, row, column));
            squares += residual * residual;
        }
        worst = worse(worst, squares);
    }
    free(column);
    return sqrtl(worst);
}
