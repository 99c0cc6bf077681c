// Brings an operand in TLA_SPACE to a tile, slice by slice. Each work-item holds its share of the next slice in
// registers while the team multiplies this one, so that memory's latency passes meanwhile.

typedef struct {
    tla_entry entries[TLA_SHARE];
} TLA(share);

// What all work-items know alike of an operand. Neighbours take neighbouring entries of a stored row of the slice, and
// each takes that column of several rows.
typedef struct {
    const TLA_SPACE tla_entry *data;  // null if it is not full
    tla_long stride;
    tla_long row_step, slice_step;  // from a work-item's entry to its next, and to that of the next slice
    int direction, lines;
    int lines_are_rows;        // as stored
    int col_shift, row_shift;  // the logs of a stored slice's columns, and of the rows to a work-item's next entry
    int staged_step;           // and the same step where it is staged
    int conjugates;            // what it reads from `data`
} TLA(origin);

// The lines are the rows of `a` or, if `transposed`, its columns. A tile has `extent` of them.
TLA_INLINE void TLA(post_origin)(TLA_LOCAL TLA(origin) *origin, const tla_operand *a, bool transposed,
                                 const tla_tiling *t, int extent) {
    const bool lines_are_rows = ((a->form & TLA_TRANSPOSED) != 0) == transposed;
    const int col_shift = tla_log2(lines_are_rows ? t->terms : extent), row_shift = tla_log2(t->workers) - col_shift;
    origin->data = TLA(is_full)(a) ? a->data : 0;
    if (!TLA_IS_REAL) origin->conjugates = TLA(is_full)(a) && !TLA(is_dense)(a);
    origin->stride = a->stride;
    origin->row_step = a->stride * (1 << row_shift);
    origin->slice_step = (lines_are_rows ? a->direction : a->stride) * t->terms;
    origin->direction = a->direction;
    origin->lines = transposed ? TLA(breadth)(a) : TLA(height)(a);
    origin->lines_are_rows = lines_are_rows;
    origin->col_shift = col_shift;
    origin->row_shift = row_shift;
    origin->staged_step = (lines_are_rows ? TLA_LINE_PITCH : 1) << row_shift;
}

// A work-item's own part in that.
typedef struct {
    const TLA_SPACE tla_entry *source;  // its first entry of the next slice, or null if the operand is not full
    int line, term;                     // that entry's place in the slice
    int count;                          // its entries in a whole slice, as far as the operand has their lines
} TLA(feed);

// A work-item's entries in a stored column that has so many rows from its first on.
TLA_INLINE int TLA(entries_among)(const TLA_LOCAL TLA(origin) *a, int rows) { return ((rows - 1) >> a->row_shift) + 1; }

// For the tile's `extent` lines from `first` on.
TLA_INLINE TLA(feed)
    TLA(feed_for)(tla_team team, const TLA_LOCAL tla_tiling *t, const TLA_LOCAL TLA(origin) *a, int first, int extent) {
    const bool lines_are_rows = a->lines_are_rows != 0;
    const int row = team.rank >> a->col_shift, col = team.rank & ((1 << a->col_shift) - 1);
    TLA(feed) f;
    f.line = lines_are_rows ? row : col;
    f.term = lines_are_rows ? col : row;
    const int lines = team.rank < t->workers ? tla_min(extent, a->lines - first) - f.line : 0;
    f.count = lines <= 0 ? 0 : lines_are_rows ? TLA(entries_among)(a, lines) : TLA_SHARE;
    f.source = a->data ? a->data + ((lines_are_rows ? first + row : row) * a->stride +
                                    (lines_are_rows ? col : first + col) * a->direction)
                       : 0;
    return f;
}

// The entries in this work-item's share of a slice of `terms`.
TLA_INLINE int TLA(share_size)(const TLA(feed) *f, const TLA_LOCAL TLA(origin) *a, int terms) {
    if (f->term >= terms) return 0;
    return a->lines_are_rows ? f->count : tla_min(f->count, TLA(entries_among)(a, terms - f->term));
}

// A share of a triangle, or of picked or weighted rows, as `fetch` would give it. Its loads go in rounds, so that they
// wait for memory together. As a call, it takes none of the product's registers.
TLA_FUNCTION TLA(share) TLA(fetch_share)(const tla_operand *a, int row, int col, int row_shift, int count) {
    const TLA_SPACE int *picks = a->picks;
    const TLA_SPACE tla_entry *column = a->data + col * a->direction, *weights = a->weights;
    const int stored_rows = picks ? a->pickable : a->rows;
    int sources[TLA_SHARE];
    TLA_UNROLL
    for (int i = 0; i < TLA_SHARE; i++) {
        const int own = row + (i << row_shift);
        sources[i] = i >= count ? -1 : picks ? picks[own] : own;
    }
    TLA(share) share;
    tla_entry factors[TLA_SHARE];
    TLA_UNROLL
    for (int i = 0; i < TLA_SHARE; i++) {
        const tla_range range = tla_range_of(a->form, a->diagonal + row + (i << row_shift), a->cols);
        const bool stored = sources[i] >= 0 && sources[i] < stored_rows;
        share.entries[i] = stored && col >= range.from && col < range.to ? column[sources[i] * a->stride] : 0;
        factors[i] = sources[i] >= stored_rows ? TLA_P(nan)() : stored && weights ? weights[sources[i]] : TLA_P(one)();
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_SHARE; i++) {
        const bool one = a->form & TLA_UNIT && col == a->diagonal + row + (i << row_shift);
        tla_entry x = share.entries[i];
        // A product with 1 keeps a real as it is, but not a complex entry's zeros and infinities.
        if (TLA_IS_REAL)
            x = tla_mul(factors[i], x);
        else if (sources[i] >= stored_rows)
            x = factors[i];
        else if (sources[i] >= 0)
            x = weights ? tla_mul(factors[i], TLA(as_formed)(a, x)) : TLA(as_formed)(a, x);
        share.entries[i] = one ? TLA_P(one)() : x;
    }
    return share;
}

// Loads `count` entries of the next slice, which has the lines from `first` on and the terms from `k` on.
TLA_INLINE TLA(share) TLA(load_share)(TLA(feed) *f, const TLA_LOCAL TLA(origin) *origin, const tla_operand *a,
                                      int first, int k, int count) {
    if (!f->source) {
        const int line = first + f->line, term = k + f->term;
        return TLA(fetch_share)(a, origin->lines_are_rows ? line : term, origin->lines_are_rows ? term : line,
                                origin->row_shift, count);
    }
    TLA(share) share;
    const TLA_SPACE tla_entry *entry = f->source;
    const tla_long step = origin->row_step;
    TLA_UNROLL
    for (int i = 0; i < TLA_SHARE; i++, entry += step) share.entries[i] = i < count ? *entry : 0;
    f->source += origin->slice_step;
    return share;
}

// Writes sign * share to the staged lines.
TLA_INLINE void TLA(stage_share)(const TLA(feed) *f, const TLA_LOCAL TLA(origin) *origin, TLA(share) share, int count,
                                 tla_real sign, TLA_LOCAL tla_entry *lines) {
    const int step = origin->staged_step;
    const bool conjugates = !TLA_IS_REAL && origin->conjugates;
    TLA_UNROLL
    for (int i = 0, place = f->line * TLA_LINE_PITCH + f->term; i < TLA_SHARE; i++, place += step)
        if (i < count) lines[place] = tla_scaled(sign, conjugates ? tla_conj(share.entries[i]) : share.entries[i]);
}
