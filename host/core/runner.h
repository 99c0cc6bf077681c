// A runner: one open device, and what calls keep there for the next one. Its context's lock guards it.
#ifndef TEAMLA_CORE_RUNNER_H
#define TEAMLA_CORE_RUNNER_H

#include "backend.h"

typedef struct teamla_program {
    struct teamla_program *next;
    teamla_variant variant;
    tla_type type;
    bool cooperative;
    teamla_kernel kernel;
} teamla_program;

typedef struct {
    teamla_memory memory;
    int64_t bytes, wanted;  // its size, and the most that this call has asked of it
} teamla_spare;

// One for each operand of a launch, and then one for each that a call keeps between its stages.
enum { KEPT_SPARES = TLA_MAX_OPERANDS, SPARES = 2 * TLA_MAX_OPERANDS };

typedef enum { UNKNOWN, YES, NO } teamla_finding;

enum { MOST_NAMED = 4 };

typedef struct {
    const teamla_entry *entries[MOST_NAMED];  // each once, and then null
} teamla_kernel_names;

typedef struct teamla_progress teamla_progress;
typedef struct teamla_verdict teamla_verdict;
typedef _Atomic(teamla_verdict *) teamla_verdicts;  // a list that only grows, the newest first

struct teamla_runner {
    teamla_device device;
    void *state;                // the back end's
    const char *build_options;  // the user's, or null
    teamla_runner *host;        // the context's CPU back end, which may be this one
    teamla_progress *progress;  // the context's

    int64_t team_size;  // 0: the tuned choice
    tla_launch_shape shape;
    int64_t largest_fixed_team;                // less than the device's limit once a kernel has been held to less
    teamla_program *own_programs, **programs;  // a twin shares its runner's
    teamla_spare spares[SPARES];
    teamla_finding shares_memory, same_bits[2];  // [is double]

    bool is_guarded;                          // its kernels are tried before they are believed
    teamla_verdicts own_verdicts, *verdicts;  // a back end whose runners share their kernels may share these too
    int rehearsals;                           // under way: no launch is made
    teamla_kernel_names *launched;            // where launches are noted, or null
};

static inline const teamla_backend *backend_of(const teamla_runner *runner) { return runner->device.backend; }

static inline bool is_cooperative(const teamla_runner *runner) {
    return !runner->device.cpu_profile || runner->team_size > 1;
}

// A host array that the device's kernels cannot reach as it is.
static inline bool is_foreign(const teamla_runner *runner, const tla_array *a) {
    return a->data && !runner->device.takes_pointers;
}

static inline tla_status teamla_wait(const teamla_runner *runner) { return backend_of(runner)->submit(runner, true); }
static inline tla_status teamla_flush(const teamla_runner *runner) { return backend_of(runner)->submit(runner, false); }

// `start` has the fields that its context decides. Without a queue, the back end makes its own.
tla_status teamla_open_runner(const teamla_runner *start, void *queue, teamla_runner **out);
void teamla_close_runner(teamla_runner *runner);

// Whether a fork has cut it off from its driver.
bool teamla_is_lost(const teamla_runner *runner);

// Builds the kernel at its first use.
tla_status teamla_kernel_for(teamla_runner *runner, const teamla_variant *variant, tla_type type,
                             teamla_kernel *kernel);

#endif
