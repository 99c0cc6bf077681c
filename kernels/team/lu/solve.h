// What is built on PA = LU: X = U^-1 L^-1 PB, its transpose's P' L^-T U^-T B, and det A = det P det U.

// A factor with a pivot outside the matrix counts as failed.
TLA_FUNCTION bool TLA(lu_failed)(tla_team team, TLA(lu) f) {
    int failed = *f.info != 0;
    for (int j = tla_rank(team); j < f.a.rows; j += tla_size(team)) failed |= f.piv[j] < 0 || f.piv[j] >= f.a.rows;
    return TLA_P(team_any)(team, failed);
}

// Solves AX = B or A'X = B. With `mirrored`, f.a holds the factor's transpose.
TLA_FUNCTION void TLA(lu_solve_stored)(tla_team team, TLA(lu) f, bool mirrored, bool transposed, tla_matrix b,
                                       tla_matrix x) {
    if (TLA(lu_failed)(team, f)) {
        TLA(fill)(team, x, 0, 0);
        return;
    }
    const int l = tla_mirrored(TLA_LOWER | TLA_UNIT, mirrored), u = tla_mirrored(TLA_UPPER, mirrored), n = x.rows;
    TLA(bring)(team, b, x);
    TLA(swap_rows)(team, x, f.piv, 0, transposed ? 0 : n, false);
    TLA(substitute_twice)(team, f.a, transposed ? u ^ TLA_TRANSPOSED : l, transposed ? l ^ TLA_TRANSPOSED : u, x);
    TLA(swap_rows)(team, x, f.piv, 0, transposed ? n : 0, true);
}

TLA_INLINE void TLA(lu_solve)(tla_team team, TLA(lu) f, bool transposed, tla_matrix b, tla_matrix x) {
    TLA(lu_solve_stored)(team, f, false, transposed, b, x);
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
