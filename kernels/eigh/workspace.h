// Where the tridiagonal method keeps everything. All that one stage leaves for the next is in the work array, so the
// stages may be launches of their own.

#ifndef TEAMLA_EIGH_WORKSPACE_H
#define TEAMLA_EIGH_WORKSPACE_H

// The work array's rows, each of which holds entries, reals or integers. The matrix follows these, padded, and then two
// more of n rows. With the padding and the alignment that is 3n + 62 rows at most, within
// TLA_EIGH_TRIDIAGONAL_WORK_SIZE.
enum {
    TLA_ROW_PAIRS,  // the reduction's, and after it those of the merges:
    TLA_ROW_Z = TLA_ROW_PAIRS,
    TLA_ROW_SUPPORTS,
    TLA_ROW_COSINES,
    TLA_ROW_SINES,
    TLA_ROW_GROUPED_VALUES,
    TLA_ROW_GROUPED_Z,
    TLA_ROW_POLES,
    TLA_ROW_WEIGHTS,
    TLA_ROW_ORIGINS,
    TLA_ROW_OFFSETS,
    TLA_ROW_LOG = TLA_ROW_PAIRS,  // or else four for each of the QR iteration's logged sweeps
    TLA_ROW_DIAGONAL = TLA_ROW_PAIRS + 2 * TLA_TRIDIAGONAL_PANEL,
    TLA_ROW_OFF_DIAGONAL,
    TLA_ROW_TAU,
    TLA_ROW_OLD_DIAGONAL,
    TLA_ROW_DOTS,
    TLA_ROW_OVERLAPS,  // two rows
    TLA_ROW_SCALES = TLA_ROW_OVERLAPS + 2,
    TLA_ROW_ORDER,  // from here on they hold integers
    TLA_ROW_ABSORBED,
    TLA_ROW_ABSORBERS,
    TLA_ROW_SWEEP_STARTS = TLA_ROW_ABSORBED,
    TLA_ROW_SWEEP_ENDS,
    TLA_ROW_COUNTS,
    TLA_ROW_ARRANGEMENT,
    TLA_ROW_UNCONVERGED,
    TLA_ROW_MATRIX
};

// The entries of TLA_ROW_SCALES: A's largest magnitude, 1 if A is graded, and the factor that undoes the tridiagonal
// matrix's scaling.
enum { TLA_LARGEST_OF_A, TLA_A_IS_GRADED, TLA_TRIDIAGONAL_UP };

#endif

typedef struct {
    int n, pitch;
    TLA_SPACE tla_entry *work;  // at the start of a cache line, as all its rows then are
    tla_matrix v;               // or none
} TLA(workspace);

TLA_INLINE TLA(workspace) TLA(workspace_of)(int n, tla_matrix v, TLA_SPACE tla_entry *work) {
    TLA_SPACE tla_entry *aligned = work + (64 - (size_t)work % 64) / sizeof(tla_entry);
    const TLA(workspace) ws = {n, TLA_ODD_PITCH(n), aligned, v};
    return ws;
}

// The same rows as the tridiagonal matrix's solvers see them. That matrix and its vectors are real.
TLA_INLINE TLA_R(workspace) TLA(real_workspace)(TLA(workspace) ws) {
    const TLA_R(workspace) real = {ws.n, ws.pitch * TLA_PARTS, (TLA_SPACE tla_real *)ws.work, TLA(reals_over)(ws.v)};
    return real;
}

TLA_INLINE TLA_SPACE tla_entry *TLA(entries_in)(TLA(workspace) ws, int row) { return ws.work + row * ws.pitch; }
TLA_INLINE TLA_SPACE tla_real *TLA(reals_in)(TLA(workspace) ws, int row) {
    return (TLA_SPACE tla_real *)TLA(entries_in)(ws, row);
}
TLA_INLINE TLA_SPACE int *TLA(integers_in)(TLA(workspace) ws, int row) {
    return (TLA_SPACE int *)TLA(entries_in)(ws, row);
}

TLA_INLINE tla_matrix TLA(work_rows)(TLA(workspace) ws, int first, int rows, int cols) {
    return TLA(strided_view)(TLA(entries_in)(ws, first), rows, cols, ws.pitch);
}

TLA_INLINE bool TLA(is_graded)(TLA(workspace) ws) { return TLA(reals_in)(ws, TLA_ROW_SCALES)[TLA_A_IS_GRADED] != 0; }

// Its scratch is free before the reduction.
TLA_INLINE TLA(arrangement) TLA(arrangement_of)(TLA(workspace) ws, int row_for_cols) {
    const TLA(arrangement) p = {TLA(integers_in)(ws, TLA_ROW_ARRANGEMENT), TLA(integers_in)(ws, row_for_cols),
                                TLA(reals_in)(ws, TLA_ROW_POLES),          TLA(reals_in)(ws, TLA_ROW_WEIGHTS),
                                TLA(integers_in)(ws, TLA_ROW_ABSORBED),    TLA(integers_in)(ws, TLA_ROW_ABSORBERS)};
    return p;
}

TLA_INLINE TLA(reduction) TLA(reduction_of)(TLA(workspace) ws) {
    const int padded = tla_round_up(ws.n, TLA_DOT_LANES);
    TLA(reduction) r;
    r.n = ws.n;
    r.graded = TLA(is_graded)(ws);
    r.a = TLA(work_rows)(ws, TLA_ROW_MATRIX, padded, padded);
    r.pairs = TLA(work_rows)(ws, TLA_ROW_PAIRS, 2 * TLA_TRIDIAGONAL_PANEL, padded);
    r.diagonal = TLA(reals_in)(ws, TLA_ROW_DIAGONAL);
    r.off_diagonal = TLA(reals_in)(ws, TLA_ROW_OFF_DIAGONAL);
    r.tau = TLA(entries_in)(ws, TLA_ROW_TAU);
    r.old_diagonal = TLA(reals_in)(ws, TLA_ROW_OLD_DIAGONAL);
    r.dots = TLA(entries_in)(ws, TLA_ROW_DOTS);
    r.overlaps = TLA(entries_in)(ws, TLA_ROW_OVERLAPS);
    return r;
}

// One of the two n x n matrices that follow the reduction's.
TLA_INLINE tla_matrix TLA(square)(TLA(workspace) ws, int which) {
    return TLA(work_rows)(ws, TLA_ROW_MATRIX + tla_round_up(ws.n, TLA_DOT_LANES) + which * ws.n, ws.n, ws.n);
}
