// The options that a device's compiler gets.
#ifndef TEAMLA_RUNTIME_OPTIONS_H
#define TEAMLA_RUNTIME_OPTIONS_H

#include "context.h"

// Sets ctx->options, which the caller frees.
tla_status teamla_choose_options(tla_context *ctx);

// Fails with `status` if the options, which come from `origin` and may be null, ask for fast math. Not every such
// option defines a macro by which kernel.h could refuse it.
tla_status teamla_refuse_fast_math(const char *options, const char *origin, tla_status status);

#endif
