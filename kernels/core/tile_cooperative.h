// The GPU's register tile: each work-item keeps a few entries of C, which is in TLA_SPACE.

// A small output is cut finer, so that it still occupies the team.
#define TLA_FINE_TILE 2

// A work-item's rows are neighbours, so it reads A by broadcast. Its columns are `across` apart, so a warp's
// accesses to B meet no bank conflict and those to C coalesce.
typedef struct {
    int rows, cols;    // of each work-item
    int down, across;  // work-items
    int row, col;      // this one's first, in the team's tile
    bool active;
} TLA(tiling);

TLA_INLINE TLA(tiling) TLA(tiling_for)(tla_team team, tla_matrix c) {
    TLA(tiling) t;
    const bool fine = (tla_long)c.rows * c.cols <= (tla_long)8 * team.size;
    t.rows = fine ? TLA_FINE_TILE : TLA_TILE_ROWS;
    t.cols = fine ? TLA_FINE_TILE : TLA_TILE_VECTORS;
    t.across = 1;
    while (t.across < 16 && t.across * t.across < 2 * team.size && 2 * t.across <= team.size &&
           t.across * t.cols < c.cols)
        t.across *= 2;
    t.down = tla_clamp(tla_ceil_div(c.rows, t.rows), 1, tla_min(team.size / t.across, 256 / t.rows));
    while (t.across < 64 && 2 * t.across * t.down <= team.size && t.across * t.cols < c.cols) t.across *= 2;
    t.row = team.rank / t.across * t.rows;
    t.col = team.rank % t.across;
    t.active = team.rank < t.down * t.across;
    return t;
}

// Loads or stores a work-item's entries of the team's tile at (row, col).
TLA_INLINE void TLA(tile_move)(const TLA(tiling) *t, tla_matrix c, int row, int col, int how, const bool store,
                               tla_real sums[][TLA_TILE_VECTORS]) {
    const bool resume = (how & TLA_MODE_BITS) != TLA_SET, separately = (how & TLA_SEPARATELY) != 0;
    TLA_SPACE tla_real *entries = tla_at(c, row + t->row, col + t->col);
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++, entries += c.stride) {
        const int r = row + t->row + i;
        const tla_range range = tla_range_of(how, r, t->active && i < t->rows && r < c.rows ? c.cols : 0);
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++) {
            const int offset = j * t->across, k = col + t->col + offset;
            const bool inside = j < t->cols && k >= range.from && k < range.to;
            if (!store)
                sums[i][j] = inside && resume && !separately ? entries[offset] : 0;
            else if (inside)
                entries[offset] = resume && separately ? entries[offset] + sums[i][j] : sums[i][j];
        }
    }
}

// Zeroes columns [from, to) of a staged slice, which the tiles at an edge of C read for sums that they never store.
TLA_INLINE void TLA(pad_slice)(tla_team team, TLA_LOCAL tla_real *slice, int pitch, int terms, int from, int to) {
    for (int col = from + team.rank; col < to; col += team.size)
        for (int k = 0; k < terms; k++) slice[k * pitch + col] = 0;
}

// Adds staged terms to the sums. `rows` and `cols` are constants at each call; a is A', and both have this pitch.
TLA_INLINE void TLA(tile_terms)(const TLA(tiling) *t, const int rows, const int cols, const TLA_LOCAL tla_real *a,
                                const TLA_LOCAL tla_real *b, int pitch, int depth, tla_real sums[][TLA_TILE_VECTORS]) {
    a += t->row;
    b += t->col;
    for (int k = 0; k < depth; k++, a += pitch, b += pitch) {
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++) {
            TLA_UNROLL
            for (int i = 0; i < TLA_TILE_ROWS; i++)
                if (i < rows && j < cols) sums[i][j] = tla_fma(a[i], b[j * t->across], sums[i][j]);
        }
    }
}
