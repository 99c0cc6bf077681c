// A context: one device, its queue, and what calls keep for the next one.
#ifndef TEAMLA_RUNTIME_CONTEXT_H
#define TEAMLA_RUNTIME_CONTEXT_H

#include "devices.h"
#include "entry.h"
#include "process.h"

typedef struct teamla_program teamla_program;

// Memory that the context owns: `data` for the host twin, `buffer` for a device.
typedef struct {
    void *data;
    cl_mem buffer;
    int64_t bytes, wanted;  // its size, and the most that this call has asked of it
} teamla_spare;

// One for each operand of a launch, and then one for each that a call keeps between its stages.
enum { KEPT_SPARES = TLA_MAX_OPERANDS, SPARES = 2 * TLA_MAX_OPERANDS };

typedef enum { UNKNOWN, YES, NO } teamla_finding;

struct tla_context {
    teamla_device device;
    cl_context opencl;       // null for the host twin
    cl_command_queue queue;  // likewise
    char *options[2];        // for the compiler: [cooperative]
    tla_context *stand_in;   // the twin that takes small calls, or null

    teamla_mutex lock;  // held throughout a call; guards what follows
    int64_t team_size;  // 0: the tuned choice
    tla_launch_shape shape;
    bool is_pinned;              // the caller has set one of those two, so the device does all work
    bool stood_in;               // for the last call
    int64_t largest_fixed_team;  // less than the device's limit once a kernel has been held to less
    teamla_program *programs;
    teamla_spare spares[SPARES];
    void *twin_local;
    teamla_finding shares_memory, same_bits[2];  // [is double]
};

static inline bool is_twin(const tla_context *ctx) { return !ctx->device.info.id; }
static inline bool is_cooperative(const tla_context *ctx) { return !ctx->device.cpu_profile || ctx->team_size > 1; }

// Fails for a null context, and for one that a fork has ruined. After that, OpenCL may be called.
tla_status teamla_check_context(const tla_context *ctx);
// Checks it too.
tla_status teamla_lock(tla_context *ctx);
void teamla_unlock(tla_context *ctx);

#endif
