// Keeps QR within the range of its reals. With a diagonal D of powers of two, AD = Q(RD) has the same reflectors as
// A = QR. So each column near an end of the range is balanced first, and its part of the result is scaled back.
//
// A column's largest magnitude stands for its scaling. Each profile's largest.h finds them:
//
//   find_largest(team, a, largest)  for at most TLA_BALANCED_COLS columns, into local memory

// Multiplies each column by its balancing, or takes that back.
TLA_FUNCTION void TLA(rescale_columns)(tla_team team, tla_matrix a, const TLA_LOCAL tla_real *largest, bool back) {
    const tla_spread s = tla_spread_over(team, a.cols, 1);
    for (int col = s.col; col < a.cols; col += s.col_step) {
        const TLA_P(scaling) scaling = TLA_P(balancing)(largest[col]);
        const tla_real factor = back ? scaling.up : scaling.down;
        if (factor == 1) continue;
        for (int row = s.row; row < a.rows; row += s.row_step)
            *tla_at(a, row, col) = tla_mul(*tla_at(a, row, col), factor);
    }
    tla_sync();
}

// The columns that are balanced together, from `first` on.
TLA_INLINE tla_matrix TLA(strip_from)(tla_matrix a, int first) {
    return TLA(columns_of)(a, first, tla_min(first + TLA_BALANCED_COLS, a.cols));
}

TLA_INLINE void TLA(balance_strip)(tla_team team, tla_matrix a, TLA_LOCAL tla_real *largest) {
    TLA(find_largest)(team, a, largest);
    TLA(rescale_columns)(team, a, largest, false);
}

// Balances any number of columns, and keeps their largest magnitudes.
TLA_FUNCTION void TLA(balance)(tla_team team, tla_matrix a, TLA_SPACE tla_real *largest) {
    TLA_LOCAL tla_real *found = TLA_P(take)(&team, tla_min(a.cols, TLA_BALANCED_COLS));
    for (int first = 0; first < a.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix strip = TLA(strip_from)(a, first);
        TLA(balance_strip)(team, strip, found);
        for (int col = tla_rank(team); col < strip.cols; col += tla_size(team)) largest[first + col] = found[col];
        tla_sync();
    }
}

// Scales a column of R back, down to its diagonal, for one work-item. Returns whether every entry survives.
TLA_INLINE bool TLA(restore_column)(tla_matrix column, tla_real largest) {
    const TLA_P(scaling) scaling = TLA_P(balancing)(largest);
    bool kept = true;
    if (scaling.down != 1) {
        TLA_ROLLED
        for (int row = 0; row < column.rows; row++) {
            kept &= TLA_P(survives)(*tla_at(column, row, 0), largest, scaling) != 0;
            *tla_at(column, row, 0) = tla_mul(*tla_at(column, row, 0), scaling.up);
        }
    }
    return kept;
}

// Scales R back. Returns its first column, from 1, that does not survive or whose diagonal entry is no divisor; or 0.
TLA_FUNCTION int TLA(restore_columns)(tla_team team, tla_matrix r, const TLA_SPACE tla_real *largest) {
    TLA_P(candidate) failure = {0, 0};
    for (int j = tla_rank(team); j < r.cols; j += tla_size(team)) {
        const bool kept = TLA(restore_column)(tla_block(r, 0, j, tla_min(j + 1, r.rows), 1), largest[j]);
        const bool sound = kept && (j >= r.rows || TLA_P(is_divisor)(*tla_at(r, j, j)));
        if (!sound && !failure.key) failure = TLA_MAKE(TLA_P(candidate)){1, j + 1};
    }
    return TLA_P(team_best)(team, failure).index;
}

// X = DX, which turns a solution for AD into one for A.
TLA_INLINE void TLA(rescale_rows)(tla_team team, tla_matrix x, const TLA_SPACE tla_real *largest) {
    for (int row = tla_rank(team); row < x.rows; row += tla_size(team)) {
        const tla_real factor = TLA_P(balancing)(largest[row]).down;
        if (factor == 1) continue;
        for (int col = 0; col < x.cols; col++) *tla_at(x, row, col) = tla_mul(*tla_at(x, row, col), factor);
    }
    tla_sync();
}
