// teamla eigh
#include "job.h"
#include "residual.h"

static tla_eigh_method method_of(const options *o) {
    if (!o->method) return TLA_EIGH_AUTO;
    return o->jacobi ? TLA_EIGH_JACOBI : TLA_EIGH_TRIDIAGONAL;
}

static void eigh_piece(job *j, const piece *p) {
    const tla_array *w = &p->results[0], *v = j->options->vectors ? &p->results[1] : NULL;
    symmetrize(j, p);
    start_clock(j);
    require(tla_eigh(j->ctx, &p->a, w, v, &p->info, method_of(j->options)));
    stop_clock(j);
    for (int64_t m = 0; m < p->count; m++) {
        if (info_of(p, m) & TLA_EIGH_NOT_CONVERGED) {
            fail_matrix(j, p, m, "the iteration did not converge", 0);
        } else if (check_finite(j, p, m) && v) {
            judge_ratio(j, p, m, eigenvector_ratio(&p->a, w, v, m), RATIO_LIMIT, NULL);
            if (info_of(p, m) & TLA_EIGH_CLOSE)
                add_finding(&j->warnings, p, m, "two eigenvalues are too close for their vectors to be unique");
        }
    }
}

int run_eigh(const options *o) {
    job j;
    start_job(&j, o, SQUARE);
    const int64_t n = j.a.array.rows;
    add_result(&j, "eigenvalues", o->output, o->type, n, 1, true);
    if (o->vectors) add_result(&j, "eigenvectors", o->vectors, j.type, n, n, false);
    return finish_job(&j, "diagonalising", eigh_piece);
}
