// The SVD of a square matrix by one-sided Jacobi, for one thread and in the order of jacobi.h. It starts with the
// rotation that makes two columns orthogonal, which a team shares.
//
// A column is kept as x times a scale of its own, a power of two. So its squares stay in range however the matrix is
// graded, and a small column loses nothing beside a large one.

// The power of two that takes a column with a largest entry near 1 to its x, where the matrix had so many rows.
TLA_INLINE tla_real TLA_V(jacobi_lift)(int rows) {
    return TLA_P(power_of_two)(12 - (32 - TLA_LEADING_ZEROS(rows | 1)) / 2);
}

// An x that has shrunk further than this is rounding noise many times over, and counts as zero.
TLA_INLINE tla_mask TLA_V(is_alive)(tla_reals squares) {
    return squares > tla_rsplat(TLA_P(power_of_two)(24 - 2 * tla_min(2 * TLA_FRACTION_BITS, TLA_BIAS / 4)));
}

// small / large, for powers of two; 0 below the normal numbers.
TLA_INLINE tla_reals TLA_V(ratio_of_scales)(tla_reals small, tla_reals large) {
    const tla_bits bits = TLA_V(as_bits)(small) - TLA_V(as_bits)(large) + TLA_V(as_bits)(tla_rsplat(1));
    return TLA_V(from_bits)(TLA_V(larger)(bits, TLA_V(splat_bits)(0)));
}

// The same, but still a scale.
TLA_INLINE tla_reals TLA_V(relative_scale)(tla_reals small, tla_reals large) {
    return TLA_RV(outweigh)(TLA_V(ratio_of_scales)(small, large), TLA_V(least_normal)());
}

TLA_INLINE tla_reals TLA_V(squared)(tla_vector x) { return TLA_V(real_part)(tla_vmul(tla_vconj(x), x)); }

// Whether a lane took part in a rotation shows in the signs of its zeros, so the results get positive ones.
TLA_INLINE tla_vector TLA_V(positive_zero)(tla_vector x) { return tla_vadd(x, tla_splat(0)); }

// The products of two x's.
typedef struct {
    tla_reals pp, qq;
    tla_vector pq;
} TLA_V(gram);

TLA_INLINE void TLA_V(add_to_gram)(TLA_V(gram) *g, tla_vector p, tla_vector q) {
    g->pp = TLA_V(add_squared)(p, g->pp);
    g->pq = TLA_V(inner_fma)(p, q, g->pq);
    g->qq = TLA_V(add_squared)(q, g->qq);
}

// 1 over the cosine that rounding alone can leave between columns of n entries.
TLA_INLINE tla_real TLA_V(strictness)(int n) { return 1 / tla_rfma(tla_sqrt((tla_real)n), TLA_EPSILON, TLA_EPSILON); }

TLA_INLINE tla_mask TLA_V(are_oblique)(TLA_V(gram) g, tla_real strictness) {
    const tla_vector overlap = tla_vscaled(tla_rsplat(strictness), g.pq);
    return (TLA_V(squared)(overlap) > tla_rvmul(g.pp, g.qq)) & TLA_V(is_alive)(g.pp) & TLA_V(is_alive)(g.qq);
}

// A 2 x 2 matrix that takes (p, q) to their new values.
typedef struct {
    tla_reals pp, qq;
    tla_vector pq, qp;
} TLA_V(mixing);

TLA_INLINE void TLA_V(mix)(TLA_V(mixing) m, tla_vector *p, tla_vector *q) {
    const tla_vector x = *p, y = *q;
    *p = TLA_V(add_scaled)(m.pp, x, tla_vmul(m.pq, y));
    *q = TLA_V(add_scaled)(m.qq, y, tla_vmul(m.qp, x));
}

typedef struct {
    TLA_V(mixing) of_x, of_v;
} TLA_V(column_rotation);

// Lanes that are not `oblique` get the identity, which changes at most the sign of a zero. The longer column takes the
// larger scale, so that no x grows without bound.
TLA_INLINE TLA_V(column_rotation)
    TLA_V(orthogonalize)(TLA_V(gram) g, tla_mask oblique, tla_reals *p_scale, tla_reals *q_scale) {
    const tla_reals zero = tla_rsplat(0), one = tla_rsplat(1), common = TLA_RV(outweigh)(*p_scale, *q_scale);
    const tla_reals p = TLA_V(ratio_of_scales)(*p_scale, common), q = TLA_V(ratio_of_scales)(*q_scale, common);
    const tla_reals p_squared = tla_rvmul(p, p), q_squared = tla_rvmul(q, q), both = tla_rvmul(p, q);
    const tla_reals excess = tla_rvfma(q_squared, g.qq, -tla_rvmul(p_squared, g.pp));
    const tla_vector twice = tla_vadd(g.pq, g.pq);
    const tla_reals opposite_squared = TLA_V(squared)(tla_vscaled(both, twice));
    const tla_reals adjacent = tla_rvabs(excess) + tla_vsqrt(tla_rvfma(excess, excess, opposite_squared));
    const tla_reals hypotenuse = tla_vsqrt(tla_rvfma(adjacent, adjacent, opposite_squared));
    const tla_mask p_is_longer = oblique & (excess < zero), q_is_longer = oblique & (excess >= zero);
    const tla_reals cosine = tla_rselect(oblique, adjacent / hypotenuse, one);
    // The sine, divided by `both`.
    const tla_vector sine = tla_select(
        oblique, TLA_V(divide_by_real)(tla_select(p_is_longer, tla_vneg(twice), twice), hypotenuse), tla_splat(0));
    const tla_vector back = tla_vneg(tla_vconj(sine));
    const tla_reals p_shrinks = tla_rselect(p_is_longer, p, one), q_shrinks = tla_rselect(q_is_longer, q, one);
    *p_scale = tla_rselect(p_is_longer, common, *p_scale);
    *q_scale = tla_rselect(q_is_longer, common, *q_scale);
    const TLA_V(column_rotation) r = {{tla_rvmul(cosine, p_shrinks), tla_rvmul(cosine, q_shrinks),
                                       tla_vscaled(tla_rvmul(q_squared, p_shrinks), back),
                                       tla_vscaled(tla_rvmul(p_squared, q_shrinks), sine)},
                                      {cosine, cosine, tla_vscaled(both, back), tla_vscaled(both, sine)}};
    return r;
}

// A column's length, which is a singular value once all are orthogonal.
TLA_INLINE tla_reals TLA_V(length_of)(tla_reals squares, tla_real lift, tla_reals scale) {
    const tla_reals length = tla_rvmul(tla_rvmul(tla_vsqrt(squares), tla_rsplat(1 / lift)), scale);
    return tla_rselect(TLA_V(is_alive)(squares), length, tla_rsplat(0));
}

// 1 or -1, for an entry of R's diagonal. That is real.
TLA_INLINE tla_reals TLA_V(sign_of)(tla_vector x) { return TLA_RV(sign)(TLA_V(real_part)(x)); }

// Each of the n columns lies in a run of 2n entries: its x, and then its column of V if `height` reaches that far.
typedef struct {
    int n, height;
    tla_vector *columns;
    tla_reals *scales;
} TLA_V(lane_columns);

TLA_INLINE TLA_V(gram) TLA_V(gram_of_columns)(TLA_V(lane_columns) c, int p, int q) {
    const tla_vector *x = c.columns + p * 2 * c.n, *y = c.columns + q * 2 * c.n;
    TLA_V(gram) g = {tla_rsplat(0), tla_rsplat(0), tla_splat(0)};
    TLA_UNROLL_SHAPED
    for (int i = 0; i < c.n; i++) TLA_V(add_to_gram)(&g, x[i], y[i]);
    return g;
}

TLA_INLINE void TLA_V(mix_runs)(TLA_V(mixing) m, int count, tla_vector *x, tla_vector *y) {
    TLA_UNROLL_SHAPED
    for (int i = 0; i < count; i++) TLA_V(mix)(m, x + i, y + i);
}

TLA_INLINE void TLA_V(mix_columns)(const TLA_V(lane_columns) *c, int p, int q, const TLA_V(column_rotation) *r) {
    const int n = c->n;
    const bool with_v = c->height > n;
    tla_vector *x = c->columns + p * 2 * n, *y = c->columns + q * 2 * n;
    TLA_V(mix_runs)(r->of_x, n, x, y);
    if (with_v) TLA_V(mix_runs)(r->of_v, n, x + n, y + n);
}

// From this n, a CPU finds the sums and the rotations of several pairs together, so that their long chains overlap.
#define TLA_GROUPS_FROM 6
#define TLA_PAIRS_TOGETHER 4  // an even number

TLA_INLINE void TLA_V(grams_of_two_pairs)(int n, const tla_vector *x, const tla_vector *y, const tla_vector *next_x,
                                          const tla_vector *next_y, TLA_V(gram) *g) {
    TLA_V(gram) first = {tla_rsplat(0), tla_rsplat(0), tla_splat(0)}, second = first;
    for (int i = 0; i < n; i++) {
        TLA_V(add_to_gram)(&first, x[i], y[i]);
        TLA_V(add_to_gram)(&second, next_x[i], next_y[i]);
    }
    g[0] = first;
    g[1] = second;
}

// Returns the lanes where anything was rotated, as do the rest.
TLA_INLINE tla_mask TLA_V(rotate_pairs_lanes)(TLA_V(lane_columns) c, const int *p, const int *q, int count,
                                              tla_real strictness) {
    TLA_V(gram) g[TLA_PAIRS_TOGETHER];
    tla_mask oblique[TLA_PAIRS_TOGETHER], rotated = tla_splat_int(0);
    for (int k = 0; k < count; k += 2) {
        const int next = tla_min(k + 1, count - 1), pitch = 2 * c.n;
        TLA_V(grams_of_two_pairs)(c.n, c.columns + p[k] * pitch, c.columns + q[k] * pitch, c.columns + p[next] * pitch,
                                  c.columns + q[next] * pitch, g + k);
    }
    for (int k = 0; k < count; k++) rotated |= oblique[k] = TLA_V(are_oblique)(g[k], strictness);
    if (!TLA_V(any)(rotated)) return rotated;
    TLA_V(column_rotation) r[TLA_PAIRS_TOGETHER];
    for (int k = 0; k < count; k++) r[k] = TLA_V(orthogonalize)(g[k], oblique[k], c.scales + p[k], c.scales + q[k]);
    for (int k = 0; k < count; k++)
        if (TLA_V(any)(oblique[k])) TLA_V(mix_columns)(&c, p[k], q[k], r + k);
    return rotated;
}

// A step has the pairs p < q whose sum it is, modulo n. They share no column, so their order is free.
TLA_INLINE tla_mask TLA_V(rotate_in_groups)(TLA_V(lane_columns) c, int step, tla_real strictness) {
    const int sum = step < c.n ? step : 0, low_pairs = (sum + 1) / 2, pairs = low_pairs + (c.n - 1 - sum) / 2;
    tla_mask rotated = tla_splat_int(0);
    for (int done = 0; done < pairs; done += TLA_PAIRS_TOGETHER) {
        const int count = tla_min(pairs - done, TLA_PAIRS_TOGETHER);
        int p[TLA_PAIRS_TOGETHER], q[TLA_PAIRS_TOGETHER];
        for (int k = 0, i = done; k < count; k++, i++) {
            p[k] = i < low_pairs ? i : i - low_pairs + sum + 1;
            q[k] = (i < low_pairs ? sum : sum + c.n) - p[k];
        }
        rotated |= TLA_V(rotate_pairs_lanes)(c, p, q, count, strictness);
    }
    return rotated;
}

TLA_INLINE tla_mask TLA_V(rotate_in_turn)(TLA_V(lane_columns) c, int step, tla_real strictness) {
    tla_mask rotated = tla_splat_int(0);
    TLA_UNROLL_SHAPED
    for (int p = 0; p < c.n; p++) {
        const int q = p <= step ? step - p : step + c.n - p;
        if (p >= q || q >= c.n) continue;
        const TLA_V(gram) g = TLA_V(gram_of_columns)(c, p, q);
        const tla_mask oblique = TLA_V(are_oblique)(g, strictness);
        rotated |= oblique;
        if (!TLA_V(any)(oblique)) continue;
        const TLA_V(column_rotation) r = TLA_V(orthogonalize)(g, oblique, c.scales + p, c.scales + q);
        TLA_V(mix_columns)(&c, p, q, &r);
    }
    return rotated;
}

TLA_INLINE tla_mask TLA_V(sweep_columns_lanes)(TLA_V(lane_columns) c) {
    const tla_real strictness = TLA_V(strictness)(c.n);
    tla_mask rotated = tla_splat_int(0);
    TLA_UNROLL_SHAPED
    for (int step = 1; step <= c.n; step++)
        rotated |= TLA_LANES_IN_MEMORY && c.n >= TLA_GROUPS_FROM ? TLA_V(rotate_in_groups)(c, step, strictness)
                                                                 : TLA_V(rotate_in_turn)(c, step, strictness);
    return rotated;
}

// Puts the lengths in s, and sorts them and their columns: stably, the longest first.
TLA_INLINE void TLA_V(rank_columns_lanes)(TLA_V(lane_columns) c, tla_real lift, tla_reals *s) {
    TLA_UNROLL_SHAPED
    for (int j = 0; j < c.n; j++) {
        tla_vector *x = c.columns + j * 2 * c.n;
        tla_reals squares = tla_rsplat(0);
        TLA_UNROLL_SMALL
        for (int i = 0; i < c.n; i++) squares = TLA_V(add_squared)(x[i], squares);
        s[j] = TLA_V(length_of)(squares, lift, c.scales[j]);
        TLA_V(zero_where)(TLA_V(is_alive)(squares) == 0, c.n, x);
        TLA_UNROLL_SHAPED
        for (int done = 0; done < j; done++) {
            const int at = j - done;
            const tla_mask ascending = s[at - 1] < s[at];
            if (!TLA_V(any)(ascending)) continue;
            TLA_RV(swap_where)(ascending, s + at - 1, s + at);
            TLA_UNROLL_SHAPED
            for (int i = 0; i < 2 * c.n; i++)
                if (i < c.height)
                    TLA_V(swap_where)(ascending, c.columns + ((at - 1) * 2 * c.n + i), c.columns + (at * 2 * c.n + i));
        }
    }
}

// Writes a square of the columns' entries, from `first` on, in row-major order.
TLA_INLINE void TLA_V(deliver_columns_lanes)(TLA_V(lane_columns) c, int first, tla_vector *to) {
    TLA_UNROLL_SHAPED
    for (int j = 0; j < c.n; j++) {
        TLA_UNROLL_SHAPED
        for (int i = 0; i < c.n; i++) to[i * c.n + j] = TLA_V(positive_zero)(c.columns[j * 2 * c.n + first + i]);
    }
}

// U from the sorted columns in w, which it overwrites.
TLA_INLINE void TLA_V(left_basis_lanes)(int n, tla_vector *w, tla_vector *tau, tla_vector *u) {
    TLA_V(factor_lanes)(n, n, 0, w, tau, 0);
    TLA_V(form_q_lanes)(n, n, n, w, tau, u);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < n; j++) TLA_V(scale_entries)(u + j, n, n, TLA_V(sign_of)(w[j * n + j]));
}

// T diag(scales) = U diag(s) V', where T is t or its upper triangle, of a matrix that had so many rows. u and v may be
// null. Returns the lanes that did not converge.
// NOLINTNEXTLINE(readability-non-const-parameter): the scales change through c
TLA_INLINE tla_mask TLA_V(jacobi_svd_lanes)(int n, int rows, const tla_vector *t, tla_reals *scales, tla_reals *s,
                                            tla_vector *u, tla_vector *v, tla_vector *work) {
    const TLA_V(lane_columns) c = {n, v ? 2 * n : n, TLA_V(carve_lanes)(&work, 2 * n * n), scales};
    const tla_real lift = TLA_V(jacobi_lift)(rows);
    TLA_UNROLL_SHAPED
    for (int j = 0; j < n; j++) {
        TLA_UNROLL_SHAPED
        for (int i = 0; i < n; i++) {
            c.columns[j * 2 * n + i] = i > j && rows > n ? tla_splat(0) : tla_vscaled(tla_rsplat(lift), t[i * n + j]);
            c.columns[j * 2 * n + n + i] = TLA_V(from_real)(tla_rsplat(i == j ? 1 : 0));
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
    TLA_V(left_basis_lanes)(n, w, tau, u);
    return rotating;
}
