// The CPU's leaf: bands of TLA_BAND_ROWS unknowns, each solved in registers for a strip of right-hand sides at a time.

typedef struct {
    const TLA_SPACE tla_real *t;  // the triangle's entry in the band's first row and column 0
    tla_long down, across;
    int first, rows;
    bool unit;
} TLA(band);

TLA_INLINE TLA(band) TLA(band_of)(const tla_operand *t, int first, int rows) {
    const tla_long down = TLA(row_step)(t);
    const TLA(band) band = {t->data + first * down, down, TLA(term_step)(t), first, rows, (t->form & TLA_UNIT) != 0};
    return band;
}

// The sums become the band's rows of x, less the terms of the unknowns above them. x's columns fit in `vectors`, a
// constant. Rows past the band's end repeat its last one.
TLA_INLINE void TLA(subtract_above)(const TLA(band) *band, tla_matrix x, const int vectors,
                                    tla_vector sums[][TLA_BAND_VECTORS]) {
    tla_long offsets[TLA_BAND_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_BAND_ROWS; i++) {
        const int row = tla_min(i, band->rows - 1);
        offsets[i] = row * band->down;
        TLA_UNROLL
        for (int j = 0; j < TLA_BAND_VECTORS; j++)
            if (j < vectors) sums[i][j] = TLA(load_of_row)(tla_at(x, band->first + row, 0), j, vectors, x.cols);
    }
    const TLA_SPACE tla_real *t = band->t, *solved = x.data;
    for (int k = 0; k < band->first; k++, t += band->across, solved += x.stride) {
        TLA_UNROLL
        for (int i = 0; i < TLA_BAND_ROWS; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_BAND_VECTORS; j++)
                if (j < vectors)
                    sums[i][j] =
                        tla_vfnma(tla_splat(t[offsets[i]]), TLA(load_of_row)(solved, j, vectors, x.cols), sums[i][j]);
        }
    }
}

TLA_INLINE void TLA(solve_strip)(const TLA(band) *band, tla_matrix x, const int vectors) {
    tla_vector sums[TLA_BAND_ROWS][TLA_BAND_VECTORS];
    TLA(subtract_above)(band, x, vectors, sums);
    const TLA_SPACE tla_real *row = band->t + band->first * band->across;
    TLA_UNROLL
    for (int i = 0; i < TLA_BAND_ROWS; i++, row += band->down) {
        if (i >= band->rows) continue;
        TLA_UNROLL
        for (int j = 0; j < TLA_BAND_VECTORS; j++) {
            if (j >= vectors) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_BAND_ROWS; k++)
                if (k < i) sums[i][j] = tla_vfnma(tla_splat(row[k * band->across]), sums[k][j], sums[i][j]);
            if (!band->unit) sums[i][j] /= tla_splat(row[i * band->across]);
            TLA(store_of_row)(tla_at(x, band->first + i, 0), j, vectors, x.cols, sums[i][j]);
        }
    }
}

TLA_FUNCTION void TLA(solve_band)(tla_team team, const TLA(band) *given, const tla_matrix *whole) {
    const TLA(band) band = *given;
    const tla_matrix x = *whole;
    const int breadth = TLA_BAND_VECTORS * TLA_WIDTH;
    for (int col = 0; col < x.cols; col += breadth) {
        const tla_matrix strip = TLA(columns_of)(x, col, tla_min(col + breadth, x.cols));
        tla_read_ahead(team.engine);
        if (strip.cols > 2 * TLA_WIDTH)
            TLA(solve_strip)(&band, strip, TLA_BAND_VECTORS);
        else if (strip.cols > TLA_WIDTH)
            TLA(solve_strip)(&band, strip, 2);
        else
            TLA(solve_strip)(&band, strip, 1);
    }
}

TLA_INLINE void TLA(solve_columns)(tla_team team, tla_operand t, tla_matrix x) {
    for (int first = 0; first < x.rows; first += TLA_BAND_ROWS) {
        const TLA(band) band = TLA(band_of)(&t, first, tla_min(TLA_BAND_ROWS, x.rows - first));
        TLA(solve_band)(team, &band, &x);
    }
}

// One right-hand side goes in scalars, which need no transposition: a band's TLA_SOLVE_ROWS chains hide each other's
// latency. Rows past the band's end repeat its last one.
TLA_INLINE void TLA(solve_band_of_column)(TLA(band) band, tla_matrix x, size_t ahead) {
    tla_long offsets[TLA_SOLVE_ROWS];
    tla_real sums[TLA_SOLVE_ROWS];
    TLA_UNROLL
    for (int i = 0; i < TLA_SOLVE_ROWS; i++) {
        offsets[i] = tla_min(i, band.rows - 1) * band.down;
        sums[i] = *tla_at(x, band.first + tla_min(i, band.rows - 1), 0);
    }
    const TLA_SPACE tla_real *t = band.t, *solved = x.data;
    for (int k = 0; k < band.first; k++, t += band.across, solved += x.stride) {
        TLA_PREFETCH_FAR((size_t)(t + k % TLA_SOLVE_ROWS * band.down) + ahead);
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_ROWS; i++) sums[i] = tla_fma(-t[offsets[i]], *solved, sums[i]);
    }
    TLA_UNROLL
    for (int k = 0; k < TLA_SOLVE_ROWS; k++, t += band.across) {
        if (k >= band.rows) continue;
        TLA_PREFETCH_FAR((size_t)(t + offsets[k]) + ahead);
        if (!band.unit) sums[k] /= t[offsets[k]];
        *tla_at(x, band.first + k, 0) = sums[k];
        TLA_UNROLL
        for (int i = 0; i < TLA_SOLVE_ROWS; i++)
            if (i > k) sums[i] = tla_fma(-t[offsets[i]], sums[k], sums[i]);
    }
}

TLA_FUNCTION void TLA(solve_column)(tla_team team, tla_operand t, tla_matrix x) {
    const size_t ahead = tla_distance_ahead(team, TLA_SOLVE_ROWS * TLA(row_step)(&t) * (int)sizeof(tla_real));
    for (int first = 0; first < x.rows; first += TLA_SOLVE_ROWS)
        TLA(solve_band_of_column)(TLA(band_of)(&t, first, tla_min(TLA_SOLVE_ROWS, x.rows - first)), x, ahead);
}

TLA_INLINE int TLA(solve_leaf_rows)(tla_team team, tla_matrix x) {
    enum { tla_whole = 96, tla_streamed = 32 };  // one right-hand side: up to that, no product repays its call
    return (void)team, x.cols > 1 ? TLA_SOLVE_LEAF : x.rows <= tla_whole ? tla_whole : tla_streamed;
}

// One right-hand side is bound by memory, so it takes T along its stored rows, a leaf of them at a time.
TLA_INLINE tla_range TLA(reach_in_column)(tla_range leaf, int n, int form) {
    return form & TLA_TRANSPOSED ? TLA_MAKE(tla_range){leaf.from, n} : TLA_MAKE(tla_range){0, 2 * leaf.to - leaf.from};
}
