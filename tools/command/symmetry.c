// What the methods for symmetric matrices do about one that is not. For complex ones, symmetric means Hermitian.
#include "job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "entry.h"
#include "input.h"

// Of the scale of the two entries' rows. Data that were computed in float or printed with few digits stay within it.
static const double tolerated_share = 1e-3;

static _Noreturn void refuse_entry(const job *j, const piece *p, int64_t m, int64_t row, int64_t col,
                                   const char *fault) {
    const tla_type type = type_of(p->a);
    char which[40] = "the matrix", mirror[100] = "which is not real";
    if (j->a.leading.count) snprintf(which, sizeof which, "matrix %" PRId64, p->first + m);
    if (row != col)
        snprintf(mirror, sizeof mirror, "and its mirror image %s",
                 numeral_of(dense_get_complex(&p->a, m, col, row), type, 6).text);
    quit(STATUS_BAD_INPUT, "%s: %s is %s: row %" PRId64 ", column %" PRId64 " holds %s, %s", j->options->a, which,
         fault, row + 1, col + 1, numeral_of(dense_get_complex(&p->a, m, row, col), type, 6).text, mirror);
}

// How far an entry is from what it should be, on the scale of its row and column. 0 if either is not finite.
static double relative_gap(double complex entry, double complex mirror, double row_scale, double col_scale) {
    if (entry == mirror || !isfinite(larger_part(entry)) || !isfinite(larger_part(mirror))) return 0;
    const double scale = sqrt(fmax(row_scale, larger_part(mirror))) * sqrt(fmax(col_scale, larger_part(entry)));
    return larger_part(entry - mirror) / scale;
}

// Its imaginary parts, such as a slight damping, are no errors in the data, however small they are.
static void refuse_complex_symmetric(const job *j, const piece *p, int64_t m, const double *scales) {
    const tla_array *a = &p->a;
    double from_transpose = 0, from_adjoint = 0;
    int64_t worst_row = 0, worst_col = 0;
    for (int64_t row = 0; row < a->rows; row++)
        for (int64_t col = 0; col <= row; col++) {
            const double complex below = dense_get_complex(a, m, row, col), above = dense_get_complex(a, m, col, row);
            const double gap = relative_gap(below, conj(above), scales[row], scales[col]);
            from_transpose = fmax(from_transpose, relative_gap(below, above, scales[row], scales[col]));
            if (gap <= from_adjoint) continue;
            from_adjoint = gap;
            worst_row = row;
            worst_col = col;
        }
    if (from_adjoint > 16 * epsilon_of(type_of(*a)) && from_adjoint > 100 * from_transpose)
        refuse_entry(j, p, m, worst_row, worst_col, "complex symmetric, not Hermitian");
}

static void symmetrize_matrix(job *j, const piece *p, int64_t m) {
    const tla_array *a = &p->a;
    const bool hermitian = is_complex(type_of(*a));
    double *scales = row_scales(*a, m), largest = 0, asymmetry = 0;
    if (hermitian) refuse_complex_symmetric(j, p, m, scales);
    for (int64_t row = 0; row < a->rows; row++) {
        largest = fmax(largest, scales[row]);
        // The library would not see a diagonal's imaginary part that is not finite.
        if (hermitian && !isfinite(size_at(a, m, row, row))) dense_set(a, m, row, row, NAN);
        for (int64_t col = 0; col <= row; col++) {
            const double complex below = dense_get_complex(a, m, row, col),
                                 above = conj(dense_get_complex(a, m, col, row));
            if (below == above || !isfinite(larger_part(below)) || !isfinite(larger_part(above))) continue;
            if (relative_gap(below, above, scales[row], scales[col]) > tolerated_share)
                refuse_entry(j, p, m, row, col, hermitian ? "not Hermitian" : "not symmetric");
            asymmetry = fmax(asymmetry, larger_part(below - above));
            const double complex mean = below / 2.0 + above / 2.0;
            dense_set_complex(a, m, col, row, conj(mean));
            dense_set_complex(a, m, row, col, mean);
        }
    }
    const char *kind = hermitian ? "Hermitian" : "symmetric";
    if (asymmetry > 4 * (double)a->rows * epsilon_of(type_of(*a)) * largest)
        add_finding(&j->warnings, p, m, "the matrix is not quite %s, so its %s part (A + A')/2 is used", kind, kind);
    free(scales);
}

void symmetrize(job *j, const piece *p) {
    for (int64_t m = 0; m < p->a.batch; m++) symmetrize_matrix(j, p, m);
}
