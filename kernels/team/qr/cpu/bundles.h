// A tile's sums are chains that no vector can shorten, and a narrow row fills none. So where such rows lie side by
// side, TLA_WIDTH tiles go together as a *bundle*, with one tile in each lane.

#define TLA_BUNDLE_ROWS (TLA_SUM_TILE * TLA_WIDTH)
#define TLA_BUNDLE_ROOM (TLA_BUNDLE_ROWS * TLA_QR_PANEL)  // reals of local memory

// The whole bundles of a dense matrix that starts at row `first` of its own. They leave out its first `spared` rows,
// and with those its first tile, so none lies across the end of a span.
TLA_INLINE tla_range TLA(bundles_in)(int first, int spared, int rows) {
    const int from = tla_round_up(first + spared, TLA_SUM_TILE) - first;
    const tla_range bundled = {from, from + tla_max(rows - from, 0) / TLA_BUNDLE_ROWS * TLA_BUNDLE_ROWS};
    return bundled;
}

// Entry e of each tile goes to the vector e of `lanes`, or comes back.
TLA_FUNCTION void TLA(move_bundle)(TLA_SPACE tla_real *rows, int cols, bool back, TLA_LOCAL tla_real *lanes) {
    const int entries = TLA_SUM_TILE * cols;
    for (int e = 0; e < entries; e += TLA_WIDTH, rows += TLA_WIDTH, lanes += TLA_WIDTH * TLA_WIDTH) {
        tla_vector square[TLA_WIDTH];
        if (back) {
            TLA_L(load_transposed)(lanes, TLA_WIDTH, square);
            TLA_UNROLL
            for (int i = 0; i < TLA_WIDTH; i++) tla_store(rows + i * entries, square[i]);
        } else {
            TLA(load_transposed)(rows, entries, square);
            TLA_UNROLL
            for (int i = 0; i < TLA_WIDTH; i++) TLA_L(store)(lanes + i * TLA_WIDTH, square[i]);
        }
    }
}

// Rearranges some rows of a dense matrix as bundles where they lie, or undoes that.
TLA_FUNCTION void TLA(rearrange_bundles)(tla_team team, tla_matrix a, tla_range rows, bool back) {
    const TLA_L(matrix) lanes = TLA_L(view)(TLA_P(take)(&team, TLA_BUNDLE_ROOM), TLA_BUNDLE_ROWS, a.cols);
    for (int row = rows.from; row < rows.to; row += TLA_BUNDLE_ROWS) {
        const tla_matrix bundle = TLA(rows_of)(a, row, row + TLA_BUNDLE_ROWS);
        if (back) TLA_TO_LOCAL(copy)(team, bundle, lanes);
        TLA(move_bundle)(bundle.data, a.cols, back, lanes.data);
        if (!back) TLA_FROM_LOCAL(copy)(team, lanes, bundle);
    }
}

// Adds a bundle's sums to the total, in the order of its tiles.
TLA_INLINE tla_real TLA(add_tiles)(tla_real total, tla_vector sums) {
    TLA_UNROLL
    for (int lane = 0; lane < TLA_WIDTH; lane++) total += TLA_V(lane)(sums, lane);
    return total;
}

// Adds the products of a bundle's column with `count` columns of v to as many totals, which are `step` apart.
TLA_FUNCTION void TLA(add_bundle_sums)(TLA_L(matrix) column, TLA_L(matrix) v, int count, TLA_LOCAL tla_real *totals,
                                       tla_long step) {
    tla_vector sums[TLA_QR_PANEL] = {0};
    for (int row = 0; row < TLA_SUM_TILE; row++) {
        const tla_vector x = TLA_L(load)(TLA_L(at)(column, row, 0));
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_PANEL; i++) {
            if (i >= count) continue;
            sums[i] = tla_vfma(TLA_L(load)(TLA_L(at)(v, row, i * TLA_WIDTH)), x, sums[i]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_QR_PANEL; i++)
        if (i < count) totals[i * step] = TLA(add_tiles)(totals[i * step], sums[i]);
}

// Adds one bundle's share of V'C to y, and of V'V's strict lower triangle to `gram`, if that has rows.
TLA_FUNCTION void TLA(project_bundle)(tla_team team, tla_matrix v, tla_matrix c, TLA_L(matrix) y, TLA_L(matrix) gram) {
    const TLA_L(matrix) v_lanes =
        TLA_L(view)(TLA_P(take)(&team, TLA_BUNDLE_ROWS * v.cols), TLA_SUM_TILE, v.cols * TLA_WIDTH);
    const TLA_L(matrix) c_lanes =
        TLA_L(view)(TLA_P(take)(&team, TLA_BUNDLE_ROWS * c.cols), TLA_SUM_TILE, c.cols * TLA_WIDTH);
    TLA(move_bundle)(v.data, v.cols, false, v_lanes.data);
    TLA(move_bundle)(c.data, c.cols, false, c_lanes.data);
    for (int i = 1; i < gram.rows; i++)
        TLA(add_bundle_sums)(TLA_L(columns_of)(v_lanes, i * TLA_WIDTH, v_lanes.cols), v_lanes, i, TLA_L(at)(gram, i, 0),
                             1);
    for (int col = 0; col < c.cols; col++)
        TLA(add_bundle_sums)(TLA_L(columns_of)(c_lanes, col * TLA_WIDTH, c_lanes.cols), v_lanes, v.cols,
                             TLA_L(at)(y, 0, col), y.stride);
}
