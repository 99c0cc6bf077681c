// The GPU's product: the team keeps one tile of C in registers while slices of A and B pass through local memory.

// For a team that is too small for a patch: each work-item sums whole entries.
TLA_FUNCTION void TLA_ROUTE(product_entries)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                             const TLA_B(operand) *b, int how) {
    const tla_real sign = (how & TLA_MODE_BITS) == TLA_SUBTRACT ? -1 : 1;
    const bool resume = (how & TLA_MODE_BITS) != TLA_SET;
    for (int row = 0; row < c->rows; row++) {
        const tla_range range = tla_range_of(how, row, c->cols);
        for (int col = range.from + team.rank; col < range.to; col += team.size) {
            tla_entry sum = resume ? *TLA_C(at)(*c, row, col) : 0;
            for (int k = 0; k < TLA(breadth)(a); k++)
                sum = tla_fma(TLA(fetch_entry)(a, row, k), tla_scaled(sign, TLA_B(fetch_entry)(b, k, col)), sum);
            *TLA_C(at)(*c, row, col) = sum;
        }
    }
}

// What is needed once for each tile waits in local memory: registers are scarce, and the stack falls out of the cache.
typedef struct {
    TLA(origin) a;
    TLA_B(origin) b;
    TLA_C(matrix) c;
} TLA_ROUTE(posted_operands);

// The tile whose corner is (row, col).
TLA_INLINE void TLA_ROUTE(product_tile)(tla_team team, const tla_tiling *t,
                                        const TLA_LOCAL TLA_ROUTE(posted_operands) *posted, const tla_operand *a,
                                        const TLA_B(operand) *b, int depth, int how, int row, int col,
                                        TLA_LOCAL tla_entry *staged) {
    const TLA_LOCAL TLA_C(matrix) *c = &posted->c;
    TLA_LOCAL tla_entry *staged_a = staged, *staged_b = staged + t->height * TLA_LINE_PITCH;
    const tla_real sign = (how & TLA_MODE_BITS) == TLA_SUBTRACT ? -1 : 1;
    const int own_row = team.rank < t->workers ? row + t->row : c->rows;
    // A patch that lies outside C, or its triangle, only helps to stage.
    const int patch_row = own_row & -TLA_PATCH_ROWS, patch_col = col + (t->col & -TLA_PATCH_COLS);
    const bool idle = own_row >= c->rows || tla_range_of(how, patch_row, c->cols).from >= patch_col + TLA_PATCH_COLS;
    const int cols = idle ? 0 : tla_range_of(how, patch_row + TLA_PATCH_ROWS - 1, c->cols).to - patch_col;

    TLA(feed) feed_a = TLA(feed_for)(team, t, &posted->a, row, t->height);
    TLA_B(feed) feed_b = TLA_B(feed_for)(team, t, &posted->b, col, t->breadth);
    tla_entry sums[TLA_TILE_ROWS][TLA_TILE_VECTORS];
    TLA_C(tile_load)(c, own_row, col + t->col, how, sums);
    // Each iteration loads the slice from k on, multiplies the one before, and then stages the new one in its place.
    for (int k = 0, staged_terms = 0;; k += staged_terms) {
        const int terms = tla_min(t->terms, depth - k);
        const TLA(share) next_a = TLA(load_share)(&feed_a, a, k, terms);
        const TLA_B(share) next_b = TLA_B(load_share)(&feed_b, b, k, terms);
        if (cols > 0)
            TLA_P(tile_terms)(staged_a + t->row * TLA_LINE_PITCH, staged_b + t->col * TLA_LINE_PITCH, staged_terms,
                              cols, sums);
        tla_sync();
        if (terms == 0) break;
        TLA(stage_share)(&feed_a, next_a, terms, 1, staged_a);
        TLA_B(stage_share)(&feed_b, next_b, terms, sign, staged_b);
        staged_terms = terms;
        tla_sync();
    }
    TLA_C(tile_store)(c, own_row, col + t->col, how, sums);
}

TLA_FUNCTION void TLA_ROUTE(product_tiles)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                           const TLA_B(operand) *b, int how) {
    if (team.size < TLA_WARP) {
        TLA_ROUTE(product_entries)(team, c, a, b, how);
        return;
    }
    TLA_LOCAL TLA_ROUTE(posted_operands) *posted =
        (TLA_LOCAL TLA_ROUTE(posted_operands) *)tla_take_bytes(&team, (int)sizeof *posted);
    const int rows = c->rows, cols = c->cols, depth = TLA(breadth)(a);
    const tla_tiling t = tla_tiling_for(team, rows, cols, TLA_P(capacity)(team));
    TLA_LOCAL tla_entry *staged = TLA_P(take)(&team, tla_slice_size(&t));
    if (team.rank == 0) {
        TLA(post_origin)(&posted->a, a, false);
        TLA_B(post_origin)(&posted->b, b, true);
        posted->c = TLA_C(strided_view)(c->data, rows, cols, c->stride);
    }
    // A tile at an edge of C reads lines that are never staged, for sums that it never stores.
    for (int i = team.rank; i < tla_slice_size(&t); i += team.size) staged[i] = 0;
    tla_sync();
    for (int row = 0; row < rows; row += t.height) {
        const int from = tla_range_of(how, row, cols).from, to = tla_range_of(how, row + t.height - 1, cols).to;
        for (int col = from; col < to; col += t.breadth)
            TLA_ROUTE(product_tile)(team, &t, posted, a, b, depth, how, row, col, staged);
    }
}
