// A = QR for at most TLA_QR_PANEL columns, one reflector at a time. For each column, with x below its head:
//
//   1. Sum x's products with itself and with each later column c.
//   2. If x is far from 1, scale it and sum again.
//   3. Find the reflector, whose v is (1, ratio x).
//   4. Each later column loses wv, where w = tau (its head + ratio x'c).
//
// Each profile's sweep.h makes the passes down the rows, and may put a change off until the panel is next read:
//
//   gains_by_holding(a)               whether a panel is quicker in local memory
//   start_sweep(&team, a, first)      for a panel that starts at row `first` of its matrix
//   sum_column(team, &s, j)           step 1; it brings the panel up to date, and keeps the sums for step 4
//   scale_column(team, &s, j, factor) multiplies x
//   reflect_panel(team, &s, j, h)     step 4, which also puts beta and v in column j
//   finish_sweep(team, &s)            makes all changes that are left

TLA_INLINE TLA_P(bits) TLA(largest_below)(tla_team team, tla_matrix a, int j) {
    TLA_P(candidate) largest = {0, 0};
    for (int row = j + 1 + tla_rank(team); row < a.rows; row += tla_size(team))
        largest.key = TLA_P(larger)(largest.key, TLA_P(magnitude)(*tla_at(a, row, j)));
    return TLA_P(team_best)(team, largest).key;
}

TLA_INLINE void TLA(factor_panel)(tla_team team, tla_matrix a, int first, TLA_SPACE tla_real *tau) {
    TLA(panel_sweep) sweep = TLA(start_sweep)(&team, a, first);
    for (int j = 0; j < a.cols; j++) {
        const TLA_P(bits) unknown = -1;
        TLA_P(bits) largest = j + 1 < a.rows ? unknown : 0;
        TLA_P(scaling) scaling = {1, 1};
        TLA(column_summary) column;
        for (;;) {  // at most twice
            column = TLA(sum_column)(team, &sweep, j);
            if (largest != unknown || !TLA_P(needs_scaling)(column.head, column.squares)) break;
            largest = TLA(largest_below)(team, a, j);
            scaling = TLA_P(column_scaling)(column.head, largest, a.rows - j);
            TLA(scale_column)(team, &sweep, j, scaling.down);
        }
        const TLA_P(reflector) h = TLA_P(reflector_for)(column.head, largest, scaling, column.squares);
        if (tla_rank(team) == 0) tau[j] = h.tau;
        TLA(reflect_panel)(team, &sweep, j, h);
    }
    TLA(finish_sweep)(team, &sweep);
}
