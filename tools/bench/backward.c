// Each backward pass beside its forward one.
#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "modes.h"
#include "ours.h"
#include "pipeline.h"
#include "system.h"

static const double most_times_forward = 4;
static const char usual_sizes[] = "3,6,16,32,100,512";
enum { USUAL_REPEATS = 5 };

// The registry has the backward pass as NAME_backward. No call writes over its inputs.
typedef struct {
    const char *name;
    work like;            // whose inputs, shapes and batch it takes
    const char *factor;   // the routine that must run first, or NULL
    const char *forward;  // if the registry knows it by another name
    bool from_a;          // the gradient is that of A, so the forward pass includes the factorisation
} gradient;

static const gradient gradients[] = {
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

typedef enum { FACTOR_PASS, FORWARD_PASS, BACKWARD_PASS, PASSES } pass;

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

static double time_passes(const bench *b, const check_routine *passes, pass first, pass last, const pipeline *x) {
    const double start = seconds_on(b->clock);
    for (pass i = first; i <= last; i++)
        if (passes[i].name && call_in_pipeline(b->context, &passes[i], x)) errx(1, "%s", tla_last_error());
    if (b->resident && tla_finish(b->context)) errx(1, "%s", tla_last_error());
    return seconds_on(b->clock) - start;
}

// Whether the last matrix's gradients, after one backward pass, have the bits of a team on the CPU back end. The tests
// hold that to finite differences.
static bool agrees_with_host(const check_routine *backward, const problem *p, const pipeline *x) {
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
    if (call_in_pipeline(reference, backward, &last)) errx(1, "%s", tla_last_error());
    tla_close(reference);
    bool same = true;
    for (int i = 0; i < x->count; i++) same &= memcmp(found[i], last.arrays[i].data, dense_bytes(&last.arrays[i])) == 0;
    free_pipeline(&last);
    return same;
}

static measurement measure_passes(const bench *b, const gradient *g, const problem *p) {
    char backward[64];
    snprintf(backward, sizeof backward, "%s_backward", g->name);
    const check_routine passes[PASSES] = {g->factor ? timed_routine(g->factor) : (check_routine){0},
                                          timed_routine(g->forward ? g->forward : g->name), timed_routine(backward)};
    const pipeline host = prepare(p, passes), x = b->resident ? upload_pipeline(b->context, host) : host;
    time_passes(b, passes, FACTOR_PASS, BACKWARD_PASS, &x);
    for (int i = 0; i < x.count; i++)
        read_buffer(b->context, x.arrays[i].buffer, dense_bytes(&x.arrays[i]), host.arrays[i].data);
    measurement m = {.seconds = INFINITY, .peer_seconds = INFINITY};
    int has_same_bits = 0;
    if (tla_same_bits(b->context, x.type, &has_same_bits)) errx(1, "%s", tla_last_error());
    m.failed = has_same_bits && !agrees_with_host(&passes[BACKWARD_PASS], p, &host);
    if (m.failed) warnx("the gradient of %s, %d x %d, is not the CPU back end's", g->name, p->m, p->n);

    const pass first = g->from_a ? FACTOR_PASS : FORWARD_PASS;
    for (int round = 0; round < (b->options->repeats ? b->options->repeats : USUAL_REPEATS); round++) {
        m.peer_seconds = fmin(m.peer_seconds, time_passes(b, passes, first, FORWARD_PASS, &x));
        m.seconds = fmin(m.seconds, time_passes(b, passes, BACKWARD_PASS, BACKWARD_PASS, &x));
    }
    if (b->resident) free_pipeline(&x);
    free_pipeline(&host);
    return m;
}

// Other work that is named beside `backward` keeps it to the gradients of that.
static bool is_wanted(const options *o, const gradient *g) {
    bool any = false;
    for (int w = 0; w < WORK_COUNT; w++) any |= o->selected[w];
    return !any || o->selected[g->like];
}

static void compare_sizes(const bench *b, const gradient *g, problem p, report *r) {
    const options *o = b->options;
    const work_traits *traits = &works[p.work];
    shape size;
    for (const char *sizes = o->sizes ? o->sizes : usual_sizes; next_size(&sizes, &size);) {
        if (size.rows != size.cols && !(size.rows > size.cols ? traits->tall : traits->wide)) continue;
        p.m = size.rows;
        p.n = size.cols;
        p.k = !traits->solves ? 0 : o->rhs ? o->rhs : 1;
        p.batch = o->batch ? o->batch : usual_batch(&p, b->cores);
        const measurement m = measure_passes(b, g, &p);
        report_backward(r, g->name, &p, &m, most_times_forward);
    }
}

void compare_passes(const bench *b, report *r) {
    const options *o = b->options;
    report_setting(r, "backward");
    for (int f64 = o->f64; f64 >= !o->f32; f64--)
        for (int columns = !o->row_major; columns <= o->column_major; columns++)
            for (const gradient *g = gradients; g->name; g++)
                if (is_wanted(o, g)) compare_sizes(b, g, (problem){g->like, f64, .column_major = columns}, r);
}
