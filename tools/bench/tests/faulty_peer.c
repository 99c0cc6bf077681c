// A peer with a quick way and a slow one, which compute nothing. The size of the matrices chooses a fault.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../peers/protocol.h"

enum { QUICK_ENDS = 3, QUICK_IS_WRONG = 4, PREPARING_ENDS = 5, BENCHMARK_ENDS = 6 };

static int n;
static bool is_quick;

void library_start(uuid device, char *description, size_t size) {
    (void)device;
    snprintf(description, size, "Faulty");
}

int library_prepare(const problem *wanted, int64_t first) {
    (void)first;
    n = wanted->n;
    if (n == PREPARING_ENDS) _Exit(1);
    if (n == BENCHMARK_ENDS) kill(getppid(), SIGKILL);  // as a driver's crash would end it
    return 2;
}

const char *library_restore(int index) {
    is_quick = index == 0;
    return is_quick ? "quick" : "slow";
}

bool library_run(void) {
    if (is_quick && n == QUICK_ENDS) _Exit(1);
    return true;
}

double library_device_seconds(void) { return is_quick ? 100 : 200; }
int64_t library_check(void) { return is_quick && n == QUICK_IS_WRONG; }
void library_release(void) {}
