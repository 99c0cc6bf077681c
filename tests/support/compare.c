// Comparisons that name the first entry that is wrong.
#include <float.h>
#include <inttypes.h>

#include "support.h"

static bool same_value(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static bool identical(double a, double b) { return same_value(a, b) && (a != 0 || !signbit(a) == !signbit(b)); }

static bool same_shape(tla_array a, tla_array b) { return a.batch == b.batch && a.rows == b.rows && a.cols == b.cols; }

static _Noreturn void mismatch(const char *what, int64_t m, int64_t i, int64_t j, double actual, double expected) {
    fail_with("%s, matrix %" PRId64 ", entry (%" PRId64 ", %" PRId64 "): %.17g (%a), not %.17g (%a)", what, m, i, j,
              actual, actual, expected, expected);
}

bool same_bits(tla_array a, tla_array b) {
    if (!same_shape(a, b) || a.type != b.type) return false;
    FOR_ENTRIES (a, m, i, j)
        if (!identical(get(a, m, i, j), get(b, m, i, j))) return false;
    return true;
}

void assert_same_bits(const char *what, tla_array actual, tla_array expected) {
    if (!same_shape(actual, expected) || actual.type != expected.type) fail_with("%s: another shape or type", what);
    FOR_ENTRIES (actual, m, i, j) {
        const double value = get(actual, m, i, j), wanted = get(expected, m, i, j);
        if (!identical(value, wanted)) mismatch(what, m, i, j, value, wanted);
    }
}

void assert_values(const char *what, tla_array actual, const double *expected) {
    FOR_ENTRIES (actual, m, i, j) {
        if (!same_value(get(actual, m, i, j), *expected)) mismatch(what, m, i, j, get(actual, m, i, j), *expected);
        expected++;
    }
}

void assert_all(const char *what, tla_array actual, double expected) {
    FOR_ENTRIES (actual, m, i, j)
        if (!same_value(get(actual, m, i, j), expected)) mismatch(what, m, i, j, get(actual, m, i, j), expected);
}

void assert_close(const char *what, tla_array actual, tla_array expected, double tolerance) {
    if (!same_shape(actual, expected)) fail_with("%s: another shape", what);
    for (int64_t matrix = 0; matrix < actual.batch; matrix++) {
        const tla_array one = matrices_of(expected, matrix, 1);
        double largest = 0;
        FOR_ENTRIES (one, m, i, j)
            if (isfinite(get(one, m, i, j))) largest = fmax(largest, fabs(get(one, m, i, j)));
        FOR_ENTRIES (one, m, i, j) {
            const double value = get(actual, matrix, i, j), wanted = get(one, m, i, j);
            if (!same_value(value, wanted) && !(fabs(value - wanted) <= tolerance * largest))
                mismatch(what, matrix, i, j, value, wanted);
        }
    }
}

void assert_below(const char *what, double value, double limit) {
    if (!(value < limit)) fail_with("%s is %g, not below %g", what, value, limit);
}

double largest_of(tla_type type) { return type == TLA_F32 ? FLT_MAX : DBL_MAX; }
