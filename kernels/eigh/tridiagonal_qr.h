// The QR iteration's sweeps over a symmetric tridiagonal matrix. Those keep the small eigenvalues only if the entries
// fall from one end to the other. So a positive definite matrix, B'B, takes the sweeps of its bidiagonal factor
// instead.

// Cuts the links that Jacobi's method would not rotate, and says whether there were any.
TLA_INLINE bool TLA(split_tridiagonal)(TLA(chain) c) {
    bool split = false;
    tla_real root = tla_sqrt(tla_abs(*TLA(node)(c, 0)));
    for (int k = 0; k < c.links; k++) {
        const tla_real next = tla_sqrt(tla_abs(*TLA(node)(c, k + 1)));
        split |= TLA(cut_link)(c, k, tla_mul(TLA_EPSILON, tla_mul(root, next)));
        root = next;
    }
    return split;
}

// Where a block spans most of the range, the bulge can underflow and take the shift with it. Such a block is parted
// at its weakest link, if that is negligible beside its largest entry.
TLA_INLINE bool TLA(split_stalled)(TLA(chain) c) {
    tla_real largest = tla_abs(*TLA(node)(c, c.links));
    int weakest = 0;
    for (int k = 0; k < c.links; k++) {
        largest = TLA_P(outweigh)(TLA_P(outweigh)(largest, *TLA(node)(c, k)), *TLA(link)(c, k));
        if (tla_abs(*TLA(link)(c, k)) < tla_abs(*TLA(link)(c, weakest))) weakest = k;
    }
    return TLA(cut_link)(c, weakest, tla_mul(TLA_EPSILON, largest));
}

// Rotates nodes k and k + 1 from both sides. Each moves by the smaller share of their gap, so that a large one cannot
// leave its rounding errors in a small one when they change places.
TLA_INLINE void TLA(rotate_nodes)(TLA(chain) c, int k, TLA(givens) g) {
    const bool crossing = tla_abs(g.sine) > tla_abs(g.cosine);
    const tla_real lesser = crossing ? g.cosine : g.sine, greater = crossing ? g.sine : g.cosine;
    const tla_real first = *TLA(node)(c, k + crossing), second = *TLA(node)(c, k + !crossing), link = *TLA(link)(c, k);
    const tla_real moment = tla_fma(lesser, second - first, tla_mul(greater, link + link));
    const tla_real left_over = tla_fma(greater, moment, -link);
    *TLA(node)(c, k) = tla_fma(lesser, moment, first);
    *TLA(node)(c, k + 1) = tla_fma(-lesser, moment, second);
    *TLA(link)(c, k) = crossing ? -left_over : left_over;
}

// Chases the bulge of Wilkinson's shift along the block.
TLA_INLINE void TLA(sweep_tridiagonal)(TLA(chain) c, tla_matrix log) {
    const int last = c.links - 1;
    const tla_real shift = TLA_P(diagonalize)(*TLA(node)(c, last), *TLA(link)(c, last), *TLA(node)(c, last + 1)).qq;
    tla_real x = *TLA(node)(c, 0) - shift, bulge = *TLA(link)(c, 0);
    for (int k = 0; k <= last; k++) {
        const TLA(givens) g = TLA(givens_for)(x, bulge);
        TLA(log_rotation)(log, k, g);
        if (k > 0) *TLA(link)(c, k - 1) = g.length;
        TLA(rotate_nodes)(c, k, g);
        if (k == last) break;
        x = *TLA(link)(c, k);
        bulge = tla_mul(g.sine, *TLA(link)(c, k + 1));
        *TLA(link)(c, k + 1) = tla_mul(g.cosine, *TLA(link)(c, k + 1));
    }
}

TLA_FUNCTION void TLA(tridiagonal_round)(TLA(division) d) {
    TLA(iteration_of)(d)->logged = 0;
    for (;;) {
        const TLA(chain) c = TLA(next_chain)(d);
        if (c.links == 0) break;
        if (TLA(split_tridiagonal)(c)) continue;
        if (TLA(iteration_of)(d)->repeats >= TLA_STALLED_SWEEPS && TLA(split_stalled)(c)) continue;
        TLA(sweep_tridiagonal)(c, TLA(sweep_log)(d, TLA(log_sweep)(d), TLA_RIGHT_VECTORS));
    }
}

// Whether T has a Cholesky factor, and needs any sweep.
TLA_INLINE bool TLA(is_worth_factoring)(const TLA_SPACE tla_real *diagonal, const TLA_SPACE tla_real *beside, int n) {
    tla_real above = 0;
    bool linked = false;
    for (int i = 0; i < n; i++) {
        const tla_real pivot = tla_fma(-above, above, diagonal[i]);
        if (!(pivot > 0)) return false;
        above = beside[i] / tla_sqrt(pivot);
        linked |= beside[i] != 0;
    }
    return linked;
}

TLA_INLINE void TLA(factor_tridiagonal)(TLA_SPACE tla_real *diagonal, TLA_SPACE tla_real *beside, int n) {
    tla_real above = 0;
    for (int i = 0; i < n; i++) {
        diagonal[i] = tla_sqrt(tla_fma(-above, above, diagonal[i]));
        above = beside[i] /= diagonal[i];
    }
}

// After its last round, the squares of the factor's singular values are the eigenvalues.
TLA_INLINE void TLA(factored_round)(TLA(division) d) {
    TLA_SPACE tla_real *values = TLA(reals_in)(d, TLA_ROW_DIAGONAL);
    TLA(bidiagonal_round)(d);
    if (TLA(iteration_of)(d)->logged > 0) return;
    for (int i = 0; i < d.n; i++) values[i] = tla_mul(values[i], values[i]);
    TLA(iteration_of)(d)->factored = 0;
}

// The eigenvectors grow where divide and conquer would leave them.
TLA_INLINE tla_matrix TLA(iterated_vectors)(TLA(division) d) {
    return TLA(only_if)(d.v.data != 0, TLA(vectors_after)(d, tla_merge_levels(d.n)));
}

TLA_FUNCTION void TLA(begin_tridiagonal)(tla_team team, TLA(division) d) {
    TLA_SPACE tla_real *diagonal = TLA(reals_in)(d, TLA_ROW_DIAGONAL), *beside = TLA(reals_in)(d, TLA_ROW_OFF_DIAGONAL);
    TLA(begin_iteration)(team, d, d.n);
    if (tla_rank(team) == 0 && TLA(is_worth_factoring)(diagonal, beside, d.n)) {
        TLA(factor_tridiagonal)(diagonal, beside, d.n);
        TLA(iteration_of)(d)->factored = 1;
    }
    TLA(make_identity)(team, TLA(iterated_vectors)(d));
}

// Goes on for at most so many rounds.
TLA_INLINE void TLA(iterate_tridiagonal)(tla_team team, TLA(division) d, int rounds) {
    for (bool swept = true; swept && rounds > 0; rounds--) {
        if (tla_rank(team) == 0) {
            if (TLA(iteration_of)(d)->factored)
                TLA(factored_round)(d);
            else
                TLA(tridiagonal_round)(d);
        }
        tla_sync();
        swept = TLA(replay)(team, d, TLA_RIGHT_VECTORS, TLA(iterated_vectors)(d));
    }
}
