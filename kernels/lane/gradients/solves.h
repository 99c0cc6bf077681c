// The gradients of solves and of Cholesky's factor for one thread, in the order of team/gradients/gradients.h.

// C -= WX' within the triangle `form`, if any. W and X are n x k.
TLA_LANE_FUNCTION void TLA_V(subtract_outer_lanes)(int n, int k, const tla_vector *w, const tla_vector *x, int form,
                                                   tla_vector *c) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const tla_range own = tla_range_of(form, i, n);
        const TLA_V(run) rows_of_x = {x + own.from * k, 1}, row = {w + i * k, 1};
        TLA_V(subtract_dots)(c + (i * n + own.from), 1, own.to - own.from, rows_of_x, k, row, k, 0);
    }
}

// Y = L'X, for X and Y of n x k. With TLA_LOWER for `form`, both are triangles.
TLA_INLINE void TLA_V(times_factor_lanes)(int n, int k, const tla_vector *l, const tla_vector *x, int form,
                                          tla_vector *y) {
    // The terms with the zeros of L' leave +0, or a NaN. Those of each row continue those of the row above.
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const int above = i > 0 ? tla_range_of(form, i - 1, k).to : 0;
        TLA_UNROLL_SMALL
        for (int j = 0; j < tla_range_of(form, i, k).to; j++)
            y[i * k + j] = j < above ? tla_vfma(tla_splat(0), x[(i - 1) * k + j], y[(i - 1) * k + j]) : tla_splat(0);
    }
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        tla_vector negated[TLA_LANE_MAX_N];
        TLA_UNROLL_SMALL
        for (int below = 0; below < n - i; below++) negated[below] = -l[(i + below) * n + i];
        const TLA_V(run) columns_of_x = {x + i * k, k}, column = {negated, 1};
        TLA_V(subtract_dots)(y + i * k, 1, tla_range_of(form, i, k).to, columns_of_x, 1, column, n - i, 0);
    }
}

// The strict triangle `form` of m becomes the mirror image of the other.
TLA_INLINE void TLA_V(mirror_lanes)(int n, int form, tla_vector *m) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        const tla_range own = tla_range_of(form | TLA_UNIT, i, n);
        TLA_UNROLL_SMALL
        for (int j = own.from; j < own.to; j++) m[i * n + j] = m[j * n + i];
    }
}

// The lower triangle of s becomes that of L^-T M L^-1.
TLA_INLINE void TLA_V(factor_gradient_lanes)(int n, const tla_vector *l, const tla_vector *dl, tla_vector *s) {
    TLA_V(times_factor_lanes)(n, n, l, dl, TLA_LOWER, s);
    TLA_V(mirror_lanes)(n, TLA_UPPER, s);
    TLA_V(substitute_lanes)(n, n, l, TLA_LOWER | TLA_TRANSPOSED, s);
    TLA_V(mirror_lanes)(n, TLA_LOWER, s);
    TLA_UNROLL_SMALL
    for (int done = 0; done < n; done++) {
        const int i = n - 1 - done;
        const TLA_V(run) solved = {s + (n - 1) * n, -n}, column = {l + ((n - 1) * n + i), -n};
        TLA_V(subtract_dots)(s + i * n, 1, i + 1, solved, 1, column, done, l + (i * n + i));
    }
}

// dA += S / 2, from S's lower triangle. If only A's lower triangle was read, it gets the upper one's share.
TLA_INLINE void TLA_V(add_half_lanes)(int n, const tla_vector *s, bool symmetrized, tla_mask failed, tla_vector *da) {
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) {
        TLA_UNROLL_SMALL
        for (int j = 0; j <= i; j++) {
            const tla_vector share = tla_splat(symmetrized || j == i ? TLA_LITERAL(0.5) : 1);
            TLA_V(add_unless)(failed, share, s[i * n + j], da + (i * n + j));
            if (symmetrized && j < i) TLA_V(add_unless)(failed, share, s[i * n + j], da + (j * n + i));
        }
    }
}
