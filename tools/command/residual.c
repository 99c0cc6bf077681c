#include "residual.h"

#include <math.h>
#include <stdlib.h>

enum { BLENDS = 8 };

typedef enum { SYSTEM, LEAST_SQUARES, EIGENVECTORS } equation_kind;

// AX = B for one matrix. For eigenvectors `b` holds the eigenvalues, and B is X diag(b).
typedef struct {
    equation_kind kind;
    const tla_array *a, *b, *x;
    int64_t m;
    long double a_norm;
} equation;

double random_weight(uint64_t *state) {
    const double uniform = (double)random_integer(state, 20) * 0x1p-21;
    return uniform + copysign(0.5, uniform);
}

static int64_t column_step(const tla_array *x) { return (x->cols + BLENDS - 1) / BLENDS; }

static long double column_norm(const tla_array *a, int64_t m, int64_t col) {
    long double sum = 0;
    for (int64_t row = 0; row < a->rows; row++) sum += fabs(dense_get(a, m, row, col));
    return sum;
}

static long double one_norm(tla_array a, int64_t m) {
    long double norm = 0;
    for (int64_t col = 0; col < a.cols; col++) norm = worse(norm, column_norm(&a, m, col));
    return norm;
}

static long double row_times(const tla_array *a, int64_t m, int64_t row, const long double *vector) {
    long double sum = 0;
    for (int64_t k = 0; k < a->cols; k++) sum += dense_get(a, m, row, k) * vector[k];
    return sum;
}

static long double right_side(const equation *e, int64_t row, int64_t col) {
    if (e->kind == EIGENVECTORS) return (long double)dense_get(e->x, e->m, row, col) * dense_get(e->b, e->m, col, 0);
    return e->b ? dense_get(e->b, e->m, row, col) : row == col;
}

// What a column's residual is measured against. Eigenvalues below the normal numbers cannot have all their digits.
static long double column_scale(const equation *e, int64_t col) {
    if (e->kind == EIGENVECTORS) return fmaxl(e->a_norm, least_normal(type_of(e->a)));
    const long double terms = e->a_norm * column_norm(e->x, e->m, col);
    return fmaxl(e->kind == SYSTEM ? terms : terms + column_norm(e->b, e->m, col), LDBL_MIN);
}

// The norm of a blend of the scaled residuals of the columns from `first` to before `end`.
static long double blended_residual(const equation *e, int64_t first, int64_t end) {
    const tla_array *a = e->a, transposed = tla_transposed(*a);
    long double *x = allocate(a->cols + a->rows, sizeof *x), *residual = x + a->cols, squares = 0, norm = 0;
    uint64_t state = 0;
    for (int64_t col = first; col < end; col++) {
        const long double weight = random_weight(&state), factor = weight / column_scale(e, col);
        squares += weight * weight;
        for (int64_t row = 0; row < a->cols; row++) x[row] += factor * dense_get(e->x, e->m, row, col);
        for (int64_t row = 0; row < a->rows; row++) residual[row] += factor * right_side(e, row, col);
    }
    for (int64_t row = 0; row < a->rows; row++) residual[row] -= row_times(a, e->m, row, x);
    for (int64_t i = 0; i < a->cols; i++)
        norm += fabsl(e->kind == LEAST_SQUARES ? row_times(&transposed, e->m, i, residual) : residual[i]);
    free(x);
    return norm / sqrtl(squares);
}

// In units of eps.
static long double worst_residual(equation_kind kind, const tla_array *a, const tla_array *b, const tla_array *x,
                                  int64_t m) {
    const equation e = {kind, a, b, x, m, one_norm(*a, m)};
    long double worst = 0;
    for (int64_t first = 0, step = column_step(x); first < x->cols; first += step)
        worst = worse(worst, blended_residual(&e, first, first + step < x->cols ? first + step : x->cols));
    return worst / epsilon_of(type_of(a));
}

long double solve_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    return 2 * worst_residual(SYSTEM, a, b, x, m);
}

long double least_squares_ratio(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    return relative(worst_residual(LEAST_SQUARES, a, b, x, m), a->rows * one_norm(tla_transposed(*a), m));
}

long double eigenvector_ratio(const tla_array *a, const tla_array *w, const tla_array *v, int64_t m) {
    return relative(worst_residual(EIGENVECTORS, a, w, v, m), a->rows);
}

long double residual_norm(const tla_array *a, const tla_array *b, const tla_array *x, int64_t m) {
    long double worst = 0, *column = allocate(x->rows, sizeof *column);
    for (int64_t col = 0; col < x->cols; col += column_step(x)) {
        long double squares = 0;
        for (int64_t row = 0; row < x->rows; row++) column[row] = dense_get(x, m, row, col);
        for (int64_t row = 0; row < a->rows; row++) {
            const long double residual = dense_get(b, m, row, col) - row_times(a, m, row, column);
            squares += residual * residual;
        }
        worst = worse(worst, squares);
    }
    free(column);
    return sqrtl(worst);
}
