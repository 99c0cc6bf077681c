// Brings an operand in TLA_SPACE to a tile, slice by slice. Each work-item holds its share of the next slice in
// registers while the team multiplies this one, so that memory's latency passes meanwhile.

typedef struct {
    tla_entry entries[TLA_SHARE];
} TLA(share);

// What each tile needs to know of an operand.
typedef struct {
    const TLA_SPACE tla_entry *data;  // null if it is not dense
    tla_long stride;
    int direction, lines;
    int lines_are_rows;  // as stored
} TLA(origin);

// The lines are the rows of `a` or, if `transposed`, its columns.
TLA_INLINE void TLA(post_origin)(TLA_LOCAL TLA(origin) *origin, const tla_operand *a, bool transposed) {
    origin->data = TLA(is_dense)(a) ? a->data : 0;
    origin->stride = a->stride;
    origin->direction = a->direction;
    origin->lines = transposed ? TLA(breadth)(a) : TLA(height)(a);
    origin->lines_are_rows = ((a->form & TLA_TRANSPOSED) != 0) == transposed;
}

// Neighbouring work-items take neighbouring entries of a stored row, and each takes that column of several rows.
typedef struct {
    const TLA_SPACE tla_entry *source;  // its first entry of the next slice, or null if the operand is not dense
    tla_long row_step, slice_step;      // from there
    int row, col, row_shift;            // that entry's place in the stored slice, and the log of the rows to its next
    int first, lines;                   // the tile's, as far as the operand has them
    bool lines_are_rows;                // as stored
} TLA(feed);

// For the tile's `extent` lines from `first` on.
TLA_INLINE TLA(feed)
    TLA(feed_for)(tla_team team, const tla_tiling *t, const TLA_LOCAL TLA(origin) *a, int first, int extent) {
    TLA(feed) f;
    f.lines_are_rows = a->lines_are_rows != 0;
    const int col_shift = tla_log2(f.lines_are_rows ? t->terms : extent);
    f.row = team.rank >> col_shift;
    f.col = team.rank & ((1 << col_shift) - 1);
    f.row_shift = tla_log2(t->workers) - col_shift;
    f.first = first;
    f.lines = team.rank < t->workers ? tla_min(extent, a->lines - first) : 0;
    const int row = f.lines_are_rows ? first + f.row : f.row, col = f.lines_are_rows ? f.col : first + f.col;
    f.source = a->data ? a->data + (row * a->stride + col * a->direction) : 0;
    f.row_step = a->stride * (1 << f.row_shift);
    f.slice_step = (f.lines_are_rows ? a->direction : a->stride) * t->terms;
    return f;
}

// The entries in this work-item's share of a slice of `terms`.
TLA_INLINE int TLA(share_size)(const TLA(feed) *f, int terms) {
    const int rows = f->lines_are_rows ? f->lines : terms, cols = f->lines_are_rows ? terms : f->lines;
    return f->col < cols && f->row < rows ? ((rows - f->row - 1) >> f->row_shift) + 1 : 0;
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
        share.entries[i] = one ? TLA_P(one)() : TLA(as_formed)(a, tla_mul(factors[i], share.entries[i]));
    }
    return share;
}

// Loads the share of the next slice, which has `terms` from `k` on.
TLA_INLINE TLA(share) TLA(load_share)(TLA(feed) *f, const tla_operand *a, int k, int terms) {
    const int count = TLA(share_size)(f, terms);
    if (!f->source)
        return TLA(fetch_share)(a, f->row + (f->lines_are_rows ? f->first : k),
                                f->col + (f->lines_are_rows ? k : f->first), f->row_shift, count);
    TLA(share) share;
    const TLA_SPACE tla_entry *entry = f->source;
    TLA_UNROLL
    for (int i = 0; i < TLA_SHARE; i++, entry += f->row_step) share.entries[i] = i < count ? *entry : 0;
    f->source += f->slice_step;
    return share;
}

// Writes sign * share to the staged lines.
TLA_INLINE void TLA(stage_share)(const TLA(feed) *f, TLA(share) share, int terms, tla_real sign,
                                 TLA_LOCAL tla_entry *lines) {
    const int count = TLA(share_size)(f, terms);
    const int down = f->lines_are_rows ? TLA_LINE_PITCH : 1, across = f->lines_are_rows ? 1 : TLA_LINE_PITCH;
    TLA_UNROLL
    for (int i = 0; i < TLA_SHARE; i++)
        if (i < count)
            lines[(f->row + (i << f->row_shift)) * down + f->col * across] = tla_scaled(sign, share.entries[i]);
}
