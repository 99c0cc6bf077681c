// Where a deep product keeps its sums.

typedef struct {
    tla_vector span, total;
} TLA_P(tally);

#if TLA_COOPERATIVE

// A GPU has no local memory to spare, so each work-item has a tile's worth of its own.
typedef struct {
    TLA_P(tally) at[TLA_TILE_ROWS * TLA_TILE_VECTORS];
} TLA_P(tallies);

// Returns how many this work-item has, which is a power of two.
TLA_INLINE int TLA_P(take_tallies)(tla_team *team, TLA_P(tallies) *tallies) {
    (void)team, (void)tallies;
    return TLA_TILE_ROWS * TLA_TILE_VECTORS;
}

#else

// A CPU has them in the local memory that the engine can spare.
typedef struct {
    TLA_LOCAL TLA_P(tally) *at;
} TLA_P(tallies);

// Returns how many this work-item has, which is at least TLA_WIDTH.
TLA_INLINE int TLA_P(take_tallies)(tla_team *team, TLA_P(tallies) *tallies) {
    const int for_a = TLA_PACKED_ROWS * TLA_PACKED_PITCH * (int)sizeof(tla_entry),
              for_b = (TLA_SPACIOUS ? 2 : 1) * TLA_DEPTH * TLA_TILE_ROW_BYTES;
    const int bytes = tla_min(team->scratch_bytes - for_a - for_b, team->scratch_bytes / 2) / 64 * 64;
    tallies->at = (TLA_LOCAL TLA_P(tally) *)tla_take_bytes(team, bytes);
    return bytes / (int)sizeof(TLA_P(tally));
}

#endif
