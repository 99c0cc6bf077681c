// The generalised eigenproblem's own stages in the shared shape. host/routines/eigh.c puts them in order.

TLA_INLINE void entry_generalized_step(tla_team team, const tla_task *task) {
    const TLA(pencil) p = pencil_of(task);
    const tla_range own = tla_slice(task, p.l.rows);
    const int stage = task->job->mode;
    if (stage == PENCIL_LOAD) {
        TLA(load_symmetric)(team, tla_argument(task, PENCIL_A), 0, own, TLA(half_reduced)(p));
    } else if (stage == PENCIL_RESTORE) {
        const bool has_vectors = tla_is_given(task, EIGH_VECTORS) && own.from < own.to;
        TLA(restore_pencil)(team, p.l, task->part > 0 || *tla_integers(task, PENCIL_FACTOR_INFO) == 0,
                            has_vectors ? tla_sliced(task, EIGH_VECTORS) : TLA(none)(), tla_integers(task, EIGH_INFO));
    } else {
        TLA(reduce_side)(team, p, stage == PENCIL_FROM_RIGHT, own);
    }
}
TLA_KERNEL(generalized_step, 1)
