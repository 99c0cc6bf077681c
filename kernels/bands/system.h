// All that a banded routine works on: the caller's operands, and the cells that hold the factor and the unknowns.

typedef struct {
    int how, n, k;
    int stated_below, stated_above;
    int below, above, upper;  // the widths of A and of U, as far as the matrix reaches

    TLA_CELL(banded) matrix, gradient;  // with TLA_AS_FACTOR, the matrix is the factor
    TLA_CELL(banded) kept;              // where TLA_KEEPS_FACTOR leaves it
    TLA_CELL(integers) pivots;          // of either
    TLA_CELL(strided) b, x, db;

    // The factor, as a dense matrix whose lines overlap so that only its band takes memory. Then the unknowns.
    TLA_CELL(cells) a, w;
    TLA_SPACE tla_mask *piv;
    int left, pitch;      // a line's cells before its diagonal, and all of them
    bool by_columns;      // its lines are columns
    int block;            // as tla_band_block
    bool loads, factors;  // what `a` still needs
} TLA_CELL(band_system);

TLA_INLINE int TLA_CELL(storage_of)(const TLA_CELL(band_system) *s) { return s->how & TLA_STORAGE_BITS; }

// Has all but the arrays. Blocks of p x p have 2p - 1 bands below.
TLA_INLINE TLA_CELL(band_system) TLA_CELL(new_band_system)(int how, int n, int k, int below, int above) {
    const int storage = how & TLA_STORAGE_BITS, widest = tla_max(n - 1, 0);
    TLA_CELL(band_system) s = {0};
    s.how = how, s.n = n, s.k = k;
    s.stated_below = below, s.stated_above = above;
    s.below = tla_clamp(below, 0, widest), s.above = tla_min(above, widest);
    s.upper = how & TLA_DEFINITE ? 0 : tla_min(s.below + s.above, widest);
    s.matrix.storage = s.gradient.storage = storage;
    s.gradient.top = storage == TLA_AS_BLOCKS ? (below + 1) / 2 : above;
    s.kept.top = how & TLA_DEFINITE ? 0 : below + above;
    s.matrix.top = storage == TLA_AS_FACTOR ? s.kept.top : s.gradient.top;
    return s;
}

// Takes the factor's cells from `work`, where they are `step` apart, and returns what is left. A block's window has
// corners outside the band, which are zeros.
TLA_INLINE TLA_SPACE tla_vector *TLA_CELL(place_factor)(TLA_CELL(band_system) *s, TLA_SPACE tla_vector *work, int step,
                                                        int block) {
    const bool definite = (s->how & TLA_DEFINITE) != 0;
    s->block = block;
    s->by_columns = TLA_CHOLESKY_BY_COLUMNS && block && definite;
    // By columns, a strip reads zeros beyond the band, and a corner leaves scraps at the end of the line before.
    const int for_strips = s->by_columns ? tla_min(s->below, TLA_WIDEST_STRIP) + TLA_TALLEST_STRIP : 0;
    const int padding = tla_max(for_strips, block - 1);
    s->left = s->by_columns ? 0 : s->below + padding;
    s->pitch = s->below + padding + 1 + (definite ? 0 : s->upper + padding);
    if (block && s->below >= 32) {  // lines then start with whole vectors, and spread over the cache
        const int shift = -s->left & 7;
        s->left += shift;
        s->pitch = (tla_ceil_div(s->pitch - 1 + shift, 8) | 1) * 8 + 1;
    }
    s->a = TLA_MAKE(TLA_CELL(cells)){work + (tla_long)s->left * step, (tla_long)(s->pitch - 1) * step, step};
    if (s->by_columns) s->a = TLA_CELL(transposed_cells)(s->a);
    s->loads = true;
    s->factors = TLA_CELL(storage_of)(s) != TLA_AS_FACTOR;
    work += (tla_long)s->n * s->pitch * step;
    s->piv = (TLA_SPACE tla_mask *)work;
    return work + (definite ? 0 : (tla_long)s->n * step);
}

// Pivots lie side by side, unless work-items alternate. Then each has a cell.
TLA_INLINE TLA_SPACE tla_mask *TLA_CELL(own_pivot)(const TLA_CELL(band_system) *s, int j) {
    return s->piv + j * (s->a.across == 1 ? 1 : s->a.across * (TLA_ENTRY_BYTES / 4));
}

TLA_INLINE void TLA_CELL(place_unknowns)(TLA_CELL(band_system) *s, TLA_SPACE tla_vector *work, int step) {
    s->w.data = work, s->w.down = (tla_long)s->k * step, s->w.across = step;
}

TLA_INLINE tla_band TLA_CELL(band_of)(const TLA_CELL(band_system) *s) {
    return TLA_MAKE(tla_band){s->n, s->stated_below, TLA_CELL(storage_of)(s) == TLA_AS_BLOCKS ? s->matrix.top : 1};
}
