// A panel of PAP' = LDL', with the pivots of lane.h.
//
// Any column may become the next pivot's, so none is updated in advance. Column r is formed when it is asked
// for, as a_ir - sum of conj(l_rk) u_ki over the panel's finished columns k, where U = (LD)^T.

// Columns lie along rows in all three, and count from the panel's first.
typedef struct {
    tla_matrix a;  // what is left to factor, as its lower triangle transposed
    tla_matrix u;  // the columns as they were formed. Their rows end in whole vectors
    tla_matrix l;  // the same as the factor stores them
} TLA(ldl_panel);

// A block of D, and where it comes from.
typedef struct {
    int size, source;        // its columns, and the row of u where the first was formed
    int row;                 // the row that changes places with its last
    tla_real top, bottom;    // its diagonal
    tla_entry off;           // and the entry below that
    tla_entry displaced[2];  // what its columns hold in that last place
} TLA(ldl_pivot);

TLA_INLINE int TLA(whole_vectors)(int index) { return index & -TLA_WIDTH; }

// Entries from `first` on of A's column r, and zeros above row j. Those above its diagonal wait in `column`.
TLA_INLINE tla_vector TLA(unformed_entries)(tla_matrix a, int j, int r, int first, const TLA_SPACE tla_entry *column) {
    const tla_mask index = tla_lanes() + first;
    const tla_vector stored = tla_load_lanes(tla_at(a, r, first), r - first, a.cols - first);
    return j == r ? stored : tla_select((index >= j) & (index < r), tla_load(column + first), stored);
}

// Forms a constant number of vectors of column r, from `first` on, and searches them. A NaN's payload may decide which
// one is found, but then no pivot comes from there.
TLA_INLINE void TLA(form_vectors)(const TLA(ldl_panel) *p, int j, int r, int first, const int count,
                                  TLA_SPACE tla_entry *column, TLA_P(search) *search) {
    tla_vector sums[TLA_CHAINS];
    TLA_UNROLL
    for (int c = 0; c < TLA_CHAINS; c++)
        sums[c] = c < count ? TLA(unformed_entries)(p->a, j, r, first + c * TLA_WIDTH, column) : tla_splat(0);
    const TLA_SPACE tla_entry *u = p->u.data + first, *l = p->l.data + r;
    TLA_OVERLAPPED
    for (int k = 0; k < j; k++, u += p->u.stride, l += p->u.stride) {
        const tla_vector factor = tla_splat(tla_conj(*l));
        TLA_UNROLL
        for (int c = 0; c < TLA_CHAINS; c++)
            if (c < count) sums[c] = tla_vfnma(factor, tla_load(u + c * TLA_WIDTH), sums[c]);
    }
    tla_mask index = tla_lanes() + first;
    TLA_UNROLL
    for (int c = 0; c < TLA_CHAINS; c++, index += TLA_WIDTH) {
        if (c >= count) continue;
        tla_store(column + (first + c * TLA_WIDTH), sums[c]);
        tla_mask live = index != r;
        if (c == 0) live &= index > j;
        if (c + 1 == count) live &= index < p->a.cols;
        const tla_bits key = TLA_V(as_bits)(tla_rselect(live, TLA_V(size)(sums[c]), tla_rsplat(0)));
        search->index = tla_select_int(key > search->key, index, search->index);
        search->key = TLA_V(larger)(key, search->key);
    }
}

// Forms column r from row j on. Returns its largest entry below row j and off its diagonal, for all of the team.
TLA_INLINE TLA_P(candidate)
    TLA(form_column)(tla_team team, const TLA(ldl_panel) *p, int j, int r, TLA_SPACE tla_entry *column) {
    const int n = p->a.cols, group = TLA_CHAINS * TLA_WIDTH;
    for (int i = j + tla_rank(team); i < r; i += tla_size(team)) column[i] = tla_conj(*tla_at(p->a, i, r));
    TLA_P(search) search = TLA_P(new_search)();
    int first = TLA(whole_vectors)(j) + tla_rank(team) * group;
    for (; first + group - TLA_WIDTH < n; first += tla_size(team) * group)
        TLA(form_vectors)(p, j, r, first, TLA_CHAINS, column, &search);
    // One work-item has the last few vectors. The loop makes their count a constant.
    TLA_UNROLL
    for (int count = 1; count < TLA_CHAINS; count++)
        if (TLA(whole_vectors)(n - 1) == first + (count - 1) * TLA_WIDTH)
            TLA(form_vectors)(p, j, r, first, count, column, &search);
    return TLA_P(team_best)(team, TLA_P(best_lane)(search));
}

// Forms column j in row j of u, and if need be its rival's in the next.
TLA_INLINE TLA(ldl_pivot) TLA(choose_pivot)(tla_team team, const TLA(ldl_panel) *p, int j) {
    const TLA_SPACE tla_entry *own = tla_at(p->u, j, 0), *rivals = own + p->u.stride;
    tla_real largest = 0, rivals_largest = 0;
    int r = j, formed = 0;
    do {  // the two columns share a call, which is quicker to compile
        const TLA_P(candidate) best = TLA(form_column)(team, p, j, r, tla_at(p->u, j + formed, 0));
        rivals_largest = TLA_P(from_bits)(TLA_P(larger)(best.key, TLA_P(as_bits)(largest)));
        if (formed == 0) {
            largest = rivals_largest;
            r = best.index;
        }
        formed++;
    } while (formed == 1 && TLA_P(is_too_small)(TLA_P(real_part)(own[j]), largest));

    const tla_real top = TLA_P(real_part)(own[j]);
    TLA(ldl_pivot) pivot = {1, j, j, top, 0, 0, {own[j], 0}};
    if (formed == 2 && !TLA_P(is_harmless)(top, largest, rivals_largest)) {
        const tla_real bottom = TLA_P(real_part)(rivals[r]);
        const TLA(ldl_pivot) pair = {2, j, r, top, bottom, own[r], {own[j + 1], rivals[j + 1]}};
        const TLA(ldl_pivot) rival = {1, j + 1, r, bottom, 0, 0, {rivals[j], 0}};
        pivot = TLA_P(is_too_small)(bottom, rivals_largest) ? pair : rival;
    }
    tla_sync();
    return pivot;
}

// Swaps row and column `place` with r, in A and in the j finished columns. What U and A would get in that place is
// never read again, so they get nothing. No sync.
TLA_INLINE void TLA(swap_symmetrically)(tla_team team, const TLA(ldl_panel) *p, int j, int place, int r) {
    if (place == r) return;
    for (int k = tla_rank(team); k < j; k += tla_size(team)) {
        TLA_SPACE tla_entry *u = tla_at(p->u, k, 0), *l = tla_at(p->l, k, 0);
        const tla_entry kept = l[place];
        l[place] = l[r];
        l[r] = kept;
        u[r] = u[place];
    }
    const TLA_SPACE tla_entry *from = tla_at(p->a, place, 0);
    TLA_SPACE tla_entry *to = tla_at(p->a, r, 0);
    for (int i = place + 1 + tla_rank(team); i < r; i += tla_size(team)) *tla_at(p->a, i, r) = tla_conj(from[i]);
    // The vectors run backwards from the row's end, so that the last spills only into the lower triangle.
    for (int end = p->a.cols - tla_rank(team) * TLA_WIDTH; end > r + 1; end -= tla_size(team) * TLA_WIDTH)
        tla_store_lanes(to + end - TLA_WIDTH, TLA_WIDTH - end, TLA_WIDTH,
                        tla_load_lanes(from + end - TLA_WIDTH, TLA_WIDTH - end, TLA_WIDTH));
    if (tla_rank(team) == 0) to[r] = from[place];
}

// Entries of one of the pivot's columns, with its rows swapped. They are also stored as U's.
TLA_INLINE tla_vector TLA(keep_as_u)(const TLA(ldl_panel) *p, int j, const TLA(ldl_pivot) *pivot, int which,
                                     int first) {
    const tla_vector formed = tla_load(tla_at(p->u, pivot->source + which, first));
    const tla_vector x = tla_select(tla_lanes() + first == pivot->row, tla_splat(pivot->displaced[which]), formed);
    tla_store(tla_at(p->u, j + which, first), x);
    return x;
}

// The next two make the factor's columns of the pivot's, from row j on. No sync.

TLA_INLINE void TLA(divide_by_single)(tla_team team, const TLA(ldl_panel) *p, int j, const TLA(ldl_pivot) *pivot) {
    const tla_vector top = TLA_V(from_real)(tla_rsplat(pivot->top));
    const TLA_V(divisor) divisor = TLA_V(divisor_of)(TLA_V(from_real)(tla_rsplat(TLA_RP(unless_zero)(pivot->top))));
    for (int first = TLA(whole_vectors)(j) + tla_rank(team) * TLA_WIDTH; first < p->a.cols;
         first += tla_size(team) * TLA_WIDTH) {
        const tla_mask index = tla_lanes() + first;
        const tla_vector x = TLA_V(divide_by)(TLA(keep_as_u)(p, j, pivot, 0, first), divisor);
        const tla_vector of_d = tla_select(index == j, top, tla_splat(0));
        tla_store(tla_at(p->l, j, first), tla_select(index > j, x, of_d));
    }
}

TLA_INLINE void TLA(divide_by_pair)(tla_team team, const TLA(ldl_panel) *p, int j, const TLA(ldl_pivot) *pivot) {
    const tla_vector top = TLA_V(from_real)(tla_rsplat(pivot->top)),
                     bottom = TLA_V(from_real)(tla_rsplat(pivot->bottom));
    const tla_vector off = tla_splat(pivot->off), above = tla_vconj(off);
    const TLA_V(divisor) of_x = TLA_V(divisor_of)(off), of_y = TLA_V(divisor_of)(above);
    const TLA_V(pair_of_d) pair = TLA_V(divided_pair)(tla_rsplat(pivot->top), off, tla_rsplat(pivot->bottom));
    for (int first = TLA(whole_vectors)(j) + tla_rank(team) * TLA_WIDTH; first < p->a.cols;
         first += tla_size(team) * TLA_WIDTH) {
        const tla_mask index = tla_lanes() + first, below = index > j + 1;
        tla_vector x = TLA_V(divide_by)(TLA(keep_as_u)(p, j, pivot, 0, first), of_x);
        tla_vector y = TLA_V(divide_by)(TLA(keep_as_u)(p, j, pivot, 1, first), of_y);
        TLA_V(solve_pair)(below, pair, &x, &y);
        const tla_vector of_d = tla_select(index == j, above, tla_select(index == j + 1, bottom, tla_splat(0)));
        tla_store(tla_at(p->l, j, first), tla_select(below, x, tla_select(index == j, top, tla_splat(0))));
        tla_store(tla_at(p->l, j + 1, first), tla_select(below, y, of_d));
    }
}

// Factors `count` columns, or one more to end a pair, and returns how many. `first` is the panel's place in the matrix.
TLA_FUNCTION int TLA(ldl_columns)(tla_team team, TLA(ldl_panel) panel, int count, int first, TLA_SPACE int *piv) {
    int j = 0;
    while (j < count) {
        tla_read_ahead(team.engine);
        const TLA(ldl_pivot) pivot = TLA(choose_pivot)(team, &panel, j);
        const int place = j + pivot.size - 1;
        if (pivot.size == 1)
            TLA(divide_by_single)(team, &panel, j, &pivot);
        else
            TLA(divide_by_pair)(team, &panel, j, &pivot);
        TLA(swap_symmetrically)(team, &panel, j, place, pivot.row);
        if (tla_rank(team) == 0) {
            piv[first + j] = first + j;
            piv[first + place] = first + pivot.row;
        }
        j += pivot.size;
        tla_sync();
    }
    return j;
}
