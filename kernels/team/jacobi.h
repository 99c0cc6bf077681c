// Symmetric eigenproblems by Jacobi's method. The rotations of one step, p + q = sum, touch different rows and
// columns, so the team does them at once. Both triangles of A are kept, and the eigenvectors in rows, so that every
// access runs along a row.

#define TLA_JACOBI_PAIRS 256  // rotations that local memory holds; a longer step goes in pieces

// Pair i is (p + i, q - i). The arrays hold its rotation, and its diagonal entries after it.
typedef struct {
    int p, q, count;
    TLA_LOCAL tla_real *sines, *half_tangents, *pp, *qq;
} TLA(jacobi_step);

// Returns whether this work-item found anything to rotate.
TLA_INLINE bool TLA(plan_rotations)(tla_team team, tla_matrix a, const TLA(jacobi_step) *step) {
    tla_mask rotated = tla_splat_int(0);
    for (int i = tla_rank(team) * TLA_WIDTH; i < step->count; i += tla_size(team) * TLA_WIDTH) {
        const int p = step->p + i, q = step->q - i, count = step->count - i;
        const TLA_V(jacobi_block) block = TLA_V(diagonalize)(TLA(gather)(tla_at(a, p, p), a.stride + 1, count),
                                                             TLA(gather)(tla_at(a, p, q), a.stride - 1, count),
                                                             TLA(gather)(tla_at(a, q, q), -a.stride - 1, count));
        TLA_L(store)(step->sines + i, block.rotation.sine);
        TLA_L(store)(step->half_tangents + i, block.rotation.half_tangent);
        TLA_L(store)(step->pp + i, block.pp);
        TLA_L(store)(step->qq + i, block.qq);
        for (int lane = 0; lane < TLA_WIDTH; lane++)
            if (TLA_V(int_lane)(block.rotated, lane))
                *tla_at(a, p + lane, q - lane) = *tla_at(a, q - lane, p + lane) = 0;
        rotated |= block.rotated;
    }
    tla_sync();
    return TLA_V(any)(rotated);
}

// An entry that two pairs touch takes the outer pair first. So the rows of a pair take the column rotations of the
// pairs outside it before their own row rotation, and those of the pairs inside it after. Other rows take all after.
TLA_FUNCTION void TLA(rotate_columns)(tla_team team, tla_matrix a, const TLA(jacobi_step) *step, bool before) {
    const tla_spread s = tla_spread_over(team, step->count, TLA_WIDTH);
    for (int row = s.row; row < a.rows; row += s.row_step) {
        const int depth = tla_min(row - step->p, step->q - row), own = depth >= 0 && depth < step->count ? depth : -1;
        const int from = before ? 0 : own + 1, to = before ? own : step->count;
        for (int i = from / TLA_WIDTH * TLA_WIDTH + s.col; i < to; i += s.col_step) {
            const TLA_V(rotation) rotation = {TLA_L(load)(step->sines + i), TLA_L(load)(step->half_tangents + i)};
            TLA_SPACE tla_real *left = tla_at(a, row, step->p + i), *right = tla_at(a, row, step->q - i);
            tla_vector x = tla_load_lanes(left, from - i, to - i), y = TLA(load_backwards)(right, from - i, to - i);
            TLA_V(rotate)(rotation, &x, &y);
            tla_store_lanes(left, from - i, to - i, x);
            TLA(store_backwards)(right, from - i, to - i, y);
        }
    }
    tla_sync();
}

// With `diagonal`, each pair's own block gets its planned entries instead. No sync.
TLA_INLINE void TLA(rotate_rows)(tla_team team, tla_matrix m, const TLA(jacobi_step) *step, const bool diagonal) {
    const tla_spread s = tla_spread_over(team, m.cols, TLA_WIDTH);
    for (int i = s.row; i < step->count; i += s.row_step) {
        const int p = step->p + i, q = step->q - i;
        const TLA_V(rotation) rotation = {tla_splat(step->sines[i]), tla_splat(step->half_tangents[i])};
        for (int col = s.col; col < m.cols; col += s.col_step) {
            const tla_vector upper = tla_load_lanes(tla_at(m, p, col), 0, m.cols - col);
            const tla_vector lower = tla_load_lanes(tla_at(m, q, col), 0, m.cols - col);
            tla_vector x = upper, y = lower;
            TLA_V(rotate)(rotation, &x, &y);
            if (diagonal) {
                const tla_mask at_p = tla_lanes() == p - col, at_q = tla_lanes() == q - col;
                x = tla_select(at_p, tla_splat(step->pp[i]), tla_select(at_q, upper, x));
                y = tla_select(at_q, tla_splat(step->qq[i]), tla_select(at_p, lower, y));
            }
            tla_store_lanes(tla_at(m, p, col), 0, m.cols - col, x);
            tla_store_lanes(tla_at(m, q, col), 0, m.cols - col, y);
        }
    }
}

// Returns whether anything was rotated.
TLA_FUNCTION bool TLA(jacobi_sweep)(tla_team team, tla_matrix a, tla_matrix vectors) {
    const int n = a.rows;
    tla_team rest = team;
    TLA(jacobi_step) step;
    step.sines = TLA_P(take)(&rest, TLA_JACOBI_PAIRS);
    step.half_tangents = TLA_P(take)(&rest, TLA_JACOBI_PAIRS);
    step.pp = TLA_P(take)(&rest, TLA_JACOBI_PAIRS);
    step.qq = TLA_P(take)(&rest, TLA_JACOBI_PAIRS);
    bool rotated = false;
    for (int sum = 1; sum <= 2 * n - 3; sum++)
        for (step.p = tla_max(0, sum - n + 1); 2 * step.p < sum; step.p += TLA_JACOBI_PAIRS) {
            step.q = sum - step.p;
            step.count = tla_min(TLA_JACOBI_PAIRS, (step.q - step.p + 1) / 2);
            const bool found = TLA(plan_rotations)(team, a, &step);
            if (!found && tla_size(team) == 1) continue;
            rotated |= found;
            TLA(rotate_columns)(team, a, &step, true);
            TLA(rotate_rows)(team, a, &step, true);
            TLA(rotate_rows)(team, vectors, &step, false);
            tla_sync();
            TLA(rotate_columns)(team, a, &step, false);
        }
    return TLA_P(team_any)(rest, rotated);
}

// The sum of the squares of unit * A off the diagonal. It overwrites the first row.
TLA_INLINE tla_real TLA(off_diagonal_squares)(tla_team team, tla_matrix a, tla_real unit) {
    for (int col = 1 + tla_rank(team); col < a.cols; col += tla_size(team)) {
        tla_real squares = 0;
        for (int row = 0; row < col; row++) squares = TLA_P(add_square)(squares, *tla_at(a, row, col), unit);
        *tla_at(a, 0, col) = squares;
    }
    tla_sync();
    tla_real squares = 0;
    for (int col = 1; col < a.cols; col++) squares = tla_fma(2, *tla_at(a, 0, col), squares);
    tla_sync();
    return squares;
}

// Moves each eigenvector from its row of `rows` to its sorted column of `columns`, then the sorted values to the
// first row of `rows`.
TLA_INLINE void TLA(sort_pairs)(tla_team team, tla_matrix values, tla_matrix rows, tla_matrix columns) {
    const int n = values.rows;
    for (int pass = 0; pass < 2; pass++) {
        for (int first = tla_rank(team) * TLA_WIDTH; first < n; first += tla_size(team) * TLA_WIDTH) {
            const tla_mask places = TLA(sorted_places)(values, first);
            for (int i = first; i < tla_min(first + TLA_WIDTH, n); i++) {
                const int place = TLA_V(int_lane)(places, i - first);
                if (pass == 0)
                    for (int k = 0; k < n; k++) *tla_at(columns, k, place) = *tla_at(rows, i, k);
                else
                    *tla_at(rows, 0, place) = *tla_at(values, i, 0);
            }
        }
        tla_sync();
    }
}

TLA_FUNCTION void TLA(eigh_jacobi)(tla_team team, tla_matrix a, tla_matrix w, tla_matrix v, TLA_SPACE tla_real *work,
                                   TLA_SPACE int *info) {
    const int n = a.rows;
    const tla_matrix m = TLA(view)(work, n, n);
    const TLA_P(bits) largest = TLA(load_symmetric)(team, a, 0, m);
    if (!TLA_P(is_finite)(TLA_P(as_vector)(largest))) {
        TLA(reject_spectrum)(team, w, v, info);
        return;
    }
    const TLA_P(scaling) scaling = TLA_P(jacobi_scaling)(largest);
    const tla_real unit = TLA_P(jacobi_unit)(largest);
    TLA(rescale)(team, m, 0, scaling.down);
    TLA(fill)(team, v, 0, 0);
    TLA(diag_add)(team, v, 1, TLA(none)());

    bool rotating = true;
    for (int sweep = 0; rotating && sweep < TLA_JACOBI_SWEEPS; sweep++) rotating = TLA(jacobi_sweep)(team, m, v);
    const tla_real left_over = rotating ? TLA(off_diagonal_squares)(team, m, unit) : 0;

    TLA(copy)(team, TLA(strided_view)(work, n, 1, n + 1), w);
    TLA(sort_pairs)(team, w, v, m);
    TLA(report_spectrum)(team, v.data, scaling.up, unit, left_over, w, info);
    TLA(orient)(team, m, v);
}
