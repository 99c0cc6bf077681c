// The GPU's dot products: a work-item keeps one chain, so that neighbours read neighbouring entries.

#define TLA_DOT_ROWS 64  // whose chains local memory holds

TLA_FUNCTION void TLA(dots_of)(tla_team team, TLA_SPACE tla_real *dots, tla_matrix m, int first, bool triangle,
                               const TLA_SPACE tla_real *x) {
    const int pitch = TLA_DOT_LANES + 1;  // against bank conflicts
    TLA_LOCAL tla_real *chains = TLA_P(take)(&team, TLA_DOT_ROWS * pitch);
    for (int top = 0; top < m.rows; top += TLA_DOT_ROWS) {
        const int rows = tla_min(TLA_DOT_ROWS, m.rows - top);
        for (int chain = tla_rank(team); chain < rows * TLA_DOT_LANES; chain += tla_size(team)) {
            const int i = chain / TLA_DOT_LANES, lane = chain % TLA_DOT_LANES;
            const int start = first + (triangle ? (top + i) / TLA_DOT_LANES * TLA_DOT_LANES : 0);
            tla_real sum = 0;
            for (int col = start + lane; col < m.cols; col += TLA_DOT_LANES)
                sum = tla_fma(*tla_at(m, top + i, col), x[col], sum);
            chains[i * pitch + lane] = sum;
        }
        tla_sync();
        for (int i = tla_rank(team); i < rows; i += tla_size(team)) {
            tla_real sums[TLA_DOT_LANES];
            TLA_UNROLL
            for (int lane = 0; lane < TLA_DOT_LANES; lane++) sums[lane] = chains[i * pitch + lane];
            TLA(fold)(sums, TLA_DOT_LANES);
            dots[top + i] = sums[0];
        }
        tla_sync();
    }
}

TLA_INLINE void TLA(row_dots)(tla_team team, TLA_SPACE tla_real *dots, tla_matrix m, int first,
                              const TLA_SPACE tla_real *x) {
    TLA(dots_of)(team, dots, m, first, false, x);
}

TLA_INLINE void TLA(symmetric_product)(tla_team team, TLA_SPACE tla_real *dots, TLA_SPACE tla_real *y, tla_matrix m,
                                       int top, const TLA_SPACE tla_real *x) {
    const int first = top - top % TLA_DOT_LANES;
    const tla_matrix rows = TLA(rows_of)(m, first, m.rows);
    TLA(add_rows)(team, y, rows, first, true, x + first, 1, 1);
    TLA(dots_of)(team, dots + first, rows, first, true, x);
}
