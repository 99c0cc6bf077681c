// Transposes squares of vectors in registers.

// A 256-bit vector's shuffles are quick only within its halves, so a transposition deals with each half apart.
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

enum { TLA_V(dealt_lanes) = TLA_WIDTH / 2 };

// Swaps the two quarters of a square that are off its diagonal.
TLA_INLINE void TLA_V(swap_quarters)(tla_vector *rows) {
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH / 2; i++) {
        const tla_vector upper = rows[i], lower = rows[i + TLA_WIDTH / 2];
        rows[i] = TLA_V(halves)(upper, lower, 0);
        rows[i + TLA_WIDTH / 2] = TLA_V(halves)(upper, lower, 1);
    }
}

#else

TLA_INLINE tla_vector TLA_V(deal)(tla_vector a, tla_vector b, const int odd) {
    return odd ? TLA_V(odds)(a, b) : TLA_V(evens)(a, b);
}

enum { TLA_V(dealt_lanes) = TLA_WIDTH };

TLA_INLINE void TLA_V(swap_quarters)(const tla_vector *rows) { (void)rows; }

#endif

// Transposes each block of dealt_lanes vectors and lanes.
TLA_INLINE void TLA_V(transpose_blocks)(tla_vector *rows) {
    const int side = TLA_V(dealt_lanes);
    TLA_UNROLL
    for (int pass = 1; pass < TLA_V(dealt_lanes); pass *= 2) {
        tla_vector dealt[TLA_WIDTH];
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i += 2) {
            const int place = i / side * side + i % side / 2;
            dealt[place] = TLA_V(deal)(rows[i], rows[i + 1], 0);
            dealt[place + side / 2] = TLA_V(deal)(rows[i], rows[i + 1], 1);
        }
        TLA_UNROLL
        for (int i = 0; i < TLA_WIDTH; i++) rows[i] = dealt[i];
    }
}

// Transposes a square block of TLA_WIDTH vectors.
TLA_INLINE void TLA_V(transpose)(tla_vector *rows) {
    TLA_V(swap_quarters)(rows);
    TLA_V(transpose_blocks)(rows);
}
