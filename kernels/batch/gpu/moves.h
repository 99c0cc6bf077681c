// Moves matrices for ../ragged.h. Neighbouring work-items take neighbouring entries of the staging area, across the
// matrices.

TLA_INLINE void tla_move_matrices(tla_team team, const tla_move *move) {
    const tla_placement p = *move->placement;
    const bool by_columns = p.seen.col_stride != 1;
    const int length = by_columns ? p.seen.rows : p.seen.cols, lines = by_columns ? p.seen.cols : p.seen.rows;
    const tla_long along = by_columns ? p.given.row_stride : p.given.col_stride;
    const tla_long across = by_columns ? p.given.col_stride : p.given.row_stride;
    const tla_spread s = tla_spread_over(team, length, 1);
    for (int line = s.row; line < move->cursor.count * lines; line += s.row_step) {
        const int matrix = line / lines;
        const tla_long given = tla_given_offset(move->placement, move->list, move->cursor.first + matrix) +
                               (line - matrix * lines) * across;
        for (int i = s.col; i < length; i += s.col_step)
            tla_move_element(move, tla_element_of(p.way), given + i * along, move->start + (tla_long)line * length + i);
    }
}

TLA_INLINE void tla_expect(const TLA_GLOBAL char *memory, const TLA_GLOBAL tla_placement *p, tla_long offset) {
    (void)memory, (void)p, (void)offset;
}
