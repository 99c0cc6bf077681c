// Jacobi's method on a GPU for small matrices, several in the local memory of each work-group. A step has few
// rotations, and the square roots and divisions that plan them take a warp no longer for several matrices than for one.
#ifndef TEAMLA_EIGH_KERNEL_SUBTEAMS_H
#define TEAMLA_EIGH_KERNEL_SUBTEAMS_H

typedef struct {
    tla_team team;  // the subteam
    tla_long item;
    TLA_L(matrix) v;
    TLA_LOCAL tla_real *w;
    TLA_LOCAL int *info;
    TLA_LOCAL tla_entry *spare;  // n x n
} local_eigenpairs;

// Those of this work-item's subteam's matrix.
TLA_INLINE local_eigenpairs eigh_by_subteams(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, EIGH_A), pitch = n | 1;
    tla_subteam subteam = tla_subteam_of(team, task->lanes);
    const tla_long item = task->item + subteam.index;
    subteam.own.scratch_bytes = JACOBI_SUBTEAM_SCRATCH * (int)sizeof(tla_entry);
    subteam.own.scratch = team.scratch + subteam.index * subteam.own.scratch_bytes;
    tla_take_bytes(&subteam.all, JACOBI_SUBTEAMS * subteam.own.scratch_bytes);

    TLA_LOCAL tla_entry *memory = TLA_P(take)(&subteam.own, (2 * n + 1) * pitch);
    const TLA_L(matrix) all = TLA_L(strided_view)(memory, 2 * n, n, pitch);
    const TLA_L(matrix) v = TLA_L(rows_of)(all, 0, n), m = TLA_L(rows_of)(all, n, 2 * n);
    const TLA_RL(matrix) w = TLA_RL(view)((TLA_LOCAL tla_real *)TLA_L(at)(all, 2 * n, 0), n, 1);
    TLA_LOCAL int *info = (TLA_LOCAL int *)tla_take_bytes(&subteam.own, sizeof(int));

    TLA_TO_LOCAL(copy)(subteam.own, tla_argument_at(task, EIGH_A, item), v);
    TLA_L(eigh_jacobi)(subteam, v, w, v, m, info);
    const local_eigenpairs found = {subteam.own, item, v, w.data, info, m.data};
    return found;
}

#endif
