// Brings operands into a CPU's cache before a routine needs them. None of this changes a result.

typedef tla_stream tla_preloader;

// `preloader` must last as long as the team.
TLA_INLINE void tla_start_preloading(tla_team *team, tla_preloader *preloader) {
    team->engine = preloader;
    tla_aim(*team, 0, 0);
}

// Reads a small matrix in address order, which is several times faster than a routine's first touches down its
// columns. The next one then arrives while the routine computes.
TLA_FUNCTION void tla_preload_matrix(tla_team team, tla_matrix m, tla_long next) {
    const tla_long span = (m.rows - 1) * m.stride + m.cols;
    if (m.stride != m.cols || span > TLA_PRELOAD_BYTES / (int)sizeof(tla_entry)) return;
    const tla_stream *ahead = (const tla_stream *)team.engine;
    const bool begun = ahead->end == (size_t)(m.data + span);
    const tla_long arrived = begun ? (tla_long)((ahead->next - (size_t)m.data) / sizeof(tla_entry)) : 0;
    for (tla_long i = arrived; i < span; i += 64 / (int)sizeof(tla_entry))
        (void)((volatile TLA_GLOBAL tla_entry *)m.data)[i];
    tla_aim(team, (size_t)m.data + (size_t)next * sizeof(tla_entry), (size_t)span * sizeof(tla_entry));
}

// An operand that was turned is here already.
TLA_INLINE void tla_preload(tla_team team, const tla_task *task, int arg) {
    if (!(task->job->turned >> arg & 1))
        tla_preload_matrix(team, tla_as_stored(task, arg), task->job->layouts[arg].batch_stride);
}

// The same for the factor of a solve with k right-hand sides. With one, each entry that is read calls up its like in
// the next factor, if the cache holds both. Local memory is half of that.
TLA_INLINE void tla_preload_factor(tla_team team, const tla_task *task, int arg, int k) {
    const tla_layout *layout = &task->job->layouts[arg];
    const size_t bytes = (size_t)layout->rows * (size_t)layout->cols * sizeof(tla_entry);
    if (k > 1)
        tla_preload(team, task, arg);
    else if (bytes <= TLA_PRELOAD_BYTES && bytes <= TLA_TEAM_LOCAL_BYTES)
        ((tla_stream *)team.engine)->distance = (size_t)layout->batch_stride * sizeof(tla_entry);
}

// Has the next lanes' matrices arrive while these are factored.
TLA_INLINE void tla_preload_lanes(tla_team team, const tla_task *task, int arg) {
    const size_t bytes = (size_t)task->job->layouts[arg].batch_stride * sizeof(tla_entry) * TLA_WIDTH;
    tla_aim(team, (size_t)tla_argument(task, arg).data + bytes, bytes);
}
