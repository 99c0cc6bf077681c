// AP = QR by a subgroup, for one tile of rows in local memory, with the steps and the arithmetic of pivoted.h.
//
// A work-item keeps to one column when it sums and deducts, and to its own rows when it swaps and scales. The pitch is
// odd, so that neither has bank conflicts.

#define TLA_PIVOTED_PITCH (TLA_SUBGROUP + 1)

// What goes with a column when it is swapped.
typedef struct {
    tla_real largest, squares, summed;
    int origin;
} TLA_P(column_state);

// The subgroup's local memory.
typedef struct {
    int rows, cols;                // the same for all subgroups of a team
    TLA_LOCAL tla_entry *a;        // with QR_PIVOTED_RUN - 1 idle rows below it
    TLA_LOCAL tla_entry *weights;  // a row for each step of the panel so far
    TLA_LOCAL tla_entry *sums, *ballot;
    TLA_LOCAL TLA_P(column_state) *swapped;  // the pivot's, and that of the column in its way
} TLA_P(posted_pivoting);

TLA_INLINE TLA_LOCAL tla_entry *TLA_P(posted_row)(TLA_LOCAL tla_entry *rows, int row) {
    return rows + row * TLA_PIVOTED_PITCH;
}

TLA_INLINE TLA_L(matrix) TLA_P(posted_column)(TLA_P(posted_pivoting) p, int col) {
    return TLA_L(strided_view)(p.a + col, p.rows, 1, TLA_PIVOTED_PITCH);
}

// Returns the pivot for step j, and swaps its state with that of column j. All see the pivot's in p.swapped.
TLA_INLINE int TLA_P(choose_posted)(tla_subgroup subgroup, TLA_P(posted_pivoting) p, int j, TLA_P(column_state) *own) {
    const bool is_left = subgroup.rank >= j && subgroup.rank < p.cols;
    if (is_left && TLA_P(is_spoilt)(own->squares, own->summed))
        own->squares = own->summed = TLA_L(remaining_squares)(TLA_P(posted_column)(p, subgroup.rank), j, 0, true);
    // Counted from j, the finished columns come last, and so lose a tie.
    const TLA_P(candidate) candidate = {is_left ? TLA_P(column_key)(own->squares, own->largest) : 0,
                                        (subgroup.rank - j) & (TLA_SUBGROUP - 1)};
    const int pivot = j + TLA_P(subgroup_best)(subgroup, candidate, p.ballot);
    if (subgroup.rank == pivot) p.swapped[0] = *own;
    if (subgroup.rank == j) p.swapped[1] = *own;
    tla_subgroup_sync(subgroup);
    if (subgroup.rank == pivot || subgroup.rank == j) *own = p.swapped[subgroup.rank == pivot ? 1 : 0];
    return pivot;
}

// Swaps the pivot's column into place j, brings it up to date, and boosts it.
TLA_INLINE void TLA_P(take_posted)(tla_subgroup subgroup, TLA_P(posted_pivoting) p, int j, int pending, int pivot,
                                   tla_real boost) {
    TLA_UNROLL
    for (int top = 0; top < TLA_SUBGROUP_ROWS; top += TLA_SUBGROUP) {
        const int row = top + subgroup.rank;
        if (row >= p.rows) continue;
        TLA_LOCAL tla_entry *entries = TLA_P(posted_row)(p.a, row);
        tla_entry x = entries[pivot];
        const tla_entry displaced = entries[j];
        TLA_OVERLAPPED
        for (int l = 0; l < (row >= j ? pending : 0); l++)
            x = tla_fma(-entries[j - pending + l], TLA_P(posted_row)(p.weights, l)[pivot], x);
        entries[pivot] = displaced;
        entries[j] = row >= j ? tla_scaled(boost, x) : x;
    }
    tla_subgroup_sync(subgroup);
    if (subgroup.rank < pending) {
        TLA_LOCAL tla_entry *weights = TLA_P(posted_row)(p.weights, subgroup.rank);
        weights[pivot] = weights[j];
    }
}

// The product of column j with another, below row j.
TLA_INLINE tla_entry TLA_P(posted_product)(TLA_P(posted_pivoting) p, int j, int col) {
    const TLA_LOCAL tla_entry *x = TLA_P(posted_row)(p.a, j + 1) + j, *own = TLA_P(posted_row)(p.a, j + 1) + col;
    const int run = QR_PIVOTED_RUN * TLA_PIVOTED_PITCH;
    tla_entry sum = 0;
    int left = p.rows - j - 1;
    TLA_ROLLED
    for (; left >= QR_PIVOTED_RUN; left -= QR_PIVOTED_RUN, x += run, own += run) {
        TLA_UNROLL
        for (int i = 0; i < run; i += TLA_PIVOTED_PITCH) sum = tla_fma(tla_conj(x[i]), own[i], sum);
    }
    TLA_UNROLL
    for (int i = 0; i + 1 < QR_PIVOTED_RUN; i++)
        if (i < left) sum = tla_fma(tla_conj(x[i * TLA_PIVOTED_PITCH]), own[i * TLA_PIVOTED_PITCH], sum);
    return TLA_P(sum_of_tile)(sum);
}

// Returns the w of a later column, and takes it from that column's head and squares.
TLA_INLINE tla_entry TLA_P(reflect_head)(TLA_P(posted_pivoting) p, int j, int pending, TLA_P(reflector) h, int col,
                                         tla_entry sum, TLA_P(column_state) *own) {
    TLA_LOCAL tla_entry *heads = TLA_P(posted_row)(p.a, j);
    tla_entry head = heads[col];
    TLA_OVERLAPPED
    for (int l = 0; l < pending; l++) {
        const tla_entry earlier = TLA_P(posted_row)(p.weights, l)[col];
        head = tla_fma(-heads[j - pending + l], earlier, head);
        sum = tla_fma(-p.sums[j - pending + l], earlier, sum);
    }
    const tla_entry w = TLA_P(column_weight)(h.tau, h.ratio, head, sum), r = TLA_P(add_scaled)(-1, w, head);
    heads[col] = r;
    own->squares = TLA_P(less_squared)(r, own->squares);
    return w;
}

// Applies step j, whose weight is w, and those pending before it, to a later column.
TLA_INLINE void TLA_P(deduct_posted)(TLA_P(posted_pivoting) p, int j, int pending, int col, tla_entry w) {
    TLA_LOCAL tla_entry *own = TLA_P(posted_row)(p.a, j + 1) + col;
    const TLA_LOCAL tla_entry *v = TLA_P(posted_row)(p.a, j + 1) + j;
    const int run = QR_PIVOTED_RUN * TLA_PIVOTED_PITCH;
    TLA_ROLLED
    for (int top = j + 1; top < p.rows; top += QR_PIVOTED_RUN, own += run, v += run) {
        tla_entry x[QR_PIVOTED_RUN];
        TLA_UNROLL
        for (int i = 0; i < QR_PIVOTED_RUN; i++) x[i] = own[i * TLA_PIVOTED_PITCH];
        TLA_OVERLAPPED
        for (int l = 0; l < pending; l++) {
            const tla_entry earlier = TLA_P(posted_row)(p.weights, l)[col];
            TLA_UNROLL
            for (int i = 0; i < QR_PIVOTED_RUN; i++)
                x[i] = tla_fma(-v[i * TLA_PIVOTED_PITCH - pending + l], earlier, x[i]);
        }
        TLA_UNROLL
        for (int i = 0; i < QR_PIVOTED_RUN; i++) x[i] = tla_fma(-v[i * TLA_PIVOTED_PITCH], w, x[i]);
        TLA_UNROLL
        for (int i = 0; i < QR_PIVOTED_RUN; i++) own[i * TLA_PIVOTED_PITCH] = x[i];
    }
}

// Factors the posted columns, which are balanced and lifted. Returns the tau of this work-item's column, and on return
// each sees its own column.
TLA_INLINE tla_entry TLA_P(pivot_by_subgroup)(tla_subgroup subgroup, TLA_P(posted_pivoting) p,
                                              TLA_P(column_state) *own) {
    const int col = subgroup.rank, panel = TLA_PIVOTED_STEPS(TLA_SUBGROUP);
    tla_entry tau = 0;
    TLA_ROLLED
    for (int j = 0, pending = 0; j < tla_min(p.rows, p.cols); j++) {
        const int pivot = TLA_P(choose_posted)(subgroup, p, j, own);
        const TLA_P(scaling) boost = TLA_P(boosting)(p.swapped[0].squares);
        TLA_P(take_posted)(subgroup, p, j, pending, pivot, boost.down);
        const tla_entry head = TLA_P(posted_row)(p.a, j)[j];
        const tla_entry sum = col >= j - pending && col < p.cols ? TLA_P(posted_product)(p, j, col) : 0;
        p.sums[col] = sum;
        tla_subgroup_sync(subgroup);

        const TLA_P(reflector) h = TLA_P(lifted_reflector)(head, TLA_P(real_part)(p.sums[j]), boost);
        const bool is_later = col > j && col < p.cols;
        const tla_entry w = is_later ? TLA_P(reflect_head)(p, j, pending, h, col, sum, own) : 0;
        if (col == j) tau = h.tau;
        TLA_UNROLL
        for (int top = 0; top < TLA_SUBGROUP_ROWS; top += TLA_SUBGROUP) {
            const int row = top + subgroup.rank;
            TLA_LOCAL tla_entry *x = TLA_P(posted_row)(p.a, row) + j;
            if (row >= j && row < p.rows) *x = row == j ? TLA_P(from_real)(h.beta) : tla_mul(*x, h.ratio);
        }

        // A subgroup that has panels is a whole team.
        bool ends_panel = true;
        if (panel > 1) {
            TLA_P(posted_row)(p.weights, pending)[col] = w;
            const bool spoilt = is_later && TLA_P(is_spoilt)(own->squares, own->summed);
            ends_panel = tla_first_failure(subgroup, spoilt, col, p.ballot) != 0 || pending + 1 == panel;
        } else {
            tla_subgroup_sync(subgroup);
        }
        if (ends_panel && is_later) TLA_P(deduct_posted)(p, j, pending, col, w);
        pending = ends_panel ? 0 : pending + 1;
    }
    return tau;
}

TLA_INLINE TLA_P(posted_pivoting) posted_pivoting(tla_team team, const tla_task *task, tla_subgroup subgroup) {
    TLA_P(posted_pivoting) p;
    p.rows = tla_rows_in(task, QR_A);
    p.cols = tla_cols_in(task, QR_A);
    p.a = TLA_P(take_for_subgroup)(&team, subgroup, QR_PIVOTED_SCRATCH(TLA_SUBGROUP_ROWS, TLA_SUBGROUP));
    p.weights = TLA_P(posted_row)(p.a, TLA_SUBGROUP_ROWS + QR_PIVOTED_RUN - 1);
    p.sums = TLA_P(posted_row)(p.weights, TLA_PIVOTED_STEPS(TLA_SUBGROUP));
    p.swapped = (TLA_LOCAL TLA_P(column_state) *)(p.sums + TLA_SUBGROUP);
    p.ballot = (TLA_LOCAL tla_entry *)(p.swapped + 2);
    return p;
}

// Posts this work-item's column of A, balanced and lifted. Returns its largest magnitude.
TLA_INLINE tla_real post_lifted(tla_subgroup subgroup, tla_matrix a, TLA_P(posted_pivoting) p) {
    tla_entry column[TLA_SUBGROUP_ROWS];
    tla_real largest = 0;
    TLA(load_columns)(subgroup, a, 0, TLA_SUBGROUP_ROWS, column);
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP_ROWS; i++) largest = TLA_P(outweigh)(largest, column[i]);
    const tla_real down = TLA_P(balancing)(largest).down, lift = TLA_P(power_of_two)(TLA_P(lift_of)(largest));
    TLA_UNROLL
    for (int i = 0; i < TLA_SUBGROUP_ROWS + QR_PIVOTED_RUN - 1; i++)
        TLA_P(posted_row)(p.a, i)[subgroup.rank] =
            i < TLA_SUBGROUP_ROWS ? tla_scaled(lift, tla_scaled(down, column[i])) : 0;
    return largest;
}

// Scales a posted column of R back. Returns whether it survives, with a divisor on the diagonal if it has one there.
TLA_INLINE bool restore_posted(TLA_P(posted_pivoting) p, int col, tla_real largest) {
    const TLA_L(matrix) r = TLA_L(rows_of)(TLA_P(posted_column)(p, col), 0, tla_min(col + 1, p.rows));
    const tla_real back = TLA_P(power_of_two)(-TLA_P(lift_of)(largest));
    TLA_OVERLAPPED
    for (int i = 0; i < r.rows; i++) *TLA_L(at)(r, i, 0) = tla_scaled(back, *TLA_L(at)(r, i, 0));
    return TLA_L(restore_column)(r, largest) && (col >= p.rows || TLA_P(is_divisor)(*TLA_L(at)(r, col, 0)));
}

TLA_INLINE void entry_subgroup_qr_pivoted(tla_team team, const tla_task *task) {
    const tla_subgroup subgroup = tla_subgroup_of(team, TLA_SUBGROUP);
    const TLA_P(posted_pivoting) p = posted_pivoting(team, task, subgroup);
    const int col = subgroup.rank;
    const tla_real largest = post_lifted(subgroup, tla_subgroup_argument(task, subgroup, QR_A), p);
    TLA_P(column_state) own = {largest, 0, 1, col};  // its squares count as spoilt
    const tla_entry tau = TLA_P(pivot_by_subgroup)(subgroup, p, &own);
    const bool failed = col < p.cols && !restore_posted(p, col, own.largest);
    const int info = tla_first_failure(subgroup, failed, col, p.ballot);
    if (col >= p.cols || !tla_has_matrix(task, subgroup)) return;

    const tla_matrix to = tla_subgroup_argument(task, subgroup, QR_FACTOR);
    TLA_GLOBAL tla_entry *entry = to.data + col;
    TLA_OVERLAPPED
    for (int i = 0; i < p.rows; i++, entry += to.stride) *entry = TLA_P(posted_row)(p.a, i)[col];
    if (col < p.rows) tla_subgroup_argument(task, subgroup, QR_TAU).data[col] = tau;
    tla_subgroup_integers(task, subgroup, QR_ORDER)[col] = own.origin;
    if (col == 0) *tla_subgroup_integers(task, subgroup, QR_INFO) = info;
}
TLA_KERNEL(subgroup_qr_pivoted, TLA_SUBGROUPS)
