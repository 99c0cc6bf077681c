// Solves with a QR factor, a strip of right-hand sides at a time. A failed factor gives zeros. One with a dependent
// column gives NaN, since a solve has no info of its own.

// Follows a solve with a factor that is not balanced. `work` is as for first_dependent.
TLA_INLINE void TLA(spoil_if_dependent)(tla_team team, TLA(qr) f, TLA_SPACE tla_real *work, tla_matrix x) {
    const int dependent = TLA(first_dependent)(team, TLA(only_if)(*f.info == 0 && x.cols > 0, f.a), work);
    TLA(fill)(team, TLA(only_if)(dependent != 0, x), 0, TLA_P(nan)());
}

// The X that minimises |AX - B| solves RX = the top of Q'B.
//
//   1. Balance B's columns.
//   2. B = Q'B.
//   3. Substitute.
//   4. Scale X and B back, and X's rows too if the factor has stayed `balanced`.
//
// x may be the top of b. The rest of b becomes that of Q'B, unless b is a `spare`.
TLA_FUNCTION void TLA(qr_solve)(tla_team team, TLA(qr) f, bool balanced, bool spare, tla_matrix b, tla_matrix x) {
    const int n = f.a.cols;
    const bool failed = *f.info != 0;
    TLA_LOCAL tla_real *largest = TLA_P(take)(&team, tla_min(b.cols, TLA_BALANCED_COLS));
    for (int first = 0; first < b.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix sides = TLA(strip_from)(b, first), unknowns = TLA(strip_from)(x, first);
        TLA(balance_strip)(team, sides, largest);
        TLA(qr_apply)(team, f, 0, n, sides, spare ? n : b.rows);
        TLA(solve_triangles)(team, TLA(rows_of)(f.a, 0, n), TLA_UPPER, 0, failed, TLA(rows_of)(sides, 0, n), unknowns);
        TLA(rescale_rows)(team, TLA(rows_of)(unknowns, 0, balanced && !failed ? n : 0), f.work);
        TLA(rescale_columns)(team, unknowns, largest, true);
        TLA(rescale_columns)(team, TLA(rows_of)(sides, x.data == b.data ? n : 0, b.rows), largest, true);
    }
}

// A'AX = B is R'Z = B and then RX = Z. Each of the two balances its own right-hand sides, since R may move them across
// most of the range.
TLA_FUNCTION void TLA(qr_gram_solve)(tla_team team, TLA(qr) f, tla_matrix b, tla_matrix x) {
    const tla_matrix r = TLA(rows_of)(f.a, 0, f.a.cols);
    TLA_LOCAL tla_real *largest = TLA_P(take)(&team, tla_min(x.cols, TLA_BALANCED_COLS));
    TLA(bring)(team, b, x);
    for (int first = 0; first < x.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix strip = TLA(strip_from)(x, first);
        TLA_ROLLED
        for (int pass = 0; pass < 2; pass++) {
            TLA(balance_strip)(team, strip, largest);
            TLA(solve_triangles)(team, r, pass == 0 ? TLA_UPPER | TLA_TRANSPOSED : TLA_UPPER, 0, *f.info != 0, strip,
                                 strip);
            TLA(rescale_columns)(team, strip, largest, true);
        }
    }
}
