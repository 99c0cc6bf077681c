// AX = B to full working accuracy, as far as A's condition allows. An attempt is:
//
//   1. Scale A's rows by powers of two, and then its columns, to largest entries near 1. Factor that.
//   2. Scale B's rows alike, and its columns by themselves. Start from X = 0.
//   3. Solve for the residual, add that to X, and find the next residual in twice the working precision. A column stops
//      when its correction has grown, or is down to a rounding error.
//   4. Judge each column, and scale it back.
//
// Scaling can mislead pivoting, or take an entry out of the range. So where it leaves doubt, a second attempt goes
// without, and each column gets the better of the two. Steps 2 to 4 take any share of the columns.

#define TLA_SLAB 16  // rows of the scaled A that are stored side by side, column after column

typedef struct {
    TLA(lu) f;
    tla_matrix slabs;
    TLA_SPACE int *of_rows, *of_columns;  // exponents
    TLA_SPACE int *scaled_info, *underflowed;
    TLA_SPACE tla_real *norm;
    TLA_SPACE tla_entry *probes;
    tla_matrix sides, solution, residual, best;  // from here on, each has some of the k columns
    tla_real_matrix terms;
    TLA_SPACE int *of_sides, *open;
    TLA_SPACE tla_real *last, *doubt;  // the size of a column's last correction, and the doubt about the best
} TLA(refinement);

// As `carve`, for integers. Each takes an entry's place.
TLA_INLINE TLA_SPACE int *TLA(carve_integers)(TLA_SPACE tla_entry **work, int count) {
    return (TLA_SPACE int *)TLA(carve)(work, 1, count).data;
}

// `work` holds tla_refinement_work_size(n, k) elements.
TLA_INLINE TLA(refinement) TLA(refinement_of)(int n, int k, tla_range cols, TLA_SPACE tla_entry *work) {
    TLA(refinement) r;
    r.slabs = TLA(carve)(&work, tla_ceil_div(n, TLA_SLAB) * n, TLA_SLAB);
    r.f.a = TLA(carve)(&work, n, n);
    r.f.piv = TLA(carve_integers)(&work, n);
    r.f.info = TLA(carve_integers)(&work, 1);
    r.of_rows = TLA(carve_integers)(&work, n);
    r.of_columns = TLA(carve_integers)(&work, n);
    r.scaled_info = TLA(carve_integers)(&work, 1);
    r.underflowed = TLA(carve_integers)(&work, n);
    r.norm = TLA(carve_reals)(&work, 1, 1).data;
    r.probes = TLA(carve)(&work, n, 2).data;
    r.sides = TLA(columns_of)(TLA(carve)(&work, n, k), cols.from, cols.to);
    r.solution = TLA(columns_of)(TLA(carve)(&work, n, k), cols.from, cols.to);
    r.residual = TLA(columns_of)(TLA(carve)(&work, n, k), cols.from, cols.to);
    r.terms = TLA_R(columns_of)(TLA(carve_reals)(&work, n, k), cols.from, cols.to);
    r.best = TLA(columns_of)(TLA(carve)(&work, n, k), cols.from, cols.to);
    r.of_sides = TLA(carve_integers)(&work, k) + cols.from;
    r.open = TLA(carve_integers)(&work, k) + cols.from;
    r.last = TLA(carve_reals)(&work, 1, k).data + cols.from;
    r.doubt = TLA(carve_reals)(&work, 1, k).data + cols.from;
    return r;
}

// Scales by the rows' exponents, and by those that it finds to bring each column to about 2^lift. Unless that is null,
// `underflowed` notes each column where an entry has.
TLA_FUNCTION void TLA(equilibrate)(tla_team team, tla_matrix from, const TLA_SPACE int *of_rows, bool scaled, int lift,
                                   TLA_SPACE int *of_columns, TLA_SPACE int *underflowed, tla_matrix to) {
    for (int col = tla_rank(team) * TLA_WIDTH; col < to.cols; col += tla_size(team) * TLA_WIDTH) {
        const int count = tla_min(to.cols - col, TLA_WIDTH);
        tla_bits exponent = TLA_V(true_exponent)(tla_rsplat(0));
        for (int row = 0; row < to.rows; row++) {
            const tla_vector x = tla_load_lanes(tla_at(from, row, col), 0, count);
            exponent = TLA_V(larger)(exponent, TLA_V(true_exponent)(TLA_V(size)(x)) - of_rows[row]);
        }
        exponent = scaled ? TLA_V(usable_exponent)(exponent) - lift : TLA_V(splat_bits)(0);
        tla_mask lost = tla_splat_int(0);
        for (int row = 0; row < to.rows; row++) {
            const tla_vector x = tla_load_lanes(tla_at(from, row, col), 0, count);
            const tla_vector y = TLA_V(shifted)(x, -exponent - of_rows[row]);
            lost |= TLA_V(has_underflowed)(y, x);
            tla_store_lanes(tla_at(to, row, col), 0, count, y);
        }
        for (int i = 0; i < count; i++) {
            of_columns[col + i] = TLA_V(int_lane)((tla_mask)exponent, i);
            if (underflowed) underflowed[col + i] = TLA_V(int_lane)(lost, i) != 0;
        }
    }
    tla_sync();
}

// Step 1. rcond may be null.
TLA_FUNCTION void TLA(begin_refinement)(tla_team team, const TLA(refinement) *r, bool scaled, tla_matrix a,
                                        TLA_SPACE tla_real *rcond) {
    const int n = a.rows;
    for (int row = tla_rank(team); row < n; row += tla_size(team)) {
        tla_reals lanes = tla_rsplat(0);
        for (int col = 0; col < n; col += TLA_WIDTH)
            lanes = TLA_V(outweigh)(lanes, tla_load_lanes(tla_at(a, row, col), 0, n - col));
        const tla_real largest = TLA_RV(lane)(TLA_V(from_bits)(TLA_V(largest_lane)(TLA_V(as_bits)(lanes))), 0);
        r->of_rows[row] = scaled ? (int)TLA_P(usable_exponent)(TLA_P(true_exponent)(largest)) : 0;
    }
    tla_sync();
    TLA(equilibrate)(team, a, r->of_rows, scaled, 0, r->of_columns, r->underflowed, r->f.a);
    for (int top = 0; top < n; top += TLA_SLAB)
        TLA(spell_out)(team, tla_formed(TLA(rows_of)(r->f.a, top, tla_min(top + TLA_SLAB, n)), TLA_TRANSPOSED),
                       tla_block(r->slabs, top / TLA_SLAB * n, 0, n, TLA_SLAB));
    TLA(report_real)(team, r->norm, TLA(norm)(team, tla_plain(r->f.a), TLA_NORM_INF));
    tla_real norm = 0, estimate = 0;
    TLA_WHEN (rcond != 0) norm = TLA(norm)(team, tla_plain(r->f.a), TLA_NORM_ONE);
    TLA(lu_factor)(team, r->f, r->f.a);
    if (scaled && tla_rank(team) == 0) *r->scaled_info = *r->f.info;
    TLA_WHEN (rcond != 0) estimate = TLA(lu_rcond)(team, r->f, norm, r->probes);
    TLA(report_real)(team, rcond, estimate);
}

// A lane keeps the sum of one row and one column.
TLA_INLINE void TLA(find_residual)(tla_team team, const TLA(refinement) *r) {
    const int n = r->f.a.rows;
    const tla_matrix x = r->solution;
    for (int row = tla_rank(team) * TLA_WIDTH; row < n; row += tla_size(team) * TLA_WIDTH)
        for (int col = 0; col < x.cols; col++) {
            const TLA_SPACE tla_entry *entries = tla_at(r->slabs, row / TLA_SLAB * n, row % TLA_SLAB);
            TLA_V(long_sum) sum =
                TLA_V(long_sum_from)(TLA(gather)(tla_at(r->sides, row, col), r->sides.stride, n - row));
            for (int j = 0; j < n; j++)
                sum = TLA_V(deduct_exactly)(sum, tla_load(entries + j * TLA_SLAB), tla_splat(*tla_at(x, j, col)));
            TLA(scatter)(tla_at(r->residual, row, col), r->residual.stride, n - row, TLA_V(rounded_sum)(sum));
            TLA_R(scatter)(TLA_R(at)(r->terms, row, col), r->terms.stride, n - row, TLA_V(terms_of_sum)(sum));
        }
    tla_sync();
}

// Adds the corrections that stand in the residual's place. Returns whether any column may still improve.
TLA_INLINE bool TLA(correct)(tla_team team, const TLA(refinement) *r, int step) {
    bool any_open = false;
    for (int col = tla_rank(team); col < r->solution.cols; col += tla_size(team)) {
        if (step > 0 && !r->open[col]) continue;
        const tla_real size = TLA(largest_in_column)(r->residual, col);
        const bool improves = step == 0 || TLA_P(improves)(step, size, r->last[col]);
        for (int row = 0; row < r->solution.rows && improves; row++)
            *tla_at(r->solution, row, col) += *tla_at(r->residual, row, col);
        r->open[col] = improves && TLA_P(may_improve)(size, TLA(largest_in_column)(r->solution, col));
        r->last[col] = size;
        any_open |= r->open[col];
    }
    return TLA_P(team_any)(team, any_open);
}

// Step 4, for one work-item.
TLA_INLINE void TLA(keep_if_better)(const TLA(refinement) *r, bool scaled, int col, tla_real_matrix error) {
    const int n = r->solution.rows;
    TLA_P(refined_column) c = {*r->norm, 0, 0, 0, r->last[col], *r->f.info != 0, 0, 0};
    for (int row = 0; row < n; row++) {
        c.x = TLA_P(larger_modulus)(c.x, *tla_at(r->solution, row, col));
        c.b = TLA_P(larger_modulus)(c.b, *tla_at(r->sides, row, col));
        c.residual = TLA_P(larger_modulus)(c.residual, *tla_at(r->residual, row, col));
        c.underflowed |= r->underflowed[row];
        c.magnified |= r->of_sides[col] > r->of_columns[row];
    }
    tla_real misfit = 0;
    for (int row = 0; row < n; row++)
        misfit = TLA_RP(outweigh)(misfit,
                                  TLA_P(misfit_of)(&c, *tla_at(r->residual, row, col), *TLA_R(at)(r->terms, row, col)));
    const tla_real doubt = TLA_P(doubt_about)(&c, scaled, misfit);
    if (!scaled) {
        tla_real gap = 0;
        for (int row = 0; row < n; row++)
            gap = TLA_P(outweigh)(gap, *tla_at(r->solution, row, col) - *tla_at(r->best, row, col));
        if (!TLA_P(replaces)(&c, doubt, r->doubt[col], gap)) return;
    }
    r->doubt[col] = doubt;
    if (error.data) *TLA_R(at)(error, col, 0) = TLA_P(backward_error)(&c);
    for (int row = 0; row < n; row++)
        *tla_at(r->best, row, col) =
            TLA_P(shifted)(*tla_at(r->solution, row, col), r->of_sides[col] - r->of_columns[row]);
}

// Steps 2 to 4. `error`, a column, may be none.
TLA_FUNCTION void TLA(refine)(tla_team team, const TLA(refinement) *r, bool scaled, tla_matrix b,
                              tla_real_matrix error) {
    TLA(equilibrate)(team, b, r->of_rows, scaled, TLA_SIDES_LIFT, r->of_sides, 0, r->sides);
    TLA(copy)(team, r->sides, r->residual);
    TLA(fill)(team, r->solution, 0, 0);
    bool open;
    int step = 0;
    do {
        TLA(lu_solve)(team, r->f, false, r->residual, r->residual);
        open = TLA(correct)(team, r, step);
        TLA(find_residual)(team, r);
    } while (open && ++step < TLA_REFINEMENT_STEPS);
    for (int col = tla_rank(team); col < b.cols; col += tla_size(team)) TLA(keep_if_better)(r, scaled, col, error);
    tla_sync();
}

TLA_INLINE tla_real TLA(largest_doubt)(const TLA(refinement) *r) {
    return TLA_R(largest_in_column)(TLA_R(view)(r->doubt, r->best.cols, 1), 0);
}

TLA_INLINE bool TLA(needs_second_attempt)(const TLA(refinement) *r) {
    return TLA(largest_doubt)(r) > TLA_NO_DOUBT || *r->scaled_info != 0;
}

// For all of the columns. Only now may x take b's place.
TLA_INLINE void TLA(end_refinement)(tla_team team, const TLA(refinement) *r, tla_matrix x, TLA_SPACE int *info) {
    if (tla_rank(team) == 0) *info = TLA_P(refined_info)(x.rows, *r->scaled_info, *r->f.info, TLA(largest_doubt)(r));
    TLA(copy)(team, r->best, x);
}
