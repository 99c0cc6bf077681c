// Sorts a graded matrix's rows and columns by their largest entries. It keeps what the given order does for accuracy:
// each diagonal block is sorted by itself, or only turned.

typedef struct {
    TLA_SPACE int *rows, *cols;               // A's row and column at each place
    TLA_SPACE tla_real *row_keys, *col_keys;  // scratch, as are the next two
    TLA_SPACE int *reaches, *unreduced;
} TLA(arrangement);

// Of row and column i: their negated exponents, the last index that they reach, and whether they need a reflector.
TLA_INLINE void TLA(survey_lines)(const TLA(arrangement) *p, tla_matrix a, bool symmetric, int i) {
    tla_real row_size = 0, col_size = 0;
    int row_reach = i, col_reach = i;
    TLA_ROLLED
    for (int j = 0; j < a.rows; j++) {
        const tla_real across = *tla_at(a, i, j), down = *tla_at(a, j, i);
        row_size = TLA_P(outweigh)(row_size, across);
        col_size = TLA_P(outweigh)(col_size, down);
        if (across != 0) row_reach = tla_max(row_reach, j);
        if (down != 0) col_reach = tla_max(col_reach, j);
    }
    p->row_keys[i] = (tla_real)-TLA_P(clamp)(TLA_P(true_exponent)(row_size), TLA_MAX_N / 2 - 1);
    p->col_keys[i] = (tla_real)-TLA_P(clamp)(TLA_P(true_exponent)(col_size), TLA_MAX_N / 2 - 1);
    p->reaches[i] = tla_max(row_reach, col_reach);
    p->unreduced[i] = row_reach > i + 1 || col_reach > i + symmetric;
}

// How far row and column i together are below 1, in powers of two.
TLA_INLINE int TLA(depth_of)(const TLA(arrangement) *p, int i) { return (int)(p->row_keys[i] + p->col_keys[i]); }

// A block that needs no reflector keeps its order. A band that is heaviest at an end starts from there, since its
// reflectors then meet other heavy lines as late as can be. Returns 1 or -1 for those two ways through the block, and 0
// to sort it.
TLA_INLINE int TLA(own_direction)(const TLA(arrangement) *p, int first, int last) {
    int shallowest = TLA(depth_of)(p, first), unreduced = 0;
    for (int i = first; i <= last; i++) {
        shallowest = tla_min(shallowest, TLA(depth_of)(p, i));
        unreduced |= p->unreduced[i];
    }
    const int heavy = shallowest + 2 * TLA_GRADING_BITS;
    if (!unreduced) return 1;
    if (p->reaches[first] == last) return 0;
    return TLA(depth_of)(p, first) < heavy ? 1 : TLA(depth_of)(p, last) < heavy ? -1 : 0;
}

// For one work-item. It puts each block's keys above those of the block before.
TLA_INLINE void TLA(separate_blocks)(const TLA(arrangement) *p, int n) {
    int first = 0, reach = 0;
    for (int last = 0; last < n; last++) {
        reach = tla_max(reach, p->reaches[last]);
        if (reach > last) continue;
        const int direction = TLA(own_direction)(p, first, last);
        const tla_real base = (tla_real)(first * TLA_MAX_N);
        for (; first <= last; first++) {
            const tla_real place = (tla_real)(direction > 0 ? 0 : last - first);
            p->row_keys[first] = base + (direction ? place : p->row_keys[first]);
            p->col_keys[first] = base + (direction ? place : p->col_keys[first]);
        }
    }
}

// Writes the sorted a to `to`, and changes a. If a is symmetric, the orders of rows and columns are the same.
TLA_FUNCTION void TLA(arrange)(tla_team team, const TLA(arrangement) *p, tla_matrix a, bool symmetric, tla_matrix to) {
    const int n = a.rows;
    TLA(detach_penalties)(team, a, p->unreduced);
    for (int i = tla_rank(team); i < n; i += tla_size(team)) TLA(survey_lines)(p, a, symmetric, i);
    tla_sync();
    if (tla_rank(team) == 0) TLA(separate_blocks)(p, n);
    tla_sync();
    TLA(sort_indices)(team, p->row_keys, n, p->rows);
    TLA(sort_indices)(team, p->col_keys, n, p->cols);
    const tla_spread s = tla_spread_over(team, n, 1);
    for (int i = s.row; i < n; i += s.row_step)
        for (int j = s.col; j < n; j += s.col_step) *tla_at(to, i, j) = *tla_at(a, p->rows[i], p->cols[j]);
    tla_sync();
}

// Puts the components of vectors back in A's order.
TLA_FUNCTION void TLA(undo_arrangement)(tla_team team, tla_matrix from, const TLA_SPACE int *order, tla_matrix to) {
    const tla_spread s = tla_spread_over(team, to.cols, TLA_WIDTH);
    for (int row = s.row; row < to.rows; row += s.row_step)
        for (int col = s.col; col < to.cols; col += s.col_step) {
            const tla_vector x = tla_load_lanes(tla_at(from, row, col), 0, to.cols - col);
            tla_store_lanes(tla_at(to, order[row], col), 0, to.cols - col, x);
        }
    tla_sync();
}
