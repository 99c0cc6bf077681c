#include <teamla/kernel.h>

typedef struct {
    long offset, rows, cols, row_stride;  // as in the host's tla_extent
} extent;

// Each work-group factors and solves a system of its own size.
__kernel void solve_each(__global const extent *squares, __global const extent *columns, __global double *matrices,
                         __global double *vectors, __global int *pivots, __global int *info) {
    TLA_TEAM(team);
    const size_t i = get_group_id(0);
    const int n = (int)squares[i].rows;
    const tla_lu_f64 f = {tla_view_f64(matrices + squares[i].offset, n, n), pivots + columns[i].offset, info + i};
    const tla_matrix_f64 x = tla_view_f64(vectors + columns[i].offset, n, 1);
    tla_team_lu_f64(team, f, f.a);
    tla_team_lu_solve_f64(team, f, x, x);
}
