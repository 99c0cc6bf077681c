// The CPU's row swaps: one after another, a vector at a time.

TLA_FUNCTION void TLA(swap_rows)(tla_team team, tla_matrix x, const TLA_SPACE int *piv, int from, int to, bool undo) {
    (void)team;
    const int rest = x.cols % TLA_WIDTH, whole = x.cols - rest;
    for (int i = from; i < to && x.cols > 0; i++) {
        const int j = undo ? from + to - 1 - i : i;
        TLA_SPACE tla_real *p = tla_at(x, j, 0), *q = tla_at(x, piv[j], 0);
        for (int col = 0; col < whole && p != q; col += TLA_WIDTH) {
            const tla_vector kept = tla_load(p + col);
            tla_store(p + col, tla_load(q + col));
            tla_store(q + col, kept);
        }
        if (x.cols == 1) {
            const tla_real kept = *p;
            *p = *q;
            *q = kept;
        } else if (rest) {
            const tla_vector kept = tla_load_lanes(p + whole, 0, rest);
            tla_store_lanes(p + whole, 0, rest, tla_load_lanes(q + whole, 0, rest));
            tla_store_lanes(q + whole, 0, rest, kept);
        }
    }
}
