// The CPU's inverse: U^-1 L^-1 P, which saves a third of the work by leaving out the zeros above L^-1's diagonal.

// Those zeros' terms change no bit if L is finite. teamla's own sound factors are, but a caller may bring any.
TLA_FUNCTION bool TLA(has_finite_lower)(tla_matrix a) {
    tla_bits largest = TLA_V(splat_bits)(0);
    for (int row = 1; row < a.rows; row++)
        for (int col = 0; col < row; col += TLA_WIDTH)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(tla_load_lanes(tla_at(a, row, col), 0, row - col)));
    return !TLA_V(any)(TLA_V(is_finite)(TLA_V(as_vector)(largest)) == 0);
}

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

TLA_INLINE void TLA(invert)(tla_team team, TLA(lu) f, tla_matrix x) {
    if (x.cols == x.rows && x.rows >= 2 * TLA_BLOCK && !TLA(lu_failed)(team, f) && TLA(has_finite_lower)(f.a))
        TLA(invert_by_triangles)(team, f, x);
    else
        TLA(lu_solve)(team, f, false, x, x);
}
