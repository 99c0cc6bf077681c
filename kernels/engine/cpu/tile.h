// The CPU's register tile: C -= AB, for a packed strip of B. A CPU has one address space, so the pointers here name
// none, and one copy of this code, which is slow to compile, serves them all.

typedef struct {
    tla_entry *c;
    tla_long stride;
    int rows, cols;
    const tla_entry *a, *b;
    tla_long down, across;  // A's steps from row to row and from term to term
    int depth, how;
} TLA_P(tile);

// Rows past C's end repeat its last one, and only the last vector can be cut short.
TLA_INLINE TLA_LOCAL tla_entry *TLA_P(tile_entry)(const TLA_P(tile) *t, int i, int j) {
    return (TLA_LOCAL tla_entry *)(size_t)(t->c + (tla_min(i, t->rows - 1) * t->stride + (tla_long)j * TLA_WIDTH));
}

// `rows` and `vectors` are constants at each call, so the sums stay in registers.
TLA_INLINE void TLA_P(tile_shaped)(const TLA_P(tile) *t, const int rows, const int vectors) {
    tla_vector sums[TLA_TILE_ROWS][TLA_TILE_VECTORS] = {0};
    if ((t->how & TLA_MODE_BITS) != TLA_SET) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TILE_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_TILE_VECTORS; j++)
                if (i < rows && j < vectors)
                    sums[i][j] = TLA_L(load_of_row)(TLA_P(tile_entry)(t, i, 0), j, vectors, t->cols);
        }
    }
    const tla_entry *a = t->a;
    const tla_vector *b = (const tla_vector *)t->b, *end = b + (tla_long)t->depth * TLA_TILE_VECTORS;
    for (; b < end; a += t->across, b += TLA_TILE_VECTORS) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TILE_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_TILE_VECTORS; j++)
                if (i < rows && j < vectors)
                    sums[i][j] = tla_vfnma(tla_splat(a[tla_min(i, t->rows - 1) * t->down]), b[j], sums[i][j]);
        }
    }
    if (t->how & TLA_SUMMED_APART) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TILE_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_TILE_VECTORS; j++)
                if (i < rows && j < vectors)
                    sums[i][j] += TLA_L(load_of_row)(TLA_P(tile_entry)(t, i, 0), j, vectors, t->cols);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++)
            if (i < rows && j < vectors)
                TLA_L(store_of_row)(TLA_P(tile_entry)(t, i, 0), j, vectors, t->cols, sums[i][j]);
    }
}

TLA_INLINE void TLA_P(tile_of_height)(const TLA_P(tile) *t, const int rows) {
    if (t->cols <= TLA_WIDTH)
        TLA_P(tile_shaped)(t, rows, 1);
    else if (TLA_TILE_VECTORS == 2 || t->cols <= 2 * TLA_WIDTH)
        TLA_P(tile_shaped)(t, rows, 2);
    else if (t->cols <= 3 * TLA_WIDTH)
        TLA_P(tile_shaped)(t, rows, 3);
    else
        TLA_P(tile_shaped)(t, rows, 4);
}

TLA_FUNCTION void TLA_P(tile_run)(const TLA_P(tile) *tile) {
    const TLA_P(tile) t = *tile;
    if (t.rows > 4)
        TLA_P(tile_of_height)(&t, 6);
    else
        TLA_P(tile_of_height)(&t, 4);
}

// Moves the entries of a tile that belong to C's triangle, whose diagonal crosses row 0 at column `diagonal`.
TLA_INLINE void TLA_P(tile_move)(const TLA_P(tile) *t, int diagonal, const bool store, tla_vector *copy) {
    for (int i = 0; i < t->rows; i++) {
        const tla_range range = tla_range_of(t->how, diagonal + i, t->cols);
        for (int j = 0, col = 0; col < t->cols; j++, col += TLA_WIDTH) {
            tla_vector *kept = copy + (i * TLA_TILE_VECTORS + j);
            if (store)
                TLA_L(store_lanes)(TLA_P(tile_entry)(t, i, j), range.from - col, range.to - col, *kept);
            else
                *kept = TLA_L(load_lanes)(TLA_P(tile_entry)(t, i, j), range.from - col, range.to - col);
        }
    }
}

// A tile that the diagonal cuts is worked on in a copy.
TLA_FUNCTION void TLA_P(tile_on_diagonal)(const TLA_P(tile) *t, int diagonal) {
    tla_vector copy[TLA_TILE_ROWS * TLA_TILE_VECTORS];
    TLA_P(tile) apart = *t;
    apart.c = (tla_entry *)copy;
    apart.stride = TLA_TILE_COLS;
    TLA_P(tile_move)(t, diagonal, false, copy);
    TLA_P(tile_run)(&apart);
    TLA_P(tile_move)(t, diagonal, true, copy);
}

// Covers a block with tiles. Its rows of A stay in the first-level cache while B's strips stream by.
TLA_FUNCTION void TLA_P(tile_block)(tla_team team, const TLA_P(tile) *whole, int diagonal) {
    const TLA_P(tile) block = *whole;
    TLA_P(tile) t = block;
    for (int row = 0; row < block.rows; row += t.rows) {
        const int left = block.rows - row;
        t.rows = left == 7 || left == 8 ? 4 : tla_min(left, TLA_TILE_ROWS);
        t.a = block.a + row * block.down;
        const tla_range top = tla_range_of(t.how, diagonal + row, block.cols);
        const tla_range bottom = tla_range_of(t.how, diagonal + row + t.rows - 1, block.cols);
        const int from = tla_max(top.from, 0) / TLA_TILE_COLS * TLA_TILE_COLS;
        for (int col = from; col < bottom.to; col += TLA_TILE_COLS) {
            t.cols = tla_min(TLA_TILE_COLS, bottom.to - col);
            t.c = block.c + (row * t.stride + col);
            t.b = block.b + (tla_long)col * t.depth;
            if (t.depth >= 32) {
                const tla_entry *next = t.c + (col + t.cols < bottom.to ? t.cols : t.rows * t.stride + from - col);
                TLA_UNROLL
                for (int i = 0; i < TLA_TILE_ROWS * TLA_TILE_VECTORS; i++)
                    TLA_PREFETCH(next + i / TLA_TILE_VECTORS * t.stride + i % TLA_TILE_VECTORS * TLA_WIDTH);
            }
            // With each tile, one of the next rows of A.
            const int coming = row + t.rows + (col - from) / TLA_TILE_COLS;
            for (int k = 0; k < t.depth && t.across == 1 && coming < row + 2 * t.rows; k += 64 / (int)sizeof(tla_entry))
                TLA_PREFETCH_FAR(block.a + (coming * block.down + k));
            tla_read_ahead(team.engine);
            if (bottom.from <= col && top.to >= col + t.cols)
                TLA_P(tile_run)(&t);
            else
                TLA_P(tile_on_diagonal)(&t, diagonal + row - col);
        }
    }
}
