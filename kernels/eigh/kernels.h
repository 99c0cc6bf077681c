// The kernels of the symmetric eigensolvers and of their gradient.

#include "../batch/job.h"
#include "routines.h"

#include "../batch/begin.h"

// The eigensolvers with a team for each matrix.

TLA_INLINE TLA_GLOBAL tla_entry *eigh_work(const tla_task *task) {
    return tla_argument_at(task, EIGH_WORK, task->slot).data;
}

TLA_INLINE tla_matrix jacobi_vectors(const tla_task *task) {
    return tla_is_given(task, EIGH_VECTORS) ? tla_argument(task, EIGH_VECTORS)
                                            : tla_argument_at(task, EIGH_UNWANTED_VECTORS, task->slot);
}

TLA_INLINE void entry_jacobi(tla_team team, const tla_task *task) {
    const tla_matrix a = tla_argument(task, EIGH_A);
    TLA(eigh_jacobi)(tla_one_subteam(team), a, tla_real_argument(task, EIGH_VALUES), jacobi_vectors(task),
                     TLA(view)(eigh_work(task), a.rows, a.rows), tla_integers(task, EIGH_INFO));
}
TLA_KERNEL(jacobi, 1)

TLA_INLINE void entry_divide(tla_team team, const tla_task *task) {
    TLA(eigh_divide)(team, tla_argument(task, EIGH_A), tla_real_argument(task, EIGH_VALUES),
                     tla_argument(task, EIGH_VECTORS), eigh_work(task), tla_integers(task, EIGH_INFO));
}
TLA_KERNEL(divide, 1)

// The eigensolvers with a launch for each stage. routines.c puts them in order.

// Jacobi's method has one part, and is cut up only to keep its launches short.
TLA_INLINE void entry_jacobi_step(tla_team team, const tla_task *task) {
    const tla_job *job = task->job;
    const int n = tla_cols_in(task, EIGH_A);
    const tla_real_matrix w = tla_real_argument(task, EIGH_VALUES);
    TLA_GLOBAL tla_entry *work = eigh_work(task);
    const tla_matrix v = jacobi_vectors(task), m = TLA(carve)(&work, n, n);
    TLA_GLOBAL tla_real *largest = TLA(carve_reals)(&work, 1, 2).data, *rotating = largest + 1;
    if (job->mode == JACOBI_BEGIN) {
        const tla_real found = TLA(begin_jacobi)(team, tla_argument(task, EIGH_A), w, v, m);
        if (team.rank == 0) *largest = found;
    } else if (job->mode == JACOBI_CHECK) {
        const bool needed = TLA(needs_sweep)(tla_one_subteam(team), m);
        if (team.rank == 0) *rotating = needed;
    } else if (job->mode == JACOBI_SWEEP) {
        TLA_WHEN (*rotating != 0) TLA(sweep)(team, m, v, TLA_MAKE(tla_range){job->step, job->step + job->block});
    } else {
        TLA(finish_jacobi)(team, *largest, w, v, m, tla_integers(task, EIGH_INFO));
    }
}
TLA_KERNEL(jacobi_step, 1)

// Each part leaves the largest magnitude of its rows in TLA_ROW_DOTS.
TLA_INLINE void load_stage(tla_team team, const tla_task *task, TLA(workspace) ws, const TLA(reduction) *r) {
    const tla_range rows = tla_slice_after(task, 0, r->n, 0, true);
    const tla_bits own = TLA(load_symmetric)(team, tla_argument(task, EIGH_A), TLA_UPPER | TLA_CONJUGATED, rows, r->a);
    const TLA_RP(bits) largest = TLA_P(team_largest)(team, own);
    if (team.rank == 0) TLA(reals_in)(ws, TLA_ROW_DOTS)[task->part] = TLA_P(from_bits)(largest);
}

TLA_INLINE void accept_stage(tla_team team, const tla_task *task, TLA(workspace) ws) {
    TLA_RP(bits) largest = 0;
    for (int part = 0; part < task->job->step; part++)
        largest = TLA_P(larger)(largest, TLA_RP(magnitude)(TLA(reals_in)(ws, TLA_ROW_DOTS)[part]));
    TLA(accept)(team, ws, tla_argument(task, EIGH_A), TLA_P(from_bits)(largest), tla_real_argument(task, EIGH_VALUES),
                tla_integers(task, EIGH_INFO));
}

TLA_INLINE void row_stage(tla_team team, const tla_task *task, const TLA(reduction) *r) {
    const int j = task->job->step;
    const tla_range rows = TLA(panel_rows)(r, task->job->block);
    if (j > rows.from) TLA(make_partner)(team, r, TLA(row_of)(r, j - 1));
    if (j < rows.to) TLA(make_reflector)(team, r, TLA(row_of)(r, j));
}

// Where a part's even share of so many pieces starts.
TLA_INLINE int share_start(int part, int parts, int pieces) { return (int)((tla_long)part * pieces / parts); }

// A part's rows or columns. One matrix has work for all of a GPU only if they come in narrower pieces than slices.
TLA_INLINE tla_range share_of(int part, int parts, int count) {
    const int width = tla_min(DIVIDE_PIECE * TLA_WIDTH, TLA_SLICE), pieces = tla_ceil_div(count, width);
    const tla_range share = {tla_min(share_start(part, parts, pieces) * width, count),
                             tla_min(share_start(part + 1, parts, pieces) * width, count)};
    return share;
}

// The pieces are a block of rows, the same block of columns, and so on. A row shortens as its column grows, so even
// shares are even work.
TLA_INLINE void multiply_stage(tla_team team, const tla_task *task, const TLA(reduction) *r) {
    const TLA(reduction_row) row = TLA(row_of)(r, task->job->step);
    const int parts = task->job->parts, block = TLA_DOT_LANES, pieces = 2 * (r->a.cols - row.first) / block;
    const int from = share_start(task->part, parts, pieces), to = share_start(task->part + 1, parts, pieces);
    const tla_range rows = {row.first + (from + 1) / 2 * block, row.first + (to + 1) / 2 * block};
    const tla_range cols = {row.first + from / 2 * block, row.first + to / 2 * block};
    TLA(multiply_reflector_at)(team, r, row, rows, cols);
}

TLA_INLINE void merge_stage(tla_team team, const tla_task *task, TLA_R(workspace) ws) {
    const int level = task->job->step, parts = task->job->block, index = task->part / parts;
    const tla_range rows = share_of(task->part % parts, parts, TLA_R(deflated_merge)(ws, level, index).from.rows);
    switch (task->job->mode) {
    case DIVIDE_SOLVE: TLA_R(solve_merge)(team, ws, level, index, rows); break;
    case DIVIDE_REFIT: TLA_R(refit_merge)(team, ws, level, index, rows); break;
    default: TLA_R(finish_merge)(team, ws, level, index, rows);
    }
}

TLA_INLINE void entry_divide_step(tla_team team, const tla_task *task) {
    const int stage = task->job->mode, step = task->job->step;
    const TLA(workspace) ws =
        TLA(workspace_of)(tla_cols_in(task, EIGH_A), tla_argument(task, EIGH_VECTORS), eigh_work(task));
    const TLA_R(workspace) real = TLA(real_workspace)(ws);
    const TLA(reduction) r = TLA(reduction_of)(ws);
    const tla_range cols = share_of(task->part, task->job->parts, ws.n);
    const bool merges = stage >= DIVIDE_DEFLATE && stage <= DIVIDE_COMBINE, iterates = stage == DIVIDE_ITERATE;
    if (stage > DIVIDE_ACCEPT && (!TLA(is_accepted)(ws) || (r.graded ? merges : iterates))) return;
    switch (stage) {
    case DIVIDE_LOAD: load_stage(team, task, ws, &r); break;
    case DIVIDE_ACCEPT: accept_stage(team, task, ws); break;
    case DIVIDE_SCALE:
        TLA(begin_reduction)(team, &r, tla_slice_after(task, 0, r.a.rows, 0, true), TLA(scaling_of_a)(ws).down);
        break;
    case DIVIDE_PANEL: TLA(reduce_panel)(team, &r, step); break;
    case DIVIDE_ROW: row_stage(team, task, &r); break;
    case DIVIDE_MULTIPLY: multiply_stage(team, task, &r); break;
    case DIVIDE_UPDATE:
        TLA(update_rest)(team, &r, step, tla_slice_after(task, 0, TLA(rows_after)(&r, step), 0, true));
        break;
    case DIVIDE_LEAVES: TLA(begin_spectrum)(team, real, r.graded); break;
    case DIVIDE_DEFLATE: TLA_R(deflate_merge)(team, real, step, task->part); break;
    case DIVIDE_ITERATE: TLA_R(iterate_tridiagonal)(team, real, step); break;
    case DIVIDE_SORT:
        TLA(sort_spectrum)(team, ws, tla_real_argument(task, EIGH_VALUES), tla_integers(task, EIGH_INFO));
        break;
    case DIVIDE_GATHER: TLA(gather_vectors)(team, ws, cols); break;
    case DIVIDE_REFLECT: TLA(reflect_vectors)(team, ws, step, cols); break;
    case DIVIDE_DELIVER: TLA(deliver_vectors)(team, ws, cols); break;
    default: merge_stage(team, task, real);
    }
}
TLA_KERNEL(divide_step, 1)

// Jacobi's method with a lane for each small matrix.

TLA_INLINE void entry_lane_eigh(tla_team team, const tla_task *task) {
    const int n = tla_lane_n(task, EIGH_A);
    TLA_ENTRIES(a, TLA_SQUARE);
    TLA_ENTRIES(work, TLA_EIGH_WORK_SIZE(TLA_MOST_N));
    tla_reals w[TLA_MOST_N];
    tla_mask info;
    tla_read_entries(team, task, EIGH_A, n, n, a);
    // A GPU never spares them: the simulator estimates that a test in its unrolled sweeps costs a tenth at n = 8.
    const bool with_vectors = TLA_COOPERATIVE || tla_is_given(task, EIGH_VECTORS);
    TLA_V(eigenpairs_lanes)(n, a, w, a, work, &info, with_vectors);
    tla_write_reals(team, task, EIGH_VALUES, n, 1, w);
    tla_write_entries(team, task, EIGH_VECTORS, n, n, a);
    tla_write_integers(team, task, EIGH_INFO, 1, &info);
}
TLA_LANE_KERNEL(lane_eigh)

#if TLA_COOPERATIVE

#include "kernel_subteams.h"

TLA_INLINE void entry_jacobi_subteams(tla_team team, const tla_task *task) {
    const local_eigenpairs p = eigh_by_subteams(team, task);
    if (p.team.rank == 0) *tla_integers_at(task, EIGH_INFO, p.item) = *p.info;
    const tla_real_matrix w = tla_real_argument_at(task, EIGH_VALUES, p.item);
    for (int i = p.team.rank; i < w.rows; i += p.team.size) *TLA_R(at)(w, i, 0) = p.w[i];
    TLA_FROM_LOCAL(copy)(p.team, p.v, tla_argument_at(task, EIGH_VECTORS, p.item));
}
TLA_KERNEL(jacobi_subteams, tla_min(JACOBI_SUBTEAMS, team.size))

#endif

// The gradients of eigh, the SVD and polar with a team for each matrix, or with several and a launch for each step.

TLA_INLINE TLA_GLOBAL tla_entry *spectral_work(const tla_task *task) {
    return tla_argument_at(task, SPECTRAL_WORK, task->slot).data;
}

TLA_INLINE bool is_invariant(const tla_task *task) { return (task->job->mode & SPECTRAL_INVARIANT) != 0; }

// A launch takes `block` steps.
TLA_INLINE void entry_triplets_backward(tla_team team, const tla_task *task) {
    const tla_real_matrix s = tla_real_argument(task, SPECTRAL_S), ds = tla_real_argument(task, SPECTRAL_DS);
    const tla_matrix u = tla_argument(task, SPECTRAL_U), du = tla_argument(task, SPECTRAL_DU);
    const tla_matrix da = tla_argument(task, SPECTRAL_DA);
    const bool of_eigh = (task->job->mode & SPECTRAL_OF) == TLA_OF_EIGH, invariant = is_invariant(task);
    const TLA(triplets) g =
        of_eigh ? TLA(eigh_triplets)(s, u, ds, du, da, spectral_work(task), invariant)
                : TLA(svd_triplets)(s, u, tla_argument(task, SPECTRAL_V), ds, du, tla_argument(task, SPECTRAL_DV), da,
                                    spectral_work(task), invariant);
    const tla_range steps = {task->job->step, task->job->step + task->job->block};
    TLA(triplets_backward)(team, &g, steps, tla_slice_after(task, 0, s.rows, 0, of_eigh && steps.from == TLA_ASSEMBLE));
}
TLA_KERNEL(triplets_backward, 1)

// The gradients of eigh, the SVD and polar with a lane for each small matrix.

// `at` has the entries of each operand but the values and their gradient, or null.
TLA_INLINE TLA_V(lane_triplets) triplets_of(int mode, int m, int n, const tla_reals *s, const tla_reals *ds,
                                            tla_vector *const *at) {
    const int of = mode & SPECTRAL_OF, invariant = mode & SPECTRAL_INVARIANT;
    const tla_vector *u = at[SPECTRAL_U], *v = of == TLA_OF_EIGH ? u : at[SPECTRAL_V];
    const tla_vector *du = at[SPECTRAL_DU], *dv = at[SPECTRAL_DV];
    const TLA_V(lane_triplets) tall = {of, invariant, m, n, false, s, ds, u, du, v, dv};
    const TLA_V(lane_triplets) wide = {of, invariant, n, m, true, s, ds, v, dv, u, du};
    return m < n ? wide : tall;
}

TLA_INLINE void entry_lane_triplets_backward(tla_team team, const tla_task *task) {
    const int mode = task->job->mode, m = tla_rows_in(task, SPECTRAL_DA), n = tla_cols_in(task, SPECTRAL_DA);
    const int r = tla_min(m, n);
    TLA_DECLARE_SCRATCH(scratch);
    tla_reals *s = TLA_V(carve_real_lanes)(&scratch, r);
    tla_reals *ds = tla_is_given(task, SPECTRAL_DS) ? TLA_V(carve_real_lanes)(&scratch, r) : 0;
    tla_vector *at[SPECTRAL_WORK];
    TLA_ROLLED
    for (int arg = 0; arg < SPECTRAL_WORK; arg++) {
        at[arg] = 0;
        if (!tla_is_given(task, arg)) continue;
        if (arg == SPECTRAL_S || arg == SPECTRAL_DS)
            tla_read_reals(team, task, arg, r, 1, arg == SPECTRAL_S ? s : ds);
        else
            at[arg] = tla_read_into(team, task, arg, &scratch);
    }
    if ((mode & SPECTRAL_OF) == TLA_OF_POLAR)
        TLA_V(polar_triplets_lanes)(n, at[SPECTRAL_U], at[SPECTRAL_V], at[SPECTRAL_DU], at[SPECTRAL_DV], s, scratch);
    TLA_V(triplets_backward_lanes)(triplets_of(mode, m, n, s, ds, at), at[SPECTRAL_DA], scratch);
    tla_write_entries(team, task, SPECTRAL_DA, m, n, at[SPECTRAL_DA]);
}
TLA_LANE_KERNEL(lane_triplets_backward)

#include "../batch/end.h"
