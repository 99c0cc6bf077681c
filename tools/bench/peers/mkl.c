// MKL's routines for a whole batch: the strided ones, and the compact ones with their packing. Its compact LU does
// not pivot, so it is left out.
#include <mkl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../system.h"
#include "variants.h"

#ifndef MKL_NAME
#define MKL_NAME "MKL"
#endif

#define EITHER(prefix, name, ...) (p->f64 ? prefix##d##name(__VA_ARGS__) : prefix##s##name(__VA_ARGS__))
#define COMPLEX(prefix, name, ...) (p->f64 ? prefix##z##name(__VA_ARGS__) : prefix##c##name(__VA_ARGS__))
#define ANY(...) (p->is_complex ? COMPLEX(__VA_ARGS__) : EITHER(__VA_ARGS__))

static const problem *const p = &data.problem;

static int stride_of(operand which) { return (int)(data.stride[which] / entry_bytes(p, which)); }
#define STRIDED(which, rows) \
    at(which, 0), &(rows), &(int) { stride_of(which) }
#define WITH_PIVOTS at(IPIV, 0), &p->n
#define FOR_ALL &(int){(int)p->batch}, at(STATUS, 0)

static void getrf(int64_t i) {
    (void)i, ANY(, getrf_batch_strided, &p->n, &p->n, STRIDED(A, p->n), WITH_PIVOTS, FOR_ALL);
}

static void getrs(int64_t i) {
    const int *columns = p->work == LU_INVERSE ? &p->n : &p->k;
    (void)i, ANY(, getrs_batch_strided, "N", &p->n, columns, STRIDED(A, p->n), WITH_PIVOTS, STRIDED(B, p->n), FOR_ALL);
}

static void getrf_and_getrs(int64_t i) {
    getrf(i);
    getrs(i);
}

static void gels(int64_t i) {
    (void)i, EITHER(, gels_batch_strided, "N", &p->m, &p->n, &p->k, STRIDED(A, p->m), STRIDED(B, p->m), FOR_ALL);
}

static void trsm(int64_t i) {
    const int n = p->n;
    (void)i, EITHER(cblas_, trsm_batch_strided, CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n,
                    p->k, 1, at(A, 0), n, stride_of(A), at(B, 0), n, stride_of(B), (int)p->batch);
}

static void gemm(int64_t i) {
    const int m = p->m, n = p->n;
    (void)i;
    if (p->is_complex)
        COMPLEX(cblas_, gemm_batch_strided, CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, complex_number(1),
                at(A, 0), n, stride_of(A), at(B, 0), n, stride_of(B), complex_number(0), at(C, 0), n, stride_of(C),
                (int)p->batch);
    else
        EITHER(cblas_, gemm_batch_strided, CblasColMajor, p->work == MATMUL ? CblasNoTrans : CblasTrans, CblasNoTrans,
               n, n, m, 1, at(A, 0), m, stride_of(A), at(B, 0), m, stride_of(B), 0, at(C, 0), n, stride_of(C),
               (int)p->batch);
}

// Matrices are packed, worked on and unpacked in groups that stay in the cache.
enum { COMPACT_ROWS = 64, WIDEST_PACK = 16, LARGEST_GROUP = 256, GROUP_BYTES = 32 << 10 };

typedef struct {
    int64_t first;
    int count;
    MKL_COMPACT_PACK format;
    void *memory[VALUES + 2];  // of the packed operands, and then of the work
} group;

enum { PACKED_ENTRIES = WIDEST_PACK * COMPACT_ROWS * COMPACT_ROWS };

#define packed(which) g.memory[which]

static void move(group g, operand which, bool pack) {
    const shape s = data.shapes[which];
    void *matrices[LARGEST_GROUP];
    for (int i = 0; i < g.count; i++) matrices[i] = at(which, g.first + i);
    if (pack)
        ANY(mkl_, gepack_compact, MKL_COL_MAJOR, s.rows, s.cols, (void *)matrices, s.rows, packed(which), s.rows,
            g.format, g.count);
    else
        ANY(mkl_, geunpack_compact, MKL_COL_MAJOR, s.rows, s.cols, (void *)matrices, s.rows, packed(which), s.rows,
            g.format, g.count);
}

static void compact_potrf(group g) {
    ANY(mkl_, potrf_compact, MKL_COL_MAJOR, MKL_LOWER, p->n, packed(A), p->n, &(int){0}, g.format, g.count);
}

static void compact_trsm(group g, MKL_TRANSPOSE transpose) {
    EITHER(mkl_, trsm_compact, MKL_COL_MAJOR, MKL_LEFT, MKL_LOWER, transpose, MKL_NONUNIT, p->n, p->k, 1, packed(A),
           p->n, packed(B), p->n, g.format, g.count);
}

static void work_on(group g) {
    const int m = p->m, n = p->n;
    switch (p->work) {
    case CHOLESKY_LOWER:
    case CHOLESKY: compact_potrf(g); break;
    case LOWER_SOLVE: compact_trsm(g, MKL_NOTRANS); break;
    case SOLVE_SPD:
    case CHO_SOLVE:
        if (p->work == SOLVE_SPD) compact_potrf(g);
        compact_trsm(g, MKL_NOTRANS);
        compact_trsm(g, MKL_TRANS);
        break;
    case QR:
        ANY(mkl_, geqrf_compact, MKL_COL_MAJOR, m, n, packed(A), m, packed(VALUES), packed(VALUES + 1), PACKED_ENTRIES,
            &(int){0}, g.format, g.count);
        break;
    default:
        if (p->is_complex)
            COMPLEX(mkl_, gemm_compact, MKL_COL_MAJOR, MKL_NOTRANS, MKL_NOTRANS, n, n, n, complex_number(1), packed(A),
                    n, packed(B), n, complex_number(0), packed(C), n, g.format, g.count);
        else
            EITHER(mkl_, gemm_compact, MKL_COL_MAJOR, p->work == MATMUL ? MKL_NOTRANS : MKL_TRANS, MKL_NOTRANS, n, n, m,
                   1, packed(A), m, packed(B), m, 0, packed(C), n, g.format, g.count);
    }
}

// The group from matrix `first` on. If it is `kept`, it has its own place in memory that holds the whole batch.
static group group_at(int64_t first, void *const *kept) {
    static _Alignas(64) double shared[VALUES + 2][2 * PACKED_ENTRIES];
    const int64_t fitting = GROUP_BYTES / (int64_t)(data.stride[A] + data.stride[B]) / WIDEST_PACK * WIDEST_PACK;
    const int64_t size = fitting < WIDEST_PACK ? WIDEST_PACK : fitting > LARGEST_GROUP ? LARGEST_GROUP : fitting;
    group g = {first, (int)(p->batch - first < size ? p->batch - first : size), mkl_get_format_compact()};
    for (operand which = A; which <= VALUES + 1; which++)
        packed(which) =
            kept && which <= VALUES ? (char *)kept[which] + data.stride[which] * (size_t)first : (char *)shared[which];
    return g;
}

static void pack(group g) {
    move(g, A, true);
    if (data.stride[B]) move(g, B, true);
}

static void unpack(group g) {
    move(g, data.answer, false);
    if (p->work == QR) move(g, VALUES, false);
}

static void compact(int64_t first) {
    for (group g; first < p->batch; first += g.count) {
        g = group_at(first, NULL);
        pack(g);
        work_on(g);
        unpack(g);
    }
}

static void *whole_batch[VALUES + 1];

static void move_batch(bool packs) {
    for (operand which = A; which <= VALUES && packs; which++) {
        const size_t bytes = data.stride[which] * (size_t)(p->batch + WIDEST_PACK);
        free(whole_batch[which]);
        whole_batch[which] = memset(allocate_pages(bytes), 0, bytes);
    }
    group g;
    for (int64_t first = 0; first < p->batch; first += g.count)
        (packs ? pack : unpack)(g = group_at(first, whole_batch));
}

static void compact_as_packed(int64_t first) {
    for (group g; first < p->batch; first += g.count) work_on(g = group_at(first, whole_batch));
}

#define COMPACT(title, which)                                                                                \
    {title, compact, which, COMPACT_ROWS, .batched = true}, {                                                \
        title ", packed before", compact_as_packed, which, COMPACT_ROWS, .batched = true, .move = move_batch \
    }

const variant own_variants[] = {
    {"getrf_batch_strided", getrf, LU, .batched = true},
    {"getrs_batch_strided", getrs, LU_SOLVE, .batched = true},
    {"getrs_batch_strided", getrs, LU_INVERSE, .batched = true},
    {"getrf and getrs_batch_strided", getrf_and_getrs, SOLVE, .batched = true},
    {"trsm_batch_strided", trsm, LOWER_SOLVE, .batched = true},
    {"gels_batch_strided", gels, LSTSQ, .batched = true},
    {"gemm_batch_strided", gemm, MATMUL, .batched = true},
    {"gemm_batch_strided", gemm, BLOCK_SUM, .batched = true},
    COMPACT("potrf_compact", CHOLESKY_LOWER),
    COMPACT("potrf_compact", CHOLESKY),
    COMPACT("trsm_compact", LOWER_SOLVE),
    COMPACT("trsm_compact", CHO_SOLVE),
    COMPACT("potrf and trsm_compact", SOLVE_SPD),
    COMPACT("geqrf_compact", QR),
    COMPACT("gemm_compact", MATMUL),
    COMPACT("gemm_compact", BLOCK_SUM),
    {0},
};

int library_threads(void) { return mkl_get_max_threads(); }

void library_start(uuid device, char *description, size_t size) {
    (void)device;
    MKLVersion version;
    mkl_get_version(&version);
    snprintf(description, size, MKL_NAME " %d.%d", version.MajorVersion, version.UpdateVersion);
}
