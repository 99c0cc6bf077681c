// Householder reduction of a symmetric matrix to tridiagonal form, a panel of reflectors at a time.
//
// The matrix is a strict upper triangle, with zeros below it and around it up to a multiple of TLA_DOT_LANES rows and
// columns; its diagonal is kept apart. Vectors are padded alike, so the loops here have no edges. Row j ends as
// reflector j.

#define TLA_DOT_VECTORS (TLA_DOT_LANES / TLA_WIDTH)

// Adds neighbours, then neighbouring sums, and so on: each TLA_DOT_LANES reals of x become one, from x[0] on.
TLA_INLINE void TLA(fold)(tla_vector *x, const int vectors) {
    TLA_UNROLL
    for (int pass = 1; pass < TLA_DOT_LANES; pass *= 2) {
        const int live = tla_ceil_div(vectors, pass);
        TLA_UNROLL
        for (int i = 0; i < live; i += 2) {
            const tla_vector a = x[i], b = x[tla_min(i + 1, live - 1)];
            x[i / 2] = TLA_V(evens)(a, b) + TLA_V(odds)(a, b);
        }
    }
}

// y += m'x or y -= m'x, in columns from `first` on; x's entries are `step` apart. Of an upper triangle that starts at
// row `first`, each column stops with its block of TLA_DOT_LANES rows. No sync.
TLA_FUNCTION void TLA(add_rows)(tla_team team, TLA_SPACE tla_real *y, tla_matrix m, int first, bool triangle,
                                const TLA_SPACE tla_real *x, tla_long step, tla_real sign) {
    const int vectors = TLA_COOPERATIVE ? 1 : TLA_DOT_VECTORS, group = vectors * TLA_WIDTH;
    for (int col = first + tla_rank(team) * group; col < m.cols; col += tla_size(team) * group) {
        const int rows = triangle ? tla_round_up(col + 1, TLA_DOT_LANES) - first : m.rows;
        tla_vector sums[TLA_DOT_VECTORS];
        TLA_UNROLL
        for (int g = 0; g < vectors; g++) sums[g] = tla_load(y + (col + g * TLA_WIDTH));
        for (int row = 0; row < rows; row++) {
            const tla_vector factor = tla_splat(tla_mul(sign, x[row * step]));
            TLA_UNROLL
            for (int g = 0; g < vectors; g++)
                sums[g] = tla_vfma(tla_load(tla_at(m, row, col + g * TLA_WIDTH)), factor, sums[g]);
        }
        TLA_UNROLL
        for (int g = 0; g < vectors; g++) tla_store(y + (col + g * TLA_WIDTH), sums[g]);
    }
}

// row_dots sets dots = mx over the columns from `first` on. Each is TLA_DOT_LANES interleaved chains, folded.
// symmetric_product does that for the rows of an upper triangle from `first` on, and also adds m'x to y.
#if TLA_COOPERATIVE

#define TLA_DOT_ROWS 64  // whose chains local memory holds

TLA_FUNCTION void TLA(dots_of)(tla_team team, TLA_SPACE tla_real *dots, tla_matrix m, int first, bool triangle,
                               const TLA_SPACE tla_real *x) {
    const int pitch = TLA_DOT_LANES + 1;  // against bank conflicts
    TLA_LOCAL tla_real *chains = TLA_P(take)(&team, TLA_DOT_ROWS * pitch);
    for (int top = 0; top < m.rows; top += TLA_DOT_ROWS) {
        const int rows = tla_min(TLA_DOT_ROWS, m.rows - top);
        for (int chain = tla_rank(team); chain < rows * TLA_DOT_LANES; chain += tla_size(team)) {
            const int i = chain / TLA_DOT_LANES, lane = chain % TLA_DOT_LANES;
            const int start = first + (triangle ? (top + i) / TLA_DOT_LANES * TLA_DOT_LANES : 0);
            tla_real sum = 0;
            for (int col = start + lane; col < m.cols; col += TLA_DOT_LANES)
                sum = tla_fma(*tla_at(m, top + i, col), x[col], sum);
            chains[i * pitch + lane] = sum;
        }
        tla_sync();
        for (int i = tla_rank(team); i < rows; i += tla_size(team)) {
            tla_real sums[TLA_DOT_LANES];
            TLA_UNROLL
            for (int lane = 0; lane < TLA_DOT_LANES; lane++) sums[lane] = chains[i * pitch + lane];
            TLA(fold)(sums, TLA_DOT_LANES);
            dots[top + i] = sums[0];
        }
        tla_sync();
    }
}

TLA_INLINE void TLA(row_dots)(tla_team team, TLA_SPACE tla_real *dots, tla_matrix m, int first,
                              const TLA_SPACE tla_real *x) {
    TLA(dots_of)(team, dots, m, first, false, x);
}

TLA_INLINE void TLA(symmetric_product)(tla_team team, TLA_SPACE tla_real *dots, TLA_SPACE tla_real *y, tla_matrix m,
                                       int first, const TLA_SPACE tla_real *x) {
    const tla_matrix rows = TLA(rows_of)(m, first, m.rows);
    TLA(add_rows)(team, y, rows, first, true, x + first, 1, 1);
    TLA(dots_of)(team, dots + first, rows, first, true, x);
}

#else

#define TLA_DOT_ROWS (TLA_TILE_VECTORS > 2 ? tla_min(8, TLA_WIDTH) : TLA_WIDTH / 2)  // whose chains fit in registers

// One pass over `rows` rows, a constant. With `factors`, it also adds the rows times those to y.
TLA_INLINE void TLA(dot_group)(TLA_SPACE tla_real *dots, tla_matrix m, int row, const int rows, int first,
                               const TLA_SPACE tla_real *x, const bool transposed_too, TLA_SPACE tla_real *y) {
    tla_vector sums[TLA_DOT_LANES] = {0}, factors[TLA_WIDTH] = {0};
    TLA_UNROLL
    for (int i = 0; i < rows; i++)
        if (transposed_too) factors[i] = tla_splat(x[row + i]);
    for (int start = first; start < m.cols; start += TLA_DOT_LANES) {
        TLA_UNROLL
        for (int g = 0; g < TLA_DOT_VECTORS; g++) {
            const int col = start + g * TLA_WIDTH;
            const tla_vector across = tla_load(x + col);
            tla_vector down = transposed_too ? tla_load(y + col) : across;
            TLA_UNROLL
            for (int i = 0; i < rows; i++) {
                const tla_vector entry = tla_load(tla_at(m, row + i, col));
                sums[i * TLA_DOT_VECTORS + g] = tla_vfma(entry, across, sums[i * TLA_DOT_VECTORS + g]);
                down = tla_vfma(entry, factors[i], down);
            }
            if (transposed_too) tla_store(y + col, down);
        }
    }
    TLA(fold)(sums, rows * TLA_DOT_VECTORS);
    tla_store_lanes(dots + row, 0, rows, sums[0]);
}

TLA_FUNCTION void TLA(row_dots)(tla_team team, TLA_SPACE tla_real *dots, tla_matrix m, int first,
                                const TLA_SPACE tla_real *x) {
    int row = tla_rank(team);
    for (; row + TLA_DOT_ROWS <= m.rows; row += TLA_DOT_ROWS) TLA(dot_group)(dots, m, row, TLA_DOT_ROWS, first, x, false, 0);
    for (; row < m.rows; row++) TLA(dot_group)(dots, m, row, 1, first, x, false, 0);
}

TLA_FUNCTION void TLA(symmetric_product)(tla_team team, TLA_SPACE tla_real *dots, TLA_SPACE tla_real *y, tla_matrix m,
                                         int first, const TLA_SPACE tla_real *x) {
    for (int row = first + tla_rank(team); row < m.rows; row += TLA_DOT_ROWS)
        TLA(dot_group)(dots, m, row, TLA_DOT_ROWS, row / TLA_DOT_LANES * TLA_DOT_LANES, x, true, y);
}

#endif

#undef TLA_DOT_ROWS

// A panel's reflector k changes the matrix by -(vw' + wv'). Its v is row TLA_TRIDIAGONAL_PANEL - 1 - k of `pairs` and
// its w the mirror image of that row, so the rows in use are adjacent, and in reverse order they are their partners.
typedef struct {
    tla_matrix a, pairs;
    TLA_SPACE tla_real *diagonal, *off_diagonal, *tau;
    TLA_SPACE tla_real *dots, *overlaps;  // scratch: a row, and one real for each row of `pairs`
} TLA(reduction);

TLA_INLINE tla_real TLA(dot)(tla_team team, const TLA(reduction) * r, int first, const TLA_SPACE tla_real *x,
                             const TLA_SPACE tla_real *y) {
    TLA(row_dots)(team, r->overlaps, TLA(view)(x, 1, r->a.cols), first, y);
    return r->overlaps[0];
}

// Brings row j up to date and turns it into a reflector, with a copy in v. Returns its tau.
TLA_INLINE tla_real TLA(next_reflector)(tla_team team, const TLA(reduction) * r, int j, int first, tla_matrix earlier,
                                        TLA_SPACE tla_real *v) {
    const int start = first + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    const tla_vector zero = tla_splat(0);
    TLA_SPACE tla_real *row = tla_at(r->a, j, 0);
    TLA(add_rows)(team, row, earlier, first, false, tla_at(earlier, earlier.rows - 1, j), -earlier.stride, -1);
    for (int col = start; col < r->a.cols; col += step)
        tla_store(v + col, tla_select(tla_lanes() + col > j + 1, tla_load(row + col), zero));
    tla_sync();

    // The matrix is scaled near 1, so squares that could underflow are negligible, and so is their row.
    const tla_real head = row[j + 1], squares = TLA(dot)(team, r, first, v, v), tiny = tla_mul(TLA_EPSILON, TLA_EPSILON);
    const TLA_P(scaling) none = {1, 1};
    const TLA_P(reflector) h = TLA_P(reflector_for)(head, squares > tla_mul(tiny, tiny), none, squares);
    for (int col = start; col < r->a.cols; col += step) {
        const tla_vector x = tla_vmul(tla_load(v + col), tla_splat(h.ratio));
        tla_store(row + col, x);
        tla_store(v + col, tla_select(tla_lanes() + col == j + 1, tla_splat(1), x));
    }
    if (tla_rank(team) == 0) r->off_diagonal[j] = h.beta, r->tau[j] = h.tau;
    return h.tau;
}

// With p = tau Av, for A as the earlier pairs have changed it, w = p - (tau/2) (p'v) v.
TLA_FUNCTION void TLA(reduce_row)(tla_team team, const TLA(reduction) * r, int j) {
    const int k = j % TLA_TRIDIAGONAL_PANEL, first = (j + 1) / TLA_DOT_LANES * TLA_DOT_LANES, end = r->a.cols;
    const int start = first + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    const tla_matrix earlier = TLA(rows_of)(r->pairs, TLA_TRIDIAGONAL_PANEL - k, TLA_TRIDIAGONAL_PANEL + k);
    TLA_SPACE tla_real *v = tla_at(earlier, -1, 0), *w = tla_at(earlier, earlier.rows, 0);
    const tla_real tau = TLA(next_reflector)(team, r, j, first, earlier, v);
    for (int col = start; col < end; col += step) tla_store(w + col, tla_splat(0));
    tla_sync();

    TLA(symmetric_product)(team, r->dots, w, r->a, first, v);
    TLA(row_dots)(team, r->overlaps, earlier, first, v);
    TLA(add_rows)(team, w, earlier, first, false, r->overlaps + earlier.rows - 1, -1, -1);
    for (int col = start; col < end; col += step) {
        const tla_vector upper = tla_vfma(tla_load(r->diagonal + col), tla_load(v + col), tla_load(r->dots + col));
        const tla_vector p = tla_vmul(tla_splat(tau), tla_load(w + col) + upper);
        tla_store(w + col, tla_select(tla_lanes() + col > j, p, tla_splat(0)));
    }
    tla_sync();

    const tla_real shift = tla_mul(tla_mul(tau, -TLA_LITERAL(0.5)), TLA(dot)(team, r, first, w, v));
    for (int col = start; col < end; col += step) {
        const tla_vector x = tla_load(v + col), y = tla_vfma(tla_splat(shift), x, tla_load(w + col));
        tla_store(w + col, y);
        tla_store(r->diagonal + col, tla_vfma(-x - x, y, tla_load(r->diagonal + col)));
    }
    tla_sync();
}

// Reduces the first n rows and columns.
TLA_FUNCTION void TLA(tridiagonalize)(tla_team team, const TLA(reduction) * r, int n) {
    for (int done = 1; done < n; done++) {
        TLA(reduce_row)(team, r, done - 1);
        if (done % TLA_TRIDIAGONAL_PANEL != 0) continue;
        const tla_matrix pairs = TLA(columns_of)(r->pairs, done, n);
        const tla_matrix partners = TLA(strided_view)(tla_at(pairs, pairs.rows - 1, 0), pairs.rows, pairs.cols, -pairs.stride);
        TLA(product)(team, tla_block(r->a, done, done, n - done, n - done), tla_formed(pairs, TLA_TRANSPOSED),
                     tla_plain(partners), TLA_SUBTRACT | TLA_UPPER | TLA_UNIT);
    }
}
