// The shortest X that minimises |AX - B|, where singular values up to a cutoff count as zero.
//
//   1. Scale and factor A = QT, or a wide one as T'Q'. Scale B's columns.
//   2. If T's inverse shows that no singular value is near the cutoff, substitute. Most matrices end here, at little
//      more than the cost of QR.
//   3. If pivoted QR leaves a remainder that is both rounding error and below the cutoff, and the rest is as clear of
//      that, solve with a complete orthogonal factorisation.
//   4. Otherwise solve with the SVD of T.
//
// Q' is applied to a tall matrix's B before that, and Q to a wide one's solution after it.

#define TLA_INVERSE_STRIP 64  // columns of a triangle's inverse that are found together, down to their diagonal

// `inverse` is scratch. A small diagonal entry spares finding it.
TLA_FUNCTION bool TLA(is_clear_of_cutoff)(tla_team team, tla_matrix t, tla_real cutoff, tla_matrix inverse) {
    const tla_real norm = TLA(norm)(team, tla_plain(t), TLA_NORM_FROBENIUS);
    bool is_small = false;
    for (int j = tla_rank(team); j < t.cols; j += tla_size(team))
        is_small |= TLA_P(size)(*tla_at(t, j, j)) < tla_rmul(norm, cutoff);
    bool is_clear = false;
    TLA_WHEN (!TLA_P(team_any)(team, is_small)) {
        TLA(make_identity)(team, inverse);
        for (int first = 0; first < t.cols; first += TLA_INVERSE_STRIP) {
            const int end = tla_min(first + TLA_INVERSE_STRIP, t.cols);
            TLA(substitute)(team, tla_block(t, 0, 0, end, end), TLA_UPPER,
                            tla_block(inverse, 0, first, end, end - first));
        }
        is_clear = TLA_P(has_full_rank)(norm, TLA(norm)(team, tla_plain(inverse), TLA_NORM_FROBENIUS), cutoff) != 0;
    }
    return is_clear;
}

// Step 3: TP = QR, and the transpose of R's first `rank` rows is ZL. Then y = T^+ y is PZ L^-T Q'y. Returns the rank,
// or -1 if that is in doubt, and y is then as it was. Where lanes of any rank must keep pace, L is filled up to T's
// size.
TLA_FUNCTION int TLA(complete_solve)(tla_team team, tla_operand t, tla_real cutoff, tla_real noise, tla_matrix y,
                                     TLA_SPACE tla_entry *work) {
    const int r = t.rows;
    const tla_matrix pivoted = TLA(carve)(&work, r, r), w = TLA(carve)(&work, r, r), taus = TLA(carve)(&work, 2, r);
    const tla_matrix z = TLA(carve)(&work, r, y.cols);
    TLA_SPACE int *order = (TLA_SPACE int *)TLA(carve)(&work, 1, r + 1).data;
    const TLA(qr) q = {pivoted, taus.data, work, order + r};
    TLA(spell_out)(team, t, pivoted);
    TLA(qr_pivoted)(team, q, order, pivoted);
    TLA(spell_out)(team, tla_formed(pivoted, TLA_UPPER | TLA_ADJOINT), w);
    const tla_real limit = tla_rmul(TLA(norm)(team, tla_plain(TLA(columns_of)(w, 0, 1)), TLA_NORM_FROBENIUS), noise);
    int rank = 0;
    while (rank < r && TLA_P(size)(*tla_at(pivoted, rank, rank)) > limit) rank++;
    const tla_matrix remainder = TLA(columns_of)(w, rank, r);
    bool is_clear = TLA(norm)(team, tla_plain(remainder), TLA_NORM_FROBENIUS) <= limit && rank > 0 && rank < r;

    const int size = r <= TLA_LANE_MAX_N ? r : rank;
    const TLA(qr) of_rows = {TLA(columns_of)(w, 0, size), tla_at(taus, 1, 0), 0, 0};
    const tla_matrix l = TLA(carve)(&work, size, size);
    TLA_WHEN (is_clear) {
        TLA(fill)(team, remainder, 0, 0);
        TLA(qr_columns)(team, of_rows, 0, size);
        TLA(spell_out)(team, tla_formed(TLA(rows_of)(of_rows.a, 0, size), TLA_UPPER), l);
        for (int j = rank + tla_rank(team); j < size; j += tla_size(team)) *tla_at(l, j, j) = *l.data;
        tla_sync();
        is_clear = TLA(is_clear_of_cutoff)(team, l, cutoff, TLA(view)(work, size, size));
    }
    TLA_WHEN (is_clear) {
        TLA(copy)(team, y, z);
        TLA(times_q)(team, q, true, false, z);
        TLA(fill)(team, TLA(rows_of)(z, rank, r), 0, 0);
        TLA(substitute)(team, l, TLA_UPPER | TLA_ADJOINT, TLA(rows_of)(z, 0, size));
        TLA(times_q)(team, of_rows, false, false, z);
        TLA(undo_arrangement)(team, z, order, y);
    }
    return is_clear ? rank : -1;
}

// y = T^+ y, where T is t or its adjoint. Returns the rank.
TLA_INLINE int TLA(truncated_solve)(tla_team team, tla_matrix t, bool transposed, tla_real cutoff, tla_matrix y,
                                    TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    const int r = t.rows;
    const tla_matrix u = TLA(carve)(&work, r, r), v = TLA(carve)(&work, r, r);
    const tla_real_matrix s = TLA(carve_reals)(&work, r, 1);
    const tla_matrix z = TLA(carve)(&work, r, y.cols);
    TLA(svd)(team, t, 0, s, u, v, work, info, TLA_INNER_SVD(r));
    int rank = 0;
    while (rank < r && s.data[rank] > tla_rmul(s.data[0], cutoff)) rank++;
    TLA(product)(team, z, tla_formed(transposed ? v : u, TLA_ADJOINT), tla_plain(y), TLA_SET);
    const tla_spread each = tla_spread_over(team, z.cols, 1);
    for (int row = each.row; row < r; row += each.row_step)
        for (int col = each.col; col < z.cols; col += each.col_step)
            *tla_at(z, row, col) = row < rank ? TLA_P(divide_by_real)(*tla_at(z, row, col), s.data[row]) : 0;
    tla_sync();
    TLA(product)(team, y, tla_plain(transposed ? u : v), tla_plain(z), TLA_SET);
    return rank;
}

// Steps 2 to 4, for the scaled T of an m x n matrix. Returns the rank, and sets `info` if the SVD does not converge.
TLA_INLINE int TLA(shortest_solve)(tla_team team, int m, int n, tla_matrix t, tla_real given_cutoff, tla_matrix y,
                                   TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    const int r = t.rows, form = m < n ? TLA_UPPER | TLA_ADJOINT : TLA_UPPER;
    const tla_real cutoff = TLA_P(cutoff_for)(m, n, given_cutoff);
    int rank = TLA(is_clear_of_cutoff)(team, t, cutoff, TLA(view)(work, r, r)) ? r : -1;
    TLA(report)(team, info, 0);
    TLA_WHEN (rank == r) TLA(substitute)(team, t, form, y);
    TLA_WHEN (rank < 0 && r >= TLA_COMPLETE_FROM)
        rank = TLA(complete_solve)(team, tla_formed(t, form), cutoff, TLA_P(noise_for)(m, n, cutoff), y, work);
    TLA_WHEN (rank < 0) rank = TLA(truncated_solve)(team, t, m < n, cutoff, y, work, info);
    return rank;
}

// X becomes Y in the units of A and B, or zero if it has `failed`. No sync.
TLA_INLINE void TLA(deliver_shortest)(tla_team team, tla_matrix y, tla_real unit, const TLA_SPACE tla_real *of_sides,
                                      bool failed, tla_matrix x) {
    const tla_spread each = tla_spread_over(team, x.cols, 1);
    for (int row = each.row; row < x.rows; row += each.row_step)
        for (int col = each.col; col < x.cols; col += each.col_step) {
            const TLA_RP(bits) exponent = TLA_P(exponent)(of_sides[col]) - TLA_P(exponent)(unit);
            *tla_at(x, row, col) = failed ? 0 : TLA_P(shifted)(*tla_at(y, row, col), exponent);
        }
}

TLA_FUNCTION void TLA(lstsq_min_norm)(tla_team team, tla_matrix a, tla_matrix b, tla_real cutoff, tla_matrix x,
                                      TLA_SPACE int *rank, TLA_SPACE tla_entry *work, TLA_SPACE int *info) {
    const int m = a.rows, n = a.cols, k = b.cols, r = tla_min(m, n);
    const bool wide = m < n;
    const TLA(tall_copy) tall = TLA(load_tall)(team, a, &work);
    const tla_matrix t = TLA(carve)(&work, r, r), y = TLA(carve)(&work, tla_max(m, n), k), top = TLA(rows_of)(y, 0, r);
    TLA_SPACE tla_real *of_sides = TLA(carve_reals)(&work, 1, k).data;
    for (int j = tla_rank(team); j < r; j += tla_size(team))
        tall.scales[j] = TLA_P(ratio_of_scales)(tall.scales[j], tall.unit);
    TLA(qr_columns)(team, tall.f, 0, r);
    TLA(spell_out)(team, tla_formed(TLA(rows_of)(tall.f.a, 0, r), TLA_UPPER), t);
    TLA(scale_columns)(team, t, tall.scales);
    TLA(spell_out)(team, tla_plain(b), y);
    TLA(normalize_columns)(team, TLA(rows_of)(y, 0, m), of_sides);
    TLA_WHEN (!wide) TLA(times_q)(team, tall.f, true, false, y);

    const int found = TLA(shortest_solve)(team, m, n, t, cutoff, top, work, info);
    const bool failed = !tall.finite || *info != 0;
    TLA_WHEN (wide) TLA(times_q)(team, tall.f, false, false, y);
    TLA(deliver_shortest)(team, y, tall.unit, of_sides, failed, x);
    TLA(report)(team, rank, found);
    TLA(report)(team, info, failed);
}
