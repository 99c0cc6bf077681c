// The benchmark's check must accept right results, and notice one wrong entry in any output.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../ours.h"

static void add_to_entry(const batch *b, operand which, double change) {
    const shape s = operand_shape(&b->problem, which);
    const size_t last_row = (size_t)(s.rows - 1) * (size_t)s.cols;
    void *matrix = matrix_at(b, which, b->problem.batch - 1);
    if (type_in(&b->problem, which) == TLA_I32)
        ((int32_t *)matrix)[0] ^= 1;
    else if (b->problem.f64)
        ((double *)matrix)[last_row] += change;
    else
        ((float *)matrix)[last_row] += (float)change;
}

static void expect_noticed(ours *o, operand which, double change) {
    time_ours(o, CLOCK_MONOTONIC);
    assert_int_equal(o->status, TLA_OK);
    assert_int_equal(count_wrong(&o->batch), 0);
    add_to_entry(&o->batch, which, change);
    assert_int_equal(count_wrong(&o->batch), 1);
}

static void expect_each_output_checked(tla_context *context, problem p) {
    const double small = p.f64 ? 1e-10 : 1e-2, beyond_any_estimate = 10;
    ours o = prepare_ours(context, &p, false);
    const size_t *has = o.batch.stride;
    if (o.batch.answer != RCOND) expect_noticed(&o, o.batch.answer, small);
    expect_noticed(&o, o.batch.answer, NAN);
    if (has[D]) expect_noticed(&o, D, small);
    if (has[VALUES] && works[p.work].takes == NO_FACTOR) expect_noticed(&o, VALUES, 10 * small);
    if (has[RCOND]) expect_noticed(&o, RCOND, beyond_any_estimate);
    if (has[RANK]) expect_noticed(&o, RANK, 0);
    if (p.work == LU || p.work == LDL || p.work == QR_PIVOTED) expect_noticed(&o, IPIV, 0);
    release_ours(&o);
}

static void notices_one_wrong_entry(void **state) {
    (void)state;
    tla_context *context = NULL;
    assert_int_equal(tla_open(&context, "host"), TLA_OK);
    for (work w = 0; !is_banded(w); w++)
        for (int f64 = 0; f64 <= 1; f64++) {
            const int k = works[w].solves ? 3 : 0;
            expect_each_output_checked(context, (problem){w, f64, works[w].tall ? 19 : 11, 11, k, 5, false});
            if (works[w].in_complex)
                expect_each_output_checked(context, (problem){w, f64, 11, 11, k, 5, .is_complex = true});
            if (works[w].wide) expect_each_output_checked(context, (problem){w, f64, 7, 11, k, 5, false});
        }
    tla_close(context);
}

static void notices_one_wrong_entry_of_a_band_solve(void **state) {
    (void)state;
    tla_context *context = NULL;
    assert_int_equal(tla_open(&context, "host"), TLA_OK);
    for (work w = TRIDIAGONAL; w < WORK_COUNT; w++)
        for (int type = 0; type < 4; type++)
            expect_each_output_checked(context, (problem){w, type % 2, 12, 12, 3, 5, .is_complex = type / 2,
                                                          .width = w == TRIDIAGONAL ? 1 : 3, .pivots = can_pivot(w)});
    tla_close(context);
}

static int count_exchanges(tla_context *context, const problem *p) {
    ours o = prepare_ours(context, p, false);
    const tla_band_lu_factor f = {p->width, p->width, dense_zeros(TLA_F64, 1, 3 * p->width + 1, p->n),
                                  dense_zeros(TLA_I32, 1, p->n, 1), o.arrays[STATUS]};
    assert_int_equal(tla_band_lu(context, &f, &o.arrays[A]), TLA_OK);
    int exchanges = 0;
    for (int j = 0; j < p->n; j++) exchanges += ((const int32_t *)f.piv.data)[j] != j;
    free(f.a.data);
    free(f.piv.data);
    release_ours(&o);
    return exchanges;
}

static void bands_pivot_only_if_they_should(void **state) {
    (void)state;
    enum { N = 400 };
    tla_context *context = NULL;
    assert_int_equal(tla_open(&context, "host"), TLA_OK);
    for (int width = 1; width <= 9; width += 4) {
        problem p = {BANDED, true, N, N, 1, 1, .width = width};
        assert_int_equal(count_exchanges(context, &p), 0);
        p.pivots = true;
        assert_in_range(count_exchanges(context, &p), N / 5, N / 2);
    }
    tla_close(context);
}

// A device that holds repeats of a sample's results, but for one entry of A.
typedef struct {
    const batch *results;
    size_t wrong_entry;
} repeating_device;

static void read_repeats(const void *side, operand which, size_t offset, size_t bytes, void *to) {
    const repeating_device *d = side;
    assert_true(offset + bytes <= device_bytes(d->results, which));
    memcpy(to, d->results->data[which], bytes);
    const size_t at = d->wrong_entry - offset / sizeof(double);
    if (which == A && at < bytes / sizeof(double)) ((double *)to)[at] += 1e-9;
}

static void notices_a_wrong_entry_in_any_repeat(void **state) {
    (void)state;
    enum { N = 3, TOTAL = 13 };
    tla_context *context = NULL;
    assert_int_equal(tla_open(&context, "host"), TLA_OK);
    batch sample = new_sample(&(problem){LU, true, N, N, 0, TOTAL, false});
    assert_true(TOTAL % sample.problem.batch != 0);
    ours o = prepare_ours(context, &sample.problem, false);
    run_ours(&o);
    o.batch.total = TOTAL;
    fill_inputs(&sample);
    for (size_t matrix = 0; matrix <= TOTAL; matrix++) {
        const repeating_device device = {&o.batch, matrix * N * N};
        assert_int_equal(count_wrong_on_device(&sample, read_repeats, &device), matrix < TOTAL);
    }
    free_batch(&sample);
    release_ours(&o);
    tla_close(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(notices_one_wrong_entry), cmocka_unit_test(notices_one_wrong_entry_of_a_band_solve),
        cmocka_unit_test(bands_pivot_only_if_they_should), cmocka_unit_test(notices_a_wrong_entry_in_any_repeat)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
