// One-thread triangular solves, TX = B. The triangle is n x n, and the right-hand sides are n x k. Row by row, from the
// top of a lower triangle or the bottom of an upper one: x_i = (b_i - sum of t_ij x_j over the solved rows j) / t_ii.
//
// In every form of substitution t_ij is the first factor of its term, since complex products round in their order.

// Only Cholesky's factorisation has it otherwise. It substitutes with a triangle of this form.
#define TLA_FACTORING (TLA_CONJUGATED | TLA_COMMUTED | TLA_REAL_DIAGONAL)

// Whether substitution and Cholesky go by blocks. Complex dots have twice the arithmetic for each load, and need none.
TLA_INLINE bool TLA_V(solves_by_blocks)(int side) { return TLA_IS_REAL && TLA_V(goes_by_blocks)(side); }

// Solves TX = B in place, where T is a triangle of t in the given form.
TLA_LANE_FUNCTION void TLA_V(substitute_lanes)(int n, int k, const tla_vector *t, int form, tla_vector *x) {
    const bool transposed = (form & TLA_TRANSPOSED) != 0, backwards = tla_is_upper(form);
    const int down = transposed ? 1 : n, across = transposed ? n : 1;
    const int start = backwards ? n - 1 : 0, direction = backwards ? -1 : 1;
    TLA_UNROLL_SMALL
    for (int done = 0; done < n; done++) {
        const int i = start + direction * done;
        const int first = TLA_V(solves_by_blocks)(n + k) ? done - done % TLA_BLOCK_ROWS : 0;
        if (first > 0 && first == done) {  // a block of rows takes the terms of all before it
            const TLA_V(grid) rows = {t + i * down + start * across, direction * down, direction * across};
            const TLA_V(grid) before = {x + start * k, direction * k, 1};
            TLA_V(subtract_products)(x + i * k, direction * k, tla_min(TLA_BLOCK_ROWS, n - done), k, &rows, &before,
                                     done);
        }
        const int from = start + direction * first;
        const TLA_V(run) solved = {x + from * k, direction * k},
                         row = {t + i * down + from * across, direction * across};
        const tla_vector *diagonal = form & TLA_UNIT ? 0 : t + i * n + i;
        if (form & TLA_CONJUGATED)  // which keeps the test out of the loops
            TLA_V(subtract_formed_dots)(x + i * k, 1, k, solved, 1, row, done - first, diagonal,
                                        TLA_COMMUTED | TLA_CONJUGATED);
        else
            TLA_V(subtract_formed_dots)(x + i * k, 1, k, solved, 1, row, done - first, diagonal, TLA_COMMUTED);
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

// An entry of C - WX' with one term. If C is `mirrored`, the factor of its row is X's and that of its column is W's.
TLA_INLINE tla_vector TLA_V(less_outer_term)(tla_vector c, tla_vector of_row, tla_vector of_col, bool mirrored) {
    return mirrored ? tla_vfnma(of_col, tla_vconj(of_row), c) : tla_vfnma(of_row, tla_vconj(of_col), c);
}

// The gradient of a solve's matrix: C -= WX' within the triangle `form`, if any. W and X are n x k, and zero in the
// lanes that have `failed`. Those keep their C: real terms of -0 change nothing, but no complex term is -0 in both
// parts.
TLA_LANE_FUNCTION void TLA_V(subtract_outer_lanes)(int n, int k, const tla_vector *w, const tla_vector *x, int form,
                                                   tla_mask failed, tla_vector *c) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const tla_range own = tla_range_of(form, i, n);
        const TLA_V(run) row = {w + i * k, 1};
#if TLA_IS_REAL
        const TLA_V(run) rows_of_x = {x + own.from * k, 1};
        TLA_V(subtract_dots)(c + (i * n + own.from), 1, own.to - own.from, rows_of_x, k, row, k, 0);
        (void)failed;
#else
        TLA_UNROLL_SMALL
        for (int j = own.from; j < own.to; j++) {
            tla_vector sum = c[i * n + j];
            TLA_V(subtract_formed_dots)(&sum, 1, 1, row, 0, TLA_MAKE(TLA_V(run)){x + j * k, 1}, k, 0, TLA_CONJUGATED);
            c[i * n + j] = tla_select(failed, c[i * n + j], sum);
        }
#endif
    }
}
