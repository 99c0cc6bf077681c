// Every banded routine, as passes over the rows. They go a stretch at a time, so that all work on a row finds it in the
// cache:
//
//   1. Down: load A and B, factor, and substitute with L. A gradient, which solves with A', has U' here.
//   2. Up: substitute with the other triangle. Any failure is known by now, so the results leave.
//   3. Down again, for a gradient: add its terms.

TLA_INLINE tla_range TLA_CELL(stretch)(const TLA_CELL(band_system) *s, int index) {
    return TLA_MAKE(tla_range){index * TLA_STRETCH, tla_min((index + 1) * TLA_STRETCH, s->n)};
}

// The rows that a stretch is the first to touch, if each of its own touches the next `width`.
TLA_INLINE tla_range TLA_CELL(rows_ahead)(const TLA_CELL(band_system) *s, tla_range rows, int width) {
    return TLA_MAKE(tla_range){rows.from ? tla_min(rows.from + width, s->n) : 0, tla_min(rows.to + width, s->n)};
}

TLA_INLINE bool TLA_CELL(solves_with_adjoint)(const TLA_CELL(band_system) *s) {
    return (s->how & (TLA_GRADIENT | TLA_DEFINITE)) == TLA_GRADIENT;
}

TLA_INLINE void TLA_CELL(load_stretch)(tla_team team, const TLA_CELL(band_system) *s, tla_range rows) {
    const tla_range ahead = TLA_CELL(rows_ahead)(s, rows, s->below);
    const bool in_blocks = TLA_CELL(storage_of)(s) == TLA_AS_BLOCKS;
    if (s->factors && (in_blocks || s->pitch > s->below + s->above + 1)) TLA_CELL(clear_lines)(team, s, ahead);
    tla_sync();
    if (s->loads && in_blocks) TLA_CELL(load_blocks)(team, s, ahead);
    if (s->loads && !in_blocks) TLA_CELL(load_diagonals)(team, s, ahead);
    TLA_CELL(load_sides)
    (team, s, TLA_CELL(rows_ahead)(s, rows, TLA_CELL(solves_with_adjoint)(s) ? s->upper : s->below));
    tla_sync();
}

// The next four return the info. A column's substitution follows it at once, so that a CPU overlaps their divisions.

TLA_INLINE tla_mask TLA_CELL(down_with_cholesky)(tla_team team, const TLA_CELL(band_system) *s, tla_range rows,
                                                 tla_mask info) {
    for (int j = rows.from; j < rows.to; j++) {
        TLA_WHEN (s->factors) info = TLA_CELL(advance_cholesky)(team, s, j, info);
        TLA_WHEN (s->k > 0) TLA_CELL(substitute_row)(team, s, s->a, TLA_REAL_DIAGONAL, j, s->below, 1);
    }
    return info;
}

TLA_INLINE tla_mask TLA_CELL(down_with_lu)(tla_team team, const TLA_CELL(band_system) *s, tla_range rows, int *reach,
                                           tla_mask info) {
    const bool adjoint = TLA_CELL(solves_with_adjoint)(s);
    for (int j = rows.from; j < rows.to; j++) {
        TLA_WHEN (s->factors) info = TLA_CELL(advance_lu)(team, s, j, reach, info);
        TLA_WHEN (s->k > 0 && adjoint)
            TLA_CELL(substitute_row)(team, s, TLA_CELL(transposed_cells)(s->a), TLA_CONJUGATED, j, s->upper, 1);
        TLA_WHEN (s->k > 0 && !adjoint) {
            info = TLA_CELL(swap_unknowns)(team, s, j, info);
            tla_sync();
            TLA_CELL(substitute_row)(team, s, s->a, TLA_UNIT, j, s->below, 1);
        }
    }
    return info;
}

TLA_INLINE tla_mask TLA_CELL(go_up)(tla_team team, const TLA_CELL(band_system) *s, tla_range rows, tla_mask info) {
    const bool definite = (s->how & TLA_DEFINITE) != 0, adjoint = TLA_CELL(solves_with_adjoint)(s);
    TLA_WHEN (s->k > 0 && definite)
        TLA_CELL(substitute_up)(team, s, TLA_CELL(transposed_cells)(s->a), TLA_CONJUGATED | TLA_REAL_DIAGONAL, rows,
                                s->below);
    TLA_WHEN (s->k > 0 && !definite && !adjoint) TLA_CELL(substitute_up)(team, s, s->a, 0, rows, s->upper);
    for (int done = 1; done <= rows.to - rows.from && adjoint; done++) {
        TLA_CELL(collect_row)(team, s, rows.to - done);
        info = TLA_CELL(swap_unknowns)(team, s, rows.to - done, info);
    }
    if (!(s->how & TLA_GRADIENT)) TLA_CELL(store_unknowns)(team, s, rows, info != 0);
    if (s->how & TLA_KEEPS_FACTOR) TLA_CELL(store_factor)(team, s, rows, info != 0);
    tla_sync();
    return info;
}

// Takes some of tla_band_steps. `info` is that of the steps before, or of the caller's factor.
TLA_INLINE tla_mask TLA_CELL(take_steps)(tla_team team, const TLA_CELL(band_system) *s, tla_range steps,
                                         tla_mask info) {
    const int count = tla_stretches(s->n);
    int reach = steps.from && steps.from < count ? tla_min(steps.from * TLA_STRETCH + s->upper, s->n - 1) : 0;
    for (int step = steps.from; step < tla_min(steps.to, count); step++) {
        const tla_range rows = TLA_CELL(stretch)(s, step);
        TLA_CELL(load_stretch)(team, s, rows);
        TLA_WHEN (s->how & TLA_DEFINITE) info = TLA_CELL(down_with_cholesky)(team, s, rows, info);
        TLA_WHEN (!(s->how & TLA_DEFINITE)) info = TLA_CELL(down_with_lu)(team, s, rows, &reach, info);
    }
    for (int step = tla_max(steps.from, count); step < tla_min(steps.to, 2 * count); step++)
        info = TLA_CELL(go_up)(team, s, TLA_CELL(stretch)(s, 2 * count - 1 - step), info);
    for (int step = tla_max(steps.from, 2 * count); step < steps.to && s->how & TLA_GRADIENT; step++)
        TLA_CELL(add_gradients)(team, s, TLA_CELL(stretch)(s, step - 2 * count), info != 0);
    tla_sync();
    return info;
}
