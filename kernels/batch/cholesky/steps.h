// One step of a Cholesky factorisation that several work-groups share, as ../steps.h describes.

// Only part 0 knows of a failure until the last step. The others go on with columns that will be cleared.
TLA_INLINE void entry_cholesky_step(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    const tla_range rows = tla_slice(task, f.l.rows);
    if (task->job->step == 0) {
        const bool symmetrize = task->job->mode == CHOLESKY_SYMMETRIC;
        if (!load_by_columns(task, symmetrize, f.l, rows))
            TLA(cholesky_load)(team, tla_argument(task, CHOLESKY_A), symmetrize, f.l, rows.from, rows.to);
        if (task->part == 0) TLA(report)(team, f.info, 0);
        return;
    }
    const tla_stage stage = tla_stage_of(task, f.l.cols, TLA_CHOLESKY_LOOKAHEAD, true);
    if (stage.finishing) {
        finish_rows(team, task, f.l, *f.info, rows);
        return;
    }
    for (int turn = 0; turn < 2; turn++) {
        const tla_range cols = tla_turn(task, stage, turn);
        TLA(cholesky_update)(team, f.l, stage.first, stage.last, cols.from, cols.to);
        if (turn == 0 && task->part == 0 && *f.info == 0)
            TLA(report)(team, f.info, TLA(cholesky_columns)(team, f.l, cols.from, cols.to));
    }
}
TLA_KERNEL(cholesky_step, 1)
