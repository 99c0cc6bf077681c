// The kernels of LU and of what is built on it.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

#include "../triangular/kernel_gradients.h"

// How a solve of this mode reads A.
TLA_INLINE int form_of_solve(int mode) {
    return mode == LU_SOLVE_ADJOINT ? TLA_ADJOINT : mode == LU_SOLVE_TRANSPOSED ? TLA_TRANSPOSED : 0;
}

// LU with a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(lu) lu_at(const tla_task *task, tla_long index) {
    const TLA(lu) f = {tla_as_stored_at(task, LU_FACTOR, index), tla_integers_at(task, LU_PIVOTS, index),
                       tla_integers(task, LU_INFO)};
    return f;
}

TLA_INLINE void entry_lu(tla_team team, const tla_task *task) {
    tla_preload(team, task, LU_A);
    TLA(lu_factor)(team, lu_at(task, task->item), tla_argument(task, LU_A));
}
TLA_KERNEL(lu, 1)

TLA_INLINE void entry_lu_solve(tla_team team, const tla_task *task) {
    const TLA(lu) f = lu_at(task, task->item);
    const tla_matrix x = tla_sliced(task, LU_X);
    if (x.cols == 0) return;
    tla_preload_factor(team, task, LU_FACTOR, tla_cols_in(task, LU_X));
    if (task->job->mode == LU_SOLVE_INVERSE)
        TLA(lu_inverse)(team, f, x, tla_slice(task, x.rows).from);
    else
        TLA(lu_solve_stored)(team, f, tla_is_column_major(task, LU_FACTOR), form_of_solve(task->job->mode),
                             tla_sliced(task, LU_B), x);
}
TLA_KERNEL(lu_solve, 1)

TLA_INLINE void entry_solve(tla_team team, const tla_task *task) {
    tla_preload(team, task, LU_A);
    const TLA(lu) f = lu_at(task, task->slot);
    TLA(lu_factor)(team, f, tla_argument(task, LU_A));
    TLA(lu_solve)(team, f, false, tla_argument(task, LU_B), tla_argument(task, LU_X));
}
TLA_KERNEL(solve, 1)

TLA_INLINE void entry_determinant(tla_team team, const tla_task *task) {
    TLA(lu_determinant)(team, lu_at(task, task->item), tla_argument(task, LU_DET).data,
                        tla_argument(task, LU_SIGN).data, tla_real_argument(task, LU_LOG).data);
}
TLA_KERNEL(determinant, 1)

// One step of an LU that several work-groups share, as ../batch/steps.h describes.

TLA_INLINE void entry_lu_step(tla_team team, const tla_task *task) {
    const TLA(lu) f = lu_at(task, task->item);
    if (task->job->step == 0) {
        tla_load_step(team, task, tla_argument(task, LU_A), f.a);
        return;
    }
    const tla_stage stage = tla_stage_of(task, f.a.cols, TLA_LU_LOOKAHEAD, false);
    for (int pass = 0; pass < 2; pass++) {
        const tla_range cols = tla_columns_of_pass(task, stage, pass);
        TLA(swap_rows)(team, TLA(columns_of)(f.a, cols.from, cols.to), f.piv, stage.first, stage.last, false);
        if (stage.last > 0) TLA(lu_update)(team, f.a, stage.first, stage.last, cols.from, cols.to);
        if (pass == 0) TLA(lu_columns)(team, f, cols.from, cols.to);
    }
    const tla_range left = tla_slice(task, stage.first);
    TLA(swap_rows)(team, TLA(columns_of)(f.a, left.from, left.to), f.piv, stage.first, stage.last, false);
    if (stage.finishing && task->part == 0) TLA(report)(team, f.info, TLA(first_bad_diagonal)(team, f.a, false));
}
TLA_KERNEL(lu_step, 1)

// LU with a lane for each small matrix.

// The kernels that factor share this one copy. It returns the info.
TLA_LANE_FACTOR tla_mask factor_lanes(tla_team team, int n, tla_vector *lu, tla_mask *piv) {
    return TLA_V(lu_lanes)(n, lu, piv, team.engine);
}

// Returns the info.
TLA_LANE_FUNCTION tla_mask read_lu(tla_team team, const tla_task *task, int n, tla_vector *lu, tla_mask *piv) {
    tla_mask info;
    tla_read_entries(team, task, LU_FACTOR, n, n, lu);
    tla_read_integers(team, task, LU_PIVOTS, n, piv);
    tla_read_integers(team, task, LU_INFO, 1, &info);
    return info;
}

TLA_INLINE void entry_lane_lu(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_A);
    TLA_ENTRIES(a, TLA_FITTED(n * n, TLA_SQUARE));
    tla_mask piv[TLA_LONGEST];
    tla_preload_lanes(team, task, LU_A);
    tla_read_entries(team, task, LU_A, n, n, a);
    const tla_mask info = factor_lanes(team, n, a, piv);
    tla_write_entries(team, task, LU_FACTOR, n, n, a);
    tla_write_integers(team, task, LU_PIVOTS, n, piv);
    tla_write_integers(team, task, LU_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_lu)

TLA_INLINE void entry_lane_lu_solve(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_FACTOR), form = form_of_solve(task->job->mode);
    TLA_ENTRIES(lu, TLA_FITTED(n * n, TLA_SQUARE));
    TLA_ENTRIES(x, TLA_FITTED(n * tla_cols_in(task, LU_B), TLA_SOLVED_SIDES));
    tla_mask piv[TLA_LONGEST];
    const tla_mask info = read_lu(team, task, n, lu, piv);
    const tla_sides sides = tla_read_sides(team, task, LU_B, n, x);
    for (int run = 0; run < sides.runs; run++) {
        tla_vector *const side = x + run * n;
        if (form & TLA_CONJUGATED)  // constant forms keep the indices constant
            TLA_V(lane_lu_solve_h)(n, sides.together, lu, piv, info, side, side);
        else if (form)
            TLA_V(lane_lu_solve_t)(n, sides.together, lu, piv, info, side, side);
        else
            TLA_V(lane_lu_solve)(n, sides.together, lu, piv, info, side, side);
    }
    tla_write_sides(team, task, LU_X, sides, x);
}
TLA_LANE_KERNEL(lane_lu_solve)

TLA_INLINE void entry_lane_lu_inverse(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_FACTOR);
    TLA_ENTRIES(lu, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_BY_SIDE ? TLA_SQUARE : TLA_SIDES);
    tla_mask piv[TLA_MOST_N];
    const tla_mask info = read_lu(team, task, n, lu, piv);
    TLA_V(lane_lu_inverse)(n, lu, piv, info, x);
    tla_write_entries(team, task, LU_X, n, n, x);
}
TLA_LANE_KERNEL(lane_lu_inverse)

TLA_INLINE void entry_lane_solve(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_A);
    TLA_ENTRIES(a, TLA_FITTED(n * n, TLA_SQUARE));
    TLA_ENTRIES(x, TLA_FITTED(n * tla_cols_in(task, LU_B), TLA_SOLVED_SIDES));
    tla_mask piv[TLA_LONGEST];
    tla_preload_lanes(team, task, LU_A);
    tla_read_entries(team, task, LU_A, n, n, a);
    const tla_sides sides = tla_read_sides(team, task, LU_B, n, x);
    const tla_mask info = factor_lanes(team, n, a, piv);
    for (int run = 0; run < sides.runs; run++)
        TLA_V(lane_lu_solve)(n, sides.together, a, piv, info, x + run * n, x + run * n);
    tla_write_sides(team, task, LU_X, sides, x);
    tla_write_integers(team, task, LU_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_solve)

TLA_INLINE void entry_lane_determinant(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_FACTOR);
    TLA_ENTRIES(factor, TLA_SQUARE);
    tla_mask piv[TLA_MOST_N];
    const tla_mask info = read_lu(team, task, n, factor, piv);
    tla_vector value;
    if (tla_is_given(task, LU_DET)) {  // which needs no logarithm
        TLA_V(lane_lu_det)(n, factor, piv, info, &value);
        tla_write_entries(team, task, LU_DET, 1, 1, &value);
    } else {
        tla_reals logarithm;
        TLA_V(lane_lu_logdet)(n, factor, piv, info, &value, &logarithm);
        tla_write_entries(team, task, LU_SIGN, 1, 1, &value);
        tla_write_reals(team, task, LU_LOG, 1, 1, &logarithm);
    }
}
TLA_LANE_KERNEL(lane_determinant)

#ifdef TLA_SUBGROUP
#include "subgroups.h"

#include "subgroup_inverse.h"
#endif

// The gradients, in each launch shape.

TLA_INLINE void entry_lu_solve_backward(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, LU_FACTOR, tla_cols_in(task, GRADIENT_SOLUTION));
    TLA(lu_solve_backward)(team, lu_at(task, task->item), tla_is_column_major(task, LU_FACTOR),
                           tla_argument(task, GRADIENT_SOLUTION), tla_argument(task, GRADIENT_OF_RESULT),
                           tla_as_stored(task, GRADIENT_OF_MATRIX), tla_argument(task, GRADIENT_OF_SIDES),
                           work_of(task));
}
TLA_KERNEL(lu_solve_backward, 1)

// Several work-groups may share the rows.
TLA_INLINE void entry_lu_logdet_backward(tla_team team, const tla_task *task) {
    const tla_matrix da = tla_argument(task, GRADIENT_OF_MATRIX);
    tla_preload(team, task, LU_FACTOR);
    TLA(lu_logdet_backward)(team, lu_at(task, task->item), *tla_real_argument(task, GRADIENT_OF_RESULT).data, da,
                            work_of(task), tla_slice(task, da.rows));
}
TLA_KERNEL(lu_logdet_backward, 1)

TLA_INLINE void entry_lu_solve_backward_step(tla_team team, const tla_task *task) {
    const TLA(lu) f = lu_at(task, task->item);
    const tla_matrix w = scratch_of(task, 0), own = own_sides(task, w);
    if (TLA(lu_failed)(team, f)) return;
    if (task->job->step == SUBTRACT_OUTER)
        subtract_share(team, task, w, tla_argument(task, GRADIENT_SOLUTION), 0);
    else if (own.cols > 0)
        TLA(lu_pull_back)(team, f, false, tla_sliced(task, GRADIENT_OF_RESULT), own,
                          own_sides(task, tla_argument(task, GRADIENT_OF_SIDES)));
}
TLA_KERNEL(lu_solve_backward_step, 1)

TLA_INLINE void entry_lane_lu_solve_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_FACTOR), k = tla_lane_k(task, GRADIENT_SOLUTION);
    TLA_ENTRIES(lu, TLA_SQUARE);
    TLA_ENTRIES(w, TLA_SIDES);
    tla_mask piv[TLA_MOST_N];
    const tla_mask failed = TLA_V(failed_lanes)(n, piv, read_lu(team, task, n, lu, piv));
    tla_read_entries(team, task, GRADIENT_OF_RESULT, n, k, w);
    TLA_V(lane_lu_solve_h)(n, k, lu, piv, failed, w, w);
    add_solve(team, task, n, k, 0, failed, w, lu);
}
TLA_LANE_KERNEL(lane_lu_solve_backward)

TLA_INLINE void entry_lane_lu_logdet_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, LU_FACTOR);
    TLA_ENTRIES(lu, TLA_SQUARE);
    TLA_ENTRIES(inverse, TLA_SQUARE);
    tla_vector *da = lu;
    tla_reals dlog;
    tla_mask piv[TLA_MOST_N];
    const tla_mask failed = TLA_V(failed_lanes)(n, piv, read_lu(team, task, n, lu, piv));
    TLA_V(lane_lu_inverse)(n, lu, piv, failed, inverse);
    tla_read_reals(team, task, GRADIENT_OF_RESULT, 1, 1, &dlog);
    tla_read_entries(team, task, GRADIENT_OF_MATRIX, n, n, da);
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j < n; j++) TLA_V(add_unless)(failed, dlog, tla_vconj(inverse[j * n + i]), da + (i * n + j));
    }
    write_gradient(team, task, n, 0, da);
}
TLA_LANE_KERNEL(lane_lu_logdet_backward)

#include "../batch/end.h"
