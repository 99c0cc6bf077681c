// Hermitian eigenproblems by Jacobi's method: V'AV = diag(w), where V is a product of plane rotations, each of which
// zeroes one entry off the diagonal.
//
//   1. Copy the transpose of A's Hermitian part to M and scale it, and start V's transpose from the identity.
//   2. Sweep over all pairs, rotating the rows of both and M's columns, until no entry off the diagonal matters.
//   3. Sort the diagonal into w, and those rows into the columns of V.
//
// It syncs equally often for all matrices of a size, so subteams can run it.

// A sweep takes the pairs p < q by their sum, from 1 to 2n - 3. Those with the same sum touch different rows and
// columns, so the team rotates them at once, as one *step*. An entry that two of them touch takes the outer pair's
// rotation first.

#define TLA_JACOBI_PAIRS 256  // rotations that local memory holds; a longer step goes in pieces

// Pair i is (p + i, q - i).
typedef struct {
    int p, q, count;
    TLA_LOCAL tla_entry *sines;
    TLA_LOCAL tla_real *lags;
    tla_spread spread;  // of the team over half of A's columns
} TLA(jacobi_step);

// The step that starts at (p, sum - p), with at most so many pairs.
TLA_INLINE void TLA(aim_step)(TLA(jacobi_step) *step, int sum, int p, int most) {
    step->p = p;
    step->q = sum - p;
    step->count = tla_min(most, (sum - 2 * p + 1) / 2);
}

TLA_INLINE int TLA(first_p)(int n, int sum) { return tla_max(0, sum - n + 1); }

TLA_INLINE tla_range TLA(all_sums)(int n) {
    const tla_range sums = {1, 2 * n - 2};
    return sums;
}

// Each profile has
//
//   make_step(team, a, vectors, step)        plans the rotations, and applies them to A and the rows of `vectors`
//   sweep_in_local_memory(team, a, vectors)  makes a whole sweep there if that is quicker, and says whether it did
//
// A starts with both triangles, and a profile may keep the lower one up to date or not.
#if TLA_COOPERATIVE
#include "gpu.h"
#else
#include "cpu.h"
#endif

// Makes the steps of some sums.
TLA_FUNCTION void TLA(sweep)(tla_team team, tla_matrix a, tla_matrix vectors, tla_range sums) {
    const int n = a.rows, capacity = tla_round_up(tla_min(n / 2, TLA_JACOBI_PAIRS), TLA_WIDTH);
    TLA(jacobi_step) step;
    step.sines = TLA_P(take)(&team, capacity);
    step.lags = TLA_RP(take)(&team, capacity);
    step.spread = tla_spread_over(team, (n + 1) / 2, TLA_WIDTH);
    for (int sum = sums.from; sum < sums.to; sum++)
        for (int p = TLA(first_p)(n, sum); 2 * p < sum; p += TLA_JACOBI_PAIRS) {
            TLA(aim_step)(&step, sum, p, TLA_JACOBI_PAIRS);
            TLA(make_step)(team, a, vectors, &step);
        }
}

// Whether a sweep would rotate anything in the matrix of any subteam.
TLA_FUNCTION bool TLA(needs_sweep)(tla_subteam subteam, tla_matrix a) {
    const tla_spread s = tla_spread_over(subteam.own, a.cols, TLA_WIDTH);
    bool found = false;
    for (int col = s.col; col < a.cols; col += s.col_step) {
        const tla_vector qq = TLA(gather)(tla_at(a, col, col), a.stride + 1, a.cols - col);
        for (int row = s.row; row < tla_min(col + TLA_WIDTH, a.cols) - 1 && !found; row += s.row_step) {
            const tla_vector pq = tla_load_lanes(tla_at(a, row, col), row + 1 - col, a.cols - col);
            found = TLA_V(any)(TLA_V(needs_rotation)(tla_splat(*tla_at(a, row, row)), pq, qq));
        }
    }
    return TLA_P(team_any)(subteam.all, found);
}

// The largest magnitude in a symmetric matrix, for all of the team. It overwrites a column of scratch.
TLA_INLINE tla_real TLA(largest_entry)(tla_team team, tla_matrix m, tla_real_matrix scratch) {
    for (int col = tla_rank(team) * TLA_WIDTH; col < m.cols; col += tla_size(team) * TLA_WIDTH) {
        tla_bits largest = TLA_V(splat_bits)(0);
        for (int row = 0; row < m.rows; row++)
            largest = TLA_V(larger)(largest, TLA_V(magnitude)(tla_load_lanes(tla_at(m, row, col), 0, m.cols - col)));
        TLA_R(scatter)(TLA_R(at)(scratch, col, 0), scratch.stride, m.cols - col, TLA_V(from_bits)(largest));
    }
    tla_sync();
    TLA_RP(bits) largest = 0;
    for (int col = 0; col < m.cols; col++)
        largest = TLA_P(larger)(largest, TLA_RP(magnitude)(*TLA_R(at)(scratch, col, 0)));
    return TLA_P(from_bits)(largest);
}

// Step 1, which overwrites w. Returns A's largest magnitude. If that is not finite, M is left with nothing to rotate.
TLA_INLINE tla_real TLA(begin_jacobi)(tla_team team, tla_matrix a, tla_real_matrix w, tla_matrix v, tla_matrix m) {
    TLA(load_symmetric)(team, a, TLA_CONJUGATED, TLA_MAKE(tla_range){0, a.rows}, m);
    tla_sync();
    const tla_real largest = TLA(largest_entry)(team, m, w);
    TLA(rescale)(team, m, TLA_RP(is_finite)(largest) ? TLA_P(jacobi_scaling)(TLA_P(as_bits)(largest)).down : 0);
    TLA(make_identity)(team, v);
    return largest;
}

// Step 2. A matrix that is done before the other subteams' goes through their sweeps unchanged.
TLA_INLINE void TLA(converge)(tla_subteam subteam, tla_matrix m, tla_matrix v) {
    for (int done = 0; done < TLA_JACOBI_SWEEPS && TLA(needs_sweep)(subteam, m); done++) {
        const bool swept = TLA(sweep_in_local_memory)(subteam.own, m, v);
        TLA_WHEN (!swept) TLA(sweep)(subteam.own, m, v, TLA(all_sums)(m.rows));
    }
}

// The sum of the squares of unit * A off the diagonal. It overwrites a column of scratch.
TLA_INLINE tla_real TLA(off_diagonal_squares)(tla_team team, tla_matrix a, tla_real unit, tla_real_matrix scratch) {
    for (int col = 1 + tla_rank(team); col < a.cols; col += tla_size(team)) {
        tla_real squares = 0;
        for (int row = 0; row < col; row++)
            squares = TLA_P(add_squared)(tla_scaled(unit, *tla_at(a, row, col)), squares);
        *TLA_R(at)(scratch, col, 0) = squares;
    }
    tla_sync();
    tla_real squares = 0;
    for (int col = 1; col < a.cols; col++) squares = tla_rfma(2, *TLA_R(at)(scratch, col, 0), squares);
    tla_sync();
    return squares;
}

// Moves each row of `rows` to the column of `columns` where its key belongs.
TLA_FUNCTION void TLA(sort_into_columns)(tla_team team, tla_real_matrix keys, tla_matrix rows, tla_matrix columns) {
    for (int first = tla_rank(team) * TLA_WIDTH; first < rows.rows; first += tla_size(team) * TLA_WIDTH) {
        const tla_mask places = TLA_R(sorted_places)(keys, first);
        for (int i = first; i < tla_min(first + TLA_WIDTH, rows.rows); i++) {
            const int place = TLA_V(int_lane)(places, i - first);
            for (int k = 0; k < rows.cols; k++) *tla_at(columns, k, place) = *tla_at(rows, i, k);
        }
    }
    tla_sync();
}

// Step 3.
TLA_INLINE void TLA(finish_jacobi)(tla_team team, tla_real largest, tla_real_matrix w, tla_matrix v, tla_matrix m,
                                   TLA_SPACE int *info) {
    const tla_real up = TLA_P(jacobi_scaling)(TLA_P(as_bits)(largest)).up;
    const tla_real unit = TLA_P(jacobi_unit)(TLA_P(as_bits)(largest));
    const tla_real left_over = TLA(off_diagonal_squares)(team, m, unit, w);
    for (int i = tla_rank(team); i < m.rows; i += tla_size(team))
        *TLA_R(at)(w, i, 0) = TLA_P(real_part)(*tla_at(m, i, i));
    tla_sync();
    TLA(sort_into_columns)(team, w, v, m);
    const tla_real_matrix sorted = TLA(reals_over)(v);  // its first row
    TLA_R(sort_into_columns)(team, w, w, sorted);
    TLA_R(report_spectrum)(team, sorted.data, up, unit, left_over, w, info);
    TLA(orient)(team, m, v);
    TLA(reject_unless_finite)(team, largest, w, v, info);
}

// m is n x n scratch. Only operands in local memory may have more than one subteam.
TLA_FUNCTION void TLA(eigh_jacobi)(tla_subteam subteam, tla_matrix a, tla_real_matrix w, tla_matrix v, tla_matrix m,
                                   TLA_SPACE int *info) {
    const tla_real largest = TLA(begin_jacobi)(subteam.own, a, w, v, m);
    TLA(converge)(subteam, m, v);
    TLA(finish_jacobi)(subteam.own, largest, w, v, m, info);
}
