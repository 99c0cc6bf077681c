// A GPU's reduction of a small matrix, with the arithmetic of reduction.h. There, each column is a long sequence of
// short loops that wait for memory and for each other.
//
// Here work-item i has entry i of every vector, and sums a whole dot product alone. The panel's pairs lie in local
// memory. The matrix stays where it is, beside a transposed copy, so that its products from both sides read along rows.

#define TLA_SMALL_REDUCTION 64                      // the most columns
#define TLA_PANEL_PAIRS (2 * TLA_BIDIAGONAL_PANEL)  // (u, y) and (x, v) for each column

typedef struct {
    tla_entry left[TLA_PANEL_PAIRS][TLA_SMALL_REDUCTION + 1];  // the pitch is odd, against bank conflicts
    tla_entry right[TLA_PANEL_PAIRS][TLA_SMALL_REDUCTION + 1];
    tla_entry tail[TLA_SMALL_REDUCTION];  // what the next reflector clears
    tla_entry head, overlaps[TLA_PANEL_PAIRS];
} TLA(reduction_board);

// A work-item's view of the reduction.
typedef struct {
    tla_matrix a, transposed;
    TLA_LOCAL TLA(reduction_board) *board;
    int own;
    int first;  // as in reduction.h: the vectors are zero before this column
} TLA(small_reduction);

TLA_INLINE tla_entry TLA(dot_of_posted)(const TLA(small_reduction) *r, const TLA_LOCAL tla_entry *x,
                                        const TLA_LOCAL tla_entry *y) {
    tla_entry chains[TLA_DOT_LANES] = {0};
    TLA_ROLLED
    for (int col = r->first; col < r->a.cols; col += TLA_DOT_LANES) {
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_LANES; i++) chains[i] = tla_fma(x[col + i], y[col + i], chains[i]);
    }
    TLA(fold)(chains, TLA_DOT_LANES);
    return chains[0];
}

// The product of this work-item's row with v.
TLA_INLINE tla_entry TLA(own_row_times)(const TLA(small_reduction) *r, const TLA_LOCAL tla_entry *v) {
    const TLA_SPACE tla_entry *entry = tla_at(r->transposed, r->first, r->own);
    tla_entry chains[TLA_DOT_LANES] = {0};
    TLA_ROLLED
    for (int col = r->first; col < r->a.cols; col += TLA_DOT_LANES) {
        TLA_UNROLL
        for (int i = 0; i < TLA_DOT_LANES; i++, entry += r->transposed.stride)
            chains[i] = tla_fma(*entry, v[col + i], chains[i]);
    }
    TLA(fold)(chains, TLA_DOT_LANES);
    return chains[0];
}

// The product of the board's tail with this work-item's column. The terms of the rows above `next` are zeros at the
// start of the sum, and those past the last row are 0 times -0, so neither changes it.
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
        for (int i = 0; i < TLA_DOT_LANES; i++) sum = tla_fma(entries[i], r->board->tail[top + i], sum);
    }
    return sum;
}

// Subtracts from `sum` so many pairs' entries, from `entries` down, times factors that are `step` apart.
TLA_INLINE tla_entry TLA(correct_for_pairs)(tla_entry sum, int pairs, const TLA_LOCAL tla_entry *entries,
                                            const TLA_LOCAL tla_entry *factors, const int step) {
    TLA_OVERLAPPED
    for (int k = 0; k < pairs; k++) sum = tla_fma(entries[k * (TLA_SMALL_REDUCTION + 1)], -factors[k * step], sum);
    return sum;
}

// Posts this work-item's entry of the vector that the next reflector clears beyond its `head`.
TLA_INLINE void TLA(post_tail)(const TLA(small_reduction) *r, int head, tla_entry x) {
    if (r->own == head) r->board->head = x;
    if (r->own < r->a.cols) r->board->tail[r->own] = r->own > head ? x : 0;
    tla_sync();
}

// That reflector. Its v goes to `vector`, and into the matrix's row or column j. No sync.
TLA_INLINE TLA_P(reflector)
    TLA(reflect_tail)(const TLA(small_reduction) *r, int head, TLA_LOCAL tla_entry *vector, int j, bool in_row) {
    const tla_real squares = TLA_P(real_part)(TLA(dot_of_posted)(r, r->board->tail, r->board->tail));
    const TLA_P(reflector) h = TLA(plain_reflector)(r->board->head, squares, false);
    if (r->own < r->a.cols) {
        const tla_entry entry = r->own == head ? TLA_P(one)() : tla_mul(r->board->tail[r->own], h.ratio);
        vector[r->own] = entry;
        if (r->own > j && r->own < r->a.rows) *(in_row ? tla_at(r->a, j, r->own) : tla_at(r->a, r->own, j)) = entry;
    }
    return h;
}

// As advance_column. It posts the next column as the tail, and returns this work-item's entry of `sums`.
TLA_INLINE tla_entry TLA(advance_small)(const TLA(small_reduction) *r, int next, int pairs, tla_entry tau) {
    enum { tla_pitch = TLA_SMALL_REDUCTION + 1 };
    TLA_LOCAL TLA(reduction_board) *board = r->board;
    const int own = r->own;
    const bool has_row = own >= next && own < r->a.rows;
    const bool has_column = own > next && own < r->a.cols;
    const TLA_LOCAL tla_entry *v = board->right[pairs];
    tla_entry x = 0, column = 0, sum = 0;
    if (has_row) {
        column = *tla_at(r->transposed, next, own);
        x = TLA(own_row_times)(r, v);
    }
    if (own < pairs) board->overlaps[own] = TLA(dot_of_posted)(r, board->right[own], v);
    tla_sync();
    if (has_row) {
        x = tla_mul(tau, x + TLA(correct_for_pairs)(0, pairs, board->left[0] + own, board->overlaps, 1));
        column += TLA(correct_for_pairs)(0, pairs, board->left[0] + own, board->right[0] + next, tla_pitch);
        column = TLA_P(add_scaled)(-1, x, column);
    }
    if (own < r->a.cols) board->left[pairs][own] = x;
    TLA(post_tail)(r, next, column);
    if (has_column) sum = TLA(own_column_times_tail)(r);
    if (own <= pairs) board->overlaps[own] = TLA(dot_of_posted)(r, board->left[own], board->tail);
    tla_sync();
    return has_column ? TLA(correct_for_pairs)(sum, pairs + 1, board->right[0] + own, board->overlaps, 1) : 0;
}

// Applies the panel's pairs to the rest of both copies.
TLA_INLINE void TLA(update_small)(const TLA(small_reduction) *r, int next) {
    if (r->own >= next && r->own < r->a.rows) {
        tla_entry right[TLA_PANEL_PAIRS];
        TLA_UNROLL
        for (int k = 0; k < TLA_PANEL_PAIRS; k++) right[k] = r->board->right[k][r->own];
        TLA_ROLLED
        for (int top = next; top < r->a.rows; top += TLA_IN_FLIGHT) {
            tla_entry entries[TLA_IN_FLIGHT];
            TLA(load_run)(tla_at(r->a, top, r->own), r->a.stride, r->a.rows - top, entries);
            TLA_UNROLL
            for (int k = 0; k < TLA_PANEL_PAIRS; k++) {
                TLA_UNROLL
                for (int i = 0; i < TLA_IN_FLIGHT; i++)
                    entries[i] = tla_fma(-tla_conj(r->board->left[k][top + i]), right[k], entries[i]);
            }
            TLA_UNROLL
            for (int i = 0; i < TLA_IN_FLIGHT; i++)
                if (top + i < r->a.rows)
                    *tla_at(r->a, top + i, r->own) = *tla_at(r->transposed, r->own, top + i) = entries[i];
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
        row = TLA(correct_for_pairs)(row, pairs, board->right[0] + own, board->left[0] + j, TLA_SMALL_REDUCTION + 1);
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
    TLA(small_reduction) r = {b->a, b->spare, (TLA_LOCAL TLA(reduction_board) *)TLA_P(take)(&team, 0), team.rank, 0};
    const int n = b->n;
    if (r.own < r.a.cols) r.board->right[0][r.own] = 0;
    TLA(spell_out)(team, tla_formed(r.a, TLA_TRANSPOSED), r.transposed);
    tla_entry tau = 0;
    int j = 0, pairs = 0;
    TLA_ROLLED
    do {
        r.first = j - j % TLA_DOT_LANES;
        const tla_entry sum = TLA(advance_small)(&r, j, pairs, tau);
        TLA_WHEN (pairs + 1 == TLA_PANEL_PAIRS) TLA(update_small)(&r, j);
        pairs = 2 * (j % TLA_BIDIAGONAL_PANEL);
        TLA_WHEN (j + 1 < n) tau = TLA(reflect_small)(&r, b, j, pairs, sum);
        pairs++;
    } while (++j < n);
    if (r.own == 0) b->diagonal[n - 1] = TLA_P(real_part)(r.board->head);
    tla_sync();
}

TLA_INLINE void TLA(make_bidiagonal)(tla_team team, const TLA(bidiagonal) *b) {
    const bool is_small = !b->graded && b->a.cols <= tla_min(team.size, TLA_SMALL_REDUCTION) &&
                          (int)sizeof(TLA(reduction_board)) <= team.scratch_bytes;
    TLA_WHEN (is_small) TLA(bidiagonalize_small)(team, b);
    TLA_WHEN (!is_small) TLA(bidiagonalize)(team, b);
}
