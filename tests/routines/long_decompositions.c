// All of them rest on one SVD.
#include "long_decompositions.h"

#include <math.h>
#include <stdbool.h>

void start(long_matrix *x, int64_t rows, int64_t cols) {
    x->rows = rows;
    x->cols = cols;
    FOR_PLACES(*x, i, j) x->at[i][j] = 0;
}

static long double column_dot(const long_matrix *x, int64_t p, const long_matrix *y, int64_t q) {
    long double sum = 0;
    for (int64_t i = 0; i < x->rows; i++) sum += x->at[i][p] * y->at[i][q];
    return sum;
}

static void rotate_columns(long_matrix *x, int64_t p, int64_t q, long double cosine, long double sine) {
    for (int64_t i = 0; i < x->rows; i++) {
        const long double kept = x->at[i][p];
        x->at[i][p] = cosine * kept + sine * x->at[i][q];
        x->at[i][q] = cosine * x->at[i][q] - sine * kept;
    }
}

// One-sided Jacobi, for rows >= cols. Each rotation leaves the longer column first, so the values end in order.
static void decompose(long_matrix *s, long_matrix *u, long_matrix *v) {
    start(s, u->cols, 1);
    start(v, u->cols, u->cols);
    FOR_PLACES(*v, i, j) v->at[i][j] = i == j;
    for (bool rotated = true; rotated;) {
        rotated = false;
        for (int64_t p = 0; p < u->cols; p++)
            for (int64_t q = p + 1; q < u->cols; q++) {
                const long double pp = column_dot(u, p, u, p), pq = column_dot(u, p, u, q), qq = column_dot(u, q, u, q);
                if (fabsl(pq) <= 0x1p-60L * pp && pp >= qq) continue;
                const long double angle = atan2l(2 * pq, pp - qq) / 2, cosine = cosl(angle), sine = sinl(angle);
                rotate_columns(u, p, q, cosine, sine);
                rotate_columns(v, p, q, cosine, sine);
                rotated = true;
            }
    }
    FOR_PLACES(*s, j, first) s->at[j][first] = sqrtl(column_dot(u, j, u, j));
    FOR_PLACES(*u, i, j) u->at[i][j] /= s->at[j][0];
}

static void negate_column(long_matrix *x, int64_t j) {
    for (int64_t i = 0; i < x->rows; i++) x->at[i][j] = -x->at[i][j];
}

void svd(const long_matrix *in, long_matrix *out) {
    const bool wide = in->rows < in->cols;
    long_matrix *longer = &out[wide ? 2 : 1], *v = &out[2];
    start(longer, wide ? in->cols : in->rows, wide ? in->rows : in->cols);
    FOR_PLACES(*longer, i, j) longer->at[i][j] = wide ? in->at[j][i] : in->at[i][j];
    decompose(&out[0], longer, &out[wide ? 1 : 2]);
    for (int64_t j = 0; j < v->cols; j++) {
        long double leading = 0;
        for (int64_t i = 0; i < v->rows; i++) leading = fabsl(v->at[i][j]) > fabsl(leading) ? v->at[i][j] : leading;
        for (int side = 1; side <= 2 && leading < 0; side++) negate_column(&out[side], j);
    }
}

static long_matrix triplets[MOST_RESULTS];

// The eigenvalues lie within 2 of zero, so those of 2I - A are its singular values.
void eigh(const long_matrix *in, long_matrix *out) {
    start(&out[1], in->rows, in->cols);
    FOR_PLACES(*in, i, j) out[1].at[i][j] = (i == j ? 2 : 0) - (in->at[i][j] + in->at[j][i]) / 2;
    svd(&out[1], triplets);
    out[0] = triplets[0];
    FOR_PLACES(out[0], i, j) out[0].at[i][j] = 2 - out[0].at[i][j];
    out[1] = triplets[2];
}

static void polar_from_triplets(int64_t n, long_matrix *out) {
    start(&out[0], n, n);
    start(&out[1], n, n);
    FOR_PLACES(out[0], i, j)
    for (int64_t k = 0; k < n; k++) {
        out[0].at[i][j] += triplets[1].at[i][k] * triplets[2].at[j][k];
        out[1].at[i][j] += triplets[2].at[i][k] * triplets[0].at[k][0] * triplets[2].at[j][k];
    }
}

void polar(const long_matrix *in, long_matrix *out) {
    svd(in, triplets);
    polar_from_triplets(in->rows, out);
}

// By Givens rotations of the columns, which keep the determinant.
static bool is_mirrored(const long_matrix *a) {
    static long_matrix l;
    l = *a;
    bool negative = false;
    for (int64_t i = 0; i < l.rows; i++) {
        for (int64_t j = i + 1; j < l.cols; j++) {
            const long double angle = atan2l(l.at[i][j], l.at[i][i]);
            rotate_columns(&l, i, j, cosl(angle), sinl(angle));
        }
        negative ^= l.at[i][i] < 0;
    }
    return negative;
}

void proper_polar(const long_matrix *in, long_matrix *out) {
    svd(in, triplets);
    if (is_mirrored(in)) {
        triplets[0].at[in->rows - 1][0] *= -1;
        negate_column(&triplets[1], in->rows - 1);
    }
    polar_from_triplets(in->rows, out);
}

void lstsq(const long_matrix *in, long_matrix *out) {
    svd(in, triplets);
    start(out, in[0].cols, in[1].cols);
    FOR_PLACES(*out, k, j) {
        const long double weight = column_dot(&triplets[1], k, &in[1], j) / triplets[0].at[k][0];
        for (int64_t i = 0; i < out->rows; i++) out->at[i][j] += triplets[2].at[i][k] * weight;
    }
}
