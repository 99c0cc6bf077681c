// What the methods for symmetric matrices do about one that is not.
#include "job.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "input.h"

// Of the scale of the two entries' rows. Data that were computed in float or printed with few digits stay within it.
static const double tolerated_share = 1e-3;

static _Noreturn void refuse_entry(const job *j, const piece *p, int64_t m, int64_t row, int64_t col) {
    char which[40] = "the matrix";
    if (j->a.leading.count) snprintf(which, sizeof which, "matrix %" PRId64, p->first + m);
    quit(STATUS_BAD_INPUT,
         "%s: %s is not symmetric: row %" PRId64 ", column %" PRId64 " holds %g, and its mirror image %g",
         j->options->a, which, row + 1, col + 1, dense_get(&p->a, m, row, col), dense_get(&p->a, m, col, row));
}

static void symmetrize_matrix(job *j, const piece *p, int64_t m) {
    const tla_array *a = &p->a;
    double *scales = row_scales(*a, m), largest = 0, asymmetry = 0;
    for (int64_t row = 0; row < a->rows; row++) {
        largest = fmax(largest, scales[row]);
        for (int64_t col = 0; col < row; col++) {
            const double below = dense_get(a, m, row, col), above = dense_get(a, m, col, row);
            if (below == above || !isfinite(below) || !isfinite(above)) continue;
            const double gap = fabs(below - above);
            const double scale = sqrt(fmax(scales[row], fabs(above))) * sqrt(fmax(scales[col], fabs(below)));
            if (gap > tolerated_share * scale) refuse_entry(j, p, m, row, col);
            asymmetry = fmax(asymmetry, gap);
            dense_set(a, m, row, col, below / 2 + above / 2);
            dense_set(a, m, col, row, below / 2 + above / 2);
        }
    }
    if (asymmetry > 4 * (double)a->rows * epsilon_of(type_of(*a)) * largest)
        add_finding(&j->warnings, p, m, "the matrix is not quite symmetric, so its symmetric part (A + A')/2 is used");
    free(scales);
}

void symmetrize(job *j, const piece *p) {
    for (int64_t m = 0; m < p->a.batch; m++) symmetrize_matrix(j, p, m);
}
