// The order of operations that the numerical contract promises, without blocks or vectors.
// A float quotient or root that is rounded through double is still correctly rounded; a multiply-add is not.
#include "oracle.h"

static void add_term(tla_array c, int64_t m, int64_t i, int64_t j, double x, double y) {
    const double sum = get(c, m, i, j);
    put(c, m, i, j, c.type == TLA_F32 ? fmaf((float)x, (float)y, (float)sum) : fma(x, y, sum));
}

static void divide(tla_array a, int64_t m, int64_t i, int64_t j, double divisor) {
    put(a, m, i, j, get(a, m, i, j) / divisor);
}

static int64_t pivot_row(tla_array a, int64_t m, int64_t k) {
    int64_t best = k;
    for (int64_t i = k + 1; i < a.rows && !isnan(get(a, m, best, k)); i++)
        if (!(fabs(get(a, m, i, k)) <= fabs(get(a, m, best, k)))) best = i;
    return best;
}

static void eliminate(tla_lu_factor f, int64_t m, int64_t k) {
    const int64_t n = f.a.rows, p = pivot_row(f.a, m, k);
    put(f.piv, m, k, 0, (double)p);
    for (int64_t j = 0; j < n; j++) {
        const double kept = get(f.a, m, k, j);
        put(f.a, m, k, j, get(f.a, m, p, j));
        put(f.a, m, p, j, kept);
    }
    const double pivot = get(f.a, m, k, k);
    if ((pivot == 0 || !isfinite(pivot)) && get(f.info, m, 0, 0) == 0) put(f.info, m, 0, 0, (double)k + 1);
    for (int64_t i = k + 1; i < n; i++) {
        if (pivot != 0) divide(f.a, m, i, k, pivot);
        for (int64_t j = k + 1; j < n; j++) add_term(f.a, m, i, j, -get(f.a, m, i, k), get(f.a, m, k, j));
    }
}

tla_lu_factor chain_lu(tla_array a) {
    const tla_lu_factor f = new_lu_factor(type_of(a), a.batch, a.rows);
    assign(f.a, a);
    fill(f.info, 0);
    FOR_ENTRIES (f.piv, m, k, only_column) eliminate(f, m, k);
    return f;
}

tla_array chain_cholesky(tla_array a) {
    const tla_array l = triangle_of(a, LOWER, 0);
    FOR_ENTRIES (l, m, i, j) {
        if (j > i) continue;
        for (int64_t k = 0; k < j; k++) add_term(l, m, i, j, -get(l, m, i, k), get(l, m, j, k));
        if (i == j)
            put(l, m, i, j, sqrt(get(l, m, i, j)));
        else
            divide(l, m, i, j, get(l, m, j, j));
    }
    return l;
}

tla_array chain_substitute(tla_array t, triangle part, tla_array b) {
    const tla_array x = copy_of(b);
    const int64_t first = part == LOWER ? 0 : t.rows - 1, direction = part == LOWER ? 1 : -1;
    FOR_ENTRIES (x, m, step, j) {
        const int64_t i = first + step * direction;
        for (int64_t k = first; k != i; k += direction) add_term(x, m, i, j, -get(t, m, i, k), get(x, m, k, j));
        divide(x, m, i, j, get(t, m, i, i));
    }
    return x;
}

tla_array chain_product(tla_array c, double sign, tla_array a, tla_array b) {
    const tla_array sum = copy_of(c);
    FOR_ENTRIES (sum, m, i, j)
        for (int64_t k = 0; k < a.cols; k++) add_term(sum, m, i, j, sign * get(a, m, i, k), get(b, m, k, j));
    return sum;
}

static void add_times(tla_array sum, double sign, tla_array x) {
    FOR_ENTRIES (sum, m, i, j) add_term(sum, m, i, j, sign, get(x, m, i, j));
}

tla_array spanned_product(tla_array c, double sign, tla_array a, tla_array b) {
    if (a.cols <= 4096) return chain_product(c, sign, a, b);
    const int64_t chain = 1024, span = chain * ((a.cols - 1) / (1024 * chain) + 1);
    const tla_array total = copy_of(c), nothing = zeros(type_of(c), c.batch, c.rows, c.cols), sum = copy_of(nothing);
    for (int64_t first = 0; first < a.cols; first += chain) {
        const int64_t terms = a.cols - first < chain ? a.cols - first : chain;
        add_times(
            sum, 1,
            chain_product(nothing, 1, block_of(a, 0, first, a.rows, terms), block_of(b, first, 0, terms, b.cols)));
        if ((first + terms) % span != 0 && first + terms < a.cols) continue;
        add_times(total, sign, sum);
        fill(sum, 0);
    }
    return total;
}

void assert_contract(tla_context *ctx, const char *what, tla_array actual, tla_array expected, int64_t n) {
    if (same_bits(actual, expected)) return;  // which spares the device its self-test
    if (actual.type == TLA_I32 || keeps_same_bits(ctx, type_of(actual)))
        assert_same_bits(what, actual, expected);
    else
        assert_close(what, actual, expected, 50 * (double)n * epsilon_of(type_of(actual)));
}
