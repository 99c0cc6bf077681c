// Moves tiles of rows of many tridiagonal systems between global and local memory, for gpu_tridiagonal.h.
//
// Memory comes in whole sectors, and no cache keeps a partly used one for each system until its next tile. So a
// contiguous system moves by *windows*, which are as long as a tile but start where its own sectors do. Its local
// memory is a *ring* of rows that is a sector longer than a tile, and holds what came early or is yet to leave.

// The host builds the kernel for one layout. Either takes any strides.
#ifdef TLA_ONLY_METHOD
#define TLA_INTERLEAVED 1
#else
#define TLA_INTERLEAVED 0
#endif

enum {
    TLA_SECTOR_ROWS = TLA_SECTOR_BYTES / TLA_ENTRY_BYTES,
    TLA_SWEPT_ROWS = TLA_SWEPT_ROWS_OF(TLA_ENTRY_BYTES),
    TLA_SPARE_ROWS = TLA_INTERLEAVED ? 0 : TLA_SECTOR_ROWS,
    TLA_RING_ROWS = TLA_SWEPT_ROWS + TLA_SPARE_ROWS,
    TLA_UNROLLED_ROWS = TLA_FITTING(4)  // a ring is a whole number of these
};

// Each system has a ring for each part of its rows' equations.
enum { TLA_FIRSTS, TLA_SECONDS, TLA_THIRDS, TLA_RIGHT_SIDES, TLA_RINGS };
enum { TLA_RINGS_PITCH = TLA_RINGS_PITCH_OF(TLA_ENTRY_BYTES, TLA_INTERLEAVED) };

// A work-item moves a run of entries at once: rows of its own system if they are interleaved, or else one row of
// systems so far apart that their sectors start in the same rows.
enum {
    TLA_SWEPT_SYSTEMS = TLA_SWEPT_SYSTEMS_IN(TLA_TEAM_LOCAL_BYTES / TLA_ENTRY_BYTES, TLA_RINGS_PITCH),
    TLA_RUN_LENGTH = TLA_INTERLEAVED ? 8 : TLA_SWEPT_SYSTEMS / TLA_SYSTEMS_APART,
    TLA_RUN_STEP = TLA_INTERLEAVED ? 1 : TLA_SYSTEMS_APART * TLA_RINGS_PITCH
};

// One column of an operand, in each of the team's systems. It has entries in rows [top, bottom) of A.
typedef struct {
    TLA_GLOBAL tla_entry *data;
    tla_long batch_stride, row_stride;
    int top, bottom;
} tla_swept_column;

typedef struct {
    tla_swept_column below, diagonal, above, b, x;
} tla_swept_operands;

typedef struct {
    TLA_LOCAL tla_entry *rings;
    int n, systems;
    int row, turn;  // the first row, which may be negative, and the place in the rings of the row a sector above
} tla_swept_tile;

TLA_INLINE tla_swept_column tla_swept_column_of(const tla_task *task, int arg, int col, int top) {
    const tla_layout *layout = &task->job->layouts[arg];
    const tla_long offset = tla_offset_of(task, arg, task->item) + col * layout->col_stride - top * layout->row_stride;
    return TLA_MAKE(tla_swept_column){(TLA_GLOBAL tla_entry *)task->buffers[arg] + offset, layout->batch_stride,
                                      layout->row_stride, top, top + layout->rows};
}

// Of a row within a sector of the tile.
TLA_INLINE int tla_place_in_rings(tla_swept_tile tile, int row) {
    if (TLA_INTERLEAVED) return row - tile.row;
    const unsigned place = (unsigned)(row + (tile.turn - tile.row + TLA_SPARE_ROWS)), wrapped = place - TLA_RING_ROWS;
    return (int)(place < wrapped ? place : wrapped);
}

TLA_INLINE tla_swept_tile tla_tile_from(tla_swept_tile tile, int row) {
    const int turn = TLA_INTERLEAVED ? 0 : (tile.turn + row - tile.row + TLA_RING_ROWS) % TLA_RING_ROWS;
    return TLA_MAKE(tla_swept_tile){tile.rings, tile.n, tile.systems, row, turn};
}

TLA_INLINE TLA_LOCAL tla_entry *tla_in_rings(tla_swept_tile tile, int system, int ring, int row) {
    return tile.rings + (system * TLA_RINGS_PITCH + ring * TLA_RING_ROWS + tla_place_in_rings(tile, row));
}

// A work-item's share of a window: a run from each of these rows of each of these systems.
typedef struct {
    int row, row_step, end;
    int system, system_step, systems;
} tla_window;

typedef struct {
    TLA_GLOBAL tla_entry *in_global;
    tla_long step;
    TLA_LOCAL tla_entry *in_local;
    int from, to;  // the entries that exist, unless the run's one row is absent
    int is_absent;
} tla_run_of_entries;

// The rows by which a window may start after its tile. A single tile has no sector to share with the next.
TLA_INLINE int tla_most_delay(int n) { return TLA_INTERLEAVED || n <= TLA_SWEPT_ROWS ? 0 : TLA_SECTOR_ROWS - 1; }

// Of the window from `row` on, before each operand's delay. It leaves out what is surely above the matrix.
TLA_INLINE tla_window tla_window_from(tla_team team, tla_swept_tile tile, int row) {
    const int end = row + TLA_SWEPT_ROWS;
    const int first = tla_max(row, TLA_INTERLEAVED ? row % TLA_RUN_LENGTH : -tla_most_delay(tile.n));
    if (TLA_INTERLEAVED) return TLA_MAKE(tla_window){first, TLA_RUN_LENGTH, end, team.rank, team.size, tile.systems};
    const int rows = tla_max(end - first, 1);
    const int shift = 31 - (int)TLA_LEADING_ZEROS(tla_min(team.size, 2 * rows - 1));  // tla_spread_shift, with no loop
    const tla_spread s = tla_spread_by(team, rows, 1, shift);
    return TLA_MAKE(tla_window){first + s.col, s.col_step, end, s.row, s.row_step, TLA_SYSTEMS_APART};
}

// A run of `column`, delayed so that its window starts with a sector of `guide`.
TLA_INLINE tla_run_of_entries tla_run_at(tla_swept_tile tile, tla_swept_column column, tla_swept_column guide, int ring,
                                         int system, int row) {
    const size_t address = (size_t)(guide.data + system * guide.batch_stride);
    row += (int)(-(address / TLA_ENTRY_BYTES + (size_t)tile.row) & (size_t)tla_most_delay(tile.n));
    tla_run_of_entries run = {column.data + system * column.batch_stride + row * column.row_stride};
    run.in_local = tla_in_rings(tile, system, ring, row);
    if (TLA_INTERLEAVED) {
        run.step = column.row_stride;
        run.from = column.top - row, run.to = column.bottom - row;
    } else {
        run.step = TLA_SYSTEMS_APART * column.batch_stride;
        run.to = tla_ceil_div(tile.systems - system, TLA_SYSTEMS_APART);
        run.is_absent = (unsigned)(row - column.top) >= (unsigned)(column.bottom - column.top);
    }
    return run;
}

TLA_INLINE void tla_load_run(tla_run_of_entries run, tla_entry *entries) {
    TLA_UNROLL
    for (int i = 0; i < TLA_RUN_LENGTH; i++) entries[i] = tla_splat(0);
    if (run.is_absent) return;
    if (run.from <= 0 && run.to >= TLA_RUN_LENGTH) {  // as nearly all are
        TLA_UNROLL
        for (int i = 0; i < TLA_RUN_LENGTH; i++, run.in_global += run.step) entries[i] = *run.in_global;
        return;
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_RUN_LENGTH; i++, run.in_global += run.step)
        if (i >= run.from && i < run.to) entries[i] = *run.in_global;
}

TLA_INLINE void tla_stage_run(tla_run_of_entries run, const tla_entry *entries) {
    if (run.is_absent) return;
    TLA_UNROLL
    for (int i = 0; i < TLA_RUN_LENGTH; i++) run.in_local[i * TLA_RUN_STEP] = entries[i];
}

TLA_INLINE void tla_store_run(tla_run_of_entries run) {
    if (run.is_absent) return;
    tla_entry entries[TLA_RUN_LENGTH];
    TLA_UNROLL
    for (int i = 0; i < TLA_RUN_LENGTH; i++) entries[i] = run.in_local[i * TLA_RUN_STEP];
    TLA_UNROLL
    for (int i = 0; i < TLA_RUN_LENGTH; i++, run.in_global += run.step)
        if (i >= run.from && i < run.to) *run.in_global = entries[i];
}

TLA_INLINE void tla_read_windows(tla_team team, tla_swept_operands o, tla_swept_tile tile, int from) {
    const tla_window w = tla_window_from(team, tile, from);
    for (int system = w.system; system < w.systems; system += w.system_step)
        for (int row = w.row; row < w.end; row += w.row_step) {
            const tla_run_of_entries below = tla_run_at(tile, o.below, o.below, TLA_FIRSTS, system, row),
                                     diagonal = tla_run_at(tile, o.diagonal, o.diagonal, TLA_SECONDS, system, row),
                                     above = tla_run_at(tile, o.above, o.above, TLA_THIRDS, system, row),
                                     b = tla_run_at(tile, o.b, o.b, TLA_RIGHT_SIDES, system, row);
            tla_entry entries[TLA_RINGS][TLA_RUN_LENGTH];  // so that all loads wait together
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

// X shares B's ring, and so B's windows.
TLA_INLINE void tla_write_window(tla_team team, tla_swept_operands o, tla_swept_tile tile) {
    const tla_window w = tla_window_from(team, tile, tile.row);
    for (int system = w.system; system < w.systems; system += w.system_step)
        for (int row = w.row; row < w.end; row += w.row_step)
            tla_store_run(tla_run_at(tile, o.x, o.b, TLA_RIGHT_SIDES, system, row));
    tla_sync();
}
