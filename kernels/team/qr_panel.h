// Householder QR of at most TLA_QR_PANEL columns. One sweep down the rows applies a reflector and gathers the sums
// that define the next: a column's products with itself and with all later ones, in the lanes of a few vectors.

#define TLA_ROW_VECTORS ((TLA_QR_PANEL + TLA_WIDTH - 1) / TLA_WIDTH)

typedef struct {
    tla_matrix a;
    int first;                     // the row of the matrix where the panel starts
    TLA_SPACE tla_real *partials;  // a.cols for each tile
} TLA(qr_panel);

// In each row below the diagonal, entry `column` becomes v = ratio * entry, and those up to `to` lose v * weights.
typedef struct {
    int column, to;
    tla_real ratio;
    tla_vector weights[TLA_ROW_VECTORS];
} TLA(row_change);

TLA_INLINE int TLA(qr_tiles)(int first, int rows) { return (first % TLA_SUM_TILE + rows - 1) / TLA_SUM_TILE + 1; }

TLA_INLINE void TLA(change_row)(tla_matrix a, int row, const TLA(row_change) * change) {
    const tla_vector v = tla_vmul(tla_splat(*tla_at(a, row, change->column)), tla_splat(change->ratio));
    TLA_UNROLL
    for (int col = 0; col < TLA_QR_PANEL; col += TLA_WIDTH) {
        const int from = change->column - col, to = change->to - col;
        const tla_vector x = tla_load_lanes(tla_at(a, row, col), from, to);
        tla_store_lanes(tla_at(a, row, col), from, to,
                        tla_select(tla_lanes() == from, v, tla_vfma(-v, change->weights[col / TLA_WIDTH], x)));
    }
}

// Makes a change, and leaves each tile's sums for column j, below its diagonal, in the partials. A work-item that is
// alone changes each row as it sums it, in the shadow of the chain's latency.
TLA_INLINE void TLA(sweep)(tla_team team, const TLA(qr_panel) * p, const TLA(row_change) * change, int j) {
    const tla_matrix a = p->a;
    const int unfused = TLA_COOPERATIVE || j == a.cols ? a.rows : j + 1;
    for (int row = change->column + 1 + tla_rank(team); row < unfused; row += tla_size(team))
        TLA(change_row)(a, row, change);
    tla_sync();
    const int vectors = TLA_COOPERATIVE ? 1 : TLA_ROW_VECTORS, offset = p->first % TLA_SUM_TILE;
    const tla_spread s = tla_spread_over(team, a.cols, vectors * TLA_WIDTH);
    for (int tile = s.row; tile < TLA(qr_tiles)(p->first, a.rows) && j < a.cols; tile += s.row_step)
        for (int col = s.col; col < a.cols; col += s.col_step) {
            const int top = tla_max(tile * TLA_SUM_TILE - offset, 0), end = TLA(tile_end)(p->first, top, a.rows);
            tla_vector sums[TLA_ROW_VECTORS] = {0};
            for (int row = tla_max(top, j + 1); row < end; row++) {
                if (!TLA_COOPERATIVE) TLA(change_row)(a, row, change);
                TLA_UNROLL
                for (int g = 0; g < TLA_ROW_VECTORS; g++) {
                    const int c = col + g * TLA_WIDTH;
                    if (g < vectors)
                        sums[g] = tla_vfma(tla_splat(*tla_at(a, row, j)),
                                           tla_load_lanes(tla_at(a, row, c), j - c, a.cols - c), sums[g]);
                }
            }
            TLA_UNROLL
            for (int g = 0; g < TLA_ROW_VECTORS; g++) {
                const int c = col + g * TLA_WIDTH;
                if (g < vectors) tla_store_lanes(p->partials + ((tla_long)tile * a.cols + c), 0, a.cols - c, sums[g]);
            }
        }
    tla_sync();
}

// Adds up the partials, and tells whether column j's are safe: no term overflowed, and none that matters underflowed.
TLA_INLINE bool TLA(add_partials)(const TLA(qr_panel) * p, int j, tla_vector *sums) {
    const int cols = p->a.cols, tiles = TLA(qr_tiles)(p->first, p->a.rows);
    tla_mask unsafe = tla_splat_int(0);
    TLA_UNROLL
    for (int col = 0; col < TLA_QR_PANEL; col += TLA_WIDTH) {
        tla_vector sum = tla_load_lanes(p->partials + col, 0, cols - col);
        for (tla_long tile = 1; tile < tiles; tile++)
            sum += tla_load_lanes(p->partials + (tile * cols + col), 0, cols - col);
        const tla_bits exponent = TLA_V(exponent)(sum);
        unsafe |= (tla_lanes() >= j - col) & (tla_lanes() < cols - col) &
                  (exponent != TLA_V(clamp)(exponent, TLA_BIAS / 2));
        sums[col / TLA_WIDTH] = sum;
    }
    return !TLA_V(any)(unsafe) && TLA_P(exponent)(*tla_at(p->a, j, j)) < TLA_BIAS / 4;
}

TLA_FUNCTION TLA_P(bits) TLA(largest_below)(tla_team team, tla_matrix a, int j) {
    TLA_P(candidate) largest = {0, 0};
    for (int row = j + 1 + tla_rank(team); row < a.rows; row += tla_size(team))
        largest.key = TLA_P(larger)(largest.key, TLA_P(magnitude)(*tla_at(a, row, j)));
    return TLA_P(team_best)(team, largest).key;
}

// Column j's sums are first taken as it stands. If they are not safe it is scaled to a norm near 1, and summed again.
TLA_FUNCTION void TLA(factor_panel)(tla_team team, TLA(qr_panel) p, TLA_SPACE tla_real *tau) {
    const TLA_P(scaling) unscaled = {1, 1};
    TLA_P(scaling) scaling = unscaled;
    TLA_P(bits) largest = -1;  // not looked for yet
    TLA(row_change) change = {0};
    for (int j = 0;;) {
        TLA(sweep)(team, &p, &change, j);
        if (j == p.a.cols) break;
        const tla_real head = *tla_at(p.a, j, j);
        tla_vector sums[TLA_ROW_VECTORS], heads[TLA_ROW_VECTORS];
        if (!TLA(add_partials)(&p, j, sums) && largest < 0) {
            largest = TLA(largest_below)(team, p.a, j);
            const tla_real norm = tla_mul(TLA_P(as_vector)(largest), tla_sqrt((tla_real)(p.a.rows - j)));
            scaling = TLA_P(scaling_for)(TLA_P(larger)(TLA_P(magnitude)(head), TLA_P(magnitude)(norm)));
            change = (TLA(row_change)){.column = j, .to = j + 1, .ratio = scaling.down};
            continue;
        }
        tla_real squares = 0;
        TLA_UNROLL
        for (int g = 0; g < TLA_ROW_VECTORS; g++)
            if (g == j / TLA_WIDTH) squares = TLA_V(lane)(sums[g], j % TLA_WIDTH);
        const TLA_P(reflector) h = TLA_P(reflector_for)(head, largest, scaling, squares);
        change = (TLA(row_change)){.column = j, .to = p.a.cols, .ratio = h.ratio};
        TLA_UNROLL
        for (int g = 0; g < TLA_ROW_VECTORS; g++) {
            heads[g] = tla_load_lanes(tla_at(p.a, j, g * TLA_WIDTH), 0, p.a.cols - g * TLA_WIDTH);
            change.weights[g] = tla_vmul(tla_splat(h.tau), tla_vfma(tla_splat(h.ratio), sums[g], heads[g]));
        }
        tla_sync();
        if (tla_rank(team) == 0) {
            TLA_UNROLL
            for (int g = 0; g < TLA_ROW_VECTORS; g++) {
                const int col = g * TLA_WIDTH;
                tla_store_lanes(tla_at(p.a, j, col), j - col, p.a.cols - col,
                                tla_select(tla_lanes() == j - col, tla_splat(h.beta), heads[g] - change.weights[g]));
            }
            tau[j] = h.tau;
        }
        j++, scaling = unscaled, largest = -1;
    }
}
