// The main program of every peer.
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../system.h"
#include "protocol.h"

static double timed_run(clockid_t clock) {
    const double start = seconds_on(clock);
    if (!library_run()) return INFINITY;
    const double by_host = seconds_on(clock) - start, by_device = library_device_seconds();
    return by_device > 0 ? by_device : by_host;
}

int main(void) {
    request r;
    ssize_t received = 0;
    while ((received = recv(STDIN_FILENO, &r, sizeof r, 0)) == sizeof r) {
        reply answer = {0};
        switch (r.command) {
        case BEGIN: library_start(r.device, answer.text, sizeof answer.text); break;
        case PREPARE: answer.value = library_prepare(&r.problem, r.first); break;
        case RESTORE: snprintf(answer.text, sizeof answer.text, "%s", library_restore(r.variant)); break;
        case RUN: answer.value = timed_run(r.clock); break;
        case CHECK: answer.value = (double)library_check(); break;
        case RELEASE: library_release(); break;
        }
        if (send(STDIN_FILENO, &answer, sizeof answer, 0) < 0) err(1, "send");
    }
    if (received != 0) errx(2, "this is a part of teamla-bench, which starts it");
    return 0;
}
