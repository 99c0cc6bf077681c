// The kernels that solve with any triangle, and their gradients.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

#include "kernel_gradients.h"

// TZ = Y with a team for each matrix, or for some columns of Z.

TLA_INLINE void entry_triangular(tla_team team, const tla_task *task) {
    const tla_matrix t = tla_as_stored(task, TRIANGULAR_T);
    const int form = tla_stored_form(task, TRIANGULAR_T, task->job->mode == TRIANGULAR_UPPER ? TLA_UPPER : TLA_LOWER);
    tla_preload_factor(team, task, TRIANGULAR_T, tla_cols_in(task, TRIANGULAR_Z));
    const int bad = TLA(checked_solve)(team, t, form, tla_sliced(task, TRIANGULAR_Y), tla_sliced(task, TRIANGULAR_Z));
    if (task->part == 0) TLA(report)(team, tla_integers(task, TRIANGULAR_INFO), bad);
}
TLA_KERNEL(triangular, 1)

// TZ = Y with a lane for each small matrix.

TLA_INLINE void entry_lane_triangular(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, TRIANGULAR_T);
    TLA_ENTRIES(t, TLA_FITTED(n * n, TLA_SQUARE));
    TLA_ENTRIES(z, TLA_FITTED(n * tla_cols_in(task, TRIANGULAR_Y), TLA_SOLVED_SIDES));
    const bool upper = task->job->mode == TRIANGULAR_UPPER, mirrored = tla_lane_is_mirrored(task, TRIANGULAR_T);
    tla_read_triangle(team, task, TRIANGULAR_T, n, upper ? TLA_UPPER : TLA_LOWER, t);
    const tla_sides sides = tla_read_sides(team, task, TRIANGULAR_Y, n, z);
    const tla_mask info = TLA_V(first_bad_divisor)(n, t);
    for (int run = 0; run < sides.runs; run++) {
        tla_vector *const side = z + run * n;
        if (upper)  // constant forms keep the indices constant
            TLA_V(solve_lanes)(n, sides.together, t, tla_mirrored(TLA_UPPER, mirrored), 0, info != 0, side, side);
        else
            TLA_V(solve_lanes)(n, sides.together, t, tla_mirrored(TLA_LOWER, mirrored), 0, info != 0, side, side);
    }
    tla_write_sides(team, task, TRIANGULAR_Z, sides, z);
    tla_write_integers(team, task, TRIANGULAR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_triangular)

#ifdef TLA_SUBGROUP

// TZ = Y with a small subgroup for each matrix.

#include "subgroup_solve.h"

// The first column, from 1, whose diagonal entry is no divisor, or 0.
TLA_INLINE int first_bad_divisor(tla_subgroup subgroup, tla_matrix t, TLA_LOCAL tla_entry *memory) {
    int place = t.cols + subgroup.rank;  // beyond all columns, and this work-item's own
    for (int j = subgroup.rank; j < t.rows; j += subgroup.size)
        if (!TLA_P(is_divisor)(*tla_at(t, j, j))) place = tla_min(place, j);
    const int first = TLA_P(subgroup_best)(subgroup, TLA_MAKE(TLA_P(candidate)){0, place}, memory);
    tla_subgroup_sync(subgroup);
    return first < t.cols ? first + 1 : 0;
}

TLA_INLINE void entry_subgroup_triangular(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SOLVE_ROWS);
    TLA_LOCAL tla_entry *memory = tla_solve_memory(team, subgroup);
    const tla_matrix t = tla_subgroup_argument(task, subgroup, TRIANGULAR_T);
    const tla_matrix y = tla_subgroup_argument(task, subgroup, TRIANGULAR_Y),
                     z = tla_subgroup_argument(task, subgroup, TRIANGULAR_Z);
    if (task->job->mode == TRIANGULAR_UPPER)
        tla_solve_by_blocks(subgroup, t, TLA_UPPER, y, z, memory);
    else
        tla_solve_by_blocks(subgroup, t, TLA_LOWER, y, z, memory);
    const int info = first_bad_divisor(subgroup, t, memory);  // last, when the diagonal is in the cache
    tla_drop_solution(subgroup, info != 0, z);
    if (subgroup.rank == 0 && tla_has_matrix(task, subgroup))
        *tla_subgroup_integers(task, subgroup, TRIANGULAR_INFO) = info;
}
TLA_KERNEL(subgroup_triangular, TLA_SUBGROUPS)

#endif

// The gradient, in each launch shape.

TLA_INLINE int form_of(const tla_task *task) { return task->job->mode == GRADIENT_UPPER ? TLA_UPPER : TLA_LOWER; }

TLA_INLINE void entry_triangle_backward(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, GRADIENT_FACTOR, tla_cols_in(task, GRADIENT_SOLUTION));
    TLA(triangle_backward)(team, tla_as_stored(task, GRADIENT_FACTOR),
                           tla_stored_form(task, GRADIENT_FACTOR, form_of(task)), tla_argument(task, GRADIENT_SOLUTION),
                           tla_argument(task, GRADIENT_OF_RESULT), tla_as_stored(task, GRADIENT_OF_MATRIX),
                           tla_argument(task, GRADIENT_OF_SIDES), work_of(task));
}
TLA_KERNEL(triangle_backward, 1)

TLA_INLINE void entry_triangle_backward_step(tla_team team, const tla_task *task) {
    const tla_matrix t = tla_argument(task, GRADIENT_FACTOR), w = scratch_of(task, 0), own = own_sides(task, w);
    if (TLA(first_bad_diagonal)(team, t, false)) return;
    if (task->job->step == SUBTRACT_OUTER) {
        subtract_share(team, task, w, tla_argument(task, GRADIENT_SOLUTION), form_of(task));
    } else if (own.cols > 0) {
        TLA(copy)(team, tla_sliced(task, GRADIENT_OF_RESULT), own);
        TLA(pull_back)(team, t, form_of(task), own, own_sides(task, tla_argument(task, GRADIENT_OF_SIDES)));
    }
}
TLA_KERNEL(triangle_backward_step, 1)

TLA_INLINE void entry_lane_triangle_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, GRADIENT_FACTOR), k = tla_lane_k(task, GRADIENT_SOLUTION), form = form_of(task);
    TLA_ENTRIES(t, TLA_SQUARE);
    TLA_ENTRIES(w, TLA_SIDES);
    read_part(team, task, GRADIENT_FACTOR, n, form, t);
    tla_read_entries(team, task, GRADIENT_OF_RESULT, n, k, w);
    if (form == TLA_UPPER)
        TLA_V(substitute_lanes)(n, k, t, TLA_UPPER | TLA_ADJOINT, w);
    else
        TLA_V(substitute_lanes)(n, k, t, TLA_LOWER | TLA_ADJOINT, w);
    add_solve(team, task, n, k, form, TLA_V(first_bad_divisor)(n, t) != 0, w, t);
}
TLA_LANE_KERNEL(lane_triangle_backward)

#include "../batch/end.h"
