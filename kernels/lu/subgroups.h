// LU with a subgroup for each matrix, which is read once, factored in registers, and written once.

#include "../triangular/subgroup_solve.h"

// Leaves a row of A's factor in each work-item, writes the info, and returns it.
TLA_INLINE int factor_subgroup(const tla_task *task, tla_subgroup subgroup, TLA_LOCAL tla_entry *memory, tla_entry *row,
                               TLA_P(lu_row) *own) {
    const tla_matrix a = tla_subgroup_argument(task, subgroup, LU_A);
    TLA(load_rows)(subgroup, a, 0, TLA_SUBGROUP, TLA_SUBGROUP_STRIP, memory, row);
    TLA_P(lu_rows)(subgroup, a.rows, a.cols, TLA_SUBGROUP, 1, memory, row, own);
    const int info = tla_first_failure(subgroup, !TLA_P(is_divisor)(own->diagonal), own->place, memory);
    if (subgroup.rank == 0 && tla_has_matrix(task, subgroup)) *tla_subgroup_integers(task, subgroup, LU_INFO) = info;
    return info;
}

TLA_INLINE void entry_subgroup_lu(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    TLA_LOCAL tla_entry *memory = tla_subgroup_memory(team, subgroup);
    tla_entry row[TLA_SUBGROUP];
    TLA_P(lu_row) own;
    factor_subgroup(task, subgroup, memory, row, &own);
    const tla_matrix lu = tla_subgroup_argument(task, subgroup, LU_FACTOR);
    TLA(store_rows)(subgroup, row, own.place, TLA_SUBGROUP, TLA_SUBGROUP_STRIP, memory, lu, 0);
    if (own.place < lu.rows) tla_subgroup_integers(task, subgroup, LU_PIVOTS)[own.place] = own.pivot;
}
TLA_KERNEL(subgroup_lu, TLA_SUBGROUPS)

// The work-item that read row i of A also reads row i of B, so B needs no permuting.
TLA_INLINE void entry_subgroup_solve(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    TLA_LOCAL tla_entry *memory = tla_subgroup_memory(team, subgroup);
    tla_entry row[TLA_SUBGROUP];
    TLA_P(lu_row) own;
    const int info = factor_subgroup(task, subgroup, memory, row, &own);
    const tla_matrix b = tla_subgroup_argument(task, subgroup, LU_B), x = tla_subgroup_argument(task, subgroup, LU_X);
    const int n = tla_cols_in(task, LU_A);
    for (int col = 0; col < tla_lane_k(task, LU_X); col++) {
        tla_entry entry = subgroup.rank < b.rows ? *tla_at(b, subgroup.rank, col) : 0;
        entry = TLA_P(substitute_rows)(subgroup, row, own.place, n, TLA_SUBGROUP, TLA_LOWER | TLA_UNIT, entry, memory);
        entry = TLA_P(substitute_rows)(subgroup, row, own.place, n, TLA_SUBGROUP, TLA_UPPER, entry, memory);
        if (own.place < x.rows) *tla_at(x, own.place, col) = info ? 0 : entry;
    }
}
TLA_KERNEL(subgroup_solve, TLA_SUBGROUPS)

// A factor with a pivot outside the matrix counts as failed.
TLA_INLINE bool subgroup_has_failed(const tla_task *task, tla_subgroup subgroup, int rows,
                                    TLA_LOCAL tla_entry *memory) {
    bool failed = rows > 0 && *tla_subgroup_integers(task, subgroup, LU_INFO) != 0;
    TLA_OVERLAPPED
    for (int j = subgroup.rank; j < rows; j += subgroup.size) {
        const int pivot = tla_subgroup_integers(task, subgroup, LU_PIVOTS)[j];
        failed |= pivot < 0 || pivot >= rows;
    }
    return tla_first_failure(subgroup, failed, subgroup.rank, memory) != 0;
}

// Makes the swaps in the work-item's own column of X, or undoes them.
TLA_INLINE void swap_column(const tla_task *task, tla_subgroup subgroup, tla_matrix x, const bool backwards) {
    if (subgroup.rank >= x.cols) return;
    TLA_OVERLAPPED
    for (int done = 0; done < x.rows; done++) {
        const int j = backwards ? x.rows - 1 - done : done, pivot = tla_subgroup_integers(task, subgroup, LU_PIVOTS)[j];
        const tla_entry own = *tla_at(x, j, subgroup.rank);
        *tla_at(x, j, subgroup.rank) = *tla_at(x, pivot, subgroup.rank);
        *tla_at(x, pivot, subgroup.rank) = own;
    }
}

// AX = B as X = U^-1 L^-1 PB, and A'X = B as PX = L^-T U^-T B.
TLA_INLINE void entry_subgroup_lu_solve(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SOLVE_ROWS);
    TLA_LOCAL tla_entry *memory = tla_solve_memory(team, subgroup);
    const tla_matrix lu = tla_subgroup_argument(task, subgroup, LU_FACTOR);
    const tla_matrix b = tla_subgroup_argument(task, subgroup, LU_B), x = tla_subgroup_argument(task, subgroup, LU_X);
    const bool failed = subgroup_has_failed(task, subgroup, lu.rows, memory);
    const tla_matrix swapped = TLA(rows_of)(x, 0, failed ? 0 : x.rows);
#ifdef TLA_FIXED_MODE  // a transposed solve, since the plain one's mode is 0
    const int form = form_of_solve(TLA_FIXED_MODE);
    tla_solve_by_blocks(subgroup, lu, TLA_UPPER | form, b, x, memory);
    tla_solve_by_blocks(subgroup, lu, TLA_LOWER | TLA_UNIT | form, x, x, memory);
    swap_column(task, subgroup, swapped, true);
#else
    TLA_OVERLAPPED
    for (int i = 0; i < x.rows && subgroup.rank < x.cols; i++)
        *tla_at(x, i, subgroup.rank) = *tla_at(b, i, subgroup.rank);
    swap_column(task, subgroup, swapped, false);
    tla_solve_by_blocks(subgroup, lu, TLA_LOWER | TLA_UNIT, x, x, memory);
    tla_solve_by_blocks(subgroup, lu, TLA_UPPER, x, x, memory);
#endif
    tla_drop_solution(subgroup, failed, x);
}
TLA_KERNEL(subgroup_lu_solve, TLA_SUBGROUPS)
