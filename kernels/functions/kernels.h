// The kernels of the functions of symmetric matrices, and of their gradient.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

TLA_INLINE TLA_RV(function) function_of(const tla_task *task) {
    const TLA_RV(function) function = {task->job->mode, tla_scale_of(task)};
    return function;
}

TLA_INLINE bool is_gradient(const tla_task *task) { return tla_is_given(task, FUNCTION_DF); }

// All is the slot's own, but the function's info.
TLA_INLINE TLA(eigenpairs) eigenpairs_of(const tla_task *task) {
    const TLA(eigenpairs) p = {tla_argument_at(task, EIGH_VECTORS, task->slot),
                               tla_real_argument_at(task, EIGH_VALUES, task->slot).data,
                               tla_real_argument_at(task, FUNCTION_VALUES, task->slot).data,
                               tla_integers_at(task, EIGH_INFO, is_gradient(task) ? task->slot : task->item),
                               tla_argument_at(task, EIGH_WORK, task->slot).data};
    return p;
}

// A team for each matrix.

TLA_INLINE void entry_function(tla_team team, const tla_task *task) {
    TLA(symmetric_function)(team, tla_argument(task, EIGH_A), function_of(task), tla_argument(task, FUNCTION_F),
                            eigenpairs_of(task));
}
TLA_KERNEL(function, 1)

TLA_INLINE void entry_function_backward(tla_team team, const tla_task *task) {
    TLA(function_backward)(team, tla_argument(task, EIGH_A), function_of(task), tla_argument(task, FUNCTION_DF),
                           tla_argument(task, FUNCTION_DA), eigenpairs_of(task));
}
TLA_KERNEL(function_backward, 1)

#if TLA_COOPERATIVE

#include "../eigh/kernel_subteams.h"

// Subteams cannot use the engine, so a work-item takes whole entries of F.
TLA_INLINE void entry_function_subteams(tla_team team, const tla_task *task) {
    const local_eigenpairs found = eigh_by_subteams(team, task);
    const TLA_L(eigenpairs) p = {found.v, found.w, (TLA_LOCAL tla_real *)found.spare, found.info, 0};
    TLA_L(evaluate)(found.team, p, function_of(task), false);
    if (found.team.rank == 0) *tla_integers_at(task, EIGH_INFO, found.item) = *p.info;
    const tla_matrix f = tla_argument_at(task, FUNCTION_F, found.item);
    for (int j = found.team.rank; j < f.cols; j += found.team.size)
        for (int i = j; i < f.rows; i++) {
            tla_entry sum = 0;
            for (int k = 0; k < f.cols; k++)
                sum = tla_fma(*TLA_L(at)(p.v, i, k), tla_conj(tla_scaled(p.values[k], *TLA_L(at)(p.v, j, k))), sum);
            *tla_at(f, j, i) = tla_conj(sum);
            *tla_at(f, i, j) = TLA_P(real_if)(i == j, sum);
        }
}
TLA_KERNEL(function_subteams, tla_min(JACOBI_SUBTEAMS, team.size))

#endif

// Several teams for each matrix, with a launch for each step that follows the eigensolver's.

TLA_INLINE void entry_function_step(tla_team team, const tla_task *task) {
    const TLA(eigenpairs) p = eigenpairs_of(task);
    const int step = task->job->step;
    const bool in_triangle = step == FUNCTION_ASSEMBLE || step == FUNCTION_ADD;
    const tla_range own = tla_slice_after(task, 0, p.v.rows, 0, in_triangle);
    if (step != FUNCTION_EVALUATE && own.from == own.to) return;
    switch (step) {
    case FUNCTION_EVALUATE: TLA(evaluate)(team, p, function_of(task), is_gradient(task)); break;
    case FUNCTION_ASSEMBLE: TLA(assemble_function)(team, p, tla_argument(task, FUNCTION_F), own); break;
    case FUNCTION_PROJECT: TLA(project_gradient)(team, p, tla_argument(task, FUNCTION_DF), own); break;
    case FUNCTION_WEIGH: TLA(weigh_gradient)(team, p, function_of(task), own); break;
    default: TLA(add_gradient)(team, p, tla_argument(task, FUNCTION_DA), own);
    }
}
TLA_KERNEL(function_step, 1)

// A lane for each small matrix.

#define FUNCTION_LANE_N TLA_LESSER(TLA_MOST_N, TLA_EIGH_JACOBI_MAX_N)
#define FUNCTION_LANE_WORK (FUNCTION_LANE_N * (FUNCTION_LANE_N + 2) + TLA_EIGH_WORK_SIZE(FUNCTION_LANE_N))

TLA_INLINE void entry_lane_function(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, EIGH_A);
    TLA_ENTRIES(a, FUNCTION_LANE_N * FUNCTION_LANE_N);
    TLA_ENTRIES(work, FUNCTION_LANE_WORK);
    tla_mask info;
    tla_read_entries(team, task, EIGH_A, n, n, a);
    TLA_V(lane_symmetric_function)(n, a, task->job->mode, tla_scale_of(task), a, work, &info);
    tla_write_entries(team, task, FUNCTION_F, n, n, a);
    tla_write_integers(team, task, EIGH_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_function)

TLA_INLINE void entry_lane_function_backward(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, EIGH_A);
    TLA_ENTRIES(a, FUNCTION_LANE_N * FUNCTION_LANE_N);
    TLA_ENTRIES(df, FUNCTION_LANE_N * FUNCTION_LANE_N);
    TLA_ENTRIES(da, FUNCTION_LANE_N * FUNCTION_LANE_N);
    TLA_ENTRIES(work, FUNCTION_LANE_WORK);
    tla_read_entries(team, task, EIGH_A, n, n, a);
    tla_read_entries(team, task, FUNCTION_DF, n, n, df);
    tla_read_entries(team, task, FUNCTION_DA, n, n, da);
    TLA_V(function_backward_lanes)(n, a, function_of(task), df, da, work);
    tla_write_entries(team, task, FUNCTION_DA, n, n, da);
}
TLA_LANE_KERNEL(lane_function_backward)

#include "../batch/end.h"
