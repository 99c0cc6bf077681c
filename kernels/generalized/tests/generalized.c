// The generalised symmetric eigenproblem, against LAPACK and exact cases.
#include <lapacke.h>

#include "oracle.h"

static const tla_eigh_method methods[] = {TLA_EIGH_JACOBI, TLA_EIGH_TRIDIAGONAL};

typedef struct {
    tla_array w, v, info;
} eigenpairs;

// Also in place and without vectors, which must agree.
static eigenpairs solve(tla_context *ctx, tla_array a, tla_array b, tla_eigh_method method) {
    const eigenpairs e = {new_array(type_of(a), a.batch, a.rows, 1), new_like(a), new_info(a.batch)};
    const tla_array w = new_like(e.w), in_place = copy_of(a), info = new_info(a.batch);
    assert_ok(tla_eigh_generalized(ctx, &a, &b, &e.w, &e.v, &e.info, method));
    assert_ok(tla_eigh_generalized(ctx, &in_place, &b, &w, &in_place, &info, method));
    assert_same_bits("V in place", in_place, e.v);
    fill(w, 0);
    assert_ok(tla_eigh_generalized(ctx, &a, &b, &w, NULL, &info, method));
    assert_same_bits("w without vectors", w, e.w);
    assert_same_bits("info without vectors", info, e.info);
    return e;
}

// LAPACK's ratio for sygv, its eigenvalues, and the vectors' scale and signs.
static void check_pairs(tla_array a, tla_array b, tla_array w, tla_array v) {
    const int n = (int)a.rows;
    const double unit = n * epsilon_of(type_of(a));
    const tla_array scaled_v = converted(v, TLA_F64), theirs = new_array(TLA_F64, 1, n, 1);
    FOR_ENTRIES (v, m, i, j) put(scaled_v, m, i, j, get(v, m, i, j) * get(w, m, j, 0));
    const double error = one_norm(minus(times(a, v), times(b, scaled_v)));
    if (error != 0) assert_below("AV - BVW", error / one_norm(a) / one_norm(v) / unit, EIGEN_THRESHOLD);
    assert_ratio("V'BV - I", times(tla_transposed(v), times(b, v)), identity(TLA_F64, n), unit, EIGEN_THRESHOLD);
    assert_int_equal(LAPACKE_dsygv(LAPACK_ROW_MAJOR, 1, 'N', 'L', n, address_of(converted(a, TLA_F64), 0, 0, 0), n,
                                   address_of(converted(b, TLA_F64), 0, 0, 0), n, address_of(theirs, 0, 0, 0)),
                     0);
    assert_close("w", w, theirs, EIGEN_THRESHOLD * unit);
    for (int j = 0; j < n; j++) {
        double leading = 0;
        for (int i = 0; i < n; i++) leading = fabs(get(v, 0, i, j)) > fabs(leading) ? get(v, 0, i, j) : leading;
        assert_true(leading > 0);
    }
}

static void lapack_types(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 2, 3, 5, 20, 37};
    FOR_EACH (n, sizes)
        FOR_EACH (method, methods) {
            release_arrays();
            use_launch(ctx, team_launch, *n);
            const tla_array a = syev_types(type, *n),
                            b = latms(type, *n, *n, (latms_recipe){'P', GEOMETRIC, 10, 1, *n, *n});
            const eigenpairs e = solve(ctx, a, b, *method);
            for (int64_t m = 0; m < a.batch; m++) {
                assert_int_equal((int)get(e.info, m, 0, 0) & ~TLA_EIGH_CLOSE, 0);
                check_pairs(matrices_of(a, m, 1), b, matrices_of(e.w, m, 1), matrices_of(e.v, m, 1));
            }
        }
}

static void check_exact_cases(tla_context *ctx, tla_type type, tla_eigh_method method) {
    const tla_array a = MATRIX(2, 2, 4, 2, 2, 4), b = MATRIX(2, 2, 4, 2, 2, 2);
    eigenpairs e = solve(ctx, a, b, method);
    assert_values("w", e.w, VALUES(1, 3));
    assert_values("V", e.v, VALUES(0.5, -0.5, 0, 1));
    assert_all("info", e.info, 0);
    e = solve(ctx, MATRIX(2, 2, 4, 1026, -1022, 4), MATRIX(2, 2, 4, 3, 1, 2), method);
    assert_values("w of the symmetric parts", e.w, VALUES(1, 3));
    assert_all("info of equal values", solve(ctx, b, b, method).info, TLA_EIGH_CLOSE);
    assert_all("info of a NaN in A", solve(ctx, MATRIX(2, 2, 4, NAN, 2, 4), b, method).info, TLA_EIGH_NOT_CONVERGED);

    const double last_entries[] = {1, -1, NAN, INFINITY};
    FOR_EACH (last, last_entries) {
        e = solve(ctx, *last == 1 ? zeros(type, 1, 2, 2) : a, MATRIX(2, 2, 4, 2, 2, *last), method);
        assert_all("info", e.info, TLA_EIGH_NOT_DEFINITE);
        assert_all("w", e.w, NAN);
        assert_all("V", e.v, NAN);
    }
}

static void exact_cases(tla_context *ctx, tla_type type) {
    const launch launches[] = {team_launch, lane_launch, shared_launch};
    FOR_EACH (how, launches)
        FOR_EACH (method, methods)
            if (use_launch(ctx, *how, 2)) check_exact_cases(ctx, type, *method);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST(lapack_types), TEST(exact_cases)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
