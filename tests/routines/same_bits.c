// Every way to run a routine gives the bits of the host twin's team form.
#include <inttypes.h>

#include "workloads.h"

static const launch teams[] = {{"a team of 3", TLA_LAUNCH_TEAM, 3},
                               {"a team of 32", TLA_LAUNCH_TEAM, 32},
                               {"a team of 256", TLA_LAUNCH_TEAM, 256}};

// Jacobi costs ten times as much as the others, and has no blocks to cross.
static bool affordable(enum family family, problem_size size) {
    return size.n < (SANITIZED ? 70 : TLA_MAX_N) && (family != JACOBI || size.n < (SANITIZED ? 40 : 70));
}

static void compare_families(tla_context *ctx, tla_type type, problem_size size, const launch *launches, size_t count) {
    const operands problem = new_problem(type, size);
    for (enum family family = 0; family < FAMILIES; family++)
        if (affordable(family, size)) compare_launches(ctx, family, problem, launches, count);
    release_arrays();
}

static void launch_shapes(tla_context *ctx, tla_type type) {
    const launch shapes[] = {team_launch, shared_launch, tuned_launch};
    const problem_size sizes[] = {{5, 1, 1, 1},    {5, 9, 7, 2},     {5, 8, 8, 9},      {5, 64, 9, 1},
                                  {5, 65, 17, 17}, {5, 32, 32, 33},  {5, 129, 33, 3},   {4, 64, 64, 1},
                                  {4, 70, 65, 66}, {2, 257, 129, 7}, {2, 270, 259, 131}};
    FOR_EACH (size, sizes) compare_families(ctx, type, *size, shapes, COUNT(shapes));
}

// Each size leaves the teams another remainder of columns to share out.
static void shared_shape_with_ragged_slices(tla_context *ctx, tla_type type) {
    const enum family families[] = {LU, CHOLESKY, QR, SUMS};
    for (int64_t n = 66; n < (SANITIZED ? 140 : 230); n += SANITIZED ? 63 : 21) {
        const operands problem = new_problem(type, (problem_size){1, n + 1, n, 230 - n});
        FOR_EACH (family, families) compare_launches(ctx, *family, problem, &shared_launch, 1);
        release_arrays();
    }
}

// The batches leave lanes idle at any vector width.
static void lanes(tla_context *ctx, tla_type type) {
    for (int64_t n = 1; n <= TLA_LANE_MAX_N; n++) {
        const problem_size size = {SANITIZED ? 7 : 21 + n % 2 * 16, n + n % 7, n, n % 2 ? 1 : 1 + n / 2 % 8};
        if (use_launch(ctx, lane_launch, n)) compare_families(ctx, type, size, &lane_launch, 1);
    }
}

static void cooperative_teams(tla_context *ctx, tla_type type) {
    if (is_twin(ctx)) skip();
    const problem_size sizes[] = {{5, 1, 1, 1}, {5, 9, 9, 1}, {4, 65, 17, 18}, {2, 40, 35, 3}};
    FOR_EACH (size, sizes) compare_families(ctx, type, *size, teams, COUNT(teams));
    compare_families(ctx, type, (problem_size){1, 130, 71, 35}, &teams[0], 1);
    compare_families(ctx, type, (problem_size){1, 140, 131, 1}, &teams[type == TLA_F32 ? 1 : 2], 1);
}

static void cooperative_teams_on_many_blocks(tla_context *ctx, tla_type type) {
    if (is_twin(ctx)) skip();
    const operands problem = new_problem(type, (problem_size){1, 261, 259, 2});
    const enum family families[] = {LU, CHOLESKY, QR, SUMS};
    FOR_EACH (family, families) compare_launches(ctx, *family, problem, &teams[1], 1);
}

// Eight columns of these overflow a team's local memory: 24 KiB in the cooperative code, and up to 1 MiB otherwise.
static void panels_too_tall_for_local_memory(tla_context *ctx, tla_type type) {
    const launch alone[] = {team_launch, shared_launch};
    compare_launches(ctx, QR, new_problem(type, (problem_size){1, 33001, 11, 2}), alone, COUNT(alone));
    compare_launches(ctx, QR, new_problem(type, (problem_size){1, 801, 11, 2}), teams, COUNT(teams));

    if (is_twin(ctx)) return;  // which has no cooperative code
    const int64_t n = 3200 / (int64_t)element_bytes(type);
    const tla_array a = random_array(type, 1, n, n);
    const tla_lu_factor expected = new_lu_factor(type, 1, n), f = new_lu_factor(type, 1, n);
    use_launch(ctx, team_launch, n);
    assert_ok(tla_lu(ctx, &expected, &a));
    if (!use_launch(ctx, teams[1], n)) return;
    assert_ok(tla_lu(ctx, &f, &a));
    assert_contract(ctx, "the factor", f.a, expected.a, n);
    assert_same_bits("the pivots", f.piv, expected.piv);
}

// Parts of a problem are also strided views of it.
static void batch_and_right_hand_sides(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {
        {131, 20, 13, 7},
        {19, SANITIZED ? 21 : 45, SANITIZED ? 17 : 41, 19}};  // the first is enough for the tuned lanes
    const struct { int64_t first, batch, k; } parts[] = {{0, 1, 7}, {17, 1, 1}, {2, 3, 2}, {1, 17, 1}};
    FOR_EACH (size, sizes) {
        start_size(ctx, size->n);
        const operands problem = new_problem(type, *size);
        for (enum family family = 0; family < FAMILIES; family++) {
            const operands whole = run_family(ctx, family, problem);
            FOR_EACH (part, parts) {
                trying("%s, n = %" PRId64 ", part %td", name_of(family), size->n, part - parts);
                const operands expected = part_of(whole, part->first, part->batch, part->k);
                const operands actual = run_family(ctx, family, part_of(problem, part->first, part->batch, part->k));
                assert_same_results(ctx, &actual, &expected);
            }
        }
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(launch_shapes),
                               TEST(shared_shape_with_ragged_slices),
                               TEST(lanes),
                               TEST(batch_and_right_hand_sides),
                               TEST(cooperative_teams),
                               TEST(cooperative_teams_on_many_blocks),
                               TEST(panels_too_tall_for_local_memory)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
