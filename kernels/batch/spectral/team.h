// The gradients of eigh, the SVD and polar with a team for each matrix, or with several and a launch for each step.

TLA_INLINE TLA_GLOBAL tla_real *spectral_work(const tla_task *task) {
    return tla_argument_at(task, SPECTRAL_WORK, task->slot).data;
}

TLA_INLINE bool is_invariant(const tla_task *task) { return (task->job->mode & SPECTRAL_INVARIANT) != 0; }

// A launch takes `block` steps.
TLA_INLINE void entry_triplets_backward(tla_team team, const tla_task *task) {
    const tla_matrix s = tla_argument(task, SPECTRAL_S), u = tla_argument(task, SPECTRAL_U);
    const tla_matrix ds = tla_argument(task, SPECTRAL_DS), du = tla_argument(task, SPECTRAL_DU);
    const tla_matrix da = tla_argument(task, SPECTRAL_DA);
    const bool of_eigh = (task->job->mode & SPECTRAL_OF) == TLA_OF_EIGH, invariant = is_invariant(task);
    const TLA(triplets) g =
        of_eigh ? TLA(eigh_triplets)(s, u, ds, du, da, spectral_work(task), invariant)
                : TLA(svd_triplets)(s, u, tla_argument(task, SPECTRAL_V), ds, du, tla_argument(task, SPECTRAL_DV), da,
                                    spectral_work(task), invariant);
    const tla_range steps = {task->job->step, task->job->step + task->job->block};
    TLA(triplets_backward)(team, &g, steps, tla_slice_after(task, 0, s.rows, 0, of_eigh && steps.from == TLA_ASSEMBLE));
}
TLA_KERNEL(triplets_backward, 1)

TLA_INLINE void entry_polar_backward(tla_team team, const tla_task *task) {
    TLA(polar_backward)(team, tla_argument(task, SPECTRAL_U), tla_argument(task, SPECTRAL_V),
                        tla_argument(task, SPECTRAL_DU), tla_argument(task, SPECTRAL_DV),
                        tla_argument(task, SPECTRAL_DA), spectral_work(task), is_invariant(task));
}
TLA_KERNEL(polar_backward, 1)
