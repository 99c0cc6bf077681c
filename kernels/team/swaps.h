// Applies LU's row swaps [from, to) to x, or undoes them. A work-item keeps to its own columns, so it need not wait.

#if TLA_COOPERATIVE

// One swap after another would wait for memory each time. So a few are combined: all their rows are loaded, each from
// where its entries come from, and then stored.
TLA_FUNCTION void TLA(swap_rows)(tla_team team, tla_matrix x, const TLA_SPACE int *piv, int from, int to, bool undo) {
    enum { tla_swaps = TLA_IN_FLIGHT / 2 };
    for (int first = from; first < to && team.rank < x.cols; first += tla_swaps) {
        int rows[2 * tla_swaps], sources[2 * tla_swaps];
        TLA_UNROLL
        for (int i = 0; i < tla_swaps; i++) {
            const int step = tla_min(first + i, to - 1), j = undo ? from + to - 1 - step : step;
            sources[2 * i] = rows[2 * i] = j;
            sources[2 * i + 1] = rows[2 * i + 1] = first + i < to ? piv[j] : j;
        }
        TLA_UNROLL
        for (int i = 2 * tla_swaps - 2; i >= 0; i -= 2) {
            TLA_UNROLL
            for (int r = 0; r < 2 * tla_swaps; r++)
                if (sources[r] == rows[i] || sources[r] == rows[i + 1]) sources[r] ^= rows[i] ^ rows[i + 1];
        }
        for (int col = team.rank; col < x.cols; col += team.size) {
            tla_real moved[2 * tla_swaps];
            TLA_UNROLL
            for (int r = 0; r < 2 * tla_swaps; r++) moved[r] = *tla_at(x, sources[r], col);
            TLA_UNROLL
            for (int r = 0; r < 2 * tla_swaps; r++)
                if (sources[r] != rows[r]) *tla_at(x, rows[r], col) = moved[r];
        }
    }
    tla_sync();
}

#else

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

#endif
