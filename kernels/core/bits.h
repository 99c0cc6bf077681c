// The lanes of a vector as integers: masks, and the bits of reals.

typedef union {
    tla_reals vector;
    tla_bits bits;
    tla_mask mask;
    tla_real reals[TLA_WIDTH];
    TLA_RP(bits) integers[TLA_WIDTH];
} TLA_V(pun);

TLA_INLINE tla_bits TLA_V(as_bits)(tla_reals x) {
    const TLA_V(pun) same = {x};
    return same.bits;
}

TLA_INLINE tla_reals TLA_V(from_bits)(tla_bits x) {
    TLA_V(pun) same;
    same.bits = x;
    return same.vector;
}

TLA_INLINE tla_bits TLA_V(splat_bits)(TLA_RP(bits) x) { return TLA_V(as_bits)(tla_rsplat(0)) + x; }
TLA_INLINE tla_mask tla_splat_int(int x) { return (tla_lanes() & 0) + x; }

TLA_INLINE int TLA_V(int_lane)(tla_mask x, int lane) {
    TLA_V(pun) lanes;
    lanes.bits = x;
    return (int)lanes.integers[lane];
}

// For a lane that is no constant, this is a plain load.
TLA_INLINE int TLA_V(int_lane_at)(const tla_mask *x, int lane) {
#if TLA_WIDTH == 1
    return x[lane];
#else
    return (int)((const TLA_RP(bits) *)x)[lane];
#endif
}

TLA_INLINE void TLA_V(set_int_lane_at)(tla_mask *x, int lane, int value) {
#if TLA_WIDTH == 1
    x[lane] = value;
#else
    ((TLA_RP(bits) *)x)[lane] = value;
#endif
}

TLA_INLINE tla_bits TLA_V(select_bits)(tla_mask where, tla_bits yes, tla_bits no) {
#if TLA_OPENCL || TLA_WIDTH == 1
    return where ? yes : no;
#else
    return (where & yes) + (~where & no);  // of a sum GCC makes a blend, but of an `or` two more instructions
#endif
}

TLA_INLINE tla_mask tla_select_int(tla_mask where, tla_mask yes, tla_mask no) {
    return (tla_mask)TLA_V(select_bits)(where, yes, no);
}

#if TLA_WIDTH > 1 && TLA_GCC_X86 == 64 && TLA_BITS == 32
TLA_INLINE tla_bits TLA_V(larger)(tla_bits a, tla_bits b) { return __builtin_ia32_pmaxsd512_mask(a, b, a, 0xffff); }
TLA_INLINE tla_bits TLA_V(smaller)(tla_bits a, tla_bits b) { return __builtin_ia32_pminsd512_mask(a, b, a, 0xffff); }
#elif TLA_WIDTH > 1 && TLA_GCC_X86 == 64
typedef long long TLA_V(quads) __attribute__((vector_size(64)));
TLA_INLINE tla_bits TLA_V(larger)(tla_bits a, tla_bits b) {
    return (tla_bits)__builtin_ia32_pmaxsq512_mask((TLA_V(quads))a, (TLA_V(quads))b, (TLA_V(quads))a, 0xff);
}
TLA_INLINE tla_bits TLA_V(smaller)(tla_bits a, tla_bits b) {
    return (tla_bits)__builtin_ia32_pminsq512_mask((TLA_V(quads))a, (TLA_V(quads))b, (TLA_V(quads))a, 0xff);
}
#else
TLA_INLINE tla_bits TLA_V(larger)(tla_bits a, tla_bits b) { return TLA_V(select_bits)(a > b, a, b); }
TLA_INLINE tla_bits TLA_V(smaller)(tla_bits a, tla_bits b) { return TLA_V(select_bits)(a < b, a, b); }
#endif

// The largest of x's lanes, in every lane.
TLA_INLINE tla_bits TLA_V(largest_lane)(tla_bits x) {
#if TLA_WIDTH > 1 && __clang_major__ >= 14
    return TLA_V(splat_bits)(__builtin_reduce_max(x));
#elif TLA_WIDTH > 1 && TLA_GCC_X86
    TLA_UNROLL
    for (int pass = 1; pass < TLA_WIDTH; pass *= 2) x = TLA_V(larger)(x, __builtin_shuffle(x, tla_lanes() ^ pass));
    return x;
#else
    TLA_UNROLL
    for (int pass = 1; pass < TLA_WIDTH; pass *= 2) {
        const tla_reals v = TLA_V(from_bits)(x);
        x = TLA_V(larger)(TLA_V(as_bits)(TLA_RV(evens)(v, v)), TLA_V(as_bits)(TLA_RV(odds)(v, v)));
    }
    return x;
#endif
}

// GCC 12 crashes where it can follow a comparison of SSE2's through a branch, so this hides where a mask came from.
TLA_ALWAYS_INLINE tla_mask TLA_V(plain_mask)(tla_mask where) {
#if TLA_BITS == 64 && TLA_WIDTH == 2 && !TLA_OPENCL && defined(__SSE2__)
    __asm__("" : "+x"(where));
#endif
    return where;
}

TLA_INLINE bool TLA_V(any)(tla_mask where) {
#if TLA_WIDTH > 1 && TLA_GCC_X86 == 64
    typedef int words __attribute__((vector_size(64)));
    return __builtin_ia32_ptestmd512((words)where, (words)where, 0xffff) != 0;
#elif TLA_WIDTH > 1 && TLA_GCC_X86 == 32
    return TLA_X86(movmsk, 256)((tla_reals)where) != 0;
#else
    return TLA_V(int_lane)((tla_mask)TLA_V(largest_lane)(where & 1), 0) != 0;
#endif
}
