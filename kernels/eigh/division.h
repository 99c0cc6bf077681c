// Where the tridiagonal method keeps everything. All that one stage leaves for the next is in the work array, so the
// stages may be launches of their own.

#ifndef TEAMLA_TEAM_EIGH_DIVISION_H
#define TEAMLA_TEAM_EIGH_DIVISION_H

// The work array's rows. The matrix follows these, padded, and then two more of n rows. With the padding and the
// alignment that is 3n + 62 rows at most, within TLA_EIGH_TRIDIAGONAL_WORK_SIZE.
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
    int n;
    TLA_SPACE tla_real *work;  // at the start of a cache line, as all its rows then are
    tla_matrix v;              // or none
} TLA(division);

TLA_INLINE TLA(division) TLA(division_of)(int n, tla_matrix v, TLA_SPACE tla_real *work) {
    TLA_SPACE tla_real *aligned = work + (64 - (size_t)work % 64) / sizeof(tla_real);
    const TLA(division) d = {n, aligned, v};
    return d;
}

TLA_INLINE TLA_SPACE tla_real *TLA(reals_in)(TLA(division) d, int row) { return d.work + row * TLA_ODD_PITCH(d.n); }
TLA_INLINE TLA_SPACE int *TLA(integers_in)(TLA(division) d, int row) { return (TLA_SPACE int *)TLA(reals_in)(d, row); }

TLA_INLINE tla_matrix TLA(work_rows)(TLA(division) d, int first, int rows, int cols) {
    return TLA(strided_view)(TLA(reals_in)(d, first), rows, cols, TLA_ODD_PITCH(d.n));
}

TLA_INLINE bool TLA(is_graded)(TLA(division) d) { return TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_A_IS_GRADED] != 0; }

// Its scratch is free before the reduction.
TLA_INLINE TLA(arrangement) TLA(arrangement_of)(TLA(division) d, int row_for_cols) {
    const TLA(arrangement) p = {TLA(integers_in)(d, TLA_ROW_ARRANGEMENT), TLA(integers_in)(d, row_for_cols),
                                TLA(reals_in)(d, TLA_ROW_POLES),          TLA(reals_in)(d, TLA_ROW_WEIGHTS),
                                TLA(integers_in)(d, TLA_ROW_ABSORBED),    TLA(integers_in)(d, TLA_ROW_ABSORBERS)};
    return p;
}

TLA_INLINE TLA(reduction) TLA(reduction_of)(TLA(division) d) {
    const int padded = tla_round_up(d.n, TLA_DOT_LANES);
    TLA(reduction) r;
    r.n = d.n;
    r.graded = TLA(is_graded)(d);
    r.a = TLA(work_rows)(d, TLA_ROW_MATRIX, padded, padded);
    r.pairs = TLA(work_rows)(d, TLA_ROW_PAIRS, 2 * TLA_TRIDIAGONAL_PANEL, padded);
    r.diagonal = TLA(reals_in)(d, TLA_ROW_DIAGONAL);
    r.off_diagonal = TLA(reals_in)(d, TLA_ROW_OFF_DIAGONAL);
    r.tau = TLA(reals_in)(d, TLA_ROW_TAU);
    r.old_diagonal = TLA(reals_in)(d, TLA_ROW_OLD_DIAGONAL);
    r.dots = TLA(reals_in)(d, TLA_ROW_DOTS);
    r.overlaps = TLA(reals_in)(d, TLA_ROW_OVERLAPS);
    return r;
}

// One of the two n x n matrices that follow the reduction's.
TLA_INLINE tla_matrix TLA(square)(TLA(division) d, int which) {
    return TLA(work_rows)(d, TLA_ROW_MATRIX + tla_round_up(d.n, TLA_DOT_LANES) + which * d.n, d.n, d.n);
}

// The tridiagonal matrix's eigenvectors after so many levels of merges, which go back and forth between two places.
// If v is not wanted, only their first and last components are kept, and the reflectors' place is free.
TLA_INLINE tla_matrix TLA(vectors_after)(TLA(division) d, int levels) {
    if (d.v.data) return levels % 2 ? d.v : TLA(square)(d, 1);
    return TLA(view)(levels % 2 ? TLA(reals_in)(d, TLA_ROW_MATRIX) : TLA(square)(d, 1).data, d.n, 2);
}

// Those of the block that has these rows.
TLA_INLINE tla_matrix TLA(vectors_of)(TLA(division) d, int levels, int from, int to) {
    const tla_matrix all = TLA(vectors_after)(d, levels);
    return d.v.data ? tla_block(all, from, from, to - from, to - from) : TLA(rows_of)(all, from, to);
}

TLA_INLINE int TLA(blocks_after)(TLA(division) d, int levels) { return 1 << (tla_merge_levels(d.n) - levels); }

// Where block i starts when the rows are cut into `blocks` as evenly as can be.
TLA_INLINE int TLA(cut)(TLA(division) d, int i, int blocks) { return i * d.n / blocks; }

// The merge that makes block i of the next level, with its own part of each array. The secular equation's size is
// still to be found.
TLA_INLINE TLA(merge) TLA(merge_of)(TLA(division) d, int level, int i) {
    const int blocks = TLA(blocks_after)(d, level);
    const int from = TLA(cut)(d, 2 * i, blocks), middle = TLA(cut)(d, 2 * i + 1, blocks);
    const int to = TLA(cut)(d, 2 * i + 2, blocks);
    TLA(merge) m;
    m.from = TLA(vectors_of)(d, level, from, to);
    m.to = TLA(vectors_of)(d, level + 1, from, to);
    m.upper_rows = middle - from;
    m.left_cols = d.v.data ? middle - from : 1;
    m.coupling = TLA(reals_in)(d, TLA_ROW_OFF_DIAGONAL)[middle - 1];
    m.values = TLA(reals_in)(d, TLA_ROW_DIAGONAL) + from;
    m.u = TLA(rows_of)(TLA(square)(d, 0), from, to);
    m.secular.count = 0;
    m.secular.reach = tla_mul(3, tla_abs(m.coupling));  // z'z is 2
    m.secular.poles = TLA(reals_in)(d, TLA_ROW_POLES) + from;
    m.secular.weights = TLA(reals_in)(d, TLA_ROW_WEIGHTS) + from;
    m.secular.origins = TLA(reals_in)(d, TLA_ROW_ORIGINS) + from;
    m.secular.offsets = TLA(reals_in)(d, TLA_ROW_OFFSETS) + from;
    m.secular.unconverged = TLA(integers_in)(d, TLA_ROW_UNCONVERGED) + from;
    m.z = TLA(reals_in)(d, TLA_ROW_Z) + from;
    m.supports = TLA(reals_in)(d, TLA_ROW_SUPPORTS) + from;
    m.cosines = TLA(reals_in)(d, TLA_ROW_COSINES) + from;
    m.sines = TLA(reals_in)(d, TLA_ROW_SINES) + from;
    m.grouped_values = TLA(reals_in)(d, TLA_ROW_GROUPED_VALUES) + from;
    m.grouped_z = TLA(reals_in)(d, TLA_ROW_GROUPED_Z) + from;
    m.order = TLA(integers_in)(d, TLA_ROW_ORDER) + from;
    m.absorbed = TLA(integers_in)(d, TLA_ROW_ABSORBED) + from;
    m.absorbers = TLA(integers_in)(d, TLA_ROW_ABSORBERS) + from;
    m.counts = (TLA_SPACE TLA(deflation) *)TLA(integers_in)(d, TLA_ROW_COUNTS) + i;
    return m;
}
