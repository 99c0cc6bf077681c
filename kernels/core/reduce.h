// The team's local memory as entries, and the one reduction that it needs: the largest key, ties to the lowest index.

TLA_INLINE TLA_LOCAL tla_entry *TLA_P(take)(tla_team *team, int count) {
    return (TLA_LOCAL tla_entry *)tla_take_bytes(team, count * (int)sizeof(tla_entry));
}

TLA_INLINE int TLA_P(capacity)(tla_team team) { return team.scratch_bytes / (int)sizeof(tla_entry); }

#define TLA_SLOTS 256  // work-items that post a candidate at once
#define TLA_FAN_IN 16
// The entries of local memory that a reduction needs.
#define TLA_REDUCE_SCRATCH (TLA_COOPERATIVE ? 2 * TLA_SLOTS / TLA_PARTS : 0)

typedef struct {
    TLA_RP(bits) key;
    int index;
} TLA_P(candidate);

// The best so far in each lane of a work-item that meets its indices in ascending order.
typedef struct {
    tla_bits key;
    tla_mask index;
} TLA_P(search);

TLA_INLINE TLA_P(search) TLA_P(new_search)(void) {
    const TLA_P(search) search = {TLA_V(splat_bits)(-1), tla_splat_int(0)};
    return search;
}

TLA_INLINE void TLA_P(consider)(TLA_P(search) *search, tla_mask live, tla_vector x, tla_mask index) {
    const tla_bits key = TLA_V(select_bits)(live, TLA_V(pivot_key)(x), TLA_V(splat_bits)(-1));
    search->index = tla_select_int(key > search->key, index, search->index);
    search->key = TLA_V(larger)(key, search->key);
}

TLA_INLINE TLA_P(candidate) TLA_P(best_lane)(TLA_P(search) search) {
    const tla_bits key = TLA_V(largest_lane)(search.key);
    const tla_mask rivals = tla_select_int(search.key == key, -search.index, tla_splat_int(-0x7fffffff));
    const TLA_P(candidate) best = {TLA_P(as_bits)(TLA_RV(lane)(TLA_V(from_bits)(key), 0)),
                                   -TLA_V(int_lane)((tla_mask)TLA_V(largest_lane)(rivals), 0)};
    return best;
}

TLA_INLINE TLA_P(candidate) TLA_P(better)(TLA_P(candidate) a, TLA_P(candidate) b) {
    const bool replace = b.key > a.key || (b.key == a.key && b.index < a.index);
    a.key = replace ? b.key : a.key;
    a.index = replace ? b.index : a.index;
    return a;
}

// The best of `best` and TLA_FAN_IN posted candidates, `step` apart, as far as they lie before `end`.
TLA_INLINE TLA_P(candidate) TLA_P(best_posted)(TLA_P(candidate) best, const TLA_LOCAL TLA_RP(bits) * keys,
                                               const TLA_LOCAL int *indices, int first, int step, int end) {
    TLA_UNROLL
    for (int i = 0; i < TLA_FAN_IN; i++) {
        const int slot = first + i * step < end ? first + i * step : first;
        best = TLA_P(better)(best, TLA_MAKE(TLA_P(candidate)){keys[slot], indices[slot]});
    }
    return best;
}

// The best of the team's candidates, for all of it. It also syncs the team.
TLA_INLINE TLA_P(candidate) TLA_P(team_best)(tla_team team, TLA_P(candidate) best) {
#if TLA_COOPERATIVE
    TLA_LOCAL TLA_RP(bits) *keys = (TLA_LOCAL TLA_RP(bits) *)TLA_RP(take)(&team, TLA_SLOTS);
    TLA_LOCAL int *indices = (TLA_LOCAL int *)TLA_RP(take)(&team, TLA_SLOTS);
    const int rank = team.rank, slot = rank % TLA_SLOTS, slots = tla_min(team.size, TLA_SLOTS);
    int round = 0;
    do {
        if (rank / TLA_SLOTS == round) {
            if (round > 0) best = TLA_P(better)(best, TLA_MAKE(TLA_P(candidate)){keys[slot], indices[slot]});
            keys[slot] = best.key;
            indices[slot] = best.index;
        }
        tla_sync();
    } while (++round * TLA_SLOTS < team.size);
    if (rank < TLA_FAN_IN) {
        best = TLA_P(best_posted)(best, keys, indices, rank, TLA_FAN_IN, slots);
        keys[rank] = best.key;
        indices[rank] = best.index;
    }
    tla_sync();
    best = TLA_P(best_posted)(best, keys, indices, 0, 1, tla_min(slots, TLA_FAN_IN));
    tla_sync();
#else
    (void)team;
#endif
    return best;
}

// The largest of all lanes of all work-items.
TLA_INLINE TLA_RP(bits) TLA_P(team_largest)(tla_team team, tla_bits keys) {
    const TLA_P(candidate) own = {TLA_P(as_bits)(TLA_RV(lane)(TLA_V(from_bits)(TLA_V(largest_lane)(keys)), 0)), 0};
    return TLA_P(team_best)(team, own).key;
}

TLA_INLINE bool TLA_P(team_any)(tla_team team, bool own) {
    const TLA_P(candidate) vote = {own, 0};
    return TLA_P(team_best)(team, vote).key != 0;
}
