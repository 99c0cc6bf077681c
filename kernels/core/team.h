// The team: who takes part, how they wait for each other, and the local memory that they share.

// Addresses that a CPU should fetch while it computes: the next matrix of a batch.
typedef struct {
    size_t next, end;
    size_t distance;  // from this matrix to that one, or 0
} tla_stream;

typedef struct {
    int rank, size;
    TLA_LOCAL char *scratch;  // private to teamla: the local memory that no caller up the stack has taken
    int scratch_bytes;
    tla_stream *ahead;  // likewise private, and often null
} tla_team;

typedef union __attribute__((aligned(64))) {
    float f32[TLA_TEAM_LOCAL_BYTES / 4];
#if TLA_HAS_F64
    double f64[TLA_TEAM_LOCAL_BYTES / 8];
#endif
} tla_team_memory;

TLA_INLINE tla_team tla_team_over(TLA_LOCAL tla_team_memory *memory) {
    tla_team team = {0, 1, (TLA_LOCAL char *)memory, TLA_TEAM_LOCAL_BYTES, 0};
#if TLA_OPENCL
    team.rank = (int)(get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)));
    team.size = (int)(get_local_size(0) * get_local_size(1) * get_local_size(2));
#endif
    TLA_HIDE(team.scratch);
    return team;
}

// Declares the team `name`. In OpenCL C it must stand at the outermost scope of a __kernel function.
#define TLA_TEAM(name)                              \
    TLA_LOCAL tla_team_memory tla_memory_of_##name; \
    const tla_team name = tla_team_over(&tla_memory_of_##name)

TLA_INLINE void tla_barrier(void) {
#if TLA_OPENCL
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#else
    __asm__ volatile("" : : : "memory");  // the scratch may change type here
#endif
}

// The addresses of those arguments that could point into a __local array, which TLA_HIDE must see.
typedef struct {
    void *at[6];
} tla_arguments;

// A public routine runs its algorithm as `if (tla_enter(team, arguments)) algorithm(); tla_barrier();`.
TLA_INLINE bool tla_enter(tla_team team, tla_arguments arguments) {
    tla_barrier();
    TLA_HIDE(arguments);
    return TLA_COOPERATIVE || team.rank == 0;
}

// The team as an algorithm sees it; in the CPU profile these fold away. An algorithm may assume that its inputs are
// visible to the whole team, and ends with tla_sync.
TLA_INLINE int tla_rank(tla_team team) { return TLA_COOPERATIVE ? team.rank : 0; }
TLA_INLINE int tla_size(tla_team team) { return TLA_COOPERATIVE ? team.size : 1; }
TLA_INLINE void tla_sync(void) {
    if (TLA_COOPERATIVE) tla_barrier();
}

// Asks for a few more lines of the stream; a processor drops requests that come faster. Call it between short steps.
TLA_INLINE void tla_read_ahead(tla_stream *ahead) {
    enum { tla_lines = 16, tla_line = 64 };
    if (TLA_COOPERATIVE || !ahead || ahead->next >= ahead->end) return;
    TLA_UNROLL
    for (size_t i = 0; i < tla_lines; i++) TLA_PREFETCH_FAR(ahead->next + i * tla_line);
    ahead->next += (size_t)tla_lines * tla_line;
}

// For work that is bound by memory and keeps its own pace: how far beyond each read to ask, if not `usual` bytes.
TLA_INLINE size_t tla_distance_ahead(tla_team team, tla_long usual) {
    return !TLA_COOPERATIVE && team.ahead && team.ahead->distance ? team.ahead->distance : (size_t)usual;
}

// Takes local memory from this copy of the team, and so from whatever it is passed to.
TLA_INLINE TLA_LOCAL void *tla_take_bytes(tla_team *team, int bytes) {
    TLA_LOCAL char *taken = team->scratch;
    bytes = tla_round_up(bytes, 64);
    team->scratch += bytes;
    team->scratch_bytes -= bytes;
    return taken;
}

// A work-item's share of a rectangle: neighbours take neighbouring columns, `width` at a time.
typedef struct {
    int row, row_step, col, col_step;
} tla_spread;

TLA_INLINE tla_spread tla_spread_over(tla_team team, int cols, int width) {
    int shift = 0;
    while (2 << shift <= tla_size(team) && width << shift < cols) shift++;
    const int down = tla_size(team) >> shift, row = tla_rank(team) >> shift;
    const int col = (tla_rank(team) & ((1 << shift) - 1)) * width;
    const tla_spread spread = {row, down, row < down ? col : cols, width << shift};
    return spread;
}

// The lanes [from, to) of a vector; either end may lie outside it.
typedef struct {
    int from, to;
} tla_range;

// Which of `cols` columns belong to a form's triangle, in a row whose diagonal is at column `diagonal`.
TLA_INLINE tla_range tla_range_of(int form, int diagonal, int cols) {
    const int unit = (form & TLA_UNIT) != 0;
    const tla_range range = {form & TLA_UPPER ? diagonal + unit : 0,
                             form & TLA_LOWER ? tla_min(cols, diagonal + 1 - unit) : cols};
    return range;
}

// Recursive halving without recursion. When `done` columns are finished, the last tla_span(done) of them update the
// next tla_span(done). Each column then gets all earlier ones in order, most of them in a few large products.
TLA_INLINE int tla_span(int done) { return done & -done; }
