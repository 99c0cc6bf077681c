// The QR iteration's sweeps over a bidiagonal matrix, with Demmel and Kahan's tests and zero shifts, which keep every
// singular value's relative accuracy. A sweep upwards is one down the transpose, so its two sides change places.

#define TLA_LINK_TOLERANCE (4 * TLA_EPSILON)
#define TLA_SHIFTED_RANGE 8  // a shift errs by eps times the largest entry, so only this range a row may have one

typedef struct {
    bool split;
    tla_real least, largest;  // about the smallest singular value, and the largest entry
} TLA(chain_survey);

// Cuts the links that change no singular value by more than the tolerance of itself. They must be negligible beside
// the next node too, or a vector would lose its small components.
TLA_INLINE TLA(chain_survey) TLA(split_bidiagonal)(TLA(chain) c) {
    tla_real so_far = tla_abs(*TLA(node)(c, 0));
    TLA(chain_survey) survey = {false, so_far, so_far};
    for (int k = 0; k < c.links; k++) {
        const tla_real link = tla_abs(*TLA(link)(c, k)), next = tla_abs(*TLA(node)(c, k + 1));
        const bool cut = TLA(cut_link)(c, k, tla_mul(TLA_LINK_TOLERANCE, so_far < next ? so_far : next));
        so_far = cut ? next : tla_mul(next, so_far / (so_far + link));
        survey.split |= cut;
        survey.least = so_far < survey.least ? so_far : survey.least;
        survey.largest = TLA_P(outweigh)(TLA_P(outweigh)(survey.largest, link), next);
    }
    return survey;
}

// Without a shift nothing is subtracted, so every entry keeps its digits.
TLA_INLINE void TLA(sweep_unshifted)(TLA(chain) c, tla_matrix right_log, tla_matrix left_log) {
    TLA(givens) right = {1, 0, 0}, left = {1, 0, 0};
    for (int k = 0; k < c.links; k++) {
        right = TLA(givens_for)(tla_mul(right.cosine, *TLA(node)(c, k)), *TLA(link)(c, k));
        if (k > 0) *TLA(link)(c, k - 1) = tla_mul(left.sine, right.length);
        left = TLA(givens_for)(tla_mul(left.cosine, right.length), tla_mul(right.sine, *TLA(node)(c, k + 1)));
        *TLA(node)(c, k) = left.length;
        TLA(log_rotation)(right_log, k, right);
        TLA(log_rotation)(left_log, k, left);
    }
    const tla_real last = tla_mul(right.cosine, *TLA(node)(c, c.links));
    *TLA(node)(c, c.links) = tla_mul(left.cosine, last);
    *TLA(link)(c, c.links - 1) = tla_mul(left.sine, last);
}

// The smaller singular value of the last two rows.
TLA_INLINE tla_real TLA(bidiagonal_shift)(TLA(chain) c) {
    const tla_real x = tla_abs(*TLA(node)(c, c.links - 1)), y = tla_abs(*TLA(node)(c, c.links));
    const tla_real link = *TLA(link)(c, c.links - 1);
    return tla_mul(x, (y + y) / (TLA(givens_for)(x + y, link).length + TLA(givens_for)(x - y, link).length));
}

TLA_INLINE void TLA(sweep_shifted)(TLA(chain) c, tla_matrix right_log, tla_matrix left_log) {
    const tla_real shift = TLA(bidiagonal_shift)(c), first = *TLA(node)(c, 0);
    // The shift is a product, which GCC would contract into a plain sum.
    tla_real x = tla_mul(tla_fma(-1, shift, first), tla_fma(1, shift, first) / first), bulge = *TLA(link)(c, 0);
    for (int k = 0; k < c.links; k++) {
        const TLA(givens) right = TLA(givens_for)(x, bulge);
        if (k > 0) *TLA(link)(c, k - 1) = right.length;
        const tla_real node = *TLA(node)(c, k), link = *TLA(link)(c, k), next = *TLA(node)(c, k + 1);
        const tla_real beside = tla_fma(-right.sine, node, tla_mul(right.cosine, link));
        const tla_real below = tla_mul(right.cosine, next);

        const TLA(givens) left =
            TLA(givens_for)(tla_fma(right.cosine, node, tla_mul(right.sine, link)), tla_mul(right.sine, next));
        *TLA(node)(c, k) = left.length;
        *TLA(link)(c, k) = x = tla_fma(left.cosine, beside, tla_mul(left.sine, below));
        *TLA(node)(c, k + 1) = tla_fma(-left.sine, beside, tla_mul(left.cosine, below));
        TLA(log_rotation)(right_log, k, right);
        TLA(log_rotation)(left_log, k, left);
        if (k + 1 == c.links) break;
        bulge = tla_mul(left.sine, *TLA(link)(c, k + 1));
        *TLA(link)(c, k + 1) = tla_mul(left.cosine, *TLA(link)(c, k + 1));
    }
}

TLA_FUNCTION void TLA(bidiagonal_round)(TLA(division) d) {
    TLA(iteration_of)(d)->logged = 0;
    for (;;) {
        const TLA(chain) c = TLA(next_chain)(d);
        if (c.links == 0) break;
        const TLA(chain_survey) survey = TLA(split_bidiagonal)(c);
        if (survey.split) continue;
        const int sweep = TLA(log_sweep)(d);
        const tla_matrix right_log = TLA(sweep_log)(d, sweep, c.step > 0 ? TLA_RIGHT_VECTORS : TLA_LEFT_VECTORS);
        const tla_matrix left_log = TLA(sweep_log)(d, sweep, c.step > 0 ? TLA_LEFT_VECTORS : TLA_RIGHT_VECTORS);
        if (tla_mul(survey.least, (tla_real)(TLA_SHIFTED_RANGE * (c.links + 1))) > survey.largest)
            TLA(sweep_shifted)(c, right_log, left_log);
        else
            TLA(sweep_unshifted)(c, right_log, left_log);
    }
}
