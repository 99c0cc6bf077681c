// Substitution in registers: x_j = b_j / t_jj, and then b_i -= t_ij x_j for every i that is still to come.

// Tx = b for a crew whose work-items hold a row of T and an entry of b each: those of index `place`. It returns that
// entry of x. `form` is T's, a constant; with TLA_TRANSPOSED a row is a stored column. T has n of `width` columns, a
// constant. `solved` holds `width` reals; it must be free on entry, and is free on return.
TLA_INLINE tla_real TLA_P(substitute_rows)(tla_crew crew, const tla_real *row, int place, int n, const int width,
                                           const int form, tla_real b, TLA_LOCAL tla_real *solved) {
    const bool backwards = tla_is_upper(form);
    TLA_UNROLL
    for (int step = 0; step < width; step++) {
        const int j = backwards ? width - 1 - step : step;
        if (j >= n) continue;
        const tla_real entry = row[j];  // under the `if`, the compiler would index by `place`, and keep T in memory
        if (place == j) solved[j] = form & TLA_UNIT ? b : b / entry;
        tla_crew_sync(crew);
        b = tla_fma(-entry, solved[j], b);  // where it is already solved, b is not needed again
    }
    const tla_real x = place < n ? solved[place] : 0;
    tla_crew_sync(crew);
    return x;
}

// A posted triangle is a lower one in local memory, by columns that are this far apart. The pitch keeps pairs aligned,
// and spreads a row over the banks.
#define TLA_POSTED_PITCH(width) ((width) + 2)

// Tx = b for one work-item, which holds all of b and replaces it by x. T is posted and has n of `width` columns, a
// constant multiple of TLA_BAND; the last band's entries beyond them must hold something.
TLA_INLINE void TLA_P(substitute_alone)(const TLA_LOCAL tla_real *t, int n, const int width, bool unit, tla_real *b) {
    TLA_UNROLL
    for (int first = 0; first < width; first += TLA_BAND) {
        if (first >= n) continue;
        TLA_UNROLL
        for (int j = 0; j < width; j++) {
            if (j >= first + TLA_BAND) continue;
            const TLA_LOCAL tla_real *column = t + j * TLA_POSTED_PITCH(width);
            if (j >= first && j < n && !unit) b[j] /= column[j];
            TLA_P(subtract_posted)(b, b[j], column, tla_max(first, j + 1), first + TLA_BAND);
        }
    }
}
