// A CPU's team turns column-major operands as they enter its cache, so that the algorithms see only rows. A square
// result is turned where it lies, and any other operand in the slot's part of TLA_STAGING.

TLA_INLINE void tla_store_square(tla_matrix to, int row, int col, const tla_vector *square) {
    TLA_UNROLL
    for (int i = 0; i < TLA_WIDTH; i++) tla_store(tla_at(to, row + i, col), square[i]);
}

// Fills the square of `to` at (row, col). In place, it fills the mirror image too.
TLA_INLINE void tla_turn_square(tla_matrix from, tla_matrix to, int row, int col) {
    tla_vector square[TLA_WIDTH], mirror[TLA_WIDTH];
    TLA(load_transposed)(tla_at(from, col, row), from.stride, square);
    if (from.data == to.data) {
        TLA(load_transposed)(tla_at(from, row, col), from.stride, mirror);
        tla_store_square(to, col, row, mirror);
    }
    tla_store_square(to, row, col, square);
}

TLA_INLINE void tla_turn_entry(tla_matrix from, tla_matrix to, int row, int col) {
    const tla_entry x = *tla_at(from, col, row);
    if (from.data == to.data) *tla_at(to, col, row) = *tla_at(from, row, col);
    *tla_at(to, row, col) = x;
}

// `to` becomes the transpose of `from`. The two are the same square or do not overlap.
TLA_FUNCTION void tla_transpose(tla_matrix from, tla_matrix to) {
    const bool in_place = from.data == to.data;
    const int rows = to.rows - to.rows % TLA_WIDTH, cols = to.cols - to.cols % TLA_WIDTH;
    for (int left = 0; left < cols; left += TLA_TRANSPOSED_BLOCK)
        for (int top = in_place ? left : 0; top < rows; top += TLA_LINE)
            for (int col = left; col < tla_min(left + TLA_TRANSPOSED_BLOCK, cols); col += TLA_WIDTH)
                for (int row = top; row < tla_min(top + TLA_LINE, rows); row += TLA_WIDTH)
                    if (!in_place || col <= row) tla_turn_square(from, to, row, col);
    for (int row = rows; row < to.rows; row++)
        for (int col = 0; col < (in_place ? row : to.cols); col++) tla_turn_entry(from, to, row, col);
    for (int col = cols; col < to.cols && !in_place; col++)
        for (int row = 0; row < rows; row++) tla_turn_entry(from, to, row, col);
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
#define TLA_TURNS 1
#elif !defined(TLA_TURNS)
#define TLA_TURNS 0
#endif

// The job as the entries see it.
typedef tla_job tla_turner;

// Lanes take either order.
TLA_INLINE bool tla_turns(const tla_task *task, int at_once) { return TLA_TURNS && at_once == 1 && task->job->turned; }

// Puts the turned operands in place of the caller's.
TLA_FUNCTION void tla_turn_job(tla_task *task, tla_turner *turner) {
    *turner = *task->job;
    for (int arg = 0; turner->turned >> arg; arg++) {
        if (!(turner->turned >> arg & 1)) continue;
        tla_layout *layout = &turner->layouts[arg];
        const bool in_place = turner->places[arg] == TLA_WHERE_IT_LIES;
        layout->row_stride = in_place ? layout->col_stride : layout->cols;
        layout->col_stride = 1;
        if (in_place) continue;
        layout->offset = tla_offset_of(task, TLA_STAGING, task->group) + turner->places[arg];
        layout->batch_stride = 0;
        task->buffers[arg] = task->buffers[TLA_STAGING];
    }
    task->job = turner;
}

// The task as the entries see it. `turner` must last as long as that.
TLA_INLINE tla_task tla_start_turning(const tla_task *task, int at_once, tla_turner *turner) {
    tla_task turned = *task;
    if (tla_turns(task, at_once)) tla_turn_job(&turned, turner);
    return turned;
}

TLA_FUNCTION void tla_turn_matrices(tla_team team, const tla_task *task, const tla_task *turned, bool back) {
    const unsigned operands = back ? task->job->turned_back : task->job->turned_in;
    for (int arg = 0; operands >> arg; arg++) {
        if (!(operands >> arg & 1)) continue;
        const tla_matrix given = tla_as_stored_at(task, arg, turned->item), used = tla_argument(turned, arg);
        if (!back && tla_span((int)operands) == 1 << arg)  // the first, which is the largest
            tla_preload_matrix(team, given, task->job->layouts[arg].batch_stride);
        tla_transpose(back ? used : given, back ? given : used);
    }
}

// Turns the inputs of the matrix that `turned` has reached or, going back, its outputs.
TLA_INLINE void tla_turn_operands(tla_team team, const tla_task *task, int at_once, const tla_task *turned, bool back) {
    if (tla_turns(task, at_once)) tla_turn_matrices(team, task, turned, back);
}
