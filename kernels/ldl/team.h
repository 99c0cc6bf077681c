// PAP' = LDL' for a symmetric or Hermitian A that need not be definite:
//
//   1. Transpose A's lower triangle into the factor's upper one, where a column lies along a row.
//   2. Factor a panel in the scratch, and store its columns of L and D.
//   3. Apply its swaps to the columns of L on its left, and update the upper triangle that is left: A22^T -= conj(L21)
//   U12.
//
// Steps 1 and 3 take a range, so that several teams can share them.

#include "panel.h"

typedef struct {
    tla_matrix a;        // n x n: L below its unit diagonal, D's upper triangle, and zeros above that
    TLA_SPACE int *piv;  // n: the row and column, from 0, that were swapped with row and column j at step j
    TLA_SPACE int *info;
} TLA(ldl);

// Step 1 for some rows, from a multiple of TLA_WIDTH. `to` may be a.
TLA_FUNCTION void TLA(ldl_load)(tla_team team, tla_matrix a, tla_matrix to, tla_range rows) {
    const tla_operand lower = tla_formed(a, TLA_LOWER);
    const tla_spread s = tla_spread_over(team, tla_min(a.cols, TLA_TRANSPOSED_BLOCK), TLA_WIDTH);
    for (int left = rows.from; left < a.cols; left += TLA_TRANSPOSED_BLOCK)
        for (int row = rows.from + s.row * TLA_WIDTH; row < tla_min(rows.to, left + TLA_TRANSPOSED_BLOCK);
             row += s.row_step * TLA_WIDTH)
            for (int col = tla_max(left, row) + s.col; col < tla_min(left + TLA_TRANSPOSED_BLOCK, a.cols);
                 col += s.col_step) {
                tla_vector square[TLA_WIDTH];
                TLA(fetch_square)(&lower, col, row, square);
                TLA(store_columns)(to, row, col, square);
            }
    tla_sync();
}

// Where a panel starts, once those before it are stored: one column late, if a pair is in the way.
TLA_INLINE int TLA(ldl_panel_start)(tla_matrix a, int panel) {
    const int j = tla_min(panel * TLA_LDL_PANEL, a.cols);
    return j > 0 && j < a.cols && TLA_P(is_nonzero)(*tla_at(a, j - 1, j)) ? j + 1 : j;
}

TLA_INLINE TLA(ldl_panel) TLA(ldl_panel_at)(tla_matrix a, int first, TLA_SPACE tla_entry *work) {
    const int n = a.cols, rows = TLA_LDL_ROWS(n), rest = n - first;
    const tla_matrix both = TLA(strided_view)(work, 2 * rows, rest, TLA_ODD_PITCH(rest));
    const TLA(ldl_panel) panel = {tla_block(a, first, first, rest, rest), TLA(rows_of)(both, 0, rows),
                                  TLA(rows_of)(both, rows, 2 * rows)};
    return panel;
}

// Step 2.
TLA_FUNCTION void TLA(ldl_factor_panel)(tla_team team, TLA(ldl) f, int panel, TLA_SPACE tla_entry *work) {
    const int first = TLA(ldl_panel_start)(f.a, panel), count = tla_min((panel + 1) * TLA_LDL_PANEL, f.a.cols) - first;
    const TLA(ldl_panel) p = TLA(ldl_panel_at)(f.a, first, work);
    TLA(fill)(team, TLA(columns_of)(p.l, 0, tla_round_up(count, TLA_WIDTH)), 0, 0);
    const int done = TLA(ldl_columns)(team, p, count, first, f.piv);
    TLA(spell_out)(team, tla_formed(TLA(rows_of)(p.l, 0, done), TLA_TRANSPOSED), TLA(columns_of)(p.a, 0, done));
    TLA(fill)(team, tla_block(p.a, 0, done, done, p.a.cols - done), 0, 0);
}

TLA_INLINE tla_range TLA(ldl_panel_columns)(tla_matrix a, int panel) {
    const tla_range columns = {TLA(ldl_panel_start)(a, panel), TLA(ldl_panel_start)(a, panel + 1)};
    return columns;
}

// Step 3, for some columns on the panel's left and some rows below it.
TLA_FUNCTION void TLA(ldl_update)(tla_team team, TLA(ldl) f, tla_range panel, tla_range left, tla_range below,
                                  TLA_SPACE tla_entry *work) {
    const int depth = panel.to - panel.from, rows = below.to - below.from, cols = rows > 0 ? f.a.cols - below.from : 0;
    const tla_matrix u = TLA(ldl_panel_at)(f.a, panel.from, work).u;
    TLA(swap_rows)(team, TLA(columns_of)(f.a, left.from, left.to), f.piv, panel.from, panel.to, false);
    TLA(product)(team, tla_block(f.a, below.from, below.from, rows, cols),
                 tla_formed(tla_block(f.a, below.from, panel.from, rows, depth), TLA_CONJUGATED),
                 tla_plain(tla_block(u, 0, below.from - panel.from, depth, cols)), TLA_SUBTRACT | TLA_UPPER);
}

// With `mirrored`, a holds the factor's transpose.
TLA_INLINE TLA_P(row_of_d) TLA(row_of_d_in)(tla_matrix a, bool mirrored, int j) {
    const TLA_SPACE tla_entry *diagonal = tla_at(a, j, j);
    const tla_long up = mirrored ? 1 : a.stride, right = mirrored ? a.stride : 1;
    const TLA_P(row_of_d) d = {j > 0 ? diagonal[-up] : 0, TLA_P(real_part)(*diagonal),
                               j + 1 < a.cols ? diagonal[right] : 0};
    return d;
}

// The info is the first row of D, from 1, that is zero or not finite.
TLA_FUNCTION void TLA(ldl_report)(tla_team team, TLA(ldl) f) {
    TLA_P(candidate) bad = {0, 0};
    for (int j = tla_rank(team); j < f.a.cols; j += tla_size(team))
        if (!bad.key && !TLA_P(is_regular_row)(TLA(row_of_d_in)(f.a, false, j)))
            bad = TLA_MAKE(TLA_P(candidate)){1, j + 1};
    TLA(report)(team, f.info, TLA_P(team_best)(team, bad).index);
}

TLA_FUNCTION void TLA(ldl_factor)(tla_team team, TLA(ldl) f, tla_matrix a, TLA_SPACE tla_entry *work) {
    const int n = a.cols;
    TLA(ldl_load)(team, a, f.a, TLA_MAKE(tla_range){0, n});
    for (int panel = 0; panel * TLA_LDL_PANEL < n; panel++) {
        TLA(ldl_factor_panel)(team, f, panel, work);
        const tla_range done = TLA(ldl_panel_columns)(f.a, panel), left = {0, done.from}, below = {done.to, n};
        TLA(ldl_update)(team, f, done, left, below, work);
    }
    TLA(ldl_report)(team, f);
}

// What is built on PAP' = LDL': X = P' L'^-1 D^-1 L^-1 PB. With `mirrored`, f.a holds the factor's transpose.

// A factor with a pivot outside the matrix, or with pairs that overlap, counts as failed.
TLA_FUNCTION bool TLA(ldl_failed)(tla_team team, TLA(ldl) f, bool mirrored) {
    int failed = *f.info != 0;
    for (int j = tla_rank(team); j < f.a.rows; j += tla_size(team))
        failed |= (f.piv[j] < 0) | (f.piv[j] >= f.a.rows) | TLA_P(is_malformed_row)(TLA(row_of_d_in)(f.a, mirrored, j));
    return TLA_P(team_any)(team, failed);
}

// Solves DX = B in place. The first row of a pair does the work of both.
TLA_FUNCTION void TLA(solve_blocks)(tla_team team, tla_matrix a, bool mirrored, tla_matrix x) {
    const tla_spread s = tla_spread_over(team, x.cols, 1);
    for (int j = s.row; j < x.rows; j += s.row_step) {
        const TLA_P(row_of_d) d = TLA(row_of_d_in)(a, mirrored, j);
        const tla_entry divisor = TLA_P(divisor_in_row)(d);
        TLA_SPACE tla_entry *row = tla_at(x, j, 0);
        if (TLA_P(begins_pair)(d)) {
            const TLA_P(pair_of_d) pair =
                TLA_P(divided_pair)(d.diagonal, divisor, TLA_P(real_part)(*tla_at(a, j + 1, j + 1)));
            for (int col = s.col; col < x.cols; col += s.col_step) {
                tla_entry upper = tla_divide(row[col], divisor),
                          lower = tla_divide(row[x.stride + col], tla_conj(divisor));
                TLA_P(solve_pair)(true, pair, &upper, &lower);
                row[col] = upper;
                row[x.stride + col] = lower;
            }
        } else if (!TLA_P(ends_pair)(d)) {
            for (int col = s.col; col < x.cols; col += s.col_step) row[col] = tla_divide(row[col], divisor);
        }
    }
    tla_sync();
}

// For a factor that has not failed. The loop has one call site, which PoCL compiles much faster than two.
TLA_FUNCTION void TLA(ldl_substitute)(tla_team team, TLA(ldl) f, bool mirrored, tla_matrix b, tla_matrix x) {
    const int l = tla_mirrored(TLA_LOWER | TLA_UNIT, mirrored);
    TLA(bring)(team, b, x);
    TLA(swap_rows)(team, x, f.piv, 0, x.rows, false);
    TLA_ROLLED
    for (int pass = 0; pass < 2; pass++) {
        const bool back = pass == 1;
        TLA_WHEN (back) TLA(solve_blocks)(team, f.a, mirrored, x);
        TLA(substitute)(team, f.a, back ? l ^ TLA_ADJOINT : l, x);
    }
    TLA(swap_rows)(team, x, f.piv, 0, x.rows, true);
}

TLA_FUNCTION void TLA(ldl_solve)(tla_team team, TLA(ldl) f, bool mirrored, tla_matrix b, tla_matrix x) {
    const bool failed = TLA(ldl_failed)(team, f, mirrored);
    TLA_WHEN (!failed) TLA(ldl_substitute)(team, f, mirrored, b, x);
    TLA_WHEN (failed) TLA(fill)(team, x, 0, 0);
}

#include "inertia.h"

// The public forms of the symmetric indefinite factorisation.

// `work` holds tla_ldl_work_size(n) elements.
TLA_INLINE void TLA(team_ldl)(tla_team team, TLA(ldl) f, tla_matrix a, TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a, &work}})) TLA(ldl_factor)(team, f, a, work);
    tla_barrier();
}

TLA_INLINE void TLA(team_ldl_solve)(tla_team team, TLA(ldl) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(ldl_solve)(team, f, false, b, x);
    tla_barrier();
}

// `counts` holds three.
TLA_INLINE void TLA(team_ldl_inertia)(tla_team team, TLA(ldl) f, TLA_SPACE int *counts) {
    TLA_SHAPES(TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &counts}})) TLA(ldl_inertia)(team, f.a, counts, 0);
    tla_barrier();
}

#include "gradients.h"
