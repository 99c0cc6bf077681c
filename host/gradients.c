// The reverse-mode gradients.
#include "routine.h"

// The gradients of a solve's matrix and right-hand side, then its solution and that one's gradient.
#define SOLVE_GRADIENTS(da, db, x, dx)                                                                   \
    [TLA_ARG_A] = {da, "nn", UPDATES | OPTIONAL, 0}, {db, "nk", UPDATES | OPTIONAL, IN_PLACE_OF(EXTRA)}, \
    {x, "nk", READS, 0}, {                                                                               \
        dx, "nk", READS, 0                                                                               \
    }

static int64_t solve_work(const teamla_sizes *s) { return tla_solve_backward_work_size(s->n, s->k); }
static int64_t cholesky_work(const teamla_sizes *s) { return tla_cholesky_backward_work_size(s->n); }

tla_status tla_lower_solve_backward(tla_context *ctx, const tla_array *l, const tla_array *z, const tla_array *dz,
                                    const tla_array *dl, const tla_array *dy) {
    static const teamla_routine routine = {
        .parameters = {{"l", "nn", READS, 0}, SOLVE_GRADIENTS("dl", "dy", "z", "dz")},
        .work_size = solve_work,
        .team = ENTRY_triangle_backward};
    return teamla_run(ctx,
                      (teamla_call){__func__, &routine, {l, NULL, NULL, dl, dy, z, dz}, .mode = TLA_TRIANGLE_LOWER});
}

tla_status tla_upper_solve_backward(tla_context *ctx, const tla_array *u, const tla_array *z, const tla_array *dz,
                                    const tla_array *du, const tla_array *dy) {
    static const teamla_routine routine = {
        .parameters = {{"u", "nn", READS, 0}, SOLVE_GRADIENTS("du", "dy", "z", "dz")},
        .work_size = solve_work,
        .team = ENTRY_triangle_backward};
    return teamla_run(ctx,
                      (teamla_call){__func__, &routine, {u, NULL, NULL, du, dy, z, dz}, .mode = TLA_TRIANGLE_UPPER});
}

tla_status tla_lu_solve_backward(tla_context *ctx, const tla_lu_factor *f, const tla_array *x, const tla_array *dx,
                                 const tla_array *da, const tla_array *db) {
    static const teamla_routine routine = {.parameters = {LU_FACTOR(READS), SOLVE_GRADIENTS("da", "db", "x", "dx")},
                                           .work_size = solve_work,
                                           .team = ENTRY_lu_solve_backward};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {LU_ARRAYS(f), da, db, x, dx}});
}

tla_status tla_cho_solve_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *x,
                                  const tla_array *dx, const tla_array *dl, const tla_array *db) {
    static const teamla_routine routine = {
        .parameters = {CHOLESKY_FACTOR(READS), SOLVE_GRADIENTS("dl", "db", "x", "dx")},
        .work_size = solve_work,
        .team = ENTRY_cho_solve_backward};
    return teamla_run(ctx, (teamla_call){__func__, &routine, .arrays = {CHOLESKY_ARRAYS(f), dl, db, x, dx}});
}

tla_status tla_cho_logdet_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dlogdet,
                                   const tla_array *dl) {
    static const teamla_routine routine = {.parameters = {CHOLESKY_FACTOR(READS),
                                                          {"dl", "nn", UPDATES | OPTIONAL, 0},
                                                          [TLA_ARG_EXTRA] = {"dlogdet", "11", READS, 0}},
                                           .team = ENTRY_cho_logdet_backward};
    return teamla_run(ctx,
                      (teamla_call){__func__, &routine, .arrays = {CHOLESKY_ARRAYS(f), dl, [TLA_ARG_EXTRA] = dlogdet}});
}

static tla_status factor_backward(const char *name, tla_context *ctx, int mode, const tla_cholesky_factor *f,
                                  const tla_array *dl, const tla_array *da) {
    static const teamla_routine routine = {.parameters = {CHOLESKY_FACTOR(READS),
                                                          {"da", "nn", UPDATES | OPTIONAL, IN_PLACE_OF(EXTRA)},
                                                          [TLA_ARG_EXTRA] = {"dl", "nn", READS, 0}},
                                           .work_size = cholesky_work,
                                           .cubic_cost = 6,
                                           .team = ENTRY_cholesky_backward};
    return teamla_run(ctx, (teamla_call){name, &routine, {CHOLESKY_ARRAYS(f), da, [TLA_ARG_EXTRA] = dl}, .mode = mode});
}

tla_status tla_cholesky_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dl,
                                 const tla_array *da) {
    return factor_backward(__func__, ctx, TLA_CHOLESKY_SYMMETRIC, f, dl, da);
}

tla_status tla_cholesky_lower_backward(tla_context *ctx, const tla_cholesky_factor *f, const tla_array *dl,
                                       const tla_array *da) {
    return factor_backward(__func__, ctx, TLA_CHOLESKY_LOWER, f, dl, da);
}
