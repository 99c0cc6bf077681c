// Any LAPACK at its best: column-major data, direct Fortran calls, and workspace of the size that it asks for.
#include <cblas.h>
#include <lapack.h>
#include <stdlib.h>
#include <string.h>

#include "../system.h"
#include "../verify.h"
#include "variants.h"

#define LAPACK(name, ...) (p->f64 ? LAPACK_d##name(__VA_ARGS__) : LAPACK_s##name(__VA_ARGS__))
#define BLAS(name, ...) (p->f64 ? cblas_d##name(CblasColMajor, __VA_ARGS__) : cblas_s##name(CblasColMajor, __VA_ARGS__))

batch data;
const variant *current;
static const problem *const p = &data.problem;
static const variant *offered[MAX_VARIANTS];
static struct {
    void *reals;
    lapack_int *integers;
    lapack_int real_count, integer_count;
} workspace;

static const char *uplo(void) { return current->upper ? "U" : "L"; }

static void getrf(int64_t i) { LAPACK(getrf, &p->n, &p->n, at(A, i), &p->n, at(PIVOTS, i), at(INFO, i)); }
static void potrf(int64_t i) { LAPACK(potrf, uplo(), &p->n, at(A, i), &p->n, at(INFO, i)); }
static void potrs(int64_t i) { LAPACK(potrs, uplo(), &p->n, &p->k, at(A, i), &p->n, at(B, i), &p->n, at(INFO, i)); }
static void gesv(int64_t i) {
    LAPACK(gesv, &p->n, &p->k, at(A, i), &p->n, at(PIVOTS, i), at(B, i), &p->n, at(INFO, i));
}

static void getrs(int64_t i) {
    const int *columns = p->work == LU_INVERSE ? &p->n : &p->k;
    LAPACK(getrs, "N", &p->n, columns, at(A, i), &p->n, at(PIVOTS, i), at(B, i), &p->n, at(INFO, i));
}

static void getri(int64_t i) {
    LAPACK(getri, &p->n, at(A, i), &p->n, at(PIVOTS, i), workspace.reals, &workspace.real_count, at(INFO, i));
}

static void substitute(int64_t i, bool forward) {
    const enum CBLAS_UPLO triangle = current->upper ? CblasUpper : CblasLower;
    const enum CBLAS_TRANSPOSE transpose = forward == current->upper ? CblasTrans : CblasNoTrans;
    if (current->one_column)
        BLAS(trsv, triangle, transpose, CblasNonUnit, p->n, at(A, i), p->n, at(B, i), 1);
    else
        BLAS(trsm, CblasLeft, triangle, transpose, CblasNonUnit, p->n, p->k, 1, at(A, i), p->n, at(B, i), p->n);
}

static void forward(int64_t i) { substitute(i, true); }

static void forward_and_back(int64_t i) {
    substitute(i, true);
    substitute(i, false);
}

static void potrf_and_trsv(int64_t i) {
    potrf(i);
    forward_and_back(i);
}

static void posv(int64_t i) { LAPACK(posv, uplo(), &p->n, &p->k, at(A, i), &p->n, at(B, i), &p->n, at(INFO, i)); }

static void geqrf(int64_t i) {
    LAPACK(geqrf, &p->m, &p->n, at(A, i), &p->m, at(VALUES, i), workspace.reals, &workspace.real_count, at(INFO, i));
}

static void gels(int64_t i) {
    LAPACK(gels, "N", &p->m, &p->n, &p->k, at(A, i), &p->m, at(B, i), &p->m, workspace.reals, &workspace.real_count,
           at(INFO, i));
}

static void syevd(int64_t i) {
    LAPACK(syevd, "V", uplo(), &p->n, at(A, i), &p->n, at(VALUES, i), workspace.reals, &workspace.real_count,
           workspace.integers, &workspace.integer_count, at(INFO, i));
}

static void gemm(int64_t i) {
    const int m = p->m, n = p->n;
    if (p->work == MATMUL)
        BLAS(gemm, CblasNoTrans, CblasNoTrans, n, n, n, 1, at(A, i), n, at(B, i), n, 0, at(C, i), n);
    else if (current->by_rows)
        BLAS(gemm, CblasNoTrans, CblasTrans, n, n, m, 1, at(B, i), n, at(A, i), n, 0, at(C, i), n);
    else
        BLAS(gemm, CblasTrans, CblasNoTrans, n, n, m, 1, at(A, i), m, at(B, i), m, 0, at(C, i), n);
}

static const variant variants[] = {
    {"getrf", getrf, .work = LU},
    {"getrs", getrs, .work = LU_SOLVE},
    {"getri", getri, .work = LU_INVERSE, .over_a = true},
    {"getrs", getrs, .work = LU_INVERSE},
    {"gesv", gesv, .work = SOLVE},
    {"potrf L", potrf, .work = CHOLESKY_LOWER},
    {"potrf U", potrf, .work = CHOLESKY_LOWER, .upper = true},
    {"potrf L", potrf, .work = CHOLESKY},
    {"potrf U", potrf, .work = CHOLESKY, .upper = true},
    {"trsm L", forward, .work = LOWER_SOLVE},
    {"trsm U", forward, .work = LOWER_SOLVE, .upper = true},
    {"trsv L", forward, .work = LOWER_SOLVE, .one_column = true},
    {"trsv U", forward, .work = LOWER_SOLVE, .one_column = true, .upper = true},
    {"potrs L", potrs, .work = CHO_SOLVE},
    {"potrs U", potrs, .work = CHO_SOLVE, .upper = true},
    {"trsv L", forward_and_back, .work = CHO_SOLVE, .one_column = true},
    {"trsv U", forward_and_back, .work = CHO_SOLVE, .one_column = true, .upper = true},
    {"posv L", posv, .work = SOLVE_SPD},
    {"posv U", posv, .work = SOLVE_SPD, .upper = true},
    {"potrf and trsv L", potrf_and_trsv, .work = SOLVE_SPD, .one_column = true},
    {"potrf and trsv U", potrf_and_trsv, .work = SOLVE_SPD, .one_column = true, .upper = true},
    {"geqrf", geqrf, .work = QR},
    {"gels", gels, .work = LSTSQ},
    {"syevd L", syevd, .work = EIGH},
    {"syevd U", syevd, .work = EIGH, .upper = true},
    {"gemm", gemm, .work = MATMUL},
    {"gemm TN", gemm, .work = BLOCK_SUM},
    {"gemm NT", gemm, .work = BLOCK_SUM, .by_rows = true},
    {0},
};

// With counts of -1, a routine only says what workspace it would like.
static void allocate_workspace(void) {
    union {
        double f64;
        float f32;
    } reals = {0};
    lapack_int integers = 0;
    workspace.reals = &reals;
    workspace.integers = &integers;
    workspace.real_count = workspace.integer_count = -1;
    if (p->work == LU_INVERSE || p->work == QR || p->work == LSTSQ || p->work == EIGH) current->run(0);
    // In float, a large count comes back rounded.
    workspace.real_count = (lapack_int)(p->f64 ? reals.f64 : reals.f32 * (1 + 0x1p-22));
    workspace.integer_count = integers;
    workspace.reals = allocate((size_t)workspace.real_count * element_bytes(p, A));
    workspace.integers = allocate((size_t)integers * sizeof integers);
}

// Leaves L in the lower triangle and L' in the upper, for the variants to choose from.
static void factor_both_triangles(int64_t i) {
    const size_t n = (size_t)p->n, size = element_bytes(p, A);
    char *a = at(A, i);
    LAPACK(potrf, "L", &p->n, at(A, i), &p->n, at(INFO, i));
    for (size_t col = 0; col < n; col++)
        for (size_t row = 0; row < col; row++) memcpy(a + (col * n + row) * size, a + (row * n + col) * size, size);
}

static void lay_out_inputs(void) {
    data.column_major = !current->by_rows;
    fill_inputs(&data);
    for (int64_t i = 0; i < p->batch; i++) {
        if (p->work == LU_SOLVE || p->work == LU_INVERSE) getrf(i);
        if (p->work == CHO_SOLVE) factor_both_triangles(i);
    }
    save_inputs(&data);
}

// Adds those of a list that suit the problem to the `count` that are offered already.
static int offer(const variant *list, const problem *wanted, int count) {
    for (const variant *v = list; v->name; v++) {
        const bool fits = !v->most_rows || (wanted->m <= v->most_rows && wanted->k <= v->most_rows);
        if (v->work == wanted->work && fits && (!v->one_column || wanted->k == 1)) offered[count++] = v;
    }
    return count;
}

int library_prepare(const problem *wanted, int64_t first) {
    const int count = offer(own_variants, wanted, offer(variants, wanted, 0));
    current = offered[0];
    data = new_batch(wanted, first);
    data.first_pivot = 1;
    if (p->work == LSTSQ) data.answer = B;
    lay_out_inputs();
    allocate_workspace();
    return count;
}

// A sum long enough to be threaded, so that the timed call finds the threads spinning and not asleep.
static void wake_threads(void) {
    enum { LENGTH = 1 << 14 };
    static float x[LENGTH], y[LENGTH];
    if (library_threads() > 1) cblas_saxpy(LENGTH, 1, x, 1, y, 1);
}

const char *library_restore(int index) {
    current = offered[index];
    if (data.column_major == current->by_rows) lay_out_inputs();
    data.upper_factor = current->upper;
    if (p->work == LU_INVERSE) data.answer = current->over_a ? A : B;
    restore_inputs(&data);
    wake_threads();
    return current->name;
}

bool library_run(void) {
    for (int64_t i = 0; i < (current->batched ? 1 : p->batch); i++) current->run(i);
    return true;
}

int64_t library_check(void) { return count_wrong(&data); }

void library_release(void) {
    free_batch(&data);
    free(workspace.reals);
    free(workspace.integers);
}
