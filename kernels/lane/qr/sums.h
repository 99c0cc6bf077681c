// QR's sums over rows. Each tile is summed from +0, and the tiles are added in order to a running sum. Between two
// *spans* of tiles, that is carried into a total and keeps only the carry's rounding error, as in Kahan's method. So
// the error does not grow with the rows, and a sum needs two reals whatever its length. It ends as total + running sum.

// The kernels for the smallest problems are built for one shape, with TLA_M rows, and keep them in registers.
#if defined(TLA_M) || defined(TLA_UNROLL_LANES)
#define TLA_UNROLL_SHAPED TLA_UNROLL_SMALL
#else
#define TLA_UNROLL_SHAPED
#endif

// These two are for the rows from `first` on. Spans start after the first tile, which holds the reflectors' triangle.
TLA_INLINE bool TLA_V(has_span)(int first, int rows) {
    return rows >= TLA_QR_SPAN + TLA_SUM_TILE - first % TLA_SUM_TILE;
}

TLA_INLINE bool TLA_V(ends_span)(int first, int rows) {
    return TLA_V(has_span)(first, rows) && (rows - TLA_SUM_TILE + first % TLA_SUM_TILE) % TLA_QR_SPAN == 0;
}

// Returns the new running sum.
TLA_INLINE tla_vector TLA_V(carry)(tla_vector running, tla_vector *total) {
    const tla_vector before = *total;
    *total += running;
    return (before - *total) + running;
}

// The products of one column with at most TLA_QR_PANEL neighbouring columns of a, over some rows.
TLA_INLINE void TLA_V(column_sums)(TLA_V(run) column, TLA_V(run) a, tla_range rows, int count, tla_vector *sums) {
    tla_vector totals[TLA_QR_PANEL];
    TLA_UNROLL_SHAPED
    for (int i = 0; i < count; i++) sums[i] = tla_splat(0);
    const int carried = TLA_V(has_span)(0, rows.to) ? count : 0;
    for (int i = 0; i < carried; i++) totals[i] = tla_splat(0);
    TLA_UNROLL_SHAPED
    for (int tile = 0; tile < rows.to; tile += TLA_SUM_TILE) {
        if (TLA_V(ends_span)(0, tile))
            for (int i = 0; i < carried; i++) sums[i] = TLA_V(carry)(sums[i], totals + i);
        const int top = tla_max(tile, rows.from), depth = tla_min(tile + TLA_SUM_TILE, rows.to) - top;
        const TLA_V(run) own = {a.first + top * a.step, a.step},
                         shared = {column.first + top * column.step, column.step};
        tla_vector negated[TLA_QR_PANEL];
        TLA_UNROLL_SHAPED
        for (int i = 0; i < count; i++) negated[i] = tla_splat(0);
        TLA_V(subtract_dots)(negated, 1, count, own, 1, shared, depth, 0);
        TLA_UNROLL_SHAPED
        for (int i = 0; i < count; i++) sums[i] -= negated[i];
    }
    for (int i = 0; i < carried; i++) sums[i] += totals[i];
}
