// Makes a teamla command whose device has the fault that $FAULT names. It strikes the last entry of the last matrix,
// and only in the shared launch shape, so the host's own results stay right.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "dense.h"

__typeof__(tla_set_launch_shape) __real_tla_set_launch_shape, __wrap_tla_set_launch_shape;
__typeof__(tla_same_bits) __real_tla_same_bits, __wrap_tla_same_bits;
__typeof__(tla_solve) __real_tla_solve, __wrap_tla_solve;
__typeof__(tla_block_sum) __real_tla_block_sum, __wrap_tla_block_sum;

static const tla_context *faulty;

static bool fault_is(const char *name) {
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static void spoil(const tla_array *x) {
    const int64_t m = x->batch - 1, row = x->rows - 1, col = x->cols - 1;
    const double value = dense_get(x, m, row, col);
    if (fault_is("bit"))
        dense_set(x, m, row, col, x->type == TLA_F32 ? nextafterf((float)value, 0) : nextafter(value, 0));
    if (fault_is("far")) dense_set(x, m, row, col, 2 * value + 1);
    if (fault_is("nan")) dense_set(x, m, row, col, NAN);
}

tla_status __wrap_tla_set_launch_shape(tla_context *ctx, tla_launch_shape shape) {
    faulty = shape == TLA_LAUNCH_SHARED ? ctx : NULL;
    return __real_tla_set_launch_shape(ctx, shape);
}

tla_status __wrap_tla_same_bits(tla_context *ctx, tla_type type, int *same) {
    const tla_status status = __real_tla_same_bits(ctx, type, same);
    if (getenv("INEXACT")) *same = 0;
    return status;
}

tla_status __wrap_tla_solve(tla_context *ctx, const tla_array *a, const tla_array *b, const tla_array *x,
                            const tla_array *info) {
    if (ctx == faulty && fault_is("refusal")) return TLA_UNSUPPORTED;
    if (ctx == faulty && fault_is("error")) return __real_tla_solve(ctx, a, b, x, NULL);
    const tla_status status = __real_tla_solve(ctx, a, b, x, info);
    if (ctx == faulty && fault_is("info")) dense_set(info, info->batch - 1, 0, 0, 1);
    if (ctx == faulty) spoil(x);
    return status;
}

tla_status __wrap_tla_block_sum(tla_context *ctx, const tla_array *u, const tla_array *v, const tla_array *g,
                                const tla_block_sum_options *options) {
    const tla_status status = __real_tla_block_sum(ctx, u, v, g, options);
    if (ctx == faulty && !options) spoil(g);
    return status;
}
