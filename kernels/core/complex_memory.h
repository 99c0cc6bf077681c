// Loads and stores of complex vectors in TLA_SPACE. In memory each real part is followed by its imaginary part, so a
// vector there is two of reals.

#if TLA_WIDTH == 1

TLA_INLINE tla_vector tla_load(const TLA_SPACE tla_entry *p) { return *p; }
TLA_INLINE void tla_store(TLA_SPACE tla_entry *p, tla_vector z) { *p = z; }

#else

TLA_INLINE const TLA_SPACE tla_real *TLA(parts_at)(const TLA_SPACE tla_entry *p) {
    return (const TLA_SPACE tla_real *)p;
}

// Two vectors as they lie in memory become one whose lanes are shuffled. The next two put them in order, and back.
TLA_INLINE tla_vector TLA(dealt_parts)(tla_reals first, tla_reals second) {
    return TLA_V(from_parts)(TLA_RV(deal)(first, second, 0), TLA_RV(deal)(first, second, 1));
}

TLA_INLINE tla_vector TLA(separated)(tla_reals first, tla_reals second) {
    return TLA(dealt_parts)(TLA_RV(halves)(first, second, 0), TLA_RV(halves)(first, second, 1));
}

TLA_INLINE tla_reals TLA(interleaved)(tla_vector z, const int which) {
    return TLA_RV(halves)(TLA_RV(zip)(z.x, z.y, 0), TLA_RV(zip)(z.x, z.y, 1), which);
}

TLA_INLINE tla_vector tla_load(const TLA_SPACE tla_entry *p) {
    return TLA(separated)(TLA_R(load)(TLA(parts_at)(p)), TLA_R(load)(TLA(parts_at)(p) + TLA_WIDTH));
}

TLA_INLINE void tla_store(TLA_SPACE tla_entry *p, tla_vector z) {
    TLA_R(store)((TLA_SPACE tla_real *)p, TLA(interleaved)(z, 0));
    TLA_R(store)((TLA_SPACE tla_real *)p + TLA_WIDTH, TLA(interleaved)(z, 1));
}

TLA_INLINE tla_vector TLA(load_shuffled)(const TLA_SPACE tla_entry *p) {
    return TLA(dealt_parts)(TLA_R(load)(TLA(parts_at)(p)), TLA_R(load)(TLA(parts_at)(p) + TLA_WIDTH));
}

TLA_INLINE void TLA(store_shuffled)(TLA_SPACE tla_entry *p, tla_vector z) {
    TLA_R(store)((TLA_SPACE tla_real *)p, TLA_RV(zip)(z.x, z.y, 0));
    TLA_R(store)((TLA_SPACE tla_real *)p + TLA_WIDTH, TLA_RV(zip)(z.x, z.y, 1));
}

// Half `which` of what lanes [from, to) take in memory.
TLA_INLINE tla_reals TLA(load_half)(const TLA_SPACE tla_entry *p, int from, int to, const int which) {
    const int skipped = which * TLA_WIDTH;
    return TLA_R(load_lanes)(TLA(parts_at)(p) + skipped, 2 * from - skipped, 2 * tla_min(to, TLA_WIDTH) - skipped);
}

TLA_INLINE void TLA(store_half)(TLA_SPACE tla_entry *p, int from, int to, const int which, tla_reals parts) {
    const int skipped = which * TLA_WIDTH, end = 2 * tla_min(to, TLA_WIDTH) - skipped;
    if (end > 0) TLA_R(store_lanes)((TLA_SPACE tla_real *)p + skipped, 2 * from - skipped, end, parts);
}

TLA_INLINE tla_vector tla_load_lanes(const TLA_SPACE tla_entry *p, int from, int to) {
    return TLA(separated)(TLA(load_half)(p, from, to, 0), TLA(load_half)(p, from, to, 1));
}

TLA_INLINE void tla_store_lanes(TLA_SPACE tla_entry *p, int from, int to, tla_vector z) {
    TLA(store_half)(p, from, to, 0, TLA(interleaved)(z, 0));
    TLA(store_half)(p, from, to, 1, TLA(interleaved)(z, 1));
}

TLA_INLINE tla_vector TLA(load_some_shuffled)(const TLA_SPACE tla_entry *p, int count) {
    return TLA(dealt_parts)(TLA(load_half)(p, 0, count, 0), TLA(load_half)(p, 0, count, 1));
}

TLA_INLINE void TLA(store_some_shuffled)(TLA_SPACE tla_entry *p, int count, tla_vector z) {
    TLA(store_half)(p, 0, count, 0, TLA_RV(zip)(z.x, z.y, 0));
    TLA(store_half)(p, 0, count, 1, TLA_RV(zip)(z.x, z.y, 1));
}

// Transposing the parts as they lie also separates them.
TLA_INLINE void TLA(load_transposed)(const TLA_SPACE tla_entry *corner, tla_long stride, tla_vector *columns) {
    TLA_UNROLL
    for (int first = 0; first < TLA_WIDTH; first += TLA_WIDTH / 2) {
        tla_reals parts[TLA_WIDTH];
        TLA_R(load_transposed)(TLA(parts_at)(corner + first), 2 * stride, parts);
        TLA_UNROLL
        for (int j = 0; j < TLA_WIDTH; j += 2) columns[first + j / 2] = TLA_V(from_parts)(parts[j], parts[j + 1]);
    }
}

#endif
