// The eigensolvers with a team for each matrix.

TLA_INLINE TLA_GLOBAL tla_real *eigh_work(const tla_task *task) {
    return tla_argument_at(task, EIGH_WORK, task->slot).data;
}

TLA_INLINE tla_matrix jacobi_vectors(const tla_task *task) {
    return tla_is_given(task, EIGH_VECTORS) ? tla_argument(task, EIGH_VECTORS)
                                            : tla_argument_at(task, EIGH_UNWANTED_VECTORS, task->slot);
}

TLA_INLINE void entry_jacobi(tla_team team, const tla_task *task) {
    const tla_matrix a = tla_argument(task, EIGH_A);
    TLA(eigh_jacobi)(tla_one_squad(team), a, tla_argument(task, EIGH_VALUES), jacobi_vectors(task),
                     TLA(view)(eigh_work(task), a.rows, a.rows), tla_integers(task, EIGH_INFO));
}
TLA_KERNEL(jacobi, 1)

TLA_INLINE void entry_divide(tla_team team, const tla_task *task) {
    TLA(eigh_divide)(team, tla_argument(task, EIGH_A), tla_argument(task, EIGH_VALUES),
                     tla_argument(task, EIGH_VECTORS), eigh_work(task), tla_integers(task, EIGH_INFO));
}
TLA_KERNEL(divide, 1)
