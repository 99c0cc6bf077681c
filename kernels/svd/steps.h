// The bidiagonal method and the polar decomposition, with a launch for each stage. routines.c puts them in order. All
// that one leaves for the next is in the work array, but for the few reals of SVD_STATE.

// What TLA(svd) has in its variables.
typedef struct {
    tla_matrix a, u, v, left;
    tla_real_matrix s;
    int wanted;
    TLA_GLOBAL tla_entry *work;  // from the tall copy on
    TLA_GLOBAL tla_real *state;
    TLA(tall_copy) tall;
    TLA(square_svd) square;
    TLA(workspace) ws;
} staged_svd;

TLA_INLINE staged_svd staged_svd_of(const tla_task *task) {
    const bool is_polar = tla_is_given(task, SVD_R);
    const int n = tla_cols_in(task, SVD_A), r = tla_min(tla_rows_in(task, SVD_A), n);
    const TLA(polar_work) own = TLA(polar_work_in)(n, svd_work(task));
    staged_svd d;
    d.a = tla_argument(task, SVD_A);
    d.u = is_polar ? own.u : tla_argument(task, SVD_U);
    d.v = is_polar ? own.v : tla_argument(task, SVD_V);
    d.s = is_polar ? own.s : tla_real_argument(task, SVD_VALUES);
    d.wanted = is_polar ? TLA_FOR_POLAR : TLA_SMALL_VALUES;
    d.work = is_polar ? own.rest : svd_work(task);
    d.state = tla_real_argument_at(task, SVD_STATE, task->slot).data;

    TLA_GLOBAL tla_entry *work = d.work;
    const bool is_loaded = task->job->mode != SVD_LOAD, has_begun = task->job->mode > SVD_BEGIN;
    d.tall = TLA(measured)(TLA(place_tall)(d.a, &work), is_loaded ? d.state[SVD_LARGEST] : 0);
    const tla_matrix unwanted = TLA(carve)(&work, n, r);
    TLA_GLOBAL tla_real *values = TLA(carve_reals)(&work, 1, r).data;
    if (d.u.data && !d.v.data) d.v = unwanted;
    d.left = d.a.rows < n ? d.v : d.u;
    d.square = TLA(top_of)(d.a, &d.tall, values, d.left, d.a.rows < n ? d.u : d.v, work);
    d.square.graded = has_begun && d.state[SVD_IS_GRADED] != 0;
    d.ws = TLA(workspace_of)(r + 1, TLA(none)(), work);
    return d;
}

TLA_INLINE void load_svd_stage(tla_team team, const staged_svd *d) {
    TLA_GLOBAL tla_entry *work = d->work;
    const TLA(tall_copy) tall = TLA(load_tall)(team, d->a, &work);
    TLA(relate_scales)(team, &tall, d->wanted);
    if (tla_rank(team) == 0) d->state[SVD_LARGEST] = tall.largest;
}

TLA_INLINE void begin_svd_stage(tla_team team, staged_svd *d) {
    TLA_WHEN (d->tall.finite) d->square.graded = TLA(is_graded_source)(team, d->a, &d->tall);
    const tla_real unit = TLA(load_bidiagonal)(team, &d->square, d->ws);
    if (tla_rank(team) == 0) {
        d->state[SVD_IS_GRADED] = d->square.graded;
        d->state[SVD_UNIT] = unit;
    }
}

// A merge has `block` parts.
TLA_INLINE void merge_svd_stage(tla_team team, const tla_task *task, const TLA_R(halving) * h) {
    const int stage = task->job->mode, level = task->job->step, parts = task->job->block, index = task->part / parts;
    const int count = TLA_R(svd_merge_of)(h, level, index, false).from.rows, part = task->part % parts;
    const tla_range rows = {tla_slice_start(part, parts, count, 0, false),
                            tla_slice_start(part + 1, parts, count, 0, false)};
    if (stage == SVD_SOLVE)
        TLA_R(solve_singular)(team, h, level, index);
    else if (stage == SVD_TURN_LEFT)
        TLA_R(turn_left)(team, h, level, index);
    else
        TLA_R(combine_side)(team, h, level, index, stage == SVD_COMBINE_LEFT, rows);
}

// Applies the block of Q's reflectors that starts at column `first`. The last block comes first.
TLA_INLINE void expand_stage(tla_team team, const tla_task *task, const staged_svd *d, int first) {
    const tla_range cols = tla_slice(task, d->left.cols);
    const tla_matrix own = TLA(columns_of)(d->left, cols.from, cols.to);
    const int r = d->left.cols, last = tla_min(first + TLA_QR_BLOCK, r), width = TLA(qr_width)(d->tall.f.a, first);
    TLA(fill)(team, TLA(rows_of)(own, r, last == r ? own.rows : r), 0, 0);
    for (int j = last - 1 - (last - 1) % width; j >= first; j -= width)
        TLA(qr_update)(team, d->tall.f, j, tla_min(j + width, r), false, own, own.rows);
}

TLA_INLINE void polar_stage(tla_team team, const tla_task *task, tla_real unit) {
    const tla_matrix r = tla_argument(task, SVD_R), h = tla_argument(task, SVD_H);
    const TLA(polar_work) own = TLA(polar_work_in)(r.rows, svd_work(task));
    const int stage = task->job->mode;
    if (stage == POLAR_SCALE)
        TLA(scale_for_h)(team, &own, r, task->job->step != 0, h.data != 0);
    else if (stage == POLAR_MIRROR)
        TLA(mirror_scaled)(team, TLA(view)(own.rest, r.rows, r.rows), unit, h);
    else
        TLA(times_v)(team, &own, stage == POLAR_H, r, tla_slice_after(task, 0, r.rows, 0, stage == POLAR_H));
}

TLA_INLINE void entry_svd_step(tla_team team, const tla_task *task) {
    const int stage = task->job->mode, step = task->job->step;
    staged_svd d = staged_svd_of(task);
    const int r = d.square.t.cols;
    const bool graded = d.square.graded, is_left = task->job->block != 0;
    const TLA(bidiagonal) b = TLA(bidiagonal_of)(d.ws, graded);
    const TLA_R(halving) h = TLA(halving_of)(d.ws, d.square.u.rows > 0, d.square.v.rows > 0);
    TLA_GLOBAL int *info = tla_integers(task, SVD_INFO);
    if (graded ? stage >= SVD_LEAVES && stage <= SVD_COMBINE_LEFT : stage == SVD_ITERATE) return;
    switch (stage) {
    case SVD_LOAD: load_svd_stage(team, &d); break;
    case SVD_QR: qr_stage(team, task, d.tall.f); break;
    case SVD_BEGIN: begin_svd_stage(team, &d); break;
    case SVD_PANEL: TLA(reduce_columns)(team, &b, step, tla_min(step + TLA_BIDIAGONAL_PANEL, r - 1), true); break;
    case SVD_UPDATE:
        TLA_WHEN (TLA(panel_width)(&b) == TLA_BIDIAGONAL_PANEL)
            TLA(apply_pairs)(team, &b, step, tla_slice(task, r - step));
        break;
    case SVD_LEAVES: TLA_R(solve_singular_leaves)(team, &h); break;
    case SVD_ITERATE: TLA_R(iterate_bidiagonal)(team, &h, step, task->job->block); break;
    case SVD_SORT:
        TLA(report)(team, info, !TLA(sort_values)(team, &d.square, d.ws, d.state[SVD_UNIT]) || !d.tall.finite);
        break;
    case SVD_VECTORS:
        TLA(deliver_side)(team, &d.square, d.ws, is_left, tla_slice(task, r), TLA_MAKE(tla_range){step, step + 1});
        break;
    case SVD_EXPAND: expand_stage(team, task, &d, step); break;
    case SVD_DELIVER: TLA(deliver_svd)(team, &d.tall, d.wanted, d.square.s, d.s, d.u, d.v); break;
    default:
        if (stage < SVD_SORT)
            merge_svd_stage(team, task, &h);
        else
            polar_stage(team, task, d.tall.unit);
    }
}
TLA_KERNEL(svd_step, 1)
