// The GPU's row swaps. One after another they would each wait for memory, so TLA_SWAPS of them are combined into the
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

TLA_INLINE void TLA(move_entries)(TLA_SPACE tla_real *column, const TLA_LOCAL TLA_P(move) *moves) {
    tla_real entries[2 * TLA_SWAPS];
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
