// Cholesky with a crew for each matrix, which is read once and factored in registers.

#include "../triangular/bands.h"

// Turns a row of a's lower triangle into that of its symmetric part.
TLA_INLINE void symmetrize_row(tla_crew crew, tla_matrix a, tla_real *row) {
    const TLA_GLOBAL tla_real *mirror = tla_at(a, 0, crew.rank);
    const int count = crew.rank < a.rows ? crew.rank : 0;
    TLA_UNROLL
    for (int j = 0; j < TLA_CREW; j++, mirror += a.stride)
        row[j] = TLA_P(symmetric_part)(row[j], j < count ? *mirror : row[j]);
}

// `row` becomes this work-item's row of the factor, as far as its diagonal. Returns the info, and writes it.
TLA_INLINE int factor_by_crew(const tla_task *task, tla_crew crew, bool symmetrize, TLA_LOCAL tla_real *memory,
                              tla_real *row) {
    const tla_matrix a = tla_crew_argument(task, crew, CHOLESKY_A);
    TLA(load_rows)(crew, a, TLA_LOWER, TLA_CREW, TLA_CREW_STRIP, memory, row);
    if (symmetrize) symmetrize_row(crew, a, row);
    const tla_real diagonal = TLA_P(cholesky_rows)(crew, a.rows, a.cols, TLA_CREW, 2, memory, row);
    const int info = tla_first_failure(crew, !TLA_P(is_positive)(diagonal), crew.rank, memory);
    if (crew.rank == 0 && tla_has_matrix(task, crew)) *tla_crew_integers(task, crew, CHOLESKY_INFO) = info;
    return info;
}

TLA_INLINE void entry_crew_cholesky(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_CREW);
    TLA_LOCAL tla_real *memory = tla_crew_memory(team, crew);
    tla_real row[TLA_CREW];
    const int info = factor_by_crew(task, crew, task->job->mode == CHOLESKY_SYMMETRIC, memory, row);
    const int kept = info ? tla_min(crew.rank + 1, info - 1) : crew.rank + 1;
    TLA_UNROLL
    for (int j = 0; j < TLA_CREW; j++) row[j] = j < kept ? row[j] : 0;
    TLA(store_rows)(crew, row, crew.rank, TLA_CREW, TLA_CREW_STRIP, memory,
                    tla_crew_argument(task, crew, CHOLESKY_FACTOR), 0);
}
TLA_KERNEL(crew_cholesky, TLA_CREWS)

// X = T^-1 B, or zeros after a failure, where `row` is this work-item's row of T. It touches only that row of B and X.
TLA_INLINE void solve_by_crew(tla_crew crew, const tla_real *row, int n, const int form, bool failed, tla_matrix b,
                              tla_matrix x, TLA_LOCAL tla_real *memory) {
    const bool member = crew.rank < x.rows;
    TLA_ROLLED
    for (int col = 0; col < x.cols; col++) {
        const tla_real given = member ? *tla_at(b, crew.rank, col) : 0;
        const tla_real solved = TLA_P(substitute_rows)(crew, row, crew.rank, n, TLA_CREW, form, given, memory);
        if (member) *tla_at(x, crew.rank, col) = failed ? 0 : solved;
    }
}

TLA_INLINE void entry_crew_solve_spd(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_CREW);
    TLA_LOCAL tla_real *memory = tla_crew_memory(team, crew);
    const tla_matrix b = tla_crew_argument(task, crew, CHOLESKY_B), x = tla_crew_argument(task, crew, CHOLESKY_X);
    const int n = tla_cols_in(task, CHOLESKY_A);
    tla_real row[TLA_CREW];
    const bool failed = factor_by_crew(task, crew, true, memory, row) != 0;
    solve_by_crew(crew, row, n, TLA_LOWER, failed, b, x, memory);
    TLA(transpose_lower)(crew, TLA_CREW, TLA_CREW_STRIP, memory, row);
    solve_by_crew(crew, row, n, TLA_LOWER | TLA_TRANSPOSED, failed, x, x, memory);
}
TLA_KERNEL(crew_solve_spd, TLA_CREWS)

TLA_INLINE void entry_crew_cho_solve(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_BAND);
    TLA_LOCAL tla_real *memory = tla_band_memory(team, crew);
    const tla_matrix l = tla_crew_argument(task, crew, CHOLESKY_FACTOR);
    const tla_matrix b = tla_crew_argument(task, crew, CHOLESKY_B), x = tla_crew_argument(task, crew, CHOLESKY_X);
    const int info = tla_has_matrix(task, crew) ? *tla_crew_integers(task, crew, CHOLESKY_INFO) : 0;
    const int mode = task->job->mode;
    if (mode != CHOLESKY_SOLVE_LT) tla_solve_by_bands(crew, l, TLA_LOWER, b, x, memory);
    if (mode != CHOLESKY_SOLVE_L)
        tla_solve_by_bands(crew, l, TLA_LOWER | TLA_TRANSPOSED, mode == CHOLESKY_SOLVE_LT ? b : x, x, memory);
    tla_drop_solution(crew, info != 0, x);
}
TLA_KERNEL(crew_cho_solve, TLA_CREWS)
