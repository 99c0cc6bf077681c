// The kernels of the symmetric indefinite factorisation and of what is built on it.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

#include "../triangular/kernel_gradients.h"

// LDL' with a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(ldl) ldl_at(const tla_task *task, tla_long index) {
    const TLA(ldl) f = {tla_as_stored_at(task, LDL_FACTOR, index), tla_integers_at(task, LDL_PIVOTS, index),
                        tla_integers(task, LDL_INFO)};
    return f;
}

TLA_INLINE TLA_GLOBAL tla_entry *ldl_work(const tla_task *task) {
    return tla_argument_at(task, LDL_WORK, task->slot).data;
}

TLA_INLINE void entry_ldl(tla_team team, const tla_task *task) {
    tla_preload(team, task, LDL_A);
    TLA(ldl_factor)(team, ldl_at(task, task->item), tla_argument(task, LDL_A), ldl_work(task));
}
TLA_KERNEL(ldl, 1)

TLA_INLINE void entry_ldl_solve(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, LDL_FACTOR, tla_cols_in(task, LDL_X));
    const tla_matrix x = tla_sliced(task, LDL_X);
    TLA_WHEN (x.cols > 0)
        TLA(ldl_solve)(team, ldl_at(task, task->item), tla_is_column_major(task, LDL_FACTOR), tla_sliced(task, LDL_B),
                       x);
}
TLA_KERNEL(ldl_solve, 1)

TLA_INLINE void entry_solve_symmetric(tla_team team, const tla_task *task) {
    const TLA(ldl) f = ldl_at(task, task->slot);
    tla_preload(team, task, LDL_A);
    TLA(ldl_factor)(team, f, tla_argument(task, LDL_A), ldl_work(task));
    TLA(ldl_solve)(team, f, false, tla_argument(task, LDL_B), tla_argument(task, LDL_X));
}
TLA_KERNEL(solve_symmetric, 1)

TLA_INLINE void entry_ldl_inertia(tla_team team, const tla_task *task) {
    tla_preload(team, task, LDL_FACTOR);
    TLA(ldl_inertia)(team, tla_argument(task, LDL_FACTOR), tla_integers(task, LDL_COUNTS), ldl_work(task));
}
TLA_KERNEL(ldl_inertia, 1)

TLA_INLINE void entry_ldl_solve_backward(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, LDL_FACTOR, tla_cols_in(task, LDL_X));
    TLA(ldl_solve_backward)(team, ldl_at(task, task->item), tla_argument(task, LDL_X), tla_argument(task, LDL_DX),
                            tla_argument(task, LDL_DA), tla_argument(task, LDL_DB), ldl_work(task));
}
TLA_KERNEL(ldl_solve_backward, 1)

// LDL' and its solve's gradient with a launch for each step. routines.c puts them in order.

// A panel may ask for any column, so it waits for the whole update, and has one part.
TLA_INLINE void entry_ldl_step(tla_team team, const tla_task *task) {
    const TLA(ldl) f = ldl_at(task, task->item);
    const int n = f.a.cols, stage = task->job->mode;
    if (stage == LDL_LOAD) {
        TLA(ldl_load)(team, tla_argument(task, LDL_A), f.a, tla_slice_after(task, 0, n, 0, true));
    } else if (stage == LDL_PANEL) {
        TLA(ldl_factor_panel)(team, f, task->job->step, ldl_work(task));
    } else if (stage == LDL_UPDATE) {
        const tla_range done = TLA(ldl_panel_columns)(f.a, task->job->step);
        TLA(ldl_update)(team, f, done, tla_slice(task, done.from), tla_slice_after(task, done.to, n, 0, true),
                        ldl_work(task));
    } else {
        TLA(ldl_report)(team, f);
    }
}
TLA_KERNEL(ldl_step, 1)

TLA_INLINE void entry_ldl_solve_backward_step(tla_team team, const tla_task *task) {
    const TLA(ldl) f = ldl_at(task, task->item);
    const tla_matrix x = tla_argument(task, LDL_X), w = TLA(view)(ldl_work(task), x.rows, x.cols);
    const tla_matrix own = own_sides(task, w);
    if (TLA(ldl_failed)(team, f, false)) return;
    if (task->job->step == LDL_SUBTRACT_OUTERS)
        TLA(subtract_outers)(team, w, x, tla_argument(task, LDL_DA), tla_slice_after(task, 0, x.rows, 0, true));
    else if (own.cols > 0)
        TLA(ldl_pull_back)(team, f, tla_sliced(task, LDL_DX), own, own_sides(task, tla_argument(task, LDL_DB)));
}
TLA_KERNEL(ldl_solve_backward_step, 1)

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
        tla_read_entries(team, task, arg, n, n, to);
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
        tla_zero_lanes(team, tla_lane_entries(task, LDL_FACTOR, (i + 1) * n - zeros, zeros));
        tla_write_lanes(team, f + i * n, 1, tla_lane_entries(task, LDL_FACTOR, i * n, end));
    }
    if (!by_rows) tla_write_entries(team, task, LDL_FACTOR, n, n, f);
}

// The kernels that factor share this one copy. It returns the info.
TLA_LANE_FACTOR tla_mask read_and_factor(tla_team team, const tla_task *task, int n, tla_vector *a, tla_mask *piv) {
    tla_vector columns[3 * TLA_MOST_N];
    tla_preload_lanes(team, task, LDL_A);
    read_square(team, task, LDL_A, n, a);
    return TLA_V(ldl_lanes)(n, a, piv, columns, team.engine);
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

// The gradients take the places of the factor and of X. One that is left out is neither read nor written.
TLA_INLINE void entry_lane_ldl_solve_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LDL_FACTOR), k = tla_lane_k(task, LDL_X);
    TLA_ENTRIES(square, TLA_SQUARE);
    TLA_ENTRIES(sides, TLA_SIDES);
    TLA_ENTRIES(w, TLA_SIDES);
    tla_mask piv[TLA_MOST_N];
    const tla_mask failed = read_factor(team, task, n, square, piv);
    tla_read_entries(team, task, LDL_DX, n, k, w);
    TLA_V(ldl_solve_lanes)(n, k, square, piv, failed, w);
    if (tla_is_given(task, LDL_DA)) {
        tla_read_entries(team, task, LDL_X, n, k, sides);
        tla_read_entries(team, task, LDL_DA, n, n, square);
        TLA_V(subtract_outers_lanes)(n, k, w, sides, failed, square);
        tla_write_entries(team, task, LDL_DA, n, n, square);
    }
    tla_add_entries(team, task, LDL_DB, n, k, failed, w, sides);
}
TLA_LANE_KERNEL(lane_ldl_solve_backward)

#ifdef TLA_SUBGROUP
#include "subgroups.h"
#endif

#include "../batch/end.h"
