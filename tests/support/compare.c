// Comparisons that name the first entry that is wrong.
#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "support.h"

static bool same_part(double a, double b) { return a == b || (isnan(a) && isnan(b)); }
static bool identical_part(double a, double b) { return same_part(a, b) && (a != 0 || !signbit(a) == !signbit(b)); }

static bool same_value(double complex a, double complex b) {
    return same_part(creal(a), creal(b)) && same_part(cimag(a), cimag(b));
}

static bool identical(double complex a, double complex b) {
    return identical_part(creal(a), creal(b)) && identical_part(cimag(a), cimag(b));
}

static bool same_shape(tla_array a, tla_array b) { return a.batch == b.batch && a.rows == b.rows && a.cols == b.cols; }

static _Noreturn void mismatch(const char *what, tla_array actual, int64_t m, int64_t i, int64_t j,
                               double complex expected) {
    const double complex value = get_complex(actual, m, i, j);
    char texts[2][128];
    for (int k = 0; k < 2; k++) {
        const double re = creal(k ? expected : value), im = cimag(k ? expected : value);
        if (is_complex(actual.type))
            snprintf(texts[k], sizeof texts[k], "%.17g%+.17gi (%a, %a)", re, im, re, im);
        else
            snprintf(texts[k], sizeof texts[k], "%.17g (%a)", re, re);
    }
    fail_with("%s, matrix %" PRId64 ", entry (%" PRId64 ", %" PRId64 "): %s, not %s", what, m, i, j, texts[0],
              texts[1]);
}

bool same_bits(tla_array a, tla_array b) {
    if (!same_shape(a, b) || a.type != b.type) return false;
    FOR_ENTRIES (a, m, i, j)
        if (!identical(dense_get_complex(&a, m, i, j), dense_get_complex(&b, m, i, j))) return false;
    return true;
}

void assert_same_bits(const char *what, tla_array actual, tla_array expected) {
    if (!same_shape(actual, expected) || actual.type != expected.type) fail_with("%s: another shape or type", what);
    FOR_ENTRIES (actual, m, i, j) {
        const double complex wanted = dense_get_complex(&expected, m, i, j);
        if (!identical(dense_get_complex(&actual, m, i, j), wanted)) mismatch(what, actual, m, i, j, wanted);
    }
}

static void assert_entry(const char *what, tla_array actual, int64_t m, int64_t i, int64_t j, double complex expected) {
    if (!same_value(dense_get_complex(&actual, m, i, j), expected)) mismatch(what, actual, m, i, j, expected);
}

void assert_values(const char *what, tla_array actual, const double *expected) {
    FOR_ENTRIES (actual, m, i, j) assert_entry(what, actual, m, i, j, *expected++);
}

void assert_complex_values(const char *what, tla_array actual, const double complex *expected) {
    FOR_ENTRIES (actual, m, i, j) assert_entry(what, actual, m, i, j, *expected++);
}

// A complex NaN may have any imaginary part.
void assert_all(const char *what, tla_array actual, double expected) {
    if (isnan(expected)) actual = dense_part(actual, 0);
    FOR_ENTRIES (actual, m, i, j) assert_entry(what, actual, m, i, j, expected);
}

void assert_close(const char *what, tla_array actual, tla_array expected, double tolerance) {
    if (!same_shape(actual, expected)) fail_with("%s: another shape", what);
    for (int64_t matrix = 0; matrix < actual.batch; matrix++) {
        const tla_array one = matrices_of(expected, matrix, 1);
        double largest = 0;
        FOR_ENTRIES (one, m, i, j) {
            const double size = cabs(get_complex(one, m, i, j));
            if (isfinite(size)) largest = fmax(largest, size);
        }
        FOR_ENTRIES (one, m, i, j) {
            const double complex value = get_complex(actual, matrix, i, j), wanted = get_complex(one, m, i, j);
            if (!same_value(value, wanted) && !(cabs(value - wanted) <= tolerance * largest))
                mismatch(what, actual, matrix, i, j, wanted);
        }
    }
}

void assert_below(const char *what, double value, double limit) {
    if (!(value < limit)) fail_with("%s is %g, not below %g", what, value, limit);
}

double largest_of(tla_type type) { return real_type(type) == TLA_F32 ? FLT_MAX : DBL_MAX; }
