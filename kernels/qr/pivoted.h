// AP = QR, where each step takes the column with the largest remaining norm. The columns are balanced and lifted first,
// and R is scaled back last. For each column, with x below its head:
//
//   1. Sum again the squares that cancellation has spoilt, and swap the largest column in.
//   2. Sum x's products with the later columns, and find the reflector, whose v is (1, ratio x).
//   3. Each later column c is to lose wv, where w is its column_weight. Only its head does so at once, and is taken
//      out of its squares.
//
// After a panel of steps, one product makes the changes that were put off. Until then, whatever reads a column corrects
// it for those. Spoilt squares end a panel early. A narrow matrix has too little to put off, and its panels are single
// steps.

typedef struct {
    tla_matrix a;
    tla_matrix weights;                              // a row for each step of the panel so far, with each column's w
    TLA_SPACE tla_real *largest, *squares, *summed;  // the rows of one matrix, as in choose_column_lanes
    TLA_SPACE tla_entry *sums, *tile_sums;
} TLA(pivoting);

TLA_INLINE TLA(pivoting) TLA(pivoting_of)(TLA(qr) f) {
    const int n = f.a.cols;
    TLA_SPACE tla_entry *work = f.work;
    TLA(pivoting) p;
    p.a = f.a;
    p.sums = TLA(carve)(&work, 1, n).data;
    p.tile_sums = TLA(carve)(&work, 1, n).data;
    p.largest = TLA(carve_reals)(&work, 3, n).data;
    p.squares = p.largest + n;
    p.summed = p.squares + n;
    p.weights = TLA(view)(work, 0, n);
    return p;
}

TLA_INLINE tla_reals TLA(boosted_squares)(tla_matrix a, int j, int col, tla_real boost) {
    tla_reals running = tla_rsplat(0), total = running;
    for (int row = j; row < a.rows;) {
        if (TLA_P(ends_span)(0, row)) running = TLA_RV(carry)(running, &total);
        tla_reals sum = tla_rsplat(0);
        for (const int end = TLA(tile_end)(0, row, a.rows); row < end; row++) {
            const tla_vector x = tla_load_lanes(tla_at(a, row, col), 0, a.cols - col);
            sum = TLA_V(add_squared)(tla_vscaled(tla_rsplat(boost), x), sum);
        }
        running += sum;
    }
    return total + running;
}

// The sums of squares to keep for the `wanted` ones of some columns, from row j on.
TLA_INLINE tla_reals TLA(remaining_squares)(tla_matrix a, int j, int col, tla_mask wanted) {
    const tla_reals squares = TLA(boosted_squares)(a, j, col, 1);
    const tla_mask faint = wanted & TLA_V(is_faint)(squares);
    if (!TLA_V(any)(faint)) return squares;
    return tla_rselect(faint, -TLA(boosted_squares)(a, j, col, TLA_P(power_of_two)(TLA_BOOST)), squares);
}

TLA_INLINE int TLA(choose_column)(tla_team team, const TLA(pivoting) *p, int j) {
    TLA_RP(search) search = TLA_RP(new_search)();
    for (int col = j + tla_rank(team) * TLA_WIDTH; col < p->a.cols; col += tla_size(team) * TLA_WIDTH) {
        const int count = p->a.cols - col;
        const tla_reals summed = TLA_R(load_lanes)(p->summed + col, 0, count);
        tla_reals squares = TLA_R(load_lanes)(p->squares + col, 0, count);
        const tla_mask spoilt = TLA_V(is_spoilt)(squares, summed);
        if (TLA_V(any)(spoilt)) {
            squares = tla_rselect(spoilt, TLA(remaining_squares)(p->a, j, col, spoilt), squares);
            TLA_R(store_lanes)(p->squares + col, 0, count, squares);
            TLA_R(store_lanes)(p->summed + col, 0, count, tla_rselect(spoilt, squares, summed));
        }
        const tla_bits key = TLA_V(column_key)(squares, TLA_R(load_lanes)(p->largest + col, 0, count));
        TLA_RP(consider)(&search, tla_lanes() < count, TLA_V(from_bits)(key), tla_lanes() + col);
    }
    return TLA_RP(team_best)(team, TLA_RP(best_lane)(search)).index;
}

// No sync.
TLA_INLINE void TLA(swap_columns)(tla_team team, tla_matrix m, int j, int other) {
    for (int row = tla_rank(team); row < m.rows; row += tla_size(team)) {
        const tla_entry kept = *tla_at(m, row, j);
        *tla_at(m, row, j) = *tla_at(m, row, other);
        *tla_at(m, row, other) = kept;
    }
}

// Swaps the pivot's column into place j, brings it up to date, and boosts it.
TLA_INLINE void TLA(take_column)(tla_team team, const TLA(pivoting) *p, int j, int pivot, tla_real boost,
                                 TLA_SPACE int *order) {
    const int pending = p->weights.rows;
    const tla_matrix a = p->a;
    for (int row = tla_rank(team); row < a.rows; row += tla_size(team)) {
        TLA_SPACE tla_entry *entries = tla_at(a, row, 0);
        tla_entry x = entries[pivot];
        if (pending > 0 && row >= j)
            for (int l = 0; l < pending; l++) x = tla_fma(-entries[j - pending + l], *tla_at(p->weights, l, pivot), x);
        entries[pivot] = entries[j];
        entries[j] = x;
    }
    tla_sync();
    for (int row = j + tla_rank(team); row < a.rows && boost != 1; row += tla_size(team))
        *tla_at(a, row, j) = tla_scaled(boost, *tla_at(a, row, j));
    TLA_R(swap_columns)(team, TLA_R(view)(p->largest, 3, a.cols), j, pivot);
    TLA(swap_columns)(team, p->weights, j, pivot);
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
    TLA_SPACE tla_entry *sums = p->tile_sums;
    const int step = tla_size(team) * TLA_WIDTH;
    tla_vector x[TLA_SOLVE_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_ROWS; i++) x[i] = tla_splat(i < rows ? tla_conj(*tla_at(a, top + i, j)) : 0);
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
    TLA_SPACE tla_entry *totals = tla_at(p->weights, p->weights.rows, 0);  // this step's w is yet to come
    for (int col = start; col < n; col += step) p->sums[col] = p->tile_sums[col] = 0;
    for (int col = start; col < carried; col += step) totals[col] = 0;
    for (int row = j + 1; row < p->a.rows;) {
        for (int col = start; col < carried && TLA_P(ends_span)(0, row); col += step) {
            tla_entry total = totals[col];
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
        const tla_vector w = TLA_V(column_weight)(tla_splat(h.tau), tla_splat(h.ratio), head, sum);
        const tla_vector r = TLA_V(add_scaled)(tla_rsplat(-1), w, head);
        tla_store_lanes(tla_at(p->weights, pending, col), 0, count, w);
        tla_store_lanes(tla_at(p->a, j, col), 0, count, r);
        const tla_reals squares = TLA_V(less_squared)(r, TLA_R(load_lanes)(p->squares + col, 0, count));
        TLA_R(store_lanes)(p->squares + col, 0, count, squares);
        spoilt |= (tla_lanes() < count) & TLA_V(is_spoilt)(squares, TLA_R(load_lanes)(p->summed + col, 0, count));
    }
    const tla_matrix a = p->a;
    if (tla_rank(team) == 0) *tla_at(a, j, j) = TLA_P(from_real)(h.beta);
    for (int row = j + 1 + tla_rank(team); row < a.rows; row += tla_size(team))
        *tla_at(a, row, j) = tla_mul(*tla_at(a, row, j), h.ratio);
    return TLA_P(team_any)(team, TLA_V(any)(spoilt));
}

// Applies step j alone. Its vectors start at whole ones, to spare the rows a partial store.
TLA_INLINE void TLA(deduct_one)(tla_team team, const TLA(pivoting) *p, int j) {
    const tla_matrix a = p->a;
    const int first = (j + 1) / TLA_WIDTH * TLA_WIDTH;
    const tla_spread s = tla_spread_over(team, a.cols - first, TLA_WIDTH);
    for (int top = j + 1; top < a.rows; top += TLA_SUM_TILE)
        for (int col = first + s.col; col < a.cols; col += s.col_step) {
            const int count = a.cols - col;
            const tla_mask is_later = tla_lanes() + col > j;
            const tla_vector w = tla_load_lanes(p->weights.data + col, j + 1 - col, count);
            for (int row = top + s.row; row < tla_min(top + TLA_SUM_TILE, a.rows); row += s.row_step) {
                TLA_SPACE tla_entry *entries = tla_at(a, row, 0);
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
    const int below = p->a.rows - done, right = p->a.cols - done;
    TLA(product)(team, tla_block(p->a, done, done, below, right),
                 tla_plain(tla_block(p->a, done, done - depth, below, depth)),
                 tla_plain(tla_block(p->weights, 0, done, depth, right)), TLA_SUBTRACT);
}

// The factors that lift the balanced columns, or take that back. They lie in the place of the sums.
TLA_INLINE const TLA_SPACE tla_real *TLA(find_lifts)(tla_team team, const TLA(pivoting) *p, bool back) {
    TLA_SPACE tla_real *factors = (TLA_SPACE tla_real *)p->sums;
    for (int col = tla_rank(team); col < p->a.cols; col += tla_size(team)) {
        const TLA_RP(bits) lift = TLA_P(lift_of)(p->largest[col]);
        factors[col] = TLA_P(power_of_two)(back ? -lift : lift);
    }
    tla_sync();
    return factors;
}

TLA_INLINE void TLA(unlift_r)(tla_team team, const TLA(pivoting) *p) {
    const TLA_SPACE tla_real *factors = TLA(find_lifts)(team, p, true);
    const tla_spread s = tla_spread_over(team, p->a.cols, 1);
    for (int row = s.row; row < tla_min(p->a.rows, p->a.cols); row += s.row_step)
        for (int col = row + s.col; col < p->a.cols; col += s.col_step)
            *tla_at(p->a, row, col) = tla_scaled(factors[col], *tla_at(p->a, row, col));
    tla_sync();
}

// No sync.
TLA_INLINE void TLA(start_pivoting)(tla_team team, const TLA(pivoting) *p, TLA_SPACE int *order) {
    for (int col = tla_rank(team); col < p->a.cols; col += tla_size(team)) {
        order[col] = col;
        p->squares[col] = 0;  // which counts as spoilt
        p->summed[col] = 1;
    }
}

// f.work holds tla_qr_pivoted_work_size(n) elements.
TLA_FUNCTION void TLA(qr_pivoted)(tla_team team, TLA(qr) f, TLA_SPACE int *order, tla_matrix a) {
    const int m = a.rows, n = a.cols, panel = TLA_PIVOTED_STEPS(n);
    TLA(pivoting) p = TLA(pivoting_of)(f);
    TLA(balance)(team, a, f.a, p.largest);
    TLA(start_pivoting)(team, &p, order);
    TLA(scale_columns)(team, f.a, TLA(find_lifts)(team, &p, false));
    for (int j = 0; j < tla_min(m, n); j++) {
        const int pivot = TLA(choose_column)(team, &p, j);
        const TLA_P(scaling) boost = TLA_P(boosting)(p.squares[pivot]);
        TLA(take_column)(team, &p, j, pivot, boost.down, order);
        const tla_entry head = *tla_at(f.a, j, j);
        TLA(sum_products)(team, &p, j);
        const TLA_P(reflector) h = TLA_P(lifted_reflector)(head, TLA_P(real_part)(p.sums[j]), boost);
        if (tla_rank(team) == 0) f.tau[j] = h.tau;
        const bool spoilt = TLA(reflect_heads)(team, &p, j, h);
        const int steps = p.weights.rows + 1;
        const bool ends_panel = spoilt || steps == panel;
        TLA_WHEN (ends_panel && steps == 1) TLA(deduct_one)(team, &p, j);
        TLA_WHEN (ends_panel && steps > 1) TLA(deduct_panel)(team, &p, j + 1, steps);
        p.weights.rows = ends_panel ? 0 : steps;
    }
    TLA(unlift_r)(team, &p);
    TLA(report)(team, f.info, TLA(restore_columns)(team, f.a, p.largest));
}
