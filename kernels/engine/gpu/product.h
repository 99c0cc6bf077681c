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
                sum = TLA_P(ordered_fma)(TLA(fetch_entry)(a, row, k), tla_scaled(sign, TLA_B(fetch_entry)(b, k, col)),
                                         sum, how & TLA_COMMUTED);
            *TLA_C(at)(*c, row, col) = sum;
        }
    }
}

// What all work-items know alike waits in local memory: registers are scarce, and the stack falls out of the cache.
typedef struct {
    TLA(origin) a;
    TLA_B(origin) b;
    TLA_C(matrix) c;
    tla_tiling tiling;
    int depth, how;
} TLA_ROUTE(product_plan);

// The tile whose corner is (row, col). This work-item's first entry is `down` and `across` from there.
TLA_INLINE void TLA_ROUTE(product_tile)(tla_team team, const TLA_LOCAL TLA_ROUTE(product_plan) *p, const tla_operand *a,
                                        const TLA_B(operand) *b, int row, int col, int down, int across,
                                        TLA_LOCAL tla_entry *staged) {
    const TLA_LOCAL TLA_C(matrix) *c = &p->c;
    const TLA_LOCAL tla_tiling *t = &p->tiling;
    TLA_LOCAL tla_entry *staged_a = staged, *staged_b = staged + t->height * TLA_LINE_PITCH;
    const int own_row = team.rank < t->workers ? row + down : c->rows;
    // A patch that lies outside C, or its triangle, only helps to stage.
    const int patch_row = own_row & -TLA_PATCH_ROWS, patch_col = col + (across & -TLA_PATCH_COLS), how = p->how;
    const bool idle = own_row >= c->rows || tla_range_of(how, patch_row, c->cols).from >= patch_col + TLA_PATCH_COLS;
    const int cols = idle ? 0 : tla_range_of(how, patch_row + TLA_PATCH_ROWS - 1, c->cols).to - patch_col;

    TLA(feed) feed_a = TLA(feed_for)(team, t, &p->a, row, t->height);
    TLA_B(feed) feed_b = TLA_B(feed_for)(team, t, &p->b, col, t->breadth);
    tla_entry sums[TLA_TILE_ROWS][TLA_TILE_VECTORS];
    TLA_C(tile_load)(c, own_row, col + across, how, sums);
    // Each iteration loads the slice from k on, multiplies the one before, and then stages the new one in its place.
    for (int k = 0, staged_terms = 0;; k += staged_terms) {
        const int terms = tla_min(t->terms, p->depth - k);
        const int of_a = TLA(share_size)(&feed_a, &p->a, terms), of_b = TLA_B(share_size)(&feed_b, &p->b, terms);
        const TLA(share) next_a = TLA(load_share)(&feed_a, &p->a, a, row, k, of_a);
        const TLA_B(share) next_b = TLA_B(load_share)(&feed_b, &p->b, b, col, k, of_b);
        const TLA_LOCAL tla_entry *own_a = staged_a + down * TLA_LINE_PITCH,
                                  *own_b = staged_b + across * TLA_LINE_PITCH;
        if (cols > 0 && how & TLA_COMMUTED)
            TLA_P(add_terms_singly)(own_a, own_a + staged_terms, own_b, true, sums);
        else if (cols > 0)
            TLA_P(tile_terms)(own_a, own_b, staged_terms, cols, sums);
        tla_sync();
        if (terms == 0) break;
        const tla_real sign = (p->how & TLA_MODE_BITS) == TLA_SUBTRACT ? -1 : 1;
        TLA(stage_share)(&feed_a, &p->a, next_a, of_a, 1, staged_a);
        TLA_B(stage_share)(&feed_b, &p->b, next_b, of_b, sign, staged_b);
        staged_terms = terms;
        tla_sync();
    }
    TLA_C(tile_store)(c, own_row, col + across, p->how, sums);
}

TLA_FUNCTION void TLA_ROUTE(product_tiles)(tla_team team, const TLA_C(matrix) *c, const tla_operand *a,
                                           const TLA_B(operand) *b, int how) {
    if (team.size < TLA_WARP) {
        TLA_ROUTE(product_entries)(team, c, a, b, how);
        return;
    }
    TLA_LOCAL TLA_ROUTE(product_plan) *p = (TLA_LOCAL TLA_ROUTE(product_plan) *)tla_take_bytes(&team, (int)sizeof *p);
    const tla_tiling t =
        tla_tiling_for(team, c->rows, c->cols, TLA_SLICE_TERMS, TLA_P(capacity)(team) / TLA_LINE_PITCH);
    TLA_LOCAL tla_entry *staged = TLA_P(take)(&team, tla_slice_lines(&t) * TLA_LINE_PITCH);
    if (team.rank == 0) {
        TLA(post_origin)(&p->a, a, false, &t, t.height);
        TLA_B(post_origin)(&p->b, b, true, &t, t.breadth);
        p->c = TLA_C(strided_view)(c->data, c->rows, c->cols, c->stride);
        p->tiling = t;
        p->depth = TLA(breadth)(a);
        p->how = how;
    }
    // A tile at an edge of C reads lines that are never staged, for sums that it never stores.
    for (int i = team.rank; i < tla_slice_lines(&t) * TLA_LINE_PITCH; i += team.size) staged[i] = 0;
    const int down = tla_row_in_tile(team.rank, t.breadth), across = tla_col_in_tile(team.rank, t.breadth);
    tla_sync();
    for (int row = 0; row < p->c.rows; row += p->tiling.height)
        for (int col = tla_range_of(p->how, row, p->c.cols).from;
             col < tla_range_of(p->how, row + p->tiling.height - 1, p->c.cols).to; col += p->tiling.breadth)
            TLA_ROUTE(product_tile)(team, p, a, b, row, col, down, across, staged);
}
