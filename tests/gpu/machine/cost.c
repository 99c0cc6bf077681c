// The estimate of time on one multiprocessor of an H100, with an even share of the L2 cache and of the memory's
// bandwidth. Within a basic block an instruction starts as soon as its operands and its pipe allow, as if ptxas had
// ordered the block perfectly. docs/simulator.md lists what this leaves out.
#include <stdlib.h>

#include "hardware.h"
#include "machine.h"

enum { SCHEDULERS = 4, BANKS = 32, MOST_WARPS = 64, MOST_GROUPS = 32, SCHEDULER_REGISTERS = 16384 };
enum { STORAGE_KIB = 256, MOST_LOCAL_KIB = 228, GROUP_OVERHEAD_BYTES = 1024 };  // L1 and local memory share the first

// In cycles.
enum { LOCAL_LATENCY = 29, L1_LATENCY = 36, L2_LATENCY = 260, DRAM_LATENCY = 560, STORE_QUEUE = 2000 };
enum { BARRIER_LATENCY = 24, BRANCH_LATENCY = 12, WARP_BARRIER_LATENCY = 2, GROUP_START = 300 };

// A redux on part of a warp is a routine that the lanes of each mask run in turn: BSSY, MOV, WARPSYNC.COLLECTIVE,
// REDUX, MOV, ENDCOLLECTIVE and BSYNC.
enum { REDUX_LATENCY = 35, TURN_SLOTS = 7, TURN_LATENCY = REDUX_LATENCY + 2 * BRANCH_LATENCY };

enum { SPILL_BYTES = 8 };  // of each lane, in one access

static const float l2_bytes_a_cycle = 32, dram_bytes_a_cycle = (float)(3000 / CYCLES_PER_NS / MULTIPROCESSORS);
static const double l2_bytes = 0.6 * 50e6 / MULTIPROCESSORS;  // some lines are held in both of its halves

typedef struct {
    int slots;  // the machine instructions that it becomes, roughly
    int f64_slots, latency;
    float alu_cycles;
} price;

// The spills that go with one instruction. They are numbered through its function, and share `places` on the stack.
typedef struct {
    int first_load, loads, first_store, stores, places;
} spill_share;

typedef struct timing {
    price *prices;  // for each instruction
    spill_share *spill_shares;
    pipe issue[SCHEDULERS], alu[SCHEDULERS], f64[SCHEDULERS], load_store, to_l2, to_dram;
    cache l1, l2;
    int64_t dram_bytes;
    int64_t front, instructions;          // the running warp's front and the launch's count, before this instruction
    uint32_t local_access, *last_access;  // serial numbers: the current one, and that of each word of local memory
} timing;

int resident_groups(const resources *kernel, int64_t group_size) {
    const int64_t warps = round_up(group_size, WARP_SIZE) / WARP_SIZE;
    const int64_t by_registers =
        SCHEDULER_REGISTERS / (round_up(most(kernel->registers, 1), 8) * WARP_SIZE) * SCHEDULERS;
    const int64_t by_memory = MOST_LOCAL_KIB * 1024 / (kernel->local_bytes + GROUP_OVERHEAD_BYTES);
    return (int)least(least(by_registers, MOST_WARPS) / warps, least(by_memory, MOST_GROUPS));
}

// ptxas folds these into their neighbours.
static bool is_free(const instruction *in) {
    if (in->op == OP_MOV || in->op == OP_CVTA || in->type.bits == 1 || in->modifiers & MOD_PARAMETER) return true;
    if (in->by == BY_REAL) return in->op == OP_NEG || in->op == OP_ABS;
    return in->op == OP_CVT && in->by == BY_INTEGER &&
           (in->type.bits < in->source_type.bits || in->source_type.kind == 'u');
}

static price price_of(const instruction *in) {
    if (is_free(in)) return (price){0, 0, 0, 0};
    const bool real = in->type.kind == 'f', wide = in->type.bits == 64;
    price p = {.slots = wide && !real ? 2 : 1, .latency = 5};
    if (real && wide && (in->by == BY_REAL || in->by == BY_CONVERSION)) p = (price){1, 1, 8, 0};
    switch (in->op) {
    case OP_DIV:
    case OP_REM:
    case OP_SQRT:
    case OP_RCP:
        if (real) p = wide ? (price){14, 8, 110, 0} : (price){14, 0, 45, 0};
        if (!real) p = wide ? (price){70, 0, 300, 0} : (price){20, 0, 110, 0};
        break;
    case OP_MUL:
    case OP_MAD:
        if (wide && !real) p = (price){3, 0, 10, 0};
        break;
    case OP_SELP: p.slots = wide ? 2 : 1; break;
    case OP_CVT: p.slots = 1; break;
    case OP_LD:
    case OP_ST: p = (price){1, 0, 0, 0}; break;
    case OP_SHFL: p.latency = 25; break;
    case OP_REDUX: p.latency = REDUX_LATENCY; break;
    case OP_VOTE: p.latency = 13; break;
    default: break;
    }
    if (!p.f64_slots && in->op <= OP_CVT) p.alu_cycles = 1.4F * (float)p.slots;
    return p;
}

// ptxas says how much a function spills, but not where. So its spills are spread evenly over its instructions.
static void share_spills(timing *t, const function *f, spills bytes, int64_t stack_bytes) {
    const int64_t loads = bytes.loaded / SPILL_BYTES, stores = bytes.stored / SPILL_BYTES;
    const int places = (int)most(least(stores, stack_bytes / SPILL_BYTES), 1);
    int64_t total = 0, before = 0;
    for (int i = f->begin; i < f->end; i++) total += t->prices[i].slots;
    for (int i = f->begin; i < f->end && total; before += t->prices[i++].slots) {
        const int64_t after = before + t->prices[i].slots;
        const int first_load = (int)(loads * before / total), first_store = (int)(stores * before / total);
        t->spill_shares[i] = (spill_share){first_load, (int)(loads * after / total) - first_load, first_store,
                                           (int)(stores * after / total) - first_store, places};
    }
}

timing *new_timing(const launch *l, int resident) {
    timing *t = allocate(1, sizeof *t);
    t->prices = allocate((size_t)l->module->length, sizeof(price));
    for (int i = 0; i < l->module->length; i++) t->prices[i] = price_of(&l->module->code[i]);
    t->spill_shares = allocate((size_t)l->module->length, sizeof(spill_share));
    for (int i = 0; i < l->module->function_count; i++)
        share_spills(t, &l->module->functions[i], l->spills[i], l->resources.stack_bytes);

    static const int64_t local_kib[] = {8, 16, 32, 64, 100, 132, 164, 196, MOST_LOCAL_KIB};
    const int64_t *kib = local_kib;
    while (*kib * 1024 < resident * (l->resources.local_bytes + GROUP_OVERHEAD_BYTES)) kib++;
    t->l1 = new_cache((STORAGE_KIB - *kib) * 1024);
    t->l2 = new_cache((int64_t)l2_bytes);
    t->last_access = allocate(MOST_LOCAL_BYTES / 4, sizeof(uint32_t));
    return t;
}

void free_timing(timing *t) {
    free(t->prices);
    free(t->spill_shares);
    free(t->l1.sets);
    free(t->l2.sets);
    free(t->last_access);
    free(t);
}

// Instructions

static int64_t front_of(const warp_clock *clock) { return most(clock->now, clock->last_issue); }

// ptxas cannot tell what such an access overlaps, so it keeps it behind earlier stores.
static bool may_alias(const instruction *in) { return in->by == BY_MEMORY && in->space != SPACE_PRIVATE; }

static int64_t book_slots(warp *w, const price *p, lane_set active, int64_t start) {
    machine *m = w->machine;
    timing *t = m->timing;
    warp_clock *clock = &w->clock;
    start = book(&t->issue[clock->scheduler], start, (float)p->slots);
    if (p->f64_slots) start = book(&t->f64[clock->scheduler], start, 2 * (float)p->f64_slots);
    if (p->alu_cycles > 0) start = book(&t->alu[clock->scheduler], start, p->alu_cycles);
    clock->now += p->slots;
    clock->last_issue = most(clock->last_issue, start);
    m->counts.instructions += p->slots;
    m->counts.f64_instructions += p->f64_slots;
    m->counts.active_lanes += p->slots * __builtin_popcount(active);
    return start;
}

// One spill's access, to a place beyond the private variables. Returns when it is done.
static int64_t time_spill(warp *w, opcode op, int place, lane_set active) {
    const instruction in = {.op = op};
    region slot = {.place = round_up(w->machine->launch->module->private_bytes, SPILL_BYTES) + place * SPILL_BYTES};
    const access a = {&in, SPACE_PRIVATE, &slot, active, SPILL_BYTES};
    return time_access(w, &a, book_slots(w, &(price){.slots = 1}, active, w->clock.now));
}

// Returns when the loads have answered.
static int64_t time_spills(warp *w, const spill_share *s, lane_set active) {
    int64_t loaded = 0;
    for (int k = 0; k < s->stores; k++) time_spill(w, OP_ST, (s->first_store + k) % s->places, active);
    for (int k = 0; k < s->loads; k++)
        loaded = most(loaded, time_spill(w, OP_LD, (s->first_load + k) % s->places, active));
    return loaded;
}

// Nothing moves across the turns of a redux on part of a warp. Returns when the last one's redux starts.
static int64_t time_turns(warp *w, int turns, lane_set active, int64_t start) {
    start = most(start, front_of(&w->clock));
    for (int k = 0; k < turns; k++) start = book_slots(w, &(price){.slots = TURN_SLOTS}, active, start) + TURN_LATENCY;
    w->clock.now = start;
    return start - REDUX_LATENCY;
}

int64_t issue(warp *w, const instruction *in, lane_set active) {
    machine *m = w->machine;
    timing *t = m->timing;
    warp_clock *clock = &w->clock;
    const price *p = &t->prices[in - m->code];
    t->front = front_of(clock);
    t->instructions = m->counts.instructions;

    int64_t start = most(clock->now, clock->ready[in->guard]);
    for (int k = 0; k < in->operand_count; k++) start = most(start, clock->ready[most(in->operands[k], REG_ZERO)]);
    if (may_alias(in)) start = most(start, clock->stores_done);
    if (!p->slots) return start;

    const spill_share *spilled = &t->spill_shares[in - m->code];
    if (spilled->loads || spilled->stores) start = most(start, time_spills(w, spilled, w->paths[w->depth - 1].lanes));
    const int turns = in->op == OP_REDUX ? partial_masks(w, in, active) : 0;
    return turns ? time_turns(w, turns, active, start) : book_slots(w, p, active, start);
}

// The cycles that pass between this instruction and the next basic block, or -1 if the block goes on.
static int pause_after(const instruction *in, lane_set active) {
    switch (in->op) {
    case OP_BRA: return in->predicated ? -1 : active ? BRANCH_LATENCY : BRANCH_LATENCY / 2;
    case OP_CALL:
    case OP_RET: return 2 * BRANCH_LATENCY;
    case OP_WARP_BARRIER: return WARP_BARRIER_LATENCY;
    case OP_BARRIER: return 0;
    default: return -1;
    }
}

static void charge(const warp *w, const instruction *in, int64_t instructions, int64_t cycles) {
    expense *expenses = w->machine->launch->expenses;
    if (!expenses) return;
    expenses[in - w->machine->code].instructions += instructions;
    expenses[in - w->machine->code].cycles += cycles;
}

bool retire(warp *w, const instruction *in, lane_set active, int64_t start, int64_t answered) {
    timing *t = w->machine->timing;
    warp_clock *clock = &w->clock;
    const price *p = &t->prices[in - w->machine->code];
    if (in->op == OP_SHFL) answered = book(&t->load_store, start, 1);
    for (int k = 0; k < in->result_count; k++) clock->ready[in->results[k]] = answered + p->latency;
    if (in->op == OP_ST && may_alias(in)) {
        clock->stores_done = answered;
        clock->last_issue = most(clock->last_issue, answered);
    }
    const int pause = in->op >= OP_WARP_BARRIER ? pause_after(in, active) : -1;
    if (pause >= 0) clock->now = front_of(clock) + pause;
    charge(w, in, w->machine->counts.instructions - t->instructions, front_of(clock) - t->front);
    return pause >= 0;
}

// Memory

static int64_t time_local(machine *m, const access *a, int64_t start) {
    timing *t = m->timing;
    // Aligned accesses of one size either share all their banks or none.
    int in_bank[BANKS] = {0}, passes = 0, places = 0;
    t->local_access++;
    EACH_LANE (i, a->lanes) {
        const uint64_t word = a->offsets.of[i] / 4;
        const int is_new = t->last_access[word] != t->local_access;
        t->last_access[word] = t->local_access;
        places += is_new;
        in_bank[word % BANKS] += is_new;
    }
    for (int bank = 0; bank < BANKS; bank++) passes = in_bank[bank] > passes ? in_bank[bank] : passes;
    int64_t needed = round_up(places * a->bytes, 4 * BANKS) / (4 * BANKS);
    if (a->bytes == 16 && a->lanes >> 16 && a->lanes & 0xffff) needed = most(needed, 2);  // a half of the warp a pass
    passes = (int)most(passes, needed);

    m->counts.local_accesses++;
    m->counts.bank_conflicts += passes - needed;
    start = book(&t->load_store, start, (float)passes);
    return a->instruction->op == OP_ST ? start : start + LOCAL_LATENCY + 2 * (passes - 1);
}

// Stores write through L1. What they will cost to write back is charged when a sector of L2 turns dirty.
static int64_t time_line(machine *m, uint64_t tag, unsigned sectors, bool is_store, int64_t start) {
    timing *t = m->timing;
    cache_line *near = line_of(&t->l1, tag);
    const unsigned passed_on = is_store ? sectors : sectors & ~near->valid;
    near->valid |= sectors;
    if (!passed_on) return most(start + L1_LATENCY, near->arrival);

    const int bytes = SECTOR_BYTES * __builtin_popcount(passed_on);
    m->counts.l2_bytes += bytes;
    start = book(&t->to_l2, start, (float)bytes / l2_bytes_a_cycle);
    cache_line *far = line_of(&t->l2, tag);
    const int dram_bytes = SECTOR_BYTES * __builtin_popcount(passed_on & ~(is_store ? far->dirty : far->valid));
    far->valid |= passed_on;
    m->counts.dram_bytes += dram_bytes;
    t->dram_bytes += dram_bytes;
    const int64_t served = dram_bytes ? book(&t->to_dram, start, (float)dram_bytes / dram_bytes_a_cycle) : start;
    if (!is_store) return near->arrival = served + (dram_bytes ? DRAM_LATENCY : L2_LATENCY);
    far->dirty |= passed_on;
    return most(start, served - STORE_QUEUE);
}

// The address that the caches see. The lanes' stacks are interleaved, eight bytes at a time.
static uint64_t cached_address(const warp *w, const access *a, unsigned lane) {
    const uint64_t offset = a->offsets.of[lane];
    if (a->space == SPACE_GLOBAL)
        return address_of(SPACE_GLOBAL, (int)(a->region - w->machine->regions[SPACE_GLOBAL])) + offset;
    const uint64_t stack = (UINT64_C(1) << GENERIC_SHIFT) + ((uint64_t)w->slot << 32);
    return stack + (((uint64_t)a->region->place + offset) / 8 * WARP_SIZE + lane) * 8;
}

int64_t time_access(warp *w, const access *a, int64_t start) {
    machine *m = w->machine;
    if (a->space == SPACE_SHARED) return time_local(m, a, start);
    if (a->region->is_parameter) return start;

    uint64_t tags[WARP_SIZE];
    unsigned sectors[WARP_SIZE];
    int count = 0;
    EACH_LANE (i, a->lanes) {
        const uint64_t address = cached_address(w, a, i), tag = address / LINE_BYTES;
        int k = count - 1;
        while (k >= 0 && tags[k] != tag) k--;
        if (k < 0) tags[k = count++] = tag, sectors[k] = 0;
        sectors[k] |= 1U << address % LINE_BYTES / SECTOR_BYTES;
    }
    const bool is_store = a->instruction->op == OP_ST, is_stack = a->space == SPACE_PRIVATE;
    if (is_stack)
        m->counts.stack_accesses++;
    else
        m->counts.global_bytes += a->bytes * __builtin_popcount(a->lanes);

    int64_t done = start;
    start = book(&m->timing->load_store, start, (float)count);
    for (int k = 0; k < count; k++)
        if (is_stack && is_store)
            line_of(&m->timing->l1, tags[k])->valid |= sectors[k];
        else
            done = most(done, time_line(m, tags[k], sectors[k], is_store, start + k));
    return done;
}

// Groups

void restart_clock(warp *w, int64_t cycle) {
    w->clock = (warp_clock){cycle, cycle, cycle, w->clock.ready, w->slot % SCHEDULERS};
}

void pass_barrier(warp *w, int64_t last_arrival) {
    charge(w, w->barrier, 0, last_arrival + BARRIER_LATENCY - w->clock.now);
    w->clock.now = last_arrival + BARRIER_LATENCY;
}

int64_t start_after(int64_t last_finish) { return last_finish + GROUP_START; }

int64_t total_cycles(const timing *t, int64_t last_finish) {
    return most(last_finish, (int64_t)((double)t->dram_bytes / dram_bytes_a_cycle));
}
