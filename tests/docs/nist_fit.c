// The curve_fit example must reach NIST's certified parameters from both of NIST's starts.
#include "../../docs/examples/curve_fit/fit.h"
#include "support.h"

static void assert_certified(tla_context *ctx, const char *name, const char *model) {
    if (!tla_queue(ctx)) skip();
    const nist_set set = read_nist(name);
    const int m = (int)set.y.rows, n = (int)set.estimates.rows;
    const tla_array x = set.x, y = new_array(TLA_F64, 2, m, 1), fits = copy_of(tla_transposed(set.starts));
    assign(y, set.y);
    int steps[2] = {0};
    fit_curves(
        ctx, model,
        (fit_problem){2, m, n, address_of(x, 0, 0, 0), address_of(y, 0, 0, 0), address_of(fits, 0, 0, 0), steps});
    FOR_ENTRIES (fits, only, start, j) {
        trying("%s from start %d, parameter %d", name, (int)start + 1, (int)j + 1);
        assert_true(steps[start] > 0);
        assert_below("relative error", fabs(get(fits, only, start, j) / get(set.estimates, 0, j, 0) - 1), 1e-6);
    }
}

static void thurber(tla_context *ctx, tla_type type) {
    (void)type;
    assert_certified(ctx, "Thurber", MODELS "/thurber.cl");
}

static void gauss1(tla_context *ctx, tla_type type) {
    (void)type;
    assert_certified(ctx, "Gauss1", MODELS "/gauss1.cl");
}

int main(int argc, char **argv) {
    static const test_case cases[] = {TEST_IN_DOUBLE(thurber), TEST_IN_DOUBLE(gauss1)};
    return have_data() ? run_cases(cases, COUNT(cases), argc, argv) : EXIT_SKIPPED;
}
