// Vector loads and stores in TLA_SPACE, at any alignment.

#if TLA_WIDTH == 1
typedef tla_vector TLA(unaligned);
#else
typedef tla_vector TLA(unaligned) __attribute__((aligned(sizeof(tla_entry)), may_alias));
#endif

TLA_INLINE tla_vector tla_load(const TLA_SPACE tla_entry *p) { return *(const TLA_SPACE TLA(unaligned) *)p; }
TLA_INLINE void tla_store(TLA_SPACE tla_entry *p, tla_vector x) { *(TLA_SPACE TLA(unaligned) *)p = x; }

// The next two touch only lanes [from, to); the others load as zero.
#if TLA_WIDTH == 1

TLA_INLINE tla_vector tla_load_lanes(const TLA_SPACE tla_entry *p, int from, int to) {
    return from <= 0 && to > 0 ? *p : 0;
}
TLA_INLINE void tla_store_lanes(TLA_SPACE tla_entry *p, int from, int to, tla_vector x) {
    if (from <= 0 && to > 0) *p = x;
}

#elif TLA_VECTOR_BYTES == 64 && defined(__AVX512F__)

#if TLA_BITS == 32
typedef unsigned short TLA(lane_mask);
#else
typedef unsigned char TLA(lane_mask);
#endif
TLA_INLINE TLA(lane_mask) TLA(lane_bits)(int from, int to) {
    return (TLA(lane_mask))((~0U << tla_clamp(from, 0, TLA_WIDTH)) & ~(~0U << tla_clamp(to, 0, TLA_WIDTH)));
}
TLA_INLINE tla_vector tla_load_lanes(const TLA_SPACE tla_entry *p, int from, int to) {
    return TLA_X86(loadu, 512_mask)((const void *)(size_t)p, tla_splat(0), TLA(lane_bits)(from, to));
}
TLA_INLINE void tla_store_lanes(TLA_SPACE tla_entry *p, int from, int to, tla_vector x) {
    TLA_X86(storeu, 512_mask)((void *)(size_t)p, x, TLA(lane_bits)(from, to));
}

#elif TLA_VECTOR_BYTES == 32 && defined(__AVX2__)

#if TLA_BITS == 64 && !TLA_OPENCL
typedef long long TLA(lane_mask) __attribute__((vector_size(32)));
#else
typedef tla_mask TLA(lane_mask);
#endif
TLA_INLINE TLA(lane_mask) TLA(lanes_within)(int from, int to) {
    return (TLA(lane_mask))((tla_lanes() >= from) & (tla_lanes() < to));
}
TLA_INLINE tla_vector tla_load_lanes(const TLA_SPACE tla_entry *p, int from, int to) {
    return TLA_X86(maskload, 256)((const void *)(size_t)p, TLA(lanes_within)(from, to));
}
TLA_INLINE void tla_store_lanes(TLA_SPACE tla_entry *p, int from, int to, tla_vector x) {
    if (from <= 0 && to >= TLA_WIDTH)
        tla_store(p, x);  // a masked store is slow on many AMD cores
    else
        TLA_X86(maskstore, 256)((void *)(size_t)p, TLA(lanes_within)(from, to), x);
}

#else

static inline __attribute__((unused)) tla_vector tla_load_lanes(const TLA_SPACE tla_entry *p, int from, int to) {
    if (from <= 0 && to >= TLA_WIDTH) return tla_load(p);
    TLA_V(pun) x = {tla_splat(0)};
    for (int i = tla_max(from, 0); i < tla_min(to, TLA_WIDTH); i++) x.reals[i] = p[i];
    return x.vector;
}
static inline __attribute__((unused)) void tla_store_lanes(TLA_SPACE tla_entry *p, int from, int to, tla_vector x) {
    if (from <= 0 && to >= TLA_WIDTH)
        tla_store(p, x);
    else
        for (int i = tla_max(from, 0); i < tla_min(to, TLA_WIDTH); i++) p[i] = TLA_V(lane)(x, i);
}

#endif

// Vector j of a row of `cols` entries that ends within its last one, `vectors` - 1. Both of those are constants. The
// last overlaps the one before, if there is one, since masks are slow on some cores.
TLA_INLINE int TLA(start_in_row)(const int j, const int vectors, int cols) {
    return j + 1 < vectors ? j * TLA_WIDTH : cols - TLA_WIDTH;
}
TLA_INLINE tla_vector TLA(load_of_row)(const TLA_SPACE tla_entry *row, const int j, const int vectors, int cols) {
    return vectors > 1 ? tla_load(row + TLA(start_in_row)(j, vectors, cols)) : tla_load_lanes(row, 0, cols);
}
TLA_INLINE void TLA(store_of_row)(TLA_SPACE tla_entry *row, const int j, const int vectors, int cols, tla_vector x) {
    if (vectors > 1)
        tla_store(row + TLA(start_in_row)(j, vectors, cols), x);
    else
        tla_store_lanes(row, 0, cols, x);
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
    TLA(load_square)(corner, stride, 1, columns);
    TLA_V(transpose)(columns);
}

// The first `count` lanes, with lane i at p[i * step].
TLA_INLINE tla_vector TLA(gather)(const TLA_SPACE tla_entry *p, tla_long step, int count) {
    if (step == 1) return tla_load_lanes(p, 0, count);
    if (step == -1) return TLA(load_backwards)(p, 0, count);
    TLA_V(pun) x = {tla_splat(0)};
    for (int i = 0; i < tla_min(count, TLA_WIDTH); i++) x.reals[i] = p[i * step];
    return x.vector;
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
        const TLA_V(pun) lanes = {x};
        for (int i = 0; i < tla_min(count, TLA_WIDTH); i++) p[i * step] = lanes.reals[i];
    }
}
