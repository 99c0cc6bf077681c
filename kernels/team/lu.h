// PA = LU with partial pivoting, and what is built on it.

typedef struct {
    tla_matrix a;        // n x n: U, and L below its unit diagonal
    TLA_SPACE int *piv;  // n: the row, from 0, that was swapped with row j at step j
    TLA_SPACE int *info;
} TLA(lu);

// Applies the factored columns [first, last) to the columns [from, to), whose rows are already swapped.
TLA_FUNCTION void TLA(lu_update)(tla_team team, tla_matrix a, int first, int last, int from, int to) {
    if (from >= to) return;
    const int depth = last - first, below = a.rows - last;
    const tla_matrix u = tla_block(a, first, from, depth, to - from);
    TLA(substitute)(team, tla_block(a, first, first, depth, depth), TLA_LOWER | TLA_UNIT, u);
    TLA(product)(team, tla_block(a, last, from, below, to - from), tla_plain(tla_block(a, last, first, below, depth)),
                 tla_plain(u), TLA_SUBTRACT);
}

// Factors the columns [first, last), which all earlier ones have updated. It swaps rows within them alone.
TLA_FUNCTION void TLA(lu_columns)(tla_team team, TLA(lu) f, int first, int last) {
    for (int j = first; j < last; j += TLA_PANEL) {
        const int done = tla_min(j + TLA_PANEL, last), span = tla_min(tla_span(done - first), TLA_BLOCK);
        TLA(lu_panel)(team, tla_block(f.a, j, j, f.a.rows - j, done - j), j, f.piv);
        TLA(swap_rows)(team, TLA(columns_of)(f.a, first, j), f.piv, j, done, false);
        TLA(swap_rows)(team, TLA(columns_of)(f.a, done, last), f.piv, j, done, false);
        TLA(lu_update)(team, f.a, done - span, done, done, span == TLA_BLOCK ? last : tla_min(done + span, last));
    }
}

TLA_FUNCTION void TLA(lu_factor)(tla_team team, TLA(lu) f, tla_matrix a) {
    TLA(bring)(team, a, f.a);
    TLA(lu_columns)(team, f, 0, f.a.cols);
    TLA(report)(team, f.info, TLA(first_bad_diagonal)(team, f.a, false));
}

// A factor with a pivot outside the matrix counts as failed.
TLA_FUNCTION bool TLA(lu_failed)(tla_team team, TLA(lu) f) {
    int failed = *f.info != 0;
    for (int j = tla_rank(team); j < f.a.rows; j += tla_size(team)) failed |= f.piv[j] < 0 || f.piv[j] >= f.a.rows;
    return TLA_P(team_any)(team, failed);
}

// Solves AX = B or A'X = B.
TLA_FUNCTION void TLA(lu_solve)(tla_team team, TLA(lu) f, bool transposed, tla_matrix b, tla_matrix x) {
    if (TLA(lu_failed)(team, f)) {
        TLA(fill)(team, x, 0, 0);
        return;
    }
    const int l = TLA_LOWER | TLA_UNIT, u = TLA_UPPER, n = x.rows;
    TLA(bring)(team, b, x);
    TLA(swap_rows)(team, x, f.piv, 0, transposed ? 0 : n, false);
    TLA(substitute_twice)(team, f.a, transposed ? u | TLA_TRANSPOSED : l, transposed ? l | TLA_TRANSPOSED : u, x);
    TLA(swap_rows)(team, x, f.piv, 0, transposed ? n : 0, true);
}

// The inverse as U^-1 L^-1 P, which saves a third of the work by leaving out the zeros above L^-1's diagonal. Their
// terms cannot change a bit, since a sound factor's L is finite. Swapping columns suits only a CPU.
TLA_FUNCTION void TLA(invert_by_triangles)(tla_team team, TLA(lu) f, tla_matrix x) {
    const int n = x.rows;
    for (int first = 0; first < n; first += TLA_BLOCK)
        TLA(substitute)(team, tla_block(f.a, first, first, n - first, n - first), TLA_LOWER | TLA_UNIT,
                        tla_block(x, first, first, n - first, tla_min(TLA_BLOCK, n - first)));
    TLA(substitute)(team, f.a, TLA_UPPER, x);
    for (int row = 0; row < n; row++) {
        TLA_SPACE tla_real *entries = tla_at(x, row, 0);
        for (int j = n - 1; j >= 0; j--) {
            const tla_real kept = entries[j];
            entries[j] = entries[f.piv[j]];
            entries[f.piv[j]] = kept;
        }
    }
}

// x becomes the inverse's columns from `first` on.
TLA_FUNCTION void TLA(lu_inverse)(tla_team team, TLA(lu) f, tla_matrix x, int first) {
    TLA(fill)(team, x, 0, 0);
    TLA(diag_add)(team, TLA(rows_of)(x, first, x.rows), 1, TLA(none)());
    if (!TLA_COOPERATIVE && x.cols == x.rows && x.rows >= 2 * TLA_BLOCK && !TLA(lu_failed)(team, f))
        TLA(invert_by_triangles)(team, f, x);
    else
        TLA(lu_solve)(team, f, false, x, x);
}

// Writes whichever of the three has a pointer.
TLA_FUNCTION void TLA(lu_determinant)(tla_team team, TLA(lu) f, TLA_SPACE tla_real *value, TLA_SPACE tla_real *sign,
                                      TLA_SPACE tla_real *log_magnitude) {
    const bool failed = TLA(lu_failed)(team, f);
    if (tla_rank(team) == 0) {
        TLA_P(long_product) product = TLA(diagonal_product)(f.a);
        for (int j = 0; j < f.a.rows; j++) product.fraction = f.piv[j] == j ? product.fraction : -product.fraction;
        const TLA_P(determinant) d = TLA_P(determinant_of)(product, failed);
        if (value) *value = d.value;
        if (sign) *sign = d.sign;
        if (log_magnitude) *log_magnitude = d.log;
    }
    tla_sync();
}
