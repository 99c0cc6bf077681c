// Moves matrices for ../ragged.h, one after another, while those of the next step arrive.

TLA_INLINE tla_matrix tla_stored_in(TLA_GLOBAL void *memory, tla_long offset, tla_layout layout) {
    TLA_GLOBAL tla_real *data = (TLA_GLOBAL tla_real *)memory + offset;
    return layout.col_stride == 1 ? TLA(strided_view)(data, layout.rows, layout.cols, layout.row_stride)
                                  : TLA(strided_view)(data, layout.cols, layout.rows, layout.col_stride);
}

// Copies at least a vector. The last one overlaps the one before, because a store of part of one is slow on some cores.
TLA_INLINE void tla_copy_entries(const TLA_GLOBAL tla_real *from, TLA_GLOBAL tla_real *to, tla_long count,
                                 size_t coming) {
    for (tla_long i = 0; i < count - TLA_WIDTH; i += TLA_WIDTH) {
        TLA_PREFETCH_FAR(coming + (size_t)i * sizeof(tla_real));
        tla_store(to + i, tla_load(from + i));
    }
    TLA_PREFETCH_FAR(coming + (size_t)(count - 1) * sizeof(tla_real));
    tla_store(to + count - TLA_WIDTH, tla_load(from + count - TLA_WIDTH));
}

TLA_INLINE void tla_move_matrices(tla_team team, const tla_move *move) {
    const tla_placement p = *move->placement;
    const tla_course course = move->course;
    const bool integers = (p.way & TLA_OF_INTEGERS) != 0;
    const tla_long entries = p.seen.batch_stride;
    const bool by_entries = integers || entries < TLA_WIDTH || (p.given.col_stride != 1 && p.given.row_stride != 1);
    const bool alike = p.given.row_stride == p.seen.row_stride && p.given.col_stride == p.seen.col_stride;
    for (tla_long i = course.first, room = move->start; i < course.first + course.count; i++, room += entries) {
        const tla_long given = tla_given_offset(move->placement, move->list, i);
        if (by_entries) {
            for (int col = 0; col < p.seen.cols; col++)
                for (int row = 0; row < p.seen.rows; row++)
                    tla_move_element(move, integers, given + row * p.given.row_stride + col * p.given.col_stride,
                                     room + row * p.seen.row_stride + col * p.seen.col_stride);
            continue;
        }
        const tla_matrix own = tla_stored_in(move->given, given, p.given),
                         copy = tla_stored_in(move->room, room, p.seen);
        const tla_matrix from = move->back ? copy : own, to = move->back ? own : copy;
        const tla_long next =
            tla_given_offset(move->placement, move->list, i + course.count < course.shift->end ? i + course.count : i);
        if (alike)
            tla_copy_entries(from.data, to.data, entries, (size_t)((TLA_GLOBAL tla_real *)move->given + next));
        else if ((p.given.col_stride == 1) == (p.seen.col_stride == 1))
            TLA(copy)(team, from, to);
        else
            tla_transpose(from, to);
    }
}
