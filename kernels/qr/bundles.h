// How a CPU holds a tall matrix. A tile's sums are chains that no vector can shorten, and a narrow row fills none. So
// TLA_WIDTH tiles go together as a *bundle*, with one tile in each lane, and a column is its bundles one after another.
//
// Zeros fill the first and the last tile. They also stand in for rows that are finished, which move to another matrix.
// A zero changes no sum: each starts at +0, and a column that is not finite is all NaN already.

#define TLA_BUNDLE_ROWS (TLA_SUM_TILE * TLA_WIDTH)

// Like the engine's tile, this names no address space.
typedef struct {
    tla_vector *data;
    int pitch;          // vectors from one column to the next
    int skipped, rows;  // the zeros above the first row; those and all rows
    int count;          // of bundles in a column
} TLA(bundles);

// For a matrix that starts at row `first` of its own. It has no memory yet.
TLA_INLINE TLA(bundles) TLA(bundles_for)(int first, int rows) {
    const int skipped = first % TLA_SUM_TILE, count = tla_ceil_div(skipped + rows, TLA_BUNDLE_ROWS);
    const int pitch =
        count * TLA_SUM_TILE + tla_max(TLA_LINE / TLA_WIDTH, 1);  // a line more spreads them over the cache
    return TLA_MAKE(TLA(bundles)){0, pitch, skipped, skipped + rows, count};
}

TLA_INLINE tla_vector *TLA(bundle_at)(const TLA(bundles) *b, int bundle, int col) {
    return b->data + ((tla_long)col * b->pitch + (tla_long)bundle * TLA_SUM_TILE);
}

// An entry lies in this vector, and in this lane of it.
TLA_INLINE tla_vector *TLA(bundled_vector)(const TLA(bundles) *b, int row, int col) {
    return TLA(bundle_at)(b, (b->skipped + row) / TLA_BUNDLE_ROWS, col) + (b->skipped + row) % TLA_SUM_TILE;
}

TLA_INLINE int TLA(bundled_lane)(const TLA(bundles) *b, int row) {
    return (b->skipped + row) / TLA_SUM_TILE % TLA_WIDTH;
}

TLA_INLINE void TLA(put_bundled)(const TLA(bundles) *b, int row, int col, tla_entry value) {
    TLA_V(put_in_lane)(TLA(bundled_vector)(b, row, col), TLA(bundled_lane)(b, row), value);
}

// Each tile of a bundle has a run of neighbouring entries in the matrix, which starts in the tile's row `row`. It
// crosses `wrap` columns from `col` on, and then goes on in the next row.
typedef struct {
    TLA_SPACE tla_entry *first;
    tla_long apart;  // from one tile's to the next one's
    int length, wrap, row, col;
} TLA(runs);

// Moves them into a bundle or `back`. Unless they are `whole` vectors, some may be cut short or missing.
TLA_INLINE void TLA(move_runs)(const TLA(bundles) *b, int bundle, TLA(runs) runs, const bool back, const bool whole) {
    const int top = bundle * TLA_BUNDLE_ROWS + runs.row;
    const tla_long to_next_row = 1 - (tla_long)(runs.wrap - 1) * b->pitch;
    tla_vector *place = TLA(bundle_at)(b, bundle, runs.col) + runs.row;
    for (int done = 0, col = 0; done < runs.length; done += TLA_WIDTH) {
        const int count = whole ? TLA_WIDTH : tla_min(runs.length - done, TLA_WIDTH);
        tla_vector square[TLA_WIDTH] = {0};
        TLA_UNROLL
        for (int pass = 0; pass < 2; pass++) {
            if (pass == 1) TLA_V(transpose)(square);
            TLA_UNROLL
            for (int i = 0; i < TLA_WIDTH; i++) {
                if (pass == back) {  // the matrix's side
                    TLA_SPACE tla_entry *entries = runs.first + (i * runs.apart + done);
                    const int from = tla_max(b->skipped - top - i * TLA_SUM_TILE, 0) * runs.wrap - done;
                    const int to =
                        tla_min(count, tla_clamp(b->rows - top - i * TLA_SUM_TILE, 0, TLA_SUM_TILE) * runs.wrap - done);
                    TLA_PREFETCH_FAR(entries + TLA_WIDTH * runs.apart);
                    if (back) tla_store_lanes(entries, whole ? 0 : from, whole ? TLA_WIDTH : to, square[i]);
                    if (!back) square[i] = whole ? tla_load(entries) : tla_load_lanes(entries, from, to);
                } else if (i < count) {
                    if (back) square[i] = *place;
                    if (!back) *place = square[i];
                    col = col + 1 == runs.wrap ? 0 : col + 1;
                    place += col ? b->pitch : to_next_row;
                }
            }
        }
    }
}

// One bundle of a matrix, which may be stored `transposed`, and whose columns are the bundles' from `col` on.
TLA_INLINE void TLA(move_bundle)(TLA(bundles) b, int bundle, tla_matrix m, bool transposed, int col, const bool back) {
    const int top = bundle * TLA_BUNDLE_ROWS - b.skipped;
    const bool dense = m.stride == m.cols, is_full = top >= 0 && (bundle + 1) * TLA_BUNDLE_ROWS <= b.rows;
    const TLA(runs) of_column = {tla_at(m, 0, top), TLA_SUM_TILE, TLA_SUM_TILE, 1, 0, col};
    const TLA(runs) of_rows = {
        tla_at(m, top, 0), TLA_SUM_TILE * m.stride, dense ? TLA_SUM_TILE * m.cols : m.cols, m.cols, 0, col};
    TLA(runs) runs = transposed ? of_column : of_rows;
    for (int left = transposed ? m.rows : dense ? 1 : TLA_SUM_TILE; left > 0; left--) {
        if (is_full && runs.length % TLA_WIDTH == 0)
            TLA(move_runs)(&b, bundle, runs, back, true);
        else
            TLA(move_runs)(&b, bundle, runs, back, false);
        runs.first += m.stride;
        runs.row += !transposed;
        runs.col += transposed;
    }
}

TLA_INLINE tla_real TLA(largest_in_vectors)(const tla_vector *x, int count) {
    tla_reals most[TLA_CHAINS] = {0};
    for (int i = 0; i < count; i += TLA_CHAINS) {
        TLA_UNROLL
        for (int chain = 0; chain < TLA_CHAINS; chain++) most[chain] = TLA_V(outweigh)(most[chain], x[i + chain]);
    }
    tla_real largest = 0;
    TLA_UNROLL
    for (int chain = 1; chain < TLA_CHAINS; chain++) most[0] = TLA_RV(outweigh)(most[0], most[chain]);
    for (int lane = 0; lane < TLA_WIDTH; lane++) largest = TLA_RP(outweigh)(largest, TLA_RV(lane)(most[0], lane));
    return largest;
}

// Unless `largest` is null, it gets the largest magnitude of each of the matrix's columns, from `col` on.
TLA_FUNCTION void TLA(load_bundles)(const TLA(bundles) *b, tla_matrix m, bool transposed, int col,
                                    TLA_SPACE tla_real *largest) {
    const int end = largest ? col + (transposed ? m.rows : m.cols) : col;
    for (int j = col; j < end; j++) largest[j] = 0;
    for (int bundle = 0; bundle < b->count; bundle++) {
        TLA(move_bundle)(*b, bundle, m, transposed, col, false);
        for (int j = col; j < end; j++)
            largest[j] =
                TLA_RP(outweigh)(largest[j], TLA(largest_in_vectors)(TLA(bundle_at)(b, bundle, j), TLA_SUM_TILE));
    }
}

TLA_FUNCTION void TLA(store_bundles)(const TLA(bundles) *b, tla_matrix m, bool transposed, int col) {
    for (int bundle = 0; bundle < b->count; bundle++) TLA(move_bundle)(*b, bundle, m, transposed, col, true);
}

TLA_FUNCTION void TLA(scale_bundled)(const TLA(bundles) *b, int col, tla_real factor) {
    if (factor != 1) TLA_V(scale_entries)(TLA(bundle_at)(b, 0, col), 1, b->count * TLA_SUM_TILE, tla_rsplat(factor));
}

// Moves a finished row's entries in some columns to `top`.
TLA_INLINE void TLA(retire_row)(const TLA(bundles) *b, int row, tla_range cols, TLA_L(matrix) top) {
    tla_vector *x = TLA(bundled_vector)(b, row, cols.from);
    const int lane = TLA(bundled_lane)(b, row);
    for (int col = cols.from; col < cols.to; col++, x += b->pitch) {
        *TLA_L(at)(top, row, col) = TLA_V(entry_in_lane)(x, lane);
        TLA_V(put_in_lane)(x, lane, 0);
    }
}

// Puts the entries of a form's triangle of `top`, or all, back.
TLA_INLINE void TLA(return_rows)(const TLA(bundles) *b, TLA_L(matrix) top, int form) {
    for (int row = 0; row < top.rows; row++)
        for (int col = tla_range_of(form, row, top.cols).from; col < top.cols; col++)
            TLA(put_bundled)(b, row, col, *TLA_L(at)(top, row, col));
}

// Sums over rows, in the order of reflector.h. Both arrays end in whole vectors, and start as zeros.
typedef struct {
    TLA_LOCAL tla_entry *running, *totals;
    int first;  // the row where they start
} TLA(row_sums);

// Adds one bundle's tiles to `count` of them. Each has a vector of the tiles' sums, negated. The last bundle ends them.
TLA_FUNCTION void TLA(add_tiles)(const TLA(bundles) *b, int bundle, const tla_vector *negated, int count,
                                 TLA(row_sums) sums) {
    const int top = bundle * TLA_BUNDLE_ROWS, start = (b->skipped + sums.first) / TLA_SUM_TILE * TLA_SUM_TILE;
    for (int done = 0; done < count; done += TLA_WIDTH) {
        tla_vector tiles[TLA_WIDTH], running = TLA_L(load)(sums.running + done),
                                     total = TLA_L(load)(sums.totals + done);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) tiles[i] = negated[tla_min(done + i, count - 1)];
        TLA_V(transpose)(tiles);
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) {
            const int row = top + i * TLA_SUM_TILE;
            if (row < b->rows && TLA_P(ends_span)(0, row - start)) running = TLA_V(carry)(running, &total);
            running = tla_vsub(running, tiles[i]);
        }
        TLA_L(store)(sums.running + done, bundle + 1 == b->count ? tla_vadd(total, running) : running);
        TLA_L(store)(sums.totals + done, total);
    }
}

// Y = V'C, over the rows from `first` on, for two ranges of columns. Y's rows end in whole vectors.
TLA_FUNCTION void TLA(project_bundles)(tla_team team, const TLA(bundles) *b, int first, tla_range v, tla_range c,
                                       TLA_L(matrix) y) {
    const int cols = c.to - c.from, padded = tla_round_up(cols, TLA_WIDTH), rows = v.to - v.from;
    const TLA_L(matrix) totals = TLA_L(view)(TLA_P(take)(&team, rows * padded), rows, padded);
    tla_vector *negated = (tla_vector *)(size_t)TLA_P(take)(&team, TLA_BLOCK_ROWS * cols * TLA_WIDTH);
    TLA_L(fill)(team, totals, 0, 0);
    TLA_L(fill)(team, TLA_L(block)(y, 0, 0, rows, padded), 0, 0);
    for (int bundle = (b->skipped + first) / TLA_BUNDLE_ROWS; bundle < b->count; bundle++)
        for (int i = 0; i < rows; i += TLA_BLOCK_ROWS) {
            const int height = tla_min(TLA_BLOCK_ROWS, rows - i);
            const TLA_V(grid) left = {TLA(bundle_at)(b, bundle, v.from + i), b->pitch, 1};
            const TLA_V(grid) right = {TLA(bundle_at)(b, bundle, c.from), 1, b->pitch};
            tla_read_ahead(team.engine);
            for (int j = 0; j < height * cols; j++) negated[j] = tla_splat(0);
            if (TLA_IS_REAL && height == 1) {  // as C'v, which fills the blocks
                const TLA_V(grid) mirrors[] = {{right.first, b->pitch, 1}, {left.first, 1, b->pitch}};
                TLA_V(subtract_products)(negated, 1, cols, 1, mirrors, mirrors + 1, TLA_SUM_TILE);
            } else {
                TLA_V(subtract_inner_products)(negated, cols, height, cols, &left, &right, TLA_SUM_TILE);
            }
            for (int j = 0; j < height; j++)
                TLA(add_tiles)(b, bundle, negated + j * cols, cols,
                               TLA_MAKE(TLA(row_sums)){TLA_L(at)(y, i + j, 0), TLA_L(at)(totals, i + j, 0), first});
        }
}

// c -= Vy for one column of a bundle, where blocks would be too shallow or too narrow.
TLA_INLINE void TLA(deduct_from_column)(tla_vector *c, const tla_vector *v, tla_long pitch, TLA_L(matrix) y) {
    enum { tla_rows = 2 * TLA_QR_CHAINS };
    for (int top = 0; top < TLA_SUM_TILE; top += tla_rows) {
        tla_vector x[tla_rows];
        TLA_UNROLL
        for (int i = 0; i < tla_rows; i++) x[i] = c[top + i];
        for (int j = 0; j < y.rows; j++) {
            TLA_UNROLL
            for (int i = 0; i < tla_rows; i++)
                x[i] = tla_vfnma(v[j * pitch + top + i], tla_splat(*TLA_L(at)(y, j, 0)), x[i]);
        }
        TLA_UNROLL
        for (int i = 0; i < tla_rows; i++) c[top + i] = x[i];
    }
}

// C -= VY in some rows, and in others that share their bundles. Blocks take it as Y'V', so only reals go by them.
TLA_FUNCTION void TLA(deduct_bundles)(tla_team team, const TLA(bundles) *b, tla_range rows, tla_range v, tla_range c,
                                      TLA_L(matrix) y) {
    const int depth = v.to - v.from, end = tla_ceil_div(b->skipped + rows.to, TLA_BUNDLE_ROWS);
    tla_vector *weights = (tla_vector *)(size_t)TLA_P(take)(&team, TLA_BLOCK_ROWS * depth * TLA_WIDTH);
    for (int bundle = (b->skipped + rows.from) / TLA_BUNDLE_ROWS; bundle < end; bundle++)
        for (int col = c.from; col < c.to;) {
            tla_vector *target = TLA(bundle_at)(b, bundle, col);
            const TLA_V(grid) left = {weights, depth, 1}, right = {TLA(bundle_at)(b, bundle, v.from), b->pitch, 1};
            tla_read_ahead(team.engine);
            if (!TLA_IS_REAL || depth < TLA_QR_PANEL || col + TLA_BLOCK_ROWS > c.to) {
                TLA(deduct_from_column)(target, right.first, b->pitch, TLA_L(block)(y, 0, col - c.from, depth, 1));
                col++;
                continue;
            }
            for (int j = 0; j < TLA_BLOCK_ROWS; j++, col++)
                for (int i = 0; i < depth; i++) weights[j * depth + i] = tla_splat(*TLA_L(at)(y, i, col - c.from));
            TLA_V(subtract_products)(target, b->pitch, TLA_BLOCK_ROWS, TLA_SUM_TILE, &left, &right, depth);
        }
}
