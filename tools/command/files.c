#include "files.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "console.h"

enum { MAX_STAGED = 2 };
static char temporaries[MAX_STAGED][PATH_MAX], destinations[MAX_STAGED][PATH_MAX];
static volatile sig_atomic_t staged_count;

static void check(bool succeeded, const char *path) {
    if (!succeeded) quit(STATUS_BAD_INPUT, "%s: %s", path, strerror(errno));
}

matrix load_matrix(const char *path, int64_t max_cols) {
    const int64_t memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    source from = {.stream = fopen(path, "rb"), .max_cols = max_cols, .max_entries = memory / (int64_t)sizeof(double)};
    struct stat file;
    check(from.stream && fstat(fileno(from.stream), &file) == 0, path);
    from.bytes = S_ISREG(file.st_mode) ? file.st_size : INT64_MAX;
    matrix m = {0};
    const bool read = read_matrix(&from, &m);
    fclose(from.stream);
    if (read) return m;
    free(m.array.data);
    if (from.line) quit(STATUS_BAD_INPUT, "%s:%" PRId64 ": %s", path, from.line, from.error);
    quit(STATUS_BAD_INPUT, "%s: %s", path, from.error);
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

// The absolute path of a file that need not exist. Replacing it keeps any symbolic link to it.
static void resolve(const char *path, char resolved[static PATH_MAX]) {
    if (realpath(path, resolved)) return;
    check(errno == ENOENT, path);
    char copy[PATH_MAX], folder[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    check(realpath(dirname(copy), folder), path);
    const char *slash = strrchr(path, '/');
    errno = ENAMETOOLONG;
    check(snprintf(resolved, PATH_MAX, "%s/%s", folder, slash ? slash + 1 : path) < PATH_MAX, path);
}

void check_destination(const char *path, int64_t batch) {
    if (!has_extension(path, ".npy") && !has_extension(path, ".mtx"))
        quit(STATUS_BAD_INPUT, "%s: unknown format: an output's name ends in .mtx or .npy", path);
    if (batch != 1 && has_extension(path, ".mtx"))
        quit(STATUS_BAD_INPUT, "%s: Matrix Market holds one matrix, not %" PRId64 ": use .npy", path, batch);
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

static void discard_staged(void) {
    for (int i = 0; i < staged_count; i++) unlink(temporaries[i]);
}

static void discard_and_die(int number) {
    discard_staged();
    raise(number);
}

static void discard_on_any_exit(void) {
    static const int interruptions[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    const struct sigaction discard = {.sa_handler = discard_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < sizeof interruptions / sizeof *interruptions; i++) {
        struct sigaction before;
        sigaction(interruptions[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) sigaction(interruptions[i], &discard, NULL);  // nohup stays in force
    }
    signal(SIGXFSZ, SIG_IGN);  // a write past the size limit then fails like any other
    atexit(discard_staged);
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
    if (staged_count == 0) discard_on_any_exit();
    char *destination = destinations[staged_count], *temporary = temporaries[staged_count];
    resolve(path, destination);
    const int folder_length = (int)(strrchr(destination, '/') - destination);
    snprintf(temporary, PATH_MAX, "%.*s/.teamla-XXXXXX", folder_length, destination);
    staged_count++;
    const int descriptor = mkstemp(temporary);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    check(stream, path);
    fchmod(descriptor, permissions_for(destination));  // not every file system has any
    (has_extension(path, ".npy") ? write_npy : write_matrix_market)(stream, m);
    check(fflush(stream) == 0 && !ferror(stream) && fsync(descriptor) == 0 && fclose(stream) == 0, path);
}

void commit_matrices(void) {
    for (; staged_count > 0; staged_count--) {
        const char *destination = destinations[staged_count - 1];
        check(rename(temporaries[staged_count - 1], destination) == 0, destination);
    }
}
