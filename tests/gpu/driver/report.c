// The counts of launches: a line for each if that is asked for, and their sum for a program that takes it.
#include <inttypes.h>
#include <stdio.h>

#include "driver.h"

static counts sum;
static bool is_taken;
static _Atomic uint64_t all_cycles, readings;

static bool is_printed(void) { return setting("TEAMLA_SIM_REPORT", 0) || setting("TEAMLA_SIM_PROFILE", 0); }
bool wants_counts(void) { return is_taken || readings || is_printed(); }

// The model's cycles in all launches since the first reading. No two readings are the same.
uint64_t read_timer(void) { return ++readings + (uint64_t)((double)all_cycles / CYCLES_PER_NS); }

void take_counts(counts *taken) {
    *taken = sum;
    sum = (counts){0};
    is_taken = true;
}

static void print_launch(const char *kernel, const counts *c) {
    fprintf(stderr,
            "%s: %" PRId64 " groups of %" PRId64 "; %" PRId64 " registers, %" PRId64 " bytes spilled, %" PRId64
            " of local memory, %" PRId64 " warps resident; %" PRId64 " instructions, %" PRId64 " barriers, %" PRId64
            " global bytes, %" PRId64 " bank conflicts; an estimated %" PRId64 " cycles\n",
            kernel, c->groups, c->group_size, c->kernel.registers, c->kernel.spilled_bytes, c->kernel.local_bytes,
            c->resident_warps, c->instructions, c->barriers, c->global_bytes, c->bank_conflicts, c->cycles);
}

static void keep_most(resources *kept, const resources *r) {
    kept->registers = most(kept->registers, r->registers);
    kept->local_bytes = most(kept->local_bytes, r->local_bytes);
    kept->stack_bytes = most(kept->stack_bytes, r->stack_bytes);
    kept->spilled_bytes = most(kept->spilled_bytes, r->spilled_bytes);
    if (r->compile_seconds > kept->compile_seconds) kept->compile_seconds = r->compile_seconds;
}

void record_launch(const char *kernel, const counts *c) {
    if (is_printed()) print_launch(kernel, c);
    all_cycles += (uint64_t)c->cycles;
    sum.launches += c->launches;
    sum.groups += c->groups;
    sum.cycles += c->cycles;
    sum.instructions += c->instructions;
    sum.f64_instructions += c->f64_instructions;
    sum.active_lanes += c->active_lanes;
    sum.barriers += c->barriers;
    sum.global_bytes += c->global_bytes;
    sum.l2_bytes += c->l2_bytes;
    sum.dram_bytes += c->dram_bytes;
    sum.local_accesses += c->local_accesses;
    sum.bank_conflicts += c->bank_conflicts;
    sum.stack_accesses += c->stack_accesses;
    keep_most(&sum.kernel, &c->kernel);
    if (c->cycles <= sum.longest_cycles) return;
    sum.longest_cycles = c->cycles;
    sum.longest_groups = c->groups;
    sum.group_size = c->group_size;
    sum.resident_warps = c->resident_warps;
}
