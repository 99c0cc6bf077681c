// Functions of Hermitian matrices, and their gradient.
#include "oracle.h"

static const int64_t sizes[] = {1, 3, 9, 19};

static void assert_hermitian(const char *what, tla_array a) {
    assert_complex_values(what, adjoint_of(a), converted(a, TLA_C128).data);
}

static tla_array with_unreadable_diagonal(tla_array a) {
    const tla_array spoilt = copy_of(a);
    FOR_ENTRIES (a, m, i, j)
        if (i == j) put_complex(spoilt, m, i, i, CMPLX(get(a, m, i, i), NAN));
    return spoilt;
}

// The exponential of Pauli's Y.
static void known_case(tla_context *ctx, tla_type type) {
    const tla_array a = COMPLEX_MATRIX(2, 2, 0, -I, I, 0), f = new_like(a), info = new_info(1);
    assert_ok(tla_symmetric_function(ctx, &a, TLA_EXP, 0, &f, &info));
    assert_close("F", f, COMPLEX_MATRIX(2, 2, cosh(1), -I * sinh(1), I * sinh(1), cosh(1)), 8 * epsilon_of(type));
}

static void the_root_is_hermitian(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        const tla_array a = random_spd(type, 9, *n), f = with_unreadable_diagonal(a), info = new_info(a.batch);
        assert_ok(tla_symmetric_function(ctx, &f, TLA_SQRT, 0, &f, &info));
        assert_all("info", info, 0);
        assert_hermitian("F", f);
        assert_close("FF", times(f, f), a, 50 * (double)*n * epsilon_of(type));
    }
}

// That of AA is SA + AS, where S is dF's Hermitian part.
static void gradient_of_the_square(tla_context *ctx, tla_type type) {
    FOR_EACH (n, sizes) {
        const tla_array a = symmetric_part_of(random_array(type, 9, *n, *n)), da = zeros(type, 9, *n, *n);
        const tla_array g = random_array(type, 9, *n, *n), s = symmetric_part_of(g), df = with_unreadable_diagonal(g);
        assert_ok(tla_symmetric_function_backward(ctx, &a, TLA_POWER, 2, &df, &da));
        assert_hermitian("dA", da);
        assert_close("dA", da, minus(times(s, a), scaled(times(a, s), -1)), 50 * (double)*n * epsilon_of(type));
    }
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_COMPLEX(known_case), TEST_IN_COMPLEX(the_root_is_hermitian),
                               TEST_IN_COMPLEX(gradient_of_the_square)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
