// Where a deep product keeps its sums: a GPU has no local memory to spare, so each work-item has a tile's worth of its
// own.

typedef struct {
    tla_real span, total;
} TLA_P(tally);

typedef struct {
    TLA_P(tally) at[TLA_TILE_ROWS * TLA_TILE_VECTORS];
} TLA_P(tallies);

// Returns how many this work-item has, which is a power of two.
TLA_INLINE int TLA_P(take_tallies)(tla_team *team, TLA_P(tallies) *tallies) {
    (void)team, (void)tallies;
    return TLA_TILE_ROWS * TLA_TILE_VECTORS;
}
