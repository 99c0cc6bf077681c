// The team routines that the registry has no place for, since they have no host call. A and B are m x n, and T is
// n x n. This is both OpenCL C and, through team_tools_in_c.c, C.
#ifndef TEAMLA_TEST_TEAM_TOOLS_H  // an OpenCL build gets the headers as text before this file
#include "team_tools.h"
#endif
#ifndef PRECISE
#include "forms_prelude.h"
#endif

#define TEAM(name) PRECISE(team_##name)
typedef PRECISE(matrix) matrix;
typedef PRECISE(matrix_local) local_matrix;

HELPER matrix matrix_in(const __global void *all, int index, int rows, int cols) {
    return PRECISE(view)((const __global real *)all + (size_t)(index * rows * cols), rows, cols);
}

HELPER matrix corner_of(matrix x, int rows, int cols, bool transposed) {
    return PRECISE(block)(x, 0, 0, transposed ? cols : rows, transposed ? rows : cols);
}

HELPER local_matrix local_copy(tla_team team, matrix x, __local real *entries) {
    const local_matrix copy = PRECISE(strided_view_local)(entries, x.rows, x.cols, LOCAL_SIDE);
    TEAM(copy_to_local)(team, x, copy);
    return copy;
}

// NVIDIA's driver 535 would miscompile an array of these.
#define RESULT(i) matrix_in(all_results, (i)*job->batch + item, m, n)
#define Z(i) RESULT(FIRST_SOLVE + (i))
#define C(i) corner_of(RESULT(FIRST_PRODUCT + (i)), job->rows, job->cols, false)

__kernel void tools(const __global tools_job *job, const __global void *all_a, const __global void *all_b,
                    const __global void *all_t, __global void *all_totals, __global void *all_results,
                    __global int *all_infos, int first) {
    TLA_TEAM(team);
    TLA_SHARED real scratch[3][LOCAL_SIDE * LOCAL_SIDE];
    const int item = first + (int)get_group_id(0), m = job->m, n = job->n, how = job->how;
    const matrix a = matrix_in(all_a, item, m, n), b = matrix_in(all_b, item, m, n), t = matrix_in(all_t, item, n, n);

    __global real *totals = matrix_in(all_totals, item, TOTALS, 1).data;
    TEAM(sum)(team, a, totals + SUM);
    TEAM(dot)(team, a, b, totals + DOT);
    TEAM(norm)(team, a, totals + LARGEST, TLA_NORM_MAX);

    TEAM(combine)(team, (real)0.3, a, -1.5f, RESULT(COMBINED));
    TEAM(combine)(team, (real)0.3, a, 0, RESULT(SCALED));
    TEAM(combine)(team, 7, PRECISE(none)(), 0, RESULT(FILLED));
    TEAM(transpose)(team, a, PRECISE(view)(RESULT(TRANSPOSED).data, n, m));

    __global int *infos = all_infos + (size_t)item * 4;
    TEAM(lower_solve_right)(team, t, b, Z(0), infos, 0);
    TEAM(lower_solve_right)(team, t, Z(1), Z(1), infos + 1, 1);
    TEAM(upper_solve_right)(team, t, Z(2), Z(2), infos + 2, 0);
    TEAM(upper_solve_right)(team, t, b, Z(3), infos + 3, 1);

    const matrix left = corner_of(a, job->rows, job->terms, (how & TLA_TRANSPOSE_A) != 0);
    const matrix right = corner_of(t, job->terms, job->cols, (how & TLA_TRANSPOSE_B) != 0);
    const local_matrix near_left = local_copy(team, left, scratch[0]), near_right = local_copy(team, right, scratch[1]);
    TEAM(matmul_glg)(team, left, near_right, C(0), how);
    TEAM(matmul_lgg)(team, near_left, right, C(1), how);
    TEAM(matmul_llg)(team, near_left, near_right, C(2), how);
    const local_matrix near = local_copy(team, C(3), scratch[2]);
    TEAM(matmul_ggl)(team, left, right, near, how);
    TEAM(copy_from_local)(team, near, C(3));
    TEAM(copy_to_local)(team, C(4), near);
    TEAM(matmul_gll)(team, left, near_right, near, how);
    TEAM(copy_from_local)(team, near, C(4));
    TEAM(copy_to_local)(team, C(5), near);
    TEAM(matmul_lgl)(team, near_left, right, near, how);
    TEAM(copy_from_local)(team, near, C(5));
}
