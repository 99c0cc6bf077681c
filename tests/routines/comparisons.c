#include "comparisons.h"

#include <inttypes.h>
#include <stdio.h>

void assert_same_results(tla_context *ctx, const problem *actual, const problem *expected) {
    const int64_t m = size_in(expected, 'm'), n = size_in(expected, 'n');
    FOR_OPERANDS (*expected, i)
        if (has_role(expected, i, OUT))
            assert_contract(ctx, parameter_of(expected, i)->name, actual->at[i], expected->at[i], m > n ? m : n);
}

bool use_launch_for(tla_context *ctx, launch how, routine r, int64_t n) {
    return use_launch(ctx, how, routine_at(r)->banding ? TLA_LANE_MAX_N : n);
}

void compare_launches(tla_context *ctx, problem p, const launch *launches, size_t count) {
    const problem expected = solved_on_host(p);
    for (const launch *how = launches; how < launches + count; how++) {
        if (!use_launch_for(ctx, *how, p.routine, size_in(&p, 'n'))) continue;
        trying("%s on a batch of %" PRId64 ", m = %" PRId64 ", n = %" PRId64 ", k = %" PRId64 ", with %s",
               routine_at(p.routine)->name, p.at[0].batch, size_in(&p, 'm'), size_in(&p, 'n'), size_in(&p, 'k'),
               how->name);
        const problem actual = copy_of_problem(p);
        const tla_status status = run(ctx, &actual);
        if (status == TLA_UNSUPPORTED && how->team > 128 && message_has("with at most 128")) continue;  // PoCL's stack
        assert_ok(status);
        assert_same_results(ctx, &actual, &expected);
    }
}

// Jacobi's method costs ten times as much as the others, and has no blocks to cross.
static bool affordable(routine r, tla_type type, int64_t n) {
    const bool dear = SANITIZED || is_complex(type);
    return is_swept_at(routine_at(r), n) && n < (dear ? 70 : TLA_MAX_N) && (r != JACOBI || n < (dear ? 40 : 70));
}

static void compare_routine(tla_context *ctx, routine r, tla_type type, problem_size size, const launch *launches,
                            size_t count) {
    if (is_chosen(r)) compare_launches(ctx, mixed_problem(r, type, size), launches, count);
    release_arrays();
}

void compare_routines(tla_context *ctx, const char *names, tla_type type, problem_size size, const launch *launches,
                      size_t count) {
    FOR_ROUTINES (r)
        if (!names && affordable(r, type, size.n)) compare_routine(ctx, r, type, size, launches, count);
    char name[64];
    for (int length = 0; names && sscanf(names, "%63s%n", name, &length) == 1; names += length) {
        assert_true(routine_named(name) >= 0);
        compare_routine(ctx, routine_named(name), type, size, launches, count);
    }
}

void compare_bands(tla_context *ctx, tla_type type, problem_size size, const launch *launches, size_t count) {
    FOR_ROUTINES (r)
        if (routine_at(r)->banding) compare_routine(ctx, r, type, size, launches, count);
}

void check_cholesky_in_place(tla_context *ctx, tla_type type) {
    const tla_cholesky_factor f = new_cholesky_factor(type, 1, 96);
    const tla_array twos = new_like(f.l);
    fill(twos, 2);
    FOR_ENTRIES (f.l, m, i, j) put(f.l, m, i, j, 4 * (double)((i < j ? i : j) + 1));
    assert_ok(tla_cholesky(ctx, &f, &f.l));
    assert_all("info", f.info, 0);
    assert_same_bits("L", f.l, triangle_of(twos, LOWER, 0));
}
