// The CPU's product: as much of B as local memory holds is packed into strips, then A a few rows at a time.

TLA_FUNCTION void TLA_ROUTE(product_tiles)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                           const TLA_B(operand) *b, int how) {
    TLA_LOCAL tla_entry *packed_a = TLA_P(take)(&team, TLA_PACKED_ROWS * TLA_PACKED_PITCH);
    const int depth = TLA(breadth)(a);
    // Rows that are read in place can be twice as long, which halves the passes over a large C.
    const int scale = TLA_SPACIOUS && TLA(is_dense)(a) && !(a->form & TLA_TRANSPOSED) ? 2 : 1;
    const int deepest = scale * TLA_DEPTH,
              capacity = tla_min(TLA_P(capacity)(team), scale * TLA_PACKED_BYTES / (int)sizeof(tla_entry));
    const int chunk = depth <= deepest ? depth : tla_round_up(tla_ceil_div(depth, tla_ceil_div(depth, deepest)), 16);
    int breadth = tla_round_up(c->cols, TLA_TILE_COLS);
    if ((tla_long)breadth * chunk > capacity) {
        const int most = capacity / (chunk * TLA_TILE_COLS) * TLA_TILE_COLS;
        breadth = tla_round_up(tla_ceil_div(c->cols, tla_ceil_div(c->cols, most)), TLA_TILE_COLS);
    }
    TLA_LOCAL tla_entry *packed_b = TLA_P(take)(&team, breadth * chunk);
    const tla_real sign = (how & TLA_MODE_BITS) == TLA_SUBTRACT ? 1 : -1;  // the tile subtracts

    for (int col = 0; col < c->cols; col += breadth) {
        const int cols = tla_min(breadth, c->cols - col);
        const int top = how & TLA_LOWER ? col : 0, bottom = how & TLA_UPPER ? tla_min(c->rows, col + cols) : c->rows;
        int k = 0;
        do {
            const int terms = tla_min(chunk, depth - k);
            const TLA_B(operand) panel = TLA_B(part)(*b, k, col, terms, cols);
            TLA_B(pack_strips)(team, packed_b, &panel, sign);
            // A is read where it is, unless many strips of B would each walk down its columns.
            const bool in_place = TLA(is_dense)(a) && (cols <= TLA_UNPACKED_COLS || !(a->form & TLA_TRANSPOSED));
            if (in_place && a->form & TLA_TRANSPOSED && a->stride == c->rows && k + terms < depth)  // as in a long sum
                tla_aim(team, (size_t)(a->data + (k + terms) * a->stride),
                        (size_t)(chunk * a->stride) * sizeof(tla_entry));
            for (int row = top, rows = 0; row < bottom; row += rows) {
                rows = in_place ? bottom - row : tla_min(TLA_PACKED_ROWS, bottom - row);
                const tla_operand slab = tla_part(*a, row, k, rows, terms);
                if (!in_place) TLA(stage)(team, packed_a, TLA_PACKED_PITCH, &slab, 1);
                const TLA_P(tile) block = {.c = (tla_entry *)(size_t)TLA_C(at)(*c, row, col),
                                           .stride = c->stride,
                                           .rows = rows,
                                           .cols = cols,
                                           .a = (const tla_entry *)(in_place ? (size_t)slab.data : (size_t)packed_a),
                                           .b = (const tla_entry *)(size_t)packed_b,
                                           .down = in_place ? TLA(row_step)(a) : TLA_PACKED_PITCH,
                                           .across = in_place ? TLA(term_step)(a) : 1,
                                           .depth = terms,
                                           .how = k > 0 ? (how & ~TLA_MODE_BITS) | TLA_ADD : how};
                TLA_P(tile_block)(team, &block, row - col);
            }
            k += terms;
        } while (k < depth);
    }
}
