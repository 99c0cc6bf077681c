// Any LAPACK at its best: column-major data, direct Fortran calls, and workspace of the size that it asks for.
#include <cblas.h>
#include <lapack.h>
#include <stdlib.h>
#include <string.h>

#include "../system.h"
#include "variants.h"

#define LAPACK(name, ...) (p->f64 ? LAPACK_d##name(__VA_ARGS__) : LAPACK_s##name(__VA_ARGS__))
#define COMPLEX_LAPACK(name, ...) (p->f64 ? LAPACK_z##name(__VA_ARGS__) : LAPACK_c##name(__VA_ARGS__))
#define ANY_LAPACK(...) (p->is_complex ? COMPLEX_LAPACK(__VA_ARGS__) : LAPACK(__VA_ARGS__))
#define BLAS(name, ...) (p->f64 ? cblas_d##name(CblasColMajor, __VA_ARGS__) : cblas_s##name(CblasColMajor, __VA_ARGS__))

static const problem *const p = &data.problem;
static struct {
    void *reals;  // or complex entries
    lapack_int *integers;
    lapack_int real_count, integer_count;
    void *parts;  // the real workspace of a complex routine
    lapack_int part_count;
    void *square[2], *vector[3];  // for results that nobody asked for
} workspace;
#define WORKSPACE workspace.reals, &workspace.real_count

static const char *uplo(void) { return current->upper ? "U" : "L"; }

static void getrf(int64_t i) { ANY_LAPACK(getrf, &p->n, &p->n, at(A, i), &p->n, at(IPIV, i), at(STATUS, i)); }
static void potrf(int64_t i) { ANY_LAPACK(potrf, uplo(), &p->n, at(A, i), &p->n, at(STATUS, i)); }
static void potrs(int64_t i) { LAPACK(potrs, uplo(), &p->n, &p->k, at(A, i), &p->n, at(B, i), &p->n, at(STATUS, i)); }
static void gesv(int64_t i) {
    ANY_LAPACK(gesv, &p->n, &p->k, at(A, i), &p->n, at(IPIV, i), at(B, i), &p->n, at(STATUS, i));
}

static void getrs(int64_t i) {
    const int *columns = p->work == LU_INVERSE ? &p->n : &p->k;
    LAPACK(getrs, "N", &p->n, columns, at(A, i), &p->n, at(IPIV, i), at(B, i), &p->n, at(STATUS, i));
}

static void getri(int64_t i) { LAPACK(getri, &p->n, at(A, i), &p->n, at(IPIV, i), WORKSPACE, at(STATUS, i)); }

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

static void posv(int64_t i) { LAPACK(posv, uplo(), &p->n, &p->k, at(A, i), &p->n, at(B, i), &p->n, at(STATUS, i)); }

static void sytrf(int64_t i) { LAPACK(sytrf, uplo(), &p->n, at(A, i), &p->n, at(IPIV, i), WORKSPACE, at(STATUS, i)); }

static void geqrf(int64_t i) {
    ANY_LAPACK(geqrf, &p->m, &p->n, at(A, i), &p->m, at(VALUES, i), WORKSPACE, at(STATUS, i));
}

static void geqp3(int64_t i) {
    LAPACK(geqp3, &p->m, &p->n, at(A, i), &p->m, at(IPIV, i), at(VALUES, i), WORKSPACE, at(STATUS, i));
}

static void orgqr(int64_t i) {
    LAPACK(orgqr, &p->m, &p->n, &p->n, at(A, i), &p->m, at(VALUES, i), WORKSPACE, at(STATUS, i));
}

static void ormqr(int64_t i) {
    LAPACK(ormqr, "L", "T", &p->m, &p->k, &p->n, at(A, i), &p->m, at(VALUES, i), at(B, i), &p->m, WORKSPACE,
           at(STATUS, i));
}

static void gels(int64_t i) {
    LAPACK(gels, "N", &p->m, &p->n, &p->k, at(A, i), &p->m, at(B, i), &p->m, WORKSPACE, at(STATUS, i));
}

static void gelsy(int64_t i) {
    const int rows = longer_side(p);
    const double f64 = rank_cutoff(precision_of(p));
    const float f32 = (float)f64;
    const void *cutoff = p->f64 ? (const void *)&f64 : &f32;
    LAPACK(gelsy, &p->m, &p->n, &p->k, at(A, i), &p->m, at(data.answer, i), &rows, at(IPIV, i), cutoff, at(RANK, i),
           WORKSPACE, at(STATUS, i));
}

static void syevd(int64_t i) {
    if (p->is_complex)
        COMPLEX_LAPACK(heevd, "V", uplo(), &p->n, at(A, i), &p->n, at(VALUES, i), WORKSPACE, workspace.parts,
                       &workspace.part_count, workspace.integers, &workspace.integer_count, at(STATUS, i));
    else
        LAPACK(syevd, "V", uplo(), &p->n, at(A, i), &p->n, at(VALUES, i), WORKSPACE, workspace.integers,
               &workspace.integer_count, at(STATUS, i));
}

static void gesdd_into(int64_t i, void *s, void *u, void *vt) {
    const int r = shorter_side(p);
    if (p->is_complex)
        COMPLEX_LAPACK(gesdd, "S", &p->m, &p->n, at(A, i), &p->m, s, u, &p->m, vt, &r, WORKSPACE, workspace.parts,
                       workspace.integers, at(STATUS, i));
    else
        LAPACK(gesdd, "S", &p->m, &p->n, at(A, i), &p->m, s, u, &p->m, vt, &r, WORKSPACE, workspace.integers,
               at(STATUS, i));
}

static void gesdd(int64_t i) { gesdd_into(i, at(VALUES, i), at(C, i), at(D, i)); }

static void gesvd(int64_t i) {
    const int r = shorter_side(p);
    if (p->is_complex)
        COMPLEX_LAPACK(gesvd, "S", "S", &p->m, &p->n, at(A, i), &p->m, at(VALUES, i), at(C, i), &p->m, at(D, i), &r,
                       WORKSPACE, workspace.parts, at(STATUS, i));
    else
        LAPACK(gesvd, "S", "S", &p->m, &p->n, at(A, i), &p->m, at(VALUES, i), at(C, i), &p->m, at(D, i), &r, WORKSPACE,
               at(STATUS, i));
}

static void scale_rows(const void *by, const void *from, void *to) {
    const int64_t n = p->n;
    for (int64_t column = 0; column < n * n; column += n)
        if (p->f64)
            for (int64_t i = 0; i < n; i++)
                ((double *)to)[column + i] = ((const double *)by)[i] * ((const double *)from)[column + i];
        else
            for (int64_t i = 0; i < n; i++)
                ((float *)to)[column + i] = ((const float *)by)[i] * ((const float *)from)[column + i];
}

// R = UV', and H = V (diag(s) V').
static void gesdd_and_gemm(int64_t i) {
    const int n = p->n;
    void *s = workspace.vector[0], *u = workspace.square[0], *vt = workspace.square[1], *scaled = u;
    gesdd_into(i, s, u, vt);
    if (workspace.real_count < 0) return;
    BLAS(gemm, CblasNoTrans, CblasNoTrans, n, n, n, 1, u, n, vt, n, 0, at(C, i), n);
    scale_rows(s, vt, scaled);
    BLAS(gemm, CblasTrans, CblasNoTrans, n, n, n, 1, vt, n, scaled, n, 0, at(D, i), n);
}

static void lange(int64_t i) {
    if (p->f64)
        *(double *)at(NORM_OF_A, i) = LAPACK_dlange("1", &p->m, &p->n, at(A, i), &p->m, workspace.reals);
    else
        *(float *)at(NORM_OF_A, i) = LAPACK_slange("1", &p->m, &p->n, at(A, i), &p->m, workspace.reals);
}

static void gecon(int64_t i) {
    LAPACK(gecon, "1", &p->n, at(A, i), &p->n, at(NORM_OF_A, i), at(RCOND, i), workspace.reals, workspace.integers,
           at(STATUS, i));
}

static void pocon(int64_t i) {
    LAPACK(pocon, uplo(), &p->n, at(A, i), &p->n, at(NORM_OF_A, i), at(RCOND, i), workspace.reals, workspace.integers,
           at(STATUS, i));
}

static void trcon(int64_t i) {
    LAPACK(trcon, "1", "U", "N", &p->n, at(A, i), &p->m, at(RCOND, i), workspace.reals, workspace.integers,
           at(STATUS, i));
}

static void gesvx(int64_t i) {
    void *factor = workspace.square[0], *row_scales = workspace.vector[0], *column_scales = workspace.vector[1];
    void *forward_errors = workspace.vector[2];
    char scaled = 'N';
    LAPACK(gesvx, "E", "N", &p->n, &p->k, at(A, i), &p->n, factor, &p->n, at(IPIV, i), &scaled, row_scales,
           column_scales, at(B, i), &p->n, at(C, i), &p->n, at(RCOND, i), forward_errors, at(VALUES, i),
           workspace.reals, workspace.integers, at(STATUS, i));
}

static void gemm(int64_t i) {
    const int m = p->m, n = p->n;
    if (p->is_complex)
        (p->f64 ? cblas_zgemm : cblas_cgemm)(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, complex_number(1),
                                             at(A, i), n, at(B, i), n, complex_number(0), at(C, i), n);
    else if (p->work == MATMUL)
        BLAS(gemm, CblasNoTrans, CblasNoTrans, n, n, n, 1, at(A, i), n, at(B, i), n, 0, at(C, i), n);
    else if (current->by_rows)
        BLAS(gemm, CblasNoTrans, CblasTrans, n, n, m, 1, at(B, i), n, at(A, i), n, 0, at(C, i), n);
    else
        BLAS(gemm, CblasTrans, CblasNoTrans, n, n, m, 1, at(A, i), m, at(B, i), m, 0, at(C, i), n);
}

static void gtsv(int64_t i) {
    ANY_LAPACK(gtsv, &p->n, &p->k, at(BELOW, i), at(A, i), at(ABOVE, i), at(B, i), &p->n, at(STATUS, i));
}

static void gbsv(int64_t i) {
    ANY_LAPACK(gbsv, &p->n, &p->width, &p->width, &p->k, at(A, i), &data.shapes[A].rows, at(IPIV, i), at(B, i), &p->n,
               at(STATUS, i));
}

static void pbsv(int64_t i) {
    const int bands = bands_a_side(p);
    ANY_LAPACK(pbsv, uplo(), &p->n, &bands, &p->k, at(A, i), &data.shapes[A].rows, at(B, i), &p->n, at(STATUS, i));
}

const variant lapack_variants[] = {
    {"getrf", getrf, .work = LU},
    {"getrs", getrs, .work = LU_SOLVE},
    {"getri", getri, .work = LU_INVERSE, .queries = true, .over_a = true},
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
    {"sytrf L", sytrf, .work = LDL, .queries = true},
    {"sytrf U", sytrf, .work = LDL, .queries = true, .upper = true},
    {"geqrf", geqrf, .work = QR, .queries = true},
    {"geqp3", geqp3, .work = QR_PIVOTED, .queries = true},
    {"orgqr", orgqr, .work = QR_Q, .queries = true},
    {"ormqr", ormqr, .work = QR_APPLY, .queries = true},
    {"gels", gels, .work = LSTSQ, .queries = true},
    {"gelsy", gelsy, .work = LSTSQ_MIN_NORM, .queries = true},
    {"gelsy", gelsy, .work = LSTSQ_LOW_RANK, .queries = true},
    {"syevd L", syevd, .work = EIGH, .queries = true},
    {"syevd U", syevd, .work = EIGH, .queries = true, .upper = true},
    {"gesdd", gesdd, .work = SVD, .queries = true},
    {"gesvd", gesvd, .work = SVD, .most_cols = 200, .queries = true},  // beyond, it takes many times as long
    {"gesdd and gemm", gesdd_and_gemm, .work = POLAR, .queries = true},
    {"lange", lange, .work = NORM},
    {"gecon", gecon, .work = LU_RCOND},
    {"pocon L", pocon, .work = CHO_RCOND},
    {"pocon U", pocon, .work = CHO_RCOND, .upper = true},
    {"trcon", trcon, .work = QR_RCOND},
    {"gesvx", gesvx, .work = SOLVE_REFINED},
    {"gemm", gemm, .work = MATMUL},
    {"gemm TN", gemm, .work = BLOCK_SUM},
    {"gemm NT", gemm, .work = BLOCK_SUM, .by_rows = true},
    {"gtsv", gtsv, .work = TRIDIAGONAL},
    {"gbsv", gbsv, .work = BANDED},
    {"pbsv L", pbsv, .work = BANDED_SPD},
    {"pbsv U", pbsv, .work = BANDED_SPD, .upper = true},
    {"pbsv L", pbsv, .work = BLOCKS},
    {"pbsv U", pbsv, .work = BLOCKS, .upper = true},
    {0},
};

// With counts of -1, a routine only says what workspace it would like.
static void query_workspace(const variant *v, lapack_int *most_reals, lapack_int *most_integers) {
    union {
        double f64;
        float f32;
        double complex widest;
    } reals = {0};
    lapack_int integers = 0;
    workspace.reals = &reals;
    workspace.integers = &integers;
    workspace.real_count = workspace.integer_count = -1;
    current = v;
    if (v->queries) v->run(0);
    // In float, a large count comes back rounded.
    const lapack_int real_count = (lapack_int)(p->f64 ? reals.f64 : reals.f32 * (1 + 0x1p-22));
    if (real_count > *most_reals) *most_reals = real_count;
    if (integers > *most_integers) *most_integers = integers;
    workspace.reals = workspace.integers = NULL;
}

void allocate_workspace(const variant *const *variants, int count) {
    if (is_banded(p->work)) return;  // they need none
    const size_t size = entry_bytes(p, A), r = (size_t)shorter_side(p);
    for (int i = 0; i < 2; i++) workspace.square[i] = allocate_pages(r * r * size);
    for (int i = 0; i < 3; i++) workspace.vector[i] = allocate_pages((r + (size_t)p->k) * size);
    // gesdd needs the most of these.
    workspace.part_count = p->is_complex ? (lapack_int)(r * (5 * r + 2 * (size_t)longer_side(p) + 7) + 1) : 0;
    workspace.parts = allocate_pages((size_t)workspace.part_count * entry_bytes(p, RCOND));
    // The most that any routine needs without saying so: gecon's reals, and gesdd's integers.
    lapack_int reals = 4 * p->n, integers = 8 * p->n;
    for (int i = 0; i < count; i++) query_workspace(variants[i], &reals, &integers);
    workspace.real_count = reals;
    workspace.integer_count = integers;
    workspace.reals = allocate_pages((size_t)workspace.real_count * size);
    workspace.integers = allocate_pages((size_t)workspace.integer_count * sizeof(lapack_int));
}

void free_workspace(void) {
    for (int i = 0; i < 2; i++) free(workspace.square[i]);
    for (int i = 0; i < 3; i++) free(workspace.vector[i]);
    free(workspace.reals);
    free(workspace.parts);
    free(workspace.integers);
    memset(&workspace, 0, sizeof workspace);
}

// Leaves L in the lower triangle and L' in the upper, for the variants to choose from.
static void factor_both_triangles(int64_t i) {
    const size_t n = (size_t)p->n, size = entry_bytes(p, A);
    char *a = at(A, i);
    LAPACK(potrf, "L", &p->n, at(A, i), &p->n, at(STATUS, i));
    for (size_t col = 0; col < n; col++)
        for (size_t row = 0; row < col; row++) memcpy(a + (col * n + row) * size, a + (row * n + col) * size, size);
}

void make_factor(int64_t index) {
    const factor_kind factor = works[p->work].takes;
    if (factor != NO_FACTOR && data.stride[NORM_OF_A]) lange(index);
    if (factor == LU_FACTOR) getrf(index);
    if (factor == CHOLESKY_FACTOR) factor_both_triangles(index);
    if (factor == QR_FACTOR) geqrf(index);
}
