// Row j of the substitutions with a band's factor. Every form has all terms within the factor's widths.

// Solves for unknown j, and takes it out of the next `width` rows in this direction, 1 or -1. `form` tells how the
// triangle t is read.
TLA_INLINE void TLA_CELL(substitute_row)(tla_team team, const TLA_CELL(band_system) *s, TLA_CELL(cells) t,
                                         const int form, int j, int width, const int direction) {
    enum { tla_many = 12 };  // rows that repay vectors, whose loads wait for the stores of the row before
    const int rows = tla_min(width, direction > 0 ? s->n - 1 - j : j);
    const TLA_CELL(cells) solved = TLA_CELL(cells_from)(s->w, j, 0);
    const TLA_CELL(cells) rest = {solved.data + direction * solved.down, direction * solved.down, solved.across};
    const TLA_CELL(cells) column = {TLA_CELL(cell)(t, j + direction, j), direction * t.down, 0};
    const tla_vector diagonal = *TLA_CELL(cell)(t, j, j);
    if (!TLA_COOPERATIVE && s->k == 1) {  // the unknown stays in a register
        const tla_vector x = form & TLA_UNIT ? *solved.data : TLA_V(over_diagonal)(form, *solved.data, diagonal);
        *solved.data = x;
        int i = 0;
        if (rest.down == 1 && column.down == 1 && rows >= tla_many)
            i = TLA_CELL(subtract_multiple)(rest.data, rows, x, column.data, TLA_COMMUTED | (form & TLA_CONJUGATED));
        for (; i < rows; i++)
            rest.data[i * rest.down] =
                tla_vfnma(TLA_V(read_as)(form, column.data[i * column.down]), x, rest.data[i * rest.down]);
        return;
    }
    const int divided = form & TLA_UNIT ? 0 : s->k;
    const int done = solved.across == 1 ? TLA_CELL(divide_vectors)(solved.data, divided, form, diagonal) : 0;
    for (int col = done + tla_rank(team); col < divided; col += tla_size(team))
        solved.data[col * solved.across] = TLA_V(over_diagonal)(form, solved.data[col * solved.across], diagonal);
    tla_sync();
    TLA_CELL(subtract_outer_cells)(team, rest, rows, s->k, column, solved, form & TLA_CONJUGATED);
    tla_sync();
}

// Applies swap j to the unknowns, and returns the info. A caller's pivot outside the band is a failure. No sync.
TLA_INLINE tla_mask TLA_CELL(swap_unknowns)(tla_team team, const TLA_CELL(band_system) *s, int j, tla_mask info) {
    const int last = tla_min(j + s->below, s->n - 1);
    tla_mask pivot;
    if (TLA_CELL(storage_of)(s) == TLA_AS_FACTOR) {
        pivot = TLA_CELL(get_integer)(s->pivots, j);
        const tla_mask is_sound = (pivot >= j) & (pivot <= last);
        info = TLA_V(first_failure)(info, is_sound, j);
        pivot = tla_select_int(is_sound, pivot, tla_splat_int(j));
    } else {
        pivot = *TLA_CELL(own_pivot)(s, j);
    }
    TLA_CELL(swap_cells)(team, s->w, s->k, j, pivot, last);
    return info;
}

// With L' the swaps come between the rows, so a row collects its terms. A work-item keeps to its columns. No sync.
TLA_INLINE void TLA_CELL(collect_row)(tla_team team, const TLA_CELL(band_system) *s, int j) {
    const int rows = tla_min(s->below, s->n - 1 - j);
    for (int col = tla_rank(team); col < s->k; col += tla_size(team)) {
        tla_vector sum = *TLA_CELL(cell)(s->w, j, col);
        for (int done = 0; done < rows; done++) {
            const int i = j + rows - done;
            sum = TLA_V(inner_fnma)(*TLA_CELL(cell)(s->a, i, j), *TLA_CELL(cell)(s->w, i, col), sum);
        }
        *TLA_CELL(cell)(s->w, j, col) = sum;
    }
}
