// Several processes, each with several threads, start at once and build one program into an empty driver cache.
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

enum { PROCESSES = 3, THREADS = 2 };

typedef struct {
    tla_device_info device;
    bool right;
} outcome;

static void *start(void *argument) {
    outcome *result = argument;
    float entries[] = {1, 2, 3, 4};
    const tla_array a = tla_host_array(entries, TLA_F32, 1, 2, 2);
    tla_context *best = NULL, *ctx = NULL;
    result->device.size = sizeof result->device;
    if (tla_open(&best, NULL) || tla_describe(best, &result->device) || tla_open(&ctx, result->device.name) ||
        tla_diag_add(ctx, &a, 0.5, NULL))
        fprintf(stderr, "%s\n", tla_last_error());
    tla_close(ctx);
    tla_close(best);
    result->right = entries[0] == 1.5F && entries[1] == 2 && entries[2] == 3 && entries[3] == 4.5F;
    return NULL;
}

// A thread that finds a driver half started must not fall back to the host.
static bool threads_succeed(void) {
    pthread_t threads[THREADS];
    outcome results[THREADS] = {0};
    for (int t = 0; t < THREADS; t++)
        if (pthread_create(&threads[t], NULL, start, &results[t]) != 0) return false;
    for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
    FOR_EACH (result, results)
        if (!result->right || result->device.id != results[0].device.id) return false;
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

// This process itself never starts OpenCL, which would not survive the fork.
static void processes_share_a_cold_cache(void **state) {
    (void)state;
    char cache[] = "cold-cache-XXXXXX";
    assert_non_null(mkdtemp(cache));
    setenv("POCL_CACHE_DIR", cache, 1);
    setenv("CUDA_CACHE_PATH", cache, 1);
    fflush(NULL);
    for (int i = 0; i < PROCESSES; i++)
        if (fork() == 0) exit(threads_succeed() ? EXIT_SUCCESS : EXIT_FAILURE);
    int succeeded = 0, status = 0;
    while (wait(&status) > 0) succeeded += status == 0;
    assert_int_equal(nftw(cache, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
    assert_int_equal(succeeded, PROCESSES);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(processes_share_a_cold_cache)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
