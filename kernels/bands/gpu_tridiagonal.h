// Solves many tridiagonal systems in the GPU profile, one in each work-item, by tiles of rows in local memory.
//
// Memory bounds this, and storing U would move 13 entries for each row, where the operands have 5. So the sweep down
// saves only the equation that it holds before each tile, and the sweep up eliminates the tile again. That moves 9.
// On the way up, each row gives way to the pivot that its step finishes, and that pivot's side to the row's unknown.

#include "gpu_windows.h"

typedef struct {
    TLA_V(equation) held;
    tla_entry next, after;  // unknowns
    tla_mask info;
} tla_swept_system;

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

// Rows of the identity stand above A, so that its own rows all take the same step, and come in whole groups.
TLA_INLINE int tla_first_swept_row(tla_swept_tile tile) {
    return tla_max(tile.row, tile.n - tla_round_up(tile.n, TLA_UNROLLED_ROWS));
}

// Writes those rows, and zeros for the two corners.
TLA_INLINE void tla_pad_tile(tla_team team, tla_swept_tile tile) {
    const tla_entry zero = tla_splat(0);
    const TLA_V(equation) identity = {zero, TLA_V(from_real)(1), zero, zero};
    const int end = tile.row + TLA_SWEPT_ROWS;
    if (tile.row <= 0 && end > 0) {
        TLA_ROLLED
        for (int row = tla_first_swept_row(tile); row < 0; row++)
            tla_set_equation(tla_in_rings(tile, team.rank, 0, row), identity);
        *tla_in_rings(tile, team.rank, TLA_FIRSTS, 0) = zero;
    }
    if (end == tile.n) *tla_in_rings(tile, team.rank, TLA_THIRDS, end - 1) = zero;
}

// The step of each row finishes the pivot of the column before. The sweep down has judged all but the last tile's.
TLA_INLINE void tla_eliminate_tile(tla_team team, tla_swept_tile tile, tla_swept_system *own, const bool keeps) {
    tla_pad_tile(team, tile);
    TLA_ROLLED
    for (int row = tla_first_swept_row(tile); row < tile.row + TLA_SWEPT_ROWS; row += TLA_UNROLLED_ROWS) {
        TLA_LOCAL tla_entry *rows = tla_in_rings(tile, team.rank, 0, row);
        TLA_V(equation) equations[TLA_UNROLLED_ROWS];
        TLA_UNROLL
        for (int i = 0; i < TLA_UNROLLED_ROWS; i++) equations[i] = tla_equation_at(rows + i);
        TLA_UNROLL
        for (int i = 0; i < TLA_UNROLLED_ROWS; i++) {
            const TLA_V(equation) pivot = TLA_V(eliminate_unknown)(&own->held, equations[i]);
            if (keeps) tla_set_equation(rows + i, pivot);
            if (!keeps || tile.row + TLA_SWEPT_ROWS == tile.n)
                own->info = TLA_V(first_failure)(own->info, TLA_V(is_divisor)(pivot.first), row + i - 1);
        }
    }
}

TLA_INLINE void tla_substitute_tile(tla_team team, tla_swept_tile tile, tla_swept_system *own) {
    TLA_ROLLED
    for (int end = tile.row + TLA_SWEPT_ROWS; end > tla_first_swept_row(tile); end -= TLA_UNROLLED_ROWS) {
        TLA_LOCAL tla_entry *rows = tla_in_rings(tile, team.rank, 0, end - TLA_UNROLLED_ROWS);
        TLA_V(equation) pivots[TLA_UNROLLED_ROWS];
        TLA_UNROLL
        for (int i = 0; i < TLA_UNROLLED_ROWS; i++) pivots[i] = tla_equation_at(rows + i);
        TLA_UNROLL
        for (int done = 0; done < TLA_UNROLLED_ROWS; done++) {
            const int i = TLA_UNROLLED_ROWS - 1 - done;
            const tla_entry unknown = TLA_V(unknown_of)(pivots[i], own->next, own->after);
            rows[TLA_RIGHT_SIDES * TLA_RING_ROWS + i] = TLA_V(as_result)(own->next, own->info != 0);
            own->after = own->next, own->next = unknown;
        }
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

// Solves for one column, from the first tile. Returns the work-item's info.
TLA_INLINE int tla_sweep_tiles(tla_team team, tla_swept_operands o, tla_swept_tile tile, TLA_GLOBAL tla_entry *stack) {
    const bool has_system = team.rank < tile.systems;
    const int first = tile.row, last = tile.n - TLA_SWEPT_ROWS;
    const tla_entry zero = tla_splat(0);
    const TLA_V(equation) identity = {TLA_V(from_real)(1), zero, zero, zero};
    tla_swept_system own = {identity, zero, zero, 0};
    for (;;) {
        tla_read_windows(team, o, tile, tile.row);
        if (tile.row == last) break;
        if (has_system && tile.row > 0) tla_push_held(&stack, tile.systems, own.held);
        if (has_system) tla_eliminate_tile(team, tile, &own, false);
        tla_sync();
        tile = tla_tile_from(tile, tile.row + TLA_SWEPT_ROWS);
    }
    for (;;) {
        if (has_system) {
            tla_eliminate_tile(team, tile, &own, true);
            if (tile.row == last) {
                own.info = TLA_V(first_failure)(own.info, TLA_V(is_divisor)(own.held.first), tile.n - 1);
                own.next = TLA_V(unknown_of)(own.held, zero, zero);
            }
            own.held = tile.row > TLA_SWEPT_ROWS ? tla_pop_held(&stack, tile.systems) : identity;
            tla_substitute_tile(team, tile, &own);
        }
        tla_sync();
        tla_write_window(team, o, tile);
        if (tile.row == first) return own.info;
        tile = tla_tile_from(tile, tile.row - TLA_SWEPT_ROWS);
        tla_read_windows(team, o, tile, tile.row - TLA_SPARE_ROWS);
    }
}

// The last tile is a whole one, since it is read only once. The first starts early enough for any system's window.
TLA_INLINE void entry_lane_tridiagonal(tla_team team, const tla_task *task) {
    const int n = tla_rows_in(task, BAND_MAIN);
    const tla_swept_tile first = {TLA_P(take)(&team, 0), n, task->lanes,
                                  n - tla_round_up(n + tla_most_delay(n), TLA_SWEPT_ROWS), 0};
    TLA_GLOBAL tla_entry *stack = tla_argument_at(task, BAND_WORK, task->slot).data + team.rank;
    int info = 0;
    for (int col = 0; col < tla_cols_in(task, BAND_B); col++) {
        const tla_swept_operands operands = {
            tla_swept_column_of(task, BAND_BELOW, 0, 1), tla_swept_column_of(task, BAND_MAIN, 0, 0),
            tla_swept_column_of(task, BAND_ABOVE, 0, 0), tla_swept_column_of(task, BAND_B, col, 0),
            tla_swept_column_of(task, BAND_X, col, 0)};
        info = tla_sweep_tiles(team, operands, first, stack);
    }
    if (team.rank < task->lanes) *tla_integers_at(task, BAND_INFO, task->item + team.rank) = info;
}
TLA_KERNEL(lane_tridiagonal, tla_min(team.size, TLA_SWEPT_SYSTEMS))
