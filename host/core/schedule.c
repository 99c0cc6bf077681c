#include "schedule.h"

#include <stdlib.h>
#include <teamla/kernels/batch/schedule.h>

#include "error.h"
#include "guard.h"
#include "heap.h"
#include "memory.h"

enum { ASSIGNMENTS_PER_SLOT = 8 };

typedef struct {
    teamla_runner *runner;
    const teamla_ragged_launch *ragged;
    char *text;  // of the schedule
    int64_t used;
    tla_assignment *wholes;                // for each member, an assignment of all of it
    int64_t slot_bytes[TLA_MAX_OPERANDS];  // of the temporaries and the staging area
} draft;

int64_t teamla_schedule_bytes(int64_t groups, int64_t matrices) {
    return groups * TLA_STAGING * (int64_t)sizeof(tla_placement) +
           matrices * (int64_t)(TLA_STAGING * sizeof(tla_count) + sizeof(tla_assignment));
}

// Notes where the caller has the group's matrices.
static tla_placement locate(draft *d, const tla_array *a, const teamla_group *group) {
    const bool even = teamla_evenly_spaced(a, group->indices, group->count) == group->count;
    const tla_array run = teamla_run_of(a, group->indices, even ? group->count : 1);
    const tla_placement p = {layout_of(&run), layout_of(&run), even ? 0 : d->used};
    if (even) return p;
    tla_count *list = (tla_count *)(d->text + d->used);
    const tla_array own = *a;  // which the list's stores cannot change
    for (int64_t i = 0; i < group->count; i++) list[i] = offset_of(&own, group->indices[i]);
    d->used += group->count * (int64_t)sizeof *list;
    return p;
}

// Whether the kernel cannot take the matrices where they lie. One that takes several at once needs them in step.
static bool needs_staging(const teamla_launch *launch, unsigned role, int arg, const teamla_operands *problem,
                          const tla_placement *p) {
    const tla_array *a = &problem->arrays[arg];
    const bool by_columns = is_column_major(a) && has_bit(launch->either_order, arg);
    const tla_array stored = by_columns ? tla_transposed(*a) : *a;
    if (is_empty(a) || (role & APART && has_bit(problem->in_place, arg)) || stored.col_stride != 1) return true;
    if (launch->at_once > 1) return p->list || !has_dense_matrices(&stored);
    return role & PACKED && a->row_stride != 1;
}

// A CPU's lanes take larger matrices a vector at a time, so that their copies stay in the cache.
static int64_t step_for(const draft *d, const teamla_operands *problem) {
    const int64_t at_once = d->ragged->plan->launch.at_once,
                  in_a_vector = CACHE_LINE / element_bytes(real_type(problem->type));
    return is_cooperative(d->runner) || problem->sizes.n <= TLA_LANE_UNROLLED_N ? at_once : least(at_once, in_a_vector);
}

static tla_assignment place(draft *d, const teamla_group *group) {
    const teamla_plan *plan = d->ragged->plan;
    teamla_operands problem;
    const teamla_routine *routine = teamla_problem_of(d->ragged->routine, d->ragged->operands, group, &problem);
    tla_assignment whole = {d->used, 0, group->count, step_for(d, &problem), TLA_STAGING};
    while (!routine->parameters[whole.operands - 1].role) whole.operands--;
    tla_placement *placements = (tla_placement *)(d->text + d->used);
    d->used += whole.operands * (int64_t)sizeof *placements;
    int64_t staged_bytes = 0;
    for (int arg = 0; arg < whole.operands; arg++) {
        const tla_array *a = &problem.arrays[arg];
        const unsigned role = routine->parameters[arg].role;
        tla_placement *p = &placements[arg];
        *p = a->type ? locate(d, a, group) : (tla_placement){0};
        if (routine->parameters[arg].element == INTEGERS) p->way = TLA_OF_INTEGERS;
        if (routine->parameters[arg].element == REALS) p->way = TLA_OF_REALS;
        if (needs_temporary(d->runner, &routine->parameters[arg]) && !plan->method->needs_no_temporaries) {
            const tla_array temporary =
                teamla_tidy(teamla_temporary_for(&routine->parameters[arg], &problem, plan->method, &plan->launch));
            *p = (tla_placement){.seen = layout_of(&temporary), .way = TLA_OF_SLOT};
            d->slot_bytes[arg] = most(d->slot_bytes[arg], most(matrix_bytes(&temporary), 1));
        } else if (a->type && needs_staging(&plan->launch, role, arg, &problem, p)) {
            const tla_array copy = teamla_dense_like(a, is_column_major(a) && has_bit(plan->launch.either_order, arg));
            p->seen = layout_of(&copy);
            p->seen.offset = staged_bytes / element_bytes(a->type);
            p->seen.batch_stride = a->rows * a->cols;
            p->way |= TLA_STAGED;
            if (!is_empty(a)) p->way |= (role & READS ? TLA_MOVES_IN : 0) | (role & WRITES ? TLA_MOVES_OUT : 0);
            staged_bytes +=
                most(ceil_div(least(whole.step, group->count) * matrix_bytes(a), CACHE_LINE), 1) * CACHE_LINE;
        }
    }
    d->slot_bytes[TLA_STAGING] = most(d->slot_bytes[TLA_STAGING], staged_bytes);
    return whole;
}

static double nanoseconds_of(const teamla_ragged_launch *ragged) {
    double total = 0;
    for (const teamla_member *member = ragged->members; member < ragged->members + ragged->count; member++)
        total += member->nanoseconds * (double)member->group.count;
    return total;
}

// A GPU starts work-groups as others end. A CPU's driver may give each core an equal number beforehand, so there are
// only as many as can have equal work.
static int64_t count_slots(const draft *d) {
    const teamla_ragged_launch *ragged = d->ragged;
    const int64_t cores = d->runner->device.info.compute_units;
    int64_t slot_bytes = 0, steps = 0;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) slot_bytes += d->slot_bytes[arg];
    for (int64_t i = 0; i < ragged->count; i++) steps += ceil_div(d->wholes[i].end, d->wholes[i].step);
    const int64_t slots = least(teamla_most_slots(d->runner, nanoseconds_of(ragged), slot_bytes), steps);
    if (!is_cpu(&d->runner->device)) return slots;
    const double longest = ragged->members->nanoseconds * (double)least(d->wholes->step, d->wholes->end);
    return least(slots, most((int64_t)(nanoseconds_of(ragged) / longest) / cores, 1) * cores);
}

// Cuts the members into assignments, and gives each to the slot with the least work. Returns how many slots got any.
// A slot's node has its work and its last assignment.
static int64_t deal(draft *d, teamla_heap *slots, int64_t most_slots) {
    const teamla_ragged_launch *ragged = d->ragged;
    const double total = nanoseconds_of(ragged), fair = total / (double)(most_slots * ASSIGNMENTS_PER_SLOT);
    tla_assignment *assignments = (tla_assignment *)(d->text + d->used);
    int64_t count = 0;
    for (int64_t i = 0; i < ragged->count; i++) {
        const tla_assignment whole = d->wholes[i];
        const double each = ragged->members[i].nanoseconds, fitting = fair / each;
        const int64_t length =
            fitting < (double)whole.end ? most((int64_t)fitting / whole.step, 1) * whole.step : whole.end;
        for (int64_t first = 0; first < whole.end; first += length, count++) {
            assignments[count] = whole;
            assignments[count].first = first;
            assignments[count].end = least(first + length, whole.end);
            const teamla_node idlest = slots->count < most_slots ? (teamla_node){0, -1} : heap_pop(slots);
            if (idlest.value >= 0) assignments[idlest.value].next = count;
            const double work = each * (double)(assignments[count].end - first) / total;
            heap_push(slots, (teamla_node){idlest.key + (int64_t)(work * 0x1p60), count});
        }
    }
    d->used += count * (int64_t)sizeof *assignments;
    return slots->count;
}

static tla_status enqueue(const draft *d, int64_t slots, int64_t assignments_at) {
    const teamla_ragged_launch *ragged = d->ragged;
    teamla_operands all;
    const teamla_routine *routine = teamla_problem_of(ragged->routine, ragged->operands, &ragged->members->group, &all);
    all.sizes.batch = slots;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (!d->slot_bytes[arg]) continue;
        const tla_type type = element_type(routine->parameters[arg].element, all.type);
        const tla_array shape = tla_host_array(NULL, type, slots, ceil_div(d->slot_bytes[arg], CACHE_LINE),
                                               CACHE_LINE / element_bytes(type));
        TRY(teamla_slot_array(d->runner, arg, shape, &all.arrays[arg]));
    }
    const teamla_backend *backend = backend_of(d->runner);
    teamla_memory schedule = {d->text};
    if (!d->runner->device.takes_pointers) TRY(backend->allocate(d->runner, COPIED, d->text, d->used, &schedule));
    all.arrays[TLA_SCHEDULE] = (tla_array){schedule.data, schedule.buffer, .offset = assignments_at};
    const teamla_work work = {d->runner, &all, 1, .nanoseconds = nanoseconds_of(ragged),
                              .share = nanoseconds_of(ragged)};
    const tla_status status = teamla_enqueue(&work, &ragged->plan->launch);
    if (schedule.buffer) backend->release(d->runner, schedule);
    return status;
}

static tla_status write_and_enqueue(draft *d) {
    for (int64_t i = 0; i < d->ragged->count; i++) d->wholes[i] = place(d, &d->ragged->members[i].group);
    const int64_t most_slots = count_slots(d), assignments_at = d->used;
    teamla_heap heap = {calloc((size_t)most_slots, sizeof *heap.nodes)};
    if (!heap.nodes) return NO_MEMORY_FOR("the schedule of a ragged batch");
    const int64_t slots = deal(d, &heap, most_slots);
    free(heap.nodes);
    return enqueue(d, slots, assignments_at);
}

static tla_status vet(teamla_runner *runner, const teamla_ragged_launch *ragged) {
    teamla_operands largest;
    const teamla_routine *routine =
        teamla_problem_of(ragged->routine, ragged->operands, &ragged->members->group, &largest);
    return teamla_vet(runner, routine, &largest, ragged->plan);
}

tla_status teamla_launch_ragged(teamla_runner *runner, const teamla_ragged_launch *ragged) {
    if (runner->rehearsals) return vet(runner, ragged);
    draft d = {runner, ragged, malloc((size_t)teamla_schedule_bytes(ragged->count, ragged->matrices)),
               .wholes = malloc((size_t)ragged->count * sizeof *d.wholes)};
    const tla_status status =
        d.text && d.wholes ? write_and_enqueue(&d) : NO_MEMORY_FOR("the schedule of a ragged batch");
    free(d.text);
    free(d.wholes);
    return status;
}
