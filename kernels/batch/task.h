// A work-group's part of a job, and its operands as views. `arg` is an operand's number in its family's routines.h.

typedef struct {
    const tla_job *job;
    TLA_GLOBAL void *buffers[TLA_MAX_OPERANDS];  // null for an optional operand that is left out
    tla_long group;
    tla_long slot;  // the set of work-groups that this one belongs to
    tla_long item;  // the matrix, or the first of `lanes`
    int lanes, part;
} tla_task;

TLA_INLINE void tla_find_slot(tla_task *task) {
    task->slot = task->group / task->job->parts;
    task->part = (int)(task->group % task->job->parts);
}

// Moves a task on to its slot's first matrices, or to its next `at_once`. Returns whether there are any.
TLA_INLINE bool tla_advance(tla_task *task, int at_once) {
    const tla_job *job = task->job;
    const tla_long first = task->slot * job->chunk;
    const tla_long end = first + job->chunk < job->batch ? first + job->chunk : job->batch;
    task->item = task->lanes ? task->item + task->lanes : first;
    task->lanes = end - task->item < at_once ? (int)(end - task->item) : at_once;
    tla_sync();
    return task->lanes > 0;
}

TLA_INLINE bool tla_is_given(const tla_task *task, int arg) { return task->buffers[arg] != 0; }
TLA_INLINE int tla_rows_in(const tla_task *task, int arg) { return task->job->layouts[arg].rows; }
TLA_INLINE int tla_cols_in(const tla_task *task, int arg) { return task->job->layouts[arg].cols; }

// A constant, in a kernel that is built for its mode.
TLA_INLINE int tla_mode_of(const tla_task *task) {
#ifdef TLA_FIXED_MODE
    return (void)task, TLA_FIXED_MODE;
#else
    return task->job->mode;
#endif
}

// The real numbers that the call came with.
TLA_INLINE tla_real tla_scale_of(const tla_task *task) { return TLA_P(from_bits)((TLA_RP(bits))task->job->scale_bits); }
TLA_INLINE tla_real tla_second_scale_of(const tla_task *task) {
    return TLA_P(from_bits)((TLA_RP(bits))task->job->second_bits);
}

// An operand's matrix at `index`. That is task->item in a caller's array, and task->slot in a TEMPORARY one.

TLA_INLINE tla_long tla_offset_of(const tla_task *task, int arg, tla_long index) {
    return task->job->layouts[arg].offset + index * task->job->layouts[arg].batch_stride;
}

TLA_INLINE tla_matrix tla_argument_at(const tla_task *task, int arg, tla_long index) {
    const tla_layout *layout = &task->job->layouts[arg];
    if (!tla_is_given(task, arg)) return TLA(none)();
    return TLA(strided_view)((TLA_GLOBAL tla_entry *)task->buffers[arg] + tla_offset_of(task, arg, index), layout->rows,
                             layout->cols, layout->row_stride);
}

TLA_INLINE TLA_GLOBAL int *tla_integers_at(const tla_task *task, int arg, tla_long index) {
    return tla_is_given(task, arg) ? (TLA_GLOBAL int *)task->buffers[arg] + tla_offset_of(task, arg, index) : 0;
}

TLA_INLINE tla_matrix tla_argument(const tla_task *task, int arg) { return tla_argument_at(task, arg, task->item); }
// An operand that is real whatever the entries are.
TLA_INLINE tla_real_matrix tla_real_argument_at(const tla_task *task, int arg, tla_long index) {
    const tla_layout *layout = &task->job->layouts[arg];
    if (!tla_is_given(task, arg)) return TLA_R(none)();
    return TLA_R(strided_view)((TLA_GLOBAL tla_real *)task->buffers[arg] + tla_offset_of(task, arg, index),
                               layout->rows, layout->cols, layout->row_stride);
}
TLA_INLINE tla_real_matrix tla_real_argument(const tla_task *task, int arg) {
    return tla_real_argument_at(task, arg, task->item);
}

TLA_INLINE TLA_GLOBAL int *tla_integers(const tla_task *task, int arg) {
    return tla_integers_at(task, arg, task->item);
}

// An operand that may be column-major is read as the transpose of the row-major matrix that is stored.

TLA_INLINE bool tla_is_column_major(const tla_task *task, int arg) { return task->job->layouts[arg].col_stride != 1; }

TLA_INLINE tla_matrix tla_as_stored_at(const tla_task *task, int arg, tla_long index) {
    const tla_matrix m = tla_argument_at(task, arg, index);
    return tla_is_column_major(task, arg)
               ? TLA(strided_view)(m.data, m.cols, m.rows, task->job->layouts[arg].col_stride)
               : m;
}

TLA_INLINE tla_matrix tla_as_stored(const tla_task *task, int arg) { return tla_as_stored_at(task, arg, task->item); }

// A triangle's form in the stored matrix.
TLA_INLINE int tla_stored_form(const tla_task *task, int arg, int form) {
    return tla_mirrored(form, tla_is_column_major(task, arg));
}

// From one entry of a dense matrix to the next: 1, unless the batch is interleaved.
TLA_INLINE tla_long tla_entries_apart(const tla_layout *layout) {
    const bool by_columns = layout->rows > 1 && (layout->cols == 1 || layout->row_stride < layout->col_stride);
    return by_columns ? layout->row_stride : layout->col_stride;
}

// Where entry i of `count` belongs in row-major order. `step` is 1 for a row-major matrix, and else its columns.
TLA_INLINE int tla_place_of(int i, int step, int count) {
    return step == 1 || i == count - 1 ? i : i * step % (count - 1);
}

// The same for the entry after the one at `place`, without a division.
TLA_INLINE int tla_next_place(int place, int step, int count) {
    return place + step - (step > 1 && place + step >= count ? count - 1 : 0);
}
