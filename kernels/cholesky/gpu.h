// The GPU's parts of Cholesky's factorisation, as team.h lists them.

#if TLA_IN_LOCAL

// Cholesky with a row in each work-item's registers. In step j the rows take the terms of column j - 1, divide by the
// root of the pivot, and post column j. Row j + 1 can then finish its pivot alone, so one sync a column is enough.

// Row i takes the terms of the posted column j. A warp leaves out the columns that are right of all of its diagonals.
TLA_INLINE void TLA_P(subtract_column)(tla_entry *row, int i, const TLA_LOCAL tla_entry *column, const int j,
                                       const int width) {
    const int near = tla_min(width, TLA_WARP);
    // The branch comes first. NVRTC would move the near columns' fmas behind it, and keep their loads in registers.
    if (j + 1 >= near || i >= near) TLA_P(subtract_posted)(row, row[j], column, tla_max(j + 1, near), width);
    TLA_P(subtract_posted)(row, row[j], column, j + 1, near);
}

// Factors the first `cols` of `width` columns, a constant, and returns the row's diagonal entry, or 1 if it has none.
// That is not positive and finite where the pivot is not. What a row holds right of it is then of no use.
//
// Column j goes to board j % `boards`, of which there are 2, or `width` to leave a posted triangle. Their
// TLA_POSTED_PITCH(width) entries each must be free on entry and, beyond `cols`, hold something. Pivot j follows the
// column's `width` entries.
TLA_INLINE tla_real TLA_P(cholesky_rows)(tla_subgroup subgroup, int rows, int cols, const int width, const int boards,
                                         TLA_LOCAL tla_entry *memory, tla_entry *row) {
    const int pitch = TLA_POSTED_PITCH(width), own = subgroup.rank < rows ? subgroup.rank : -1;
    TLA_LOCAL tla_entry *pivots = memory + width, *posts = memory + tla_min(subgroup.rank, width + 1);
    tla_real diagonal = 1;
    if (own == 0) pivots[0] = row[0];
    tla_subgroup_sync(subgroup);
    TLA_UNROLL
    for (int j = 0; j < width; j++) {
        if (j >= cols) continue;
        if (own >= j) {
            const tla_real root = tla_sqrt(TLA_P(real_part)(pivots[j % boards * pitch]));
            if (j > 0) TLA_P(subtract_column)(row, own, memory + (j - 1) % boards * pitch, j - 1, width);
            const tla_entry quotient = TLA_P(divide_by_real)(row[j], root);
            row[j] = own == j ? TLA_P(from_real)(root) : quotient;
            diagonal = own == j ? root : diagonal;
            if (own < width) posts[j % boards * pitch] = tla_conj(row[j]);
            // Under the `if`, the compiler would index the row by `own`, and so keep it in memory.
            const tla_entry pivot = tla_fma(-quotient, tla_conj(quotient), row[(j + 1) % width]);
            if (own == j + 1 && j + 1 < width) pivots[(j + 1) % boards * pitch] = pivot;
        }
        tla_subgroup_sync(subgroup);
    }
    return diagonal;
}

#endif

// The leaf has a row in each work-item's registers. The first rows are factored together, which leaves their
// triangle posted, and each later one is solved against that by its own work-item.

// Every column needs a work-item for its diagonal.
TLA_INLINE int TLA(cholesky_leaf_width)(tla_team team, int n) {
    (void)n;
    return TLA(rows_for_team)(team);
}

TLA_FUNCTION int TLA(cholesky_leaf)(tla_team team, tla_matrix l) {
    enum { tla_width = TLA_SOLVE_LEAF, tla_strip = TLA_LEAF_STRIP, tla_pitch = TLA_POSTED_PITCH(tla_width) };
    TLA_LOCAL tla_entry *posted = TLA_P(take)(&team, tla_width * tla_pitch), *strips = TLA_P(take)(&team, 0);
    const int most = tla_min(team.size, TLA_P(capacity)(team) / TLA_STRIP_SCRATCH(1, tla_strip));
    const tla_subgroup subgroup = tla_first_subgroup(team, most < tla_strip ? most : most / tla_strip * tla_strip);
    // Columns that the leaf lacks are computed all the same, from these zeros, and dropped.
    const int padding = l.cols < tla_width ? tla_width * tla_pitch + TLA_STRIP_SCRATCH(tla_strip, tla_strip) : 0;
    for (int i = team.rank; i < padding; i += team.size) posted[i] = 0;
    tla_sync();
    for (int top = 0; top < l.rows; top += subgroup.size) {
        const tla_matrix run = TLA(rows_of)(l, top, tla_min(top + subgroup.size, l.rows));
        const int form = top == 0 ? TLA_LOWER : 0;
        tla_entry row[tla_width];
        TLA(load_rows)(subgroup, run, form, tla_width, tla_strip, strips, row);
        if (top == 0)
            TLA_P(cholesky_rows)(subgroup, run.rows, l.cols, tla_width, tla_width, posted, row);
        else if (subgroup.rank < run.rows)
            TLA_P(substitute_alone)(posted, l.cols, tla_width, TLA_FACTORING, row);
        TLA(store_rows)(subgroup, row, subgroup.rank, tla_width, tla_strip, strips, run, form);
    }
    int info = 0;
    TLA_UNROLL
    for (int j = tla_width - 1; j >= 0; j--)
        if (j < l.cols && !TLA_P(is_positive)(TLA_P(real_part)(posted[j * tla_pitch + j]))) info = j + 1;
    tla_sync();
    return info;
}

// A narrow stretch stays in the cache from its load to its last store, and a wider one reads those before it less
// often.
TLA_INLINE int TLA(cholesky_stretch)(int n) { return n <= 192 ? 32 : n <= 768 ? 64 : 128; }

// A triangle is loaded in patches. A warp takes 4 rows by 8 columns of one at a time, so that their mirror image
// comes in whole sectors too, and it has all of the patch's loads in flight together.

// A work-item's share of the patch: the entries 4 rows and 8 columns apart from (row, col) on, above row `end`.
TLA_INLINE void TLA(load_patch)(tla_matrix a, bool symmetrize, tla_matrix l, int row, int col, int end) {
    enum { tla_side = 4 };
    tla_entry below[tla_side][tla_side], above[tla_side][tla_side];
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

TLA_FUNCTION void TLA(cholesky_load)(tla_team team, tla_matrix a, bool symmetrize, tla_matrix l, int from, int to) {
    enum { tla_rows = 16, tla_cols = 32 };
    const int end = symmetrize || a.data != l.data ? to : from;  // in place, a triangle is there already
    // The shares of each row of patches are numbered on from the last one's, which spreads them over the team.
    int share = team.rank;
    for (int top = from; top < end; top += tla_rows) {
        const int shares = tla_round_up(tla_min(top + 1, l.cols), tla_cols);
        for (; share < shares; share += team.size) {
            const int left = share & -tla_cols, in_patch = share % tla_cols;  // a patch has as many shares as columns
            TLA(load_patch)(a, symmetrize, l, top + in_patch / 8, left + share % 8, end);
        }
        share -= shares;
    }
    tla_sync();
}
