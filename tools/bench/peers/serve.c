// The main program of every peer. With --probe it only starts the library and names it.
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../system.h"
#include "protocol.h"

static double timed_run(clockid_t clock) {
    const double start = seconds_on(clock);
    return library_run() ? seconds_on(clock) - start : INFINITY;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--probe") == 0) {
        reply description;
        library_start((uuid){{0}}, description.text, sizeof description.text);
        return puts(description.text) < 0;
    }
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
