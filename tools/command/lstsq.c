// teamla lstsq
#include <stdlib.h>

#include "job.h"
#include "residual.h"
#include "singularity.h"

static const char dependent_words[] = "depends on earlier ones to working precision";

static void least_squares_piece(job *j, const piece *p) {
    const tla_array *a = &p->a, *x = &p->results[0];
    const tla_qr_factor f = {dense_zeros(type_of(a), a->batch, a->rows, a->cols),
                             dense_zeros(type_of(a), a->batch, a->cols, 1), p->info};
    start_clock(j);
    require(tla_qr(j->ctx, &f, a));
    require(tla_qr_solve(j->ctx, &f, &p->b, x));
    stop_clock(j);
    for (int64_t m = 0; m < p->count; m++) {
        const int failed = info_of(p, m), dependent = failed || m >= a->batch ? 0 : first_dependent_column(&f.a, m);
        if (dependent)
            add_finding(&j->warnings, p, m, "column %d %s, so the result may have no correct digit", dependent,
                        dependent_words);
        if (failed)
            fail_matrix(j, p, m, dense_get(&f.a, m, failed - 1, failed - 1) == 0 ? dependent_words : "overflowed",
                        failed);
        else if (check_finite(j, p, m))
            add_measure(j, "residual_norm", residual_norm(a, &p->b, x, m));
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
