// AX = B to full working accuracy, as far as A's condition allows.
//
//   1. Scale A's rows by powers of two, and then its columns, to largest entries near 1. Factor that.
//   2. Scale B's rows alike, and its columns by themselves. Start from X = 0.
//   3. Solve for the residual, add that to X, and find the next residual in twice the working precision. A column stops
//      when its correction has grown, or is down to a rounding error.
//   4. Scale X back.
//
// Steps 2 to 4 take any share of the columns.

#define TLA_SLAB 16  // rows of the scaled A that are stored side by side, column after column

typedef struct {
    TLA(lu) f;
    tla_matrix slabs;
    TLA_SPACE int *of_rows, *of_columns;  // exponents
    TLA_SPACE tla_real *norm, *probes;
    tla_matrix sides, solution, residual;  // from here on, each has some of the k columns
    TLA_SPACE int *of_sides;
    TLA_SPACE tla_real *last;  // the size of a column's last correction, or -1 once it has stopped
} TLA(refinement);

// `work` holds tla_refinement_work_size(n, k) elements.
TLA_INLINE TLA(refinement)
    TLA(refinement_of)(int n, int k, tla_range cols, TLA_SPACE tla_real *work, TLA_SPACE int *info) {
    TLA(refinement) r;
    r.slabs = TLA(carve)(&work, tla_ceil_div(n, TLA_SLAB) * n, TLA_SLAB);
    r.f.a = TLA(carve)(&work, n, n);
    r.f.piv = (TLA_SPACE int *)TLA(carve)(&work, 1, n).data;
    r.f.info = info;
    r.of_rows = (TLA_SPACE int *)TLA(carve)(&work, 1, n).data;
    r.of_columns = (TLA_SPACE int *)TLA(carve)(&work, 1, n).data;
    r.norm = TLA(carve)(&work, 1, 1).data;
    r.probes = TLA(carve)(&work, n, 2).data;
    r.sides = TLA(columns_of)(TLA(carve)(&work, n, k), cols.from, cols.to);
    r.solution = TLA(columns_of)(TLA(carve)(&work, n, k), cols.from, cols.to);
    r.residual = TLA(columns_of)(TLA(carve)(&work, n, k), cols.from, cols.to);
    r.of_sides = (TLA_SPACE int *)TLA(carve)(&work, 1, k).data + cols.from;
    r.last = work + cols.from;
    return r;
}

TLA_INLINE tla_real TLA(largest_in_column)(tla_matrix m, int col) {
    tla_real largest = 0;
    for (int row = 0; row < m.rows; row++) largest = TLA_P(outweigh)(largest, *tla_at(m, row, col));
    return largest;
}

// Scales by the rows' exponents, and by those that it finds to bring each column to about 2^lift.
TLA_FUNCTION void TLA(equilibrate)(tla_team team, tla_matrix from, const TLA_SPACE int *of_rows, int lift,
                                   TLA_SPACE int *of_columns, tla_matrix to) {
    for (int col = tla_rank(team) * TLA_WIDTH; col < to.cols; col += tla_size(team) * TLA_WIDTH) {
        const int count = tla_min(to.cols - col, TLA_WIDTH);
        tla_bits exponent = TLA_V(true_exponent)(tla_splat(0));
        for (int row = 0; row < to.rows; row++) {
            const tla_vector x = tla_load_lanes(tla_at(from, row, col), 0, count);
            exponent = TLA_V(larger)(exponent, TLA_V(true_exponent)(x) - of_rows[row]);
        }
        exponent = TLA_V(usable_exponent)(exponent) - lift;
        for (int i = 0; i < count; i++) of_columns[col + i] = TLA_V(int_lane)((tla_mask)exponent, i);
        for (int row = 0; row < to.rows; row++) {
            const tla_vector x = tla_load_lanes(tla_at(from, row, col), 0, count);
            tla_store_lanes(tla_at(to, row, col), 0, count, TLA_V(shifted)(x, -exponent - of_rows[row]));
        }
    }
    tla_sync();
}

// Step 1. rcond may be null.
TLA_FUNCTION void TLA(begin_refinement)(tla_team team, const TLA(refinement) *r, tla_matrix a,
                                        TLA_SPACE tla_real *rcond) {
    const int n = a.rows;
    for (int row = tla_rank(team); row < n; row += tla_size(team)) {
        tla_vector lanes = tla_splat(0);
        for (int col = 0; col < n; col += TLA_WIDTH)
            lanes = TLA_V(outweigh)(lanes, tla_load_lanes(tla_at(a, row, col), 0, n - col));
        const tla_real largest = TLA_V(lane)(TLA_V(as_vector)(TLA_V(largest_lane)(TLA_V(as_bits)(lanes))), 0);
        r->of_rows[row] = (int)TLA_P(usable_exponent)(TLA_P(true_exponent)(largest));
    }
    tla_sync();
    TLA(equilibrate)(team, a, r->of_rows, 0, r->of_columns, r->f.a);
    for (int top = 0; top < n; top += TLA_SLAB)
        TLA(spell_out)(team, tla_formed(TLA(rows_of)(r->f.a, top, tla_min(top + TLA_SLAB, n)), TLA_TRANSPOSED),
                       tla_block(r->slabs, top / TLA_SLAB * n, 0, n, TLA_SLAB));
    TLA(report_real)(team, r->norm, TLA(norm)(team, tla_plain(r->f.a), TLA_NORM_INF));
    const tla_real norm = TLA(norm)(team, tla_plain(TLA(only_if)(rcond != 0, r->f.a)), TLA_NORM_ONE);
    TLA(lu_factor)(team, r->f, r->f.a);
    TLA(lu) wanted = r->f;
    wanted.a = TLA(only_if)(rcond != 0, wanted.a);
    TLA(report_real)(team, rcond, TLA(lu_rcond)(team, wanted, norm, r->probes));
}

// A lane keeps the sum of one row and one column.
TLA_INLINE void TLA(find_residual)(tla_team team, const TLA(refinement) *r) {
    const int n = r->f.a.rows;
    const tla_matrix x = r->solution;
    for (int row = tla_rank(team) * TLA_WIDTH; row < n; row += tla_size(team) * TLA_WIDTH)
        for (int col = 0; col < x.cols; col++) {
            const TLA_SPACE tla_real *entries = tla_at(r->slabs, row / TLA_SLAB * n, row % TLA_SLAB);
            TLA_V(long_sum) sum = {TLA(gather)(tla_at(r->sides, row, col), r->sides.stride, n - row), tla_splat(0)};
            for (int j = 0; j < n; j++)
                sum = TLA_V(deduct_exactly)(sum, tla_load(entries + j * TLA_SLAB), tla_splat(*tla_at(x, j, col)));
            TLA(scatter)(tla_at(r->residual, row, col), r->residual.stride, n - row, sum.high + sum.low);
        }
    tla_sync();
}

// Adds the corrections that stand in the residual's place. Returns whether any column may still improve.
TLA_INLINE bool TLA(correct)(tla_team team, const TLA(refinement) *r, int step) {
    bool any_open = false;
    for (int col = tla_rank(team); col < r->solution.cols; col += tla_size(team)) {
        const tla_real size = TLA(largest_in_column)(r->residual, col);
        bool open = step == 0 || (r->last[col] >= 0 && TLA_P(improves)(step, size, r->last[col]));
        for (int row = 0; row < r->solution.rows && open; row++)
            *tla_at(r->solution, row, col) += *tla_at(r->residual, row, col);
        open = open && TLA_P(may_improve)(size, TLA(largest_in_column)(r->solution, col));
        r->last[col] = open ? size : -1;
        any_open |= open;
    }
    return TLA_P(team_any)(team, any_open);
}

// Steps 2 to 4. x may be b, and `error`, a column, may be none.
TLA_FUNCTION void TLA(refine)(tla_team team, const TLA(refinement) *r, tla_matrix b, tla_matrix x, tla_matrix error) {
    TLA(equilibrate)(team, b, r->of_rows, TLA_SIDES_LIFT, r->of_sides, r->sides);
    TLA(copy)(team, r->sides, r->residual);
    TLA(fill)(team, r->solution, 0, 0);
    bool open;
    int step = 0;
    do {
        TLA(lu_solve)(team, r->f, false, r->residual, r->residual);
        open = TLA(correct)(team, r, step);
        TLA(find_residual)(team, r);
    } while (open && ++step < TLA_REFINEMENT_STEPS);
    for (int col = tla_rank(team); col < error.rows; col += tla_size(team))
        *tla_at(error, col, 0) =
            TLA_P(backward_error)(*r->f.info != 0, TLA(largest_in_column)(r->residual, col), *r->norm,
                                  TLA(largest_in_column)(r->solution, col), TLA(largest_in_column)(r->sides, col));
    const tla_spread s = tla_spread_over(team, x.cols, 1);
    for (int row = s.row; row < x.rows; row += s.row_step)
        for (int col = s.col; col < x.cols; col += s.col_step)
            *tla_at(x, row, col) =
                TLA_P(shifted)(*tla_at(r->solution, row, col), r->of_sides[col] - r->of_columns[row]);
    tla_sync();
}
