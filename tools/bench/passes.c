// One of teamla's calls beside another: a gradient beside its forward call, and a function of a matrix beside eigh.
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "modes.h"
#include "ours.h"
#include "pipeline.h"
#include "stopwatch.h"
#include "system.h"

static const char usual_sizes[] = "3,6,16,32,100,512";
enum { USUAL_REPEATS = 5 };

// No call writes over its inputs.
typedef struct {
    const char *name;
    work like;            // whose inputs, shapes and batch it takes
    const char *factor;   // the routine that must run first, or NULL
    const char *forward;  // if the registry knows it by another name
    bool from_a;          // the gradient is that of A, so the forward pass includes the factorisation
} pairing;

static const pairing gradients[] = {
    {"lower_solve", LOWER_SOLVE},
    {"upper_solve", LOWER_SOLVE},
    {"lu_solve", LU_SOLVE, "lu"},
    {"lu_logdet", LU, "lu", .from_a = true},
    {"ldl_solve", CHO_SOLVE, "ldl"},
    {"cho_solve", CHO_SOLVE, "cholesky"},
    {"cho_logdet", CHOLESKY, "cholesky"},
    {"cholesky", CHOLESKY},
    {"cholesky_lower", CHOLESKY_LOWER},
    {"lstsq", LSTSQ},
    {"eigh", EIGH, .forward = "eigh_auto"},
    {"svd", SVD, .forward = "svd_wide"},
    {"polar", POLAR},
    {0},
};

static const pairing functions[] = {
    {"symmetric_sqrt", CHOLESKY, .forward = "eigh_auto"},
    {"symmetric_exp", CHOLESKY, .forward = "eigh_auto"},
    {"symmetric_power", CHOLESKY, .forward = "eigh_auto"},
    {0},
};

typedef struct {
    const char *name;
    const pairing *pairings;
    const char *suffix;  // that makes a pairing's name that of the judged routine
    double most_times;   // the forward call's time
} comparison;

typedef enum { FACTOR_PASS, FORWARD_PASS, JUDGED_PASS, PASSES } pass;

static tla_array aligned_zeros(const tla_array *like, bool column_major) {
    void *data = memset(allocate_pages(dense_bytes(like)), 0, dense_bytes(like));
    return dense_view(data, type_of(*like), like->batch, like->rows, like->cols, column_major);
}

// The first input is A. B and the seeds are uniform, and the gradients start from zero.
static pipeline prepare(const problem *p, const check_routine *passes) {
    pipeline x = {sizes_of(p), precision_of(p)};
    for (pass i = FACTOR_PASS; i < PASSES; i++) add_operands(&x, &passes[i]);
    matrix_kind kind = works[p->work].kind;
    uint64_t state = 0;
    for (int i = 0; i < x.count; i++) {
        const tla_array plain = x.arrays[i];
        x.arrays[i] = aligned_zeros(&plain, p->column_major);
        free(plain.data);
        if (!is_given(&x, i)) continue;
        fill_random(&x.arrays[i], kind, &state);
        kind = UNIFORM;
    }
    return x;
}

// The same operands on the device, in `memory`.
static pipeline upload(tla_context *context, pipeline x, bool column_major, void **memory) {
    for (int i = 0; i < x.count; i++) {
        tla_array *a = &x.arrays[i];
        memory[i] = driver_of(context)->allocate(context, dense_bytes(a));
        driver_of(context)->write(context, memory[i], dense_bytes(a), a->data);
        *a =
            resident_view(context, memory[i], type_of(*a), a->batch, (shape){(int)a->rows, (int)a->cols}, column_major);
    }
    return x;
}

static double time_passes(const bench *b, const check_routine *passes, pass first, pass last, const pipeline *x) {
    tla_status status = TLA_OK;
    const stopwatch s = start_stopwatch(b->context, b->resident, b->clock);
    for (pass i = first; i <= last && status == TLA_OK; i++)
        if (passes[i].name) status = call_in_pipeline(b->context, &passes[i], x);
    const double seconds = stop_stopwatch(&s, &status);
    if (status != TLA_OK) errx(1, "%s", tla_last_error());
    return seconds;
}

// Whether the last matrix's results, after one call, have the bits of a team on the CPU back end. The tests hold that
// to their oracles.
static bool agrees_with_host(const check_routine *judged, const problem *p, const pipeline *x) {
    pipeline last = *x;
    const char *found[MOST_OPERANDS];
    for (int i = 0; i < x->count; i++) {
        tla_array *a = &last.arrays[i];
        a->batch = 1;
        found[i] = (char *)a->data + dense_bytes(a) * (size_t)(p->batch - 1);
        *a = aligned_zeros(a, p->column_major);
        if ((x->parameters[i]->role & UPDATES) != UPDATES) memcpy(a->data, found[i], dense_bytes(a));
    }
    tla_context *reference = open_device(&(options){.device = "host", .launch_shape = TLA_LAUNCH_TEAM});
    if (call_in_pipeline(reference, judged, &last)) errx(1, "%s", tla_last_error());
    tla_close(reference);
    bool same = true;
    for (int i = 0; i < x->count; i++) same &= memcmp(found[i], last.arrays[i].data, dense_bytes(&last.arrays[i])) == 0;
    free_pipeline(&last);
    return same;
}

static measurement measure_passes(const bench *b, const comparison *c, const pairing *g, const problem *p) {
    char judged[64];
    snprintf(judged, sizeof judged, "%s%s", g->name, c->suffix);
    const check_routine passes[PASSES] = {g->factor ? timed_routine(g->factor) : (check_routine){0},
                                          timed_routine(g->forward ? g->forward : g->name), timed_routine(judged)};
    void *memory[MOST_OPERANDS] = {0};
    const pipeline host = prepare(p, passes),
                   x = b->resident ? upload(b->context, host, p->column_major, memory) : host;
    time_passes(b, passes, FACTOR_PASS, JUDGED_PASS, &x);
    for (int i = 0; i < x.count && b->resident; i++)
        driver_of(b->context)->read(b->context, memory[i], 0, dense_bytes(&x.arrays[i]), host.arrays[i].data);
    measurement m = {.seconds = INFINITY, .peer_seconds = INFINITY};
    int has_same_bits = 0;
    if (tla_same_bits(b->context, x.type, &has_same_bits)) errx(1, "%s", tla_last_error());
    m.failed = has_same_bits && !agrees_with_host(&passes[JUDGED_PASS], p, &host);
    if (m.failed) warnx("%s of %d x %d does not have the CPU back end's bits", judged, p->m, p->n);

    const pass first = g->from_a ? FACTOR_PASS : FORWARD_PASS;
    for (int round = 0; round < (b->options->repeats ? b->options->repeats : USUAL_REPEATS); round++) {
        m.peer_seconds = fmin(m.peer_seconds, time_passes(b, passes, first, FORWARD_PASS, &x));
        m.seconds = fmin(m.seconds, time_passes(b, passes, JUDGED_PASS, JUDGED_PASS, &x));
    }
    for (int i = 0; i < x.count && b->resident; i++) driver_of(b->context)->release(memory[i]);
    free_pipeline(&host);
    return m;
}

// Other work that is named beside `backward` keeps it to the gradients of that.
static bool is_wanted(const options *o, const pairing *g) {
    bool any = false;
    for (int w = 0; w < WORK_COUNT; w++) any |= o->selected[w];
    return !any || o->selected[g->like];
}

static void compare_sizes(const bench *b, const comparison *c, const pairing *g, problem p, report *r) {
    const options *o = b->options;
    const work_traits *traits = &works[p.work];
    shape size;
    for (const char *sizes = o->sizes ? o->sizes : usual_sizes; next_size(&sizes, &size);) {
        if (size.rows != size.cols && !(size.rows > size.cols ? traits->tall : traits->wide)) continue;
        p.m = size.rows;
        p.n = size.cols;
        p.k = !traits->solves ? 0 : o->rhs ? o->rhs : 1;
        p.batch = o->batch ? o->batch : usual_batch(&p, b->cores);
        const measurement m = measure_passes(b, c, g, &p);
        report_pass(r, g->name, &p, &m, c->most_times);
    }
}

static void compare(const bench *b, const comparison *c, report *r) {
    const options *o = b->options;
    report_setting(r, c->name);
    for (int f64 = o->f64; f64 >= !o->f32; f64--)
        for (int columns = !o->row_major; columns <= o->column_major; columns++)
            for (const pairing *g = c->pairings; g->name; g++)
                if (is_wanted(o, g)) compare_sizes(b, c, g, (problem){g->like, f64, .column_major = columns}, r);
}

void compare_passes(const bench *b, report *r) {
    if (b->options->selected[BACKWARD]) compare(b, &(comparison){"backward", gradients, "_backward", 4}, r);
    if (b->options->selected[FUNCTIONS]) compare(b, &(comparison){"functions", functions, "", 1.3}, r);
}
