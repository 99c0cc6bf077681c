// Test matrices, from the seeded generator.
#include <lapacke.h>

#include "support.h"

static uint64_t state;

void seed_random(uint64_t seed) { state = seed; }
uint64_t random_bits(void) { return next_bits(&state); }
int64_t random_below(int64_t limit) { return (int64_t)(random_bits() % (uint64_t)limit); }
double random_uniform(void) { return (double)(random_bits() >> 11) * 0x1p-52 - 1; }

double complex random_number(tla_type type) {
    const double re = random_uniform();
    return CMPLX(re, is_complex(type) ? random_uniform() : 0);
}

tla_array random_array(tla_type type, int64_t batch, int64_t rows, int64_t cols) {
    const tla_array a = new_array(type, batch, rows, cols);
    FOR_ENTRIES (a, m, i, j) put_complex(a, m, i, j, random_number(type));
    return a;
}

tla_array random_spd(tla_type type, int64_t batch, int64_t n) {
    const tla_array a = random_array(type, batch, n, n);
    make_symmetric(&a, (double)(parts_of(type) * n) + 1);
    return a;
}

tla_array identity(tla_type type, int64_t n) {
    const tla_array a = new_array(type, 1, n, n);
    FOR_ENTRIES (a, m, i, j) put(a, m, i, j, i == j);
    return a;
}

tla_array triangle_of(tla_array a, triangle kept, double outside) {
    const tla_array copy = copy_of(a);
    FOR_ENTRIES (copy, m, i, j)
        if (kept == LOWER ? j > i : j < i) put(copy, m, i, j, outside);
    return copy;
}

tla_array latms(tla_type type, int64_t rows, int64_t cols, latms_recipe recipe) {
    tla_array a = new_array(is_complex(type) ? TLA_C128 : TLA_F64, 1, rows, cols);
    a.row_stride = 1;
    a.col_stride = rows;
    const tla_array values = new_array(TLA_F64, 1, rows + cols, 1), work = new_array(type_of(a), 1, rows + cols, 3);
    int seed[4];
    for (size_t i = 0; i < COUNT(seed); i++) seed[i] = (int)random_below(4096) | 1;
#define LATMS(routine, symmetry)                                                                           \
    routine(LAPACK_COL_MAJOR, (int)rows, (int)cols, 'S', seed, symmetry, values.data, (int)recipe.spacing, \
            recipe.condition, recipe.norm, (int)recipe.below, (int)recipe.above, 'N', a.data, (int)rows, work.data)
    const lapack_int status = is_complex(type)
                                  ? LATMS(LAPACKE_zlatms_work, recipe.symmetry == 'S' ? 'H' : recipe.symmetry)
                                  : LATMS(LAPACKE_dlatms_work, recipe.symmetry);
    assert_int_equal(status, 0);
    return converted(a, type);
}
