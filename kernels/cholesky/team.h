// A = LL', a stretch of columns at a time:
//
//   1. Load the stretch's part of the lower triangle of A, or of its symmetric part, into L.
//   2. Update it by all columns to its left: with L2 as their rows from the stretch's diagonal down, A22 -= L2 L2'.
//   3. Factor it by recursive halving. A leaf of columns becomes L11 L11' = A11 and L21 = A21 L11^-T. The finished ones
//      then update the next as far as tla_span says, and after each TLA_BLOCK columns all that are left.
//
// At the end, all that is no part of the factor is zeroed.

// Each profile supplies:
//
//   cholesky_stretch(n)                              the columns of a stretch: a multiple of 32, or all
//   cholesky_load(team, a, symmetrize, l, from, to)  rows [from, to) of the stretch l become those of the lower
//                                                    triangle of a, or of its symmetric part. `from` is a multiple of
//                                                    32, or `to`
//   cholesky_leaf_width(team, n)                     the columns of a leaf, a power of two
//   cholesky_leaf(team, l)                           factors a leaf, from its diagonal down, and returns its info
#if TLA_COOPERATIVE
#include "gpu.h"
#else
#include "cpu.h"
#endif

typedef struct {
    tla_matrix l;  // n x n, zero above the diagonal
    TLA_SPACE int *info;
} TLA(cholesky);

// Applies the factored columns [first, last) to the columns [from, to).
TLA_INLINE void TLA(cholesky_update)(tla_team team, tla_matrix l, int first, int last, int from, int to) {
    if (first == last || from >= to) return;
    const tla_matrix factored = tla_block(l, from, first, l.rows - from, last - first);
    TLA(product)(team, tla_block(l, from, from, l.rows - from, to - from), tla_plain(factored),
                 tla_formed(TLA(rows_of)(factored, 0, to - from), TLA_ADJOINT), TLA_SUBTRACT | TLA_LOWER);
}

// Factors the columns [first, last), which all earlier ones have updated, and returns the info.
TLA_FUNCTION int TLA(cholesky_columns)(tla_team team, tla_matrix l, int first, int last) {
    const int width = TLA(cholesky_leaf_width)(team, l.rows);
    for (int j = first; j < last; j += width) {
        const int done = tla_min(j + width, last), span = tla_min(tla_span(done - first), TLA_BLOCK);
        const int info = TLA(cholesky_leaf)(team, tla_block(l, j, j, l.rows - j, done - j));
        if (info) return j + info;
        TLA(cholesky_update)(team, l, done - span, done, done, span == TLA_BLOCK ? last : tla_min(done + span, last));
    }
    return 0;
}

// Zeroes what is no part of the factor in rows [from, to): the upper triangle, and all columns from a failed one on.
TLA_FUNCTION void TLA(cholesky_clear)(tla_team team, tla_matrix l, int info, int from, int to) {
    const int n = l.rows, failed = info ? info - 1 : n, below = tla_clamp(failed, from, to);
    TLA(fill)(team, tla_block(l, from, from, to - from, n - from), TLA_UPPER | TLA_UNIT, 0);
    TLA(fill)(team, tla_block(l, below, failed, to - below, n - failed), 0, 0);
}

// Writes only l's lower triangle, which is of no use from a failed column on, and returns the info.
TLA_FUNCTION int TLA(cholesky_triangle)(tla_team team, tla_matrix l, tla_matrix a, bool symmetrize) {
    const int n = a.rows, stretch = TLA(cholesky_stretch)(n);
    int info = 0;
    for (int first = 0; first < n && !info; first += stretch) {
        const int last = tla_min(first + stretch, n), rows = n - first;
        TLA(cholesky_load)(team, tla_block(a, first, first, rows, rows), symmetrize,
                           tla_block(l, first, first, rows, last - first), 0, rows);
        TLA(cholesky_update)(team, l, 0, first, first, last);
        info = TLA(cholesky_columns)(team, l, first, last);
    }
    return info;
}

TLA_FUNCTION void TLA(cholesky_factor)(tla_team team, TLA(cholesky) f, tla_matrix a, bool symmetrize) {
    const int info = TLA(cholesky_triangle)(team, f.l, a, symmetrize);
    TLA(cholesky_clear)(team, f.l, info, 0, a.rows);
    TLA(report)(team, f.info, info);
}

// The info of a triangle that no factorisation has made. A column that is not finite outranks one that is not positive.
TLA_FUNCTION int TLA(info_of_triangle)(tla_team team, tla_matrix l) {
    TLA_P(candidate) worst = {0, 0};
    for (int j = tla_rank(team); j < l.cols; j += tla_size(team)) {
        const tla_real x = TLA_P(real_part)(*tla_at(l, j, j));
        if (!TLA_P(is_positive)(x))
            worst = TLA_P(better)(worst, TLA_MAKE(TLA_P(candidate)){1, j + 1 + (TLA_RP(is_finite)(x) ? l.cols : 0)});
    }
    return TLA_P(team_best)(team, worst).index;
}

// Replaces the diagonal of a trapezoid by its mirrored_diagonal. No sync.
TLA_INLINE void TLA(mirror_diagonal)(tla_team team, tla_matrix m, int form) {
    if (!TLA_IS_REAL)
        for (int i = tla_rank(team); i < m.cols; i += tla_size(team))
            *tla_at(m, i, i) = TLA_P(mirrored_diagonal)(form, *tla_at(m, i, i));
}

TLA_FUNCTION void TLA(cholesky_adopt)(tla_team team, TLA(cholesky) f, tla_matrix l) {
    TLA(cholesky_load)(team, l, false, f.l, 0, l.rows);
    TLA(mirror_diagonal)(team, f.l, TLA_REAL_DIAGONAL);
    TLA(cholesky_clear)(team, f.l, 0, 0, l.rows);
    TLA(report)(team, f.info, TLA(info_of_triangle)(team, f.l));
}

TLA_FUNCTION void TLA(cho_logdet)(tla_team team, TLA(cholesky) f, TLA_SPACE tla_real *logdet) {
    if (tla_rank(team) == 0) *logdet = TLA_P(log_of_square)(TLA(diagonal_product)(f.l), *f.info != 0);
    tla_sync();
}

#include "update.h"

// The public forms of Cholesky's factorisation.

TLA_INLINE void TLA(team_cholesky)(tla_team team, TLA(cholesky) f, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(cholesky_factor)(team, f, a, true);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_lower)(tla_team team, TLA(cholesky) f, tla_matrix a) {
    TLA_SHAPES(TLA_IS(a, n, n) && TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &a}})) TLA(cholesky_factor)(team, f, a, false);
    tla_barrier();
}

TLA_INLINE void TLA(team_cholesky_from)(tla_team team, TLA(cholesky) f, tla_matrix l) {
    TLA_SHAPES(TLA_IS(l, n, n) && TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &l}})) TLA(cholesky_adopt)(team, f, l);
    tla_barrier();
}

// `mode` is TLA_ADD or TLA_SUBTRACT, and `work` holds tla_cholesky_update_work_size(n) elements.
TLA_INLINE void TLA(team_cholesky_update)(tla_team team, TLA(cholesky) f, tla_matrix v, int mode,
                                          TLA_SPACE tla_entry *work) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(v, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &v, &work}}))
        TLA(cholesky_rotate)(team, f, v, TLA_MAKE(tla_range){0, v.cols}, mode == TLA_SUBTRACT, work);
    tla_barrier();
}

TLA_INLINE void TLA(solve_on_factor)(tla_team team, TLA(cholesky) f, int first, int second, tla_matrix b,
                                     tla_matrix x) {
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &b, &x}}))
        TLA(solve_triangles)(team, f.l, first, second, *f.info != 0, b, x);
    tla_barrier();
}

TLA_INLINE void TLA(team_cho_solve)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(solve_on_factor)(team, f, TLA_LOWER, TLA_LOWER | TLA_ADJOINT, b, x);
}

TLA_INLINE void TLA(team_tri_lower)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(solve_on_factor)(team, f, TLA_LOWER, 0, b, x);
}

TLA_INLINE void TLA(team_tri_upper_t)(tla_team team, TLA(cholesky) f, tla_matrix b, tla_matrix x) {
    TLA_SHAPES(TLA_IS(f.l, n, n) && TLA_IS(b, n, k) && TLA_IS(x, n, k));
    TLA(solve_on_factor)(team, f, TLA_LOWER | TLA_ADJOINT, 0, b, x);
}

TLA_INLINE void TLA(team_cho_logdet)(tla_team team, TLA(cholesky) f, TLA_SPACE tla_real *logdet) {
    TLA_SHAPES(TLA_IS(f.l, n, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&f, &logdet}})) TLA(cho_logdet)(team, f, logdet);
    tla_barrier();
}

#include "gradients.h"
