#include "problem.h"

#include <math.h>

const work_traits works[WORK_COUNT] = {
    [LU] = {.name = "lu", .kind = GENERAL},
    [LU_SOLVE] = {.name = "lu_solve", .kind = GENERAL, .takes = LU_FACTOR, .solves = true},
    [LU_INVERSE] = {.name = "lu_inverse", .kind = GENERAL, .takes = LU_FACTOR},
    [SOLVE] = {.name = "solve", .kind = GENERAL, .solves = true},
    [CHOLESKY_LOWER] = {.name = "cholesky_lower", .kind = POSITIVE_DEFINITE},
    [CHOLESKY] = {.name = "cholesky", .kind = POSITIVE_DEFINITE},
    [LOWER_SOLVE] = {.name = "lower_solve", .kind = POSITIVE_DEFINITE, .solves = true},
    [CHO_SOLVE] = {.name = "cho_solve", .kind = POSITIVE_DEFINITE, .takes = CHOLESKY_FACTOR, .solves = true},
    [SOLVE_SPD] = {.name = "solve_spd", .kind = POSITIVE_DEFINITE, .solves = true},
    [LDL] = {.name = "ldl", .kind = SYMMETRIC},
    [QR] = {.name = "qr", .kind = UNIFORM, .tall = true},
    [QR_PIVOTED] = {.name = "qr_pivoted", .kind = UNIFORM, .tall = true, .wide = true, .costly = true},
    [QR_Q] = {.name = "qr_q", .kind = UNIFORM, .takes = QR_FACTOR, .tall = true, .no_target = true},
    [QR_APPLY] =
        {.name = "qr_apply", .kind = UNIFORM, .takes = QR_FACTOR, .tall = true, .solves = true, .no_target = true},
    [LSTSQ] = {.name = "lstsq", .kind = GENERAL, .tall = true, .solves = true},
    [LSTSQ_MIN_NORM] =
        {.name = "lstsq_min_norm", .kind = GENERAL, .tall = true, .wide = true, .solves = true, .costly = true},
    [LSTSQ_LOW_RANK] =
        {.name = "lstsq_low_rank", .kind = HALF_RANK, .tall = true, .wide = true, .solves = true, .costly = true},
    [EIGH] = {.name = "eigh", .kind = SYMMETRIC},
    [SVD] = {.name = "svd", .kind = UNIFORM, .tall = true, .wide = true, .costly = true},
    [POLAR] = {.name = "polar", .kind = UNIFORM, .costly = true, .no_target = true},
    [NORM] = {.name = "norm", .kind = UNIFORM, .tall = true, .wide = true, .no_target = true},
    [LU_RCOND] = {.name = "lu_rcond", .kind = GENERAL, .takes = LU_FACTOR, .no_target = true},
    [CHO_RCOND] = {.name = "cho_rcond", .kind = POSITIVE_DEFINITE, .takes = CHOLESKY_FACTOR, .no_target = true},
    [QR_RCOND] = {.name = "qr_rcond", .kind = GENERAL, .takes = QR_FACTOR, .tall = true, .no_target = true},
    [SOLVE_REFINED] = {.name = "solve_refined", .kind = GENERAL, .solves = true, .costly = true, .no_target = true},
    [MATMUL] = {.name = "matmul", .kind = UNIFORM},
    [BLOCK_SUM] = {.name = "block_sum", .kind = UNIFORM, .tall = true},
};

shape operand_shape(const problem *p, operand which) {
    const work w = p->work;
    const bool product = w == MATMUL || w == BLOCK_SUM;
    const bool has_tau = w == QR || w == QR_PIVOTED || works[w].takes == QR_FACTOR;
    const bool has_lu = w == LU || w == SOLVE || w == SOLVE_REFINED || works[w].takes == LU_FACTOR;
    const int r = shorter_side(p), b_cols = product || w == LU_INVERSE ? p->n : p->k;
    switch (which) {
    case A: return (shape){p->m, p->n};
    case B: return (shape){p->m, b_cols};
    case C:
        if (w == QR_Q || w == SVD || w == POLAR) return (shape){p->m, r};
        return (shape){p->n, product || w == LSTSQ || is_min_norm(w) || w == SOLVE_REFINED ? b_cols : 0};
    case D: return (shape){p->n, w == SVD || w == POLAR ? r : 0};
    case VALUES: return w == SOLVE_REFINED ? (shape){p->k, 1} : (shape){r, has_tau || w == EIGH || w == SVD};
    case NORM_OF_A: return (shape){1, w == NORM || w == LU_RCOND || w == CHO_RCOND};
    case RCOND: return (shape){1, w == LU_RCOND || w == CHO_RCOND || w == QR_RCOND || w == SOLVE_REFINED};
    case PIVOTS: return (shape){p->n, has_lu || w == LDL || w == QR_PIVOTED || is_min_norm(w)};
    case RANK: return (shape){1, is_min_norm(w)};
    default: return (shape){1, 1};
    }
}

size_t element_bytes(const problem *p, operand which) {
    if (is_integer(which)) return sizeof(int32_t);
    return p->f64 ? sizeof(double) : sizeof(float);
}

size_t matrix_bytes(const problem *p, operand which) {
    const shape s = operand_shape(p, which);
    return (size_t)s.rows * (size_t)s.cols * element_bytes(p, which);
}

// The leading terms of LAPACK's counts, whatever either side really does. Here m >= n.
static double matrix_flops(work w, double m, double n, double k) {
    const double cube = n * n * n, householder = 2 * n * n * (m - n / 3);
    const double svd = 8 * m * n * n + 4 * cube / 3;  // the same three steps as eigh's, on both sides
    switch (w) {
    case LU: return 2 * cube / 3;
    case LU_INVERSE: return 4 * cube / 3;
    case SOLVE_REFINED:
    case SOLVE: return 2 * cube / 3 + 2 * n * n * k;
    case LDL:
    case CHOLESKY_LOWER:
    case CHOLESKY: return cube / 3;
    case LOWER_SOLVE: return n * n * k;
    case LU_SOLVE:
    case CHO_SOLVE: return 2 * n * n * k;
    case SOLVE_SPD: return cube / 3 + 2 * n * n * k;
    case QR:
    case QR_PIVOTED:
    case QR_Q: return householder;
    case QR_APPLY: return (4 * m - 2 * n) * n * k;
    case LSTSQ_MIN_NORM:
    case LSTSQ_LOW_RANK:
    case LSTSQ: return householder + (4 * m - n) * n * k;
    case EIGH: return 14 * cube / 3;  // to reduce, to divide and conquer without deflation, and to transform back
    case SVD: return svd;
    case POLAR: return svd + 4 * cube;
    case NORM: return m * n;
    case LU_RCOND:
    case CHO_RCOND: return 10 * n * n;  // an estimate takes about five solves
    case QR_RCOND: return 5 * n * n;
    default: return 2 * m * n * n;
    }
}

double problem_flops(const problem *p) {
    return (double)p->batch * matrix_flops(p->work, longer_side(p), shorter_side(p), p->k);
}

int64_t usual_batch(const problem *p, int cores) {
    const int64_t bytes = (works[p->work].costly ? 4 : 32) << 20;
    const int64_t each_core = bytes / (int64_t)matrix_bytes(p, p->k > p->n ? B : A) / cores;
    return cores * (each_core > 0 ? each_core : 1);
}

// SplitMix64, by Steele, Lea and Flood.
double next_uniform(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return (double)(int32_t)(z >> 40) * 0x1p-23 - 1;
}

static void shuffle_rows(double *a, int64_t m, int64_t n, uint64_t *state) {
    for (int64_t i = m - 1; i > 0; i--) {
        const int64_t other = (int64_t)((next_uniform(state) + 1) / 2 * (double)(i + 1));
        for (int64_t j = 0; j < n; j++) {
            const double kept = a[i * n + j];
            a[i * n + j] = a[other * n + j];
            a[other * n + j] = kept;
        }
    }
}

int input_rank(const problem *p) {
    return works[p->work].kind == HALF_RANK ? (shorter_side(p) + 1) / 2 : shorter_side(p);
}

double rank_cutoff(const problem *p) { return p->f64 ? 1e-12 : 1e-4; }

static void repeat_columns(double *a, int64_t m, int64_t n, int64_t distinct) {
    for (int64_t i = 0; i < m; i++)
        for (int64_t j = distinct; j < n; j++) a[i * n + j] = a[i * n + j - distinct];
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
    if (kind == SYMMETRIC || kind == UNIFORM) return;

    // The random part's 2-norm is near 1.15 sqrt(n). Without the shift, one of a million tiny matrices may be singular.
    const double shift = 2 * sqrt(longer_side(p)) + 1;
    for (int64_t i = 0; i < shorter_side(p); i++) values[i * n + i] = (float)(values[i * n + i] + shift);
    if (kind != POSITIVE_DEFINITE) shuffle_rows(values, s.rows, n, &state);
    if (kind == HALF_RANK) repeat_columns(values, s.rows, n, input_rank(p));
}
