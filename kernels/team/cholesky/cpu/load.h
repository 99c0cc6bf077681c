// The CPU loads a triangle in squares of whole vectors, and transposes their mirror images in registers.

// Its products are fastest when they are wide, so all of the matrix is one stretch.
TLA_INLINE int TLA(cholesky_stretch)(int n) { return n; }

TLA_FUNCTION void TLA(cholesky_load)(tla_team team, tla_matrix a, bool symmetrize, tla_matrix l, int from, int to) {
    (void)team;
    if (!symmetrize && a.data == l.data) return;
    const tla_operand source = tla_plain(a);
    for (int row = from; row < to; row += TLA_WIDTH)
        for (int col = 0; col <= row; col += TLA_WIDTH) {
            tla_vector mirror[TLA_WIDTH] = {0};
            if (col < row && row + TLA_WIDTH <= to) {  // a whole square, as most are
                if (symmetrize) TLA(load_transposed)(tla_at(a, col, row), a.stride, mirror);
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++) {
                    const tla_vector x = tla_load(tla_at(a, row + i, col));
                    tla_store(tla_at(l, row + i, col), symmetrize ? TLA_V(symmetric_part)(x, mirror[i]) : x);
                }
                continue;
            }
            if (symmetrize) TLA(fetch_columns)(&source, col, row, mirror);
            TLA_UNROLL
            for (int i = 0; i < TLA_WIDTH; i++) {
                if (row + i >= to) continue;
                const int lanes = row + i + 1 - col;
                const tla_vector x = tla_load_lanes(tla_at(a, row + i, col), 0, lanes);
                tla_store_lanes(tla_at(l, row + i, col), 0, lanes,
                                symmetrize ? TLA_V(symmetric_part)(x, mirror[i]) : x);
            }
        }
}
