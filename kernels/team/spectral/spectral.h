// The gradients of eigh, the SVD and polar: dA += U C V', with the coupling C of lane/gradients/coupling.h.
//
//   1. P = U'dU.
//   2. Q = V'dV.
//   3. T = UC. If U is not square, T also gets (I - UU') dU diag(s)^-1.
//   4. dA += TV'. For eigh, that is one triangle and its mirror image.
//
// Each step takes any range of the r columns, so that several teams can share one. Values that are not finite are those
// of a failed forward call, and nothing is added.

// U is m x r and V is r x r: the gradient of a wide A is that of its transpose. Any of ds, du and dv may have no data.
typedef struct {
    int of, transposed;
    tla_matrix s, u, v, ds, du, dv, da;
    TLA_SPACE tla_real *work;
} TLA(triplets);

// NOLINTBEGIN(readability-non-const-parameter): the struct keeps `work`, to write to it
TLA_INLINE TLA(triplets) TLA(eigh_triplets)(tla_matrix w, tla_matrix v, tla_matrix dw, tla_matrix dv, tla_matrix da,
                                            TLA_SPACE tla_real *work) {
    const TLA(triplets) g = {TLA_OF_EIGH, false, w, v, v, dw, dv, TLA(none)(), da, work};
    return g;
}

TLA_INLINE TLA(triplets) TLA(svd_triplets)(tla_matrix s, tla_matrix u, tla_matrix v, tla_matrix ds, tla_matrix du,
                                           tla_matrix dv, tla_matrix da, TLA_SPACE tla_real *work) {
    const TLA(triplets) tall = {TLA_OF_SVD, false, s, u, v, ds, du, dv, da, work};
    const TLA(triplets) wide = {TLA_OF_SVD, true, s, v, u, ds, dv, du, da, work};
    return u.rows < v.rows ? wide : tall;
}
// NOLINTEND(readability-non-const-parameter)

// The scratch. eigh has no Q, and its last product goes where P was.
typedef struct {
    tla_matrix t, p, c, q;
} TLA(couplings);

TLA_INLINE TLA(couplings) TLA(couplings_of)(const TLA(triplets) *g) {
    const int r = g->s.rows, of_q = g->of == TLA_OF_EIGH ? 0 : r;
    TLA_SPACE tla_real *work = g->work;
    const tla_matrix t = TLA(carve)(&work, g->u.rows, r), p = TLA(carve)(&work, r, r), c = TLA(carve)(&work, r, r);
    const TLA(couplings) scratch = {t, p, c, TLA(view)(work, of_q, r)};
    return scratch;
}

// These columns of C, and of what T starts from. No sync.
TLA_FUNCTION void TLA(couple)(tla_team team, const TLA(triplets) *g, tla_real largest, tla_range own) {
    const TLA(couplings) x = TLA(couplings_of)(g);
    const TLA_P(resolution) resolution = TLA_P(resolution_of)(largest, g->s.rows);
    const bool overhangs = x.t.rows > x.t.cols && g->du.data, has_q = x.q.rows > 0;
    const tla_spread each = tla_spread_over(team, own.to - own.from, 1);
    for (int i = each.row; i < x.t.rows; i += each.row_step)
        for (int j = own.from + each.col; j < own.to; j += each.col_step) {
            const tla_real s_j = *tla_at(g->s, j, 0);
            *tla_at(x.t, i, j) = overhangs ? TLA_P(over_value)(resolution, *tla_at(g->du, i, j), s_j) : 0;
            if (i >= x.c.rows) continue;
            const TLA_P(value_pair) pair = {*tla_at(g->s, i, 0),
                                            s_j,
                                            i == j && g->ds.data ? *tla_at(g->ds, i, 0) : 0,
                                            *tla_at(x.p, i, j),
                                            *tla_at(x.p, j, i),
                                            has_q ? *tla_at(x.q, i, j) : 0,
                                            has_q ? *tla_at(x.q, j, i) : 0};
            const tla_real c = TLA_P(coupling)(g->of, resolution, pair);
            *tla_at(x.c, i, j) = overhangs ? c - TLA_P(over_value)(resolution, pair.p_ij, s_j) : c;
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
        tla_block(dx.data ? dx : x, 0, own.from, terms, own.to - own.from), TLA_TRANSPOSED, 0};
    return planned;
}

TLA_INLINE TLA(planned_product) TLA(product_of_step)(const TLA(triplets) *g, int step, tla_range own) {
    const TLA(couplings) x = TLA(couplings_of)(g);
    const tla_matrix v = TLA(rows_of)(g->v, own.from, own.to);
    if (step == TLA_PROJECT_U) return TLA(projection)(g->u, g->du, x.p, own);
    if (step == TLA_PROJECT_V) return TLA(projection)(g->v, g->dv, x.q, own);
    if (step == TLA_COUPLE)
        return TLA_MAKE(TLA(planned_product)){TLA(columns_of)(x.t, own.from, own.to), g->u,
                                              TLA(columns_of)(x.c, own.from, own.to), 0, 0};
    if (g->of == TLA_OF_EIGH)
        return TLA_MAKE(TLA(planned_product)){TLA(trapezoid)(x.p, own), TLA(rows_of)(x.t, own.from, x.t.rows), v, 0,
                                              TLA_TRANSPOSED};
    if (g->transposed)
        return TLA_MAKE(TLA(planned_product)){TLA(rows_of)(g->da, own.from, own.to), v, x.t, 0, TLA_TRANSPOSED};
    return TLA_MAKE(TLA(planned_product)){TLA(columns_of)(g->da, own.from, own.to), x.t, v, 0, TLA_TRANSPOSED};
}

TLA_FUNCTION void TLA(triplets_backward)(tla_team team, const TLA(triplets) *g, tla_range steps, tla_range own) {
    tla_real largest = 0;
    for (int i = 0; i < g->s.rows; i++) largest = TLA_P(outweigh)(largest, *tla_at(g->s, i, 0));
    const bool is_due = TLA_P(is_finite)(largest) && g->da.data && own.from < own.to;
    for (int step = steps.from; step < steps.to && is_due; step++) {
        if (step == TLA_COUPLE) TLA(couple)(team, g, largest, own);
        tla_sync();
        const bool mirrors = step == TLA_ASSEMBLE && g->of == TLA_OF_EIGH;
        const TLA(planned_product) x = TLA(product_of_step)(g, step, own);
        const int how = mirrors ? TLA_SET | TLA_LOWER : step >= TLA_COUPLE ? TLA_ADD : TLA_SET;
        TLA(product)(team, x.c, tla_formed(x.a, x.a_form), tla_formed(x.b, x.b_form), how);
        if (mirrors) TLA(add_symmetric)(team, x.c, 1, g->da, own);
        tla_sync();
    }
}

TLA_INLINE void TLA(whole_backward)(tla_team team, const TLA(triplets) *g) {
    TLA(triplets_backward)(team, g, TLA_MAKE(tla_range){0, TLA_TRIPLET_STEPS}, TLA_MAKE(tla_range){0, g->s.rows});
}
