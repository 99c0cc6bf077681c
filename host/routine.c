// The path of every call: check, plan, and then for each piece of the batch place the operands and launch.
#include "routine.h"

#include <fenv.h>

#include "arguments.h"
#include "array.h"
#include "error.h"
#include "launch.h"
#include "memory.h"

typedef struct {
    tla_context *ctx;
    const teamla_call *call;
    teamla_operands operands;
    teamla_plan plan;
    bool borrows;  // the device works on host arrays in place
} execution;

static int64_t size_named(const teamla_sizes *sizes, char letter) {
    switch (letter) {
    case 'm': return sizes->m;
    case 'n': return sizes->n;
    case 'k': return sizes->k;
    default: return 1;
    }
}

// One slot of what the host layer supplies for this parameter; its type is 0 if that is nothing.
static tla_array temporary_for(const execution *e, int arg) {
    const teamla_routine *routine = e->call->routine;
    const teamla_parameter *parameter = &routine->parameters[arg];
    const teamla_sizes *sizes = &e->operands.sizes;
    if (arg == TLA_ARG_WORK && routine->work_size)  // in whole cache lines, so that cores do not share one
        return tla_host_array(NULL, e->operands.type, 1, ceil_div(routine->work_size(sizes), 16), 16);
    if (!(parameter->role & TEMPORARY)) return (tla_array){0};
    return tla_host_array(NULL, parameter->role & INTEGERS ? TLA_I32 : e->operands.type, 1,
                          size_named(sizes, parameter->shape[0]), size_named(sizes, parameter->shape[1]));
}

// Whether the kernel needs a dense copy of this operand, `a`, even where the device can reach it.
static bool needs_repacking(const execution *e, int arg, const tla_array *a) {
    const unsigned role = e->call->routine->parameters[arg].role;
    if (is_empty(a)) return true;  // it may have no memory, which would read as left out
    if (role & APART && e->operands.in_place >> arg & 1) return true;
    if (role & PACKED) return a->row_stride != 1;
    return a->col_stride != 1 && !(role & EITHER_ORDER && a->row_stride == 1);
}

// As many matrices as the copies' budget and the device's largest buffer allow.
static int64_t piece_size(const execution *e) {
    const tla_device_info *device = &e->ctx->device.info;
    int64_t piece = e->plan.most_items, copied = 1;
    if (e->ctx->device.cuts_loops) piece = least(piece, e->plan.most_slots);  // no loop over matrices
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) {
        const tla_array *a = &e->operands.arrays[arg];
        if (a->batch <= 1 || is_empty(a)) continue;
        const bool foreign = a->data && !is_twin(e->ctx);
        const int64_t stride = a->batch_stride * element_bytes(a->type);
        const int64_t room = device->max_buffer_bytes - (span_of(a) * element_bytes(a->type) - (a->batch - 1) * stride);
        const bool lent = foreign && e->borrows && room > 0;
        if (lent && stride > 0) piece = least(piece, most(room / stride, 1));
        if ((foreign && !lent) || needs_repacking(e, arg, a)) copied += matrix_bytes(a);
    }
    const int64_t fitting = most(teamla_memory_budget(e->ctx) / copied, device->compute_units);
    return copied == 1 ? piece : most(least(least(piece, fitting), device->max_buffer_bytes / copied), 1);
}

// `arrays` are the caller's, as the device may or may not reach them.
static tla_status launch_on(const execution *e, const tla_array *arrays, int64_t items) {
    const teamla_parameter *parameters = e->call->routine->parameters;
    const int64_t slots = ceil_div(items, teamla_chunk_for(&e->plan, items));
    teamla_operands placed = {.type = e->operands.type, .sizes = e->operands.sizes};
    placed.sizes.batch = items;
    bool copied[TLA_ARG_COUNT] = {false};
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) {
        tla_array temporary = temporary_for(e, arg);
        temporary.batch = arg == TLA_ARG_WORK ? slots * e->plan.parts : slots;
        if (temporary.type && e->plan.shape != TLA_LAUNCH_LANE)
            TRY(teamla_spare_array(e->ctx, arg, temporary, &placed.arrays[arg]));
        if (!arrays[arg].type) continue;
        placed.arrays[arg] = arrays[arg];
        copied[arg] = (arrays[arg].data && !is_twin(e->ctx)) || needs_repacking(e, arg, &arrays[arg]);
        if (copied[arg]) TRY(teamla_spare_array(e->ctx, arg, arrays[arg], &placed.arrays[arg]));
        if (copied[arg] && parameters[arg].role & READS) TRY(teamla_copy(e->ctx, &arrays[arg], &placed.arrays[arg]));
    }
    TRY(teamla_launch(e->ctx, e->call, &placed, &e->plan));
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++)
        if (copied[arg] && parameters[arg].role & WRITES) TRY(teamla_copy(e->ctx, &placed.arrays[arg], &arrays[arg]));
    return TLA_OK;
}

static tla_status run_piece(const execution *e, int64_t first, int64_t items) {
    tla_array arrays[TLA_ARG_COUNT];
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) arrays[arg] = teamla_piece(e->operands.arrays[arg], first, items);
    teamla_loans loans = {0};
    tla_status status = e->borrows ? teamla_lend(e->ctx, e->call->routine, arrays, &loans) : TLA_OK;
    if (status == TLA_OK) status = launch_on(e, arrays, items);
    return teamla_take_back(e->ctx, &loans, status);
}

// A team of 32 gets through LU at n = 64 and Jacobi at 24. The eigensolvers are the routines of the highest cost.
static tla_status check_loop_limit(const execution *e) {
    const teamla_sizes *s = &e->operands.sizes;
    const int most_cols = e->call->routine->cubic_cost >= 10 ? 16 : 40, most_rows = 80, least_team = 32;
    const bool small_team = e->ctx->team_size > 0 && e->ctx->team_size < least_team;
    if (most(s->n, s->k) <= most_cols && most(s->m, s->r) <= most_rows && !small_team) return TLA_OK;
    return FAIL(TLA_UNSUPPORTED,
                "%s cuts long loops short, so this routine runs there only on up to %d rows and %d columns, in teams "
                "of at least %d; use another device",
                e->ctx->device.info.name, most_rows, most_cols, least_team);
}

static tla_status execute(execution *e) {
    if (e->ctx->device.cuts_loops && e->call->routine->team != ENTRY_self_test) TRY(check_loop_limit(e));
    int64_t slot_bytes = 0;
    bool uses_host = false;
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) {
        const tla_array temporary = temporary_for(e, arg);
        slot_bytes += matrix_bytes(&temporary);
        uses_host |= e->operands.arrays[arg].data != NULL;
    }
    if (uses_host) TRY(teamla_can_borrow(e->ctx, &e->borrows));
    e->plan = teamla_plan_for(e->ctx, e->call->routine, &e->operands, slot_bytes);
    const int64_t batch = e->operands.sizes.batch, piece = piece_size(e);
    for (int64_t first = 0; first < batch; first += piece) TRY(run_piece(e, first, least(piece, batch - first)));
    if (is_twin(e->ctx)) return TLA_OK;
    return uses_host ? OPENCL(clFinish, e->ctx->queue) : OPENCL(clFlush, e->ctx->queue);
}

static bool has_entries_to_write(const execution *e) {
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++)
        if (e->call->routine->parameters[arg].role & WRITES && !is_empty(&e->operands.arrays[arg])) return true;
    return false;
}

tla_status teamla_run(tla_context *ctx, teamla_call call) {
    fenv_t callers;  // may round otherwise, flush subnormals or trap, and the twin runs on this thread
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    execution e = {.ctx = ctx, .call = &call};
    tla_status status = teamla_check_arguments(ctx, &call, &e.operands);
    if (status == TLA_OK && has_entries_to_write(&e)) {
        pthread_mutex_lock(&ctx->lock);
        status = execute(&e);
        if (status == TLA_OK)
            teamla_trim_spares(ctx, teamla_memory_budget(ctx));
        else
            teamla_release_spares(ctx);  // a driver may learn only at a launch that it has no room for one
        pthread_mutex_unlock(&ctx->lock);
    }
    fesetenv(&callers);
    return teamla_blame(call.name, status);
}
