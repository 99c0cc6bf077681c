// One-thread PAP' = LDL', from A's lower triangle and in place. It is one panel of ../../team/ldl/panel.h.
//
// Before step j, the first j columns hold L, the first j rows hold U = DL', and the rest is A, with its rows and
// columns swapped but otherwise untouched. A pair takes two steps, so that all lanes keep pace whatever they choose.

// What a step leaves for the next. Where it began a pair, `off` is not zero.
typedef struct {
    tla_vector off;
    tla_mask rival;
    tla_vector *own, *rivals;  // column j and column `rival`, with the terms of all finished columns
} TLA_V(ldl_state);

// Work on a row that differs from lane to lane goes in turns, each for one row and the lanes that want it.
typedef struct {
    int row;
    tla_mask lanes;
} TLA_V(visit);

// A small matrix visits all rows below j, since constant indices keep it in registers. A larger one visits each lane's.
TLA_INLINE int TLA_V(visit_count)(int n, int j) { return n <= 8 ? n - 1 - j : TLA_WIDTH; }

TLA_INLINE TLA_V(visit) TLA_V(visit_of)(int n, int j, const tla_mask *rows, int turn) {
    const TLA_V(visit) of_row = {j + 1 + turn, *rows == j + 1 + turn};
    if (n <= 8) return of_row;
    const TLA_V(visit) of_lane = {TLA_V(int_lane_at)(rows, turn), tla_lanes() == turn};
    return of_lane;
}

TLA_INLINE tla_vector *TLA_V(lower_entry)(int n, tla_vector *a, int i, int j) {
    return a + (i > j ? i * n + j : j * n + i);
}

TLA_INLINE void TLA_V(assign_where)(tla_mask where, tla_vector *to, tla_vector x) { *to = tla_select(where, x, *to); }

// Takes the terms of the j finished columns out of a column from row j on. `l` is the row of L that belongs to it.
TLA_INLINE void TLA_V(ldl_subtract)(int n, const tla_vector *a, int j, const tla_vector *l, tla_vector *column) {
    const TLA_V(run) u = {a + j, n}, shared = {l, 1};
    TLA_V(subtract_dots)(column + j, 1, n - j, u, 1, shared, j, 0);
}

// Forms the rivals' columns. Their rows of L pass through the part of s->rivals that is above row j.
TLA_INLINE void TLA_V(form_rivals)(int n, tla_vector *a, int j, TLA_V(ldl_state) *s) {
    TLA_UNROLL_SMALL
    for (int turn = 0; turn < TLA_V(visit_count)(n, j); turn++) {
        const TLA_V(visit) visit = TLA_V(visit_of)(n, j, &s->rival, turn);
        if (visit.row == j) continue;
        TLA_UNROLL_SMALL
        for (int i = 0; i < n; i++)
            TLA_V(assign_where)(visit.lanes, s->rivals + i, *TLA_V(lower_entry)(n, a, i, visit.row));
    }
    TLA_V(ldl_subtract)(n, a, j, s->rivals, s->rivals);
}

// Rules 2 to 4, where column j's diagonal is `in_doubt` beside the entry `leading`. Returns where the rival wins alone.
TLA_INLINE tla_mask TLA_V(weigh_rivals)(int n, int j, tla_mask in_doubt, tla_vector leading, TLA_V(ldl_state) *s) {
    tla_vector diagonal = tla_splat(0), largest = tla_vabs(leading);
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++) {
        TLA_V(assign_where)(s->rival == i, &diagonal, s->rivals[i]);
        largest = TLA_V(outweigh)(largest, tla_select(s->rival == i, tla_splat(0), s->rivals[i]));
    }
    const tla_mask loses = in_doubt & (TLA_V(is_harmless)(s->own[j], tla_vabs(leading), largest) == 0);
    const tla_mask paired = loses & TLA_V(is_too_small)(diagonal, largest), wins = loses & (paired == 0);
    s->off = tla_select(paired, leading, tla_splat(0));
    TLA_UNROLL_SMALL
    for (int i = j; i < n; i++) TLA_V(assign_where)(wins, s->own + i, s->rivals[i]);
    return wins;
}

// Leaves the pivot's column in s->own, and returns its row.
TLA_INLINE tla_mask TLA_V(ldl_choose)(int n, tla_vector *a, int j, TLA_V(ldl_state) *s) {
    const tla_mask ends_pair = s->off != tla_splat(0), stay = tla_splat_int(j);
    const tla_mask pivot = tla_select_int(ends_pair, s->rival, stay);
    TLA_UNROLL_SMALL
    for (int i = j; i < n; i++) s->own[i] = a[i * n + j];
    TLA_V(ldl_subtract)(n, a, j, a + j * n, s->own);
    tla_vector leading = tla_splat(0);
    tla_bits largest = TLA_V(splat_bits)(0);
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++) {
        const tla_bits magnitude = TLA_V(magnitude)(s->own[i]);
        s->rival = tla_select_int(magnitude > largest, tla_splat_int(i), s->rival);
        TLA_V(assign_where)(magnitude > largest, &leading, s->own[i]);
        largest = TLA_V(larger)(magnitude, largest);
    }
    const tla_mask in_doubt = (ends_pair == 0) & TLA_V(is_too_small)(s->own[j], tla_vabs(leading));
    TLA_UNROLL_SMALL
    for (int i = j; i < n; i++) TLA_V(assign_where)(ends_pair, s->own + i, s->rivals[i]);
    s->off = tla_splat(0);
    s->rival = tla_select_int(in_doubt, s->rival, stay);
    if (!TLA_V(any)(in_doubt)) return pivot;
    TLA_V(form_rivals)(n, a, j, s);
    return tla_select_int(TLA_V(weigh_rivals)(n, j, in_doubt, leading, s), s->rival, pivot);
}

// Swaps row and column j with the pivot's. What U and A would get in place j is never read again, so they get nothing.
TLA_INLINE void TLA_V(ldl_swap)(int n, tla_vector *a, int j, tla_mask pivot, tla_vector *own) {
    TLA_UNROLL_SMALL
    for (int turn = 0; turn < TLA_V(visit_count)(n, j); turn++) {
        const TLA_V(visit) visit = TLA_V(visit_of)(n, j, &pivot, turn);
        const int r = visit.row;
        if (r == j) continue;
        TLA_UNROLL_SMALL
        for (int k = 0; k < j; k++) {
            TLA_V(swap_where)(visit.lanes, a + (j * n + k), a + (r * n + k));
            TLA_V(assign_where)(visit.lanes, a + (k * n + r), a[k * n + j]);
        }
        TLA_UNROLL_SMALL
        for (int i = j + 1; i < n; i++) TLA_V(assign_where)(visit.lanes, TLA_V(lower_entry)(n, a, i, r), a[i * n + j]);
        TLA_V(assign_where)(visit.lanes, a + (r * n + r), a[j * n + j]);
        TLA_V(swap_where)(visit.lanes, own + j, own + r);
    }
}

// The pivot's column becomes row j of U and column j of L. The end of a pair also finishes the column before.
TLA_INLINE void TLA_V(ldl_divide)(int n, tla_vector *a, int j, TLA_V(row_of_d) d, const tla_vector *own) {
    const tla_vector divisor = TLA_V(divisor_of)(d);
    const tla_mask ends_pair = d.before != tla_splat(0);
    a[j * n + j] = d.diagonal;
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++) {
        a[j * n + i] = own[i];
        a[i * n + j] = own[i] / divisor;
    }
    if (j == 0) return;
    a[(j - 1) * n + j] = d.before;
    TLA_V(assign_where)(ends_pair, a + (j * n + j - 1), tla_splat(0));
    if (j + 1 == n || !TLA_V(any)(ends_pair)) return;
    const TLA_V(pair) pair = TLA_V(pair_of)(a[(j - 1) * (n + 1)], divisor, d.diagonal);
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++) TLA_V(solve_pair)(ends_pair, pair, a + (i * n + j - 1), a + (i * n + j));
}

// `columns` holds 2 n entries.
TLA_INLINE TLA_V(ldl_state) TLA_V(begin_ldl)(int n, tla_vector *columns) {
    const TLA_V(ldl_state) s = {tla_splat(0), tla_splat_int(0), columns, columns + n};
    TLA_UNROLL_SMALL
    for (int i = 0; i < n; i++) s.rivals[i] = tla_splat(0);
    return s;
}

// Returns the row that was swapped with row j.
TLA_INLINE tla_mask TLA_V(ldl_step)(int n, tla_vector *a, int j, TLA_V(ldl_state) *s) {
    const tla_vector before = s->off;
    const tla_mask pivot = TLA_V(ldl_choose)(n, a, j, s);
    TLA_V(ldl_swap)(n, a, j, pivot, s->own);
    TLA_V(ldl_divide)(n, a, j, TLA_MAKE(TLA_V(row_of_d)){before, s->own[j], s->off}, s->own);
    return pivot;
}

TLA_INLINE TLA_V(row_of_d) TLA_V(row_of_d_lanes)(int n, const tla_vector *f, int j) {
    const TLA_V(row_of_d) d = {j > 0 ? f[(j - 1) * n + j] : tla_splat(0), f[j * n + j],
                               j + 1 < n ? f[j * n + j + 1] : tla_splat(0)};
    return d;
}

// Clears U away, and returns the info.
TLA_INLINE tla_mask TLA_V(finish_ldl)(int n, tla_vector *a) {
    tla_mask info = tla_splat_int(0);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        TLA_UNROLL_SMALL
        for (int i = j + 2; i < n; i++) a[j * n + i] = tla_splat(0);
        info = TLA_V(first_failure)(info, TLA_V(is_regular_row)(TLA_V(row_of_d_lanes)(n, a, j)), j);
    }
    return info;
}
