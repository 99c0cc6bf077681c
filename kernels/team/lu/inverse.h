// A^-1, as the solution of AX = I.

// x becomes the inverse's columns from `first` on.
TLA_FUNCTION void TLA(lu_inverse)(tla_team team, TLA(lu) f, tla_matrix x, int first) {
    TLA(fill)(team, x, 0, 0);
    TLA(diag_add)(team, TLA(rows_of)(x, first, x.rows), 1, TLA(none)());
    TLA(invert)(team, f, x);
}
