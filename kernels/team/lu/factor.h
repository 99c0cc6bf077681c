// PA = LU with partial pivoting, by recursive halving of the columns:
//
//   1. Factor a leaf of columns, from its diagonal down, and apply its row swaps to the other columns.
//   2. With the finished columns on the left as [L11; L21], the next ones get U12 = L11^-1 A12 and A22 -= L21 U12.
//
// Step 2 reaches as far as tla_span says, and after each TLA_BLOCK columns over all that is left.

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
    for (int j = first, done = 0; j < last; j = done) {
        done = tla_min(j + TLA(lu_leaf_width)(team, f.a.rows - j, j - first), last);
        TLA(lu_leaf)(team, tla_block(f.a, j, j, f.a.rows - j, done - j), j, f.piv);
        TLA(swap_rows)(team, TLA(columns_of)(f.a, first, j), f.piv, j, done, false);
        TLA(swap_rows)(team, TLA(columns_of)(f.a, done, last), f.piv, j, done, false);
        const int span = tla_min(tla_span(done - first), TLA_BLOCK);
        TLA(lu_update)(team, f.a, done - span, done, done, span == TLA_BLOCK ? last : tla_min(done + span, last));
    }
}

TLA_FUNCTION void TLA(lu_factor)(tla_team team, TLA(lu) f, tla_matrix a) {
    TLA(bring)(team, a, f.a);
    TLA(lu_columns)(team, f, 0, f.a.cols);
    TLA(report)(team, f.info, TLA(first_bad_diagonal)(team, f.a, false));
}
