// Prints a hash of the twin's results for each routine and precision, over the quick check's problems.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "check.h"
#include "dense.h"

typedef struct {
    tla_type type;
    uint64_t hash;
    bool failed;
} digest;

static void on_case(void *data, const check_case *c) {
    digest *d = data;
    d->hash = d->hash * 31 + c->hash;
    if (c->failure) fprintf(stderr, "%s, n = %d: %s\n", c->routine, c->size.n, c->failure);
    d->failed |= c->failure || c->refusal;
}

static void on_routine_end(void *data, const char *routine, int done, int total) {
    (void)done, (void)total;
    digest *d = data;
    printf("%016" PRIx64 " %-6s %s\n", d->hash, precision_name(d->type), routine);
    d->hash = 0;
}

int main(void) {
    digest d = {0};
    tla_context *twin;
    tla_status status = tla_open(&twin, "host");
    for (d.type = TLA_F32; !status && d.type <= TLA_F64; d.type++)
        status = check_device(twin,
                              &(check_plan){d.type, .quick = true, .team = 1, .listener = &d, on_case, on_routine_end});
    if (status) fprintf(stderr, "%s\n", tla_last_error());
    tla_close(twin);
    return status || d.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
