// Special values and corrupt indices at every position of small matrices, in each launch shape.
#include <fenv.h>
#include <inttypes.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "problems.h"

enum { SPECIALS = 9, SCALES = 4, BAD_INDICES = 5 };

static double special(tla_type type, int64_t which) {
    const double large = largest_of(type), small = least_normal(type);
    const double values[SPECIALS] = {NAN,    INFINITY, -INFINITY, 0, -0.0, small * epsilon_of(type),
                                     -small, large,    -large};
    return values[which % SPECIALS];
}

static double scale(tla_type type, int64_t which) {
    const double scales[SCALES] = {0, least_normal(type) / 1024, least_normal(type), largest_of(type) / 16};
    return scales[which];
}

static problem every_other(problem p, int64_t first) {
    FOR_OPERANDS (p, i) {
        p.at[i] = matrices_of(p.at[i], first, (p.at[i].batch - first + 1) / 2);
        p.at[i].batch_stride *= 2;
    }
    return p;
}

// The result of `p` is `expected` in each shape, and in a cooperative team too if the matrices are the smallest.
static void check_each_launch(tla_context *ctx, problem p, problem_size size, problem expected, const char *operand) {
    const struct {
        tla_launch_shape shape;
        int64_t team;
    } launches[] = {{TLA_LAUNCH_TEAM, 0}, {TLA_LAUNCH_LANE, 0}, {TLA_LAUNCH_SHARED, 0}, {TLA_LAUNCH_TEAM, 3}};
    FOR_EACH (launch, launches) {
        if (launch->team && (size.n > 3 || launch->team > device_of(ctx).max_team_size)) continue;
        if (launch->team && !is_drawn_for_teams(ctx, type_of(p.at[0]), p.routine)) continue;
        trying("%s of %s (%d), n = %" PRId64 ", shape %d, team %" PRId64, operand, name_of(p.routine), p.routine,
               size.n, launch->shape, launch->team);
        use_shape(ctx, launch->shape, size);
        assert_ok(tla_set_team_size(ctx, launch->team));
        const problem actual = copy_of_problem(p);
        assert_ok(run(ctx, &actual));
        assert_same_operands(actual, expected);
    }
}

static bool is_in_corner(const problem *p, int index, int64_t row, int64_t col) {
    const parameter *operand = parameter_of(p, index);
    return operand->place && is_corner(place_of(operand, &p->sizes, row, col), p->sizes.n);
}

// After the call, where a special value is at this row and column of the operand in one matrix.
static void check_effect(const problem *solved, const problem *clean, int index, int64_t matrix, int64_t row,
                         int64_t col) {
    const bool unread = is_in_corner(solved, index, row, col);
    const bool fails =
        !unread && has_role(solved, index, FACTORISED) && !isfinite(special(type_of(solved->at[index]), matrix));
    FOR_OPERANDS (*solved, i) {
        const tla_array result = matrices_of(solved->at[i], matrix, 1);
        if (fails && has_role(solved, i, INFO) && get(result, 0, 0, 0) <= 0)
            fail_with("info hides matrix %" PRId64, matrix);
        if (unread && i != index && !same_bits(result, matrices_of(clean->at[i], matrix, 1)))
            fail_with("a corner of matrix %" PRId64 " was read", matrix);
    }
}

// Every other matrix has one special entry, or else an extreme scale. Large matrices get two values at each position.
static void check_special_values(tla_context *ctx, routine r, tla_type type, problem_size size, int index) {
    const tla_array shape = new_problem(r, type, size).at[index];
    const int64_t entries = shape.rows * shape.cols, placed = entries * (size.n > 3 ? 2 : SPECIALS);
    size.batch = 2 * (placed + SCALES) + 1;
    const problem p = new_problem(r, type, size), clean = solved_on_host(p);
    const tla_array odd = every_other(p, 1).at[index];
    for (int64_t m = 0; m < placed; m++) {
        const int64_t entry = m / (placed / entries), row = entry / odd.cols, col = entry % odd.cols;
        const entry_place place = place_of(parameter_of(&p, index), &p.sizes, row, col);
        const bool imaginary = place.row != place.col && (row + col + m) % 2;  // a Hermitian diagonal's is not read
        put(dense_part(odd, imaginary), m, row, col, special(type, m));
    }
    const tla_array scaled = matrices_of(odd, placed, SCALES);
    FOR_ENTRIES (scaled, m, i, j) put_complex(scaled, m, i, j, get_complex(scaled, m, i, j) * scale(type, m));

    const char *name = parameter_of(&p, index)->name;
    trying("%s of %s (%d), n = %" PRId64 ", on the host", name, name_of(r), r, size.n);
    const problem expected = solved_on_host(p);
    assert_same_operands(every_other(expected, 0), every_other(clean, 0));
    const problem spoilt = every_other(expected, 1), unspoilt = every_other(clean, 1);
    for (int64_t m = 0; m < placed; m++) {
        const int64_t entry = m / (placed / entries);
        check_effect(&spoilt, &unspoilt, index, m, entry / odd.cols, entry % odd.cols);
    }
    check_each_launch(ctx, p, size, expected, name);
}

static void special_values(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const problem_size sizes[] = {{1, 1, 1, 1, 2}, {1, 3, 2, 3, 2}, {1, 4, 3, 1, 2}, {1, 10, 9, 2, 3}};
    FOR_EACH (size, sizes)
        FOR_ROUTINES (r) {
            if (!is_chosen(r) || (is_complex(type) && size->n > 3 && (SANITIZED || type == TLA_C128))) continue;
            const problem p = new_problem(r, type, *size);
            FOR_OPERANDS (p, i)
                if (has_role(&p, i, IN) && !has_role(&p, i, INTEGRAL)) check_special_values(ctx, r, type, *size, i);
            release_arrays();
        }
}

static const problem_size index_sizes[] = {{0, 3, 2, 3, 2}, {0, 10, 9, 2, 3}, {0, 36, 35, 35, 19}};

// Makes one index of every other matrix fall outside [0, limit), or over `reach` beyond its own row.
static void corrupt(tla_array indices, int64_t limit, int64_t reach) {
    for (int64_t m = 0; m < indices.batch / 2; m++) {
        const int64_t row = m / BAD_INDICES, beyond = row + reach < limit ? row + reach + 1 : limit;
        const double bad[BAD_INDICES] = {-1, (double)beyond, 1 << 24, INT32_MAX, INT32_MIN};
        put(indices, 2 * m + 1, row, 0, bad[m % BAD_INDICES]);
    }
}

static void assert_corrupt_like(tla_context *ctx, problem p, problem_size size, problem equivalent) {
    problem expected = solved_on_host(equivalent);
    FOR_OPERANDS (p, i)
        if (!has_role(&p, i, OUT)) expected.at[i] = p.at[i];
    check_each_launch(ctx, p, size, expected, "corrupt indices");
    release_arrays();
}

static void a_corrupt_pivot_fails_its_factor(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    FOR_EACH (base, index_sizes)
        FOR_ROUTINES (r) {
            const int pivots = parameter_named(routine_at(r), "f->piv");
            if (!is_chosen(r) || pivots < 0 || routine_at(r)->parameters[pivots].role & OUT) continue;
            problem_size size = *base;
            size.batch = 2 * BAD_INDICES * size.n + 1;
            const problem p = new_problem(r, type, size), failed = copy_of_problem(p);
            corrupt(p.at[pivots], size.n, routine_at(r)->banding ? p.sizes.r : size.n);
            fill(every_other(failed, 1).at[index_named(&p, "f->info")], 1);
            assert_corrupt_like(ctx, p, size, failed);
        }
}

static void a_corrupt_row_index_reads_zeros_or_nans(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    FOR_EACH (base, index_sizes) {
        problem_size size = *base;
        size.batch = 2 * BAD_INDICES * size.r + 1;
        const int64_t end = size.m;
        const problem longer =
            new_problem(BLOCK_SUM_ONTO, type, (problem_size){size.batch, end + 2, size.n, size.k, size.r});
        const int index = index_named(&longer, "options->rows");
        problem p = longer;
        FOR_OPERANDS (p, i)
            if (parameter_of(&p, i)->shape[0] == 'm') {
                fill(block_of(p.at[i], end, 0, 1, p.at[i].cols), NAN);
                fill(block_of(p.at[i], end + 1, 0, 1, p.at[i].cols), 0);
                p.at[i].rows = end;
            }
        p = copy_of_problem(p);
        const tla_array rows = p.at[index];
        FOR_ENTRIES (rows, m, i, j) put(rows, m, i, j, (double)random_below(end));
        corrupt(rows, end, end);
        FOR_ENTRIES (rows, m, i, j) {
            const double row = get(rows, m, i, j);
            put(longer.at[index], m, i, j, row < 0 ? (double)end + 1 : fmin(row, (double)end));
        }
        assert_corrupt_like(ctx, p, size, longer);
    }
}

// The host rounds diag_add's scale to float.
static tla_status run_with_rounding(tla_context *ctx, const problem *p) {
    return p->routine == DIAG_ADD ? tla_diag_add(ctx, &p->at[0], 0.3, &p->at[1]) : run(ctx, p);
}

// A program that is linked with -ffast-math flushes subnormals, and one from Fortran may trap.
static void the_callers_floating_point_modes(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const problem_size size = {3, 10, 9, 2, 3};
    use_shape(ctx, TLA_LAUNCH_TEAM, size);
    const routine some[] = {SOLVE, DIAG_ADD};
    FOR_EACH (r, some) {
        const problem p = new_problem(*r, type, size);
        fill(matrices_of(p.at[0], 0, 1), INFINITY);
        fill(matrices_of(p.at[1], 1, 1), least_normal(type) / 8);
        const problem expected = copy_of_problem(p);
        assert_ok(run_with_rounding(ctx, &expected));
        fesetround(FE_DOWNWARD);
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(FE_INVALID);
#ifdef __SSE__
        _mm_setcsr(_mm_getcsr() | 0x8040);  // flush to zero, and read subnormals as zero
#endif
        const tla_status status = run_with_rounding(ctx, &p);
        const int rounding = fegetround();
        fesetenv(FE_DFL_ENV);
        assert_ok(status);
        assert_int_equal(rounding, FE_DOWNWARD);
        assert_same_operands(p, expected);
    }
}

// On a CPU, every work-item's private memory lies on one thread's stack.
static void the_largest_team(tla_context *ctx, tla_type type) {
    require_same_bits(ctx, type);
    const int64_t team = device_of(ctx).max_team_size;
    assert_ok(tla_set_team_size(ctx, team));
    const routine some[] = {LU, SOLVE, LSTSQ, TRIDIAGONAL, MATMUL};
    FOR_EACH (r, some) {
        trying("%s in a team of %" PRId64, name_of(*r), team);
        const problem p = new_problem(*r, type, (problem_size){1, 3, 3, 2, 0}), expected = solved_on_host(p);
        const tla_status status = run(ctx, &p);
        if (status == TLA_UNSUPPORTED) continue;  // a driver may allow a kernel less than the device
        assert_ok(status);
        assert_same_operands(p, expected);
    }
}

// Equal terms round the same way, which is the worst case. The manual's cure is a batch of short sums, and their sum.
static void a_long_float_sum_is_better_in_two_rounds(tla_context *real, tla_type type) {
    (void)real, (void)type;
    enum { SHORT = 1000, LONG = SHORT * SHORT };
    tla_context *ctx = open_device("host");
    const tla_array terms = new_array(TLA_F32, 1, LONG, 1), ones = new_like(terms), sum = new_array(TLA_F32, 1, 1, 1);
    fill(terms, 0.1);
    fill(ones, 1);
    assert_ok(tla_block_sum(ctx, &terms, &ones, &sum, NULL));
    assert_below("the error's distance from 1%", fabs(get(sum, 0, 0, 0) / (0.1 * LONG) - 1.01), 1e-3);

    const tla_array runs = tla_host_array(address_of(terms, 0, 0, 0), TLA_F32, SHORT, SHORT, 1);
    const tla_array few_ones = block_of(ones, 0, 0, SHORT, 1), sums = new_array(TLA_F32, SHORT, 1, 1);
    const tla_array column = tla_host_array(address_of(sums, 0, 0, 0), TLA_F32, 1, SHORT, 1);
    assert_ok(tla_block_sum(ctx, &runs, &few_ones, &sums, NULL));
    assert_ok(tla_block_sum(ctx, &column, &few_ones, &sum, NULL));
    assert_below("the error", fabs(get(sum, 0, 0, 0) / (0.1 * LONG) - 1), 2e-5);
    tla_close(ctx);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_ALL_TYPES(special_values),
                               TEST_IN_ALL_TYPES(a_corrupt_pivot_fails_its_factor),
                               TEST_IN_ALL_TYPES(a_corrupt_row_index_reads_zeros_or_nans),
                               TEST(the_callers_floating_point_modes),
                               TEST_IN_DOUBLE(the_largest_team),
                               TEST_IN_DOUBLE(a_long_float_sum_is_better_in_two_rounds)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
