#include <teamla/kernel.h>

// Each work-group factors and solves a system of its own size. The matrices lie one after another, as do the vectors.
__kernel void solve_each(__global const int *first_entry, __global const int *first_row, __global double *matrices,
                         __global double *vectors, __global int *pivots, __global int *info) {
    TLA_TEAM(team);
    const size_t i = get_group_id(0);
    const int n = first_row[i + 1] - first_row[i];
    const tla_lu_f64 f = {tla_view_f64(matrices + first_entry[i], n, n), pivots + first_row[i], info + i};
    const tla_matrix_f64 x = tla_view_f64(vectors + first_row[i], n, 1);
    tla_team_lu_f64(team, f, f.a);
    tla_team_lu_solve_f64(team, f, x, x);
}
