// How operands enter a CPU's cache: before a routine needs them, and transposed if they are column-major. None of this
// changes a result.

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
    tla_long arrived = ahead->aimed_at == (size_t)m.data ? span : 0;
    if (ahead->now.end == (size_t)(m.data + span))
        arrived = (tla_long)((ahead->now.next - (size_t)m.data) / sizeof(tla_entry));
    for (tla_long i = arrived; i < span; i += 64 / (int)sizeof(tla_entry))
        (void)*(volatile TLA_GLOBAL tla_real *)(m.data + i);
    tla_aim(team, (size_t)m.data + (size_t)next * sizeof(tla_entry), (size_t)span * sizeof(tla_entry));
}

// An operand that was transposed is here already.
TLA_INLINE void tla_preload(tla_team team, const tla_task *task, int arg) {
    if (!(task->job->transposed >> arg & 1))
        tla_preload_matrix(team, tla_as_stored(task, arg), task->job->layouts[arg].batch_stride);
}

// Has the next matrix of one more operand follow.
TLA_INLINE void tla_preload_next(tla_team team, const tla_task *task, int arg) {
    const tla_layout *layout = &task->job->layouts[arg];
    const tla_long bytes = (tla_long)layout->rows * layout->cols * (int)sizeof(tla_entry);
    if (task->job->parts == 1 && layout->batch_stride * (int)sizeof(tla_entry) == bytes && bytes <= TLA_PRELOAD_BYTES)
        tla_aim_further(team, (size_t)tla_argument(task, arg).data + (size_t)bytes, (size_t)bytes);
}

// The next matrices of a product's three operands.
TLA_INLINE void tla_preload_all(tla_team team, const tla_task *task, int first, int second, int third) {
    tla_aim(team, 0, 0);
    tla_preload_next(team, task, first);
    tla_preload_next(team, task, second);
    tla_preload_next(team, task, third);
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

// A team transposes column-major operands, so that the algorithms see only rows. A square result is transposed
// where it lies, and any other operand in the slot's part of TLA_STAGING.

TLA_INLINE void tla_store_square(tla_matrix to, int row, int col, const tla_vector *square) {
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) tla_store(tla_at(to, row + i, col), square[i]);
}

// Fills the square of `to` at (row, col). In place, it fills the mirror image too.
TLA_INLINE void tla_transpose_square(tla_matrix from, tla_matrix to, int row, int col) {
    tla_vector square[TLA_WIDTH], mirror[TLA_WIDTH];
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) {
        TLA_PREFETCH_FAR(tla_at(from, col + i, row + 2 * TLA_LINE));
        TLA_PREFETCH_FAR(tla_at(to, row + 2 * TLA_LINE + i, col));
    }
    TLA(load_transposed)(tla_at(from, col, row), from.stride, square);
    if (from.data == to.data) {
        TLA(load_transposed)(tla_at(from, row, col), from.stride, mirror);
        tla_store_square(to, col, row, mirror);
    }
    tla_store_square(to, row, col, square);
}

TLA_INLINE void tla_transpose_entry(tla_matrix from, tla_matrix to, int row, int col) {
    const tla_entry x = *tla_at(from, col, row);
    if (from.data == to.data) *tla_at(to, col, row) = *tla_at(from, row, col);
    *tla_at(to, row, col) = x;
}

// `to` becomes the transpose of `from`. The two are the same square or do not overlap.
TLA_FUNCTION void tla_transpose(tla_matrix from, tla_matrix to) {
    const bool in_place = from.data == to.data;
    const int rows = to.rows - to.rows % TLA_WIDTH, cols = to.cols - to.cols % TLA_WIDTH;
    const int height = tla_max(TLA_LINE, TLA_WIDTH);  // a complex vector may take two lines
    for (int left = 0; left < cols; left += TLA_TRANSPOSED_BLOCK)
        for (int top = in_place ? left : 0; top < rows; top += height)
            for (int col = left; col < tla_min(left + TLA_TRANSPOSED_BLOCK, cols); col += TLA_WIDTH)
                for (int row = top; row < tla_min(top + height, rows); row += TLA_WIDTH)
                    if (!in_place || col <= row) tla_transpose_square(from, to, row, col);
    for (int row = rows; row < to.rows; row++)
        for (int col = 0; col < (in_place ? row : to.cols); col++) tla_transpose_entry(from, to, row, col);
    for (int col = cols; col < to.cols && !in_place; col++)
        for (int row = 0; row < rows; row++) tla_transpose_entry(from, to, row, col);
}

// Copies some rows from one operand to another, if one is row-major and the other column-major.
TLA_INLINE bool tla_copy_transposing(const tla_task *task, int from, int to, tla_range rows) {
    const tla_layout *source = &task->job->layouts[from], *target = &task->job->layouts[to];
    const tla_matrix stored_from = tla_as_stored(task, from), stored_to = tla_as_stored(task, to);
    if (source->col_stride != 1 && source->row_stride == 1 && target->col_stride == 1)
        tla_transpose(TLA(columns_of)(stored_from, rows.from, rows.to), TLA(rows_of)(stored_to, rows.from, rows.to));
    else if (target->col_stride != 1 && target->row_stride == 1 && source->col_stride == 1)
        tla_transpose(TLA(rows_of)(stored_from, rows.from, rows.to), TLA(columns_of)(stored_to, rows.from, rows.to));
    else
        return false;
    return true;
}

// Only the builds that need it pay for compiling all this.
#ifndef TLA_ENTRY
#define TLA_TRANSPOSES 1
#elif !defined(TLA_TRANSPOSES)
#define TLA_TRANSPOSES 0
#endif

// The job as the entries see it.
typedef tla_job tla_transposed_job;

// Lanes take either order.
TLA_INLINE bool tla_must_transpose(const tla_task *task, int at_once) {
    return TLA_TRANSPOSES && at_once == 1 && task->job->transposed;
}

// Puts the transposed operands in place of the caller's.
TLA_FUNCTION void tla_transpose_job(tla_task *task, tla_transposed_job *own_job) {
    *own_job = *task->job;
    for (int arg = 0; own_job->transposed >> arg; arg++) {
        if (!(own_job->transposed >> arg & 1)) continue;
        tla_layout *layout = &own_job->layouts[arg];
        const bool in_place = own_job->places[arg] == TLA_WHERE_IT_LIES;
        layout->row_stride = in_place ? layout->col_stride : layout->cols;
        layout->col_stride = 1;
        if (in_place) continue;
        layout->offset = tla_offset_of(task, TLA_STAGING, task->group) + own_job->places[arg];
        layout->batch_stride = 0;
        task->buffers[arg] = task->buffers[TLA_STAGING];
    }
    task->job = own_job;
}

// The task as the entries see it. `own_job` must last as long as that.
TLA_INLINE tla_task tla_start_transposing(const tla_task *task, int at_once, tla_transposed_job *own_job) {
    tla_task transposed = *task;
    if (tla_must_transpose(task, at_once)) tla_transpose_job(&transposed, own_job);
    return transposed;
}

TLA_FUNCTION void tla_transpose_matrices(tla_team team, const tla_task *task, const tla_task *transposed, bool back) {
    const unsigned operands = back ? task->job->transposed_back : task->job->transposed_in;
    bool preloads = !back;  // only the first input, which is the largest
    for (int arg = 0; operands >> arg; arg++) {
        if (!(operands >> arg & 1)) continue;
        const tla_matrix given = tla_as_stored_at(task, arg, transposed->item), used = tla_argument(transposed, arg);
        if (preloads) tla_preload_matrix(team, given, task->job->layouts[arg].batch_stride);
        preloads = false;
        tla_transpose(back ? used : given, back ? given : used);
    }
}

// Transposes the inputs of the matrix that `transposed` has reached or, going back, its outputs.
TLA_INLINE void tla_transpose_operands(tla_team team, const tla_task *task, int at_once, const tla_task *transposed,
                                       bool back) {
    if (tla_must_transpose(task, at_once)) tla_transpose_matrices(team, task, transposed, back);
}
