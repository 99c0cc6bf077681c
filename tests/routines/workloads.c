#include "workloads.h"

#include <inttypes.h>

operands new_problem(tla_type type, problem_size size) {
    const int64_t batch = size.batch, n = size.n;
    const operands p = {
        .at = {[GENERAL] = random_array(type, batch, n, n),
               [DEFINITE] =
                   converted(minus(random_spd(type, batch, n), scaled(random_array(type, batch, n, n), 0.25)), type),
               [SQUARE_B] = random_array(type, batch, n, size.k),
               [TALL] = random_array(type, batch, size.m, n),
               [TALL_B] = random_array(type, batch, size.m, size.k),
               [WEIGHTS] = random_array(type, batch, size.m, 1),
               [PICKS] = new_array(TLA_I32, batch, size.m / 2 + 1, 1)}};
    FOR_ENTRIES (p.at[PICKS], m, i, j) put(p.at[PICKS], m, i, j, (double)random_below(size.m + 2) - 1);
    const tla_array matrices[] = {p.at[GENERAL], p.at[DEFINITE], p.at[TALL]};
    FOR_EACH (a, matrices) {
        for (int64_t m = 1; m < batch; m += 5) fill(block_of(matrices_of(*a, m, 1), 0, n / 2, a->rows, 1), 0);
        for (int64_t m = 3; m < batch; m += 5) put(*a, m, n - 1, n / 3, NAN);
    }
    return p;
}

operands part_of(operands whole, int64_t first, int64_t batch, int64_t k) {
    const bool all_columns = k == whole.at[SQUARE_B].cols;
    for (int i = 0; i < OPERANDS; i++) {
        whole.at[i] = matrices_of(whole.at[i], first, batch);
        if (i == SQUARE_B || i == TALL_B || i >= COLUMNS) whole.at[i].cols = k;
        if (i >= GRADIENT && i < COLUMNS && !all_columns) whole.names[i] = NULL;
    }
    return whole;
}

static const tla_array *new_result(operands *p, enum operand index, const char *name, int64_t rows, int64_t cols) {
    const bool integers = index == PIVOTS || index == FUSED_INFO || (index >= INFO && index <= INFO_3);
    p->names[index] = name;
    p->at[index] = new_array(integers ? TLA_I32 : type_of(p->at[GENERAL]), p->at[GENERAL].batch, rows, cols);
    return &p->at[index];
}

static const tla_array *new_copy(operands *p, enum operand index, const char *name, tla_array start) {
    p->names[index] = name;
    p->start[index] = start;
    p->at[index] = copy_of(start);
    return &p->at[index];
}

// A new result, for a function whose operands are `p`.
#define OUT(index, rows, cols) new_result(p, index, #index, rows, cols)
#define OUT_LIKE(index, input) OUT(index, p->at[input].rows, p->at[input].cols)
#define IN_OUT(index, input) new_copy(p, index, #index, p->at[input])

static tla_lu_factor lu_factor(tla_context *ctx, operands *p) {
    const tla_lu_factor f = {*OUT_LIKE(FACTOR, GENERAL), *OUT(PIVOTS, p->at[GENERAL].rows, 1), *OUT(INFO, 1, 1)};
    assert_ok(tla_lu(ctx, &f, &p->at[GENERAL]));
    return f;
}

static void lu(tla_context *ctx, operands *p) {
    const tla_array *b = &p->at[SQUARE_B];
    const tla_lu_factor f = lu_factor(ctx, p);
    assert_ok(tla_lu_solve(ctx, &f, b, OUT_LIKE(COLUMNS, SQUARE_B)));
    assert_ok(tla_lu_solve_t(ctx, &f, b, OUT_LIKE(COLUMNS_2, SQUARE_B)));
    assert_ok(tla_lu_inverse(ctx, &f, OUT_LIKE(INVERSE, GENERAL)));
    assert_ok(tla_lu_det(ctx, &f, OUT(DETERMINANT, 1, 1)));
    assert_ok(tla_lu_logdet(ctx, &f, OUT(SIGN, 1, 1), OUT(LOGARITHM, 1, 1)));
    assert_ok(tla_solve(ctx, &p->at[GENERAL], b, OUT_LIKE(FUSED_X, SQUARE_B), OUT(FUSED_INFO, 1, 1)));
}

static tla_cholesky_factor cholesky_factor(tla_context *ctx, operands *p) {
    const tla_cholesky_factor f = {*OUT_LIKE(FACTOR, DEFINITE), *OUT(INFO, 1, 1)};
    assert_ok(tla_cholesky(ctx, &f, &p->at[DEFINITE]));
    return f;
}

static void cholesky(tla_context *ctx, operands *p) {
    const tla_array *a = &p->at[DEFINITE], *b = &p->at[SQUARE_B];
    const tla_cholesky_factor f = cholesky_factor(ctx, p);
    const tla_cholesky_factor lower = {*IN_OUT(FACTOR_2, DEFINITE), *OUT(INFO_2, 1, 1)};
    const tla_cholesky_factor given = {*OUT_LIKE(FACTOR_3, DEFINITE), *OUT(INFO_3, 1, 1)};
    assert_ok(tla_cholesky_lower(ctx, &lower, &lower.l));
    assert_ok(tla_cholesky_from(ctx, &given, a));
    assert_ok(tla_cho_solve(ctx, &f, b, OUT_LIKE(COLUMNS, SQUARE_B)));
    assert_ok(tla_tri_lower(ctx, &f, b, OUT_LIKE(COLUMNS_2, SQUARE_B)));
    assert_ok(tla_tri_upper_t(ctx, &f, b, OUT_LIKE(COLUMNS_3, SQUARE_B)));
    assert_ok(tla_cho_logdet(ctx, &f, OUT(LOGARITHM, 1, 1)));
    assert_ok(tla_solve_spd(ctx, a, b, OUT_LIKE(FUSED_X, SQUARE_B), OUT(FUSED_INFO, 1, 1)));
}

static void triangles(tla_context *ctx, operands *p) {
    const tla_array *t = &p->at[DEFINITE], *in_place = IN_OUT(COLUMNS_2, SQUARE_B);
    assert_ok(tla_lower_solve(ctx, t, &p->at[SQUARE_B], OUT_LIKE(COLUMNS, SQUARE_B), OUT(INFO, 1, 1)));
    assert_ok(tla_upper_solve(ctx, t, in_place, in_place, OUT(INFO_2, 1, 1)));
}

static void jacobi(tla_context *ctx, operands *p) {
    const tla_array *a = &p->at[GENERAL];
    assert_ok(tla_eigh(ctx, a, OUT(EIGENVALUES, a->rows, 1), OUT_LIKE(EIGENVECTORS, GENERAL), OUT(INFO, 1, 1),
                       TLA_EIGH_JACOBI));
}

static void tridiagonal(tla_context *ctx, operands *p) {
    const tla_array *a = &p->at[GENERAL];
    assert_ok(tla_eigh(ctx, a, OUT(EIGENVALUES, a->rows, 1), OUT_LIKE(EIGENVECTORS, GENERAL), OUT(INFO, 1, 1),
                       TLA_EIGH_TRIDIAGONAL));
    assert_ok(tla_eigh(ctx, a, OUT(EIGENVALUES_2, a->rows, 1), NULL, OUT(INFO_2, 1, 1), TLA_EIGH_TRIDIAGONAL));
}

static void sums(tla_context *ctx, operands *p) {
    const tla_array *u = &p->at[TALL];
    const tla_block_sum_options options = {sizeof options, &p->at[WEIGHTS], &p->at[PICKS], 1};
    const tla_block_sum_options weighted = {sizeof options, &p->at[WEIGHTS], NULL, 1};
    assert_ok(tla_block_sum(ctx, u, &p->at[TALL_B], IN_OUT(COLUMNS_2, SQUARE_B), &weighted));
    assert_ok(tla_block_sum(ctx, u, u, OUT_LIKE(SQUARE, GENERAL), NULL));
    assert_ok(tla_block_sum(ctx, u, &p->at[TALL_B], IN_OUT(COLUMNS, SQUARE_B), &options));
}

static void qr(tla_context *ctx, operands *p) {
    const tla_array *a = &p->at[TALL];
    const tla_qr_factor f = {*OUT_LIKE(FACTOR, TALL), *OUT(TAU, a->cols, 1), *OUT(INFO, 1, 1)};
    assert_ok(tla_qr(ctx, &f, a));
    assert_ok(tla_qr_solve(ctx, &f, &p->at[TALL_B], OUT_LIKE(COLUMNS, SQUARE_B)));
    assert_ok(tla_qr_gram_solve(ctx, &f, &p->at[SQUARE_B], OUT_LIKE(COLUMNS_2, SQUARE_B)));
    assert_ok(tla_lstsq(ctx, a, &p->at[TALL_B], OUT_LIKE(FUSED_X, SQUARE_B), OUT(FUSED_INFO, 1, 1)));
}

static void products(tla_context *ctx, operands *p) {
    const tla_array *a = &p->at[GENERAL], tall_t = tla_transposed(p->at[TALL]), a_t = tla_transposed(*a);
    const tla_array diagonal = block_of(p->at[WEIGHTS], 0, 0, a->rows, 1);
    assert_ok(tla_matmul(ctx, a, &p->at[SQUARE_B], OUT_LIKE(COLUMNS, SQUARE_B), TLA_SET));
    assert_ok(tla_matmul(ctx, &tall_t, &p->at[TALL_B], IN_OUT(COLUMNS_2, SQUARE_B), TLA_SUBTRACT));
    assert_ok(tla_matmul(ctx, &p->at[DEFINITE], &a_t, IN_OUT(SQUARE, GENERAL), TLA_ADD));
    assert_ok(tla_diag_add(ctx, IN_OUT(SQUARE_2, GENERAL), 0.375, &diagonal));
    assert_ok(tla_diag_add(ctx, &p->at[SQUARE_2], -3, NULL));
}

// Any arrays serve as the forward result and its gradient.
static void solve_gradients(tla_context *ctx, operands *p) {
    const tla_array *t = &p->at[DEFINITE], *dx = &p->at[SQUARE_B],
                    x = block_of(p->at[TALL_B], 0, 0, dx->rows, dx->cols);
    const tla_lu_factor f = lu_factor(ctx, p);
    assert_ok(tla_lower_solve_backward(ctx, t, &x, dx, IN_OUT(GRADIENT, GENERAL), IN_OUT(COLUMNS, SQUARE_B)));
    assert_ok(tla_upper_solve_backward(ctx, t, &x, dx, IN_OUT(GRADIENT_2, GENERAL), NULL));
    assert_ok(tla_lu_solve_backward(ctx, &f, &x, dx, IN_OUT(GRADIENT_3, GENERAL), IN_OUT(COLUMNS_2, SQUARE_B)));
}

static void cholesky_gradients(tla_context *ctx, operands *p) {
    const tla_array *dx = &p->at[SQUARE_B], x = block_of(p->at[TALL_B], 0, 0, dx->rows, dx->cols);
    const tla_array dlogdet = block_of(p->at[WEIGHTS], 0, 0, 1, 1);
    const tla_cholesky_factor f = cholesky_factor(ctx, p);
    assert_ok(tla_cho_solve_backward(ctx, &f, &x, dx, IN_OUT(GRADIENT, GENERAL), IN_OUT(COLUMNS, SQUARE_B)));
    assert_ok(tla_cho_logdet_backward(ctx, &f, &dlogdet, &p->at[GRADIENT]));
    assert_ok(tla_cholesky_backward(ctx, &f, &p->at[GENERAL], IN_OUT(SQUARE, GENERAL)));
    assert_ok(tla_cholesky_lower_backward(ctx, &f, &p->at[GENERAL], IN_OUT(SQUARE_2, GENERAL)));
}

#define FAMILY(function) \
    { #function, function }
static const struct {
    const char *name;
    void (*run)(tla_context *, operands *);
} families[FAMILIES] = {[LU] = FAMILY(lu),
                        [CHOLESKY] = FAMILY(cholesky),
                        [TRIANGLES] = FAMILY(triangles),
                        [JACOBI] = FAMILY(jacobi),
                        [SUMS] = FAMILY(sums),
                        [QR] = FAMILY(qr),
                        [TRIDIAGONAL] = FAMILY(tridiagonal),
                        [PRODUCTS] = FAMILY(products),
                        [SOLVE_GRADIENTS] = FAMILY(solve_gradients),
                        [CHOLESKY_GRADIENTS] = FAMILY(cholesky_gradients)};

const char *name_of(enum family family) { return families[family].name; }

operands run_family(tla_context *ctx, enum family family, operands problem) {
    families[family].run(ctx, &problem);
    return problem;
}

operands run_on_twin(enum family family, operands problem) {
    tla_context *twin = open_device("host");
    use_launch(twin, team_launch, problem.at[GENERAL].rows);
    const operands results = run_family(twin, family, problem);
    tla_close(twin);
    return results;
}

void assert_same_results(tla_context *ctx, const operands *actual, const operands *expected) {
    for (int i = FIRST_RESULT; i < OPERANDS; i++)
        if (expected->names[i])
            assert_contract(ctx, expected->names[i], actual->at[i], expected->at[i], expected->at[TALL].rows);
}

void compare_launches(tla_context *ctx, enum family family, operands problem, const launch *launches, size_t count) {
    const tla_array tall = problem.at[TALL];
    const operands expected = run_on_twin(family, problem);
    for (const launch *how = launches; how < launches + count; how++) {
        if (!use_launch(ctx, *how, tall.cols)) continue;
        trying("%s on %" PRId64 " x %" PRId64 " x %" PRId64 ", k = %" PRId64 ", with %s", name_of(family), tall.batch,
               tall.rows, tall.cols, problem.at[TALL_B].cols, how->name);
        const operands actual = run_family(ctx, family, problem);
        assert_same_results(ctx, &actual, &expected);
    }
}

void check_cholesky_in_place(tla_context *ctx, tla_type type) {
    const tla_cholesky_factor f = new_cholesky_factor(type, 1, 96);
    const tla_array twos = new_like(f.l);
    fill(twos, 2);
    FOR_ENTRIES (f.l, m, i, j) put(f.l, m, i, j, 4 * (double)((i < j ? i : j) + 1));
    assert_ok(tla_cholesky(ctx, &f, &f.l));
    assert_all("info", f.info, 0);
    assert_same_bits("L", f.l, triangle_of(twos, LOWER, 0));
}
