// riccati.h's recursion, with a team for each regulator.
#include <teamla/kernel.h>

#ifndef JOBS_RICCATI_H  // the host pastes it in
#include "riccati.h"
#endif

__kernel void riccati(__global regulator *all, __global double *work, __global int *infos) {
    TLA_TEAM(team);
    __global regulator *own = all + get_group_id(0);
    work += get_group_id(0) * 2 * STATES * STATES;
    const tla_matrix_f64 a = tla_view_f64(own->a, STATES, STATES), b = tla_view_f64(own->b, STATES, CONTROLS);
    const tla_matrix_f64 p = tla_view_f64(own->p, STATES, STATES), pa = tla_view_f64(work, STATES, STATES);
    const tla_matrix_f64 pb = tla_view_f64(work + STATES * STATES, STATES, CONTROLS);
    const tla_matrix_f64 s = tla_view_f64(pb.data + STATES * CONTROLS, CONTROLS, STATES), ones = tla_none_f64();
    const tla_cholesky_f64 f = {tla_view_f64(s.data + STATES * CONTROLS, CONTROLS, CONTROLS), infos + get_group_id(0)};
    tla_team_combine_f64(team, 0, ones, 0, p);
    tla_team_diag_add_f64(team, p, 1, ones);
    for (int step = 0; step < HORIZON; step++) {
        tla_team_matmul_f64(team, p, a, pa, TLA_SET);
        tla_team_matmul_f64(team, p, b, pb, TLA_SET);
        tla_team_matmul_f64(team, b, pb, f.l, TLA_SET | TLA_TRANSPOSE_A);
        tla_team_matmul_f64(team, b, pa, s, TLA_SET | TLA_TRANSPOSE_A);
        tla_team_diag_add_f64(team, f.l, 1, ones);
        tla_team_cholesky_lower_f64(team, f, f.l);
        tla_team_tri_lower_f64(team, f, s, s);
        tla_team_matmul_f64(team, a, pa, p, TLA_SET | TLA_TRANSPOSE_A);
        tla_team_matmul_f64(team, s, s, p, TLA_SUBTRACT | TLA_TRANSPOSE_A);
        tla_team_diag_add_f64(team, p, 1, ones);
    }
}
