// PAP' = LDL' by a subgroup, with the pivots of lane.h and the arithmetic of panel.h.
//
// Local memory holds the lower triangle: L in the finished columns, and A in the rest. Each work-item stands for a row,
// follows it through the swaps, and keeps that row's entries of the panel's U = (LD)^T in registers. To form a column,
// all read one row of L. A pair takes two steps, so that the subgroups of a team keep pace whatever they choose.

#define TLA_LDL_HELD (TLA_SUBGROUP < TLA_LDL_PANEL ? TLA_SUBGROUP : TLA_LDL_PANEL)  // a work-item's entries of U

// The subgroup's local memory.
typedef struct {
    int n;                          // the same for all subgroups of a team
    TLA_LOCAL tla_entry *triangle;  // by rows, with no gaps, which spreads a column over the banks
    TLA_LOCAL tla_entry *above;     // for each column, D's entry above the diagonal
    TLA_LOCAL tla_entry *column;    // the one that a step has formed first
    TLA_LOCAL tla_entry *rivals_diagonal, *ballot;
} TLA_P(posted_ldl);

// What a step does: the row that it swaps in, and this work-item's entries of its columns of U and L.
typedef struct {
    tla_entry u, l;
    int row;
} TLA_P(ldl_column);

typedef struct {
    TLA_P(ldl_column) waiting;  // the end of a pair that has begun, unless its row is 0
    tla_real diagonal;          // D's entry at (place, place)
    int place;
    int pivot;  // piv[place]
} TLA_P(ldl_row);

// The panel's finished columns: `count` of them, a constant, from column `first` on.
typedef struct {
    const tla_entry *u;  // this work-item's entries
    int first, count;
} TLA_P(ldl_terms);

TLA_INLINE int TLA_P(row_start)(int row) { return (int)((unsigned)(row * (row + 1)) / 2); }

// Of (i, j) and (j, i), the one in the lower triangle has the larger offset.
TLA_INLINE TLA_LOCAL tla_entry *TLA_P(symmetric_entry)(TLA_P(posted_ldl) f, int i, int j) {
    return f.triangle + tla_max(TLA_P(row_start)(i) + j, TLA_P(row_start)(j) + i);
}

// The entry of column r at `place`, less its terms.
TLA_INLINE tla_entry TLA_P(form_entry)(TLA_P(posted_ldl) f, TLA_P(ldl_terms) terms, int place, int r) {
    const TLA_LOCAL tla_entry *l = f.triangle + (TLA_P(row_start)(r) + terms.first);
    tla_entry sum = *TLA_P(symmetric_entry)(f, place, r);
    if (place < r) sum = tla_conj(sum);
    TLA_UNROLL
    for (int k = 0; k < TLA_LDL_HELD; k++)
        if (k < terms.count) sum = tla_fma(-tla_conj(l[k]), terms.u[k], sum);
    return sum;
}

// Posts the entries of column j, which mean nothing above row j. Returns its rival, or 0 if it has only zeros below.
TLA_INLINE int TLA_P(post_formed)(tla_subgroup subgroup, TLA_P(posted_ldl) f, int place, int j, tla_entry entry) {
    f.column[place] = entry;
    const TLA_P(candidate) own = {place > j && subgroup.rank < f.n ? TLA_P(as_bits)(TLA_P(size)(entry)) : 0, place};
    const int rival = TLA_P(subgroup_best)(subgroup, own, f.ballot);
    tla_subgroup_sync(subgroup);
    return rival;
}

// Rules 2 to 4 ask for the largest entry of the rival's column. The larger that is, the earlier its verdict stands
// here. So each work-item judges by its own entry, and the first verdict holds.
enum { TLA_P(nan_in_rival), TLA_P(own_is_harmless), TLA_P(both_are_too_small), TLA_P(rival_will_do) };

TLA_INLINE int TLA_P(verdict_on)(tla_real top, tla_real largest, tla_real rivals_diagonal, tla_entry rivals_entry) {
    const tla_real rivals_largest = TLA_P(outweigh)(largest, rivals_entry);
    if (TLA_P(is_harmless)(top, largest, rivals_largest)) return TLA_P(own_is_harmless);
    if (TLA_P(is_too_small)(rivals_diagonal, rivals_largest)) return TLA_P(both_are_too_small);
    return rivals_largest >= 0 ? TLA_P(rival_will_do) : TLA_P(nan_in_rival);
}

// Whether the subgroup may skip calls that the team's others make.
TLA_INLINE bool TLA_P(is_alone)(tla_subgroup subgroup) {
    return subgroup.size == (subgroup.in_warp ? TLA_WARP : TLA_FIXED_TEAM);
}

// Chooses the pivot for the next step, unless that ends a pair.
TLA_INLINE TLA_P(ldl_column)
    TLA_P(choose_by_subgroup)(tla_subgroup subgroup, TLA_P(posted_ldl) f, TLA_P(ldl_terms) terms, TLA_P(ldl_row) *own) {
    const int j = terms.first + terms.count;
    const bool ends_pair = own->waiting.row != 0, in_step = !TLA_P(is_alone)(subgroup);
    TLA_P(ldl_column) column = own->waiting;
    own->waiting.row = 0;
    TLA_WHEN (!ends_pair || in_step) {
        const tla_entry entry = TLA_P(form_entry)(f, terms, own->place, j);
        const int r = TLA_P(post_formed)(subgroup, f, own->place, j, entry);
        const tla_entry leading = r != 0 ? f.column[r] : 0;
        const tla_real top = TLA_P(real_part)(f.column[j]), largest = TLA_P(size)(leading);
        const bool in_doubt = !ends_pair && TLA_P(is_too_small)(top, largest);
        bool paired = false;
        tla_entry rivals_entry = 0, divisor = TLA_P(from_real)(top);
        tla_real bottom = 0;
        if (!ends_pair) column = TLA_MAKE(TLA_P(ldl_column)){entry, column.l, j};
        TLA_WHEN (in_doubt || in_step) {
            rivals_entry = TLA_P(form_entry)(f, terms, own->place, r);
            if (own->place == r) *f.rivals_diagonal = rivals_entry;
            tla_subgroup_sync(subgroup);
            bottom = TLA_P(real_part)(*f.rivals_diagonal);
            const bool counts = own->place > j && own->place != r && subgroup.rank < f.n;
            const int vote =
                in_doubt ? TLA_P(verdict_on)(top, largest, bottom, counts ? rivals_entry : 0) : TLA_P(own_is_harmless);
            const int verdict =
                TLA_P(subgroup_least)(subgroup, vote * TLA_SUBGROUP + subgroup.rank, f.ballot) & -TLA_SUBGROUP;
            paired = verdict == TLA_P(both_are_too_small) *TLA_SUBGROUP;
            if (paired) {
                divisor = leading;
            } else if (verdict != TLA_P(own_is_harmless) *TLA_SUBGROUP) {
                divisor = TLA_P(from_real)(bottom);
                column = TLA_MAKE(TLA_P(ldl_column)){rivals_entry, column.l, r};
            }
        }
        if (!ends_pair && own->place >= j && subgroup.rank < f.n) {
            column.l = tla_divide(column.u, TLA_P(unless_zero)(divisor));
            if (paired) {
                own->waiting.l = tla_divide(rivals_entry, tla_conj(leading));
                TLA_P(solve_pair)(true, TLA_P(divided_pair)(top, leading, bottom), &column.l, &own->waiting.l);
                if (own->place == r) {
                    f.above[j + 1] = tla_conj(leading);
                    column.l = 0;
                }
            }
        }
        own->waiting.u = rivals_entry;
        own->waiting.row = paired ? r : 0;
    }
    return column;
}

// Swaps row and column j with the pivot's, and puts L's column and D's entry in the place of A's.
TLA_INLINE void TLA_P(place_column)(tla_subgroup subgroup, TLA_P(posted_ldl) f, int j, TLA_P(ldl_column) column,
                                    TLA_P(ldl_row) *own) {
    if (own->place == column.row) {
        own->place = j;
        own->pivot = column.row;
        own->diagonal = TLA_P(real_part)(column.u);
    } else if (subgroup.rank < f.n) {
        const tla_entry leaving = *TLA_P(symmetric_entry)(f, own->place, j);
        if (own->place == j) own->place = column.row;
        TLA_LOCAL tla_entry *other = TLA_P(symmetric_entry)(f, own->place, column.row);
        const tla_entry arriving = own->place < j ? *other : column.l;
        *other = own->place > j && own->place < column.row ? tla_conj(leaving) : leaving;  // it crosses the diagonal
        *TLA_P(symmetric_entry)(f, own->place, j) = arriving;
    }
    tla_subgroup_sync(subgroup);
}

// Ends a pair that a whole panel has begun, and takes the panel's terms from what is left of A. Returns where that
// starts. Only a subgroup that is alone has a second panel.
TLA_INLINE int TLA_P(update_by_subgroup)(tla_subgroup subgroup, TLA_P(posted_ldl) f, TLA_P(ldl_terms) terms,
                                         TLA_P(ldl_row) *own) {
    const int last = terms.first + terms.count;
    const TLA_P(ldl_column) late = own->waiting;
    own->waiting.row = 0;
    TLA_WHEN (late.row != 0) TLA_P(place_column)(subgroup, f, last, late, own);
    const int done = late.row != 0 ? last + 1 : last;
    TLA_ROLLED
    for (int r = done; r <= own->place && subgroup.rank < f.n; r++) {
        tla_entry sum = TLA_P(form_entry)(f, terms, own->place, r);
        if (late.row != 0) sum = tla_fma(-tla_conj(*TLA_P(symmetric_entry)(f, r, last)), late.u, sum);
        *TLA_P(symmetric_entry)(f, own->place, r) = sum;
    }
    tla_subgroup_sync(subgroup);
    return done;
}

// Factors the posted triangle, which all must see, and f.above must be zeros. On return all see the factor.
TLA_INLINE TLA_P(ldl_row) TLA_P(ldl_by_subgroup)(tla_subgroup subgroup, TLA_P(posted_ldl) f) {
    TLA_P(ldl_row) own = {{0, 0, 0}, 0, subgroup.rank, subgroup.rank};
    int first = 0;
    bool is_left;
    TLA_ROLLED
    do {
        tla_entry u[TLA_LDL_HELD];
        TLA_UNROLL
        for (int k = 0; k < TLA_LDL_HELD; k++) {
            u[k] = 0;
            TLA_WHEN (first + k < f.n) {
                const TLA_P(ldl_column) column =
                    TLA_P(choose_by_subgroup)(subgroup, f, TLA_MAKE(TLA_P(ldl_terms)){u, first, k}, &own);
                TLA_P(place_column)(subgroup, f, first + k, column, &own);
                u[k] = column.u;
            }
        }
        is_left = TLA_SUBGROUP > TLA_LDL_PANEL && first + TLA_LDL_PANEL < f.n;
        TLA_WHEN (is_left)
            first = TLA_P(update_by_subgroup)(subgroup, f, TLA_MAKE(TLA_P(ldl_terms)){u, first, TLA_LDL_HELD}, &own);
    } while (is_left);
    *TLA_P(symmetric_entry)(f, own.place, own.place) = TLA_P(from_real)(own.diagonal);
    tla_subgroup_sync(subgroup);
    return own;
}
