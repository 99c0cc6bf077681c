// Moves matrices for ../ragged.h, one after another, while those of the next step arrive.

TLA_INLINE tla_matrix tla_stored_in(TLA_GLOBAL void *memory, tla_long offset, tla_layout layout) {
    TLA_GLOBAL tla_entry *data = (TLA_GLOBAL tla_entry *)memory + offset;
    return layout.col_stride == 1 ? TLA(strided_view)(data, layout.rows, layout.cols, layout.row_stride)
                                  : TLA(strided_view)(data, layout.cols, layout.rows, layout.col_stride);
}

// The last vector overlaps the one before, because a store of part of one is slow on some cores.
TLA_INLINE void tla_copy_entries(const TLA_GLOBAL tla_entry *from, TLA_GLOBAL tla_entry *to, tla_long count,
                                 size_t coming) {
    TLA_ROLLED
    for (tla_long i = 0; i < count - TLA_WIDTH; i += TLA_WIDTH) {
        TLA_PREFETCH_FAR(coming + (size_t)i * sizeof(tla_entry));
        TLA(store_raw)(to + i, TLA(load_raw)(from + i));
    }
    TLA(store_raw)(to + count - TLA_WIDTH, TLA(load_raw)(from + count - TLA_WIDTH));
}

// For matrices that are dense already, as small ones mostly are.
TLA_INLINE void tla_move_dense(const tla_move *move, const tla_placement *p, const int element) {
    const tla_long entries = p->seen.batch_stride, end = move->cursor.assignment->end, count = move->cursor.count;
    const size_t bytes = (size_t)tla_bytes_of(element);
    for (tla_long i = move->cursor.first, staged = move->start; i < move->cursor.first + count;
         i++, staged += entries) {
        const tla_long given = tla_given_offset(move->placement, move->list, i);
        const tla_long next = tla_given_offset(move->placement, move->list, i + count < end ? i + count : i);
        const size_t coming = (size_t)move->given + (size_t)next * bytes;
        TLA_PREFETCH_FAR(coming + (size_t)(entries - 1) * bytes);
        if (element || entries < TLA_WIDTH) {
            TLA_ROLLED
            for (tla_long j = 0; j < entries; j++) tla_move_element(move, element, given + j, staged + j);
        } else {
            TLA_GLOBAL tla_entry *own = (TLA_GLOBAL tla_entry *)move->given + given;
            TLA_GLOBAL tla_entry *copy = (TLA_GLOBAL tla_entry *)move->staged + staged;
            tla_copy_entries(move->back ? copy : own, move->back ? own : copy, entries, coming);
        }
    }
}

TLA_INLINE void tla_move_strided(tla_team team, const tla_move *move, const tla_placement *p, tla_long given,
                                 tla_long staged) {
    const int element = tla_element_of(p->way);
    const bool has_vectors = tla_max(p->seen.rows, p->seen.cols) >= TLA_WIDTH;
    if (element || !has_vectors || p->seen.cols == 1 || (p->given.col_stride != 1 && p->given.row_stride != 1)) {
        for (int col = 0; col < p->seen.cols; col++) {
            TLA_ROLLED
            for (int row = 0; row < p->seen.rows; row++)
                tla_move_element(move, element, given + row * p->given.row_stride + col * p->given.col_stride,
                                 staged + row * p->seen.row_stride + col * p->seen.col_stride);
        }
        return;
    }
    const tla_matrix own = tla_stored_in(move->given, given, p->given),
                     copy = tla_stored_in(move->staged, staged, p->seen);
    if ((p->given.col_stride == 1) == (p->seen.col_stride == 1))
        TLA(copy)(team, move->back ? copy : own, move->back ? own : copy);
    else
        tla_transpose(move->back ? copy : own, move->back ? own : copy);
}

TLA_INLINE void tla_move_matrices(tla_team team, const tla_move *move) {
    const tla_placement p = *move->placement;
    if (p.given.row_stride != p.seen.row_stride || p.given.col_stride != p.seen.col_stride)
        for (int i = 0; i < move->cursor.count; i++)
            tla_move_strided(team, move, &p, tla_given_offset(move->placement, move->list, move->cursor.first + i),
                             move->start + i * p.seen.batch_stride);
    else if (p.way & TLA_OF_INTEGERS)
        tla_move_dense(move, &p, TLA_OF_INTEGERS);
    else if (tla_element_of(p.way))
        tla_move_dense(move, &p, TLA_OF_REALS);
    else
        tla_move_dense(move, &p, 0);
}

// The processor cannot guess where the next matrix starts, but follows it from there.
TLA_INLINE void tla_expect(const TLA_GLOBAL char *memory, const TLA_GLOBAL tla_placement *p, tla_long offset) {
    enum { tla_head = 1024, tla_line = 64 };
    const tla_long bytes = tla_bytes_of(tla_element_of(p->way));
    const tla_long end = (tla_long)p->seen.rows * p->seen.cols * bytes;
    for (tla_long i = 0; i < end && i < tla_head; i += tla_line) TLA_PREFETCH_FAR(memory + offset * bytes + i);
}
