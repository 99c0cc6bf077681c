// The kernels of Cholesky and of what is built on it.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

#include "../triangular/kernel_gradients.h"
#include "upper.h"

// Cholesky with a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(cholesky) cholesky_at(const tla_task *task, tla_long index) {
    const TLA(cholesky) f = {tla_as_stored_at(task, CHOLESKY_FACTOR, index), tla_integers(task, CHOLESKY_INFO)};
    return f;
}

// Writes only l's lower or `upper` triangle, and returns the info.
TLA_INLINE int factor_triangle(tla_team team, const tla_task *task, bool upper, tla_matrix l, bool symmetrize) {
    tla_preload(team, task, CHOLESKY_A);
    const bool loaded = load_reordered(task, upper, symmetrize, l, TLA_MAKE(tla_range){0, l.rows});
    if (upper) return factor_upper(team, l, 0, l.rows);
    return TLA(cholesky_triangle)(team, l, loaded ? l : tla_argument(task, CHOLESKY_A), symmetrize && !loaded);
}

TLA_INLINE void entry_cholesky_from(tla_team team, const tla_task *task) {
    tla_preload(team, task, CHOLESKY_A);
    TLA(cholesky_adopt)(team, cholesky_at(task, task->item), tla_argument(task, CHOLESKY_A));
}
TLA_KERNEL(cholesky_from, 1)

TLA_INLINE void entry_cholesky(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    const int info = factor_triangle(team, task, is_upper(task), f.l, task->job->mode == CHOLESKY_SYMMETRIC);
    finish_rows(team, is_upper(task), f.l, info, TLA_MAKE(tla_range){0, f.l.rows});
    TLA(report)(team, f.info, info);
}
TLA_KERNEL(cholesky, 1)

// A launch takes `block` of V's columns, from `step` on; or all, without a block.
TLA_INLINE void entry_cholesky_update(tla_team team, const tla_task *task) {
    const tla_job *job = task->job;
    const tla_matrix v = tla_argument(task, CHOLESKY_V);
    const tla_range cols = {job->step, job->block ? job->step + job->block : v.cols};
    tla_preload(team, task, CHOLESKY_FACTOR);
    TLA(cholesky_rotate)(team, cholesky_at(task, task->item), v, cols, job->mode == TLA_SUBTRACT,
                         tla_argument_at(task, CHOLESKY_WORK, task->slot).data);
}
TLA_KERNEL(cholesky_update, 1)

TLA_INLINE void entry_cho_solve(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    const int mode = task->job->mode, l = tla_stored_form(task, CHOLESKY_FACTOR, TLA_LOWER), l_t = l ^ TLA_ADJOINT;
    tla_preload_factor(team, task, CHOLESKY_FACTOR, tla_cols_in(task, CHOLESKY_X));
    TLA(solve_triangles)(team, f.l, mode == CHOLESKY_SOLVE_LT ? l_t : l, mode == CHOLESKY_SOLVE_LLT ? l_t : 0,
                         *f.info != 0, tla_sliced(task, CHOLESKY_B), tla_sliced(task, CHOLESKY_X));
}
TLA_KERNEL(cho_solve, 1)

TLA_INLINE void entry_solve_spd(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->slot);
    const bool upper = !TLA_COOPERATIVE;  // a factor that nobody sees takes the quicker form
    const int form = tla_mirrored(TLA_LOWER, upper);
    TLA(report)(team, f.info, factor_triangle(team, task, upper, f.l, true));
    TLA(solve_triangles)(team, f.l, form, form ^ TLA_ADJOINT, *f.info != 0, tla_argument(task, CHOLESKY_B),
                         tla_argument(task, CHOLESKY_X));
}
TLA_KERNEL(solve_spd, 1)

TLA_INLINE void entry_cho_logdet(tla_team team, const tla_task *task) {
    TLA(cho_logdet)(team, cholesky_at(task, task->item), tla_real_argument(task, CHOLESKY_LOGDET).data);
}
TLA_KERNEL(cho_logdet, 1)

// One step of a Cholesky factorisation that several work-groups share, as ../batch/steps.h describes.

// Only part 0 knows of a failure until the last step. The others go on with columns that will be cleared.
TLA_INLINE void entry_cholesky_step(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    const tla_range rows = tla_slice(task, f.l.rows);
    if (task->job->step == 0) {
        const bool symmetrize = task->job->mode == CHOLESKY_SYMMETRIC;
        if (!load_reordered(task, is_upper(task), symmetrize, f.l, rows))
            TLA(cholesky_load)(team, tla_argument(task, CHOLESKY_A), symmetrize, f.l, rows.from, rows.to);
        if (task->part == 0) TLA(report)(team, f.info, 0);
        return;
    }
    const tla_stage stage = tla_stage_of(task, f.l.cols, TLA_CHOLESKY_LOOKAHEAD, true);
    if (stage.finishing) {
        finish_rows(team, is_upper(task), f.l, *f.info, rows);
        return;
    }
    for (int pass = 0; pass < 2; pass++) {
        const tla_range cols = tla_columns_of_pass(task, stage, pass);
        if (is_upper(task))
            update_upper(team, f.l, stage.first, stage.last, cols.from, cols.to);
        else
            TLA(cholesky_update)(team, f.l, stage.first, stage.last, cols.from, cols.to);
        if (pass == 0 && task->part == 0 && *f.info == 0)
            TLA(report)(team, f.info,
                        is_upper(task) ? factor_upper(team, f.l, cols.from, cols.to)
                                       : TLA(cholesky_columns)(team, f.l, cols.from, cols.to));
    }
}
TLA_KERNEL(cholesky_step, 1)

// Cholesky with a lane for each small matrix.

TLA_INLINE void entry_lane_cholesky(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_A), mode = task->job->mode;
    const bool row_major =
        !tla_lane_is_column_major(task, CHOLESKY_A) && !tla_lane_is_column_major(task, CHOLESKY_FACTOR);
    // Whether it pays to move the rows one by one, and leave the upper triangle behind.
    const bool by_rows = n > 16 && mode != CHOLESKY_SYMMETRIC && row_major;
    TLA_ENTRIES(a, TLA_FITTED(n * n, TLA_SQUARE));
    tla_preload_lanes(team, task, CHOLESKY_A);
    if (by_rows) {
        tla_read_triangle(team, task, CHOLESKY_A, n, TLA_LOWER, a);
        for (int i = 0; i < n; i++)
            for (int j = i + 1; j < tla_lane_row(TLA_LOWER, i, n).to; j++) a[i * n + j] = tla_splat(0);
    } else {
        tla_read_entries(team, task, CHOLESKY_A, n, n, a);
        TLA_V(lower_triangle)(n, a, mode == CHOLESKY_SYMMETRIC, a);
    }
    const tla_mask info = mode == CHOLESKY_FROM ? TLA_V(adopt_lanes)(n, a) : TLA_V(cholesky_lanes)(n, a, team.engine);
    if (by_rows)
        tla_write_lower(team, task, CHOLESKY_FACTOR, n, a);
    else
        tla_write_entries(team, task, CHOLESKY_FACTOR, n, n, a);
    tla_write_integers(team, task, CHOLESKY_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_cholesky)

TLA_INLINE void entry_lane_cholesky_update(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_FACTOR), k = tla_lane_k(task, CHOLESKY_V);
    TLA_ENTRIES(l, TLA_SQUARE);
    TLA_ENTRIES(v, TLA_SIDES);
    tla_mask info;
    tla_read_entries(team, task, CHOLESKY_FACTOR, n, n, l);
    tla_read_entries(team, task, CHOLESKY_V, n, k, v);
    tla_read_integers(team, task, CHOLESKY_INFO, 1, &info);
    TLA_V(lane_cholesky_update)(n, k, l, &info, v, tla_mode_of(task));
    tla_write_entries(team, task, CHOLESKY_FACTOR, n, n, l);
    tla_write_integers(team, task, CHOLESKY_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_cholesky_update)

TLA_INLINE void entry_lane_cho_solve(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_FACTOR);
    TLA_ENTRIES(l, TLA_FITTED(n * n, TLA_SQUARE));
    TLA_ENTRIES(x, TLA_FITTED(n * tla_cols_in(task, CHOLESKY_B), TLA_SOLVED_SIDES));
    tla_mask info;
    const int form = tla_mirrored(TLA_LOWER, tla_lane_is_mirrored(task, CHOLESKY_FACTOR)), mode = task->job->mode;
    tla_read_triangle(team, task, CHOLESKY_FACTOR, n, TLA_LOWER, l);
    const tla_sides sides = tla_read_sides(team, task, CHOLESKY_B, n, x);
    tla_read_integers(team, task, CHOLESKY_INFO, 1, &info);
    for (int run = 0; run < sides.runs; run++) {
        tla_vector *const side = x + run * n;
        if (mode == CHOLESKY_SOLVE_LLT)  // constant forms keep the indices constant
            TLA_V(solve_lanes)(n, sides.together, l, form, form ^ TLA_ADJOINT, info != 0, side, side);
        else if (mode == CHOLESKY_SOLVE_L)
            TLA_V(solve_lanes)(n, sides.together, l, form, 0, info != 0, side, side);
        else
            TLA_V(solve_lanes)(n, sides.together, l, form ^ TLA_ADJOINT, 0, info != 0, side, side);
    }
    tla_write_sides(team, task, CHOLESKY_X, sides, x);
}
TLA_LANE_KERNEL(lane_cho_solve)

TLA_INLINE void entry_lane_solve_spd(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_A);
    TLA_ENTRIES(a, TLA_FITTED(n * n, TLA_SQUARE));
    TLA_ENTRIES(x, TLA_FITTED(n * tla_cols_in(task, CHOLESKY_B), TLA_SOLVED_SIDES));
    tla_preload_lanes(team, task, CHOLESKY_A);
    tla_read_entries(team, task, CHOLESKY_A, n, n, a);
    const tla_sides sides = tla_read_sides(team, task, CHOLESKY_B, n, x);
    TLA_V(lower_triangle)(n, a, true, a);
    const tla_mask info = TLA_V(cholesky_lanes)(n, a, team.engine);
    for (int run = 0; run < sides.runs; run++)
        TLA_V(lane_cho_solve)(n, sides.together, a, info, x + run * n, x + run * n);
    tla_write_sides(team, task, CHOLESKY_X, sides, x);
    tla_write_integers(team, task, CHOLESKY_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_solve_spd)

TLA_INLINE void entry_lane_cho_logdet(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_FACTOR);
    TLA_ENTRIES(l, TLA_SQUARE);
    tla_reals logdet;
    tla_mask info;
    tla_read_entries(team, task, CHOLESKY_FACTOR, n, n, l);
    tla_read_integers(team, task, CHOLESKY_INFO, 1, &info);
    TLA_V(lane_cho_logdet)(n, l, info, &logdet);
    tla_write_reals(team, task, CHOLESKY_LOGDET, 1, 1, &logdet);
}
TLA_LANE_KERNEL(lane_cho_logdet)

#ifdef TLA_SUBGROUP
#include "subgroups.h"
#endif

// The gradients, in each launch shape.

TLA_INLINE void entry_cho_solve_backward(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, CHOLESKY_FACTOR, tla_cols_in(task, GRADIENT_SOLUTION));
    TLA(cho_solve_backward)(team, cholesky_at(task, task->item), tla_stored_form(task, CHOLESKY_FACTOR, TLA_LOWER),
                            tla_argument(task, GRADIENT_SOLUTION), tla_argument(task, GRADIENT_OF_RESULT),
                            tla_as_stored(task, GRADIENT_OF_MATRIX), tla_argument(task, GRADIENT_OF_SIDES),
                            work_of(task));
}
TLA_KERNEL(cho_solve_backward, 1)

TLA_INLINE void entry_cho_logdet_backward(tla_team team, const tla_task *task) {
    TLA(cho_logdet_backward)(team, cholesky_at(task, task->item), *tla_real_argument(task, GRADIENT_OF_RESULT).data,
                             tla_as_stored(task, GRADIENT_OF_MATRIX));
}
TLA_KERNEL(cho_logdet_backward, 1)

TLA_INLINE void entry_cholesky_backward(tla_team team, const tla_task *task) {
    tla_preload(team, task, CHOLESKY_FACTOR);
    TLA(cholesky_backward)(team, cholesky_at(task, task->item), task->job->mode == GRADIENT_SYMMETRIC,
                           tla_argument(task, GRADIENT_OF_RESULT), tla_argument(task, GRADIENT_OF_MATRIX),
                           work_of(task));
}
TLA_KERNEL(cholesky_backward, 1)

TLA_INLINE void entry_cho_solve_backward_step(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    const tla_matrix x = tla_argument(task, GRADIENT_SOLUTION), w = scratch_of(task, 0), y = scratch_of(task, 1);
    const tla_matrix own = own_sides(task, w);
    const int step = task->job->step;
    if (*f.info) return;
    if (step == SUBTRACT_SECOND) {
        subtract_share(team, task, x, w, TLA_LOWER);
    } else if (step == SUBTRACT_FIRST) {
        subtract_share(team, task, w, y, TLA_LOWER);
    } else if (step == PULL_BACK_SECOND && own.cols > 0) {
        TLA(start_two_solves)(team, f.l, TLA_LOWER, own_sides(task, x), tla_sliced(task, GRADIENT_OF_RESULT),
                              tla_is_given(task, GRADIENT_OF_MATRIX), own_sides(task, y), own);
        TLA(pull_back)(team, f.l, TLA_LOWER | TLA_ADJOINT, own, TLA(none)());
    } else if (step == PULL_BACK_FIRST && own.cols > 0) {
        TLA(pull_back)(team, f.l, TLA_LOWER, own, own_sides(task, tla_argument(task, GRADIENT_OF_SIDES)));
    }
}
TLA_KERNEL(cho_solve_backward_step, 1)

TLA_INLINE void entry_cholesky_backward_step(tla_team team, const tla_task *task) {
    const TLA(cholesky) f = cholesky_at(task, task->item);
    const int n = f.l.rows, step = task->job->step;
    const tla_matrix m = TLA(view)(work_of(task), n, n);
    const tla_range own = tla_slice_after(task, 0, n, 0, step != SOLVE_ONCE);
    if (*f.info || own.from == own.to) return;
    if (step == FORM_M) {
        TLA(start_factor_gradient)(team, f.l, tla_argument(task, GRADIENT_OF_RESULT), m, own);
        return;
    }
    TLA(solve_factor_gradient)(team, f.l, m, step == SOLVE_AND_ADD, own);
    if (step == SOLVE_AND_ADD)
        TLA(add_half)(team, m, task->job->mode == GRADIENT_SYMMETRIC, tla_argument(task, GRADIENT_OF_MATRIX), own);
}
TLA_KERNEL(cholesky_backward_step, 1)

// The forward call's solves were Y = L \ B and X = L' \ Y. `dy` is the gradient of Y, and `w` that of B.
TLA_INLINE void entry_lane_cho_solve_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_FACTOR), k = tla_lane_k(task, GRADIENT_SOLUTION);
    TLA_ENTRIES(l, TLA_SQUARE);
    TLA_ENTRIES(x, TLA_SIDES);
    TLA_ENTRIES(y, TLA_SIDES);
    TLA_ENTRIES(dy, TLA_SIDES);
    TLA_ENTRIES(w, TLA_SIDES);
    tla_vector *dl = l;
    const tla_mask failed = has_failed(team, task);
    read_part(team, task, CHOLESKY_FACTOR, n, TLA_LOWER, l);
    tla_read_entries(team, task, GRADIENT_OF_RESULT, n, k, dy);
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER, 0, failed, dy, dy);
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER | TLA_ADJOINT, 0, failed, dy, w);
    tla_add_entries(team, task, GRADIENT_OF_SIDES, n, k, failed, w, x);
    if (!tla_is_given(task, GRADIENT_OF_MATRIX)) return;
    tla_read_entries(team, task, GRADIENT_SOLUTION, n, k, x);
    TLA_V(times_factor_lanes)(n, k, l, x, 0, y);
    TLA_V(zero_where)(failed, n * k, x);
    TLA_V(zero_where)(failed, n * k, y);
    read_part(team, task, GRADIENT_OF_MATRIX, n, TLA_LOWER, dl);
    TLA_V(subtract_outer_lanes)(n, k, x, dy, TLA_LOWER, failed, dl);
    TLA_V(subtract_outer_lanes)(n, k, w, y, TLA_LOWER, failed, dl);
    write_gradient(team, task, n, TLA_LOWER, dl);
}
TLA_LANE_KERNEL(lane_cho_solve_backward)

// Only diagonals take part, so each stays where it is: a work-item takes whole matrices, one after the other.
TLA_INLINE void entry_lane_cho_logdet_backward(tla_team team, const tla_task *task) {
    const TLA_GLOBAL tla_real *dlogdets = tla_real_argument(task, GRADIENT_OF_RESULT).data;
    for (int lane = tla_rank(team); lane < task->lanes; lane += tla_size(team)) {
        const tla_long item = task->item + lane;
        TLA(add_to_diagonal)(tla_as_stored_at(task, CHOLESKY_FACTOR, item), *tla_integers_at(task, CHOLESKY_INFO, item),
                             dlogdets[lane * task->job->layouts[GRADIENT_OF_RESULT].batch_stride],
                             tla_as_stored_at(task, GRADIENT_OF_MATRIX, item), 0, 1);
    }
}
TLA_KERNEL(lane_cho_logdet_backward, tla_max(GRADIENT_DIAGONALS, tla_size(team)))

TLA_INLINE void entry_lane_cholesky_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, CHOLESKY_FACTOR), form = task->job->mode == GRADIENT_SYMMETRIC ? 0 : TLA_LOWER;
    TLA_ENTRIES(l, TLA_SQUARE);
    TLA_ENTRIES(dl, TLA_SQUARE);
    TLA_ENTRIES(s, TLA_SQUARE);
    tla_vector *da = dl;
    read_part(team, task, CHOLESKY_FACTOR, n, TLA_LOWER, l);
    read_part(team, task, GRADIENT_OF_RESULT, n, TLA_LOWER, dl);
    TLA_V(factor_gradient_lanes)(n, l, dl, s);
    read_part(team, task, GRADIENT_OF_MATRIX, n, form, da);
    TLA_V(add_half_lanes)(n, s, !form, has_failed(team, task), da);
    write_gradient(team, task, n, form, da);
}
TLA_LANE_KERNEL(lane_cholesky_backward)

#include "../batch/end.h"
