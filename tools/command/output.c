#include "output.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"
#include "formats/formats.h"

enum { MAX_STAGED = 3 };
static char temporaries[MAX_STAGED][PATH_MAX], destinations[MAX_STAGED][PATH_MAX];
static int staged_count;
static pthread_mutex_t staging = PTHREAD_MUTEX_INITIALIZER;  // held while a temporary file comes or goes
static sigset_t awaited_signals;

static void check(bool succeeded, const char *path) {
    if (!succeeded) quit(STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
}

typedef struct {
    const char *extension;
    void (*write)(FILE *, const matrix *);
    bool holds_batch;
} format;

static const format *format_of(const char *path) {
    static const format formats[] = {
        {".csv", write_csv, false}, {".mtx", write_matrix_market, false}, {".npy", write_npy, true}};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof formats / sizeof *formats; i++)
        if (strcasecmp(dot, formats[i].extension) == 0) return &formats[i];
    quit(STATUS_BAD_INPUT, "%s: unknown format: an output's name ends in .csv, .mtx or .npy", path);
}

// Sets `out` to `name` in the folder that holds `path`, which must exist. `out` may be `path`.
static bool name_beside(const char *path, const char *name, char out[static PATH_MAX]) {
    char copy[PATH_MAX], folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    if (!realpath(dirname(copy), folder)) return false;
    errno = ENAMETOOLONG;
    return snprintf(out, PATH_MAX, "%s/%s", name[0] == '/' ? "" : folder, name) < PATH_MAX;
}

// The absolute path of a file that need not exist. Replacing it keeps any symbolic link to it.
static void resolve(const char *path, char resolved[static PATH_MAX]) {
    char last[PATH_MAX], target[PATH_MAX];
    snprintf(last, sizeof last, "%s", path);
    while (!realpath(last, resolved)) {
        check(errno == ENOENT, path);  // which also ends a loop of links
        const ssize_t length = readlink(last, target, sizeof target - 1);
        if (length < 0) {
            const char *slash = strrchr(last, '/');
            check(name_beside(last, slash ? slash + 1 : last, resolved), path);
            return;
        }
        target[length] = 0;
        check(name_beside(last, target, last), path);
    }
}

void check_destination(const char *path, int64_t batch) {
    if (!format_of(path)->holds_batch && batch != 1)
        quit(STATUS_BAD_INPUT, "%s: this format holds one matrix, not %" PRId64 ": use .npy", path, batch);
    char resolved[PATH_MAX];
    struct stat file;
    resolve(path, resolved);
    if (stat(resolved, &file) == 0) {
        if (!S_ISREG(file.st_mode)) quit(STATUS_BAD_INPUT, "%s: not a regular file", path);
        check(access(resolved, W_OK) == 0, path);
    }
    check(access(dirname(resolved), W_OK) == 0, path);
}

bool same_destination(const char *a, const char *b) {
    char resolved_a[PATH_MAX], resolved_b[PATH_MAX];
    resolve(a, resolved_a);
    resolve(b, resolved_b);
    return strcmp(resolved_a, resolved_b) == 0;
}

static void remove_temporaries(void) {
    for (int i = 0; i < staged_count; i++) unlink(temporaries[i]);
}

static void discard_at_exit(void) {
    pthread_mutex_lock(&staging);
    remove_temporaries();
    pthread_mutex_unlock(&staging);
}

static void *discard_on_signal(void *unused) {
    int number;
    sigwait(&awaited_signals, &number);
    pthread_mutex_lock(&staging);
    remove_temporaries();
    signal(number, SIG_DFL);
    sigemptyset(&awaited_signals);
    sigaddset(&awaited_signals, number);
    pthread_sigmask(SIG_UNBLOCK, &awaited_signals, NULL);
    raise(number);
    return unused;
}

// Drivers built on LLVM put handlers of their own on these signals, even on one that nohup has set to be ignored. So
// every thread blocks them all, and one waits for those that were not ignored.
void guard_outputs(void) {
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    sigset_t blocked;
    sigemptyset(&blocked);
    sigemptyset(&awaited_signals);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction action;
        sigaction(endings[i], NULL, &action);
        sigaddset(&blocked, endings[i]);
        if (action.sa_handler != SIG_IGN) sigaddset(&awaited_signals, endings[i]);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    pthread_t thread;
    const int error = pthread_create(&thread, NULL, discard_on_signal, NULL);
    if (error) quit(STATUS_FAILED, "cannot start a thread: %s", strerror(error));
    pthread_detach(thread);
    atexit(discard_at_exit);
}

// Those of the file that is replaced, or of any new file.
static mode_t permissions_for(const char *path) {
    struct stat file;
    if (stat(path, &file) == 0) return file.st_mode & 0777;
    const mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

void stage_matrix(const char *path, const matrix *m) {
    signal(SIGXFSZ, SIG_IGN);  // a write past the size limit then fails like any other
    char *destination = destinations[staged_count], *temporary = temporaries[staged_count];
    resolve(path, destination);
    check(name_beside(destination, ".teamla-XXXXXX", temporary), path);
    pthread_mutex_lock(&staging);
    const int descriptor = mkstemp(temporary);
    staged_count += descriptor >= 0;
    pthread_mutex_unlock(&staging);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    check(stream, path);
    fchmod(descriptor, permissions_for(destination));  // not every file system has any
    format_of(path)->write(stream, m);
    check(fflush(stream) == 0 && !ferror(stream) && fsync(descriptor) == 0 && fclose(stream) == 0, path);
}

void commit_matrices(void) {
    pthread_mutex_lock(&staging);
    while (staged_count > 0 && rename(temporaries[staged_count - 1], destinations[staged_count - 1]) == 0)
        staged_count--;
    pthread_mutex_unlock(&staging);
    if (staged_count > 0) check(false, destinations[staged_count - 1]);
}
