// How a subgroup's work-items tell each other values: through a warp's registers where they can, or else local memory.

// Takes `count` entries for each of the team's subgroups, and returns this one's. An even count keeps pairs aligned.
TLA_INLINE TLA_LOCAL tla_entry *TLA_P(take_for_subgroup)(tla_team *team, tla_subgroup subgroup, int count) {
    return TLA_P(take)(team, tla_max(team->size / subgroup.size, 1) * count) + subgroup.index * count;
}

// Two neighbours in local memory, at an even index, move with one instruction.
typedef struct __attribute__((aligned(TLA_BITS == 32 && TLA_IS_REAL ? 8 : 16))) {
    tla_entry first, second;
} TLA_P(pair);

// Posts the entries [from, to) of a row in registers, and perhaps the one before. Both are constants, `to` an even one.
TLA_INLINE void TLA_P(post_row)(TLA_LOCAL tla_entry *board, const tla_entry *row, const int from, const int to) {
    TLA_UNROLL
    for (int col = 0; col < to; col += 2)
        if (col + 1 >= from) *(TLA_LOCAL TLA_P(pair) *)(board + col) = TLA_MAKE(TLA_P(pair)){row[col], row[col + 1]};
}

// row -= factor * board, in the entries [from, to). If `how` is TLA_COMMUTED, the board has the first factors.
TLA_INLINE void TLA_P(subtract_posted_as)(tla_entry *row, tla_entry factor, const TLA_LOCAL tla_entry *board,
                                          const int from, const int to, const int how) {
    const bool commuted = (how & TLA_COMMUTED) != 0;
    TLA_UNROLL
    for (int col = 0; col < to; col += 2) {
        if (col + 1 == from) row[col + 1] = TLA_P(ordered_fma)(-factor, board[col + 1], row[col + 1], commuted);
        if (col < from) continue;
        const TLA_P(pair) posted = *(const TLA_LOCAL TLA_P(pair) *)(board + col);
        row[col] = TLA_P(ordered_fma)(-factor, posted.first, row[col], commuted);
        row[col + 1] = TLA_P(ordered_fma)(-factor, posted.second, row[col + 1], commuted);
    }
}

TLA_INLINE void TLA_P(subtract_posted)(tla_entry *row, tla_entry factor, const TLA_LOCAL tla_entry *board,
                                       const int from, const int to) {
    TLA_P(subtract_posted_as)(row, factor, board, from, to, 0);
}

#if TLA_WARPS && TLA_IS_REAL
TLA_INLINE tla_entry TLA_P(warp_read)(tla_entry x, int from, int size) {
    const tla_long bits = TLA_P(as_bits)(x);
    const tla_long low = tla_warp_read((unsigned)bits, from, size);
    const tla_long high = TLA_BITS == 64 ? (int)tla_warp_read((unsigned)(bits >> 32), from, size) : 0;
    return TLA_P(from_bits)((TLA_RP(bits))(high << 32 | low));
}
#elif TLA_WARPS
TLA_INLINE tla_entry TLA_P(warp_read)(tla_entry z, int from, int size) {
    const tla_real re = TLA_RP(warp_read)(tla_re(z), from, size);
    return TLA_P(from_parts)(re, TLA_RP(warp_read)(tla_im(z), from, size));
}
#endif

// The x of the work-item of rank `from`, for all of the subgroup. Two calls in a row need different slots.
TLA_INLINE tla_entry TLA_P(subgroup_read)(tla_subgroup subgroup, tla_entry x, int from, TLA_LOCAL tla_entry *slot) {
#if TLA_WARPS
    if (subgroup.in_warp) return TLA_P(warp_read)(x, from, subgroup.size);
#endif
    if (subgroup.rank == from) *slot = x;
    tla_subgroup_sync(subgroup);
    return *slot;
}

// Each work-item gets the `count` entries, a constant, of a partner that it chooses. `memory` holds as many for each of
// them; it must be free on entry, and is free on return.
TLA_INLINE void TLA_P(subgroup_trade)(tla_subgroup subgroup, const tla_entry *own, const int count, int partner,
                                      TLA_LOCAL tla_entry *memory, tla_entry *partners) {
    if (subgroup.in_warp) {
        TLA_UNROLL
        for (int i = 0; i < count; i++) partners[i] = TLA_P(subgroup_read)(subgroup, own[i], partner, memory);
        return;
    }
    TLA_UNROLL
    for (int i = 0; i < count; i++) memory[i * subgroup.size + subgroup.rank] = own[i];
    tla_subgroup_sync(subgroup);
    TLA_UNROLL
    for (int i = 0; i < count; i++) partners[i] = memory[i * subgroup.size + partner];
    tla_subgroup_sync(subgroup);
}

// subgroup_best: the lowest index among the subgroup's largest keys, for all of it. Keys and indices are not negative,
// and each work-item has an index of its own. The subgroup must sync between two calls. `memory` holds
// TLA_BALLOT_SCRATCH entries.
#if TLA_WARPS

#define TLA_BALLOT_SCRATCH(size) (((size) + TLA_WARP - 1) / TLA_WARP * 2)

TLA_INLINE int TLA_P(warp_best)(TLA_P(candidate) own, int run, const int size) {
    const unsigned high = (unsigned)(own.key >> (TLA_BITS - 32)), low = (unsigned)own.key;
    bool best = high == tla_run_max(high, run, size);
    if (TLA_BITS == 64) best &= low == tla_run_max(best ? low : 0, run, size);
    return (int)~tla_run_max(best ? ~(unsigned)own.index : 0, run, size);
}

TLA_INLINE int TLA_P(subgroup_best)(tla_subgroup subgroup, TLA_P(candidate) own, TLA_LOCAL tla_entry *memory) {
    if (subgroup.in_warp) return TLA_P(warp_best)(own, subgroup.index, subgroup.size);
    const int warps = subgroup.size / TLA_WARP, warp = subgroup.rank / TLA_WARP;
    TLA_LOCAL TLA_RP(bits) *keys = (TLA_LOCAL TLA_RP(bits) *)memory, *indices = keys + warps;
    if (warp < warps && own.index == TLA_P(warp_best)(own, 0, TLA_WARP)) {
        keys[warp] = own.key;
        indices[warp] = own.index;
    }
    tla_subgroup_sync(subgroup);
    const int slot = tla_min(subgroup.rank & (TLA_WARP - 1), warps - 1);
    return warp < warps ? TLA_P(warp_best)(TLA_MAKE(TLA_P(candidate)){keys[slot], (int)indices[slot]}, 0, TLA_WARP)
                        : -1;
}

#else

#define TLA_BALLOT_SCRATCH(size) (2 * (size) + 2 * TLA_FAN_IN)

// The best of the posted candidates first, first + step, ... before `end`.
TLA_INLINE TLA_P(candidate) TLA_P(scan_ballot)(const TLA_LOCAL TLA_RP(bits) * keys, const TLA_LOCAL int *indices,
                                               int first, int step, int end) {
    TLA_P(candidate) best = {keys[first], indices[first]};
    for (int ahead = step; ahead < end; ahead += step)
        best = TLA_P(better)(best, TLA_MAKE(TLA_P(candidate)){keys[first + ahead], indices[first + ahead]});
    return best;
}

// Two rounds: a few work-items scan a share of the subgroup's candidates each, and all scan theirs.
TLA_INLINE int TLA_P(subgroup_best)(tla_subgroup subgroup, TLA_P(candidate) own, TLA_LOCAL tla_entry *memory) {
    const int heats = subgroup.size <= 32 ? 4 : subgroup.size <= 128 ? 8 : TLA_FAN_IN;
    TLA_LOCAL TLA_RP(bits) *keys = (TLA_LOCAL TLA_RP(bits) *)memory;
    TLA_LOCAL int *indices = (TLA_LOCAL int *)(keys + subgroup.size + heats);
    if (subgroup.rank < subgroup.size) {
        keys[subgroup.rank] = own.key;
        indices[subgroup.rank] = own.index;
    }
    tla_subgroup_sync(subgroup);
    if (subgroup.rank < heats) {
        const TLA_P(candidate) winner = TLA_P(scan_ballot)(keys, indices, subgroup.rank, heats, subgroup.size);
        keys[subgroup.size + subgroup.rank] = winner.key;
        indices[subgroup.size + subgroup.rank] = winner.index;
    }
    tla_subgroup_sync(subgroup);
    return TLA_P(scan_ballot)(keys, indices, subgroup.size, 1, heats).index;
}

#endif

// As subgroup_best, where all keys are the same.
TLA_INLINE int TLA_P(subgroup_least)(tla_subgroup subgroup, int index, TLA_LOCAL tla_entry *memory) {
#if TLA_WARPS
    if (subgroup.in_warp) return (int)~tla_run_max(~(unsigned)index, subgroup.index, subgroup.size);
#endif
    return TLA_P(subgroup_best)(subgroup, TLA_MAKE(TLA_P(candidate)){0, index}, memory);
}
