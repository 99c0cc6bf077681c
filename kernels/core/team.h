// The team: who takes part, how they wait for each other, and the local memory that they share.

typedef struct {
    int rank, size;
    TLA_LOCAL char *scratch;  // private to teamla: the local memory that no caller up the stack has taken
    int scratch_bytes;
    void *engine;  // likewise private: what the profile's engine keeps from one matrix to the next, or null
} tla_team;

typedef union __attribute__((aligned(64))) {
    float f32[TLA_TEAM_LOCAL_BYTES / 4];
#if TLA_HAS_F64
    double f64[TLA_TEAM_LOCAL_BYTES / 8];
#endif
} tla_team_memory;

// The whole work-group, with `bytes` of local memory that is aligned as tla_team_memory is.
TLA_INLINE tla_team tla_team_with(TLA_LOCAL void *memory, int bytes) {
    tla_team team = {tla_own_rank(), tla_group_size(), (TLA_LOCAL char *)memory, bytes, 0};
    TLA_HIDE(team.scratch);
    return team;
}

#if TLA_ONE_SPACE
TLA_INLINE tla_team tla_team_over(TLA_SHARED tla_team_memory *memory) {
    TLA_HIDE(memory);
    return tla_team_with((TLA_LOCAL void *)(size_t)memory, TLA_TEAM_LOCAL_BYTES);
}
#else
TLA_INLINE tla_team tla_team_over(TLA_LOCAL tla_team_memory *memory) {
    return tla_team_with(memory, TLA_TEAM_LOCAL_BYTES);
}
#endif

#ifndef TLA_DISMISS_OTHERS  // a platform may end all work-items but the first
#define TLA_DISMISS_OTHERS
#endif

// Declares the team `name`. In OpenCL C it must stand at the outermost scope of a __kernel function.
#define TLA_TEAM(name)                               \
    TLA_SHARED tla_team_memory tla_memory_of_##name; \
    TLA_DISMISS_OTHERS                               \
    const tla_team name = tla_team_over(&tla_memory_of_##name)

// The addresses of those arguments that could point into a __local array, which TLA_HIDE must see.
typedef struct {
    void *at[6];
} tla_arguments;

// A public routine runs its algorithm as `if (tla_enter(team, arguments)) algorithm(); tla_barrier();`. All work-items
// call it with the same arguments. It waits for what they wrote before, and they all see its results on return.
TLA_INLINE bool tla_enter(tla_team team, tla_arguments arguments) {
    tla_barrier();
    TLA_HIDE(arguments);
#ifdef TLA_CHECK_SHAPES
    if (team.size == 0) return false;  // TLA_SHAPES found a misfit
#endif
    return TLA_COOPERATIVE || team.rank == 0;
}

// The team as an algorithm sees it; in the CPU profile these fold away. An algorithm may assume that its inputs are
// visible to the whole team, and ends with tla_sync.
TLA_INLINE int tla_rank(tla_team team) { return TLA_COOPERATIVE ? team.rank : 0; }
TLA_INLINE int tla_size(tla_team team) { return TLA_COOPERATIVE ? team.size : 1; }
TLA_INLINE void tla_sync(void) {
    if (TLA_COOPERATIVE) tla_barrier();
}

// Takes local memory from this copy of the team, and so from whatever it is passed to.
TLA_INLINE TLA_LOCAL void *tla_take_bytes(tla_team *team, int bytes) {
    TLA_LOCAL char *taken = team->scratch;
    bytes = tla_round_up(bytes, 64);
    team->scratch += bytes;
    team->scratch_bytes -= bytes;
    TLA_ASSERT(bytes >= 0 && team->scratch_bytes >= 0);
    return taken;
}

// A work-item's share of a rectangle: neighbours take neighbouring columns, `width` at a time.
typedef struct {
    int row, row_step, col, col_step;
} tla_spread;

// The log of the work-items that share a row.
TLA_INLINE int tla_spread_shift(tla_team team, int cols, int width) {
    int shift = 0;
    while (2 << shift <= tla_size(team) && width << shift < cols) shift++;
    return shift;
}

TLA_INLINE tla_spread tla_spread_by(tla_team team, int cols, int width, int shift) {
    const int down = tla_size(team) >> shift, row = tla_rank(team) >> shift;
    const int col = (tla_rank(team) & ((1 << shift) - 1)) * width;
    const tla_spread spread = {row, down, row < down ? col : cols, width << shift};
    return spread;
}

TLA_INLINE tla_spread tla_spread_over(tla_team team, int cols, int width) {
    return tla_spread_by(team, cols, width, tla_spread_shift(team, cols, width));
}

// Recursive halving without recursion. When `done` columns are finished, the last tla_span(done) of them update the
// next tla_span(done). Each column then gets all earlier ones in order, most of them in a few large products.
TLA_INLINE int tla_span(int done) { return done & -done; }
