// teamla solve and inv
#include <math.h>
#include <stdlib.h>

#include "factor.h"
#include "residual.h"

static long double distance_from_ones(const tla_array *x, int64_t m) {
    long double error = 0;
    for (int64_t row = 0; row < x->rows; row++) error = worse(error, fabs(dense_get(x, m, row, 0) - 1));
    return error;
}

// A solve's ratio is not divided by n, and even without pivot growth it can come near 3n if the roundings go one way.
static double ratio_limit(const job *j) { return fmax(RATIO_LIMIT, 10 * (double)j->a.array.rows); }

// NULL when the job is to invert.
static const tla_array *right_sides(const piece *p) { return p->b.data ? &p->b : NULL; }

// Replaces the results that failed, and their ratios, where scaling gives a sound factor.
static void retry_scaled(job *j, const piece *p, const factors *first, long double *ratios) {
    const tla_array *x = &p->results[0], again = dense_zeros(type_of(x), p->count, x->rows, x->cols);
    const second_attempt second = factor_scaled(j, first);
    start_clock(j);
    solve_scaled(&second.scaling, &second.factors.solver, right_sides(p), &again);
    stop_clock(j);
    for (int64_t m = 0; m < p->count; m++) {
        if (ratios[m] < ratio_limit(j) || !prefer_second(first, &second, m)) continue;
        for (int64_t row = 0; row < x->rows; row++)
            for (int64_t col = 0; col < x->cols; col++) dense_set(x, m, row, col, dense_get(&again, m, row, col));
        ratios[m] = solve_ratio(&first->a, right_sides(p), x, m);
    }
    free_second_attempt(&second);
    free(again.data);
}

static void judge_solution(job *j, const piece *p, const factors *f, int64_t m, long double ratio) {
    if (info_of(p, m)) {
        explain_failure(j, p, f, m);
    } else if (check_finite(j, p, m)) {
        const bool grown = !(ratio < ratio_limit(j)) && has_grown(&f->solver, &f->a, m);
        judge_ratio(j, p, m, ratio, ratio_limit(j),
                    grown ? "the entries grew too much under partial pivoting: try teamla lstsq" : NULL);
        if (right_sides(p) && !j->options->b) add_measure(j, "error", distance_from_ones(&p->results[0], m));
    }
}

static void solve_piece(job *j, const piece *p) {
    const tla_array *b = right_sides(p), *x = &p->results[0];
    const factors f = factor_piece(j, p);
    start_clock(j);
    if (b)
        solve_with(&f.solver, b, x);
    else
        require(tla_lu_inverse(j->ctx, &f.solver.lu, x));
    stop_clock(j);

    long double *ratios = allocate(p->count, sizeof *ratios), worst = 0;
    for (int64_t m = 0; m < p->count; m++) {
        ratios[m] = info_of(p, m) ? INFINITY : solve_ratio(&f.a, b, x, m);
        worst = worse(worst, ratios[m]);
    }
    if (!(worst < ratio_limit(j))) retry_scaled(j, p, &f, ratios);
    warn_of_diagnoses(j, p, &f);
    for (int64_t m = 0; m < p->count; m++) judge_solution(j, p, &f, m, ratios[m]);
    free(ratios);
    free_factors(&f);
}

// The right-hand sides whose solution is all ones.
static matrix row_sums(const job *j) {
    const tla_array a = j->options->transpose ? tla_transposed(j->a.array) : j->a.array;
    const tla_array sums = dense_zeros(type_of(&a), a.batch, a.rows, 1);
    for (int64_t m = 0; m < a.batch; m++)
        for (int64_t row = 0; row < a.rows; row++) {
            long double sum = 0;
            for (int64_t col = 0; col < a.cols; col++) {
                const long double entry = dense_get(&a, m, row, col);
                sum += j->options->spd ? (entry + dense_get(&a, m, col, row)) / 2 : entry;
            }
            dense_set(&sums, m, row, 0, (double)sum);
        }
    return (matrix){sums, j->a.leading, true};
}

int run_solve(const options *o) {
    job j;
    start_job(&j, o, SQUARE);
    if (!o->b) j.b = row_sums(&j);
    add_result(&j, "x", o->output, j.b.array.rows, j.b.array.cols, j.b.vector);
    return finish_job(&j, "solving", solve_piece);
}

int run_inv(const options *o) {
    job j;
    start_job(&j, o, SQUARE);
    add_result(&j, "inverse", o->output, j.a.array.rows, j.a.array.cols, false);
    return finish_job(&j, "inverting", solve_piece);
}
