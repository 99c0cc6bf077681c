// One step of an LU that several work-groups share, as ../steps.h describes.

TLA_INLINE void entry_lu_step(tla_team team, const tla_task *task) {
    const TLA(lu) f = lu_at(task, task->item);
    if (task->job->step == 0) {
        tla_load_step(team, task, tla_argument(task, LU_A), f.a);
        return;
    }
    const tla_stage stage = tla_stage_of(task, f.a.cols, TLA_LU_LOOKAHEAD, false);
    for (int turn = 0; turn < 2; turn++) {
        const tla_range cols = tla_turn(task, stage, turn);
        TLA(swap_rows)(team, TLA(columns_of)(f.a, cols.from, cols.to), f.piv, stage.first, stage.last, false);
        if (stage.last > 0) TLA(lu_update)(team, f.a, stage.first, stage.last, cols.from, cols.to);
        if (turn == 0) TLA(lu_columns)(team, f, cols.from, cols.to);
    }
    const tla_range left = tla_slice(task, stage.first);
    TLA(swap_rows)(team, TLA(columns_of)(f.a, left.from, left.to), f.piv, stage.first, stage.last, false);
    if (stage.finishing && task->part == 0) TLA(report)(team, f.info, TLA(first_bad_diagonal)(team, f.a, false));
}
TLA_KERNEL(lu_step, 1)
