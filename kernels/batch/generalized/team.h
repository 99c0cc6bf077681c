// The generalised eigenproblem with a team for each pair of matrices.

TLA_INLINE TLA(pencil) pencil_of(const tla_task *task) {
    const TLA(pencil) p = {tla_argument_at(task, PENCIL_FACTOR, task->slot), tla_argument_at(task, EIGH_A, task->slot),
                           tla_argument_at(task, EIGH_WORK, task->slot).data};
    return p;
}

// Unwanted vectors take the reduced matrix's place.
TLA_INLINE void entry_generalized_jacobi(tla_team team, const tla_task *task) {
    const TLA(pencil) p = pencil_of(task);
    TLA(generalized_jacobi)(
        team, p, tla_argument(task, PENCIL_A), tla_argument(task, PENCIL_B), tla_argument(task, EIGH_VALUES),
        tla_is_given(task, EIGH_VECTORS) ? tla_argument(task, EIGH_VECTORS) : p.c, tla_integers(task, EIGH_INFO));
}
TLA_KERNEL(generalized_jacobi, 1)

TLA_INLINE void entry_generalized_divide(tla_team team, const tla_task *task) {
    TLA(generalized_divide)(team, pencil_of(task), tla_argument(task, PENCIL_A), tla_argument(task, PENCIL_B),
                            tla_argument(task, EIGH_VALUES), tla_argument(task, EIGH_VECTORS),
                            tla_integers(task, EIGH_INFO));
}
TLA_KERNEL(generalized_divide, 1)
