// The kernels of the generalised symmetric eigenproblem.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

// A team for each pair of matrices.

TLA_INLINE TLA(pencil) pencil_of(const tla_task *task) {
    const TLA(pencil) p = {tla_argument_at(task, PENCIL_FACTOR, task->slot), tla_argument_at(task, EIGH_A, task->slot),
                           tla_argument_at(task, EIGH_WORK, task->slot).data};
    return p;
}

// Unwanted vectors take the reduced matrix's place.
TLA_INLINE void entry_generalized_jacobi(tla_team team, const tla_task *task) {
    const TLA(pencil) p = pencil_of(task);
    TLA(generalized_jacobi)(
        team, p, tla_argument(task, PENCIL_A), tla_argument(task, PENCIL_B), tla_real_argument(task, EIGH_VALUES),
        tla_is_given(task, EIGH_VECTORS) ? tla_argument(task, EIGH_VECTORS) : p.c, tla_integers(task, EIGH_INFO));
}
TLA_KERNEL(generalized_jacobi, 1)

TLA_INLINE void entry_generalized_divide(tla_team team, const tla_task *task) {
    TLA(generalized_divide)(team, pencil_of(task), tla_argument(task, PENCIL_A), tla_argument(task, PENCIL_B),
                            tla_real_argument(task, EIGH_VALUES), tla_argument(task, EIGH_VECTORS),
                            tla_integers(task, EIGH_INFO));
}
TLA_KERNEL(generalized_divide, 1)

// Its own stages in the shared shape. routines.c puts them in order.

TLA_INLINE void entry_generalized_step(tla_team team, const tla_task *task) {
    const TLA(pencil) p = pencil_of(task);
    const tla_range own = tla_slice(task, p.l.rows);
    const int stage = task->job->mode;
    if (stage == PENCIL_LOAD) {
        TLA(load_symmetric)(team, tla_argument(task, PENCIL_A), 0, own, TLA(half_reduced)(p));
    } else if (stage == PENCIL_RESTORE) {
        const bool has_vectors = tla_is_given(task, EIGH_VECTORS) && own.from < own.to;
        const bool reports_failure = task->part == 0 && *tla_integers(task, PENCIL_FACTOR_INFO) != 0;
        TLA(restore_pencil)(team, p.l, !reports_failure, has_vectors ? tla_sliced(task, EIGH_VECTORS) : TLA(none)(),
                            tla_integers(task, EIGH_INFO));
    } else if (own.from < own.to) {
        TLA(reduce_side)(team, p, stage == PENCIL_FROM_RIGHT, own);
    }
}
TLA_KERNEL(generalized_step, 1)

// A lane for each small pair of matrices.

TLA_INLINE void entry_lane_generalized(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, PENCIL_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    TLA_ENTRIES(b, TLA_SQUARE);
    TLA_ENTRIES(work, TLA_EIGH_WORK_SIZE(TLA_MOST_N));
    tla_reals w[TLA_MOST_N];
    tla_read_entries(team, task, PENCIL_A, n, n, a);
    tla_read_entries(team, task, PENCIL_B, n, n, b);
    const tla_mask info = TLA_V(eigh_generalized_lanes)(n, a, b, w, work);
    tla_write_reals(team, task, EIGH_VALUES, n, 1, w);
    tla_write_entries(team, task, EIGH_VECTORS, n, n, a);
    tla_write_integers(team, task, EIGH_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_generalized)

#include "../batch/end.h"
