// Two accesses to the same bytes race if one is a store and nothing orders them: they are by different work-items,
// with no barrier of their group or of their lanes between. Nothing orders two groups of one launch.
#include <inttypes.h>
#include <stdlib.h>

#include "machine.h"

enum { SEVERAL_GROUPS = -1, SEVERAL_WARPS = -1 };

// The last store to some bytes, or the loads that no later one has been ordered after.
typedef struct {
    uint32_t epoch;  // 0 for none
    int32_t group;
    lane_set lanes;
    int32_t warp : 8, pc : 24;
} visit;

typedef struct history {
    visit store, loads;
} history;

void synchronise_group(machine *m, group *g) { g->synchronised = ++m->epoch; }

void synchronise_lanes(warp *w, lane_set active, const lanes *members) {
    if (!w->machine->launch->finds_races) return;
    const uint32_t epoch = ++w->machine->epoch;
    if ((members->of[first_lane(active)] & w->live) == w->live) {
        w->all_synchronised = epoch;
        return;
    }
    EACH_LANE (i, active)
        EACH_LANE (j, (lane_set)members->of[i]) w->synchronised[i][j] = epoch;
}

static inline bool comes_before(const visit *v, const warp *w, unsigned lane, space in) {
    if (!v->epoch) return true;
    if (v->group != (int32_t)w->group->index) return in == SPACE_SHARED;  // there, it was the last tenant
    if (v->epoch < w->group->synchronised) return true;
    if (v->warp != w->index) return false;
    if (v->epoch < w->all_synchronised) return true;
    EACH_LANE (other, v->lanes & ~(1U << lane))
        if (v->epoch >= w->synchronised[lane][other]) return false;
    return true;
}

static _Noreturn void report(const warp *w, const access *a, unsigned lane, const visit *other) {
    const module *m = w->machine->launch->module;
    const origin *at = &m->origins[other->pc];
    const char *whose = other->warp == w->index ? "another lane" : "another warp";
    if (other->group != (int32_t)w->group->index) whose = "another group";
    fault(w, a->instruction, "race: lane %u at byte %" PRIu64 " of %s, with %s's %s in %s (line %d of the PTX)", lane,
          a->offsets.of[lane], a->region->name, whose, at->mnemonic, m->functions[at->function].name, at->ptx_line);
}

// A region's histories are as fine as the smallest element that has been accessed in it.
static void refine(region *r, int granule) {
    const size_t count = ((size_t)r->bytes >> granule) + 1;
    history *finer = allocate(count, sizeof *finer);
    for (size_t i = 0; r->histories && i < count; i++) finer[i] = r->histories[i >> (r->granule - granule)];
    free(r->histories);
    r->histories = finer;
    r->granule = granule;
}

static inline void add_load(visit *loads, visit load) {
    if (loads->group != load.group) loads->group = SEVERAL_GROUPS;
    if (loads->warp != load.warp) loads->warp = SEVERAL_WARPS;
    loads->lanes |= load.lanes;
    loads->epoch = load.epoch;
}

void check_races(const warp *w, const access *a) {
    const instruction *in = a->instruction;
    region *r = a->region;
    const int granule = __builtin_ctz(in->type.bits / 8U);
    if (!r->histories || granule < r->granule) refine(r, granule);

    visit now = {w->machine->epoch, (int32_t)w->group->index, 0, (int8_t)w->index,
                 (int32_t)((in - w->machine->code) & 0x7fffff)};
    const int count = a->bytes >> r->granule;
    EACH_LANE (lane, a->lanes) {
        now.lanes = 1U << lane;
        history *first = &r->histories[a->offsets.of[lane] >> r->granule];
        for (history *h = first; h < first + count; h++) {
            if (!comes_before(&h->store, w, lane, a->space)) report(w, a, lane, &h->store);
            if (comes_before(&h->loads, w, lane, a->space))
                *(in->op == OP_ST ? &h->store : &h->loads) = now;
            else if (in->op == OP_ST)
                report(w, a, lane, &h->loads);
            else
                add_load(&h->loads, now);
        }
    }
}
