// What holds for complex matrices in every routine: the check's residuals, the real results for real entries, and
// LAPACK's ratios on its complex matrix types.
#include "comparisons.h"

// Sizes with kernels of their own, then remainders of a vector, a panel and a block.
static const check_size sizes[] = {{1, 1, 1, 3},   {2, 3, 2, 9},    {3, 3, 1, 9},   {4, 4, 4, 9},   {5, 11, 2, 9},
                                   {13, 13, 1, 3}, {19, 67, 21, 2}, {37, 41, 3, 1}, {67, 131, 9, 1}};

static bool is_sound(tla_context *ctx, routine r, const check_problem *posed) {
    const trial t = new_trial(routine_at(r), posed);
    assert_ok(run_trial(ctx, &t));
    const double ratio = residual_ratio(&t);
    const bool failed = reports_failure(&t), sound = ratio < LINEAR_THRESHOLD && !failed;
    if (!sound)
        print_error("%s, %d x %d, k = %d, %s-conditioned: the ratio is %g%s\n", t.routine->name, posed->size.rows,
                    posed->size.n, posed->size.k, posed->ill_conditioned ? "ill" : "well", ratio,
                    failed ? ", and info reports a failure" : "");
    free_trial(&t);
    return sound;
}

static void residuals(tla_context *ctx, tla_type type) {
    tla_context *host = open_device("host");
    assert_ok(tla_set_launch_shape(ctx, TLA_LAUNCH_TEAM));
    int failures = 0;
    FOR_EACH (size, sizes)
        for (int ill = 0; ill <= (size->n < 40) && (size->n < 40 || !SANITIZED); ill++) {
            const check_problem posed = pose_problem(host, type, *size, ill);
            FOR_ROUTINES (r)
                if (is_chosen(r) && is_swept_at(routine_at(r), size->n)) failures += !is_sound(ctx, r, &posed);
            free_problem(&posed);
        }
    tla_close(host);
    assert_int_equal(failures, 0);
}

static void compare_with_real(tla_context *ctx, problem real, tla_type type, int n) {
    problem p = real;
    FOR_OPERANDS (p, i) p.at[i] = converted(real.at[i], element_type(parameter_of(&p, i)->element, type));
    assert_ok(run(ctx, &real));
    assert_ok(run(ctx, &p));
    FOR_OPERANDS (p, i)
        if (has_role(&p, i, OUT) && !has_role(&p, i, NOISE))
            assert_close(parameter_of(&p, i)->name, p.at[i], real.at[i],
                         has_role(&p, i, INTEGRAL) ? 0 : 50 * n * epsilon_of(type));
}

static void real_entries_give_the_real_result(tla_context *ctx, tla_type type) {
    tla_context *host = open_device("host");
    FOR_EACH (size, sizes) {
        if (size->n > 40) continue;
        const check_problem posed = pose_problem(host, real_type(type), *size, false);
        FOR_ROUTINES (r) {
            if (!is_chosen(r) || !is_swept_at(routine_at(r), size->n)) continue;
            trying("%s, %d x %d", routine_at(r)->name, size->rows, size->n);
            const problem real = posed_problem(r, &posed);
            // The real call asks for a rotation, which a negative determinant would make another result.
            if (r == routine_named("polar"))
                assign(real.at[index_named(&real, "a")], *problem_input(&posed, "definite"));
            compare_with_real(ctx, real, type, size->n);
            release_arrays();
        }
        free_problem(&posed);
    }
    tla_close(host);
}

// LAPACK's matrix types

static void in_each_size(tla_context *ctx, tla_type type, void check(tla_context *, tla_type, int64_t n)) {
    const int64_t sides[] = {1, 2, 3, 5, 10, 20, SANITIZED ? 35 : 70};
    const launch launches[] = {team_launch, lane_launch};
    FOR_EACH (n, sides)
        FOR_EACH (how, launches) {
            if (use_launch(ctx, *how, *n)) check(ctx, type, *n);
            release_arrays();
        }
}

static void check_solver(tla_context *ctx, driver *solve, tla_array a, tla_array expected_info) {
    const tla_array truth = random_array(type_of(a), a.batch, a.cols, 2), b = converted(times(a, truth), type_of(a));
    const tla_array x = new_like(truth), info = new_info(a.batch);
    assert_ok(solve(ctx, &a, &b, &x, &info));
    for (int64_t m = 0; m < a.batch; m++) assert_int_equal(get(info, m, 0, 0) != 0, get(expected_info, m, 0, 0) != 0);
    assert_solutions_or_zeros(a, x, b, truth, info);
}

static void check_lu(tla_context *ctx, tla_type type, int64_t n) {
    const typed_batch given = getrf_types(type, n);
    const tla_lu_factor f = new_lu_factor(type, given.a.batch, n);
    assert_ok(tla_lu(ctx, &f, &given.a));
    assert_same_bits("info", f.info, given.info);
    assert_lu_factors(f, given.a);
    check_solver(ctx, tla_solve, given.a, given.info);
}

static void check_cholesky(tla_context *ctx, tla_type type, int64_t n) {
    const typed_batch given = potrf_types(type, n);
    const tla_cholesky_factor f = new_cholesky_factor(type, given.a.batch, n);
    assert_ok(tla_cholesky(ctx, &f, &given.a));
    assert_same_bits("info", f.info, given.info);
    for (int64_t m = 0; m < f.l.batch; m++)
        if (get(f.info, m, 0, 0) == 0) assert_cholesky_factors(matrices_of(f.l, m, 1), matrices_of(given.a, m, 1));
    check_solver(ctx, tla_solve_spd, given.a, given.info);
}

static void check_ldl(tla_context *ctx, tla_type type, int64_t n) {
    const typed_batch given = sytrf_types(type, n);
    check_solver(ctx, tla_solve_symmetric, given.a, given.info);
}

static void check_triangles(tla_context *ctx, tla_type type, int64_t n) {
    const tla_array l = lower_triangular_types(type, n), sound = zeros(TLA_I32, l.batch, 1, 1);
    check_solver(ctx, tla_lower_solve, l, sound);
    check_solver(ctx, tla_upper_solve, adjoint_of(l), sound);
}

static void check_qr(tla_context *ctx, tla_type type, int64_t n) {
    const int64_t m = n + n / 2;
    const tla_array a = geqrf_types(type, m, n), q = new_like(a);
    const tla_qr_factor f = new_qr_factor(type, a.batch, m, n);
    assert_ok(tla_qr(ctx, &f, &a));
    fill(f.info, 0);  // a column that is nearly dependent is reported
    assert_ok(tla_qr_q(ctx, &f, &q));
    assert_orthonormal("Q'Q - I", q);
    assert_ratio("QR - A", times(q, triangle_of(block_of(f.a, 0, 0, n, n), UPPER, 0)), a, (double)m * roundoff_of(type),
                 LINEAR_THRESHOLD);
}

static void check_eigh(tla_context *ctx, tla_type type, int64_t n) {
    const tla_array a = syev_types(type, n), w = new_array(real_type(type), a.batch, n, 1), v = new_like(a),
                    info = new_info(a.batch);
    for (tla_eigh_method method = TLA_EIGH_JACOBI; method <= TLA_EIGH_TRIDIAGONAL; method++) {
        if (method == TLA_EIGH_JACOBI && n > 20) continue;
        assert_ok(tla_eigh(ctx, &a, &w, &v, &info, method));
        for (int64_t m = 0; m < a.batch; m++) assert_int_equal((int)get(info, m, 0, 0) & ~TLA_EIGH_CLOSE, 0);
        assert_eigenpairs(a, w, v);
    }
}

static void check_svd(tla_context *ctx, tla_type type, int64_t n) {
    const int64_t shapes[][2] = {{n, n}, {2 * n + 1, n}, {n, n + 3}};
    FOR_EACH (shape, shapes) {
        const tla_array a = gesdd_types(type, (*shape)[0], (*shape)[1]), s = new_array(real_type(type), a.batch, n, 1);
        const tla_array u = new_array(type, a.batch, a.rows, n), v = new_array(type, a.batch, a.cols, n),
                        info = new_info(a.batch);
        for (tla_svd_method method = n > 20 ? TLA_SVD_BIDIAGONAL : TLA_SVD_JACOBI; method <= TLA_SVD_BIDIAGONAL;
             method++) {
            assert_ok(tla_svd(ctx, &a, &s, &u, &v, &info, method));
            assert_all("info", info, 0);
            assert_triplets(a, s, u, v);
        }
    }
}

static void getrf_ratios(tla_context *ctx, tla_type type) { in_each_size(ctx, type, check_lu); }
static void potrf_ratios(tla_context *ctx, tla_type type) { in_each_size(ctx, type, check_cholesky); }
static void hetrf_ratios(tla_context *ctx, tla_type type) { in_each_size(ctx, type, check_ldl); }
static void trtrs_ratios(tla_context *ctx, tla_type type) { in_each_size(ctx, type, check_triangles); }
static void geqrf_ratios(tla_context *ctx, tla_type type) { in_each_size(ctx, type, check_qr); }
static void heev_ratios(tla_context *ctx, tla_type type) { in_each_size(ctx, type, check_eigh); }
static void gesdd_ratios(tla_context *ctx, tla_type type) { in_each_size(ctx, type, check_svd); }

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(residuals),    TEST_IN_COMPLEX(real_entries_give_the_real_result),
                               TEST_IN_COMPLEX(getrf_ratios), TEST_IN_COMPLEX(potrf_ratios),
                               TEST_IN_COMPLEX(hetrf_ratios), TEST_IN_COMPLEX(trtrs_ratios),
                               TEST_IN_COMPLEX(geqrf_ratios), TEST_IN_COMPLEX(heev_ratios),
                               TEST_IN_COMPLEX(gesdd_ratios)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
