#include "targets.h"

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

enum { K_IS_N = -1, BATCH_BYTES = 32 << 20 };

typedef struct {
    work work;
    const char *sizes;
    double target;  // in double
    int k;
    int batch;  // 0: about BATCH_BYTES of A
} entry;

// Against OpenBLAS on the same cores.
static const entry cpu_table[] = {
    {LU, "3,4,6,8", .target = 5},
    {LU, "13,16", .target = 4},
    {LU, "24,32", .target = 2.5},
    {LU, "64,100,128,256", .target = 2},
    {LU, "513,800,1024,1800", .target = 1.3},
    {LU, "800", .batch = 1, .target = 1},
    {LU, "2048,4096", .batch = 1, .target = 1.1},
    {LU_SOLVE, "64,128,256,512,1024", .k = 1, .target = 1},
    {LU_SOLVE, "64,128,256,512,1024", .k = K_IS_N, .target = 1},
    {LU_INVERSE, "64,128,256,512,1024", .target = 1},
    {SOLVE, "3,4,6,8", .k = 1, .target = 5},
    {SOLVE, "13,16", .k = 1, .target = 4},
    {SOLVE, "24,32", .k = 1, .target = 2.5},
    {CHOLESKY_LOWER, "3,4,6,8", .target = 5},
    {CHOLESKY_LOWER, "13,16", .target = 4},
    {CHOLESKY_LOWER, "24,32", .target = 2.5},
    {CHOLESKY_LOWER, "64,100,128,256", .target = 1.75},
    {CHOLESKY_LOWER, "513,800,1024,1800", .target = 1.2},
    {CHOLESKY_LOWER, "800", .batch = 1, .target = 1},
    {CHOLESKY_LOWER, "2048,4096", .batch = 1, .target = 1.1},
    {CHOLESKY, "64,100,128,256,513,800,1024,1800", .target = 1.1},
    {LOWER_SOLVE, "64,128,256,512,1024", .k = 1, .target = 1},
    {LOWER_SOLVE, "64,128,256,512,1024", .k = 16, .target = 1},
    {LOWER_SOLVE, "64,128,256,512,1024", .k = K_IS_N, .target = 1},
    {CHO_SOLVE, "64,128,256,512,1024", .k = 1, .target = 1},
    {CHO_SOLVE, "64,128,256,512,1024", .k = 16, .target = 1},
    {CHO_SOLVE, "64,128,256,512,1024", .k = K_IS_N, .target = 1},
    {QR, "64,100,128,256", .target = 1.75},
    {QR, "513,1024,2048x512", .target = 1.2},
    {LSTSQ, "32x6", .k = 1, .target = 2},
    {LSTSQ, "1000x16,256x64", .k = 1, .target = 1.5},
    {EIGH, "3,6,12", .target = 2},
    {EIGH, "64,128,256", .target = 1.25},
    {EIGH, "512,1024", .target = 1},
    {MATMUL, "256,512,1024", .target = 0.95},
    {BLOCK_SUM, "4096x32,4096x64,4096x128,4096x256,4096x512", .target = 0.95},
    {0},
};

// Against the fastest routine of cuBLAS and cuSOLVER on an H100.
static const entry gpu_table[] = {
    {LU, "4,8,16,32,64", .target = 1},
    {LU, "256,512,1024", .batch = 1024, .target = 2},
    {LU, "1800", .batch = 130, .target = 2},
    {LU_SOLVE, "4,8,16,32,64", .k = 1, .target = 1},
    {LU_INVERSE, "4,8,16,32,64", .target = 1},
    {SOLVE, "4,8,16,32,64", .k = 1, .target = 1},
    {CHOLESKY_LOWER, "4,8,16,32,64", .target = 1},
    {CHOLESKY_LOWER, "256,512,1024", .batch = 1024, .target = 2},
    {CHOLESKY_LOWER, "1800", .batch = 130, .target = 2},
    {LOWER_SOLVE, "4,8,16,32,64", .k = 1, .target = 1},
    {LOWER_SOLVE, "16,64", .k = K_IS_N, .target = 1},
    {CHO_SOLVE, "4,8,16,32,64", .k = 1, .target = 1},
    {QR, "4,8,16,32,64", .target = 1},
    {QR, "256,512,1024", .batch = 1024, .target = 2},
    {QR, "1800", .batch = 130, .target = 2},
    {LSTSQ, "32x6,64x32", .k = 1, .target = 1},
    {LSTSQ, "1000x16,256x64", .k = 1},
    {EIGH, "4,8,16,32,64", .target = 1},
    {EIGH, "256", .batch = 128},
    {EIGH, "1024", .batch = 1},
    {MATMUL, "16,64", .target = 1},
    {MATMUL, "256", .batch = 1024},
    {0},
};

static problem entry_problem(const entry *e, shape size, bool f64, int cores) {
    problem p = {e->work, f64, size.rows, size.cols, e->k == K_IS_N ? size.cols : e->k, e->batch};
    if (p.batch == 0) {
        const int64_t each_core = BATCH_BYTES / (int64_t)matrix_bytes(&p, A) / cores;
        p.batch = cores * (each_core > 0 ? each_core : 1);
    }
    return p;
}

static bool same_problem(const problem *p, const problem *q) {
    return p->work == q->work && p->f64 == q->f64 && p->m == q->m && p->n == q->n && p->k == q->k &&
           p->batch == q->batch;
}

static double find_target(const entry *table, const problem *p, int cores) {
    shape size;
    for (const entry *e = table; e->sizes; e++)
        for (const char *sizes = e->sizes; next_size(&sizes, &size);) {
            const problem listed = entry_problem(e, size, true, cores);
            if (same_problem(&listed, p)) return e->target;
        }
    return 0;
}

static void add_once(row_list *list, row r) {
    for (size_t i = 0; i < list->count; i++)
        if (same_problem(&list->rows[i].problem, &r.problem)) return;
    list->rows = reallocarray(list->rows, list->count + 1, sizeof r);
    if (!list->rows) err(1, "reallocarray");
    list->rows[list->count++] = r;
}

static entry with_options(entry e, const options *o) {
    if (o->sizes) e.sizes = o->sizes;
    if (o->sizes || o->batch) e.batch = o->batch;
    if (o->rhs && works[e.work].solves) e.k = o->rhs;
    return e;
}

// Each side holds its operands and a copy of its inputs.
static void require_memory(const problem *p) {
    const double matrices =
        4 * ((double)matrix_bytes(p, A) + (double)matrix_bytes(p, B)) + 2 * (double)matrix_bytes(p, C);
    const double needed = matrices * (double)p->batch, present = (double)sysconf(_SC_PHYS_PAGES) * getpagesize();
    if (needed > present)
        errx(2, "%s, %d x %d, needs %.1f GB and the machine has %.1f: give a smaller --size or --batch",
             works[p->work].name, p->m, p->n, needed / 1e9, present / 1e9);
}

static void add_entry(row_list *list, const entry *table, entry e, const options *o, bool f64, int cores) {
    shape size;
    for (const char *sizes = e.sizes; next_size(&sizes, &size);) {
        if (size.rows == size.cols || works[e.work].tall) {
            const problem p = entry_problem(&e, size, f64, cores);
            require_memory(&p);
            add_once(list, (row){p, find_target(table, &p, cores)});
        } else if (o->named) {
            errx(2, "%s takes square matrices, not %dx%d", works[e.work].name, size.rows, size.cols);
        }
    }
}

static bool lists(const entry *table, work w) {
    while (table->sizes && table->work != w) table++;
    return table->sizes;
}

row_list select_rows(const options *o, bool gpu, int cores) {
    const entry *table = gpu ? gpu_table : cpu_table;
    row_list list = {0};
    for (int f64 = o->f64; f64 >= !o->f32; f64--)
        for (work w = 0; w < WORK_COUNT; w++) {
            if (!o->selected[w]) continue;
            // Work that is asked for by name runs on a GPU too, at the CPU's sizes.
            for (const entry *e = o->named && !lists(table, w) ? cpu_table : table; e->sizes; e++)
                if (e->work == w) add_entry(&list, table, with_options(*e, o), o, f64, cores);
        }
    return list;
}
