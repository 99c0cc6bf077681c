#include "compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../ptx/base.h"

#define SECONDS_MARK "processor seconds: "
#define REGISTER_LIMIT "-cl-nv-maxrregcount="

const char *compiler_name(void) {
    const char *name = getenv("TEAMLA_SIM_COMPILER");
    return name && *name ? name : "595";
}

// The file's real path, which tells its version.
static char *tool_named(const char *name) {
    char *link = text_of("%s/%s", SIMULATOR_HOME, name), *path = realpath(link, NULL);
    if (!path) stop("%s is missing: run tests/gpu/get-compilers %s", link, SIMULATOR_HOME);
    free(link);
    return path;
}

// The cache

static uint64_t hash_more(uint64_t hash, const char *text) {
    do hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

static char *cache_path(const char *tool, const char *input, const char *options, const char *ending) {
    const uint64_t hash = hash_more(hash_more(hash_more(UINT64_C(0xcbf29ce484222325), tool), input), options);
    return text_of("%s/cache/%016" PRIx64 ".%s", SIMULATOR_HOME, hash, ending);
}

static char *read_file(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file) return NULL;
    char *text = NULL;
    size_t capacity = 0;
    const bool is_empty = getdelim(&text, &capacity, '\0', file) < 0;
    fclose(file);
    if (is_empty) free(text);
    return is_empty ? text_of("%s", "") : text;
}

static char *temporary_for(const char *path) { return text_of("%s.%d", path, (int)gettid()); }

// Other processes see all of the file or none.
static void write_file(const char *path, const char *text) {
    char *temporary = temporary_for(path);
    FILE *file = fopen(temporary, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0 || rename(temporary, path) != 0)
        stop("cannot write %s: %s", path, strerror(errno));
    free(temporary);
}

static double seconds_in(const char *text) {
    const char *mark = strstr(text, SECONDS_MARK);
    return mark ? strtod(mark + strlen(SECONDS_MARK), NULL) : 0;
}

// ptxas

static bool run_ptxas(char *ptxas, char *ptx_path, char *limit, const char *log_path, char **log) {
    char *output = temporary_for(log_path);
    char *const arguments[] = {ptxas, "-arch=sm_90", "-v", "-o", "/dev/null", ptx_path, *limit ? limit : NULL, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    pid_t child = 0;
    int status = 0;
    struct rusage usage;
    if (posix_spawn(&child, ptxas, &actions, NULL, arguments, environ) != 0 || wait4(child, &status, 0, &usage) < 0)
        stop("cannot run %s", ptxas);
    posix_spawn_file_actions_destroy(&actions);

    char *report = read_file(output);
    const double seconds = (double)usage.ru_utime.tv_sec + 1e-6 * (double)usage.ru_utime.tv_usec;
    *log = text_of("%s" SECONDS_MARK "%.2f\n", report, seconds);
    if (status == 0) write_file(log_path, *log);
    remove(output);
    free(report);
    free(output);
    return status == 0;
}

void assemble(compiled *c, const char *options) {
    const char *given = strstr(options, REGISTER_LIMIT);
    char limit[40] = "";
    if (given) snprintf(limit, sizeof limit, "-maxrregcount=%ld", strtol(given + strlen(REGISTER_LIMIT), NULL, 10));
    char *ptxas = tool_named("ptxas-13.2"), *log_path = cache_path(ptxas, c->ptx, limit, "log");
    c->log = read_file(log_path);
    if (!c->log && !run_ptxas(ptxas, c->ptx_path, limit, log_path, &c->log)) {
        free(c->ptx);
        c->ptx = NULL;
    }
    c->seconds += seconds_in(c->log);
    free(ptxas);
    free(log_path);
}

// The number just before `unit` in the line, or 0.
static int64_t figure(const char *line, const char *unit) {
    const char *at = memmem(line, strcspn(line, "\n"), unit, strlen(unit));
    if (!at) return 0;
    while (at > line && at[-1] != ' ') at--;
    return strtol(at, NULL, 10);
}

// ptxas reports on a kernel, and then on the functions that it calls. Returns a copy of that part of its log.
static char *report_on(const compiled *c, const char *kernel) {
    char *heading = text_of("entry function '%s'", kernel);
    const char *start = strstr(c->log, heading);
    if (!start) stop("ptxas says nothing about %s", kernel);
    const char *end = strstr(start + 1, "entry function");
    free(heading);
    return text_of("%.*s", end ? (int)(end - start) : -1, start);
}

resources resources_of(const compiled *c, const char *kernel) {
    resources r = {.compile_seconds = c->seconds};
    char *report = report_on(c, kernel);
    for (const char *line = report; line; line = strchr(line, '\n')) {
        line++;
        r.registers += figure(line, " registers");
        r.local_bytes += figure(line, " bytes smem");
        r.stack_bytes += figure(line, " bytes stack frame");
        r.spilled_bytes += figure(line, " bytes spill stores");
    }
    free(report);
    return r;
}

spills spills_of(const compiled *c, const char *kernel, const char *function) {
    char *report = report_on(c, kernel), *heading = text_of("Function properties for %s\n", function);
    const char *found = strstr(report, heading), *line = found ? found + strlen(heading) : "";
    const spills s = {figure(line, " bytes spill stores"), figure(line, " bytes spill loads")};
    free(heading);
    free(report);
    return s;
}

// The front ends

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

compiled adopt_ptx(const char *ptx) {
    const compiled c = {.ptx = text_of("%s", ptx), .ptx_path = cache_path("", ptx, "", "ptx")};
    if (access(c.ptx_path, F_OK) != 0) write_file(c.ptx_path, ptx);
    return c;
}

compiled compile(const char *source, const char *options, bool with_lines) {
    char *library = tool_named(compiler_name());
    front_end *translate = strcmp(compiler_name(), "nvrtc") == 0 ? run_nvrtc : run_opencl_front_end;
    // An entry is a line with the time that it took, and then the PTX. The hash cannot see into included files.
    char *path = cache_path(library, source, options, with_lines ? "lines" : "plain");
    char *entry = strstr(options, "-I") ? NULL : read_file(path);
    compiled c = {NULL, NULL, NULL, 0};
    if (!entry) {
        const double start = thread_seconds();
        char *ptx = translate(library, source, options, with_lines, &c.log);
        if (ptx) write_file(path, entry = text_of(SECONDS_MARK "%.2f\n%s", thread_seconds() - start, ptx));
        free(ptx);
    }
    if (entry) {
        c = adopt_ptx(strchr(entry, '\n') + 1);
        c.seconds = seconds_in(entry);
    }
    free(entry);
    free(path);
    free(library);
    return c;
}

void free_compiled(compiled *c) {
    free(c->ptx);
    free(c->ptx_path);
    free(c->log);
}
