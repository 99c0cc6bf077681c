// A crew: the work-items that hold one small matrix in their registers. A team may be one crew, or several that work
// on a matrix each. Those go in step: all of the team makes the same calls, also where a crew has no matrix.

typedef struct {
    int rank, size;
    int index;     // among the team's crews
    bool in_warp;  // no crew of the team reaches beyond a warp
} tla_crew;

// This work-item's crew of `size`: a constant power of two, which divides the team's size, as TLA_WARP must.
TLA_INLINE tla_crew tla_crew_of(tla_team team, const int size) {
    const tla_crew crew = {team.rank & (size - 1), size, (int)((unsigned)team.rank / (unsigned)size),
                           TLA_WARPS && size <= TLA_WARP};
    return crew;
}

// The first `size` work-items of any team, a multiple of TLA_WARP. The others have a rank beyond it, and only wait.
TLA_INLINE tla_crew tla_first_crew(tla_team team, int size) {
    const tla_crew crew = {team.rank, size, 0, false};
    return crew;
}

// Waits for the crew, and fences the local memory that it shares.
TLA_INLINE void tla_crew_sync(tla_crew crew) {
#if TLA_WARPS
    if (crew.in_warp)
        tla_warp_sync();
    else
        tla_barrier();
#else
    (void)crew;
    tla_barrier();
#endif
}
