// A whole Levenberg-Marquardt fit in one kernel, one team a curve.
#include <teamla/kernel.h>

enum { MOST = 8, MOST_STEPS = 200 };  // parameters, and tries

// The curve's value at x for the parameters p. It writes its derivative by each of them to `slopes`.
double model(double x, __local const double *p, __global double *slopes);

// Fits n parameters to m points, starting from the parameters given. `scratch` holds m x (n + 1) for each curve.
// A curve's `steps` is 0 if it did not converge.
__kernel void fit(int m, int n, __global const double *x, __global const double *ys, __global double *parameters,
                  __global double *scratch, __global int *steps) {
    TLA_TEAM(team);
    // There are two sets of parameters, each with its Gram matrix: the best so far, and the one on trial.
    __local double p[2][MOST], grams[2][(MOST + 1) * (MOST + 1)], l[MOST * MOST], step[MOST];
    __local int info;
    const size_t curve = get_group_id(0);
    const tla_matrix_f64 fitted = tla_view_f64(parameters + curve * n, n, 1);
    const tla_matrix_f64 rows = tla_view_f64(scratch + curve * m * (n + 1), m, n + 1);
    const tla_cholesky_local_f64 f = {tla_view_local_f64(l, n, n), &info};
    tla_team_copy_to_local_f64(team, fitted, tla_view_local_f64(p[0], n, 1));

    int best = 0, trial = 0, tries = 0;
    double cost = INFINITY, damping = 1e-2;
    bool converged;
    do {
        // The rows are [J r], so that one sum gives J'J, J'r and r'r.
        for (int i = team.rank; i < m; i += team.size)
            *tla_at_f64(rows, i, n) = ys[curve * m + i] - model(x[i], p[trial], tla_at_f64(rows, i, 0));
        tla_matrix_local_f64 gram = tla_view_local_f64(grams[trial], n + 1, n + 1);
        tla_team_block_sum_to_local_f64(team, rows, rows, gram, (tla_block_sum_options_f64){0});

        // All work-items see the same sums, so they decide alike.
        const double trial_cost = *tla_at_local_f64(gram, n, n);
        damping *= trial_cost < cost ? 0.1 : 10;
        if (trial_cost < cost) best = trial, cost = trial_cost;
        trial = 1 - best;

        // (J'J + damping diag(J'J)) step = J'r
        gram.data = grams[best];
        const tla_matrix_local_f64 gradient = tla_block_local_f64(gram, 0, n, n, 1);
        tla_team_copy_local_f64(team, tla_block_local_f64(gram, 0, 0, n, n), f.l);
        tla_team_diag_add_local_f64(team, f.l, damping, tla_strided_view_local_f64(gram.data, n, 1, n + 2));
        tla_team_cholesky_lower_local_f64(team, f, f.l);
        tla_team_cho_solve_local_f64(team, f, gradient, tla_view_local_f64(step, n, 1));

        double gain = 0;  // what the step promises to take off the cost
        for (int j = 0; j < n; j++) gain += step[j] * *tla_at_local_f64(gradient, j, 0);
        converged = info == 0 && gain <= 1e-15 * cost;
        for (int j = team.rank; j < n; j += team.size) p[trial][j] = p[best][j] + step[j];
        tla_barrier();
    } while (++tries < MOST_STEPS && !converged);

    tla_team_copy_from_local_f64(team, tla_view_local_f64(p[best], n, 1), fitted);
    if (team.rank == 0) steps[curve] = converged ? tries : 0;
}
