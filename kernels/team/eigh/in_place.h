// A sweep and a panel work where the matrix is: in a CPU's cache, or in local memory already.

TLA_INLINE void TLA(whole_sweep)(tla_team team, tla_matrix a, tla_matrix vectors) {
    TLA(sweep)(team, a, vectors, TLA(all_sums)(a.rows));
}

TLA_INLINE void TLA(reduce_panel)(tla_team team, const TLA(reduction) *r, int panel) {
    TLA(reduce_rows)(team, r, TLA(panel_rows)(r, panel));
}
