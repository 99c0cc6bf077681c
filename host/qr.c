// QR and least squares.
#include "array.h"
#include "routine.h"

#define QR_FACTOR(role) {"f->a", "mn", role, IN_PLACE_OF(A)}, {"f->tau", "n1", (role) | PACKED, 0}, FACTOR_INFO(role)
#define QR_ARRAYS(f) MEMBER(f, a), MEMBER(f, tau), MEMBER(f, info)
#define TALL_B_TO_X \
    [TLA_ARG_B] = {"b", "mk", READS, 0}, {"x", "nk", WRITES, IN_PLACE_OF(B)}, { "the copy of b", "mk", TEMPORARY, 0 }

static int64_t qr_work(const teamla_sizes *s) { return tla_qr_work_size(s->m, most(s->n, s->k)); }

tla_status tla_qr(tla_context *ctx, const tla_qr_factor *f, const tla_array *a) {
    static const teamla_routine routine = {.parameters = {QR_FACTOR(WRITES), {"a", "mn", READS, 0}},
                                           .work_size = qr_work,
                                           .tall = true,
                                           .cubic_cost = 2,
                                           .team = ENTRY_qr,
                                           .steps = ENTRY_qr_step};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {QR_ARRAYS(f), a}});
}

tla_status tla_qr_solve(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x) {
    static const teamla_routine routine = {.parameters = {QR_FACTOR(READS), TALL_B_TO_X},
                                           .work_size = qr_work,
                                           .tall = true,
                                           .team = ENTRY_qr_solve,
                                           .slices = ENTRY_qr_solve};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {QR_ARRAYS(f), NULL, b, x}});
}

tla_status tla_qr_gram_solve(tla_context *ctx, const tla_qr_factor *f, const tla_array *b, const tla_array *x) {
    static const teamla_routine routine = {
        .parameters = {QR_FACTOR(READS), B_TO_X}, .tall = true, .team = ENTRY_triangles, .slices = ENTRY_triangles};
    return teamla_run(ctx, (teamla_call){__func__, &routine, {QR_ARRAYS(f), NULL, b, x}, .mode = TLA_TRIANGLE_RTR});
}

tla_status tla_lstsq(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                     const tla_array *info) {
    static const teamla_routine routine = {.parameters = {{"the factor", "mn", TEMPORARY, 0},
                                                          {"tau", "n1", TEMPORARY, 0},
                                                          INFO_OUT,
                                                          {"a", "mn", READS, 0},
                                                          TALL_B_TO_X},
                                           .work_size = qr_work,
                                           .tall = true,
                                           .cubic_cost = 2,
                                           .team = ENTRY_lstsq,
                                           .lanes = ENTRY_lane_lstsq,
                                           .steps = ENTRY_qr_step,
                                           .slices = ENTRY_qr_solve};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {[TLA_ARG_INFO] = info, a, b, x}});
}
