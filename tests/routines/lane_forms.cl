// The workloads through the kernel API's one-thread forms. A work-item copies its slab to private memory and back,
// guard words and all. This is both OpenCL C and, through plain_c.c, C.
#ifndef PRECISE  // an OpenCL build gets the headers as text before this file
#include "forms_prelude.h"
#include "operands.h"
#endif

#define LANE(name) PRECISE(lane_##name)
#define R(operand) (reals + layout->place[operand].offset)
#define I(operand) (integers + layout->place[operand].offset)

HELPER void run(int family, const __global slab_layout *layout, real *reals, int *integers) {
    const int m = layout->place[TALL].rows, n = layout->place[TALL].cols, k = layout->place[TALL_B].cols;
    const LANE(block_sum_options) plain = {0, 0, 0, 0}, options = {R(WEIGHTS), I(PICKS), layout->place[PICKS].rows, 1};
    const LANE(block_sum_options) weighted = {R(WEIGHTS), 0, 0, 1};
    switch (family) {
    case LU:
        LANE(lu)(n, R(GENERAL), R(FACTOR), I(PIVOTS), I(INFO));
        LANE(lu_solve)(n, k, R(FACTOR), I(PIVOTS), *I(INFO), R(SQUARE_B), R(COLUMNS));
        LANE(lu_solve_t)(n, k, R(FACTOR), I(PIVOTS), *I(INFO), R(SQUARE_B), R(COLUMNS_2));
        LANE(lu_inverse)(n, R(FACTOR), I(PIVOTS), *I(INFO), R(INVERSE));
        LANE(lu_det)(n, R(FACTOR), I(PIVOTS), *I(INFO), R(DETERMINANT));
        LANE(lu_logdet)(n, R(FACTOR), I(PIVOTS), *I(INFO), R(SIGN), R(LOGARITHM));
        break;
    case CHOLESKY:
        LANE(cholesky)(n, R(DEFINITE), R(FACTOR), I(INFO));
        LANE(cholesky_lower)(n, R(FACTOR_2), R(FACTOR_2), I(INFO_2));
        LANE(cholesky_from)(n, R(DEFINITE), R(FACTOR_3), I(INFO_3));
        LANE(cho_solve)(n, k, R(FACTOR), *I(INFO), R(SQUARE_B), R(COLUMNS));
        LANE(tri_lower)(n, k, R(FACTOR), *I(INFO), R(SQUARE_B), R(COLUMNS_2));
        LANE(tri_upper_t)(n, k, R(FACTOR), *I(INFO), R(SQUARE_B), R(COLUMNS_3));
        LANE(cho_logdet)(n, R(FACTOR), *I(INFO), R(LOGARITHM));
        break;
    case TRIANGLES:
        LANE(lower_solve)(n, k, R(DEFINITE), R(SQUARE_B), R(COLUMNS), I(INFO));
        LANE(upper_solve)(n, k, R(DEFINITE), R(COLUMNS_2), R(COLUMNS_2), I(INFO_2));
        break;
    case JACOBI: LANE(eigh)(n, R(GENERAL), R(EIGENVALUES), R(EIGENVECTORS), R(WORK), I(INFO)); break;
    default:
        LANE(block_sum)(m, n, k, R(TALL), R(TALL_B), R(COLUMNS_2), weighted);
        LANE(block_sum)(m, n, n, R(TALL), R(TALL), R(SQUARE), plain);
        LANE(block_sum)(m, n, k, R(TALL), R(TALL_B), R(COLUMNS), options);
    }
}

__kernel void KERNEL(int family, const __global slab_layout *layout, __global void *all_reals,
                     __global int *all_integers, __local void *local_reals, __local void *local_integers) {
    __global real *own_reals = (__global real *)all_reals + get_global_id(0) * (size_t)layout->reals;
    __global int *own_integers = all_integers + get_global_id(0) * (size_t)layout->integers;
    (void)local_reals, (void)local_integers;
    real reals[MOST_LANE_REALS];
    int integers[MOST_LANE_INTEGERS];
    for (int i = 0; i < layout->reals; i++) reals[i] = own_reals[i];
    for (int i = 0; i < layout->integers; i++) integers[i] = own_integers[i];
    run(family, layout, reals, integers);
    for (int i = 0; i < layout->reals; i++) own_reals[i] = reals[i];
    for (int i = 0; i < layout->integers; i++) own_integers[i] = integers[i];
}
