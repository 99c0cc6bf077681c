// What a file of routines needs: to describe them, and to run a call.
#ifndef TEAMLA_CORE_RUN_H
#define TEAMLA_CORE_RUN_H

#include "array.h"
#include "context.h"
#include "error.h"
#include "methods.h"

// A factor's array, or NULL without a factor.
#define MEMBER(f, member) ((f) ? &(f)->member : NULL)

// The body of a public function. The other arguments are a teamla_call's, from its routine on.
#define RUN(ctx, ...) teamla_run(ctx, &(teamla_call){__func__, __VA_ARGS__})

tla_status teamla_run(tla_context *ctx, const teamla_call *call);
// The same on one runner of a context that the caller has locked.
tla_status teamla_run_on(teamla_runner *runner, const teamla_call *call);

#endif
