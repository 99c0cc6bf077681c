// Runs a uniform batch. For each piece of it, this places the operands within the device's reach, and launches.
#include "array.h"
#include "call.h"
#include "copies.h"
#include "error.h"
#include "guard.h"
#include "memory.h"
#include "placed.h"
#include "zero_copy.h"

typedef struct {
    teamla_runner *runner;
    const teamla_routine *routine;
    const teamla_operands *operands;
    teamla_plan plan;
    bool zero_copy;  // the device works on host arrays in place
} execution;

static bool can_transpose(const execution *e) {
    return !is_cooperative(e->runner) && e->plan.method->shape == TLA_LAUNCH_TEAM;
}

// Whether the kernel needs a dense copy of this operand, `a`, even where the device can reach it.
static bool needs_repacking(const execution *e, int arg, const tla_array *a) {
    const unsigned role = e->routine->parameters[arg].role;
    if (is_empty(a)) return true;  // it may have no memory, which would read as left out
    if (role & APART && has_bit(e->operands->in_place, arg)) return true;
    if (has_bit(e->plan.launch.interleaved, arg)) return false;
    if (role & PACKED) return a->row_stride != 1;
    if (!is_column_major(a)) return a->col_stride != 1;
    const bool is_shared =
        e->operands->arrays[arg].batch < e->operands->sizes.batch;  // and so is better transposed once
    return !has_bit(e->plan.launch.either_order, arg) && (is_shared || !can_transpose(e));
}

// As many matrices as the copies' budget and the device's largest buffer allow.
static int64_t piece_size(const execution *e) {
    const tla_device_info *device = &e->runner->device.info;
    int64_t piece = e->plan.most_items, copied = 1;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const tla_array *a = &e->operands->arrays[arg];
        if (a->batch <= 1 || is_empty(a)) continue;
        const bool foreign = is_foreign(e->runner, a);
        const int64_t stride = a->batch_stride * element_bytes(a->type);
        const int64_t slack =
            device->max_buffer_bytes - (span_of(a) * element_bytes(a->type) - (a->batch - 1) * stride);
        const bool mapped = foreign && e->zero_copy && can_be_mapped(a) && slack > 0;
        if (mapped && stride > 0) piece = least(piece, most(slack / stride, 1));
        if ((foreign && !mapped) || needs_repacking(e, arg, a)) copied += matrix_bytes(a);
    }
    const int64_t fitting = most(teamla_memory_budget(e->runner) / copied, device->compute_units);
    return copied == 1 ? piece : most(least(least(piece, fitting), device->max_buffer_bytes / copied), 1);
}

// `placed` starts with the caller's arrays, which the device may or may not reach.
static tla_status launch_on(const execution *e, teamla_operands *placed) {
    const teamla_parameter *parameters = e->routine->parameters;
    unsigned written = 0;
    tla_array originals[TLA_MAX_OPERANDS], copies[TLA_MAX_OPERANDS];
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        tla_array *a = &placed->arrays[arg];
        if (!a->type || !(is_foreign(e->runner, a) || needs_repacking(e, arg, a))) continue;
        // A copy keeps an order that the kernel takes, for which it may have been built.
        const bool by_columns = is_column_major(a) && has_bit(e->plan.launch.either_order, arg);
        originals[arg] = by_columns ? tla_transposed(*a) : *a;
        TRY(teamla_spare_array(e->runner, arg, originals[arg], &copies[arg]));
        *a = by_columns ? tla_transposed(copies[arg]) : copies[arg];
        if (parameters[arg].role & READS) TRY(teamla_copy(e->runner, &originals[arg], &copies[arg]));
        if (!(parameters[arg].role & WRITES)) continue;
        TRY(teamla_vet_copy(e->runner, &copies[arg], &originals[arg]));
        written |= 1U << arg;
    }
    TRY(teamla_vet(e->runner, e->routine, placed, &e->plan));
    TRY(teamla_run_placed(e->runner, e->routine, placed, &e->plan));
    for (int arg = 0; written >> arg; arg++)
        if (has_bit(written, arg)) TRY(teamla_copy(e->runner, &copies[arg], &originals[arg]));
    return TLA_OK;
}

static tla_status run_piece(const execution *e, int64_t first, int64_t items) {
    teamla_operands piece = *e->operands;
    piece.sizes.batch = items;
    for (tla_array *a = piece.arrays; a < piece.arrays + TLA_MAX_OPERANDS && items < e->operands->sizes.batch; a++)
        *a = teamla_piece(*a, first, items);
    if (!e->zero_copy) return launch_on(e, &piece);
    teamla_mappings mappings = {0};
    tla_status status = teamla_map(e->runner, e->routine, piece.arrays, &mappings);
    if (status == TLA_OK) status = launch_on(e, &piece);
    return teamla_unmap(e->runner, &mappings, status);
}

bool teamla_has_foreign_arrays(const teamla_runner *runner, const teamla_operands *operands) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (is_foreign(runner, &operands->arrays[arg])) return true;
    return false;
}

tla_status teamla_run_in_pieces(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    execution e = {runner, routine, operands};
    if (teamla_has_foreign_arrays(runner, operands)) TRY(teamla_has_zero_copy(runner, &e.zero_copy));
    const int64_t slot_bytes = teamla_slot_bytes(runner, routine, operands);
    for (bool allowed = false; !allowed;) {
        e.plan = teamla_plan_for(runner, routine, operands, slot_bytes);
        TRY(teamla_try_team(runner, &e.plan.launch.kernel, operands->type, &allowed));
    }
    const int64_t batch = operands->sizes.batch, piece = piece_size(&e);
    for (int64_t first = 0; first < batch; first += piece) TRY(run_piece(&e, first, least(piece, batch - first)));
    return TLA_OK;
}
