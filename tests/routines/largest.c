// Systems of the largest size.
#include "oracle.h"

static void check(tla_context *ctx, tla_array a, bool definite) {
    const tla_array b = random_array(type_of(a), 1, a.rows, 2), x = new_like(b), info = new_info(1);
    assert_ok((definite ? tla_solve_spd : tla_solve)(ctx, &a, &b, &x, &info));
    assert_all("info", info, 0);
    assert_solves("AX - B", a, x, b);
}

static void general(tla_context *ctx, tla_type type) { check(ctx, random_array(type, 1, TLA_MAX_N, TLA_MAX_N), false); }

static void positive_definite(tla_context *ctx, tla_type type) { check(ctx, random_spd(type, 1, TLA_MAX_N), true); }

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(general), TEST_IN_DOUBLE(positive_definite)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
