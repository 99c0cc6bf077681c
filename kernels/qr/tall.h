// A CPU's kernels for tall, narrow matrices, which stay in bundles from the first pass to the last. They read and write
// either order.

#if !TLA_COOPERATIVE && !defined(TEAMLA_QR_TALL_H)
#define TEAMLA_QR_TALL_H

// A, with any B on its right.
typedef struct {
    TLA(bundles) b;
    tla_matrix top;                // the first n rows, once they are finished
    tla_matrix a;                  // only A's shape
    TLA_GLOBAL tla_real *largest;  // magnitude of each column
    TLA_GLOBAL tla_entry *tau;
} tall_matrix;

// `memory` is the operand that holds it all. `sides` is B, or -1. There is room for so many `more` columns.
TLA_FUNCTION tall_matrix load_tall_matrix(tla_team team, const tla_task *task, int memory, int a, int sides, int more) {
    const int m = tla_rows_in(task, a), n = tla_cols_in(task, a), cols = n + (sides < 0 ? 0 : tla_cols_in(task, sides));
    TLA_GLOBAL tla_entry *work = tla_argument_at(task, memory, task->slot).data;
    tall_matrix t;
    t.a = TLA(view)(0, m, n);
    t.b = TLA(bundles_for)(0, m);
    t.b.data = (tla_vector *)(size_t)TLA(carve)(&work, cols + more, t.b.pitch * TLA_WIDTH).data;
    t.top = TLA(columns_of)(TLA(carve)(&work, n, cols + more), 0, cols);
    t.largest = TLA(carve_reals)(&work, 1, cols).data;
    t.tau = work;
    TLA(load_bundles)(&t.b, tla_as_stored(task, a), tla_is_column_major(task, a), 0, t.largest);
    if (cols > n) TLA(load_bundles)(&t.b, tla_as_stored(task, sides), tla_is_column_major(task, sides), n, t.largest);
    tla_aim(team, 0, 0);
    tla_preload_next(team, task, a);
    if (cols > n) tla_preload_next(team, task, sides);
    return t;
}

TLA_INLINE void balance_tall(const tall_matrix *t) {
    for (int col = 0; col < t->top.cols; col++) TLA(scale_bundled)(&t->b, col, TLA_P(balancing)(t->largest[col]).down);
}

// Step 3 of factor.h: the adjoint of the block of reflectors v, or the block itself, on the columns c down to row
// `end`.
TLA_FUNCTION void reflect_tall(tla_team team, const tall_matrix *t, tla_range v, bool adjoint, tla_range c, int end) {
    if (c.from == c.to) return;
    const int count = v.to - v.from, padded = tla_round_up(count, TLA_WIDTH);
    const int pitch = tla_round_up(c.to - c.from, TLA_QR_CHAINS * TLA_WIDTH);
    TLA(reflectors) h;
    h.block.tau = t->tau + v.from;
    h.block.adjoint = adjoint;
    h.gram = TLA(view)(TLA_P(take)(&team, count * padded), count, padded);
    h.y = TLA(view)(TLA_P(take)(&team, count * pitch), count, pitch);
    TLA(fill)(team, h.y, 0, 0);
    if (count > 1)
        TLA(project_bundles)(team, &t->b, v.from, TLA_MAKE(tla_range){v.from + 1, v.to},
                             TLA_MAKE(tla_range){v.from, v.to - 1}, TLA(rows_of)(h.gram, 1, count));
    TLA(project_bundles)(team, &t->b, v.from, v, c, h.y);
    TLA(weigh)(team, &h, c.to - c.from);
    TLA(deduct_bundles)(team, &t->b, TLA_MAKE(tla_range){v.from, end}, v, c, h.y);
}

// As qr_columns. `top` gets R, and beside it the top of Q'B.
TLA_FUNCTION void factor_tall(tla_team team, const tall_matrix *t) {
    const int n = t->a.cols;
    for (int j = 0; j < n; j += TLA_QR_PANEL) {
        const int done = tla_min(j + TLA_QR_PANEL, n), width = TLA(qr_width)(t->a, j);
        TLA(factor_bundled_panel)(team, &t->b, TLA_MAKE(tla_range){j, done}, t->top, t->tau);
        const bool finished = done % width == 0 || done == n;
        const tla_range v = {finished ? j - j % width : j, done};
        const tla_range c = {done, finished ? t->top.cols : tla_min(tla_round_up(done, width), n)};
        reflect_tall(team, t, v, true, c, done == n ? n : t->a.rows);
        for (int row = v.from; row < done; row++) TLA(retire_row)(&t->b, row, c, t->top);
    }
}

// As times_q, for the columns that follow A's. They start as `top` over zeros.
TLA_INLINE void expand_tall(tla_team team, const tall_matrix *t, tla_matrix top) {
    const int n = t->a.cols;
    tla_vector *entries = TLA(bundle_at)(&t->b, 0, n);
    for (int i = 0; i < top.cols * t->b.pitch; i++) entries[i] = tla_splat(0);
    for (tla_range v = {n, n}; v.to > 0; v.to = v.from) {
        v.from = v.to - 1 - (v.to - 1) % TLA(qr_width)(t->a, v.to - 1);
        for (int row = v.from; row < v.to; row++)
            for (int col = 0; col < top.cols; col++) TLA(put_bundled)(&t->b, row, n + col, *tla_at(top, row, col));
        reflect_tall(team, t, v, false, TLA_MAKE(tla_range){n, n + top.cols}, t->a.rows);
    }
}

// Pivoted QR, in the steps of pivoted.h. Whole rows move to p->a.

TLA_INLINE tla_real tall_squares(tla_team team, const TLA(bundles) *b, int col, tla_real boost) {
    TLA_GLOBAL tla_entry *sums = TLA_P(take)(&team, 2 * TLA_WIDTH);
    for (int i = 0; i < 2 * TLA_WIDTH; i++) sums[i] = 0;
    for (int bundle = 0; bundle < b->count; bundle++) {
        const tla_vector *x = TLA(bundle_at)(b, bundle, col);
        tla_reals squares = tla_rsplat(0);
        for (int row = 0; row < TLA_SUM_TILE; row++)
            squares = TLA_V(add_squared)(tla_vscaled(tla_rsplat(boost), x[row]), squares);
        const tla_vector negated = TLA_V(from_real)(-squares);
        TLA(add_tiles)(b, bundle, &negated, 1, TLA_MAKE(TLA(row_sums)){sums, sums + TLA_WIDTH, 0});
    }
    return TLA_P(real_part)(*sums);
}

TLA_INLINE int choose_tall_column(tla_team team, const TLA(bundles) *b, const TLA(pivoting) *p, int j) {
    TLA_RP(bits) best = -1;
    int pivot = j;
    for (int col = j; col < p->a.cols; col++) {
        if (TLA_P(is_spoilt)(p->squares[col], p->summed[col])) {
            tla_real squares = tall_squares(team, b, col, 1);
            if (TLA_P(is_faint)(squares)) squares = -tall_squares(team, b, col, TLA_P(power_of_two)(TLA_BOOST));
            p->squares[col] = p->summed[col] = squares;
        }
        const TLA_RP(bits) key = TLA_P(column_key)(p->squares[col], p->largest[col]);
        if (key > best) best = key, pivot = col;
    }
    return pivot;
}

TLA_INLINE void swap_tall_columns(const TLA(bundles) *b, int j, int pivot) {
    tla_vector *x = TLA(bundle_at)(b, 0, j), *y = TLA(bundle_at)(b, 0, pivot);
    for (int i = 0; i < b->count * TLA_SUM_TILE && j != pivot; i++) {
        const tla_vector kept = x[i];
        x[i] = y[i];
        y[i] = kept;
    }
}

TLA_INLINE void pivot_tall(tla_team team, const tall_matrix *t, TLA(pivoting) p, TLA_GLOBAL int *order) {
    const TLA(bundles) *b = &t->b;
    const int m = t->a.rows, n = t->a.cols;
    TLA_GLOBAL tla_entry *sums = TLA_P(take)(&team, n + TLA_WIDTH);
    p.sums = sums;
    for (int j = 0; j < n; j++) {
        const int first = j - p.weights.rows, pivot = choose_tall_column(team, b, &p, j);
        const tla_range own = {j, j + 1}, rest = {j, m};
        const TLA_P(scaling) boost = TLA_P(boosting)(p.squares[pivot]);
        p.a = TLA(rows_of)(t->top, 0, j);
        TLA(take_column)(team, &p, j, pivot, 1, order);
        swap_tall_columns(b, j, pivot);
        if (first < j)
            TLA(deduct_bundles)(team, b, rest, TLA_MAKE(tla_range){first, j}, own, TLA(columns_of)(p.weights, j, n));
        TLA(scale_bundled)(b, j, boost.down);
        p.a.rows++;
        TLA(retire_row)(b, j, TLA_MAKE(tla_range){0, n}, t->top);
        TLA(project_bundles)(team, b, 0, own, TLA_MAKE(tla_range){first, n}, TLA(view)(sums + first, 1, n - first));
        const TLA_P(reflector) h = TLA_P(lifted_reflector)(*tla_at(p.a, j, j), TLA_P(real_part)(sums[j]), boost);
        t->tau[j] = h.tau;
        const bool ends_panel = TLA(reflect_heads)(team, &p, j, h) || j + 1 - first == TLA_PIVOTED_STEPS(n);
        TLA(finish_reflector)(b, j, h.ratio);
        if (ends_panel)
            TLA(deduct_bundles)(team, b, rest, TLA_MAKE(tla_range){first, j + 1}, TLA_MAKE(tla_range){j + 1, n},
                                TLA(columns_of)(p.weights, j + 1, n));
        p.weights.rows = ends_panel ? 0 : j + 1 - first;
    }
}

#endif
