// teamla lstsq
#include <stdlib.h>

#include "job.h"
#include "residual.h"
#include "scaling.h"

static const char dependent_words[] = "depends on earlier ones to working precision";

// R can leave the range though X is within it. tla_lstsq stores no R, and to find dependent columns, that of A with its
// columns scaled serves as well.
static void fit_again(job *j, const piece *p, const tla_qr_factor *f, int64_t m) {
    const int64_t served = p->a.batch == 1 ? p->count : 1;
    const tla_array a = dense_slice(p->a, m, 1), b = dense_slice(p->b, m, served);
    const tla_array x = dense_slice(p->results[0], m, served), info = dense_zeros(TLA_I32, served, 1, 1);
    const tla_qr_factor own = {dense_slice(f->a, m, 1), dense_slice(f->tau, m, 1), dense_slice(f->info, m, 1)};
    const scaling s = equilibrate_columns(&a);
    require(tla_qr(j->ctx, &own, &s.a));
    require(tla_lstsq(j->ctx, &a, &b, &x, &info));
    dense_set(&p->info, m, 0, 0, dense_get(&info, 0, 0, 0));
    free_scaling(&s);
    free(info.data);
}

static void least_squares_piece(job *j, const piece *p) {
    const tla_array *a = &p->a, *x = &p->results[0];
    const tla_qr_factor f = {dense_zeros(type_of(a), a->batch, a->rows, a->cols),
                             dense_zeros(type_of(a), a->batch, a->cols, 1), p->info};
    start_clock(j);
    require(tla_qr(j->ctx, &f, a));
    require(tla_qr_solve(j->ctx, &f, &p->b, x));
    for (int64_t m = 0; m < a->batch; m++)
        if (info_of(p, m)) fit_again(j, p, &f, m);
    stop_clock(j);
    for (int64_t m = 0; m < p->count; m++) {
        const int failed = info_of(p, m), dependent = failed || m >= a->batch ? 0 : first_dependent_column(&f.a, m);
        if (dependent)
            add_finding(&j->warnings, p, m, "column %d %s, so the result may have no correct digit", dependent,
                        dependent_words);
        if (failed) {
            fail_matrix(j, p, m, dependent_words, failed);
        } else if (check_finite(j, p, m)) {
            add_measure(j, "residual_norm", residual_norm(a, &p->b, x, m));
            judge_ratio(j, p, m, least_squares_ratio(a, &p->b, x, m), RATIO_LIMIT, NULL);
        }
    }
    free(f.a.data);
    free(f.tau.data);
}

int run_lstsq(const options *o) {
    job j;
    start_job(&j, o, TALL);
    add_result(&j, "x", o->output, j.a.array.cols, j.b.array.cols, j.b.vector);
    return finish_job(&j, "fitting", least_squares_piece);
}
