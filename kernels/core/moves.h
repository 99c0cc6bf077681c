// More ways to move vectors from and to TLA_SPACE, on top of memory.h or complex_memory.h.

#if TLA_WIDTH == 1
TLA_INLINE tla_vector tla_load_lanes(const TLA_SPACE tla_entry *p, int from, int to) {
    return from <= 0 && to > 0 ? *p : 0;
}
TLA_INLINE void tla_store_lanes(TLA_SPACE tla_entry *p, int from, int to, tla_vector x) {
    if (from <= 0 && to > 0) *p = x;
}
#endif

// Complex vectors move quicker in two other forms. A *raw* one is as it lies in memory, and is only for moving. A
// *shuffled* one has its lanes in some fixed order, for work that treats them all alike.
#if TLA_IS_REAL || TLA_WIDTH == 1
TLA_ALWAYS_INLINE tla_vector TLA(dealt)(tla_vector raw) { return raw; }
TLA_ALWAYS_INLINE tla_vector TLA(zipped)(tla_vector x) { return x; }
TLA_ALWAYS_INLINE tla_vector TLA(load_raw)(const TLA_SPACE tla_entry *p) { return tla_load(p); }
TLA_ALWAYS_INLINE void TLA(store_raw)(TLA_SPACE tla_entry *p, tla_vector x) { tla_store(p, x); }
TLA_ALWAYS_INLINE tla_vector TLA(load_raw_lanes)(const TLA_SPACE tla_entry *p, int from, int to) {
    return tla_load_lanes(p, from, to);
}
TLA_ALWAYS_INLINE void TLA(store_raw_lanes)(TLA_SPACE tla_entry *p, int from, int to, tla_vector x) {
    tla_store_lanes(p, from, to, x);
}
#endif

TLA_INLINE tla_vector TLA(load_shuffled)(const TLA_SPACE tla_entry *p) { return TLA(dealt)(TLA(load_raw)(p)); }
TLA_INLINE void TLA(store_shuffled)(TLA_SPACE tla_entry *p, tla_vector x) { TLA(store_raw)(p, TLA(zipped)(x)); }
TLA_INLINE tla_vector TLA(load_some_shuffled)(const TLA_SPACE tla_entry *p, int count) {
    return TLA(dealt)(TLA(load_raw_lanes)(p, 0, count));
}
TLA_INLINE void TLA(store_some_shuffled)(TLA_SPACE tla_entry *p, int count, tla_vector x) {
    TLA(store_raw_lanes)(p, 0, count, TLA(zipped)(x));
}

// Vector j of a row of `cols` entries that ends within its last one, `vectors` - 1. Both of those are constants. The
// last overlaps the one before, if there is one, since masks are slow on some cores. Lanes are shuffled.
TLA_INLINE bool TLA(fills_vectors)(const int vectors, int cols) {
    return TLA_IS_REAL ? vectors > 1 : vectors > 1 || cols == TLA_WIDTH;
}
TLA_INLINE int TLA(start_in_row)(const int j, const int vectors, int cols) {
    return j + 1 < vectors ? j * TLA_WIDTH : cols - TLA_WIDTH;
}
TLA_INLINE tla_vector TLA(load_of_row)(const TLA_SPACE tla_entry *row, const int j, const int vectors, int cols) {
    return TLA(fills_vectors)(vectors, cols) ? TLA(load_shuffled)(row + TLA(start_in_row)(j, vectors, cols))
                                             : TLA(load_some_shuffled)(row, cols);
}
TLA_INLINE void TLA(store_of_row)(TLA_SPACE tla_entry *row, const int j, const int vectors, int cols, tla_vector x) {
    if (TLA(fills_vectors)(vectors, cols))
        TLA(store_shuffled)(row + TLA(start_in_row)(j, vectors, cols), x);
    else
        TLA(store_some_shuffled)(row, cols, x);
}

// As load_lanes and store_lanes, with lane i at p[-i].
TLA_INLINE tla_vector TLA(load_backwards)(const TLA_SPACE tla_entry *p, int from, int to) {
    return TLA_V(reverse)(tla_load_lanes(p - (TLA_WIDTH - 1), TLA_WIDTH - to, TLA_WIDTH - from));
}
TLA_INLINE void TLA(store_backwards)(TLA_SPACE tla_entry *p, int from, int to, tla_vector x) {
    tla_store_lanes(p - (TLA_WIDTH - 1), TLA_WIDTH - to, TLA_WIDTH - from, TLA_V(reverse)(x));
}

// TLA_WIDTH rows of as many entries, which run from `corner` in this direction, 1 or -1.
TLA_INLINE void TLA(load_square)(const TLA_SPACE tla_entry *corner, tla_long stride, int direction, tla_vector *rows) {
    const TLA_SPACE tla_entry *start = direction > 0 ? corner : corner - (TLA_WIDTH - 1);
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) rows[i] = tla_load(start + i * stride);
    if (direction < 0) {
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) rows[i] = TLA_V(reverse)(rows[i]);
    }
}

// The columns of TLA_WIDTH rows of as many entries.
TLA_INLINE void TLA(load_transposed)(const TLA_SPACE tla_entry *corner, tla_long stride, tla_vector *columns) {
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) columns[i] = TLA(load_raw)(corner + i * stride);
    TLA_V(transpose_from_raw)(columns);
}

// The first `count` lanes, with lane i at p[i * step].
TLA_INLINE tla_vector TLA(gather)(const TLA_SPACE tla_entry *p, tla_long step, int count) {
    if (step == 1) return tla_load_lanes(p, 0, count);
    if (step == -1) return TLA(load_backwards)(p, 0, count);
    TLA_V(pun) re = {tla_rsplat(0)}, im = re;
    for (int i = 0; i < tla_min(count, TLA_WIDTH); i++) {
        re.reals[i] = TLA_P(real_part)(p[i * step]);
        im.reals[i] = TLA_P(imaginary_part)(p[i * step]);
    }
    return TLA_V(from_parts)(re.vector, im.vector);
}
TLA_INLINE void TLA(scatter)(TLA_SPACE tla_entry *p, tla_long step, int count, tla_vector x) {
    if (step == 1 && count >= TLA_WIDTH) {
        tla_store(p, x);
    } else if (step == -1 && count >= TLA_WIDTH) {
        tla_store(p - (TLA_WIDTH - 1), TLA_V(reverse)(x));
    } else if (TLA_VECTOR_BYTES == 64 && step == 1) {  // with narrower ones, a store of some lanes may be slow
        tla_store_lanes(p, 0, count, x);
    } else if (TLA_VECTOR_BYTES == 64 && step == -1) {
        TLA(store_backwards)(p, 0, count, x);
    } else {
        const TLA_V(pun) re = {tla_re(x)}, im = {tla_im(x)};
        for (int i = 0; i < tla_min(count, TLA_WIDTH); i++) p[i * step] = TLA_P(from_parts)(re.reals[i], im.reals[i]);
    }
}
