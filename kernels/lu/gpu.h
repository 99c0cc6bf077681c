// The GPU's parts of LU, as team.h lists them.

#if TLA_IN_LOCAL

// LU with whole rows in each work-item's registers. Rows never move: each keeps the place that the swaps have given it.
// In step j the subgroup finds the pivot, whose work-item posts its row, and those still below subtract its multiples.

typedef struct {
    int place;
    int pivot;           // piv[place]
    tla_entry diagonal;  // the entry at (place, place)
} TLA_P(lu_row);

#define TLA_LU_PLACES (2 * TLA_MAX_N)  // a power of two beyond every place

// Counted from j, the finished rows come last, and so lose a tie.
TLA_INLINE TLA_P(candidate) TLA_P(row_candidate)(int place, int j, tla_entry entry) {
    return TLA_MAKE(TLA_P(candidate)){place < j ? 0 : TLA_P(pivot_key)(entry), (place - j) & (TLA_LU_PLACES - 1)};
}

// Factors the first `cols` of `width` columns. A work-item holds `count` rows, one after the other in `entries`: those
// from its rank on, subgroup.size apart. Both are constants. Rows from `rows` on are zeros, and are left alone.
// `memory` holds 2 * width + TLA_BALLOT_SCRATCH(subgroup.size) entries.
TLA_INLINE void TLA_P(lu_rows)(tla_subgroup subgroup, int rows, int cols, const int width, const int count,
                               TLA_LOCAL tla_entry *memory, tla_entry *entries, TLA_P(lu_row) *own) {
    TLA_UNROLL
    for (int i = 0; i < count; i++) {
        const int place = subgroup.rank < subgroup.size ? subgroup.rank + i * subgroup.size : TLA_MAX_N;
        own[i] = TLA_MAKE(TLA_P(lu_row)){place, place, TLA_P(one)()};
    }
    TLA_UNROLL
    for (int j = 0; j < width; j++) {
        if (j >= cols) continue;  // NVIDIA's compiler does not unroll a loop that breaks
        TLA_P(candidate) best = TLA_P(row_candidate)(own[0].place, j, entries[j]);
        TLA_UNROLL
        for (int i = 1; i < count; i++)
            best = TLA_P(better)(best, TLA_P(row_candidate)(own[i].place, j, entries[i * width + j]));
        const int pivot = j + TLA_P(subgroup_best)(subgroup, best, memory + 2 * width);

        TLA_LOCAL tla_entry *board = memory + j % 2 * width;  // some may still be reading the other
        TLA_UNROLL
        for (int i = 0; i < count; i++) {
            if (own[i].place == pivot) {
                TLA_P(post_row)(board, entries + i * width, j, width);
                own[i].pivot = pivot;
                own[i].diagonal = entries[i * width + j];
            }
            own[i].place = own[i].place == pivot ? j : own[i].place == j ? pivot : own[i].place;
        }
        tla_subgroup_sync(subgroup);

        TLA_UNROLL
        for (int i = 0; i < count; i++) {
            if (own[i].place <= j || own[i].place >= rows) continue;
            tla_entry *row = entries + i * width;
            row[j] = tla_divide(row[j], TLA_P(unless_zero)(board[j]));
            TLA_P(subtract_posted)(row, row[j], board, j + 1, width);
        }
    }
    tla_subgroup_sync(subgroup);
}

#endif

// The row swaps. One after another they would each wait for memory, so TLA_SWAPS of them are combined into the
// moves that they amount to. A work-item keeps to its own columns: it loads all that moves, and then stores it.

#if TLA_IN_LOCAL
typedef struct __attribute__((aligned(16))) {
    tla_long from, to;  // the offsets of two rows
} TLA_P(move);
#endif

// The row that swap number `step` of [from, to) exchanges with its pivot.
TLA_INLINE int TLA(swapped_row)(int step, int from, int to, bool undo) { return undo ? from + to - 1 - step : step; }

// The swaps from `step` on move the entries of at most two rows each. This is number `which` of those moves.
TLA_INLINE TLA_P(move)
    TLA(combined_move)(const TLA_SPACE int *piv, int from, int to, bool undo, int step, int which, tla_long stride) {
    if (step + which / 2 >= to) return TLA_MAKE(TLA_P(move)){0, 0};
    const int row = TLA(swapped_row)(step + which / 2, from, to, undo), target = which % 2 ? piv[row] : row;
    int source = target;
    TLA_UNROLL
    for (int back = 1; back <= TLA_SWAPS; back++) {
        const int earlier = step + TLA_SWAPS - back, j = TLA(swapped_row)(tla_min(earlier, to - 1), from, to, undo);
        const int other = piv[j];
        if (earlier < to) source = source == j ? other : source == other ? j : source;
    }
    return TLA_MAKE(TLA_P(move)){source * stride, target * stride};
}

TLA_INLINE void TLA(move_entries)(TLA_SPACE tla_entry *column, const TLA_LOCAL TLA_P(move) *moves) {
    tla_entry entries[2 * TLA_SWAPS];
    TLA_UNROLL
    for (int i = 0; i < 2 * TLA_SWAPS; i++) entries[i] = moves[i].from != moves[i].to ? column[moves[i].from] : 0;
    TLA_UNROLL
    for (int i = 0; i < 2 * TLA_SWAPS; i++) {
        const volatile TLA_LOCAL TLA_P(move) *move = moves + i;  // to keep it would take more registers than the entry
        const tla_long target = move->to;
        if (move->from != target) column[target] = entries[i];
    }
}

TLA_FUNCTION void TLA(swap_rows)(tla_team team, tla_matrix x, const TLA_SPACE int *piv, int from, int to, bool undo) {
    enum { tla_moves = 2 * TLA_SWAPS, tla_most_sets = 8 };
    TLA_LOCAL TLA_P(move) *moves =
        (TLA_LOCAL TLA_P(move) *)tla_take_bytes(&team, tla_most_sets * tla_moves * (int)sizeof(TLA_P(move)));
    for (int step = from; step < to && x.cols > 0; step += tla_most_sets * TLA_SWAPS) {
        const int sets = tla_min(tla_ceil_div(to - step, TLA_SWAPS), tla_most_sets);
        for (int i = team.rank; i < sets * tla_moves; i += team.size)
            moves[i] =
                TLA(combined_move)(piv, from, to, undo, step + i / tla_moves * TLA_SWAPS, i % tla_moves, x.stride);
        tla_sync();
        for (int col = team.rank; col < x.cols; col += team.size) {
            TLA_ROLLED
            for (int set = 0; set < sets; set++) TLA(move_entries)(x.data + col, moves + set * tla_moves);
        }
        tla_sync();
    }
}

// The leaf. A work-item's registers hold TLA_LU_LEAF entries: of one row if the team has a work-item for each, or
// else of two or four narrower ones. A leaf that is taller still is a panel.

#define TLA_LU_ROWS 4  // the most that a work-item holds

TLA_INLINE int TLA(largest_subgroup)(tla_team team) {
    return tla_min(team.size, TLA_P(capacity)(team) / TLA_STRIP_SCRATCH(1, TLA_LEAF_STRIP)) / TLA_WARP * TLA_WARP;
}

TLA_INLINE int TLA(lu_leaf_width)(tla_team team, int rows, int done) {
    int width = TLA_LU_LEAF;
    while (width > TLA_LU_LEAF / TLA_LU_ROWS &&
           (rows > TLA_LU_LEAF / width * TLA(largest_subgroup)(team) || done % width != 0))
        width /= 2;
    return width;
}

// With `count` rows for each work-item, a constant. One row is stored in its place, but local memory is too small to
// reorder more: those are stored where they came from, and then swapped.
TLA_INLINE void TLA(lu_in_registers)(tla_team team, tla_matrix a, const int count, int first, TLA_SPACE int *piv) {
    const int width = TLA_LU_LEAF / count;
    const tla_subgroup subgroup = tla_first_subgroup(team, tla_round_up(tla_ceil_div(a.rows, count), TLA_WARP));
    TLA_LOCAL tla_entry *memory = TLA_P(take)(&team, TLA_STRIP_SCRATCH(subgroup.size, TLA_LEAF_STRIP));
    tla_entry entries[TLA_LU_LEAF];
    TLA_P(lu_row) own[TLA_LU_ROWS];
    TLA_UNROLL
    for (int i = 0; i < count; i++) {
        const tla_matrix rows = TLA(rows_of)(a, i * subgroup.size, tla_min((i + 1) * subgroup.size, a.rows));
        TLA(load_rows)(subgroup, rows, 0, width, TLA_LEAF_STRIP, memory, entries + i * width);
    }
    TLA_P(lu_rows)(subgroup, a.rows, a.cols, width, count, memory, entries, own);
    TLA_UNROLL
    for (int i = 0; i < count; i++) {
        const tla_matrix rows = TLA(rows_of)(a, i * subgroup.size, tla_min((i + 1) * subgroup.size, a.rows));
        if (own[i].place < a.cols) piv[first + own[i].place] = first + own[i].pivot;
        TLA(store_rows)(subgroup, entries + i * width, count == 1 ? own[0].place : subgroup.rank, width, TLA_LEAF_STRIP,
                        memory, rows, 0);
    }
    const tla_matrix from_top = TLA(rows_of)(a, -first, a.rows);  // pivots count from the matrix's first row
    if (count > 1) TLA(swap_rows)(team, from_top, piv, first, first + a.cols, false);
}

TLA_FUNCTION void TLA(lu_one_row_each)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    TLA(lu_in_registers)(team, a, 1, first, piv);
}

TLA_FUNCTION void TLA(lu_two_rows_each)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    TLA(lu_in_registers)(team, a, 2, first, piv);
}

TLA_FUNCTION void TLA(lu_four_rows_each)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    TLA(lu_in_registers)(team, a, 4, first, piv);
}

TLA_FUNCTION void TLA(lu_in_panel)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    const TLA(panel) p = TLA(hold_panel)(&team, a);
    TLA_P(candidate) own = TLA(first_candidate)(team, &p);
    TLA_ROLLED
    for (int j = 0; j < a.cols; j++) {
        const int pivot = TLA(panel_step)(team, &p, j, &own);
        if (team.rank == 0) piv[first + j] = first + pivot;
    }
    TLA(release_panel)(team, &p);
}

TLA_INLINE void TLA(lu_leaf)(tla_team team, tla_matrix a, int first, TLA_SPACE int *piv) {
    const int subgroup = TLA(largest_subgroup)(team);
    if (a.rows <= subgroup)
        TLA(lu_one_row_each)(team, a, first, piv);
    else if (a.rows <= 2 * subgroup)
        TLA(lu_two_rows_each)(team, a, first, piv);
    else if (a.rows <= 4 * subgroup)
        TLA(lu_four_rows_each)(team, a, first, piv);
    else
        TLA(lu_in_panel)(team, a, first, piv);
}

// The CPU's shortcut swaps columns, which does not coalesce.
TLA_INLINE bool TLA(invert_by_shortcut)(tla_team team, TLA(lu) f, tla_matrix x) {
    return (void)team, (void)f, (void)x, false;
}
