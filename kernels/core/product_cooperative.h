// The GPU's product: the team keeps one tile of C in registers while slices of A and B pass through local memory.

TLA_FUNCTION void TLA_ROUTE(product_tiles)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                           const TLA_B(operand) *b, int how) {
    const TLA_C(tiling) t = TLA_C(tiling_for)(team, *c);
    const int height = t.down * t.rows, breadth = t.across * t.cols, depth = TLA(breadth)(a);
    const int pitch = height + breadth + 1;  // a row of A' beside one of B; odd, against bank conflicts
    const int chunk = tla_min(TLA_DEPTH, TLA_P(room)(team) / pitch);
    TLA_LOCAL tla_real *staged_a = TLA_P(take)(&team, 0), *staged_b = staged_a + height;
    const tla_real sign = (how & TLA_MODE_BITS) == TLA_SUBTRACT ? -1 : 1;

    for (int row = 0; row < c->rows; row += height) {
        const int rows = tla_min(height, c->rows - row);
        const int from = tla_range_of(how, row, c->cols).from, to = tla_range_of(how, row + rows - 1, c->cols).to;
        for (int col = from; col < to; col += breadth) {
            tla_real sums[TLA_TILE_ROWS][TLA_TILE_VECTORS];
            TLA_C(tile_move)(&t, *c, row, col, how, false, sums);
            for (int k = 0; k < depth; k += chunk) {
                const int terms = tla_min(chunk, depth - k);
                const tla_operand slice_a = TLA(transposed)(tla_part(*a, row, k, rows, terms));
                const TLA_B(operand) slice_b = TLA_B(part)(*b, k, col, terms, tla_min(breadth, to - col));
                TLA(stage)(team, staged_a, pitch, &slice_a, 1);
                TLA_B(stage)(team, staged_b, pitch, &slice_b, sign);
                TLA(pad_slice)(team, staged_a, pitch, terms, rows, height);
                TLA(pad_slice)(team, staged_b, pitch, terms, TLA_B(breadth)(&slice_b), breadth);
                tla_sync();
                if (t.active && t.rows == TLA_FINE_TILE)
                    TLA_C(tile_terms)(&t, TLA_FINE_TILE, TLA_FINE_TILE, staged_a, staged_b, pitch, terms, sums);
                else if (t.active)
                    TLA_C(tile_terms)(&t, TLA_TILE_ROWS, TLA_TILE_VECTORS, staged_a, staged_b, pitch, terms, sums);
                tla_sync();
            }
            // Working out C's addresses again is cheaper than keeping them in registers meanwhile.
            const volatile int same_row = row, same_col = col;
            TLA_C(tile_move)(&t, *c, same_row, same_col, how, true, sums);
        }
    }
}
