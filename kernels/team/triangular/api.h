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
        TLA(report)(team, info, TLA(checked_solve_right)(team, l, TLA_LOWER | (transposed ? TLA_TRANSPOSED : 0), y, z));
    tla_barrier();
}

TLA_INLINE void TLA(team_upper_solve_right)(tla_team team, tla_matrix u, tla_matrix y, tla_matrix z,
                                            TLA_SPACE int *info, int transposed) {
    TLA_SHAPES(TLA_IS(u, n, n) && TLA_IS(y, k, n) && TLA_IS(z, k, n));
    if (tla_enter(team, TLA_MAKE(tla_arguments){{&u, &y, &z, &info}}))
        TLA(report)(team, info, TLA(checked_solve_right)(team, u, TLA_UPPER | (transposed ? TLA_TRANSPOSED : 0), y, z));
    tla_barrier();
}
