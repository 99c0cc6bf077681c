// Loads and stores of real vectors in TLA_SPACE, at any alignment.

#if TLA_WIDTH == 1
typedef tla_vector TLA(unaligned);
#else
typedef tla_vector TLA(unaligned) __attribute__((aligned(sizeof(tla_entry)), may_alias));
#endif

TLA_INLINE tla_vector tla_load(const TLA_SPACE tla_entry *p) { return *(const TLA_SPACE TLA(unaligned) *)p; }
TLA_INLINE void tla_store(TLA_SPACE tla_entry *p, tla_vector x) { *(TLA_SPACE TLA(unaligned) *)p = x; }

// The next two touch only lanes [from, to); the others load as zero.
#if TLA_WIDTH == 1

// moves.h has them.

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
