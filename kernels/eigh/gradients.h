// The gradients of eigh, the SVD and polar: dA += U C V', with the coupling C of coupling.h.
//
//   1. P = U'dU, and the values' errors if some are close.
//   2. Q = V'dV.
//   3. C.
//   4. T = UC. If U is not square, T also gets (I - UU') dU diag(s)^-1.
//   5. dA += TV'. For eigh, that is one triangle and its mirror image.
//
// Each step takes any range of the r columns, so that several teams can share one. Values that are not finite are those
// of a failed forward call, and nothing is added.

// U is m x r and V is r x r: the gradient of a wide A is that of its transpose. Any of ds, du and dv may have no data.
typedef struct {
    int of;
    short invariant, transposed;  // to leave no padding, around which NVIDIA's compiler misaligns its stores
    tla_real_matrix s, ds;
    tla_matrix u, du, v, dv, da;
    TLA_SPACE tla_entry *work;
} TLA(triplets);

// NOLINTBEGIN(readability-non-const-parameter): the struct keeps `work`, to write to it
TLA_INLINE TLA(triplets) TLA(eigh_triplets)(tla_real_matrix w, tla_matrix v, tla_real_matrix dw, tla_matrix dv,
                                            tla_matrix da, TLA_SPACE tla_entry *work, bool invariant) {
    const TLA(triplets) g = {TLA_OF_EIGH, invariant, false, w, dw, v, dv, v, TLA(none)(), da, work};
    return g;
}

TLA_INLINE TLA(triplets)
    TLA(svd_triplets)(tla_real_matrix s, tla_matrix u, tla_matrix v, tla_real_matrix ds, tla_matrix du, tla_matrix dv,
                      tla_matrix da, TLA_SPACE tla_entry *work, bool invariant) {
    const TLA(triplets) tall = {TLA_OF_SVD, invariant, false, s, ds, u, du, v, dv, da, work};
    const TLA(triplets) wide = {TLA_OF_SVD, invariant, true, s, ds, v, dv, u, du, da, work};
    return u.rows < v.rows ? wide : tall;
}
// NOLINTEND(readability-non-const-parameter)

// The scratch. eigh has no Q, and its last product goes where P was. Until step 4 a value's column of T starts
// with the two reals of its errors, and in that step a row of Q holds the divisors.
typedef struct {
    tla_matrix t, p, c, q;
} TLA(couplings);

TLA_INLINE TLA(couplings) TLA(couplings_of)(const TLA(triplets) *g) {
    const int r = g->s.rows, of_q = g->of == TLA_OF_EIGH ? 0 : r;
    TLA_SPACE tla_entry *work = g->work;
    const tla_matrix t = TLA(carve)(&work, g->u.rows, r), p = TLA(carve)(&work, r, r), c = TLA(carve)(&work, r, r);
    const TLA(couplings) scratch = {t, p, c, TLA(view)(work, of_q, r)};
    return scratch;
}

TLA_INLINE TLA_SPACE tla_real *TLA(blur_of)(TLA(couplings) x, int j) { return (TLA_SPACE tla_real *)tla_at(x.t, 0, j); }
TLA_INLINE TLA_SPACE tla_real *TLA(noise_of)(TLA(couplings) x, int j) {
    return TLA(blur_of)(x, j) + (TLA_IS_REAL ? x.t.stride : 1);
}
TLA_INLINE TLA_SPACE tla_real *TLA(divisors)(TLA(couplings) x) { return TLA(reals_over)(x.q).data; }

TLA_INLINE bool TLA(overhangs)(const TLA(triplets) *g) { return g->u.rows > g->s.rows && g->du.data; }

TLA_INLINE bool TLA(needs_judging)(const TLA(triplets) *g, TLA_P(resolution) resolution) {
    const int r = g->s.rows;
    bool crowded = g->u.rows * TLA_PARTS > 1 &&
                   TLA_P(is_nearly_singular)(resolution, *TLA_R(at)(g->s, 0, 0), *TLA_R(at)(g->s, r - 1, 0));
    for (int i = 1; i < r; i++)
        crowded |= TLA_P(is_crowded)(resolution, *TLA_R(at)(g->s, i - 1, 0), *TLA_R(at)(g->s, i, 0));
    return crowded && (g->du.data || g->dv.data);
}

TLA_INLINE TLA_P(outline)
    TLA(outline_of)(TLA_P(resolution) resolution, tla_real_matrix s, tla_matrix x, tla_matrix dx, int j) {
    TLA_P(outline) outline = {0, 0, 0, 0};
    TLA_ROLLED
    for (int i = 0; i < x.rows; i++)
        TLA_P(add_component)(&outline, i, *tla_at(x, i, j), dx.data ? *tla_at(dx, i, j) : 0);
    TLA_ROLLED
    for (int k = 0; k < s.rows; k++)
        TLA_P(add_reach)(&outline, resolution, *TLA_R(at)(s, k, 0), *tla_at(x, outline.row, k));
    return outline;
}

// The errors of these values. No sync.
TLA_FUNCTION void TLA(find_errors)(tla_team team, const TLA(triplets) *g, TLA_P(resolution) resolution, tla_range own) {
    const TLA(couplings) x = TLA(couplings_of)(g);
    for (int j = own.from + tla_rank(team); j < own.to; j += tla_size(team)) {
        const TLA_P(outline) u = TLA(outline_of)(resolution, g->s, g->u, g->du, j);
        const TLA_P(outline) v = TLA(outline_of)(resolution, g->s, g->v, g->dv, j);
        const tla_real ds = g->ds.data ? *TLA_R(at)(g->ds, j, 0) : 0;
        const TLA_P(errors) errors = TLA_P(errors_of)(resolution, *TLA_R(at)(g->s, j, 0), ds, u, v);
        *TLA(blur_of)(x, j) = errors.blur;
        *TLA(noise_of)(x, j) = errors.noise;
    }
}

TLA_INLINE TLA_P(errors) TLA(errors_at)(TLA(couplings) x, int j) {
    const TLA_P(errors) errors = {*TLA(blur_of)(x, j), *TLA(noise_of)(x, j)};
    return errors;
}

TLA_INLINE TLA_P(value_pair) TLA(pair_at)(const TLA(triplets) *g, TLA(couplings) x, int i, int j) {
    const bool has_q = g->dv.data != 0;
    const TLA_P(value_pair) pair = {*TLA_R(at)(g->s, i, 0),
                                    *TLA_R(at)(g->s, j, 0),
                                    i == j && g->ds.data ? *TLA_R(at)(g->ds, i, 0) : 0,
                                    *tla_at(x.p, i, j),
                                    *tla_at(x.p, j, i),
                                    has_q ? *tla_at(x.q, i, j) : 0,
                                    has_q ? *tla_at(x.q, j, i) : 0};
    return pair;
}

// Each of the teams that share a matrix looks at all of it.
TLA_INLINE tla_real TLA(largest_trusted)(tla_team team, const TLA(triplets) *g, TLA_P(resolution) resolution) {
    const TLA(couplings) x = TLA(couplings_of)(g);
    const tla_spread each = tla_spread_over(team, x.c.cols, 1);
    for (int i = each.row; i < x.c.rows; i += each.row_step)
        for (int j = i + each.col; j < x.c.cols; j += each.col_step) {
            const TLA_P(errors) of_i = TLA(errors_at)(x, i), of_j = TLA(errors_at)(x, j);
            resolution.trusted = TLA_P(trust)(resolution, TLA(pair_at)(g, x, i, j), of_i.blur, of_j.blur);
        }
    return TLA_P(from_bits)(TLA_P(team_largest)(team, TLA_V(splat_bits)(TLA_P(as_bits)(resolution.trusted))));
}

// These columns of C. No sync.
TLA_INLINE void TLA(couple)(tla_team team, const TLA(triplets) *g, TLA_P(resolution) resolution, bool judges,
                            tla_range own) {
    const TLA(couplings) x = TLA(couplings_of)(g);
    const tla_spread each = tla_spread_over(team, own.to - own.from, 1);
    for (int i = each.row; i < x.c.rows; i += each.row_step)
        for (int j = own.from + each.col; j < own.to; j += each.col_step) {
            const TLA_P(value_pair) pair = TLA(pair_at)(g, x, i, j);
            const TLA_P(entry_pair) c =
                judges ? TLA_P(judged_coupling)(resolution, pair, i == j, TLA(errors_at)(x, i), TLA(errors_at)(x, j))
                       : TLA_P(coupling)(resolution, pair);
            *tla_at(x.c, i, j) = c.ij;
        }
}

// Each is compiled apart, so that judging costs the usual matrix nothing.
TLA_FUNCTION void TLA(couple_plainly)(tla_team team, const TLA(triplets) *g, TLA_P(resolution) resolution,
                                      tla_range own) {
    TLA(couple)(team, g, resolution, false, own);
}

TLA_FUNCTION void TLA(couple_and_judge)(tla_team team, const TLA(triplets) *g, TLA_P(resolution) resolution,
                                        tla_range own) {
    resolution.trusted = TLA(largest_trusted)(team, g, resolution);
    TLA(couple)(team, g, resolution, true, own);
}

// The divisors of these columns' overhang. No sync.
TLA_INLINE void TLA(find_divisors)(tla_team team, const TLA(triplets) *g, TLA_P(resolution) resolution, bool judges,
                                   tla_range own) {
    const TLA(couplings) x = TLA(couplings_of)(g);
    for (int j = own.from + tla_rank(team); j < own.to; j += tla_size(team)) {
        const tla_real s = *TLA_R(at)(g->s, j, 0);
        TLA(divisors)(x)[j] =
            judges ? TLA_P(judged_value)(resolution, s, TLA(errors_at)(x, j)) : tla_rmul(s, resolution.unit);
    }
}

// In these columns, T starts as dU diag(s)^-1, and C loses P diag(s)^-1. No sync.
TLA_FUNCTION void TLA(start_overhang)(tla_team team, const TLA(triplets) *g, TLA_P(resolution) resolution,
                                      tla_range own) {
    const TLA(couplings) x = TLA(couplings_of)(g);
    const tla_spread each = tla_spread_over(team, own.to - own.from, 1);
    for (int i = each.row; i < x.t.rows; i += each.row_step)
        for (int j = own.from + each.col; j < own.to; j += each.col_step) {
            const tla_real divisor = TLA(divisors)(x)[j];
            *tla_at(x.t, i, j) = TLA_P(overhang)(resolution, *tla_at(g->du, i, j), divisor);
            if (i < x.c.rows)
                *tla_at(x.c, i, j) = *tla_at(x.c, i, j) - TLA_P(overhang)(resolution, *tla_at(x.p, i, j), divisor);
        }
}

// C = AB or C += AB. The steps have one call site for their products, which PoCL compiles much faster than several.
typedef struct {
    tla_matrix c, a, b;
    int a_form, b_form;
} TLA(planned_product);

// Columns of X'dX. A gradient that is left out makes sums of no terms.
TLA_INLINE TLA(planned_product) TLA(projection)(tla_matrix x, tla_matrix dx, tla_matrix product, tla_range own) {
    const int terms = dx.data ? x.rows : 0;
    const TLA(planned_product) planned = {
        TLA(columns_of)(product, own.from, own.to), tla_block(x, 0, 0, terms, product.rows),
        tla_block(dx.data ? dx : x, 0, own.from, terms, own.to - own.from), TLA_ADJOINT, 0};
    return planned;
}

TLA_INLINE TLA(planned_product) TLA(product_of_step)(const TLA(triplets) *g, int step, tla_range own) {
    const TLA(couplings) x = TLA(couplings_of)(g);
    const tla_matrix v = TLA(rows_of)(g->v, own.from, own.to);
    if (step == TLA_PROJECT_U) return TLA(projection)(g->u, g->du, x.p, own);
    if (step == TLA_PROJECT_V) return TLA(projection)(g->v, g->dv, x.q, own);
    if (step == TLA_MULTIPLY_U)
        return TLA_MAKE(TLA(planned_product)){TLA(columns_of)(x.t, own.from, own.to), g->u,
                                              TLA(columns_of)(x.c, own.from, own.to), 0, 0};
    if (g->of == TLA_OF_EIGH)
        return TLA_MAKE(TLA(planned_product)){TLA(trapezoid)(x.p, own), TLA(rows_of)(x.t, own.from, x.t.rows), v, 0,
                                              TLA_ADJOINT};
    if (g->transposed)
        return TLA_MAKE(TLA(planned_product)){TLA(rows_of)(g->da, own.from, own.to), v, x.t, 0, TLA_ADJOINT};
    return TLA_MAKE(TLA(planned_product)){TLA(columns_of)(g->da, own.from, own.to), x.t, v, 0, TLA_ADJOINT};
}

// Some of the steps, for some of the columns. Each has its work on single entries, if any, and then its product.
TLA_FUNCTION void TLA(triplets_backward)(tla_team team, const TLA(triplets) *g, tla_range steps, tla_range own) {
    const tla_real largest = TLA_R(largest_in_column)(g->s, 0);
    const bool adds_anything = TLA_RP(is_finite)(largest) && g->da.data && own.from < own.to;
    const TLA_P(resolution) resolution = TLA_P(resolution_of)(g->of, g->invariant, largest);
    const bool judges = adds_anything && TLA(needs_judging)(g, resolution);
    for (int step = steps.from; step < steps.to && adds_anything; step++) {
        const bool overhangs = step == TLA_MULTIPLY_U && TLA(overhangs)(g);
        if (step == TLA_PROJECT_U && judges) TLA(find_errors)(team, g, resolution, own);
        if (step == TLA_COUPLE && !judges) TLA(couple_plainly)(team, g, resolution, own);
        TLA_WHEN (step == TLA_COUPLE && judges) TLA(couple_and_judge)(team, g, resolution, own);
        if (overhangs) TLA(find_divisors)(team, g, resolution, judges, own);
        tla_sync();
        if (overhangs) TLA(start_overhang)(team, g, resolution, own);
        tla_sync();
        if (step == TLA_COUPLE) continue;
        const bool mirrors = step == TLA_ASSEMBLE && g->of == TLA_OF_EIGH;
        const TLA(planned_product) x = TLA(product_of_step)(g, step, own);
        const int how = mirrors ? TLA_SET | TLA_LOWER : overhangs || step == TLA_ASSEMBLE ? TLA_ADD : TLA_SET;
        TLA(deep_product)(team, x.c, tla_formed(x.a, x.a_form), tla_formed(x.b, x.b_form), how);
        TLA(make_diagonal_real)(team, TLA(columns_of)(x.c, 0, mirrors ? x.c.cols : 0));
        if (mirrors) TLA(add_symmetric)(team, x.c, 1, g->da, own);
        tla_sync();
    }
}

TLA_INLINE void TLA(whole_backward)(tla_team team, const TLA(triplets) *g) {
    TLA(triplets_backward)(team, g, TLA_MAKE(tla_range){0, TLA_TRIPLET_STEPS}, TLA_MAKE(tla_range){0, g->s.rows});
}

// The public forms. `work` holds tla_eigh_backward_work_size(n) elements.

TLA_INLINE void TLA(team_eigh_backward)(tla_team team, tla_real_matrix w, tla_matrix v, tla_real_matrix dw,
                                        tla_matrix dv, tla_matrix da, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(v, n, n) && TLA_IS(w, n, 1) && TLA_MAY_BE(dw, n, 1) && TLA_MAY_BE(dv, n, n) &&
               TLA_MAY_BE(da, n, n));
    TLA(triplets) g = TLA(eigh_triplets)(w, v, dw, dv, da, work, false);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}})) TLA(whole_backward)(team, &g);
    tla_barrier();
}

TLA_INLINE void TLA(team_eigh_backward_invariant)(tla_team team, tla_real_matrix w, tla_matrix v, tla_real_matrix dw,
                                                  tla_matrix dv, tla_matrix da, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(v, n, n) && TLA_IS(w, n, 1) && TLA_MAY_BE(dw, n, 1) && TLA_MAY_BE(dv, n, n) &&
               TLA_MAY_BE(da, n, n));
    TLA(triplets) g = TLA(eigh_triplets)(w, v, dw, dv, da, work, true);
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&g}})) TLA(whole_backward)(team, &g);
    tla_barrier();
}
