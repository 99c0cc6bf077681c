// A GPU's watchdog ends a launch after a second or two, so long work is cut into short launches, with the same bits.
#include <inttypes.h>
#include <string.h>

#include "mock.h"

// Nothing runs, so the buffers are never touched.
static void count_launches(tla_context *real, disguise device, routine r, problem_size size) {
    problem p = new_problem(r, TLA_F32, (problem_size){1, 1, 1, 1, 1});
    p.sizes = size;
    FOR_OPERANDS (p, i) {
        const teamla_sizes own = sizes_in_tests(routine_at(r), parameter_of(&p, i), size);
        const int64_t rows = parameter_of(&p, i)->rows->of(&own), cols = parameter_of(&p, i)->cols->of(&own);
        cl_mem buffer =
            clCreateBuffer(opencl_of(real), 0, (size_t)(size.batch * rows * cols) * sizeof(float), NULL, NULL);
        p.at[i] = tla_device_array(buffer, 0, type_of(p.at[i]), size.batch, rows, cols);
    }
    trying("%s on %" PRId64 " matrices of n = %" PRId64, name_of(r), size.batch, size.n);
    device.idle = true;
    watch();
    tla_context *ctx = open_disguised(real, device);
    assert_ok(run(ctx, &p));
    assert_int_equal(mock.waits, 0);
    tla_close(ctx);
    unwatch();
    tla_close(open_disguised(real, (disguise){0}));  // the device is itself again
    FOR_OPERANDS (p, i) clReleaseMemObject(p.at[i].buffer);
}

static const disguise any_gpu = {.gpu = true, .units = 8};

static void assert_short_launches(double operations) {
    assert_below("the operations in a launch", operations / (double)mock.launches, 1.1e10);
    assert_below("the operations of a work-group", operations / (double)mock.groups, 6e8);
    assert_true(mock.flushes >= mock.launches);
}

static bool is_cubic(routine r) {
    const char *const lighter[] = {"det", "diag_add", "combine", "cholesky_from", "tla_norm", "rcond", "inertia"};
    FOR_EACH (part, lighter)
        if (strstr(name_of(r), *part)) return false;
    return !routine_at(r)->banding;
}

// The manual warns that one team does all of such a matrix.
static bool is_never_cut(routine r) {
    const char *const names[] = {
        "qr_pivoted", "qr_q",     "solve_refined", "polar_backward", "polar_backward_invariant",
        "svd_jacobi", "min_norm", "min_norm_wide"};
    FOR_EACH (name, names)
        if (r == routine_named(*name)) return true;
    return false;
}

static void one_large_matrix(tla_context *real, tla_type type) {
    (void)type;
    const int64_t n = TLA_MAX_N;
    FOR_ROUTINES (r) {
        if (!is_cubic(r) || is_never_cut(r)) continue;
        count_launches(real, any_gpu, r, (problem_size){1, n, n, n, n});
        assert_short_launches((double)(n * n * n));
    }
}

static void many_matrices(tla_context *real, tla_type type) {
    (void)type;
    const int64_t n = 200, batch = 3000;
    FOR_ROUTINES (r) {
        if (!is_cubic(r)) continue;
        count_launches(real, any_gpu, r, (problem_size){batch, n, n, n, n});
        assert_short_launches((double)(batch * n * n * n));
    }
}

// Each row waits for the one before it, so here it is the rows that a launch must keep few.
static void one_long_band(tla_context *real, tla_type type) {
    (void)type;
    const int64_t n = 1 << 23;
    FOR_ROUTINES (r) {
        if (!routine_at(r)->banding || strstr(name_of(r), "det")) continue;
        count_launches(real, any_gpu, r, (problem_size){1, 3, n, 1, 1});
        assert_below("the rows in a launch", (double)n / (double)mock.launches, 1.1e6);
    }
}

static void sums_of_many_terms(tla_context *real, tla_type type) {
    (void)type;
    const int64_t terms = 1 << 22;
    count_launches(real, any_gpu, BLOCK_SUM, (problem_size){1, terms, 30, 30, terms});
    assert_short_launches((double)terms * 30 * 30);
    count_launches(real, any_gpu, MATMUL, (problem_size){1, 30, terms, 30, 0});
    assert_short_launches((double)terms * 30 * 30);
}

static void only_nvidia_can_say_that_it_has_none(tla_context *real, tla_type type) {
    (void)type;
    const problem_size size = {3000, 200, 200, 0, 0};
    count_launches(real, (disguise){.gpu = true, .nvidia = true}, LU, size);
    assert_int_equal(mock.most_matrices, size.batch);
    count_launches(real, (disguise){.gpu = true, .nvidia = true, .watchdog = true}, LU, size);
    assert_in_range(mock.most_matrices, 1, size.batch / 2);
}

// A CPU with a watchdog runs these fast enough. The first needs waves, and the others runs of terms.
static void the_cuts_change_no_bit(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    const struct {
        routine routine;
        problem_size size;
    } cases[] = {{LOWER_SOLVE, {1, 2100, 2100, 2300, 0}},
                 {MATMUL, {1, 31, 230001, 30, 0}},
                 {BLOCK_SUM, {1, 230001, 31, 30, 0}},
                 {BLOCK_SUM_ONTO, {1, 50, 31, 30, 230001}}};
    FOR_EACH (c, cases) {
        trying("%s", routine_at(c->routine)->name);
        problem p = new_problem(c->routine, type, c->size);
        const int list = index_named(&p, "options->rows");
        if (list >= 0 && c->size.r == 0) p.at[list] = (tla_array){0};
        const problem expected = solved_on_host(p);
        watch();
        tla_context *ctx = open_disguised(real, (disguise){.nvidia = true, .watchdog = true, .units = 2});
        assert_ok(run(ctx, &p));
        tla_close(ctx);
        unwatch();
        assert_true(mock.launches > 1);
        assert_same_operands(p, expected);
        release_arrays();
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(one_large_matrix),
                               TEST_IN_DOUBLE(many_matrices),
                               TEST_IN_DOUBLE(one_long_band),
                               TEST_IN_DOUBLE(sums_of_many_terms),
                               TEST_IN_DOUBLE(only_nvidia_can_say_that_it_has_none),
                               TEST_IN_DOUBLE(the_cuts_change_no_bit)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
