// LDL' and its solve's gradient with a launch for each step. host/routines/ldl.c puts them in order.

// A panel may ask for any column, so it waits for the whole update, and has one part.
TLA_INLINE void entry_ldl_step(tla_team team, const tla_task *task) {
    const TLA(ldl) f = ldl_at(task, task->item);
    const int n = f.a.cols, stage = task->job->mode;
    if (stage == LDL_LOAD) {
        TLA(ldl_load)(team, tla_argument(task, LDL_A), f.a, tla_slice_after(task, 0, n, 0, true));
    } else if (stage == LDL_PANEL) {
        TLA(ldl_factor_panel)(team, f, task->job->step, ldl_work(task));
    } else if (stage == LDL_UPDATE) {
        const tla_range done = TLA(ldl_panel_columns)(f.a, task->job->step);
        TLA(ldl_update)(team, f, done, tla_slice(task, done.from), tla_slice_after(task, done.to, n, 0, true),
                        ldl_work(task));
    } else {
        TLA(ldl_report)(team, f);
    }
}
TLA_KERNEL(ldl_step, 1)

TLA_INLINE void entry_ldl_solve_backward_step(tla_team team, const tla_task *task) {
    const TLA(ldl) f = ldl_at(task, task->item);
    const tla_matrix x = tla_argument(task, LDL_X), w = TLA(view)(ldl_work(task), x.rows, x.cols);
    const tla_range own = tla_slice(task, x.cols);
    if (TLA(ldl_failed)(team, f, false)) return;
    if (task->job->step == LDL_SUBTRACT_OUTERS)
        TLA(subtract_outers)(team, w, x, tla_argument(task, LDL_DA), tla_slice_after(task, 0, x.rows, 0, true));
    else if (own.from < own.to)
        TLA(ldl_pull_back)(team, f, tla_sliced(task, LDL_DX), TLA(columns_of)(w, own.from, own.to),
                           tla_is_given(task, LDL_DB) ? tla_sliced(task, LDL_DB) : TLA(none)());
}
TLA_KERNEL(ldl_solve_backward_step, 1)
