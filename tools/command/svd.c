// teamla svd
#include <math.h>

#include "job.h"
#include "residual.h"

enum { VALUES, RANK, CONDITION, FIRST_VECTORS };

static tla_svd_method method_of(const options *o) {
    if (!o->method) return TLA_SVD_AUTO;
    return o->jacobi ? TLA_SVD_JACOBI : TLA_SVD_BIDIAGONAL;
}

static int64_t rank_of(const tla_array *s, int64_t m, long double cutoff) {
    int64_t rank = 0;
    while (rank < s->rows && dense_get(s, m, rank, 0) > cutoff * dense_get(s, m, 0, 0)) rank++;
    return rank;
}

static double condition_of(const tla_array *s, int64_t m) {
    if (s->rows == 0) return 1;
    const double least = dense_get(s, m, s->rows - 1, 0);
    return least == 0 ? INFINITY : dense_get(s, m, 0, 0) / least;
}

static void svd_piece(job *j, const piece *p) {
    const options *o = j->options;
    const tla_array *s = &p->results[VALUES], *u = o->left ? &p->results[FIRST_VECTORS] : NULL;
    const tla_array *v = o->right ? &p->results[j->result_count - 1] : NULL;
    start_clock(j);
    require(tla_svd(j->ctx, &p->a, s, u, v, &p->info, method_of(o)));
    stop_clock(j);
    for (int64_t m = 0; m < p->count; m++) {
        dense_set(&p->results[CONDITION], m, 0, 0, NAN);
        if (info_of(p, m)) {
            fail_matrix(j, p, m, "the iteration did not converge", 0);
        } else if (check_finite(j, p, m)) {
            dense_set(&p->results[RANK], m, 0, 0, (double)rank_of(s, m, cutoff_of(j)));
            dense_set(&p->results[CONDITION], m, 0, 0, condition_of(s, m));
            if (u && v) judge_ratio(j, p, m, singular_vector_ratio(&p->a, s, u, v, m), RATIO_LIMIT, NULL);
        }
    }
}

int run_svd(const options *o) {
    job j;
    start_job(&j, o, ANY_SHAPE);
    const tla_array *a = &j.a.array;
    add_result(&j, "singular_values", o->output, o->type, shorter_side(a), 1, true);
    add_scalar(&j, "rank", TLA_I32);
    add_scalar(&j, "condition", TLA_F64);
    if (o->left) add_result(&j, "left_vectors", o->left, j.type, a->rows, shorter_side(a), false);
    if (o->right) add_result(&j, "right_vectors", o->right, j.type, a->cols, shorter_side(a), false);
    return finish_job(&j, "decomposing", svd_piece);
}
