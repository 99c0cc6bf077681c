// Cholesky and the triangular solves.
#include "routine.h"

static const teamla_routine cholesky = {.parameters = {CHOLESKY_FACTOR(WRITES), {"a", "nn", READS, 0}},
                                        .cubic_cost = 1,
                                        .team = ENTRY_cholesky,
                                        .lanes = ENTRY_lane_cholesky,
                                        .steps = ENTRY_cholesky_step};

tla_status tla_cholesky(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *a) {
    return teamla_run(ctx, (teamla_call){__func__, &cholesky, {CHOLESKY_ARRAYS(f), a}, .mode = TLA_CHOLESKY_SYMMETRIC});
}

tla_status tla_cholesky_lower(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *a) {
    return teamla_run(ctx, (teamla_call){__func__, &cholesky, {CHOLESKY_ARRAYS(f), a}, .mode = TLA_CHOLESKY_LOWER});
}

tla_status tla_cholesky_from(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *l) {
    static const teamla_routine routine = {.parameters = {CHOLESKY_FACTOR(WRITES), {"l", "nn", READS, 0}},
                                           .team = ENTRY_cholesky,
                                           .lanes = ENTRY_lane_cholesky};
    return teamla_run(ctx, (teamla_call){__func__, &routine, {CHOLESKY_ARRAYS(f), l}, .mode = TLA_CHOLESKY_FROM});
}

#define TRIANGLE_KERNELS .team = ENTRY_triangles, .lanes = ENTRY_lane_triangles, .slices = ENTRY_triangles

static tla_status solve_on_factor(const char *name, tla_context *ctx, int mode, const tla_cholesky_factor *f,
                                  const tla_array *b, const tla_array *x) {
    static const teamla_routine routine = {.parameters = {CHOLESKY_FACTOR(READS), B_TO_X}, TRIANGLE_KERNELS};
    return teamla_run(ctx, (teamla_call){name, &routine, {CHOLESKY_ARRAYS(f), NULL, b, x}, .mode = mode});
}

tla_status tla_cho_solve(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return solve_on_factor(__func__, ctx, TLA_TRIANGLE_LLT, f, b, x);
}

tla_status tla_tri_lower(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return solve_on_factor(__func__, ctx, TLA_TRIANGLE_L, f, b, x);
}

tla_status tla_tri_upper_t(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *b, const tla_array *x) {
    return solve_on_factor(__func__, ctx, TLA_TRIANGLE_LT, f, b, x);
}

#define Y_TO_Z [TLA_ARG_B] = {"y", "nk", READS, 0}, [TLA_ARG_X] = {"z", "nk", WRITES, IN_PLACE_OF(B)}

tla_status tla_lower_solve(tla_context *ctx, const tla_array *l, const tla_array *y, const tla_array *z,
                           const tla_array *info) {
    static const teamla_routine routine = {.parameters = {{"l", "nn", READS, 0}, INFO_OUT, Y_TO_Z}, TRIANGLE_KERNELS};
    return teamla_run(ctx, (teamla_call){__func__, &routine, {l, NULL, info, NULL, y, z}, .mode = TLA_TRIANGLE_LOWER});
}

tla_status tla_upper_solve(tla_context *ctx, const tla_array *u, const tla_array *y, const tla_array *z,
                           const tla_array *info) {
    static const teamla_routine routine = {.parameters = {{"u", "nn", READS, 0}, INFO_OUT, Y_TO_Z}, TRIANGLE_KERNELS};
    return teamla_run(ctx, (teamla_call){__func__, &routine, {u, NULL, info, NULL, y, z}, .mode = TLA_TRIANGLE_UPPER});
}

tla_status tla_cho_logdet(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *logdet) {
    static const teamla_routine routine = {
        .parameters = {CHOLESKY_FACTOR(READS), [TLA_ARG_X] = {"logdet", "11", WRITES, 0}},
        .team = ENTRY_determinant,
        .lanes = ENTRY_lane_determinant};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {CHOLESKY_ARRAYS(f), [TLA_ARG_X] = logdet}});
}

tla_status tla_solve_spd(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                         const tla_array *info) {
    static const teamla_routine routine = {
        .parameters = {{"the factor", "nn", TEMPORARY, 0}, INFO_OUT, {"a", "nn", READS, 0}, B_TO_X},
        .cubic_cost = 1,
        .team = ENTRY_solve_spd,
        .lanes = ENTRY_lane_solve_spd,
        .steps = ENTRY_cholesky_step,
        .slices = ENTRY_triangles,
        .slices_mode = TLA_TRIANGLE_LLT};
    return teamla_run(
        ctx, (teamla_call){__func__, &routine, {[TLA_ARG_INFO] = info, a, b, x}, .mode = TLA_CHOLESKY_SYMMETRIC});
}
