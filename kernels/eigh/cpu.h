// What the eigensolvers do differently on a CPU. jacobi.h, tridiagonal.h and divide.h state the contracts.

// Jacobi's steps keep both triangles of A, so that every access runs along a row.

// Finds the rotations, and settles each pair's own 2 x 2 block. Returns whether there is anything to rotate.
TLA_INLINE bool TLA(plan_rotations)(tla_matrix a, const TLA(jacobi_step) *step) {
    tla_mask rotated = tla_splat_int(0);
    TLA_ROLLED
    for (int i = 0; i < step->count; i += TLA_WIDTH) {
        const int p = step->p + i, q = step->q - i, count = step->count - i;
        const TLA_V(jacobi_block) block = TLA_V(diagonalize)(TLA(gather)(tla_at(a, p, p), a.stride + 1, count),
                                                             TLA(gather)(tla_at(a, p, q), a.stride - 1, count),
                                                             TLA(gather)(tla_at(a, q, q), -a.stride - 1, count));
        TLA_L(store)(step->sines + i, block.rotation.sine);
        TLA_RL(store)(step->lags + i, block.rotation.lag);
        for (int lane = 0; lane < TLA_WIDTH; lane++) {
            if (!TLA_V(int_lane)(block.rotated, lane)) continue;
            *tla_at(a, p + lane, p + lane) = TLA_V(lane)(block.pp, lane);
            *tla_at(a, q - lane, q - lane) = TLA_V(lane)(block.qq, lane);
            *tla_at(a, p + lane, q - lane) = *tla_at(a, q - lane, p + lane) = 0;
        }
        rotated |= block.rotated;
    }
    return TLA_V(any)(rotated);
}

// The rows of a pair take the column rotations of the pairs outside it `before` their own row rotation, and those of
// the pairs inside it after. Other rows take all after.
TLA_FUNCTION void TLA(rotate_columns)(tla_matrix a, const TLA(jacobi_step) *step, bool before) {
    for (int row = 0; row < a.rows; row++) {
        const int depth = tla_min(row - step->p, step->q - row);
        const int own = depth >= 0 && depth < step->count ? depth : -1;  // the row's pair, if it has one
        const int from = before ? 0 : own + 1, to = before ? own : step->count;
        for (int i = from / TLA_WIDTH * TLA_WIDTH; i < to; i += TLA_WIDTH) {
            const TLA_V(rotation) rotation = {TLA_L(load)(step->sines + i), TLA_RL(load)(step->lags + i)};
            TLA_SPACE tla_entry *left = tla_at(a, row, step->p + i), *right = tla_at(a, row, step->q - i);
            tla_vector x = tla_load_lanes(left, from - i, to - i), y = TLA(load_backwards)(right, from - i, to - i);
            TLA_V(rotate_or_skip)(TLA_V(of_columns)(rotation), &x, &y);
            tla_store_lanes(left, from - i, to - i, x);
            TLA(store_backwards)(right, from - i, to - i, y);
        }
    }
}

// With `spare_blocks`, each pair's own block stays as it is.
TLA_INLINE void TLA(rotate_rows)(tla_matrix m, const TLA(jacobi_step) *step, const bool spare_blocks) {
    for (int i = 0; i < step->count; i++) {
        const int p = step->p + i, q = step->q - i;
        const TLA_V(rotation) rotation = {tla_splat(step->sines[i]), tla_rsplat(step->lags[i])};
        for (int col = 0; col < m.cols; col += TLA_WIDTH) {
            const tla_vector upper = tla_load_lanes(tla_at(m, p, col), 0, m.cols - col);
            const tla_vector lower = tla_load_lanes(tla_at(m, q, col), 0, m.cols - col);
            const tla_mask in_block = (tla_lanes() == p - col) | (tla_lanes() == q - col);
            tla_vector x = upper, y = lower;
            TLA_V(rotate_or_skip)(rotation, &x, &y);
            tla_store_lanes(tla_at(m, p, col), 0, m.cols - col, spare_blocks ? tla_select(in_block, upper, x) : x);
            tla_store_lanes(tla_at(m, q, col), 0, m.cols - col, spare_blocks ? tla_select(in_block, lower, y) : y);
        }
    }
}

TLA_INLINE void TLA(make_step)(tla_team team, tla_matrix a, tla_matrix vectors, const TLA(jacobi_step) *step) {
    if (!TLA(plan_rotations)(a, step)) return;
    TLA(rotate_columns)(a, step, true);
    TLA(rotate_rows)(a, step, true);
    TLA(rotate_rows)(vectors, step, false);
    TLA(rotate_columns)(a, step, false);
    (void)team;
}

// A sweep and a panel stay where the matrix is: in the cache.

TLA_INLINE bool TLA(sweep_in_local_memory)(tla_team team, tla_matrix a, tla_matrix vectors) {
    return (void)team, (void)a, (void)vectors, false;
}

TLA_INLINE bool TLA(reduce_in_local_memory)(tla_team team, const TLA(reduction) *r, int panel) {
    return (void)team, (void)r, (void)panel, false;
}

#if TLA_IS_REAL

// The team is a single subteam, and all of a merge's products go to the engine.

TLA_INLINE int TLA(subteams_for)(tla_team team, int merges, int rows) {
    return (void)team, (void)merges, (void)rows, 1;
}

TLA_INLINE void TLA(combine)(tla_team team, tla_matrix c, tla_matrix u, tla_matrix old, const TLA_SPACE int *picks) {
    TLA(product)(team, c, tla_plain(u), TLA(picked)(tla_plain(old), picks, u.cols), TLA_SET);
}

#endif
