// A GPU's reduction of a small matrix, with the arithmetic of reduction.h. There, each column is a long sequence of
// short loops that wait for memory and for each other.
//
// Here work-item i has entry i of every vector, and sums a whole dot product alone. The panel's pairs lie in local
// memory. The matrix stays where it is, and the work-item reads row i and column i.

// One of `row_dots`, for one work-item. Both vectors start at an even entry.
TLA_INLINE tla_entry TLA(lone_dot)(const TLA_SPACE tla_entry *x, const TLA_LOCAL tla_entry *y, int first, int end) {
    tla_entry chains[TLA_DOT_LANES] = {0};
    TLA_ROLLED
    for (int col = first; col < end; col += TLA_DOT_LANES) {
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_LANES; i += 2) {
            const TLA_P(pair) of_x = *(const TLA_SPACE TLA_P(pair) *)(x + col + i);
            const TLA_P(pair) of_y = *(const TLA_LOCAL TLA_P(pair) *)(y + col + i);
            chains[i] = tla_fma(of_x.first, tla_conj(of_y.first), chains[i]);
            chains[i + 1] = tla_fma(of_x.second, tla_conj(of_y.second), chains[i + 1]);
        }
    }
    TLA(fold)(chains, TLA_DOT_LANES);
    return chains[0];
}

#if TLA_IN_GLOBAL

#define TLA_PANEL_PAIRS (2 * TLA_SMALL_PANEL)  // (u, y) and (x, v) for each column

// Its rows start at even entries, so that a load takes two, and in different banks.
#define TLA_BOARD_PITCH (TLA_SMALL_REDUCTION + 2)

typedef struct {
    tla_entry left[TLA_PANEL_PAIRS][TLA_BOARD_PITCH], right[TLA_PANEL_PAIRS][TLA_BOARD_PITCH];
    tla_entry tail[TLA_SMALL_REDUCTION];  // what the next reflector clears
    tla_entry overlaps[TLA_PANEL_PAIRS], head;
} TLA(reduction_board);

// A work-item's view of the reduction.
typedef struct {
    tla_matrix a;
    TLA_LOCAL TLA(reduction_board) *board;
    int own;
    int first;  // as in reduction.h: the vectors are zero before this column
} TLA(small_reduction);

// The product of the board's tail with this work-item's column. The terms of the rows above `next` are zeros at the
// start of the sum, and real ones past the last row are 0 times -0, so neither changes it.
TLA_INLINE tla_entry TLA(own_column_times_tail)(const TLA(small_reduction) *r) {
    const TLA_SPACE tla_entry *entry = tla_at(r->a, r->first, r->own);
    tla_entry sum = 0;
    TLA_ROLLED
    for (int top = r->first; top < r->a.rows; top += TLA_DOT_LANES) {
        tla_entry entries[TLA_DOT_LANES];
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_LANES; i++, entry += r->a.stride)
            entries[i] = top + i < r->a.rows ? *entry : -tla_splat(0);
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_LANES; i += 2) {
            const TLA_P(pair) posted = *(const TLA_LOCAL TLA_P(pair) *)(r->board->tail + top + i);
            if (TLA_IS_REAL || top + i < r->a.rows) sum = tla_fma(entries[i], posted.first, sum);
            if (TLA_IS_REAL || top + i + 1 < r->a.rows) sum = tla_fma(entries[i + 1], posted.second, sum);
        }
    }
    return sum;
}

// Subtracts from `sum` so many pairs' entries, from `entries` down, times the conjugates of factors `step` apart.
TLA_INLINE tla_entry TLA(correct_for_pairs)(tla_entry sum, int pairs, const TLA_LOCAL tla_entry *entries,
                                            const TLA_LOCAL tla_entry *factors, const int step) {
    TLA_OVERLAPPED
    for (int k = 0; k < pairs; k++) sum = tla_fma(entries[k * TLA_BOARD_PITCH], -tla_conj(factors[k * step]), sum);
    return sum;
}

// Posts this work-item's entry of the vector that the next reflector clears beyond its `head`.
TLA_INLINE void TLA(post_tail)(const TLA(small_reduction) *r, int head, tla_entry x) {
    if (r->own == head) r->board->head = x;
    if (r->own < r->a.cols) r->board->tail[r->own] = r->own > head ? x : 0;
    tla_sync();
}

// That reflector. Its v' goes to `vector`, and v into the matrix's row or column j. No sync.
TLA_INLINE TLA_P(reflector)
    TLA(reflect_tail)(const TLA(small_reduction) *r, int head, TLA_LOCAL tla_entry *vector, int j, bool in_row) {
    const tla_real squares = TLA_P(real_part)(TLA_L(lone_dot)(r->board->tail, r->board->tail, r->first, r->a.cols));
    const TLA_P(reflector) h = TLA(plain_reflector)(r->board->head, squares, false);
    if (r->own < r->a.cols) {
        const tla_entry entry = r->own == head ? TLA_P(one)() : tla_mul(r->board->tail[r->own], h.ratio);
        vector[r->own] = entry;
        if (r->own > j && r->own < r->a.rows)
            *(in_row ? tla_at(r->a, j, r->own) : tla_at(r->a, r->own, j)) = tla_conj(entry);
    }
    return h;
}

// As advance_column. It posts the next column as the tail, and returns this work-item's entry of `sums`.
TLA_INLINE tla_entry TLA(advance_small)(const TLA(small_reduction) *r, int next, int pairs, tla_entry tau) {
    TLA_LOCAL TLA(reduction_board) *board = r->board;
    const int own = r->own;
    const bool has_row = own >= next && own < r->a.rows;
    const bool has_column = own > next && own < r->a.cols;
    const TLA_LOCAL tla_entry *v = board->right[pairs];
    tla_entry x = 0, column = 0, sum = 0;
    if (has_row) {
        column = tla_conj(*tla_at(r->a, own, next));
        x = tla_conj(TLA(lone_dot)(tla_at(r->a, own, 0), v, r->first, r->a.cols));
    }
    if (own < pairs) board->overlaps[own] = TLA_L(lone_dot)(board->right[own], v, r->first, r->a.cols);
    tla_sync();
    if (has_row) {
        x = tla_mul(tau, x + TLA(correct_for_pairs)(0, pairs, board->left[0] + own, board->overlaps, 1));
        column += TLA(correct_for_pairs)(0, pairs, board->left[0] + own, board->right[0] + next, TLA_BOARD_PITCH);
        column = TLA_P(add_scaled)(-1, x, column);
    }
    if (own < r->a.cols) board->left[pairs][own] = x;
    TLA(post_tail)(r, next, column);
    if (has_column) sum = TLA(own_column_times_tail)(r);
    if (own <= pairs) board->overlaps[own] = TLA_L(lone_dot)(board->left[own], board->tail, r->first, r->a.cols);
    tla_sync();
    return has_column ? TLA(correct_for_pairs)(sum, pairs + 1, board->right[0] + own, board->overlaps, 1) : 0;
}

// Applies the panel's pairs to the rest of the matrix.
TLA_INLINE void TLA(update_small)(const TLA(small_reduction) *r, int next) {
    if (r->own >= next && r->own < r->a.rows) {
        tla_entry right[TLA_PANEL_PAIRS];
        TLA_UNROLL
        for (int k = 0; k < TLA_PANEL_PAIRS; k++) right[k] = r->board->right[k][r->own];
        TLA_ROLLED
        for (int top = next; top < r->a.rows; top += TLA_QR_RUN) {
            tla_entry entries[TLA_QR_RUN];
            TLA(load_run)(tla_at(r->a, top, r->own), r->a.stride, r->a.rows - top, entries);
            TLA_UNROLL
            for (int k = 0; k < TLA_PANEL_PAIRS; k++) {
                TLA_UNROLL
                for (int i = 0; i < TLA_QR_RUN; i += 2) {
                    const TLA_P(pair) left = *(const TLA_LOCAL TLA_P(pair) *)(r->board->left[k] + top + i);
                    entries[i] = tla_fma(tla_conj(left.first), -right[k], entries[i]);
                    entries[i + 1] = tla_fma(tla_conj(left.second), -right[k], entries[i + 1]);
                }
            }
            TLA_UNROLL
            for (int i = 0; i < TLA_QR_RUN; i++)
                if (top + i < r->a.rows) *tla_at(r->a, top + i, r->own) = entries[i];
        }
    }
    tla_sync();
}

// As reflect_both_ways, for the posted column.
TLA_INLINE tla_entry TLA(reflect_small)(const TLA(small_reduction) *r, const TLA(bidiagonal) *b, int j, int pairs,
                                        tla_entry sum) {
    TLA_LOCAL TLA(reduction_board) *board = r->board;
    const int own = r->own;
    const bool has_column = own > j && own < r->a.cols;
    tla_entry row = has_column ? *tla_at(r->a, j, own) : 0, change = 0;
    const TLA_P(reflector) h = TLA(reflect_tail)(r, j, board->left[pairs], j, false);
    if (has_column) {
        row = TLA(correct_for_pairs)(row, pairs, board->right[0] + own, board->left[0] + j, TLA_BOARD_PITCH);
        change = tla_mul(h.tau, tla_fma(h.ratio, sum, row));
        row = TLA_P(add_scaled)(-1, change, row);
    }
    tla_sync();
    if (own < r->a.cols) board->right[pairs][own] = change;
    TLA(post_tail)(r, j + 1, row);
    const TLA_P(reflector) g = TLA(reflect_tail)(r, j + 1, board->right[pairs + 1], j, true);
    if (own == 0) TLA(record_reflectors)(b, j, h, g);
    tla_sync();
    return g.tau;
}

TLA_FUNCTION void TLA(bidiagonalize_small)(tla_team team, const TLA(bidiagonal) *b) {
    TLA(small_reduction) r = {b->a, (TLA_LOCAL TLA(reduction_board) *)TLA_P(take)(&team, 0), team.rank, 0};
    const int n = b->n;
    if (r.own < r.a.cols) r.board->right[0][r.own] = 0;
    tla_sync();
    tla_entry tau = 0;
    int j = 0, pairs = 0;
    TLA_ROLLED
    do {
        r.first = j - j % TLA_DOT_LANES;
        const tla_entry sum = TLA(advance_small)(&r, j, pairs, tau);
        TLA_WHEN (pairs + 1 == TLA_PANEL_PAIRS) TLA(update_small)(&r, j);
        pairs = 2 * (j % TLA_SMALL_PANEL);
        TLA_WHEN (j + 1 < n) tau = TLA(reflect_small)(&r, b, j, pairs, sum);
        pairs++;
    } while (++j < n);
    if (r.own == 0) TLA(record_corner)(b, r.board->head);
    tla_sync();
}

TLA_INLINE void TLA(make_bidiagonal)(tla_team team, const TLA(bidiagonal) *b) {
    const bool is_small = !b->graded && b->a.cols <= tla_min(team.size, TLA_SMALL_REDUCTION) &&
                          (int)sizeof(TLA(reduction_board)) <= team.scratch_bytes;
    TLA_WHEN (is_small) TLA(bidiagonalize_small)(team, b);
    TLA_WHEN (!is_small) TLA(bidiagonalize)(team, b);
}

#else

// A matrix in local memory has no such waits.
TLA_INLINE void TLA(make_bidiagonal)(tla_team team, const TLA(bidiagonal) *b) { TLA(bidiagonalize)(team, b); }

#endif
