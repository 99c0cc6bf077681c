// The CPU's register tile: C -= AB for packed A and B, with C in TLA_SPACE.

#define TLA_TILE_COLS (TLA_TILE_VECTORS * TLA_WIDTH)  // also the pitch of a packed strip of B
#define TLA_PACKED_PITCH (TLA_DEPTH + TLA_WIDTH)      // of packed A; no power of two, to spread its rows over the cache

typedef struct {
    tla_matrix c;  // from the tile's corner to the end of the block
    int diagonal;  // the column where C's diagonal crosses row 0
    int how;
    const TLA_LOCAL tla_real *a, *b;
    int depth;
} TLA(tile);

// A tile that is not `whole` is cut by an edge of C or by its diagonal.
TLA_INLINE tla_range TLA(tile_range)(const TLA(tile) * t, int row) {
    return tla_range_of(t->how, t->diagonal + row, row < t->c.rows ? t->c.cols : 0);
}

TLA_INLINE tla_vector TLA(tile_load)(const TLA(tile) * t, const bool whole, int row, int col) {
    if (whole) return tla_load(tla_at(t->c, row, col));
    const tla_range range = TLA(tile_range)(t, row);
    return tla_load_lanes(tla_at(t->c, row, col), range.from - col, range.to - col);
}

TLA_INLINE void TLA(tile_add)(const TLA(tile) * t, const bool whole, const bool replace, const int rows,
                              const int vectors, tla_vector sums[][TLA_TILE_VECTORS]) {
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++) {
            if (i >= rows || j >= vectors) continue;
            const tla_vector entry = TLA(tile_load)(t, whole, i, j * TLA_WIDTH);
            sums[i][j] = replace ? entry : entry + sums[i][j];
        }
    }
}

TLA_INLINE void TLA(tile_store)(const TLA(tile) * t, const bool whole, const int rows, const int vectors,
                                tla_vector sums[][TLA_TILE_VECTORS]) {
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++) {
        const tla_range range = TLA(tile_range)(t, i);
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++) {
            const int col = j * TLA_WIDTH;
            if (i >= rows || j >= vectors) continue;
            if (whole)
                tla_store(tla_at(t->c, i, col), sums[i][j]);
            else
                tla_store_lanes(tla_at(t->c, i, col), range.from - col, range.to - col, sums[i][j]);
        }
    }
}

// `rows` and `vectors` are constants at each call, so the sums stay in registers.
TLA_INLINE void TLA(tile_shaped)(const TLA(tile) * t, const int rows, const int vectors) {
    const bool whole =
        TLA(tile_range)(t, rows - 1).from <= 0 && t->c.rows >= rows && TLA(tile_range)(t, 0).to >= vectors * TLA_WIDTH;
    const bool resume = (t->how & TLA_MODE_BITS) != TLA_SET, separately = (t->how & TLA_SEPARATELY) != 0;
    tla_vector sums[TLA_TILE_ROWS][TLA_TILE_VECTORS] = {0};
    if (resume && !separately) {
        if (whole)
            TLA(tile_add)(t, true, true, rows, vectors, sums);
        else
            TLA(tile_add)(t, false, true, rows, vectors, sums);
    }
    for (tla_long k = 0; k < t->depth; k++) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TILE_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_TILE_VECTORS; j++) {
                if (i >= rows || j >= vectors) continue;
                const tla_vector b = TLA_L(load)(t->b + (k * TLA_TILE_VECTORS + j) * TLA_WIDTH);
                sums[i][j] = tla_vfma(-tla_splat(t->a[(tla_long)i * TLA_PACKED_PITCH + k]), b, sums[i][j]);
            }
        }
    }
    if (resume && separately) TLA(tile_add)(t, false, false, rows, vectors, sums);
    if (whole)
        TLA(tile_store)(t, true, rows, vectors, sums);
    else
        TLA(tile_store)(t, false, rows, vectors, sums);
}

TLA_INLINE void TLA(tile_of_height)(const TLA(tile) * t, const int rows) {
    const int cols = tla_range_of(t->how, t->diagonal + rows - 1, t->c.cols).to;
    if (cols <= TLA_WIDTH)
        TLA(tile_shaped)(t, rows, 1);
    else if (TLA_TILE_VECTORS == 2 || cols <= 2 * TLA_WIDTH)
        TLA(tile_shaped)(t, rows, 2);
    else if (cols <= 3 * TLA_WIDTH)
        TLA(tile_shaped)(t, rows, 3);
    else
        TLA(tile_shaped)(t, rows, 4);
}

TLA_FUNCTION __attribute__((noinline)) void TLA(tile_run)(const TLA(tile) * tile) {
    const TLA(tile) t = *tile;
    if (t.c.rows > 4 && t.c.rows != 8)  // two tiles of 4 rows run faster than one of 6 and one of 2
        TLA(tile_of_height)(&t, 6);
    else if (t.c.rows > 2)
        TLA(tile_of_height)(&t, 4);
    else
        TLA(tile_of_height)(&t, 2);
}

// Covers a block with tiles. Its rows of A stay in the first-level cache while B's strips stream by.
TLA_FUNCTION void TLA(tile_block)(const TLA(tile) * block) {
    const tla_matrix c = block->c;
    TLA(tile) t = *block;
    for (int row = 0, height = 0; row < c.rows; row += height) {
        height = c.rows - row == 8 ? 4 : TLA_TILE_ROWS;
        const int from = tla_max(0, tla_range_of(t.how, block->diagonal + row, c.cols).from);
        const int to = tla_range_of(t.how, block->diagonal + row + height - 1, c.cols).to;
        t.a = block->a + (tla_long)row * TLA_PACKED_PITCH;
        for (int col = from - from % TLA_TILE_COLS; col < to; col += TLA_TILE_COLS) {
            t.c = tla_block(c, row, col, c.rows - row, c.cols - col);
            t.diagonal = block->diagonal + row - col;
            t.b = block->b + (tla_long)col * t.depth;
            if (t.depth >= 32) {
                const bool wrap = col + TLA_TILE_COLS >= to;
                const TLA_SPACE tla_real *next =
                    tla_at(c, wrap ? row + height : row, wrap ? from : col + TLA_TILE_COLS);
                TLA_UNROLL
                for (int i = 0; i < TLA_TILE_ROWS; i++) {
                    TLA_UNROLL
                    for (tla_long j = 0; j < TLA_TILE_VECTORS; j++) TLA_PREFETCH(next + i * c.stride + j * TLA_WIDTH);
                }
            }
            TLA(tile_run)(&t);
        }
    }
}
