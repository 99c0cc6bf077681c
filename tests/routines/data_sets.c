// Real problems: the Harwell-Boeing and SuiteSparse matrices, and NIST's certified regressions.
#include <lapacke.h>

#include "oracle.h"

static tla_array load(tla_context *ctx, const char *name, tla_type type) {
    release_arrays();
    const tla_array a = converted(read_matrix_market(name), type);
    use_launch(ctx, tuned_launch, a.cols);
    trying("%s", name);
    return a;
}

static void check_driver(tla_context *ctx, driver *solve, tla_array a) {
    const tla_array x = random_array(type_of(a), 1, a.cols, 2), b = converted(times(a, x), type_of(a));
    const tla_array info = new_info(1);
    fill(x, NAN);
    assert_ok(solve(ctx, &a, &b, &x, &info));
    assert_all("info", info, 0);
    assert_solves("AX - B", a, x, b);
}

static void square_matrices(tla_context *ctx, tla_type type) {
    const char *names[] = {"bcsstk03", "lund_a",   "494_bus",  "gr_30_30", "1138_bus", "jagmesh7", "plskz362",
                           "pores_1",  "west0067", "fs_183_1", "impcol_a", "west0479", "olm1000",  "orsirr_1"};
    FOR_EACH (name, names) check_driver(ctx, tla_solve, load(ctx, *name, type));
}

static void singular_matrix(tla_context *ctx, tla_type type) {
    const tla_array a = load(ctx, "gent113", type);
    const tla_lu_factor f = new_lu_factor(type, 1, a.rows);
    assert_ok(tla_lu(ctx, &f, &a));
    assert_lu_factors(f, a);
    int negligible = 0;
    for (int64_t j = 0; j < a.rows; j++) negligible += fabs(get(f.a, 0, j, j)) < (double)a.rows * epsilon_of(type);
    assert_true(negligible >= 113 - 107);
}

static void positive_definite_matrices(tla_context *ctx, tla_type type) {
    const char *names[] = {"bcsstk03", "lund_a", "494_bus", "gr_30_30", "1138_bus"};
    FOR_EACH (name, names) check_driver(ctx, tla_solve_spd, load(ctx, *name, type));
}

static void check_eigh(tla_context *ctx, tla_array a, tla_eigh_method method) {
    const tla_array w = new_array(real_type(a.type), 1, a.rows, 1), v = new_like(a), info = new_info(1);
    assert_ok(tla_eigh(ctx, &a, &w, &v, &info, method));
    assert_int_equal((int)get(info, 0, 0, 0) & ~TLA_EIGH_CLOSE, 0);
    assert_eigenpairs(a, w, v);
}

static void symmetric_matrices(tla_context *ctx, tla_type type) {
    const char *names[] = {"bcsstk03", "lund_a", "494_bus", "gr_30_30", "1138_bus", "jagmesh7"};
    FOR_EACH (name, names) {
        const tla_array a = load(ctx, *name, type);
        check_eigh(ctx, a, TLA_EIGH_TRIDIAGONAL);
        if (a.rows < 200) check_eigh(ctx, a, TLA_EIGH_JACOBI);
    }
}

// Those beyond float's range are brought into it.
static tla_array load_stc(tla_context *ctx, const char *name, tla_type type) {
    release_arrays();
    const tla_array a = read_stc(name);
    use_launch(ctx, team_launch, a.cols);
    trying("%s", name);
    return converted(scaled(a, one_norm(a) < largest_of(type) ? 1 : ldexp(1, -ilogb(one_norm(a)))), type);
}

static void hard_tridiagonals(tla_context *ctx, tla_type type) {
    const char *names[] = {"Fann06",   "Julien_30", "Moler_200",      "T_Godunov_169",
                           "T_bug056", "T_bug414",  "T_bug999_stemr", "Z_297"};
    FOR_EACH (name, names) {
        const tla_array a = load_stc(ctx, *name, type);
        check_eigh(ctx, a, TLA_EIGH_TRIDIAGONAL);
        if (a.rows <= 300) check_eigh(ctx, a, TLA_EIGH_JACOBI);
    }
}

static void check_svd(tla_context *ctx, tla_array a, tla_svd_method method) {
    const tla_array s = new_array(real_type(a.type), 1, a.cols, 1), u = new_like(a),
                    v = new_array(type_of(a), 1, a.cols, a.cols), info = new_info(1);
    assert_ok(tla_svd(ctx, &a, &s, &u, &v, &info, method));
    assert_all("info", info, 0);
    assert_triplets(a, s, u, v);
}

static void hard_bidiagonals(tla_context *ctx, tla_type type) {
    const char *names[] = {"B_03",          "B_05_2",        "B_05_d3eq0",    "B_05_d5eq0",     "B_05_eye",
                           "B_11_splits_a", "B_11_splits_b", "B_12_splits_a", "B_16",           "B_16_smallsv",
                           "B_20_graded",   "B_40_graded",   "B_Kimura_429",  "B_bug316_gesdd", "B_bug414",
                           "B_gg_30_1D-5",  "B_glued_09b",   "B_glued_09c",   "B_glued_09d"};
    FOR_EACH (name, names) {
        const tla_array a = load_stc(ctx, *name, type);
        check_svd(ctx, a, TLA_SVD_BIDIAGONAL);
        check_svd(ctx, a, TLA_SVD_JACOBI);
    }
}

static void singular_values_and_rank(tla_context *ctx, tla_type type) {
    const char *names[] = {"west0479", "fs_183_1", "plskz362", "illc1033", "gent113"};
    FOR_EACH (name, names) check_svd(ctx, load(ctx, *name, type), TLA_SVD_AUTO);
    const tla_array a = load(ctx, "gent113", type), x = random_array(type, 1, a.cols, 1),
                    b = converted(times(a, x), type);
    const tla_array rank = new_info(1), info = new_info(1);
    assert_ok(tla_lstsq_min_norm(ctx, &a, &b, -1, &x, &rank, &info));
    assert_all("the rank", rank, 107);
    assert_solves("AX - B", a, x, b);
}

static void assert_estimate(const char *what, tla_array rcond, double truth) {
    assert_below(what, get(rcond, 0, 0, 0) / truth, 10);
    assert_below(what, truth / get(rcond, 0, 0, 0), 1.1);
}

static void condition_estimates(tla_context *ctx, tla_type type) {
    enum { DEFINITE = 5 };
    const char *names[] = {"bcsstk03", "lund_a",   "494_bus",  "gr_30_30", "1138_bus", "jagmesh7", "plskz362",
                           "pores_1",  "west0067", "fs_183_1", "impcol_a", "west0479", "olm1000",  "orsirr_1"};
    FOR_EACH (name, names) {
        const tla_array a = load(ctx, *name, type), norm = new_array(type, 1, 1, 1), rcond = new_like(norm);
        const double truth = rcond_of(a);
        const tla_lu_factor lu = new_lu_factor(type, 1, a.rows);
        const tla_cholesky_factor cholesky = {lu.a, lu.info};
        const tla_qr_factor qr = {lu.a, new_array(type, 1, a.rows, 1), lu.info};
        assert_ok(tla_norm(ctx, &a, &norm, TLA_NORM_ONE));
        assert_ok(tla_lu(ctx, &lu, &a));
        assert_ok(tla_lu_rcond(ctx, &lu, &norm, &rcond));
        assert_estimate("LU's estimate", rcond, truth);
        assert_ok(tla_qr(ctx, &qr, &a));
        assert_ok(tla_qr_rcond(ctx, &qr, &rcond));
        assert_estimate("QR's estimate", rcond, rcond_of(triangle_of(qr.a, UPPER, 0)));
        if (name >= names + DEFINITE) continue;
        assert_ok(tla_cholesky(ctx, &cholesky, &a));
        assert_ok(tla_cho_rcond(ctx, &cholesky, &norm, &rcond));
        assert_estimate("Cholesky's estimate", rcond, truth);
    }
}

static tla_array load_complex(const char *name, tla_type type) {
    release_arrays();
    trying("%s", name);
    return converted(read_complex_matrix_market(name), type);
}

static void complex_general_matrices(tla_context *ctx, tla_type type) {
    const char *names[] = {"young1c", "w156"};
    FOR_EACH (name, names) {
        const tla_array a = load_complex(*name, type), norm = new_array(real_type(type), 1, 1, 1),
                        rcond = new_like(norm);
        const tla_lu_factor lu = new_lu_factor(type, 1, a.rows);
        check_driver(ctx, tla_solve, a);
        assert_ok(tla_lu(ctx, &lu, &a));
        assert_lu_factors(lu, a);
        if (type == TLA_C64 && a.rows > 200) continue;
        check_svd(ctx, a, a.rows > 200 ? TLA_SVD_BIDIAGONAL : TLA_SVD_JACOBI);
        if (type == TLA_C64) continue;  // in which w156 is nearly singular
        check_driver(ctx, tla_lstsq, a);
        assert_ok(tla_norm(ctx, &a, &norm, TLA_NORM_ONE));
        assert_ok(tla_lu_rcond(ctx, &lu, &norm, &rcond));
        assert_estimate("LU's estimate", rcond, rcond_of(a));
    }
}

static void a_hermitian_matrix(tla_context *ctx, tla_type type) {
    const tla_array a = load_complex("mhd1280b", type);
    check_driver(ctx, tla_solve_spd, a);
    check_driver(ctx, tla_solve_symmetric, a);
    check_eigh(ctx, type == TLA_C128 ? a : block_of(a, 0, 0, 400, 400), TLA_EIGH_TRIDIAGONAL);
    check_eigh(ctx, block_of(a, 0, 0, 100, 100), TLA_EIGH_JACOBI);
}

static void tall_matrices(tla_context *ctx, tla_type type) {
    const struct {
        const char *name, *right_hand_side;
        double condition;
    } problems[] = {{"ash219", NULL, 3.02}, {"illc1033", "illc1033_rhs1", 1.9e4}, {"well1850", "well1850_rhs1", 111}};
    FOR_EACH (p, problems) {
        const tla_array a = load(ctx, p->name, type), x = new_array(type, 1, a.cols, 1), info = new_info(1);
        const tla_array b = p->right_hand_side ? converted(read_matrix_market(p->right_hand_side), type)
                                               : random_array(type, 1, a.rows, 1);
        assert_ok(tla_lstsq(ctx, &a, &b, &x, &info));
        assert_all("info", info, 0);
        const tla_array theirs = converted(b, TLA_F64);
        assert_int_equal(LAPACKE_dgels(LAPACK_ROW_MAJOR, 'N', (int)a.rows, (int)a.cols, 1, converted(a, TLA_F64).data,
                                       (int)a.cols, theirs.data, 1),
                         0);
        assert_close("x, against LAPACK's", x, block_of(theirs, 0, 0, a.cols, 1),
                     LINEAR_THRESHOLD * p->condition * roundoff_of(type));
    }
}

// Ones and the predictors; or the powers of the only predictor, from 0 unless there is just one parameter.
static tla_array design_matrix(nist_set set) {
    const tla_array a = new_array(TLA_F64, 1, set.y.rows, set.estimates.rows);
    FOR_ENTRIES (a, m, i, j) {
        if (j == 0)
            put(a, m, i, j, a.cols == 1 ? get(set.x, m, i, 0) : 1);
        else if (set.x.cols > 1)
            put(a, m, i, j, get(set.x, m, i, j - 1));
        else
            put(a, m, i, j, get(a, m, i, j - 1) * get(set.x, m, i, 0));
    }
    return a;
}

static double residual_variance(tla_array a, tla_array x, tla_array y) {
    long double squares = 0;
    for (int64_t i = 0; i < a.rows; i++) {
        long double residual = get(y, 0, i, 0);
        for (int64_t j = 0; j < a.cols; j++) residual -= (long double)get(a, 0, i, j) * get(x, 0, j, 0);
        squares += residual * residual;
    }
    return (double)(squares / (a.rows - a.cols));
}

static void nist_regressions(tla_context *ctx, tla_type type) {
    // The fewest digits that LAPACK's QR got right, over 200 orders of the rows.
    const struct {
        const char *name;
        double digits;
    } sets[] = {{"Norris", 11.9},  {"Pontius", 11.8}, {"NoInt1", 14.6},  {"NoInt2", 15.0},
                {"Filip", 6.7},    {"Longley", 10.2}, {"Wampler1", 8.9}, {"Wampler2", 12.2},
                {"Wampler3", 9.0}, {"Wampler4", 7.2}, {"Wampler5", 5.2}};
    FOR_EACH (entry, sets) {
        const nist_set set = read_nist(entry->name);
        const tla_array a = design_matrix(set), x = new_like(set.estimates), covariance = identity(type, a.cols);
        const tla_qr_factor f = new_qr_factor(type, 1, a.rows, a.cols);
        use_launch(ctx, tuned_launch, a.cols);
        trying("%s", entry->name);
        assert_ok(tla_qr(ctx, &f, &a));
        assert_ok(tla_qr_solve(ctx, &f, &set.y, &x));
        assert_ok(tla_qr_gram_solve(ctx, &f, &covariance, &covariance));
        const double variance = residual_variance(a, x, set.y), limit = pow(10, 0.5 - entry->digits);
        for (int64_t j = 0; j < a.cols; j++) {
            const double estimate = get(set.estimates, 0, j, 0), deviation = get(set.deviations, 0, j, 0);
            assert_below("an estimate's relative error", fabs(get(x, 0, j, 0) / estimate - 1), limit);
            // An exact fit has deviations of zero.
            assert_below("a deviation's relative error",
                         fabs(sqrt(variance * get(covariance, 0, j, j)) - deviation) /
                             fabs(deviation == 0 ? estimate : deviation),
                         limit);
        }
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(square_matrices),
                               TEST(singular_matrix),
                               TEST(positive_definite_matrices),
                               TEST(symmetric_matrices),
                               TEST(tall_matrices),
                               TEST_IN_DOUBLE(nist_regressions),
                               TEST(hard_tridiagonals),
                               TEST(hard_bidiagonals),
                               TEST(singular_values_and_rank),
                               TEST_IN_DOUBLE(condition_estimates),
                               TEST_IN(IN_COMPLEX | COMPLEX_ON_HOST_ALONE, complex_general_matrices),
                               TEST_IN(IN_COMPLEX | COMPLEX_ON_HOST_ALONE, a_hermitian_matrix)};
    return have_data() ? run_cases(cases, COUNT(cases), argc, argv) : EXIT_SKIPPED;
}
