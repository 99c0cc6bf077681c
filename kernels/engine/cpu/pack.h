// Packs the right operand of a product as the register tile reads it: in strips of TLA_TILE_COLS columns.

// Most strips are whole and dense, and those go without stage's tests.
TLA_INLINE void TLA(pack_whole_strip)(TLA_LOCAL tla_real *to, const tla_operand *b, int terms, tla_vector signs) {
    if (b->form & TLA_TRANSPOSED) {
        for (int next = 0; next < terms; next += TLA_WIDTH) {
            const int k = tla_min(next, terms - TLA_WIDTH);  // the last square may overlap the one before
            TLA_UNROLL
            for (int col = 0; col < TLA_TILE_COLS; col += TLA_WIDTH) {
                tla_vector rows[TLA_WIDTH];
                TLA(load_transposed)(b->data + (col * b->stride + k), b->stride, rows);
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++)
                    TLA_L(store)(to + ((k + i) * TLA_TILE_COLS + col), tla_vmul(signs, rows[i]));
            }
        }
    } else {
        for (int k = 0; k < terms; k++) {
            TLA_UNROLL
            for (int col = 0; col < TLA_TILE_COLS; col += TLA_WIDTH)
                TLA_L(store)(to + (k * TLA_TILE_COLS + col),
                             tla_vmul(signs, tla_load(b->data + (k * b->stride + col))));
        }
    }
}

TLA_FUNCTION void TLA(pack_strips)(tla_team team, TLA_LOCAL tla_real *to, const tla_operand *from, tla_real sign) {
    const tla_operand b = *from;
    const int terms = TLA(height)(&b), cols = TLA(breadth)(&b);
    const bool transposed = (b.form & TLA_TRANSPOSED) != 0;
    const bool is_plain = TLA(is_dense)(&b) && b.direction > 0 && (!transposed || terms >= TLA_WIDTH);
    // A wide B is packed a few rows at a time, so that memory is read nearly in order.
    const int band = transposed || cols <= 2 * TLA_TILE_COLS ? terms : 16;
    for (int i = 0; i < terms; i += band)
        for (int j = 0; j < cols; j += TLA_TILE_COLS) {
            const int height = tla_min(band, terms - i);
            TLA_LOCAL tla_real *target = to + (j * terms + i * TLA_TILE_COLS);
            if (is_plain && j + TLA_TILE_COLS <= cols) {
                tla_operand strip = b;
                strip.data += i * TLA(row_step)(&b) + j * TLA(term_step)(&b);
                TLA(pack_whole_strip)(target, &strip, height, tla_splat(sign));
            } else {
                const tla_operand strip = tla_part(b, i, j, height, tla_min(TLA_TILE_COLS, cols - j));
                TLA(stage)(team, target, TLA_TILE_COLS, &strip, sign);
            }
        }
}
