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
