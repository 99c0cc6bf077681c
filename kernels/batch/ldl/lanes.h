// LDL' with a lane for each small matrix.

// Whether it pays to move an operand row by row, and leave its upper triangle behind.
TLA_INLINE bool goes_by_rows(const tla_task *task, int arg, int n) {
    return TLA_MOST_N == TLA_LANE_MAX_N && n > 3 * TLA_WIDTH && !tla_lane_is_column_major(task, arg);
}

// The entries of row i that L and D may have, in whole vectors.
TLA_INLINE int row_length(int i, int n) { return tla_min(n, tla_round_up(i + 2, TLA_WIDTH)); }

// Reads at least the lower triangle, and the diagonal above it.
TLA_INLINE void read_square(tla_team team, const tla_task *task, int arg, int n, tla_vector *to) {
    if (goes_by_rows(task, arg, n))
        for (int i = 0; i < n; i++)
            tla_read_lanes(team, tla_lane_entries(task, arg, i * n, row_length(i, n)), 1, to + i * n);
    else
        tla_read_reals(team, task, arg, n, n, to);
}

TLA_INLINE void write_factor(tla_team team, const tla_task *task, int n, tla_vector *f) {
    const bool by_rows = goes_by_rows(task, LDL_FACTOR, n);
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const int end = by_rows ? row_length(i, n) : n;
        TLA_UNROLL_SMALL
        for (int j = i + 2; j < end; j++) f[i * n + j] = tla_splat(0);
        if (!by_rows) continue;
        // The zeros come first and in whole vectors, which may reach into the entries.
        const int zeros = tla_min(tla_round_up(n - end, TLA_WIDTH), n);
        TLA(fill)(team, tla_lane_entries(task, LDL_FACTOR, (i + 1) * n - zeros, zeros), 0, 0);
        tla_write_lanes(team, f + i * n, 1, tla_lane_entries(task, LDL_FACTOR, i * n, end));
    }
    if (!by_rows) tla_write_reals(team, task, LDL_FACTOR, n, n, f);
}

// Reads A and factors it, while the next matrices arrive. Returns the info.
TLA_LANE_FACTOR tla_mask read_and_factor(tla_team team, const tla_task *task, int n, tla_vector *a, tla_mask *piv) {
    tla_vector columns[3 * TLA_MOST_N];
    tla_preload_lanes(team, task, LDL_A);
    read_square(team, task, LDL_A, n, a);
    TLA_V(ldl_state) state = TLA_V(begin_ldl)(n, columns);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        piv[j] =
            n <= TLA_LANE_UNROLLED_N ? TLA_V(ldl_step)(true, n, a, j, &state) : TLA_V(ldl_step)(false, n, a, j, &state);
        tla_read_ahead(team);
    }
    return TLA_V(ldl_info_lanes)(n, a);
}

// Returns the lanes whose factor has failed.
TLA_LANE_FUNCTION tla_mask read_factor(tla_team team, const tla_task *task, int n, tla_vector *f, tla_mask *piv) {
    tla_mask info;
    read_square(team, task, LDL_FACTOR, n, f);
    tla_read_integers(team, task, LDL_PIVOTS, n, piv);
    tla_read_integers(team, task, LDL_INFO, 1, &info);
    return TLA_V(ldl_failed_lanes)(n, f, piv, info);
}

TLA_INLINE void entry_lane_ldl(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LDL_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    tla_mask piv[TLA_MOST_N];
    const tla_mask info = read_and_factor(team, task, n, a, piv);
    write_factor(team, task, n, a);
    tla_write_integers(team, task, LDL_PIVOTS, n, piv);
    tla_write_integers(team, task, LDL_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_ldl)

TLA_INLINE void entry_lane_ldl_solve(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LDL_FACTOR);
    TLA_ENTRIES(f, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_SOLVED_SIDES);
    tla_mask piv[TLA_MOST_N];
    const tla_mask failed = read_factor(team, task, n, f, piv);
    const tla_sides sides = tla_read_sides(team, task, LDL_B, n, x);
    for (int run = 0; run < sides.runs; run++) TLA_V(ldl_solve_lanes)(n, sides.together, f, piv, failed, x + run * n);
    tla_write_sides(team, task, LDL_X, sides, x);
}
TLA_LANE_KERNEL(lane_ldl_solve)

TLA_INLINE void entry_lane_solve_symmetric(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LDL_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_SOLVED_SIDES);
    tla_mask piv[TLA_MOST_N];
    const tla_mask info = read_and_factor(team, task, n, a, piv);
    const tla_sides sides = tla_read_sides(team, task, LDL_B, n, x);
    for (int run = 0; run < sides.runs; run++)
        TLA_V(ldl_solve_lanes)(n, sides.together, a, piv, info != 0, x + run * n);
    tla_write_sides(team, task, LDL_X, sides, x);
    tla_write_integers(team, task, LDL_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_solve_symmetric)

// The gradients take the places of the factor and of X in turn. One that is left out is neither read nor written.
TLA_INLINE void entry_lane_ldl_solve_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LDL_FACTOR), k = tla_lane_k(task, LDL_X);
    TLA_ENTRIES(square, TLA_SQUARE);
    TLA_ENTRIES(sides, TLA_SIDES);
    TLA_ENTRIES(w, TLA_SIDES);
    tla_mask piv[TLA_MOST_N];
    const tla_mask failed = read_factor(team, task, n, square, piv);
    tla_read_reals(team, task, LDL_DX, n, k, w);
    TLA_V(ldl_solve_lanes)(n, k, square, piv, failed, w);
    if (tla_is_given(task, LDL_DA)) {
        tla_read_reals(team, task, LDL_X, n, k, sides);
        tla_read_reals(team, task, LDL_DA, n, n, square);
        TLA_V(subtract_outers_lanes)(n, k, w, sides, failed, square);
        tla_write_reals(team, task, LDL_DA, n, n, square);
    }
    if (tla_is_given(task, LDL_DB)) {
        tla_read_reals(team, task, LDL_DB, n, k, sides);
        TLA_UNROLL_SMALL
        for (int i = 0; i < n * k; i++) sides[i] = tla_select(failed, sides[i], sides[i] + w[i]);
        tla_write_reals(team, task, LDL_DB, n, k, sides);
    }
}
TLA_LANE_KERNEL(lane_ldl_solve_backward)
