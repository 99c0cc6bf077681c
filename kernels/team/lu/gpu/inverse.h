// The GPU's inverse is a plain solve: the CPU's shortcut swaps columns, which does not coalesce.

TLA_INLINE void TLA(invert)(tla_team team, TLA(lu) f, tla_matrix x) { TLA(lu_solve)(team, f, false, x, x); }
