// Entry-by-entry work that the routines share. Each profile's engine supplies one more:
//
//   fill(team, m, form, value)  sets the entries of a form's triangle, or all of them; TLA_UNIT spares the diagonal

// Copies unless the work is in place. After a barrier under an `if`, PoCL would compile the rest of the routine twice.
TLA_INLINE void TLA(bring)(tla_team team, tla_matrix from, tla_matrix to) {
    TLA(copy)(team, from, TLA(rows_of)(to, 0, from.data == to.data ? 0 : to.rows));
}

TLA_FUNCTION void TLA(accumulate)(tla_team team, tla_matrix from, tla_matrix to) {
    const tla_spread s = tla_spread_over(team, to.cols, 1);
    for (int row = s.row; row < to.rows; row += s.row_step)
        for (int col = s.col; col < to.cols; col += s.col_step) *tla_at(to, row, col) += *tla_at(from, row, col);
    tla_sync();
}

// A += scale * diag(d), where d is a column; without one, A += scale * I.
TLA_FUNCTION void TLA(diag_add)(tla_team team, tla_matrix a, tla_real scale, tla_matrix d) {
    for (int i = tla_rank(team); i < tla_min(a.rows, a.cols); i += tla_size(team))
        *tla_at(a, i, i) = tla_fma(scale, d.data ? *tla_at(d, i, 0) : 1, *tla_at(a, i, i));
    tla_sync();
}

// The first column, from 1, whose diagonal entry is no divisor (or, if asked, not positive); 0 if there is none.
TLA_FUNCTION int TLA(first_bad_diagonal)(tla_team team, tla_matrix a, bool positive) {
    TLA_P(candidate) bad = {0, 0};
    for (int i = tla_rank(team); i < a.cols; i += tla_size(team)) {
        const tla_real x = *tla_at(a, i, i);
        if (!bad.key && !(positive ? TLA_P(is_positive)(x) : TLA_P(is_divisor)(x)))
            bad = TLA_MAKE(TLA_P(candidate)){1, i + 1};
    }
    return TLA_P(team_best)(team, bad).index;
}

TLA_INLINE void TLA(report)(tla_team team, TLA_SPACE int *info, int value) {
    if (tla_rank(team) == 0) *info = value;
    tla_sync();
}

// The product of the diagonal, for one work-item.
TLA_INLINE TLA_P(long_product) TLA(diagonal_product)(tla_matrix a) {
    TLA_P(long_product) product = TLA_P(empty_product)();
    for (int i = 0; i < a.cols; i++) product = TLA_P(times)(product, *tla_at(a, i, i));
    return product;
}
