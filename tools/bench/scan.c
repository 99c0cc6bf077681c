#include "scan.h"

#include <math.h>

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

problem draw_problem(const options *o, int cores, uint64_t *state) {
    problem p = {.work = draw_work(o, state)};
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

    p.batch = usual_batch(&p, cores);
    if (chance(0.25, state)) p.batch = p.batch > FEW ? draw_count(FEW, (double)p.batch, state) : 1;
    if (o->batch) p.batch = o->batch;
    return p;
}
