#include <teamla/kernel.h>

// Each work-group solves one system: the residual becomes the step.
__kernel void newton_step(__global double *jacobians, __global int *pivots, __global int *info,
                          __global double *residuals, int n) {
    TLA_TEAM(team);
    const size_t i = get_group_id(0);
    const tla_lu_f64 f = {tla_view_f64(jacobians + i * n * n, n, n), pivots + i * n, info + i};
    const tla_matrix_f64 x = tla_view_f64(residuals + i * n, n, 1);
    tla_team_lu_f64(team, f, f.a);
    tla_team_lu_solve_f64(team, f, x, x);
}
