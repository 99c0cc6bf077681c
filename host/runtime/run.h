// What a file of routines needs: to describe them, and to run a call.
#ifndef TEAMLA_RUNTIME_RUN_H
#define TEAMLA_RUNTIME_RUN_H

#include "array.h"
#include "error.h"
#include "methods.h"

// A factor's array, or NULL without a factor.
#define MEMBER(f, member) ((f) ? &(f)->member : NULL)

tla_status teamla_run(tla_context *ctx, teamla_call call);

#endif
