// Moves an operand to local memory, a vector or a square of them at a time.

TLA_INLINE void TLA(stage_vector)(TLA_LOCAL tla_entry *to, const tla_operand *a, const TLA_SPACE tla_entry *from) {
    if (a->form & TLA_CONJUGATED)
        TLA_L(store_shuffled)(to, tla_vconj(TLA(load_shuffled)(from)));
    else
        TLA_L(store_raw)(to, TLA(load_raw)(from));
}

// Writes a to local memory, with its rows `pitch` apart and padded with zeros to whole vectors.
TLA_FUNCTION void TLA(stage)(tla_team team, TLA_LOCAL tla_entry *to, tla_long pitch, const tla_operand *from) {
    const tla_operand a = *from;
    (void)team;
    if (a.form & TLA_TRANSPOSED) {
        for (int row = 0; row < a.rows; row += TLA_WIDTH) {
            int col = 0;
            for (; a.direction > 0 && TLA(is_whole)(&a, row, col); col += TLA_WIDTH) {
                tla_vector columns[TLA_WIDTH];
                TLA(load_transposed)(a.data + (row * a.stride + col), a.stride, columns);
                TLA_UNROLL
                for (int j = 0; j < TLA_WIDTH; j++)
                    TLA_L(store)(to + ((col + j) * pitch + row), TLA(as_formed)(&a, columns[j]));
            }
            for (; col < a.cols; col += TLA_WIDTH) {
                tla_vector columns[TLA_WIDTH] = {0};
                const bool above = a.form & TLA_LOWER && col >= a.diagonal + row + TLA_WIDTH;
                if (!above) TLA(fetch_columns)(&a, row, col, columns);
                TLA_UNROLL
                for (int j = 0; j < TLA_WIDTH; j++)
                    if (col + j < a.cols)
                        TLA_L(store)(to + ((col + j) * pitch + row),
                                     above ? TLA(as_formed)(&a, tla_splat(0)) : columns[j]);
            }
        }
    } else if (TLA(is_full)(&a) && a.direction > 0) {
        for (int row = 0; row < a.rows; row++) {
            const TLA_SPACE tla_entry *source = a.data + row * a.stride;
            TLA_LOCAL tla_entry *target = to + row * pitch;
            int col = 0;
            for (; col + TLA_WIDTH <= a.cols; col += TLA_WIDTH) TLA(stage_vector)(target + col, &a, source + col);
            if (col < a.cols)
                TLA_L(store)(target + col, TLA(as_formed)(&a, tla_load_lanes(source + col, 0, a.cols - col)));
        }
    } else {
        for (int row = 0; row < a.rows; row++)
            for (int col = 0; col < a.cols; col += TLA_WIDTH)
                TLA_L(store)(to + (row * pitch + col), TLA(fetch)(&a, row, col));
    }
}

// Packs the right operand of a product as the register tile reads it: in strips of TLA_TILE_COLS columns.

// Most strips are full, and whole or transposed. Those go without stage's tests. Columns past the last repeat it.
TLA_INLINE void TLA(pack_plain_strip)(TLA_LOCAL tla_entry *to, const tla_operand *b, int terms, int cols) {
    if (b->form & TLA_TRANSPOSED) {
        for (int next = 0; next < terms; next += TLA_WIDTH) {
            const int k = tla_min(next, terms - TLA_WIDTH);  // the last square may overlap the one before
            TLA_UNROLL
            for (int col = 0; col < TLA_TILE_COLS; col += TLA_WIDTH) {
                if (col >= cols) break;
                tla_vector rows[TLA_WIDTH];
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++)
                    rows[i] = TLA(load_raw)(b->data + (tla_min(col + i, cols - 1) * b->stride + k));
                TLA_V(transpose_from_raw)(rows);
                TLA_UNROLL
                for (int i = 0; i < TLA_WIDTH; i++)
                    TLA_L(store)(to + ((k + i) * TLA_TILE_COLS + col), TLA(as_formed)(b, rows[i]));
            }
        }
    } else {
        for (int k = 0; k < terms; k++) {
            TLA_UNROLL
            for (int col = 0; col < TLA_TILE_COLS; col += TLA_WIDTH)
                TLA(stage_vector)(to + (k * TLA_TILE_COLS + col), b, b->data + (k * b->stride + col));
        }
    }
}

TLA_FUNCTION void TLA(pack_strips)(tla_team team, TLA_LOCAL tla_entry *to, const tla_operand *from) {
    const tla_operand b = *from;
    const int terms = TLA(height)(&b), cols = TLA(breadth)(&b);
    const bool transposed = (b.form & TLA_TRANSPOSED) != 0;
    const bool is_plain = TLA(is_full)(&b) && b.direction > 0 && (!transposed || terms >= TLA_WIDTH);
    // A wide B is packed a few rows at a time, so that memory is read nearly in order.
    const int at_once = transposed || cols <= 2 * TLA_TILE_COLS ? terms : 16;
    for (int i = 0; i < terms; i += at_once)
        for (int j = 0; j < cols; j += TLA_TILE_COLS) {
            const int height = tla_min(at_once, terms - i);
            TLA_LOCAL tla_entry *target = to + (j * terms + i * TLA_TILE_COLS);
            if (is_plain && (transposed || j + TLA_TILE_COLS <= cols)) {
                tla_operand strip = b;
                strip.data += i * TLA(row_step)(&b) + j * TLA(term_step)(&b);
                TLA(pack_plain_strip)(target, &strip, height, cols - j);
            } else {
                const tla_operand strip = tla_part(b, i, j, height, tla_min(TLA_TILE_COLS, cols - j));
                TLA(stage)(team, target, TLA_TILE_COLS, &strip);
            }
        }
}

// The CPU's fill: row by row, in whole vectors as far as it can.

TLA_FUNCTION void TLA(fill)(tla_team team, tla_matrix m, int form, tla_entry value) {
    (void)team;
    for (int row = 0; row < m.rows; row++) {
        const tla_range range = tla_range_of(form, row, m.cols);
        const int from = tla_max(range.from, 0);
        TLA_SPACE tla_entry *entries = tla_at(m, row, 0);
        if (range.to - from < TLA_WIDTH) {
            if (from < range.to) tla_store_lanes(entries + from, 0, range.to - from, tla_splat(value));
            continue;
        }
        // The first vector overlaps the second, so that none is stored in part.
        tla_store(entries + from, tla_splat(value));
        for (int col = from + (range.to - from - 1) % TLA_WIDTH + 1; col < range.to; col += TLA_WIDTH)
            tla_store(entries + col, tla_splat(value));
    }
}
