#include <teamla/kernel.h>

// NOLINTBEGIN(readability-non-const-parameter): the factor is written through these pointers
__kernel void newton_step(__global double *jacobians, __global int *pivots, __global int *info,
                          __global double *residuals, int n) {
    TLA_TEAM(team);  // team.rank from get_local_id, team.size from get_local_size, and the team's local memory
    const size_t i = get_group_id(0);
    const tla_lu_f64 f = {tla_view_f64(jacobians + i * n * n, n, n), pivots + i * n, info + i};
    const tla_matrix_f64 x = tla_view_f64(residuals + i * n, n, 1);
    tla_team_lu_f64(team, f, f.a);
    tla_team_lu_solve_f64(team, f, x, x);
}
// NOLINTEND(readability-non-const-parameter)
