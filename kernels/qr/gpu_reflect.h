// The GPU's products with a block of reflectors. V is in local memory, whole or a few tiles at a time, and is read by
// broadcast. A work-item keeps to one column of C, which it reads in place, with its part of Y in registers.
//
// The reflectors go in groups of TLA_QR_PANEL, and the rows in runs of TLA_QR_RUN. Zeros fill the last of each, and
// change no sum. The team projects a *round* of several tiles at once where it can. That makes work for it in a narrow
// C, and narrows the strips of a wide one, so that `deduct` finds them in the cache.

#define TLA_HELD_PITCH(padded) ((padded) > TLA_QR_PANEL ? (padded) + 2 : (padded))  // a wide V would meet in one bank
#define TLA_STREAMED_RUN (TLA_QR_RUN / TLA_PARTS)  // rows of C that registers hold, beside as many that are loading

// What all work-items know alike waits in local memory, since the sums need the registers.
typedef struct {
    const TLA_SPACE tla_entry *v, *tau;
    tla_long stride;            // V's, as it is stored
    TLA_LOCAL tla_entry *gram;  // as gram_row lays it out, and then a layer for each further tile of a round
    TLA_LOCAL tla_entry *y, *held;
    int in_rows, first, adjoint;
    int count, padded;  // the reflectors, and the same to a power of two
    int breadth;        // of Y
    int tiles;          // in a round: a power of two, and at most a span
    int held_rows;
    int whole;                  // all of V is held
    int own_shift, hold_shift;  // of the team's spreads over Y's columns, and over V's as it is stored
} TLA(reflection);

// What a work-item keeps of that.
typedef struct {
    const TLA_LOCAL TLA(reflection) *plan;
    TLA_L(matrix) y;
} TLA(reflectors);

// The entries of local memory for `rows` of V, the Gram matrix's layers, and Y, which may be rounded up.
TLA_INLINE tla_long TLA(reflectors_size)(int padded, int rows, int tiles, int breadth) {
    return (tla_long)rows * TLA_HELD_PITCH(padded) + (tiles * padded / 2 + breadth + 1) * padded;
}

TLA_INLINE TLA(reflectors) TLA(take_reflectors)(tla_team *team, const TLA(reflector_block) *block, int cols) {
    TLA_LOCAL TLA(reflection) *h = (TLA_LOCAL TLA(reflection) *)tla_take_bytes(team, (int)sizeof *h);
    const int count = TLA(breadth)(&block->v), height = tla_round_up(TLA(height)(&block->v), TLA_QR_RUN);
    const int padded = tla_max(1 << tla_log2(2 * count - 1), TLA_QR_PANEL), places = padded * padded / 2;
    const int capacity = TLA_P(capacity)(*team),
              workers = team->size >> tla_log2(padded / TLA_QR_PANEL);  // for each group
    const int widest = tla_min(tla_min(2 * cols - 1, workers), (capacity - places) >> tla_log2(padded));
    int breadth = 1 << tla_log2(tla_max(widest, 1)), tiles = 1;
    for (; tiles * TLA_SUM_TILE < tla_min(block->first % TLA_SUM_TILE + height, TLA_QR_SPAN); tiles *= 2) {
        const int narrower = 2 * tiles * breadth <= workers ? breadth : breadth / 2;
        const int rows = tla_min(2 * tiles * TLA_SUM_TILE, height);
        if (narrower < tla_min(breadth, TLA_WARP) || TLA(reflectors_size)(padded, rows, 2 * tiles, narrower) > capacity)
            break;
        breadth = narrower;
    }

    const bool whole = TLA(reflectors_size)(padded, height, tiles, breadth) <= capacity;
    TLA_LOCAL tla_entry *gram = TLA_P(take)(team, tiles * places);
    // Y may lie over V if it is in registers whenever V is needed: with one tile in a round, and all groups at once.
    const bool apart = whole || tiles > 1 || workers == 0;
    TLA_LOCAL tla_entry *y = TLA_P(take)(team, apart ? padded * breadth : 0), *held = TLA_P(take)(team, 0);
    if (team->rank == 0) {
        h->v = block->v.data;
        h->tau = block->tau;
        h->stride = block->v.stride;
        h->gram = gram;
        h->y = y;
        h->held = held;
        h->in_rows = (block->v.form & TLA_TRANSPOSED) != 0;
        h->first = block->first;
        h->adjoint = block->adjoint;
        h->count = count;
        h->padded = padded;
        h->breadth = breadth;
        h->tiles = tiles;
        h->held_rows = whole ? height : tiles * TLA_SUM_TILE;
        h->whole = whole;
        h->own_shift = tla_log2(breadth);
        h->hold_shift = tla_spread_shift(*team, h->in_rows ? h->held_rows : padded, 1);
    }
    tla_sync();
    return TLA_MAKE(TLA(reflectors)){h, TLA_L(view)(y, count, breadth)};
}

TLA_INLINE tla_spread TLA(spread_over_y)(tla_team team, const TLA_LOCAL TLA(reflection) *h) {
    return tla_spread_by(team, h->breadth, 1, h->own_shift);
}

TLA_INLINE TLA_L(matrix) TLA(held_v)(const TLA_LOCAL TLA(reflection) *h) {
    return TLA_L(strided_view)(h->held, h->held_rows, h->padded, TLA_HELD_PITCH(h->padded));
}

// The reflector at a *position* of the order in which they are applied.
TLA_INLINE int TLA(reflector_at)(const TLA_LOCAL TLA(reflection) *h, int position) {
    return h->adjoint ? position : h->count - 1 - position;
}

// The products of a position's v with those of the earlier ones, each with the later reflector conjugated. The triangle
// is folded into a rectangle: a long row lies behind the short one that makes it up to padded - 1.
TLA_INLINE TLA_LOCAL tla_entry *TLA(gram_row)(const TLA_LOCAL TLA(reflection) *h, int position) {
    const int partner = h->padded - 1 - position;
    return h->gram + (position < partner ? position * h->padded : partner * h->padded + partner);
}

// Stages rows [top, top + rows) of V, with its ones and zeros written out, and syncs. A *line* is a row as V is stored,
// so neighbours read neighbouring entries.
TLA_INLINE void TLA(hold_rows)(tla_team team, const TLA_LOCAL TLA(reflection) *h, int top, int rows) {
    enum { tla_together = 4 };
    const bool in_rows = h->in_rows != 0;
    const int height = tla_round_up(rows, TLA_QR_RUN), pitch = TLA_HELD_PITCH(h->padded);
    const int lines = in_rows ? h->padded : height, length = in_rows ? height : h->padded;
    const tla_spread s = tla_spread_by(team, length, 1, h->hold_shift);
    const tla_long stride = h->stride, step = s.row_step * stride;
    for (int col = s.col; col < length; col += s.col_step) {
        tla_range own = {0, 0};  // the lines of this stored column that hold V's entries
        int one = -1;            // and the line of its diagonal
        if (in_rows && col < rows) {
            own.to = tla_min(top + col, h->count);
            if (top + col < h->count) one = top + col;
        } else if (!in_rows && col < h->count) {
            one = col - top;
            own = TLA_MAKE(tla_range){one + 1, rows};
        }
        const TLA_SPACE tla_entry *source = h->v + ((in_rows ? top : top * stride) + s.row * stride + col);
        TLA_LOCAL tla_entry *target = h->held + (in_rows ? col * pitch : col);
        TLA_ROLLED
        for (int first = s.row; first < lines; first += tla_together * s.row_step) {
            tla_entry x[tla_together];
            TLA_UNROLL
            for (int i = 0, line = first; i < tla_together; i++, line += s.row_step, source += step)
                x[i] = line >= own.from && line < own.to ? *source : TLA_P(from_real)(line == one ? 1 : 0);
            TLA_UNROLL
            for (int i = 0, line = first; i < tla_together; i++, line += s.row_step)
                if (line < lines) target[in_rows ? line : line * pitch] = x[i];
        }
    }
    tla_sync();
}

// The rows of V and C that are projected together.
typedef struct {
    int top, end, tiles;
    int origin;  // where its first tile starts, which may be above V
} TLA(round);

TLA_INLINE TLA(round) TLA(round_from)(const TLA_LOCAL TLA(reflection) *h, int top, int rows) {
    const int origin = top - (h->first + top) % TLA_SUM_TILE;
    const int end = origin + tla_min(h->tiles * TLA_SUM_TILE, rows - origin);
    return TLA_MAKE(TLA(round)){top, end, tla_ceil_div(end - origin, TLA_SUM_TILE), origin};
}

TLA_INLINE tla_range TLA(tile_of)(TLA(round) round, int tile) {
    const int from = round.origin + tile * TLA_SUM_TILE;
    return TLA_MAKE(tla_range){tla_max(from, round.top), tla_min(from + TLA_SUM_TILE, round.end)};
}

TLA_INLINE TLA_L(matrix) TLA(held_tile)(const TLA_LOCAL TLA(reflection) *h, TLA(round) round, int tile) {
    const tla_range rows = TLA(tile_of)(round, tile);
    const int top = h->whole ? 0 : round.top;
    return TLA_L(rows_of)(TLA(held_v)(h), rows.from - top, rows.to - top);
}

// Adds the round's first tile to `some` places of the Gram matrix, and leaves the others in their layers. The last
// work-items go first: they are the likeliest to lack a column.
TLA_INLINE void TLA(sum_overlaps)(tla_team team, const TLA_LOCAL TLA(reflection) *h, TLA(round) round, tla_range some) {
    const int padded = h->padded, places = padded * padded / 2;
    for (int place = team.size - 1 - team.rank; place < round.tiles * places; place += team.size) {
        const int tile = place >> tla_log2(places), in_layer = place & (places - 1);
        if (in_layer < some.from || in_layer >= some.to) continue;
        // The reverse of gram_row.
        const int fold = in_layer >> tla_log2(padded), along = place & (padded - 1);
        const int position = along < fold ? fold : padded - 1 - fold, earlier = along < fold ? along : along - fold;
        tla_entry sum = 0;
        if (earlier != position && position < h->count) {
            const int i = TLA(reflector_at)(h, position), j = TLA(reflector_at)(h, earlier);
            const bool mirrored = !TLA_IS_REAL && i < j;
            sum = TLA_L(tile_sum)(TLA(held_tile)(h, round, tile), mirrored ? j : i, mirrored ? i : j);
        }
        h->gram[place] = tile > 0 ? sum : (round.top > 0 ? h->gram[place] : 0) + sum;
    }
}

TLA_INLINE void TLA(add_layers)(tla_team team, const TLA_LOCAL TLA(reflection) *h, TLA(round) round, tla_range some) {
    const int places = h->padded * h->padded / 2;
    for (int place = some.from + team.size - 1 - team.rank; place < some.to; place += team.size) {
        TLA_ROLLED
        for (int tile = 1; tile < round.tiles; tile++) h->gram[place] += h->gram[tile * places + place];
    }
}

// Carries this work-item's running sums of the Gram matrix, or `finishes` them.
TLA_INLINE void TLA(carry_overlaps)(tla_team team, const TLA_LOCAL TLA(reflection) *h, tla_range some, bool finishes,
                                    tla_entry *totals) {
    TLA_ROLLED
    for (int place = some.from + team.size - 1 - team.rank; place < some.to; place += team.size, totals++) {
        const tla_entry left = TLA_P(carry)(h->gram[place], totals);
        h->gram[place] = finishes ? *totals : left;
    }
}

// The next `count` entries, a constant, of a column that has `rows` more; or zeros.
TLA_INLINE void TLA(load_entries)(const TLA_SPACE tla_entry *entry, tla_long stride, int rows, const int count,
                                  tla_entry *x) {
    if (rows >= count) {
        TLA_UNROLL
        for (int i = 0; i < count; i++, entry += stride) x[i] = *entry;
    } else {
        TLA_UNROLL
        for (int i = 0; i < count; i++, entry += stride) x[i] = i < rows ? *entry : 0;
    }
}

TLA_INLINE void TLA(load_run)(const TLA_SPACE tla_entry *entry, tla_long stride, int rows, tla_entry *x) {
    TLA(load_entries)(entry, stride, rows, TLA_QR_RUN, x);
}

// Adds a group's products with a column to the sums. The next run loads while this one is multiplied.
TLA_INLINE void TLA(project_column)(TLA_L(matrix) group, tla_matrix column, tla_entry *sums) {
    const TLA_LOCAL tla_entry *v = group.data;
    const TLA_SPACE tla_entry *entry = column.data;
    tla_entry next[TLA_STREAMED_RUN];
    TLA(load_entries)(entry, column.stride, column.rows, TLA_STREAMED_RUN, next);
    TLA_ROLLED
    for (int rows = column.rows; rows > 0; rows -= TLA_STREAMED_RUN) {
        tla_entry x[TLA_STREAMED_RUN];
        TLA_UNROLL
        for (int i = 0; i < TLA_STREAMED_RUN; i++) x[i] = next[i];
        entry += TLA_STREAMED_RUN * column.stride;
        if (rows > TLA_STREAMED_RUN)
            TLA(load_entries)(entry, column.stride, rows - TLA_STREAMED_RUN, TLA_STREAMED_RUN, next);
        TLA_UNROLL
        for (int i = 0; i < TLA_STREAMED_RUN; i++, v += group.stride) {
            TLA_UNROLL
            for (int j = 0; j < TLA_QR_PANEL; j += 2) {
                const TLA_P(pair) pair = *(const TLA_LOCAL TLA_P(pair) *)(v + j);
                sums[j] = tla_fma(tla_conj(pair.first), x[i], sums[j]);
                sums[j + 1] = tla_fma(tla_conj(pair.second), x[i], sums[j + 1]);
            }
        }
    }
}

// Adds a tile's sums to a group's running ones, and then perhaps carries those. Where several work-items share a
// column, they pass them on through y.
TLA_INLINE void TLA(add_tile)(const TLA_LOCAL TLA(reflection) *h, const tla_entry *sums, bool first, bool last,
                              tla_entry *running, bool carries, tla_entry *totals, TLA_LOCAL tla_entry *y) {
    const bool passed = h->tiles > 1;
    TLA_UNROLL
    for (int j = 0; j < TLA_QR_PANEL; j++) running[j] = (passed && !first ? y[j * h->breadth] : running[j]) + sums[j];
    // Each running sum is rotated to the front. Given constant indices, NVIDIA's compiler would always load the totals.
    TLA_ROLLED
    for (int i = 0; i < TLA_QR_PANEL && carries; i++) {
        const tla_entry left = TLA_P(carry)(running[0], totals + i);
        TLA_UNROLL
        for (int j = 1; j < TLA_QR_PANEL; j++) running[j - 1] = running[j];
        running[TLA_QR_PANEL - 1] = left;
    }
    if (!passed && !last) return;
    TLA_UNROLL
    for (int j = 0; j < TLA_QR_PANEL; j++) y[j * h->breadth] = running[j];
}

// One pass down the rows, for the group from reflector `first` on, if there is one, and `some` of the Gram matrix. A
// span ends with the first tile of a round.
TLA_INLINE void TLA(project_pass)(tla_team team, const TLA_LOCAL TLA(reflection) *h, tla_matrix c, int first,
                                  tla_range some) {
    const tla_spread own = TLA(spread_over_y)(team, h);
    const int col = own.col, own_tile = own.row & (h->tiles - 1);
    const bool active = col < c.cols && first < h->count, unseen = some.from < some.to;
    const bool is_long = TLA_P(has_span)(h->first, c.rows);
    TLA_LOCAL tla_entry *y = h->y + (first * h->breadth + col);
    tla_entry running[TLA_QR_PANEL] = {0};
    // Local memory has no space for the totals of long sums, so a work-item keeps those of its group and of as many
    // places of the Gram matrix.
    tla_entry of_y[TLA_QR_PANEL], of_gram[TLA_QR_PANEL];
    TLA_ROLLED
    for (int j = 0; j < TLA_QR_PANEL && is_long; j++) of_y[j] = of_gram[j] = 0;
    int top = 0;
    do {
        const TLA(round) round = TLA(round_from)(h, top, c.rows);
        const int next_tile = round.origin + TLA_SUM_TILE;
        const bool carries = is_long && next_tile < c.rows && TLA_P(ends_span)(h->first, next_tile);
        const int of_whole = unseen && top == 0 ? c.rows : 0;  // a whole V is staged only once
        TLA(hold_rows)(team, h, top, h->whole ? of_whole : round.end - top);
        if (unseen) TLA(sum_overlaps)(team, h, round, some);
        if (carries) TLA(carry_overlaps)(team, h, some, false, of_gram);
        const tla_range rows = TLA(tile_of)(round, own_tile);
        tla_entry sums[TLA_QR_PANEL] = {0};
        if (active && own_tile < round.tiles)
            TLA(project_column)(TLA_L(columns_of)(TLA(held_tile)(h, round, own_tile), first, first + TLA_QR_PANEL),
                                tla_block(c, rows.from, col, rows.to - rows.from, 1), sums);
        int tile = 0;
        TLA_ROLLED
        do {
            tla_sync();
            if (active && tile == own_tile)
                TLA(add_tile)(h, sums, rows.from == 0, rows.to == c.rows, running, carries && tile == 0, of_y, y);
        } while (++tile < round.tiles);
        if (unseen && round.tiles > 1) TLA(add_layers)(team, h, round, some);
        top = round.end;
    } while (top < c.rows);
    TLA_WHEN (is_long) {
        tla_sync();
        TLA(carry_overlaps)(team, h, some, true, of_gram);
        TLA_ROLLED
        for (int j = 0; j < TLA_QR_PANEL && active && own_tile == 0; j++) y[j * h->breadth] += of_y[j];
    }
}

// A work-item has one group, one column, and one tile of each round. A team of one or two makes a pass for each group.
// One that cannot keep the totals of all the Gram matrix makes some passes for that alone, first.
TLA_INLINE void TLA(project)(tla_team team, const TLA(reflectors) *taken, tla_matrix c, bool with_gram) {
    const TLA_LOCAL TLA(reflection) *h = taken->plan;
    const int count = h->count, places = with_gram ? h->padded * h->padded / 2 : 0;
    const int at_once = TLA_P(has_span)(h->first, c.rows) ? TLA_QR_PANEL * team.size : places;
    tla_range some = {0, 0};
    int done = 0;
    do {
        some = TLA_MAKE(tla_range){some.to, tla_min(some.to + at_once, places)};
        const bool with_groups = some.to == places;
        const tla_spread own = TLA(spread_over_y)(team, h);
        const int first = done + (own.row >> tla_log2(h->tiles)) * TLA_QR_PANEL;
        TLA(project_pass)(team, h, c, with_groups ? first : count, some);
        if (with_groups) done += (own.row_step >> tla_log2(h->tiles)) * TLA_QR_PANEL;
    } while (done < count);
    tla_sync();
}

// A place of the Gram matrix, with its own position's v conjugated.
TLA_INLINE tla_entry TLA(overlap)(bool adjoint, tla_entry stored) { return adjoint ? stored : tla_conj(stored); }

// A group's reflectors go together, in registers. Those past the end repeat the last one.
TLA_INLINE void TLA(weigh)(tla_team team, const TLA(reflectors) *taken, int cols) {
    const TLA_LOCAL TLA(reflection) *h = taken->plan;
    const bool adjoint = h->adjoint != 0;
    const int count = h->count, pitch = h->breadth, step = adjoint ? pitch : -pitch;
    TLA_LOCAL tla_entry *y = h->y + (TLA(reflector_at)(h, 0) * pitch + team.rank);  // by positions, `step` apart
    TLA_ROLLED
    for (int first = 0; first < count && team.rank < cols; first += TLA_QR_PANEL) {
        const TLA_LOCAL tla_entry *overlaps[TLA_QR_PANEL];
        tla_entry sums[TLA_QR_PANEL], tau[TLA_QR_PANEL];
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            const int position = tla_min(first + i, count - 1);
            overlaps[i] = TLA(gram_row)(h, position);
            sums[i] = y[position * step];
            tau[i] = h->tau[TLA(reflector_at)(h, position)];
            if (adjoint) tau[i] = tla_conj(tau[i]);
        }
        TLA_OVERLAPPED
        for (int earlier = 0; earlier < first; earlier++) {
            const tla_entry weight = y[earlier * step];
            TLA_UNROLL
            for (int i = 0; i < TLA_QR_PANEL; i++)
                sums[i] = tla_fma(-TLA(overlap)(adjoint, *overlaps[i]++), weight, sums[i]);
        }
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            if (first + i >= count) continue;
            TLA_UNROLL
            for (int j = 0; j < TLA_QR_PANEL; j++)
                if (j < i) sums[i] = tla_fma(-TLA(overlap)(adjoint, overlaps[i][j]), sums[j], sums[i]);
            sums[i] = tla_mul(tau[i], sums[i]);
            y[(first + i) * step] = sums[i];
        }
    }
    tla_sync();
}

// Every `step`th run of a column, from the one at `row` upwards, loses its rows of V times y, which has `width`
// entries, a constant. The next run loads while this one is multiplied. Complex entries leave out the zeros that fill
// the last group, whose product would turn a -0 into +0.
TLA_INLINE void TLA(deduct_column)(TLA_L(matrix) v, const tla_entry *y, const int width, tla_matrix column, int row,
                                   int step) {
    tla_entry next[TLA_STREAMED_RUN];
    TLA_SPACE tla_entry *run = tla_at(column, row, 0);
    const tla_long up = step * TLA_STREAMED_RUN * column.stride;
    TLA(load_entries)(run, column.stride, column.rows - row, TLA_STREAMED_RUN, next);
    TLA_ROLLED
    for (; row >= 0; row -= step * TLA_STREAMED_RUN, run -= up) {
        tla_entry x[TLA_STREAMED_RUN];
        TLA_UNROLL
        for (int i = 0; i < TLA_STREAMED_RUN; i++) x[i] = next[i];
        if (row >= step * TLA_STREAMED_RUN)
            TLA(load_entries)(run - up, column.stride, TLA_STREAMED_RUN, TLA_STREAMED_RUN, next);
        const TLA_LOCAL tla_entry *held = v.data + row * TLA_HELD_PITCH(width);
        TLA_UNROLL
        for (int j = 0; j < width; j += 2) {
            TLA_UNROLL
            for (int i = 0; i < TLA_STREAMED_RUN; i++) {
                const TLA_P(pair) pair = *(const TLA_LOCAL TLA_P(pair) *)(held + (i * TLA_HELD_PITCH(width) + j));
                if (TLA_IS_REAL || j < v.cols) x[i] = tla_fma(-pair.first, y[j], x[i]);
                if (TLA_IS_REAL || j + 1 < v.cols) x[i] = tla_fma(-pair.second, y[j + 1], x[i]);
            }
        }
        TLA_SPACE tla_entry *entry = run;
        TLA_UNROLL
        for (int i = 0; i < TLA_STREAMED_RUN; i++, entry += column.stride)
            if (i < column.rows - row) *entry = x[i];
    }
}

// The rows go upwards, so that the first are those that `project` has left in the cache.
TLA_INLINE void TLA(deduct)(tla_team team, const TLA(reflectors) *taken, tla_matrix c) {
    const TLA_LOCAL TLA(reflection) *h = taken->plan;
    const tla_spread own = TLA(spread_over_y)(team, h);
    const int count = h->count, col = own.col;
    const bool active = col < c.cols;
    tla_entry y[TLA_WHOLE_BLOCK] = {0};
    TLA_UNROLL
    for (int first = 0; first < TLA_WHOLE_BLOCK; first += TLA_QR_PANEL) {
        if (!active || first >= h->padded) continue;
        TLA_UNROLL
        for (int j = 0; j < TLA_QR_PANEL; j++)
            y[first + j] = first + j < count ? h->y[(first + j) * h->breadth + col] : 0;
    }
    tla_sync();
    int end = c.rows;
    do {
        const int rows = tla_min(end, h->held_rows), top = end - rows;
        TLA(hold_rows)(team, h, top, h->whole ? 0 : rows);
        const int row = tla_round_up(rows, TLA_STREAMED_RUN) - (own.row + 1) * TLA_STREAMED_RUN;
        const tla_matrix column = tla_block(c, top, col, rows, 1);
        if (active && row >= 0) {
            const TLA_L(matrix) v = TLA_L(columns_of)(TLA(held_v)(h), 0, count);
            if (h->padded == TLA_QR_PANEL)
                TLA(deduct_column)(v, y, TLA_QR_PANEL, column, row, own.row_step);
            else if (TLA_WHOLE_BLOCK > 2 * TLA_QR_PANEL && h->padded == 2 * TLA_QR_PANEL)
                TLA(deduct_column)(v, y, 2 * TLA_QR_PANEL, column, row, own.row_step);
            else
                TLA(deduct_column)(v, y, TLA_WHOLE_BLOCK, column, row, own.row_step);
        }
        tla_sync();
        end = top;
    } while (end > 0);
}
