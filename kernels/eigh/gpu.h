// What the eigensolvers do differently on a GPU. jacobi.h, tridiagonal.h and divide.h state the contracts.

// Jacobi's steps keep only A's upper triangle. The indices that a step leaves alone are paired too, with no rotation,
// so that A falls into 2 x 2 blocks, each of which one work-item rotates from both sides. Rotating by nothing can
// change the sign of a zero, but off A's diagonal that reaches no result.

// An upper triangle in the rows of a square, or `packed` with no gaps between them.
typedef struct {
    TLA_SPACE tla_entry *data;
    int n, pitch;
    bool packed;
} TLA(triangle);

TLA_INLINE int TLA(row_start)(TLA(triangle) a, int i) { return i * a.pitch - (a.packed ? i * (i + 1) >> 1 : 0); }

// Entry (i, j) or (j, i). The one that is stored comes first.
TLA_INLINE TLA_SPACE tla_entry *TLA(entry_of)(TLA(triangle) a, int i, int j) {
    return a.data + tla_min(TLA(row_start)(a, i) + j, TLA(row_start)(a, j) + i);
}

// Finds the rotations, and settles each pair's own block.
TLA_INLINE void TLA(plan_rotations)(tla_team team, TLA(triangle) a, const TLA(jacobi_step) *step) {
    TLA_ROLLED
    for (int i = tla_rank(team); i < step->count; i += tla_size(team)) {
        const int p = step->p + i, q = step->q - i;
        TLA_SPACE tla_entry *pp = TLA(entry_of)(a, p, p), *pq = pp + (q - p), *qq = TLA(entry_of)(a, q, q);
        const TLA_P(jacobi_block) block = TLA_P(diagonalize)(*pp, *pq, *qq);
        *pp = block.pp;
        *pq = block.pq;
        *qq = block.qq;
        step->sines[i] = block.rotation.sine;
        step->lags[i] = block.rotated ? block.rotation.lag : 0;
    }
    tla_sync();
}

TLA_INLINE TLA_P(rotation) TLA(planned)(const TLA(jacobi_step) *step, int i) {
    const TLA_P(rotation) rotation = {step->sines[i], step->lags[i]};
    return rotation;
}

// The ith of the indices that are in none of the step's pairs: it skips the run of the p's, and then that of the q's.
TLA_INLINE int TLA(idle_index)(const TLA(jacobi_step) *step, int i) {
    return i + (i >= step->p ? step->count : 0) + (i > step->q - 2 * step->count ? step->count : 0);
}

// The blocks that pair j, which is (k, l), shares with the pairs before it. One idle index may be its own partner.
TLA_INLINE void TLA(rotate_blocks_of)(TLA(triangle) a, const TLA(jacobi_step) *step, int j) {
    const bool idle = j >= step->count;
    const int k = idle ? TLA(idle_index)(step, j - step->count) : step->p + j;
    const int l = idle ? TLA(idle_index)(step, a.n - 1 - j - step->count) : step->q - j;
    const TLA_P(rotation) inner = {idle ? 0 : step->sines[j], idle ? 0 : step->lags[j]};
    TLA_ROLLED
    for (int i = step->spread.row; i < tla_min(j, step->count); i += step->spread.row_step) {
        const TLA_P(rotation) outer = TLA(planned)(step, i);
        const int p = step->p + i, q = step->q - i;
        TLA_SPACE tla_entry *pk = TLA(entry_of)(a, p, k), *pl = TLA(entry_of)(a, p, l);
        TLA_SPACE tla_entry *qk = TLA(entry_of)(a, q, k), *ql = TLA(entry_of)(a, q, l);
        tla_entry x[2] = {TLA_P(conj_if)(k < p, *pk), TLA_P(conj_if)(l < p, *pl)};
        tla_entry y[2] = {TLA_P(conj_if)(k < q, *qk), TLA_P(conj_if)(l < q, *ql)};
        TLA_P(rotate)(outer, x, y);
        TLA_P(rotate)(outer, x + 1, y + 1);
        TLA_P(rotate)(TLA_P(of_columns)(inner), x, x + 1);
        TLA_P(rotate)(TLA_P(of_columns)(inner), y, y + 1);
        *pk = TLA_P(conj_if)(k < p, x[0]), *pl = TLA_P(conj_if)(l < p, x[1]);
        *qk = TLA_P(conj_if)(k < q, y[0]), *ql = TLA_P(conj_if)(l < q, y[1]);
    }
}

TLA_INLINE void TLA(rotate_blocks)(TLA(triangle) a, const TLA(jacobi_step) *step) {
    TLA_ROLLED
    for (int j = step->spread.col; 2 * j < a.n; j += step->spread.col_step) TLA(rotate_blocks_of)(a, step, j);
    tla_sync();
}

// A work-item takes a column and its mirror image. No sync.
TLA_INLINE void TLA(rotate_rows)(tla_matrix m, const TLA(jacobi_step) *step) {
    const tla_spread s = step->spread;
    const tla_long down = s.row_step * m.stride;
    TLA_ROLLED
    for (int col = s.col; 2 * col < m.cols; col += s.col_step) {
        const int mirror = m.cols - 1 - 2 * col;
        TLA_SPACE tla_entry *upper = tla_at(m, step->p + s.row, col), *lower = tla_at(m, step->q - s.row, col);
        TLA_ROLLED
        for (int i = s.row; i < step->count; i += s.row_step, upper += down, lower -= down) {
            const TLA_P(rotation) rotation = TLA(planned)(step, i);
            if (TLA_P(is_zero)(rotation.sine)) continue;
            tla_entry x[2] = {upper[0], upper[mirror]}, y[2] = {lower[0], lower[mirror]};
            TLA_P(rotate)(rotation, x, y);
            TLA_P(rotate)(rotation, x + 1, y + 1);
            upper[0] = x[0], upper[mirror] = x[1];
            lower[0] = y[0], lower[mirror] = y[1];
        }
    }
}

TLA_INLINE void TLA(make_step)(tla_team team, tla_matrix a, tla_matrix vectors, const TLA(jacobi_step) *step) {
    const TLA(triangle) upper = {a.data, a.rows, (int)a.stride, false};
    TLA(plan_rotations)(team, upper, step);
    TLA(rotate_rows)(vectors, step);
    TLA(rotate_blocks)(upper, step);
}

// A sweep over matrices in global memory, when A's triangle fits in local memory.
//
// The vectors stay where they are, and no rotation depends on them. So the rotations of TLA_RUN sums are noted, and
// then each work-item applies them to one column: p by p, with the TLA_RUN rows that p meets in registers. Every row
// still gets its rotations in the sweep's order, and is moved once where the steps would move it TLA_RUN times.

#define TLA_RUN 8  // even

// The rotation of (p, first + t - p) is in row t and column p - lowest. Where there is no such pair, it is zero.
typedef struct {
    int first, lowest;  // the first sum, a multiple of TLA_RUN, and its first p
    TLA_L(matrix) sines;
    TLA_RL(matrix) lags;
} TLA(rotation_run);

TLA_INLINE int TLA(run_cols)(int n) { return (n + TLA_RUN) / 2; }

TLA_INLINE TLA_P(rotation) TLA(noted)(const TLA(rotation_run) *run, int t, int p) {
    const int col = p - run->lowest;
    const TLA_P(rotation) rotation = {*TLA_L(at)(run->sines, t, col), *TLA_RL(at)(run->lags, t, col)};
    return rotation;
}

// Makes a run's steps on A alone.
TLA_INLINE void TLA(make_run)(tla_team team, TLA_L(triangle) a, tla_spread spread, const TLA(rotation_run) *run) {
    for (int i = tla_rank(team); i < TLA_RUN * run->sines.cols; i += tla_size(team)) {
        run->sines.data[i] = 0;
        run->lags.data[i] = 0;
    }
    tla_sync();
    TLA_ROLLED
    for (int t = 0; t < tla_min(TLA_RUN, TLA(all_sums)(a.n).to - run->first); t++) {
        TLA_L(jacobi_step) step;
        TLA_L(aim_step)(&step, run->first + t, TLA(first_p)(a.n, run->first + t), a.n);
        step.sines = TLA_L(at)(run->sines, t, step.p - run->lowest);
        step.lags = TLA_RL(at)(run->lags, t, step.p - run->lowest);
        step.spread = spread;
        TLA_L(plan_rotations)(team, a, &step);
        TLA_L(rotate_blocks)(a, &step);
    }
}

// As p rises, the rows that it meets slide down towards it. From the middle on, p is one of them.
TLA_INLINE void TLA(replay_run)(const TLA(rotation_run) *run, tla_matrix column) {
    const int n = column.rows, middle = run->first / 2;
    int q = run->first - run->lowest;
    tla_entry own = *tla_at(column, run->lowest, 0), met[TLA_RUN];
    TLA_UNROLL
    for (int t = 0; t < TLA_RUN; t++) met[t] = q + t < n ? *tla_at(column, q + t, 0) : 0;
    TLA_ROLLED
    for (int p = run->lowest; p < middle; p++, q--) {
        const tla_entry next_own = *tla_at(column, p + 1, 0), next_met = *tla_at(column, q - 1, 0);
        TLA_UNROLL
        for (int t = 0; t < TLA_RUN; t++) TLA_P(rotate_or_skip)(TLA(noted)(run, t, p), &own, met + t);
        *tla_at(column, p, 0) = own;
        if (q + TLA_RUN <= n) *tla_at(column, q + TLA_RUN - 1, 0) = met[TLA_RUN - 1];
        TLA_UNROLL
        for (int t = 1; t < TLA_RUN; t++) met[TLA_RUN - t] = met[TLA_RUN - t - 1];
        own = next_own;
        met[0] = next_met;
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_RUN; i++) {
        TLA_UNROLL
        for (int j = 0; j < TLA_RUN; j++)
            if (i < j && i + j < TLA_RUN) TLA_P(rotate_or_skip)(TLA(noted)(run, i + j, middle + i), met + i, met + j);
    }
    TLA_UNROLL
    for (int t = 0; t < TLA_RUN; t++)
        if (middle + t < n) *tla_at(column, middle + t, 0) = met[t];
}

TLA_INLINE void TLA(move_triangle)(tla_team team, tla_matrix a, TLA_L(triangle) held, const bool inwards) {
    const tla_spread s = tla_spread_over(team, a.cols, 1);
    for (int col = s.col; col < a.cols; col += s.col_step)
        for (int row = s.row; row <= col; row += s.row_step) {
            TLA_LOCAL tla_entry *entry = held.data + (TLA_L(row_start)(held, row) + col);
            if (inwards)
                *entry = *tla_at(a, row, col);
            else
                *tla_at(a, row, col) = *entry;
        }
    tla_sync();
}

TLA_FUNCTION void TLA(sweep_held)(tla_team team, tla_matrix a, tla_matrix vectors) {
    const int n = a.rows, cols = TLA(run_cols)(n);
    const TLA_L(triangle) held = {TLA_P(take)(&team, n * (n + 1) / 2), n, n, true};
    const tla_spread spread = tla_spread_over(team, (n + 1) / 2, 1);
    TLA(rotation_run) run;
    run.sines = TLA_L(view)(TLA_P(take)(&team, TLA_RUN * cols), TLA_RUN, cols);
    run.lags = TLA_RL(view)(TLA_RP(take)(&team, TLA_RUN * cols), TLA_RUN, cols);
    TLA(move_triangle)(team, a, held, true);
    for (run.first = 0; run.first < TLA(all_sums)(n).to; run.first += TLA_RUN) {
        run.lowest = TLA(first_p)(n, run.first);
        TLA(make_run)(team, held, spread, &run);
        TLA_ROLLED
        for (int col = tla_rank(team); col < n; col += tla_size(team))
            TLA(replay_run)(&run, TLA(columns_of)(vectors, col, col + 1));
        tla_sync();
    }
    TLA(move_triangle)(team, a, held, false);
}

TLA_INLINE bool TLA(sweep_in_local_memory)(tla_team team, tla_matrix a, tla_matrix vectors) {
    if (!TLA_IN_GLOBAL) return false;
    const int n = a.rows, rounding = 48;  // of three arrays to whole cache lines
    const bool fits = n * (n + 1) / 2 + 2 * TLA_RUN * TLA(run_cols)(n) + rounding <= TLA_P(capacity)(team);
    TLA_WHEN (fits) TLA(sweep_held)(team, a, vectors);
    return fits;
}

// Once the rest of a matrix in global memory fits in local memory, each panel is reduced there. A row is a long
// sequence of short loops, each of which would otherwise wait for the second-level cache.

#define TLA_PANEL_VECTORS (2 * TLA_TRIDIAGONAL_PANEL + 7)  // the pairs, five more rows, and two for the overlaps

// The reduction of an n x n matrix, padded to `side`.
TLA_INLINE TLA_L(reduction) TLA(take_reduction)(tla_team *team, int n, int side, bool graded) {
    TLA_L(reduction) r;
    r.n = n;
    r.graded = graded;
    r.a = TLA_L(view)(TLA_P(take)(team, side * side), side, side);
    r.pairs = TLA_L(view)(TLA_P(take)(team, 2 * TLA_TRIDIAGONAL_PANEL * side), 2 * TLA_TRIDIAGONAL_PANEL, side);
    r.diagonal = TLA_RP(take)(team, side);
    r.off_diagonal = TLA_RP(take)(team, side);
    r.tau = TLA_P(take)(team, side);
    r.old_diagonal = TLA_RP(take)(team, side);
    r.dots = TLA_P(take)(team, side);
    r.overlaps = TLA_P(take)(team, 2 * side);
    return r;
}

// `held` becomes r from row and column `top` on.
TLA_INLINE void TLA(fetch_reduction)(tla_team team, const TLA(reduction) *r, int top, const TLA_L(reduction) *held) {
    const int side = held->a.rows;
    TLA_ROLLED
    for (int i = 0; i < side; i += TLA_DOT_LANES) {
        const tla_operand rows = tla_plain(tla_block(TLA(view_from)(&r->a), top + i, top + i, TLA_DOT_LANES, side - i));
        TLA(stage)(team, TLA_L(at)(held->a, i, i), side, &rows);
    }
    for (int i = tla_rank(team); i < side; i += tla_size(team)) held->diagonal[i] = r->diagonal[top + i];
    tla_sync();
}

// Writes back the first `rows` rows, which are reduced, and the pairs as far as the rest of the matrix needs them.
TLA_INLINE void TLA(return_panel)(tla_team team, const TLA_L(reduction) *held, int rows, const TLA(reduction) *r,
                                  int top) {
    const int side = held->a.rows, rest = tla_min(side, TLA_TRIDIAGONAL_PANEL);
    for (int i = tla_rank(team); i < side; i += tla_size(team)) r->diagonal[top + i] = held->diagonal[i];
    for (int i = tla_rank(team); i < rows; i += tla_size(team)) {
        r->off_diagonal[top + i] = held->off_diagonal[i];
        r->tau[top + i] = held->tau[i];
    }
    TLA_FROM_LOCAL(copy)(team, TLA_L(rows_of)(held->a, 0, rows),
                         tla_block(TLA(view_from)(&r->a), top, top, rows, side));
    TLA_FROM_LOCAL(copy)(team, TLA_L(columns_of)(held->pairs, rest, side),
                         TLA(columns_of)(TLA(view_from)(&r->pairs), top + rest, top + side));
}

// The panel that starts at row `top`.
TLA_FUNCTION void TLA(reduce_held)(tla_team team, const TLA(reduction) *r, int top) {
    const TLA_L(reduction) held = TLA(take_reduction)(&team, r->n - top, r->a.rows - top, r->graded);
    TLA(fetch_reduction)(team, r, top, &held);
    TLA_L(reduce_panel)(team, &held, 0);
    TLA(return_panel)(team, &held, TLA_L(panel_rows)(&held, 0).to, r, top);
}

TLA_INLINE bool TLA(reduce_in_local_memory)(tla_team team, const TLA(reduction) *r, int panel) {
    if (!TLA_IN_GLOBAL) return false;
    const int top = TLA(panel_rows)(r, panel).from, side = r->a.rows - top;
    const bool fits = side * (side + TLA_PANEL_VECTORS) + TLA_DOT_BATCH * TLA_DOT_PITCH <= TLA_P(capacity)(team);
    TLA_WHEN (fits) TLA(reduce_held)(team, r, top);
    return fits;
}

#if TLA_IS_REAL

// Subteams make several small merges at once. They cannot use the engine, whose syncs depend on its operands. So a
// small merge multiplies straight from the cache, which is also quicker than staging its picked rows.

#define TLA_SMALL_MERGE 128  // rows
#define TLA_COMBINE_TILE 4   // rows and columns that a work-item sums at once

TLA_INLINE int TLA(subteams_for)(tla_team team, int merges, int rows) {
    int subteams = 1;
    while (rows <= TLA_SMALL_MERGE && 2 * subteams <= tla_min(merges, tla_size(team))) subteams *= 2;
    return subteams;
}

// The tile at (row, col), whose columns are `across` apart. Beyond c's edges it repeats the last row or column.
TLA_INLINE void TLA(combine_tile)(tla_matrix c, tla_matrix u, tla_matrix old, const TLA_SPACE int *picks, int row,
                                  int col, int across) {
    const TLA_SPACE tla_entry *u_rows[TLA_COMBINE_TILE], *old_cols[TLA_COMBINE_TILE];
    tla_entry sums[TLA_COMBINE_TILE][TLA_COMBINE_TILE] = {{0}};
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

#endif
