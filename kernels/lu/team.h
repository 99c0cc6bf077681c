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

// A factor with a pivot outside the matrix counts as failed.
TLA_FUNCTION bool TLA(lu_failed)(tla_team team, TLA(lu) f) {
    int failed = *f.info != 0;
    for (int j = tla_rank(team); j < f.a.rows; j += tla_size(team)) failed |= f.piv[j] < 0 || f.piv[j] >= f.a.rows;
    return TLA_P(team_any)(team, failed);
}

#include "panel.h"

// Each profile supplies:
//
//   swap_rows(team, x, piv, from, to, undo)  applies the row swaps [from, to) to x, or undoes them
//   lu_leaf_width(team, rows, done)          the columns of the next leaf, a power of two that divides `done`
//   lu_leaf(team, a, first, piv)             factors a leaf that starts at row `first`, and writes piv from there on
//   invert_by_shortcut(team, f, x)           may replace the identity by the inverse, and tells whether it has
#if TLA_COOPERATIVE
#include "gpu.h"
#else
#include "cpu.h"
#endif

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

// What is built on PA = LU: X = U^-1 L^-1 PB, its transpose's P' L^-T U^-T B, and det A = det P det U.

// Solves AX = B, with A read in the given form: 0, TLA_TRANSPOSED or TLA_ADJOINT. With `mirrored`, f.a holds the
// factor's transpose.
TLA_FUNCTION void TLA(lu_solve_stored)(tla_team team, TLA(lu) f, bool mirrored, int form, tla_matrix b, tla_matrix x) {
    if (TLA(lu_failed)(team, f)) {
        TLA(fill)(team, x, 0, 0);
        return;
    }
    const int l = tla_mirrored(TLA_LOWER | TLA_UNIT, mirrored) ^ form, u = tla_mirrored(TLA_UPPER, mirrored) ^ form;
    const bool transposed = form != 0;
    TLA(bring)(team, b, x);
    TLA_WHEN (!transposed) TLA(swap_rows)(team, x, f.piv, 0, x.rows, false);
    TLA(substitute_twice)(team, f.a, transposed ? u : l, transposed ? l : u, x);
    TLA_WHEN (transposed) TLA(swap_rows)(team, x, f.piv, 0, x.rows, true);
}

TLA_INLINE void TLA(lu_solve)(tla_team team, TLA(lu) f, bool transposed, tla_matrix b, tla_matrix x) {
    TLA(lu_solve_stored)(team, f, false, transposed ? TLA_TRANSPOSED : 0, b, x);
}

// Writes whichever of the three has a pointer.
TLA_FUNCTION void TLA(lu_determinant)(tla_team team, TLA(lu) f, TLA_SPACE tla_entry *value, TLA_SPACE tla_entry *sign,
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

// x becomes the inverse's columns from `first` on.
TLA_FUNCTION void TLA(lu_inverse)(tla_team team, TLA(lu) f, tla_matrix x, int first) {
    TLA(fill)(team, x, 0, 0);
    TLA(diag_add)(team, TLA(rows_of)(x, first, x.rows), 1, TLA(none)());
    if (!TLA(invert_by_shortcut)(team, f, x)) TLA(lu_solve)(team, f, false, x, x);
}

// The public forms of LU.

TLA_INLINE void TLA(team_lu)(tla_team team, TLA(lu) f, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(lu_factor)(team, f, a);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve)(tla_team team, TLA(lu) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(lu_solve)(team, f, false, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve_t)(tla_team team, TLA(lu) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(lu_solve)(team, f, true, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_solve_h)(tla_team team, TLA(lu) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}})) TLA(lu_solve_stored)(team, f, false, TLA_ADJOINT, b, x);
    tla_barrier();
}

// `inverse` must not overlap the factor.
TLA_INLINE void TLA(team_lu_inverse)(tla_team team, TLA(lu) f, tla_matrix inverse) {
    TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(inverse, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &inverse}})) TLA(lu_inverse)(team, f, inverse, 0);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_det)(tla_team team, TLA(lu) f, TLA_SPACE tla_entry *det) {
    TLA_SHAPES(TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &det}})) TLA(lu_determinant)(team, f, det, 0, 0);
    tla_barrier();
}

TLA_INLINE void TLA(team_lu_logdet)(tla_team team, TLA(lu) f, TLA_SPACE tla_entry *sign, TLA_SPACE tla_real *logdet) {
    TLA_SHAPES(TLA_IS(f.a, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &sign, &logdet}})) TLA(lu_determinant)(team, f, 0, sign, logdet);
    tla_barrier();
}

#include "gradients.h"
