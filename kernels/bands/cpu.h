// The CPU's parts of the banded routines, as team.h lists them.

// Where cells are entries, a row of them goes in vectors.

TLA_INLINE int TLA(subtract_multiple)(TLA_SPACE tla_entry *row, int count, tla_entry l, const TLA_SPACE tla_entry *u,
                                      const int how) {
    int col = 0;
    for (; col + TLA_WIDTH <= count; col += TLA_WIDTH)
        TLA(store_shuffled)(row + col, TLA_V(subtract_term)(tla_splat(l), TLA(load_shuffled)(u + col),
                                                            TLA(load_shuffled)(row + col), how));
    return col;
}

TLA_INLINE int TLA(divide_vectors)(TLA_SPACE tla_entry *row, int count, const int form, tla_entry diagonal) {
    const tla_vector d = TLA_V(read_as)(form, tla_splat(diagonal));
    const TLA_V(divisor) by = TLA_V(divisor_of)(d);
    int col = 0;
    for (; col + TLA_WIDTH <= count; col += TLA_WIDTH)
        TLA(store_shuffled)(row + col, TLA_V(over_prepared)(form, TLA(load_shuffled)(row + col), d, by));
    return col;
}

TLA_INLINE int TLA(copy_vectors)(const TLA_SPACE tla_entry *from, TLA_SPACE tla_entry *to, int count) {
    int i = 0;
    for (; i + TLA_WIDTH <= count; i += TLA_WIDTH)
        TLA(store_raw)(to + i, TLA_V(as_result)(TLA(load_raw)(from + i), tla_splat_int(0)));
    return i;
}

TLA_INLINE tla_long TLA(clear_vectors)(TLA_SPACE tla_entry *entries, tla_long count) {
    tla_long i = 0;
    for (; i + TLA_WIDTH <= count; i += TLA_WIDTH) TLA(store_raw)(entries + i, tla_splat(0));
    return i;
}

// The last square overlaps the one before, in both directions.
TLA_FUNCTION bool TLA(transpose_squares)(const TLA_SPACE tla_entry *from, tla_long stride, int rows, int cols,
                                         TLA_SPACE tla_entry *to, tla_long pitch) {
    if (rows < TLA_WIDTH || cols < TLA_WIDTH) return false;
    for (int top = 0; top < rows; top += TLA_WIDTH)
        for (int left = 0; left < cols; left += TLA_WIDTH) {
            const int row = tla_min(top, rows - TLA_WIDTH), col = tla_min(left, cols - TLA_WIDTH);
            const TLA_SPACE tla_entry *corner = from + (row * stride + col);
            tla_vector square[TLA_WIDTH];
            TLA(load_transposed)(corner, stride, square);
            TLA_UNROLL
            for (int i = 0; i < TLA_WIDTH; i++) {
                TLA_PREFETCH_FAR(corner + (i * stride + cols));
                tla_store(to + ((col + i) * pitch + row), square[i]);
            }
        }
    return true;
}

#define TLA_SOLVED_TOGETHER 16

// Cholesky's factor lies by columns, which makes it the U of cholesky_upper. Each block of its rows takes the terms of
// all above it, a strip at a time, and a strip only from the first row that reaches it. Those rows of a wide band
// would not stay in the cache, so there the engine takes each set of columns out of all that follow.

#define TLA_CHOLESKY_BY_COLUMNS true

TLA_FUNCTION void TLA(band_cholesky_block)(tla_team team, TLA_SPACE tla_entry *data, tla_long stride, tla_band band,
                                           tla_range cols) {
    enum { tla_widest_cached = 400 };
    const int form = TLA_UPPER | TLA_TRANSPOSED | TLA_FACTORING, breadth = TLA_SOLVE_TILE_VECTORS * TLA_WIDTH;
    const TLA_L(matrix) u = TLA_L(strided_view)((TLA_LOCAL tla_entry *)(size_t)data, band.n, band.n, stride);
    const bool is_wide = band.width >= tla_widest_cached;
    for (int first = cols.from; first < cols.to; first += TLA_SOLVE_TILE_ROWS) {
        const int last = tla_min(first + TLA_SOLVE_TILE_ROWS, cols.to), end = tla_last_row(band, last - 1) + 1;
        for (int col = first, next = last; col < end; col = next, next = tla_min(col + breadth, end)) {
            const int top = tla_clamp(tla_first_column(band, col), is_wide ? cols.from : 0, first);
            const TLA_L(row_block) block = {TLA_L(at)(u, top, first), 1, stride, first - top, last - first, form};
            const TLA_L(matrix) strip = TLA_L(block)(u, top, col, last - top, next - col);
            if (col == first) {
                TLA_L(update_corner)(&block, strip);
                TLA_L(cholesky_corner)(TLA_L(rows_of)(strip, first - top, last - top));
            } else {
                TLA_L(solve_row_block)(team, &block, &strip);
            }
        }
    }
    if (!is_wide) return;
    const int reached = tla_last_row(band, cols.to - 1) + 1 - cols.to;
    const TLA_L(matrix) factored = TLA_L(block)(u, cols.from, cols.to, cols.to - cols.from, reached);
    TLA_L(product)(team, TLA_L(block)(u, cols.to, cols.to, reached, reached), TLA_L(formed)(factored, TLA_ADJOINT),
                   TLA_L(plain)(factored), TLA_SUBTRACT | TLA_UPPER | TLA_COMMUTED);
}
