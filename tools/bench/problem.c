#include "problem.h"

#include <math.h>

const work_traits works[WORK_COUNT] = {
    [LU] = {.name = "lu", .kind = GENERAL},
    [LU_SOLVE] = {.name = "lu_solve", .kind = GENERAL, .solves = true},
    [LU_INVERSE] = {.name = "lu_inverse", .kind = GENERAL},
    [SOLVE] = {.name = "solve", .kind = GENERAL, .solves = true},
    [CHOLESKY_LOWER] = {.name = "cholesky_lower", .kind = POSITIVE_DEFINITE},
    [CHOLESKY] = {.name = "cholesky", .kind = POSITIVE_DEFINITE},
    [LOWER_SOLVE] = {.name = "lower_solve", .kind = POSITIVE_DEFINITE, .solves = true},
    [CHO_SOLVE] = {.name = "cho_solve", .kind = POSITIVE_DEFINITE, .solves = true},
    [SOLVE_SPD] = {.name = "solve_spd", .kind = POSITIVE_DEFINITE, .solves = true},
    [QR] = {.name = "qr", .kind = UNIFORM, .tall = true},
    [LSTSQ] = {.name = "lstsq", .kind = UNIFORM, .tall = true, .solves = true},
    [EIGH] = {.name = "eigh", .kind = SYMMETRIC},
    [MATMUL] = {.name = "matmul", .kind = UNIFORM},
    [BLOCK_SUM] = {.name = "block_sum", .kind = UNIFORM, .tall = true},
};

shape operand_shape(const problem *p, operand which) {
    const work w = p->work;
    const bool product = w == MATMUL || w == BLOCK_SUM;
    const int b_cols = product || w == LU_INVERSE ? p->n : p->k;
    switch (which) {
    case A: return (shape){p->m, p->n};
    case B: return (shape){p->m, b_cols};
    case C: return (shape){p->n, product || w == LSTSQ ? b_cols : 0};
    case VALUES: return (shape){p->n, w == QR || w == EIGH};
    case PIVOTS: return (shape){p->n, works[w].kind == GENERAL};
    default: return (shape){1, 1};
    }
}

size_t element_bytes(const problem *p, operand which) {
    if (which == PIVOTS || which == INFO) return sizeof(int32_t);
    return p->f64 ? sizeof(double) : sizeof(float);
}

size_t matrix_bytes(const problem *p, operand which) {
    const shape s = operand_shape(p, which);
    return (size_t)s.rows * (size_t)s.cols * element_bytes(p, which);
}

// The leading terms of LAPACK's counts, whatever either side really does.
static double matrix_flops(work w, double m, double n, double k) {
    const double cube = n * n * n, householder = 2 * n * n * (m - n / 3);
    switch (w) {
    case LU: return 2 * cube / 3;
    case LU_INVERSE: return 4 * cube / 3;
    case SOLVE: return 2 * cube / 3 + 2 * n * n * k;
    case CHOLESKY_LOWER:
    case CHOLESKY: return cube / 3;
    case LOWER_SOLVE: return n * n * k;
    case LU_SOLVE:
    case CHO_SOLVE: return 2 * n * n * k;
    case SOLVE_SPD: return cube / 3 + 2 * n * n * k;
    case QR: return householder;
    case LSTSQ: return householder + (4 * m - n) * n * k;
    case EIGH: return 14 * cube / 3;  // to reduce, to divide and conquer without deflation, and to transform back
    default: return 2 * m * n * n;
    }
}

double problem_flops(const problem *p) { return (double)p->batch * matrix_flops(p->work, p->m, p->n, p->k); }

int64_t usual_batch(const problem *p, int cores) {
    const int64_t each_core = (32 << 20) / (int64_t)matrix_bytes(p, p->k > p->n ? B : A) / cores;
    return cores * (each_core > 0 ? each_core : 1);
}

// SplitMix64, by Steele, Lea and Flood.
double next_uniform(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return (double)(int32_t)(z >> 40) * 0x1p-23 - 1;
}

static void shuffle_rows(double *a, int64_t n, uint64_t *state) {
    for (int64_t i = n - 1; i > 0; i--) {
        const int64_t other = (int64_t)((next_uniform(state) + 1) / 2 * (double)(i + 1));
        for (int64_t j = 0; j < n; j++) {
            const double kept = a[i * n + j];
            a[i * n + j] = a[other * n + j];
            a[other * n + j] = kept;
        }
    }
}

void generate_input(const problem *p, operand which, int64_t index, double *values) {
    const shape s = operand_shape(p, which);
    const int64_t n = s.cols, count = s.rows * n;
    if (which == B && p->work == LU_INVERSE) {
        for (int64_t e = 0; e < count; e++) values[e] = 0;
        for (int64_t i = 0; i < n; i++) values[i * n + i] = 1;
        return;
    }
    uint64_t state = (uint64_t)index * OPERAND_COUNT + which;
    for (int64_t e = 0; e < count; e++) values[e] = next_uniform(&state);

    const matrix_kind kind = which == A ? works[p->work].kind : UNIFORM;
    if (kind == SYMMETRIC || kind == POSITIVE_DEFINITE)
        for (int64_t i = 0; i < n; i++)
            for (int64_t j = 0; j < i; j++) values[i * n + j] = values[j * n + i];
    // The random part's 2-norm is near 1.15 sqrt(n). Without the shift, one of a million tiny matrices may be singular.
    if (kind == GENERAL || kind == POSITIVE_DEFINITE)
        for (int64_t i = 0; i < n; i++) values[i * n + i] = (float)(values[i * n + i] + 2 * sqrt((double)n) + 1);
    if (kind == GENERAL) shuffle_rows(values, n, &state);
}
