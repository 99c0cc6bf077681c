// What a process does to the library's state: forks, and the passing of time.
#ifndef TEAMLA_OS_PROCESS_H
#define TEAMLA_OS_PROCESS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

// A driver may start after the first of these. In a child that is forked from then on, the second is true.
void teamla_note_drivers(void);
bool teamla_drivers_are_lost(void);

// A mutex that never waits for ever: a fork may have left it with a thread that no longer exists.
typedef struct {
    pthread_mutex_t mutex;
    atomic_int generation;  // of the last process that found it sound
} teamla_mutex;

// After the last of these, what the mutex guards is in any state.
typedef enum { LOCKED, HELD_BY_THIS_THREAD, ABANDONED } teamla_locking;

void teamla_init_mutex(teamla_mutex *mutex);
teamla_locking teamla_lock_mutex(teamla_mutex *mutex);
void teamla_unlock_mutex(teamla_mutex *mutex);
void teamla_destroy_mutex(teamla_mutex *mutex);

// On a clock that never goes back.
double teamla_seconds(void);

#endif
