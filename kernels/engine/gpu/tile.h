// The GPU's register tile: a work-item's entries of C, which is in TLA_SPACE. C is read field by field, because
// NVIDIA's OpenCL compiler copies a whole struct from a pointer byte by byte.

// Loads the entries that start at (row, col), or zeros where the product does not start from them.
TLA_INLINE void TLA(tile_load)(const TLA_LOCAL tla_matrix *c, int row, int col, int how,
                               tla_entry sums[][TLA_TILE_VECTORS]) {
    const int rows = (how & TLA_MODE_BITS) == TLA_SET ? 0 : c->rows;
    const TLA_SPACE tla_entry *entries = c->data + (row * c->stride + col);
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++, entries += c->stride) {
        const tla_range range = tla_range_of(how, row + i - col, row + i < rows ? c->cols - col : 0);
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++) {
            const int offset = j * TLA_PATCH_ACROSS;
            sums[i][j] = offset >= range.from && offset < range.to ? entries[offset] : 0;
        }
    }
}

TLA_INLINE void TLA(tile_store)(const TLA_LOCAL tla_matrix *c, int row, int col, int how,
                                tla_entry sums[][TLA_TILE_VECTORS]) {
    TLA_SPACE tla_entry *entries = c->data + (row * c->stride + col);
    TLA_UNROLL
    for (int i = 0; i < TLA_TILE_ROWS; i++, entries += c->stride) {
        const tla_range range = tla_range_of(how, row + i - col, row + i < c->rows ? c->cols - col : 0);
        TLA_UNROLL
        for (int j = 0; j < TLA_TILE_VECTORS; j++) {
            const int offset = j * TLA_PATCH_ACROSS;
            if (offset >= range.from && offset < range.to) entries[offset] = sums[i][j];
        }
    }
}

#if TLA_IN_LOCAL

// Adds `terms` staged terms to the first `vectors` columns of the sums. a and b are the work-item's first lines.
TLA_INLINE void TLA_P(tile_add)(const TLA_LOCAL tla_entry *a, const TLA_LOCAL tla_entry *b, const int terms,
                                const int vectors, const bool commuted, tla_entry sums[][TLA_TILE_VECTORS]) {
    TLA_UNROLL
    for (int k = 0; k < terms; k++) {
        TLA_UNROLL
        for (int j = 0; j < vectors; j++) {
            TLA_UNROLL
            for (int i = 0; i < TLA_TILE_ROWS; i++)
                sums[i][j] = TLA_P(ordered_fma)(a[i * TLA_LINE_PITCH + k], b[j * TLA_PATCH_ACROSS * TLA_LINE_PITCH + k],
                                                sums[i][j], commuted);
        }
    }
}

TLA_INLINE void TLA_P(add_terms_singly)(const TLA_LOCAL tla_entry *a, const TLA_LOCAL tla_entry *end,
                                        const TLA_LOCAL tla_entry *b, const bool commuted,
                                        tla_entry sums[][TLA_TILE_VECTORS]) {
    TLA_ROLLED
    for (; a < end; a++, b++) TLA_P(tile_add)(a, b, 1, TLA_TILE_VECTORS, commuted, sums);
}

// The same for any number of terms, in a patch of which C has `cols` columns.
TLA_INLINE void TLA_P(tile_terms)(const TLA_LOCAL tla_entry *a, const TLA_LOCAL tla_entry *b, int terms, int cols,
                                  tla_entry sums[][TLA_TILE_VECTORS]) {
    enum { tla_run = 4 / TLA_PARTS };
    const TLA_LOCAL tla_entry *runs_end = a + (terms - terms % tla_run), *end = a + terms;
    if (cols > 2 * TLA_PATCH_ACROSS) {
        TLA_ROLLED
        for (; a < runs_end; a += tla_run, b += tla_run) TLA_P(tile_add)(a, b, tla_run, TLA_TILE_VECTORS, false, sums);
    } else {
        TLA_ROLLED
        for (; a < runs_end; a += tla_run, b += tla_run) TLA_P(tile_add)(a, b, tla_run, 2, false, sums);
    }
    TLA_P(add_terms_singly)(a, end, b, false, sums);
}

#endif
