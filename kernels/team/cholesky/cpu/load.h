// The CPU loads a triangle in squares of whole vectors, and transposes their mirror images in registers.

// Its products are fastest when they are wide, so all of the matrix is one stretch.
TLA_INLINE int TLA(cholesky_stretch)(int n) { return n; }

// Loads l's square at (row, col), as far as it is in the triangle and above row `end`.
TLA_INLINE void TLA(load_square_of_l)(tla_matrix a, bool by_columns, bool symmetrize, tla_matrix l, int row, int col,
                                      int end, const bool whole) {
    tla_vector mirror[TLA_WIDTH] = {0};
    if (whole && (symmetrize || by_columns)) TLA(load_transposed)(tla_at(a, col, row), a.stride, mirror);
    if (!whole && (symmetrize || by_columns)) {
        const tla_operand upper = tla_formed(a, TLA_UPPER);
        TLA(fetch_columns)(&upper, col, row, mirror);
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) {
        if (!whole && row + i >= end) continue;
        const int lanes = whole ? TLA_WIDTH : row + i + 1 - col;
        tla_vector x = mirror[i];
        if (symmetrize || !by_columns)
            x = whole ? tla_load(tla_at(a, row + i, col)) : tla_load_lanes(tla_at(a, row + i, col), 0, lanes);
        if (symmetrize) x = by_columns ? TLA_V(symmetric_part)(mirror[i], x) : TLA_V(symmetric_part)(x, mirror[i]);
        tla_store_lanes(tla_at(l, row + i, col), 0, lanes, x);
    }
}

// As cholesky_load. With `by_columns`, a holds the transpose of A.
TLA_FUNCTION void TLA(load_triangle)(tla_matrix a, bool by_columns, bool symmetrize, tla_matrix l, tla_range rows) {
    for (int top = rows.from; top < rows.to; top += TLA_TURNED_BLOCK) {
        const int end = tla_min(top + TLA_TURNED_BLOCK, rows.to);
        for (int left = 0; left < end; left += TLA_TURNED_BLOCK)
            for (int row = top; row < end; row += TLA_WIDTH)
                for (int col = left; col < left + TLA_TURNED_BLOCK && col <= row; col += TLA_WIDTH) {
                    if (col < row && row + TLA_WIDTH <= end)
                        TLA(load_square_of_l)(a, by_columns, symmetrize, l, row, col, end, true);
                    else
                        TLA(load_square_of_l)(a, by_columns, symmetrize, l, row, col, end, false);
                }
    }
}

TLA_INLINE void TLA(cholesky_load)(tla_team team, tla_matrix a, bool symmetrize, tla_matrix l, int from, int to) {
    if (symmetrize || a.data != l.data) TLA(load_triangle)(a, false, symmetrize, l, TLA_MAKE(tla_range){from, to});
    (void)team;
}
