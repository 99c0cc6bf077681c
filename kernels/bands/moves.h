// Moves some rows between a system's operands and its cells. None of these syncs.

TLA_INLINE void TLA_CELL(clear_lines)(tla_team team, const TLA_CELL(band_system) *s, tla_range lines) {
    const tla_long step = s->by_columns ? s->a.down : s->a.across, count = (tla_long)(lines.to - lines.from) * s->pitch;
    TLA_SPACE tla_vector *cells = TLA_CELL(cell)(s->a, lines.from, lines.from) - s->left * step;
    for (tla_long i = TLA_CELL(clear_vectors)(cells, count) + tla_rank(team); i < count; i += tla_size(team))
        cells[i * step] = tla_splat(0);
}

// Loads the diagonals that run through all of these lines, if they make a matrix that can be transposed. Returns their
// distances below the main one.
TLA_INLINE tla_range TLA_CELL(load_whole_diagonals)(const TLA_CELL(band_system) *s, tla_range lines) {
    const TLA_CELL(strided) bands = s->matrix.main;
    const int lowest = tla_min(s->below, s->by_columns ? s->n - lines.to : lines.from);
    const tla_range whole = {tla_max(-s->above, lines.to - s->n), lowest + 1}, none = {0, 0};
    const int row = lines.from, col = s->by_columns ? row : row - lowest;  // of the first cell
    if (TLA_CELL(storage_of)(s) != TLA_AS_BANDS || bands.across != 1 || lines.from == lines.to) return none;
    const bool has_loaded = TLA_CELL(transpose_squares)(
        TLA_CELL(banded_from)(&s->matrix, row, col).data, s->by_columns ? bands.down : 1 - bands.down,
        whole.to - whole.from, lines.to - lines.from, TLA_CELL(cell)(s->a, row, col), s->pitch);
    return has_loaded ? whole : none;
}

// Only the entries of A are read, and so no corner of its storage.
TLA_INLINE void TLA_CELL(load_diagonals)(tla_team team, const TLA_CELL(band_system) *s, tla_range lines) {
    const tla_range loaded = TLA_CELL(load_whole_diagonals)(s, lines);
    for (int d = TLA_CELL(storage_of)(s) == TLA_AS_FACTOR ? -s->upper : -s->above; d <= s->below; d++) {
        const int shift = s->by_columns ? d : 0;  // from a line to the row where the diagonal crosses it
        const int first = tla_max(lines.from + shift, d), end = tla_min(lines.to + shift, s->n + tla_min(d, 0));
        if (first < end && (d < loaded.from || d >= loaded.to))
            TLA_CELL(read_run)(team, TLA_CELL(banded_from)(&s->matrix, first, first - d), end - first,
                               TLA_CELL(cell)(s->a, first, first - d), s->a.down + s->a.across);
    }
}

// A work-item takes the same entries of a diagonal block's row as of its mirror image.
TLA_INLINE void TLA_CELL(load_blocks)(tla_team team, const TLA_CELL(band_system) *s, tla_range rows) {
    const int p = s->matrix.top;
    for (int i = rows.from; i < rows.to; i++) {
        const int start = i - i % p;
        const TLA_CELL(strided) block = TLA_CELL(strided_from)(s->matrix.main, start, 0);
        const TLA_CELL(cells) own = TLA_CELL(cells_from)(s->a, i, start);
        if (start > 0) TLA_CELL(read_run)
        (team, TLA_CELL(strided_from)(s->matrix.below, i - p, 0), p, TLA_CELL(cell)(own, 0, -p), own.across);
        TLA_CELL(read_run)(team, TLA_CELL(strided_from)(block, i - start, 0), i - start + 1, own.data, own.across);
        for (int col = tla_rank(team); col < i - start; col += tla_size(team))
            own.data[col * own.across] =
                TLA_V(symmetric_part)(own.data[col * own.across], TLA_CELL(get)(block, col, i - start));
    }
}

// Some rows of B or X and their cells, as `count` runs of the same length.
typedef struct {
    TLA_CELL(strided) given;
    TLA_CELL(cells) own;
    int count, length;
} TLA_CELL(side_runs);

// Dense rows are one run. Otherwise few right-hand sides go by columns, and many by rows.
TLA_INLINE TLA_CELL(side_runs)
    TLA_CELL(runs_of_sides)(const TLA_CELL(band_system) *s, TLA_CELL(strided) m, tla_range rows) {
    enum { tla_few = 8, tla_longest = 1 << 30 };
    const int height = rows.to - rows.from;
    TLA_CELL(side_runs) r = {TLA_CELL(strided_from)(m, rows.from, 0), TLA_CELL(cells_from)(s->w, rows.from, 0), height,
                             s->k};
    const bool is_dense = m.down == s->k * m.across && s->w.down == s->k * s->w.across;
    if (is_dense && (tla_long)height * s->k <= tla_longest) {
        r.count = 1, r.length = height * s->k;
    } else if (s->k < tla_few) {
        r.given = TLA_CELL(transposed_strided)(r.given), r.own = TLA_CELL(transposed_cells)(r.own);
        r.count = s->k, r.length = height;
    }
    return r;
}

TLA_INLINE void TLA_CELL(load_sides)(tla_team team, const TLA_CELL(band_system) *s, tla_range rows) {
    const TLA_CELL(side_runs) r = TLA_CELL(runs_of_sides)(s, s->b, rows);
    for (int i = 0; i < r.count && r.length > 0; i++)
        TLA_CELL(read_run)(team, TLA_CELL(strided_from)(r.given, i, 0), r.length, TLA_CELL(cell)(r.own, i, 0),
                           r.own.across);
}

TLA_INLINE void TLA_CELL(store_unknowns)(tla_team team, const TLA_CELL(band_system) *s, tla_range rows,
                                         tla_mask failed) {
    const TLA_CELL(side_runs) r = TLA_CELL(runs_of_sides)(s, s->x, rows);
    for (int i = 0; i < r.count && r.length > 0; i++)
        TLA_CELL(write_run)(team, TLA_CELL(cell)(r.own, i, 0), r.own.across, r.length, failed,
                            TLA_CELL(strided_from)(r.given, i, 0));
}

// These columns of the bands, with zeros in the corners, and their pivots.
TLA_INLINE void TLA_CELL(store_factor)(tla_team team, const TLA_CELL(band_system) *s, tla_range cols, tla_mask failed) {
    for (int d = -s->kept.top; d <= s->stated_below; d++) {
        const TLA_CELL(strided) band = TLA_CELL(strided_from)(s->kept.main, s->kept.top + d, 0);
        const int first = tla_clamp(-d, cols.from, cols.to), end = tla_clamp(s->n - tla_max(d, 0), first, cols.to);
        if (first < end) TLA_CELL(write_run)
        (team, TLA_CELL(cell)(s->a, first + d, first), s->a.down + s->a.across, end - first, failed,
         TLA_CELL(strided_from)(band, 0, first));
        for (int j = cols.from + tla_rank(team); j < cols.to && end - first < cols.to - cols.from; j += tla_size(team))
            if (j < first || j >= end) TLA_CELL(put)(band, 0, j, tla_splat(0));
    }
    for (int j = cols.from + tla_rank(team); j < cols.to && !(s->how & TLA_DEFINITE); j += tla_size(team))
        TLA_CELL(put_integer)(s->pivots, j, tla_select_int(failed, tla_splat_int(j), *TLA_CELL(own_pivot)(s, j)));
}
