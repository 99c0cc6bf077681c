// Products with the Q of a factor. One that has lost its Q gives zeros.

// target = Q target or Q' target. Where that starts as the identity, a block of reflectors skips the columns on its
// left.
TLA_FUNCTION void TLA(times_q)(tla_team team, TLA(qr) f, bool transposed, bool of_identity, tla_matrix target) {
    const int m = f.a.rows, r = tla_min(m, f.a.cols);
    for (int done = 0, count = 0; done < r && target.cols > 0; done += count) {
        const int next = transposed ? done : r - 1 - done, width = TLA(qr_width)(f.a, next),
                  first = next - next % width;
        const int left = of_identity ? tla_min(first, target.cols) : 0;
        count = tla_min(width, r - first);
        const tla_operand v = tla_formed(tla_block(f.a, first, first, m - first, count), TLA_LOWER | TLA_UNIT);
        const TLA(reflector_block) block = {v, f.tau + first, first, transposed, m - first};
        TLA(reflect)(team, &block, tla_block(target, first, left, m - first, target.cols - left));
    }
}

TLA_INLINE void TLA(form_q)(tla_team team, TLA(qr) f, tla_matrix q) {
    TLA(fill)(team, q, 0, 0);
    TLA(diag_add)(team, q, 1, TLA(none)());
    TLA(times_q)(team, f, false, true, q);
}

TLA_INLINE bool TLA(lacks_q)(TLA(qr) f) {
    const int r = tla_min(f.a.rows, f.a.cols), info = *f.info;
    tla_real largest = 0;
    for (int j = 0; j < r && info != 0; j++) largest = TLA_P(outweigh)(largest, f.tau[j]);
    const bool names_column = info > 0 && info <= f.a.cols && r > 0;
    return !TLA_P(has_q)(info, names_column ? *tla_at(f.a, tla_min(info, r) - 1, info - 1) : TLA_P(nan)(), largest);
}

TLA_FUNCTION void TLA(qr_q)(tla_team team, TLA(qr) f, tla_matrix q) {
    TLA(form_q)(team, f, q);
    TLA(fill)(team, TLA(only_if)(TLA(lacks_q)(f), q), 0, 0);
}

// X = QB or Q'B, with B's columns balanced meanwhile.
TLA_FUNCTION void TLA(qr_multiply)(tla_team team, TLA(qr) f, bool transposed, tla_matrix b, tla_matrix x) {
    TLA_LOCAL tla_real *largest = TLA_P(take)(&team, tla_min(x.cols, TLA_BALANCED_COLS));
    TLA(bring)(team, b, x);
    for (int first = 0; first < x.cols; first += TLA_BALANCED_COLS) {
        const tla_matrix strip = TLA(strip_from)(x, first);
        TLA(balance_strip)(team, strip, largest);
        TLA(times_q)(team, f, transposed, false, strip);
        TLA(rescale_columns)(team, strip, largest, true);
    }
    TLA(fill)(team, TLA(only_if)(TLA(lacks_q)(f), x), 0, 0);
}
