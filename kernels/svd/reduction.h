// Householder reduction of a square matrix to real, upper bidiagonal form, Q'AP = B. A reflector from the left changes
// A by -uy', where y = tau A'u, and one from the right by -xv', where x = tau Av. For each column:
//
//   1. Make u of it. Its products with the later columns are known already, and give y.
//   2. Bring its row up to date, and make v of that.
//   3. Pass over the rest of A once. A row's product with v gives its entry of x, and so its entry of the next column.
//      While it is still in the cache, the row then adds to that column's products.
//
// After a panel, one product applies all its pairs (u, y) and (x, v). Until then, whatever reads A corrects it for
// those.
//
// A vector is held as a row, its adjoint, and so the reflector that is made of it is the conjugate of the true one.
// Rows are padded with zeros to a multiple of TLA_DOT_LANES. Column j ends as u itself, and row j as v.

typedef struct {
    int n;
    bool graded;
    tla_matrix a;
    tla_matrix left, right;  // each pair of the panel has a row in both
    TLA_SPACE tla_real *diagonal, *off_diagonal;
    TLA_SPACE tla_entry *left_tau, *right_tau;
    TLA_SPACE tla_entry *column, *below, *sums;  // the next column; its part below the head; that part's products
    TLA_SPACE tla_entry *row, *overlaps;         // scratch
} TLA(bidiagonal);

// Makes v, from column `first` on, for the entries from `head` on.
TLA_FUNCTION TLA_P(reflector) TLA(reflect_entries)(tla_team team, const TLA_SPACE tla_entry *entries, int first,
                                                   int head, int end, bool graded, TLA_SPACE tla_entry *v) {
    const int start = first + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    for (int col = start; col < end; col += step)
        tla_store(v + col, tla_select(tla_lanes() + col > head, tla_load(entries + col), tla_splat(0)));
    tla_sync();
    const TLA_P(reflector) h = TLA(reflector_beside)(team, entries[head], v, first, end, graded);
    for (int col = start; col < end; col += step)
        tla_store(v + col,
                  tla_select(tla_lanes() + col == head, TLA_V(one)(), tla_vmul(tla_load(v + col), tla_splat(h.ratio))));
    tla_sync();
    return h;
}

// Corrects `sums` for so many pairs.
TLA_INLINE void TLA(correct_sums)(tla_team team, const TLA(bidiagonal) *b, int first, int pairs) {
    TLA(row_dots)(team, b->overlaps, TLA(rows_of)(b->left, 0, pairs), first, false, b->below);
    TLA(subtract_rows)(team, b->sums, TLA(rows_of)(b->right, 0, pairs), first, b->overlaps, 1);
    tla_sync();
}

// A graded matrix's products of two entries may underflow, so its `sums` are taken again, with u for column j.
TLA_FUNCTION void TLA(sum_again)(tla_team team, const TLA(bidiagonal) *b, int j, int pairs) {
    const int first = j - j % TLA_DOT_LANES;
    for (int i = first + tla_rank(team); i < b->a.cols; i += tla_size(team)) {
        b->below[i] = i > j ? *tla_at(b->left, pairs, i) : 0;
        b->row[i] = -tla_conj(b->below[i]);
        b->sums[i] = 0;
    }
    tla_sync();
    TLA(subtract_rows)(team, b->sums, TLA(rows_of)(b->a, j + 1, b->n), first, b->row + j + 1, 1);
    TLA(correct_sums)(team, b, first, pairs);
}

// Those of column j from the left, and of row j from the right.
TLA_INLINE void TLA(record_reflectors)(const TLA(bidiagonal) *b, int j, TLA_P(reflector) h, TLA_P(reflector) g) {
    b->diagonal[j] = h.beta;
    b->off_diagonal[j] = g.beta;
    b->left_tau[j] = tla_conj(h.tau);
    b->right_tau[j] = tla_conj(g.tau);
}

// The last column has only its head, which a reflector makes real.
TLA_INLINE void TLA(record_corner)(const TLA(bidiagonal) *b, tla_entry head) {
    const TLA_P(reflector) h = TLA_P(unscaled_reflector)(head, 0, 0);
    b->diagonal[b->n - 1] = h.beta;
    b->left_tau[b->n - 1] = tla_conj(h.tau);
}

// Steps 1 and 2, after so many pairs. Returns v's tau.
TLA_INLINE tla_entry TLA(reflect_both_ways)(tla_team team, const TLA(bidiagonal) *b, int j, int pairs) {
    const int first = j - j % TLA_DOT_LANES, end = b->a.cols;
    const int start = first + tla_rank(team) * TLA_WIDTH, step = tla_size(team) * TLA_WIDTH;
    TLA_SPACE tla_entry *u = tla_at(b->left, pairs, 0), *y = tla_at(b->right, pairs, 0);
    TLA_SPACE tla_entry *v = tla_at(b->right, pairs + 1, 0);
    const TLA_P(reflector) h = TLA(reflect_entries)(team, b->column, first, j, end, b->graded, u);
    TLA_WHEN (b->graded) TLA(sum_again)(team, b, j, pairs);
    for (int col = start; col < end; col += step) tla_store(b->row + col, tla_load(tla_at(b->a, j, col)));
    TLA(subtract_rows)(team, b->row, TLA(rows_of)(b->right, 0, pairs), first, tla_at(b->left, 0, j), b->left.stride);
    for (int col = start; col < end; col += step) {
        const tla_vector head = tla_load(b->row + col);
        const tla_vector product =
            tla_vfma(tla_splat(b->graded ? TLA_P(one)() : h.ratio), tla_load(b->sums + col), head);
        const tla_vector change = tla_select(tla_lanes() + col > j, tla_vmul(tla_splat(h.tau), product), tla_splat(0));
        tla_store(y + col, change);
        tla_store(b->row + col, TLA_V(add_scaled)(tla_rsplat(-1), change, head));
    }
    tla_sync();
    const TLA_P(reflector) g = TLA(reflect_entries)(team, b->row, first, j + 1, end, b->graded, v);
    for (int i = j + 1 + tla_rank(team); i < b->n; i += tla_size(team)) {
        *tla_at(b->a, i, j) = tla_conj(u[i]);
        *tla_at(b->a, j, i) = tla_conj(v[i]);
    }
    if (tla_rank(team) == 0) TLA(record_reflectors)(b, j, h, g);
    tla_sync();
    return g.tau;
}

// Step 3, for column `next`, where the pair (x, v) comes after so many others.
TLA_FUNCTION void TLA(advance_column)(tla_team team, const TLA(bidiagonal) *b, int next, int pairs, tla_entry tau) {
    const int first = next - next % TLA_DOT_LANES;
    const tla_matrix left = TLA(rows_of)(b->left, 0, pairs), right = TLA(rows_of)(b->right, 0, pairs);
    TLA_SPACE tla_entry *x = tla_at(left, pairs, 0), *v = tla_at(right, pairs, 0), *dots = b->row;
    for (int i = first + tla_rank(team); i < b->a.cols; i += tla_size(team))
        x[i] = b->column[i] = b->below[i] = b->sums[i] = 0;
    TLA(row_dots)(team, b->overlaps, right, first, false, v);
    tla_sync();
    TLA(subtract_rows)(team, x, left, first, b->overlaps, 1);
    TLA(subtract_rows)(team, b->column, left, first, tla_at(right, 0, next), right.stride);
    tla_sync();
    for (int top = next; top < b->n; top += TLA_REREAD_ROWS) {
        const tla_matrix some = TLA(rows_of)(b->a, top, tla_min(top + TLA_REREAD_ROWS, b->n));
        TLA(row_dots)(team, dots + top, some, first, false, v);
        for (int i = top + tla_rank(team); i < top + some.rows; i += tla_size(team)) {
            x[i] = tla_mul(tau, tla_conj(dots[i]) + x[i]);
            b->column[i] = TLA_P(add_scaled)(-1, x[i], tla_conj(*tla_at(b->a, i, next)) + b->column[i]);
            b->below[i] = i > next ? b->column[i] : 0;
            dots[i] = -tla_conj(b->below[i]);
        }
        tla_sync();
        TLA(subtract_rows)(team, b->sums, some, first, dots + top, 1);
    }
    TLA(correct_sums)(team, b, first, pairs + 1);
}

// In a small complex matrix, the corrections for a whole panel would outweigh the passes over A.
#define TLA_SMALL_PANEL (TLA_BIDIAGONAL_PANEL / TLA_PARTS)

TLA_INLINE int TLA(panel_width)(const TLA(bidiagonal) *b) {
    if (b->graded && b->n <= TLA_UNBLOCKED_GRADED) return 1;
    return b->n <= TLA_SMALL_REDUCTION ? TLA_SMALL_PANEL : TLA_BIDIAGONAL_PANEL;
}

// Applies the panel before column `next` to some of the rows after it, which count from the first of those.
TLA_INLINE void TLA(apply_pairs)(tla_team team, const TLA(bidiagonal) *b, int next, tla_range some) {
    const int pairs = 2 * TLA(panel_width)(b), rest = b->n - next, rows = some.to - some.from;
    TLA(product)(team, tla_block(b->a, next + some.from, next, rows, rest),
                 tla_formed(tla_block(b->left, 0, next + some.from, pairs, rows), TLA_ADJOINT),
                 tla_plain(tla_block(b->right, 0, next, pairs, rest)), TLA_SUBTRACT);
}

// Reduces the columns [from, to), and the matrix's last if that follows. With `shares`, the update after a whole panel
// is left to the caller. All but `a` must be zero at first, so that the first column is reached like any other.
TLA_FUNCTION void TLA(reduce_columns)(tla_team team, const TLA(bidiagonal) *b, int from, int to, bool shares) {
    const int panel = TLA(panel_width)(b);
    TLA_WHEN (from == 0) TLA(advance_column)(team, b, 0, 0, 0);
    for (int j = from; j < to; j++) {
        const int pairs = 2 * (j % panel), next = j + 1;
        const tla_entry tau = TLA(reflect_both_ways)(team, b, j, pairs);
        TLA(advance_column)(team, b, next, pairs + 1, tau);
        TLA_WHEN (next % panel == 0 && !(shares && panel == TLA_BIDIAGONAL_PANEL))
            TLA(apply_pairs)(team, b, next, TLA_MAKE(tla_range){0, b->n - next});
    }
    if (tla_rank(team) == 0 && to + 1 == b->n) TLA(record_corner)(b, b->column[to]);
    tla_sync();
}

TLA_INLINE void TLA(bidiagonalize)(tla_team team, const TLA(bidiagonal) *b) {
    TLA(reduce_columns)(team, b, 0, b->n - 1, false);
}

// Each profile has make_bidiagonal(team, b), which does that in the quickest way.
#if TLA_COOPERATIVE
#include "gpu_reduction.h"
#else
TLA_INLINE void TLA(make_bidiagonal)(tla_team team, const TLA(bidiagonal) *b) { TLA(bidiagonalize)(team, b); }
#endif
