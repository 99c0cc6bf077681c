// A CPU fetches the next matrix of a batch while it computes on this one. A GPU hides the wait for memory behind other
// work-items, and needs none of this.

#if TLA_COOPERATIVE

TLA_INLINE void tla_read_ahead(void *stream) { (void)stream; }

#else

#define TLA_PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#define TLA_PREFETCH_FAR(address) __builtin_prefetch((const void *)(size_t)(address), 0, 2)  // not to the first level

// The addresses to fetch: one span now, and then up to two more. A batch kernel keeps one in team.engine, and aims it.
typedef struct {
    size_t next, end;
} tla_span_ahead;

typedef struct {
    tla_span_ahead now, then[2];
    size_t aimed_at;  // where the first began
    size_t distance;  // from this matrix to that one, or 0
} tla_stream;

TLA_INLINE void tla_aim(tla_team team, size_t next, size_t bytes) {
    const tla_stream ahead = {{next, bytes ? next + bytes : 0}, {{0, 0}, {0, 0}}, next, 0};
    if (team.engine) *(tla_stream *)team.engine = ahead;
}

TLA_INLINE void tla_aim_further(tla_team team, size_t next, size_t bytes) {
    tla_stream *ahead = (tla_stream *)team.engine;
    tla_span_ahead *last = !ahead->now.end ? &ahead->now : ahead->then + (ahead->then[0].end != 0);
    *last = TLA_MAKE(tla_span_ahead){next, next + bytes};
}

// Asks for a few more lines of a stream, if there is one. A processor drops requests that come faster, so call it
// between short steps.
TLA_INLINE void tla_read_ahead(void *stream) {
    enum { tla_lines = 16, tla_line = 64 };
    tla_stream *ahead = (tla_stream *)stream;
    if (!ahead || !ahead->now.end) return;
    TLA_UNROLL
    for (size_t i = 0; i < tla_lines; i++) TLA_PREFETCH_FAR(ahead->now.next + i * tla_line);
    ahead->now.next += (size_t)tla_lines * tla_line;
    if (ahead->now.next < ahead->now.end) return;
    ahead->now = ahead->then[0];
    ahead->then[0] = ahead->then[1];
    ahead->then[1].end = 0;
}

// For work that is bound by memory and keeps its own pace: how far beyond each read to ask, if not `usual` bytes.
TLA_INLINE size_t tla_distance_ahead(tla_team team, tla_long usual) {
    const tla_stream *ahead = (const tla_stream *)team.engine;
    return ahead && ahead->distance ? ahead->distance : (size_t)usual;
}

#endif
