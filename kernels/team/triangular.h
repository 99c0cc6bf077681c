// The one blocked substitution behind LU, Cholesky, QR and every solve. It always runs forwards, on a lower triangle:
// the operand's form turns the other three cases into that one.

// A band of at most TLA_BAND unknowns, which is solved in registers.
typedef struct {
    const TLA_SPACE tla_real *t;  // the triangle's entry in the band's first row and column 0
    tla_long down, across;
    int first, rows;
    bool unit;
    bool partial;  // only subtract the unknowns above the band
} TLA(band);

TLA_INLINE TLA(band) TLA(band_of)(const tla_operand *t, int first, int rows) {
    const tla_long down = TLA(row_step)(t);
    const TLA(band) band = {t->data + first * down,    down, TLA(term_step)(t), first, rows,
                            (t->form & TLA_UNIT) != 0, false};
    return band;
}

// x holds all unknowns for as many right-hand sides as fit in `vectors`, a constant.
TLA_INLINE void TLA(solve_strip)(const TLA(band) *band, tla_matrix x, const int vectors) {
    tla_vector sums[TLA_BAND][TLA_BAND_VECTORS];
    tla_long offsets[TLA_BAND];
    TLA_UNROLL
    for (int i = 0; i < TLA_BAND; i++) {
        const int row = tla_min(i, band->rows - 1);  // rows past the end repeat the last one
        offsets[i] = row * band->down;
        TLA_UNROLL
        for (int j = 0; j < TLA_BAND_VECTORS; j++)
            if (j < vectors) sums[i][j] = TLA(load_of_row)(tla_at(x, band->first + row, 0), j, vectors, x.cols);
    }
    const TLA_SPACE tla_real *t = band->t, *solved = x.data;
    for (int k = 0; k < band->first; k++, t += band->across, solved += x.stride) {
        TLA_UNROLL
        for (int i = 0; i < TLA_BAND; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_BAND_VECTORS; j++)
                if (j < vectors)
                    sums[i][j] =
                        tla_vfma(-tla_splat(t[offsets[i]]), TLA(load_of_row)(solved, j, vectors, x.cols), sums[i][j]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_BAND; i++) {
        if (i >= band->rows) continue;
        TLA_UNROLL
        for (int j = 0; j < TLA_BAND_VECTORS; j++) {
            if (j >= vectors) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_BAND; k++)
                if (k < i && !band->partial)
                    sums[i][j] = tla_vfma(-tla_splat(t[offsets[i] + k * band->across]), sums[k][j], sums[i][j]);
            if (!band->unit && !band->partial) sums[i][j] /= tla_splat(t[offsets[i] + i * band->across]);
            TLA(store_of_row)(tla_at(x, band->first + i, 0), j, vectors, x.cols, sums[i][j]);
        }
    }
}

// Each work-item keeps to its own columns of x, so one band need not wait for another. No sync.
TLA_FUNCTION void TLA(solve_band)(tla_team team, const TLA(band) *given, const tla_matrix *whole) {
    TLA(band) band = *given;
    const tla_matrix x = *whole;
    const int breadth = TLA_BAND_VECTORS * TLA_WIDTH;
    for (int col = tla_rank(team) * breadth; col < x.cols; col += tla_size(team) * breadth) {
        const tla_matrix strip = TLA(columns_of)(x, col, tla_min(col + breadth, x.cols));
        tla_read_ahead(team.ahead);
        if (TLA_BAND_VECTORS > 1 && strip.cols > 2 * TLA_WIDTH) {
            band.partial = false;
            TLA(solve_strip)(&band, strip, TLA_BAND_VECTORS);
        } else if (TLA_BAND_VECTORS > 1 && strip.cols > TLA_WIDTH) {
            band.partial = false;
            TLA(solve_strip)(&band, strip, 2);
        } else {
            TLA(solve_strip)(&band, strip, 1);
        }
    }
}

// A triangle that is too small to repay the engine. No sync.
TLA_INLINE void TLA(solve_leaf)(tla_team team, tla_operand t, tla_matrix x) {
    for (int first = 0; first < x.rows; first += TLA_BAND) {
        const TLA(band) band = TLA(band_of)(&t, first, tla_min(TLA_BAND, x.rows - first));
        TLA(solve_band)(team, &band, &x);
    }
}

// The same for one band and one right-hand side, in scalars.
TLA_INLINE void TLA(solve_column_leaf)(tla_team team, tla_operand t, tla_matrix x) {
    const TLA(band) band = TLA(band_of)(&t, 0, x.rows);
    const size_t ahead = tla_distance_ahead(team, 2 * TLA_BAND * (band.down + band.across) * (int)sizeof(tla_real));
    tla_real solved[TLA_BAND];
    TLA_UNROLL
    for (int i = 0; i < TLA_BAND; i++) {
        if (i >= band.rows) continue;
        const TLA_SPACE tla_real *row = band.t + i * band.down;
        TLA_PREFETCH_FAR((size_t)(row + i * band.across) + ahead);
        solved[i] = *tla_at(x, i, 0);
        TLA_UNROLL
        for (int k = 0; k < TLA_BAND; k++)
            if (k < i) solved[i] = tla_fma(-row[k * band.across], solved[k], solved[i]);
        if (!band.unit) solved[i] /= row[i * band.across];
        *tla_at(x, i, 0) = solved[i];
    }
}

// When a leaf ends at `done`, the unknowns [from, done) go into the rows [done, to). One right-hand side is bound by
// memory, so it takes T as it is stored, one or two bands at a time; a GPU needs many rows at once either way.
TLA_INLINE tla_range TLA(reach_after)(int done, int n, int cols, int form) {
    if (cols != 1) return (tla_range){done - tla_span(done), done + tla_span(done)};
    const bool all_below = TLA_COOPERATIVE || (form & TLA_TRANSPOSED) != 0;
    const int group = all_below && !TLA_COOPERATIVE ? 2 * TLA_BAND : TLA_PANEL;
    if (done % group != 0) return (tla_range){done - TLA_BAND, done + TLA_BAND};
    return all_below ? (tla_range){done - group, n} : (tla_range){0, done + group};
}

// Solves TX = B in place, where T is a triangle of `triangle` in the given form; the rest of it is never read.
TLA_FUNCTION void TLA(substitute)(tla_team team, tla_matrix triangle, int form, tla_matrix x) {
    const int n = x.rows, leaf = x.cols == 1 ? TLA_BAND : TLA_SOLVE_LEAF;
    tla_operand t = tla_formed(triangle, form);
    if (n > 0 && !(form & TLA_UPPER) != !(form & TLA_TRANSPOSED)) {
        t = TLA(reversed)(t);
        x = TLA(strided_view)(tla_at(x, n - 1, 0), n, x.cols, -x.stride);
    }
    for (int first = 0; first < n; first += leaf) {
        const int done = tla_min(first + leaf, n);
        const tla_operand corner = tla_part(t, first, first, done - first, done - first);
        if (x.cols != 1)
            TLA(solve_leaf)(team, corner, TLA(rows_of)(x, first, done));
        else if (tla_rank(team) == 0)
            TLA(solve_column_leaf)(team, corner, TLA(rows_of)(x, first, done));
        tla_sync();
        const tla_range reach = TLA(reach_after)(done, n, x.cols, form);
        const int from = reach.from, last = tla_min(reach.to, n);
        if (done < n)
            TLA(product)(team, TLA(rows_of)(x, done, last), tla_part(t, done, from, last - done, done - from),
                         tla_plain(TLA(rows_of)(x, from, done)), TLA_SUBTRACT);
    }
}

// Solves with the triangle in the form `first` and then, unless that is 0, in the form `second`.
TLA_INLINE void TLA(substitute_twice)(tla_team team, tla_matrix t, int first, int second, tla_matrix x) {
    // A loop has one call site, which PoCL compiles much faster than two.
    for (int pass = 0; pass < (second ? 2 : 1); pass++) TLA(substitute)(team, t, pass ? second : first, x);
}

// The same from b into x, or zeros if the triangle's factorisation failed.
TLA_FUNCTION void TLA(solve_triangles)(tla_team team, tla_matrix t, int first, int second, bool failed, tla_matrix b,
                                       tla_matrix x) {
    if (failed) {
        TLA(fill)(team, x, 0, 0);
    } else {
        TLA(bring)(team, b, x);
        TLA(substitute_twice)(team, t, first, second, x);
    }
}

// lower_solve and upper_solve look at the diagonal last, when it is in the cache. Returns the info.
TLA_INLINE int TLA(check_solution)(tla_team team, tla_matrix t, tla_matrix z) {
    const int bad = TLA(first_bad_diagonal)(team, t, false);
    TLA(fill)(team, TLA(rows_of)(z, 0, bad ? z.rows : 0), 0, 0);
    return bad;
}

TLA_FUNCTION int TLA(checked_solve)(tla_team team, tla_matrix t, int form, tla_matrix y, tla_matrix z) {
    TLA(solve_triangles)(team, t, form, 0, false, y, z);
    return TLA(check_solution)(team, t, z);
}
