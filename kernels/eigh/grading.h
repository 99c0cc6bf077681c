// A matrix is *graded* if some of its rows or columns are far smaller than others, as with mixed units or penalties.
// Its small eigenvalues or singular values are then usually well determined, but divide and conquer would lose them,
// since its errors are relative to the largest. So such a matrix
//
//   1. is sorted, the largest rows and columns first, which keeps reflectors from adding those to small ones;
//   2. is scaled far above 1, and has no entry counted as negligible in its reduction;
//   3. goes through the QR iteration, whose tests are relative to an entry's neighbours.

#define TLA_GRADING_BITS 4
#define TLA_GRADING (1 << TLA_GRADING_BITS)  // the largest entry over that of a line that counts as small
#define TLA_GRADED_LIFT (TLA_BIAS / 2 - 24)  // the largest entry's exponent, at which no sum of squares overflows

// Brings a matrix's largest magnitude to where its reduction needs it.
TLA_INLINE TLA_P(scaling) TLA(reduction_scaling)(tla_real largest, bool graded) {
    return TLA_P(scaling_for)(TLA_P(as_bits)(largest) -
                              ((TLA_RP(bits))(graded ? TLA_GRADED_LIFT : 0) << TLA_FRACTION_BITS));
}

// The larger of `size` and the magnitudes of some entries, as far as they show that their line is not small.
TLA_INLINE tla_real TLA(line_size)(tla_real size, const TLA_SPACE tla_entry *x, tla_long step, int count,
                                   tla_real largest) {
    TLA_ROLLED
    for (int i = 0; i < count && tla_rmul(size, TLA_GRADING) < largest; i++) size = TLA_P(outweigh)(size, x[i * step]);
    return size;
}

TLA_INLINE bool TLA(is_small)(tla_real size, tla_real largest) {
    return size > 0 && tla_rmul(size, TLA_GRADING) < largest;
}

// Among a's rows, or its columns.
TLA_FUNCTION bool TLA(has_small_line)(tla_team team, tla_matrix a, bool rows, tla_real largest) {
    const int lines = rows ? a.rows : a.cols, length = rows ? a.cols : a.rows;
    const tla_long across = rows ? a.stride : 1, along = rows ? 1 : a.stride;
    bool found = false;
    for (int i = tla_rank(team); i < lines && !found; i += tla_size(team))
        found = TLA(is_small)(TLA(line_size)(0, a.data + i * across, along, length, largest), largest);
    return TLA_P(team_any)(team, found);
}

// The same from the upper triangle of a symmetric matrix, whose diagonal takes a row's scale twice.
TLA_INLINE bool TLA(has_small_row)(tla_team team, tla_matrix a, tla_real largest) {
    bool found = false;
    for (int i = tla_rank(team); i < a.rows && !found; i += tla_size(team)) {
        tla_real size = tla_rmul(TLA_P(size)(*tla_at(a, i, i)), TLA_GRADING);
        size = TLA(line_size)(size, tla_at(a, i, i), 1, a.cols - i, largest);
        found = TLA(is_small)(TLA(line_size)(size, tla_at(a, 0, i), a.stride, i, largest), largest);
    }
    return TLA_P(team_any)(team, found);
}

// The reflector for entries whose squares may underflow. They stay lifted if the head is as faint as they are.
TLA_FUNCTION TLA_P(reflector) TLA(faint_reflector)(tla_team team, tla_entry head, tla_matrix x) {
    const int lift = 3 * (TLA_BIAS + 1) / 4 - 4;
    const int kept = TLA_P(exponent)(TLA_P(size)(head)) < -TLA_BIAS / 4 ? lift : 0;
    const tla_real back = TLA_P(power_of_two)(kept - lift);
    TLA(rescale)(team, x, TLA_P(power_of_two)(lift));
    const tla_real squares = TLA_P(real_part)(TLA(dot)(team, x.data, x.data, 0, x.cols));
    TLA(rescale)(team, x, back);
    const TLA_P(scaling) scaling = {TLA_P(power_of_two)(kept), TLA_P(power_of_two)(-kept)};
    return TLA_P(reflector_for)(head, squares > 0, scaling, tla_rmul(tla_rmul(squares, back), back));
}

// Unless the matrix is graded it is scaled near 1, so squares that could underflow are negligible, and so is their x.
TLA_INLINE TLA_P(reflector) TLA(plain_reflector)(tla_entry head, tla_real squares, bool graded) {
    const tla_real tiny = tla_rmul(TLA_EPSILON, TLA_EPSILON);
    return TLA_P(unscaled_reflector)(head, squares, graded ? 0 : tla_rmul(tiny, tiny));
}

// The reflector that clears x, from `first` to `end`, beside its head. Its v is ratio * x as this leaves it.
TLA_INLINE TLA_P(reflector)
    TLA(reflector_beside)(tla_team team, tla_entry head, TLA_SPACE tla_entry *x, int first, int end, bool graded) {
    const tla_real squares = TLA_P(real_part)(TLA(dot)(team, x, x, first, end));
    TLA_P(reflector) h = TLA(plain_reflector)(head, squares, graded);
    TLA_WHEN (graded && TLA_P(exponent)(squares) < -TLA_BIAS / 2)
        h = TLA(faint_reflector)(team, head, TLA(view)(x + first, 1, end - first));
    return h;
}

// A huge entry on the diagonal, as a boundary condition's penalty, *pins* its row and column: without their other
// entries, no value or vector changes by more than rounding. Dropping those keeps reflectors from mixing the penalty
// with the rest, however many there are.

#define TLA_PINNING (8 * TLA_EPSILON)

// Each entry must be negligible beside the penalty, and its elimination beside the other diagonal entry. A line that
// is bidiagonal needs no reflector, and the QR iteration's own tests are finer.
TLA_INLINE bool TLA(is_pinned)(tla_matrix a, int i) {
    const tla_real penalty = tla_abs(*tla_at(a, i, i));
    bool negligible = penalty > 0, bidiagonal = true;
    TLA_ROLLED
    for (int j = 0; j < a.rows && negligible; j++) {
        const tla_entry across = *tla_at(a, i, j), down = *tla_at(a, j, i);
        if (j == i) continue;
        const tla_real size = TLA_P(outweigh)(tla_abs(across), down), share = size / penalty;
        negligible = share <= TLA_PINNING && tla_rmul(share, size) <= tla_rmul(TLA_PINNING, tla_abs(*tla_at(a, j, j)));
        if (j != i + 1 && TLA_P(is_nonzero)(across)) bidiagonal = false;
        if (j != i - 1 && TLA_P(is_nonzero)(down)) bidiagonal = false;
    }
    return negligible && !bidiagonal;
}

// `pinned` is scratch.
TLA_INLINE void TLA(detach_penalties)(tla_team team, tla_matrix a, TLA_SPACE int *pinned) {
    for (int i = tla_rank(team); i < a.rows; i += tla_size(team)) pinned[i] = TLA(is_pinned)(a, i);
    tla_sync();
    const tla_spread s = tla_spread_over(team, a.rows, 1);
    for (int i = s.row; i < a.rows; i += s.row_step)
        for (int j = s.col; j < a.rows; j += s.col_step)
            if (i != j && (pinned[i] || pinned[j])) *tla_at(a, i, j) = 0;
    tla_sync();
}

// Sorts a graded matrix's rows and columns by their largest entries. It keeps what the given order does for accuracy:
// each diagonal block is sorted by itself, or only reversed.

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
        const tla_entry across = *tla_at(a, i, j), down = *tla_at(a, j, i);
        row_size = TLA_P(outweigh)(row_size, across);
        col_size = TLA_P(outweigh)(col_size, down);
        if (TLA_P(is_nonzero)(across)) row_reach = tla_max(row_reach, j);
        if (TLA_P(is_nonzero)(down)) col_reach = tla_max(col_reach, j);
    }
    p->row_keys[i] = (tla_real)-TLA_P(clamp)(TLA_P(true_exponent)(row_size), TLA_MAX_N / 2 - 1);
    p->col_keys[i] = (tla_real)-TLA_P(clamp)(TLA_P(true_exponent)(col_size), TLA_MAX_N / 2 - 1);
    p->reaches[i] = tla_max(row_reach, col_reach);
    p->unreduced[i] = row_reach > i + 1 || col_reach > (symmetric ? i + 1 : i);
}

// How far row and column i together are below 1, in powers of two.
TLA_INLINE int TLA(depth_of)(const TLA(arrangement) *p, int i) { return (int)(p->row_keys[i] + p->col_keys[i]); }

// A block that needs no reflector keeps its order. A banded one that is heaviest at an end starts from there, since its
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
    TLA_R(sort_indices)(team, p->row_keys, n, p->rows);
    TLA_R(sort_indices)(team, p->col_keys, n, p->cols);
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
