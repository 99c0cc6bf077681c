// A task's operands as a system, for either kind of cell. It has `lanes` of the task's matrices, from `first` on.

TLA_INLINE TLA_CELL(strided) TLA_CELL(strided_argument)(const tla_task *task, int arg, int first, int lanes) {
    const tla_layout *layout = &task->job->layouts[arg];
    TLA_GLOBAL tla_entry *data = tla_argument_at(task, arg, task->item + first).data;
    const bool is_short = (tla_long)layout->rows * layout->cols <= 32;
    return TLA_MAKE(TLA_CELL(strided)){data,    layout->row_stride, layout->col_stride, layout->batch_stride, lanes,
                                       is_short};
}

TLA_INLINE TLA_CELL(integers) TLA_CELL(integer_argument)(const tla_task *task, int arg, int first, int lanes) {
    const tla_layout *layout = &task->job->layouts[arg];
    return TLA_MAKE(TLA_CELL(integers)){tla_integers_at(task, arg, task->item + first), layout->row_stride,
                                        layout->batch_stride, lanes};
}

// The operands from `arg` on are a matrix's parts, or their gradients.
TLA_INLINE void TLA_CELL(take_parts)(TLA_CELL(banded) *a, const tla_task *task, int arg, int first, int lanes) {
    a->main = TLA_CELL(strided_argument)(task, arg, first, lanes);
    a->below = TLA_CELL(strided_argument)(task, arg + BAND_BELOW, first, lanes);
    if (a->storage != TLA_AS_DIAGONALS) return;
    a->main = TLA_CELL(transposed_strided)(a->main);
    a->below = TLA_CELL(transposed_strided)(a->below);
    a->above = TLA_CELL(transposed_strided)(TLA_CELL(strided_argument)(task, arg + BAND_ABOVE, first, lanes));
}

TLA_INLINE TLA_CELL(band_system) TLA_CELL(system_of)(const tla_task *task, int first, int lanes) {
    const int how = task->job->mode, storage = how & TLA_STORAGE_BITS;
    const int given = storage == TLA_AS_FACTOR ? BAND_FACTOR : BAND_MAIN;
    const int rows = tla_rows_in(task, given), cols = tla_cols_in(task, given);
    int n = cols, below = rows - 1, above = 0;
    // A chain of tests of `storage` would become a switch on two bits, which Oclgrind gets wrong.
    if (how & TLA_DEFINITE) {
        if (storage == TLA_AS_BLOCKS) n = rows, below = 2 * cols - 1;
    } else if (storage == TLA_AS_DIAGONALS) {
        n = rows, below = above = 1;
    } else {
        below = task->job->r, above = rows - 1 - (storage == TLA_AS_FACTOR ? 2 * below : below);
    }

    TLA_CELL(band_system) s = TLA_CELL(new_band_system)(how, n, tla_cols_in(task, BAND_B), below, above);
    TLA_CELL(take_parts)(&s.matrix, task, BAND_MAIN, first, lanes);
    TLA_CELL(take_parts)(&s.gradient, task, BAND_D_MAIN, first, lanes);
    s.kept.main = TLA_CELL(strided_argument)(task, BAND_FACTOR, first, lanes);
    if (storage == TLA_AS_FACTOR) s.matrix.main = s.kept.main;
    s.pivots = TLA_CELL(integer_argument)(task, BAND_PIVOTS, first, lanes);
    s.b = TLA_CELL(strided_argument)(task, BAND_B, first, lanes);
    s.x = TLA_CELL(strided_argument)(task, BAND_X, first, lanes);
    s.db = TLA_CELL(strided_argument)(task, BAND_D_B, first, lanes);
    return s;
}

// The info before the first step. `slots` is the one in the slot's scratch.
TLA_INLINE tla_mask TLA_CELL(first_info)(const tla_task *task, const TLA_CELL(band_system) *s, int first, int lanes,
                                         const TLA_GLOBAL tla_mask *slots) {
    if (TLA_CELL(storage_of)(s) == TLA_AS_FACTOR)
        return TLA_CELL(get_integer)(TLA_CELL(integer_argument)(task, BAND_INFO, first, lanes), 0);
    return s->factors ? tla_splat_int(0) : *slots;
}

TLA_INLINE void TLA_CELL(leave_info)(const tla_task *task, const TLA_CELL(band_system) *s, int first, int lanes,
                                     TLA_GLOBAL tla_mask *slots, tla_mask info) {
    *slots = info;
    if (TLA_CELL(storage_of)(s) != TLA_AS_FACTOR && tla_is_given(task, BAND_INFO))
        TLA_CELL(put_integer)(TLA_CELL(integer_argument)(task, BAND_INFO, first, lanes), 0, info);
}
