// Keeps the state of the host program from harming a call, and the reverse: floating-point modes, and forks.
#ifndef TEAMLA_RUNTIME_PROCESS_H
#define TEAMLA_RUNTIME_PROCESS_H

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <teamla/teamla.h>

// A public function that computes or may start a driver runs between these two, in the default floating-point
// environment. The caller's may round otherwise, flush subnormals or trap, and a driver's new threads inherit it.
typedef struct {
    const char *function;
    fenv_t callers;
} teamla_visit;

teamla_visit teamla_enter(const char *function);
// Passes the status on, with the function's name before the message of a failure.
tla_status teamla_leave(const teamla_visit *visit, tla_status status);

// A driver's threads do not survive a fork, so a child that used its parent's driver would wait for ever.
// Call this before OpenCL. It fails if that is so in this process.
tla_status teamla_claim_drivers(void);
bool teamla_drivers_are_lost(void);

// A mutex that notices when a fork has left it with a thread that no longer exists.
typedef struct {
    pthread_mutex_t mutex;
    atomic_int generation;  // of the last process that found it sound
} teamla_mutex;

void teamla_init_mutex(teamla_mutex *mutex);
// Returns false if that has happened. What the mutex guards is then in any state.
bool teamla_lock_mutex(teamla_mutex *mutex);

#endif
