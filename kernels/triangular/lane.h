// One-thread triangular solves, TX = B. The triangle is n x n, and the right-hand sides are n x k. Row by row, from the
// top of a lower triangle or the bottom of an upper one: x_i = (b_i - sum of t_ij x_j over the solved rows j) / t_ii.

// Solves TX = B in place, where T is a triangle of t in the given form.
TLA_LANE_FUNCTION void TLA_V(substitute_lanes)(int n, int k, const tla_vector *t, int form, tla_vector *x) {
    const bool transposed = (form & TLA_TRANSPOSED) != 0, backwards = tla_is_upper(form);
    const int down = transposed ? 1 : n, across = transposed ? n : 1;
    const int start = backwards ? n - 1 : 0, direction = backwards ? -1 : 1;
    TLA_UNROLL_SMALL
    for (int done = 0; done < n; done++) {
        const int i = start + direction * done;
        const int first = TLA_V(goes_by_blocks)(n + k) ? done - done % TLA_BLOCK_ROWS : 0;
        if (first > 0 && first == done) {  // a block of rows takes the terms of all before it
            const TLA_V(grid) rows = {t + i * down + start * across, direction * down, direction * across};
            const TLA_V(grid) before = {x + start * k, direction * k, 1};
            TLA_V(subtract_products)(x + i * k, direction * k, tla_min(TLA_BLOCK_ROWS, n - done), k, &rows, &before,
                                     done);
        }
        const int from = start + direction * first;
        const TLA_V(run) solved = {x + from * k, direction * k},
                         row = {t + i * down + from * across, direction * across};
        TLA_V(subtract_dots)(x + i * k, 1, k, solved, 1, row, done - first, form & TLA_UNIT ? 0 : t + i * n + i);
    }
}

// Solves with the triangle in the form `first` and then, unless that is 0, in the form `second`.
TLA_INLINE void TLA_V(solve_lanes)(int n, int k, const tla_vector *t, int first, int second, tla_mask failed,
                                   const tla_vector *b, tla_vector *x) {
    TLA_V(copy_entries)(n * k, b, x);
    TLA_V(substitute_lanes)(n, k, t, first, x);
    if (second) TLA_V(substitute_lanes)(n, k, t, second, x);
    TLA_V(zero_where)(failed, n * k, x);
}

TLA_INLINE void TLA_V(lane_lower_solve)(int n, int k, const tla_vector *l, const tla_vector *y, tla_vector *z,
                                        tla_mask *info) {
    *info = TLA_V(first_bad_divisor)(n, l);
    TLA_V(solve_lanes)(n, k, l, TLA_LOWER, 0, *info != 0, y, z);
}

TLA_INLINE void TLA_V(lane_upper_solve)(int n, int k, const tla_vector *u, const tla_vector *y, tla_vector *z,
                                        tla_mask *info) {
    *info = TLA_V(first_bad_divisor)(n, u);
    TLA_V(solve_lanes)(n, k, u, TLA_UPPER, 0, *info != 0, y, z);
}

// The gradient of a solve's matrix: C -= WX' within the triangle `form`, if any. W and X are n x k.
TLA_LANE_FUNCTION void TLA_V(subtract_outer_lanes)(int n, int k, const tla_vector *w, const tla_vector *x, int form,
                                                   tla_vector *c) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const tla_range own = tla_range_of(form, i, n);
        const TLA_V(run) rows_of_x = {x + own.from * k, 1}, row = {w + i * k, 1};
        TLA_V(subtract_dots)(c + (i * n + own.from), 1, own.to - own.from, rows_of_x, k, row, k, 0);
    }
}
