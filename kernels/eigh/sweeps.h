// Jacobi's sweeps. A sweep takes the pairs p < q by their sum, from 1 to 2n - 3.

// One step of Jacobi's method: the rotations of the pairs (p, q) that have the same sum. They touch different rows and
// columns, so the team does them at once. An entry that two of them touch takes the outer pair's first.
//
// Each profile has
//
//   make_step(team, a, vectors, step)   which plans the rotations, and applies them to A and the rows of `vectors`
//
// A starts with both triangles, and a profile may keep the lower one up to date or not.

#define TLA_JACOBI_PAIRS 256  // rotations that local memory holds; a longer step goes in pieces

// Pair i is (p + i, q - i).
typedef struct {
    int p, q, count;
    TLA_LOCAL tla_real *sines, *half_tangents;
    tla_spread spread;  // of the team over half of A's columns
} TLA(jacobi_step);

// The step that starts at (p, sum - p), with at most so many pairs.
TLA_INLINE void TLA(aim_step)(TLA(jacobi_step) *step, int sum, int p, int most) {
    step->p = p;
    step->q = sum - p;
    step->count = tla_min(most, (sum - 2 * p + 1) / 2);
}

TLA_INLINE int TLA(first_p)(int n, int sum) { return tla_max(0, sum - n + 1); }

// Reals of local memory for each of a step's two arrays.
TLA_INLINE int TLA(rotation_room)(int n) { return tla_round_up(tla_min(n / 2, TLA_JACOBI_PAIRS), TLA_WIDTH); }

#if TLA_COOPERATIVE
#include "gpu.h"
#else
#include "cpu.h"
#endif

TLA_INLINE tla_range TLA(all_sums)(int n) {
    const tla_range sums = {1, 2 * n - 2};
    return sums;
}

// Makes the steps of some sums.
TLA_FUNCTION void TLA(sweep)(tla_team team, tla_matrix a, tla_matrix vectors, tla_range sums) {
    const int n = a.rows;
    TLA(jacobi_step) step;
    step.sines = TLA_P(take)(&team, TLA(rotation_room)(n));
    step.half_tangents = TLA_P(take)(&team, TLA(rotation_room)(n));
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
