// QR and its solves with a subgroup for each small matrix: at most TLA_SUBGROUP columns, and TLA_SUBGROUP_ROWS rows.

#include "subgroup_columns.h"

// The subgroup's local memory, for a factor with the shape of this operand.
TLA_INLINE TLA_P(posted_qr) posted_qr(tla_team team, const tla_task *task, tla_subgroup subgroup, int arg) {
    TLA_LOCAL tla_entry *columns =
        TLA_P(take_for_subgroup)(&team, subgroup, QR_SUBGROUP_SCRATCH(TLA_SUBGROUP_ROWS, TLA_SUBGROUP));
    TLA_LOCAL tla_entry *tau = columns + TLA_SUBGROUP * TLA_QR_PITCH(TLA_SUBGROUP_ROWS);
    return TLA_MAKE(TLA_P(posted_qr)){tla_rows_in(task, arg), tla_cols_in(task, arg), columns, tau, tau + TLA_SUBGROUP};
}

TLA_INLINE TLA_LOCAL tla_entry *own_column(tla_subgroup subgroup, TLA_P(posted_qr) f) {
    return f.columns + subgroup.rank * TLA_QR_PITCH(TLA_SUBGROUP_ROWS);
}

// As first_dependent_lanes, where each work-item has posted its column of R. f.spare must be free on entry, and is
// free on return.
TLA_INLINE int first_dependent_by_subgroup(tla_subgroup subgroup, TLA_P(posted_qr) f) {
    const TLA_LOCAL tla_entry *column = own_column(subgroup, f);
    const bool member = subgroup.rank < f.cols;
    const int above = member ? subgroup.rank : 0;
    const tla_entry diagonal = member ? column[subgroup.rank] : TLA_P(one)();
    TLA_P(probes) y = {0, 0};
    TLA_P(probed_column) c = TLA_P(start_probing)(diagonal), squared = c;
    TLA_UNROLL
    for (int i = 0; i + 1 < TLA_SUBGROUP; i++) TLA_P(probe_entry)(&squared, i < above ? column[i] : 0, y);
    const TLA_P(probed_diagonal) d = TLA_P(probe_diagonal)(squared, diagonal, subgroup.rank);
    TLA_UNROLL
    for (int i = 0; i + 1 < TLA_SUBGROUP; i++) {
        TLA_LOCAL TLA_P(probes) *slot = (TLA_LOCAL TLA_P(probes) *)f.spare + i % 2;
        if (subgroup.rank == i) *slot = TLA_P(solve_probes)(d, c.sums);
        tla_subgroup_sync(subgroup);
        if (i < above) TLA_P(probe_entry)(&c, column[i], *slot);
    }
    tla_subgroup_sync(subgroup);
    y = TLA_P(solve_probes)(d, c.sums);
    return tla_first_failure(subgroup, member && !TLA_P(is_independent)(f.rows, d, y), subgroup.rank, f.spare);
}

// Balances and factors A into f, and sets the info. Returns the largest magnitude in this work-item's column of A.
TLA_INLINE tla_real factor_by_subgroup(const tla_task *task, tla_subgroup subgroup, TLA_P(posted_qr) f, bool balanced,
                                       int *info) {
    tla_entry column[TLA_SUBGROUP_ROWS];
    tla_real largest = 0;
    TLA(load_columns)(subgroup, tla_subgroup_argument(task, subgroup, QR_A), 0, TLA_SUBGROUP_ROWS, column);
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP_ROWS; i++) largest = TLA_P(outweigh)(largest, column[i]);
    const tla_real factor = TLA_P(balancing)(largest).down;
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP_ROWS; i++) column[i] = tla_scaled(factor, column[i]);
    TLA_P(qr_in_registers)(subgroup, column, TLA_SUBGROUP_ROWS, f);

    const TLA_L(matrix) r = TLA_L(view)(own_column(subgroup, f), subgroup.rank + 1, 1);
    const bool failed = !balanced && subgroup.rank < f.cols &&
                        !(TLA_L(restore_column)(r, largest) && TLA_P(is_divisor)(r.data[subgroup.rank]));
    tla_subgroup_sync(subgroup);
    *info = balanced ? first_dependent_by_subgroup(subgroup, f)
                     : tla_first_failure(subgroup, failed, subgroup.rank, f.spare);
    if (subgroup.rank == 0 && tla_has_matrix(task, subgroup)) *tla_subgroup_integers(task, subgroup, QR_INFO) = *info;
    return largest;
}

TLA_INLINE void entry_subgroup_qr(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    const TLA_P(posted_qr) f = posted_qr(team, task, subgroup, QR_A);
    int info;
    factor_by_subgroup(task, subgroup, f, false, &info);
    if (subgroup.rank >= f.cols || !tla_has_matrix(task, subgroup)) return;
    const tla_matrix to = tla_subgroup_argument(task, subgroup, QR_FACTOR);
    TLA_GLOBAL tla_entry *entry = to.data + subgroup.rank;
    TLA_ROLLED
    for (int top = 0; top < f.rows; top += TLA_QR_RUN) {
        tla_entry run[TLA_QR_RUN];
        TLA_P(read_run)(own_column(subgroup, f) + top, run);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_RUN; i++, entry += to.stride)
            if (top + i < f.rows) *entry = run[i];
    }
    tla_subgroup_argument(task, subgroup, QR_TAU).data[subgroup.rank] = f.tau[subgroup.rank];
}
TLA_KERNEL(subgroup_qr, TLA_SUBGROUPS)

// The balancing of a column that the subgroup shares, from the size of each work-item's `own` largest entry. `memory`
// must be free on entry, and is free on return.
TLA_INLINE TLA_P(scaling) balancing_by_subgroup(tla_subgroup subgroup, tla_real own, TLA_LOCAL tla_entry *memory) {
    const TLA_P(candidate) candidate = {TLA_P(as_bits)(own), subgroup.rank};
    const int holder = TLA_P(subgroup_best)(subgroup, candidate, memory + 2);
    const tla_real largest = TLA_RP(subgroup_read)(subgroup, own, holder, (TLA_LOCAL tla_real *)memory);
    tla_subgroup_sync(subgroup);
    return TLA_P(balancing)(largest);
}

// As qr_solve, from a posted factor that all of the subgroup sees. `row_scale` is the balancing of this work-item's
// column.
TLA_INLINE void solve_by_subgroup(const tla_task *task, tla_subgroup subgroup, TLA_P(posted_qr) f, bool failed,
                                  tla_real row_scale) {
    enum { tla_own_rows = TLA_SUBGROUP_ROWS / TLA_SUBGROUP };
    tla_entry r[TLA_SUBGROUP];
    TLA_UNROLL
    for (int j = 0; j < TLA_SUBGROUP; j++) r[j] = f.columns[j * TLA_QR_PITCH(TLA_SUBGROUP_ROWS) + subgroup.rank];
    tla_subgroup_sync(subgroup);
    const TLA_P(own_reflector) h = TLA_P(uncover_reflectors)(subgroup, TLA_SUBGROUP_ROWS, f);
    const tla_matrix b = tla_subgroup_argument(task, subgroup, QR_B), x = tla_subgroup_argument(task, subgroup, QR_X);
    TLA_ROLLED
    for (int col = 0; col < x.cols; col++) {
        tla_entry side[tla_own_rows];
        tla_real largest = 0;
        TLA_UNROLL
        for (int i = 0, row = subgroup.rank; i < tla_own_rows; i++, row += TLA_SUBGROUP) {
            side[i] = row < b.rows ? *tla_at(b, row, col) : 0;
            largest = TLA_P(outweigh)(largest, side[i]);
        }
        const TLA_P(scaling) scaling = balancing_by_subgroup(subgroup, largest, f.spare);
        TLA_UNROLL
        for (int i = 0; i < tla_own_rows; i++) side[i] = tla_scaled(scaling.down, side[i]);
        TLA_P(reflect_side)(subgroup, TLA_SUBGROUP_ROWS, f, &h, side);
        const tla_entry solved =
            TLA_P(substitute_rows)(subgroup, r, subgroup.rank, f.cols, TLA_SUBGROUP, TLA_UPPER, side[0], f.spare);
        if (subgroup.rank < x.rows)
            *tla_at(x, subgroup.rank, col) = failed ? 0 : tla_scaled(scaling.up, tla_scaled(row_scale, solved));
    }
}

TLA_INLINE void entry_subgroup_lstsq(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    const TLA_P(posted_qr) f = posted_qr(team, task, subgroup, QR_A);
    int info;
    const tla_real largest = factor_by_subgroup(task, subgroup, f, true, &info);
    solve_by_subgroup(task, subgroup, f, info != 0, TLA_P(balancing)(largest).down);
}
TLA_KERNEL(subgroup_lstsq, TLA_SUBGROUPS)

TLA_INLINE bool has_failed(const tla_task *task, tla_subgroup subgroup) {
    return tla_has_matrix(task, subgroup) && *tla_subgroup_integers(task, subgroup, QR_INFO) != 0;
}

TLA_INLINE void entry_subgroup_qr_solve(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    const TLA_P(posted_qr) f = posted_qr(team, task, subgroup, QR_FACTOR);
    const tla_matrix tau = tla_subgroup_argument(task, subgroup, QR_TAU);
    const bool failed = has_failed(task, subgroup);
    tla_entry column[TLA_SUBGROUP_ROWS];
    TLA(load_columns)(subgroup, tla_subgroup_argument(task, subgroup, QR_FACTOR), 0, TLA_SUBGROUP_ROWS, column);
    f.tau[subgroup.rank] = subgroup.rank < tau.rows ? tau.data[subgroup.rank] : 0;
    TLA_P(post_row)(own_column(subgroup, f), column, 0, TLA_SUBGROUP_ROWS);
    tla_subgroup_sync(subgroup);
    const bool balanced = stays_balanced(task) && subgroup.rank < tau.rows;
    const TLA_GLOBAL tla_real *sizes = (TLA_GLOBAL tla_real *)tla_subgroup_argument(task, subgroup, QR_LARGEST).data;
    const tla_real largest = balanced ? sizes[subgroup.rank] : 1;
    bool dependent = false;
    TLA_WHEN (!stays_balanced(task)) dependent = first_dependent_by_subgroup(subgroup, f) != 0;
    solve_by_subgroup(task, subgroup, f, failed, dependent ? TLA_RP(nan)() : TLA_P(balancing)(largest).down);
}
TLA_KERNEL(subgroup_qr_solve, TLA_SUBGROUPS)

// As substitute_rows, with b balanced meanwhile.
TLA_INLINE tla_entry substitute_balanced(tla_subgroup subgroup, const tla_entry *row, int n, const int form,
                                         tla_entry b, TLA_LOCAL tla_entry *memory) {
    const TLA_P(scaling) scaling = balancing_by_subgroup(subgroup, TLA_P(size)(b), memory);
    b = TLA_P(substitute_rows)(subgroup, row, subgroup.rank, n, TLA_SUBGROUP, form, tla_scaled(scaling.down, b),
                               memory);
    return tla_scaled(scaling.up, b);
}

// Z waits in X, so that registers hold R only one way at a time.
TLA_INLINE void entry_subgroup_qr_gram_solve(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    const TLA_P(posted_qr) f = posted_qr(team, task, subgroup, QR_FACTOR);
    const tla_matrix b = tla_subgroup_argument(task, subgroup, QR_B), x = tla_subgroup_argument(task, subgroup, QR_X);
    const bool failed = has_failed(task, subgroup), member = subgroup.rank < x.rows;
    tla_entry r[TLA_SUBGROUP];
    TLA(load_columns)(subgroup, TLA(rows_of)(tla_subgroup_argument(task, subgroup, QR_FACTOR), 0, x.rows), TLA_UPPER,
                      TLA_SUBGROUP, r);
    TLA_P(post_row)(own_column(subgroup, f), r, 0, TLA_SUBGROUP);
    const bool dependent = first_dependent_by_subgroup(subgroup, f) != 0;
    TLA_ROLLED
    for (int col = 0; col < x.cols; col++) {
        const tla_entry given = member ? *tla_at(b, subgroup.rank, col) : 0;
        const tla_entry z = substitute_balanced(subgroup, r, f.cols, TLA_UPPER | TLA_ADJOINT, given, f.spare);
        if (member) *tla_at(x, subgroup.rank, col) = z;
    }
    TLA_UNROLL
    for (int j = 0; j < TLA_SUBGROUP; j++) r[j] = f.columns[j * TLA_QR_PITCH(TLA_SUBGROUP_ROWS) + subgroup.rank];
    TLA_ROLLED
    for (int col = 0; col < x.cols; col++) {
        const tla_entry z = member ? *tla_at(x, subgroup.rank, col) : 0;
        const tla_entry solved = substitute_balanced(subgroup, r, f.cols, TLA_UPPER, z, f.spare);
        if (member) *tla_at(x, subgroup.rank, col) = failed ? 0 : dependent ? TLA_P(nan)() : solved;
    }
}
TLA_KERNEL(subgroup_qr_gram_solve, TLA_SUBGROUPS)
