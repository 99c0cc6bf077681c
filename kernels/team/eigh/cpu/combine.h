// The CPU's team is a single squad, and all of a merge's products go to the engine.

TLA_INLINE int TLA(squads_for)(tla_team team, int merges, int rows) { return (void)team, (void)merges, (void)rows, 1; }

TLA_INLINE void TLA(combine)(tla_team team, tla_matrix c, tla_matrix u, tla_matrix old, const TLA_SPACE int *picks) {
    TLA(product)(team, c, tla_plain(u), TLA(picked)(tla_plain(old), picks, u.cols), TLA_SET);
}
