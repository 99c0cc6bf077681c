// The library's kernels, as NVIDIA's compilers make them, give the CPU back end's bits and have no fault. The cases
// take every routine in the registry. Compiling costs most, so they choose sizes that reach many paths with few
// kernels.
#include "mixtures.h"
#include "programs.h"

// compare_launches would pass a device that only keeps within the bound.
static void compare(tla_context *ctx, const char *names, tla_type type, problem_size size, launch how) {
    assert_true(keeps_same_bits(ctx, type));
    compare_routines(ctx, names, type, size, &how, 1);
}

// A tuned launch takes the smallest matrices by lanes when there are many, and others by their class of size.
static const problem_size for_lanes = {131, 5, 3, 1, 0}, for_subgroups = {7, 16, 13, 1, 0},
                          for_teams = {4, 70, 35, 9, 0};

static void a_first_solve(tla_context *ctx, tla_type type) { compare(ctx, "solve", type, for_subgroups, tuned_launch); }

static void each_shape(tla_context *ctx, tla_type type) {
    compare(ctx, NULL, type, for_lanes, tuned_launch);
    compare(ctx, NULL, type, for_subgroups, tuned_launch);
    compare(ctx, NULL, type, for_teams, team_launch);
    compare(ctx, NULL, type, (problem_size){2, 70, 35, 9, 0}, shared_launch);
}

// For the other types, and for the other compilers.
static void a_sample(tla_context *ctx, tla_type type) {
    const int64_t shares[] = {[TLA_F32] = 8, [TLA_F64] = 24, [TLA_C64] = 48, [TLA_C128] = 24};
    sample_routines(ctx, shares[type]);
    each_shape(ctx, type);
}

static void other_classes_of_size(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {{11, 8, 7, 1, 0}, {5, 31, 29, 3, 0}, {4, 63, 50, 1, 0}};
    sample_routines(ctx, 8);
    FOR_EACH (size, sizes) compare(ctx, NULL, type, *size, tuned_launch);
}

// Least squares in one work-item's registers has a kernel for each m and n.
static void other_sizes_in_registers(tla_context *ctx, tla_type type) {
    for (int64_t m = 1; m <= 8; m++)
        for (int64_t n = 1; n <= m; n++)
            if (is_drawn(ctx, m * (m - 1) / 2 + n, 9))
                compare(ctx, "lstsq", type, (problem_size){131, m, n, 1, 0}, tuned_launch);
}

// Only a large batch is solved in strips.
static void other_numbers_of_strips(tla_context *ctx, tla_type type) {
    const char *solves = "lower_solve upper_solve cho_solve";
    compare(ctx, solves, type, (problem_size){701, 35, 35, 8, 0}, tuned_launch);
    compare(ctx, solves, type, (problem_size){1703, 67, 67, 1, 0}, tuned_launch);
}

static void other_teams(tla_context *ctx, tla_type type) {
    const problem_size several_blocks = {1, 133, 67, 34, 0};
    compare(ctx, "eigh_tridiagonal", type, (problem_size){1, 131, 131, 1, 0}, team_launch);
    compare(ctx, "solve solve_spd lstsq", type, (problem_size){1, 290, 261, 2, 0}, team_launch);
    sample_routines(ctx, 8);
    compare(ctx, NULL, type, (problem_size){5, 12, 9, 11, 0}, team_launch);
    compare(ctx, NULL, type, (problem_size){2, 41, 35, 3, 0}, (launch){"a team of 45", TLA_LAUNCH_TEAM, 45});
    compare(ctx, NULL, type, several_blocks, team_launch);
    compare(ctx, NULL, type, several_blocks, shared_launch);
}

// Several stretches of rows, by the kernels that each_shape has built.
static void other_bands(tla_context *ctx, tla_type type) {
    assert_true(keeps_same_bits(ctx, type));
    compare_bands(ctx, type, (problem_size){37, 134, 132, 2, 0}, &lane_launch, 1);
    compare_bands(ctx, type, (problem_size){1, 138, 132, 2, 0}, &shared_launch, 1);
}

static void other_methods_for_graded_matrices(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, shared_launch};
    const problem_size size = {1, 35, 35, 1, 0};
    compare_launches(ctx, graded_problem(TRIDIAGONAL, type, size), launches, COUNT(launches));
    compare_launches(ctx, graded_problem(routine_named("svd_bidiagonal"), type, size), launches, 1);
}

// Repeated columns leave a clear gap, so these take the complete orthogonal factorisation.
static void other_ranks(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {for_subgroups, for_teams};
    const launch launches[] = {tuned_launch, team_launch};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        const problem p = new_problem(routine_named("min_norm"), type, sizes[s]);
        const tla_array a = p.at[index_named(&p, "a")];
        FOR_ENTRIES (a, m, i, j) put_complex(a, m, i, j, get_complex(a, m, i, j % (12 - m % 8)));
        compare_launches(ctx, p, &launches[s], 1);
    }
}

// An entry of one of the AWKWARD_KINDS of matrix, given a random one.
enum { AWKWARD_KINDS = 9 };
static double awkward_entry(tla_array a, int64_t kind, int64_t i, int64_t j, double x) {
    const int span = ilogb(largest_of(type_of(a)));
    switch (kind) {
    case 0: return round(x);         // ties and signed zeros
    case 1: return round(0.52 * x);  // and whole columns of zeros
    case 2: return i == j ? 0 : x;
    case 3: return (i + 1) / 2 == (j + 1) / 2 && (i != j || i == 0) ? 200 : x;  // pairs across the panels' edges
    case 4: return i == a.rows - 1 && j == a.cols / 2 ? INFINITY : i == a.rows / 2 && j == a.cols / 3 ? NAN : x;
    case 5: return i == a.rows * 2 / 3 && j == a.cols / 2 ? -INFINITY : x;
    case 6: return ldexp(x, span - (int)(j * 7 % 11) * (span / 5 + 2));  // from the largest to subnormal columns
    case 7: return i == 0 ? 1 : ldexp(x, -span + (int)(i % 3));          // all but one row is faint
    default: return (double)((i + 1) % 5 * (j % 3) + i % 2) + x * 1e-6;  // columns that nearly cancel
    }
}

static problem awkward_problem(routine r, tla_type type, problem_size size) {
    const problem p = new_problem(r, type, size);
    const tla_array whole = p.at[index_named(&p, "a")];
    FOR_PARTS (whole, part) {
        const tla_array a = dense_part(whole, part);
        FOR_ENTRIES (a, m, i, j) put(a, m, i, j, awkward_entry(a, m % AWKWARD_KINDS, i, j, get(a, m, i, j)));
    }
    return p;
}

// Neighbours in a warp choose differently here.
static void compare_pivoting(tla_context *ctx, tla_type type, int64_t m, int64_t n) {
    const problem_size size = {AWKWARD_KINDS, m, n, 1, 0};
    const problem lu = solved_on_host(awkward_problem(LU, type, size)), inverse = new_problem(LU_INVERSE, type, size);
    for (int member = 0; member < 3; member++) assign(inverse.at[member], lu.at[member]);
    const problem problems[] = {awkward_problem(routine_named("ldl"), type, size),
                                awkward_problem(routine_named("qr_pivoted"), type, size), inverse};
    FOR_EACH (p, problems)
        if (is_chosen(p->routine)) compare_launches(ctx, *p, &tuned_launch, 1);
    release_arrays();
}

static void other_pivots_in_subgroups(tla_context *ctx, tla_type type) {
    const int64_t shapes[][2] = {{16, 13}, {11, 16}, {61, 31}, {63, 50}};
    FOR_EACH (shape, shapes) compare_pivoting(ctx, type, (*shape)[0], (*shape)[1]);
}

// Also in column-major order, and without one or both of the optional results.
static void compare_decompositions(tla_context *ctx, const char *name, tla_type type, problem_size size) {
    const problem whole = awkward_problem(routine_named(name), type, size), expected = solved_on_host(whole);
    compare_launches(ctx, whole, &tuned_launch, 1);
    problem by_columns = whole;
    FOR_OPERANDS (whole, i) {
        const tla_array a = whole.at[i];
        by_columns.at[i] = tla_transposed(new_array(type_of(a), a.batch, a.cols, a.rows));
        if (has_role(&whole, i, IN)) assign(by_columns.at[i], a);
    }
    assert_ok(run(ctx, &by_columns));
    assert_same_results(ctx, &by_columns, &expected);
    static const char *const left_out[][2] = {{"u", "h"}, {"v", "v"}, {"u", "v"}};
    FOR_EACH (names, left_out) {
        problem fewer = whole;
        for (int i = 0; i < 2; i++)
            if (index_named(&whole, (*names)[i]) >= 0) fewer.at[index_named(&whole, (*names)[i])] = (tla_array){0};
        compare_launches(ctx, fewer, &tuned_launch, 1);
    }
    release_arrays();
}

// The SVD's own forms: V in local memory, subgroups of each class, and the reduction of a small matrix.
static void other_small_decompositions(tla_context *ctx, tla_type type) {
    const struct {
        const char *name;
        problem_size size;
    } cases[] = {{"svd_jacobi", {131, 8, 8}},
                 {"svd_jacobi", {AWKWARD_KINDS, 5, 5}},
                 {"svd_jacobi", {AWKWARD_KINDS, 13, 13}},
                 {"svd_wide", {AWKWARD_KINDS, 61, 11}},
                 {"svd_jacobi", {AWKWARD_KINDS, 31, 25}},
                 {"polar", {AWKWARD_KINDS, 16, 16}},
                 {"polar", {AWKWARD_KINDS, 19, 19}},
                 {"polar", {AWKWARD_KINDS, 35, 35}},
                 {"svd_bidiagonal", {AWKWARD_KINDS, 17, 17}},
                 {"svd_bidiagonal", {AWKWARD_KINDS, 64, 41}}};
    FOR_EACH (c, cases)
        if (is_chosen(routine_named(c->name))) compare_decompositions(ctx, c->name, type, c->size);
}

// Lanes, subgroups and teams in one call.
static void other_sizes_in_one_batch(tla_context *ctx, tla_type type) {
    const problem_size sizes[] = {for_lanes,        {3, 0, 0, 1, 0},   for_subgroups,
                                  {9, 12, 9, 1, 0}, {3, 70, 67, 2, 0}, {2, 99, 71, 9, 0}};
    assert_true(use_launch(ctx, tuned_launch, 0));
    for (arrangement how = 0; how <= BACKWARDS; how++) {
        const mixture *x = new_mixture(SOLVE, type, sizes, COUNT(sizes), how, how == BACKWARDS);
        assert_ok(run(ctx, &x->call));
        assert_mixture_solved(x);
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(a_first_solve),
                               TEST_IN_BOTH_DOUBLES(each_shape),
                               TEST_IN(IN_REAL | IN_COMPLEX, a_sample),
                               TEST_IN_ALL_TYPES(other_pivots_in_subgroups),
                               TEST_IN_BOTH_DOUBLES(other_classes_of_size),
                               TEST_IN_BOTH_DOUBLES(other_sizes_in_registers),
                               TEST_IN_BOTH_DOUBLES(other_numbers_of_strips),
                               TEST_IN_BOTH_DOUBLES(other_teams),
                               TEST_IN_BOTH_DOUBLES(other_bands),
                               TEST_IN_BOTH_DOUBLES(other_methods_for_graded_matrices),
                               TEST_IN_BOTH_DOUBLES(other_ranks),
                               TEST_IN_ALL_TYPES(other_small_decompositions),
                               TEST_IN_BOTH_DOUBLES(other_sizes_in_one_batch)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
