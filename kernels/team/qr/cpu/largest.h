// The largest magnitude in each column. A few rows go at a time, so that memory is read nearly in order.

TLA_FUNCTION void TLA(raise_largest)(tla_matrix a, TLA_LOCAL tla_real *largest) {
    const int whole = a.cols - a.cols % TLA_WIDTH;
    for (int top = 0; top < a.rows; top += TLA_BAND) {
        const int end = tla_min(top + TLA_BAND, a.rows);
        for (int col = 0; col < whole; col += TLA_WIDTH) {
            tla_vector most = TLA_L(load)(largest + col);
            for (int row = top; row < end; row++) most = TLA_V(outweigh)(most, tla_load(tla_at(a, row, col)));
            TLA_L(store)(largest + col, most);
        }
        for (int col = whole; col < a.cols; col++) {
            tla_real most = largest[col];
            for (int row = top; row < end; row++) most = TLA_P(outweigh)(most, *tla_at(a, row, col));
            largest[col] = most;
        }
    }
}

// Short rows that lie side by side are taken TLA_WIDTH at a time, as one row that fills its vectors.
TLA_FUNCTION void TLA(find_largest)(tla_team team, tla_matrix a, TLA_LOCAL tla_real *largest) {
    const bool joins = a.stride == a.cols && a.cols < 2 * TLA_WIDTH && a.rows >= 4 * TLA_WIDTH;
    const tla_matrix joined = TLA(view)(a.data, joins ? a.rows / TLA_WIDTH : 0, joins ? a.cols * TLA_WIDTH : 0);
    TLA_LOCAL tla_real *of_joined = TLA_P(take)(&team, joined.cols);
    for (int col = 0; col < a.cols; col++) largest[col] = 0;
    if (joins) {
        for (int col = 0; col < joined.cols; col++) of_joined[col] = 0;
        TLA(raise_largest)(joined, of_joined);
        TLA_L(raise_largest)(TLA_L(view)(of_joined, TLA_WIDTH, a.cols), largest);
    }
    TLA(raise_largest)(TLA(rows_of)(a, joined.rows * TLA_WIDTH, a.rows), largest);
}
