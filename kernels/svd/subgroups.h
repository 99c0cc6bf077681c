// The SVD by Jacobi's method and the polar decomposition, with a subgroup for each small matrix, in the steps of
// team.h. The shorter side is at most TLA_SUBGROUP. A kernel for matrices that are not square has TLA_SUBGROUP_ROWS for
// the longer one.

#include "subgroup_jacobi.h"

#ifdef TLA_SUBGROUP_ROWS
#define TLA_OBLONG 1
#define TLA_TALL_ROWS TLA_SUBGROUP_ROWS
#else
#define TLA_OBLONG 0
#define TLA_TALL_ROWS TLA_SUBGROUP
#endif

// The subgroup and its local memory, as SVD_SUBGROUP_SCRATCH counts it.
typedef struct {
    jacobi_subgroup j;
    TLA_P(posted_qr) sorted, tall;
    TLA_LOCAL tla_entry *overlaps;
    bool wide;
} svd_subgroup;

TLA_INLINE svd_subgroup svd_subgroup_of(tla_team team, const tla_task *task) {
    const int m = tla_rows_in(task, SVD_A), n = tla_cols_in(task, SVD_A), r = tla_min(m, n);
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    TLA_LOCAL tla_real *votes = TLA_RP(take)(&team, TLA_FIXED_TEAM);
    TLA_LOCAL tla_entry *square =
        TLA_P(take_for_subgroup)(&team, subgroup, SVD_SUBGROUP_SCRATCH(TLA_OBLONG * TLA_TALL_ROWS, TLA_SUBGROUP));
    TLA_LOCAL tla_entry *tau = square + TLA_SUBGROUP * TLA_SQUARE_PITCH, *reals = tau + TLA_SUBGROUP;
    TLA_LOCAL tla_entry *spare = reals + TLA_SUBGROUP;  // which only a factorisation needs, and so the overlaps too
    TLA_LOCAL tla_entry *tall_tau = spare + (TLA_SUBGROUP + 1) * TLA_QR_PANEL;
    const svd_subgroup s = {{subgroup, r, square, (TLA_LOCAL tla_real *)reals, votes},
                            {r, r, square, tau, spare},
                            {tla_max(m, n), r, tall_tau + TLA_SUBGROUP, tall_tau, spare},
                            spare,
                            TLA_OBLONG && m < n};
    return s;
}

// Step 1 for this work-item's column. Returns the largest entry of all, and if that is not finite the column is zero.
TLA_INLINE tla_real load_tall_column(const svd_subgroup *s, tla_matrix a, tla_entry *column, tla_real *scale) {
    const int own = s->j.subgroup.rank, rows = own < s->j.n && a.rows > 0 ? s->tall.rows : 0;
    const TLA_GLOBAL tla_entry *entry = s->wide ? tla_at(a, own, 0) : tla_at(a, 0, own);
    tla_real largest = 0, of_all = 0;
    TLA_UNROLL
    for (int i = 0; i < TLA_TALL_ROWS; i++, entry += s->wide ? 1 : a.stride) {
        column[i] = i >= rows ? 0 : s->wide ? tla_conj(*entry) : *entry;
        largest = TLA_P(outweigh)(largest, column[i]);
    }
    const TLA_LOCAL tla_real *of_each = posted_reals(&s->j, largest);
    TLA_OVERLAPPED
    for (int i = 0; i < TLA_SUBGROUP; i++) of_all = TLA_RP(outweigh)(of_all, of_each[i]);
    tla_subgroup_sync(s->j.subgroup);
    const TLA_P(scaling) scaling = TLA_P(normalizing)(largest);
    TLA_UNROLL
    for (int i = 0; i < TLA_TALL_ROWS; i++)
        column[i] = TLA_RP(is_finite)(of_all) ? tla_scaled(scaling.down, column[i]) : 0;
    *scale = scaling.up;
    return of_all;
}

// The component of a column of so many rows by which it is signed.
TLA_INLINE tla_entry leading_component(const tla_entry *column, int rows, const int height) {
    tla_entry leading = 0;
    TLA_UNROLL
    for (int i = 0; i < height; i++) leading = TLA_P(leading)(leading, i < rows ? column[i] : 0);
    return leading;
}

// This work-item's singular triplet, whose vectors are on the tall copy's left and right. It also sets the info.
// `for_polar`, the value is in units of *unit, and the vectors have any phases.
TLA_INLINE subgroup_triplet svd_by_subgroup(tla_team team, const tla_task *task, const svd_subgroup *s,
                                            const bool for_polar, tla_real *unit, bool with_left, tla_entry *left,
                                            bool with_right, tla_entry *right) {
    const tla_subgroup subgroup = s->j.subgroup;
    const int r = s->j.n;
    tla_real scale;
    const tla_real largest = load_tall_column(s, tla_subgroup_argument(task, subgroup, SVD_A), left, &scale);
    *unit = TLA_P(normalizing)(largest).up;
    if (for_polar) scale = TLA_P(relative_scale)(scale, *unit);
    if (TLA_OBLONG) {
        TLA_P(qr_in_registers)(subgroup, left, TLA_TALL_ROWS, s->tall);
        const TLA_LOCAL tla_entry *of_r = s->tall.columns + subgroup.rank * TLA_QR_PITCH(TLA_TALL_ROWS);
        TLA_UNROLL
        for (int i = 0; i < TLA_SUBGROUP; i++) left[i] = i <= subgroup.rank && subgroup.rank < r ? of_r[i] : 0;
    }
    subgroup_triplet found = jacobi_svd_by_subgroup(team, &s->j, s->tall.rows, scale, s->sorted, s->overlaps, with_left,
                                                    left, with_right, right);
    if (TLA_OBLONG) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TALL_ROWS; i++) left[i] = i < TLA_SUBGROUP && i < r ? left[i] : 0;
        TLA_WHEN (with_left) times_posted_q(subgroup, s->tall, TLA_TALL_ROWS, false, s->overlaps, left);
    }

    const bool finite = TLA_RP(is_finite)(largest) != 0;
    const tla_entry leading =
        s->wide ? leading_component(left, s->tall.rows, TLA_TALL_ROWS) : leading_component(right, r, TLA_SUBGROUP);
    const TLA_P(orientation) o = TLA_P(orientation_of)(TLA_P(bearing)(leading, finite));
    if (TLA_IS_REAL || !for_polar || !finite) {
        TLA_UNROLL
        for (int i = 0; i < TLA_TALL_ROWS; i++) left[i] = TLA_P(turned)(o, left[i]);
        TLA_UNROLL
        for (int i = 0; i < TLA_SUBGROUP; i++) right[i] = TLA_P(turned)(o, right[i]);
    }
    if (!finite) found.value = TLA_RP(nan)();
    if (subgroup.rank == 0 && tla_has_matrix(task, subgroup))
        *tla_subgroup_integers(task, subgroup, SVD_INFO) = !finite || !found.converged;
    return found;
}

// An operand that is left out is skipped.
TLA_INLINE void write_own_column(const tla_task *task, tla_subgroup subgroup, int arg, const tla_entry *column,
                                 const int height) {
    const tla_matrix m = tla_subgroup_argument(task, subgroup, arg);
    const int rows = tla_is_given(task, arg) && subgroup.rank < m.cols ? m.rows : 0;
    TLA_GLOBAL tla_entry *entry = tla_at(m, 0, subgroup.rank);
    TLA_UNROLL
    for (int i = 0; i < height; i++, entry += m.stride)
        if (i < rows) *entry = column[i];
}

TLA_INLINE void entry_subgroup_svd(tla_team team, const tla_task *task) {
    const svd_subgroup s = svd_subgroup_of(team, task);
    const tla_subgroup subgroup = s.j.subgroup;
    const bool with_u = tla_is_given(task, SVD_U), with_v = with_u || tla_is_given(task, SVD_V);  // for its signs
    tla_entry left[TLA_TALL_ROWS], right[TLA_SUBGROUP];
    tla_real unit;
    const subgroup_triplet found =
        svd_by_subgroup(team, task, &s, false, &unit, s.wide ? with_v : with_u, left, s.wide ? with_u : with_v, right);
    if (subgroup.rank < s.j.n && tla_has_matrix(task, subgroup))
        *TLA_R(at)(tla_real_argument_at(task, SVD_VALUES, task->item + subgroup.index), subgroup.rank, 0) = found.value;
    if (s.wide) {
        write_own_column(task, subgroup, SVD_V, left, TLA_TALL_ROWS);
        write_own_column(task, subgroup, SVD_U, right, TLA_SUBGROUP);
    } else {
        write_own_column(task, subgroup, SVD_U, left, TLA_TALL_ROWS);
        write_own_column(task, subgroup, SVD_V, right, TLA_SUBGROUP);
    }
}
TLA_KERNEL(subgroup_svd, TLA_SUBGROUPS)

// Posts `factor` times the subgroup's columns as the square's, with `padding` in those beyond n.
TLA_INLINE void post_columns(const jacobi_subgroup *j, tla_real factor, const tla_entry *column, tla_entry padding) {
    tla_subgroup_sync(j->subgroup);
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP; i++)
        j->square[i * TLA_SQUARE_PITCH + j->subgroup.rank] =
            j->subgroup.rank < j->n ? tla_scaled(factor, column[i]) : padding;
    tla_subgroup_sync(j->subgroup);
}

// The square's row i times the conjugate of a row in registers. Real terms beyond n are 0 times -0, which change no
// sum. Complex ones are left out, since any product of zeros would turn some -0 into +0.
TLA_INLINE tla_entry times_posted_row(const jacobi_subgroup *j, const tla_entry *row, int i) {
    tla_entry sum = 0;
    TLA_UNROLL
    for (int top = 0; top < TLA_SUBGROUP; top += TLA_QR_RUN) {
        tla_entry posted[TLA_QR_RUN];
        TLA_P(read_run)(j->square + (i * TLA_SQUARE_PITCH + top), posted);
        TLA_UNROLL
        for (int k = 0; k < TLA_QR_RUN; k++)
            if (TLA_IS_REAL || top + k < j->n) sum = tla_fma(posted[k], tla_conj(row[top + k]), sum);
    }
    return sum;
}

// A work-item makes a column of R and of H, from its row of V.
// The reflectors and the sort tell the sign of R's determinant, so that takes no factorisation.
TLA_INLINE void entry_subgroup_polar(tla_team team, const tla_task *task) {
    const svd_subgroup s = svd_subgroup_of(team, task);
    const tla_subgroup subgroup = s.j.subgroup;
    const int own = subgroup.rank, last = s.j.n - 1;
    const int rows = own <= last && tla_has_matrix(task, subgroup) ? s.j.n : 0;
    tla_entry u[TLA_TALL_ROWS], v[TLA_SUBGROUP], row[TLA_SUBGROUP];
    tla_real unit;
    const subgroup_triplet found = svd_by_subgroup(team, task, &s, true, &unit, true, u, true, v);
    const TLA_LOCAL tla_real *negations = posted_reals(&s.j, found.negates);
    bool reflects = false;
    TLA_OVERLAPPED
    for (int i = 0; i < TLA_SUBGROUP; i++) reflects ^= negations[i] != 0;
    reflects &= TLA_IS_REAL && task->job->mode != 0;

    post_columns(&s.j, 1, v, -tla_splat(0));
    TLA_UNROLL
    for (int top = 0; top < TLA_SUBGROUP; top += TLA_QR_RUN)
        TLA_P(read_run)(s.j.square + (own * TLA_SQUARE_PITCH + top), row + top);
    const tla_entry last_of_v = s.j.square[own * TLA_SQUARE_PITCH + last];
    post_columns(&s.j, 1, u, 0);
    const tla_matrix r = tla_subgroup_argument(task, subgroup, SVD_R), h = tla_subgroup_argument(task, subgroup, SVD_H);
    TLA_ROLLED
    for (int i = 0; i < rows; i++) {
        const tla_entry x = times_posted_row(&s.j, row, i), last_of_u = s.j.square[i * TLA_SQUARE_PITCH + last];
        *tla_at(r, i, own) = reflects ? tla_fma(-last_of_u - last_of_u, last_of_v, x) : x;
    }

    post_columns(&s.j, reflects && own == last ? -found.value : found.value, v, 0);
    TLA_ROLLED
    for (int i = 0; i < rows && tla_is_given(task, SVD_H); i++) {
        if (i < own) continue;
        const tla_entry x = tla_scaled(unit, times_posted_row(&s.j, row, i));
        *tla_at(h, own, i) = tla_conj(x);
        *tla_at(h, i, own) = TLA_P(real_if)(i == own, x);
    }
}
TLA_KERNEL(subgroup_polar, TLA_SUBGROUPS)
