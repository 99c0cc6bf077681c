#include "driver.h"

#include <pthread.h>
#include <stdio.h>

#include "../../os/library.h"

teamla_cuda_calls teamla_cuda;
static char failure[400];

const char *teamla_cuda_meaning(int code) {
    const char *text = NULL;
    return teamla_cuda.cuGetErrorString(code, &text) == CUDA_SUCCESS ? text : "see cuda.h";
}

#define IMPORT(name, ending, parameters) {#name #ending, offsetof(teamla_cuda_calls, name)},

static void start(void) {
    static const teamla_import imports[] = {TEAMLA_CUDA_CALLS(IMPORT){NULL, 0}};
    const teamla_absence absence = teamla_load_library("libcuda.so.1", imports, &teamla_cuda);
    const int code = *absence.text ? CUDA_SUCCESS : teamla_cuda.cuInit(0);
    if (*absence.text) snprintf(failure, sizeof failure, "CUDA needs NVIDIA's driver (%s)", absence.text);
    if (code != CUDA_SUCCESS)
        snprintf(failure, sizeof failure, "CUDA's driver does not start (cuInit gave %d: %s)", code,
                 teamla_cuda_meaning(code));
}

const char *teamla_start_cuda(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return *failure ? failure : NULL;
}
