// The kernels of QR and least squares.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

#include "stage.h"
#include "tall.h"

// With a team for each matrix, or for some columns of a solution.

// A factor that the caller keeps is at task->item; one that a fused solve drops is at task->slot.
TLA_INLINE TLA(qr) qr_at(const tla_task *task, tla_long index) {
    const TLA(qr) f = {tla_argument_at(task, QR_FACTOR, index), tla_argument_at(task, QR_TAU, index).data,
                       tla_argument_at(task, QR_LARGEST, task->slot).data, tla_integers(task, QR_INFO)};
    return f;
}

TLA_INLINE bool stays_balanced(const tla_task *task) { return task->job->mode == QR_BALANCED; }

TLA_INLINE void least_squares(tla_team team, const tla_task *task, TLA(qr) f) {
    const tla_matrix b = tla_sliced(task, QR_B);
    if (b.cols == 0) return;
    const tla_range slice = tla_slice(task, tla_cols_in(task, QR_B));
    const tla_matrix copy = TLA(columns_of)(tla_argument_at(task, QR_B_COPY, task->slot), slice.from, slice.to);
    TLA(copy)(team, b, copy);
    TLA(qr_solve)(team, f, stays_balanced(task), true, copy, tla_sliced(task, QR_X));
}

TLA_INLINE void entry_qr(tla_team team, const tla_task *task) {
    tla_preload(team, task, QR_A);
    TLA(qr_factor)(team, qr_at(task, task->item), tla_argument(task, QR_A), stays_balanced(task));
}
TLA_KERNEL(qr, 1)

// Each part has work of its own, if the factor is large enough to need any.
TLA_INLINE void spoil_if_dependent(tla_team team, const tla_task *task) {
    const TLA(qr) f = qr_at(task, task->item);
    const tla_long before = tla_slice(task, tla_cols_in(task, QR_X)).from;
    TLA(spoil_if_dependent)(team, f, f.work + before * QR_PROBES_WORK(f.a.cols), tla_sliced(task, QR_X));
}

TLA_INLINE void entry_qr_solve(tla_team team, const tla_task *task) {
    least_squares(team, task, qr_at(task, task->item));
    TLA_WHEN (!stays_balanced(task)) spoil_if_dependent(team, task);
}
TLA_KERNEL(qr_solve, 1)

TLA_INLINE void entry_qr_gram_solve(tla_team team, const tla_task *task) {
    tla_preload_factor(team, task, QR_FACTOR, tla_cols_in(task, QR_X));
    TLA(qr_gram_solve)(team, qr_at(task, task->item), tla_sliced(task, QR_B), tla_sliced(task, QR_X));
    spoil_if_dependent(team, task);
}
TLA_KERNEL(qr_gram_solve, 1)

TLA_INLINE void entry_lstsq(tla_team team, const tla_task *task) {
    tla_preload(team, task, QR_A);
    const TLA(qr) f = qr_at(task, task->slot);
    TLA(qr_factor)(team, f, tla_argument(task, QR_A), true);
    least_squares(team, task, f);
}
TLA_KERNEL(lstsq, 1)

TLA_INLINE void entry_qr_pivoted(tla_team team, const tla_task *task) {
    TLA(qr_pivoted)(team, qr_at(task, task->item), tla_integers(task, QR_ORDER), tla_argument(task, QR_A));
}
TLA_KERNEL(qr_pivoted, 1)

TLA_INLINE void entry_qr_apply(tla_team team, const tla_task *task) {
    TLA(qr_multiply)(team, qr_at(task, task->item), task->job->mode == QR_TIMES_TRANSPOSE, tla_sliced(task, QR_B),
                     tla_sliced(task, QR_X));
}
TLA_KERNEL(qr_apply, 1)

TLA_INLINE void entry_qr_q(tla_team team, const tla_task *task) {
    TLA(qr_q)(team, qr_at(task, task->item), tla_argument(task, QR_X));
}
TLA_KERNEL(qr_q, 1)

#if !TLA_COOPERATIVE

// The same for a tall, narrow matrix on a CPU.

// Scales R back, and writes the factor. `form` is the part of it that t->top holds.
TLA_INLINE void deliver_tall(tla_team team, const tla_task *task, const tall_matrix *t, int form,
                             const TLA_GLOBAL tla_real *largest) {
    *tla_integers(task, QR_INFO) = TLA(restore_columns)(team, t->top, largest);
    TLA(return_rows)(&t->b, t->top, form);
    TLA(store_bundles)(&t->b, tla_as_stored(task, QR_FACTOR), tla_is_column_major(task, QR_FACTOR), 0);
    TLA(copy)(team, TLA(view)(t->tau, t->a.cols, 1), tla_argument(task, QR_TAU));
}

TLA_INLINE void entry_tall_qr(tla_team team, const tla_task *task) {
    const tall_matrix t = load_tall_matrix(team, task, QR_BUNDLES, QR_A, -1, 0);
    balance_tall(&t);
    factor_tall(team, &t);
    deliver_tall(team, task, &t, TLA_UPPER, t.largest);
}
TLA_KERNEL(tall_qr, 1)

TLA_INLINE void entry_tall_qr_pivoted(tla_team team, const tla_task *task) {
    const tall_matrix t = load_tall_matrix(team, task, QR_BUNDLES, QR_A, -1, 0);
    TLA(qr) f = qr_at(task, task->item);
    f.a = t.top;
    const TLA(pivoting) p = TLA(pivoting_of)(f);
    TLA(start_pivoting)(team, &p, tla_integers(task, QR_ORDER));
    balance_tall(&t);
    for (int col = 0; col < f.a.cols; col++) {
        p.largest[col] = t.largest[col];
        TLA(scale_bundled)(&t.b, col, TLA_P(power_of_two)(TLA_P(lift_of)(t.largest[col])));
    }
    pivot_tall(team, &t, p, tla_integers(task, QR_ORDER));
    TLA(unlift_r)(team, &p);
    deliver_tall(team, task, &t, 0, p.largest);
}
TLA_KERNEL(tall_qr_pivoted, 1)

TLA_INLINE void entry_tall_lstsq(tla_team team, const tla_task *task) {
    const tall_matrix t = load_tall_matrix(team, task, QR_BUNDLES, QR_A, QR_B, 0);
    const int n = t.a.cols;
    const tla_matrix r = TLA(columns_of)(t.top, 0, n), x = tla_argument(task, QR_X);
    balance_tall(&t);
    factor_tall(team, &t);
    const int info = TLA(first_dependent)(team, TLA(strided_view)(r.data, t.a.rows, n, r.stride), 0);
    TLA(solve_triangles)(team, r, TLA_UPPER, 0, info != 0, TLA(columns_of)(t.top, n, t.top.cols), x);
    if (!info) TLA(rescale_rows)(team, x, t.largest);
    TLA(rescale_columns)(team, x, t.largest + n, true);
    *tla_integers(task, QR_INFO) = info;
}
TLA_KERNEL(tall_lstsq, 1)

#endif

// One step of a QR that several work-groups share, as ../batch/steps.h describes. Step 0 goes by columns, to balance
// them.
TLA_INLINE void entry_qr_step(tla_team team, const tla_task *task) {
    const TLA(qr) f = qr_at(task, task->item);
    if (task->job->step == 0) {
        TLA(balance)(team, tla_sliced(task, QR_A), tla_sliced(task, QR_FACTOR),
                     TLA(column_sizes)(f) + tla_slice(task, f.a.cols).from);
        return;
    }
    if (qr_stage(team, task, f) && task->part == 0) TLA(qr_finish)(team, f, stays_balanced(task));
}
TLA_KERNEL(qr_step, 1)

// With a lane for each small matrix.

#ifdef TLA_M
#define TLA_MOST_M TLA_M
#define tla_lane_m(task, arg) TLA_M
#else
#define TLA_MOST_M TLA_SUM_TILE
#define tla_lane_m tla_rows_in
#endif

// Declares a matrix of m rows. A CPU's vectors go in local memory, unless they can be in registers. A GPU's work-item
// holds one tile.
#if defined(TLA_M) || TLA_COOPERATIVE
#define TLA_TALL(name, cols, most_cols) tla_vector name[TLA_MOST_M * (most_cols)]
#else
#define TLA_TALL(name, cols, most_cols) \
    tla_vector *name = (tla_vector *)(size_t)TLA_P(take)(&team, m * (cols)*TLA_WIDTH)
#endif

TLA_INLINE void entry_lane_qr(tla_team team, const tla_task *task) {
    const int m = tla_lane_m(task, QR_A), n = tla_lane_n(task, QR_A);
    TLA_TALL(a, n, TLA_MOST_N);
    tla_vector tau[TLA_LONGEST];
    tla_read_entries(team, task, QR_A, m, n, a);
    const tla_mask info = TLA_V(qr_lanes)(m, n, a, tau);
    tla_write_entries(team, task, QR_FACTOR, m, n, a);
    tla_write_entries(team, task, QR_TAU, tla_min(m, n), 1, tau);
    tla_write_integers(team, task, QR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_qr)

TLA_INLINE void entry_lane_lstsq(tla_team team, const tla_task *task) {
    const int m = tla_lane_m(task, QR_A), n = tla_lane_n(task, QR_A), k = tla_lane_k(task, QR_X);
    TLA_TALL(a, n, TLA_MOST_N < TLA_QR_PANEL ? TLA_MOST_N : TLA_QR_PANEL);
    TLA_TALL(x, k, TLA_MOST_K);
    tla_read_entries(team, task, QR_A, m, n, a);
    tla_read_entries(team, task, QR_B, m, k, x);
    const tla_mask info = TLA_V(least_squares_lanes)(m, n, k, a, x);
    tla_write_entries(team, task, QR_X, n, k, x);
    tla_write_integers(team, task, QR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_lstsq)

TLA_INLINE void entry_lane_qr_pivoted(tla_team team, const tla_task *task) {
    const int m = tla_rows_in(task, QR_A), n = tla_cols_in(task, QR_A);
    TLA_DECLARE_SCRATCH(scratch);
    tla_vector *a = tla_read_into(team, task, QR_A, &scratch), *tau = scratch;
    tla_mask order[TLA_LANE_MAX_N];
    const tla_mask info = TLA_V(qr_pivoted_lanes)(m, n, a, tau, order);
    tla_write_entries(team, task, QR_FACTOR, m, n, a);
    tla_write_entries(team, task, QR_TAU, tla_min(m, n), 1, tau);
    tla_write_integers(team, task, QR_ORDER, n, order);
    tla_write_integers(team, task, QR_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_qr_pivoted)

TLA_INLINE void entry_lane_q(tla_team team, const tla_task *task) {
    const int m = tla_rows_in(task, QR_FACTOR), n = tla_cols_in(task, QR_FACTOR), k = tla_cols_in(task, QR_X);
    TLA_DECLARE_SCRATCH(scratch);
    tla_vector *a = tla_read_into(team, task, QR_FACTOR, &scratch), *tau = tla_read_into(team, task, QR_TAU, &scratch),
               *x = scratch;
    tla_mask info;
    tla_read_integers(team, task, QR_INFO, 1, &info);
    if (task->job->mode == QR_FORM_Q) {
        TLA_V(form_q_lanes)(m, n, k, a, tau, x);
        TLA_V(zero_where)(TLA_V(lacks_q_lanes)(m, n, a, tau, info), m * k, x);
    } else {
        tla_read_entries(team, task, QR_B, m, k, x);
        TLA_V(lane_qr_apply)(m, n, k, a, tau, info, x, x, task->job->mode == QR_TIMES_TRANSPOSE);
    }
    tla_write_entries(team, task, QR_X, m, k, x);
}
TLA_LANE_KERNEL(lane_q)

#ifdef TLA_SUBGROUP
#include "subgroups.h"

#include "subgroup_pivoted.h"
#endif

// The gradient of least squares: with a team for each matrix, from A or from its factor, and with a lane for each.

TLA_INLINE void fit_backward(tla_team team, const tla_task *task, TLA(qr) f) {
    const TLA(fit) g = {tla_argument(task, QR_A),  tla_argument(task, QR_B),  tla_argument(task, QR_X),
                        tla_argument(task, QR_DX), tla_argument(task, QR_DA), tla_argument(task, QR_DB)};
    TLA(fit_backward)(team, f, &g, tla_argument_at(task, QR_GRADIENT_WORK, task->slot).data);
}

TLA_INLINE void entry_fit_backward(tla_team team, const tla_task *task) {
    fit_backward(team, task, qr_at(task, task->item));
}
TLA_KERNEL(fit_backward, 1)

TLA_INLINE void entry_lstsq_backward(tla_team team, const tla_task *task) {
    tla_preload(team, task, QR_A);
    TLA(qr) f = qr_at(task, task->slot);
    f.info = tla_integers_at(task, QR_INFO, task->slot);
    TLA(qr_factor)(team, f, tla_argument(task, QR_A), true);
    fit_backward(team, task, f);
}
TLA_KERNEL(lstsq_backward, 1)

TLA_INLINE void entry_lane_lstsq_backward(tla_team team, const tla_task *task) {
    const int m = tla_lane_m(task, QR_A), n = tla_lane_n(task, QR_A), k = tla_lane_k(task, QR_X);
    TLA_TALL(a, n, TLA_MOST_N < TLA_QR_PANEL ? TLA_MOST_N : TLA_QR_PANEL);
    TLA_TALL(residual, k, TLA_MOST_K);
    TLA_TALL(w, k, TLA_MOST_K);
    TLA_TALL(db, k, TLA_MOST_K);
    TLA_ENTRIES(x, TLA_MOST_N * TLA_MOST_K);
    TLA_ENTRIES(z, TLA_MOST_N * TLA_MOST_K);
    tla_vector *da = a;
    tla_read_entries(team, task, QR_A, m, n, a);
    tla_read_entries(team, task, QR_B, m, k, residual);
    tla_read_entries(team, task, QR_X, n, k, x);
    tla_read_entries(team, task, QR_DX, n, k, z);
    TLA_V(residual_of_fit_lanes)(m, n, k, a, x, residual);
    const tla_mask failed = TLA_V(pull_back_fit_lanes)(m, n, k, a, residual, z, w);
    tla_add_entries(team, task, QR_DB, m, k, failed, w, db);
    if (!tla_is_given(task, QR_DA)) return;
    tla_read_entries(team, task, QR_DA, m, n, da);
    TLA_V(add_fit_lanes)(m, n, k, residual, z, w, x, failed, da);
    tla_write_entries(team, task, QR_DA, m, n, da);
}
TLA_LANE_KERNEL(lane_lstsq_backward)

#include "../batch/end.h"
