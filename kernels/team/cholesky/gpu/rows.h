// Cholesky with a row in each work-item's registers. In step j the rows take the terms of column j - 1, divide by the
// root of the pivot, and post column j. Row j + 1 can then finish its pivot alone, so one sync a column is enough.

// Row i takes the terms of the posted column j. A warp leaves out the columns that are right of all of its diagonals.
TLA_INLINE void TLA_P(subtract_column)(tla_real *row, int i, const TLA_LOCAL tla_real *column, const int j,
                                       const int width) {
    const int near = tla_min(width, TLA_WARP);
    TLA_P(subtract_posted)(row, row[j], column, j + 1, near);
    if (j + 1 >= near || i >= near) TLA_P(subtract_posted)(row, row[j], column, tla_max(j + 1, near), width);
}

// Factors the first `cols` of `width` columns, a constant, and returns the row's diagonal entry, or 1 if it has none.
// That is not positive and finite where the pivot is not. What a row holds right of it is then of no use.
//
// Column j goes to the j-th of `boards` in turn, which is 2, or `width` to leave a posted triangle. Their
// TLA_POSTED_PITCH(width) reals each must be free on entry and, beyond `cols`, hold something.
TLA_INLINE tla_real TLA_P(cholesky_rows)(tla_crew crew, int rows, int cols, const int width, const int boards,
                                         TLA_LOCAL tla_real *memory, tla_real *row) {
    const int pitch = TLA_POSTED_PITCH(width), own = crew.rank < rows ? crew.rank : -1;
    TLA_LOCAL tla_real *pivots = memory + width, *posts = memory + tla_min(crew.rank, width + 1);
    tla_real diagonal = 1;
    if (own == 0) pivots[0] = row[0];
    tla_crew_sync(crew);
    TLA_UNROLL
    for (int j = 0; j < width; j++) {
        if (j >= cols) continue;
        if (own >= j) {
            const tla_real root = tla_sqrt(pivots[j % boards * pitch]);
            if (j > 0) TLA_P(subtract_column)(row, own, memory + (j - 1) % boards * pitch, j - 1, width);
            const tla_real quotient = row[j] / root;
            row[j] = own == j ? root : quotient;
            diagonal = own == j ? root : diagonal;
            if (own < width) posts[j % boards * pitch] = row[j];
            // Under the `if`, the compiler would index the row by `own`, and so keep it in memory.
            const tla_real pivot = tla_fma(-quotient, quotient, row[(j + 1) % width]);
            if (own == j + 1 && j + 1 < width) pivots[(j + 1) % boards * pitch] = pivot;
        }
        tla_crew_sync(crew);
    }
    return diagonal;
}
