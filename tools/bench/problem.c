#include "problem.h"

// clang-format off
#define LU_AT A, IPIV, STATUS
#define QR_AT A, VALUES, STATUS
#define IN_COMPLEX .in_complex = true
#define BAND_SOLVE .solves = true, IN_COMPLEX
#define ANY_SHAPE .tall = true, .wide = true

const work_traits works[WORK_COUNT] = {
    [LU] = {"lu", "lu", {LU_AT, A}, GENERAL, IN_COMPLEX},
    [LU_SOLVE] = {"lu_solve", "lu_solve", {LU_AT, B, B}, GENERAL, LU_FACTOR, .solves = true},
    [LU_INVERSE] = {"lu_inverse", "lu_inverse", {LU_AT, B}, GENERAL, LU_FACTOR},
    [SOLVE] = {"solve", "solve", {A, B, B, STATUS}, GENERAL, .solves = true, IN_COMPLEX},
    [CHOLESKY_LOWER] = {"cholesky_lower", "cholesky_lower", {A, STATUS, A}, POSITIVE_DEFINITE, IN_COMPLEX},
    [CHOLESKY] = {"cholesky", "cholesky", {A, STATUS, A}, POSITIVE_DEFINITE, IN_COMPLEX},
    [LOWER_SOLVE] = {"lower_solve", "lower_solve", {A, B, B, STATUS}, POSITIVE_DEFINITE, .solves = true},
    [CHO_SOLVE] = {"cho_solve", "cho_solve", {A, STATUS, B, B}, POSITIVE_DEFINITE, CHOLESKY_FACTOR, .solves = true},
    [SOLVE_SPD] = {"solve_spd", "solve_spd", {A, B, B, STATUS}, POSITIVE_DEFINITE, .solves = true},
    [LDL] = {"ldl", "ldl", {LU_AT, A}, SYMMETRIC},
    [QR] = {"qr", "qr", {QR_AT, A}, UNIFORM, .tall = true, IN_COMPLEX},
    [QR_PIVOTED] = {"qr_pivoted", "qr_pivoted", {QR_AT, IPIV, A}, UNIFORM, ANY_SHAPE, .costly = true},
    [QR_Q] = {"qr_q", "qr_q", {QR_AT, C}, UNIFORM, QR_FACTOR, .tall = true, .no_target = true},
    [QR_APPLY] = {"qr_apply", "qr_apply_t", {QR_AT, B, B}, UNIFORM, QR_FACTOR, .tall = true, .solves = true,
                  .no_target = true},
    [LSTSQ] = {"lstsq", "lstsq", {A, B, C, STATUS}, GENERAL, .tall = true, .solves = true},
    [LSTSQ_MIN_NORM] = {"lstsq_min_norm", "min_norm", {A, B, C, RANK, STATUS}, GENERAL, ANY_SHAPE, .solves = true,
                        .costly = true},
    [LSTSQ_LOW_RANK] = {"lstsq_low_rank", "min_norm", {A, B, C, RANK, STATUS}, HALF_RANK, ANY_SHAPE, .solves = true,
                        .costly = true},
    [EIGH] = {"eigh", "eigh_auto", {A, VALUES, STATUS, A}, SYMMETRIC, IN_COMPLEX},
    [SVD] = {"svd", "svd_wide", {A, VALUES, STATUS, C, D}, UNIFORM, ANY_SHAPE, .costly = true, IN_COMPLEX},
    [POLAR] = {"polar", "polar", {A, C, D, STATUS}, UNIFORM, .costly = true, .no_target = true},
    [NORM] = {"norm", "norm_one", {A, NORM_OF_A}, UNIFORM, ANY_SHAPE, .no_target = true},
    [LU_RCOND] = {"lu_rcond", "lu_rcond", {LU_AT, NORM_OF_A, RCOND}, GENERAL, LU_FACTOR, .no_target = true},
    [CHO_RCOND] = {"cho_rcond", "cho_rcond", {A, STATUS, NORM_OF_A, RCOND}, POSITIVE_DEFINITE, CHOLESKY_FACTOR,
                   .no_target = true},
    [QR_RCOND] = {"qr_rcond", "qr_rcond", {QR_AT, RCOND}, GENERAL, QR_FACTOR, .tall = true, .no_target = true},
    [SOLVE_REFINED] = {"solve_refined", "solve_refined", {A, B, C, RCOND, VALUES, STATUS}, GENERAL, .solves = true,
                       .costly = true, .no_target = true},
    [MATMUL] = {"matmul", "matmul", {A, B, C}, UNIFORM, IN_COMPLEX},
    [BLOCK_SUM] = {"block_sum", "block_sum", {A, B, C}, UNIFORM, .tall = true},
    [TRIDIAGONAL] = {"tridiagonal", "solve_tridiagonal", {BELOW, A, ABOVE, B, B, STATUS}, GENERAL, BAND_SOLVE},
    [BANDED] = {"banded", "solve_banded", {A, B, B, STATUS}, GENERAL, BAND_SOLVE},
    [BANDED_SPD] = {"banded_spd", "solve_banded_spd", {A, B, B, STATUS}, POSITIVE_DEFINITE, BAND_SOLVE},
    [BLOCKS] = {"blocks", "solve_block_tridiagonal_spd", {BELOW, A, B, B, STATUS}, POSITIVE_DEFINITE, BAND_SOLVE},
};
// clang-format on

// Products and Q have n columns.
teamla_sizes sizes_of(const problem *p) {
    teamla_sizes sizes = {p->batch, p->m, p->n, works[p->work].solves ? p->k : p->n, 0};
    if (p->work == BANDED || p->work == BANDED_SPD) sizes.m = (p->work == BANDED ? 2 : 1) * p->width + 1;
    if (p->work == BANDED || p->work == BLOCKS) sizes.r = p->width;
    return sizes;
}

shape operand_shape(const problem *p, operand which) {
    const check_routine *r = routine_of(p->work);
    const teamla_sizes sizes = sizes_of(p);
    for (int i = 0; r->parameters[i].name; i++) {
        const parameter *own = &r->parameters[i];
        if (works[p->work].operands[i] == which && !is_left_out(own))
            return (shape){(int)own->rows->of(&sizes), (int)own->cols->of(&sizes)};
    }
    // LAPACK takes these where teamla needs none.
    if (which == IPIV && !is_banded(p->work)) return (shape){p->n, 1};
    return which == STATUS ? (shape){1, 1} : (shape){0, 0};
}

size_t matrix_bytes(const problem *p, operand which) {
    const shape s = operand_shape(p, which);
    return (size_t)s.rows * (size_t)s.cols * entry_bytes(p, which);
}

size_t bytes_of_inputs(const problem *p) {
    size_t bytes = 0;
    for (operand which = A; which <= B; which++) bytes += matrix_bytes(p, which);
    return bytes;
}

double problem_flops(const problem *p) {
    const teamla_sizes sizes = sizes_of(p);
    return (double)p->batch * routine_of(p->work)->flops(&sizes) * (p->is_complex ? 4 : 1);
}

static int64_t counted_bytes(const problem *p) {
    if (is_banded(p->work)) return (int64_t)bytes_of_inputs(p);
    return (int64_t)p->m * (p->k > p->n ? p->k : p->n) * (int64_t)entry_bytes(p, A);
}

int64_t usual_batch(const problem *p, int cores) {
    const bool has_slow_peer = is_banded(p->work) && p->work != TRIDIAGONAL;
    const int64_t bytes = (works[p->work].costly ? 4 : has_slow_peer ? 16 : 32) << 20;
    const int64_t each_core = bytes / counted_bytes(p) / cores;
    return cores * (each_core > 0 ? each_core : 1);
}

int64_t gpu_batch(const problem *p) { return ((INT64_C(1) << 30) - 1) / counted_bytes(p) + 1; }

void generate_input(const problem *p, operand which, int64_t index, const tla_array *to) {
    uint64_t state = (uint64_t)index * OPERAND_COUNT + which;
    if (which == B && p->work == LU_INVERSE) {  // for a peer that solves with the identity
        FOR_ENTRIES (*to, m, i, j) dense_set(to, m, i, j, i == j);
    } else {
        fill_random(to, which == A ? works[p->work].kind : UNIFORM, &state);
    }
}
