// Moves the first `count` entries of each matrix's first row between an operand and a CPU's lanes. A vector's cells are
// `step` apart. The operand may have lanes for several vectors, whose cells are `next` apart.
//
// Whole vectors move as they lie if the matrices are interleaved, and in transposed squares if their rows are dense.
// The last square overlaps the one before, because a store of part of a vector is slow on some cores.

TLA_INLINE TLA_CELL(strided) TLA_CELL(lanes_from)(TLA_CELL(strided) m, int vector) {
    m.data += vector * TLA_WIDTH * m.apart;
    m.lanes = tla_min(m.lanes - vector * TLA_WIDTH, TLA_WIDTH);
    return m;
}

// There are too many rows for a processor to follow, so each move asks for entries that are due later.
enum { TLA_ALONG = 256 / TLA_ENTRY_BYTES, TLA_ROWS_ALONG = 4 };

TLA_INLINE void TLA_CELL(expect)(const TLA_SPACE tla_entry *entries, tla_long ahead) {
    TLA_PREFETCH_FAR((size_t)entries + (size_t)ahead * sizeof(tla_entry));
}

// `count` is TLA_WIDTH, or all that there is.
TLA_INLINE void TLA_CELL(read_square)(const TLA_SPACE tla_entry *from, tla_long apart, int count,
                                      TLA_SPACE tla_vector *to, tla_long step) {
    tla_vector square[TLA_WIDTH];
    TLA_UNROLL
    for (int lane = 0; lane < TLA_WIDTH; lane++, from += apart) {
        TLA_CELL(expect)(from, TLA_ALONG);
        square[lane] = count == TLA_WIDTH ? TLA(load_raw)(from) : TLA(load_raw_lanes)(from, 0, count);
    }
    TLA_V(transpose_from_raw)(square);
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++)
        if (i < count) to[i * step] = square[i];
}

TLA_FUNCTION void TLA_CELL(read_lanes)(const TLA_CELL(strided) *from, int count, TLA_SPACE tla_vector *to,
                                       tla_long step, tla_long next) {
    const TLA_CELL(strided) m = *from;
    const int whole = m.apart == 1 || m.across == 1 ? m.lanes / TLA_WIDTH : 0;
    if (m.apart == 1) {
        for (int i = 0; i < count; i++)
            for (int v = 0; v < whole; v++) {
                TLA_CELL(expect)(m.data + (i * m.across + v * TLA_WIDTH),
                                 m.is_short ? m.lanes : TLA_ROWS_ALONG * m.across);
                to[i * step + v * next] = tla_load(m.data + (i * m.across + v * TLA_WIDTH));
            }
    } else if (count < TLA_WIDTH) {
        for (int v = 0; v < whole; v++)
            TLA_CELL(read_square)(m.data + v * TLA_WIDTH * m.apart, m.apart, count, to + v * next, step);
    } else {
        for (int v = 0; v < whole; v++)
            for (int i = 0; i < count; i += TLA_WIDTH) {
                const int first = tla_min(i, count - TLA_WIDTH);
                TLA_CELL(read_square)(m.data + (v * TLA_WIDTH * m.apart + first), m.apart, TLA_WIDTH,
                                      to + (v * next + first * step), step);
            }
    }
    for (int v = whole; v * TLA_WIDTH < m.lanes; v++)
        for (int i = 0; i < count; i++) to[i * step + v * next] = TLA_CELL(get)(TLA_CELL(lanes_from)(m, v), 0, i);
}

TLA_INLINE void TLA_CELL(write_square)(const TLA_SPACE tla_vector *from, tla_long step, tla_mask failed,
                                       TLA_SPACE tla_entry *to, tla_long apart) {
    tla_vector square[TLA_WIDTH];
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) square[i] = TLA_V(as_result)(from[i * step], failed);
    TLA_V(transpose_to_raw)(square);
    TLA_UNROLL
    for (int lane = 0; lane < TLA_WIDTH; lane++, to += apart) {
        TLA_CELL(expect)(to, -TLA_ALONG);
        TLA(store_raw)(to, square[lane]);
    }
}

// Writes as_result, with a mask of `failed` for each vector.
TLA_FUNCTION void TLA_CELL(write_lanes)(const TLA_SPACE tla_vector *from, tla_long step, tla_long next, int count,
                                        const tla_mask *failed, const TLA_CELL(strided) *to) {
    const TLA_CELL(strided) m = *to;
    const int whole = m.apart == 1 || (m.across == 1 && count >= TLA_WIDTH) ? m.lanes / TLA_WIDTH : 0;
    if (m.apart == 1) {
        for (int i = count - 1; i >= 0; i--)
            for (int v = 0; v < whole; v++) {
                TLA_CELL(expect)(m.data + (i * m.across + v * TLA_WIDTH),
                                 m.is_short ? m.lanes : -TLA_ROWS_ALONG * m.across);
                tla_store(m.data + (i * m.across + v * TLA_WIDTH),
                          TLA_V(as_result)(from[i * step + v * next], failed[v]));
            }
    } else {
        for (int v = 0; v < whole; v++)
            for (int i = 0; i < count; i += TLA_WIDTH) {
                const int first = tla_min(i, count - TLA_WIDTH);
                TLA_CELL(write_square)(from + (v * next + first * step), step, failed[v],
                                       m.data + (v * TLA_WIDTH * m.apart + first), m.apart);
            }
    }
    for (int v = whole; v * TLA_WIDTH < m.lanes; v++)
        for (int i = 0; i < count; i++)
            TLA_CELL(put)(TLA_CELL(lanes_from)(m, v), 0, i, TLA_V(as_result)(from[i * step + v * next], failed[v]));
}
