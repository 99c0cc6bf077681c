// The polar decomposition from the SVD: R = UV' and H = V diag(s) V'. The nearest rotation to a matrix whose R is a
// reflection has the last singular value negated, and the last column of U.

// Whether the determinant of r is negative. f is scratch.
TLA_INLINE bool TLA(is_mirrored)(tla_team team, tla_matrix r, TLA(lu) f) {
    TLA(copy)(team, r, f.a);
    TLA(lu_columns)(team, f, 0, f.a.cols);
    bool negative = false;
    for (int j = 0; j < f.a.cols; j++) negative ^= (f.piv[j] != j) ^ (*tla_at(f.a, j, j) < 0);
    return negative;
}

TLA_FUNCTION void TLA(polar)(tla_team team, tla_matrix a, tla_matrix r, tla_matrix h, TLA_SPACE tla_real *work,
                             TLA_SPACE int *info, bool proper) {
    const int n = a.rows, last = tla_max(n - 1, 0);
    const tla_matrix u = TLA(carve)(&work, n, n), v = TLA(carve)(&work, n, n), s = TLA(carve)(&work, n, 1);
    TLA_SPACE int *piv = (TLA_SPACE int *)TLA(carve)(&work, 1, n + 1).data;
    const tla_real unit =
        TLA(svd)(team, a, TLA_RELATIVE_VALUES | TLA_SMALL_VALUES, s, u, v, work, info, TLA_INNER_SVD(n));
    TLA(product)(team, r, tla_plain(u), tla_formed(v, TLA_TRANSPOSED), TLA_SET);

    const tla_matrix spare = TLA(view)(work, n, n);
    const TLA(lu) f = {TLA(only_if)(proper, spare), piv, 0};
    const int mirrored = TLA(is_mirrored)(team, r, f) ? n : 0;
    const tla_spread each = tla_spread_over(team, n, 1);
    for (int row = each.row; row < mirrored; row += each.row_step)
        for (int col = each.col; col < n; col += each.col_step)
            *tla_at(r, row, col) =
                tla_fma(-*tla_at(u, row, last) - *tla_at(u, row, last), *tla_at(v, col, last), *tla_at(r, row, col));
    if (tla_rank(team) == 0 && mirrored) s.data[last] = -s.data[last];
    tla_sync();

    const tla_matrix stretched = TLA(only_if)(h.data != 0, u), lower = TLA(only_if)(h.data != 0, spare);
    TLA(copy)(team, v, stretched);
    TLA(scale_columns)(team, stretched, s.data);
    TLA(product)(team, lower, tla_plain(stretched), tla_formed(TLA(only_if)(h.data != 0, v), TLA_TRANSPOSED),
                 TLA_SET | TLA_LOWER);
    for (int row = each.row; row < lower.rows; row += each.row_step)
        for (int col = each.col; col < n; col += each.col_step)
            *tla_at(h, row, col) = tla_mul(*tla_at(lower, tla_max(row, col), tla_min(row, col)), unit);
    tla_sync();
}
