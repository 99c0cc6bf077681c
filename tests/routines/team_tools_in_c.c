// team_tools.cl as plain C, in float.
#include "team_tools.h"

#define __kernel
#define __global
#define __local
#define get_group_id(dimension) 0
#define tools tools_in_c
#define BITS 32

tools_kernel tools_in_c;

#include "team_tools.cl"

// A routine that went ahead would overrun these views' one entry.
void misfit_tools_in_c(void) {
    TLA_TEAM(team);
    float only = 0;
    int info = 0;
    const matrix square = tla_view_f32(&only, 3, 3), tall = tla_view_f32(&only, 3, 2), wide = tla_view_f32(&only, 2, 3);
    const local_matrix near = tla_view_local_f32(&only, 3, 2);
    TEAM(dot)(team, tall, wide, &only);
    TEAM(transpose)(team, tall, tall);
    TEAM(copy)(team, tall, wide);
    TEAM(copy_to_local)(team, wide, near);
    TEAM(copy_from_local)(team, near, square);
    TEAM(block_sum_to_local)(team, tall, square, near, (tla_block_sum_options_f32){0});
    TEAM(matmul_glg)(team, tall, near, square, TLA_SET);
    TEAM(matmul_lgl)(team, near, wide, near, TLA_ADD | TLA_TRANSPOSE_B);
    TEAM(lower_solve_right)(team, square, tall, tall, &info, 0);
    TEAM(upper_solve_right)(team, square, wide, tall, &info, 1);
    TEAM(tri_lower)(team, (tla_cholesky_f32){square, &info}, wide, wide);
    TEAM(qr_gram_solve)(team, (tla_qr_f32){wide, &only, &only, &info}, tall, tall);
    TEAM(qr_q)(team, (tla_qr_f32){wide, &only, &only, &info}, wide);
}
