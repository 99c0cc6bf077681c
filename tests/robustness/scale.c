// Far offsets, long batches, tall matrices and many right-hand sides.
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "mock.h"

static const int64_t million = 1000003;

// Each operand, one by one, lies in a sparse mapping, with one of its offset and strides reaching past 2^32 elements.
static void check_far_operands(tla_context *ctx, tla_type type, tla_launch_shape shape) {
    const problem_size size = {3, 11, 9, 2, 4};
    const int64_t far = ((int64_t)1 << 32) + 5;
    const size_t bytes = (size_t)(far + 4096) * sizeof(double);
    void *sparse = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (sparse == MAP_FAILED) skip();
    madvise(sparse, bytes, MADV_NOHUGEPAGE);
    use_shape(ctx, shape, size);
    FOR_ROUTINES (r) {
        if (!is_chosen(r)) continue;
        const problem given = new_problem(r, type, size), expected = solved_on_host(given);
        FOR_OPERANDS (given, i)
            for (int axis = 0; axis < 4; axis++) {
                trying("axis %d of %s in %s, shape %d", axis, parameter_of(&given, i)->name, name_of(r), shape);
                problem p = copy_of_problem(given);
                tla_array *a = &p.at[i];
                a->data = sparse;
                if (axis == 0) a->offset = far;
                if (axis == 1) a->batch_stride = far / (a->batch - 1);
                if (axis == 2 && a->rows > 1) a->row_stride = far / (a->rows - 1);
                if (axis == 3 && a->cols > 1) a->col_stride = far / (a->cols - 1);
                assign(*a, given.at[i]);
                resume_watch();
                assert_ok(run(ctx, &p));
                unwatch();
                assert_same_operands(p, expected);
            }
        release_arrays();
    }
    munmap(sparse, bytes);
}

static void far_operands(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    // Only a zero-copy buffer of 32 GiB shows such offsets to a kernel.
    const bool pocl = strstr(device_of(real).platform, "Portable Computing Language");
    watch();
    tla_context *ctx = open_disguised(real, (disguise){.largest_buffer = pocl ? (int64_t)1 << 41 : 0});
    unwatch();
    for (tla_launch_shape shape = TLA_LAUNCH_TEAM; shape <= TLA_LAUNCH_SHARED; shape++)
        check_far_operands(ctx, type, shape);
    tla_close(ctx);

    ctx = open_disguised(real, (disguise){0});
    if (pocl) check_far_operands(ctx, type, TLA_LAUNCH_TEAM);
    tla_close(ctx);
}

static double small_integer(void) { return (double)(random_below(9) - 4); }

static tla_array integer_array(tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    const tla_array a = new_array(type, batch, rows, cols);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, small_integer());
    return a;
}

// Exact, for small integers.
static tla_array product_of(tla_array a, tla_array x) {
    const tla_array b = new_array(type_of(a), a.batch, a.rows, x.cols);
    FOR_ENTRIES (b, m, i, j) {
        double sum = 0;
        for (int64_t k = 0; k < a.cols; k++) sum += get(a, m, i, k) * get(x, m, k, j);
        put(b, m, i, j, sum);
    }
    return b;
}

// Solves systems whose solutions are known, in two shapes.
static void check_solutions(tla_context *ctx, routine r, tla_type type, problem_size size, tla_launch_shape other) {
    const tla_array a = integer_array(type, size.batch, size.m, size.n);
    const tla_array truth = integer_array(type, size.batch, size.n, size.k);
    const tla_array top = block_of(a, 0, 0, size.n, size.n);
    FOR_ENTRIES (top, m, i, j)
        if (i >= j) put(a, m, i, j, i == j ? 8 * (double)size.n : get(a, m, j, i));
    for (int64_t m = 0; m < size.batch; m++) put(truth, m, 0, 0, 4);
    const problem p = {r, {a, product_of(a, truth), new_like(truth), new_info(size.batch)}};
    const tla_launch_shape shapes[] = {TLA_LAUNCH_TEAM, other};
    FOR_EACH (shape, shapes) {
        trying("%s in shape %d", name_of(r), *shape);
        use_shape(ctx, *shape, size);
        fill(p.at[2], NAN);
        fill(p.at[3], -1);
        assert_ok(run(ctx, &p));
        assert_all("info", p.at[3], 0);
        assert_close("x", p.at[2], truth, 50 * (double)size.n * epsilon_of(type));
    }
    release_arrays();
}

static void a_million_matrices(tla_context *ctx, tla_type type) {
    check_solutions(ctx, SOLVE, type, (problem_size){million, 2, 2, 3, 0}, TLA_LAUNCH_AUTO);
}

static void a_million_rows(tla_context *ctx, tla_type type) {
    const tla_array u = integer_array(type, 1, million, 3), g = new_array(type, 1, 3, 3);
    assert_ok(tla_block_sum(ctx, &u, &u, &g, NULL));
    assert_same_bits("the Gram matrix", g, product_of(tla_transposed(u), u));
    check_solutions(ctx, LSTSQ, type, (problem_size){1, million, 3, 1, 0}, TLA_LAUNCH_SHARED);
}

static void thousands_of_right_hand_sides(tla_context *ctx, tla_type type) {
    const routine solvers[] = {SOLVE, SOLVE_SPD, LSTSQ};
    FOR_EACH (r, solvers)
        check_solutions(ctx, *r, type, (problem_size){2, *r == LSTSQ ? 21 : 19, 19, 5003, 0}, TLA_LAUNCH_SHARED);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(far_operands), TEST_IN_DOUBLE(a_million_matrices), TEST(a_million_rows),
                               TEST(thousands_of_right_hand_sides)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
