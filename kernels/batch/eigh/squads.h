// Jacobi's method on a GPU for small matrices, several in the local memory of each work-group. A step has few
// rotations, and the square roots and divisions that plan them take a warp no longer for several matrices than for one.

TLA_INLINE void entry_jacobi_squads(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, EIGH_A), pitch = n | 1;
    tla_squad squad = tla_squad_of(team, task->lanes);
    const tla_long item = task->item + squad.index;
    squad.own.scratch_bytes = JACOBI_SQUAD_ROOM * (int)sizeof(tla_real);
    squad.own.scratch = team.scratch + squad.index * squad.own.scratch_bytes;
    tla_take_bytes(&squad.all, JACOBI_SQUADS * squad.own.scratch_bytes);

    TLA_LOCAL tla_real *memory = TLA_P(take)(&squad.own, (2 * n + 1) * pitch);
    const TLA_L(matrix) all = TLA_L(strided_view)(memory, 2 * n, n, pitch);
    const TLA_L(matrix) v = TLA_L(rows_of)(all, 0, n), m = TLA_L(rows_of)(all, n, 2 * n);
    const TLA_L(matrix) w = TLA_L(view)(TLA_L(at)(all, 2 * n, 0), n, 1);
    TLA_LOCAL int *info = (TLA_LOCAL int *)tla_take_bytes(&squad.own, sizeof(int));

    TLA_TO_LOCAL(copy)(squad.own, tla_argument_at(task, EIGH_A, item), v);
    TLA_L(eigh_jacobi)(squad, v, w, v, m, info);
    if (squad.own.rank == 0) *tla_integers_at(task, EIGH_INFO, item) = *info;
    TLA_FROM_LOCAL(copy)(squad.own, w, tla_argument_at(task, EIGH_VALUES, item));
    TLA_FROM_LOCAL(copy)(squad.own, v, tla_argument_at(task, EIGH_VECTORS, item));
}
TLA_KERNEL(jacobi_squads, tla_min(JACOBI_SQUADS, team.size))
