// The implicit QR iteration, for a graded matrix that is tridiagonal or bidiagonal. It goes in rounds:
//
//   1. One work-item makes a few sweeps over the diagonals, and logs their rotations.
//   2. The team replays those on the vectors, which are rows, a strip of columns at a time.
//
// A sweep runs along the last block that has no zero beside its diagonal, from the heavier end to the lighter.

#ifndef TEAMLA_TEAM_EIGH_ITERATION_H
#define TEAMLA_TEAM_EIGH_ITERATION_H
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
    const tla_real p = tla_mul(x, scaling.down), q = tla_mul(y, scaling.down),
                   root = tla_sqrt(tla_fma(p, p, tla_mul(q, q)));
    const TLA(givens) g = {root > 0 ? p / root : 1, root > 0 ? q / root : 0, tla_mul(root, scaling.up)};
    return g;
}

// (x, y) becomes (cosine x + sine y, cosine y - sine x).
TLA_INLINE void TLA(apply_givens)(tla_real cosine, tla_real sine, tla_vector *x, tla_vector *y) {
    const tla_vector p = *x, q = *y;
    *x = tla_vfma(tla_splat(cosine), p, tla_vmul(tla_splat(sine), q));
    *y = tla_vfnma(tla_splat(sine), p, tla_vmul(tla_splat(cosine), q));
}

TLA_INLINE TLA_SPACE tla_iteration *TLA(iteration_of)(TLA(division) d) {
    return (TLA_SPACE tla_iteration *)TLA(integers_in)(d, TLA_ROW_COUNTS);
}

// A logged sweep's cosines and sines for one side's vectors, in two rows.
TLA_INLINE tla_matrix TLA(sweep_log)(TLA(division) d, int sweep, int side) {
    return TLA(work_rows)(d, TLA_ROW_LOG + 4 * sweep + 2 * side, 2, d.n);
}

TLA_INLINE void TLA(log_rotation)(tla_matrix log, int k, TLA(givens) g) {
    *tla_at(log, 0, k) = g.cosine;
    *tla_at(log, 1, k) = g.sine;
}

// Starts on the first n rows of the diagonals.
TLA_FUNCTION void TLA(begin_iteration)(tla_team team, TLA(division) d, int n) {
    for (int i = tla_rank(team); i < n; i += tla_size(team)) TLA(integers_in)(d, TLA_ROW_UNCONVERGED)[i] = 0;
    if (tla_rank(team) == 0) {
        *TLA(iteration_of)(d) = TLA_MAKE(tla_iteration){n - 1, n - 1, 0, 0, TLA_SWEEPS_A_ROW * (n + 2), 0};
        TLA(reals_in)(d, TLA_ROW_SCALES)[TLA_TRIDIAGONAL_UP] = 1;
    }
    tla_sync();
}

TLA_INLINE void TLA(make_identity)(tla_team team, tla_matrix z) {
    TLA(fill)(team, z, 0, 0);
    TLA(diag_add)(team, z, 1, TLA(none)());
}

// The block for the round's next sweep; or one without links, if the round is over. A block keeps its direction until
// it splits, since a turn forfeits the progress at its end.
TLA_INLINE TLA(chain) TLA(next_chain)(TLA(division) d) {
    TLA_SPACE tla_iteration *state = TLA(iteration_of)(d);
    TLA_SPACE tla_real *diagonal = TLA(reals_in)(d, TLA_ROW_DIAGONAL), *beside = TLA(reals_in)(d, TLA_ROW_OFF_DIAGONAL);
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
    if (top < bottom && state->sweeps_left == 0) TLA(integers_in)(d, TLA_ROW_UNCONVERGED)[0] = 1;
    const bool upwards = state->from > state->to, over = state->logged == TLA_LOGGED_SWEEPS || state->sweeps_left == 0;
    const TLA(chain) c = {diagonal + state->from, beside + state->from - upwards, upwards ? -1 : 1,
                          over ? 0 : bottom - top};
    return c;
}

// Enters a sweep over that block in the log, and returns its number there.
TLA_INLINE int TLA(log_sweep)(TLA(division) d) {
    TLA_SPACE tla_iteration *state = TLA(iteration_of)(d);
    TLA(integers_in)(d, TLA_ROW_SWEEP_STARTS)[state->logged] = state->from;
    TLA(integers_in)(d, TLA_ROW_SWEEP_ENDS)[state->logged] = state->to;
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
TLA_FUNCTION bool TLA(replay)(tla_team team, TLA(division) d, int side, tla_matrix z) {
    const int group = TLA_CHAINS * TLA_WIDTH, logged = TLA(iteration_of)(d)->logged;
    for (int col = tla_rank(team) * group; col < z.cols; col += tla_size(team) * group)
        for (int sweep = 0; sweep < logged; sweep++)
            TLA(replay_sweep)(TLA(sweep_log)(d, sweep, side), TLA(integers_in)(d, TLA_ROW_SWEEP_STARTS)[sweep],
                              TLA(integers_in)(d, TLA_ROW_SWEEP_ENDS)[sweep], z, col);
    tla_sync();
    return logged > 0;
}

// Zeroes a link that is negligible beside `size`, or subnormal, and says whether it did.
TLA_INLINE bool TLA(cut_link)(TLA(chain) c, int k, tla_real size) {
    const bool negligible = tla_abs(*TLA(link)(c, k)) <= size || TLA_P(exponent)(*TLA(link)(c, k)) == -TLA_BIAS;
    if (negligible) *TLA(link)(c, k) = 0;
    return negligible;
}
