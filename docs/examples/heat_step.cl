#include <teamla/kernel.h>

enum { ROWS = 90, COLS = 64 };  // the points inside a plate, whose edges stay at 0

// to = u + r times u's second difference, down the columns or across the rows.
void diffuse(tla_team team, tla_matrix_f64 u, double r, int down, int across, tla_matrix_f64 to) {
    for (int point = team.rank; point < ROWS * COLS; point += team.size) {
        const int i = point / COLS, j = point % COLS;
        const double before = i >= down && j >= across ? *tla_at_f64(u, i - down, j - across) : 0;
        const double after = i + down < ROWS && j + across < COLS ? *tla_at_f64(u, i + down, j + across) : 0;
        *tla_at_f64(to, i, j) = (1 - 2 * r) * *tla_at_f64(u, i, j) + r * (before + after);
    }
    tla_barrier();
}

// A step of the heat equation by Peaceman and Rachford's ADI, with a work-group for each plate. Each half of it is
// explicit along one axis and implicit along the other. `stencil` is (-r, 1 + 2r), where r = diffusivity dt / 2h^2.
__kernel void heat_step(__global double *plates, const __global double *stencil, __global double *halves,
                        __global double *work, __global int *infos) {
    TLA_TEAM(team);
    const size_t plate = get_group_id(0);
    const tla_matrix_f64 u = tla_view_f64(plates + plate * ROWS * COLS, ROWS, COLS);
    const tla_matrix_f64 halfway = tla_view_f64(halves + plate * ROWS * COLS, ROWS, COLS);
    const double r = -stencil[0];

    // The plate's columns are the right-hand sides of one system. A stride of 0 repeats a coefficient.
    const tla_matrix_f64 beside = tla_strided_view_f64(stencil, ROWS - 1, 1, 0);
    const tla_matrix_f64 diagonal = tla_strided_view_f64(stencil + 1, ROWS, 1, 0);
    diffuse(team, u, r, 0, 1, halfway);
    tla_team_solve_tridiagonal_f64(team, beside, diagonal, beside, halfway, halfway, infos + plate,
                                   work + plate * TLA_TRIDIAGONAL_WORK_SIZE(ROWS));

    // Each of its rows is a system in a vector lane. The matrix is diagonally dominant, so none fails.
    tla_real_wide_f64 sides[COLS], middle[COLS], row[COLS], scratch[TLA_LANE_TRIDIAGONAL_WORK_SIZE(COLS)];
    for (int j = 0; j < COLS; j++) sides[j] = stencil[0], middle[j] = stencil[1];
    diffuse(team, halfway, r, 1, 0, u);
    for (int first = team.rank * TLA_WIDTH_F64; first < ROWS; first += team.size * TLA_WIDTH_F64) {
        tla_int_wide_f64 info;
        tla_load_wide_f64(u, first, row);
        tla_lane_solve_tridiagonal_wide_f64(COLS, 1, sides, middle, sides, row, row, &info, scratch);
        tla_store_wide_f64(u, first, row);
    }
}
