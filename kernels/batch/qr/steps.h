// One step of a QR that several work-groups share, as ../steps.h describes. Step 0 goes by columns, to balance them.

TLA_INLINE void entry_qr_step(tla_team team, const tla_task *task) {
    const TLA(qr) f = qr_at(task, task->item);
    if (task->job->step == 0) {
        const tla_matrix own = tla_sliced(task, QR_FACTOR);
        TLA(bring)(team, tla_sliced(task, QR_A), own);
        TLA(balance)(team, own, f.work + tla_slice(task, f.a.cols).from);
        return;
    }
    const tla_stage stage = tla_stage_of(task, f.a.cols, TLA_QR_LOOKAHEAD, false);
    for (int turn = 0; turn < 2; turn++) {
        const tla_range cols = tla_turn(task, stage, turn);
        TLA(qr_apply)(team, f, stage.first, stage.last, TLA(columns_of)(f.a, cols.from, cols.to), f.a.rows);
        if (turn == 0) TLA(qr_columns)(team, f, cols.from, cols.to);
    }
    if (stage.finishing && task->part == 0) TLA(qr_finish)(team, f, stays_balanced(task));
}
TLA_KERNEL(qr_step, 1)
