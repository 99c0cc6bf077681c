// The SVD of a square matrix by one-sided Jacobi, for one thread and in the order of team/svd/jacobi.h.

// Each of the n columns lies in a run of 2n entries: its x, and then its column of V if `height` reaches that far.
typedef struct {
    int n, height;
    tla_vector *columns, *scales;
} TLA_V(lane_columns);

// Returns the lanes where anything was rotated.
TLA_INLINE tla_mask TLA_V(rotate_columns_lanes)(TLA_V(lane_columns) c, int p, int q, tla_real strictness) {
    tla_vector *x = c.columns + p * 2 * c.n, *y = c.columns + q * 2 * c.n;
    TLA_V(gram) g = {tla_splat(0), tla_splat(0), tla_splat(0)};
    TLA_UNROLL_SHAPED
    for (int i = 0; i < c.n; i++) TLA_V(add_to_gram)(&g, x[i], y[i]);
    const tla_mask oblique = TLA_V(are_oblique)(g, strictness);
    if (!TLA_V(any)(oblique)) return oblique;
    const TLA_V(column_rotation) r = TLA_V(orthogonalize)(g, oblique, c.scales + p, c.scales + q);
    TLA_UNROLL_SHAPED
    for (int i = 0; i < c.n; i++) TLA_V(mix)(r.of_x, x + i, y + i);
    if (c.height == c.n) return oblique;
    TLA_UNROLL_SHAPED
    for (int i = c.n; i < 2 * c.n; i++) TLA_V(mix)(r.of_v, x + i, y + i);
    return oblique;
}

TLA_INLINE tla_mask TLA_V(sweep_columns_lanes)(TLA_V(lane_columns) c) {
    const tla_real strictness = TLA_V(strictness)(c.n);
    tla_mask rotated = tla_splat_int(0);
    TLA_UNROLL_SHAPED
    for (int step = 1; step <= c.n; step++) {
        TLA_UNROLL_SHAPED
        for (int p = 0; p < c.n; p++) {
            const int q = p <= step ? step - p : step + c.n - p;
            if (p < q && q < c.n) rotated |= TLA_V(rotate_columns_lanes)(c, p, q, strictness);
        }
    }
    return rotated;
}

// Puts the lengths in s, and sorts them and their columns: stably, the longest first.
TLA_INLINE void TLA_V(rank_columns_lanes)(TLA_V(lane_columns) c, tla_real lift, tla_vector *s) {
    TLA_UNROLL_SHAPED
    for (int j = 0; j < c.n; j++) {
        tla_vector *x = c.columns + j * 2 * c.n;
        const TLA_V(run) column = {x, 1};
        const tla_vector squares = TLA_V(add_dot)(tla_splat(0), column, column, c.n);
        s[j] = TLA_V(length_of)(squares, lift, c.scales[j]);
        TLA_V(zero_where)(TLA_V(is_alive)(squares) == 0, c.n, x);
        TLA_UNROLL_SHAPED
        for (int done = 0; done < j; done++) {
            const int at = j - done;
            const tla_mask ascending = s[at - 1] < s[at];
            if (!TLA_V(any)(ascending)) continue;
            TLA_V(swap_where)(ascending, s + at - 1, s + at);
            TLA_UNROLL_SHAPED
            for (int i = 0; i < 2 * c.n; i++)
                if (i < c.height)
                    TLA_V(swap_where)(ascending, c.columns + ((at - 1) * 2 * c.n + i), c.columns + (at * 2 * c.n + i));
        }
    }
}

// Writes a square of the columns' entries, from `first` on, in row-major order and with each zero positive.
TLA_INLINE void TLA_V(deliver_columns_lanes)(TLA_V(lane_columns) c, int first, tla_vector *to) {
    TLA_UNROLL_SHAPED
    for (int j = 0; j < c.n; j++) {
        TLA_UNROLL_SHAPED
        for (int i = 0; i < c.n; i++) to[i * c.n + j] = c.columns[j * 2 * c.n + first + i] + tla_splat(0);
    }
}

// T diag(scales) = U diag(s) V', where T is t or its upper triangle, of a matrix that had so many rows. u and v may be
// null. Returns the lanes that did not converge.
// NOLINTNEXTLINE(readability-non-const-parameter): the scales change through c
TLA_INLINE tla_mask TLA_V(jacobi_svd_lanes)(int n, int rows, const tla_vector *t, tla_vector *scales, tla_vector *s,
                                            tla_vector *u, tla_vector *v, tla_vector *work) {
    const TLA_V(lane_columns) c = {n, v ? 2 * n : n, TLA_V(carve_lanes)(&work, 2 * n * n), scales};
    const tla_real lift = TLA_V(jacobi_lift)(rows);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < n; j++) {
        TLA_UNROLL_SHAPED
        for (int i = 0; i < n; i++) {
            c.columns[j * 2 * n + i] = i > j && rows > n ? tla_splat(0) : tla_vmul(t[i * n + j], tla_splat(lift));
            c.columns[j * 2 * n + n + i] = tla_splat(i == j ? 1 : 0);
        }
    }
    tla_mask rotating;
    int sweeps = 0;
    do rotating = TLA_V(sweep_columns_lanes)(c);
    while (TLA_V(any)(rotating) && ++sweeps < TLA_JACOBI_SWEEPS);
    TLA_V(rank_columns_lanes)(c, lift, s);
    if (v) TLA_V(deliver_columns_lanes)(c, n, v);
    if (!u) return rotating;

    tla_vector *w = TLA_V(carve_lanes)(&work, n * n), *tau = work;
    TLA_V(deliver_columns_lanes)(c, 0, w);
    TLA_V(factor_lanes)(n, n, 0, w, tau, 0);
    TLA_V(form_q_lanes)(n, n, n, w, tau, u);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < n; j++) TLA_V(scale_entries)(u + j, n, n, TLA_V(sign_of)(w[j * n + j]));
    return rotating;
}
