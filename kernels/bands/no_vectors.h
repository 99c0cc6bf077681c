// Where a vector of the device is a single cell, what cpu.h does in vectors is left to the callers' own loops.

TLA_INLINE int TLA_CELL(subtract_multiple)(const TLA_SPACE tla_vector *row, int count, tla_vector l,
                                           const TLA_SPACE tla_vector *u, int how) {
    return (void)row, (void)count, (void)l, (void)u, (void)how, 0;
}

TLA_INLINE int TLA_CELL(divide_vectors)(const TLA_SPACE tla_vector *row, int count, int form, tla_vector diagonal) {
    return (void)row, (void)count, (void)form, (void)diagonal, 0;
}

TLA_INLINE int TLA_CELL(copy_vectors)(const TLA_SPACE tla_vector *from, const TLA_SPACE tla_vector *to, int count) {
    return (void)from, (void)to, (void)count, 0;
}

TLA_INLINE tla_long TLA_CELL(clear_vectors)(const TLA_SPACE tla_vector *cells, tla_long count) {
    return (void)cells, (void)count, 0;
}

TLA_INLINE bool TLA_CELL(transpose_squares)(const TLA_SPACE tla_entry *from, tla_long stride, int rows, int cols,
                                            const TLA_SPACE tla_vector *to, tla_long pitch) {
    return (void)from, (void)stride, (void)rows, (void)cols, (void)to, (void)pitch, false;
}
