#include "verify.h"

#include <err.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "residuals.h"
#include "system.h"

static const double residual_limit = 50;  // in units of eps, times the size and the operands' norms

static matrix new_matrix(int64_t rows, int64_t cols) {
    return (matrix){allocate((size_t)(rows * cols) * sizeof(double)), rows, cols};
}

static double *room_for_any_operand(const problem *p) {
    size_t most = 0;
    for (operand which = A; which <= D; which++)
        if (matrix_bytes(p, which) > most) most = matrix_bytes(p, which);
    return allocate(most / element_bytes(p, A) * sizeof(double));
}

static int64_t count_wrong_in_part(const void *data, int64_t begin, int64_t end) {
    const batch *b = data;
    const problem *p = &b->problem;
    const int64_t b_cols = operand_shape(p, B).cols, widest = b_cols > p->n ? b_cols : p->n;
    const int64_t longest = widest > p->m ? widest : p->m;
    double *vectors = new_matrix(7, longest).values;
    trial t = {.batch = b,
               .a = new_matrix(p->m, p->n),
               .b = new_matrix(p->m, b_cols),
               .result = room_for_any_operand(p),
               .probe = vectors,
               .left = vectors + longest,
               .right = vectors + 2 * longest,
               .middle = vectors + 3 * longest,
               .scratch = vectors + 4 * longest};
    int64_t wrong = 0;
    for (t.index = begin; t.index < end; t.index++) {
        uint64_t state = ~(uint64_t)(b->first + t.index);
        for (int64_t j = 0; j < longest; j++) {
            const double u = next_uniform(&state);
            t.probe[j] = u + copysign(0.5, u);
        }
        generate_input(p, A, b->first + t.index, t.a.values);
        generate_input(p, B, b->first + t.index, t.b.values);
        wrong += !(scaled_error(&t) < residual_limit * (p->f64 ? DBL_EPSILON : FLT_EPSILON));
    }
    free(t.a.values);
    free(t.b.values);
    free(t.result);
    free(vectors);
    return wrong;
}

int64_t count_wrong(const batch *b) { return in_parallel(b->problem.batch, count_wrong_in_part, b); }

bool report_wrong(const problem *p, const char *side, int64_t wrong) {
    if (wrong)
        warnx("%s, %d x %d, %s: %s got %" PRId64 " of %" PRId64 " matrices wrong", works[p->work].name, p->m, p->n,
              precision_name(p), side, wrong, p->batch);
    return wrong;
}
