// Every way to run a routine gives the bits of the CPU back end's team form.
#include <inttypes.h>
#include <string.h>

#include "comparisons.h"

static const launch teams[] = {{"a team of 3", TLA_LAUNCH_TEAM, 3},
                               {"a team of 32", TLA_LAUNCH_TEAM, 32},
                               {"a team of 256", TLA_LAUNCH_TEAM, 256}};

// The routines that go block by block, or slice by slice.
static const char blocked[] =
    "lu lu_solve lu_solve_t lu_solve_h lu_inverse solve cholesky cholesky_lower cho_solve solve_spd "
    "ldl ldl_solve ldl_solve_backward "
    "qr qr_solve lstsq eigh_tridiagonal svd_bidiagonal svd_wide polar block_sum block_sum_weighted";

// A kernel may be built for a class of sizes: every n up to 9, and both sides of each power of two.
static const int64_t class_edges[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129};

static void launch_shapes(tla_context *ctx, tla_type type) {
    const launch shapes[] = {team_launch, shared_launch, tuned_launch};
    const problem_size sizes[] = {{5, 8, 8, 9},    {5, 64, 9, 1},    {5, 32, 32, 33},   {5, 129, 33, 3},
                                  {4, 70, 65, 66}, {2, 257, 256, 7}, {2, 270, 257, 131}};
    FOR_EACH (size, sizes) compare_routines(ctx, NULL, type, *size, shapes, COUNT(shapes));
    FOR_EACH (n, class_edges)
        compare_routines(ctx, NULL, type, (problem_size){*n < 64 ? 5 : 2, *n + *n % 3, *n, 1 + *n % 2}, shapes,
                         COUNT(shapes));
}

// Each complex kernel is another build, so a driver gets few.
static void a_complex_sample(tla_context *ctx, tla_type type) {
    require_opencl(ctx);
    sample_routines(ctx, type == TLA_C128 ? 20 : 40);
    const launch shapes[] = {lane_launch, team_launch, shared_launch};
    compare_routines(ctx, NULL, type, (problem_size){19, 15, 13, 2}, shapes, COUNT(shapes));
    compare_routines(ctx, NULL, type, (problem_size){2, 70, 37, 9}, shapes, COUNT(shapes));
}

// Each size leaves the teams another remainder of columns to share out.
static void shared_shape_with_ragged_slices(tla_context *ctx, tla_type type) {
    for (int64_t n = 66; n < (SANITIZED ? 140 : 230); n += SANITIZED ? 63 : 21)
        compare_routines(ctx, blocked, type, (problem_size){1, n + 1, n, 230 - n}, &shared_launch, 1);
}

// The other cases keep complex matrices within a block or two.
static void many_blocks(tla_context *ctx, tla_type type) {
    const launch shapes[] = {shared_launch, tuned_launch};
    compare_routines(ctx, blocked, type, (problem_size){1, 140, SANITIZED ? 71 : 131, 37}, shapes, COUNT(shapes));
    if (!SANITIZED)
        compare_routines(ctx, "lu lu_inverse solve_spd ldl lstsq", type, (problem_size){1, 270, 257, 7}, shapes, 1);
}

// The batches leave lanes idle at any vector width. sized_kernels.c has the sizes that cost a device a build each.
static void lanes(tla_context *ctx, tla_type type) {
    for (int64_t n = 1; n <= TLA_LANE_MAX_N; n += is_complex(type) && n > 7 ? 3 : 1) {
        const problem_size size = {SANITIZED ? 7 : 21 + n % 2 * 16, n + n % 7, n, n % 2 ? 1 : 1 + n / 2 % 8};
        if (use_launch(ctx, lane_launch, n)) compare_routines(ctx, NULL, type, size, &lane_launch, 1);
    }
}

// A CPU's lanes also take several tiles and panels of QR, and more right-hand sides than a GPU's.
static void lanes_beyond_a_tile(tla_context *ctx, tla_type type) {
    const problem_size tall[] = {{19, 64, 9, 2}, {19, 65, 17, 2}, {7, 130, 27, 2}, {7, 330, 10, 2}, {7, 1301, 2, 1}};
    FOR_EACH (size, tall) compare_routines(ctx, "qr lstsq", type, *size, &lane_launch, 1);
    const problem_size wide[] = {{19, 9, 9, 28}, {19, 16, 16, 16}};
    FOR_EACH (size, wide) compare_routines(ctx, "solve lu_inverse cho_solve upper_solve", type, *size, &lane_launch, 1);
}

// The CPU back end's go further still.
static void roomy_lanes(tla_context *ctx, tla_type type) {
    if (!is_host(ctx)) skip();
    const problem_size sizes[] = {{19, 35, 33, 1}, {5, 47, 47, 17}, {5, 70, 64, 8}, {19, 25, 25, 31}};
    FOR_EACH (size, sizes)
        compare_routines(
            ctx,
            "lu lu_solve lu_solve_t lu_solve_h solve cholesky cholesky_lower cho_solve solve_spd lower_solve "
            "upper_solve qr lstsq",
            type, *size, &lane_launch, 1);
}

// A CPU's team keeps a tall matrix in bundles, and its lanes and its steps do not.
static void bundles_of_tiles(tla_context *ctx, tla_type type) {
    const launch others[] = {lane_launch, shared_launch, team_launch};
    const problem_size sizes[] = {{5, 1090, 1, 2}, {5, 1153, 2, 1}, {5, 700, 3, 1}, {2, 2149, 9, 3}, {2, 2047, 35, 1}};
    FOR_EACH (size, sizes)
        if (size->n < 10 || !(SANITIZED || type == TLA_C64))
            compare_routines(ctx, "qr lstsq qr_pivoted svd_jacobi svd_bidiagonal min_norm", type, *size, others,
                             COUNT(others));
}

// Several stretches of rows, and widths from none to those that go by blocks.
static void long_bands(tla_context *ctx, tla_type type) {
    const launch shapes[] = {lane_launch, shared_launch, team_launch};
    const problem_size sizes[] = {{5, 129, 129, 2}, {19, 131, 129, 1}, {9, 136, 132, 3}, {9, 140, 132, 1},
                                  {2, 145, 129, 1}, {2, 167, 135, 19}, {2, 201, 135, 3}, {1, 272, 192, 2}};
    FOR_EACH (size, sizes)
        if (!SANITIZED || has_turn(size - sizes, 2)) compare_bands(ctx, type, *size, shapes, COUNT(shapes));
}

// The blocks grow with the width, and the lanes have none.
static void wide_bands(tla_context *ctx, tla_type type) {
    const launch shapes[] = {lane_launch, shared_launch};
    const char *const names[] = {"solve_banded", "band_cholesky"};
    const teamla_sizes sizes[] = {{1, 71, 150, 2, 65}, {1, 258, 270, 1, 257}};
    FOR_EACH (name, names)
        FOR_EACH (size, sizes)
            if (is_chosen(routine_named(*name)) && (size->n < 200 || !SANITIZED))
                compare_launches(ctx, problem_with_widths(routine_named(*name), type, *size), shapes, COUNT(shapes));
}

// The GPU profile is slow to compile for a CPU. The simulator has every routine, and float.
static void sample_cooperative_code(tla_context *ctx) {
    require_opencl(ctx);
    sample_routines(ctx, device_of(ctx).kind == TLA_DEVICE_GPU ? 1 : COOPERATIVE_SHARE);
}

static void cooperative_teams(tla_context *ctx, tla_type type) {
    sample_cooperative_code(ctx);
    const problem_size sizes[] = {{5, 1, 1, 1}, {5, 9, 9, 1}, {4, 65, 17, 18}, {2, 40, 35, 3}};
    FOR_EACH (size, sizes) compare_routines(ctx, NULL, type, *size, teams, COUNT(teams));
}

static void cooperative_teams_of_each_class(tla_context *ctx, tla_type type) {
    sample_cooperative_code(ctx);
    FOR_EACH (n, class_edges)
        compare_routines(ctx, NULL, type, (problem_size){*n < 64 ? 5 : 1, *n + *n % 3, *n, 1 + *n % 2}, &teams[1], 1);
    compare_routines(ctx, NULL, type, (problem_size){1, 130, 71, 35}, &teams[0], 1);
    compare_routines(ctx, NULL, type, (problem_size){1, 140, 131, 1}, &teams[2], 1);
}

static void cooperative_teams_on_many_blocks(tla_context *ctx, tla_type type) {
    sample_cooperative_code(ctx);
    compare_routines(ctx, blocked, type, (problem_size){1, 261, 259, 2}, &teams[1], 1);
}

// Eight columns of these overflow a team's local memory: 24 KiB in the cooperative code, and up to 1 MiB otherwise.
static void panels_too_tall_for_local_memory(tla_context *ctx, tla_type type) {
    const launch alone[] = {team_launch, shared_launch};
    compare_routines(ctx, "qr qr_solve lstsq", type, (problem_size){1, 33001, 11, 2}, alone, COUNT(alone));
    if (is_host(ctx) || type == TLA_F32) return;  // see sample_cooperative_code
    compare_routines(ctx, "lstsq", type, (problem_size){1, 801, 11, 2}, teams, COUNT(teams));
    compare_routines(ctx, "solve", type, (problem_size){1, 400, 400, 1}, &teams[1], 1);
}

// Some of a problem's matrices and right-hand sides, with the outputs that they alone decide.
static problem part_of(problem p, int64_t first, int64_t batch, int64_t k) {
    const bool all_columns = k >= size_in(&p, 'k') || strcmp(name_of(p.routine), "tla_cholesky_update") == 0;
    FOR_OPERANDS (p, i) {
        p.at[i] = matrices_of(p.at[i], first, batch);
        if (all_columns) continue;
        if (parameter_of(&p, i)->shape[1] == 'k')
            p.at[i].cols = k;
        else if (has_role(&p, i, OUT) && has_role(&p, i, OPTIONAL))  // a gradient, which sums over the columns
            p.at[i] = (tla_array){0};
    }
    return p;
}

// Parts of a problem are also strided views of it.
static void batch_and_right_hand_sides(tla_context *ctx, tla_type type) {
    const bool dear = SANITIZED || is_complex(type);
    const problem_size sizes[] = {{131, 20, 13, 7},
                                  {19, dear ? 21 : 45, dear ? 17 : 41, 19}};  // the first is enough for the tuned lanes
    const struct { int64_t first, batch, k; } parts[] = {{0, 1, 7}, {17, 1, 1}, {2, 3, 2}, {1, 17, 1}};
    FOR_EACH (size, sizes)
        FOR_ROUTINES (r) {
            if (!is_chosen(r)) continue;
            start_size(ctx, size->n);
            const problem given = mixed_problem(r, type, *size), whole = copy_of_problem(given);
            assert_ok(run(ctx, &whole));
            FOR_EACH (part, parts) {
                trying("%s, n = %" PRId64 ", part %td", routine_at(r)->name, size->n, part - parts);
                const problem expected = part_of(whole, part->first, part->batch, part->k);
                const problem actual = part_of(copy_of_problem(given), part->first, part->batch, part->k);
                assert_ok(run(ctx, &actual));
                assert_same_results(ctx, &actual, &expected);
            }
        }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(launch_shapes),
                               TEST(shared_shape_with_ragged_slices),
                               TEST_IN(IN_COMPLEX | COMPLEX_ON_HOST_ALONE, many_blocks),
                               TEST_IN_ALL_TYPES(lanes),
                               TEST_IN_ALL_TYPES(lanes_beyond_a_tile),
                               TEST_IN_ALL_TYPES(roomy_lanes),
                               TEST_IN_ALL_TYPES(bundles_of_tiles),
                               TEST_IN_ALL_TYPES(long_bands),
                               TEST_IN_BOTH_DOUBLES(wide_bands),
                               TEST_IN_ALL_TYPES(batch_and_right_hand_sides),
                               TEST_IN_COMPLEX(a_complex_sample),
                               TEST_IN_BOTH_DOUBLES(cooperative_teams),
                               TEST_IN_DOUBLE(cooperative_teams_of_each_class),
                               TEST_IN_DOUBLE(cooperative_teams_on_many_blocks),
                               TEST_IN_ALL_TYPES(panels_too_tall_for_local_memory)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
