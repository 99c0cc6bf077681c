// A subgroup: the work-items that hold one small matrix in their registers. A team may be one subgroup, or several that
// work on a matrix each. Those go in step: all of the team makes the same calls, also where a subgroup has no matrix.

typedef struct {
    int rank, size;
    int index;     // among the team's subgroups
    bool in_warp;  // no subgroup of the team reaches beyond a warp
} tla_subgroup;

// This work-item's subgroup of `size`: a constant power of two, which divides the team's size, as TLA_WARP must.
TLA_INLINE tla_subgroup tla_subgroup_of(tla_team team, const int size) {
    const tla_subgroup subgroup = {team.rank & (size - 1), size, (int)((unsigned)team.rank / (unsigned)size),
                                   TLA_WARPS && size <= TLA_WARP};
    return subgroup;
}

// The first `size` work-items of any team, a multiple of TLA_WARP. The others have a rank beyond it, and only wait.
TLA_INLINE tla_subgroup tla_first_subgroup(tla_team team, int size) {
    const tla_subgroup subgroup = {team.rank, size, 0, false};
    return subgroup;
}

// Waits for the subgroup, and fences the local memory that it shares.
TLA_INLINE void tla_subgroup_sync(tla_subgroup subgroup) {
#if TLA_WARPS
    if (subgroup.in_warp)
        tla_warp_sync();
    else
        tla_barrier();
#else
    (void)subgroup;
    tla_barrier();
#endif
}

// False only if no work-item that syncs with this one has a `need`, so that all of them can skip some work. It is
// always true where finding out would take a barrier.
TLA_INLINE bool tla_subgroups_may(tla_subgroup subgroup, bool need) {
#if TLA_WARPS
    return !subgroup.in_warp || tla_warp_max(need) != 0;
#else
    return (void)subgroup, (void)need, true;
#endif
}
