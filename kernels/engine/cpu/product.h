// The CPU's product: as much of B as local memory holds is packed into strips, then A a few rows at a time. Either is
// read where it lies if packing would not repay itself.

// Tiles for all of C, which read A and B in place.
TLA_INLINE TLA_P(tile)
    TLA_ROUTE(tiles_over)(tla_team team, TLA_C(matrix) c, const tla_operand *a, const TLA_B(operand) *b, int how) {
    return TLA_MAKE(TLA_P(tile)){.c = (tla_entry *)(size_t)c.data,
                                 .stride = c.stride,
                                 .rows = c.rows,
                                 .cols = c.cols,
                                 .a = (const tla_entry *)(size_t)a->data,
                                 .b = (const tla_entry *)(size_t)b->data,
                                 .down = TLA(row_step)(a),
                                 .across = TLA(term_step)(a),
                                 .pitch = b->stride,
                                 .strip = TLA_TILE_COLS,
                                 .depth = TLA(breadth)(a),
                                 .how = how,
                                 .stream = team.engine};
}

// Whether B's rows lie as a tile reads them, and either stay in the first-level cache or are read only a few times.
TLA_INLINE bool TLA_ROUTE(spares_packing)(const TLA_B(operand) *b, int rows) {
    const tla_long span = b->rows * (b->stride < 0 ? -b->stride : b->stride) * (int)sizeof(tla_entry);
    return TLA_B(is_dense)(b) && !(b->form & TLA_TRANSPOSED) && b->direction > 0 &&
           (span <= TLA_UNPACKED_BYTES || rows <= 2 * TLA_TILE_ROWS);
}

// The terms that are packed at once. A transposed A that few strips of B use is read down only so many columns.
TLA_INLINE int TLA_ROUTE(terms_at_once)(const tla_operand *a, int cols) {
    const int depth = TLA(breadth)(a);
    int deepest = TLA_DEPTH;
    if (TLA(is_dense)(a) && !(a->form & TLA_TRANSPOSED) && TLA_SPACIOUS) deepest *= 2;  // halves the passes over C
    if (TLA(is_dense)(a) && a->form & TLA_TRANSPOSED && a->cols > TLA_UNPACKED_COLS && cols <= TLA_UNPACKED_COLS)
        deepest = tla_min(deepest, TLA_STREAMED_TERMS);
    return depth <= deepest ? depth : tla_round_up(tla_ceil_div(depth, tla_ceil_div(depth, deepest)), 16);
}

TLA_FUNCTION void TLA_ROUTE(product_in_blocks)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                               const TLA_B(operand) *b, int how) {
    TLA_LOCAL tla_entry *packed_a = TLA_P(take)(&team, TLA_PACKED_ROWS * TLA_PACKED_PITCH);
    const int depth = TLA(breadth)(a), chunk = TLA_ROUTE(terms_at_once)(a, c->cols);
    const int cached = (chunk > TLA_DEPTH ? TLA_DEEP_BYTES : TLA_PACKED_BYTES) / (int)sizeof(tla_entry);
    const int capacity = tla_min(TLA_P(capacity)(team), tla_max(cached, chunk * TLA_TILE_COLS));
    int breadth = tla_round_up(c->cols, TLA_TILE_COLS);
    if ((tla_long)breadth * chunk > capacity) {
        const int most = capacity / (chunk * TLA_TILE_COLS) * TLA_TILE_COLS;
        breadth = tla_round_up(tla_ceil_div(c->cols, tla_ceil_div(c->cols, most)), TLA_TILE_COLS);
    }
    TLA_LOCAL tla_entry *packed_b = TLA_P(take)(&team, breadth * chunk);
    const int later = (how & TLA_MODE_BITS) == TLA_SET ? (how & ~TLA_MODE_BITS) | TLA_ADD : how;

    for (int col = 0; col < c->cols; col += breadth) {
        const int cols = tla_min(breadth, c->cols - col);
        const int top = how & TLA_LOWER ? col : 0, bottom = how & TLA_UPPER ? tla_min(c->rows, col + cols) : c->rows;
        // A is read where it is, unless many strips of B would each walk down its columns.
        const bool packs_a = !TLA(is_dense)(a) || (cols > TLA_UNPACKED_COLS && a->form & TLA_TRANSPOSED);
        int k = 0;
        do {
            const int terms = tla_min(chunk, depth - k);
            const TLA_B(operand) panel = TLA_B(part)(*b, k, col, terms, cols);
            const bool packs_b = !TLA_ROUTE(spares_packing)(&panel, bottom - top);
            if (packs_b) TLA_B(pack_strips)(team, packed_b, &panel);
            if (!packs_a && a->form & TLA_TRANSPOSED && a->stride == c->rows && k + terms < depth)  // as in a long sum
                tla_aim(team, (size_t)(a->data + (k + terms) * a->stride),
                        (size_t)(chunk * a->stride) * sizeof(tla_entry));
            for (int row = top, rows = 0; row < bottom; row += rows) {
                rows = packs_a ? tla_min(TLA_PACKED_ROWS, bottom - row) : bottom - row;
                const tla_operand slab = tla_part(*a, row, k, rows, terms);
                TLA_P(tile) t = TLA_ROUTE(tiles_over)(team, TLA_C(block)(*c, row, col, rows, cols), &slab, &panel,
                                                      k > 0 ? later : how);
                if (packs_a) {
                    TLA(stage)(team, packed_a, TLA_PACKED_PITCH, &slab);
                    t.a = (const tla_entry *)(size_t)packed_a;
                    t.down = TLA_PACKED_PITCH;
                    t.across = 1;
                }
                if (packs_b) TLA_P(read_strips)(&t, packed_b);
                TLA_P(tile_block)(t, row - col, !packs_a);
            }
            k += terms;
        } while (k < depth);
    }
}

TLA_FUNCTION void TLA_ROUTE(product_tiles)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                           const TLA_B(operand) *b, int how) {
    if (TLA(is_dense)(a) && tla_max(c->rows, b->rows) <= TLA_SMALL_SIDE && TLA_ROUTE(spares_packing)(b, TLA_MAX_N))
        TLA_P(tile_block)(TLA_ROUTE(tiles_over)(team, *c, a, b, how), 0, false);
    else
        TLA_ROUTE(product_in_blocks)(team, c, a, b, how);
}
