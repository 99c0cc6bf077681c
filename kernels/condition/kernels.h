// The kernels of norms, condition estimates and refined solves.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

// With a team for each matrix, or for some columns of a solution.

TLA_INLINE TLA_GLOBAL tla_entry *condition_work(const tla_task *task) {
    return tla_argument_at(task, CONDITION_WORK, task->slot).data;
}

TLA_INLINE void entry_norm(tla_team team, const tla_task *task) {
    const tla_operand a =
        tla_formed(tla_as_stored(task, CONDITION_A), tla_is_column_major(task, CONDITION_A) ? TLA_TRANSPOSED : 0);
    TLA(report_real)(team, tla_real_argument(task, CONDITION_NORM).data, TLA(norm)(team, a, task->job->mode));
}
TLA_KERNEL(norm, 1)

TLA_INLINE void entry_rcond(tla_team team, const tla_task *task) {
    const tla_matrix a = tla_argument(task, CONDITION_A);
    const TLA_GLOBAL tla_real *norm = tla_real_argument(task, CONDITION_NORM).data;
    TLA_GLOBAL tla_entry *work = condition_work(task);
    TLA_GLOBAL int *info = tla_integers(task, CONDITION_INFO);
    tla_real rcond;
    if (task->job->mode == RCOND_OF_LU)
        rcond = TLA(lu_rcond)(team, TLA_MAKE(TLA(lu)){a, tla_integers(task, CONDITION_PIVOTS), info}, *norm, work);
    else if (task->job->mode == RCOND_OF_CHOLESKY)
        rcond = TLA(cho_rcond)(team, TLA_MAKE(TLA(cholesky)){a, info}, *norm, work);
    else
        rcond = TLA(qr_rcond)(team, TLA_MAKE(TLA(qr)){a, 0, 0, info}, work);
    TLA(report_real)(team, tla_real_argument(task, CONDITION_RCOND).data, rcond);
}
TLA_KERNEL(rcond, 1)

TLA_INLINE void entry_refined(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, CONDITION_A), k = tla_cols_in(task, CONDITION_X), mode = task->job->mode;
    const tla_range cols = tla_slice(task, k);
    const TLA(refinement) r = TLA(refinement_of)(n, k, cols, condition_work(task));
    const tla_real_matrix error = tla_real_argument(task, CONDITION_ERROR);
    bool scaled = !(mode & REFINED_SECOND), again;
    const bool is_needed = scaled || TLA(needs_second_attempt)(&r);
    do {
        TLA_WHEN (is_needed && (mode & REFINED_FACTOR))
            TLA(begin_refinement)(team, &r, scaled, tla_argument(task, CONDITION_A),
                                  scaled ? tla_real_argument(task, CONDITION_RCOND).data : 0);
        TLA_WHEN (is_needed && (mode & REFINED_SOLVE))
            TLA(refine)(team, &r, scaled, tla_sliced(task, CONDITION_B),
                        error.data ? TLA_R(rows_of)(error, cols.from, cols.to) : error);
        tla_sync();
        again = scaled && mode == REFINED_WHOLE && TLA(needs_second_attempt)(&r);
        scaled = false;
    } while (again);
    TLA_WHEN ((mode & REFINED_END) != 0)
        TLA(end_refinement)(team, &r, tla_argument(task, CONDITION_X), tla_integers(task, CONDITION_INFO));
}
TLA_KERNEL(refined, 1)

// With a lane for each small matrix.

TLA_INLINE void entry_lane_norm(tla_team team, const tla_task *task) {
    TLA_DECLARE_SCRATCH(scratch);
    const tla_vector *a = tla_read_into(team, task, CONDITION_A, &scratch);
    const tla_reals norm =
        TLA_V(norm_lanes)(tla_rows_in(task, CONDITION_A), tla_cols_in(task, CONDITION_A), a, task->job->mode);
    tla_write_reals(team, task, CONDITION_NORM, 1, 1, &norm);
}
TLA_LANE_KERNEL(lane_norm)

TLA_INLINE void entry_lane_rcond(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, CONDITION_A), mode = task->job->mode;
    TLA_DECLARE_SCRATCH(scratch);
    const tla_vector *a = tla_read_into(team, task, CONDITION_A, &scratch);
    tla_reals given = tla_rsplat(0);
    tla_mask piv[TLA_LANE_MAX_N], info;
    tla_read_integers(team, task, CONDITION_INFO, 1, &info);
    tla_read_integers(team, task, CONDITION_PIVOTS, mode == RCOND_OF_LU ? n : 0, piv);
    if (mode != RCOND_OF_QR) tla_read_reals(team, task, CONDITION_NORM, 1, 1, &given);
    const TLA_V(long_norm) norm = mode == RCOND_OF_QR ? TLA_V(triangle_norm_lanes)(n, a) : TLA_V(given_norm)(given);
    const TLA_V(triangles) forms = mode == RCOND_OF_LU   ? TLA_V(lu_triangles)()
                                   : mode == RCOND_OF_QR ? TLA_V(qr_triangles)()
                                                         : TLA_V(cholesky_triangles)();
    const tla_mask failed = TLA_V(failed_lanes)(mode == RCOND_OF_LU ? n : 0, piv, info);
    const tla_reals rcond = TLA_V(rcond_lanes)(n, a, forms, failed, norm, scratch);
    tla_write_reals(team, task, CONDITION_RCOND, 1, 1, &rcond);
}
TLA_LANE_KERNEL(lane_rcond)

TLA_INLINE void entry_lane_refined(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, CONDITION_A), k = tla_cols_in(task, CONDITION_X);
    TLA_DECLARE_SCRATCH(scratch);
    const tla_vector *a = tla_read_into(team, task, CONDITION_A, &scratch);
    const tla_vector *b = tla_read_into(team, task, CONDITION_B, &scratch);
    tla_vector *x = TLA_V(carve_lanes)(&scratch, n * k);
    tla_reals *error = TLA_V(carve_real_lanes)(&scratch, k), rcond = tla_rsplat(0);
    const tla_mask info =
        TLA_V(solve_refined_lanes)(n, k, a, b, x, tla_is_given(task, CONDITION_RCOND) ? &rcond : 0, error, scratch);
    tla_write_entries(team, task, CONDITION_X, n, k, x);
    tla_write_reals(team, task, CONDITION_RCOND, 1, 1, &rcond);
    tla_write_reals(team, task, CONDITION_ERROR, k, 1, error);
    tla_write_integers(team, task, CONDITION_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_refined)

#include "../batch/end.h"
