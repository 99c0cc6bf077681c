// QR and its solves with a crew for each small matrix: at most TLA_CREW columns, and QR_HEIGHT rows.

#include "../../team/qr/gpu/columns.h"
#include "../../team/qr/gpu/columns_solve.h"

// The crew's local memory, for a factor with the shape of this operand.
TLA_INLINE TLA_P(posted_qr) posted_qr(tla_team team, const tla_task *task, tla_crew crew, int arg) {
    TLA_LOCAL tla_real *columns = TLA_P(take_for_crew)(&team, crew, QR_CREW_ROOM(QR_HEIGHT, TLA_CREW));
    TLA_LOCAL tla_real *tau = columns + TLA_CREW * TLA_QR_PITCH(QR_HEIGHT);
    return TLA_MAKE(TLA_P(posted_qr)){tla_rows_in(task, arg), tla_cols_in(task, arg), columns, tau, tau + TLA_CREW};
}

TLA_INLINE TLA_LOCAL tla_real *own_column(tla_crew crew, TLA_P(posted_qr) f) {
    return f.columns + crew.rank * TLA_QR_PITCH(QR_HEIGHT);
}

// As first_dependent_lanes, where each work-item has posted its column of R. f.spare must be free on entry, and is
// free on return.
TLA_INLINE int first_dependent_by_crew(tla_crew crew, TLA_P(posted_qr) f) {
    const TLA_LOCAL tla_real *column = own_column(crew, f);
    const bool member = crew.rank < f.cols;
    const int above = member ? crew.rank : 0;
    const tla_real diagonal = member ? column[crew.rank] : 1;
    TLA_P(probes) y = {0, 0};
    TLA_P(probed_column) c = TLA_P(start_probing)(diagonal), squared = c;
    TLA_UNROLL
    for (int i = 0; i + 1 < TLA_CREW; i++) TLA_P(probe_entry)(&squared, i < above ? column[i] : 0, y);
    const TLA_P(probed_diagonal) d = TLA_P(probe_diagonal)(squared, diagonal, crew.rank);
    TLA_UNROLL
    for (int i = 0; i + 1 < TLA_CREW; i++) {
        TLA_LOCAL TLA_P(probes) *slot = (TLA_LOCAL TLA_P(probes) *)f.spare + i % 2;
        if (crew.rank == i) *slot = TLA_P(solve_probes)(d, c.sums);
        tla_crew_sync(crew);
        if (i < above) TLA_P(probe_entry)(&c, column[i], *slot);
    }
    tla_crew_sync(crew);
    y = TLA_P(solve_probes)(d, c.sums);
    return tla_first_failure(crew, member && !TLA_P(is_independent)(f.rows, d, y), crew.rank, f.spare);
}

// Balances and factors A into f, and sets the info. Returns the largest magnitude in this work-item's column of A.
TLA_INLINE tla_real factor_by_crew(const tla_task *task, tla_crew crew, TLA_P(posted_qr) f, bool balanced, int *info) {
    tla_real column[QR_HEIGHT], largest = 0;
    TLA(load_columns)(crew, tla_crew_argument(task, crew, QR_A), 0, QR_HEIGHT, column);
    TLA_UNROLL
    for (int i = 0; i < QR_HEIGHT; i++) largest = TLA_P(outweigh)(largest, column[i]);
    const tla_real factor = TLA_P(balancing)(largest).down;
    TLA_UNROLL
    for (int i = 0; i < QR_HEIGHT; i++) column[i] = tla_mul(column[i], factor);
    TLA_P(qr_in_registers)(crew, column, QR_HEIGHT, f);

    const TLA_L(matrix) r = TLA_L(view)(own_column(crew, f), crew.rank + 1, 1);
    const bool failed =
        !balanced && crew.rank < f.cols && !(TLA_L(restore_column)(r, largest) && TLA_P(is_divisor)(r.data[crew.rank]));
    tla_crew_sync(crew);
    *info = balanced ? first_dependent_by_crew(crew, f) : tla_first_failure(crew, failed, crew.rank, f.spare);
    if (crew.rank == 0 && tla_has_matrix(task, crew)) *tla_crew_integers(task, crew, QR_INFO) = *info;
    return largest;
}

TLA_INLINE void entry_crew_qr(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_CREW);
    const TLA_P(posted_qr) f = posted_qr(team, task, crew, QR_A);
    int info;
    factor_by_crew(task, crew, f, false, &info);
    if (crew.rank >= f.cols || !tla_has_matrix(task, crew)) return;
    const tla_matrix to = tla_crew_argument(task, crew, QR_FACTOR);
    TLA_GLOBAL tla_real *entry = to.data + crew.rank;
    TLA_ROLLED
    for (int top = 0; top < f.rows; top += TLA_QR_BAND) {
        tla_real band[TLA_QR_BAND];
        TLA_P(read_band)(own_column(crew, f) + top, band);
        TLA_UNROLL
        for (int i = 0; i < TLA_QR_BAND; i++, entry += to.stride)
            if (top + i < f.rows) *entry = band[i];
    }
    tla_crew_argument(task, crew, QR_TAU).data[crew.rank] = f.tau[crew.rank];
}
TLA_KERNEL(crew_qr, TLA_CREWS)

// The balancing of a column whose entries the crew shares. `memory` must be free on entry, and is free on return.
TLA_INLINE TLA_P(scaling) balancing_by_crew(tla_crew crew, tla_real own, TLA_LOCAL tla_real *memory) {
    const TLA_P(candidate) candidate = {TLA_P(as_bits)(tla_abs(own)), crew.rank};
    const int holder = TLA_P(crew_best)(crew, candidate, memory + 2);
    const tla_real largest = TLA_P(crew_read)(crew, tla_abs(own), holder, memory);
    tla_crew_sync(crew);
    return TLA_P(balancing)(largest);
}

// As qr_solve, from a posted factor that all of the crew sees. `row_scale` is the balancing of this work-item's column.
TLA_INLINE void solve_by_crew(const tla_task *task, tla_crew crew, TLA_P(posted_qr) f, bool failed,
                              tla_real row_scale) {
    enum { tla_own_rows = QR_HEIGHT / TLA_CREW };
    tla_real r[TLA_CREW];
    TLA_UNROLL
    for (int j = 0; j < TLA_CREW; j++) r[j] = f.columns[j * TLA_QR_PITCH(QR_HEIGHT) + crew.rank];
    tla_crew_sync(crew);
    const TLA_P(own_reflector) h = TLA_P(uncover_reflectors)(crew, QR_HEIGHT, f);
    const tla_matrix b = tla_crew_argument(task, crew, QR_B), x = tla_crew_argument(task, crew, QR_X);
    TLA_ROLLED
    for (int col = 0; col < x.cols; col++) {
        tla_real side[tla_own_rows], largest = 0;
        TLA_UNROLL
        for (int i = 0, row = crew.rank; i < tla_own_rows; i++, row += TLA_CREW) {
            side[i] = row < b.rows ? *tla_at(b, row, col) : 0;
            largest = TLA_P(outweigh)(largest, side[i]);
        }
        const TLA_P(scaling) scaling = balancing_by_crew(crew, largest, f.spare);
        TLA_UNROLL
        for (int i = 0; i < tla_own_rows; i++) side[i] = tla_mul(side[i], scaling.down);
        TLA_P(reflect_side)(crew, QR_HEIGHT, f, &h, side);
        const tla_real solved =
            TLA_P(substitute_rows)(crew, r, crew.rank, f.cols, TLA_CREW, TLA_UPPER, side[0], f.spare);
        if (crew.rank < x.rows)
            *tla_at(x, crew.rank, col) = failed ? 0 : tla_mul(tla_mul(solved, row_scale), scaling.up);
    }
}

TLA_INLINE void entry_crew_lstsq(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_CREW);
    const TLA_P(posted_qr) f = posted_qr(team, task, crew, QR_A);
    int info;
    const tla_real largest = factor_by_crew(task, crew, f, true, &info);
    solve_by_crew(task, crew, f, info != 0, TLA_P(balancing)(largest).down);
}
TLA_KERNEL(crew_lstsq, TLA_CREWS)

TLA_INLINE bool has_failed(const tla_task *task, tla_crew crew) {
    return tla_has_matrix(task, crew) && *tla_crew_integers(task, crew, QR_INFO) != 0;
}

TLA_INLINE void entry_crew_qr_solve(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_CREW);
    const TLA_P(posted_qr) f = posted_qr(team, task, crew, QR_FACTOR);
    const tla_matrix tau = tla_crew_argument(task, crew, QR_TAU);
    const bool failed = has_failed(task, crew);
    tla_real column[QR_HEIGHT];
    TLA(load_columns)(crew, tla_crew_argument(task, crew, QR_FACTOR), 0, QR_HEIGHT, column);
    f.tau[crew.rank] = crew.rank < tau.rows ? tau.data[crew.rank] : 0;
    TLA_P(post_row)(own_column(crew, f), column, 0, QR_HEIGHT);
    tla_crew_sync(crew);
    const bool balanced = stays_balanced(task) && crew.rank < tau.rows;
    const tla_real largest = balanced ? tla_crew_argument(task, crew, QR_LARGEST).data[crew.rank] : 1;
    bool dependent = false;  // The loop stands for an `if`, after which PoCL would compile the rest twice.
    for (bool is_due = !stays_balanced(task); is_due; is_due = false) dependent = first_dependent_by_crew(crew, f) != 0;
    solve_by_crew(task, crew, f, failed, dependent ? TLA_P(nan)() : TLA_P(balancing)(largest).down);
}
TLA_KERNEL(crew_qr_solve, TLA_CREWS)

// As substitute_rows, with b balanced meanwhile.
TLA_INLINE tla_real substitute_balanced(tla_crew crew, const tla_real *row, int n, const int form, tla_real b,
                                        TLA_LOCAL tla_real *memory) {
    const TLA_P(scaling) scaling = balancing_by_crew(crew, b, memory);
    b = TLA_P(substitute_rows)(crew, row, crew.rank, n, TLA_CREW, form, tla_mul(b, scaling.down), memory);
    return tla_mul(b, scaling.up);
}

// Z waits in X, so that registers hold R only one way at a time.
TLA_INLINE void entry_crew_qr_gram_solve(tla_team team, const tla_task *task) {
    const tla_crew crew = tla_crew_of(team, TLA_CREW);
    const TLA_P(posted_qr) f = posted_qr(team, task, crew, QR_FACTOR);
    const tla_matrix b = tla_crew_argument(task, crew, QR_B), x = tla_crew_argument(task, crew, QR_X);
    const bool failed = has_failed(task, crew), member = crew.rank < x.rows;
    tla_real r[TLA_CREW];
    TLA(load_columns)(crew, TLA(rows_of)(tla_crew_argument(task, crew, QR_FACTOR), 0, x.rows), TLA_UPPER, TLA_CREW, r);
    TLA_P(post_row)(own_column(crew, f), r, 0, TLA_CREW);
    const bool dependent = first_dependent_by_crew(crew, f) != 0;
    TLA_ROLLED
    for (int col = 0; col < x.cols; col++) {
        const tla_real given = member ? *tla_at(b, crew.rank, col) : 0;
        const tla_real z = substitute_balanced(crew, r, f.cols, TLA_UPPER | TLA_TRANSPOSED, given, f.spare);
        if (member) *tla_at(x, crew.rank, col) = z;
    }
    TLA_UNROLL
    for (int j = 0; j < TLA_CREW; j++) r[j] = f.columns[j * TLA_QR_PITCH(QR_HEIGHT) + crew.rank];
    TLA_ROLLED
    for (int col = 0; col < x.cols; col++) {
        const tla_real z = member ? *tla_at(x, crew.rank, col) : 0;
        const tla_real solved = substitute_balanced(crew, r, f.cols, TLA_UPPER, z, f.spare);
        if (member) *tla_at(x, crew.rank, col) = failed ? 0 : dependent ? TLA_P(nan)() : solved;
    }
}
TLA_KERNEL(crew_qr_gram_solve, TLA_CREWS)
