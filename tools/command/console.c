#include "console.h"

#include <err.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    const char *activity;
    int64_t done, total;
    bool drawn;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

void quit(int status, const char *format, ...) {
    hide_progress();
    va_list arguments;
    va_start(arguments, format);
    verrx(status, format, arguments);
}

void require(tla_status status) {
    if (status == TLA_OK) return;
    const bool bad_request = status == TLA_INVALID_ARGUMENT || status == TLA_UNSUPPORTED || status == TLA_NO_DEVICE;
    quit(bad_request ? STATUS_BAD_INPUT : STATUS_FAILED, "%s", tla_last_error());
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

// A thread draws the line, since one call of the library may take minutes.
static void *draw_progress(void *unused) {
    const double start = seconds_now();
    for (sleep(1);; usleep(250000)) {
        pthread_mutex_lock(&progress.lock);
        if (progress.activity) {
            fprintf(stderr, "\r\033[K%s", progress.activity);
            if (progress.total > 1) fprintf(stderr, ", %d%%", (int)(100 * progress.done / progress.total));
            fprintf(stderr, ", %.0f s", seconds_now() - start);
            progress.drawn = true;
        }
        pthread_mutex_unlock(&progress.lock);
    }
    return unused;
}

static void start_drawing(void) {
    pthread_t thread;
    if (isatty(STDERR_FILENO) && pthread_create(&thread, NULL, draw_progress, NULL) == 0) pthread_detach(thread);
}

void show_progress(const char *activity, int64_t done, int64_t total) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_drawing);
    pthread_mutex_lock(&progress.lock);
    progress.activity = activity;
    progress.done = done;
    progress.total = total;
    pthread_mutex_unlock(&progress.lock);
}

void hide_progress(void) {
    pthread_mutex_lock(&progress.lock);
    if (progress.drawn) fputs("\r\033[K", stderr);
    progress.activity = NULL;
    progress.drawn = false;
    pthread_mutex_unlock(&progress.lock);
}
