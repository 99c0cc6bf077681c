// Sets a launch up, and schedules its work-groups and their warps.
#include <stdlib.h>

#include "machine.h"

enum { POISON = 0xff };  // memory that nothing has written reads as NaNs
#define NOT_RUNNING INT64_MAX

// One multiprocessor's share of the launch.
typedef struct {
    machine *machine;
    const uint64_t *addresses;  // of the arguments that point somewhere
    group *groups;
    warp *warps;
    int64_t *ready_at;  // for each warp: its cycle and then its slot, so that the least goes next
    int group_count, warps_each;
    int64_t next_group, last_finish;
} multiprocessor;

enum { SLOT_BITS = 6 };

static int64_t volume(const int64_t sides[3]) { return sides[0] * sides[1] * sides[2]; }

static int64_t coordinate(int64_t index, const int64_t sides[3], int axis) {
    for (int k = 0; k < axis; k++) index /= sides[k];
    return index % sides[axis];
}

// Regions

static int add_region(machine *m, space in, region r, int64_t alignment) {
    if (in == SPACE_SHARED) {
        r.place = round_up(m->local_bytes, alignment);
        m->local_bytes = r.place + r.bytes;
    }
    m->regions[in] = grown(m->regions[in], m->region_counts[in], sizeof r);
    m->regions[in][m->region_counts[in]] = r;
    return m->region_counts[in]++;
}

static void add_variables(machine *m) {
    const module *code = m->launch->module;
    for (space in = 0; in < SPACES; in++)
        for (const variable *v = code->variables[in]; v < code->variables[in] + code->variable_counts[in]; v++) {
            const int64_t bytes = in == SPACE_SHARED && !v->bytes ? m->launch->extern_local_bytes : v->bytes;
            add_region(m, in, (region){v->name, v->data, bytes, v->place, .is_parameter = v->is_parameter},
                       v->alignment);
        }
    // An odd number of the host's cache lines, or all lanes would share one set.
    m->private_stride = round_up(code->private_bytes, 128) + 64;
    for (int lane = 0; lane < WARP_SIZE; lane++) m->private_offsets.of[lane] = (uint64_t)(lane * m->private_stride);
}

// Arguments in one buffer share its region.
static uint64_t add_argument(machine *m, const argument *a, const variable *parameter) {
    const char *name = parameter->name;
    if (a->local_bytes)
        return address_of(SPACE_SHARED,
                          add_region(m, SPACE_SHARED, (region){name, .bytes = a->local_bytes}, parameter->alignment));
    if (!a->buffer) return 0;
    int index = 0;
    while (index < m->region_counts[SPACE_GLOBAL] && m->regions[SPACE_GLOBAL][index].data != a->buffer) index++;
    if (index == m->region_counts[SPACE_GLOBAL])
        add_region(m, SPACE_GLOBAL, (region){name, a->buffer, a->buffer_bytes, .read_only = a->read_only}, 1);
    return address_of(SPACE_GLOBAL, index) + (uint64_t)a->offset;
}

static void free_regions(region *regions, int count) {
    for (int i = 0; i < count; i++) free(regions[i].histories);
    free(regions);
}

// Groups

static void reschedule(multiprocessor *unit, const warp *w) {
    unit->ready_at[w->slot] = w->state == RUNNING ? w->clock.now << SLOT_BITS | w->slot : NOT_RUNNING;
}

// Sets what is the same for every group that takes this warp's slot.
static void prepare_warp(const multiprocessor *unit, warp *w) {
    const machine *m = unit->machine;
    const launch *l = m->launch;
    const size_t register_count = (size_t)l->module->register_count;
    w->registers = aligned_alloc(_Alignof(lanes), register_count * sizeof(lanes));
    w->private_memory = malloc(WARP_SIZE * (size_t)m->private_stride);
    if (!w->registers || !w->private_memory) stop("out of memory");
    memset(w->private_memory, POISON, WARP_SIZE * (size_t)m->private_stride);
    w->clock.ready = allocate(register_count, sizeof(int64_t));
    w->constants = l->module->constants;

    for (int lane = 0; lane < WARP_SIZE; lane++) {
        const int item = w->index * WARP_SIZE + lane;
        if (item < volume(l->group_size)) w->live |= 1U << lane;
        int64_t values[SPECIAL_REGISTERS] = {
            [REG_DIMENSIONS] = l->dimensions, [REG_LANE] = lane, [REG_WARP] = w->index};
        for (int axis = 0; axis < 3; axis++) {
            values[REG_ITEM + axis] = coordinate(item, l->group_size, axis);
            values[REG_GROUP_SIZE + axis] = l->group_size[axis];
            values[REG_GROUP_COUNT + axis] = l->group_count[axis];
            values[REG_GLOBAL_OFFSET + axis] = l->global_offset[axis];
        }
        for (int k = 0; k < SPECIAL_REGISTERS; k++) w->registers[k].of[lane] = (uint64_t)values[k];
        for (int k = 0; k < l->kernel->arguments.count; k++) {
            const region *parameter = &m->regions[SPACE_PRIVATE][l->kernel->arguments.variables[k]];
            const void *value = l->arguments[k].value ? l->arguments[k].value : &unit->addresses[k];
            memcpy(w->private_memory + lane * m->private_stride + parameter->place, value, (size_t)parameter->bytes);
        }
    }
}

static void prepare_group(multiprocessor *unit, int slot) {
    machine *m = unit->machine;
    group *g = &unit->groups[slot];
    g->local_memory = allocate((size_t)m->local_bytes, 1);
    g->regions = allocate((size_t)m->region_counts[SPACE_SHARED], sizeof(region));
    for (int i = 0; i < m->region_counts[SPACE_SHARED]; i++) {
        g->regions[i] = m->regions[SPACE_SHARED][i];
        g->regions[i].data = g->local_memory + g->regions[i].place;
    }
    g->warps = &unit->warps[slot * unit->warps_each];
    for (int i = 0; i < unit->warps_each; i++) {
        g->warps[i] = (warp){m, g, .index = i, .slot = slot * unit->warps_each + i, .state = FINISHED};
        prepare_warp(unit, &g->warps[i]);
        reschedule(unit, &g->warps[i]);
    }
}

static void free_group(const multiprocessor *unit, group *g) {
    for (warp *w = g->warps; w < g->warps + unit->warps_each; w++) {
        free(w->registers);
        free(w->private_memory);
        free(w->clock.ready);
    }
    free_regions(g->regions, unit->machine->region_counts[SPACE_SHARED]);
    free(g->local_memory);
}

static void start_group(multiprocessor *unit, group *g, int64_t cycle) {
    machine *m = unit->machine;
    const launch *l = m->launch;
    if (unit->next_group >= volume(l->group_count)) return;
    g->index = unit->next_group;
    unit->next_group += l->units;
    g->finished = 0;
    memset(g->local_memory, POISON, (size_t)m->local_bytes);
    synchronise_group(m, g);
    for (warp *w = g->warps; w < g->warps + unit->warps_each; w++) {
        for (int axis = 0; axis < 3; axis++) {
            const uint64_t value = (uint64_t)coordinate(g->index, l->group_count, axis);
            EVERY_LANE (i) w->registers[REG_GROUP + axis].of[i] = value;
        }
        w->paths[0] = (path){l->kernel->begin, FUNCTION_END, w->live, NULL};
        w->depth = 1;
        w->state = RUNNING;
        restart_clock(w, cycle);
        reschedule(unit, w);
    }
}

// Every warp of the group has finished, or stands at a barrier.
static void advance_group(multiprocessor *unit, group *g) {
    warp *const end = g->warps + unit->warps_each;
    int64_t last = 0;
    for (const warp *w = g->warps; w < end; w++) last = most(last, w->clock.now);
    if (!g->at_barrier) {
        unit->last_finish = most(unit->last_finish, last);
        start_group(unit, g, start_after(last));
        return;
    }
    const warp *first = g->warps;
    while (first->state != AT_BARRIER) first++;
    for (warp *w = g->warps; w < end; w++) {
        if (w->state == FINISHED || w->barrier != first->barrier)
            fault(first, first->barrier, "divergent barrier: warp %d %s", w->index,
                  w->state == FINISHED ? "has finished" : "waits at another");
        w->state = RUNNING;
        pass_barrier(w, last);
        reschedule(unit, w);
    }
    g->at_barrier = 0;
    synchronise_group(unit->machine, g);
    unit->machine->counts.barriers++;
}

static void run_groups(multiprocessor *unit) {
    for (int i = 0; i < unit->group_count; i++) start_group(unit, &unit->groups[i], 0);
    for (;;) {
        int64_t earliest = NOT_RUNNING;
        for (int i = 0; i < unit->group_count * unit->warps_each; i++) earliest = least(earliest, unit->ready_at[i]);
        if (earliest == NOT_RUNNING) return;
        warp *w = &unit->warps[earliest % (1 << SLOT_BITS)];
        run_warp(w);
        reschedule(unit, w);
        group *g = w->group;
        g->finished += w->state == FINISHED;
        g->at_barrier += w->state == AT_BARRIER;
        if (g->finished + g->at_barrier == unit->warps_each) advance_group(unit, g);
    }
}

// The multiprocessors take the groups round-robin and share nothing, so they can run one after the other.
static void run_multiprocessors(machine *m, const uint64_t *addresses) {
    const launch *l = m->launch;
    const int64_t groups = m->counts.groups, size = m->counts.group_size;
    const int resident = resident_groups(&l->resources, size);
    int64_t ready_at[1 << SLOT_BITS];
    multiprocessor unit = {m, addresses, .ready_at = ready_at,
                           .warps_each = (int)round_up(size, WARP_SIZE) / WARP_SIZE};
    unit.group_count = l->is_timed ? (int)least(resident, round_up(groups, l->units) / l->units) : 1;
    unit.groups = allocate((size_t)unit.group_count, sizeof(group));
    unit.warps = allocate((size_t)unit.group_count * (size_t)unit.warps_each, sizeof(warp));
    for (int i = 0; i < unit.group_count; i++) prepare_group(&unit, i);
    m->counts.resident_warps = resident * unit.warps_each;

    for (int first = 0; first < least(l->units, groups); first++) {
        unit.next_group = first;
        unit.last_finish = 0;
        m->timing = l->is_timed ? new_timing(l, resident) : NULL;
        run_groups(&unit);
        if (!m->timing) continue;
        m->counts.cycles = most(m->counts.cycles, total_cycles(m->timing, unit.last_finish));
        free_timing(m->timing);
        for (int i = 0; i < unit.group_count * unit.warps_each; i++)
            memset(unit.warps[i].clock.ready, 0, (size_t)l->module->register_count * sizeof(int64_t));
    }
    for (int i = 0; i < unit.group_count; i++) free_group(&unit, &unit.groups[i]);
    free(unit.groups);
    free(unit.warps);
}

counts run_launch(const launch *l) {
    machine m = {l, l->module->code, .counts = {.launches = 1, .groups = volume(l->group_count)}};
    m.counts.group_size = volume(l->group_size);
    m.counts.kernel = l->resources;
    add_variables(&m);
    const parameters *list = &l->kernel->arguments;
    uint64_t *addresses = allocate((size_t)list->count, sizeof *addresses);
    for (int k = 0; k < list->count; k++)
        addresses[k] = add_argument(&m, &l->arguments[k], &l->module->variables[SPACE_PRIVATE][list->variables[k]]);

    run_multiprocessors(&m, addresses);
    free(addresses);
    for (space in = 0; in < SPACES; in++) free_regions(m.regions[in], m.region_counts[in]);
    return m.counts;
}
