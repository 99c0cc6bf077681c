// The CPU's two products with a block of reflectors, in the engine's register tiles. A whole block packs a wide C, a
// tile of rows at a time. Others are too shallow to repay that, and read it in place.

typedef struct {
    TLA(reflector_block) block;
    TLA_L(matrix) held;  // V with its ones and zeros written out: all of it if it fits, or else one tile
    TLA_L(matrix) gram, y;
    TLA_L(matrix) totals;         // y's columns and then gram's; no rows unless V has a span
    TLA_LOCAL tla_entry *packed;  // for a tile of C, or for Y; or null
} TLA(reflectors);

// V takes at most half of the local memory. The strips of C are as wide as the rest allows, and evenly so.
TLA_INLINE TLA(reflectors) TLA(take_reflectors)(tla_team *team, const TLA(reflector_block) *block, int cols) {
    const int count = TLA(breadth)(&block->v), padded = tla_round_up(count, TLA_PANEL), height = TLA(height)(&block->v);
    const TLA_L(matrix) gram = TLA_L(strided_view)(TLA_P(take)(team, padded * padded), count, count, padded);

    const int rows = (tla_long)height * padded <= TLA_P(capacity)(*team) / 2 ? height : TLA_SUM_TILE;
    const TLA_L(matrix) held = TLA_L(view)(TLA_P(take)(team, rows * padded), rows, padded);

    const bool packs = count > TLA_WHOLE_BLOCK / 2 && cols >= TLA_QR_BLOCK;
    const int group = TLA_QR_CHAINS * TLA_WIDTH, packed_rows = packs ? TLA_SUM_TILE : 0;
    const int carried = TLA_P(has_span)(block->first, height) ? padded : 0;
    const int capacity = TLA_P(capacity)(*team) - carried * padded;
    const int widest = (capacity / (padded + carried + packed_rows) - TLA_WIDTH) / group * group;
    const int breadth = tla_round_up(tla_ceil_div(cols, tla_ceil_div(cols, widest)), group);
    const int pitch = breadth + TLA_WIDTH;  // no power of two, to spread Y's rows over the cache
    const TLA_L(matrix) y = TLA_L(strided_view)(TLA_P(take)(team, padded * pitch), count, breadth, pitch);
    const TLA_L(matrix) totals =
        TLA_L(view)(TLA_P(take)(team, carried * (breadth + padded)), tla_min(carried, count), breadth + padded);
    TLA_LOCAL tla_entry *packed = packs ? TLA_P(take)(team, packed_rows * breadth) : 0;
    return TLA_MAKE(TLA(reflectors)){*block, held, gram, y, totals, packed};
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

// C -= VY in scalars, for rows so close that a vector load would wait for the store of the row before.
TLA_INLINE void TLA(deduct_narrow)(tla_matrix c, TLA_L(matrix) v, TLA_L(matrix) y) {
    enum { tla_rows = 2 * TLA_QR_CHAINS };
    const int last = c.rows - 1;  // spare chains repeat this row
    for (int col = 0; col < c.cols; col++)
        for (int top = 0; top < c.rows; top += tla_rows) {
            tla_entry x[tla_rows];
            TLA_UNROLL
            for (int i = 0; i < tla_rows; i++) x[i] = *tla_at(c, tla_min(top + i, last), col);
            for (int j = 0; j < y.rows; j++) {
                TLA_UNROLL
                for (int i = 0; i < tla_rows; i++)
                    x[i] = tla_fma(-*TLA_L(at)(v, tla_min(top + i, last), j), *TLA_L(at)(y, j, col), x[i]);
            }
            TLA_UNROLL
            for (int i = 0; i < tla_rows; i++) *tla_at(c, tla_min(top + i, last), col) = x[i];
        }
}

// The tiles name no address space.
TLA_INLINE TLA_L(matrix) TLA(for_tiles)(tla_matrix m) {
    return TLA_L(strided_view)((TLA_LOCAL tla_entry *)(size_t)m.data, m.rows, m.cols, m.stride);
}

#define TLA_PROJECTION (TLA_SET | TLA_SUMMED_APART | TLA_CONJUGATED)

// C -= VB, or as a TLA_PROJECTION C += V'B. `packed` has B's strips, or is null.
TLA_FUNCTION void TLA(tile_reflectors)(tla_team team, TLA_L(matrix) c, TLA_L(matrix) v, TLA_L(matrix) b,
                                       const TLA_LOCAL tla_entry *packed, int how) {
    const bool transposed = (how & TLA_SUMMED_APART) != 0;
    TLA_P(tile) block = {.c = (tla_entry *)(size_t)c.data,
                         .stride = c.stride,
                         .rows = c.rows,
                         .cols = c.cols,
                         .a = (const tla_entry *)(size_t)v.data,
                         .b = (const tla_entry *)(size_t)b.data,
                         .down = transposed ? 1 : v.stride,
                         .across = transposed ? v.stride : 1,
                         .pitch = b.stride,
                         .strip = TLA_TILE_COLS,
                         .depth = b.rows,
                         .how = how,
                         .stream = team.engine};
    if (packed) TLA_P(read_strips)(&block, packed);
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
    TLA_L(fill)(team, y, 0, 0);
    TLA_L(fill)(team, gram, 0, 0);
    if (h->totals.rows) TLA_L(fill)(team, h->totals, 0, 0);
    for (int row = 0, end = 0; row < c.rows; row = end) {
        if (TLA_P(ends_span)(h->block.first, row)) TLA(carry_projections)(h, c.cols, with_gram, false);
        end = TLA(tile_end)(h->block.first, row, c.rows);
        const TLA_L(matrix) v = TLA(held_rows)(team, h, row, end, !with_gram);
        for (int i = 0; i < gram.rows; i += TLA_QR_PANEL) {
            const int to = tla_min(i + TLA_QR_PANEL, gram.rows);
            TLA(tile_reflectors)(team, TLA_L(block)(gram, i, 0, to - i, to), TLA_L(columns_of)(v, i, to), v, 0,
                                 TLA_PROJECTION);
        }
        const tla_matrix tile = TLA(rows_of)(c, row, end);
        const tla_operand source = tla_plain(tile);
        if (h->packed) TLA(pack_strips)(team, h->packed, &source);
        TLA(tile_reflectors)(team, TLA_L(columns_of)(y, 0, c.cols), v, TLA(for_tiles)(tile), h->packed, TLA_PROJECTION);
    }
    if (h->totals.rows) TLA(carry_projections)(h, c.cols, with_gram, true);
}

// Y's rows are padded to whole groups of TLA_QR_CHAINS vectors.
TLA_FUNCTION void TLA(weigh)(tla_team team, const TLA(reflectors) *h, int cols) {
    const TLA_L(matrix) y = TLA_L(columns_of)(h->y, 0, cols), gram = h->gram;
    const TLA_SPACE tla_entry *tau = h->block.tau;
    const bool adjoint = h->block.adjoint;
    const int group = TLA_QR_CHAINS * TLA_WIDTH, start = adjoint ? 0 : y.rows - 1, step = adjoint ? 1 : -1;
    for (int col = 0; col < y.cols; col += group)
        for (int done = 0; done < y.rows; done++) {
            const int i = start + done * step;
            tla_vector sums[TLA_QR_CHAINS];
            TLA_UNROLL
            for (int g = 0; g < TLA_QR_CHAINS; g++)
                sums[g] = TLA_L(load_shuffled)(TLA_L(at)(y, i, col + g * TLA_WIDTH));
            for (int before = 0; before < done; before++) {
                const int j = start + before * step;
                const tla_vector overlap =
                    tla_splat(adjoint ? *TLA_L(at)(gram, i, j) : tla_conj(*TLA_L(at)(gram, j, i)));
                TLA_UNROLL
                for (int g = 0; g < TLA_QR_CHAINS; g++)
                    sums[g] = tla_vfnma(overlap, TLA_L(load_shuffled)(TLA_L(at)(y, j, col + g * TLA_WIDTH)), sums[g]);
            }
            const tla_vector factor = tla_splat(adjoint ? tla_conj(tau[i]) : tau[i]);
            TLA_UNROLL
            for (int g = 0; g < TLA_QR_CHAINS; g++)
                TLA_L(store_shuffled)(TLA_L(at)(y, i, col + g * TLA_WIDTH), tla_vmul(factor, sums[g]));
        }
    (void)team;
}

TLA_INLINE void TLA(deduct)(tla_team team, const TLA(reflectors) *h, tla_matrix c) {
    const TLA_L(matrix) y = TLA_L(columns_of)(h->y, 0, c.cols);
    const TLA_L(operand) weights = TLA_L(plain)(y);
    if (h->packed) TLA_L(pack_strips)(team, h->packed, &weights);
    for (int row = 0, end = 0; row < h->block.wanted; row = end) {
        end = TLA(tile_end)(0, row, h->block.wanted);
        const TLA_L(matrix) v = TLA(held_rows)(team, h, row, end, true);
        const tla_matrix tile = TLA(rows_of)(c, row, end);
        if (c.cols < TLA_WIDTH && c.stride < TLA_QR_PANEL)
            TLA(deduct_narrow)(tile, v, y);
        else
            TLA(tile_reflectors)(team, TLA(for_tiles)(tile), v, y, h->packed, TLA_SUBTRACT);
    }
}
