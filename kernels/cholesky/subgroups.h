// Cholesky with a subgroup for each matrix, which is read once and factored in registers.

#include "../triangular/subgroup_solve.h"

// A row of a's lower triangle becomes that of its symmetric part.
TLA_INLINE void symmetrize_row(tla_subgroup subgroup, tla_matrix a, tla_entry *row) {
    const TLA_GLOBAL tla_entry *mirror = tla_at(a, 0, subgroup.rank);
    const int count = subgroup.rank < a.rows ? subgroup.rank : 0;
    TLA_UNROLL
    for (int j = 0; j < TLA_SUBGROUP; j++, mirror += a.stride)
        row[j] = TLA_P(symmetric_part)(row[j], j < count ? *mirror : row[j]);
}

// `row` becomes this work-item's row of the factor, as far as its diagonal. Returns the info, and writes it.
TLA_INLINE int factor_by_subgroup(const tla_task *task, tla_subgroup subgroup, bool symmetrize,
                                  TLA_LOCAL tla_entry *memory, tla_entry *row) {
    const tla_matrix a = tla_subgroup_argument(task, subgroup, CHOLESKY_A);
    TLA(load_rows)(subgroup, a, TLA_LOWER, TLA_SUBGROUP, TLA_SUBGROUP_STRIP, memory, row);
    if (symmetrize) symmetrize_row(subgroup, a, row);
    const tla_real diagonal = TLA_P(cholesky_rows)(subgroup, a.rows, a.cols, TLA_SUBGROUP, 2, memory, row);
    const int info = tla_first_failure(subgroup, !TLA_P(is_positive)(diagonal), subgroup.rank, memory);
    if (subgroup.rank == 0 && tla_has_matrix(task, subgroup))
        *tla_subgroup_integers(task, subgroup, CHOLESKY_INFO) = info;
    return info;
}

TLA_INLINE void entry_subgroup_cholesky(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    TLA_LOCAL tla_entry *memory = tla_subgroup_memory(team, subgroup);
    tla_entry row[TLA_SUBGROUP];
    const int info = factor_by_subgroup(task, subgroup, task->job->mode == CHOLESKY_SYMMETRIC, memory, row);
    const int kept = info ? tla_min(subgroup.rank + 1, info - 1) : subgroup.rank + 1;
    TLA_UNROLL
    for (int j = 0; j < TLA_SUBGROUP; j++) row[j] = j < kept ? row[j] : 0;
    TLA(store_rows)(subgroup, row, subgroup.rank, TLA_SUBGROUP, TLA_SUBGROUP_STRIP, memory,
                    tla_subgroup_argument(task, subgroup, CHOLESKY_FACTOR), 0);
}
TLA_KERNEL(subgroup_cholesky, TLA_SUBGROUPS)

// X = T^-1 B, or zeros after a failure, where `row` is this work-item's row of T. It touches only that row of B and X.
TLA_INLINE void solve_by_subgroup(tla_subgroup subgroup, const tla_entry *row, int n, const int form, bool failed,
                                  tla_matrix b, tla_matrix x, TLA_LOCAL tla_entry *memory) {
    const bool member = subgroup.rank < x.rows;
    TLA_ROLLED
    for (int col = 0; col < x.cols; col++) {
        const tla_entry given = member ? *tla_at(b, subgroup.rank, col) : 0;
        const tla_entry solved =
            TLA_P(substitute_rows)(subgroup, row, subgroup.rank, n, TLA_SUBGROUP, form, given, memory);
        if (member) *tla_at(x, subgroup.rank, col) = failed ? 0 : solved;
    }
}

TLA_INLINE void entry_subgroup_solve_spd(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    TLA_LOCAL tla_entry *memory = tla_subgroup_memory(team, subgroup);
    const tla_matrix b = tla_subgroup_argument(task, subgroup, CHOLESKY_B),
                     x = tla_subgroup_argument(task, subgroup, CHOLESKY_X);
    const int n = tla_cols_in(task, CHOLESKY_A);
    tla_entry row[TLA_SUBGROUP];
    const bool failed = factor_by_subgroup(task, subgroup, true, memory, row) != 0;
    solve_by_subgroup(subgroup, row, n, TLA_LOWER, failed, b, x, memory);
    TLA(transpose_lower)(subgroup, TLA_SUBGROUP, TLA_SUBGROUP_STRIP, memory, row);
    solve_by_subgroup(subgroup, row, n, TLA_LOWER | TLA_ADJOINT, failed, x, x, memory);
}
TLA_KERNEL(subgroup_solve_spd, TLA_SUBGROUPS)

TLA_INLINE void entry_subgroup_cho_solve(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SOLVE_ROWS);
    TLA_LOCAL tla_entry *memory = tla_solve_memory(team, subgroup);
    const tla_matrix l = tla_subgroup_argument(task, subgroup, CHOLESKY_FACTOR);
    const tla_matrix b = tla_subgroup_argument(task, subgroup, CHOLESKY_B),
                     x = tla_subgroup_argument(task, subgroup, CHOLESKY_X);
    const int info = tla_has_matrix(task, subgroup) ? *tla_subgroup_integers(task, subgroup, CHOLESKY_INFO) : 0;
    const int mode = task->job->mode;
    if (mode != CHOLESKY_SOLVE_LT) tla_solve_by_blocks(subgroup, l, TLA_LOWER, b, x, memory);
    if (mode != CHOLESKY_SOLVE_L)
        tla_solve_by_blocks(subgroup, l, TLA_LOWER | TLA_ADJOINT, mode == CHOLESKY_SOLVE_LT ? b : x, x, memory);
    tla_drop_solution(subgroup, info != 0, x);
}
TLA_KERNEL(subgroup_cho_solve, TLA_SUBGROUPS)
