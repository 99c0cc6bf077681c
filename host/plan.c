#include "plan.h"

#include <inttypes.h>

#include "array.h"
#include "error.h"

enum {
    LANES_FROM_BATCH = 128,  // below this, the launch costs more than lanes save
    LANE_TEAM = 64,          // work-items, and so matrices, in a cooperative team of lanes
    WIDEST_VECTOR = 16,
    SLOTS_PER_CORE = 16,  // enough to even out a CPU's cores
    MOST_SLOTS = 1 << 20,
    FORCED_PARTS = 3,
    NARROWEST_SLICE = 32
};

// In operations: what repays a launch for each step, or one launch; and what a watchdog surely allows for one team
// and for the whole device.
static const double steps_from = 2e7, slices_from = 4e6, watched_team = 2e8, watched_launch = 1e10;

static bool is_cpu(const tla_context *ctx) {
    return ctx->device.info.kind == TLA_DEVICE_CPU || ctx->device.info.kind == TLA_DEVICE_HOST;
}

static double operations(const teamla_routine *routine, const teamla_sizes *s) {
    return (double)most(s->m, s->r) * (double)s->n * (double)(routine->cubic_cost * s->n + s->k) + 1;
}

// A GPU's compute unit has registers for about 256 of our work-items. Two teams there cover each other's panels, so
// one gets them all only when matrices are few. Small teams waste less on a small matrix.
static int64_t tuned_team_size(const tla_context *ctx, int64_t rows, int64_t cols, int64_t batch) {
    if (ctx->team_size) return ctx->team_size;
    if (ctx->device.cpu_profile) return 1;
    const bool many = batch >= 2 * ctx->device.info.compute_units;
    const int64_t largest = many ? 128 : 256, entries_each = many ? 128 : 16;
    int64_t size = 32;
    while (size < largest && size * entries_each < rows * cols && !is_cpu(ctx)) size *= 2;
    return least(size, ctx->device.info.max_team_size);
}

static bool lanes_possible(const tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands) {
    const teamla_sizes *s = &operands->sizes;
    // A work-item's registers hold only the smallest matrices.
    const int64_t most_n = is_cooperative(ctx) ? TLA_LANE_UNROLLED_N : TLA_LANE_MAX_N;
    bool possible = routine->lanes && s->m > 0 && s->n > 0 && s->n <= most_n && s->k <= TLA_LANE_MAX_K;
    // A lane's QR has one tile and one panel. A CPU runs a large team of them out of stack.
    if (routine->tall && (s->m > TLA_SUM_TILE || s->n > TLA_QR_PANEL || ctx->team_size > 256)) possible = false;
    for (int arg = 0; arg < TLA_ARG_COUNT; arg++) {
        const tla_array *a = &operands->arrays[arg];
        if (a->type && (is_empty(a) || (a->col_stride == 1 && !has_dense_matrices(a)))) possible = false;
    }
    return possible && s->r == 0;
}

static tla_launch_shape choose_shape(const tla_context *ctx, const teamla_routine *routine,
                                     const teamla_operands *operands) {
    const teamla_sizes *s = &operands->sizes;
    const bool lanes = lanes_possible(ctx, routine, operands), shared = routine->steps || routine->slices;
    if (ctx->shape == TLA_LAUNCH_LANE && lanes) return TLA_LAUNCH_LANE;
    if (ctx->shape == TLA_LAUNCH_SHARED && shared) return TLA_LAUNCH_SHARED;
    if (ctx->shape != TLA_LAUNCH_AUTO || ctx->team_size) return TLA_LAUNCH_TEAM;

    if (lanes && s->batch >= LANES_FROM_BATCH) return TLA_LAUNCH_LANE;
    const double work = operations(routine, s);
    const bool wide = (routine->steps || routine->any_size ? most(s->n, s->k) : s->k) >= 2 * NARROWEST_SLICE;
    const bool idle_units = 2 * s->batch <= ctx->device.info.compute_units;
    if (shared && wide && idle_units && work >= (routine->steps ? steps_from : slices_from)) return TLA_LAUNCH_SHARED;
    if (shared && ctx->device.has_watchdog && work > watched_team) return TLA_LAUNCH_SHARED;
    return TLA_LAUNCH_TEAM;
}

int64_t teamla_memory_budget(const tla_context *ctx) {
    const tla_device_info *info = &ctx->device.info;
    return least(is_cpu(ctx) ? 16 << 20 : info->global_bytes / 4, info->max_buffer_bytes);
}

teamla_plan teamla_plan_for(const tla_context *ctx, const teamla_routine *routine, const teamla_operands *operands,
                            int64_t slot_bytes) {
    const teamla_sizes *s = &operands->sizes;
    const int64_t units = ctx->device.info.compute_units;
    teamla_plan plan = {.shape = choose_shape(ctx, routine, operands),
                        .team_size = tuned_team_size(ctx, s->m, most(s->n, s->k), s->batch),
                        .parts = 1,
                        .most_items = s->batch,
                        .most_slots = is_cpu(ctx) ? SLOTS_PER_CORE * units : MOST_SLOTS};
    if (ctx->device.has_watchdog) plan.most_items = most((int64_t)(watched_launch / operations(routine, s)), 1);
    if (plan.shape == TLA_LAUNCH_LANE) {
        if (!ctx->team_size && is_cooperative(ctx)) plan.team_size = least(LANE_TEAM, ctx->device.info.max_team_size);
        return plan;
    }
    // Every compute unit gets scratch, even beyond the budget.
    const int64_t bytes = most(slot_bytes, 1), fitting = most(teamla_memory_budget(ctx) / bytes, units);
    if (slot_bytes)
        plan.most_slots = most(least(least(plan.most_slots, fitting), ctx->device.info.max_buffer_bytes / bytes), 1);
    if (plan.shape == TLA_LAUNCH_SHARED) {
        const int64_t slices = ceil_div(most(most(routine->any_size ? s->m : 0, s->n), s->k), NARROWEST_SLICE);
        const int64_t wanted = (is_cpu(ctx) ? units : 2 * units) / least(s->batch, plan.most_items);
        plan.parts = ctx->shape == TLA_LAUNCH_SHARED && wanted < 2 ? FORCED_PARTS : most(least(wanted, slices), 1);
        plan.block = s->n >= 1536 ? 128 : 64;
        if (s->n >= 3072 && !routine->tall) plan.block *= 2;
        if (routine->tall || !is_cpu(ctx)) plan.block /= 2;
        plan.most_items = least(plan.most_items, plan.most_slots);
    }
    return plan;
}

int64_t teamla_chunk_for(const teamla_plan *plan, int64_t items) {
    const int64_t lanes = plan->shape == TLA_LAUNCH_LANE ? most(plan->team_size, WIDEST_VECTOR) : 1;
    return ceil_div(ceil_div(items, plan->most_slots), lanes) * lanes;
}

tla_status tla_team_size(tla_context *ctx, int64_t n, int64_t batch, int64_t *size) {
    if (!ctx || !size) return REFUSE("%s: %s is NULL", __func__, ctx ? "size" : "ctx");
    if (n < 0 || batch < 0)
        return REFUSE("%s: n is %" PRId64 " and batch is %" PRId64 ", but neither may be negative", __func__, n, batch);
    pthread_mutex_lock(&ctx->lock);
    *size = tuned_team_size(ctx, least(n, TLA_MAX_N), least(n, TLA_MAX_N), batch);
    pthread_mutex_unlock(&ctx->lock);
    return TLA_OK;
}
