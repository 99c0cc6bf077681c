// The sweeps work where the matrix is: in a CPU's cache, or in local memory already.

TLA_INLINE bool TLA(make_orthogonal)(tla_team team, tla_matrix x, TLA_SPACE tla_real *scales) {
    return TLA(sweep_until_orthogonal)(team, x, scales);
}
