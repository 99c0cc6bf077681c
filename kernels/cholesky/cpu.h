// The CPU's parts of Cholesky's factorisation, as team.h lists them.

// The leaf is factored transposed, as U'U in local memory, so that the substitution's vectors lie along rows.

#if TLA_IN_LOCAL

// Factors an upper triangle of at most TLA_SOLVE_TILE_ROWS columns as U'U, in registers.
TLA_INLINE void TLA(cholesky_corner)(tla_matrix a) {
    tla_entry u[TLA_SOLVE_TILE_ROWS][TLA_SOLVE_TILE_ROWS] = {{0}};
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_TILE_ROWS; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_SOLVE_TILE_ROWS; j++) {
            if (j < i || j >= a.cols) continue;
            tla_entry sum = *tla_at(a, i, j);
            TLA_UNROLL
            for (int k = 0; k < TLA_SOLVE_TILE_ROWS; k++)
                if (k < i) sum = tla_fma(u[k][j], -tla_conj(u[k][i]), sum);
            u[i][j] = j == i ? TLA_P(root_of_pivot)(sum) : TLA_P(divide_by_real)(sum, TLA_P(real_part)(u[i][i]));
            *tla_at(a, i, j) = u[i][j];
        }
    }
}

// Takes the terms of the rows above a block out of its corner, which is the last rows of `columns`.
TLA_INLINE void TLA(update_corner)(const TLA(row_block) *block, tla_matrix columns) {
    for (int col = 0; col < columns.cols; col += TLA_WIDTH) {
        const tla_matrix strip = TLA(columns_of)(columns, col, tla_min(col + TLA_WIDTH, columns.cols));
        tla_vector sums[TLA_SOLVE_TILE_ROWS][TLA_SOLVE_TILE_VECTORS];
        TLA(subtract_above)(block, strip, 1, TLA_FACTORING, sums);
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_TILE_ROWS; i++)
            if (i < block->rows) TLA(store_of_row)(tla_at(strip, block->first + i, 0), 0, 1, strip.cols, sums[i][0]);
    }
}

// Factors u's upper triangle as U'U, block by block: the corner on the diagonal, and then the columns right of it.
TLA_FUNCTION void TLA(cholesky_upper)(tla_team team, tla_matrix u) {
    const tla_operand t = tla_formed(u, TLA_UPPER | TLA_TRANSPOSED | TLA_FACTORING);
    for (int first = 0; first < u.rows; first += TLA_SOLVE_TILE_ROWS) {
        const int last = tla_min(first + TLA_SOLVE_TILE_ROWS, u.rows);
        const tla_matrix columns = tla_block(u, 0, first, last, last - first), rest = TLA(columns_of)(u, last, u.cols);
        const TLA(row_block) block = TLA(row_block_of)(&t, first, last - first);
        tla_read_ahead(team.engine);
        TLA(update_corner)(&block, columns);
        tla_read_ahead(team.engine);
        TLA(cholesky_corner)(TLA(rows_of)(columns, first, last));
        TLA(solve_row_block)(team, &block, &rest);
    }
}

#endif

#define TLA_CHOLESKY_RUN (6 * TLA_WIDTH)  // rows below a leaf's triangle that are solved together: whole strips

// A matrix that leaves half of the local memory free is one leaf. Complex products repay their packing sooner, and
// their leaves are narrower.
TLA_INLINE int TLA(cholesky_leaf_width)(tla_team team, int n) {
    const int width = TLA_IS_REAL ? TLA_CHOLESKY_LEAF : tla_min(TLA_CHOLESKY_LEAF, 512 / TLA_ENTRY_BYTES);
    return 2 * n * (n + 3 * TLA_WIDTH) <= TLA_P(capacity)(team) ? TLA_MAX_N : width;
}

// The triangle stays in local memory, and the rows below it pass by in runs.
TLA_FUNCTION int TLA(cholesky_leaf)(tla_team team, tla_matrix l) {
    const int n = l.cols, side = tla_round_up(n, TLA_WIDTH);
    const int run = tla_min(TLA_CHOLESKY_RUN, tla_round_up(l.rows - n, TLA_WIDTH));
    const int pitch = ((side + run) / TLA_WIDTH | 1) * TLA_WIDTH;  // odd, against cache conflicts
    const TLA_L(matrix) u = TLA_L(strided_view)(TLA_P(take)(&team, n * pitch), n, n, pitch);
    const tla_matrix top = TLA(rows_of)(l, 0, n);
    const tla_operand triangle = tla_formed(top, TLA_LOWER | TLA_TRANSPOSED);
    TLA(stage)(team, u.data, pitch, &triangle);
    TLA_L(cholesky_upper)(team, u);
    TLA(unstage)(team, u.data, pitch, top, TLA_LOWER);
    for (int row = n; row < l.rows; row += run) {
        const tla_matrix below = TLA(rows_of)(l, row, tla_min(row + run, l.rows));
        const tla_operand source = tla_formed(below, TLA_TRANSPOSED);
        const TLA_L(matrix) held = TLA_L(block)(u, 0, side, n, below.rows);
        TLA(stage)(team, held.data, pitch, &source);
        TLA_L(solve_columns)(team, TLA_L(formed)(u, TLA_UPPER | TLA_TRANSPOSED | TLA_FACTORING), held);
        TLA(unstage)(team, held.data, pitch, below, 0);
    }
    return TLA_L(first_bad_diagonal)(team, u, true);
}

// Products are fastest when they are wide, so all of the matrix is one stretch.
TLA_INLINE int TLA(cholesky_stretch)(int n) { return n; }

// A triangle is loaded in squares of whole vectors, whose mirror images are transposed in registers.

// Loads l's square at (row, col), as far as it is in the triangle `form`. With `whole`, all of it is.
TLA_INLINE void TLA(load_square_of_l)(tla_matrix a, bool transposes, bool symmetrize, tla_matrix l, int form, int row,
                                      int col, const bool whole) {
    const int down = form & TLA_UPPER ? TLA_TRANSPOSED_BLOCK : 0, across = TLA_TRANSPOSED_BLOCK - down;
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH && whole; i++) {  // the next block's
        TLA_PREFETCH_FAR(tla_at(a, row + down + i, col + across));
        TLA_PREFETCH_FAR(tla_at(a, col + across + i, row + down));
    }
    tla_vector mirror[TLA_WIDTH] = {0};
    if (whole && (symmetrize || transposes)) TLA(load_transposed)(tla_at(a, col, row), a.stride, mirror);
    if (!whole && (symmetrize || transposes)) {
        const tla_operand other = tla_formed(a, form ^ TLA_LOWER ^ TLA_UPPER);
        TLA(fetch_columns)(&other, col, row, mirror);
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) {
        if (!whole && row + i >= l.rows) continue;
        const tla_range lanes = tla_range_of(whole ? 0 : form, row + i - col, whole ? TLA_WIDTH : l.cols - col);
        tla_vector x = mirror[i];
        if (symmetrize || !transposes)
            x = whole ? tla_load(tla_at(a, row + i, col))
                      : tla_load_lanes(tla_at(a, row + i, col), lanes.from, lanes.to);
        if (symmetrize) x = transposes ? TLA_V(symmetric_part)(mirror[i], x) : TLA_V(symmetric_part)(x, mirror[i]);
        tla_store_lanes(tla_at(l, row + i, col), lanes.from, lanes.to, x);
    }
}

// As cholesky_load, where l's `form` may be TLA_UPPER, for L'. If it `transposes`, a has the other order.
TLA_FUNCTION void TLA(load_triangle)(tla_matrix a, bool transposes, bool symmetrize, tla_matrix l, int form,
                                     tla_range rows) {
    if (!symmetrize && !transposes && a.data == l.data) return;
    for (int top = rows.from; top < rows.to; top += TLA_TRANSPOSED_BLOCK) {
        const int end = tla_min(top + TLA_TRANSPOSED_BLOCK, rows.to);
        for (int left = 0; left < end; left += TLA_TRANSPOSED_BLOCK)
            for (int i = top; i < end; i += TLA_WIDTH)
                for (int j = left; j < left + TLA_TRANSPOSED_BLOCK && j <= i; j += TLA_WIDTH) {
                    const int row = form & TLA_UPPER ? j : i, col = i + j - row;
                    if (j < i && i + TLA_WIDTH <= end)
                        TLA(load_square_of_l)(a, transposes, symmetrize, l, form, row, col, true);
                    else
                        TLA(load_square_of_l)(a, transposes, symmetrize, l, form, row, col, false);
                }
    }
}

TLA_INLINE void TLA(cholesky_load)(tla_team team, tla_matrix a, bool symmetrize, tla_matrix l, int from, int to) {
    TLA(load_triangle)(a, false, symmetrize, l, TLA_LOWER, TLA_MAKE(tla_range){from, to});
    (void)team;
}
