// The generalised Hermitian eigenproblem, against LAPACK.
#include <lapacke.h>

#include "oracle.h"

static const tla_eigh_method methods[] = {TLA_EIGH_JACOBI, TLA_EIGH_TRIDIAGONAL};

// Makes each column's largest component real and positive.
static void orient(tla_array v) {
    for (int64_t j = 0; j < v.cols; j++) {
        double complex leading = 0;
        for (int64_t i = 0; i < v.rows; i++)
            if (cabs(get_complex(v, 0, i, j)) > cabs(leading)) leading = get_complex(v, 0, i, j);
        for (int64_t i = 0; i < v.rows; i++) put_complex(v, 0, i, j, get_complex(v, 0, i, j) * cabs(leading) / leading);
    }
}

// Neither diagonal's imaginary part is read.
static void agrees_with_hegv(tla_context *ctx, tla_type type) {
    const int sizes[] = {1, 4, 19};
    FOR_EACH (n, sizes) {
        const tla_array a = symmetric_part_of(random_array(type, 1, *n, *n)), b = random_spd(type, 1, *n);
        const tla_array their_v = converted(a, TLA_C128), their_w = new_array(TLA_F64, 1, *n, 1);
        assert_int_equal(LAPACKE_zhegv(LAPACK_ROW_MAJOR, 1, 'V', 'L', *n, their_v.data, *n, converted(b, TLA_C128).data,
                                       *n, their_w.data),
                         0);
        orient(their_v);
        for (int i = 0; i < *n; i++) {
            put_complex(a, 0, i, i, CMPLX(get(a, 0, i, i), NAN));
            put_complex(b, 0, i, i, CMPLX(get(b, 0, i, i), NAN));
        }
        FOR_EACH (method, methods) {
            trying("n = %d by method %d", *n, (int)*method);
            const tla_array w = new_array(real_type(type), 1, *n, 1), v = new_like(a), info = new_info(1);
            assert_ok(tla_eigh_generalized(ctx, &a, &b, &w, &v, &info, *method));
            assert_all("info", info, 0);
            assert_close("w", w, their_w, 50 * *n * epsilon_of(type));
            assert_close("V", v, their_v, 50 * *n * epsilon_of(type));
        }
    }
}

// B's real part is definite.
static void an_indefinite_b_is_reported(tla_context *ctx, tla_type type) {
    const tla_array a = identity(type, 2), b = COMPLEX_MATRIX(2, 2, 1, 2 * I, -2 * I, 1);
    FOR_EACH (method, methods) {
        const tla_array w = new_array(real_type(type), 1, 2, 1), v = new_like(a), info = new_info(1);
        assert_ok(tla_eigh_generalized(ctx, &a, &b, &w, &v, &info, *method));
        assert_all("info", info, TLA_EIGH_NOT_DEFINITE);
        FOR_ENTRIES (v, m, i, j) assert_true(isnan(get(v, m, i, j)) && isnan(get(w, m, j, 0)));
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(agrees_with_hegv), TEST_IN_COMPLEX(an_indefinite_b_is_reported)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
