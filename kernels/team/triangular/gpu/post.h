// Brings a square block of a triangle into local memory, where it is *posted*: by columns, TLA_POSTED_PITCH apart.

// For the work-item that takes the block's stored column `col`, so that the loads coalesce. It writes that column's
// `width` entries, a constant, with zeros beyond the block and its triangle.
TLA_INLINE void TLA(post_column)(const tla_operand *t, int col, const int width, TLA_LOCAL tla_real *posted) {
    const int unit = (t->form & TLA_UNIT) != 0, rows = col < t->cols ? t->rows : 0;
    const int from = t->form & TLA_LOWER ? col + unit : 0,
              to = t->form & TLA_UPPER ? tla_min(rows, col + 1 - unit) : rows;
    const TLA_SPACE tla_real *entry = t->data + col * t->direction;
    tla_real column[TLA_SOLVE_LEAF];
    TLA_UNROLL
    for (int i = 0; i < width; i++, entry += t->stride) column[i] = i >= from && i < to ? *entry : 0;
    if (t->form & TLA_TRANSPOSED) {
        TLA_LOCAL tla_real *row = posted + col;
        TLA_UNROLL
        for (int i = 0; i < width; i++) row[i * TLA_POSTED_PITCH(width)] = column[i];
    } else {
        TLA_P(post_row)(posted + col * TLA_POSTED_PITCH(width), column, 0, width);
    }
}

// Moves the first `count` of `width` entries, `step` apart, between memory and one work-item's registers.
TLA_INLINE void TLA(load_strided)(const TLA_SPACE tla_real *entry, tla_long step, int count, const int width,
                                  tla_real *to) {
    TLA_UNROLL
    for (int i = 0; i < width; i++, entry += step) to[i] = i < count ? *entry : 0;
}

TLA_INLINE void TLA(store_strided)(const tla_real *from, int count, const int width, TLA_SPACE tla_real *entry,
                                   tla_long step) {
    TLA_UNROLL
    for (int i = 0; i < width; i++, entry += step)
        if (i < count) *entry = from[i];
}
