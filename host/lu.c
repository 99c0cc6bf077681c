// LU and what is built on it.
#include "routine.h"

tla_status tla_lu(tla_context *ctx, const tla_lu_factor *f, const tla_array *a) {
    static const teamla_routine routine = {.parameters = {LU_FACTOR(WRITES), [TLA_ARG_A] = {"a", "nn", READS, 0}},
                                           .cubic_cost = 1,
                                           .team = ENTRY_lu,
                                           .lanes = ENTRY_lane_lu,
                                           .steps = ENTRY_lu_step};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {LU_ARRAYS(f), a}});
}

static const teamla_routine lu_solve = {.parameters = {LU_FACTOR(READS), B_TO_X},
                                        .team = ENTRY_lu_solve,
                                        .lanes = ENTRY_lane_lu_solve,
                                        .slices = ENTRY_lu_solve};

tla_status tla_lu_solve(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x) {
    return teamla_run(ctx, (teamla_call){__func__, &lu_solve, {LU_ARRAYS(f), NULL, b, x}, .mode = TLA_SOLVE_PLAIN});
}

tla_status tla_lu_solve_t(tla_context *ctx, const tla_lu_factor *f, const tla_array *b, const tla_array *x) {
    return teamla_run(ctx,
                      (teamla_call){__func__, &lu_solve, {LU_ARRAYS(f), NULL, b, x}, .mode = TLA_SOLVE_TRANSPOSED});
}

tla_status tla_lu_inverse(tla_context *ctx, const tla_lu_factor *f, const tla_array *inverse) {
    static const teamla_routine routine = {
        .parameters = {LU_FACTOR(READS), [TLA_ARG_X] = {"inverse", "nn", WRITES | APART, IN_PLACE_OF(FACTOR)}},
        .k_is_n = true,
        .team = ENTRY_lu_solve,
        .lanes = ENTRY_lane_lu_solve,
        .slices = ENTRY_lu_solve};
    return teamla_run(
        ctx, (teamla_call){__func__, &routine, {LU_ARRAYS(f), [TLA_ARG_X] = inverse}, .mode = TLA_SOLVE_INVERSE});
}

tla_status tla_lu_det(tla_context *ctx, const tla_lu_factor *f, const tla_array *det) {
    static const teamla_routine routine = {.parameters = {LU_FACTOR(READS), [TLA_ARG_A] = {"det", "11", WRITES, 0}},
                                           .team = ENTRY_determinant,
                                           .lanes = ENTRY_lane_determinant};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {LU_ARRAYS(f), det}});
}

tla_status tla_lu_logdet(tla_context *ctx, const tla_lu_factor *f, const tla_array *sign, const tla_array *log) {
    static const teamla_routine routine = {
        .parameters = {LU_FACTOR(READS), [TLA_ARG_B] = {"sign", "11", WRITES, 0}, {"log", "11", WRITES, 0}},
        .team = ENTRY_determinant,
        .lanes = ENTRY_lane_determinant};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {LU_ARRAYS(f), NULL, sign, log}});
}

tla_status tla_solve(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                     const tla_array *info) {
    static const teamla_routine routine = {.parameters = {{"the factor", "nn", TEMPORARY, 0},
                                                          {"the pivots", "n1", TEMPORARY | INTEGERS, 0},
                                                          INFO_OUT,
                                                          {"a", "nn", READS, 0},
                                                          B_TO_X},
                                           .cubic_cost = 1,
                                           .team = ENTRY_solve,
                                           .lanes = ENTRY_lane_solve,
                                           .steps = ENTRY_lu_step,
                                           .slices = ENTRY_lu_solve,
                                           .slices_mode = TLA_SOLVE_PLAIN};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {[TLA_ARG_INFO] = info, a, b, x}});
}
