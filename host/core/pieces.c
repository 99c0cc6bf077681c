// Runs a uniform batch. For each piece of it, this places the operands within the device's reach, and launches.
#include "array.h"
#include "call.h"
#include "copies.h"
#include "error.h"
#include "memory.h"
#include "plan.h"
#include "zero_copy.h"

typedef struct {
    teamla_runner *runner;
    const teamla_routine *routine;
    const teamla_operands *operands;
    teamla_plan plan;
    bool zero_copy;  // the device works on host arrays in place
} execution;

// The input that this output is in place of, if that has its shape and is transposed too; or else -1.
static int input_under(const teamla_routine *routine, const teamla_operands *operands, unsigned transposed,
                       int output) {
    if (!has_bit(operands->in_place, output)) return -1;
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        const bool is_replaced = has_bit(routine->parameters[output].replaces & transposed, arg);
        if (is_replaced && operands->arrays[arg].rows == operands->arrays[output].rows) return arg;
    }
    return -1;
}

static int64_t reserve(teamla_transposes *transposes, const tla_array *a) {
    const int64_t place = transposes->staging;
    transposes->staging += ceil_div(a->rows * a->cols, 16) * 16;  // in whole cache lines
    return place;
}

// Plans what kernels/batch/cpu/cache.h does to the column-major operands, but for those with a bit in `either_order`.
static teamla_transposes plan_transposes(const teamla_routine *routine, const teamla_operands *operands,
                                         unsigned either_order) {
    teamla_transposes transposes = {0};
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) {
        if (!is_column_major(&operands->arrays[arg]) || has_bit(either_order, arg)) continue;
        if (routine->parameters[arg].role & READS) transposes.in |= 1U << arg;
        if (routine->parameters[arg].role & WRITES) transposes.back |= 1U << arg;
    }
    transposes.all = transposes.in | transposes.back;
    unsigned placed = transposes.back;
    for (int arg = 0; transposes.back >> arg; arg++) {
        if (!has_bit(transposes.back, arg)) continue;
        const tla_array *a = &operands->arrays[arg];
        transposes.places[arg] = a->rows == a->cols ? TLA_WHERE_IT_LIES : reserve(&transposes, a);
        const int input = input_under(routine, operands, transposes.in, arg);
        if (input < 0) continue;
        transposes.places[input] = transposes.places[arg];
        placed |= 1U << input;
        if (has_bit(transposes.in, arg))
            transposes.in &= ~(1U << input);  // the same memory must not be transposed twice
    }
    for (int arg = 0; transposes.in >> arg; arg++)
        if (has_bit(transposes.in & ~placed, arg))
            transposes.places[arg] = reserve(&transposes, &operands->arrays[arg]);
    return transposes;
}

static bool can_transpose(const execution *e) {
    return !is_cooperative(e->runner) && e->plan.method->shape == TLA_LAUNCH_TEAM;
}

// Whether the kernel needs a dense copy of this operand, `a`, even where the device can reach it.
static bool needs_repacking(const execution *e, int arg, const tla_array *a) {
    const unsigned role = e->routine->parameters[arg].role;
    if (is_empty(a)) return true;  // it may have no memory, which would read as left out
    if (role & APART && has_bit(e->operands->in_place, arg)) return true;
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
        const bool mapped = foreign && e->zero_copy && slack > 0;
        if (mapped && stride > 0) piece = least(piece, most(slack / stride, 1));
        if ((foreign && !mapped) || needs_repacking(e, arg, a)) copied += matrix_bytes(a);
    }
    const int64_t fitting = most(teamla_memory_budget(e->runner) / copied, device->compute_units);
    return copied == 1 ? piece : most(least(least(piece, fitting), device->max_buffer_bytes / copied), 1);
}

// Follows the plan on operands that the device can reach as they are.
static tla_status follow(const execution *e, teamla_operands *placed, int64_t slots) {
    const teamla_transposes transposes = plan_transposes(e->routine, placed, e->plan.launch.either_order);
    if (transposes.staging) {
        const tla_array staging = tla_host_array(NULL, placed->type, slots, transposes.staging / 16, 16);
        TRY(teamla_slot_array(e->runner, TLA_STAGING, staging, &placed->arrays[TLA_STAGING]));
    }
    teamla_plan plan = e->plan;
    plan.launch.transposes = &transposes;
    plan.launch.kernel.transposes = transposes.all != 0;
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
            const bool by_columns = is_column_major(a) && has_bit(e->plan.launch.either_order, arg);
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
        if (has_bit(copied, arg) && parameters[arg].role & WRITES)
            TRY(teamla_copy(e->runner, &copies[arg], &originals[arg]));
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
    int64_t slot_bytes = is_cooperative(runner)
                             ? 0
                             : plan_transposes(routine, operands, 0).staging * element_bytes((int32_t)operands->type);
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
