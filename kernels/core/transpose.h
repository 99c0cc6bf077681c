// Transposes squares of vectors in registers.

#if TLA_VECTOR_BYTES == 32 && TLA_WIDTH > 1  // whose halves are dealt apart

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

// The same from rows that are raw, as moves.h says, and to such rows. Transposing complex ones also parts them.
#if TLA_IS_REAL || TLA_WIDTH == 1

TLA_INLINE void TLA_V(transpose_from_raw)(tla_vector *rows) { TLA_V(transpose)(rows); }
TLA_INLINE void TLA_V(transpose_to_raw)(tla_vector *columns) { TLA_V(transpose)(columns); }

#else

TLA_INLINE void TLA_V(transpose_from_raw)(tla_vector *rows) {
    tla_reals parts[2 * TLA_WIDTH];
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) parts[i] = rows[i].x, parts[TLA_WIDTH + i] = rows[i].y;
    TLA_RV(transpose)(parts);
    TLA_RV(transpose)(parts + TLA_WIDTH);
    TLA_UNROLL
    for (int j = 0; j < TLA_WIDTH; j++) rows[j] = TLA_V(from_parts)(parts[2 * j], parts[2 * j + 1]);
}

TLA_INLINE void TLA_V(transpose_to_raw)(tla_vector *columns) {
    tla_reals parts[2 * TLA_WIDTH];
    TLA_UNROLL
    for (int j = 0; j < TLA_WIDTH; j++) parts[2 * j] = columns[j].x, parts[2 * j + 1] = columns[j].y;
    TLA_RV(transpose)(parts);
    TLA_RV(transpose)(parts + TLA_WIDTH);
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) columns[i] = TLA_V(from_parts)(parts[i], parts[TLA_WIDTH + i]);
}

#endif
