// Each result should satisfy a matrix equation. Both of its sides are multiplied by a random vector with entries near
// 1 in magnitude, which estimates the Frobenius norm of their difference at the cost of reading the matrices.
#include "verify.h"

#include <err.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "system.h"

static const double residual_limit = 50;  // in units of eps, times the size and the operands' norms

typedef struct {
    double *values;
    int64_t rows, cols;
} matrix;

typedef struct {
    const batch *batch;
    int64_t index;
    matrix a, b, result;
    double *probe, *left, *right, *middle;
} trial;

typedef enum { WHOLE, LOWER, UPPER, BELOW_DIAGONAL } region;

static int64_t first_column(region r, int64_t row) { return r == UPPER ? row : 0; }

static int64_t end_column(region r, int64_t row, int64_t cols) {
    if (r == LOWER) return row + 1;
    return r == BELOW_DIAGONAL ? row : cols;
}

static void multiply(matrix m, region r, const double *x, double *y) {
    for (int64_t i = 0; i < m.rows; i++) {
        double sum = 0;
        for (int64_t j = first_column(r, i); j < end_column(r, i, m.cols); j++) sum += m.values[i * m.cols + j] * x[j];
        y[i] = sum;
    }
}

static void multiply_transposed(matrix m, region r, const double *x, double *y) {
    for (int64_t j = 0; j < m.cols; j++) y[j] = 0;
    for (int64_t i = 0; i < m.rows; i++)
        for (int64_t j = first_column(r, i); j < end_column(r, i, m.cols); j++) y[j] += m.values[i * m.cols + j] * x[i];
}

static double norm(matrix m) {
    double sum = 0;
    for (int64_t e = 0; e < m.rows * m.cols; e++) sum += m.values[e] * m.values[e];
    return sqrt(sum);
}

static double distance(const double *x, const double *y, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++) sum += (x[i] - y[i]) * (x[i] - y[i]);
    return sqrt(sum);
}

// A solution may lie in the top rows of a taller operand.
static matrix read_result(const trial *t, operand which, int64_t rows) {
    read_matrix(t->batch, which, t->index, t->result.values);
    return (matrix){t->result.values, rows, operand_shape(&t->batch->problem, which).cols};
}

// Compares `right`, a factorisation times the probe, with A times the probe.
static double factor_error(const trial *t) {
    multiply(t->a, WHOLE, t->probe, t->left);
    return distance(t->left, t->right, t->a.rows) / ((double)t->a.rows * norm(t->a));
}

static double lu_error(const trial *t) {
    const int64_t n = t->a.rows;
    const matrix lu = read_result(t, A, n);
    const int32_t *pivots = matrix_at(t->batch, PIVOTS, t->index);
    multiply(lu, UPPER, t->probe, t->middle);
    multiply(lu, BELOW_DIAGONAL, t->middle, t->right);
    for (int64_t i = 0; i < n; i++) t->right[i] += t->middle[i];
    for (int64_t i = n - 1; i >= 0; i--) {
        const int64_t other = (int64_t)pivots[i] - t->batch->first_pivot;
        if (other < i || other >= n) return INFINITY;
        const double kept = t->right[i];
        t->right[i] = t->right[other];
        t->right[other] = kept;
    }
    return factor_error(t);
}

static double cholesky_error(const trial *t) {
    const matrix factor = read_result(t, A, t->a.rows);
    if (t->batch->upper_factor) {
        multiply(factor, UPPER, t->probe, t->middle);
        multiply_transposed(factor, UPPER, t->middle, t->right);
    } else {
        multiply_transposed(factor, LOWER, t->probe, t->middle);
        multiply(factor, LOWER, t->middle, t->right);
    }
    return factor_error(t);
}

static double qr_error(const trial *t) {
    const int64_t m = t->a.rows, n = t->a.cols;
    const matrix qr = read_result(t, A, m);
    double *tau = t->middle, *y = t->right;
    read_matrix(t->batch, VALUES, t->index, tau);
    multiply(qr, UPPER, t->probe, y);
    for (int64_t j = n - 1; j >= 0; j--) {
        double along = y[j];
        for (int64_t i = j + 1; i < m; i++) along += qr.values[i * n + j] * y[i];
        y[j] -= tau[j] * along;
        for (int64_t i = j + 1; i < m; i++) y[i] -= tau[j] * along * qr.values[i * n + j];
    }
    return factor_error(t);
}

// Leaves AX times the probe in `left` and B times the probe in `right`, and returns the norm of X.
static double apply_system(const trial *t, region r) {
    const matrix x = read_result(t, t->batch->answer, t->a.cols);
    multiply(x, WHOLE, t->probe, t->middle);
    multiply(t->a, r, t->middle, t->left);
    multiply(t->b, WHOLE, t->probe, t->right);
    return norm(x);
}

static double solve_error(const trial *t, region r) {
    const double x_norm = apply_system(t, r);
    return distance(t->left, t->right, t->a.rows) / (sqrt((double)t->a.rows) * norm(t->a) * x_norm);
}

// The residual must be orthogonal to A's columns.
static double least_squares_error(const trial *t) {
    const double x_norm = apply_system(t, WHOLE), a_norm = norm(t->a);
    for (int64_t i = 0; i < t->a.rows; i++) t->left[i] -= t->right[i];
    multiply_transposed(t->a, WHOLE, t->left, t->middle);
    return norm((matrix){t->middle, t->a.cols, 1}) / (a_norm * (a_norm * x_norm + norm(t->b)));
}

static double eigh_error(const trial *t) {
    const int64_t n = t->a.rows;
    const matrix v = read_result(t, A, n);
    double *w = t->left;
    multiply_transposed(v, WHOLE, t->probe, t->middle);
    multiply(v, WHOLE, t->middle, t->right);
    const double orthogonality = distance(t->probe, t->right, n) / ((double)n * sqrt((double)n));
    read_matrix(t->batch, VALUES, t->index, w);
    for (int64_t i = 0; i < n; i++) {
        if (i > 0 && w[i] < w[i - 1]) return INFINITY;
        t->middle[i] *= w[i];
    }
    multiply(v, WHOLE, t->middle, t->right);
    return orthogonality + factor_error(t);
}

static double product_error(const trial *t, bool transposed) {
    multiply(t->b, WHOLE, t->probe, t->middle);
    (transposed ? multiply_transposed : multiply)(t->a, WHOLE, t->middle, t->left);
    multiply(read_result(t, C, t->a.cols), WHOLE, t->probe, t->right);
    return distance(t->left, t->right, t->a.cols) / (norm(t->a) * norm(t->b));
}

static double scaled_error(const trial *t) {
    switch (t->batch->problem.work) {
    case LU: return lu_error(t);
    case CHOLESKY_LOWER:
    case CHOLESKY: return cholesky_error(t);
    case QR: return qr_error(t);
    case LSTSQ: return least_squares_error(t);
    case EIGH: return eigh_error(t);
    case MATMUL: return product_error(t, false);
    case BLOCK_SUM: return product_error(t, true);
    case LOWER_SOLVE: return solve_error(t, LOWER);
    default: return solve_error(t, WHOLE);
    }
}

static matrix new_matrix(int64_t rows, int64_t cols) {
    return (matrix){allocate((size_t)(rows * cols) * sizeof(double)), rows, cols};
}

static int64_t count_wrong_in_part(const void *data, int64_t begin, int64_t end) {
    const batch *b = data;
    const problem *p = &b->problem;
    const int64_t b_cols = operand_shape(p, B).cols, widest = b_cols > p->n ? b_cols : p->n;
    const int64_t longest = widest > p->m ? widest : p->m;
    double *vectors = new_matrix(4, longest).values;
    trial t = {.batch = b,
               .a = new_matrix(p->m, p->n),
               .b = new_matrix(p->m, b_cols),
               .result = new_matrix(p->m, widest),
               .probe = vectors,
               .left = vectors + longest,
               .right = vectors + 2 * longest,
               .middle = vectors + 3 * longest};
    int64_t wrong = 0;
    for (t.index = begin; t.index < end; t.index++) {
        uint64_t state = ~(uint64_t)(b->first + t.index);
        for (int64_t j = 0; j < widest; j++) {
            const double u = next_uniform(&state);
            t.probe[j] = u + copysign(0.5, u);
        }
        generate_input(p, A, b->first + t.index, t.a.values);
        generate_input(p, B, b->first + t.index, t.b.values);
        wrong += !(scaled_error(&t) < residual_limit * (p->f64 ? DBL_EPSILON : FLT_EPSILON));
    }
    free(t.a.values);
    free(t.b.values);
    free(t.result.values);
    free(vectors);
    return wrong;
}

int64_t count_wrong(const batch *b) { return in_parallel(b->problem.batch, count_wrong_in_part, b); }

bool report_wrong(const problem *p, const char *side, int64_t wrong) {
    if (wrong)
        warnx("%s, %d x %d, %s: %s got %" PRId64 " of %" PRId64 " matrices wrong", works[p->work].name, p->m, p->n,
              precision_name(p), side, wrong, p->batch);
    return wrong;
}
