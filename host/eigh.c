// The symmetric eigensolvers.
#include "error.h"
#include "routine.h"

#define EIGH_PARAMETERS                                \
    [TLA_ARG_LIST] = {"w", "n1", WRITES, 0}, INFO_OUT, \
    {"a", "nn", READS, 0}, [TLA_ARG_X] = {"v", "nn", WRITES | OPTIONAL, IN_PLACE_OF(A)}

static int64_t jacobi_work(const teamla_sizes *s) { return tla_eigh_work_size(s->n); }
static int64_t tridiagonal_work(const teamla_sizes *s) { return tla_eigh_tridiagonal_work_size(s->n); }

static const teamla_routine jacobi = {.parameters = {EIGH_PARAMETERS, {"the unwanted vectors", "nn", TEMPORARY, 0}},
                                      .work_size = jacobi_work,
                                      .cubic_cost = 100,
                                      .team = ENTRY_jacobi,
                                      .lanes = ENTRY_lane_eigh};

static const teamla_routine tridiagonal = {
    .parameters = {EIGH_PARAMETERS}, .work_size = tridiagonal_work, .cubic_cost = 10, .team = ENTRY_divide};

tla_status tla_eigh(tla_context *ctx, const tla_array *a, const tla_array *w, const tla_array *v, const tla_array *info,
                    tla_eigh_method method) {
    if ((unsigned)method > TLA_EIGH_TRIDIAGONAL)
        return REFUSE("%s: method is %d, which is no tla_eigh_method", __func__, (int)method);
    const bool small = a && a->cols <= TLA_EIGH_JACOBI_MAX_N;
    const teamla_routine *routine =
        method == TLA_EIGH_JACOBI || (method == TLA_EIGH_AUTO && small) ? &jacobi : &tridiagonal;
    return teamla_run(ctx, (teamla_call){__func__, routine, .arrays = {NULL, w, info, a, NULL, v}});
}
