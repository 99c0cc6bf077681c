// One A for a batch of B is factored once, and each system gets the bits of a call of its own.
#include "mock.h"

static const char *const fused[] = {"solve", "solve_spd", "lstsq"};

// The same problem with a copy of A for each matrix.
static problem unshared(problem p) {
    const tla_array one = p.at[0];
    p = copy_of_problem(p);
    p.at[0] = new_array(type_of(one), p.at[1].batch, one.rows, one.cols);
    assign(p.at[0], one);
    return p;
}

static problem with_one_matrix(const char *name, tla_type type, problem_size size) {
    problem p = new_problem(routine_named(name), type, size);
    p.at[0] = matrices_of(p.at[0], 0, 1);
    return p;
}

static void assert_same_results(problem p, problem expected) {
    FOR_OPERANDS (p, i)
        if (has_role(&p, i, OUT)) assert_same_bits(parameter_of(&p, i)->name, p.at[i], expected.at[i]);
}

enum { PLAIN, FAILING, TINY, BROADCAST, IN_PLACE, IN_BUFFERS, VARIATIONS };

static void check_variation(tla_context *ctx, const char *name, tla_type type, int variation) {
    const problem_size size = {7, 23, 13, 3, 0};
    trying("%s, variation %d", name, variation);
    problem p = with_one_matrix(name, type, size);
    if (variation == FAILING) put(p.at[0], 0, 6, 6, NAN);
    if (variation == TINY)
        for (int i = 0; i < 2; i++)
            FOR_ENTRIES (p.at[i], m, row, col)
                put_complex(p.at[i], m, row, col, get_complex(p.at[i], m, row, col) * least_normal(type));
    const problem expected = solved_on_host(unshared(p));
    if (variation == BROADCAST) p.at[0].batch = size.batch, p.at[0].batch_stride = 0;
    if (variation == IN_PLACE) p.at[2] = block_of(p.at[1], 0, 0, size.n, size.k);
    const problem placed = variation == IN_BUFFERS ? on_device(ctx, p) : p;
    resume_watch();
    mock.fewest_matrices = INT64_MAX;
    const tla_status status = run(ctx, &placed);
    unwatch();
    assert_ok(status);
    if (tla_queue(ctx)) assert_int_equal(mock.fewest_matrices, 1);
    if (variation == IN_BUFFERS) fetch(ctx, p);
    assert_same_results(p, expected);
    assert_int_equal(get(p.at[3], size.batch - 1, 0, 0) != 0, variation == FAILING);
}

static void check_disguise(tla_context *real, tla_type type, disguise device) {
    require_same_bits(real, type);
    watch();
    tla_context *ctx = open_disguised(real, device);
    unwatch();
    FOR_EACH (name, fused)
        for (int variation = 0; variation < VARIATIONS; variation++) check_variation(ctx, *name, type, variation);
    tla_close(ctx);
}

static void each_system_gets_its_own_bits(tla_context *real, tla_type type) {
    check_disguise(real, type, (disguise){0});
}

static void check_shared_bands(tla_context *ctx, routine r, tla_type type, problem_size size, bool failing) {
    problem given = new_problem(r, type, size);
    if (failing) fill(block_of(given.at[0], 0, 0, given.at[0].rows, 1), NAN);
    const problem copies = copy_of_problem(given);
    FOR_OPERANDS (given, i) {
        if (has_role(&given, i, OUT) || parameter_of(&given, i)->shape[1] == 'k') continue;
        given.at[i] = matrices_of(given.at[i], 0, 1);
        assign(copies.at[i], given.at[i]);
    }
    const problem expected = solved_on_host(copies);
    for (tla_launch_shape shape = TLA_LAUNCH_TEAM; shape <= TLA_LAUNCH_SHARED; shape++) {
        trying("%s in shape %d, n = %d%s", name_of(r), shape, (int)size.n, failing ? ", failing" : "");
        const problem p = copy_of_problem(given);
        assert_ok(tla_set_launch_shape(ctx, shape));
        assert_ok(run(ctx, &p));
        assert_same_results(p, expected);
    }
    release_arrays();
}

// A team, or a vector of lanes, keeps the factor for its next systems. One size is narrow, and the other goes by
// blocks.
static void one_banded_matrix(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const problem_size sizes[] = {{67, 72, 69, 1, 0}, {9, 105, 69, 2, 0}};
    FOR_ROUTINES (r)
        for (int i = 0; i < 4 && routine_at(r)->banding && is_chosen(r); i++)
            check_shared_bands(ctx, r, type, sizes[i / 2], i % 2);
}

// There the arrays are copied, and subgroups do the work.
static void on_a_gpu_too(tla_context *real, tla_type type) {
    require_opencl(real);
    check_disguise(real, type, (disguise){.gpu = true});
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_BOTH_DOUBLES(each_system_gets_its_own_bits), TEST_IN_DOUBLE(on_a_gpu_too),
                               TEST_IN_BOTH_DOUBLES(one_banded_matrix)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
