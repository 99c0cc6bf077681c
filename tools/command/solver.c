#include "solver.h"

#include <math.h>
#include <stdlib.h>

#include "console.h"
#include "entry.h"

static tla_cholesky_factor cholesky_of(const solver *s) { return (tla_cholesky_factor){s->lu.a, s->lu.info}; }

// Whether refinement fails depends on B, so this info must not replace that of the user's B.
static void refine_again(const solver *s, const tla_array *b, const tla_array *x) {
    const tla_array info = dense_zeros(TLA_I32, s->a.batch, 1, 1);
    require(tla_solve_refined(s->ctx, &s->a, b, x, NULL, NULL, &info));
    free(info.data);
}

void solve_with(const solver *s, const tla_array *b, const tla_array *x) {
    const tla_cholesky_factor cholesky = cholesky_of(s);
    switch (s->method) {
    case BY_LU: require(b ? tla_lu_solve(s->ctx, &s->lu, b, x) : tla_lu_inverse(s->ctx, &s->lu, x)); break;
    case BY_TRANSPOSED_LU: require(tla_lu_solve_t(s->ctx, &s->lu, b, x)); break;
    case BY_CHOLESKY: require(tla_cho_solve(s->ctx, &cholesky, b, x)); break;
    case BY_LDL: require(tla_ldl_solve(s->ctx, &(tla_ldl_factor){s->lu.a, s->lu.piv, s->lu.info}, b, x)); break;
    case BY_REFINEMENT: refine_again(s, b, x); break;
    }
}

void estimate_rcond(const solver *s, const tla_array *rcond) {
    const tla_cholesky_factor cholesky = cholesky_of(s);
    const tla_array norm = dense_zeros(type_of(*rcond), s->a.batch, 1, 1);
    require(tla_norm(s->ctx, &s->a, &norm, TLA_NORM_ONE));
    require(s->method == BY_CHOLESKY ? tla_cho_rcond(s->ctx, &cholesky, &norm, rcond)
                                     : tla_lu_rcond(s->ctx, &s->lu, &norm, rcond));
    free(norm.data);
}

bool has_grown(const solver *s, int64_t m) {
    if (s->method != BY_LU && s->method != BY_TRANSPOSED_LU) return false;
    double before = 0, after = 0;
    for (int64_t row = 0; row < s->a.rows; row++)
        for (int64_t col = 0; col < s->a.cols; col++) {
            before = fmax(before, size_at(&s->a, m, row, col));
            if (col >= row) after = fmax(after, size_at(&s->lu.a, m, row, col));
        }
    return after > (double)s->a.rows * before;
}

int64_t column_at(const solver *s, int64_t m, int64_t place) {
    for (int64_t j = place; j >= 0 && s->method == BY_LDL; j--) {
        const int64_t other = (int64_t)dense_get(&s->lu.piv, m, j, 0);
        place = place == j ? other : place == other ? j : place;
    }
    return place;
}
