// Both eigensolvers on Hermitian matrices, and the terms that complex vectors add to the spectral gradients.
#include <lapacke.h>

#include "oracle.h"

static const tla_eigh_method methods[] = {TLA_EIGH_JACOBI, TLA_EIGH_TRIDIAGONAL};

typedef struct {
    tla_array w, v, info;
} eigensystem;

static tla_array new_reals(tla_array a) { return new_array(real_type(type_of(a)), a.batch, a.cols, 1); }

static eigensystem decompose(tla_context *ctx, tla_array a, tla_eigh_method method) {
    const eigensystem e = {new_reals(a), new_like(a), new_info(a.batch)};
    trying("n = %d by method %d", (int)a.rows, (int)method);
    assert_ok(tla_eigh(ctx, &a, &e.w, &e.v, &e.info, method));
    return e;
}

// The transpose has the same values, but not these vectors.
static void known_case(tla_context *ctx, tla_type type) {
    const tla_array a = COMPLEX_MATRIX(2, 2, 2, 1 - I, 1 + I, 3);
    const tla_array v = scaled(COMPLEX_MATRIX(2, 2, 2, 1 - I, -1 - I, 2), 1 / sqrt(6));
    FOR_EACH (method, methods) {
        const eigensystem e = decompose(ctx, a, *method);
        assert_close("w", e.w, array_of(TLA_F64, 1, 2, 1, VALUES(1, 4)), 4 * epsilon_of(type));
        assert_close("V", e.v, v, 4 * epsilon_of(type));
    }
}

static void only_the_hermitian_part_is_read(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 3, 18};
    FOR_EACH (n, sizes) {
        const tla_array a = random_array(type, 9, *n, *n), part = symmetric_part_of(a);
        FOR_ENTRIES (a, m, i, j)
            if (i == j) put_complex(a, m, i, i, CMPLX(get(a, m, i, i), m % 2 ? NAN : largest_of(type)));
        FOR_EACH (method, methods) {
            const eigensystem expected = decompose(ctx, part, *method), e = decompose(ctx, a, *method);
            assert_same_bits("w", e.w, expected.w);
            assert_same_bits("V", e.v, expected.v);
            assert_same_bits("V of one matrix", decompose(ctx, matrices_of(a, 1, 1), *method).v,
                             matrices_of(e.v, 1, 1));
        }
    }
}

// [H, K; -conj K, conj H], with a skew-symmetric K, has every eigenvalue twice: Kramers' pairs.
static void degenerate_bands_have_orthonormal_vectors(tla_context *ctx, tla_type type) {
    const int64_t halves[] = {2, 4, 17};
    FOR_EACH (half, halves) {
        const tla_array h = symmetric_part_of(random_array(type, 9, *half, *half)),
                        x = random_array(type, 9, *half, *half);
        const tla_array k = converted(minus(x, tla_transposed(x)), type), a = new_array(type, 9, 2 * *half, 2 * *half);
        FOR_ENTRIES (h, m, i, j) {
            put_complex(a, m, i, j, get_complex(h, m, i, j));
            put_complex(a, m, i, j + *half, get_complex(k, m, i, j));
            put_complex(a, m, i + *half, j, -conj(get_complex(k, m, i, j)));
            put_complex(a, m, i + *half, j + *half, conj(get_complex(h, m, i, j)));
        }
        FOR_EACH (method, methods) {
            const eigensystem e = decompose(ctx, a, *method);
            assert_all("info", e.info, TLA_EIGH_CLOSE);
            assert_eigenpairs(a, e.w, e.v);
        }
    }
}

// Beside an entry near overflow, a block stays subnormal however A is scaled. Its phases must still have modulus 1.
static void a_subnormal_block_has_unitary_vectors(tla_context *ctx, tla_type type) {
    const tla_array a = converted(scaled(symmetric_part_of(random_array(type, 1, 4, 4)), least_normal(type)), type);
    FOR_ENTRIES (a, m, i, j)
        if (i == 0 || j == 0) put(a, m, i, j, i == j ? largest_of(type) / 2 : 0);
    FOR_EACH (method, methods) assert_orthonormal("V'V - I", decompose(ctx, a, *method).v);
}

// A = DHD, with H well conditioned and D spanning 15 decimal orders in no order. Its eigenvalues are the squared
// singular values of its Cholesky factor, which LAPACK's one-sided Jacobi finds to high relative accuracy.
static void graded_matrices_keep_their_small_values(tla_context *ctx, tla_type type) {
    const int sizes[] = {5, 19};
    FOR_EACH (size, sizes) {
        const int n = *size;
        const tla_array a = random_spd(type, 1, n);
        FOR_ENTRIES (a, m, i, j) {
            const int depth = (int)(i * 7 % n * 50 / (n - 1) + j * 7 % n * 50 / (n - 1));
            put_complex(a, m, i, j, get_complex(a, m, i, j) * ldexp(1, -depth));
        }
        const tla_array u = converted(triangle_of(a, UPPER, 0), TLA_C128), sigma = new_array(TLA_F64, 1, n, 1);
        double statistics[6];
        double complex no_vectors = 0;
        assert_int_equal(LAPACKE_zpotrf(LAPACK_ROW_MAJOR, 'U', n, u.data, n), 0);
        assert_int_equal(
            LAPACKE_zgesvj(LAPACK_ROW_MAJOR, 'G', 'U', 'N', n, n, u.data, n, sigma.data, 0, &no_vectors, n, statistics),
            0);
        FOR_EACH (method, methods) {
            const eigensystem e = decompose(ctx, a, *method);
            assert_eigenpairs(a, e.w, e.v);
            for (int i = 0; i < n; i++) {
                const double truth = pow(statistics[0] * get(sigma, 0, n - 1 - i, 0), 2);
                assert_below("an eigenvalue's relative error", fabs(get(e.w, 0, i, 0) / truth - 1),
                             8 * n * epsilon_of(type));
            }
        }
    }
}

// With a Hermitian G, the loss <G, V diag(w)^2 V'> is <G, AA>, whose gradient is GA + AG.
static void gradient_of_the_square(tla_context *ctx, tla_type type) {
    const int64_t sizes[] = {1, 4, 35};
    FOR_EACH (n, sizes) {
        const tla_array a = symmetric_part_of(random_array(type, 1, *n, *n)), da = zeros(type, 1, *n, *n);
        const tla_array g = symmetric_part_of(random_array(type, 1, *n, *n));
        const eigensystem e = decompose(ctx, a, TLA_EIGH_AUTO);
        const tla_array gv = times(g, e.v), projected = times(adjoint_of(e.v), gv), dv = new_like(a),
                        dw = new_like(e.w);
        FOR_ENTRIES (dv, m, i, j) put_complex(dv, m, i, j, 2 * pow(get(e.w, m, j, 0), 2) * get_complex(gv, m, i, j));
        FOR_ENTRIES (dw, m, j, col) put(dw, m, j, col, 2 * get(e.w, m, j, 0) * get(projected, m, j, j));
        assert_ok(tla_eigh_backward(ctx, &e.w, &e.v, &dw, &dv, &da));
        assert_close("dA", da, minus(times(g, a), scaled(times(a, g), -1)), 50 * (double)*n * epsilon_of(type));
        assert_complex_values("dA'", adjoint_of(da), converted(da, TLA_C128).data);
    }
}

// Of A = diag(1, s), or of s alone, for a loss whose slopes are `of_u` and `of_v` in the last vectors' phases.
static double complex last_gradient(tla_context *ctx, tla_type type, int64_t n, double s, double of_u, double of_v,
                                    bool invariant) {
    const tla_array u = identity(type, n), values = new_reals(u);
    const tla_array du = zeros(type, 1, n, n), dv = copy_of(du), da = copy_of(du);
    fill(values, 1);
    put(values, 0, n - 1, 0, s);
    put_complex(du, 0, n - 1, n - 1, CMPLX(1, of_u));
    put_complex(dv, 0, n - 1, n - 1, CMPLX(1, of_v));
    assert_ok((invariant ? tla_svd_backward_invariant : tla_svd_backward)(ctx, &values, &u, &u, NULL, &du, &dv, &da));
    return get_complex(da, 0, n - 1, n - 1);
}

// A singular value divides the slope in the phase between its vectors. At zero, that phase is anything.
static void the_phase_of_a_small_singular_value(tla_context *ctx, tla_type type) {
    const launch launches[] = {lane_launch, team_launch};
    const double small = epsilon_of(type) / 4;
    FOR_EACH (how, launches)
        for (int64_t n = 1; n <= 2; n++) {
            assert_true(use_launch(ctx, *how, n));
            assert_true(last_gradient(ctx, type, n, 0.5, 1, -1, false) == 2 * I);
            assert_true(last_gradient(ctx, type, n, small, 1, -1, false) == I / small);
            assert_true(isnan(cimag(last_gradient(ctx, type, n, 0, 1, -1, false))));
            assert_true(last_gradient(ctx, type, n, 0, 1, -1, true) == 0);
            assert_true(last_gradient(ctx, type, n, 0, epsilon_of(type), 0, false) == 0);
        }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(known_case),
                               TEST_IN_COMPLEX(only_the_hermitian_part_is_read),
                               TEST_IN_COMPLEX(degenerate_bands_have_orthonormal_vectors),
                               TEST_IN_COMPLEX(a_subnormal_block_has_unitary_vectors),
                               TEST_IN_COMPLEX(graded_matrices_keep_their_small_values),
                               TEST_IN_COMPLEX(gradient_of_the_square),
                               TEST_IN_COMPLEX(the_phase_of_a_small_singular_value)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
