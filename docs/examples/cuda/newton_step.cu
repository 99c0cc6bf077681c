#include <teamla/kernel.h>

// Each block solves one system: the residual becomes the step. The bound leaves registers for blocks of any size.
extern "C" __global__ void __launch_bounds__(1024)
    newton_step(double *jacobians, int *pivots, int *info, double *residuals, int n) {
    TLA_TEAM(team);
    const size_t i = blockIdx.x;
    const tla_lu_f64 f = {tla_view_f64(jacobians + i * n * n, n, n), pivots + i * n, info + i};
    const tla_matrix_f64 x = tla_view_f64(residuals + i * n, n, 1);
    tla_team_lu_f64(team, f, f.a);
    tla_team_lu_solve_f64(team, f, x, x);
}
