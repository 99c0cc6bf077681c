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

#if !TLA_IN_GLOBAL  // the shapes are slow to compile, so one copy of them serves both address spaces

// Whole vectors of C, and how the terms join them.
typedef struct {
    tla_real *c;
    tla_long stride;
    int how, depth;
    const TLA_LOCAL tla_real *a, *b;
} TLA_P(whole_tile);

TLA_INLINE TLA(unaligned) * TLA_P(tile_entry)(const TLA_P(whole_tile) * t, int i, int j) {
    return (TLA(unaligned) *)(t->c + (i * t->stride + (tla_long)j * TLA_WIDTH));
}

TLA_INLINE void TLA_P(tile_add)(const TLA_P(whole_tile) * t, const bool replace, const int rows, const int vectors,
                                tla_vector sums[][TLA_TILE_VECTORS]) {
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++) {
            if (i >= rows || j >= vectors) continue;
            const tla_vector entry = *TLA_P(tile_entry)(t, i, j);
            sums[i][j] = replace ? entry : entry + sums[i][j];
        }
    }
}

// `rows` and `vectors` are constants at each call, so the sums stay in registers.
TLA_INLINE void TLA_P(tile_shaped)(const TLA_P(whole_tile) * t, const int rows, const int vectors) {
    const bool resume = (t->how & TLA_MODE_BITS) != TLA_SET, separately = (t->how & TLA_SEPARATELY) != 0;
    tla_vector sums[TLA_TILE_ROWS][TLA_TILE_VECTORS] = {0};
    if (resume && !separately) TLA_P(tile_add)(t, true, rows, vectors, sums);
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
    if (resume && separately) TLA_P(tile_add)(t, false, rows, vectors, sums);
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++)
            if (i < rows && j < vectors) *TLA_P(tile_entry)(t, i, j) = sums[i][j];
    }
}

TLA_INLINE void TLA_P(tile_of_height)(const TLA_P(whole_tile) * t, const int rows, int vectors) {
    if (vectors == 1)
        TLA_P(tile_shaped)(t, rows, 1);
    else if (TLA_TILE_VECTORS == 2 || vectors == 2)
        TLA_P(tile_shaped)(t, rows, 2);
    else if (vectors == 3)
        TLA_P(tile_shaped)(t, rows, 3);
    else
        TLA_P(tile_shaped)(t, rows, 4);
}

TLA_FUNCTION __attribute__((noinline)) void TLA_P(tile_of_shape)(const TLA_P(whole_tile) * tile, int rows,
                                                                 int vectors) {
    const TLA_P(whole_tile) t = *tile;
    if (rows == 6)
        TLA_P(tile_of_height)(&t, 6, vectors);
    else if (rows == 4)
        TLA_P(tile_of_height)(&t, 4, vectors);
    else
        TLA_P(tile_of_height)(&t, 2, vectors);
}

#endif

TLA_INLINE tla_range TLA(tile_range)(const TLA(tile) * t, int row) {
    return tla_range_of(t->how, t->diagonal + row, row < t->c.rows ? t->c.cols : 0);
}

// Moves what belongs to C between a tile and a copy of it.
TLA_INLINE void TLA(tile_move)(const TLA(tile) * t, int rows, int vectors, const bool store,
                               tla_vector copy[][TLA_TILE_VECTORS]) {
    for (int i = 0; i < rows; i++) {
        const tla_range range = TLA(tile_range)(t, i);
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++) {
            const int col = j * TLA_WIDTH;
            if (j >= vectors) continue;
            if (store)
                tla_store_lanes(tla_at(t->c, i, col), range.from - col, range.to - col, copy[i][j]);
            else
                copy[i][j] = tla_load_lanes(tla_at(t->c, i, col), range.from - col, range.to - col);
        }
    }
}

// A tile that is cut by an edge of C or by its diagonal is worked on in a copy. Any other is worked on in place,
// where all address spaces are one, as on a CPU.
TLA_INLINE void TLA(tile_run)(const TLA(tile) * t) {
    // Two tiles of 4 rows run faster than one of 6 and one of 2.
    const int rows = t->c.rows > 4 && t->c.rows != 8 ? 6 : t->c.rows > 2 ? 4 : 2;
    const int cols = tla_range_of(t->how, t->diagonal + rows - 1, t->c.cols).to;
    const int vectors = tla_clamp(tla_ceil_div(cols, TLA_WIDTH), 1, TLA_TILE_VECTORS);
    const bool in_place = TLA_CPU_TARGET && t->c.rows >= rows && TLA(tile_range)(t, rows - 1).from <= 0 &&
                          TLA(tile_range)(t, 0).to >= vectors * TLA_WIDTH;
    tla_vector copy[TLA_TILE_ROWS][TLA_TILE_VECTORS];
    const TLA_P(whole_tile) whole = {in_place ? (tla_real *)(size_t)t->c.data : (tla_real *)copy,
                                     in_place ? t->c.stride : TLA_TILE_COLS,
                                     t->how,
                                     t->depth,
                                     t->a,
                                     t->b};
    if (!in_place && (t->how & TLA_MODE_BITS) != TLA_SET) TLA(tile_move)(t, rows, vectors, false, copy);
    TLA_P(tile_of_shape)(&whole, rows, vectors);
    if (!in_place) TLA(tile_move)(t, rows, vectors, true, copy);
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
