// The kernel API from plain C, which needs the headers and libm alone.
#include <stdio.h>
#include <teamla/kernel.h>

static int solve_by_team(void) {
    TLA_TEAM(team);
    double l[] = {2, 0, 0, 1, 3, 0, 4, 5, 6}, z[] = {2, 7, 32};
    int info;
    tla_team_lower_solve_f64(team, tla_view_f64(l, 3, 3), tla_view_f64(z, 3, 1), tla_view_f64(z, 3, 1), &info);
    printf("%g %g %g\n", z[0], z[1], z[2]);
    return info;
}

static int solve_by_lane(void) {
    float a[3 * 3] = {0, 2, 0, 0, 0, 4, 5, 0, 0}, x[3] = {4, 12, 5};
    int piv[3], info;
    tla_lane_lu_f32(3, a, a, piv, &info);
    tla_lane_lu_solve_f32(3, 1, a, piv, info, x, x);
    printf("%g %g %g\n", x[0], x[1], x[2]);
    return info;
}

int main(void) { return solve_by_team() || solve_by_lane(); }
