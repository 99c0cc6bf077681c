// teamla solve and inv
#include <math.h>
#include <stdlib.h>

#include "entry.h"
#include "factor.h"
#include "job.h"
#include "residual.h"
#include "sides.h"

static long double distance_from_ones(const tla_array *x, int64_t m) {
    long double error = 0;
    for (int64_t row = 0; row < x->rows; row++) error = worse(error, absolute(dense_get_complex(x, m, row, 0) - 1.0));
    return error;
}

// A solve's ratio is not divided by n, and even without pivot growth it can come near 3n if the roundings go one way.
static double ratio_limit(const job *j) { return fmax(RATIO_LIMIT, 10 * (double)j->a.array.rows); }

// NULL when the job is to invert.
static const tla_array *right_sides(const piece *p) { return p->b.data ? &p->b : NULL; }

typedef struct {
    long double ratio, rowwise;  // the first is reported, and the second chooses between attempts
} misfit;

static misfit misfit_of(const job *j, const piece *p, const factors *f, const tla_array *x, int64_t m) {
    if (dense_get(&f->solver.lu.info, m, 0, 0) != 0) return (misfit){INFINITY, INFINITY};
    const tla_array a = system_of(j, p);
    return (misfit){solve_ratio(&a, right_sides(p), x, m), rowwise_ratio(&a, right_sides(p), x, m)};
}

static bool fits(const job *j, misfit of) { return of.ratio < ratio_limit(j) && of.rowwise < ratio_limit(j); }

// Where the solution has zeros, noise in their place can give any result a large rowwise ratio. Hence the margin.
static bool is_better(const job *j, misfit one, misfit other) {
    if (fits(j, other) || !(one.ratio < ratio_limit(j))) return false;
    return !(other.ratio < ratio_limit(j)) || 100 * one.rowwise < other.rowwise;
}

static factors solve_plain(job *j, const piece *p, const tla_array *x) {
    const factors plain = factor_piece(j, p);
    start_clock(j);
    solve_with(&plain.solver, right_sides(p), x);
    stop_clock(j);
    return plain;
}

static scaling scale_system(const job *j, const piece *p, bool dominant) {
    const tla_array a = system_of(j, p);
    if (j->options->spd) return equilibrate_definite(&a);
    return j->options->symmetric ? equilibrate_indefinite(&a) : equilibrate(&a, dominant);
}

// Refinement leaves errors of about eps^2 times the largest scaled unknown, and swapping rows spreads them to the
// smallest. They are harmless, unless the unknowns' scales differ by more than 1/eps.
static bool may_be_swamped(const job *j, const scaled_attempt *scaled, int64_t m, misfit of) {
    return !is_symmetric(j) && is_sound(&scaled->factors, m) && of.rowwise >= ratio_limit(j) &&
           column_spread(&scaled->scaling, m) * epsilon_of(j->options->type) > 1;
}

// Solves with a scaling under which fewer rows are swapped. The results replace the others where they are better.
static void retry_dominant(job *j, const piece *p, const scaled_attempt *first, misfit *misfits) {
    const tla_array *x = &p->results[0], again = dense_zeros(type_of(*x), p->count, x->rows, x->cols);
    const scaled_attempt attempt = solve_scaled(j, scale_system(j, p, true), right_sides(p), &again);
    for (int64_t m = 0; m < p->count; m++) {
        if (!may_be_swamped(j, first, m, misfits[m])) continue;
        const misfit own = misfit_of(j, p, &attempt.factors, &again, m);
        if (!is_sound(&attempt.factors, m) || !is_better(j, own, misfits[m])) continue;
        copy_matrix(&again, x, m);
        misfits[m] = own;
    }
    free_scaled_attempt(&attempt);
    free(again.data);
}

// Scaling can mislead pivoting, or flush the small entries of a column of B. So the plain factor's results replace the
// others where they are better. It also has the last word on a matrix that was not sound when scaled.
static factors retry_plain(job *j, const piece *p, const scaled_attempt *scaled, misfit *misfits) {
    const tla_array *x = &p->results[0], again = dense_zeros(type_of(*x), p->count, x->rows, x->cols);
    const factors plain = solve_plain(j, p, &again);
    for (int64_t m = 0; m < p->count; m++) {
        const misfit own = misfit_of(j, p, &plain, &again, m);
        const bool better = is_sound(&plain, m) && is_better(j, own, misfits[m]);
        if (is_sound(&scaled->factors, m) && !better) continue;
        copy_matrix(&again, x, m);
        misfits[m] = own;
    }
    for (int64_t m = 0; m < p->a.batch; m++) prefer_scaled(&plain, scaled, m);
    free(again.data);
    return plain;
}

static bool is_swamped(const job *j, const piece *p, const scaled_attempt *scaled, int64_t m, misfit of) {
    const tla_array a = system_of(j, p);
    return may_be_swamped(j, scaled, m, of) && of.ratio < ratio_limit(j) &&
           significant_ratio(&a, right_sides(p), &p->results[0], m) > 1 / sqrt(epsilon_of(j->options->type));
}

static void judge_solution(job *j, const piece *p, const factors *f, int64_t m, long double ratio) {
    if (!is_sound(f, m)) {
        explain_failure(j, p, f, m);
        clear_matrix(&p->results[0], m);
    } else if (check_finite(j, p, m)) {
        const bool grown = !(ratio < ratio_limit(j)) && has_grown(&f->solver, m);
        judge_ratio(j, p, m, ratio, ratio_limit(j),
                    grown ? "the entries grew too much under partial pivoting: try teamla lstsq" : NULL);
        if (right_sides(p) && !j->options->b) add_measure(j, "error", distance_from_ones(&p->results[0], m));
    }
}

static void solve_unscaled(job *j, const piece *p) {
    const factors plain = solve_plain(j, p, &p->results[0]);
    for (int64_t m = 0; m < p->count; m++)
        judge_solution(j, p, &plain, m, solve_ratio(&plain.solver.a, right_sides(p), &p->results[0], m));
    free_factors(&plain);
}

static void solve_with_care(job *j, const piece *p) {
    const scaled_attempt scaled = solve_scaled(j, scale_system(j, p, false), right_sides(p), &p->results[0]);
    misfit *misfits = allocate(p->count, sizeof *misfits);
    bool any_swamped = false, all_solved = true;
    for (int64_t m = 0; m < p->count; m++) {
        misfits[m] = misfit_of(j, p, &scaled.factors, &p->results[0], m);
        any_swamped |= may_be_swamped(j, &scaled, m, misfits[m]);
    }
    if (any_swamped) retry_dominant(j, p, &scaled, misfits);
    for (int64_t m = 0; m < p->count; m++) all_solved &= fits(j, misfits[m]) && is_sound(&scaled.factors, m);
    const factors last = all_solved ? scaled.factors : retry_plain(j, p, &scaled, misfits);
    for (int64_t m = 0; m < p->count; m++) {
        if (is_swamped(j, p, &scaled, m, misfits[m])) {
            add_finding(&j->failures, p, m, "the unknowns differ too much in scale for the result to be trusted");
            clear_matrix(&p->results[0], m);
        } else {
            judge_solution(j, p, &last, m, misfits[m].ratio);
        }
        if (is_sound(&last, m) && !j->options->symmetric)
            add_measure(j, "condition_estimate", 1 / dense_get(&scaled.rcond, m, 0, 0));
    }
    if (!all_solved) free_factors(&last);
    free_scaled_attempt(&scaled);
    free(misfits);
}

static void solve_piece(job *j, const piece *p) {
    if (is_symmetric(j)) symmetrize(j, p);
    (j->options->no_refine ? solve_unscaled : solve_with_care)(j, p);
}

// The right-hand sides whose solution is all ones.
static matrix row_sums(const job *j) {
    const tla_array a = j->options->transpose ? tla_transposed(j->a.array) : j->a.array;
    const tla_array sums = dense_zeros(type_of(a), a.batch, a.rows, 1);
    for (int64_t m = 0; m < a.batch; m++)
        for (int64_t row = 0; row < a.rows; row++) {
            long double complex sum = 0;
            for (int64_t col = 0; col < a.cols; col++) {
                const long double complex entry = dense_get_complex(&a, m, row, col);
                sum += is_symmetric(j) ? (entry + conj(dense_get_complex(&a, m, col, row))) / 2.0L : entry;
            }
            dense_set_complex(&sums, m, row, 0, (double complex)sum);
        }
    return (matrix){sums, j->a.leading, true};
}

static void conjugate(const tla_array *a) {
    FOR_ENTRIES (*a, m, row, col) dense_set_complex(a, m, row, col, conj(dense_get_complex(a, m, row, col)));
}

int run_solve(const options *o) {
    job j;
    start_job(&j, o, SQUARE);
    if (o->adjoint) conjugate(&j.a.array);  // which leaves the transpose to do
    if (!o->b) j.b = row_sums(&j);
    add_result(&j, "x", o->output, j.type, j.b.array.rows, j.b.array.cols, j.b.vector);
    return finish_job(&j, "solving", solve_piece);
}

int run_inv(const options *o) {
    job j;
    start_job(&j, o, SQUARE);
    add_result(&j, "inverse", o->output, j.type, j.a.array.rows, j.a.array.cols, false);
    return finish_job(&j, "inverting", solve_piece);
}
