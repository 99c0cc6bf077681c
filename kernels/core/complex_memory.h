// Loads and stores of complex vectors in TLA_SPACE. In memory each real part is followed by its imaginary part, so a
// vector there is two of reals.

#if TLA_WIDTH == 1

TLA_INLINE tla_vector tla_load(const TLA_SPACE tla_entry *p) { return *p; }
TLA_INLINE void tla_store(TLA_SPACE tla_entry *p, tla_vector z) { *p = z; }

#else

// moves.h says what raw and shuffled vectors are. These go between them, and from shuffled lanes to those in order.

TLA_INLINE tla_vector TLA(dealt)(tla_vector raw) {
    return TLA_V(from_parts)(TLA_RV(deal)(raw.x, raw.y, 0), TLA_RV(deal)(raw.x, raw.y, 1));
}

TLA_INLINE tla_vector TLA(zipped)(tla_vector z) {
    return TLA_V(from_parts)(TLA_RV(zip)(z.x, z.y, 0), TLA_RV(zip)(z.x, z.y, 1));
}

TLA_INLINE tla_vector TLA(crossed)(tla_vector raw) {
    return TLA_V(from_parts)(TLA_RV(halves)(raw.x, raw.y, 0), TLA_RV(halves)(raw.x, raw.y, 1));
}

TLA_INLINE tla_vector TLA(load_raw)(const TLA_SPACE tla_entry *p) {
    const TLA_SPACE tla_real *parts = (const TLA_SPACE tla_real *)p;
    return TLA_V(from_parts)(TLA_R(load)(parts), TLA_R(load)(parts + TLA_WIDTH));
}

TLA_INLINE void TLA(store_raw)(TLA_SPACE tla_entry *p, tla_vector raw) {
    TLA_R(store)((TLA_SPACE tla_real *)p, raw.x);
    TLA_R(store)((TLA_SPACE tla_real *)p + TLA_WIDTH, raw.y);
}

TLA_INLINE tla_vector TLA(load_raw_lanes)(const TLA_SPACE tla_entry *p, int from, int to) {
    const TLA_SPACE tla_real *parts = (const TLA_SPACE tla_real *)p;
    const int first = 2 * from, end = 2 * tla_min(to, TLA_WIDTH);
    return TLA_V(from_parts)(TLA_R(load_lanes)(parts, first, end),
                             TLA_R(load_lanes)(parts + TLA_WIDTH, first - TLA_WIDTH, end - TLA_WIDTH));
}

TLA_INLINE void TLA(store_raw_lanes)(TLA_SPACE tla_entry *p, int from, int to, tla_vector raw) {
    TLA_SPACE tla_real *parts = (TLA_SPACE tla_real *)p;
    const int first = 2 * from, end = 2 * tla_min(to, TLA_WIDTH);
    if (first < TLA_WIDTH) TLA_R(store_lanes)(parts, first, end, raw.x);
    if (end > TLA_WIDTH) TLA_R(store_lanes)(parts + TLA_WIDTH, first - TLA_WIDTH, end - TLA_WIDTH, raw.y);
}

TLA_INLINE tla_vector tla_load(const TLA_SPACE tla_entry *p) { return TLA(dealt)(TLA(crossed)(TLA(load_raw)(p))); }
TLA_INLINE void tla_store(TLA_SPACE tla_entry *p, tla_vector z) { TLA(store_raw)(p, TLA(crossed)(TLA(zipped)(z))); }

TLA_INLINE tla_vector tla_load_lanes(const TLA_SPACE tla_entry *p, int from, int to) {
    return TLA(dealt)(TLA(crossed)(TLA(load_raw_lanes)(p, from, to)));
}
TLA_INLINE void tla_store_lanes(TLA_SPACE tla_entry *p, int from, int to, tla_vector z) {
    TLA(store_raw_lanes)(p, from, to, TLA(crossed)(TLA(zipped)(z)));
}

#endif
