// teamla lstsq
#include <stdlib.h>

#include "job.h"
#include "residual.h"
#include "scaling.h"
#include "sides.h"
#include "singularity.h"

enum { X, RANK };

static const char dependent_words[] = "depends on earlier ones to working precision: try --min-norm";

// R can leave the range though X is within it. tla_lstsq stores no R, and to find dependent columns, that of A with its
// columns scaled serves as well.
static void fit_again(job *j, const piece *p, const tla_qr_factor *f, int64_t m) {
    const int64_t served = p->a.batch == 1 ? p->count : 1;
    const tla_array a = dense_slice(p->a, m, 1), b = dense_slice(p->b, m, served);
    const tla_array x = dense_slice(p->results[X], m, served), info = dense_zeros(TLA_I32, served, 1, 1);
    const tla_qr_factor own = {dense_slice(f->a, m, 1), dense_slice(f->tau, m, 1), dense_slice(f->info, m, 1)};
    const scaling s = equilibrate_columns(&a);
    require(tla_qr(j->ctx, &own, &s.a));
    require(tla_lstsq(j->ctx, &a, &b, &x, &info));
    dense_set(&p->info, m, 0, 0, dense_get(&info, 0, 0, 0));
    free_scaling(&s);
    free(info.data);
}

static void judge_fit(job *j, const piece *p, int64_t m, double limit) {
    if (!check_finite(j, p, m)) return;
    add_measure(j, "residual_norm", residual_norm(&p->a, &p->b, &p->results[X], m));
    judge_ratio(j, p, m, least_squares_ratio(&p->a, &p->b, &p->results[X], m), limit, NULL);
}

static void least_squares_piece(job *j, const piece *p) {
    const tla_array *a = &p->a, *x = &p->results[X];
    const tla_qr_factor f = {dense_zeros(type_of(a), a->batch, a->rows, a->cols),
                             dense_zeros(type_of(a), a->batch, a->cols, 1), p->info};
    start_clock(j);
    require(tla_qr(j->ctx, &f, a));
    require(tla_qr_solve(j->ctx, &f, &p->b, x));
    for (int64_t m = 0; m < a->batch; m++)
        if (info_of(p, m)) fit_again(j, p, &f, m);
    stop_clock(j);
    for (int64_t m = 0; m < p->count; m++) {
        const int dependent = info_of(p, m) ? 0 : first_dependent_column(&f.a, m);
        if (dependent) dense_set(&p->info, m, 0, 0, dependent);
        if (info_of(p, m)) clear_matrix(x, m);
        if (info_of(p, m))
            fail_matrix(j, p, m, dependent_words, info_of(p, m));
        else
            judge_fit(j, p, m, RATIO_LIMIT);
    }
    free(f.a.data);
    free(f.tau.data);
}

static void min_norm_piece(job *j, const piece *p) {
    const tla_array *a = &p->a, ranks = dense_zeros(TLA_I32, a->batch, 1, 1);
    const sides joined = join_sides(a, &p->b, &p->results[X]);
    start_clock(j);
    require(tla_lstsq_min_norm(j->ctx, a, &joined.b, j->options->cutoff, &joined.x, &ranks, &p->info));
    stop_clock(j);
    split_sides(&joined, &p->results[X]);
    for (int64_t m = 0; m < p->count; m++) {
        copy_matrix(&ranks, &p->results[RANK], m);
        // The singular values that were dropped show in the residual, by up to the cutoff.
        const bool truncated = dense_get(&ranks, m, 0, 0) < (double)shorter_side(a);
        if (info_of(p, m))
            fail_matrix(j, p, m, "the iteration did not converge", 0);
        else
            judge_fit(j, p, m, RATIO_LIMIT + (truncated ? cutoff_of(j) / epsilon_of(type_of(a)) : 0));
    }
    free(ranks.data);
}

int run_lstsq(const options *o) {
    if (o->cutoff >= 0 && !o->min_norm) quit(STATUS_BAD_INPUT, "lstsq takes --cutoff only with --min-norm");
    job j;
    start_job(&j, o, o->min_norm ? ANY_SHAPE : TALL);
    add_result(&j, "x", o->output, j.a.array.cols, j.b.array.cols, j.b.vector);
    if (o->min_norm) add_scalar(&j, "rank", TLA_I32);
    return finish_job(&j, "fitting", o->min_norm ? min_norm_piece : least_squares_piece);
}
