// The polar decomposition from the SVD: R = UV' and H = V diag(s) V'. The nearest rotation to a matrix whose R is a
// reflection has the last singular value negated, and the last column of U.

#if TLA_IS_REAL  // as only a real R can be a reflection

// Whether the determinant of the orthogonal r is negative. `spare` is scratch of its size, and `extra` of one more row.
#if TLA_COOPERATIVE

// By QR, which a GPU's kernel holds already. LU would save it little time, and take most of its build.
TLA_INLINE bool TLA(is_reflection)(tla_team team, tla_matrix r, tla_matrix spare, tla_matrix extra) {
    const TLA(qr) f = {spare, extra.data, 0, 0};
    TLA(copy)(team, r, f.a);
    TLA(qr_columns)(team, f, 0, f.a.cols);
    bool negative = false;
    TLA_OVERLAPPED
    for (int j = 0; j < f.a.cols; j++) negative ^= TLA_P(is_nonzero)(f.tau[j]) ^ (*tla_at(f.a, j, j) < 0);
    return negative;
}

#else

TLA_INLINE bool TLA(is_reflection)(tla_team team, tla_matrix r, tla_matrix spare, tla_matrix extra) {
    const TLA(lu) f = {spare, (TLA_SPACE int *)extra.data, 0};
    TLA(copy)(team, r, f.a);
    TLA(lu_columns)(team, f, 0, f.a.cols);
    bool negative = false;
    for (int j = 0; j < f.a.cols; j++) negative ^= (f.piv[j] != j) ^ (*tla_at(f.a, j, j) < 0);
    return negative;
}

#endif

// Changes R and s as if the last column of U were negated. No sync.
TLA_INLINE void TLA(negate_last)(tla_team team, tla_matrix u, tla_matrix v, TLA_SPACE tla_real *s, tla_matrix r) {
    const int last = r.cols - 1;
    const tla_spread each = tla_spread_over(team, r.cols, 1);
    for (int row = each.row; row < r.rows; row += each.row_step) {
        const tla_entry change = -*tla_at(u, row, last) - *tla_at(u, row, last);
        for (int col = each.col; col < r.cols; col += each.col_step)
            *tla_at(r, row, col) = tla_fma(change, *tla_at(v, col, last), *tla_at(r, row, col));
    }
    if (tla_rank(team) == 0) s[last] = -s[last];
}

#endif

// Both triangles of h become `unit` times a lower one.
TLA_INLINE void TLA(mirror_scaled)(tla_team team, tla_matrix lower, tla_real unit, tla_matrix h) {
    const tla_spread each = tla_spread_over(team, h.cols, 1);
    for (int top = each.row; top < h.rows; top += TLA_IN_FLIGHT * each.row_step)
        for (int col = each.col; col < h.cols; col += each.col_step) {
            tla_entry x[TLA_IN_FLIGHT];
            TLA_UNROLL
            for (int i = 0, row = top; i < TLA_IN_FLIGHT; i++, row += each.row_step)
                x[i] = row < h.rows ? *tla_at(lower, tla_max(row, col), tla_min(row, col)) : 0;
            TLA_UNROLL
            for (int i = 0, row = top; i < TLA_IN_FLIGHT; i++, row += each.row_step)
                if (row < h.rows)
                    *tla_at(h, row, col) =
                        TLA_P(real_if)(row == col, tla_scaled(unit, col > row ? tla_conj(x[i]) : x[i]));
        }
    tla_sync();
}

// The SVD's results, and `rest` for its work. That then holds a spare square.
typedef struct {
    tla_matrix u, v, extra;
    tla_real_matrix s;
    TLA_SPACE tla_entry *rest;
} TLA(polar_work);

TLA_INLINE TLA(polar_work) TLA(polar_work_in)(int n, TLA_SPACE tla_entry *work) {
    TLA(polar_work) own;
    own.u = TLA(carve)(&work, n, n);
    own.v = TLA(carve)(&work, n, n);
    own.s = TLA(carve_reals)(&work, n, 1);
    own.extra = TLA(carve)(&work, 1, n + 1);
    own.rest = work;
    return own;
}

// Some columns of R = UV'; or `for_h`, of that product's lower triangle in the spare.
TLA_INLINE void TLA(times_v)(tla_team team, const TLA(polar_work) *own, bool for_h, tla_matrix r, tla_range cols) {
    const int n = r.rows, top = for_h ? cols.from : 0;
    const tla_matrix to = for_h ? TLA(view)(own->rest, n, n) : r;
    TLA(product)(team, tla_block(to, top, cols.from, n - top, cols.to - cols.from),
                 tla_plain(TLA(rows_of)(own->u, top, n)),
                 tla_formed(TLA(rows_of)(own->v, cols.from, cols.to), TLA_ADJOINT), TLA_SET | (for_h ? TLA_LOWER : 0));
}

// Makes R `proper` if asked. For H, U then becomes V diag(s).
TLA_INLINE void TLA(scale_for_h)(tla_team team, const TLA(polar_work) *own, tla_matrix r, bool proper, bool with_h) {
#if TLA_IS_REAL
    TLA_WHEN (proper) {
        if (TLA(is_reflection)(team, r, TLA(view)(own->rest, r.rows, r.rows), own->extra))
            TLA(negate_last)(team, own->u, own->v, own->s.data, r);
        tla_sync();
    }
#else
    (void)r, (void)proper;
#endif
    TLA_WHEN (with_h) {
        TLA(copy)(team, own->v, own->u);
        TLA(scale_columns)(team, own->u, own->s.data);
    }
}

TLA_FUNCTION void TLA(polar)(tla_team team, tla_matrix a, tla_matrix r, tla_matrix h, TLA_SPACE tla_entry *work,
                             TLA_SPACE int *info, bool proper) {
    const int n = a.rows;
    const tla_range all = {0, n};
    const TLA(polar_work) own = TLA(polar_work_in)(n, work);
    const tla_real unit = TLA(svd)(team, a, TLA_FOR_POLAR, own.s, own.u, own.v, own.rest, info, TLA_INNER_SVD(n));
    TLA(times_v)(team, &own, false, r, all);
    TLA(scale_for_h)(team, &own, r, proper, h.data != 0);
    TLA_WHEN (h.data != 0) {
        TLA(times_v)(team, &own, true, r, all);
        TLA(mirror_scaled)(team, TLA(view)(own.rest, n, n), unit, h);
    }
}
