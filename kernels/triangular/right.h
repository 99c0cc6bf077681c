// XT = B for a triangle T. This is T'X' = B' without a transposing copy, and with the bits of team.h: columns of
// X are solved from the left for an upper T and from the right for a lower one, a leaf at a time, by recursive halving.

#define TLA_RIGHT_LEAF 8

// The operand with its columns, as a product sees them, in reverse order if asked.
TLA_INLINE tla_operand TLA(right_to_left)(tla_operand a, bool asked) {
    if (!asked) return a;
    a.data += (TLA(breadth)(&a) - 1) * TLA(term_step)(&a);
    if (a.form & TLA_TRANSPOSED)
        a.stride = -a.stride;
    else
        a.direction = -a.direction;
    return a;
}

// Solves for a leaf's columns. Each work-item keeps to rows of its own.
TLA_INLINE void TLA(solve_right_leaf)(tla_team team, tla_operand t, bool backwards, tla_matrix x) {
    const int start = backwards ? x.cols - 1 : 0, direction = backwards ? -1 : 1;
    for (int done = 0; done < x.cols; done++) {
        const int col = start + direction * done;
        const TLA_SPACE tla_entry *column = t.data + col * TLA(term_step)(&t);
        for (int row = tla_rank(team); row < x.rows; row += tla_size(team)) {
            tla_entry sum = *tla_at(x, row, col);
            for (int term = 0; term < done; term++) {
                const int j = start + direction * term;
                sum = tla_fma(-TLA_P(read_as)(t.form, column[j * TLA(row_step)(&t)]), *tla_at(x, row, j), sum);
            }
            *tla_at(x, row, col) = TLA_P(over_diagonal)(t.form, sum, column[col * TLA(row_step)(&t)]);
        }
    }
    tla_sync();
}

// Solves in place, where T is a triangle of `triangle` in the given form; the rest of it is never read.
TLA_FUNCTION void TLA(substitute_right)(tla_team team, tla_matrix triangle, int form, tla_matrix x) {
    const int n = x.cols;
    const bool backwards = !tla_is_upper(form);
    const tla_operand t = tla_formed(triangle, form & TLA_ADJOINT);
    for (int first = 0; first < n; first += TLA_RIGHT_LEAF) {
        const int done = tla_min(first + TLA_RIGHT_LEAF, n), width = done - first, leaf = backwards ? n - done : first;
        TLA(solve_right_leaf)(team, tla_part(t, leaf, leaf, width, width), backwards,
                              TLA(columns_of)(x, leaf, leaf + width));
        if (done == n) break;
        // The `terms` columns from `solved` on go into the `cols` from `next` on.
        const int terms = tla_span(done), cols = tla_min(terms, n - done);
        const int solved = backwards ? n - done : done - terms, next = backwards ? solved - cols : done;
        const tla_operand unknowns = tla_plain(TLA(columns_of)(x, solved, solved + terms));
        const tla_operand weights = TLA(transposed)(tla_part(t, solved, next, terms, cols));
        TLA(product)(team, TLA(columns_of)(x, next, next + cols), TLA(right_to_left)(unknowns, backwards),
                     TLA(transposed)(TLA(right_to_left)(weights, backwards)), TLA_SUBTRACT | TLA_COMMUTED);
    }
}

// As checked_solve, from the right.
TLA_FUNCTION int TLA(checked_solve_right)(tla_team team, tla_matrix t, int form, tla_matrix y, tla_matrix z) {
    TLA(bring)(team, y, z);
    TLA(substitute_right)(team, t, form, z);
    const int bad = TLA(first_bad_diagonal)(team, t, false);
    TLA_WHEN (bad != 0) TLA(fill)(team, z, 0, 0);
    return bad;
}
