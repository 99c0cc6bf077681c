// teamla lstsq
#include <stdlib.h>

#include "job.h"
#include "residual.h"
#include "sides.h"

enum { X, RANK };

static void judge_fit(job *j, const piece *p, int64_t m, double limit) {
    if (!check_finite(j, p, m)) return;
    add_measure(j, "residual_norm", residual_norm(&p->a, &p->b, &p->results[X], m));
    judge_ratio(j, p, m, least_squares_ratio(&p->a, &p->b, &p->results[X], m), limit, NULL);
}

static void least_squares_piece(job *j, const piece *p) {
    const sides joined = join_sides(&p->a, &p->b, &p->results[X]);
    start_clock(j);
    require(tla_lstsq(j->ctx, &p->a, &joined.b, &joined.x, &p->info));
    stop_clock(j);
    split_sides(&joined, &p->results[X]);
    for (int64_t m = 0; m < p->count; m++) {
        if (info_of(p, m))
            fail_matrix(j, p, m, "depends on earlier ones to working precision: try --min-norm", info_of(p, m));
        else
            judge_fit(j, p, m, RATIO_LIMIT);
    }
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
            judge_fit(j, p, m, RATIO_LIMIT + (truncated ? cutoff_of(j) / epsilon_of(type_of(*a)) : 0));
    }
    free(ranks.data);
}

int run_lstsq(const options *o) {
    if (o->cutoff >= 0 && !o->min_norm) quit(STATUS_BAD_INPUT, "lstsq takes --cutoff only with --min-norm");
    job j;
    start_job(&j, o, o->min_norm ? ANY_SHAPE : NOT_WIDE);
    add_result(&j, "x", o->output, j.type, j.a.array.cols, j.b.array.cols, j.b.vector);
    if (o->min_norm) add_scalar(&j, "rank", TLA_I32);
    return finish_job(&j, "fitting", o->min_norm ? min_norm_piece : least_squares_piece);
}
