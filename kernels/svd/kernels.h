// The kernels of the SVD, and of what rests on it.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

#include "../qr/stage.h"
#include "../qr/tall.h"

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

#if !TLA_COOPERATIVE

// The same for a tall, narrow matrix on a CPU.

// Steps 1 and 2 of team.h, where the scales replace the largest magnitudes. Of the copy, only the top is there.
TLA_FUNCTION TLA(tall_copy) reduce_tall(tla_team team, const tall_matrix *t) {
    tla_real largest = 0;
    for (int col = 0; col < t->top.cols; col++) {
        const TLA_P(scaling) scaling = TLA_P(normalizing)(t->largest[col]);
        if (col < t->a.cols) largest = TLA_RP(outweigh)(largest, t->largest[col]);
        TLA(scale_bundled)(&t->b, col, scaling.down);
        t->largest[col] = scaling.up;
    }
    factor_tall(team, t);
    const TLA(qr) f = {TLA(strided_view)(t->top.data, t->a.rows, t->a.cols, t->top.stride), t->tau, 0, 0};
    const TLA(tall_copy) tall = TLA(measured)(TLA_MAKE(TLA(tall_copy)){f, t->largest, 0, 0, false}, largest);
    if (!tall.finite) TLA(fill)(team, t->top, 0, 0);
    return tall;
}

TLA_INLINE void entry_tall_svd(tla_team team, const tla_task *task) {
    const int n = tla_cols_in(task, SVD_A);
    const tall_matrix t = load_tall_matrix(team, task, SVD_BUNDLES, SVD_A, -1, n);
    const TLA(tall_copy) tall = reduce_tall(team, &t);
    TLA_GLOBAL tla_entry *work = svd_work(task);
    const tla_matrix unwanted = TLA(carve)(&work, n, n), u = tla_as_stored(task, SVD_U);
    const tla_matrix top = u.data ? tla_block(t.top, 0, n, n, n) : u;
    const tla_matrix v = u.data && !tla_is_given(task, SVD_V) ? unwanted : tla_argument(task, SVD_V);
    TLA_GLOBAL tla_real *values = TLA(carve_reals)(&work, 1, n).data;
    const tla_matrix a = tla_as_stored(task, SVD_A);
    const TLA(square_svd) p = TLA(top_of)(a, &tall, values, top, v, work);
    const bool converged = TLA(decompose_square)(team, a, &tall, TLA_SMALL_VALUES, p, task->job->mode);
    TLA(deliver_svd)(team, &tall, 0, values, tla_real_argument(task, SVD_VALUES), TLA(none)(), v);
    *tla_integers(task, SVD_INFO) = !tall.finite || !converged;
    if (!u.data) return;
    expand_tall(team, &t, top);
    for (int col = 0; col < n; col++) {
        const tla_entry bearing = TLA(bearings_of)(&tall)[col];
        const TLA_V(orientation) o = TLA_V(orientation_of)(tla_splat(bearing));
        if (!TLA_IS_REAL || TLA_P(real_part)(bearing) != 1)
            TLA_V(turn_entries)(TLA(bundle_at)(&t.b, 0, n + col), 1, t.b.count * TLA_SUM_TILE, o);
    }
    TLA(store_bundles)(&t.b, u, tla_is_column_major(task, SVD_U), n);
}
TLA_KERNEL(tall_svd, 1)

TLA_INLINE void entry_tall_min_norm(tla_team team, const tla_task *task) {
    const tall_matrix t = load_tall_matrix(team, task, SVD_BUNDLES, SVD_A, SVD_B, 0);
    const TLA(tall_copy) tall = reduce_tall(team, &t);
    const int n = t.a.cols;
    TLA_GLOBAL tla_entry *work = svd_work(task);
    TLA_GLOBAL int *info = tla_integers(task, SVD_INFO);
    const tla_matrix r = TLA(carve)(&work, n, n), y = TLA(columns_of)(t.top, n, t.top.cols);
    for (int j = 0; j < n; j++) tall.scales[j] = TLA_P(ratio_of_scales)(tall.scales[j], tall.unit);
    TLA(spell_out)(team, tla_formed(TLA(columns_of)(t.top, 0, n), TLA_UPPER), r);
    TLA(scale_columns)(team, r, tall.scales);
    *tla_integers(task, SVD_RANK) = TLA(shortest_solve)(team, t.a.rows, n, r, tla_scale_of(task), y, work, info);
    *info = *info || !tall.finite;
    TLA(deliver_shortest)(team, y, tall.unit, tall.scales + n, *info != 0, tla_argument(task, SVD_X));
}
TLA_KERNEL(tall_min_norm, 1)

#endif

TLA_INLINE void entry_polar_backward(tla_team team, const tla_task *task) {
    TLA(polar_backward)(team, tla_argument(task, SPECTRAL_U), tla_argument(task, SPECTRAL_V),
                        tla_argument(task, SPECTRAL_DU), tla_argument(task, SPECTRAL_DV),
                        tla_argument(task, SPECTRAL_DA), tla_argument_at(task, SPECTRAL_WORK, task->slot).data,
                        (task->job->mode & SPECTRAL_INVARIANT) != 0);
}
TLA_KERNEL(polar_backward, 1)

#include "steps.h"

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
