// TZ = Y with a small crew for each matrix.

#include "bands.h"

// The first column, from 1, whose diagonal entry is no divisor, or 0.
TLA_INLINE int first_bad_divisor(tla_crew crew, tla_matrix t, TLA_LOCAL tla_real *memory) {
    int place = t.cols + crew.rank;
    for (int j = crew.rank; j < t.rows; j += crew.size)
        if (!TLA_P(is_divisor)(*tla_at(t, j, j))) place = tla_min(place, j);
    const int first = TLA_P(crew_best)(crew, TLA_MAKE(TLA_P(candidate)){0, place}, memory);
    tla_crew_sync(crew);
    return first < t.cols ? first + 1 : 0;
}

TLA_INLINE void entry_crew_triangular(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_BAND);
    TLA_LOCAL tla_real *memory = tla_band_memory(team, crew);
    const tla_matrix t = tla_crew_argument(task, crew, TRIANGULAR_T);
    const tla_matrix y = tla_crew_argument(task, crew, TRIANGULAR_Y), z = tla_crew_argument(task, crew, TRIANGULAR_Z);
    if (task->job->mode == TRIANGULAR_UPPER)
        tla_solve_by_bands(crew, t, TLA_UPPER, y, z, memory);
    else
        tla_solve_by_bands(crew, t, TLA_LOWER, y, z, memory);
    const int info = first_bad_divisor(crew, t, memory);  // last, when the diagonal is in the cache
    tla_drop_solution(crew, info != 0, z);
    if (crew.rank == 0 && tla_has_matrix(task, crew)) *tla_crew_integers(task, crew, TRIANGULAR_INFO) = info;
}
TLA_KERNEL(crew_triangular, TLA_CREWS)
