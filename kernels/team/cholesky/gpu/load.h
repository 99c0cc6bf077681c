// The GPU loads a triangle in patches. A warp takes 4 rows by 8 columns of one at a time, so that their mirror image
// comes in whole sectors too, and it has all of the patch's loads in flight together.

// A work-item's share of the patch: the entries 4 rows and 8 columns apart from (row, col) on, above row `end`.
TLA_INLINE void TLA(load_patch)(tla_matrix a, bool symmetrize, tla_matrix l, int row, int col, int end) {
    enum { tla_side = 4 };
    tla_real below[tla_side][tla_side], above[tla_side][tla_side];
    int counts[tla_side];  // of each row's columns from `col` on
    TLA_UNROLL
    for (int i = 0; i < tla_side; i++) {
        counts[i] = row + 4 * i < end ? row + 4 * i + 1 - col : 0;
        TLA_UNROLL
        for (int j = 0; j < tla_side; j++) below[i][j] = 8 * j < counts[i] ? tla_at(a, row + 4 * i, col)[8 * j] : 0;
    }
    if (symmetrize) {
        TLA_UNROLL
        for (int i = 0; i < tla_side; i++) {
            TLA_UNROLL
            for (int j = 0; j < tla_side; j++) {
                above[i][j] = 8 * j < counts[i] ? tla_at(a, col + 8 * j, row)[4 * i] : 0;
                below[i][j] = TLA_P(symmetric_part)(below[i][j], above[i][j]);
            }
        }
    }
    TLA_UNROLL
    for (int i = 0; i < tla_side; i++) {
        TLA_UNROLL
        for (int j = 0; j < tla_side; j++)
            if (8 * j < counts[i]) tla_at(l, row + 4 * i, col)[8 * j] = below[i][j];
    }
}

// A narrow stretch stays in the cache from its load to its last store, and a wider one reads those before it less
// often.
TLA_INLINE int TLA(cholesky_stretch)(int n) { return n <= 192 ? 32 : n <= 768 ? 64 : 128; }

TLA_FUNCTION void TLA(cholesky_load)(tla_team team, tla_matrix a, bool symmetrize, tla_matrix l, int from, int to) {
    enum { tla_rows = 16, tla_cols = 32 };
    if (!symmetrize && a.data == l.data) to = from;
    // The shares of each band of patches are numbered on from the last one's, which spreads them over the team.
    int share = team.rank;
    for (int top = from; top < to; top += tla_rows) {
        const int shares = tla_round_up(tla_min(top + 1, l.cols), tla_cols);
        for (; share < shares; share += team.size)
            TLA(load_patch)(a, symmetrize, l, top + share % tla_cols / 8, (share & -tla_cols) + share % 8, to);
        share -= shares;
    }
    tla_sync();
}
