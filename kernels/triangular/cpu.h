// The CPU's leaves. They go in blocks of rows, each solved in registers for a strip of right-hand sides at a time.

typedef struct {
    const TLA_SPACE tla_entry *t;  // the triangle's entry in the block's first row and column 0
    tla_long down, across;
    int first, rows;
    bool unit;
} TLA(row_block);

TLA_INLINE TLA(row_block) TLA(row_block_of)(const tla_operand *t, int first, int rows) {
    const tla_long down = TLA(row_step)(t);
    const TLA(row_block) block = {t->data + first * down,   down, TLA(term_step)(t), first, rows,
                                  (t->form & TLA_UNIT) != 0};
    return block;
}

// The sums become the block's rows of x, less the terms of the unknowns above them. x's columns fit in `vectors`, a
// constant. Rows past the block's end repeat its last one.
TLA_INLINE void TLA(subtract_above)(const TLA(row_block) *block, tla_matrix x, const int vectors,
                                    tla_vector sums[][TLA_SOLVE_TILE_VECTORS]) {
    tla_long offsets[TLA_SOLVE_TILE_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_TILE_ROWS; i++) {
        const int row = tla_min(i, block->rows - 1);
        offsets[i] = row * block->down;
        TLA_UNROLL
        for (int j = 0; j < TLA_SOLVE_TILE_VECTORS; j++)
            if (j < vectors) sums[i][j] = TLA(load_of_row)(tla_at(x, block->first + row, 0), j, vectors, x.cols);
    }
    const TLA_SPACE tla_entry *t = block->t, *solved = x.data;
    for (int k = 0; k < block->first; k++, t += block->across, solved += x.stride) {
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_TILE_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_SOLVE_TILE_VECTORS; j++)
                if (j < vectors)
                    sums[i][j] =
                        tla_vfnma(tla_splat(t[offsets[i]]), TLA(load_of_row)(solved, j, vectors, x.cols), sums[i][j]);
        }
    }
}

TLA_INLINE void TLA(solve_strip)(const TLA(row_block) *block, tla_matrix x, const int vectors) {
    tla_vector sums[TLA_SOLVE_TILE_ROWS][TLA_SOLVE_TILE_VECTORS];
    TLA(subtract_above)(block, x, vectors, sums);
    const TLA_SPACE tla_entry *row = block->t + block->first * block->across;
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_TILE_ROWS; i++, row += block->down) {
        if (i >= block->rows) continue;
        TLA_UNROLL
        for (int j = 0; j < TLA_SOLVE_TILE_VECTORS; j++) {
            if (j >= vectors) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_SOLVE_TILE_ROWS; k++)
                if (k < i) sums[i][j] = tla_vfnma(tla_splat(row[k * block->across]), sums[k][j], sums[i][j]);
            if (!block->unit) sums[i][j] = tla_vdivide(sums[i][j], tla_splat(row[i * block->across]));
            TLA(store_of_row)(tla_at(x, block->first + i, 0), j, vectors, x.cols, sums[i][j]);
        }
    }
}

TLA_FUNCTION void TLA(solve_row_block)(tla_team team, const TLA(row_block) *given, const tla_matrix *whole) {
    const TLA(row_block) block = *given;
    const tla_matrix x = *whole;
    const int breadth = TLA_SOLVE_TILE_VECTORS * TLA_WIDTH;
    for (int col = 0, end = 0; col < x.cols; col = end) {
        end = tla_min(col + breadth, x.cols);
        if (end < x.cols && end + TLA_WIDTH >= x.cols) end -= TLA_WIDTH;  // a last vector alone would need masks
        const tla_matrix strip = TLA(columns_of)(x, col, end);
        tla_read_ahead(team.engine);
        if (strip.cols > 2 * TLA_WIDTH)
            TLA(solve_strip)(&block, strip, TLA_SOLVE_TILE_VECTORS);
        else if (strip.cols > TLA_WIDTH)
            TLA(solve_strip)(&block, strip, 2);
        else
            TLA(solve_strip)(&block, strip, 1);
    }
}

TLA_INLINE void TLA(solve_columns)(tla_team team, tla_operand t, tla_matrix x) {
    for (int first = 0; first < x.rows; first += TLA_SOLVE_TILE_ROWS) {
        const TLA(row_block) block = TLA(row_block_of)(&t, first, tla_min(TLA_SOLVE_TILE_ROWS, x.rows - first));
        TLA(solve_row_block)(team, &block, &x);
    }
}

// One right-hand side goes in scalars, which need no transposition: a block's TLA_SOLVE_ROWS chains hide each other's
// latency. Rows past the block's end repeat its last one.
TLA_INLINE void TLA(solve_block_of_column)(TLA(row_block) block, tla_matrix x, size_t ahead) {
    tla_long offsets[TLA_SOLVE_ROWS];
    tla_entry sums[TLA_SOLVE_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_ROWS; i++) {
        offsets[i] = tla_min(i, block.rows - 1) * block.down;
        sums[i] = *tla_at(x, block.first + tla_min(i, block.rows - 1), 0);
    }
    const TLA_SPACE tla_entry *t = block.t, *solved = x.data;
    for (int k = 0; k < block.first; k++, t += block.across, solved += x.stride) {
        TLA_PREFETCH_FAR((size_t)(t + k % TLA_SOLVE_ROWS * block.down) + ahead);
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_ROWS; i++) sums[i] = tla_fma(-t[offsets[i]], *solved, sums[i]);
    }
    TLA_UNROLL
    for (int k = 0; k < TLA_SOLVE_ROWS; k++, t += block.across) {
        if (k >= block.rows) continue;
        TLA_PREFETCH_FAR((size_t)(t + offsets[k]) + ahead);
        if (!block.unit) sums[k] = tla_divide(sums[k], t[offsets[k]]);
        *tla_at(x, block.first + k, 0) = sums[k];
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_ROWS; i++)
            if (i > k) sums[i] = tla_fma(-t[offsets[i]], sums[k], sums[i]);
    }
}

TLA_FUNCTION void TLA(solve_column)(tla_team team, tla_operand t, tla_matrix x) {
    const size_t ahead = tla_distance_ahead(team, TLA_SOLVE_ROWS * TLA(row_step)(&t) * (int)sizeof(tla_entry));
    if (t.form & TLA_TRANSPOSED)  // these lines are read down columns, one after another
        for (int row = 0; row < x.rows; row++)
            for (int col = row; col < x.rows + TLA_LINE; col += TLA_LINE)
                TLA_PREFETCH(t.data + (row * t.stride + (tla_long)col * t.direction));
    for (int first = 0; first < x.rows; first += TLA_SOLVE_ROWS)
        TLA(solve_block_of_column)(TLA(row_block_of)(&t, first, tla_min(TLA_SOLVE_ROWS, x.rows - first)), x, ahead);
}

TLA_INLINE int TLA(solve_leaf_rows)(tla_team team, tla_matrix x) {
    enum { tla_whole = 96, tla_streamed = 32 };  // one right-hand side: up to that, no product repays its call
    (void)team;
    if (x.cols > 1) return TLA_SOLVE_LEAF;
    return x.rows <= tla_whole ? tla_whole : tla_streamed;
}

// Few right-hand sides are bound by memory, so they take T along its stored rows, a leaf of them at a time. Those of a
// transposed T take this leaf's unknowns out of all later rows. The others take all unknowns out of the next leaf.
TLA_INLINE tla_range TLA(reach_in_column)(tla_range leaf, int n, int form) {
    const tla_range into_all_rows = {leaf.from, n}, into_next_leaf = {0, leaf.to + (leaf.to - leaf.from)};
    return form & TLA_TRANSPOSED ? into_all_rows : into_next_leaf;
}
