// The CPU's leaves. They go in blocks of rows, each solved in registers for a strip of right-hand sides at a time.

typedef struct {
    const TLA_SPACE tla_entry *t;  // the triangle's entry in the block's first row and column 0
    tla_long down, across;
    int first, rows;
    int form;
} TLA(row_block);

TLA_INLINE TLA(row_block) TLA(row_block_of)(const tla_operand *t, int first, int rows) {
    const tla_long down = TLA(row_step)(t);
    const TLA(row_block) block = {t->data + first * down, down, TLA(term_step)(t), first, rows, t->form};
    return block;
}

// Whether the block divides by complex numbers, which it prepares once for all strips.
TLA_INLINE bool TLA(has_divisors)(const TLA(row_block) *block) {
    return !TLA_IS_REAL && !(block->form & (TLA_UNIT | TLA_REAL_DIAGONAL));
}

// sum - tx, for a stored entry t of the triangle.
TLA_INLINE tla_vector TLA(less_unknown)(const int form, tla_entry t, tla_vector x, tla_vector sum) {
    return TLA_V(subtract_term)(x, tla_splat(t), sum, form ^ TLA_COMMUTED);
}

// The sums become the block's rows of x, less the terms of the unknowns above them. Rows past the block's end repeat
// its last one. x's columns fit in `vectors`, and `form` has the bits of TLA_FACTORING that the block's has. Both are
// constants.
TLA_INLINE void TLA(subtract_above)(const TLA(row_block) *block, tla_matrix x, const int vectors, const int form,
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
                    sums[i][j] = TLA(less_unknown)(form, t[offsets[i]], TLA(load_of_row)(solved, j, vectors, x.cols),
                                                   sums[i][j]);
        }
    }
}

TLA_INLINE void TLA(solve_strip)(const TLA(row_block) *block, const TLA_V(divisor) *divisors, tla_matrix x,
                                 const int vectors, const int form) {
    tla_vector sums[TLA_SOLVE_TILE_ROWS][TLA_SOLVE_TILE_VECTORS];
    TLA(subtract_above)(block, x, vectors, form, sums);
    const TLA_SPACE tla_entry *row = block->t + block->first * block->across;
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_TILE_ROWS; i++, row += block->down) {
        if (i >= block->rows) continue;
        TLA_UNROLL
        for (int j = 0; j < TLA_SOLVE_TILE_VECTORS; j++) {
            if (j >= vectors) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_SOLVE_TILE_ROWS; k++)
                if (k < i) sums[i][j] = TLA(less_unknown)(form, row[k * block->across], sums[k][j], sums[i][j]);
            if (TLA(has_divisors)(block) && !(form & TLA_REAL_DIAGONAL))
                sums[i][j] = TLA_V(divide_by)(sums[i][j], divisors[i]);
            else if (!(block->form & TLA_UNIT))
                sums[i][j] = TLA_V(divide_by_real)(sums[i][j], tla_rsplat(TLA_P(real_part)(row[i * block->across])));
            TLA(store_of_row)(tla_at(x, block->first + i, 0), j, vectors, x.cols, sums[i][j]);
        }
    }
}

#if TLA_IS_REAL

TLA_INLINE void TLA(solve_strips)(tla_team team, const TLA(row_block) *block, const TLA_V(divisor) *divisors,
                                  tla_matrix x, const int form) {
    const int breadth = TLA_SOLVE_TILE_VECTORS * TLA_WIDTH;
    for (int col = 0, end = 0; col < x.cols; col = end) {
        end = tla_min(col + breadth, x.cols);
        if (end < x.cols && end + TLA_WIDTH >= x.cols) end -= TLA_WIDTH;  // a last vector alone would need masks
        const tla_matrix strip = TLA(columns_of)(x, col, end);
        tla_read_ahead(team.engine);
        if (strip.cols > 2 * TLA_WIDTH)
            TLA(solve_strip)(block, divisors, strip, TLA_SOLVE_TILE_VECTORS, form);
        else if (strip.cols > TLA_WIDTH)
            TLA(solve_strip)(block, divisors, strip, 2, form);
        else
            TLA(solve_strip)(block, divisors, strip, 1, form);
    }
}

#else  // a complex strip is one vector

TLA_INLINE void TLA(solve_strips)(tla_team team, const TLA(row_block) *block, const TLA_V(divisor) *divisors,
                                  tla_matrix x, const int form) {
    const int whole = x.cols - x.cols % TLA_WIDTH;
    for (int col = 0; col < whole; col += TLA_WIDTH) {
        tla_read_ahead(team.engine);
        TLA(solve_strip)(block, divisors, tla_block(x, 0, col, x.rows, TLA_WIDTH), 1, form);
    }
    if (whole < x.cols) TLA(solve_strip)(block, divisors, tla_block(x, 0, whole, x.rows, x.cols % TLA_WIDTH), 1, form);
}

#endif

TLA_FUNCTION void TLA(solve_row_block)(tla_team team, const TLA(row_block) *given, const tla_matrix *x) {
    const TLA(row_block) block = *given;
    TLA_V(divisor) divisors[TLA_SOLVE_TILE_ROWS] = {0};
    for (int i = 0; i < block.rows && TLA(has_divisors)(&block); i++) {
        const tla_entry diagonal = block.t[i * block.down + (block.first + i) * block.across];
        divisors[i] = TLA_V(divisor_of)(TLA_V(read_as)(block.form, tla_splat(diagonal)));
    }
    if (block.form & TLA_COMMUTED)
        TLA(solve_strips)(team, &block, divisors, *x, TLA_FACTORING);
    else if (block.form & TLA_CONJUGATED)
        TLA(solve_strips)(team, &block, divisors, *x, TLA_CONJUGATED);
    else
        TLA(solve_strips)(team, &block, divisors, *x, 0);
}

TLA_INLINE void TLA(solve_columns)(tla_team team, tla_operand t, tla_matrix x) {
    for (int first = 0; first < x.rows; first += TLA_SOLVE_TILE_ROWS) {
        const TLA(row_block) block = TLA(row_block_of)(&t, first, tla_min(TLA_SOLVE_TILE_ROWS, x.rows - first));
        TLA(solve_row_block)(team, &block, &x);
    }
}

// One right-hand side goes in scalars, which need no transposition: the chains of a block's rows hide each other's
// latency. Rows past the block's end repeat its last one.
#define TLA_COLUMN_ROWS (TLA_SOLVE_ROWS / TLA_PARTS)

TLA_INLINE void TLA(solve_block_of_column)(TLA(row_block) block, tla_matrix x, size_t ahead, const int conjugated) {
    tla_long offsets[TLA_COLUMN_ROWS];
    tla_entry sums[TLA_COLUMN_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_COLUMN_ROWS; i++) {
        offsets[i] = tla_min(i, block.rows - 1) * block.down;
        sums[i] = *tla_at(x, block.first + tla_min(i, block.rows - 1), 0);
    }
    const TLA_SPACE tla_entry *t = block.t, *solved = x.data;
    for (int k = 0; k < block.first; k++, t += block.across, solved += x.stride) {
        TLA_PREFETCH_FAR((size_t)(t + k % TLA_COLUMN_ROWS * block.down) + ahead);
        TLA_UNROLL
        for (int i = 0; i < TLA_COLUMN_ROWS; i++)
            sums[i] = tla_fma(-TLA_P(read_as)(conjugated, t[offsets[i]]), *solved, sums[i]);
    }
    TLA_UNROLL
    for (int k = 0; k < TLA_COLUMN_ROWS; k++, t += block.across) {
        if (k >= block.rows) continue;
        TLA_PREFETCH_FAR((size_t)(t + offsets[k]) + ahead);
        if (!(block.form & TLA_UNIT)) sums[k] = TLA_P(over_diagonal)(conjugated, sums[k], t[offsets[k]]);
        *tla_at(x, block.first + k, 0) = sums[k];
        TLA_UNROLL
        for (int i = 0; i < TLA_COLUMN_ROWS; i++)
            if (i > k) sums[i] = tla_fma(-TLA_P(read_as)(conjugated, t[offsets[i]]), sums[k], sums[i]);
    }
}

TLA_FUNCTION void TLA(solve_column)(tla_team team, tla_operand t, tla_matrix x) {
    const size_t ahead = tla_distance_ahead(team, TLA_COLUMN_ROWS * TLA(row_step)(&t) * (int)sizeof(tla_entry));
    if (t.form & TLA_TRANSPOSED)  // these lines are read down columns, one after another
        for (int row = 0; row < x.rows; row++)
            for (int col = row; col < x.rows + TLA_LINE; col += TLA_LINE)
                TLA_PREFETCH(t.data + (row * t.stride + (tla_long)col * t.direction));
    for (int first = 0; first < x.rows; first += TLA_COLUMN_ROWS) {
        const TLA(row_block) block = TLA(row_block_of)(&t, first, tla_min(TLA_COLUMN_ROWS, x.rows - first));
        if (t.form & TLA_CONJUGATED)
            TLA(solve_block_of_column)(block, x, ahead, TLA_CONJUGATED);
        else
            TLA(solve_block_of_column)(block, x, ahead, 0);
    }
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
