// A caller's arrays, which are read and written where they lie.

// A matrix for each of `lanes` lanes. Idle lanes repeat the last. With no lane at all, nothing is written.
typedef struct {
    TLA_SPACE tla_entry *data;  // null if it is left out
    tla_long down, across, apart;
    int lanes;
    bool is_short;  // the next task's entries are due sooner than a later part of these
} TLA_CELL(strided);

// The same for a column of integers.
typedef struct {
    TLA_SPACE int *data;
    tla_long down, apart;
    int lanes;
} TLA_CELL(integers);

TLA_INLINE TLA_CELL(strided) TLA_CELL(strided_from)(TLA_CELL(strided) m, int row, int col) {
    if (m.data) m.data += row * m.down + col * m.across;
    return m;
}

TLA_INLINE TLA_CELL(strided) TLA_CELL(transposed_strided)(TLA_CELL(strided) m) {
    return TLA_MAKE(TLA_CELL(strided)){m.data, m.across, m.down, m.apart, m.lanes, m.is_short};
}

TLA_INLINE tla_vector TLA_CELL(get)(TLA_CELL(strided) m, int row, int col) {
    const TLA_SPACE tla_entry *entry = m.data + (row * m.down + col * m.across);
#if TLA_WIDTH == 1
    return *entry;
#else
    if (m.apart == 1 && m.lanes == TLA_WIDTH) return tla_load(entry);
    tla_reals re = tla_rsplat(0), im = re;
    TLA_UNROLL
    for (int lane = 0; lane < TLA_WIDTH; lane++, entry += lane < m.lanes ? m.apart : 0)
        re[lane] = TLA_P(real_part)(*entry), im[lane] = TLA_P(imaginary_part)(*entry);
    return TLA_V(from_parts)(re, im);
#endif
}

TLA_INLINE void TLA_CELL(put)(TLA_CELL(strided) m, int row, int col, tla_vector x) {
    TLA_SPACE tla_entry *entry = m.data + (row * m.down + col * m.across);
#if TLA_WIDTH == 1
    if (m.lanes) *entry = x;
#else
    TLA(scatter)(entry, m.apart, m.lanes, x);
#endif
}

TLA_INLINE tla_mask TLA_CELL(get_integer)(TLA_CELL(integers) m, int row) {
    tla_mask x = tla_splat_int(m.data[row * m.down]);
    for (int lane = 1; lane < tla_min(m.lanes, TLA_WIDTH); lane++)
        x = tla_select_int(tla_lanes() >= lane, tla_splat_int(m.data[row * m.down + lane * m.apart]), x);
    return x;
}

TLA_INLINE void TLA_CELL(put_integer)(TLA_CELL(integers) m, int row, tla_mask x) {
    for (int lane = 0; lane < tla_min(m.lanes, TLA_WIDTH); lane++)
        m.data[row * m.down + lane * m.apart] = TLA_V(int_lane_at)(&x, lane);
}

// The next two move the first `count` entries of a matrix's first row, from or to cells that are `step` apart. What is
// written is as_result's. No sync.
#if TLA_WIDTH == 1

TLA_INLINE void TLA_CELL(read_run)(tla_team team, TLA_CELL(strided) from, int count, TLA_SPACE tla_vector *to,
                                   tla_long step) {
    const int done = step == 1 && from.across == 1 ? TLA_CELL(copy_vectors)(from.data, to, count) : 0;
    for (int i = done + tla_rank(team); i < count; i += tla_size(team)) to[i * step] = TLA_CELL(get)(from, 0, i);
}

TLA_INLINE void TLA_CELL(write_run)(tla_team team, const TLA_SPACE tla_vector *from, tla_long step, int count,
                                    tla_mask failed, TLA_CELL(strided) to) {
    const int done = step == 1 && to.across == 1 && !failed ? TLA_CELL(copy_vectors)(from, to.data, count) : 0;
    for (int i = done + tla_rank(team); i < count; i += tla_size(team))
        TLA_CELL(put)(to, 0, i, TLA_V(as_result)(from[i * step], failed));
}

#else

#include "lane_moves.h"

TLA_INLINE void TLA_CELL(read_run)(tla_team team, TLA_CELL(strided) from, int count, TLA_SPACE tla_vector *to,
                                   tla_long step) {
    (void)team, TLA_CELL(read_lanes)(&from, count, to, step, 0);
}

TLA_INLINE void TLA_CELL(write_run)(tla_team team, const TLA_SPACE tla_vector *from, tla_long step, int count,
                                    tla_mask failed, TLA_CELL(strided) to) {
    (void)team, TLA_CELL(write_lanes)(from, step, 0, count, &failed, &to);
}

#endif

// A banded matrix, or its gradient, in one of the three storages. Diagonals are rows here.
typedef struct {
    TLA_CELL(strided) main, below, above;
    int storage;
    int top;  // the row of the bands that has the diagonal, or the side of a block
} TLA_CELL(banded);

// The array from entry (i, j) on. Its row follows a diagonal of the matrix or, among blocks, a row.
TLA_INLINE TLA_CELL(strided) TLA_CELL(banded_from)(const TLA_CELL(banded) *a, int i, int j) {
    if (a->storage == TLA_AS_DIAGONALS) {
        if (i > j) return TLA_CELL(strided_from)(a->below, 0, j);
        if (i < j) return TLA_CELL(strided_from)(a->above, 0, i);
        return TLA_CELL(strided_from)(a->main, 0, i);
    }
    if (a->storage != TLA_AS_BLOCKS) return TLA_CELL(strided_from)(a->main, a->top + i - j, j);
    const int p = a->top, col = j - (i - i % p);
    if (col < 0) return TLA_CELL(strided_from)(a->below, i - p, col + p);
    return TLA_CELL(strided_from)(a->main, i, col);
}
