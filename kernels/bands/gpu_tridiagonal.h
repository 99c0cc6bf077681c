// Solves many tridiagonal systems in the GPU profile, one in each work-item, by tiles of rows in local memory.
//
// Memory bounds this, and storing U would move 13 entries for each row, where the operands have 5. So the sweep down
// saves only the equation that it holds before each tile, and the sweep up eliminates the tile again. That moves 9.
//
// Memory also comes in whole sectors, and no cache keeps a partly used one for each system until its next tile. So a
// contiguous system moves by windows that start where its own sectors do, and local memory is a ring of rows that is a
// sector longer than a tile.

enum {
    TLA_SECTOR_ROWS = TLA_SECTOR_BYTES / TLA_ENTRY_BYTES,
    TLA_SWEPT_ROWS = TLA_SWEPT_BYTES / TLA_ENTRY_BYTES,
    TLA_RING_ROWS = TLA_SWEPT_ROWS + TLA_SECTOR_ROWS
};

// Each system has a ring for each part of the rows' equations. On the way up, a row gives way to the pivot that its
// step finishes, and then that pivot's side to the row's unknown. An odd pitch avoids bank conflicts.
enum { TLA_FIRSTS, TLA_SECONDS, TLA_THIRDS, TLA_RIGHT_SIDES, TLA_RINGS };
enum { TLA_RINGS_PITCH = TLA_RINGS * TLA_RING_ROWS + 1 };

// A work-item moves a run of entries at once. Of interleaved systems, those are rows of one. Of others, they are one
// row of systems so far apart that their sectors start in the same rows.
enum { TLA_RUN_LENGTH = 8, TLA_SYSTEMS_APART = TLA_SWEPT_SYSTEMS / TLA_RUN_LENGTH };

typedef struct {
    TLA_LOCAL tla_entry *rings;
    int n, col;  // of B and X
    int rows;    // of a tile
    int slack;   // the rings' further rows: a sector, or none if the windows are the tiles
    int interleaved;
    int row, place;  // the tile's first row, which may be negative, and its place in the rings
} tla_band_sweep;

typedef struct {
    TLA_GLOBAL tla_entry *in_global;
    tla_long global_step;
    TLA_LOCAL tla_entry *in_local;
    int local_step, count;
} tla_band_run;

TLA_INLINE int tla_swept_systems(tla_team team) {
    return tla_min(tla_min(team.size, TLA_SWEPT_SYSTEMS), TLA_P(capacity)(team) / TLA_RINGS_PITCH);
}

// The place of a row that is at most a ring's length from the tile's first.
TLA_INLINE int tla_place_in_rings(tla_band_sweep sweep, int row) {
    const int length = sweep.rows + sweep.slack, place = sweep.place + row - sweep.row;
    return place < 0 ? place + length : place >= length ? place - length : place;
}

TLA_INLINE tla_band_sweep tla_moved_by(tla_band_sweep sweep, int rows) {
    sweep.place = tla_place_in_rings(sweep, sweep.row + rows);
    sweep.row += rows;
    return sweep;
}

// Moving the windows

TLA_INLINE TLA_GLOBAL tla_entry *tla_in_row(const tla_task *task, tla_band_sweep sweep, int arg, int system, int row) {
    const tla_layout *layout = &task->job->layouts[arg];
    const tla_long col = arg == BAND_B || arg == BAND_X ? sweep.col : 0;
    return (TLA_GLOBAL tla_entry *)task->buffers[arg] + tla_offset_of(task, arg, task->item + system) +
           (row - (arg == BAND_BELOW)) * layout->row_stride + col * layout->col_stride;
}

// A window's runs form a rectangle, along whose rows their entries are neighbours in memory.
TLA_INLINE int tla_runs_down(tla_band_sweep sweep) {
    return sweep.interleaved ? tla_ceil_div(sweep.rows, TLA_RUN_LENGTH) : TLA_SYSTEMS_APART;
}

TLA_INLINE int tla_runs_across(const tla_task *task, tla_band_sweep sweep) {
    return sweep.interleaved ? task->lanes : sweep.rows;
}

// Run (i, j) of the window that starts with the first whole sector from the tile's row `shift` on. X shares B's ring,
// and so B's windows.
TLA_INLINE tla_band_run tla_run_of_window(const tla_task *task, tla_band_sweep sweep, int shift, int arg, int ring,
                                          int i, int j) {
    const tla_layout *layout = &task->job->layouts[arg];
    const int top = arg == BAND_BELOW, bottom = sweep.n - (arg == BAND_ABOVE);
    int system = j, row = tla_max(sweep.row + i * TLA_RUN_LENGTH, top);
    int count = tla_min(sweep.row + (i + 1) * TLA_RUN_LENGTH, bottom) - row;
    if (!sweep.interleaved) {
        const size_t address = (size_t)tla_in_row(task, sweep, arg == BAND_X ? BAND_B : arg, i, sweep.row);
        const int to_sector = (int)(-address % TLA_SECTOR_BYTES / TLA_ENTRY_BYTES);
        system = i;
        row = sweep.row + shift + (sweep.slack ? to_sector : 0) + j;
        count = row >= top && row < bottom ? tla_ceil_div(task->lanes - system, TLA_SYSTEMS_APART) : 0;
    }
    return TLA_MAKE(tla_band_run){
        tla_in_row(task, sweep, arg, system, row),
        sweep.interleaved ? layout->row_stride : TLA_SYSTEMS_APART * layout->batch_stride,
        sweep.rings + (system * TLA_RINGS_PITCH + ring * TLA_RING_ROWS + tla_place_in_rings(sweep, row)),
        sweep.interleaved ? 1 : TLA_SYSTEMS_APART * TLA_RINGS_PITCH, count};
}

TLA_INLINE void tla_load_run(tla_band_run run, tla_entry *entries) {
    TLA_UNROLL
    for (int i = 0; i < TLA_RUN_LENGTH; i++, run.in_global += run.global_step)
        entries[i] = i < run.count ? *run.in_global : tla_splat(0);
}

TLA_INLINE void tla_stage_run(tla_band_run run, const tla_entry *entries) {
    TLA_UNROLL
    for (int i = 0; i < TLA_RUN_LENGTH; i++)
        if (i < run.count) run.in_local[i * run.local_step] = entries[i];
}

TLA_INLINE void tla_read_windows(tla_team team, const tla_task *task, tla_band_sweep sweep, int shift) {
    const int across = tla_runs_across(task, sweep);
    const tla_spread s = tla_spread_over(team, across, 1);
    for (int i = s.row; i < tla_runs_down(sweep); i += s.row_step)
        for (int j = s.col; j < across; j += s.col_step) {
            const tla_band_run below = tla_run_of_window(task, sweep, shift, BAND_BELOW, TLA_FIRSTS, i, j),
                               diagonal = tla_run_of_window(task, sweep, shift, BAND_MAIN, TLA_SECONDS, i, j),
                               above = tla_run_of_window(task, sweep, shift, BAND_ABOVE, TLA_THIRDS, i, j),
                               b = tla_run_of_window(task, sweep, shift, BAND_B, TLA_RIGHT_SIDES, i, j);
            tla_entry entries[TLA_RINGS][TLA_RUN_LENGTH];  // all loads wait together
            tla_load_run(below, entries[TLA_FIRSTS]);
            tla_load_run(diagonal, entries[TLA_SECONDS]);
            tla_load_run(above, entries[TLA_THIRDS]);
            tla_load_run(b, entries[TLA_RIGHT_SIDES]);
            tla_stage_run(below, entries[TLA_FIRSTS]);
            tla_stage_run(diagonal, entries[TLA_SECONDS]);
            tla_stage_run(above, entries[TLA_THIRDS]);
            tla_stage_run(b, entries[TLA_RIGHT_SIDES]);
        }
    tla_sync();
}

TLA_INLINE void tla_write_window(tla_team team, const tla_task *task, tla_band_sweep sweep) {
    const int across = tla_runs_across(task, sweep);
    const tla_spread s = tla_spread_over(team, across, 1);
    for (int i = s.row; i < tla_runs_down(sweep); i += s.row_step)
        for (int j = s.col; j < across; j += s.col_step) {
            tla_band_run x = tla_run_of_window(task, sweep, 0, BAND_X, TLA_RIGHT_SIDES, i, j);
            tla_entry entries[TLA_RUN_LENGTH];
            TLA_UNROLL
            for (int k = 0; k < TLA_RUN_LENGTH; k++)
                entries[k] = k < x.count ? x.in_local[k * x.local_step] : tla_splat(0);
            TLA_UNROLL
            for (int k = 0; k < TLA_RUN_LENGTH; k++, x.in_global += x.global_step)
                if (k < x.count) *x.in_global = entries[k];
        }
    tla_sync();
}

// A work-item's own system

typedef struct {
    TLA_V(equation) held;
    tla_entry x_next, x_after;
    int info;
} tla_band_system;

TLA_INLINE TLA_LOCAL tla_entry *tla_own_row(tla_team team, tla_band_sweep sweep, int row) {
    return sweep.rings + (team.rank * TLA_RINGS_PITCH + tla_place_in_rings(sweep, row));
}

TLA_INLINE TLA_V(equation) tla_equation_at(const TLA_LOCAL tla_entry *row) {
    return TLA_MAKE(TLA_V(equation)){row[TLA_FIRSTS * TLA_RING_ROWS], row[TLA_SECONDS * TLA_RING_ROWS],
                                     row[TLA_THIRDS * TLA_RING_ROWS], row[TLA_RIGHT_SIDES * TLA_RING_ROWS]};
}

TLA_INLINE void tla_set_equation(TLA_LOCAL tla_entry *row, TLA_V(equation) equation) {
    row[TLA_FIRSTS * TLA_RING_ROWS] = equation.first;
    row[TLA_SECONDS * TLA_RING_ROWS] = equation.second;
    row[TLA_THIRDS * TLA_RING_ROWS] = equation.third;
    row[TLA_RIGHT_SIDES * TLA_RING_ROWS] = equation.side;
}

// The pivots come in any order, and the first column counts.
TLA_INLINE void tla_judge_pivot(tla_band_system *own, tla_entry pivot, int column) {
    if (TLA_V(is_no_pivot)(pivot) && !own->info) own->info = column + 1;
}

TLA_INLINE void tla_eliminate_tile(tla_team team, tla_band_sweep sweep, tla_band_system *own, const bool keeps) {
    const int from = tla_max(sweep.row, 0), to = sweep.row + sweep.rows;
    if (from == 0 && to > 0) tla_own_row(team, sweep, 0)[TLA_FIRSTS * TLA_RING_ROWS] = tla_splat(0);
    if (to == sweep.n && to > 0) tla_own_row(team, sweep, to - 1)[TLA_THIRDS * TLA_RING_ROWS] = tla_splat(0);
    for (int i = from; i < to; i++) {
        TLA_LOCAL tla_entry *row = tla_own_row(team, sweep, i);
        const TLA_V(equation) pivot = TLA_V(eliminate_unknown)(&own->held, tla_equation_at(row));
        tla_judge_pivot(own, pivot.first, i - 1);
        if (keeps) tla_set_equation(row, pivot);
    }
}

TLA_INLINE void tla_substitute_tile(tla_team team, tla_band_sweep sweep, tla_band_system *own) {
    for (int i = sweep.row + sweep.rows - 1; i >= tla_max(sweep.row, 0); i--) {
        TLA_LOCAL tla_entry *row = tla_own_row(team, sweep, i);
        const tla_entry x = TLA_V(unknown_of)(tla_equation_at(row), own->x_next, own->x_after);
        row[TLA_RIGHT_SIDES * TLA_RING_ROWS] = TLA_V(as_result)(own->x_next, own->info != 0);
        own->x_after = own->x_next;
        own->x_next = x;
    }
}

// The equations that were held before the tiles form a stack, in which the systems are neighbours. None has a third.
TLA_INLINE void tla_push_held(TLA_GLOBAL tla_entry **top, int systems, TLA_V(equation) held) {
    (*top)[0] = held.first;
    (*top)[systems] = held.second;
    (*top)[2 * systems] = held.side;
    *top += 3 * systems;
}

TLA_INLINE TLA_V(equation) tla_pop_held(TLA_GLOBAL tla_entry **top, int systems) {
    *top -= 3 * systems;
    return TLA_MAKE(TLA_V(equation)){(*top)[0], (*top)[systems], tla_splat(0), (*top)[2 * systems]};
}

// Solves for one column, from the sweep's first tile. Returns the work-item's info.
TLA_INLINE int tla_sweep_column(tla_team team, const tla_task *task, tla_band_sweep sweep) {
    const bool has_system = team.rank < task->lanes;
    const int first = sweep.row, last = sweep.n - sweep.rows;
    const tla_entry zero = tla_splat(0);
    // An equation of its own before row 0 lets that row take a step like any other.
    const TLA_V(equation) before_all = {tla_splat(1), zero, zero, zero};
    tla_band_system own = {before_all, zero, zero, 0};
    TLA_GLOBAL tla_entry *top = tla_argument_at(task, BAND_WORK, task->slot).data + team.rank;

    for (;; sweep = tla_moved_by(sweep, sweep.rows)) {
        tla_read_windows(team, task, sweep, 0);
        if (sweep.row == last) break;
        if (has_system && sweep.row > 0) tla_push_held(&top, task->lanes, own.held);
        if (has_system) tla_eliminate_tile(team, sweep, &own, false);
        tla_sync();
    }
    for (;;) {
        if (has_system) {
            tla_eliminate_tile(team, sweep, &own, true);
            if (sweep.row == last) {
                tla_judge_pivot(&own, own.held.first, sweep.n - 1);
                own.x_next = TLA_V(unknown_of)(own.held, zero, zero);
            }
            own.held = sweep.row > sweep.rows ? tla_pop_held(&top, task->lanes) : before_all;
            tla_substitute_tile(team, sweep, &own);
        }
        tla_sync();
        tla_write_window(team, task, sweep);
        if (sweep.row == first) return own.info;
        sweep = tla_moved_by(sweep, -sweep.rows);
        tla_read_windows(team, task, sweep, -sweep.slack);
    }
}

// Whether neighbouring systems lie closer than neighbouring rows, in A or, if all share that, in B.
TLA_INLINE bool tla_are_interleaved(const tla_task *task) {
    const tla_layout *a = &task->job->layouts[BAND_MAIN], *b = &task->job->layouts[BAND_B];
    const tla_long apart = a->batch_stride ? a->batch_stride : b->batch_stride;
    const tla_long down = a->batch_stride ? a->row_stride : b->row_stride;
    return (apart < 0 ? -apart : apart) < (down < 0 ? -down : down);
}

// The last tile is a whole one, since it is read only once. The first starts early enough for any system's window.
TLA_INLINE void entry_lane_tridiagonal(tla_team team, const tla_task *task) {
    const int n = tla_rows_in(task, BAND_MAIN);
    tla_band_sweep sweep = {TLA_P(take)(&team, 0), n, 0, n, 0, tla_are_interleaved(task), 0, 0};
    if (n > TLA_SWEPT_ROWS) {
        sweep.rows = TLA_SWEPT_ROWS;
        sweep.slack = sweep.interleaved ? 0 : TLA_SECTOR_ROWS;
        sweep.row = n - tla_round_up(n + tla_max(sweep.slack - 1, 0), TLA_SWEPT_ROWS);
    }
    int info = 0;
    for (; sweep.col < tla_cols_in(task, BAND_B); sweep.col++) info = tla_sweep_column(team, task, sweep);
    if (team.rank < task->lanes && tla_is_given(task, BAND_INFO))
        *tla_integers_at(task, BAND_INFO, task->item + team.rank) = info;
}

TLA_KERNEL(lane_tridiagonal, tla_swept_systems(team))
