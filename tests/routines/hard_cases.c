// Small inputs with exact answers, of kinds that have broken other libraries. Each goes through every launch.
#include "comparisons.h"

static tla_lu_factor lu_of(tla_context *ctx, tla_array a) {
    const tla_lu_factor f = new_lu_factor(type_of(a), a.batch, a.rows);
    assert_ok(tla_lu(ctx, &f, &a));
    return f;
}

static tla_array det_of(tla_context *ctx, tla_lu_factor f) {
    const tla_array det = new_array(type_of(f.a), f.a.batch, 1, 1);
    assert_ok(tla_lu_det(ctx, &f, &det));
    return det;
}

// Solves from the factor and in one call.
static void check_solve(tla_context *ctx, tla_array a, tla_array b, const double *expected) {
    const tla_lu_factor f = lu_of(ctx, a);
    const tla_array x = new_like(b), fused = new_like(b), info = new_info(b.batch);
    assert_ok(tla_lu_solve(ctx, &f, &b, &x));
    assert_ok(tla_solve(ctx, &a, &b, &fused, &info));
    assert_values("x", x, expected);
    assert_values("tla_solve's x", fused, expected);
    assert_all("info", f.info, 0);
    assert_all("tla_solve's info", info, 0);
}

static double subnormal_of(tla_type type) { return type == TLA_F32 ? 0x1p-140 : 0x1p-1060; }

static void subnormal_pivot(tla_context *ctx, tla_type type) {
    if (!keeps_same_bits(ctx, type)) return;
    const double t = subnormal_of(type);
    const tla_array a = MATRIX(2, 2, 2 * t, t, 4 * t, 4 * t), x = new_array(type, 1, 2, 1), info = new_info(1);
    check_solve(ctx, a, MATRIX(2, 1, 4 * t, 12 * t), VALUES(1, 2));

    const tla_lu_factor f = lu_of(ctx, a);
    const tla_array column_sums = MATRIX(2, 1, 10 * t, 9 * t), y = MATRIX(2, 1, 2 * t, 12 * t);
    assert_ok(tla_lu_solve_t(ctx, &f, &column_sums, &x));
    assert_values("x of the transpose", x, VALUES(1, 2));
    assert_ok(tla_lower_solve(ctx, &a, &y, &y, &info));
    assert_values("x of the lower triangle", y, VALUES(1, 2));

    const tla_array spd = MATRIX(2, 2, 4 * t, 2 * t, 2 * t, 10 * t), b = MATRIX(2, 1, 8 * t, 22 * t);
    assert_ok(tla_solve_spd(ctx, &spd, &b, &b, &info));
    assert_values("x by Cholesky", b, VALUES(1, 2));
}

static void singular_determinant(tla_context *ctx, tla_type type) {
    const tla_array a = new_array(type, 1, 3, 3);
    fill(a, 0.75);
    const tla_lu_factor f = lu_of(ctx, a);
    assert_all("info", f.info, 2);
    assert_values("the factor", f.a, VALUES(0.75, 0.75, 0.75, 1, 0, 0, 1, 0, 0));
    assert_all("det", det_of(ctx, f), 0);
}

static void nan_keeps_pivots_in_range(tla_context *ctx, tla_type type) {
    const tla_array a = new_array(type, 1, 5, 5);
    fill(a, NAN);
    const tla_lu_factor f = lu_of(ctx, a);
    assert_all("info", f.info, 1);
    assert_values("the pivots", f.piv, VALUES(0, 1, 2, 3, 4));
}

static void cyclic_permutation(tla_context *ctx, tla_type type) {
    const tla_array a = MATRIX(3, 3, 0, 2, 0, 0, 0, 4, 5, 0, 0), b = MATRIX(3, 1, 15, 2, 8);
    const tla_lu_factor f = lu_of(ctx, a);
    assert_all("det", det_of(ctx, f), 40);
    check_solve(ctx, a, MATRIX(3, 1, 4, 12, 5), VALUES(1, 2, 3));
    assert_ok(tla_lu_solve_t(ctx, &f, &b, &b));
    assert_values("x of the transpose", b, VALUES(1, 2, 3));
}

static void determinant_below_the_range(tla_context *ctx, tla_type type) {
    const tla_array a = converted(scaled(identity(type, 64), 0x1p-20), type), expected = MATRIX(1, 1, -887.22839111673);
    const tla_array sign = new_like(expected), logarithm = new_like(expected);
    const tla_lu_factor f = lu_of(ctx, a);
    assert_ok(tla_lu_logdet(ctx, &f, &sign, &logarithm));
    assert_all("the sign", sign, 1);
    assert_close("log det", logarithm, expected, 2 * epsilon_of(type));

    const tla_cholesky_factor c = {a, new_info(1)};
    assert_ok(tla_cholesky(ctx, &c, &a));
    assert_ok(tla_cho_logdet(ctx, &c, &sign));
    assert_close("log det by Cholesky", sign, expected, 2 * epsilon_of(type));
}

static void determinant_overflows_on_the_way(tla_context *ctx, tla_type type) {
    const double s = type == TLA_F32 ? 0x1p100 : 0x1p1000;
    const tla_array a = MATRIX(4, 4, s, 0, 0, 0, 0, s, 0, 0, 0, 0, 1 / s, 0, 0, 0, 0, 1 / s);
    assert_all("det", det_of(ctx, lu_of(ctx, a)), 1);
}

static void one_bad_matrix_in_a_batch(tla_context *ctx, tla_type type) {
    const tla_lu_factor f = lu_of(ctx, array_of(type, 3, 2, 2, VALUES(2, 1, 1, 1, 1, 2, 2, 4, 4, 0, 0, 0.5)));
    const tla_array inverse = new_like(f.a);
    assert_ok(tla_lu_inverse(ctx, &f, &inverse));
    assert_values("info", f.info, VALUES(0, 2, 0));
    assert_values("the inverses", inverse, VALUES(1, -1, -1, 2, 0, 0, 0, 0, 0.25, 0, 0, 2));
}

static void failed_cholesky(tla_context *ctx, tla_type type) {
    const tla_array a = array_of(type, 2, 2, 2, VALUES(4, 6, 6, 9, 4, 2, 2, NAN));
    for (int lower = 0; lower < 2; lower++) {
        const tla_cholesky_factor f = new_cholesky_factor(type, 2, 2);
        assert_ok((lower ? tla_cholesky_lower : tla_cholesky)(ctx, &f, &a));
        assert_all("info", f.info, 2);
        assert_values("L", f.l, VALUES(2, 0, 3, 0, 2, 0, 1, 0));
    }
}

// The padding is guard words, which are NaN.
static void block_of_a_larger_array(tla_context *ctx, tla_type type) {
    for (int lower = 0; lower < 2; lower++) {
        const tla_cholesky_factor f = {new_padded_array(type, 1, 3, 3, 2), new_info(1)};
        assign(f.l, MATRIX(3, 3, 4, 2, -2, 2, 10, 5, -2, 5, 21));
        assert_ok((lower ? tla_cholesky_lower : tla_cholesky)(ctx, &f, &f.l));
        assert_values("L", f.l, VALUES(2, 0, 0, 1, 3, 0, -1, 2, 4));
    }
}

static void small_triangle(tla_context *ctx, tla_type type) {
    const tla_array l = MATRIX(3, 3, 2, NAN, NAN, 1, 3, NAN, 4, 5, 6), y = MATRIX(3, 1, 2, 7, 32), info = new_info(1);
    assert_ok(tla_lower_solve(ctx, &l, &y, &y, &info));
    assert_values("z", y, VALUES(1, 2, 3));
}

static void gradient_in_the_unread_triangle(tla_context *ctx, tla_type type) {
    const tla_cholesky_factor f = {MATRIX(2, 2, 4, 2, 2, 10), new_info(1)};
    const tla_array ones = MATRIX(2, 2, 1, 1, 1, 1), da = MATRIX(2, 2, 0, 0, 0, 0);
    assert_ok(tla_cholesky_lower(ctx, &f, &f.l));
    assert_ok(tla_cholesky_lower_backward(ctx, &f, &ones, &da));
    assert_close("dA", da, MATRIX(2, 2, 1.0 / 6, 0, 1.0 / 3, 1.0 / 6), 4 * epsilon_of(type));
    assert_all("dA above the diagonal", block_of(da, 0, 1, 1, 1), 0);

    const tla_array l = MATRIX(2, 2, 2, 0, 1, 4), z = MATRIX(2, 1, 2, 9), dz = MATRIX(2, 1, 1, 1);
    const tla_array dl = MATRIX(2, 2, 0, 0, 0, 0), dy = MATRIX(2, 1, 0, 0);
    assert_ok(tla_lower_solve(ctx, &l, &z, &z, &f.info));
    assert_ok(tla_lower_solve_backward(ctx, &l, &z, &dz, &dl, &dy));
    assert_values("dy", dy, VALUES(0.375, 0.25));
    assert_values("dL", dl, VALUES(-0.375, 0, -0.25, -0.5));
}

static void gradient_of_polar_at_equal_values(tla_context *ctx, tla_type type) {
    const tla_array r = MATRIX(2, 2, 2, 0, 0, 2), h = new_like(r), dr = MATRIX(2, 2, 0, 1, 0, 0), info = new_info(1);
    const tla_array da = MATRIX(2, 2, 0, 0, 0, 0);
    assert_ok(tla_polar(ctx, &r, &r, &h, &info, 0));
    assert_ok(tla_polar_backward(ctx, &r, &h, &dr, NULL, &da));
    assert_values("dA", da, VALUES(0, 0.25, -0.25, 0));
}

static void gradient_with_a_residual(tla_context *ctx, tla_type type) {
    const tla_array a = MATRIX(2, 1, 1, 1), b = MATRIX(2, 1, 1, 3), dx = MATRIX(1, 1, 1), x = new_like(dx);
    const tla_array da = MATRIX(2, 1, 0, 0), db = MATRIX(2, 1, 0, 0), info = new_info(1);
    assert_ok(tla_lstsq(ctx, &a, &b, &x, &info));
    assert_ok(tla_lstsq_backward(ctx, &a, &b, &x, &dx, &da, &db));
    assert_close("dA", da, MATRIX(2, 1, -1.5, -0.5), 4 * epsilon_of(type));
    assert_close("dB", db, MATRIX(2, 1, 0.5, 0.5), 4 * epsilon_of(type));
}

static void empty_problems(tla_context *ctx, tla_type type) {
    const int64_t batches[] = {0, 2}, sizes[] = {2, 0};
    for (size_t i = 0; i < COUNT(batches); i++) {
        const tla_array a = new_array(type, batches[i], sizes[i], sizes[i]), b = new_array(type, a.batch, a.rows, 1);
        const tla_array infos[] = {new_info(a.batch), new_info(a.batch), new_info(a.batch), new_info(a.batch),
                                   new_info(a.batch)};
        const tla_lu_factor f = lu_of(ctx, a);
        assert_all("det", det_of(ctx, f), 1);
        assert_all("info", f.info, 0);
        assert_ok(tla_solve(ctx, &a, &b, &b, &infos[0]));
        assert_ok(tla_solve_spd(ctx, &a, &b, &b, &infos[1]));
        assert_ok(tla_lstsq(ctx, &a, &b, &b, &infos[2]));
        assert_ok(tla_lower_solve(ctx, &a, &b, &b, &infos[3]));
        assert_ok(tla_eigh(ctx, &a, &b, &a, &infos[4], TLA_EIGH_AUTO));
        FOR_EACH (info, infos) assert_all("info", *info, 0);
    }
    const tla_array jacobian = new_array(type, 1, 0, 2), transposed = tla_transposed(jacobian);
    const tla_array g = new_array(type, 1, 2, 2), c = new_like(g);
    assert_ok(tla_block_sum(ctx, &jacobian, &jacobian, &g, NULL));
    assert_ok(tla_matmul(ctx, &transposed, &jacobian, &c, TLA_SET));
    assert_all("J'J", g, 0);
    assert_all("J'J by matmul", c, 0);
}

static void eigensolver_on_bad_input(tla_context *ctx, tla_type type) {
    const tla_array a = array_of(type, 2, 3, 3, VALUES(NAN, 1, 0, 1, 3, 1, 0, 1, 3, INFINITY, 1, 0, 1, 3, 1, 0, 1, 3));
    for (tla_eigh_method method = TLA_EIGH_AUTO; method <= TLA_EIGH_TRIDIAGONAL; method++) {
        const tla_array w = new_array(type, 2, 3, 1), v = new_like(a), info = new_info(2);
        assert_ok(tla_eigh(ctx, &a, &w, &v, &info, method));
        assert_all("info", info, TLA_EIGH_NOT_CONVERGED);
    }
}

static void eigensolver_at_extreme_scales(tla_context *ctx, tla_type type) {
    const double large = type == TLA_F32 ? 0x1p80 : 0x1p640, scales[] = {large, 1 / large};
    FOR_EACH (s, scales)
        for (tla_eigh_method method = TLA_EIGH_AUTO; method <= TLA_EIGH_TRIDIAGONAL; method++) {
            const tla_array a = MATRIX(2, 2, 5 * *s, 2 * *s, 2 * *s, 2 * *s);
            const tla_array w = new_array(type, 1, 2, 1), info = new_info(1);
            assert_ok(tla_eigh(ctx, &a, &w, NULL, &info, method));
            assert_all("info", info, 0);
            assert_close("w", w, MATRIX(2, 1, *s, 6 * *s), 2 * epsilon_of(type));
        }
}

static void reflector_at_extreme_scales(tla_context *ctx, tla_type type) {
    const double scales[] = {type == TLA_F32 ? 0x1p125 : 0x1p1021, keeps_same_bits(ctx, type) ? subnormal_of(type) : 1};
    FOR_EACH (s, scales) {
        const tla_array a = MATRIX(2, 1, 3 * *s, 4 * *s), b = MATRIX(2, 1, 1.5 * *s, 2 * *s);
        const tla_array x = new_array(type, 1, 1, 1), fused = new_like(x);
        const tla_qr_factor f = new_qr_factor(type, 1, 2, 1);
        assert_ok(tla_qr(ctx, &f, &a));
        assert_ok(tla_qr_solve(ctx, &f, &b, &x));
        assert_ok(tla_lstsq(ctx, &a, &b, &fused, &f.info));
        assert_values("the factor", f.a, VALUES(-5 * *s, 0.5));
        assert_same_bits("tau", f.tau, MATRIX(1, 1, 1.6));
        assert_all("x", x, 0.5);
        assert_all("tla_lstsq's x", fused, 0.5);
    }
}

static void dependent_column(tla_context *ctx, tla_type type) {
    const tla_array a = array_of(type, 2, 3, 2, VALUES(1, 3, 2, 6, 2, 6, 1, 0.1, 2, 0.2, 3, 0.3));
    const tla_array b = array_of(type, 2, 3, 1, VALUES(10, 20, 20, 1, 0, 2)), x = new_array(type, 2, 2, 1);
    const tla_array info = new_info(2);
    assert_ok(tla_lstsq(ctx, &a, &b, &x, &info));
    assert_all("info", info, 2);
    assert_all("x", x, 0);
}

// Three spans of QR's sums, and a part of one.
static void line_through_many_points(tla_context *ctx, tla_type type) {
    const tla_array a = new_array(type, 1, 3201, 2), b = new_array(type, 1, a.rows, 1);
    FOR_ENTRIES (b, m, i, j) {
        put(a, m, i, 0, 1);
        put(a, m, i, 1, (double)i / 1024);
        put(b, m, i, j, 5 + (double)i / 512);
    }
    const tla_array x = new_array(type, 1, 2, 1), on_host = new_like(x), info = new_info(1);
    assert_ok(tla_lstsq(ctx, &a, &b, &x, &info));
    assert_close("x", x, MATRIX(2, 1, 5, 2), 16 * epsilon_of(type));
    tla_context *host = open_device("host");
    assert_ok(tla_lstsq(host, &a, &b, &on_host, &info));
    tla_close(host);
    assert_contract(ctx, "x", x, on_host, 2);
}

// The small squares are lost only if they come after the large one, one at a time.
static void order_of_a_gram_sum(tla_context *ctx, tla_type type) {
    const double large = type == TLA_F32 ? 4096 : 0x1p26;
    const double small = type == TLA_F32 ? 1 : sqrt(0.375);
    const tla_array u = MATRIX(3, 1, large, small, small), g = MATRIX(1, 1, NAN);
    assert_ok(tla_block_sum(ctx, &u, &u, &g, NULL));
    assert_all("G", g, large * large);
}

static void check_launches(tla_context *ctx, tla_type type, const launch *launches, size_t count) {
    const struct {
        test_case test;
        int64_t n;
    } rows[] = {{TEST(subnormal_pivot), 2},
                {TEST(singular_determinant), 3},
                {TEST(nan_keeps_pivots_in_range), 5},
                {TEST(cyclic_permutation), 3},
                {TEST(determinant_below_the_range), 64},
                {TEST(determinant_overflows_on_the_way), 4},
                {TEST(one_bad_matrix_in_a_batch), 2},
                {TEST(failed_cholesky), 2},
                {TEST(block_of_a_larger_array), 3},
                {TEST(small_triangle), 3},
                {TEST(gradient_in_the_unread_triangle), 2},
                {TEST(gradient_of_polar_at_equal_values), 2},
                {TEST(gradient_with_a_residual), 1},
                {TEST(empty_problems), 2},
                {TEST(eigensolver_on_bad_input), 3},
                {TEST(eigensolver_at_extreme_scales), 2},
                {TEST(reflector_at_extreme_scales), 1},
                {TEST(dependent_column), 2},
                {TEST(line_through_many_points), 2},
                {TEST(order_of_a_gram_sum), 1}};
    for (const launch *how = launches; how < launches + count; how++)
        FOR_EACH (row, rows) {
            if (!use_launch(ctx, *how, row->n)) continue;
            trying("%s with %s", row->test.name, how->name);
            row->test.run(ctx, type);
            release_arrays();
        }
}

static void in_every_shape(tla_context *ctx, tla_type type) {
    const launch launches[] = {tuned_launch, team_launch, lane_launch, shared_launch};
    check_launches(ctx, type, launches, COUNT(launches));
}

// PoCL would compile these for minutes, so the simulator runs them.
static void in_a_cooperative_team(tla_context *ctx, tla_type type) {
    if (device_of(ctx).kind != TLA_DEVICE_GPU) skip();
    check_launches(ctx, type, &(launch){"a team of 32", TLA_LAUNCH_TEAM, 32}, 1);
}

static void batch_above_65535(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, lane_launch};
    const tla_array a = new_array(type, 70001, 2, 2), b = new_array(type, a.batch, 2, 1);
    const tla_array expected = new_array(TLA_F64, a.batch, 2, 1);
    assign(a, MATRIX(2, 2, 2, 1, 1, 1));
    FOR_ENTRIES (b, k, i, j) {
        put(b, k, i, j, (double)((2 - i) * k + 1));
        put(expected, k, i, j, i == 0 ? (double)k : 1);
    }
    FOR_EACH (how, launches)
        if (use_launch(ctx, *how, 2)) check_solve(ctx, a, b, expected.data);
}

static void cholesky_in_place(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, shared_launch, {"a team of 64", TLA_LAUNCH_TEAM, 64}};
    FOR_EACH (how, launches)
        if (use_launch(ctx, *how, 96)) check_cholesky_in_place(ctx, type);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(in_every_shape), TEST(in_a_cooperative_team), TEST(batch_above_65535),
                               TEST(cholesky_in_place)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
