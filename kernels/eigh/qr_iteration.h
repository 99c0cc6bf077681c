// The implicit QR iteration, for a graded matrix that is tridiagonal or bidiagonal. It goes in rounds:
//
//   1. One work-item makes a few sweeps over the diagonals, and logs their rotations.
//   2. The team replays those on the vectors, which are rows, a strip of columns at a time.
//
// A sweep runs along the last block that has no zero beside its diagonal, from the heavier end to the lighter.

#ifndef TEAMLA_EIGH_QR_ITERATION_H
#define TEAMLA_EIGH_QR_ITERATION_H
// All that the iteration keeps between rounds.
typedef struct {
    int from, to;  // the rows where the last sweep started and ended
    int repeats;   // of sweeps over that block
    int logged, sweeps_left;
    int factored;  // the diagonals are those of a tridiagonal matrix's Cholesky factor
} tla_iteration;

enum { TLA_RIGHT_VECTORS, TLA_LEFT_VECTORS };
#endif

// A block in the order of its sweep, with `links` entries beside the diagonal. Those are all `step` apart.
typedef struct {
    TLA_SPACE tla_real *diagonal, *off_diagonal;
    int step, links;
} TLA(chain);

TLA_INLINE TLA_SPACE tla_real *TLA(node)(TLA(chain) c, int k) { return c.diagonal + k * c.step; }
TLA_INLINE TLA_SPACE tla_real *TLA(link)(TLA(chain) c, int k) { return c.off_diagonal + k * c.step; }

// The rotation that takes (x, y) to (length, 0).
typedef struct {
    tla_real cosine, sine, length;
} TLA(givens);

TLA_INLINE TLA(givens) TLA(givens_for)(tla_real x, tla_real y) {
    const TLA_P(scaling) scaling = TLA_P(scaling_for)(TLA_P(as_bits)(TLA_P(outweigh)(tla_abs(x), y)));
    const tla_real p = tla_mul(x, scaling.down), q = tla_mul(y, scaling.down);
    const tla_real root = tla_sqrt(tla_fma(p, p, tla_mul(q, q)));
    const TLA(givens) g = {root > 0 ? p / root : 1, root > 0 ? q / root : 0, tla_mul(root, scaling.up)};
    return g;
}

// (x, y) becomes (cosine x + sine y, cosine y - sine x).
TLA_INLINE void TLA(apply_givens)(tla_real cosine, tla_real sine, tla_vector *x, tla_vector *y) {
    const tla_vector p = *x, q = *y;
    *x = tla_vfma(tla_splat(cosine), p, tla_vmul(tla_splat(sine), q));
    *y = tla_vfnma(tla_splat(sine), p, tla_vmul(tla_splat(cosine), q));
}

TLA_INLINE TLA_SPACE tla_iteration *TLA(iteration_of)(TLA(workspace) ws) {
    return (TLA_SPACE tla_iteration *)TLA(integers_in)(ws, TLA_ROW_COUNTS);
}

// A logged sweep's cosines and sines for one side's vectors, in two rows.
TLA_INLINE tla_matrix TLA(sweep_log)(TLA(workspace) ws, int sweep, int side) {
    return TLA(work_rows)(ws, TLA_ROW_LOG + 4 * sweep + 2 * side, 2, ws.n);
}

TLA_INLINE void TLA(log_rotation)(tla_matrix log, int k, TLA(givens) g) {
    *tla_at(log, 0, k) = g.cosine;
    *tla_at(log, 1, k) = g.sine;
}

// Starts on the first n rows of the diagonals.
TLA_FUNCTION void TLA(begin_iteration)(tla_team team, TLA(workspace) ws, int n) {
    for (int i = tla_rank(team); i < n; i += tla_size(team)) TLA(integers_in)(ws, TLA_ROW_UNCONVERGED)[i] = 0;
    if (tla_rank(team) == 0) {
        *TLA(iteration_of)(ws) = TLA_MAKE(tla_iteration){n - 1, n - 1, 0, 0, tla_most_qr_sweeps(n), 0};
        TLA(reals_in)(ws, TLA_ROW_SCALES)[TLA_TRIDIAGONAL_UP] = 1;
    }
    tla_sync();
}

// The block for the round's next sweep; or one without links, if the round is over. A block keeps its direction until
// it splits, since reversing forfeits the progress at its end.
TLA_INLINE TLA(chain) TLA(next_chain)(TLA(workspace) ws) {
    TLA_SPACE tla_iteration *state = TLA(iteration_of)(ws);
    TLA_SPACE tla_real *diagonal = TLA(reals_in)(ws, TLA_ROW_DIAGONAL),
                       *beside = TLA(reals_in)(ws, TLA_ROW_OFF_DIAGONAL);
    int bottom = tla_max(state->from, state->to);
    while (bottom > 0 && beside[bottom - 1] == 0) bottom--;
    int top = bottom;
    while (top > 0 && beside[top - 1] != 0) top--;
    if (top != tla_min(state->from, state->to) || bottom != tla_max(state->from, state->to)) {
        const bool upwards = top < bottom && tla_abs(diagonal[top]) + tla_abs(beside[top]) <
                                                 tla_abs(diagonal[bottom]) + tla_abs(beside[bottom - 1]);
        state->from = upwards ? bottom : top;
        state->to = upwards ? top : bottom;
        state->repeats = 0;
    }
    if (top < bottom && state->sweeps_left == 0) TLA(integers_in)(ws, TLA_ROW_UNCONVERGED)[0] = 1;
    const bool upwards = state->from > state->to, over = state->logged == TLA_LOGGED_SWEEPS || state->sweeps_left == 0;
    const TLA(chain) c = {diagonal + state->from, beside + (upwards ? state->from - 1 : state->from), upwards ? -1 : 1,
                          over ? 0 : bottom - top};
    return c;
}

// Enters a sweep over that block in the log, and returns its number there.
TLA_INLINE int TLA(log_sweep)(TLA(workspace) ws) {
    TLA_SPACE tla_iteration *state = TLA(iteration_of)(ws);
    TLA(integers_in)(ws, TLA_ROW_SWEEP_STARTS)[state->logged] = state->from;
    TLA(integers_in)(ws, TLA_ROW_SWEEP_ENDS)[state->logged] = state->to;
    state->repeats++;
    state->sweeps_left--;
    return state->logged++;
}

// One logged sweep on TLA_CHAINS vectors of columns. The row that goes on to the next rotation stays in registers.
TLA_INLINE void TLA(replay_sweep)(tla_matrix log, int from, int to, tla_matrix z, int col) {
    const int step = from < to ? 1 : -1, links = (to - from) * step, left = z.cols - col;
    tla_vector carried[TLA_CHAINS];
    TLA_UNROLL
    for (int i = 0; i < TLA_CHAINS; i++)
        carried[i] = tla_load_lanes(tla_at(z, from, col) + i * TLA_WIDTH, 0, left - i * TLA_WIDTH);
    for (int k = 0; k < links; k++) {
        TLA_SPACE tla_real *row = tla_at(z, from + k * step, col), *next = row + step * z.stride;
        const tla_real cosine = *tla_at(log, 0, k), sine = *tla_at(log, 1, k);
        TLA_UNROLL
        for (int i = 0; i < TLA_CHAINS; i++) {
            tla_vector x = carried[i];
            carried[i] = tla_load_lanes(next + i * TLA_WIDTH, 0, left - i * TLA_WIDTH);
            TLA(apply_givens)(cosine, sine, &x, carried + i);
            tla_store_lanes(row + i * TLA_WIDTH, 0, left - i * TLA_WIDTH, x);
        }
    }
    TLA_UNROLL
    for (int i = 0; i < TLA_CHAINS; i++)
        tla_store_lanes(tla_at(z, to, col) + i * TLA_WIDTH, 0, left - i * TLA_WIDTH, carried[i]);
}

// Step 2 for one side. Returns whether the round had any sweep.
TLA_FUNCTION bool TLA(replay)(tla_team team, TLA(workspace) ws, int side, tla_matrix z) {
    const int group = TLA_CHAINS * TLA_WIDTH, logged = TLA(iteration_of)(ws)->logged;
    for (int col = tla_rank(team) * group; col < z.cols; col += tla_size(team) * group)
        for (int sweep = 0; sweep < logged; sweep++)
            TLA(replay_sweep)(TLA(sweep_log)(ws, sweep, side), TLA(integers_in)(ws, TLA_ROW_SWEEP_STARTS)[sweep],
                              TLA(integers_in)(ws, TLA_ROW_SWEEP_ENDS)[sweep], z, col);
    tla_sync();
    return logged > 0;
}

// Zeroes a link that is negligible beside `size`, or subnormal, and says whether it did.
TLA_INLINE bool TLA(cut_link)(TLA(chain) c, int k, tla_real size) {
    const bool negligible = tla_abs(*TLA(link)(c, k)) <= size || TLA_P(exponent)(*TLA(link)(c, k)) == -TLA_BIAS;
    if (negligible) *TLA(link)(c, k) = 0;
    return negligible;
}

// Sweeps over a bidiagonal matrix, with Demmel and Kahan's tests and zero shifts, which keep every singular value's
// relative accuracy. A sweep upwards is one down the transpose, so its two sides change places.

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

TLA_FUNCTION void TLA(bidiagonal_round)(TLA(workspace) ws) {
    TLA(iteration_of)(ws)->logged = 0;
    for (;;) {
        const TLA(chain) c = TLA(next_chain)(ws);
        if (c.links == 0) break;
        const TLA(chain_survey) survey = TLA(split_bidiagonal)(c);
        if (survey.split) continue;
        const int sweep = TLA(log_sweep)(ws);
        const tla_matrix right_log = TLA(sweep_log)(ws, sweep, c.step > 0 ? TLA_RIGHT_VECTORS : TLA_LEFT_VECTORS);
        const tla_matrix left_log = TLA(sweep_log)(ws, sweep, c.step > 0 ? TLA_LEFT_VECTORS : TLA_RIGHT_VECTORS);
        if (tla_mul(survey.least, (tla_real)(TLA_SHIFTED_RANGE * (c.links + 1))) > survey.largest)
            TLA(sweep_shifted)(c, right_log, left_log);
        else
            TLA(sweep_unshifted)(c, right_log, left_log);
    }
}

// Sweeps over a symmetric tridiagonal matrix keep the small eigenvalues only if the entries fall from one end to the
// other. So a positive definite matrix, B'B, takes the sweeps of its bidiagonal factor instead.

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
    const tla_real first = *TLA(node)(c, crossing ? k + 1 : k), second = *TLA(node)(c, crossing ? k : k + 1);
    const tla_real link = *TLA(link)(c, k);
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

TLA_FUNCTION void TLA(tridiagonal_round)(TLA(workspace) ws) {
    TLA(iteration_of)(ws)->logged = 0;
    for (;;) {
        const TLA(chain) c = TLA(next_chain)(ws);
        if (c.links == 0) break;
        if (TLA(split_tridiagonal)(c)) continue;
        if (TLA(iteration_of)(ws)->repeats >= TLA_STALLED_SWEEPS && TLA(split_stalled)(c)) continue;
        TLA(sweep_tridiagonal)(c, TLA(sweep_log)(ws, TLA(log_sweep)(ws), TLA_RIGHT_VECTORS));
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
TLA_INLINE void TLA(factored_round)(TLA(workspace) ws) {
    TLA_SPACE tla_real *values = TLA(reals_in)(ws, TLA_ROW_DIAGONAL);
    TLA(bidiagonal_round)(ws);
    if (TLA(iteration_of)(ws)->logged > 0) return;
    for (int i = 0; i < ws.n; i++) values[i] = tla_mul(values[i], values[i]);
    TLA(iteration_of)(ws)->factored = 0;
}

// The eigenvectors grow where divide and conquer would leave them.
TLA_INLINE tla_matrix TLA(iterated_vectors)(TLA(workspace) ws) {
    return ws.v.data ? TLA(vectors_after)(ws, tla_merge_levels(ws.n)) : TLA(none)();
}

TLA_FUNCTION void TLA(begin_tridiagonal)(tla_team team, TLA(workspace) ws) {
    TLA_SPACE tla_real *diagonal = TLA(reals_in)(ws, TLA_ROW_DIAGONAL),
                       *beside = TLA(reals_in)(ws, TLA_ROW_OFF_DIAGONAL);
    TLA(begin_iteration)(team, ws, ws.n);
    if (tla_rank(team) == 0 && TLA(is_worth_factoring)(diagonal, beside, ws.n)) {
        TLA(factor_tridiagonal)(diagonal, beside, ws.n);
        TLA(iteration_of)(ws)->factored = 1;
    }
    TLA(make_identity)(team, TLA(iterated_vectors)(ws));
}

// Goes on for at most so many rounds.
TLA_INLINE void TLA(iterate_tridiagonal)(tla_team team, TLA(workspace) ws, int rounds) {
    for (bool swept = true; swept && rounds > 0; rounds--) {
        if (tla_rank(team) == 0) {
            if (TLA(iteration_of)(ws)->factored)
                TLA(factored_round)(ws);
            else
                TLA(tridiagonal_round)(ws);
        }
        tla_sync();
        swept = TLA(replay)(team, ws, TLA_RIGHT_VECTORS, TLA(iterated_vectors)(ws));
    }
}
