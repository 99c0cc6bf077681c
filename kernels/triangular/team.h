// TX = B for a triangle T: the one blocked substitution behind LU, QR and every solve. An upper triangle becomes a
// lower one when its rows and columns, and X's rows, are read in reverse order. Then, leaf by leaf:
//
//   1. Solve T11 X1 = B1 for the leaf's unknowns.
//   2. Take solved unknowns out of the rows below: B2 -= T21 X1.
//
// The *reach* of step 2, when `done` rows are solved, is the unknowns [from, done) and the rows [done, to).

// Each profile supplies:
//
//   solve_leaf_rows(team, x)        how many of x's rows make a leaf, a power of two
//   solve_columns(team, t, x)       solves TX = B in place for such a leaf, where the operand t is lower. No sync
//   solve_column(team, t, x)        the same for one right-hand side
//   reach_in_column(leaf, n, form)  up to TLA_STREAMED_SIDES, substitute's reach after the leaf of those rows
#if TLA_COOPERATIVE
#include "gpu.h"
#else
#include "cpu.h"
#endif

#include "right.h"

// Solves in place, where T is a triangle of `triangle` in the given form; the rest of it is never read.
TLA_FUNCTION void TLA(substitute)(tla_team team, tla_matrix triangle, int form, tla_matrix x) {
    const int n = x.rows, leaf = TLA(solve_leaf_rows)(team, x);
    tla_operand t = tla_formed(triangle, form);
    if (n > 0 && tla_is_upper(form)) {
        t = TLA(reversed)(t);
        x = TLA(upside_down)(x);
    }
    for (int first = 0; first < n; first += leaf) {
        const int done = tla_min(first + leaf, n);
        const tla_operand corner = tla_part(t, first, first, done - first, done - first);
        if (x.cols == 1)
            TLA(solve_column)(team, corner, TLA(rows_of)(x, first, done));
        else
            TLA(solve_columns)(team, corner, TLA(rows_of)(x, first, done));
        tla_sync();
        const tla_range solved = {first, done}, halving = {done - tla_span(done), done + tla_span(done)};
        const tla_range reach = x.cols <= TLA_STREAMED_SIDES ? TLA(reach_in_column)(solved, n, form) : halving;
        const int from = reach.from, last = tla_min(reach.to, n);
        if (done < n)
            TLA(product)(team, TLA(rows_of)(x, done, last), tla_part(t, done, from, last - done, done - from),
                         tla_plain(TLA(rows_of)(x, from, done)), TLA_SUBTRACT);
    }
}

// Solves with the triangle in the form `first` and then, unless that is 0, in the form `second`.
TLA_INLINE void TLA(substitute_twice)(tla_team team, tla_matrix t, int first, int second, tla_matrix x) {
    const int forms[] = {first, second, 0};  // a loop has one call site, which PoCL compiles much faster than two
    for (int i = 0; forms[i]; i++) TLA(substitute)(team, t, forms[i], x);
}

// The same from b into x, or zeros if the triangle's factorisation failed.
TLA_FUNCTION void TLA(solve_triangles)(tla_team team, tla_matrix t, int first, int second, bool failed, tla_matrix b,
                                       tla_matrix x) {
    if (failed) {
        TLA(fill)(team, x, 0, 0);
    } else {
        TLA(bring)(team, b, x);
        TLA(substitute_twice)(team, t, first, second, x);
    }
}

// Solves with a triangle that nobody has checked, and returns the info. It looks at the diagonal last, when that is in
// the cache.
TLA_FUNCTION int TLA(checked_solve)(tla_team team, tla_matrix t, int form, tla_matrix y, tla_matrix z) {
    TLA(solve_triangles)(team, t, form, 0, false, y, z);
    const int bad = TLA(first_bad_diagonal)(team, t, false);
    TLA_WHEN (bad != 0) TLA(fill)(team, z, 0, 0);
    return bad;
}

// Where an operand is finite, its terms with a triangle's zeros change no bit, and can be left out.
TLA_INLINE bool TLA(is_all_finite)(tla_team team, tla_operand x) {
    const tla_spread s = tla_spread_over(team, x.cols, TLA_WIDTH);
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int row = s.row; row < x.rows; row += s.row_step) {
        const int end = tla_range_of(x.form, row, x.cols).to;
        int col = s.col;
        for (; TLA_WIDTH > 1 && !(x.form & TLA_UPPER) && col + TLA_WIDTH < end; col += s.col_step)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(tla_load(x.data + (row * x.stride + col))));
        for (; col < end; col += s.col_step)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(TLA(fetch)(&x, row, col)));
    }
    return TLA_RP(is_finite)(TLA_RP(from_bits)(TLA_P(team_largest)(team, largest)));
}

// The public triangular solves.

TLA_INLINE void TLA(team_lower_solve)(tla_team team, tla_matrix l, tla_matrix y, tla_matrix z, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(l, n, n) && TLA_IS(y, n, k) && TLA_IS(z, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&l, &y, &z, &info}}))
        TLA(report)(team, info, TLA(checked_solve)(team, l, TLA_LOWER, y, z));
    tla_barrier();
}

TLA_INLINE void TLA(team_upper_solve)(tla_team team, tla_matrix u, tla_matrix y, tla_matrix z, TLA_SPACE int *info) {
    TLA_SHAPES(TLA_IS(u, n, n) && TLA_IS(y, n, k) && TLA_IS(z, n, k));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&u, &y, &z, &info}}))
        TLA(report)(team, info, TLA(checked_solve)(team, u, TLA_UPPER, y, z));
    tla_barrier();
}

// ZL = Y, or ZL' = Y.
TLA_INLINE void TLA(team_lower_solve_right)(tla_team team, tla_matrix l, tla_matrix y, tla_matrix z,
                                            TLA_SPACE int *info, int transposed) {
    TLA_SHAPES(TLA_IS(l, n, n) && TLA_IS(y, k, n) && TLA_IS(z, k, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&l, &y, &z, &info}}))
        TLA(report)(team, info, TLA(checked_solve_right)(team, l, TLA_LOWER | (transposed ? TLA_ADJOINT : 0), y, z));
    tla_barrier();
}

TLA_INLINE void TLA(team_upper_solve_right)(tla_team team, tla_matrix u, tla_matrix y, tla_matrix z,
                                            TLA_SPACE int *info, int transposed) {
    TLA_SHAPES(TLA_IS(u, n, n) && TLA_IS(y, k, n) && TLA_IS(z, k, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&u, &y, &z, &info}}))
        TLA(report)(team, info, TLA(checked_solve_right)(team, u, TLA_UPPER | (transposed ? TLA_ADJOINT : 0), y, z));
    tla_barrier();
}

#include "gradients.h"
