#include "supervise.h"

#include <err.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

progress *supervise(void) {
    progress *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) err(1, "mmap");
    for (size_t fatal_row = SIZE_MAX;; fatal_row = shared->row) {
        const pid_t child = fork();
        if (child < 0) err(1, "fork");
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            return shared;
        }
        int status = 0;
        if (waitpid(child, &status, 0) < 0) err(1, "waitpid");
        if (WIFSIGNALED(status)) warnx("the measuring process ended: %s", strsignal(WTERMSIG(status)));
        if (!shared->measuring) exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
        if (shared->row == fatal_row) errx(1, "a new process could not go on");
    }
}
