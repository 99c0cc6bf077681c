// Many tridiagonal systems on a CPU, one in each lane of TRIDIAGONAL_VECTORS vectors. A row waits for the division of
// the one before, so several vectors go through their rows together. The slot's scratch holds their equations of U.

#define TLA_TOGETHER (2 / TLA_PARTS)  // vectors, whose held equations stay in registers

enum { TLA_TILE = 32 };  // rows that are moved at once

// Some rows of one operand, for each vector.
typedef tla_vector tla_tile_rows[TRIDIAGONAL_VECTORS][TLA_TILE];

// An operand's column from `row` on, as a row of the task's vector number `vector`.
TLA_INLINE TLA_WIDE(strided) column_of(const tla_task *task, int arg, int vector, int row, int col) {
    const int first = vector * TLA_WIDTH, lanes = tla_min(task->lanes - first, TLA_WIDTH);
    return TLA_WIDE(transposed_strided)(
        TLA_WIDE(strided_from)(TLA_WIDE(strided_argument)(task, arg, first, lanes), row, col));
}

// Whether each row of an operand is whole vectors, side by side, as along a grid's slow axis.
TLA_INLINE bool lies_in_vectors(const tla_task *task, int arg) {
    return task->job->layouts[arg].batch_stride == 1 && task->lanes == TRIDIAGONAL_VECTORS * TLA_WIDTH;
}

// Rows from `first` on, of which those beyond the operand are zeros. So are the vectors beyond the batch.
TLA_FUNCTION void read_tile(const tla_task *task, int arg, int first, int count, int col, tla_tile_rows tile) {
    const int stored = tla_clamp(tla_rows_in(task, arg) - first, 0, count);
    const int vectors = tla_ceil_div(task->lanes, TLA_WIDTH);
    const bool as_they_lie = lies_in_vectors(task, arg);
    const TLA_WIDE(strided) all = column_of(task, arg, 0, first, col);
    for (int i = 0; i < stored && as_they_lie; i++) {
        TLA_UNROLL
        for (int v = 0; v < TRIDIAGONAL_VECTORS; v++)
            tile[v][i] = tla_load(all.data + (i * all.across + v * TLA_WIDTH));
    }
    for (int v = 0; v < tla_round_up(vectors, TLA_TOGETHER); v++) {
        if (v < vectors && stored > 0 && !as_they_lie) {
            const TLA_WIDE(strided) from = column_of(task, arg, v, first, col);
            if (from.across == 1)
                tla_read_any(from.data, from.lanes, from.apart, stored, 1, tile[v]);
            else
                for (int i = 0; i < stored; i++) tile[v][i] = TLA_WIDE(get)(from, 0, i);
        }
        for (int i = v < vectors ? stored : 0; i < count; i++) tile[v][i] = tla_splat(0);
    }
}

TLA_FUNCTION void write_tile(const tla_task *task, int first, int count, int col, tla_tile_rows tile) {
    const bool as_they_lie = lies_in_vectors(task, BAND_X);
    const TLA_WIDE(strided) all = column_of(task, BAND_X, 0, first, col);
    for (int i = 0; i < count && as_they_lie; i++) {
        TLA_UNROLL
        for (int v = 0; v < TRIDIAGONAL_VECTORS; v++)
            tla_store(all.data + (i * all.across + v * TLA_WIDTH), tile[v][i]);
    }
    for (int v = 0; v * TLA_WIDTH < task->lanes && !as_they_lie; v++) {
        const TLA_WIDE(strided) to = column_of(task, BAND_X, v, first, col);
        if (to.across == 1)
            tla_write_any(to.data, to.lanes, to.apart, count, 1, tile[v]);
        else
            for (int i = 0; i < count; i++) TLA_WIDE(put)(to, 0, i, tile[v][i]);
    }
}

typedef struct {
    tla_tile_rows below, diagonal, above, side;
    TLA_V(equation) held[TRIDIAGONAL_VECTORS];
    tla_mask info[TRIDIAGONAL_VECTORS];
} tla_sweep;

// Takes the vectors from v on through a tile whose first row is `first`. `u` is their rows, which alternate.
TLA_INLINE void sweep_down(tla_sweep *s, int v, int first, int count, TLA_GLOBAL TLA_V(equation) *u) {
    TLA_V(equation) held[TLA_TOGETHER];
    tla_mask is_sound[TLA_TOGETHER];
    TLA_UNROLL
    for (int c = 0; c < TLA_TOGETHER; c++) held[c] = s->held[v + c], is_sound[c] = tla_splat_int(-1);
    for (int i = 0; i < count; i++) {
        TLA_UNROLL
        for (int c = 0; c < TLA_TOGETHER; c++) {
            const TLA_V(equation) next = {s->below[v + c][i], s->diagonal[v + c][i], s->above[v + c][i],
                                          s->side[v + c][i]};
            held[c].third = tla_splat(0);
            const TLA_V(equation) row = TLA_V(eliminate_unknown)(&held[c], next);
            is_sound[c] &= TLA_V(is_divisor)(row.first);
            TLA_GLOBAL TLA_V(equation) *stored = u + (i * TLA_TOGETHER + c);
            stored->first = row.first, stored->second = row.second, stored->third = row.third, stored->side = row.side;
        }
    }
    TLA_UNROLL
    for (int c = 0; c < TLA_TOGETHER; c++) {
        s->held[v + c] = held[c];
        for (int i = 0; i < count && TLA_V(any)(is_sound[c] == 0); i++)
            s->info[v + c] =
                TLA_V(first_failure)(s->info[v + c], TLA_V(is_divisor)(u[i * TLA_TOGETHER + c].first), first + i);
    }
}

// The same upwards. The unknowns go to `side`, and the held equations keep the last two.
TLA_INLINE void sweep_up(tla_sweep *s, int v, int count, const TLA_GLOBAL TLA_V(equation) *u) {
    tla_vector next[TLA_TOGETHER], after[TLA_TOGETHER];
    tla_mask failed[TLA_TOGETHER];
    TLA_UNROLL
    for (int c = 0; c < TLA_TOGETHER; c++)
        next[c] = s->held[v + c].first, after[c] = s->held[v + c].second, failed[c] = s->info[v + c] != 0;
    for (int i = count - 1; i >= 0; i--) {
        TLA_UNROLL
        for (int c = 0; c < TLA_TOGETHER; c++) {
            const tla_vector unknown = TLA_V(unknown_of)(u[i * TLA_TOGETHER + c], next[c], after[c]);
            s->side[v + c][i] = TLA_V(as_result)(unknown, failed[c]);
            after[c] = next[c], next[c] = unknown;
        }
    }
    TLA_UNROLL
    for (int c = 0; c < TLA_TOGETHER; c++) s->held[v + c].first = next[c], s->held[v + c].second = after[c];
}

TLA_INLINE void entry_lane_tridiagonal(tla_team team, const tla_task *task) {
    const int n = tla_rows_in(task, BAND_MAIN),
              vectors = tla_round_up(tla_ceil_div(task->lanes, TLA_WIDTH), TLA_TOGETHER);
    TLA_GLOBAL TLA_V(equation) *u = (TLA_GLOBAL TLA_V(equation) *)tla_argument_at(task, BAND_WORK, task->slot).data;
    tla_sweep *s = (tla_sweep *)(size_t)tla_take_bytes(&team, (int)sizeof(tla_sweep));
    for (int col = 0; col < tla_cols_in(task, BAND_B); col++) {
        read_tile(task, BAND_MAIN, 0, 1, 0, s->diagonal);
        read_tile(task, BAND_ABOVE, 0, 1, 0, s->above);
        read_tile(task, BAND_B, 0, 1, col, s->side);
        for (int v = 0; v < vectors; v++) {
            s->held[v] = TLA_MAKE(TLA_V(equation)){s->diagonal[v][0], s->above[v][0], tla_splat(0), s->side[v][0]};
            s->info[v] = tla_splat_int(0);
        }
        for (int first = 0; first < n; first += TLA_TILE) {
            const int count = tla_min(n - first, TLA_TILE);
            read_tile(task, BAND_BELOW, first, count, 0, s->below);
            read_tile(task, BAND_MAIN, first + 1, count, 0, s->diagonal);
            read_tile(task, BAND_ABOVE, first + 1, count, 0, s->above);
            read_tile(task, BAND_B, first + 1, count, col, s->side);
            for (int v = 0; v < vectors; v += TLA_TOGETHER)
                sweep_down(s, v, first, count, u + ((tla_long)first * vectors + v * count));
        }
        for (int v = 0; v < vectors; v++) s->held[v].first = s->held[v].second = tla_splat(0);
        for (int first = (n - 1) / TLA_TILE * TLA_TILE; first >= 0; first -= TLA_TILE) {
            const int count = tla_min(n - first, TLA_TILE);
            for (int v = 0; v < vectors; v += TLA_TOGETHER)
                sweep_up(s, v, count, u + ((tla_long)first * vectors + v * count));
            write_tile(task, first, count, col, s->side);
        }
    }
    for (int first = 0; first < task->lanes; first += TLA_WIDTH)
        TLA_WIDE(put_integer)
        (TLA_WIDE(integer_argument)(task, BAND_INFO, first, task->lanes - first), 0, s->info[first / TLA_WIDTH]);
}
TLA_KERNEL(lane_tridiagonal, TRIDIAGONAL_VECTORS *TLA_WIDTH)
