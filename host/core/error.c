#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Enough for the first errors in a compiler's log.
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

teamla_visit teamla_enter(const char *function) {
    teamla_visit visit = {function};
    fegetenv(&visit.callers);
    fesetenv(FE_DFL_ENV);
    return visit;
}

tla_status teamla_leave(const teamla_visit *visit, tla_status status) {
    fesetenv(&visit->callers);
    return visit->function ? teamla_blame(visit->function, status) : status;
}
