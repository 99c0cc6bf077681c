// The inverse with a subgroup for each matrix. The factor is posted by columns, with zeros beyond it, and each
// work-item solves for a column of the identity in its registers.
//
// Both substitutions go by blocks of TLA_SOLVE_ROWS, and move the column along its registers by as many. So every index
// into those is a constant, though the loops over blocks stay loops.

#define TLA_INVERSE_PITCH TLA_POSTED_PITCH(TLA_SUBGROUP)

// Replaces b by L^-1 b, whose last block ends up in the last registers.
TLA_INLINE void substitute_forwards(const TLA_LOCAL tla_entry *posted, int n, tla_entry *b) {
    TLA_ROLLED
    for (int first = 0; first < n; first += TLA_SOLVE_ROWS) {
        const TLA_LOCAL tla_entry *l = posted + first * (TLA_INVERSE_PITCH + 1);
        tla_entry y[TLA_SOLVE_ROWS];
        TLA_UNROLL
        for (int k = 0; k < TLA_SOLVE_ROWS; k++) {
            y[k] = b[k];
            TLA_P(subtract_posted_as)(b, y[k], l + k * TLA_INVERSE_PITCH, k + 1, TLA_SOLVE_ROWS, TLA_COMMUTED);
        }
        TLA_UNROLL
        for (int down = TLA_SOLVE_ROWS; down < TLA_SUBGROUP; down += TLA_SOLVE_ROWS) {
            if (first + down >= n) continue;
            TLA_UNROLL
            for (int k = 0; k < TLA_SOLVE_ROWS; k++)
                TLA_P(subtract_posted_as)(b + down, y[k], l + (k * TLA_INVERSE_PITCH + down), 0, TLA_SOLVE_ROWS,
                                          TLA_COMMUTED);
        }
        TLA_UNROLL
        for (int i = 0; i < TLA_SUBGROUP; i++)
            b[i] = i + TLA_SOLVE_ROWS < TLA_SUBGROUP ? b[i + TLA_SOLVE_ROWS] : y[i % TLA_SOLVE_ROWS];
    }
}

// Whether to take the terms of a column of U. Beyond the matrix, real ones are -0 and change no sum.
TLA_INLINE bool takes_terms(int col, int n) { return TLA_IS_REAL || col < n; }

// Stores U^-1 b in the column x, for the b that substitute_forwards has left.
TLA_INLINE void substitute_backwards(const TLA_LOCAL tla_entry *posted, tla_entry *b, tla_matrix x) {
    tla_entry *block = b + (TLA_SUBGROUP - TLA_SOLVE_ROWS);
    TLA_ROLLED
    for (int first = (x.rows - 1) & -TLA_SOLVE_ROWS; first >= 0; first -= TLA_SOLVE_ROWS) {
        const TLA_LOCAL tla_entry *u = posted + first * (TLA_INVERSE_PITCH + 1);
        TLA_UNROLL
        for (int k = TLA_SOLVE_ROWS - 1; k >= 0; k--) {
            const TLA_LOCAL tla_entry *column = u + k * TLA_INVERSE_PITCH;
            block[k] = first + k < x.rows ? tla_divide(block[k], column[k]) : 0;
            TLA_UNROLL
            for (int i = 0; i < TLA_SOLVE_ROWS; i++)
                if (i < k && takes_terms(first + k, x.rows)) block[i] = tla_fma(column[i], -block[k], block[i]);
        }
        TLA(store_strided)(block, x.rows - first, TLA_SOLVE_ROWS, tla_at(x, first, 0), x.stride);
        TLA_UNROLL
        for (int up = TLA_SOLVE_ROWS; up < TLA_SUBGROUP; up += TLA_SOLVE_ROWS) {
            if (up > first) continue;
            TLA_UNROLL
            for (int k = TLA_SOLVE_ROWS - 1; k >= 0; k--)
                if (takes_terms(first + k, x.rows))
                    TLA_P(subtract_posted_as)(block - up, block[k], u + (k * TLA_INVERSE_PITCH - up), 0, TLA_SOLVE_ROWS,
                                              TLA_COMMUTED);
        }
        TLA_UNROLL
        for (int i = TLA_SUBGROUP - 1; i >= TLA_SOLVE_ROWS; i--) b[i] = b[i - TLA_SOLVE_ROWS];
    }
}

// The row to which the swaps take row `place`.
TLA_INLINE int swapped_place(const tla_task *task, tla_subgroup subgroup, int rows, int place) {
    TLA_OVERLAPPED
    for (int j = 0; j < rows; j++) {
        const int pivot = tla_subgroup_integers(task, subgroup, LU_PIVOTS)[j];
        place = place == j ? pivot : place == pivot ? j : place;
    }
    return place;
}

TLA_INLINE void entry_subgroup_lu_inverse(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    TLA_LOCAL tla_entry *posted = TLA_P(take_for_subgroup)(&team, subgroup, LU_INVERSE_SCRATCH(TLA_SUBGROUP));
    const tla_matrix lu = tla_subgroup_argument(task, subgroup, LU_FACTOR);
    tla_entry column[TLA_SUBGROUP];
    TLA(load_columns)(subgroup, lu, 0, TLA_SUBGROUP, column);
    const bool failed = subgroup_has_failed(task, subgroup, lu.rows, posted);
    const int place = swapped_place(task, subgroup, lu.rows, subgroup.rank);
    TLA_P(post_row)(posted + subgroup.rank * TLA_INVERSE_PITCH, column, 0, TLA_SUBGROUP);
    tla_subgroup_sync(subgroup);

    const tla_matrix x = tla_subgroup_argument(task, subgroup, LU_X);
    if (subgroup.rank < x.rows) {
        TLA_UNROLL
        for (int i = 0; i < TLA_SUBGROUP; i++) column[i] = TLA_P(from_real)(i == place ? 1 : 0);
        substitute_forwards(posted, x.rows, column);
        substitute_backwards(posted, column, TLA(columns_of)(x, subgroup.rank, subgroup.rank + 1));
    }
    tla_drop_solution(subgroup, failed, x);
}
TLA_KERNEL(subgroup_lu_inverse, TLA_SUBGROUPS)
