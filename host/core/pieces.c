#include "pieces.h"

#include "array.h"
#include "copies.h"
#include "error.h"
#include "loans.h"
#include "memory.h"
#include "plan.h"
#include "turns.h"

typedef struct {
    teamla_runner *runner;
    const teamla_routine *routine;
    const teamla_operands *operands;
    teamla_plan plan;
    bool borrows;  // the device works on host arrays in place
} execution;

static bool can_turn(const execution *e) {
    return !is_cooperative(e->runner) && e->plan.method->shape == TLA_LAUNCH_TEAM;
}

// Whether the kernel needs a dense copy of this operand, `a`, even where the device can reach it.
static bool needs_repacking(const execution *e, int arg, const tla_array *a) {
    const unsigned role = e->routine->parameters[arg].role;
    if (is_empty(a)) return true;  // it may have no memory, which would read as left out
    if (role & APART && e->operands->in_place >> arg & 1) return true;
    if (role & PACKED) return a->row_stride != 1;
    if (!is_column_major(a)) return a->col_stride != 1;
    const bool is_shared = e->operands->arrays[arg].batch < e->operands->sizes.batch;  // and so is better turned once
    return !(e->plan.launch.either_order >> arg & 1) && (is_shared || !can_turn(e));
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
        const int64_t room = device->max_buffer_bytes - (span_of(a) * element_bytes(a->type) - (a->batch - 1) * stride);
        const bool lent = foreign && e->borrows && room > 0;
        if (lent && stride > 0) piece = least(piece, most(room / stride, 1));
        if ((foreign && !lent) || needs_repacking(e, arg, a)) copied += matrix_bytes(a);
    }
    const int64_t fitting = most(teamla_memory_budget(e->runner) / copied, device->compute_units);
    return copied == 1 ? piece : most(least(least(piece, fitting), device->max_buffer_bytes / copied), 1);
}

// Follows the plan on operands that the device can reach as they are.
static tla_status follow(const execution *e, teamla_operands *placed, int64_t slots) {
    const teamla_turns turns = teamla_plan_turns(e->routine, placed, e->plan.launch.either_order);
    if (turns.room) {
        const tla_array room = tla_host_array(NULL, placed->type, slots, turns.room / 16, 16);
        TRY(teamla_slot_array(e->runner, TLA_STAGING, room, &placed->arrays[TLA_STAGING]));
    }
    teamla_plan plan = e->plan;
    plan.launch.turns = &turns;
    plan.launch.kernel.transposes = turns.all != 0;
    return teamla_follow(e->runner, &plan, placed);
}

// `placed` starts with the caller's arrays, which the device may or may not reach.
static tla_status launch_on(const execution *e, teamla_operands *placed) {
    const teamla_parameter *parameters = e->routine->parameters;
    const int64_t slots = ceil_div(placed->sizes.batch, teamla_chunk_for(&e->plan, placed->sizes.batch));
    unsigned copied = 0;
    tla_array originals[TLA_MAX_OPERANDS], copies[TLA_MAX_OPERANDS];
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        tla_array *a = &placed->arrays[arg];
        if (a->type && (is_foreign(e->runner, a) || needs_repacking(e, arg, a))) {
            // A copy keeps an order that the kernel takes, for which it may have been built.
            const bool by_columns = is_column_major(a) && e->plan.launch.either_order >> arg & 1;
            originals[arg] = by_columns ? tla_transposed(*a) : *a;
            TRY(teamla_spare_array(e->runner, arg, originals[arg], &copies[arg]));
            *a = by_columns ? tla_transposed(copies[arg]) : copies[arg];
            if (parameters[arg].role & READS) TRY(teamla_copy(e->runner, &originals[arg], &copies[arg]));
            copied |= 1U << arg;
        } else if (parameters[arg].role & TEMPORARY && !e->plan.method->needs_no_temporaries) {
            tla_array temporary = teamla_matrix_for(&parameters[arg], placed);
            temporary.batch = slots;
            TRY(teamla_slot_array(e->runner, arg, temporary, a));
        }
    }
    TRY(follow(e, placed, slots));
    for (int arg = 0; copied >> arg; arg++)
        if (copied >> arg & 1 && parameters[arg].role & WRITES)
            TRY(teamla_copy(e->runner, &copies[arg], &originals[arg]));
    return TLA_OK;
}

static tla_status run_piece(const execution *e, int64_t first, int64_t items) {
    teamla_operands piece = *e->operands;
    piece.sizes.batch = items;
    for (tla_array *a = piece.arrays; a < piece.arrays + TLA_MAX_OPERANDS && items < e->operands->sizes.batch; a++)
        *a = teamla_piece(*a, first, items);
    if (!e->borrows) return launch_on(e, &piece);
    teamla_loans loans = {0};
    tla_status status = teamla_lend(e->runner, e->routine, piece.arrays, &loans);
    if (status == TLA_OK) status = launch_on(e, &piece);
    return teamla_take_back(e->runner, &loans, status);
}

bool teamla_has_foreign_arrays(const teamla_runner *runner, const teamla_operands *operands) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (is_foreign(runner, &operands->arrays[arg])) return true;
    return false;
}

tla_status teamla_run_in_pieces(teamla_runner *runner, const teamla_routine *routine, const teamla_operands *operands) {
    execution e = {runner, routine, operands};
    if (teamla_has_foreign_arrays(runner, operands)) TRY(teamla_can_borrow(runner, &e.borrows));
    int64_t slot_bytes = is_cooperative(runner)
                             ? 0
                             : teamla_plan_turns(routine, operands, 0).room * element_bytes((int32_t)operands->type);
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (!(routine->parameters[arg].role & TEMPORARY)) continue;
        const tla_array temporary = teamla_matrix_for(&routine->parameters[arg], operands);
        slot_bytes += matrix_bytes(&temporary);
    }
    for (bool allowed = false; !allowed;) {
        e.plan = teamla_plan_for(runner, routine, operands, slot_bytes);
        TRY(teamla_try_team(runner, &e.plan.launch.kernel, operands->type, &allowed));
    }
    const int64_t batch = operands->sizes.batch, piece = piece_size(&e);
    for (int64_t first = 0; first < batch; first += piece) TRY(run_piece(&e, first, least(piece, batch - first)));
    return TLA_OK;
}
