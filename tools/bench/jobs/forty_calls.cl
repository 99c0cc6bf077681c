// A kernel of 40 team calls, whose build times docs/kernel-api.md gives. 4 * CONDITIONS of them, up to 12, stand under
// an `if`. `reals` has space for 50 matrices, and `ints` for n + 50.
#include <teamla/kernel.h>

#ifndef CONDITIONS
#define CONDITIONS 0
#endif

#define M(i) tla_view_f64(reals + (size_t)(i)*n * n, n, n)
#define WANTED(i, which) ((which) >= CONDITIONS || ints[n + 1 + (i) + (which)] == 0)
#define TEN_CALLS(i)                                                                                           \
    tla_team_copy_f64(team, M(i), M((i) + 1));                                                                 \
    tla_team_matmul_f64(team, M(i), M((i) + 1), M((i) + 2), TLA_SET | TLA_TRANSPOSE_B);                        \
    tla_team_diag_add_f64(team, M((i) + 2), 1, tla_none_f64());                                                \
    if (WANTED(i, 0)) tla_team_cholesky_f64(team, (tla_cholesky_f64){M((i) + 3), ints}, M((i) + 2));           \
    tla_team_cho_solve_f64(team, (tla_cholesky_f64){M((i) + 3), ints}, M(i), M((i) + 4));                      \
    tla_team_lu_f64(team, (tla_lu_f64){M((i) + 5), ints + 1, ints}, M((i) + 4));                               \
    if (WANTED(i, 1)) tla_team_lu_solve_f64(team, (tla_lu_f64){M((i) + 5), ints + 1, ints}, M(i), M((i) + 6)); \
    tla_team_qr_f64(team, (tla_qr_f64){M((i) + 7), M(40).data, M(41).data, ints}, M((i) + 6));                 \
    if (WANTED(i, 2)) tla_team_upper_solve_f64(team, M((i) + 7), M(i), M((i) + 8), ints);                      \
    tla_team_norm_f64(team, M((i) + 8), M(49).data, TLA_NORM_FROBENIUS)

__kernel void forty_calls(__global double *reals, __global int *ints, int n) {
    TLA_TEAM(team);
    for (int step = 0; step < n; step++) {
        TEN_CALLS(0);
        TEN_CALLS(10);
        TEN_CALLS(20);
        TEN_CALLS(30);
        if (*M(49).data < 1e-9) break;
    }
}
