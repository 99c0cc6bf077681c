// teamla solve, inv and det: the subcommands that start from an LU or Cholesky factor.
#include <math.h>
#include <stdlib.h>

#include "console.h"
#include "job.h"
#include "residual.h"
#include "singularity.h"

static tla_array system_matrix(const job *j, tla_array a) { return j->options->transpose ? tla_transposed(a) : a; }

// Leaves the clock running.
static solver factor(job *j, const piece *p) {
    const options *o = j->options;
    const int64_t batch = p->a.batch, n = p->a.rows;
    const tla_lu_factor f = {dense_zeros(o->type, batch, n, n), dense_zeros(TLA_I32, batch, n, 1), p->info};
    if (o->spd) symmetrize(j, p);
    start_clock(j);
    require(o->spd ? tla_cholesky(j->ctx, &(tla_cholesky_factor){f.a, f.info}, &p->a) : tla_lu(j->ctx, &f, &p->a));
    return (solver){j->ctx, f, o->spd, o->transpose};
}

// Returns whether the matrix is singular, as opposed to holding or reaching a value that is not finite.
static bool explain_failure(job *j, const piece *p, const solver *s, int64_t m) {
    const int column = info_of(p, m);
    const bool zero = dense_get(&s->lu.a, m, column - 1, column - 1) == 0;
    const char *words = zero ? "has a zero pivot: the matrix is singular to working precision" : "overflowed";
    if (s->cholesky) words = "has no positive pivot: the matrix is not positive definite";
    return fail_matrix(j, p, m, words, column) && zero;
}

static void warn_of_singular(job *j, const piece *p, const solver *s) {
    static const char *const causes[] = {[SINGULAR] = "the matrix is singular to working precision",
                                         [MISPIVOTED] = "the rows differ too much in scale for partial pivoting"};
    const tla_array a = system_matrix(j, p->a);
    diagnosis *found = diagnose(s, &a);
    for (int64_t m = 0; m < a.batch; m++)
        if (found[m] != SOUND)
            add_finding(&j->warnings, p, m, "%s, so the result may have no correct digit", causes[found[m]]);
    free(found);
}

static void free_solver(const solver *s) {
    free(s->lu.a.data);
    free(s->lu.piv.data);
}

static long double distance_from_ones(const tla_array *x, int64_t m) {
    long double error = 0;
    for (int64_t row = 0; row < x->rows; row++) error = worse(error, fabs(dense_get(x, m, row, 0) - 1));
    return error;
}

// Without a B, it inverts.
static void solve_piece(job *j, const piece *p) {
    const tla_array a = system_matrix(j, p->a), *b = p->b.data ? &p->b : NULL, *x = &p->results[0];
    const solver s = factor(j, p);
    if (b)
        solve_with(&s, b, x);
    else
        require(tla_lu_inverse(j->ctx, &s.lu, x));
    stop_clock(j);
    warn_of_singular(j, p, &s);
    for (int64_t m = 0; m < p->count; m++) {
        if (info_of(p, m)) {
            explain_failure(j, p, &s, m);
        } else if (check_finite(j, p, m)) {
            add_measure(j, "residual_ratio", solve_ratio(&a, b, x, m));
            if (b && !j->options->b) add_measure(j, "error", distance_from_ones(x, m));
        }
    }
    free_solver(&s);
}

// The right-hand sides whose solution is all ones.
static matrix row_sums(const job *j) {
    const tla_array a = system_matrix(j, j->a.array), sums = dense_zeros(type_of(&a), a.batch, a.rows, 1);
    for (int64_t m = 0; m < a.batch; m++)
        for (int64_t row = 0; row < a.rows; row++) {
            long double sum = 0;
            for (int64_t col = 0; col < a.cols; col++) {
                const long double entry = dense_get(&a, m, row, col);
                sum += j->options->spd ? (entry + dense_get(&a, m, col, row)) / 2 : entry;
            }
            dense_set(&sums, m, row, 0, (double)sum);
        }
    return (matrix){sums, j->a.batched, true};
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

static void determinant_piece(job *j, const piece *p) {
    const tla_array *det = &p->results[0], *sign = &p->results[1], *logarithm = &p->results[2];
    const double least_normal = det->type == TLA_F32 ? FLT_MIN : DBL_MIN;
    const solver s = factor(j, p);
    require(tla_lu_det(j->ctx, &s.lu, det));
    require(tla_lu_logdet(j->ctx, &s.lu, sign, logarithm));
    stop_clock(j);
    warn_of_singular(j, p, &s);
    for (int64_t m = 0; m < p->count; m++) {
        const double magnitude = fabs(dense_get(det, m, 0, 0));
        if (info_of(p, m)) {
            // The library's 0 is the determinant only of a singular matrix.
            if (explain_failure(j, p, &s, m)) continue;
            for (int i = 0; i < j->result_count; i++) dense_set(&p->results[i], m, 0, 0, NAN);
        } else if (isinf(magnitude) || magnitude < least_normal) {
            add_finding(isinf(magnitude) ? &j->failures : &j->warnings, p, m, "the determinant %s: it is %sexp(%.*g)",
                        isinf(magnitude) ? "overflowed" : "underflowed", dense_get(sign, m, 0, 0) < 0 ? "-" : "",
                        exact_digits(type_of(det)), dense_get(logarithm, m, 0, 0));
        }
    }
    free_solver(&s);
}

int run_det(const options *o) {
    job j;
    start_job(&j, o, SQUARE);
    j.scalars = true;
    add_result(&j, "det", NULL, 1, 1, true);
    add_result(&j, "sign", NULL, 1, 1, true);
    add_result(&j, "log", NULL, 1, 1, true);
    return finish_job(&j, "factoring", determinant_piece);
}
