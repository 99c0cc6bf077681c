// Compares team_tools.cl with plain loops in the documented order, bit for bit.
#include <stdio.h>
#include <string.h>

#include "programs.h"

typedef struct {
    tools_job job;
    tla_array a, b, t, totals, results, infos;
} tools_problem;

static tla_array result(const tools_problem *p, int which) {
    return matrices_of(p->results, (int64_t)which * p->job.batch, p->job.batch);
}

static int smaller(int a, int b) { return a < b ? a : b; }
static int at_least_one(int x) { return x > 1 ? x : 1; }

// The last T is singular. The results that read nothing of their own start as NaNs.
static tools_problem new_tools_problem(tla_type type, int m, int n, int how) {
    const int batch = 3, side = smaller(smaller(m, n), LOCAL_SIDE);
    const tools_problem p = {{batch, m, n, side, at_least_one(side - 2), at_least_one(side - 5), how},
                             random_array(type, batch, m, n),
                             random_array(type, batch, m, n),
                             random_array(type, batch, n, n),
                             new_array(type, batch, TOTALS, 1),
                             new_array(type, (int64_t)RESULTS * batch, m, n),
                             new_array(TLA_I32, batch, 4, 1)};
    FOR_ENTRIES (p.t, item, i, j)
        if (i == j)
            put(p.t, item, i, i, item == batch - 1 && i == n / 2 ? 0 : get(p.t, item, i, i) + (i % 2 ? n + 1 : -n - 1));
    for (int i = 0; i < RESULTS; i++)
        if (i == COMBINED || (i > FIRST_SOLVE && i != FIRST_SOLVE + 3)) assign(result(&p, i), p.b);
    return p;
}

static double rounded(tla_type type, double x) { return type == TLA_F32 ? (float)x : x; }

static double fused(tla_type type, double x, double y, double z) {
    return type == TLA_F32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
}

static double ordered_dot(tla_array a, const tla_array *b, int64_t item) {
    const tla_type type = type_of(a);
    double sum = 0, group = 0;
    for (int64_t j = 0; j < a.cols; j++) {
        double column = 0;
        for (int64_t top = 0; top < a.rows; top += 64) {
            double tile = 0;
            for (int64_t i = top; i < a.rows && i < top + 64; i++)
                tile = fused(type, get(a, item, i, j), b ? get(*b, item, i, j) : 1, tile);
            column = rounded(type, column + tile);
        }
        group = rounded(type, group + column);
        if (j % 256 < 255 && j + 1 < a.cols) continue;
        sum = rounded(type, sum + group);
        group = 0;
    }
    return sum;
}

static void check_totals(tla_context *ctx, const tools_problem *p) {
    const tla_array expected = zeros(type_of(p->a), p->job.batch, TOTALS, 1);
    for (int64_t item = 0; item < p->job.batch; item++) {
        put(expected, item, SUM, 0, ordered_dot(p->a, NULL, item));
        put(expected, item, DOT, 0, ordered_dot(p->a, &p->b, item));
    }
    FOR_ENTRIES (p->a, item, i, j)
        put(expected, item, LARGEST, 0, fmax(get(expected, item, LARGEST, 0), fabs(get(p->a, item, i, j))));
    assert_contract(ctx, "the sum, dot and largest", p->totals, expected, p->a.rows * p->a.cols);
}

static void check_copies(tla_context *ctx, const tools_problem *p) {
    const tla_type type = type_of(p->a);
    const tla_array combined = new_like(p->a), times_alpha = new_like(p->a);
    const double alpha = rounded(type, 0.3);
    FOR_ENTRIES (p->a, item, i, j) {
        const double x = get(p->a, item, i, j);
        put(combined, item, i, j, fused(type, alpha, x, -1.5 * get(p->b, item, i, j)));
        put(times_alpha, item, i, j, alpha * x);
    }
    assert_contract(ctx, "alpha A + beta B", result(p, COMBINED), combined, 1);
    assert_contract(ctx, "alpha A", result(p, SCALED), times_alpha, 1);
    assert_all("alpha times ones", result(p, FILLED), 7);
    const tla_array transposed =
        tla_host_array(address_of(result(p, TRANSPOSED), 0, 0, 0), type, p->job.batch, p->job.n, p->job.m);
    assert_same_bits("the transpose", transposed, tla_transposed(p->a));
}

static void check_solves(tla_context *ctx, const tools_problem *p) {
    const int64_t sound = p->job.batch - 1;
    const tla_array t = matrices_of(p->t, 0, sound), y = matrices_of(p->b, 0, sound);
    for (int i = 0; i < 4; i++) {
        const bool upper = i >= 2, transposed = i % 2 != 0;
        const tla_array z = result(p, FIRST_SOLVE + i), info = block_of(p->infos, i, 0, 1, 1);
        const tla_array expected = chain_substitute(transposed ? t : tla_transposed(t),
                                                    upper == transposed ? UPPER : LOWER, tla_transposed(y));
        assert_contract(ctx, "a solve from the right", matrices_of(z, 0, sound), tla_transposed(expected), p->job.n);
        assert_all("its info", matrices_of(info, 0, sound), 0);
        assert_all("a failed solve", matrices_of(z, sound, 1), 0);
        assert_int_equal(get(info, sound, 0, 0), p->job.n / 2 + 1);
    }
}

static void check_products(tla_context *ctx, const tools_problem *p) {
    const tools_job job = p->job;
    const int mode = job.how & ~(TLA_TRANSPOSE_A | TLA_TRANSPOSE_B);
    const tla_array left = block_of(job.how & TLA_TRANSPOSE_A ? tla_transposed(p->a) : p->a, 0, 0, job.rows, job.terms);
    const tla_array right =
        block_of(job.how & TLA_TRANSPOSE_B ? tla_transposed(p->t) : p->t, 0, 0, job.terms, job.cols);
    const tla_array expected = copy_of(p->b), corner = block_of(expected, 0, 0, job.rows, job.cols);
    if (mode == TLA_SET) fill(corner, 0);
    assign(corner, chain_product(corner, mode == TLA_SUBTRACT ? -1 : 1, left, right));
    for (int i = FIRST_PRODUCT; i < RESULTS; i++)
        assert_contract(ctx, "a product across address spaces", result(p, i), expected, job.terms);
}

tools_program build_tools(tla_context *ctx, tla_type type, const char *options) {
    char all[96];
    snprintf(all, sizeof all, "-DBITS=%zu %s", 8 * element_bytes(type), options);
    const char *source = source_of("team_tools.h", "forms_prelude.h", "team_tools.cl", NULL);
    return (tools_program){NULL, build_kernel(ctx, source, all, "tools")};
}

static void run_tools(tla_context *ctx, tools_program program, const tools_problem *p) {
    if (program.function) {
        for (int item = 0; item < p->job.batch; item++)
            program.function(&p->job, address_of(p->a, 0, 0, 0), address_of(p->b, 0, 0, 0), address_of(p->t, 0, 0, 0),
                             address_of(p->totals, 0, 0, 0), address_of(p->results, 0, 0, 0),
                             address_of(p->infos, 0, 0, 0), item);
        return;
    }
    const tla_array job = new_array(TLA_I32, 1, 1, sizeof p->job / sizeof(int));
    memcpy(job.data, &p->job, sizeof p->job);
    const argument arguments[] = {{.array = &job},       {.array = &p->a},       {.array = &p->b},     {.array = &p->t},
                                  {.array = &p->totals}, {.array = &p->results}, {.array = &p->infos}, {.value = 0}};
    assert_true(run_kernel(ctx, program.kernel, p->job.batch, program.shape, arguments, COUNT(arguments)));
}

void check_tools(tla_context *ctx, tools_program program, tla_type type, int64_t most_entries) {
    const struct {
        int m, n, how;
    } cases[] = {{1, 1, TLA_SET},
                 {7, 6, TLA_ADD | TLA_TRANSPOSE_A},
                 {10, 19, TLA_SUBTRACT | TLA_TRANSPOSE_B},
                 {131, 1, TLA_ADD},
                 {3, 33, TLA_SUBTRACT},
                 {67, 41, TLA_SET | TLA_TRANSPOSE_A | TLA_TRANSPOSE_B},
                 {31, 273, TLA_ADD}};
    FOR_EACH (one, cases) {
        if ((int64_t)one->m * one->n > most_entries) continue;
        trying("m = %d, n = %d, in work-groups of %zu x %zu", one->m, one->n, program.shape.x, program.shape.y);
        const tools_problem p = new_tools_problem(type, one->m, one->n, one->how);
        run_tools(ctx, program, &p);
        check_totals(ctx, &p);
        check_copies(ctx, &p);
        check_solves(ctx, &p);
        check_products(ctx, &p);
        release_arrays();
    }
}
