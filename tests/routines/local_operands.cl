// A user's kernel that keeps its operands in local arrays of its own, which it fills and empties itself.
// It solves with the lower triangle of an N x N matrix, and sums the same matrix's Gram matrix from global rows.
#ifndef PRECISE  // an OpenCL build gets the header as text before this file
#include "forms_prelude.h"
#endif

enum { N = 21 };

__kernel void solve_in_local_memory(const __global real *triangles, __global real *vectors, __global int *info,
                                    __global real *grams) {
    TLA_TEAM(team);
    __local real l[N * N], y[N], gram[N * N];
    __local int status;
    const size_t group = get_group_id(0);
    for (int i = team.rank; i < N * N; i += team.size) l[i] = triangles[group * N * N + i];
    for (int i = team.rank; i < N; i += team.size) y[i] = vectors[group * N + i];
    const PRECISE(matrix_local) z = PRECISE(view_local)(y, N, 1);
    PRECISE(team_lower_solve_local)(team, PRECISE(view_local)(l, N, N), z, z, &status);
    for (int i = team.rank; i < N; i += team.size) vectors[group * N + N - 1 - i] = y[N - 1 - i];
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): another work-item wrote it
    if (team.rank == team.size - 1) info[group] = status;

    const PRECISE(matrix) rows = PRECISE(view)(triangles + group * N * N, N, N);
    const PRECISE(block_sum_options) plain = {0, 0, 0, 0};
    PRECISE(team_block_sum_to_local)(team, rows, rows, PRECISE(view_local)(gram, N, N), plain);
    for (int i = team.rank; i < N * N; i += team.size) grams[group * N * N + i] = gram[i];
}
