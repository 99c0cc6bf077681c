// Each result should satisfy a matrix equation. Both of its sides are multiplied by a random vector with entries near
// 1 in magnitude, which estimates the Frobenius norm of their difference at the cost of reading the matrices.
#include "residuals.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

// A solution may lie in the top rows of a taller operand.
static matrix read_result(const trial *t, operand which, int64_t rows) {
    read_matrix(t->batch, which, t->index, t->result);
    return (matrix){t->result, rows, operand_shape(&t->batch->problem, which).cols};
}

static double read_number(const trial *t, operand which) {
    double number = 0;
    read_matrix(t->batch, which, t->index, &number);
    return number;
}

// Compares `right`, a factorisation times the probe, with A times the probe.
static double factor_error(const trial *t) {
    multiply(t->a, WHOLE, t->probe, t->left);
    return distance(t->left, t->right, t->a.rows) / (longer_side(&t->batch->problem) * norm(t->a));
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

static void exchange(double *x, double *y) {
    const double kept = *x;
    *x = *y;
    *y = kept;
}

static void reverse(double *x, int64_t count) {
    for (int64_t i = 0; i < count / 2; i++) exchange(x + i, x + count - 1 - i);
}

// Brings sytrf's factor into teamla's form, and its pivots into `rows`. UDU' is LDL' with all indices reversed.
static bool convert_sytrf(const trial *t, matrix f, double *rows) {
    const int64_t n = f.rows;
    const int32_t *pivots = matrix_at(t->batch, PIVOTS, t->index);
    const bool upper = t->batch->upper_factor;
    if (upper) reverse(f.values, n * n);
    for (int64_t j = 0, last = 0; j < n; j = last + 1) {
        const int64_t pivot = pivots[upper ? n - 1 - j : j], row = upper ? n - llabs(pivot) : llabs(pivot) - 1;
        last = j + (pivot < 0);
        if (row < last || row >= n) return false;
        rows[j] = (double)j;
        rows[last] = (double)row;
        for (int64_t k = 0; k < j; k++) exchange(f.values + last * n + k, f.values + row * n + k);
        for (int64_t i = j; i <= last; i++)
            for (int64_t k = i + 1; k < n; k++) f.values[i * n + k] = 0;
        exchange(f.values + last * n + j, f.values + j * n + last);
    }
    return true;
}

static void add_to(double *y, const double *x, int64_t count) {
    for (int64_t i = 0; i < count; i++) y[i] += x[i];
}

static double ldl_error(const trial *t) {
    const int64_t n = t->a.rows;
    const matrix f = read_result(t, A, n);
    double *rows = t->scratch, *x = t->right, *y = t->middle;
    for (int64_t i = 0; i < n; i++) {
        rows[i] = ((const int32_t *)matrix_at(t->batch, PIVOTS, t->index))[i];
        x[i] = t->probe[i];
    }
    if (t->batch->first_pivot && !convert_sytrf(t, f, rows)) return INFINITY;
    if (t->batch->upper_factor) reverse(x, n);
    for (int64_t i = 0; i < n; i++) {
        if (rows[i] < (double)i || rows[i] >= (double)n) return INFINITY;
        exchange(x + i, x + (int64_t)rows[i]);
    }
    multiply_transposed(f, BELOW_DIAGONAL, x, y);
    add_to(x, y, n);
    multiply(f, UPPER, x, y);
    for (int64_t i = 1; i < n; i++) y[i] += f.values[(i - 1) * n + i] * x[i - 1];
    multiply(f, BELOW_DIAGONAL, y, x);
    add_to(x, y, n);
    for (int64_t i = n - 1; i >= 0; i--) exchange(x + i, x + (int64_t)rows[i]);
    if (t->batch->upper_factor) reverse(x, n);
    return factor_error(t);
}

// Multiplies `right` by the Q of a QR factor.
static void apply_reflectors(const trial *t, matrix qr) {
    const int64_t m = qr.rows, n = qr.cols;
    double *tau = t->scratch, *y = t->right;
    read_matrix(t->batch, VALUES, t->index, tau);
    for (int64_t j = shorter_side(&t->batch->problem) - 1; j >= 0; j--) {
        double along = y[j];
        for (int64_t i = j + 1; i < m; i++) along += qr.values[i * n + j] * y[i];
        y[j] -= tau[j] * along;
        for (int64_t i = j + 1; i < m; i++) y[i] -= tau[j] * along * qr.values[i * n + j];
    }
}

// R's columns are in the order of `probe`'s entries.
static double qr_error(const trial *t, const double *probe) {
    const matrix qr = read_result(t, A, t->a.rows);
    multiply(qr, UPPER, probe, t->right);
    apply_reflectors(t, qr);
    return factor_error(t);
}

static double pivoted_qr_error(const trial *t) {
    const double slack = 1.01;  // pivots are chosen by norms that are only updated
    const int64_t n = t->a.cols;
    const int32_t *order = matrix_at(t->batch, PIVOTS, t->index);
    for (int64_t j = 0; j < n; j++) {
        const int64_t column = (int64_t)order[j] - t->batch->first_pivot;
        if (column < 0 || column >= n) return INFINITY;
        t->middle[j] = t->probe[column];
    }
    const double error = qr_error(t, t->middle);
    for (int64_t j = 1; j < shorter_side(&t->batch->problem); j++)
        if (fabs(t->result[j * (n + 1)]) > slack * fabs(t->result[(j - 1) * (n + 1)])) return INFINITY;
    return error;
}

static double qr_apply_error(const trial *t) {
    multiply(read_result(t, B, t->b.rows), WHOLE, t->probe, t->right);
    apply_reflectors(t, read_result(t, A, t->a.rows));
    multiply(t->b, WHOLE, t->probe, t->left);
    return distance(t->left, t->right, t->b.rows) / ((double)t->b.rows * norm(t->b));
}

// Of Q's columns.
static double orthogonality_error(const trial *t, matrix q) {
    double *image = t->scratch, *back = t->scratch + q.rows;
    multiply(q, WHOLE, t->probe, image);
    multiply_transposed(q, WHOLE, image, back);
    return distance(t->probe, back, q.cols) / ((double)q.rows * sqrt((double)q.cols));
}

// The first `count` columns of Q must span those of A.
static double span_error(const trial *t, matrix q, int64_t count) {
    for (int64_t j = 0; j < q.cols; j++) t->middle[j] = j < count ? t->probe[j] : 0;
    multiply(t->a, WHOLE, t->middle, t->left);
    multiply_transposed(q, WHOLE, t->left, t->middle);
    for (int64_t j = count; j < q.cols; j++) t->middle[j] = 0;
    multiply(q, WHOLE, t->middle, t->right);
    return distance(t->left, t->right, q.rows) / ((double)q.rows * norm(t->a));
}

static double q_error(const trial *t) {
    const matrix q = read_result(t, t->batch->answer, t->a.rows);
    return orthogonality_error(t, q) + span_error(t, q, q.cols) + span_error(t, q, 1 + t->index % q.cols);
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

// A is well conditioned but for its null space, so X can be compared with the true solution.
static double min_norm_error(const trial *t) {
    const problem *p = &t->batch->problem;
    if (*(const int32_t *)matrix_at(t->batch, RANK, t->index) != input_rank(p)) return INFINITY;
    multiply(t->b, WHOLE, t->probe, t->right);
    solve_shortest(t->a, WHOLE, t->right, t->left, 2 * DBL_EPSILON, t->scratch);
    multiply(read_result(t, t->batch->answer, p->n), WHOLE, t->probe, t->right);
    const double singular_value = norm(t->a) / sqrt(input_rank(p));
    return distance(t->left, t->right, p->n) * singular_value / (sqrt(longer_side(p)) * norm(t->b));
}

static double eigh_error(const trial *t) {
    const int64_t n = t->a.rows;
    const matrix v = read_result(t, A, n);
    double *w = t->left;
    multiply_transposed(v, WHOLE, t->probe, t->middle);
    read_matrix(t->batch, VALUES, t->index, w);
    for (int64_t i = 0; i < n; i++) {
        if (i > 0 && w[i] < w[i - 1]) return INFINITY;
        t->middle[i] *= w[i];
    }
    multiply(v, WHOLE, t->middle, t->right);
    return orthogonality_error(t, v) + factor_error(t);
}

static double svd_error(const trial *t) {
    const matrix v = read_result(t, D, t->a.cols);
    const double v_error = orthogonality_error(t, v);
    double *s = t->left;
    multiply_transposed(v, WHOLE, t->probe, t->middle);
    read_matrix(t->batch, VALUES, t->index, s);
    for (int64_t i = 0; i < v.cols; i++) {
        if (s[i] < 0 || (i > 0 && s[i] > s[i - 1])) return INFINITY;
        t->middle[i] *= s[i];
    }
    const matrix u = read_result(t, C, t->a.rows);
    multiply(u, WHOLE, t->middle, t->right);
    return v_error + orthogonality_error(t, u) + factor_error(t);
}

static double polar_error(const trial *t) {
    const int64_t n = t->a.rows;
    const matrix h = read_result(t, D, n);
    multiply(h, WHOLE, t->probe, t->middle);
    multiply_transposed(h, WHOLE, t->probe, t->left);
    const double asymmetry = distance(t->left, t->middle, n), negative = fmax(0, -dot(t->probe, t->middle, n));
    const matrix r = read_result(t, C, n);
    multiply(r, WHOLE, t->middle, t->right);
    return (asymmetry + negative) / ((double)n * norm(t->a)) + orthogonality_error(t, r) + factor_error(t);
}

static double norm_error(const trial *t) {
    return fabs(read_number(t, NORM_OF_A) / one_norm(t->a, WHOLE) - 1) / sqrt((double)t->a.rows);
}

// The columns of these matrices' inverses have norms of one size, so the last stands for them all.
static double rcond_error(const trial *t, matrix m, region r) {
    const double tolerance = 1e-3, allowed_factor = 5;
    for (int64_t i = 0; i < m.rows; i++) t->right[i] = i == m.rows - 1;
    solve_shortest(m, r, t->right, t->left, tolerance, t->scratch);
    const double ratio = read_number(t, RCOND) * one_norm(m, r) * one_norm((matrix){t->left, m.cols, 1}, WHOLE);
    return ratio > 1 / allowed_factor && ratio < allowed_factor ? 0 : INFINITY;
}

static double refined_error(const trial *t) {
    const double backward_error = norm(read_result(t, VALUES, t->b.cols)) / sqrt((double)t->b.cols);
    return backward_error + solve_error(t, WHOLE) + rcond_error(t, t->a, WHOLE);
}

static double product_error(const trial *t, bool transposed) {
    multiply(t->b, WHOLE, t->probe, t->middle);
    (transposed ? multiply_transposed : multiply)(t->a, WHOLE, t->middle, t->left);
    multiply(read_result(t, C, t->a.cols), WHOLE, t->probe, t->right);
    return distance(t->left, t->right, t->a.cols) / (norm(t->a) * norm(t->b));
}

double scaled_error(const trial *t) {
    switch (t->batch->problem.work) {
    case LU: return lu_error(t);
    case CHOLESKY_LOWER:
    case CHOLESKY: return cholesky_error(t);
    case LDL: return ldl_error(t);
    case QR: return qr_error(t, t->probe);
    case QR_PIVOTED: return pivoted_qr_error(t);
    case QR_Q: return q_error(t);
    case QR_APPLY: return qr_apply_error(t);
    case LSTSQ: return least_squares_error(t);
    case LSTSQ_MIN_NORM:
    case LSTSQ_LOW_RANK: return min_norm_error(t);
    case EIGH: return eigh_error(t);
    case SVD: return svd_error(t);
    case POLAR: return polar_error(t);
    case NORM: return norm_error(t);
    case LU_RCOND:
    case CHO_RCOND: return rcond_error(t, t->a, WHOLE);
    case QR_RCOND: return rcond_error(t, read_result(t, A, t->a.cols), UPPER);
    case SOLVE_REFINED: return refined_error(t);
    case MATMUL: return product_error(t, false);
    case BLOCK_SUM: return product_error(t, true);
    case LOWER_SOLVE: return solve_error(t, LOWER);
    default: return solve_error(t, WHOLE);
    }
}
