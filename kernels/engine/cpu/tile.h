// The CPU's register tile: C = AB, C += AB or C -= AB, for a B that lies in strips of TLA_TILE_COLS columns. A CPU has
// one address space, so the pointers here name none, and one copy of this code, which is slow to compile, serves all.

typedef struct {
    tla_entry *c;
    tla_long stride;
    int rows, cols;
    const tla_entry *a, *b;
    tla_long down, across;  // A's steps from row to row and from term to term
    tla_long pitch, strip;  // B's from term to term and from strip to strip
    int depth, how;
    void *stream;  // to read ahead meanwhile, or null
} TLA_P(tile);

// Has the tiles read a B that pack_strips has laid out.
TLA_INLINE void TLA_P(read_strips)(TLA_P(tile) *t, const TLA_LOCAL tla_entry *packed) {
    t->b = (const tla_entry *)(size_t)packed;
    t->pitch = TLA_TILE_COLS;
    t->strip = (tla_long)t->depth * TLA_TILE_COLS;
}

// Rows past C's end repeat its last one.
TLA_INLINE TLA_LOCAL tla_entry *TLA_P(tile_row)(const TLA_P(tile) *t, int i) {
    return (TLA_LOCAL tla_entry *)(size_t)(t->c + tla_min(i, t->rows - 1) * t->stride);
}

// One tile, of `cols` columns from `col` on. The last three are constants, so the sums stay in registers. `kind` has
// TLA_SUBTRACT and TLA_COMMUTED, or is TLA_CONJUGATED, for A.
TLA_INLINE void TLA_P(tile_shaped)(const TLA_P(tile) *t, int col, int cols, const tla_entry *strip, const int rows,
                                   const int vectors, const int kind) {
    const bool subtract = (kind & TLA_SUBTRACT) != 0, commuted = (kind & TLA_COMMUTED) != 0;
    tla_vector sums[TLA_TILE_ROWS][TLA_TILE_VECTORS] = {0};
    if ((t->how & TLA_MODE_BITS) != TLA_SET) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TILE_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_TILE_VECTORS; j++)
                if (i < rows && j < vectors)
                    sums[i][j] = TLA_L(load_of_row)(TLA_P(tile_row)(t, i) + col, j, vectors, cols);
        }
    }
    const tla_entry *a = t->a;
    const TLA_LOCAL tla_entry *b = (const TLA_LOCAL tla_entry *)(size_t)strip;
    for (int left = t->depth; left > 0; left--, a += t->across, b += t->pitch) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TILE_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_TILE_VECTORS; j++) {
                if (i >= rows || j >= vectors) continue;
                const tla_vector x = tla_splat(a[tla_min(i, t->rows - 1) * t->down]);
                const tla_vector y = TLA_L(load_of_row)(b, j, vectors, cols);
                sums[i][j] = kind & TLA_CONJUGATED ? TLA_V(inner_fma)(x, y, sums[i][j])
                             : subtract            ? TLA_V(ordered_fnma)(x, y, sums[i][j], commuted)
                                                   : TLA_V(ordered_fma)(x, y, sums[i][j], commuted);
            }
        }
    }
    if (!subtract && t->how & TLA_SUMMED_APART) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TILE_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_TILE_VECTORS; j++)
                if (i < rows && j < vectors)
                    sums[i][j] =
                        tla_vadd(sums[i][j], TLA_L(load_of_row)(TLA_P(tile_row)(t, i) + col, j, vectors, cols));
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++)
            if (i < rows && j < vectors) TLA_L(store_of_row)(TLA_P(tile_row)(t, i) + col, j, vectors, cols, sums[i][j]);
    }
}

// While a deep tile is summed, the next one's entries of C arrive: those on its right, or the first below.
TLA_INLINE void TLA_P(expect_tile)(const TLA_P(tile) *t, int col) {
    const tla_entry *next = t->c + (col + TLA_TILE_COLS < t->cols ? col + TLA_TILE_COLS : t->rows * t->stride);
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++, next += t->stride) {
        TLA_UNROLL
        for (int end = TLA_TILE_COLS; end > 0; end -= TLA_LINE) TLA_PREFETCH(next + end - 1);
    }
    tla_read_ahead(t->stream);
}

TLA_INLINE void TLA_P(tiles_of_height)(const TLA_P(tile) *t, const int rows, const int kind) {
    const int least = TLA_TILE_VECTORS > 1 ? TLA_TILE_COLS - TLA_WIDTH + 1 : TLA_WIDTH;  // columns that need no mask
    int col = 0;
    const tla_entry *strip = t->b;
    for (; t->cols - col >= least; col += TLA_TILE_COLS, strip += t->strip) {
        if (t->depth >= 32) TLA_P(expect_tile)(t, col);
        TLA_P(tile_shaped)(t, col, tla_clamp(t->cols - col, least, TLA_TILE_COLS), strip, rows, TLA_TILE_VECTORS, kind);
    }
    if (TLA_TILE_VECTORS > 3 && t->cols - col > 2 * TLA_WIDTH)
        TLA_P(tile_shaped)(t, col, t->cols - col, strip, rows, 3, kind);
    else if (TLA_TILE_VECTORS > 2 && t->cols - col > TLA_WIDTH)
        TLA_P(tile_shaped)(t, col, t->cols - col, strip, rows, 2, kind);
    else if (t->cols > col)
        TLA_P(tile_shaped)(t, col, t->cols - col, strip, rows, 1, kind);
}

TLA_INLINE void TLA_P(tiles_of_kind)(const TLA_P(tile) *t, const int kind) {
    if (t->rows > 4)
        TLA_P(tiles_of_height)(t, 6, kind);
    else
        TLA_P(tiles_of_height)(t, 4, kind);
}

// A row of tiles. Its rows of A stay in the first-level cache while B's strips stream by.
TLA_FUNCTION void TLA_P(tile_run)(const TLA_P(tile) *tile) {
    const TLA_P(tile) t = *tile;
    const bool subtract = (t.how & TLA_MODE_BITS) == TLA_SUBTRACT;
    if (t.how & TLA_CONJUGATED)
        TLA_P(tiles_of_kind)(&t, TLA_CONJUGATED);
    else if (t.how & TLA_COMMUTED && subtract)
        TLA_P(tiles_of_kind)(&t, TLA_COMMUTED | TLA_SUBTRACT);
    else if (t.how & TLA_COMMUTED)
        TLA_P(tiles_of_kind)(&t, TLA_COMMUTED);
    else if (subtract)
        TLA_P(tiles_of_kind)(&t, TLA_SUBTRACT);
    else
        TLA_P(tiles_of_kind)(&t, 0);
}

// Moves the entries of a tile that belong to C's triangle, whose diagonal crosses row 0 at column `diagonal`.
TLA_INLINE void TLA_P(tile_move)(const TLA_P(tile) *t, int diagonal, const bool store, TLA_LOCAL tla_entry *copy) {
    for (int i = 0; i < t->rows; i++) {
        const tla_range range = tla_range_of(t->how, diagonal + i, t->cols);
        for (int col = 0; col < t->cols; col += TLA_WIDTH) {
            TLA_LOCAL tla_entry *kept = copy + (i * TLA_TILE_COLS + col);
            if (store)
                TLA_L(store_raw_lanes)(TLA_P(tile_row)(t, i) + col, range.from - col, range.to - col,
                                       TLA_L(load_raw)(kept));
            else
                TLA_L(store_raw)(kept,
                                 TLA_L(load_raw_lanes)(TLA_P(tile_row)(t, i) + col, range.from - col, range.to - col));
        }
    }
}

// A tile that the diagonal cuts is worked on in a copy.
TLA_FUNCTION void TLA_P(tile_on_diagonal)(const TLA_P(tile) *t, int diagonal) {
    tla_vector room[TLA_TILE_ROWS * TLA_TILE_VECTORS];
    TLA_P(tile) apart = *t;
    apart.c = (tla_entry *)room;
    TLA_LOCAL tla_entry *copy = (TLA_LOCAL tla_entry *)(size_t)apart.c;
    apart.stride = TLA_TILE_COLS;
    TLA_P(tile_move)(t, diagonal, false, copy);
    TLA_P(tile_run)(&apart);
    TLA_P(tile_move)(t, diagonal, true, copy);
}

// The columns [from, to) of a row of tiles, from a multiple of TLA_TILE_COLS.
TLA_INLINE TLA_P(tile) TLA_P(tile_columns)(TLA_P(tile) t, int from, int to) {
    t.c += from;
    t.b += from / TLA_TILE_COLS * t.strip;
    t.cols = to - from;
    return t;
}

// The part of a row of tiles that is in C's triangle.
TLA_FUNCTION void TLA_P(tile_trapezoid)(const TLA_P(tile) *t, int diagonal) {
    const tla_range top = tla_range_of(t->how, diagonal, t->cols);
    const tla_range bottom = tla_range_of(t->how, diagonal + t->rows - 1, t->cols);
    const int whole = top.to == t->cols ? top.to : top.to / TLA_TILE_COLS * TLA_TILE_COLS;
    for (int col = tla_max(top.from, 0) / TLA_TILE_COLS * TLA_TILE_COLS, end = 0; col < bottom.to; col = end) {
        const bool is_cut = col < bottom.from || col >= whole;
        end = is_cut ? tla_min(col + TLA_TILE_COLS, bottom.to) : whole;
        const TLA_P(tile) part = TLA_P(tile_columns)(*t, col, end);
        if (is_cut)
            TLA_P(tile_on_diagonal)(&part, diagonal - col);
        else
            TLA_P(tile_run)(&part);
    }
}

// A's rows for a later row of tiles, where they are short or lie down columns, so that no processor foresees them.
TLA_INLINE void TLA_P(expect_rows)(const TLA_P(tile) *t) {
    const tla_entry *next = t->a + (t->down == 1 || t->down == -1 ? 4 * TLA_LINE : TLA_TILE_ROWS) * t->down;
    if (t->down == 1 || t->down == -1)
        for (int k = 0; k < t->depth; k++) TLA_PREFETCH_FAR(next + k * t->across);
    else
        for (int i = 0; i < TLA_TILE_ROWS; i++, next += t->down)
            for (int k = 0; k < tla_min(t->depth, 4 * TLA_LINE); k += TLA_LINE) TLA_PREFETCH_FAR(next + k * t->across);
}

// Covers a block with tiles. C's diagonal crosses its row 0 at column `diagonal`.
TLA_INLINE void TLA_P(tile_block)(TLA_P(tile) t, int diagonal, bool is_far) {
    for (int left = t.rows; left > 0; left -= t.rows) {
        t.rows = left == 7 || left == 8 ? 4 : tla_min(left, TLA_TILE_ROWS);
        if (is_far) TLA_P(expect_rows)(&t);
        tla_read_ahead(t.stream);
        if (t.how & TLA_TRIANGLE_BITS)
            TLA_P(tile_trapezoid)(&t, diagonal);
        else
            TLA_P(tile_run)(&t);
        t.a += t.rows * t.down;
        t.c += t.rows * t.stride;
        diagonal += t.rows;
    }
}
