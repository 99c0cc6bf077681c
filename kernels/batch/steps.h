// Factorisations that several work-groups share, with one launch for each step.
//
// Step 0 loads the input. In each later one, all parts apply the block that the step before factored, each to its own
// columns. Part 0 takes the next block first and factors it, so that no part waits for a panel.

#ifndef TEAMLA_BATCH_STEPS_H
#define TEAMLA_BATCH_STEPS_H

// The columns [first, last) are factored and to be applied, and [last, next) are to be factored.
typedef struct {
    int first, last, next;
    tla_range own;  // this part's columns right of those
    bool finishing;
} tla_stage;

// `cost` is that of updating and factoring a block, in quarters of the cost of updating it.
TLA_INLINE tla_stage tla_stage_of(const tla_task *task, int cost, bool tapering) {
    const int n = task->job->layouts[TLA_ARG_FACTOR].cols, block = task->job->block, step = task->job->step;
    const int last = tla_min((step - 1) * block, n), next = tla_min(last + block, n);
    const tla_stage stage = {tla_max(step - 2, 0) * block, last, next,
                             tla_slice_after(task, next, step > 1 ? n : next, cost * block / 4, tapering),
                             step + 1 == tla_step_count(n, block)};
    return stage;
}

// A part's columns come in two turns: the next block, which is empty but for part 0, and its own.
TLA_INLINE tla_range tla_turn(const tla_task *task, tla_stage stage, int turn) {
    const tla_range ahead = {stage.last, task->part == 0 ? stage.next : stage.last};
    return turn ? stage.own : ahead;
}

#endif

TLA_INLINE void TLA(load_step)(tla_team team, const tla_task *task) {
    const tla_matrix a = TLA(argument)(task, TLA_ARG_A);
    const tla_range rows = tla_slice(task, a.rows);
    TLA(bring)(team, TLA(rows_of)(a, rows.from, rows.to),
               TLA(rows_of)(TLA(argument)(task, TLA_ARG_FACTOR), rows.from, rows.to));
}

TLA_INLINE void TLA(entry_lu_step)(tla_team team, const tla_task *task) {
    if (task->job->step == 0) {
        TLA(load_step)(team, task);
        return;
    }
    const TLA(lu) f = TLA(lu_in)(task, task->item);
    const tla_stage stage = tla_stage_of(task, TLA_LU_LOOKAHEAD, false);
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

// Only part 0 knows of a failure until the last step. The others go on with columns that will be cleared.
TLA_INLINE void TLA(entry_cholesky_step)(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = TLA(cholesky_in)(task, task->item);
    const tla_range rows = tla_slice(task, f.l.rows);
    if (task->job->step == 0) {
        TLA(cholesky_load)(team, TLA(argument)(task, TLA_ARG_A), task->job->mode == TLA_CHOLESKY_SYMMETRIC, f.l,
                           rows.from, rows.to);
        if (task->part == 0) TLA(report)(team, f.info, 0);
        return;
    }
    const tla_stage stage = tla_stage_of(task, TLA_CHOLESKY_LOOKAHEAD, true);
    if (stage.finishing) {
        TLA(cholesky_clear)(team, f.l, *f.info, rows.from, rows.to);
        return;
    }
    for (int turn = 0; turn < 2; turn++) {
        const tla_range cols = tla_turn(task, stage, turn);
        if (stage.last > 0) TLA(cholesky_update)(team, f.l, stage.first, stage.last, cols.from, cols.to);
        if (turn == 0 && task->part == 0 && *f.info == 0)
            TLA(report)(team, f.info, TLA(cholesky_columns)(team, f.l, cols.from, cols.to));
    }
}

TLA_INLINE void TLA(entry_qr_step)(tla_team team, const tla_task *task) {
    if (task->job->step == 0) {
        TLA(load_step)(team, task);
        return;
    }
    const TLA(qr) f = TLA(qr_in)(task, task->item);
    const tla_stage stage = tla_stage_of(task, TLA_QR_LOOKAHEAD, false);
    for (int turn = 0; turn < 2; turn++) {
        const tla_range cols = tla_turn(task, stage, turn);
        TLA(qr_apply)(team, f, stage.first, stage.last, TLA(columns_of)(f.a, cols.from, cols.to));
        if (turn == 0) TLA(qr_columns)(team, f, cols.from, cols.to);
    }
    if (stage.finishing && task->part == 0) TLA(report)(team, f.info, TLA(first_bad_diagonal)(team, f.a, false));
}
