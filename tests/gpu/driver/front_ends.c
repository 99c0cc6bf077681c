// From source to PTX, by the library that NVIDIA's OpenCL driver uses, or by NVRTC.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "../ptx/base.h"
#include "compiler.h"

static void *symbol(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW), *found = handle ? dlsym(handle, name) : NULL;
    if (!found) stop("%s", dlerror());
    return found;
}

#define FUNCTION(library, name) (__extension__(__typeof__(name) *) symbol(library, #name))

// Declared only for their types.
int NvCliCompileProgram(const char **sources, unsigned count, const size_t *lengths, const char *options, char **log,
                        char **ptx);
void NvCliCompileLogFree(char *log);
void NvCliCompiledProgramFree(char *ptx);

int nvrtcCreateProgram(void **program, const char *source, const char *name, int header_count, const char **headers,
                       const char **header_names);
int nvrtcCompileProgram(void *program, int option_count, const char **options);
int nvrtcGetPTXSize(void *program, size_t *bytes);
int nvrtcGetPTX(void *program, char *ptx);
int nvrtcGetProgramLogSize(void *program, size_t *bytes);
int nvrtcGetProgramLog(void *program, char *log);
int nvrtcDestroyProgram(void **program);

char *run_opencl_front_end(const char *library, const char *source, const char *options, bool with_lines, char **log) {
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    char *all =
        text_of("%s -cl-nv-cstd=CL1.2 -cl-nv-arch sm_90 -nv-m64%s", options, with_lines ? " -nv-line-info" : "");
    const size_t length = strlen(source);
    char *their_log = NULL, *their_ptx = NULL, *ptx = NULL;
    pthread_mutex_lock(&one_at_a_time);
    if (FUNCTION(library, NvCliCompileProgram)(&source, 1, &length, all, &their_log, &their_ptx) == 0)
        ptx = text_of("%s", their_ptx);
    else
        *log = text_of("%s", their_log ? their_log : "");
    if (their_log) FUNCTION(library, NvCliCompileLogFree)(their_log);
    if (their_ptx) FUNCTION(library, NvCliCompiledProgramFree)(their_ptx);
    pthread_mutex_unlock(&one_at_a_time);
    free(all);
    return ptx;
}

// Enough to read a kernel's own OpenCL words as CUDA. <teamla/kernel.h> itself must need none of it.
static const char opencl_words[] = "#define __kernel extern \"C\" __global__\n"
                                   "#define __global\n"
                                   "#define __local\n"
                                   "#define reqd_work_group_size(x, y, z) launch_bounds(x * y * z)\n"
                                   "#define get_group_id(axis) (size_t)blockIdx.x\n"
                                   "#define get_global_size(axis) ((size_t)gridDim.x * blockDim.x)\n"
                                   "#define get_global_id(axis) ((size_t)blockIdx.x * blockDim.x + threadIdx.x)\n";

// NVRTC gets the options that are not OpenCL's own.
char *run_nvrtc(const char *library, const char *source, const char *options, bool with_lines, char **log) {
    const char **list = allocate(strlen(options) + 3, sizeof(char *));
    int count = 0;
    list[count++] = "-arch=compute_90";
    if (with_lines) list[count++] = "-lineinfo";
    const bool is_opencl = strstr(source, "__kernel") != NULL;
    if (is_opencl) list[count++] = "-default-device";
    char *whole = text_of("%s#line 1\n%s", is_opencl ? opencl_words : "", source);
    char *words = text_of("%s", options), *rest = NULL, *ptx = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        if (strncmp(word, "-cl-", 4) != 0) list[count++] = word;

    // NVRTC asks for its other half by name alone, which finds a library that is already loaded.
    char *builtins = text_of("%.*s/libnvrtc-builtins.so.13.0", (int)(strrchr(library, '/') - library), library);
    if (!dlopen(builtins, RTLD_NOW)) stop("%s", dlerror());
    free(builtins);

    void *program = NULL;
    size_t bytes = 0;
    if (FUNCTION(library, nvrtcCreateProgram)(&program, whole, "kernel.cu", 0, NULL, NULL) != 0) stop("NVRTC failed");
    if (FUNCTION(library, nvrtcCompileProgram)(program, count, list) == 0) {
        FUNCTION(library, nvrtcGetPTXSize)(program, &bytes);
        FUNCTION(library, nvrtcGetPTX)(program, ptx = allocate(bytes, 1));
    } else {
        FUNCTION(library, nvrtcGetProgramLogSize)(program, &bytes);
        FUNCTION(library, nvrtcGetProgramLog)(program, *log = allocate(bytes, 1));
    }
    FUNCTION(library, nvrtcDestroyProgram)(&program);
    free(words);
    free(whole);
    free(list);
    return ptx;
}
