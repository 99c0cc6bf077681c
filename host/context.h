// A context: one device, its queue, and what calls keep for the next one.
#ifndef TEAMLA_HOST_CONTEXT_H
#define TEAMLA_HOST_CONTEXT_H

#include <pthread.h>

#include "devices.h"
#include "twin.h"

typedef struct teamla_program teamla_program;

// Memory that the context owns: `data` for the host twin, `buffer` for a device.
typedef struct {
    void *data;
    cl_mem buffer;
    int64_t bytes, wanted;  // its size, and the most that this call has asked of it
} teamla_spare;

typedef enum { UNKNOWN, YES, NO } teamla_finding;

struct tla_context {
    teamla_device device;
    cl_context opencl;       // null for the host twin
    cl_command_queue queue;  // likewise
    char *options[2];        // for the compiler: [cooperative]

    pthread_mutex_t lock;  // held throughout a call; guards what follows
    int64_t team_size;     // 0: the tuned choice
    tla_launch_shape shape;
    teamla_program *programs;
    teamla_spare spares[TLA_ARG_COUNT];
    void *twin_local;
    teamla_finding shares_memory, same_bits[2];  // [is double]
};

static inline bool is_twin(const tla_context *ctx) { return !ctx->device.info.id; }
static inline bool is_cooperative(const tla_context *ctx) { return !ctx->device.cpu_profile || ctx->team_size > 1; }

#endif
