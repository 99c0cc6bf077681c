// Failures, as a status and this thread's message.
#ifndef TEAMLA_RUNTIME_ERROR_H
#define TEAMLA_RUNTIME_ERROR_H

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

void teamla_explain_opencl(cl_int code, const char *function);

static inline tla_status teamla_opencl(cl_int code, const char *function) {
    if (code == CL_SUCCESS) return TLA_OK;
    teamla_explain_opencl(code, function);
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_MEM_OBJECT_ALLOCATION_FAILURE ? TLA_OUT_OF_MEMORY
                                                                                     : TLA_DEVICE_ERROR;
}
#define OPENCL(function, ...) teamla_opencl(function(__VA_ARGS__), #function)

#define OUT_OF_MEMORY(bytes) FAIL(TLA_OUT_OF_MEMORY, "no host memory for %zu bytes", (size_t)(bytes))
#define NO_MEMORY_FOR(what) FAIL(TLA_OUT_OF_MEMORY, "no host memory for " what)

#endif
