#include "targets.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { K_IS_N = -1 };

typedef struct {
    work work;
    const char *sizes;
    double target;  // on a GPU
    int k;
    int batch;  // 0: the usual batch
    const char *widths;
    bool pivots;
} entry;

#define TINY "3,4,6,8,13,16,24,32,"
#define MEDIUM "40,64,100,128,256,"
#define LARGE "513,1024"

// Against the faster of OpenBLAS and MKL on the same cores. The targets are cpu_target's.
static const entry cpu_table[] = {
    {LU, .sizes = TINY MEDIUM LARGE ",1800"},
    {LU, "500,1000,2048", .batch = 1},
    {LU_SOLVE, "8,32,64,256,1024", .k = 1},
    {LU_SOLVE, "8,32,64,256,1024", .k = K_IS_N},
    {LU_INVERSE, .sizes = "8,32,64,256,1024"},
    {SOLVE, "3,8,32,64,256,1024", .k = 1},
    {SOLVE, "8,16", .k = 1, .batch = 20},
    {SOLVE, "8,16", .k = 1, .batch = 1},
    {CHOLESKY_LOWER, .sizes = TINY MEDIUM LARGE ",1800"},
    {CHOLESKY_LOWER, "500,1000,2048", .batch = 1},
    {CHOLESKY, .sizes = "8,32,64,256,1024"},
    {LOWER_SOLVE, "8,32,64,256,1024", .k = 1},
    {LOWER_SOLVE, "8,32,64,256,1024", .k = 16},
    {CHO_SOLVE, "8,32,64,256,1024", .k = 1},
    {CHO_SOLVE, "8,32,64,256,1024", .k = 16},
    {SOLVE_SPD, "3,8,32,64,256,1024", .k = 1},
    {LDL, .sizes = TINY MEDIUM LARGE},
    {LDL, "500,1000,2048", .batch = 1},
    {QR, .sizes = TINY MEDIUM LARGE ",2048x512"},
    {QR, "500,1000,2048", .batch = 1},
    {QR_PIVOTED, .sizes = "3,8,16,32,64,256,1024,1000x16"},
    {QR_Q, .sizes = "8,64,256"},
    {QR_APPLY, "8,64,256", .k = 16},
    {LSTSQ, "32x6,100x3,1000x3,1000x16,256x64,100000x8", .k = 1},
    {LSTSQ_MIN_NORM, "3,8,16,32,64,256,1024,32x6,1000x16,6x32,64x256", .k = 1},
    {LSTSQ_LOW_RANK, "8,64,256,1000x16", .k = 1},
    {EIGH, .sizes = TINY MEDIUM LARGE},
    {EIGH, "500,1000,2048", .batch = 1},
    {SVD, .sizes = TINY "40,64,100,256," LARGE ",100x3,1000x16,256x64"},
    {SVD, "500,1000,2048", .batch = 1},
    {POLAR, .sizes = "3,16,128"},
    {NORM, .sizes = "8,64,256"},
    {LU_RCOND, .sizes = "8,64,256"},
    {CHO_RCOND, .sizes = "8,64,256"},
    {QR_RCOND, .sizes = "8,64,256"},
    {SOLVE_REFINED, "8,64,256", .k = 1},
    {MATMUL, .sizes = "3,8,16,32,64,256,1024"},
    {BLOCK_SUM, .sizes = "100x6,4096x32,4096x128,4096x512"},
    {0},
};

// For any device. The targets are band_target's.
static const entry band_table[] = {
    {TRIDIAGONAL, "8,32,256,4000", .k = 1},
    {TRIDIAGONAL, "8,256", .k = 1, .pivots = true},
    {TRIDIAGONAL, "100000", .k = 1, .batch = 64},
    {TRIDIAGONAL, "1000000,10000000", .k = 1, .batch = 1},
    {TRIDIAGONAL, "1000000", .k = 1, .batch = 1, .pivots = true},
    {BANDED, "16,1000", .k = 1, .widths = "1,2,4"},
    {BANDED, "100", .k = 1, .widths = "2,3", .pivots = true},
    {BANDED, "2000", .k = 1, .widths = "8,32,256"},
    {BANDED, "2000", .k = 1, .widths = "16,100", .pivots = true},
    {BANDED, "1000000", .k = 1, .batch = 1, .widths = "2"},
    {BANDED_SPD, "16,1000", .k = 1, .widths = "1,2,4"},
    {BANDED_SPD, "100", .k = 1, .widths = "3"},
    {BANDED_SPD, "2000", .k = 1, .widths = "8,32,100,256"},
    {BANDED_SPD, "1000000", .k = 1, .batch = 1, .widths = "2"},
    {BLOCKS, "240", .k = 1, .widths = "2,3,4,6,8,12,16"},
    {0},
};

// Against the fastest routine of cuBLAS and cuSOLVER on an H100.
static const entry gpu_table[] = {
    {LU, "4,8,16,32,64", .target = 1},
    {LU, .sizes = "128"},
    {LU, "256", .target = 2},
    {LU, "512,1024", .batch = 1024, .target = 2},
    {LU, "1800", .batch = 130, .target = 2},
    {LU_SOLVE, "4,8,16,32,64", .k = 1, .target = 1},
    {LU_INVERSE, "4,8,16,32,64", .target = 1},
    {SOLVE, "4,8,16,32,64", .k = 1, .target = 1},
    {CHOLESKY_LOWER, "4,8,16,32,64", .target = 1},
    {CHOLESKY_LOWER, .sizes = "128"},
    {CHOLESKY_LOWER, "256", .target = 2},
    {CHOLESKY_LOWER, "512,1024", .batch = 1024, .target = 2},
    {CHOLESKY_LOWER, "1800", .batch = 130, .target = 2},
    {LOWER_SOLVE, "4,8,16,32,64", .k = 1, .target = 1},
    {LOWER_SOLVE, "16,64", .k = K_IS_N, .target = 1},
    {CHO_SOLVE, "4,8,16,32,64", .k = 1, .target = 1},
    {LDL, .sizes = "16,32,64"},
    {QR, "4,8,16,32,64", .target = 1},
    {QR, .sizes = "128"},
    {QR, "256", .target = 2},
    {QR, "512,1024", .batch = 1024, .target = 2},
    {QR, "1800", .batch = 130, .target = 2},
    {QR_PIVOTED, .sizes = "16,32,64"},
    {LSTSQ, "32x6,64x32", .k = 1, .target = 1},
    {LSTSQ, "1000x16,256x64", .k = 1},
    {EIGH, "4,8,16,32,64", .target = 1},
    {EIGH, "256", .batch = 128},
    {EIGH, "1024", .batch = 1},
    {SVD, .sizes = "8,16,32,64"},
    {MATMUL, "16,64", .target = 1},
    {MATMUL, .sizes = "256"},
    {0},
};

static int64_t open_batch(const problem *p, int cores) { return cores ? usual_batch(p, cores) : gpu_batch(p); }

static problem entry_problem(const entry *e, shape size, problem kind, int cores) {
    problem p = {e->work,
                 kind.f64,
                 size.rows,
                 size.cols,
                 e->k == K_IS_N ? size.cols : e->k,
                 e->batch,
                 kind.column_major,
                 .is_complex = kind.is_complex,
                 .width = kind.width,
                 .pivots = kind.pivots};
    if (p.work == BLOCKS && p.width > 1) p.m = p.n = (p.n + p.width - 1) / p.width * p.width;
    if (p.batch == 0) p.batch = open_batch(&p, cores);
    return p;
}

static bool same_problem(const problem *p, const problem *q) {
    return p->work == q->work && precision_of(p) == precision_of(q) && p->m == q->m && p->n == q->n && p->k == q->k &&
           p->batch == q->batch && p->column_major == q->column_major && p->width == q->width && p->pivots == q->pivots;
}

static double gpu_target(const problem *p) {
    shape size;
    for (const entry *e = gpu_table; e->sizes; e++)
        for (const char *sizes = e->sizes; next_size(&sizes, &size);) {
            const problem listed = entry_problem(e, size, (problem){.f64 = true}, 0);
            if (same_problem(&listed, p)) return e->target;
        }
    return 0;
}

static double svd_target(const problem *p) {
    if (p->m != p->n) return 1.1;
    if (p->n <= 4) return 5;
    if (p->n <= 8) return 3;
    if (p->n <= 16) return 2;
    if (p->n <= 32) return 1.3;
    return p->n <= 100 ? 1.1 : 1;
}

static double min_norm_target(const problem *p) {
    if (p->n <= 8) return 2;
    return p->n <= 64 ? 1.1 : 1;
}

static double ldl_target(const problem *p) {
    if (p->n <= 8) return 2;
    if (p->n <= 32) return 1.5;
    return p->n <= 100 ? 1.25 : 1;
}

static double complex_target(const problem *p) {
    if (p->work == MATMUL || p->m != p->n || (p->n <= 32 && p->batch < 20)) return 0;
    if (p->n <= 8) return p->n <= 4 ? 3 : 2.5;
    if (p->n <= 32) return 1.5;
    return p->n <= 256 ? 1.1 : 1;
}

static double band_target(const problem *p) {
    if (p->batch < 20) return p->n < 1000 ? 0 : 1;
    if (p->work == TRIDIAGONAL) return p->n < 8 ? 0 : 4;
    if (p->work == BLOCKS) return p->width >= 2 && p->width <= 16 ? 2 : 1;
    return p->width <= 4 ? 3 : 1;
}

static double cpu_target(const problem *p) {
    if (is_banded(p->work)) return band_target(p);
    if (p->is_complex) return complex_target(p);
    const bool on_factor = p->work == LU_SOLVE || p->work == LOWER_SOLVE || p->work == CHO_SOLVE;
    const bool product = p->work == MATMUL || p->work == BLOCK_SUM;
    if (works[p->work].no_target) return 0;
    if (p->n <= 32 && p->batch < 20) return p->n < 8 ? 0 : 0.5;  // the call's own cost counts
    if (p->work == LDL) return ldl_target(p);
    if (p->f64 && p->work == SVD) return svd_target(p);
    if (p->f64 && is_min_norm(p->work)) return min_norm_target(p);
    const bool at_the_limit = (on_factor && p->k == 1) || (product && p->n >= 128);  // of memory or of the fma units
    return at_the_limit ? 0.95 : 1;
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
    if (o->widths && e.widths) e.widths = o->widths;
    if (o->sizes || o->batch) e.batch = o->batch;
    if (o->rhs && works[e.work].solves) e.k = o->rhs;
    return e;
}

// A driver's launch costs more than a few small matrices do.
static double target_against_host(const problem *p) { return p->batch > 20 || p->n > 32 ? 0.75 : 0; }

static void add_problem(row_list *list, const tla_device_info *device, const options *o, problem p) {
    if (!(is_small(&p) ? o->small : o->large)) return;
    p.interleaved = o->interleaved;
    if (device->kind == TLA_DEVICE_GPU)
        add_once(list, (row){p, gpu_target(&p)});
    else if (o->peer == HOST)
        add_once(list, (row){p, target_against_host(&p)});
    else
        add_once(list, (row){p, cpu_target(&p), p.work == TRIDIAGONAL && p.batch >= 20 ? 1.5 : 0});
}

static void add_entry(row_list *list, const tla_device_info *device, entry e, const options *o, problem kind,
                      int cores) {
    shape size;
    for (const char *sizes = e.sizes; next_size(&sizes, &size);) {
        if (size.rows == size.cols || (size.rows > size.cols ? works[e.work].tall : works[e.work].wide)) {
            add_problem(list, device, o, entry_problem(&e, size, kind, cores));
        } else if (o->named) {
            errx(2, "%s takes no %s matrices, such as %dx%d", works[e.work].name,
                 size.rows > size.cols ? "tall" : "wide", size.rows, size.cols);
        }
    }
}

static bool wants_matrix(const options *o, const entry *e, bool pivots) {
    if (!can_pivot(e->work)) return !pivots;
    if (!o->dominant && !o->pivoting) return pivots == e->pivots;
    return pivots ? o->pivoting : o->dominant;
}

static void add_band_entry(row_list *list, const tla_device_info *device, entry e, const options *o, problem kind,
                           int cores) {
    // The table's long systems would outgrow the memory with another width or batch.
    if (e.batch == 1 && !o->sizes && (o->batch > 1 || (o->widths && e.widths))) return;
    e = with_options(e, o);
    shape width;
    for (const char *widths = e.widths ? e.widths : "1"; next_size(&widths, &width);)
        for (int pivots = 0; pivots <= 1; pivots++) {
            kind.width = width.cols;
            kind.pivots = pivots;
            if (wants_matrix(o, &e, pivots)) add_entry(list, device, e, o, kind, cores);
        }
}

static bool lists(const entry *table, work w) {
    while (table->sizes && table->work != w) table++;
    return table->sizes;
}

// `kind` has the precision and the layout.
static void add_table(row_list *list, const tla_device_info *device, const options *o, problem kind, int cores) {
    const entry *table = device->kind == TLA_DEVICE_GPU ? gpu_table : cpu_table;
    for (work w = 0; w < WORK_COUNT; w++) {
        if (!o->selected[w]) continue;
        // Work that is asked for by name runs on a GPU too, at the CPU's sizes.
        for (const entry *e = o->named && !lists(table, w) ? cpu_table : table; e->sizes; e++)
            if (e->work == w) add_entry(list, device, with_options(*e, o), o, kind, cores);
        for (const entry *e = band_table; e->sizes; e++)
            if (e->work == w) add_band_entry(list, device, *e, o, kind, cores);
    }
}

// A scan draws problems at random, so that tuning sees the sizes that no table lists.

enum { LARGEST_N = 1500, MOST_ROWS = 100000, MOST_ENTRIES = 2000000, FEW = 20 };

static bool chance(double share, uint64_t *state) { return (next_uniform(state) + 1) / 2 < share; }

// Each doubling within [least, most] is as likely as any other.
static int draw_count(double least, double most, uint64_t *state) {
    return (int)(least * pow((most + 1) / least, (next_uniform(state) + 1) / 2));
}

static work draw_work(const options *o, uint64_t *state) {
    for (;;) {
        const work w = (work)((next_uniform(state) + 1) / 2 * WORK_COUNT);
        if (o->selected[w]) return w;
    }
}

static bool draw_choice(bool no_allowed, bool yes_allowed, uint64_t *state) {
    const bool yes = chance(0.5, state);
    return no_allowed && yes_allowed ? yes : yes_allowed;
}

// The options' work, precision, layout, --rhs and --batch confine the draw.
static problem draw_problem(const options *o, int cores, uint64_t *state) {
    problem p = {.work = draw_work(o, state), .is_complex = o->is_complex};
    p.f64 = draw_choice(o->f32, o->f64, state);
    p.column_major = draw_choice(o->row_major, o->column_major, state);
    p.m = p.n = draw_count(2, LARGEST_N, state);
    if (works[p.work].tall && chance(0.5, state))
        p.m = draw_count(p.n, fmax(p.n, fmin(MOST_ROWS, (double)MOST_ENTRIES / p.n)), state);
    if (works[p.work].wide && p.m <= TLA_MAX_N && chance(0.25, state)) {
        const int rows = p.n;
        p.n = p.m;
        p.m = rows;
    }
    if (works[p.work].solves) p.k = chance(0.5, state) ? 1 : draw_count(2, fmax(p.n, 16), state);
    if (works[p.work].solves && o->rhs) p.k = o->rhs;

    p.batch = open_batch(&p, cores);
    if (chance(0.25, state)) p.batch = p.batch > FEW ? draw_count(FEW, (double)p.batch, state) : 1;
    if (o->batch) p.batch = o->batch;
    return p;
}

row_list select_rows(const options *o, const tla_device_info *device, int cores) {
    row_list list = {0};
    if (o->selected[BACKWARD] || o->selected[FUNCTIONS]) return list;
    uint64_t state = (uint64_t)o->scan;
    for (int i = 0; o->scan && i < o->draws; i++) add_problem(&list, device, o, draw_problem(o, cores, &state));
    for (int f64 = o->f64; !o->scan && f64 >= !o->f32; f64--)
        for (int columns = !o->row_major; columns <= o->column_major; columns++)
            add_table(&list, device, o, (problem){.f64 = f64, .column_major = columns, .is_complex = o->is_complex},
                      cores);
    return list;
}
