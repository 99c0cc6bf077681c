// LU with a crew for each matrix, which is read once, factored in registers, and written once.

#include "../triangular/bands.h"

// Leaves a row of A's factor in each work-item, writes the info, and returns it.
TLA_INLINE int factor_crew(const tla_task *task, tla_crew crew, TLA_LOCAL tla_real *memory, tla_real *row,
                           TLA_P(lu_row) *own) {
    const tla_matrix a = tla_crew_argument(task, crew, LU_A);
    TLA(load_rows)(crew, a, 0, TLA_CREW, TLA_CREW_STRIP, memory, row);
    TLA_P(lu_rows)(crew, a.rows, a.cols, TLA_CREW, 1, memory, row, own);
    const int info = tla_first_failure(crew, !TLA_P(is_divisor)(own->diagonal), own->place, memory);
    if (crew.rank == 0 && tla_has_matrix(task, crew)) *tla_crew_integers(task, crew, LU_INFO) = info;
    return info;
}

TLA_INLINE void entry_crew_lu(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_CREW);
    TLA_LOCAL tla_real *memory = tla_crew_memory(team, crew);
    tla_real row[TLA_CREW];
    TLA_P(lu_row) own;
    factor_crew(task, crew, memory, row, &own);
    const tla_matrix lu = tla_crew_argument(task, crew, LU_FACTOR);
    TLA(store_rows)(crew, row, own.place, TLA_CREW, TLA_CREW_STRIP, memory, lu, 0);
    if (own.place < lu.rows) tla_crew_integers(task, crew, LU_PIVOTS)[own.place] = own.pivot;
}
TLA_KERNEL(crew_lu, TLA_CREWS)

// The work-item that read row i of A also reads row i of B, so B needs no permuting.
TLA_INLINE void entry_crew_solve(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_CREW);
    TLA_LOCAL tla_real *memory = tla_crew_memory(team, crew);
    tla_real row[TLA_CREW];
    TLA_P(lu_row) own;
    const int info = factor_crew(task, crew, memory, row, &own);
    const tla_matrix b = tla_crew_argument(task, crew, LU_B), x = tla_crew_argument(task, crew, LU_X);
    const int n = tla_cols_in(task, LU_A);
    for (int col = 0; col < tla_lane_k(task, LU_X); col++) {
        tla_real entry = crew.rank < b.rows ? *tla_at(b, crew.rank, col) : 0;
        entry = TLA_P(substitute_rows)(crew, row, own.place, n, TLA_CREW, TLA_LOWER | TLA_UNIT, entry, memory);
        entry = TLA_P(substitute_rows)(crew, row, own.place, n, TLA_CREW, TLA_UPPER, entry, memory);
        if (own.place < x.rows) *tla_at(x, own.place, col) = info ? 0 : entry;
    }
}
TLA_KERNEL(crew_solve, TLA_CREWS)

// A factor with a pivot outside the matrix counts as failed.
TLA_INLINE bool has_failed(const tla_task *task, tla_crew crew, int rows, TLA_LOCAL tla_real *memory) {
    bool failed = rows > 0 && *tla_crew_integers(task, crew, LU_INFO) != 0;
    TLA_OVERLAPPED
    for (int j = crew.rank; j < rows; j += crew.size) {
        const int pivot = tla_crew_integers(task, crew, LU_PIVOTS)[j];
        failed |= pivot < 0 || pivot >= rows;
    }
    return tla_first_failure(crew, failed, crew.rank, memory) != 0;
}

// Makes the swaps in the work-item's own column of X, or undoes them.
TLA_INLINE void swap_column(const tla_task *task, tla_crew crew, tla_matrix x, const bool backwards) {
    if (crew.rank >= x.cols) return;
    TLA_OVERLAPPED
    for (int done = 0; done < x.rows; done++) {
        const int j = backwards ? x.rows - 1 - done : done, pivot = tla_crew_integers(task, crew, LU_PIVOTS)[j];
        const tla_real own = *tla_at(x, j, crew.rank);
        *tla_at(x, j, crew.rank) = *tla_at(x, pivot, crew.rank);
        *tla_at(x, pivot, crew.rank) = own;
    }
}

// AX = B as X = U^-1 L^-1 PB, and A'X = B as PX = L^-T U^-T B.
TLA_INLINE void entry_crew_lu_solve(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_BAND);
    TLA_LOCAL tla_real *memory = tla_band_memory(team, crew);
    const tla_matrix lu = tla_crew_argument(task, crew, LU_FACTOR);
    const tla_matrix b = tla_crew_argument(task, crew, LU_B), x = tla_crew_argument(task, crew, LU_X);
    const bool failed = has_failed(task, crew, lu.rows, memory);
    const tla_matrix swapped = TLA(rows_of)(x, 0, failed ? 0 : x.rows);
#ifdef LU_TRANSPOSED
    tla_solve_by_bands(crew, lu, TLA_UPPER | TLA_TRANSPOSED, b, x, memory);
    tla_solve_by_bands(crew, lu, TLA_LOWER | TLA_UNIT | TLA_TRANSPOSED, x, x, memory);
    swap_column(task, crew, swapped, true);
#else
    TLA_OVERLAPPED
    for (int i = 0; i < x.rows && crew.rank < x.cols; i++) *tla_at(x, i, crew.rank) = *tla_at(b, i, crew.rank);
    swap_column(task, crew, swapped, false);
    tla_solve_by_bands(crew, lu, TLA_LOWER | TLA_UNIT, x, x, memory);
    tla_solve_by_bands(crew, lu, TLA_UPPER, x, x, memory);
#endif
    tla_drop_solution(crew, failed, x);
}
TLA_KERNEL(crew_lu_solve, TLA_CREWS)
