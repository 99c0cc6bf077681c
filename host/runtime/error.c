#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Room for the first errors in a compiler's log.
static _Thread_local char message[8192];

const char *tla_last_error(void) { return message; }

void teamla_explain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);  // NOLINT(clang-analyzer-valist.Uninitialized): it is
    va_end(arguments);
}

tla_status teamla_blame(const char *function, tla_status status) {
    if (status == TLA_OK) return status;
    char cause[sizeof message];
    memcpy(cause, message, sizeof cause);
    return FAIL(status, "%s: %s", function, cause);
}

static const char *meaning_of(cl_int code) {
    switch (code) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
    case CL_OUT_OF_HOST_MEMORY: return "the driver is out of host memory";
    case CL_OUT_OF_RESOURCES:
        return "the device is out of resources or has stopped a kernel; if calls keep failing, open a new context";
    case CL_INVALID_CONTEXT:
    case CL_INVALID_COMMAND_QUEUE: return "the queue or its context is not usable; open a new context";
    default: return "see CL/cl.h";
    }
}

void teamla_explain_opencl(cl_int code, const char *function) {
    teamla_explain("%s failed with error %d (%s)", function, code, meaning_of(code));
}
