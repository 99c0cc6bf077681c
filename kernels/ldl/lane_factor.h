// One-thread PAP' = LDL', from A's lower triangle and in place. It is one panel of panel.h.
//
// Before step j, the first j columns hold L, the first j rows hold U = (LD)^T, and the rest is A, with its rows and
// columns swapped but otherwise untouched. A pair takes two steps, so that all lanes keep pace whatever they choose.
// At the end, what is left of U lies right of D, where the stored factor has zeros.

// What a step leaves for the next. Where it began a pair, `off` is not zero.
typedef struct {
    tla_vector off;
    tla_mask rival;
    tla_vector *own, *rivals;  // column j and column `rival`, with the terms of all finished columns
    tla_vector *gathered;      // the rival's row of L, and then its column of A
} TLA_V(ldl_state);

TLA_INLINE tla_vector *TLA_V(lower_entry)(int n, tla_vector *a, int i, int j) {
    return a + (i > j ? i * n + j : j * n + i);
}

TLA_INLINE void TLA_V(assign_where)(tla_mask where, tla_vector *to, tla_vector x) { *to = tla_select(where, x, *to); }

// Work on a row that differs from lane to lane goes in visits. A small matrix visits each row below j with the lanes
// that want it, since constant indices keep it in registers. A larger one visits each lane's own.
typedef struct {
    int row, lane;
    tla_mask lanes;
} TLA_V(visit);

TLA_INLINE int TLA_V(visit_count)(const bool small, int n, int j) { return small ? n - 1 - j : TLA_WIDTH; }

TLA_INLINE TLA_V(visit) TLA_V(visit_of)(const bool small, int j, const tla_mask *rows, int index) {
    const TLA_V(visit) visit = {small ? j + 1 + index : TLA_V(int_lane_at)(rows, index), index, *rows == j + 1 + index};
    return visit;
}

// A vector in memory is its real parts, and then any imaginary ones.
TLA_INLINE tla_entry TLA_V(visited_entry)(TLA_V(visit) visit, const tla_vector *x) {
    const tla_real *parts = (const tla_real *)x + visit.lane;
    return TLA_P(from_parts)(parts[0], parts[(TLA_PARTS - 1) * TLA_WIDTH]);
}

TLA_INLINE void TLA_V(set_visited_entry)(TLA_V(visit) visit, tla_vector *x, tla_entry entry) {
    tla_real *parts = (tla_real *)x + visit.lane;
    parts[0] = TLA_P(real_part)(entry);
    if (!TLA_IS_REAL) parts[TLA_WIDTH] = TLA_P(imaginary_part)(entry);
}

// An entry that crosses the diagonal is conjugated.
TLA_INLINE void TLA_V(move_in_visit)(const bool small, TLA_V(visit) visit, bool crosses, const tla_vector *from,
                                     tla_vector *to) {
    if (small) {
        TLA_V(assign_where)(visit.lanes, to, crosses ? tla_vconj(*from) : *from);
    } else {
        const tla_entry entry = TLA_V(visited_entry)(visit, from);
        TLA_V(set_visited_entry)(visit, to, crosses ? tla_conj(entry) : entry);
    }
}

TLA_INLINE void TLA_V(swap_in_visit)(const bool small, TLA_V(visit) visit, tla_vector *x, tla_vector *y) {
    if (small) {
        TLA_V(swap_where)(visit.lanes, x, y);
    } else {
        const tla_entry kept = TLA_V(visited_entry)(visit, x);
        TLA_V(move_in_visit)(small, visit, false, y, x);
        TLA_V(set_visited_entry)(visit, y, kept);
    }
}

// `count` rows of a column from `first` on, as chains that hide each other's latency.
TLA_INLINE void TLA_V(form_rows)(int n, const tla_vector *a, int j, const tla_vector *l, TLA_V(run) given, int first,
                                 const int count, tla_vector *column) {
    tla_vector sums[8];
    TLA_UNROLL
    for (int i = 0; i < 8; i++) sums[i] = i < count ? given.first[(first + i) * given.step] : tla_splat(0);
    TLA_UNROLL_SMALL
    for (int k = 0; k < j; k++) {
        TLA_UNROLL
        for (int i = 0; i < 8; i++)
            if (i < count) sums[i] = tla_vfnma(tla_vconj(l[k]), a[k * n + first + i], sums[i]);
    }
    TLA_UNROLL
    for (int i = 0; i < 8; i++)
        if (i < count) column[first + i] = sums[i];
}

// From row j on, a column of A less the terms of the finished columns. `l` is its row of L. The chains of a large
// matrix come in whole groups, so the rows above j may get junk.
TLA_INLINE void TLA_V(form_lanes)(const bool small, int n, const tla_vector *a, int j, const tla_vector *l,
                                  TLA_V(run) given, tla_vector *column) {
    enum { tla_many = 8 / TLA_PARTS, tla_few = tla_many / 2 };
    if (small) {
        TLA_V(form_rows)(n, a, j, l, given, j, n - j, column);
        return;
    }
    int end = n;
    for (; end - j > tla_few; end -= tla_many)
        TLA_V(form_rows)(n, a, j, l, given, tla_max(end - tla_many, 0), tla_many, column);
    if (end > j) TLA_V(form_rows)(n, a, j, l, given, tla_max(end - tla_few, 0), tla_few, column);
}

TLA_INLINE void TLA_V(form_rivals)(const bool small, int n, tla_vector *a, int j, TLA_V(ldl_state) *s) {
    TLA_UNROLL_SMALL
    for (int index = 0; index < TLA_V(visit_count)(small, n, j); index++) {
        const TLA_V(visit) visit = TLA_V(visit_of)(small, j, &s->rival, index);
        if (visit.row == j) continue;
        TLA_UNROLL_SMALL
        for (int i = 0; i <= j; i++)
            TLA_V(move_in_visit)(small, visit, i == j, a + (visit.row * n + i), s->gathered + i);
        TLA_UNROLL_SMALL
        for (int i = j + 1; i < n; i++)
            TLA_V(move_in_visit)(small, visit, i < visit.row, TLA_V(lower_entry)(n, a, i, visit.row), s->gathered + i);
    }
    TLA_V(form_lanes)(small, n, a, j, s->gathered, TLA_MAKE(TLA_V(run)){s->gathered, 1}, s->rivals);
}

// Rules 2 to 4, where column j's diagonal is `in_doubt` beside the entry `leading`. Returns where the rival wins alone.
TLA_INLINE tla_mask TLA_V(weigh_rivals)(int n, int j, tla_mask in_doubt, tla_vector leading, TLA_V(ldl_state) *s) {
    tla_reals diagonal = tla_rsplat(0), largest = TLA_V(size)(leading);
    tla_mask index = tla_splat_int(j + 1);
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++, index += 1) {
        diagonal = tla_rselect(s->rival == index, TLA_V(real_part)(s->rivals[i]), diagonal);
        largest = TLA_V(outweigh)(largest, tla_select(s->rival == index, tla_splat(0), s->rivals[i]));
    }
    const tla_mask loses =
        in_doubt & (TLA_V(is_harmless)(TLA_V(real_part)(s->own[j]), TLA_V(size)(leading), largest) == 0);
    const tla_mask paired = loses & TLA_V(is_too_small)(diagonal, largest), wins = loses & (paired == 0);
    s->off = tla_select(paired, leading, tla_splat(0));
    TLA_UNROLL_SMALL
    for (int i = j; i < n; i++) TLA_V(assign_where)(wins, s->own + i, s->rivals[i]);
    return wins;
}

// Leaves the pivot's column in s->own, and returns its row.
TLA_INLINE tla_mask TLA_V(ldl_choose)(const bool small, int n, tla_vector *a, int j, TLA_V(ldl_state) *s) {
    const tla_mask ends_pair = TLA_V(is_nonzero)(s->off), stay = tla_splat_int(j);
    const tla_mask pivot = tla_select_int(ends_pair, s->rival, stay);
    TLA_V(form_lanes)(small, n, a, j, a + j * n, TLA_MAKE(TLA_V(run)){a + j, n}, s->own);
    TLA_V(assign_where)(ends_pair, s->own + j, s->rivals[j]);
    tla_vector leading = tla_splat(0);
    tla_bits largest = TLA_V(splat_bits)(0);
    tla_mask index = tla_splat_int(j + 1);
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++, index += 1) {
        const tla_vector x = s->own[i];
        const tla_bits magnitude = TLA_V(as_bits)(TLA_V(size)(x));
        s->rival = tla_select_int(magnitude > largest, index, s->rival);
        TLA_V(assign_where)(magnitude > largest, &leading, x);
        largest = TLA_V(larger)(magnitude, largest);
        s->own[i] = tla_select(ends_pair, s->rivals[i], x);
    }
    const tla_mask in_doubt = (ends_pair == 0) & TLA_V(is_too_small)(TLA_V(real_part)(s->own[j]), TLA_V(size)(leading));
    s->off = tla_splat(0);
    s->rival = tla_select_int(in_doubt, s->rival, stay);
    if (j + 1 == n) return pivot;
    TLA_V(form_rivals)(small, n, a, j, s);
    return tla_select_int(TLA_V(weigh_rivals)(n, j, in_doubt, leading, s), s->rival, pivot);
}

// Swaps row and column j with the pivot's. What U and A would get in place j is never read again, so they get nothing.
TLA_INLINE void TLA_V(ldl_swap)(const bool small, int n, tla_vector *a, int j, tla_mask pivot, tla_vector *own) {
    TLA_UNROLL_SMALL
    for (int index = 0; index < TLA_V(visit_count)(small, n, j); index++) {
        const TLA_V(visit) visit = TLA_V(visit_of)(small, j, &pivot, index);
        const int r = visit.row;
        if (r == j) continue;
        TLA_V(swap_in_visit)(small, visit, own + j, own + r);
        TLA_UNROLL_SMALL
        for (int k = 0; k < j; k++) {
            TLA_V(swap_in_visit)(small, visit, a + (j * n + k), a + (r * n + k));
            TLA_V(move_in_visit)(small, visit, false, a + (k * n + j), a + (k * n + r));
        }
        TLA_UNROLL_SMALL
        for (int i = j + 1; i < n; i++)
            TLA_V(move_in_visit)(small, visit, i < r, a + (i * n + j), TLA_V(lower_entry)(n, a, i, r));
        TLA_V(move_in_visit)(small, visit, false, a + (j * n + j), a + (r * n + r));
    }
}

// The pivot's column becomes row j of U and column j of L. The end of a pair also finishes the column before.
// d is of D's transpose.
TLA_INLINE void TLA_V(ldl_divide)(int n, tla_vector *a, int j, TLA_V(row_of_d) d, const tla_vector *own) {
    const tla_vector entry = TLA_V(divisor_in_row)(d);
    const TLA_V(divisor) divisor = TLA_V(divisor_of)(entry);
    const tla_mask ends_pair = TLA_V(ends_pair)(d);
    a[j * n + j] = TLA_V(from_real)(d.diagonal);
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++) {
        a[j * n + i] = own[i];
        a[i * n + j] = TLA_V(divide_by)(own[i], divisor);
    }
    if (j == 0) return;
    a[(j - 1) * n + j] = tla_select(ends_pair, tla_vconj(d.before), d.before);  // a zero stays +0
    TLA_V(assign_where)(ends_pair, a + (j * n + j - 1), tla_splat(0));
    if (j + 1 == n || !TLA_V(any)(ends_pair)) return;
    const TLA_V(pair_of_d) pair =
        TLA_V(divided_pair)(TLA_V(real_part)(a[(j - 1) * (n + 1)]), tla_vconj(entry), d.diagonal);
    TLA_UNROLL_SMALL
    for (int i = j + 1; i < n; i++) TLA_V(solve_pair)(ends_pair, pair, a + (i * n + j - 1), a + (i * n + j));
}

// Returns the row that was swapped with row j. `small` is a constant, and says whether n is at most TLA_SMALL_LANE_N.
TLA_INLINE tla_mask TLA_V(ldl_step)(const bool small, int n, tla_vector *a, int j, TLA_V(ldl_state) *s) {
    const tla_vector before = s->off;
    const tla_mask pivot = TLA_V(ldl_choose)(small, n, a, j, s);
    TLA_V(ldl_swap)(small, n, a, j, pivot, s->own);
    TLA_V(ldl_divide)(n, a, j, TLA_MAKE(TLA_V(row_of_d)){before, TLA_V(real_part)(s->own[j]), s->off}, s->own);
    return pivot;
}

TLA_INLINE TLA_V(row_of_d) TLA_V(row_of_d_lanes)(int n, const tla_vector *f, int j) {
    const TLA_V(row_of_d) d = {j > 0 ? f[(j - 1) * n + j] : tla_splat(0), TLA_V(real_part)(f[j * n + j]),
                               j + 1 < n ? f[j * n + j + 1] : tla_splat(0)};
    return d;
}

// Factors in place, and returns the info. `columns` holds 3 n entries. The next matrices of `stream`, if there is one,
// arrive between the steps.
TLA_INLINE tla_mask TLA_V(ldl_lanes)(int n, tla_vector *f, tla_mask *piv, tla_vector *columns, void *stream) {
    TLA_UNROLL_SMALL
    for (int i = n; i < 3 * n; i++) columns[i] = tla_splat(0);
    TLA_V(ldl_state) s = {tla_splat(0), tla_splat_int(0), columns, columns + n, columns + 2 * n};
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++) {
        piv[j] = n <= TLA_SMALL_LANE_N ? TLA_V(ldl_step)(true, n, f, j, &s) : TLA_V(ldl_step)(false, n, f, j, &s);
        tla_read_ahead(stream);
    }
    tla_mask info = tla_splat_int(0);
    TLA_UNROLL_SMALL
    for (int j = 0; j < n; j++)
        info = TLA_V(first_failure)(info, TLA_V(is_regular_row)(TLA_V(row_of_d_lanes)(n, f, j)), j);
    return info;
}
