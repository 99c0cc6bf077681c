// On a GPU, squads make several small merges at once. They cannot use the engine, whose syncs depend on its operands.
// So a small merge multiplies straight from the cache, which is also quicker than staging its picked rows.

#define TLA_SMALL_MERGE 128  // rows
#define TLA_COMBINE_TILE 4   // rows and columns that a work-item sums at once

TLA_INLINE int TLA(squads_for)(tla_team team, int merges, int rows) {
    int squads = 1;
    while (rows <= TLA_SMALL_MERGE && 2 * squads <= tla_min(merges, tla_size(team))) squads *= 2;
    return squads;
}

// The tile at (row, col), whose columns are `across` apart. Beyond c's edges it repeats the last row or column.
TLA_INLINE void TLA(combine_tile)(tla_matrix c, tla_matrix u, tla_matrix old, const TLA_SPACE int *picks, int row,
                                  int col, int across) {
    const TLA_SPACE tla_real *u_rows[TLA_COMBINE_TILE], *old_cols[TLA_COMBINE_TILE];
    tla_real sums[TLA_COMBINE_TILE][TLA_COMBINE_TILE] = {{0}};
    TLA_UNROLL
    for (int i = 0; i < TLA_COMBINE_TILE; i++) {
        u_rows[i] = tla_at(u, tla_min(row + i, c.rows - 1), 0);
        old_cols[i] = tla_at(old, 0, tla_min(col + i * across, c.cols - 1));
    }
    for (int k = 0; k < u.cols; k++) {
        const tla_long pick = picks[k] * old.stride;
        TLA_UNROLL
        for (int i = 0; i < TLA_COMBINE_TILE; i++) {
            TLA_UNROLL
            for (int j = 0; j < TLA_COMBINE_TILE; j++)
                sums[i][j] = tla_fma(u_rows[i][k], old_cols[j][pick], sums[i][j]);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_COMBINE_TILE; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_COMBINE_TILE; j++)
            if (row + i < c.rows && col + j * across < c.cols) *tla_at(c, row + i, col + j * across) = sums[i][j];
    }
}

TLA_INLINE void TLA(combine)(tla_team team, tla_matrix c, tla_matrix u, tla_matrix old, const TLA_SPACE int *picks) {
    if (2 * c.cols > TLA_SMALL_MERGE) {
        TLA(product)(team, c, tla_plain(u), TLA(picked)(tla_plain(old), picks, u.cols), TLA_SET);
        return;
    }
    const int across = tla_ceil_div(c.cols, TLA_COMBINE_TILE);
    const tla_spread s = tla_spread_over(team, across, 1);
    for (int row = s.row * TLA_COMBINE_TILE; row < c.rows; row += s.row_step * TLA_COMBINE_TILE)
        for (int col = s.col; col < across; col += s.col_step) TLA(combine_tile)(c, u, old, picks, row, col, across);
    tla_sync();
}
