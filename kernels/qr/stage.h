// A step after the first of a QR that several work-groups share, as ../batch/steps.h describes.
#ifndef TEAMLA_QR_STAGE_H
#define TEAMLA_QR_STAGE_H

// Returns whether it is the last.
TLA_INLINE bool qr_stage(tla_team team, const tla_task *task, TLA(qr) f) {
    const tla_stage stage = tla_stage_of(task, f.a.cols, TLA_QR_LOOKAHEAD, false);
    for (int pass = 0; pass < 2; pass++) {
        const tla_range cols = tla_columns_of_pass(task, stage, pass);
        TLA(qr_apply)(team, f, stage.first, stage.last, TLA(columns_of)(f.a, cols.from, cols.to), f.a.rows);
        if (pass == 0) TLA(qr_columns)(team, f, cols.from, cols.to);
    }
    return stage.finishing;
}

#endif
