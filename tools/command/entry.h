// Arithmetic on entries of any type. A real entry has an imaginary part of zero, for which these do little work.
#ifndef TEAMLA_COMMAND_ENTRY_H
#define TEAMLA_COMMAND_ENTRY_H

#include <math.h>

#include "dense.h"

// Within a factor of sqrt(2) of the modulus, but exact and never out of range. It is finite only if both parts are.
static inline double larger_part(double complex z) {
    const double re = fabs(creal(z)), im = fabs(cimag(z));
    return re != re || re > im ? re : im;
}

static inline double size_at(const tla_array *a, int64_t m, int64_t row, int64_t col) {
    return larger_part(dense_get_complex(a, m, row, col));
}

static inline double complex times_power_of_two(double complex z, int exponent) {
    return CMPLX(ldexp(creal(z), exponent), cimag(z) == 0 ? cimag(z) : ldexp(cimag(z), exponent));
}

// Long double has the range for the squares.
static inline long double absolute(long double complex z) {
    return cimagl(z) == 0 ? fabsl(creall(z)) : sqrtl(creall(z) * creall(z) + cimagl(z) * cimagl(z));
}

// |re| + |im|, which LAPACK takes for bounds on single entries.
static inline long double sum_of_parts(long double complex z) { return fabsl(creall(z)) + fabsl(cimagl(z)); }

static inline long double complex product(double complex a, long double complex x) {
    const long double complex by_real = (long double)creal(a) * x;
    return cimag(a) == 0 ? by_real : by_real + (long double)cimag(a) * CMPLXL(-cimagl(x), creall(x));
}

#endif
