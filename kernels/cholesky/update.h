// LL' + VV' and LL' - VV', by the rotations of lane_update.h. TLA_UPDATE_COLS columns of V at a time are copied to the
// rows of the scratch, and cross L in strips of TLA_PANEL columns:
//
//   1. One work-item rotates the strip's corner, in waves as a lane does, and posts the rotations.
//   2. Each row below goes through them, in a lane of its own.
//
// The scratch starts with the copy of L's diagonal.

// `left` has what each of V's columns has left of the determinant.
TLA_INLINE void TLA(rotate_corner)(tla_matrix l, tla_matrix v, bool subtract, TLA_LOCAL tla_real *left,
                                   TLA_LOCAL TLA_P(update_rotation) *posted) {
    for (int wave = 0; wave < l.cols + v.rows - 1; wave++)
        for (int j = tla_max(wave - v.rows + 1, 0); j < tla_min(wave + 1, l.cols); j++) {
            const int col = wave - j;
            tla_entry diagonal = *tla_at(l, j, j);
            const TLA_P(update_rotation) r = TLA_P(rotation_onto)(&diagonal, *tla_at(v, col, j), subtract);
            if (subtract) left[col] = TLA_P(deplete)(left[col], r.cosine, &diagonal);
            *tla_at(l, j, j) = diagonal;
            posted[col * TLA_PANEL + j] = r;
            for (int i = j + 1; i < l.cols; i++) {
                tla_entry x = *tla_at(l, i, j), y = *tla_at(v, col, i);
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
                const TLA_V(update_rotation) all = {tla_rsplat(r.cosine), tla_splat(r.sine), tla_rsplat(r.secant)};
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
    TLA_LOCAL tla_real *left = TLA_RP(take)(&team, TLA_UPDATE_COLS);
    if (tla_rank(team) == 0)
        for (int col = 0; col < v.rows; col++) left[col] = 1;
    for (int first = 0; first < l.cols; first += TLA_PANEL) {
        const tla_matrix strip = tla_block(l, first, first, l.rows - first, tla_min(TLA_PANEL, l.cols - first));
        const tla_matrix rest = TLA(columns_of)(v, first, v.cols);
        tla_read_ahead(team.engine);
        if (tla_rank(team) == 0) TLA(rotate_corner)(strip, rest, subtract, left, posted);
        tla_sync();
        if (subtract)
            TLA(rotate_below)(team, strip, rest, true, posted);
        else
            TLA(rotate_below)(team, strip, rest, false, posted);
        tla_sync();
    }
}

TLA_INLINE tla_real TLA(largest_in_row)(tla_matrix m, int row) {
    return TLA(largest_in_column)(TLA(view)(tla_at(m, row, 0), m.cols, 1), 0);
}

TLA_INLINE bool TLA(update_may_fail)(tla_team team, tla_matrix v, bool subtract) {
    tla_real largest = 0;
    if (!subtract)
        for (int row = tla_rank(team); row < v.rows; row += tla_size(team))
            largest = TLA_RP(outweigh)(largest, TLA(largest_in_row)(v, row));
    return TLA_P(team_any)(team, subtract || TLA_P(may_fail_to_add)(largest));
}

// Makes the copy of L, or brings it `back`.
TLA_FUNCTION void TLA(mirror_factor)(tla_team team, tla_matrix l, TLA_SPACE tla_entry *diagonal, bool back) {
    const int from = back ? TLA_UPPER : TLA_LOWER, to = back ? TLA_LOWER : TLA_UPPER;
    TLA(deposit)(team, tla_formed(l, from | TLA_UNIT | TLA_TRANSPOSED), 1, l, TLA_SET | to | TLA_UNIT);
    for (int j = tla_rank(team); j < l.rows; j += tla_size(team)) {
        if (back)
            *tla_at(l, j, j) = diagonal[j];
        else
            diagonal[j] = *tla_at(l, j, j);
    }
    tla_sync();
}

// The first column, from 1, that a downdate has not left standing; 0 if there is none.
TLA_INLINE int TLA(first_fallen)(tla_team team, tla_matrix l, const TLA_SPACE tla_entry *old, tla_matrix v) {
    TLA_P(candidate) fallen = {0, 0};
    for (int j = tla_rank(team); j < l.rows && !fallen.key; j += tla_size(team))
        if (!TLA_P(is_left_standing)(*tla_at(l, j, j), old[j], TLA(largest_in_row)(v, j)))
            fallen = TLA_MAKE(TLA_P(candidate)){1, j + 1};
    return TLA_P(team_best)(team, fallen).index;
}

// Takes some of V's columns. The runs of one update ascend and share their scratch, and only the last writes the info.
TLA_FUNCTION void TLA(cholesky_rotate)(tla_team team, TLA(cholesky) f, tla_matrix v, tla_range cols, bool subtract,
                                       TLA_SPACE tla_entry *work) {
    const int n = f.l.rows, given_info = *f.info;
    const bool whole = TLA_P(is_whole_triangle)(n, given_info), ends = whole && cols.to == v.cols;
    const bool kept = TLA(update_may_fail)(team, v, subtract) && whole;
    TLA_WHEN (kept && cols.from == 0) TLA(mirror_factor)(team, f.l, work, false);
    for (int first = cols.from; first < cols.to && whole; first += TLA_UPDATE_COLS) {
        const tla_matrix some = TLA(columns_of)(v, first, tla_min(first + TLA_UPDATE_COLS, cols.to));
        const tla_matrix rows = TLA(view)(work + n, some.cols, tla_round_up(n, TLA_WIDTH));
        TLA(spell_out)(team, tla_formed(some, TLA_TRANSPOSED), rows);
        TLA(rotate_strips)(team, f.l, rows, subtract);
    }
    int info = ends ? 0 : given_info;
    TLA_WHEN (ends && subtract) info = TLA(first_fallen)(team, f.l, work, v);
    TLA_WHEN (ends && info == 0) info = TLA(info_of_triangle)(team, f.l);
    TLA_WHEN (ends && kept && !TLA_P(is_whole_triangle)(n, info)) TLA(mirror_factor)(team, f.l, work, true);
    TLA_WHEN ((ends && kept) || !whole) TLA(fill)(team, f.l, TLA_UPPER | TLA_UNIT, 0);  // as a lane does
    TLA(report)(team, f.info, info);
}
