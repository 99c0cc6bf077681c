// The shuffles of real vectors that transpose.h and complex_memory.h are made of.

// A 256-bit vector's shuffles are quick only within its halves, so these deal with each half apart.
#if TLA_VECTOR_BYTES == 32 && TLA_WIDTH > 1

TLA_INLINE tla_vector TLA_V(halves)(tla_vector a, tla_vector b, const int which) {
#if TLA_OPENCL
    return which ? (tla_vector)(a.hi, b.hi) : (tla_vector)(a.lo, b.lo);
#else
    const tla_mask of_b = tla_lanes() >= TLA_WIDTH / 2;
    return TLA_V(shuffle)(a, b, tla_lanes() + (of_b & TLA_WIDTH / 2) + which * TLA_WIDTH / 2);
#endif
}

// In each half, the even or the odd lanes of a and then of b.
TLA_INLINE tla_vector TLA_V(deal)(tla_vector a, tla_vector b, const int odd) {
#if TLA_OPENCL
    return odd ? (tla_vector)(a.lo.odd, b.lo.odd, a.hi.odd, b.hi.odd)
               : (tla_vector)(a.lo.even, b.lo.even, a.hi.even, b.hi.even);
#else
    const tla_mask half = tla_lanes() & TLA_WIDTH / 2, of_b = (tla_lanes() & TLA_WIDTH / 4) != 0;
    return TLA_V(shuffle)(a, b, half + (2 * tla_lanes() & (TLA_WIDTH / 2 - 1)) + odd + (of_b & TLA_WIDTH));
#endif
}

// The reverse: what was a, or b, from its even and its odd lanes.
TLA_INLINE tla_vector TLA_V(zip)(tla_vector evens, tla_vector odds, const int which) {
#if TLA_OPENCL
    tla_vector x = evens;
    x.lo.even = which ? evens.lo.hi : evens.lo.lo;
    x.lo.odd = which ? odds.lo.hi : odds.lo.lo;
    x.hi.even = which ? evens.hi.hi : evens.hi.lo;
    x.hi.odd = which ? odds.hi.hi : odds.hi.lo;
    return x;
#else
    const tla_mask half = tla_lanes() & TLA_WIDTH / 2, place = (tla_lanes() & (TLA_WIDTH / 2 - 1)) >> 1;
    return TLA_V(shuffle)(evens, odds, half + place + which * TLA_WIDTH / 4 + (tla_lanes() & 1) * TLA_WIDTH);
#endif
}

#else

TLA_INLINE tla_vector TLA_V(halves)(tla_vector a, tla_vector b, const int which) { return which ? b : a; }

TLA_INLINE tla_vector TLA_V(deal)(tla_vector a, tla_vector b, const int odd) {
    return odd ? TLA_V(odds)(a, b) : TLA_V(evens)(a, b);
}

#if TLA_WIDTH > 1
TLA_INLINE tla_vector TLA_V(zip)(tla_vector evens, tla_vector odds, const int which) {
#if TLA_OPENCL
    tla_vector x = evens;
    x.even = which ? evens.hi : evens.lo;
    x.odd = which ? odds.hi : odds.lo;
    return x;
#else
    return TLA_V(shuffle)(evens, odds, (tla_lanes() >> 1) + which * TLA_WIDTH / 2 + (tla_lanes() & 1) * TLA_WIDTH);
#endif
}
#endif

#endif
