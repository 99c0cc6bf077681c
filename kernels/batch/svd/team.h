// The SVD with a team for each matrix.

TLA_INLINE TLA_GLOBAL tla_real *svd_work(const tla_task *task) {
    return tla_argument_at(task, SVD_WORK, task->slot).data;
}

TLA_INLINE void entry_svd(tla_team team, const tla_task *task) {
    TLA(svd)(team, tla_argument(task, SVD_A), TLA_SMALL_VALUES, tla_argument(task, SVD_VALUES),
             tla_argument(task, SVD_U), tla_argument(task, SVD_V), svd_work(task), tla_integers(task, SVD_INFO),
             task->job->mode);
}
TLA_KERNEL(svd, 1)

TLA_INLINE void entry_polar(tla_team team, const tla_task *task) {
    TLA(polar)(team, tla_argument(task, SVD_A), tla_argument(task, SVD_R), tla_argument(task, SVD_H), svd_work(task),
               tla_integers(task, SVD_INFO), task->job->mode != 0);
}
TLA_KERNEL(polar, 1)

TLA_INLINE void entry_min_norm(tla_team team, const tla_task *task) {
    TLA(lstsq_min_norm)(team, tla_argument(task, SVD_A), tla_argument(task, SVD_B), tla_scale_of(task),
                        tla_argument(task, SVD_X), tla_integers(task, SVD_RANK), svd_work(task),
                        tla_integers(task, SVD_INFO));
}
TLA_KERNEL(min_norm, 1)
