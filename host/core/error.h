// Failures, as a status and this thread's message.
#ifndef TEAMLA_CORE_ERROR_H
#define TEAMLA_CORE_ERROR_H

#include <fenv.h>
#include <teamla/teamla.h>

// Returns the status of `call` from the enclosing function, unless it is TLA_OK.
#define TRY(call)                          \
    do {                                   \
        const tla_status tried = (call);   \
        if (tried != TLA_OK) return tried; \
    } while (0)

// Sets the message. FAIL does so and yields the status.
__attribute__((format(printf, 1, 2))) void teamla_explain(const char *format, ...);
#define FAIL(status, ...) (teamla_explain(__VA_ARGS__), (tla_status)(status))
#define REFUSE(...) FAIL(TLA_INVALID_ARGUMENT, __VA_ARGS__)

// Puts the name of the public function before the message of a failure, and passes the status on.
tla_status teamla_blame(const char *function, tla_status status);

// A public function that computes or may start a driver runs between these two, in the default floating-point
// environment. The caller's may round otherwise, flush subnormals or trap, and new threads inherit it.
typedef struct {
    const char *function;
    fenv_t callers;
} teamla_visit;

teamla_visit teamla_enter(const char *function);
// Passes the status on, with the function's name, if there is one, before the message of a failure.
tla_status teamla_leave(const teamla_visit *visit, tla_status status);

#define OUT_OF_MEMORY(bytes) FAIL(TLA_OUT_OF_MEMORY, "no host memory for %zu bytes", (size_t)(bytes))
#define NO_MEMORY_FOR(what) FAIL(TLA_OUT_OF_MEMORY, "no host memory for " what)

#endif
