// Products and sums.
#include "error.h"
#include "routine.h"

// An output that is only set need not be copied to the device first.
#define MATMUL(role)                                                       \
    {                                                                      \
        .parameters = {[TLA_ARG_A] = {"a", "mn", READS | EITHER_ORDER, 0}, \
                       {"b", "nk", READS | EITHER_ORDER, 0},               \
                       {"c", "mk", role, 0}},                              \
        .any_size = true, .team = ENTRY_matmul, .slices = ENTRY_matmul     \
    }

#define BLOCK_SUM(role)                                                                                     \
    {                                                                                                       \
        .parameters = {[TLA_ARG_LIST] = {"options->rows", "r1", READS | INDICES | OPTIONAL, 0},             \
                       [TLA_ARG_A] = {"u", "mn", READS, 0},                                                 \
                       {"v", "mk", READS, 0},                                                               \
                       {"g", "nk", role, 0},                                                                \
                       {"options->weights", "m1", READS | PACKED | OPTIONAL, 0}},                           \
        .any_size = true, .team = ENTRY_block_sum, .lanes = ENTRY_lane_block_sum, .slices = ENTRY_block_sum \
    }

tla_status tla_matmul(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *c, tla_mode mode) {
    static const teamla_routine setting = MATMUL(WRITES), adding = MATMUL(UPDATES);
    if ((unsigned)mode > TLA_SUBTRACT) return REFUSE("%s: mode is %d, which is no tla_mode", __func__, (int)mode);
    return teamla_run(
        ctx, (teamla_call){__func__, mode == TLA_SET ? &setting : &adding, {[TLA_ARG_A] = a, b, c}, .mode = (int)mode});
}

tla_status tla_block_sum(tla_context *ctx, const tla_array *u, const tla_array *v, const tla_array *g,
                         const tla_block_sum_options *options) {
    static const teamla_routine setting = BLOCK_SUM(WRITES), adding = BLOCK_SUM(UPDATES);
    static const tla_block_sum_options defaults = {.size = sizeof defaults};
    if (!options) options = &defaults;
    if (options->size != sizeof *options)
        return REFUSE("%s: options->size is %zu, but this version knows only %zu", __func__, options->size,
                      sizeof *options);
    return teamla_run(ctx, (teamla_call){__func__,
                                         options->accumulate ? &adding : &setting,
                                         {NULL, options->rows, NULL, u, v, g, options->weights},
                                         .mode = options->accumulate ? TLA_ADD : TLA_SET});
}

tla_status tla_diag_add(tla_context *ctx, const tla_array *a, double scale, const tla_array *d) {
    static const teamla_routine routine = {
        .parameters = {[TLA_ARG_LIST] = {"d", "n1", READS | OPTIONAL, 0}, [TLA_ARG_A] = {"a", "nn", UPDATES, 0}},
        .any_size = true,
        .team = ENTRY_diag_add};
    return teamla_run(ctx, (teamla_call){__func__, &routine, {NULL, d, NULL, a}, .scale = scale});
}
