// Complex solves from the right, which only a kernel can call.
#define TLA_NO_F32
#define TLA_WITH_C128
#define TLA_COMPACT
#include <teamla/kernel.h>

#include "oracle.h"

static tla_matrix_c128 view_of(tla_array a) { return tla_view_c128(a.data, (int)a.rows, (int)a.cols); }

// ZT = Y is the plain transpose of a solve from the left, and has its bits.
static void check_right_solve(tla_context *ctx, tla_array t, triangle part, bool adjoint, tla_array y) {
    TLA_TEAM(team);
    const tla_array poisoned = triangle_of(t, part, NAN), z = new_like(y), info = new_info(1);
    (part == LOWER ? tla_team_lower_solve_right_c128 : tla_team_upper_solve_right_c128)(
        team, view_of(poisoned), view_of(y), view_of(z), info.data, adjoint);
    assert_all("info", info, 0);

    const tla_array left = tla_transposed(adjoint ? adjoint_of(t) : t), sides = tla_transposed(y);
    const tla_array expected = new_like(sides);
    assert_ok(((part == LOWER) == adjoint ? tla_lower_solve : tla_upper_solve)(ctx, &left, &sides, &expected, &info));
    assert_contract(ctx, "Z", z, tla_transposed(expected), t.rows);
}

static void right_solves_match_left_ones(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{3, 1}, {9, 5}, {43, 1}, {43, 14}};
    FOR_EACH (shape, shapes) {
        const int64_t n = (*shape)[0];
        start_size(ctx, n);
        const tla_array t = random_spd(type, 1, n), y = random_array(type, 1, (*shape)[1], n);
        for (int64_t j = 0; j < n; j++) put_complex(t, 0, j, j, get(t, 0, j, j) * (1 + random_number(type) / 2));
        for (triangle part = LOWER; part <= UPPER; part++) {
            check_right_solve(ctx, t, part, false, y);
            check_right_solve(ctx, t, part, true, y);
        }
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN(IN_COMPLEX_DOUBLE, right_solves_match_left_ones)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
