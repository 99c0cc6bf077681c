// The kernels of the SVD, and of what rests on it.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

// A team for each matrix.

TLA_INLINE TLA_GLOBAL tla_entry *svd_work(const tla_task *task) {
    return tla_argument_at(task, SVD_WORK, task->slot).data;
}

TLA_INLINE void entry_svd(tla_team team, const tla_task *task) {
    TLA(svd)(team, tla_argument(task, SVD_A), TLA_SMALL_VALUES, tla_real_argument(task, SVD_VALUES),
             tla_argument(task, SVD_U), tla_argument(task, SVD_V), svd_work(task), tla_integers(task, SVD_INFO),
             task->job->mode);
}
TLA_KERNEL(svd, 1)

TLA_INLINE void entry_polar(tla_team team, const tla_task *task) {
    TLA(polar)(team, tla_argument(task, SVD_A), tla_argument(task, SVD_R), tla_argument(task, SVD_H), svd_work(task),
               tla_integers(task, SVD_INFO), task->job->mode != 0);
}
TLA_KERNEL(polar, 1)

TLA_INLINE void entry_min_norm(tla_team team, const tla_task *task) {
    TLA(lstsq_min_norm)(team, tla_argument(task, SVD_A), tla_argument(task, SVD_B), tla_scale_of(task),
                        tla_argument(task, SVD_X), tla_integers(task, SVD_RANK), svd_work(task),
                        tla_integers(task, SVD_INFO));
}
TLA_KERNEL(min_norm, 1)

TLA_INLINE void entry_polar_backward(tla_team team, const tla_task *task) {
    TLA(polar_backward)(team, tla_argument(task, SPECTRAL_U), tla_argument(task, SPECTRAL_V),
                        tla_argument(task, SPECTRAL_DU), tla_argument(task, SPECTRAL_DV),
                        tla_argument(task, SPECTRAL_DA), tla_argument_at(task, SPECTRAL_WORK, task->slot).data,
                        (task->job->mode & SPECTRAL_INVARIANT) != 0);
}
TLA_KERNEL(polar_backward, 1)

// A lane for each small matrix.

// A kernel that is built for one shape, and for whether vectors are wanted, can keep its scratch in registers.
#ifdef TLA_M
#define SHAPED_SCRATCH(name, entries) tla_vector name##_entries[entries], *name = name##_entries
#define SHAPED(constant, otherwise) (constant)
#else
#define SHAPED_SCRATCH(name, entries) TLA_DECLARE_SCRATCH(name)
#define SHAPED(constant, otherwise) (otherwise)
#endif

TLA_INLINE void entry_lane_svd(tla_team team, const tla_task *task) {
    const int m = SHAPED(TLA_M, tla_rows_in(task, SVD_A)), n = SHAPED(TLA_N, tla_cols_in(task, SVD_A));
    const int r = tla_min(m, n);
    const bool with_u = SHAPED(true, tla_is_given(task, SVD_U)), with_v = SHAPED(true, tla_is_given(task, SVD_V));
    SHAPED_SCRATCH(scratch, SVD_SCRATCH(TLA_M, TLA_N));
    tla_vector *a = TLA_V(carve_lanes)(&scratch, m * n);
    tla_reals *s = TLA_V(carve_real_lanes)(&scratch, r);
    tla_vector *u = TLA_V(carve_lanes)(&scratch, m * r), *v = TLA_V(carve_lanes)(&scratch, n * r);
    tla_mask info;
    tla_read_entries(team, task, SVD_A, m, n, a);
    TLA_V(lane_svd)(m, n, a, s, with_u ? u : 0, with_v ? v : 0, scratch, &info);
    tla_write_reals(team, task, SVD_VALUES, r, 1, s);
    tla_write_entries(team, task, SVD_U, m, r, u);
    tla_write_entries(team, task, SVD_V, n, r, v);
    tla_write_integers(team, task, SVD_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_svd)

TLA_INLINE void entry_lane_polar(tla_team team, const tla_task *task) {
    const int n = SHAPED(TLA_N, tla_cols_in(task, SVD_A));
    SHAPED_SCRATCH(scratch, POLAR_SCRATCH(TLA_N));
    tla_vector *a = TLA_V(carve_lanes)(&scratch, n * n), *h = TLA_V(carve_lanes)(&scratch, n * n);
    tla_mask info;
    tla_read_entries(team, task, SVD_A, n, n, a);
    TLA_V(lane_polar)(n, a, a, SHAPED(true, tla_is_given(task, SVD_H)) ? h : 0, scratch, &info, task->job->mode);
    tla_write_entries(team, task, SVD_R, n, n, a);
    tla_write_entries(team, task, SVD_H, n, n, h);
    tla_write_integers(team, task, SVD_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_polar)

TLA_INLINE void entry_lane_min_norm(tla_team team, const tla_task *task) {
    const int m = tla_rows_in(task, SVD_A), n = tla_cols_in(task, SVD_A), k = tla_cols_in(task, SVD_B);
    TLA_DECLARE_SCRATCH(scratch);
    tla_vector *a = tla_read_into(team, task, SVD_A, &scratch), *y = TLA_V(carve_lanes)(&scratch, tla_max(m, n) * k);
    tla_mask info;
    tla_read_entries(team, task, SVD_B, m, k, y);
    const tla_mask rank = TLA_V(min_norm_lanes)(m, n, k, a, tla_scale_of(task), y, scratch, &info);
    tla_write_entries(team, task, SVD_X, n, k, y);
    tla_write_integers(team, task, SVD_RANK, 1, &rank);
    tla_write_integers(team, task, SVD_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_min_norm)

#if defined(TLA_M) && defined(TLA_FIXED_TEAM) && TLA_IS_REAL
#include "lane_held.h"
#endif

#ifdef TLA_SUBGROUP
#include "subgroups.h"
#endif

#include "../batch/end.h"
