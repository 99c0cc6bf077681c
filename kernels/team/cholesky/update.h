// LL' + VV' and LL' - VV', by the rotations of ../../lane/cholesky_update.h. TLA_UPDATE_COLS columns of V at a time are
// copied to the rows of the scratch, and cross L in strips of TLA_PANEL columns:
//
//   1. One work-item rotates the strip's corner, in waves as a lane does, and posts the rotations.
//   2. Each row below goes through them, in a lane of its own.

TLA_INLINE void TLA(rotate_corner)(tla_matrix l, tla_matrix v, bool subtract,
                                   TLA_LOCAL TLA_P(update_rotation) *posted) {
    for (int wave = 0; wave < l.cols + v.rows - 1; wave++)
        for (int j = tla_max(wave - v.rows + 1, 0); j < tla_min(wave + 1, l.cols); j++) {
            const int col = wave - j;
            tla_real diagonal = *tla_at(l, j, j);
            const TLA_P(update_rotation) r = TLA_P(rotation_onto)(&diagonal, *tla_at(v, col, j), subtract);
            *tla_at(l, j, j) = diagonal;
            posted[col * TLA_PANEL + j] = r;
            for (int i = j + 1; i < l.cols; i++) {
                tla_real x = *tla_at(l, i, j), y = *tla_at(v, col, i);
                TLA_P(rotate_into)(r, subtract, &x, &y);
                *tla_at(l, i, j) = x;
                *tla_at(v, col, i) = y;
            }
        }
}

// Only a whole strip has rows below its corner. No sync.
TLA_INLINE void TLA(rotate_below)(tla_team team, tla_matrix l, tla_matrix v, const bool subtract,
                                  const TLA_LOCAL TLA_P(update_rotation) *posted) {
    const tla_operand strip = tla_plain(l);
    for (int row = l.cols + tla_rank(team) * TLA_WIDTH; row < l.rows; row += tla_size(team) * TLA_WIDTH) {
        tla_vector columns[TLA_PANEL];
        TLA_UNROLL
        for (int j = 0; j < TLA_PANEL; j += TLA_WIDTH) TLA(fetch_columns)(&strip, row, j, columns + j);
        for (int col = 0; col < v.rows; col++) {
            tla_vector y = tla_load(tla_at(v, col, row));
            TLA_UNROLL
            for (int j = 0; j < TLA_PANEL; j++) {
                const TLA_P(update_rotation) r = posted[col * TLA_PANEL + j];
                const TLA_V(update_rotation) all = {tla_splat(r.cosine), tla_splat(r.sine), tla_splat(r.secant)};
                TLA_V(rotate_into)(all, subtract, columns + j, &y);
            }
            tla_store(tla_at(v, col, row), y);
        }
        TLA_UNROLL
        for (int j = 0; j < TLA_PANEL; j += TLA_WIDTH) TLA(store_columns)(l, row, j, columns + j);
    }
}

// The rows of v end in whole vectors.
TLA_FUNCTION void TLA(rotate_strips)(tla_team team, tla_matrix l, tla_matrix v, bool subtract) {
    TLA_LOCAL TLA_P(update_rotation) *posted =
        (TLA_LOCAL TLA_P(update_rotation) *)tla_take_bytes(&team, TLA_UPDATE_COLS * TLA_PANEL * (int)sizeof *posted);
    for (int first = 0; first < l.cols; first += TLA_PANEL) {
        const tla_matrix strip = tla_block(l, first, first, l.rows - first, tla_min(TLA_PANEL, l.cols - first));
        const tla_matrix rest = TLA(columns_of)(v, first, v.cols);
        tla_read_ahead(team);
        if (tla_rank(team) == 0) TLA(rotate_corner)(strip, rest, subtract, posted);
        tla_sync();
        if (subtract)
            TLA(rotate_below)(team, strip, rest, true, posted);
        else
            TLA(rotate_below)(team, strip, rest, false, posted);
        tla_sync();
    }
}

TLA_FUNCTION void TLA(cholesky_rotate)(tla_team team, TLA(cholesky) f, tla_matrix v, bool subtract,
                                       TLA_SPACE tla_real *work) {
    const int n = f.l.rows, had_failed = *f.info ? tla_clamp(*f.info, 1, n) : n + 1;
    for (int first = 0; first < v.cols; first += TLA_UPDATE_COLS) {
        const tla_matrix some = TLA(columns_of)(v, first, tla_min(first + TLA_UPDATE_COLS, v.cols));
        const tla_matrix rows = TLA(view)(work, some.cols, tla_round_up(n, TLA_WIDTH));
        TLA(spell_out)(team, tla_formed(some, TLA_TRANSPOSED), rows);
        TLA(rotate_strips)(team, f.l, rows, subtract);
    }
    const int bad = TLA(first_bad_diagonal)(team, f.l, true), failed = bad ? tla_min(bad, had_failed) : had_failed;
    const int sound = tla_max(failed - 1, 0);
    TLA(fill)(team, tla_block(f.l, sound, sound, n - sound, n - sound), TLA_LOWER, 0);
    TLA(report)(team, f.info, sound < n ? failed : 0);
}
