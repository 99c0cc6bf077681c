// AP = QR, where each step takes the column with the largest remaining norm. The columns are balanced and lifted first,
// and R is scaled back last. For each column, with x below its head:
//
//   1. Sum again the squares that cancellation has spoilt, and swap the largest column in.
//   2. Sum x's products with the later columns, and find the reflector, whose v is (1, ratio x).
//   3. Each later column c is to lose wv, where w = tau (its head + ratio x'c). Only its head does so at once, and is
//      taken out of its squares.
//
// After a panel of steps, one product makes the changes that were put off. Until then, whatever reads a column corrects
// it for those. Spoilt squares end a panel early. A narrow matrix has too little to put off, and its panels are single
// steps.

typedef struct {
    tla_matrix a;
    tla_matrix state;  // the next four, which are swapped along with a's columns
    TLA_SPACE tla_real *largest, *squares, *summed;
    tla_matrix weights;  // the w of each step in the panel so far
    TLA_SPACE tla_real *sums, *tile_sums;
} TLA(pivoting);

TLA_INLINE TLA(pivoting) TLA(pivoting_of)(TLA(qr) f) {
    const tla_matrix all = TLA(view)(f.work, 5 + TLA_PIVOTED_PANEL, f.a.cols), state = TLA(rows_of)(all, 2, all.rows);
    const TLA(pivoting) p = {f.a,
                             state,
                             tla_at(state, 0, 0),
                             tla_at(state, 1, 0),
                             tla_at(state, 2, 0),
                             TLA(rows_of)(state, 3, 3),
                             tla_at(all, 0, 0),
                             tla_at(all, 1, 0)};
    return p;
}

TLA_INLINE tla_vector TLA(boosted_squares)(const TLA(pivoting) *p, int j, int col, tla_real boost) {
    tla_vector running = tla_splat(0), total = running;
    for (int row = j; row < p->a.rows;) {
        if (TLA_P(ends_span)(0, row)) running = TLA_V(carry)(running, &total);
        tla_vector sum = tla_splat(0);
        for (const int end = TLA(tile_end)(0, row, p->a.rows); row < end; row++) {
            const tla_vector x = tla_vmul(tla_load_lanes(tla_at(p->a, row, col), 0, p->a.cols - col), tla_splat(boost));
            sum = tla_vfma(x, x, sum);
        }
        running += sum;
    }
    return total + running;
}

// The sums of squares to keep for the `wanted` ones of some columns, from row j on.
TLA_INLINE tla_vector TLA(remaining_squares)(const TLA(pivoting) *p, int j, int col, tla_mask wanted) {
    const tla_vector squares = TLA(boosted_squares)(p, j, col, 1);
    const tla_mask faint = wanted & TLA_V(is_faint)(squares);
    if (!TLA_V(any)(faint)) return squares;
    return tla_select(faint, -TLA(boosted_squares)(p, j, col, TLA_P(power_of_two)(TLA_BOOST)), squares);
}

TLA_INLINE int TLA(choose_column)(tla_team team, const TLA(pivoting) *p, int j) {
    TLA_P(search) search = TLA_P(new_search)();
    for (int col = j + tla_rank(team) * TLA_WIDTH; col < p->a.cols; col += tla_size(team) * TLA_WIDTH) {
        const int count = p->a.cols - col;
        const tla_vector summed = tla_load_lanes(p->summed + col, 0, count);
        tla_vector squares = tla_load_lanes(p->squares + col, 0, count);
        const tla_mask spoilt = TLA_V(is_spoilt)(squares, summed);
        if (TLA_V(any)(spoilt)) {
            squares = tla_select(spoilt, TLA(remaining_squares)(p, j, col, spoilt), squares);
            tla_store_lanes(p->squares + col, 0, count, squares);
            tla_store_lanes(p->summed + col, 0, count, tla_select(spoilt, squares, summed));
        }
        const tla_bits key = TLA_V(pivot_key)(squares, tla_load_lanes(p->largest + col, 0, count));
        TLA_P(consider)(&search, tla_lanes() < count, TLA_V(from_bits)(key), tla_lanes() + col);
    }
    return TLA_P(team_best)(team, TLA_P(best_lane)(search)).index;
}

// Swaps the pivot's column into place j, brings it up to date, and boosts it.
TLA_INLINE void TLA(take_column)(tla_team team, const TLA(pivoting) *p, int j, int pivot, tla_real boost,
                                 TLA_SPACE int *order) {
    const int pending = p->weights.rows;
    const tla_matrix a = p->a;
    for (int row = tla_rank(team); row < a.rows; row += tla_size(team)) {
        TLA_SPACE tla_real *entries = tla_at(a, row, 0);
        tla_real x = entries[pivot];
        if (pending > 0 && row >= j)
            for (int l = 0; l < pending; l++) x = tla_fma(-entries[j - pending + l], *tla_at(p->weights, l, pivot), x);
        entries[pivot] = entries[j];
        entries[j] = x;
    }
    tla_sync();
    for (int row = j + tla_rank(team); row < a.rows && boost != 1; row += tla_size(team))
        *tla_at(a, row, j) = tla_mul(*tla_at(a, row, j), boost);
    for (int row = tla_rank(team); row < 3 + pending; row += tla_size(team)) {
        const tla_real kept = *tla_at(p->state, row, j);
        *tla_at(p->state, row, j) = *tla_at(p->state, row, pivot);
        *tla_at(p->state, row, pivot) = kept;
    }
    if (tla_rank(team) == 0) {
        const int kept = order[j];
        order[j] = order[pivot];
        order[pivot] = kept;
    }
    tla_sync();
}

// The panel's first column, or the start of its vector.
TLA_INLINE int TLA(first_summed)(const TLA(pivoting) *p, int j) {
    return (j - p->weights.rows) / TLA_WIDTH * TLA_WIDTH;
}

// Continues the tile's sums over a few rows, whose number is a constant. Each work-item keeps to its columns.
TLA_INLINE void TLA(continue_sums)(tla_team team, const TLA(pivoting) *p, int j, int top, const int rows) {
    const tla_matrix a = p->a;
    TLA_SPACE tla_real *sums = p->tile_sums;
    const int step = tla_size(team) * TLA_WIDTH;
    tla_vector x[TLA_SOLVE_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_ROWS; i++) x[i] = tla_splat(i < rows ? *tla_at(a, top + i, j) : 0);
    int col = TLA(first_summed)(p, j) + tla_rank(team) * TLA_WIDTH;
    for (; col + TLA_WIDTH <= a.cols; col += step) {
        tla_vector sum = tla_load(sums + col);
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_ROWS; i++)
            if (i < rows) sum = tla_vfma(x[i], tla_load(tla_at(a, top + i, 0) + col), sum);
        tla_store(sums + col, sum);
    }
    if (TLA_WIDTH == 1 || col >= a.cols) return;
    tla_vector sum = tla_load_lanes(sums + col, 0, a.cols - col);
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_ROWS; i++)
        if (i < rows) sum = tla_vfma(x[i], tla_load_lanes(tla_at(a, top + i, col), 0, a.cols - col), sum);
    tla_store_lanes(sums + col, 0, a.cols - col, sum);
}

// x's products with the panel's reflectors, with itself, and with the later columns as they are stored.
TLA_INLINE void TLA(sum_products)(tla_team team, const TLA(pivoting) *p, int j) {
    const int n = p->a.cols, start = TLA(first_summed)(p, j) + tla_rank(team), step = tla_size(team);
    const int carried = TLA_P(has_span)(0, p->a.rows) ? n : 0;
    TLA_SPACE tla_real *totals = tla_at(p->weights, p->weights.rows, 0);  // this step's w is yet to come
    for (int col = start; col < n; col += step) p->sums[col] = p->tile_sums[col] = 0;
    for (int col = start; col < carried; col += step) totals[col] = 0;
    for (int row = j + 1; row < p->a.rows;) {
        for (int col = start; col < carried && TLA_P(ends_span)(0, row); col += step) {
            tla_real total = totals[col];
            p->sums[col] = TLA_P(carry)(p->sums[col], &total);
            totals[col] = total;
        }
        const int end = TLA(tile_end)(0, row, p->a.rows);
        for (; (end - row) % TLA_SOLVE_ROWS; row++) TLA(continue_sums)(team, p, j, row, 1);
        for (; row < end; row += TLA_SOLVE_ROWS) TLA(continue_sums)(team, p, j, row, TLA_SOLVE_ROWS);
        for (int col = start; col < n; col += step) {
            p->sums[col] += p->tile_sums[col];
            p->tile_sums[col] = 0;
        }
    }
    for (int col = start; col < carried; col += step) p->sums[col] += totals[col];
    tla_sync();
}

// Step 3, which also puts beta and v in column j. Returns whether it has spoilt any squares.
TLA_INLINE bool TLA(reflect_heads)(tla_team team, const TLA(pivoting) *p, int j, TLA_P(reflector) h) {
    const int pending = p->weights.rows;
    tla_mask spoilt = tla_splat_int(0);
    for (int col = j + 1 + tla_rank(team) * TLA_WIDTH; col < p->a.cols; col += tla_size(team) * TLA_WIDTH) {
        const int count = p->a.cols - col;
        tla_vector head = tla_load_lanes(tla_at(p->a, j, col), 0, count), sum = tla_load_lanes(p->sums + col, 0, count);
        for (int l = 0; l < pending; l++) {
            const tla_vector earlier = tla_load_lanes(tla_at(p->weights, l, col), 0, count);
            head = tla_vfnma(tla_splat(*tla_at(p->a, j, j - pending + l)), earlier, head);
            sum = tla_vfnma(tla_splat(p->sums[j - pending + l]), earlier, sum);
        }
        const tla_vector w = tla_vmul(tla_splat(h.tau), tla_vfma(tla_splat(h.ratio), sum, head));
        const tla_vector r = tla_vfma(tla_splat(-1), w, head);
        tla_store_lanes(tla_at(p->weights, pending, col), 0, count, w);
        tla_store_lanes(tla_at(p->a, j, col), 0, count, r);
        const tla_vector squares = tla_vfnma(r, r, tla_load_lanes(p->squares + col, 0, count));
        tla_store_lanes(p->squares + col, 0, count, squares);
        spoilt |= (tla_lanes() < count) & TLA_V(is_spoilt)(squares, tla_load_lanes(p->summed + col, 0, count));
    }
    const tla_matrix a = p->a;
    if (tla_rank(team) == 0) *tla_at(a, j, j) = h.beta;
    for (int row = j + 1 + tla_rank(team); row < a.rows; row += tla_size(team))
        *tla_at(a, row, j) = tla_mul(*tla_at(a, row, j), h.ratio);
    return TLA_P(team_any)(team, TLA_V(any)(spoilt));
}

// Applies step j alone, down to row `end`. Its vectors start at whole ones, to spare the rows a partial store.
TLA_INLINE void TLA(deduct_one)(tla_team team, const TLA(pivoting) *p, int j, int end) {
    const tla_matrix a = p->a;
    const int first = (j + 1) / TLA_WIDTH * TLA_WIDTH;
    const tla_spread s = tla_spread_over(team, a.cols - first, TLA_WIDTH);
    for (int top = j + 1; top < end; top += TLA_SUM_TILE)
        for (int col = first + s.col; col < a.cols; col += s.col_step) {
            const int count = a.cols - col;
            const tla_mask is_later = tla_lanes() + col > j;
            const tla_vector w = tla_load_lanes(p->weights.data + col, j + 1 - col, count);
            for (int row = top + s.row; row < tla_min(top + TLA_SUM_TILE, end); row += s.row_step) {
                TLA_SPACE tla_real *entries = tla_at(a, row, 0);
                const tla_vector x =
                    count >= TLA_WIDTH ? tla_load(entries + col) : tla_load_lanes(entries + col, 0, count);
                tla_store_lanes(entries + col, 0, count,
                                tla_select(is_later, tla_vfnma(tla_splat(entries[j]), w, x), x));
            }
        }
    tla_sync();
}

// Applies the last `depth` steps before column `done`.
TLA_INLINE void TLA(deduct_panel)(tla_team team, const TLA(pivoting) *p, int done, int depth) {
    const int below = depth ? p->a.rows - done : 0, right = depth ? p->a.cols - done : 0;
    TLA(product)(team, tla_block(p->a, done, done, below, right),
                 tla_plain(tla_block(p->a, done, done - depth, below, depth)),
                 tla_plain(tla_block(p->weights, 0, done, depth, right)), TLA_SUBTRACT);
}

// Leaves the factors in `sums` that lift the balanced columns, or take that back.
TLA_INLINE void TLA(find_lifts)(tla_team team, const TLA(pivoting) *p, bool back) {
    for (int col = tla_rank(team); col < p->a.cols; col += tla_size(team)) {
        const TLA_RP(bits) lift = TLA_P(lift_of)(p->largest[col]);
        p->sums[col] = TLA_P(power_of_two)(back ? -lift : lift);
    }
    tla_sync();
}

TLA_INLINE void TLA(unlift_r)(tla_team team, const TLA(pivoting) *p) {
    TLA(find_lifts)(team, p, true);
    const tla_spread s = tla_spread_over(team, p->a.cols, 1);
    for (int row = s.row; row < tla_min(p->a.rows, p->a.cols); row += s.row_step)
        for (int col = row + s.col; col < p->a.cols; col += s.col_step)
            *tla_at(p->a, row, col) = tla_mul(*tla_at(p->a, row, col), p->sums[col]);
    tla_sync();
}

// f.work holds tla_qr_pivoted_work_size(n) elements.
TLA_FUNCTION void TLA(qr_pivoted)(tla_team team, TLA(qr) f, TLA_SPACE int *order, tla_matrix a) {
    const int m = a.rows, n = a.cols, panel = n > TLA_LANE_MAX_N ? TLA_PIVOTED_PANEL : 1;
    TLA(pivoting) p = TLA(pivoting_of)(f);
    TLA(bring)(team, a, f.a);
    TLA(balance)(team, f.a, p.largest);
    for (int col = tla_rank(team); col < n; col += tla_size(team)) {
        order[col] = col;
        p.squares[col] = 0;  // which counts as spoilt
        p.summed[col] = 1;
    }
    TLA(find_lifts)(team, &p, false);
    TLA(scale_columns)(team, f.a, p.sums);
    for (int j = 0; j < tla_min(m, n); j++) {
        const int pivot = TLA(choose_column)(team, &p, j);
        const TLA_P(scaling) boost = TLA_P(boosting)(p.squares[pivot]);
        TLA(take_column)(team, &p, j, pivot, boost.down, order);
        const tla_real head = *tla_at(f.a, j, j);
        TLA(sum_products)(team, &p, j);
        const TLA_P(reflector) h = TLA_P(lifted_reflector)(head, p.sums[j], boost);
        if (tla_rank(team) == 0) f.tau[j] = h.tau;
        const bool spoilt = TLA(reflect_heads)(team, &p, j, h);
        const int steps = p.weights.rows + 1;
        const bool ends_panel = spoilt || steps == panel;
        TLA(deduct_one)(team, &p, j, ends_panel && steps == 1 ? m : 0);
        TLA(deduct_panel)(team, &p, j + 1, ends_panel && steps > 1 ? steps : 0);
        p.weights.rows = ends_panel ? 0 : steps;
    }
    TLA(unlift_r)(team, &p);
    TLA(report)(team, f.info, TLA(restore_columns)(team, f.a, p.largest));
}
