// NVRTC, CUDA's compiler as a library.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../os/library.h"
#include "cuda.h"

// All return an nvrtcResult, which is 0 for success.
#define NVRTC_CALLS(CALL)                                                                                             \
    CALL(nvrtcVersion, , (int *major, int *minor))                                                                    \
    CALL(nvrtcGetNumSupportedArchs, , (int *count))                                                                   \
    CALL(nvrtcGetSupportedArchs, , (int *targets))                                                                    \
    CALL(nvrtcCreateProgram, ,                                                                                        \
         (void **program, const char *source, const char *name, int count, const char **headers, const char **names)) \
    CALL(nvrtcCompileProgram, , (void *program, int count, const char **options))                                     \
    CALL(nvrtcGetCUBINSize, , (void *program, size_t *bytes))                                                         \
    CALL(nvrtcGetCUBIN, , (void *program, char *code))                                                                \
    CALL(nvrtcGetPTXSize, , (void *program, size_t *bytes))                                                           \
    CALL(nvrtcGetPTX, , (void *program, char *code))                                                                  \
    CALL(nvrtcGetProgramLogSize, , (void *program, size_t *bytes))                                                    \
    CALL(nvrtcGetProgramLog, , (void *program, char *log))                                                            \
    CALL(nvrtcDestroyProgram, , (void **program))

typedef struct {
    NVRTC_CALLS(TEAMLA_CUDA_MEMBER)
} nvrtc_calls;

#define IMPORT(name, ending, parameters) {#name, offsetof(nvrtc_calls, name)},

enum { OLDEST_MAJOR = 12, MOST_TARGETS = 128 };

static nvrtc_calls nvrtc;
static int version, targets[MOST_TARGETS];
static char failure[512];

static teamla_absence load(const char *file) {
    static const teamla_import imports[] = {NVRTC_CALLS(IMPORT){NULL, 0}};
    return teamla_load_library(file, imports, &nvrtc);
}

// A driver runs the code of its own major version, and of older ones.
static teamla_absence load_newest(void) {
    int driver = 0;
    teamla_cuda.cuDriverGetVersion(&driver);
    teamla_absence first = {"NVIDIA's driver is older than CUDA 12"};
    for (int major = driver / 1000; major >= OLDEST_MAJOR; major--) {
        char file[32];
        snprintf(file, sizeof file, "libnvrtc.so.%d", major);
        const teamla_absence absence = load(file);
        if (!*absence.text) return absence;
        if (major == driver / 1000) first = absence;
    }
    return first;
}

// NVRTC asks for its other half by name alone, which finds a library that is already loaded.
static void load_builtins_beside(const char *file, int major, int minor) {
    char path[PATH_MAX], builtins[PATH_MAX + 64];
    if (!realpath(file, path)) return;
    *strrchr(path, '/') = '\0';
    snprintf(builtins, sizeof builtins, "%s/libnvrtc-builtins.so.%d.%d", path, major, minor);
    teamla_load_library(builtins, &(teamla_import){0}, NULL);
}

static void start(void) {
    const char *chosen = secure_getenv("TEAMLA_NVRTC");
    const bool is_chosen = chosen && *chosen;
    const teamla_absence absence = is_chosen ? load(chosen) : load_newest();
    if (*absence.text) {
        snprintf(failure, sizeof failure,
                 "CUDA needs NVRTC (%s). Install the CUDA toolkit, or set TEAMLA_NVRTC to the path of libnvrtc",
                 absence.text);
        return;
    }
    int major = 0, minor = 0, count = 0;
    nvrtc.nvrtcVersion(&major, &minor);
    version = 1000 * major + 10 * minor;
    if (nvrtc.nvrtcGetNumSupportedArchs(&count) == 0 && count <= MOST_TARGETS) nvrtc.nvrtcGetSupportedArchs(targets);
    if (is_chosen) load_builtins_beside(chosen, major, minor);
}

const char *teamla_start_nvrtc(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return *failure ? failure : NULL;
}

int teamla_nvrtc_version(void) { return version; }

int teamla_nvrtc_target(int capability) {
    int newest = 0;
    for (const int *target = targets; target < targets + MOST_TARGETS; target++)
        if (*target <= capability && *target > newest) newest = *target;
    return newest;
}

static tla_status fetch(void *program, int (*get_size)(void *, size_t *), int (*get)(void *, char *),
                        teamla_blob *blob) {
    if (get_size(program, &blob->count) != 0 || blob->count == 0) return FAIL(TLA_BUILD_FAILED, "NVRTC gave nothing");
    blob->bytes = calloc(blob->count, 1);
    if (!blob->bytes) return OUT_OF_MEMORY(blob->count);
    return get(program, blob->bytes) == 0 ? TLA_OK : FAIL(TLA_BUILD_FAILED, "NVRTC did not hand over its result");
}

// `list` can hold the target, and each word of `words`, which is a copy of the options.
static tla_status compile(void *program, const char *options, int capability, const char **list, char *words,
                          teamla_blob *image) {
    const int target = teamla_nvrtc_target(capability);
    char architecture[32], *rest = NULL;
    snprintf(architecture, sizeof architecture, "-arch=%s_%d", target == capability ? "sm" : "compute", target);
    int count = 0;
    for (const char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) list[count++] = word;
    list[count++] = architecture;
    if (nvrtc.nvrtcCompileProgram(program, count, list) == 0)
        return target == capability ? fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, image)
                                    : fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, image);
    teamla_blob log = {0};
    if (fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, &log) == TLA_OK)
        teamla_explain("the build with options \"%s %s\" failed:\n%s", options, architecture, log.bytes);
    free(log.bytes);
    return TLA_BUILD_FAILED;
}

tla_status teamla_run_nvrtc(const char *source, const char *options, int capability, teamla_blob *image) {
    void *program = NULL;
    if (nvrtc.nvrtcCreateProgram(&program, source, "teamla.cu", 0, NULL, NULL) != 0) return NO_MEMORY_FOR("the source");
    const char **list = calloc(strlen(options) + 1, sizeof *list);
    char *words = strdup(options);
    const tla_status status =
        list && words ? compile(program, options, capability, list, words, image) : NO_MEMORY_FOR("the build options");
    free(words);
    free(list);
    nvrtc.nvrtcDestroyProgram(&program);
    return status;
}
