// The CPU's two products with a block of reflectors. A whole block and a wide C go through the engine's register tile.
// Others are too shallow to repay its packing: C is read in place, while a patch of Y, TLA_QR_PANEL rows of a few
// vectors, stays in registers. Both ways give the same bits.

#define TLA_PATCH_VECTORS (TLA_TILE_VECTORS == 4 ? 3 : 1)  // 24 of 32 registers, or 8 of 16
#define TLA_PATCH_COLS (TLA_PATCH_VECTORS * TLA_WIDTH)

typedef struct {
    TLA(reflector_block) block;
    TLA_L(matrix) held;  // V with its ones and zeros written out: all of it if it fits, or else one tile
    TLA_L(matrix) gram, y;
    TLA_L(matrix) totals;         // y's columns and then gram's; no rows unless V has a span
    TLA_LOCAL tla_entry *packed;  // for a tile of C, or for Y; null if patches do the work
    tla_range bundled;            // rows of V that can go as bundles
} TLA(reflectors);

// V takes at most half of the local memory. The strips of C are as wide as the rest allows, and evenly so.
TLA_INLINE TLA(reflectors) TLA(take_reflectors)(tla_team *team, const TLA(reflector_block) *block, int cols) {
    const int count = TLA(breadth)(&block->v), padded = tla_round_up(count, TLA_PANEL), height = TLA(height)(&block->v);
    const TLA_L(matrix) gram = TLA_L(strided_view)(TLA_P(take)(team, padded * padded), count, count, padded);

    const bool is_narrow =
        block->v.stride == count && !(block->v.form & TLA_TRANSPOSED) && tla_max(count, cols) <= TLA_QR_PANEL;
    const tla_range bundled = TLA(bundles_in)(block->first, count, is_narrow ? height : 0);
    const int rows =
        bundled.from == bundled.to && (tla_long)height * padded <= TLA_P(capacity)(*team) / 2 ? height : TLA_SUM_TILE;
    const TLA_L(matrix) held = TLA_L(view)(TLA_P(take)(team, rows * padded), rows, padded);
    if (TLA_WIDTH < TLA_QR_PANEL && count < padded) TLA_L(fill)(*team, held, 0, 0);

    const bool packs = count > 2 * TLA_QR_PANEL && cols >= TLA_QR_BLOCK;
    const int group = TLA_CHAINS * TLA_WIDTH, packed_rows = packs ? TLA_SUM_TILE : 0;
    const int carried = TLA_P(has_span)(block->first, height) ? padded : 0;
    const int capacity = TLA_P(capacity)(*team) - carried * padded;
    const int widest = (capacity / (padded + carried + packed_rows) - TLA_WIDTH) / group * group;
    const int breadth = tla_round_up(tla_ceil_div(cols, tla_ceil_div(cols, widest)), group);
    const int pitch = breadth + TLA_WIDTH;  // no power of two, to spread Y's rows over the cache
    const TLA_L(matrix) y = TLA_L(strided_view)(TLA_P(take)(team, padded * pitch), count, breadth, pitch);
    const TLA_L(matrix) totals =
        TLA_L(view)(TLA_P(take)(team, carried * (breadth + padded)), tla_min(carried, count), breadth + padded);
    TLA_LOCAL tla_entry *packed = packs ? TLA_P(take)(team, packed_rows * breadth) : 0;
    return TLA_MAKE(TLA(reflectors)){*block, held, gram, y, totals, packed, bundled};
}

// Rows [row, end) of V. They are staged unless they were `seen` before and are still there.
TLA_INLINE TLA_L(matrix) TLA(held_rows)(tla_team team, const TLA(reflectors) *h, int row, int end, bool seen) {
    const bool whole = h->held.rows == TLA(height)(&h->block.v);
    const TLA_L(matrix) held = TLA_L(block)(h->held, whole ? row : 0, 0, end - row, h->held.cols);
    if (whole && seen) return held;
    const int count = TLA(breadth)(&h->block.v);
    for (int from = row, to = 0; from < end; from = to) {
        to = from < count ? count : end;  // what lies below the triangle is dense, and quicker to stage
        const tla_operand part = tla_part(h->block.v, from, 0, to - from, count);
        TLA(stage)(team, TLA_L(at)(held, from - row, 0), held.cols, &part);
    }
    return held;
}

// The patch at (i, col) of Y, with one tile of V and C. Its width, `vectors`, is a constant at each call.
typedef struct {
    TLA_L(matrix) v, y;
    tla_matrix c;
    int i, col;
} TLA(patch);

TLA_INLINE TLA_LOCAL tla_entry *TLA(patch_at)(const TLA(patch) *p, int j, int g) {
    return TLA_L(at)(p->y, p->i + j, p->col + g * TLA_WIDTH);
}

// Loads a row of C in the patch's columns, and prefetches one for the next columns or the next tile.
TLA_INLINE void TLA(patch_row)(const TLA(patch) *p, int row, const int vectors, tla_vector *x) {
    const TLA_SPACE tla_entry *entries = tla_at(p->c, row, p->col);
    const tla_long next = p->col + TLA_PATCH_COLS < p->c.cols ? TLA_PATCH_COLS : TLA_SUM_TILE * p->c.stride - p->col;
    TLA_UNROLL
    for (int g = 0; g < TLA_PATCH_VECTORS; g++, entries += TLA_WIDTH) {
        if (g < vectors) TLA_PREFETCH_FAR(entries + (next + TLA_WIDTH - 1));  // the later line, if it straddles two
        if (g + 1 < vectors) x[g] = tla_load(entries);
        if (g + 1 == vectors) x[g] = tla_load_lanes(entries, 0, p->c.cols - p->col - g * TLA_WIDTH);
    }
}

// Adds the tile's V'C to the patch or, at the top, to +0.
TLA_INLINE void TLA(project_patch)(const TLA(patch) *p, bool top, const int vectors) {
    tla_vector sums[TLA_QR_PANEL][TLA_PATCH_VECTORS] = {0}, x[TLA_PATCH_VECTORS];
    for (int row = 0; row < p->c.rows; row++) {
        TLA(patch_row)(p, row, vectors, x);
        TLA_UNROLL
        for (int j = 0; j < TLA_QR_PANEL; j++) {
            TLA_UNROLL
            for (int g = 0; g < TLA_PATCH_VECTORS; g++)
                if (g < vectors)
                    sums[j][g] = tla_vfma(tla_splat(tla_conj(TLA_L(at)(p->v, row, p->i)[j])), x[g], sums[j][g]);
        }
    }
    TLA_UNROLL
    for (int j = 0; j < TLA_QR_PANEL; j++) {
        TLA_UNROLL
        for (int g = 0; g < TLA_PATCH_VECTORS; g++) {
            if (g >= vectors) continue;
            TLA_LOCAL tla_entry *total = TLA(patch_at)(p, j, g);
            TLA_L(store)(total, (top ? tla_splat(0) : TLA_L(load)(total)) + sums[j][g]);
        }
    }
}

// Subtracts the patch's share of VY from the tile.
TLA_INLINE void TLA(deduct_patch)(const TLA(patch) *p, const int vectors) {
    tla_vector y[TLA_QR_PANEL][TLA_PATCH_VECTORS], x[TLA_PATCH_VECTORS];
    TLA_UNROLL
    for (int j = 0; j < TLA_QR_PANEL; j++) {
        TLA_UNROLL
        for (int g = 0; g < TLA_PATCH_VECTORS; g++)
            if (g < vectors) y[j][g] = TLA_L(load)(TLA(patch_at)(p, j, g));
    }
    for (int row = 0; row < p->c.rows; row++) {
        TLA(patch_row)(p, row, vectors, x);
        TLA_UNROLL
        for (int j = 0; j < TLA_QR_PANEL; j++) {
            TLA_UNROLL
            for (int g = 0; g < TLA_PATCH_VECTORS; g++)
                if (g < vectors) x[g] = tla_vfnma(tla_splat(TLA_L(at)(p->v, row, p->i)[j]), y[j][g], x[g]);
        }
        TLA_UNROLL
        for (int g = 0; g < TLA_PATCH_VECTORS; g++) {
            const int col = p->col + g * TLA_WIDTH;
            if (g + 1 < vectors) tla_store(tla_at(p->c, row, col), x[g]);
            if (g + 1 == vectors) tla_store_lanes(tla_at(p->c, row, col), 0, p->c.cols - col, x[g]);
        }
    }
}

// The same in scalars, for rows so close that a vector load would wait for the store of the row before.
TLA_INLINE void TLA(deduct_narrow)(const TLA(patch) *p) {
    const int last = p->c.rows - 1;  // spare chains repeat this row
    for (int col = p->col; col < p->c.cols; col++) {
        tla_entry y[TLA_QR_PANEL];
        TLA_UNROLL
        for (int j = 0; j < TLA_QR_PANEL; j++) y[j] = *TLA_L(at)(p->y, p->i + j, col);
        for (int top = 0; top < p->c.rows; top += TLA_CHAINS) {
            tla_entry x[TLA_CHAINS];
            TLA_UNROLL
            for (int i = 0; i < TLA_CHAINS; i++) x[i] = *tla_at(p->c, tla_min(top + i, last), col);
            TLA_UNROLL
            for (int j = 0; j < TLA_QR_PANEL; j++) {
                TLA_UNROLL
                for (int i = 0; i < TLA_CHAINS; i++)
                    x[i] = tla_fma(-TLA_L(at)(p->v, tla_min(top + i, last), p->i)[j], y[j], x[i]);
            }
            TLA_UNROLL
            for (int i = 0; i < TLA_CHAINS; i++) *tla_at(p->c, tla_min(top + i, last), col) = x[i];
        }
    }
}

// C -= AB in the engine's tiles, where B is packed. A is `v`, or with TLA_SUMMED_APART its transpose.
TLA_INLINE void TLA(tile_reflectors)(tla_team team, TLA_L(matrix) c, TLA_L(matrix) v, const TLA_LOCAL tla_entry *packed,
                                     int depth, int how) {
    const bool transposed = (how & TLA_SUMMED_APART) != 0;
    TLA_P(tile) block = {.c = (tla_entry *)(size_t)c.data,
                               .stride = c.stride,
                               .rows = c.rows,
                               .cols = c.cols,
                               .a = (const tla_entry *)(size_t)v.data,
                               .down = transposed ? 1 : v.stride,
                               .across = transposed ? v.stride : 1,
                               .depth = depth,
                               .how = how,
                               .stream = team.engine};
    TLA_P(read_strips)(&block, packed);
    TLA_P(tile_block)(block, 0, false);
}

// Carries a row of running sums, or `finishes` them.
TLA_INLINE void TLA(carry_row)(TLA_LOCAL tla_entry *sums, TLA_LOCAL tla_entry *totals, int count, bool finishes) {
    for (int col = 0; col < count; col += TLA_WIDTH) {
        tla_vector total = TLA_L(load)(totals + col);
        const tla_vector left = TLA_V(carry)(TLA_L(load)(sums + col), &total);
        TLA_L(store)(sums + col, finishes ? total : left);
        TLA_L(store)(totals + col, total);
    }
}

// The same for Y's first columns, and for V'V.
TLA_FUNCTION void TLA(carry_projections)(const TLA(reflectors) *h, int cols, bool with_gram, bool finishes) {
    for (int i = 0; i < h->totals.rows; i++) {
        TLA_LOCAL tla_entry *totals = TLA_L(at)(h->totals, i, 0);
        TLA(carry_row)(TLA_L(at)(h->y, i, 0), totals, cols, finishes);
        if (with_gram) TLA(carry_row)(TLA_L(at)(h->gram, i, 0), totals + h->y.cols, i, finishes);
    }
}

TLA_INLINE void TLA(project)(tla_team team, const TLA(reflectors) *h, tla_matrix c, bool with_gram) {
    const TLA_L(matrix) y = h->y, gram = with_gram ? h->gram : TLA_L(none)();
    if (h->packed) TLA_L(fill)(team, y, 0, 0);
    if (h->totals.rows) TLA_L(fill)(team, h->totals, 0, 0);
    for (int row = 0, end = 0; row < c.rows; row = end) {
        if (TLA_P(ends_span)(h->block.first, row)) TLA(carry_projections)(h, c.cols, with_gram, false);
        if (row >= h->bundled.from && row < h->bundled.to && c.stride == c.cols) {
            end = row + TLA_BUNDLE_ROWS;
            const tla_matrix v = TLA(view)(h->block.v.data + row * h->block.v.stride, TLA_BUNDLE_ROWS, y.rows);
            TLA(project_bundle)(team, v, TLA(rows_of)(c, row, end), y, gram);
            continue;
        }
        end = TLA(tile_end)(h->block.first, row, c.rows);
        const TLA_L(matrix) v = TLA(held_rows)(team, h, row, end, !with_gram);
        for (TLA_L(patch) p = {v, gram, v, 0, 0}; p.i < gram.rows; p.i += TLA_QR_PANEL)
            for (p.col = 0; p.col < p.i + TLA_QR_PANEL; p.col += TLA_WIDTH) TLA_L(project_patch)(&p, row == 0, 1);
        if (h->packed) {
            const tla_operand tile = tla_plain(TLA(rows_of)(c, row, end));
            TLA(pack_strips)(team, h->packed, &tile);
            TLA(tile_reflectors)(team, TLA_L(columns_of)(y, 0, c.cols), v, h->packed, end - row,
                                 TLA_SET | TLA_SUMMED_APART);
            continue;
        }
        for (TLA(patch) p = {v, y, TLA(rows_of)(c, row, end), 0, 0}; p.col < c.cols; p.col += TLA_PATCH_COLS)
            for (p.i = 0; p.i < y.rows; p.i += TLA_QR_PANEL) {
                if (TLA_PATCH_VECTORS == 1 || c.cols - p.col > 2 * TLA_WIDTH)
                    TLA(project_patch)(&p, row == 0, TLA_PATCH_VECTORS);
                else if (c.cols - p.col > TLA_WIDTH)
                    TLA(project_patch)(&p, row == 0, 2);
                else
                    TLA(project_patch)(&p, row == 0, 1);
            }
    }
    if (h->totals.rows) TLA(carry_projections)(h, c.cols, with_gram, true);
}

// Y's rows are padded to whole groups of TLA_CHAINS vectors.
TLA_FUNCTION void TLA(weigh)(tla_team team, const TLA(reflectors) *h, int cols) {
    const TLA_L(matrix) y = TLA_L(columns_of)(h->y, 0, cols), gram = h->gram;
    const TLA_SPACE tla_entry *tau = h->block.tau;
    const bool adjoint = h->block.adjoint;
    const int group = TLA_CHAINS * TLA_WIDTH, start = adjoint ? 0 : y.rows - 1, step = adjoint ? 1 : -1;
    for (int col = 0; col < y.cols; col += group)
        for (int done = 0; done < y.rows; done++) {
            const int i = start + done * step;
            tla_vector sums[TLA_CHAINS];
            TLA_UNROLL
            for (int g = 0; g < TLA_CHAINS; g++) sums[g] = TLA_L(load)(TLA_L(at)(y, i, col + g * TLA_WIDTH));
            for (int before = 0; before < done; before++) {
                const int j = start + before * step;
                const tla_vector overlap =
                    tla_splat(adjoint ? *TLA_L(at)(gram, i, j) : tla_conj(*TLA_L(at)(gram, j, i)));
                TLA_UNROLL
                for (int g = 0; g < TLA_CHAINS; g++)
                    sums[g] = tla_vfnma(overlap, TLA_L(load)(TLA_L(at)(y, j, col + g * TLA_WIDTH)), sums[g]);
            }
            const tla_vector factor = tla_splat(adjoint ? tla_conj(tau[i]) : tau[i]);
            TLA_UNROLL
            for (int g = 0; g < TLA_CHAINS; g++)
                TLA_L(store)(TLA_L(at)(y, i, col + g * TLA_WIDTH), tla_vmul(factor, sums[g]));
        }
    (void)team;
}

// The zeros that fill the last patch add terms of -0, which change nothing.
TLA_INLINE void TLA(deduct)(tla_team team, const TLA(reflectors) *h, tla_matrix c) {
    const TLA_L(matrix) y = TLA_L(columns_of)(h->y, 0, c.cols);
    TLA_L(fill)(team, TLA_L(rows_of)(y, y.rows, tla_round_up(y.rows, TLA_QR_PANEL)), 0, 0);
    const TLA_L(operand) weights = TLA_L(plain)(y);
    if (h->packed) TLA_L(pack_strips)(team, h->packed, &weights);
    for (int row = 0, end = 0; row < h->block.wanted; row = end) {
        end = TLA(tile_end)(0, row, h->block.wanted);
        const TLA_L(matrix) v = TLA(held_rows)(team, h, row, end, true);
        if (h->packed) {
            const TLA_L(matrix) tile =
                TLA_L(strided_view)((TLA_LOCAL tla_entry *)(size_t)tla_at(c, row, 0), end - row, c.cols, c.stride);
            TLA(tile_reflectors)(team, tile, v, h->packed, y.rows, TLA_SUBTRACT);
            continue;
        }
        for (TLA(patch) p = {v, y, TLA(rows_of)(c, row, end), 0, 0}; p.col < c.cols; p.col += TLA_PATCH_COLS)
            for (p.i = 0; p.i < y.rows; p.i += TLA_QR_PANEL) {
                if (c.cols < TLA_WIDTH && c.stride < TLA_QR_PANEL)
                    TLA(deduct_narrow)(&p);
                else if (TLA_PATCH_VECTORS == 1 || c.cols - p.col > 2 * TLA_WIDTH)
                    TLA(deduct_patch)(&p, TLA_PATCH_VECTORS);
                else if (c.cols - p.col > TLA_WIDTH)
                    TLA(deduct_patch)(&p, 2);
                else
                    TLA(deduct_patch)(&p, 1);
            }
    }
}
