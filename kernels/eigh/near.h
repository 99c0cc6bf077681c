// Where Jacobi's sweeps and Householder's panels work.

#if TLA_COOPERATIVE && TLA_IN_GLOBAL

// Once the rest of a matrix in a GPU's global memory fits in local memory, each panel is reduced there. A row is a long
// sequence of short loops, each of which would otherwise wait for the second-level cache.

#define TLA_PANEL_VECTORS (2 * TLA_TRIDIAGONAL_PANEL + 7)  // the pairs, five more rows, and two for the overlaps

TLA_INLINE bool TLA(panel_fits)(tla_team team, int side) {
    return side * (side + TLA_PANEL_VECTORS) + TLA_DOT_BATCH * TLA_DOT_PITCH <= TLA_P(capacity)(team);
}

// The reduction of an n x n matrix, padded to `side`.
TLA_INLINE TLA_L(reduction) TLA(take_reduction)(tla_team *team, int n, int side, bool graded) {
    TLA_L(reduction) r;
    r.n = n;
    r.graded = graded;
    r.a = TLA_L(view)(TLA_P(take)(team, side * side), side, side);
    r.pairs = TLA_L(view)(TLA_P(take)(team, 2 * TLA_TRIDIAGONAL_PANEL * side), 2 * TLA_TRIDIAGONAL_PANEL, side);
    r.diagonal = TLA_P(take)(team, side);
    r.off_diagonal = TLA_P(take)(team, side);
    r.tau = TLA_P(take)(team, side);
    r.old_diagonal = TLA_P(take)(team, side);
    r.dots = TLA_P(take)(team, side);
    r.overlaps = TLA_P(take)(team, 2 * side);
    return r;
}

// `held` becomes r from row and column `top` on.
TLA_INLINE void TLA(fetch_reduction)(tla_team team, const TLA(reduction) *r, int top, const TLA_L(reduction) *held) {
    const int side = held->a.rows;
    for (int i = 0; i < side; i += TLA_DOT_LANES) {
        const tla_operand rows = tla_plain(tla_block(r->a, top + i, top + i, TLA_DOT_LANES, side - i));
        TLA(stage)(team, TLA_L(at)(held->a, i, i), side, &rows, 1);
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
    TLA_FROM_LOCAL(copy)(team, TLA_L(rows_of)(held->a, 0, rows), tla_block(r->a, top, top, rows, side));
    TLA_FROM_LOCAL(copy)(team, TLA_L(columns_of)(held->pairs, rest, side),
                         TLA(columns_of)(r->pairs, top + rest, top + side));
}

// The panel at `top`, unless `side` is 0.
TLA_FUNCTION void TLA(reduce_near)(tla_team team, const TLA(reduction) *r, int top, int side) {
    const TLA_L(reduction) held = TLA(take_reduction)(&team, side ? r->n - top : 1, side, r->graded);
    const tla_range rows = TLA_L(panel_rows)(&held, 0);
    TLA(fetch_reduction)(team, r, top, &held);
    TLA_L(reduce_rows)(team, &held, rows);
    TLA(return_panel)(team, &held, rows.to, r, top);
}

// Whichever way is not taken gets no rows, so that no barrier stands under an `if`.
TLA_INLINE void TLA(reduce_panel)(tla_team team, const TLA(reduction) *r, int panel) {
    const tla_range rows = TLA(panel_rows)(r, panel);
    const int side = r->a.rows - rows.from;
    const bool fits = TLA(panel_fits)(team, side);
    TLA(reduce_rows)(team, r, TLA_MAKE(tla_range){fits ? rows.to : rows.from, rows.to});
    TLA(reduce_near)(team, r, rows.from, fits ? side : 0);
}

// A sweep over matrices in a GPU's global memory, when A's triangle fits in local memory.
//
// The vectors stay where they are, and no rotation depends on them. So the rotations of TLA_RUN sums are noted, and
// then each work-item applies them to one column: p by p, with the TLA_RUN rows that p meets in registers. Every row
// still gets its rotations in the sweep's order, and is moved once where the steps would move it TLA_RUN times.

#define TLA_RUN 8  // even

// The rotation of (p, first + t - p) is in row t and column p - lowest. Where there is no such pair, it is zero.
typedef struct {
    int first, lowest;  // the first sum, a multiple of TLA_RUN, and its first p
    TLA_L(matrix) sines, half_tangents;
} TLA(rotation_run);

TLA_INLINE int TLA(run_cols)(int n) { return (n + TLA_RUN) / 2; }

TLA_INLINE TLA_P(rotation) TLA(noted)(const TLA(rotation_run) *run, int t, int p) {
    const int col = p - run->lowest;
    const TLA_P(rotation) rotation = {*TLA_L(at)(run->sines, t, col), *TLA_L(at)(run->half_tangents, t, col)};
    return rotation;
}

// Makes a run's steps on A alone.
TLA_INLINE void TLA(make_run)(tla_team team, TLA_L(triangle) a, tla_spread spread, const TLA(rotation_run) *run) {
    for (int i = tla_rank(team); i < TLA_RUN * run->sines.cols; i += tla_size(team))
        run->sines.data[i] = run->half_tangents.data[i] = 0;
    tla_sync();
    TLA_ROLLED
    for (int t = 0; t < tla_min(TLA_RUN, TLA(all_sums)(a.n).to - run->first); t++) {
        TLA_L(jacobi_step) step;
        TLA_L(aim_step)(&step, run->first + t, TLA(first_p)(a.n, run->first + t), a.n);
        step.sines = TLA_L(at)(run->sines, t, step.p - run->lowest);
        step.half_tangents = TLA_L(at)(run->half_tangents, t, step.p - run->lowest);
        step.spread = spread;
        TLA_L(plan_rotations)(team, a, &step);
        TLA_L(rotate_blocks)(a, &step);
    }
}

// As p rises, the rows that it meets slide down towards it. From the middle on, p is one of them.
TLA_INLINE void TLA(replay_run)(const TLA(rotation_run) *run, tla_matrix column) {
    const int n = column.rows, middle = run->first / 2;
    int q = run->first - run->lowest;
    tla_real own = *tla_at(column, run->lowest, 0), met[TLA_RUN];
    TLA_UNROLL
    for (int t = 0; t < TLA_RUN; t++) met[t] = q + t < n ? *tla_at(column, q + t, 0) : 0;
    TLA_ROLLED
    for (int p = run->lowest; p < middle; p++, q--) {
        const tla_real next_own = *tla_at(column, p + 1, 0), next_met = *tla_at(column, q - 1, 0);
        TLA_UNROLL
        for (int t = 0; t < TLA_RUN; t++) TLA_P(rotate)(TLA(noted)(run, t, p), &own, met + t);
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
            if (i < j && i + j < TLA_RUN) TLA_P(rotate)(TLA(noted)(run, i + j, middle + i), met + i, met + j);
    }
    TLA_UNROLL
    for (int t = 0; t < TLA_RUN; t++)
        if (middle + t < n) *tla_at(column, middle + t, 0) = met[t];
}

TLA_INLINE void TLA(move_triangle)(tla_team team, tla_matrix a, TLA_L(triangle) held, const bool inwards) {
    const tla_spread s = tla_spread_over(team, a.cols, 1);
    for (int col = s.col; col < a.cols; col += s.col_step)
        for (int row = s.row; row <= col; row += s.row_step) {
            TLA_LOCAL tla_real *entry = held.data + (TLA_L(row_start)(held, row) + col);
            if (inwards)
                *entry = *tla_at(a, row, col);
            else
                *tla_at(a, row, col) = *entry;
        }
    tla_sync();
}

TLA_FUNCTION void TLA(sweep_near)(tla_team team, tla_matrix a, tla_matrix vectors) {
    const int n = a.rows, cols = TLA(run_cols)(n);
    const TLA_L(triangle) held = {TLA_P(take)(&team, n * (n + 1) / 2), n, n, true};
    const tla_spread spread = tla_spread_over(team, (n + 1) / 2, 1);
    TLA(rotation_run) run;
    run.sines = TLA_L(view)(TLA_P(take)(&team, TLA_RUN * cols), TLA_RUN, cols);
    run.half_tangents = TLA_L(view)(TLA_P(take)(&team, TLA_RUN * cols), TLA_RUN, cols);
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

// Whichever way is not taken gets an empty matrix, so that no barrier stands under an `if`.
TLA_INLINE void TLA(whole_sweep)(tla_team team, tla_matrix a, tla_matrix vectors) {
    const int n = a.rows, rounding = 48;  // of three arrays to whole cache lines
    const int held = n * (n + 1) / 2 + 2 * TLA_RUN * TLA(run_cols)(n) + rounding <= TLA_P(capacity)(team) ? n : 0;
    TLA(sweep_near)(team, tla_block(a, 0, 0, held, held), vectors);
    TLA(sweep)(team, a, vectors, TLA(all_sums)(n - held));
}

#else

// A sweep and a panel work where the matrix is: in a CPU's cache, or in local memory already.

TLA_INLINE void TLA(whole_sweep)(tla_team team, tla_matrix a, tla_matrix vectors) {
    TLA(sweep)(team, a, vectors, TLA(all_sums)(a.rows));
}

TLA_INLINE void TLA(reduce_panel)(tla_team team, const TLA(reduction) *r, int panel) {
    TLA(reduce_rows)(team, r, TLA(panel_rows)(r, panel));
}

#endif
