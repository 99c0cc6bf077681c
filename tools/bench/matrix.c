#include "matrix.h"

#include <math.h>

static int64_t first_column(region r, int64_t row) { return r == UPPER ? row : 0; }

static int64_t end_column(region r, int64_t row, int64_t cols) {
    if (r == LOWER) return row + 1;
    return r == BELOW_DIAGONAL ? row : cols;
}

void multiply(matrix m, region r, const double *x, double *y) {
    for (int64_t i = 0; i < m.rows; i++) {
        double sum = 0;
        for (int64_t j = first_column(r, i); j < end_column(r, i, m.cols); j++) sum += m.values[i * m.cols + j] * x[j];
        y[i] = sum;
    }
}

void multiply_transposed(matrix m, region r, const double *x, double *y) {
    for (int64_t j = 0; j < m.cols; j++) y[j] = 0;
    for (int64_t i = 0; i < m.rows; i++)
        for (int64_t j = first_column(r, i); j < end_column(r, i, m.cols); j++) y[j] += m.values[i * m.cols + j] * x[i];
}

double norm(matrix m) { return sqrt(dot(m.values, m.values, m.rows * m.cols)); }

double one_norm(matrix m, region r) {
    double largest = 0;
    for (int64_t j = 0; j < m.cols; j++) {
        double sum = 0;
        for (int64_t i = 0; i < m.rows; i++)
            if (j >= first_column(r, i) && j < end_column(r, i, m.cols)) sum += fabs(m.values[i * m.cols + j]);
        largest = fmax(largest, sum);
    }
    return largest;
}

double dot(const double *x, const double *y, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++) sum += x[i] * y[i];
    return sum;
}

double distance(const double *x, const double *y, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++) sum += (x[i] - y[i]) * (x[i] - y[i]);
    return sqrt(sum);
}

// Conjugate gradients on the normal equations, which from x = 0 stay in M's row space. They stop at the rounding of the
// gradient, since further steps would follow it into the null space.
void solve_shortest(matrix m, region r, double *b, double *x, double tolerance, double *scratch) {
    enum { MOST_STEPS = 200 };
    double *gradient = scratch, *direction = scratch + m.cols, *image = scratch + 2 * m.cols;
    const double small = tolerance * norm(m) * sqrt(dot(b, b, m.rows));
    double previous = INFINITY;
    for (int64_t j = 0; j < m.cols; j++) x[j] = direction[j] = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        multiply_transposed(m, r, b, gradient);
        const double squared = dot(gradient, gradient, m.cols);
        if (squared <= small * small) return;
        for (int64_t j = 0; j < m.cols; j++) direction[j] = gradient[j] + squared / previous * direction[j];
        multiply(m, r, direction, image);
        const double length = squared / dot(image, image, m.rows);
        for (int64_t j = 0; j < m.cols; j++) x[j] += length * direction[j];
        for (int64_t i = 0; i < m.rows; i++) b[i] -= length * image[i];
        previous = squared;
    }
}
